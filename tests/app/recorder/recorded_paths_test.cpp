#include "tests/app/recorder/recorded_run.h"
#include "tests/support/call_paths.h"

#include <QSysInfo>

namespace recorded_paths_test {

using namespace headroom;
using namespace headroom::test;
using namespace std::chrono_literals;

namespace {

QString notesOf(const Workload& workload) {
    QStringList notes;
    for (const Note& note : workload.report.notes)
        notes += QString::fromStdString(note.text);
    return notes.join('\n');
}

QString sourceLineOf(const Workload& workload, SourcePlace place) {
    // A compiler's cache may have built the program in another checkout.
    const auto file = std::filesystem::path(workload.names[place.file]).filename();
    return QString::fromStdString(contentOf(sourcePath("tests/app/recorder/programs") / file))
        .split('\n')
        .value(static_cast<int>(place.line) - 1)
        .trimmed();
}

/// How many collective calls each scope has.
std::map<ScopeId, int> collectivesOf(const Workload& workload) {
    std::map<ScopeId, int> calls;
    for (OperationId id = 0; id < workload.operations.size(); ++id)
        if (workload.operations[id].kind == OperationKind::Collective)
            ++calls[workload.scopeOfOperation[id]];
    return calls;
}

} // namespace

class RecordedPathsTest : public QObject {
    Q_OBJECT

private slots:
    void init() { SKIP_WITHOUT_MPI(); }

    void eachCallerOfAWrapperHasItsOwnPathAndLines() {
        const RecordedRun run(launch(2, "paths", "callers"));
        VERIFY_STATUS(run, 0);
        const Workload workload = run.workload();
        QStringList paths;
        for (const auto& [scope, count] : collectivesOf(workload)) {
            paths += QString("%1: %2").arg(pathOf(workload, scope).section("callers > ", 1)).arg(count);
            QVERIFY(pathOf(workload, scope).startsWith("main > "));
            QVERIFY(workload.scopes[scope].isMpiCall);
            QVERIFY(sourceLineOf(workload, workload.scopes[scope].callSite).contains("MPI_Barrier("));
        }
        QCOMPARE(paths, QStringList({"left > wrapper > MPI_Barrier: 6", "right > inlined > wrapper > MPI_Barrier: 6",
                                     "left > wrapper > MPI_Barrier: 6"}));
        const Scope& inlined = workload.scopes[scopeAt(workload, "inlined")];
        QCOMPARE(sourceLineOf(workload, inlined.callSite), "inlined();");
        QVERIFY(sourceLineOf(workload, inlined.source).endsWith("void inlined() {"));
    }

    void aStrippedProgramKeepsItsCallsApartAndSaysHowToGetNames() {
        SKIP_WITHOUT_PROGRAM("strip");
        RecordedRun run;
        const QString bare = wordOf(run.scratch / "bare");
        QCOMPARE(QProcess::execute("strip", {"-o", bare, recordedProgram("recorded-paths")}), 0);
        run.record({launcher(), "-n", "2", bare, "callers"});
        VERIFY_STATUS(run, 0);
        const Workload workload = run.workload();
        QCOMPARE(collectivesOf(workload).size(), 3);
        QVERIFY(pathOf(workload, collectivesOf(workload).begin()->first).startsWith("bare+0x"));
        for (const QString& text : {notesOf(workload), run.outcome.err})
            QVERIFY(text.contains("bare is stripped") && text.contains("build it with -g"));
    }

    void computeGoesToTheFunctionsThatRanSleptOrWereBlocked_data() {
        QTest::addColumn<QString>("scene");
        QTest::newRow("events") << "work";
        QTest::newRow("timer") << "work-confined";
    }
    void computeGoesToTheFunctionsThatRanSleptOrWereBlocked() {
        QFETCH(const QString, scene);
        const RecordedRun run(launch(1, "paths", scene));
        VERIFY_STATUS(run, 0);
        const Workload workload = run.workload();
        QVERIFY(computeIn(workload, "work > nap") >= 20ms);
        if (notesOf(workload).contains("not divided among functions"))
            QSKIP("This machine allows no sampling");
        QVERIFY(!scene.endsWith("confined") || notesOf(workload).contains("forbids sampling with perf_event_open"));
        // They take 60, 120 and 150 ms at least, and a busy machine only adds to that.
        for (const char* function : {"work > chemistry", "work > radiation", "work > input"})
            QVERIFY2(computeIn(workload, function) > 30ms, function);
        QVERIFY(pathOf(workload, scopeAt(workload, "work > radiation")).startsWith("main > "));
        QCOMPARE(computeIn(workload, "radiation"), computeIn(workload, "work > radiation"));
        QCOMPARE(scopeAt(workload, "exp"), 0);
    }

    void samplingInterruptsNoSystemCall() {
        for (const char* scene : {"system-calls", "system-calls-confined"}) {
            const RecordedRun run(launch(1, "paths", scene), {"--sample-rate", "10000"});
            VERIFY_STATUS(run, 0);
            QCOMPARE(warningsOf(run.workload()).join('\n'), "");
        }
    }

    void withoutSamplingCallsStillHaveTheirPaths() {
        const RecordedRun run(launch(1, "paths", "work"), {"--sample-rate", "0"});
        VERIFY_STATUS(run, 0);
        const Workload workload = run.workload();
        QVERIFY(scopeAt(workload, "work > wrapper > MPI_Barrier") != 0);
        QCOMPARE(scopeAt(workload, "chemistry"), 0);
        QVERIFY(computeIn(workload, "before MPI_Barrier in ") >= 350ms);
    }

    void aRateThatIsNoNumberIsRefused() {
        const RecordedRun run(launch(1, "paths", "work"), {"--sample-rate", "often"});
        VERIFY_STATUS(run, 2);
        QVERIFY(run.outcome.err.contains("Write a whole number up to 10000"));
    }

    void anAnonymousTraceNamesNoFolder() {
        const RecordedRun run(launch(1, "paths", "work"), {"--anonymous"});
        VERIFY_STATUS(run, 0);
        const std::string definitions = contentOf(run.folder() / "traces.def") + contentOf(run.anchor());
        QVERIFY(definitions.find("paths.cpp") != std::string::npos);
        for (const char* folder : {"programs/", "/usr/"})
            QVERIFY2(definitions.find(folder) == std::string::npos, folder);
    }
};

QTEST_GUILESS_MAIN(RecordedPathsTest)

} // namespace recorded_paths_test

#include "recorded_paths_test.moc"
