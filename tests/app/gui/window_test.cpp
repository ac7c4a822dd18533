#include "engine/machine/presets.h"
#include "tests/app/gui/driven_window.h"
#include "tests/support/paths.h"
#include "widgets/analyses/predict/rank_times.h"
#include "widgets/analyses/predict/sensitivity_list.h"
#include "widgets/kit/scene/load_colours.h"
#include "widgets/session/preset_box.h"
#include "widgets/shell/controls/region_section.h"
#include "widgets/shell/scenarios/scenario_panel.h"
#include "widgets/shell/start/start_page.h"
#include "widgets/timeline/navigable_canvas.h"
#include "widgets/timeline/timeline_view.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QHeaderView>
#include <QScrollBar>
#include <QTabBar>
#include <QTextBrowser>
#include <QTextDocumentFragment>
#include <QToolButton>

namespace window_test {

using namespace headroom;
using namespace headroom::test;

/// Times are worked out from those of kChain.
class WindowTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    std::filesystem::path chain_ = scratch_.write("chain.goal", kChain);
    std::filesystem::path halo_ = sourcePath("samples/halo/traces.otf2");

    static QTreeView& scenarioTable(const DrivenWindow& window) {
        return childOf<QTreeView>(childOf<ScenarioPanel>(window));
    }

public:
    static void initMain() { useScratchHome(); }

private slots:
    void init() { forgetEarlierWindows(); }

    void openDragUndoSaveReopenExport() {
        DrivenWindow window;
        window.press(Qt::CTRL | Qt::Key_O);
        window.answerFileDialog(chain_);
        QCOMPARE(window.times(), "11.0 µs → 11.0 µs");

        // The slider ends at 16×, where the compute takes 500 ns.
        CurveSlider& slider = window.row("cpu.speed").slider();
        const QPoint end = slider.pointOf(16) + QPoint(5, 0);
        holdAndMove(slider, slider.pointOf(1), end);
        EVENTUALLY_COMPARE(window.text("answer"), "3.14× faster");
        EVENTUALLY_COMPARE(window.text("status"), "preview");
        QTest::mouseRelease(&slider, Qt::LeftButton, {}, end);
        QCOMPARE(window.times(), "11.0 µs → 3.50 µs");
        QCOMPARE(window.text("status"), "");
        QVERIFY(window.isWindowModified());

        window.press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(window.times(), "11.0 µs → 11.0 µs");
        QVERIFY(!window.isWindowModified());
        window.press(Qt::CTRL | Qt::Key_Y);
        window.press(Qt::CTRL | Qt::Key_S);
        window.answerFileDialog(scratch_ / "dragged");
        QVERIFY(!window.isWindowModified());

        window.press(Qt::CTRL | Qt::Key_W);
        QVERIFY(!window.session().isOpen());
        window.click("dragged.headroom");
        QCOMPARE(window.times(), "11.0 µs → 3.50 µs");
        QCOMPARE(childOf<QLineEdit>(window.row("cpu.speed")).text(), "16×");

        QVERIFY(window.exported("Time breakdown…", scratch_ / "dragged.svg").contains("3.14×"));
    }

    void theStartPageFitsASmallScreen() {
        DrivenWindow window;
        window.resize(1366, 640);
        window.settle();
        QCOMPARE(window.shown<StartPage>().verticalScrollBar()->maximum(), 0);
    }

    void everySampleOpensFromTheStartPage_data() {
        QTest::addColumn<QString>("title");
        for (const char* title :
             {"LAMMPS", "Transpose", "Pipeline", "GPU training", "Halo exchange", "Wavefront", "Manager and workers"})
            QTest::newRow(title) << title;
    }

    void everySampleOpensFromTheStartPage() {
        QFETCH(QString, title);
        DrivenWindow window;
        window.click(title);
        window.settle();
        QCOMPARE(window.text("answer"), "1.00×");
        QVERIFY(window.text("bottleneck").contains("limits this run"));
        QVERIFY(window.minimumSizeHint().width() <= 1366 && window.minimumSizeHint().height() <= 700);
    }

    void theAxisHoldsStillUntilRelease() {
        DrivenWindow window(chain_);
        const auto& canvas = window.shown<TimelineCanvas>();
        CurveSlider& slider = window.row("cpu.speed").slider();
        holdAndMove(slider, slider.pointOf(1), {-20, 0});
        EVENTUALLY_COMPARE(window.text("times"), "11.0 µs → 131 µs");
        QCOMPARE(canvas.camera().time().to.count(), 11'000);
        QTest::mouseRelease(&slider, Qt::LeftButton);
        EVENTUALLY_COMPARE(canvas.camera().time().to.count(), 131'000);
    }

    void aRowTakesUnitsKeysAndReset() {
        DrivenWindow window(chain_);
        window.enter("network.latency", "5 us");
        QCOMPARE(window.times(), "11.0 µs → 15.0 µs");
        QCOMPARE(window.text("answer"), "1.36× slower");

        window.enter("network.latency", "7");
        QCOMPARE(window.times(), "11.0 µs → 15.0 µs");
        QVERIFY(window.row("network.latency").isAncestorOf(&window.shown<QLabel>([](const QLabel& label) {
            return label.text().contains("no unit");
        })));

        window.click("Reset network.latency");
        QTest::keyClick(&window.row("cpu.speed").slider(), Qt::Key_PageUp);
        QCOMPARE(window.times(), "11.0 µs → 7.00 µs");
        QTest::keyClick(&window.row("cpu.speed").slider(), Qt::Key_Delete);
        QCOMPARE(window.times(), "11.0 µs → 11.0 µs");
    }

    void curvesAndSensitivitiesShowWhatIsToGain() {
        DrivenWindow window(chain_);
        EVENTUALLY_COMPARE(window.row("cpu.speed").slider().gainText(), "up to 3.14×");
        const QTreeWidgetItem* first = childOf<SensitivityList>(window).topLevelItem(0);
        QCOMPARE((QStringList{first->text(0), first->text(1), first->text(2)}),
                 (QStringList{"CPU speed", "1.57×", "3.67×"}));
        QVERIFY(childOf<Section>(window, "Collectives").isFolded());
        QCOMPARE(window.text("bottleneck").section(',', 0, 0),
                 "Compute limits this run: it is 73% of the critical path");
    }

    void theLateRankIsNamedAndEachRankSplit() {
        DrivenWindow window(chain_);
        window.named<QTabBar>("Overview views").setCurrentIndex(1);
        // Rank 1 waits for the 8000 ns of compute; rank 0 has ended once its message is out.
        EVENTUALLY(window.text("lateRank").startsWith("Rank 0 is the latest"));
        auto& list = window.named<QTreeView>("Ranks");
        const QAbstractItemModelTester tester(list.model());
        const auto cell = [&](int row, int column) { return list.model()->index(row, column).data().toString(); };
        constexpr int kCompute = 2;
        constexpr int kWaiting = 7;
        QCOMPARE(cell(0, kCompute), "8.00 µs");
        QCOMPARE(cell(1, kWaiting), "8.00 µs");
        QTest::mouseClick(list.header()->viewport(), Qt::LeftButton, {},
                          {list.header()->sectionViewportPosition(kWaiting) + 20, 5});
        QCOMPARE(cell(0, 0), "1");
        window.enter("cpu.speed", "2x");
        EVENTUALLY_COMPARE(cell(0, kWaiting), "4.00 µs");
        QVERIFY(window.exported("Time by rank…", scratch_ / "ranks.csv").contains("\n0,4e-06,0,"));
        QVERIFY(window.exported("Time by rank…", scratch_ / "ranks.svg").contains(">Rank 1<"));

        window.saveAs(scratch_ / "ranks.headroom");
        const DrivenWindow again(scratch_ / "ranks.headroom");
        EVENTUALLY(again.text("lateRank").startsWith("Rank 0 is the latest"));
    }

    void evenRanksHaveNoLateOneAndStuckOnesNoTimes() {
        DrivenWindow window(scratch_.write("even.goal", kHeadToHead));
        window.named<QTabBar>("Overview views").setCurrentIndex(1);
        EVENTUALLY(window.text("lateRank").startsWith("No one rank is late."));
        window.enter("network.eager_limit", "100 B");
        EVENTUALLY_COMPARE(window.named<QTreeView>("Ranks").model()->rowCount(), 0);
    }

    void theRanksSumToTheMeanRank() {
        for (const char* sample : {"samples/halo/traces.otf2", "samples/training"}) {
            DrivenWindow window(sourcePath(sample));
            const Results& results = window.live().results();
            const Run& run = results.exact->predicted;
            const std::vector<RankTime> ranks = rankTimes(results.study->workload(), *run.timeline);
            for (std::size_t activity = 0; activity < kActivityCount; ++activity) {
                Duration sum{};
                for (const RankTime& rank : ranks)
                    sum += rank.split.byActivity[activity];
                QVERIFY2(abs(sum / ranks.size() - run.split.byActivity[activity]) < 1e-6 * run.time, sample);
            }
        }
    }

    void aWhatIfThatChangesNothingSaysWhy() {
        DrivenWindow window(scratch_.write("slow.goal", "num_ranks 2\nrank 0 {\n solve: calc 9997000\n"
                                                        " out: send 12501b to 1\n out requires solve\n}\n"
                                                        "rank 1 {\n in: recv 12501b from 0\n}\n"));
        QCOMPARE(window.text("noChange"), "");
        // The run takes 10 ms, of which the latency is 1 µs.
        window.enter("network.latency", "2x");
        EVENTUALLY_COMPARE(window.text("noChange"), "No change, as communication is under 0.1% of the critical path. "
                                                    "Network latency would slow the run by 1% at 101 µs.");
        window.enter("cpu.speed", "2x");
        window.settle();
        QVERIFY(childOf<QLabel>(window, "noChange").isHidden());
    }

    void aLongNameLeavesRoomForWhatIsDoneToIt() {
        const std::string name(300, 'k');
        DrivenWindow window(scratch_.write("long.goal", "num_ranks 1\nrank 0 {\n" + name + ": calc 8000\n}\n"));
        window.session().edit("Speed", [&](Project& project) { project.active().edits.speeds = {{name, 2}}; });
        QVERIFY2(window.text("changes").endsWith("2× faster") && window.text("changes").size() < 100,
                 qPrintable(window.text("changes")));
    }

    void aPresetSetsItsValues() {
        DrivenWindow window(chain_);
        QTest::keyClick(&window.shown<PresetBox>(), Qt::Key_Down);
        QCOMPARE(window.session().machine(), presets().front().changes.applyTo({}));
        QCOMPARE(window.shown<PresetBox>().currentText(), toQt(presets().front().title));
        QTest::keyClick(&window.shown<PresetBox>(), Qt::Key_Up);
        QCOMPARE(window.session().machine(), Machine());
    }

    void aRegionIsMadeFaster() {
        DrivenWindow window(chain_);
        auto& field = childOf<QLineEdit>(childOf<RegionSection>(window));
        DrivenWindow::retype(field, "slove");
        window.click("Make this region twice as fast");
        EVENTUALLY(childOf<QLabel>(childOf<RegionSection>(window), "regionError").text().contains("Did you mean"));

        DrivenWindow::retype(field, "sol*");
        window.click("Make this region twice as fast");
        EVENTUALLY_COMPARE(window.text("times"), "11.0 µs → 7.00 µs");
        window.enter("the speed of sol*", "4x");
        QCOMPARE(window.times(), "11.0 µs → 5.00 µs");
        window.click("Remove the speed of sol*");
        QCOMPARE(window.times(), "11.0 µs → 11.0 µs");
    }

    void theBaselineCanBeGivenAndUndone() {
        DrivenWindow window(chain_);
        window.enter("network.latency", "2x");
        window.press(Qt::CTRL | Qt::Key_B);
        auto& field = childOf<QLineEdit>(window.shown<QDialog>(), "network.latency");
        DrivenWindow::retype(field, "3");
        window.click("OK");
        QVERIFY(window.text("error").contains("no unit"));
        DrivenWindow::retype(field, "3us");
        window.click("OK");
        EVENTUALLY_COMPARE(window.text("times"), "13.0 µs → 16.0 µs");
        window.press(Qt::CTRL | Qt::Key_Z);
        EVENTUALLY_COMPARE(window.text("times"), "11.0 µs → 12.0 µs");
    }

    void aWindowIsTypedOrSelectedOnTheTimeline() {
        DrivenWindow window(halo_);
        QVERIFY(window.text("trust").startsWith("Model error"));
        window.choose("Studied window…");
        DrivenWindow::retype(childOf<QLineEdit>(window, "From"), "10 ms");
        DrivenWindow::retype(childOf<QLineEdit>(window, "To"), "30 ms");
        window.click("OK");
        EVENTUALLY_COMPARE(window.session().study()->window(), (TimeRange{Duration(10e6), Duration(30e6)}));
        window.settle();

        window.choose("Timeline");
        auto& canvas = window.shown<NavigableCanvas>();
        const auto pointAt = [figure = *canvas.figure()](double time) {
            return (figure.paneRect(0).topLeft() + QPointF(figure.frame().xOf(Duration(time)), 3)).toPoint();
        };
        drag(canvas, pointAt(5e6), pointAt(15e6), Qt::ShiftModifier);
        window.click("Study selection");
        EVENTUALLY(window.session().study()->window()->from > Duration(10e6));
        QVERIFY(abs(window.session().study()->window()->from - Duration(15e6)) < Duration(0.1e6));
        QVERIFY(abs(window.session().study()->window()->to - Duration(25e6)) < Duration(0.1e6));
        window.click("Study whole run");
        EVENTUALLY(!window.session().project().setup.window);
    }

    void aDeadlockIsExplainedAndLeftBehind() {
        DrivenWindow window(scratch_.write("head-to-head.goal", kHeadToHead));
        window.enter("network.eager_limit", "100 B");
        window.settle();
        QCOMPARE(window.text("answer"), "Deadlock");
        QVERIFY(window.text("cautions").contains("rank 1") && window.text("problem").contains("rank 1"));
        window.press(Qt::CTRL | Qt::Key_Z);
        window.settle();
        QCOMPARE(window.text("answer"), "1.00×");
        QVERIFY(childOf<QLabel>(window, "problem").isHidden());
    }

    void aMadeNameFollowsItsScenario() {
        DrivenWindow window(chain_);
        auto& field = childOf<QLineEdit>(window.row("cpu.speed"));
        field.setFocus();
        DrivenWindow::retype(field, "2x");
        window.press(Qt::CTRL | Qt::Key_K);
        QAbstractItemModel& model = *scenarioTable(window).model();
        QCOMPARE(model.index(1, 0).data(), "CPU 2× faster");

        window.session().edit("Switch", [](Project& project) { project.activeScenario = 1; });
        window.enter("cpu.speed", "4x");
        QCOMPARE(model.index(1, 0).data(), "CPU 4× faster");
        QVERIFY(model.setData(model.index(1, 0), "Mine"));
        window.enter("cpu.speed", "8x");
        QCOMPARE(model.index(1, 0).data(), "Mine");
    }

    void aClickedTabTakesTheKeys() {
        DrivenWindow window(chain_);
        window.press(Qt::CTRL | Qt::Key_1);
        window.row("cpu.speed").setFocus();
        auto& tabs = window.shown<QTabBar>();
        QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(1).center());
        QVERIFY(window.shown<TimelineView>().isAncestorOf(QApplication::focusWidget()));
    }

    void scenariosAreKeptNamedComparedAndOverlaid() {
        DrivenWindow window(chain_);
        QTreeView& table = scenarioTable(window);
        QAbstractItemModel& model = *table.model();
        const QAbstractItemModelTester tester(&model);
        window.enter("cpu.speed", "2x");
        window.click("Save this");
        window.enter("cpu.speed", "4x");
        QCOMPARE(model.index(1, 0).data(), "CPU 2× faster");
        EVENTUALLY_COMPARE(model.index(1, 2).data(), "1.57×");
        EVENTUALLY_COMPARE(model.index(0, 2).data(), "2.20×");

        QVERIFY(!model.setData(model.index(1, 0), "What-if"));
        QVERIFY(model.setData(model.index(1, 0), "<b>fast</b>"));
        QVERIFY(model.index(1, 0).data(Qt::ToolTipRole).toString().contains("&lt;b&gt;fast"));
        const QRect second = table.visualRect(model.index(1, 0));
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, {second.left() + 9, second.center().y()});
        QCOMPARE(window.session().project().activeScenario, 0U);
        window.choose("Timeline");
        const auto& canvas = window.shown<NavigableCanvas>();
        EVENTUALLY_COMPARE(canvas.shownRuns().size(), 3U);
        QCOMPARE(canvas.shownRuns()[1].title, "<b>fast</b>");
        QCOMPARE(canvas.shownRuns()[1].end.count(), 7000);

        QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, second.center());
        QCOMPARE(window.times(), "11.0 µs → 7.00 µs");
        window.choose("Delete the scenario");
        QCOMPARE(model.rowCount(), 1);
        QCOMPARE(window.times(), "11.0 µs → 5.00 µs");
        window.press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(model.rowCount(), 2);
    }

    /// No step waits for the engine, so answers arrive for questions that have long been replaced.
    void aHurriedUserEndsWithTheRightAnswer() {
        DrivenWindow window(halo_);
        std::mt19937 random(11);
        const auto anyOf = [&](std::initializer_list<const char*> words) {
            return words.begin()[random() % words.size()];
        };
        const auto anyPoint = [&](const QWidget& widget) {
            return QPoint(static_cast<int>(random() % widget.width()), static_cast<int>(random() % widget.height()));
        };
        Session& session = window.session();
        auto& canvas = childOf<NavigableCanvas>(window);
        QAbstractItemModel& scenarios = *scenarioTable(window).model();
        const std::vector<std::function<void()>> steps{
            [&] {
                CurveSlider& slider = window.row(anyOf({"cpu.speed", "network.bandwidth", "node.ranks"})).slider();
                drag(slider, anyPoint(slider), anyPoint(slider));
            },
            [&] {
                window.enter(anyOf({"cpu.speed", "network.eager_limit", "node.latency"}), anyOf({"0", "inf", "3x"}));
            },
            [&] {
                window.choose(anyOf({"Save this scenario", "Delete the scenario", "Overview", "Timeline"}));
            },
            [&] { scenarios.setData(scenarios.index(scenarios.rowCount() - 1, 0), Qt::Checked, Qt::CheckStateRole); },
            [&] { random() % 3 == 0 ? session.history().redo() : session.history().undo(); },
            [&] {
                session.setWindow(TimeRange{Duration(random() % 20'000'000), Duration(25e6)});
            },
            [&] {
                QTest::keyClicks(&canvas, anyOf({"wwwwww", "sf", "++.", "-,", "dd."}));
            },
            [&] { drag(canvas, anyPoint(canvas), anyPoint(canvas), Qt::ShiftModifier); }};
        for (int step = 0; step < 200; ++step) {
            steps[random() % steps.size()]();
            QCoreApplication::processEvents();
        }

        EVENTUALLY(!session.studyTask().isRunning());
        window.settle();
        const Study study(session.document().workload, session.project().setup, Detail::Times);
        QCOMPARE(window.live().results().exact->predicted.time,
                 study.predict(session.project().active(), {}).predicted.time);
        session.history().setIndex(0);
        QVERIFY(!window.isWindowModified());
        EVENTUALLY_COMPARE(window.text("answer"), "1.00×");
    }

    void anExportHasWhatTheTimelineShows() {
        DrivenWindow window(chain_);
        window.choose("Timeline");
        window.click("Baseline");
        const QString table = window.exported("Timeline…", scratch_ / "shown.csv");
        QVERIFY(table.contains("\npredicted,") && !table.contains("\nbaseline,"));

        window.choose("Sensitivity…");
        window.figureDialog();
        window.click("Copy");
        EVENTUALLY_COMPARE(QGuiApplication::clipboard()->image().width(), 7 * 300);
    }

    void theImportReportIsOneClickAway() {
        DrivenWindow window(scratch_.write("<b>.goal", kChain));
        window.click("Import report");
        const QString report = window.shown<QTextBrowser>().toPlainText().simplified();
        QVERIFY2(report.contains("<b>.goal Format GOAL Ranks 2 Operations 3 Messages 1"), qPrintable(report));
    }

    void aWarningKeepsItsWordsOnASmallScreen() {
        DrivenWindow window(scratch_.write("cut.json", R"({"traceEvents": [
            {"ph": "X", "cat": "cpu_op", "name": "aten::add", "pid": 1, "tid": 1, "ts": 10, "dur": 5}, {"ph": )"));
        const auto& button =
            window.shown<QToolButton>([](const QToolButton& each) { return each.text().startsWith("Partial"); });
        const auto buttons = button.parentWidget()->findChildren<QToolButton*>();
        const auto hasWords = [](const QToolButton* each) { return each->toolButtonStyle() != Qt::ToolButtonIconOnly; };
        QVERIFY(hasWords(&button) || std::ranges::none_of(buttons, hasWords));
        const auto& notes = window.session().study()->report().notes;
        const auto warning = std::ranges::find(notes, Severity::Warning, &Note::severity);
        QVERIFY(warning != notes.end());
        QVERIFY(QTextDocumentFragment::fromHtml(button.toolTip()).toPlainText().startsWith(toQt(warning->text)));
    }

    void aLinkThatWorksIsNeverIdle() {
        QCOMPARE(busyText(0), "0%");
        QCOMPARE(busyText(1e-9), "<0.001%");
        QCOMPARE(busyText(0.0004), "0.04%");
        QCOMPARE(busyText(0.13), "13%");
    }

    void theThemeReachesEveryView() {
        DrivenWindow window(halo_);
        window.choose("Dark");
        for (const char* tab : {"Overview", "Timeline"}) {
            window.choose(tab);
            window.settle();
            const QImage picture = window.grab().toImage();
            int white = 0;
            for (int y = 0; y < picture.height(); ++y)
                for (int x = 0; x < picture.width(); ++x)
                    white += static_cast<int>(picture.pixelColor(x, y).lightness() > 240);
            QVERIFY(white < picture.width() * picture.height() / 200);
        }
    }
};

QTEST_MAIN(WindowTest)

} // namespace window_test

#include "window_test.moc"
