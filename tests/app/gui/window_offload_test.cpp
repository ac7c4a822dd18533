#include "engine/import/source/survey.h"
#include "tests/app/gui/driven_window.h"
#include "tests/support/loop_tables.h"
#include "tests/support/program.h"
#include "tests/support/surveys.h"
#include "widgets/analyses/offload/loop_commands.h"
#include "widgets/analyses/offload/loop_list.h"
#include "widgets/analyses/offload/offload_view.h"
#include "widgets/analyses/offload/survey_dialog.h"

#include <QAbstractItemModelTester>
#include <QTextBrowser>
#include <QXmlStreamReader>

namespace window_offload_test {

using namespace headroom;
using namespace headroom::test;
using Column = LoopModel::Column;

namespace {

class LoopWindow : public DrivenWindow {
public:
    using DrivenWindow::DrivenWindow;

    /// Once the advice is that of the sliders.
    LoopList& list() {
        if (!QTest::qWaitFor([this] { return !childOf<LoopCommands>(*this).task().isRunning(); }, 60'000))
            throw std::runtime_error("The table was never read.");
        settle();
        if (!QTest::qWaitFor([this] { return childOf<OffloadView>(*this).live().isCurrent(); }, 60'000))
            throw std::runtime_error("The loops were never placed.");
        return childOf<LoopList>(*this);
    }

    QString cell(int row, Column column) {
        return list().model()->index(row, static_cast<int>(column)).data().toString();
    }

    void attach(const std::filesystem::path& table) {
        choose("Attach a loop table…");
        answerFileDialog(table);
        awaitLoops();
    }

    void awaitLoops() {
        if (!QTest::qWaitFor([this] { return !childOf<LoopCommands>(*this).task().isRunning(); }, 60'000))
            throw std::runtime_error("The loops were never read.");
        settle();
    }
};

} // namespace

class WindowOffloadTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    std::filesystem::path table_ = scratch_.write("one.csv", kOneLoop);
    std::filesystem::path schedule_ = scratch_.write("work.goal", "num_ranks 1\nrank 0 {\n c: calc 1000000\n}\n");

public:
    static void initMain() { useScratchHome(); }

private slots:
    void init() { forgetEarlierWindows(); }

    void theSampleOpensOnItsMachineAndFollowsADrag() {
        LoopWindow window;
        window.click("HYCOM-like loops");
        QCOMPARE(window.cell(0, Column::Place), "Host");
        QCOMPARE(window.cell(0, Column::BreakEven), "70%");
        QVERIFY(window.text("offloadSummary").startsWith("No loop pays until over 70%"));

        const QAbstractItemModelTester tester(window.list().model());
        CurveSlider& slider = window.row("transfer.hidden").slider();
        QTest::mousePress(&slider, Qt::LeftButton, {}, slider.pointOf(0));
        moveHeld(slider, slider.pointOf(1) + QPoint(40, 0));
        QTRY_COMPARE(window.text("offloadSummary"), "Moving 2 loops to the FPGA makes the run 1.25× as fast.");
        QVERIFY(window.text("offloadLimit").endsWith("no device can give more than 1.28×."));
        QTest::mouseRelease(&slider, Qt::LeftButton);
        QCOMPARE(window.times(), "100 s → 80.0 s");
        QCOMPARE(window.cell(0, Column::Gain), "14.0 s");
    }

    void presetsChooseTheDevicesAndTheLink() {
        LoopWindow window(table_);
        QVERIFY(window.named<QComboBox>("FPGA preset").currentText().startsWith("AMD Alveo U280"));
        pick(window.named<QComboBox>("Host link preset"), "NVLink-C2C");
        QCOMPARE(window.times(), "10.0 s → 4.84 s");
        QCOMPARE(window.cell(0, Column::Place), "GPU");
        window.enter("gpu.bandwidth", "100 GB/s");
        pick(window.named<QComboBox>("FPGA preset"), "Intel Stratix 10 MX");
        // 240 GB at 410 GB/s, 100 launches of 30 µs, and 0.669 s of copies.
        QCOMPARE(window.times(), "10.0 s → 5.26 s");
        QCOMPARE(window.cell(0, Column::Place), "FPGA");
    }

    void aNodeWithoutGpusLeavesTheLoopsOnItsHost() {
        LoopWindow window(table_);
        pick(window.named<QComboBox>("Host link preset"), "NVLink-C2C");
        QCOMPARE(window.cell(0, Column::Place), "GPU");
        const QString before = window.times();
        pick(window.named<QComboBox>("Node preset"), "2 × AMD EPYC 7763");
        QCOMPARE(window.cell(0, Column::Place), "Host");
        QCOMPARE(window.named<QComboBox>("GPU preset").currentText(), "");
        QCOMPARE(window.named<QComboBox>("GPU preset").placeholderText(), "None");
        pick(window.named<QComboBox>("Node preset"), "Baseline");
        QCOMPARE(window.times(), before);
    }

    void loopsThatComeAfterTheirNodeGetNoGpuEither() {
        LoopWindow window(schedule_);
        pick(window.named<QComboBox>("Node preset"), "2 × AMD EPYC 7763");
        window.attach(scratch_.write("share.csv", "name,idiom,host_s,calls,bytes,bytes_in,bytes_out,share\n"
                                                  "all,stream,1,1,1398e6,0,0,50%\n"));
        QCOMPARE(window.cell(0, Column::Place), "Host");
        pick(window.named<QComboBox>("GPU preset"), "NVIDIA H100 SXM");
        QCOMPARE(window.cell(0, Column::Place), "GPU");
    }

    void aPinIsUndoneSavedAndWrittenIntoTheTable() {
        LoopWindow window(table_);
        window.list();
        pick(window.named<QComboBox>("Place of the loop"), "Pinned to the GPU");
        QCOMPARE(window.times(), "10.0 s → 13.8 s");
        QCOMPARE(window.cell(0, Column::Gain), "−3.77 s");
        window.session().history().undo();
        QCOMPARE(window.cell(0, Column::Place), "Host");
        window.session().history().redo();

        window.exported("Save the loop table…", scratch_ / "pinned.csv");
        window.saveAs(scratch_ / "pinned.headroom");
        for (const char* name : {"pinned.csv", "pinned.headroom"}) {
            LoopWindow again(scratch_ / name);
            QCOMPARE(again.cell(0, Column::Place), "GPU, pinned");
            pick(again.named<QComboBox>("Place of the loop"), "Wherever is best");
            QCOMPARE(again.times(), "10.0 s → 10.0 s");
        }
    }

    void thePlanIsShownAndExported() {
        LoopWindow window(scratch_.write("two.csv", "name,idiom,host_s,calls,bytes,bytes_in,bytes_out,reads\n"
                                                    "less,stream,2,10,1e6,0,0,\n<i>more,stream,7,10,1e6,0,0,a=1MB\n"
                                                    "rest,other,1\n"));
        QCOMPARE(window.cell(0, Column::Step), "1");
        QCOMPARE(window.cell(1, Column::Step), "2");
        QCOMPARE(window.cell(0, Column::Bound), "launch");
        QCOMPARE(window.text("arraysTitle"), "Arrays on the device: 1 of 1 can stay there");
        const QString chart = window.exported("Porting plan…", scratch_ / "plan.svg");
        QVERIFY(chart.contains("&lt;i&gt;more") && chart.contains("3.33×"));
        QVERIFY(window.exported("Porting plan…", scratch_ / "plan.csv").contains("\n2,less,2,1.000"));
    }

    void longNamesLeaveRoomForTheReasons() {
        LoopWindow window(scratch_.write("long.csv", "name,idiom,host_s,calls,bytes,bytes_in,bytes_out\n"
                                                     "CalcMonotonicQGradientsForElems:1618,stream,2,10,1e6,0,0\n"));
        QCOMPARE(window.cell(0, Column::Place), "GPU");
        const QTreeView& list = window.list();
        QVERIFY(list.columnViewportPosition(static_cast<int>(Column::Reason)) <
                100 * list.fontMetrics().horizontalAdvance('0'));
        QVERIFY(window.text("loopFacts").contains(window.cell(0, Column::Reason).trimmed()));
    }

    void aTableIsAttachedToATraceAndTakenOff() {
        LoopWindow window(schedule_);
        window.attach(table_);
        QVERIFY(window.banner().message().contains("belongs to a region"));
        QVERIFY(!window.session().isModified());

        window.attach(scratch_.write("share.csv", "name,idiom,host_s,calls,bytes,bytes_in,bytes_out,share\n"
                                                  "all,stream,1,1,1398e6,0,0,50%\n"));
        QCOMPARE(window.cell(0, Column::Place), "GPU");
        QCOMPARE(window.times(), "1.00 ms → 501 µs");
        QVERIFY(window.row("fpga.bandwidth").isVisible());
        window.choose("Take the loop table off");
        QCOMPARE(window.times(), "1.00 ms → 1.00 ms");
        QVERIFY(!childOf<OffloadView>(window).isVisible());
    }

    void everyChartExportsAndNamesStayText() {
        const QString name = "=<b>&1";
        LoopWindow window(scratch_.write("odd.csv", toQt(kOneLoop).replace("triad", name).toStdString()));
        QXmlStreamReader svg(window.exported("Loops…", scratch_ / "loops.svg"));
        QString words;
        while (!svg.atEnd())
            words += svg.readNext() == QXmlStreamReader::Characters ? svg.text().toString() : QString();
        QVERIFY(!svg.hasError() && words.contains(name + " · stream · stays on the host"));
        QVERIFY(window.exported("Loops…", scratch_ / "loops.csv").contains("\n'" + name + ",stream,host,false,6,6,"));
        QVERIFY(window.exported("Break-even…", scratch_ / "even.svg").contains("Break-even 39.3%"));
        QCOMPARE(window.exported("Break-even…", scratch_ / "even.csv").count(",true\n"), 1);
        QVERIFY(window.exported("Loop bandwidth…", scratch_ / "rates.pdf").startsWith("%PDF"));
        // 240 GB in 6 s.
        QVERIFY(window.exported("Loop bandwidth…", scratch_ / "rates.csv").endsWith(",2400000000,40000000000\n"));

        const Outcome again =
            exportWithNoDisplay({wordOf(table_), "--chart", "loops", "-o", wordOf(scratch_ / "loops.csv")});
        QVERIFY2(again.status == 0, qPrintable(again.err));
        const Outcome none =
            exportWithNoDisplay({wordOf(schedule_), "--chart", "loops", "-o", wordOf(scratch_ / "no.svg")});
        QVERIFY2(none.status == 1 && none.err.contains("--loops"), qPrintable(none.err));
    }

    void loopsAreFoundInSource() {
        if (!canReadC())
            QSKIP("Headroom was built without libclang.");
        const auto source = scratch_.write("my code.c", "void scale(double* a, const double* b) {\n"
                                                        "    for (int i = 0; i < COUNT; i++) a[i] = 2 * b[i];\n}\n");
        LoopWindow window;
        window.choose("Find loops in source…");
        auto& dialog = window.shown<SurveyDialog>();
        DrivenWindow::retype(window.named<QLineEdit>("Source"), "absent.c");
        dialog.accept();
        QCOMPARE(childOf<QLabel>(dialog, "error").text(), "absent.c: there is no such file.");
        DrivenWindow::retype(window.named<QLineEdit>("Source"), fromPath(source));
        DrivenWindow::retype(window.named<QLineEdit>("Compiler flags"), "-DCOUNT=1000");
        dialog.accept();
        window.answerFileDialog(scratch_ / "found.csv");
        window.awaitLoops();
        QCOMPARE(
            window.banner().message(),
            "Found 1 loop, of which 1 could move, and wrote found.csv. Fill in its empty cells before you open it.");
        QVERIFY(window.named<QTextBrowser>("Loops found").toPlainText().contains("my code.c:2 scale"));
        QVERIFY(toQt(contentOf(scratch_ / "found.csv")).contains(",stream,"));
    }

    void aProgramIsRunForItsTable() {
        SKIP_WITHOUT_VALGRIND();
        const auto source = scratch_.write("run.c", "double a[9000];\nint main(void) {\n"
                                                    "    for (int i = 0; i < 9000; i++) a[i] = 2 * a[i];\n}\n");
        buildProgram(source, "-g", scratch_ / "run");
        LoopWindow window;
        window.choose("Find loops in source…");
        DrivenWindow::retype(window.named<QLineEdit>("Source"), fromPath(source));
        DrivenWindow::retype(window.named<QLineEdit>("Command"), "./run");
        QVERIFY(!window.named<QLineEdit>("Profiles").isEnabled());
        window.shown<SurveyDialog>().accept();
        window.answerFileDialog(scratch_ / "ran.csv");
        window.awaitLoops();
        QCOMPARE(window.banner().message(), "Found 1 loop, of which 1 could move, and wrote ran.csv.");
        QCOMPARE(runCli({"offload", wordOf(scratch_ / "ran.csv")}).status, 0);
    }
};

QTEST_MAIN(WindowOffloadTest)

} // namespace window_offload_test

#include "window_offload_test.moc"
