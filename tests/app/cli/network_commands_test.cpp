#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

#include <QJsonArray>
#include <QtTest>

namespace network_commands_test {

using namespace headroom;
using namespace headroom::test;

namespace {

/// A message of 1,001 bytes takes 1 µs on the wire, and 1 µs more to arrive.
const QStringList kBare{"--base=network.bandwidth=1GB/s", "--base=network.overhead=0", "--base=network.gap=0",
                        "--base=network.latency=1us", "--base=collective.combine=0"};

double microsecondsOf(const QStringList& words) {
    const Outcome outcome = runCli(QStringList{"predict", "--json"} + words);
    return outcome.status == 0 ? std::round(outcome.json()["predicted_s"].toDouble() * 1e9) / 1e3 : -1;
}

} // namespace

class NetworkCommandsTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

private slots:
    void theSummaryOfNearlyIdleLinksKeepsADigit() {
        const QString schedule = wordOf(scratch_.write(
            "idle.goal",
            "num_ranks 2\nrank 0 {\na: send 1001b to 1\nb: calc 2500000\n}\nrank 1 { a: recv 1001b from 0 }\n"));
        const QString summary = runCli(QStringList{"network", schedule, "--json"} + kBare).json()["summary"].toString();
        QVERIFY2(summary.contains(" 0.04% of the time"), qPrintable(summary));
    }

    /// A project keeps only a pattern's values, so these times may never change.
    void patternsTakeTheirTimeByHand_data() {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<double>("time");
        QTest::newRow("4 edges in turn") << "stencil-2d,ranks=16" << 2 * (100 + 4 + 1.0);
        QTest::newRow("6 faces in turn") << "stencil-3d,ranks=27" << 2 * (100 + 6 + 1.0);
        QTest::newRow("a line has 2") << "stencil-3d,ranks=7" << 2 * (100 + 2 + 1.0);
        QTest::newRow("there and back") << "sweep,ranks=3" << 2 * (100 + 2 * (25 + 2.0));
        QTest::newRow("3 rounds, twice") << "alltoall,ranks=16,group=4" << 2 * (100 + 2 * 3 * 2.0);
        QTest::newRow("4 rounds, twice") << "solver,ranks=16" << 2 * (100 + 2 * 4 * 2.0);
    }
    void patternsTakeTheirTimeByHand() {
        QFETCH(QString, pattern);
        QFETCH(double, time);
        QCOMPARE(microsecondsOf(QStringList{"pattern:" + pattern + ",size=1001B,compute=100us,steps=2"} + kBare), time);
    }

    void trainingHidesAllButItsLastBucket() {
        // The bucket goes out in a half and a quarter, and comes back likewise. It and 4 kernels follow a gap of 1 µs.
        const double bucket = 2 * (1 + 2000.001 + 1 + 1000);
        QCOMPARE(microsecondsOf(QStringList{"pattern:training,size=16000016B,compute=100ms", "--ranks=4"} + kBare),
                 100'000 + bucket + 5);
    }

    void everyNicOfANodeTakesItsPartAtAnyCount() {
        for (const int nodes : {2, 8, 9, 16}) {
            const QJsonArray links =
                runCli({"network", "pattern:training,size=73728000B", QString("--ranks=%1").arg(8 * nodes),
                        "--machine=gpu-rails", "--all", "--json"})
                    .json()["links"]
                    .toArray();
            QCOMPARE(links.size(), 2 * 8 * nodes);
            for (const QJsonValue& link : {links.first(), links.last()})
                QCOMPARE(link["bytes"].toDouble(), 2 * 73'728'000.0 / 8 * (nodes - 1) / nodes);
        }
    }

    void anotherKindOfTopologyDropsTheSizesOfTheLast() {
        for (const char* flag : {"--machine=fat-tree-3564", "--base-machine=fat-tree-3564"})
            QVERIFY(runCli({"network", "pattern:solver", flag, "--set=network.topology=dragonfly"})
                        .out.contains("Dragonfly: 2 groups of 18 routers, each with 9 node ports"));
        QVERIFY(runCli({"predict", "pattern:solver", "--machine=fat-tree-3564", "--set=network.taper=7"})
                    .err.contains("so the taper is really 6"));
    }

    void aListOfLinksSaysHowManyNicsANodeHas() {
        const auto timeOn = [this](const char* links, const char* nics) {
            return microsecondsOf({"pattern:alltoall,ranks=8,size=1MB", "--set=node.ranks=2", nics,
                                   "--set=network.topology=" + wordOf(scratch_.write("links.txt", links))});
        };
        const double single = timeOn("n[1-4] s", "--set=node.nics=1");
        QCOMPARE(timeOn("n[1-4] s", "--set=node.nics=2"), single);
        QCOMPARE(timeOn("n[1-4] s\ns n[1-4]", "--set=node.nics=2"), single);
        QVERIFY(timeOn("n[1-4] s\nn[1-4] s", "--set=node.nics=1") < 0.7 * single);
    }

    void ranksThatAreCopiesDoNotWaitForEachOther() {
        SKIP_WITHOUT_SHARED_DATA();
        const QJsonArray groups =
            runCli(
                {"collectives", wordOf(sharedPath("corpus/kineto/ddp-rank0-of-2-a100.json.gz")), "--ranks=2", "--json"})
                .json()["collectives"]
                .toArray();
        QVERIFY(!groups.empty());
        for (const QJsonValue group : groups)
            QVERIFY(group["waiting_s"].toDouble() < 1e-4 && group["spread_s"].toDouble() < 1e-4);
    }

    void aSlowerNetworkCannotBeatTheHostsOwnWork() {
        SKIP_WITHOUT_SHARED_DATA();
        const QJsonDocument answer =
            runCli({"predict", wordOf(sharedPath("corpus/kineto/ddp-rank0-of-2-a100.json.gz")), "--ranks=512",
                    "--machine=gpu-rails", "--set=network.bandwidth=0.001x", "--json"})
                .json();
        QVERIFY(answer["speedup"].toDouble(1) < 0.9);
        QVERIFY(answer["speedup_range"][1].toDouble(2) < 1.05);
    }

    void aPatternSaysThatItIsSyntheticAndNamesItsFaults() {
        QVERIFY(runCli({"info", "Pattern:Sweep"}).out.contains("This workload is synthetic"));
        for (const auto& [text, fault] : {std::pair{"pattern:stencil", "The patterns are stencil-2d,"},
                                          {"pattern:solver,size=8", "has no unit"},
                                          {"pattern:solver,rank=8", "Its keys are ranks, size"},
                                          {"pattern:solver,ranks=9999999", "1 to 4194304 ranks"}}) {
            const Outcome outcome = runCli({"predict", text});
            QVERIFY2(outcome.status == 2 && outcome.err.contains(fault), qPrintable(outcome.err));
        }
        QVERIFY(runCli({"predict", "pattern:stencil-3d,ranks=4000000,steps=1000000"}).err.contains("memory"));
    }

    void aGpuTraceScalesEvenFromOneRank() {
        const QString folder = sample("training");
        const double recorded = microsecondsOf({folder});
        QVERIFY(std::abs(microsecondsOf({folder, "--ranks=4"}) / recorded - 1) < 0.01);
        const QString one = QDir(folder).entryInfoList(QDir::Files).front().filePath();
        const auto sentOn = [&](const char* ranks) {
            return runCli({"network", one, ranks, "--json"}).json()["bytes_between_nodes"].toDouble();
        };
        // Each of P ranks sends 2 (P − 1) / P of the vector.
        QVERIFY(sentOn("--ranks=2") > 0);
        QCOMPARE(sentOn("--ranks=16") / sentOn("--ranks=2"), 15);
        QCOMPARE(sentOn("--ranks=128") / sentOn("--ranks=2"), 127);
        // As recorded, stand-ins send for the ranks that one file lacks.
        for (const QString& input : {folder, one})
            QCOMPARE(runCli({"network", input, "--json"}).number("bytes_between_nodes"), sentOn("--ranks=4"));
        QVERIFY(runCli({"predict", sample("wavefront.goal"), "--ranks=4"}).err.contains("a GPU trace or a pattern"));
    }

    void theBusiestLinkIsBlamedForItsRange() {
        const QStringList call = QStringList{"network",
                                             "pattern:stencil-2d,ranks=16,size=1001B,steps=1",
                                             "--json",
                                             "--set=network.topology=fat-tree",
                                             "--set=network.node_ports=4",
                                             "--set=network.taper=4",
                                             "--set=network.scheduling=fcfs"} +
                                 kBare;
        const QJsonDocument whole = runCli(call).json();
        // The 4 ranks of a leaf each send to the row above and below.
        QCOMPARE(whole["links"][0]["bytes"], 8 * 1001);
        QCOMPARE(whole["links"][0]["class"], "local");
        QCOMPARE(whole["traffic"][0][4], 1001);
        QCOMPARE(whole["chunk_bytes"], 4096);
        QVERIFY(whole["summary"].toString().startsWith("Links between switches are the busiest"));
        const QJsonDocument part = runCli(call + QStringList{"--time=100us:102us"}).json();
        QCOMPARE(part["links"][0]["busy_share"], 1);
        QCOMPARE(part["links"][0]["class"], "node port");
        QCOMPARE(runCli(call + QStringList{"--time=0:99us"}).json()["links"].toArray().size(), 0);
    }

    void aProjectKeepsThePatternAndTheFiles() {
        const auto wiring = scratch_.write(
            "topology.conf", "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b");
        const auto hosts = scratch_.write("hosts.txt", "n1*2\nn3*2\nn2*2\nn4*2");
        const QString project = wordOf(scratch_ / "site.headroom");
        const double time =
            microsecondsOf({"pattern:alltoall,group=4", "--ranks=8", "--base=node.ranks=2",
                            "--base=network.topology=" + wordOf(wiring), "--set=node.placement=" + wordOf(hosts),
                            "--set=network.taper=2", "--save", project});
        remove(wiring);
        remove(hosts);
        QVERIFY(time > 400);
        QCOMPARE(microsecondsOf({project}), time);
        QVERIFY(runCli({"network", project}).out.contains("a → top"));
        QVERIFY(runCli({"predict", project, "--ranks=9"})
                    .err.contains("topology.conf has 4. Put more ranks on a node with node.ranks=3."));
    }

    void aPatternOfFormat2StillOpens() {
        QCOMPARE(microsecondsOf({wordOf(sourcePath("tests/engine/project/fixtures/format-2/pattern.headroom"))}),
                 2 * (100 + 2 * 3 * 2.0));
    }

    void packingCostsAndBandwidthWinsItBack() {
        // Each rank sends 2 edges of 1 ms along a line, so a node sends 2 whatever it holds; dealt in turn, all leave
        // it.
        const QJsonValue study =
            runCli(QStringList{"density", "pattern:stencil-2d,ranks=61,size=1000001B,steps=1,compute=0", "--json",
                               "--set=node.placement=cyclic", "--base=network.eager_limit=inf"} +
                   kBare)
                .json()["studies"][0];
        QCOMPARE(study["reference_s"].toDouble(), 2.001e-3);
        QCOMPARE(study["lines"][9]["node_ranks"], 8);
        QVERIFY(study["lines"][9]["predicted_s"][4].toDouble() >= 16e-3);
        QCOMPARE(study["lines"][0]["needed_factor"], 1);
        QVERIFY(study["lines"][9]["needed_factor"].toDouble() >= 8);
    }

    void theSampleStudyHasBothSystems() {
        const QJsonDocument facts = runCli({"info", sample("gpus-per-node.headroom"), "--json"}).json();
        QCOMPARE(facts["ranks"], 2048);
        QCOMPARE(facts["scenarios"].toArray(), (QJsonArray{"Fat-tree", "Dragonfly"}));
        QCOMPARE(
            runCli({"network", sample("gpus-per-node.headroom"), "--scenario=Dragonfly", "--json"}).json()["nodes"],
            3078);
    }
};

QTEST_GUILESS_MAIN(NetworkCommandsTest)

} // namespace network_commands_test

#include "network_commands_test.moc"
