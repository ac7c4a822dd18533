#include "tests/app/gui/driven_window.h"
#include "tests/support/program.h"
#include "widgets/kit/paged_view.h"

#include <thread>

namespace window_stopping_test {

using namespace headroom;
using namespace headroom::test;

/// A worker's answer comes only through the event loop. So work that has begun is under way until that next runs,
/// however quick the machine is.
class WindowStoppingTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    std::filesystem::path chain_ = scratch_.write("chain.goal", kChain);

    static const std::vector<LongWork*>& work() { return WorkList::instance().all(); }
    static bool isAllStopped() { return std::ranges::all_of(work(), &LongWork::isStopped); }

    static QStringList workingTexts(DrivenWindow& window) {
        QStringList texts;
        for (const QLabel* label : window.findChildren<QLabel*>())
            if (label->isVisible() && label->text().size() > 1 && label->text().endsWith(u'…'))
                texts << label->text();
        return texts;
    }

    /// Unlike QTest's, it runs no event loop first.
    static void send(DrivenWindow& window, Qt::Key key) {
        QKeyEvent press(QEvent::KeyPress, key, {});
        QCoreApplication::sendEvent(window.focusWidget() != nullptr ? window.focusWidget() : &window, &press);
    }

public:
    static void initMain() { useScratchHome(); }

private slots:
    void init() { forgetEarlierWindows(); }

    void escStopsEveryPageAndF5FinishesIt_data() {
        QTest::addColumn<QString>("input");
        for (const char* input : {"flame", "ftle.toml", "heat/loops.csv", "training"})
            QTest::newRow(input) << input;
    }

    void escStopsEveryPageAndF5FinishesIt() {
        QFETCH(QString, input);
        DrivenWindow window(toPath(sample(qPrintable(input))));
        double speed = 1;
        for (const QString& tab : window.tabs()) {
            window.choose(tab);
            QTabBar& pages = childOf<QTabBar>(window.shown<PagedView>());
            for (int page = 0; page < pages.count(); ++page) {
                if (!pages.isTabVisible(page))
                    continue;
                pages.setCurrentIndex(page);
                window.choose(tab);
                const QByteArray where = (tab + ", " + pages.tabText(page)).toUtf8();
                window.session().edit("Change", [&](Project& project) {
                    project.active().machine.set({ParameterId::CpuSpeed, {speed += 0.25}});
                });
                QVERIFY2(!isAllStopped(), where);
                send(window, Qt::Key_Escape);
                QVERIFY2(isAllStopped(), where);
                QCoreApplication::processEvents();
                QVERIFY2(!window.live().isExact(), where);
                QCOMPARE(workingTexts(window), QStringList());
                send(window, Qt::Key_F5);
                QVERIFY2(std::ranges::none_of(work(), &LongWork::isStopped), where);
                window.settle();
                QCOMPARE(window.live().results().exact->machine[ParameterId::CpuSpeed], speed);
            }
        }
    }

    void stoppedWorkSaysSoAndStartsAgainAtTheNextChange() {
        DrivenWindow window(chain_);
        EVENTUALLY(work().empty());
        std::atomic<int> starts = 0;
        std::atomic<int> stops = 0;
        BackgroundTask task;
        const auto endless = [&](const Job& job) {
            ++starts;
            while (!job.stop.stop_requested())
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            ++stops;
            return [] { QFAIL("Stopped work must not finish."); };
        };
        task.start("Counting", endless, {});
        EVENTUALLY(starts == 1 && window.text("work") == "Counting");
        send(window, Qt::Key_Escape);
        EVENTUALLY(stops == 1 && window.text("work") == "Stopped: Counting");
        window.enter("cpu.speed", "2x");
        EVENTUALLY(starts == 2);
    }

    void aPageThatHasNoAnswerYetSaysThatItIsStopped() {
        DrivenWindow window(toPath(sample("flame")));
        window.choose("Profile");
        const QStringList working{"Tracing the waits to their causes…"};
        QCOMPARE(workingTexts(window), working);
        send(window, Qt::Key_Escape);
        QCOMPARE(workingTexts(window), QStringList());
        send(window, Qt::Key_F5);
        QCOMPARE(workingTexts(window), working);
    }

    void escCancelsACommandForGood() {
        DrivenWindow window(chain_);
        window.session().setBase(changesOf({"network.latency=3us"}));
        send(window, Qt::Key_Escape);
        QCOMPARE(window.times(), "11.0 µs → 11.0 µs");

        window.files().open(toPath(sample("halo")));
        send(window, Qt::Key_Escape);
        QCOMPARE(window.times(), "11.0 µs → 11.0 µs");
    }
};

QTEST_MAIN(WindowStoppingTest)

} // namespace window_stopping_test

#include "window_stopping_test.moc"
