#include "tests/support/program.h"
#include "tests/support/recordings.h"
#include "tests/support/scratch.h"

#include <QtTest>
#include <fmt/format.h>
#include <sqlite3.h>

#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>

namespace surroundings_test {

using namespace headroom::test;
namespace fs = std::filesystem;

namespace {

const QProcessEnvironment kUsual = QProcessEnvironment::systemEnvironment();

void limit(int resource, rlim_t most) {
    const rlimit both{most, most};
    ::setrlimit(resource, &both);
}

void keepToOneCore() {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(::sched_getcpu(), &one);
    ::sched_setaffinity(0, sizeof one, &one);
}

std::string repeated(std::string_view text, int times) {
    std::string whole;
    while (times-- > 0)
        whole += text;
    return whole;
}

/// Each of these is a trace of so many calls or kernels, and of under 64 MiB.
fs::path writeGoal(const Scratch& scratch, int calls) {
    return scratch.write("long.goal",
                         "num_ranks 1\nrank 0 {\n" + repeated("calc 1\ncalc 2\ncalc 3\ncalc 4\n", calls) + "}\n");
}

fs::path writeOtf2(const Scratch& scratch, int calls) {
    headroom::samples::TraceWriter writer(scratch / "long", {0, 1});
    for (headroom::Rank rank = 0; rank < 2; ++rank)
        for (int call = 1; call <= calls / 2; ++call)
            writer.thread(rank).collective("MPI_Allreduce", {OTF2_COLLECTIVE_OP_ALLREDUCE, 16, 16},
                                           headroom::Duration(call * 1e3));
    return writer.finish();
}

fs::path writeParaver(const Scratch& scratch, int calls) {
    std::string trace =
        fmt::format("#Paraver (01/01/26 at 00:00):{}_ns:2(1,1):1:2(1:1,1:2),1\nc:1:1:2:1:2\n", calls * 500);
    for (int call = 0; call < calls; ++call)
        trace += fmt::format("2:1:1:{0}:1:{1}500:50000002:10:50100001:8:50100004:1\n2:1:1:{0}:1:{1}999:50000002:0\n",
                             1 + call % 2, call / 2);
    scratch.write("long.pcf", "EVENT_TYPE\n9 50000002 MPI\nVALUES\n10 MPI_Allreduce\n");
    return scratch.write("long.prv", trace);
}

fs::path writeKineto(const Scratch& scratch, int calls) {
    std::string trace = R"({"traceEvents": [)";
    for (int call = 1; call <= calls; ++call)
        trace += fmt::format(
            R"({1}{{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","ts":{0}0,"dur":5,"args":{{"correlation":{0}}}}},)"
            R"({{"ph":"X","cat":"kernel","name":"k","tid":7,"ts":{0}6,"dur":3,"args":{{"correlation":{0}}}}})",
            call, call > 1 ? ",\n" : "");
    return scratch.write("long.json", trace + "]}");
}

fs::path writeNsight(const Scratch& scratch, int calls) {
    const std::string script =
        fmt::format("CREATE TABLE StringIds AS SELECT 1 id, 'cudaLaunchKernel' value;"
                    "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + "
                    "1 FROM n LIMIT {}) "
                    "SELECT 10000 * i start, 10000 * i + 5000 end, 1 globalTid, i correlationId, 1 nameId FROM n;"
                    "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT start + 6000 start, end + 4000 end, 0 "
                    "globalPid, 0 deviceId, "
                    "7 streamId, correlationId, 1 demangledName FROM CUPTI_ACTIVITY_KIND_RUNTIME;",
                    calls);
    sqlite3* database = nullptr;
    sqlite3_open((scratch / "long.sqlite").c_str(), &database);
    sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr);
    sqlite3_close(database);
    return scratch / "long.sqlite";
}

fs::path writeChakra(const Scratch& scratch, int calls) {
    std::string trace = "\x07\n\x05"
                        "0.0.4";
    // A compute node, whose id has 3 bytes.
    for (int id = 0; id < 3 * calls; ++id)
        trace += {'\x08',
                  '\x08',
                  static_cast<char>(id | 0x80),
                  static_cast<char>(id >> 7 | 0x80),
                  static_cast<char>(id >> 14),
                  '\x18',
                  '\x04',
                  '\x38',
                  '\x01'};
    return scratch.write("long.et", trace);
}

} // namespace

/// The programs on a machine that is short of something, or set up otherwise.
class SurroundingsTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    /// German for its decimal comma, and Turkish, in which the capital of i is not I.
    QList<QProcessEnvironment> abroad_;

    static Outcome save(const fs::path& project, const char* change, const std::function<void()>& restrict = {}) {
        return runProgram("headroom-cli",
                          {"predict", sample("transpose"), "--set", change, "--carry", "--save", wordOf(project)},
                          kUsual, restrict);
    }

    QString file(const char* name, std::string_view content) const { return wordOf(scratch_.write(name, content)); }

private slots:
    void initTestCase() {
        for (const QString language : {"de_DE", "tr_TR"}) {
            const QString name = language + ".UTF-8";
            if (QProcess::execute("localedef", {"-i", language, "-f", "UTF-8", wordOf(scratch_ / "") + name}) != 0)
                continue;
            abroad_ << kUsual;
            abroad_.back().insert("LOCPATH", wordOf(scratch_ / ""));
            abroad_.back().insert("LC_ALL", name);
        }
    }

    void aSaveThatIsKilledOrRunsOutOfRoomLeavesTheLastOneWhole() {
        const Scratch scratch;
        const fs::path project = scratch / "work.headroom";
        QCOMPARE(save(project, "cpu.speed=2x").status, 0);
        const std::string saved = contentOf(project);
        for (const rlim_t room : {std::size_t{0}, saved.size() / 2, saved.size() - 1}) {
            const Outcome full = save(project, "cpu.speed=3x", [room] {
                limit(RLIMIT_FSIZE, room);
                std::signal(SIGXFSZ, SIG_IGN);
            });
            QVERIFY2(full.status == 1 && full.err.contains("work.headroom: cannot be written"), qPrintable(full.err));
            QCOMPARE(std::distance(fs::directory_iterator(scratch / ""), {}), 1);
        }
        // The kernel kills a program that writes past this byte.
        for (const rlim_t last : {std::size_t{0}, saved.size() / 2, saved.size() - 1})
            QCOMPARE(save(project, "cpu.speed=3x",
                          [last] {
                              limit(RLIMIT_CORE, 0);
                              limit(RLIMIT_FSIZE, last);
                              std::signal(SIGXFSZ, SIG_DFL);
                          })
                         .status,
                     -1);
        QVERIFY(contentOf(project) == saved);
        QCOMPARE(save(project, "cpu.speed=3x").status, 0);
        QVERIFY(contentOf(project) != saved);
        QCOMPARE(std::distance(fs::directory_iterator(scratch / ""), {}), 1);
    }

    void aReadOnlyFolderIsNamedAndKeepsItsProject() {
        const Scratch scratch;
        const fs::path project = scratch / "work.headroom";
        QCOMPARE(save(project, "cpu.speed=2x").status, 0);
        const std::string saved = contentOf(project);
        permissions(scratch / "", fs::perms::owner_read | fs::perms::owner_exec);
        // Root would write there all the same.
        const Outcome refused = save(project, "cpu.speed=3x", [] { ::prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); });
        permissions(scratch / "", fs::perms::owner_all);
        if (refused.status == 0 && ::geteuid() == 0)
            QSKIP("Root cannot give up its right to write here");
        QVERIFY2(refused.err.contains("work.headroom: cannot be written: Permission denied"), qPrintable(refused.err));
        QVERIFY(contentOf(project) == saved);
    }

    void pastALimitIsRefusedInTwoGiB_data() {
        QTest::addColumn<QStringList>("words");
        QTest::addColumn<QString>("message");
        const auto predicting = [](const char* name, const QStringList& words) -> QTestData& {
            return QTest::newRow(name) << QStringList{"predict"} + words;
        };
        const QString small = "pattern:solver,ranks=8";
        std::string loops = "name,idiom,host_s,calls,bytes,bytes_in,bytes_out\n";
        for (int row = 0; row <= 100'000; ++row)
            loops += "loop" + std::to_string(row) + ",stream,1,1,8,8,8\n";

        predicting("ranks", {file("ranks.goal", "num_ranks 4194305\n")}) << "4194304";
        predicting("Paraver ranks", {file("ranks.prv", "#Paraver (01/01/26 at 00:00):1_ns:1(1):1:4194305(1:1)\n")})
            << "ranks.p";
        predicting("pattern ranks", {"pattern:stencil-3d,ranks=4194305"}) << "4194304";
        predicting("message", {file("big.goal", "num_ranks 2\nrank 0 {\nsend 281474976710657b to 1\n}\n")})
            << "281474976710656";
        predicting("line", {file("line.goal", "num_ranks 1\n//" + std::string(2 << 20, '.'))}) << "1 MiB";
        predicting("operations", {"pattern:stencil-3d,ranks=4194304,steps=1000"}) << "operations";
        predicting("memory", {"pattern:stencil-3d,ranks=1000000,steps=10"}) << "allows 2 GiB";
        predicting("collectives", {"pattern:alltoall,ranks=16384,group=8192", "--base=collective.alltoall=linear"})
            << "allows 2 GiB";
        predicting("scaled", {sample("training"), "--ranks", "4194304"}) << "allows 2 GiB";
        predicting("loops", {file("loops.csv", loops)}) << "100000";
        predicting("nodes", {small, "--set", "network.topology=" + file("links.txt", "n[0-99999999999] s\n")})
            << "links.txt:1";
        predicting("cables", {small, "--set", "network.topology=" + file("mesh.txt", "n[0-999999] s[0-8000]\n")})
            << "mesh.txt:1";
        predicting("hosts", {small, "--set", "node.placement=" + file("hosts.txt", "n[0-999999] slots=999999\n")})
            << "hosts.txt:1";
        QTest::newRow("sweep") << QStringList{"sweep", small, "--vary=cpu.speed=1x:2x:1001",
                                              "--vary=network.latency=1x:2x:1000"}
                               << "1001000";
        QTest::newRow("bench") << QStringList{"collective", "alltoall", "--ranks=4194304", "--size=1KiB"} << "ranks";
    }
    void pastALimitIsRefusedInTwoGiB() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        QSKIP("A sanitizer reserves more addresses than that");
#endif
        QFETCH(QStringList, words);
        QFETCH(QString, message);
        const Outcome outcome = runProgram("headroom-cli", words, kUsual, [] { limit(RLIMIT_AS, rlim_t{2} << 30); });
        QVERIFY2(outcome.status > 0 && QString(outcome.err).remove(',').contains(message), qPrintable(outcome.err));
    }

    void aTraceIsRefusedUnreadOnlyIfItCannotFit() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        QSKIP("A sanitizer reserves more addresses than that");
#endif
        const auto run = [](const char* command, const fs::path& trace, rlim_t mebibytes) {
            return runProgram("headroom-cli", {command, wordOf(trace)}, kUsual, [mebibytes] {
                keepToOneCore();
                limit(RLIMIT_AS, mebibytes << 20);
            });
        };
        // Only the survey gives this advice.
        const auto isRefusedUnread = [](const Outcome& outcome) {
            return outcome.status > 0 && outcome.err.contains("or use more memory");
        };
        for (const auto write : {writeGoal, writeOtf2, writeParaver, writeKineto, writeNsight, writeChakra}) {
            const Scratch scratch;
            const fs::path trace = write(scratch, 200'000);
            QVERIFY2(isRefusedUnread(run("predict", trace, 110)), trace.c_str());
            QVERIFY2(run("predict", trace, 400).status == 0, trace.c_str());
            if (write == writeOtf2)
                QCOMPARE(run("info", trace, 110).status, 0);
            if (write != writeParaver && write != writeKineto && write != writeChakra)
                continue;
            QCOMPARE(QProcess::execute("gzip", {"-1", wordOf(trace)}), 0);
            QVERIFY2(isRefusedUnread(run("predict", trace.string() + ".gz", 110)), trace.c_str());
            QVERIFY2(run("predict", trace.string() + ".gz", 400).status == 0, trace.c_str());
        }
    }

    void answersDependOnNeitherLocaleNorCores_data() {
        QTest::addColumn<QStringList>("words");
        const auto add = [](const QStringList& words) { QTest::newRow(qPrintable(words.front())) << words; };
        add({"predict", sample("lammps-melt"), "--set=network.latency=2.5us", "--levers"});
        add({"devices", sample("training"), "--machine=h100"});
        add({"sweep", sample("halo"), "--vary=network.bandwidth=0.25x:4x:19", "--fast"});
        add({"seek", sample("halo"), "--vary=network.bandwidth", "--speedup=1.1"});
        add({"tune", sample("spectrum"), "--base-machine", sample("spectrum/machine.toml")});
        add({"split", sample("ftle.toml")});
        add({"offload", sample("offload/milc-like.csv")});
        add({"network", "pattern:alltoall,ranks=64", "--set=network.topology=dragonfly"});
        add({"collective", "reduce", "--ranks=24", "--size=1.5MiB", "--pattern=random"});
        add({"calibrate", wordOf(sourcePath("tests/fuzz/seeds/network.log"))});
    }
    void answersDependOnNeitherLocaleNorCores() {
        QFETCH(QStringList, words);
        words << "--json";
        const Outcome usual = runCli(words);
        QVERIFY2(usual.status == 0, qPrintable(usual.err));
        QCOMPARE(runProgram("headroom-cli", words, abroad_.value(0, kUsual), keepToOneCore).out, usual.out);
    }

    /// Qt, unlike the command line, adopts the user's locale.
    void exportsDoNotDependOnTheLocale() {
        if (abroad_.empty() || !exists(programPath("headroom")))
            QSKIP("This needs localedef, its sources and the window");
        for (const auto& [input, name] : {std::pair{"training", "chart.svg"},
                                          {"heat/loops.csv", "chart.csv"},
                                          {"ftle.toml", "chart.csv"},
                                          {"transpose", "chart.csv"}}) {
            const auto exported = [&,
                                   words = QStringList{"export", sample(input), "--chart=timeline",
                                                       "--set=cpu.speed=1.5x", "--machine=InfiniBand-HDR", "-o"},
                                   chart = scratch_ / name](const QProcessEnvironment& environment) {
                remove(chart);
                runProgram("headroom", words + QStringList{wordOf(chart)}, environment);
                return QString::fromStdString(contentOf(chart));
            };
            const QString usual = exported(kUsual);
            QVERIFY2(!usual.isEmpty(), input);
            for (const QProcessEnvironment& environment : abroad_)
                QCOMPARE(exported(environment), usual);
        }
    }
};

QTEST_GUILESS_MAIN(SurroundingsTest)

} // namespace surroundings_test

#include "surroundings_test.moc"
