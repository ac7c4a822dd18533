#include "tests/app/recorder/recorded_run.h"
#include "tests/support/gpu_traces.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

#include <QtTest>

namespace compare_command_test {

using namespace headroom::test;
namespace fs = std::filesystem;

namespace {

std::string computing(int ranks, const char* nanoseconds) {
    std::string text = "num_ranks " + std::to_string(ranks) + '\n';
    for (int rank = 0; rank < ranks; ++rank)
        text += "rank " + std::to_string(rank) + " {\nl1: calc " + nanoseconds + "\n}\n";
    return text;
}

bool agrees(const QJsonValue& value, double expected, double within = 1e-9) {
    return std::abs(value.toDouble() / expected - 1) < within;
}

/// Two programs and two candidates in a folder of their own. With the weights 1 and 2, a round takes 5 s and 14
/// node-seconds on Slow, and 2.5 s and 3.5 node-seconds on Fast.
struct Tender {
    Scratch scratch;
    QString wide = wordOf(scratch.write("study/wide.goal", computing(4, "1000000000")));
    QString deep = wordOf(scratch.write("study/deep.goal", computing(2, "3000000000")));
    QString slow =
        machine("Slow", "[cpu]\nspeed = 1\n[cost]\nnode_price = 1000\nnode_power = \"500 W\"\nnode_hour_price = 3.6");
    QString fast = machine(
        "Fast",
        "cpu.speed = 2\nnode.ranks = 2\n[cost]\nnode_price = 5000\nnode_power = \"0.8 kW\"\nnode_hour_price = 18");
    QString project = wordOf(scratch / "study/buy.headroom");

    QString machine(const std::string& title, const std::string& lines) const {
        return wordOf(scratch.write("machines/" + title + ".toml", "title = \"" + title + "\"\n" + lines + '\n'));
    }
    QString node(const std::string& title, const std::string& presets, int price) const {
        return machine(title, "presets = [" + presets + "]\ncost.node_price = " + std::to_string(price));
    }
    QStringList words(const char* command = "compare") const {
        return {command, deep, wide, "--candidate", slow, "--candidate", fast, "--weight", wide + "=2", "--json"};
    }
    Outcome compare(const QStringList& more = {}) const { return runCli(words() + more); }
    Outcome reopen(const QStringList& more = {}) const {
        return runCli(QStringList{"compare", project, "--json"} + more);
    }
};

QJsonValue turnOf(const Outcome& outcome, const char* assumption, const char* of) {
    for (const QJsonValue point : outcome.json()["turning_points"].toArray())
        if (point["assumption"] == assumption && point["of"] == of)
            return point["turning_value"];
    return {};
}

} // namespace

class CompareCommandTest : public QObject {
    Q_OBJECT

private slots:
    void costsEnergyAndThroughputEqualHandCalculations() {
        const Tender tender;
        const Outcome outcome = tender.compare({"--budget", "10500"});
        QCOMPARE(outcome.err, "");
        const QJsonValue slow = outcome.json()["candidates"][0];
        const QJsonValue fast = outcome.json()["candidates"][1];
        QCOMPARE(slow["name"], "Slow");
        QCOMPARE(slow["speedup_range"], (QJsonArray{1, 1}));
        QVERIFY(agrees(fast["speedup"], 2));
        QVERIFY(agrees(slow["throughput"], 10 * 86400 / 14.0));
        QVERIFY(agrees(fast["throughput"], 2 * 86400 / 3.5));
        QVERIFY(agrees(slow["cost"], 0.014) && agrees(fast["cost"], 0.0175));
        QCOMPARE(fast["runs"][1]["input"], tender.wide);
        QCOMPARE(fast["runs"][1]["nodes"], 2);
        QVERIFY(agrees(fast["runs"][1]["predicted_s"], 0.5) && agrees(fast["runs"][1]["energy_j"], 800));
        QCOMPARE(outcome.json()["winner"], "Slow");
        QVERIFY(outcome.json()["clear"].toBool());
        QVERIFY(outcome.json()["summary"].toString().startsWith("Slow does the most work for the budget."));
        // Three nodes of Fast beat ten of Slow, and two beat seven.
        QVERIFY(agrees(turnOf(outcome, "price", "Fast"), 3500, 1e-6));
        QVERIFY(agrees(turnOf(outcome, "price", "Slow"), 1312.5, 1e-6));
        QVERIFY(agrees(turnOf(outcome, "cpu.speed", "Slow"), 0.8, 1e-3));
    }

    void withoutLimitsTheFastestWinsAndAPowerCapCountsWatts() {
        const Tender tender;
        const Outcome free = tender.compare({"--reference", "fast"});
        QCOMPARE(free.json()["winner"], "Fast");
        QCOMPARE(free.json()["cheapest"], "Slow");
        QVERIFY(agrees(free.json()["candidates"][0]["speedup"], 0.5));
        QVERIFY(free.json()["candidates"][0]["throughput"].isNull());
        const Outcome capped = tender.compare({"--power-cap", "4kW"});
        QVERIFY(agrees(capped.json()["candidates"][0]["throughput"], 8 * 86400 / 14.0));
        QVERIFY(agrees(capped.json()["candidates"][1]["throughput"], 5 * 86400 / 3.5));
    }

    void eachCellIsWhatPredictGives() {
        const QString machine = sample("buying/birch.toml");
        const QStringList inputs{sample("halo"), sample("training"), sample("heat/loops.csv")};
        const QStringList whatIf{"--set", "network.latency=30us", "--json"};
        const QJsonValue runs = runCli(QStringList{"compare"} + inputs + QStringList{"--candidate", machine} + whatIf)
                                    .json()["candidates"][0]["runs"];
        for (int index = 0; index < inputs.size(); ++index) {
            const QJsonDocument alone =
                runCli(QStringList{"predict", inputs[index], "--machine", machine} + whatIf).json();
            QVERIFY(alone["predicted_s"].toDouble() > 0);
            QCOMPARE(runs[index]["predicted_s"], alone["predicted_s"]);
            QCOMPARE(runs[index]["predicted_range_s"], alone["predicted_range_s"]);
        }
    }

    void theSpeedupOfAMixIsThatOfItsRealRuns() {
        const Tender tender;
        QStringList words{"compare",
                          "--candidate",
                          tender.machine("Slow", R"(network.bandwidth = "0.25x")"),
                          "--candidate",
                          tender.machine("Fast", R"(network.bandwidth = "1x")"),
                          "--json"};
        double slow = 0;
        double fast = 0;
        for (const char* program : {"halo", "sparse", "fence"}) {
            const QString runs = wordOf(sourcePath("tests/engine/analyses/testbed") / program);
            words << runs + "-fast";
            slow += runCli({"predict", runs + "-slow", "--json"}).number("measured_s");
            fast += runCli({"predict", runs + "-fast", "--json"}).number("measured_s");
        }
        const QJsonValue found = runCli(words).json()["candidates"][1];
        QVERIFY(agrees(found["speedup"], slow / fast, 0.05));
        QVERIFY(found["speedup_range"][0].toDouble() < slow / fast &&
                slow / fast < found["speedup_range"][1].toDouble());
    }

    void whatTwoCandidatesShareDropsOutOfTheirRatio() {
        const Tender tender;
        const std::string network = "presets = [\"infiniband-hdr\"]\n[cost]\nnode_price = ";
        const Outcome twins =
            runCli({"compare", sample("halo"), "--candidate", tender.machine("Dear", network + "102"), "--candidate",
                    tender.machine("Cheap", network + "100"), "--budget", "10000", "--json"});
        const QJsonValue cheap = twins.json()["candidates"][1];
        QCOMPARE(cheap["speedup_range"], (QJsonArray{1, 1}));
        // Their own ranges are far wider than the 2% between them.
        QVERIFY(cheap["throughput_range"][1].toDouble() > 1.05 * cheap["throughput_range"][0].toDouble());
        QVERIFY(twins.json()["clear"].toBool());
        const Outcome alike = runCli(
            {"compare", sample("halo"), "--candidate", "infiniband-ndr", "--candidate", "infiniband-xdr", "--json"});
        QCOMPARE(alike.json()["clear"], false);
    }

    void aPartThatTwoMachinesShareAddsNoDoubtToTheirRatio() {
        const Tender tender;
        const QString ethernet = tender.node("Ethernet", R"("epyc-9654", "ethernet-25g-roce")", 18000);
        const QString hdr = tender.node("HDR", R"("epyc-9654", "infiniband-hdr")", 20500);
        const QStringList both{"--candidate", ethernet, "--candidate", hdr, "--json"};
        const QJsonDocument small =
            runCli(QStringList{"compare", sample("transpose"), sample("heat/loops.csv"), "--budget", "1000000"} + both)
                .json();
        for (const QJsonValue run : small["candidates"][1]["runs"].toArray())
            QVERIFY(agrees(run["speedup_range"][0], 1) && agrees(run["speedup_range"][1], 1));
        QVERIFY(small["clear"].toBool());
        QCOMPARE(small["summary"].toString().count("No run uses the network"), 1);
        QCOMPARE(small["summary"].toString().count(" idle"), 1);

        // The better network cannot lose, whatever the program's laws are.
        const QJsonDocument wide =
            runCli(QStringList{"compare", sample("halo"), sample("heat/loops.csv"), "--ranks", "768"} + both).json();
        QVERIFY(wide["candidates"][1]["speedup_range"][0].toDouble() > 1);
        QVERIFY(!wide["summary"].toString().contains("No run uses the network"));

        const QJsonValue against =
            runCli({"predict", sample("transpose"), "--machine", hdr, "--reference", ethernet, "--json"})
                .json()["speedup_range"];
        QVERIFY(agrees(against[0], 1) && agrees(against[1], 1));
        const QJsonValue otherCpu =
            runCli({"compare", sample("transpose"), "--candidate", hdr, "--candidate", "xeon-8480", "--json"})
                .json()["candidates"][1]["speedup_range"];
        QVERIFY(otherCpu[1].toDouble() > 2 * otherCpu[0].toDouble());
    }

    void aProgramOnTheCpusFillsTheCoresAndTakesNoLinkBetweenGpus() {
        const Tender tender;
        const QString cpus = tender.node("CPUs", R"("epyc-7763", "infiniband-hdr")", 1);
        const QString gpus = tender.node("GPUs", R"("epyc-7763", "hgx-a100", "infiniband-hdr")", 1);
        const QJsonDocument both = runCli({"compare", sample("halo"), sample("training"), "--ranks", "256",
                                           "--candidate", cpus, "--candidate", gpus, "--json"})
                                       .json();
        const QJsonValue runs = both["candidates"][1]["runs"];
        // With the one NIC of the other node, nothing that the program uses would differ.
        QCOMPARE(
            runCli({"predict", sample("halo"), "--ranks", "256", "--machine", gpus, "--set", "node.nics=1", "--json"})
                .json()["predicted_s"],
            both["candidates"][0]["runs"][0]["predicted_s"]);
        const QJsonValue range =
            runCli({"compare", sample("transpose"), "--candidate", cpus, "--candidate", gpus, "--json"})
                .json()["candidates"][1]["speedup_range"];
        QVERIFY(agrees(range[0], 1) && agrees(range[1], 1));
        QCOMPARE(runs[0]["nodes"], 256 / 128);
        QCOMPARE(runs[1]["nodes"], 256 / 8);
        for (int index = 0; const char* name : {"halo", "training"})
            QCOMPARE(
                runCli({"predict", sample(name), "--ranks", "256", "--machine", gpus, "--json"}).json()["predicted_s"],
                runs[index++]["predicted_s"]);
    }

    void aNodesMessagesShareHalfOfItsMemoryBandwidth() {
        const Tender tender;
        std::string ring = "num_ranks 192\n";
        for (int rank = 0; rank < 192; ++rank)
            ring += "rank " + std::to_string(rank) + " {\nl1: send 1000000000b to " + std::to_string((rank + 1) % 192) +
                    "\nl2: recv 1000000000b from " + std::to_string((rank + 191) % 192) + "\n}\n";
        const QString file = wordOf(tender.scratch.write("ring.goal", ring));
        QVERIFY(agrees(runCli({"predict", file, "--machine", "epyc-9654", "--json"}).json()["predicted_s"], 192 / 380.0,
                       0.01));
    }

    void loopsGetNoGpuThatANodeDoesNotState() {
        const Tender tender;
        const QString loops = sample("heat/loops.csv");
        for (const char* lines : {"cpu.speed = 3\ncost.node_price = 1", "cpu.speed = 3\ncapacity.gpus = 0"}) {
            const QString file = tender.machine("Plain", lines);
            const QJsonDocument alone = runCli({"predict", loops, "--machine", file, "--json"}).json();
            QVERIFY(agrees(alone["predicted_s"], alone["baseline_s"].toDouble() / 3));
            QCOMPARE(runCli({"compare", loops, "--candidate", file, "--json"}).json()["runs"][0]["predicted_s"],
                     alone["predicted_s"]);
        }
        QVERIFY(
            !runCli({"predict", loops, "--machine", "epyc-9654", "--machine", "h100"}).err.contains("given a device"));
    }

    void loopsGetNoMoreGpusThanTheirNodesHave() {
        const Scratch scratch;
        const QString node = wordOf(scratch.write("node.toml", "node.ranks = 16\ngpu.bandwidth = '2 TB/s'\n"
                                                               "capacity.gpus = 2\ncost.node_price = 100\n"));
        const QString loops =
            wordOf(scratch.write("loops.csv", "name,idiom,host_s,calls,bytes,bytes_in,bytes_out,share\n"
                                              "all,stream,1,1,1398e6,0,0,50%\n"));
        const QStringList words{"compare", "pattern:solver,ranks=16", "--candidate", node, "--json"};
        QCOMPARE(runCli(words).json()["runs"][0]["nodes"], 1);
        const QJsonValue offloaded = runCli(words + QStringList{"--loops", loops}).json()["runs"][0];
        QCOMPARE(offloaded["nodes"], 16 / 2);
        QCOMPARE(runCli({"predict", "pattern:solver,ranks=16", "--machine", node, "--loops", loops, "--json"})
                     .json()["predicted_s"],
                 offloaded["predicted_s"]);
    }

    void ranksLeaveAMixsLoopTableAsItIs() {
        const Tender tender;
        const QString loops = sample("heat/loops.csv");
        QVERIFY(runCli({"compare", loops, "--candidate", tender.slow, "--save", tender.project}).out.contains("Slow"));
        const QString pattern = "pattern:solver,ranks=4";
        for (const QStringList& inputs : {QStringList{loops, pattern, "--candidate", tender.slow},
                                          {pattern, loops, "--candidate", tender.slow},
                                          {tender.project, pattern}}) {
            const Outcome outcome = runCli(QStringList("compare") + inputs + QStringList{"--ranks", "8", "--json"});
            QVERIFY(outcome.err.contains("--ranks leaves it as it is"));
            const QJsonArray runs = outcome.json()["runs"].toArray();
            QCOMPARE(runs[0]["nodes"].toInt() + runs[1]["nodes"].toInt(), 1 + 8);
        }
    }

    void gpusThatTieOnAHostBoundTraceAreSaidTo() {
        const auto summaryWith = [](double hostWork) {
            GpuTrace trace;
            trace.add("cpu_op", "aten::prepare", 0, hostWork);
            trace.kernel("ampere_bf16_s16816gemm", hostWork, 7, hostWork + 10, hostWork + 1010);
            trace.call("cudaDeviceSynchronize", hostWork + 5, hostWork + 1010);
            const Scratch scratch;
            return runCli({"compare", wordOf(scratch.write("step.json", trace.text())), "--base-machine", "a100",
                           "--candidate", "a100", "--candidate", "h100", "--json"})
                .json()["summary"]
                .toString();
        };
        // 99 ms on the host and 1 ms on the A100.
        const QString tied = summaryWith(99'000);
        QVERIFY2(
            tied.contains("step.json is host-bound, so the GPUs of NVIDIA A100 40 GB and NVIDIA H100 SXM tie on it") &&
                tied.contains("at least 99%"),
            qPrintable(tied));
        // The host is two thirds of this one, but the H100 still takes a fifth off.
        const QString apart = summaryWith(2000);
        QVERIFY(apart.contains("H100 SXM is the fastest") && !apart.contains("host-bound"));
    }

    void theUsualReferenceIsTheFirstThatRunsTheMix() {
        const QStringList words{"compare",   sample("training"), sample("halo"), "--candidate",
                                "epyc-9654", "--candidate",      "hgx-h100",     "--json"};
        const Outcome usual = runCli(words);
        QCOMPARE(usual.json()["candidates"][1]["speedup"], 1);
        QVERIFY(usual.out.contains("training, halo: Synthetic sample"));
        QVERIFY(runCli(words + QStringList{"--reference", "epyc-9654"}).json()["candidates"][1]["speedup"].isNull());
    }

    void aTieIsNamedAsOneAndTheCheaperNodeLeadsIt() {
        const Tender tender;
        const std::string lines = "[cost]\nnode_hour_price = 1\nnode_price = ";
        for (const auto& [first, second] : {std::pair{"2", "1"}, {"1", "2"}}) {
            const QJsonDocument tie =
                runCli({"compare", tender.deep, "--candidate", tender.machine(first, lines + first), "--candidate",
                        tender.machine(second, lines + second), "--json"})
                    .json();
            QVERIFY(tie["summary"].toString().contains("share the lowest cost"));
            QCOMPARE(tie["cheapest"], "1");
            QCOMPARE(tie["winner"], "1");
        }
    }

    void aQuickerCandidateThatIsNotRankedIsSaidToBeLeftOut() {
        const Tender tender;
        const Outcome outcome =
            tender.compare({"--candidate", tender.machine("Odd", "cpu.speed = 10"), "--budget", "10500"});
        QVERIFY(outcome.json()["summary"].toString().contains(
            "Odd would finish a single round soonest, in 500 ms, but is left out"));
    }

    void aColumnOfEnergyHasOneUnit() {
        const QString text = runCli({"compare", sample("buying.headroom"), "--power", "Alder=10W"}).out;
        const QString candidates = text.section("Each program", 0, 0);
        QCOMPARE(candidates.count(" kWh"), 3);
    }

    void aCandidateThatFallsShortIsNamedAndNeverWins_data() {
        QTest::addColumn<QString>("lines");
        QTest::addColumn<QString>("problem");
        QTest::newRow("no price") << ""
                                  << "has no price";
        QTest::newRow("a price of 0") << "cost.node_price = 0"
                                      << "has no price";
        QTest::newRow("budget") << "cost.node_price = 3000"
                                << "needs 4 nodes for its largest run, and gets 3";
        QTest::newRow("nodes") << "cost.node_price = 1\ncapacity.nodes = 3"
                               << "it has 3 nodes, and the run needs 4";
        QTest::newRow("memory") << "cost.node_price = 1\nnode.ranks = 4\ncapacity.memory = \"12 GiB\""
                                << "their ranks need 16 GiB";
    }

    void aCandidateThatFallsShortIsNamedAndNeverWins() {
        QFETCH(QString, lines);
        QFETCH(QString, problem);
        const Tender tender;
        const Outcome outcome =
            tender.compare({"--candidate", tender.machine("Odd", "cpu.speed = 100\n" + lines.toStdString()), "--budget",
                            "10500", "--memory", "wide=4GiB"});
        const QJsonValue odd = outcome.json()["candidates"][2];
        QVERIFY2(odd["problem"].toString().contains(problem), qPrintable(outcome.out + outcome.err));
        QVERIFY(outcome.json()["summary"].toString().contains(problem));
        QVERIFY(odd["rank"].isNull() && !odd["pareto"].toBool());
        QCOMPARE(outcome.json()["winner"], "Slow");
        QCOMPARE(outcome.json()["cheapest"], "Slow");
    }

    void aNodeWithoutGpusHoldsNoGpuTraceAndKeepsLoopsOnItsHost() {
        const QJsonDocument answer =
            runCli({"compare", sample("training"), sample("heat/loops.csv"), "--candidate", "hgx-h100", "--candidate",
                    "epyc-9654", "--candidate", "t4", "--memory", "training=30GiB", "--json"})
                .json();
        const QJsonValue cpus = answer["candidates"][1];
        QCOMPARE(cpus["runs"][0]["problem"], "it has no GPU");
        QVERIFY(cpus["speedup"].isNull() && cpus["runs"][0]["predicted_s"].isNull());
        QCOMPARE(
            cpus["runs"][1]["predicted_s"],
            runCli({"predict", sample("heat/loops.csv"), "--machine", "epyc-9654", "--json"}).json()["predicted_s"]);
        QVERIFY(answer["candidates"][2]["runs"][0]["problem"].toString().endsWith("a rank needs 30 GiB"));
        QCOMPARE(answer["winner"], answer["candidates"][0]["name"]);
    }

    void aProjectOpensWithoutItsMachineFilesAndMovesWithItsFolder() {
        Tender tender;
        const Outcome first = tender.compare({"--budget", "10500", "--save", tender.project});
        QCOMPARE(tender.reopen().json()["candidates"], first.json()["candidates"]);
        QVERIFY(contentOf(tender.project.toStdString()).find((tender.scratch / "").string()) == std::string::npos);
        remove_all(tender.scratch / "machines");
        rename(tender.scratch / "study", tender.scratch / "moved");
        tender.project = wordOf(tender.scratch / "moved/buy.headroom");
        const Outcome moved = tender.reopen();
        QCOMPARE(moved.err, "");
        QCOMPARE(moved.json()["summary"], first.json()["summary"]);
        QCOMPARE(runCli({"predict", tender.project, "--program", "wide", "--json"}).number("predicted_s"), 1);
    }

    void aMovedTraceLeavesTheRestUsable_data() {
        QTest::addColumn<int>("lost");
        QTest::newRow("the first") << 0;
        QTest::newRow("another") << 1;
    }

    void aMovedTraceLeavesTheRestUsable() {
        QFETCH(int, lost);
        const Tender tender;
        const Outcome whole = tender.compare({"--save", tender.project});
        const fs::path elsewhere = tender.scratch / "elsewhere.goal";
        fs::rename((lost == 0 ? tender.deep : tender.wide).toStdString(), elsewhere);
        // No command answers for another program in its place.
        QCOMPARE(runCli({"predict", tender.project}).status, lost == 0 ? 1 : 0);
        const Outcome rest = tender.reopen({"--save", tender.project});
        QCOMPARE(rest.status, 0);
        QVERIFY(rest.err.contains("is not at"));
        QCOMPARE(rest.json()["candidates"][0]["predicted_s"], lost == 0 ? 2 : 3);
        QCOMPARE(rest.json()["candidates"][0]["runs"][lost]["problem"], "its trace has moved");
        QCOMPARE(tender.reopen({"--trace", wordOf(elsewhere)}).json()["summary"], whole.json()["summary"]);
    }

    void aProjectCarriesAllItsTraces() {
        const Tender tender;
        const Outcome whole = runCli({"compare", "pattern:solver", tender.deep, tender.wide, "--candidate", tender.fast,
                                      "--save", tender.project, "--carry", "--json"});
        QCOMPARE(whole.status, 0);
        fs::remove(tender.deep.toStdString());
        fs::remove(tender.wide.toStdString());
        for (const char* open : {"deep", "pattern:solver", "wide"}) {
            const Outcome again = tender.reopen({"--program", open, "--save", tender.project});
            QCOMPARE(again.err, whole.err);
            QCOMPARE(again.json()["summary"], whole.json()["summary"]);
        }
    }

    void noTraceProgramOrCandidateIsOverwritten() {
        const Tender tender;
        QCOMPARE(tender.compare({"--save", tender.wide, "--force"}).status, 1);
        QCOMPARE(contentOf(tender.wide.toStdString()), computing(4, "1000000000"));
        QCOMPARE(tender.compare({"--save", tender.project}).status, 0);
        QCOMPARE(tender.compare({"--save", tender.project}).status, 0);
        QVERIFY(runCli({"predict", tender.deep, "--save", tender.project})
                    .err.contains(R"(holds the program "wide.goal")"));
        QVERIFY(runCli({"compare", tender.deep, tender.wide, "--candidate", tender.slow, "--save", tender.project})
                    .err.contains(R"(holds the candidate "Fast")"));
        QCOMPARE(runCli({"goal", tender.project, "-o", tender.wide}).status, 1);
        QCOMPARE(tender.reopen({"--remove", "deep", "--remove", "Slow", "--save", tender.project}).status, 0);
        const QJsonArray left = tender.reopen().json()["candidates"].toArray();
        QCOMPARE(left.size(), 1);
        QCOMPARE(left[0]["predicted_s"], 1);
    }

    void theWinnerIsWrittenBackWithItsCost() {
        const Tender tender;
        const QString file = wordOf(tender.scratch / "winner.toml");
        const QJsonValue birch =
            runCli({"compare", sample("buying.headroom"), "-o", file, "--json"}).json()["candidates"][1];
        const QJsonValue read =
            runCli({"compare", sample("buying.headroom"), "--remove", "Alder", "--candidate", file, "--json"})
                .json()["candidates"][0];
        QCOMPARE(read["name"], "Birch");
        for (const char* key : {"predicted_s", "throughput", "energy_j", "cost"})
            QVERIFY2(agrees(read[key], birch[key].toDouble(), 1e-5), key);
    }

    void theSearchFindsTheBestForTheBudgetAndResumes() {
        const Tender tender;
        const QStringList words = tender.words("search") + QStringList{"--choose", "cpu.speed=1,2@1500/100W",
                                                                       "--choose", "node.ranks=1,2@200,4@9000",
                                                                       "--budget", "10500"};
        const Outcome found = runCli(words + QStringList{"--save", tender.project});
        // 8 nodes at 1,200 need 7 node-seconds for a round, and 3 at 2,700 need 3.5.
        QCOMPARE(found.json()["winner"], "Slow with speed 1, 2 ranks per node");
        QVERIFY(agrees(found.json()["machines"][0]["throughput"], 8 * 86400 / 7.0));
        QVERIFY(agrees(found.json()["machines"][1]["throughput"], 3 * 86400 / 3.5));
        QVERIFY(agrees(found.json()["machines"][1]["energy_j"], 3.5 * 600));
        QCOMPARE(found.json()["machines"][5]["state"], "too few nodes");
        QCOMPARE(found.number("resumed"), 0);
        QVERIFY(!fs::exists(tender.project.toStdString() + ".progress"));

        const Outcome richer =
            runCli({"search", tender.project, "--budget", "10800", "--add", "--save", tender.project, "--json"});
        QCOMPARE(richer.number("resumed"), 12);
        QCOMPARE(tender.reopen().json()["winner"], richer.json()["winner"]);
        QCOMPARE(runCli({"search", tender.project, "--set", "network.latency=1ms", "--json"}).number("resumed"), 0);
    }

    void twoRanksSearchAsOneDoes() {
        if (QStandardPaths::findExecutable("mpirun").isEmpty() ||
            !exists(programPath("../lib/headroom/libheadroom-ranks.so")))
            QSKIP("There is no MPI");
        const QStringList words{"search", sample("buying.headroom"), "--choose", "gpus=2,4@20000", "--csv"};
        QProcess launcher;
        launcher.setProcessEnvironment(localMpi());
        launcher.start("mpirun", QStringList{"-n", "2", wordOf(programPath("headroom-cli"))} + words);
        QVERIFY(launcher.waitForFinished(120'000));
        const QString local = runCli(words).out;
        QCOMPARE(local.count('\n'), 25);
        QCOMPARE(launcher.readAllStandardOutput(), local);
    }

    void slipsAreRefusedByName_data() {
        QTest::addColumn<QStringList>("words");
        QTest::addColumn<QString>("message");
        QTest::newRow("budget") << QStringList{"--budget", "$5"} << "with no currency";
        QTest::newRow("weight") << QStringList{"--weight", "deep=-1"} << "from 0 up";
        QTest::newRow("no weight") << QStringList{"--weight", "deep=0", "--weight", "wide=0"} << "Every weight is 0";
        QTest::newRow("program") << QStringList{"--weight", "deap=1"} << R"(Did you mean "deep.goal"?)";
        QTest::newRow("reference") << QStringList{"--reference", "Fats"} << R"(Did you mean "Fast"?)";
        QTest::newRow("power") << QStringList{"--power", "Fast=650"} << R"(such as "650 W")";
        QTest::newRow("candidates") << QStringList{"--candidate", "t4", "h100"} << "Repeat --candidate";
        QTest::newRow("window") << QStringList{"--window", "1s:2s"} << "is about one program";
    }

    void slipsAreRefusedByName() {
        QFETCH(QStringList, words);
        QFETCH(QString, message);
        const Outcome outcome = Tender().compare(words);
        QCOMPARE(outcome.status, 2);
        QVERIFY2(outcome.err.contains(message), qPrintable(outcome.err));
    }

    void aBadCostIsRefusedWithItsLine() {
        const Tender tender;
        const Outcome outcome = tender.compare({"--candidate", tender.machine("Bad", "[cost]\nnode_price = -5")});
        QCOMPARE(outcome.status, 1);
        QVERIFY(outcome.err.contains("Bad.toml:3: cost.node_price"));
    }
};

QTEST_GUILESS_MAIN(CompareCommandTest)

} // namespace compare_command_test

#include "compare_command_test.moc"
