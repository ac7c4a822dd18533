#include "engine/import/loops/table_writer.h"
#include "engine/import/profiles/line_profile.h"
#include "tests/support/errors.h"
#include "tests/support/surveys.h"
#include "tests/support/tables.h"

#include <QTest>

namespace line_profile_test {

using namespace headroom;
using namespace headroom::test;

namespace {

constexpr std::string_view kSource = R"(void pick(double* a, double* b, int* ix, int n) {
    for (int i = 0; i < n; i++)
        a[i] = b[ix[i]];
}
void run(double* a, double* b) {
    for (int step = 0; step < 5; step++) {
        for (int i = 0; i < 100; i++)
            b[i] = 2 * a[i];
        a[0] = b[1];
    }
    for (int i = 0; i < 3; i++)
        a[i] = 0;
}
)";

// pick weighs 1000 + 2000 + 10 × 100 + 100 × 10 = 5000, the loop in run 3000, and the rest 2000.
constexpr std::string_view kCallgrind = R"(# callgrind format
positions: line
events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw
summary: 8000

fl=(1) /elsewhere/loops.c
fn=(1) main
20 1500
cfn=(2) pick.constprop.0
calls=10 1
* 3000 2000 1000
cfn=(3) run
calls=2 -15
+1 3000
fi=(2) /usr/include/other.h
3 500

fl=(1)
fn=(2)
2 1000
+1 2000 2000 1000 0 60 40 0 10
fn=(3)
0x8 3000 1000 1000
)";

constexpr std::string_view kReport = R"(# Samples: 8  of event 'cpu-clock:pppH'
# Event count (approx.): 2000000000
#
# Overhead       Samples  Source:Line
# ........  ............  ...........
#
    50.00%             4  loops.c:3
    25.00%             2  loops.c:8 (discriminator 2)
    12.50%             1  loops.c:2
    12.50%             1  do_user_addr_fault+166
)";

std::string replaced(std::string_view text, const char* from, const char* to) {
    return QByteArray::fromStdString(std::string(text)).replace(from, to).toStdString();
}

} // namespace

class LineProfileTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    ImportReport report_;

    LineProfile read(std::string_view text) { return readLineProfile(scratch_.write("profile", text), report_ = {}); }

    QString faultIn(std::string_view text) {
        return errorOf<InputError>([&] { read(text); });
    }

    static double shareOf(const LineProfile& profile, std::uint32_t line, const char* file = "loops.c") {
        return profile.files.at(file).costs.at(line).weight / profile.weight;
    }

    Survey survey(const std::vector<std::string_view>& profiles, SurveyRequest request = {}) {
        request.sources.push_back(scratch_.write("loops.c", kSource));
        for (const std::string_view text : profiles)
            request.profiles.push_back(scratch_.write(std::to_string(request.profiles.size()), text));
        return surveyLoops(request);
    }

private slots:
    void callgrindGivesSelfCostsAndCalls() {
        const LineProfile profile = read(kCallgrind);
        QCOMPARE(notesOf(report_), "");
        QCOMPARE(profile.weight, 10000);
        QCOMPARE(shareOf(profile, 3, "/elsewhere/loops.c"), 0.4);
        QCOMPARE(shareOf(profile, 20, "/elsewhere/loops.c"), 0.15);
        QCOMPARE(shareOf(profile, 3, "/usr/include/other.h"), 0.05);
        QCOMPARE(profile.functions.at(1).calls, 10);
        QCOMPARE(read("positions: instr line\nevents: Ir\nfl=a.c\nfn=f\n0x40 7 3\n+4 * 2").files["a.c"].costs[7].weight,
                 5);
    }

    void publicCallgrindFilesAddUpToTheirTotals() {
        SKIP_WITHOUT_SHARED_DATA();
        int files = 0;
        for (const QStringList& row : rowsOf("corpus/MANIFEST.tsv")) {
            if (row[1] != "callgrind")
                continue;
            QCOMPARE(readLineProfile(sharedPath("corpus") / row[0].toStdString(), report_).weight,
                     factsOf(row)["totals_Ir"]);
            ++files;
        }
        QCOMPARE(files, 3);
    }

    void aCutCallgrindFileIsNoticed() {
        read(kCallgrind.substr(0, kCallgrind.size() - 22));
        QVERIFY(report_.partial && notesOf(report_).contains("62% of the instructions"));
    }

    void sharesTooSmallToPrintLeaveTheCountsAsTheyAre() {
        QCOMPARE(read("# Samples: 1K of event 'cpu-clock'\n# Overhead  Samples  Source:Line\n  1e-320%  7  loops.c:3\n")
                     .weight,
                 7);
    }

    void perfReportIsReadInItsLayouts() {
        QCOMPARE(shareOf(read(kReport), 3), 0.5);
        QCOMPARE(toSeconds(*read(kReport).cpuTime), 2);
        QCOMPARE(shareOf(read(replaced(replaced(kReport, "25.00", "25,00"), "\n", "\r\n")), 8), 0.25);
        const LineProfile withChildren = read("# Samples: 1K of event 'cycles'\n# Event count (approx.): 5\n"
                                              "# Children      Self  Symbol    Source:Line\n"
                                              "    90.00%    40.00%  [.] pick  /my code/loops.c:3\n"
                                              "            |--32.67%--pick loops.c:3\n"
                                              "# Samples: 1K of event 'cache-misses'\n"
                                              "    90.00%    90.00%  [.] pick  /my code/loops.c:3\n");
        QCOMPARE(shareOf(withChildren, 3, "/my code/loops.c"), 0.4);
        QVERIFY(!withChildren.cpuTime);
        QVERIFY(notesOf(report_).contains("Only the first, cycles,") && notesOf(report_).contains("only 40%"));
    }

    void perfScriptCountsEachSampleOnce() {
        const LineProfile profile =
            read("  app  69   7.885:     3000 cpu-clock:pppH:  5f0 pick+0x1b (/app)\n  loops.c:3\n"
                 "  app  69   7.886:     1000 cpu-clock:pppH:  ff0 fault+0x5 ([kernel])\n"
                 "  [kernel][ff0]\n"
                 "app  69   7.887:     4000 cpu-clock:pppH: \n"
                 "\t 5f0 run+0x1b (/app)\n  loops.c:8\n\t 6f0 pick+0x1b (/app)\n  loops.c:3\n\n");
        QCOMPARE(shareOf(profile, 3), 0.375);
        QCOMPARE(shareOf(profile, 8), 0.5);
        QCOMPARE(profile.cpuTime->count(), 8000);
        QCOMPARE(shareOf(read("     5f0\n  loops.c:3\n ff0\n  ??:0\n"), 3), 0.5);
    }

    void aWrongProfileIsNamedWithItsRemedy() {
        QVERIFY(faultIn("").endsWith("is empty."));
        QVERIFY(faultIn("PERFILE2").contains("perf report --stdio"));
        QVERIFY(faultIn("hello\n").contains("is neither"));
        QVERIFY(faultIn("# Overhead  Symbol\n 100.00%  [.] main\n").contains("--sort srcline"));
        QVERIFY(faultIn("events: Ir\nfl=???\nfn=main\n0 5\n").contains("with -g"));
        QVERIFY(faultIn(replaced(kCallgrind, "2 1000", "2 1x00")).contains("profile:20: \"1x00\" is not a count"));
        QVERIFY(faultIn(replaced(kCallgrind, "fn=(3)\n", "fn=(9)\n")).contains("profile:22: uses the name (9)"));
        QVERIFY(faultIn(" 90.00%  a.c:1\n 80.00%  a.c:2\n").contains("--no-children"));
        QVERIFY(faultIn("events: Ir\n" + std::string(3 << 20, '1')).contains("profile:2: is longer than 1 MiB"));
    }

    void callgrindFillsTheTable() {
        SKIP_WITHOUT_LIBCLANG();
        const Survey result = survey({kCallgrind}, {.runTime = Duration(4e9)});
        QVERIFY(result.isComplete && notesOf(result.report).contains("Times are an estimate"));
        const std::vector<Loop>& rows = result.table.loops;
        QCOMPARE(rows.size(), 3);
        // Each of 10 calls reads 100 ints and 100 doubles, and writes 100 doubles.
        QVERIFY(rows[0].name == "pick:2" && rows[0].region == "pick" && rows[0].calls == 10);
        QVERIFY(rows[0].bytesIn == 1200 && rows[0].bytesOut == 800 && rows[0].bytes == 2000);
        QCOMPARE(result.loops[0].iterations, 100);
        // Two calls of five steps.
        QVERIFY(rows[1].calls == 10 && rows[1].bytes == 1600);
        QVERIFY(toSeconds(rows[0].host) == 2 && toSeconds(rows[1].host) == 1.2 && toSeconds(rows[2].host) == 0.8);
    }

    void perfGivesTheTimesAndCallgrindTheRest() {
        SKIP_WITHOUT_LIBCLANG();
        const Survey result = survey({kReport, kCallgrind});
        QVERIFY(result.isComplete && !notesOf(result.report).contains("estimate"));
        QVERIFY(toSeconds(result.table.loops[0].host) == 1.25 && result.table.loops[0].bytes == 2000);
        QCOMPARE(toSeconds(result.table.hostTime()), 2);
        QVERIFY(errorOf<UsageError>([&] { survey({kReport, kReport}); }).contains("same tool"));
    }

    void whatCannotBeKnownIsLeftEmptyAndNamed() {
        SKIP_WITHOUT_LIBCLANG();
        const Survey perf = survey({kReport});
        const QString csv = QString::fromStdString(csvOf(perf.table));
        QVERIFY2(csv.contains("pick:2,gather,1.25,,,,,") && csv.contains("run:7,stream,0.5,,1600,800,800,"),
                 qPrintable(csv));
        QVERIFY(!perf.isComplete && notesOf(perf.report).count("Fill in") == 2);
        QVERIFY(notesOf(survey({kCallgrind}).report).contains("--run-time"));

        const Survey inlined = survey({replaced(kCallgrind, "fn=(2)\n", "fn=(1)\n")});
        QVERIFY(!inlined.loops[0].calls && notesOf(inlined.report).contains("-fno-inline"));
        QVERIFY(errorOf<InputError>([&] { survey({replaced(kReport, "loops.c", "x.c")}); }).contains("has no line of"));
    }

    void vectorisedCountsAreNoticed() {
        SKIP_WITHOUT_LIBCLANG();
        const Survey result = survey({replaced(kCallgrind, "3000 1000 1000", "3000 500 500")});
        QVERIFY(result.table.loops[1].bytes == 1600 && notesOf(result.report).contains("-fno-tree-vectorize"));
    }

    void sourcesOfOneNameAreToldApartByTheirFolders() {
        SKIP_WITHOUT_LIBCLANG();
        const SurveyRequest two{.sources = {scratch_.write("old/loops.c", kSource)}};
        const Survey unclear = survey({kReport}, two);
        QVERIFY(!unclear.loops[0].share && notesOf(unclear.report).contains("--full-source-path"));
        const Survey clear = survey({replaced(kReport, "loops.c", "/build/old/loops.c")}, two);
        QVERIFY(clear.loops[0].share == 0.625 && clear.loops[3].share == 0);
    }

    void arraysAreListedOnRequest() {
        SKIP_WITHOUT_LIBCLANG();
        QVERIFY(survey({kCallgrind}).table.arrays.empty());
        const LoopTable table = survey({kCallgrind}, {.listsArrays = true}).table;
        QVERIFY(table.arrays == std::vector<LoopArray>({{"ix", 400}, {"b", 800}, {"a", 800}}));
        QCOMPARE(table.steps, 10);
        QVERIFY(table.loops[1].reads == std::vector({2U}) && table.loops[1].writes == std::vector({1U}));
    }
};

QTEST_APPLESS_MAIN(LineProfileTest)

} // namespace line_profile_test

#include "line_profile_test.moc"
