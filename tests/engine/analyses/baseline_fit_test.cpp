#include "engine/prediction/cautions.h"
#include "samples/generator/halo.h"
#include "tests/support/paths.h"
#include "tests/support/recordings.h"

#include <QtTest>

namespace baseline_fit_test {

using namespace headroom;
using namespace headroom::samples;
using namespace headroom::test;
using namespace std::chrono_literals;
using enum ParameterId;

#define COMPARE_WITHIN_SHARE(actual, expected, share)                                                                  \
    QVERIFY2(std::abs((actual) / (expected)-1) <= (share), qPrintable(QString("%1, not %2").arg(actual).arg(expected)))

namespace {

struct Link {
    Duration latency = 4us;
    Duration overhead = 800ns;
    double bandwidth = 2;
    Bytes eagerLimit = 65'536;
};

/// A blocking message, timed by the rules for a lone one. `stall` holds up its arrival.
void transmit(Recording& trace, Rank from, Rank to, Bytes size, const Link& link, Duration stall = {}) {
    const Duration wire(static_cast<double>(size - 1) / link.bandwidth);
    const Duration left = trace[from].now() + link.overhead;
    const bool isEager = size <= link.eagerLimit;
    const Duration start = isEager ? left : std::max(left + link.latency, trace[to].now()) + link.latency;
    trace[from].send({to, size}, isEager ? left : start + wire);
    trace[to].receive({from, size}, std::max(start + link.latency + wire + stall, trace[to].now()) + link.overhead);
}

void work(Recording& trace, Rank rank, Duration time) {
    trace[rank].region("work", trace[rank].now() + time);
}

/// Sizes from 8 bytes to 512 KiB. In turn, the sender and the receiver come late.
void pingPong(Recording& trace, Rank first, Rank second, const Link& link, int rounds = 18) {
    for (int round = 0; round < rounds; ++round) {
        const Bytes size = Bytes{8} << 2 * (round % 9);
        work(trace, round % 2 == 0 ? first : second, 3ms);
        transmit(trace, first, second, size, link);
        transmit(trace, second, first, size, link);
    }
}

/// Irecv, Send and Wait on two ranks, which take turns to come 20 µs late. The times count from the late one's start.
void exchange(Recording& trace, Duration earlyEnd, Duration lateEnd, Duration inWait) {
    for (Rank round = 0; round < 40; ++round) {
        const Duration lateStart = std::max(trace[0].now(), trace[1].now()) + 50us;
        for (const Rank rank : {0, 1}) {
            const bool isLate = rank == round % 2;
            const Duration end = lateStart + (isLate ? lateEnd : earlyEnd);
            trace[rank].region("work", lateStart - (isLate ? 0us : 20us));
            const Request receive = trace[rank].startReceive({1 - rank, 1}, trace[rank].now() + 1ns);
            trace[rank].send({1 - rank, 1}, end - inWait);
            trace[rank].complete({receive}, end);
        }
    }
}

} // namespace

class BaselineFitTest : public QObject {
    Q_OBJECT

private slots:
    void findsTheLinksThatMadeTheTrace() {
        std::mt19937_64 random(1);
        const auto around = [&](double usual) {
            return usual * std::pow(30, std::uniform_real_distribution(-1.0, 1.0)(random));
        };
        for (int trial = 0; trial < 20; ++trial) {
            const Link network{Duration(around(9000)), Duration(around(3000)), around(2)};
            const Link memory{Duration(around(3000)), Duration(around(3000)), around(5)};
            Recording trace({0, 1, 1});
            pingPong(trace, 0, 1, network);
            pingPong(trace, 1, 2, memory);
            const Study study = trace.study();
            COMPARE_WITHIN_SHARE(study.baseline()[NetworkLatency], network.latency.count(), 0.02);
            COMPARE_WITHIN_SHARE(study.baseline()[NetworkOverhead], network.overhead.count(), 0.02);
            COMPARE_WITHIN_SHARE(study.baseline()[NetworkBandwidth], network.bandwidth, 0.02);
            COMPARE_WITHIN_SHARE(study.baseline()[NodeLatency], memory.latency.count(), 0.02);
            COMPARE_WITHIN_SHARE(study.baseline()[NodeOverhead], memory.overhead.count(), 0.02);
            COMPARE_WITHIN_SHARE(study.baseline()[NodeBandwidth], memory.bandwidth, 0.02);
            QVERIFY(mentions(study.report(), "messages: 72,"));
        }
    }

    void longMessagesOfTwoSizesShowAFarLinksLatency() {
        const Link far{.latency = 2ms, .bandwidth = 0.1};
        Recording trace({0, 1});
        for (int round = 0; round < 20; ++round) {
            const Bytes size = round % 2 == 0 ? 16 << 10 : 60 << 10;
            transmit(trace, 0, 1, size, far);
            transmit(trace, 1, 0, size, far);
        }
        const Study study = trace.study();
        COMPARE_WITHIN_SHARE(study.baseline()[NetworkLatency] + study.baseline()[NetworkDelay], 2e6, 0.02);
        COMPARE_WITHIN_SHARE(study.baseline()[NetworkBandwidth], 0.1, 0.02);
    }

    void stallsLeaveTheFitAloneAndShowInTheModelError() {
        Recording trace({0, 1});
        transmit(trace, 0, 1, 8, {}, 40ms);
        pingPong(trace, 1, 0, {});
        const Study study = trace.study();
        COMPARE_WITHIN_SHARE(study.baseline()[NetworkLatency], 4000.0, 0.01);
        COMPARE_WITHIN_SHARE(study.baseline()[NetworkBandwidth], 2.0, 0.01);
        COMPARE_WITHIN_SHARE(*study.modelError(), -40ms / study.window()->length(), 0.01);
        QVERIFY(mentions(study.report(), "1 of 74, with 40.0 ms"));
    }

    void givenValuesAreHeldAndTheRestFittedAroundThem() {
        Recording trace({0, 1});
        for (Rank turn = 0; turn < 20; ++turn)
            transmit(trace, turn % 2, 1 - turn % 2, 10'001, {});
        // Each message spends 4 + 5 µs on its way.
        const Machine fitted = trace.study({changesOf({"network.bandwidth=5GB/s"})}).baseline();
        QCOMPARE(fitted[NetworkBandwidth], 5.0);
        COMPARE_WITHIN_SHARE(fitted[NetworkLatency], 7000.0, 0.01);
        COMPARE_WITHIN_SHARE(fitted[NetworkOverhead], 800.0, 0.01);

        const Machine overdrawn = trace.study({changesOf({"network.latency=50us"})}).baseline();
        QCOMPARE(overdrawn[NetworkLatency], 50'000.0);
        QVERIFY(overdrawn[NetworkOverhead] > 0 && std::isfinite(overdrawn[NetworkBandwidth]));
    }

    void whatTheTraceDoesNotShowIsAssumed() {
        Recording trace({0, 1});
        for (Rank turn = 0; turn < 20; ++turn)
            transmit(trace, turn % 2, 1 - turn % 2, 1, {});
        const Study study = trace.study();
        QCOMPARE(study.baseline()[NetworkBandwidth], Machine()[NetworkBandwidth]);
        QCOMPARE(study.baseline()[NodeLatency], Machine()[NodeLatency]);
        QVERIFY(mentions(study.report(), "assumed") && !mentions(study.report(), "network.bandwidth"));
    }

    void shortMessagesAloneLeaveTheBandwidthAssumed() {
        std::mt19937_64 random(1);
        Recording trace({0, 1});
        for (Rank round = 0; round < 200; ++round)
            transmit(trace, round % 2, 1 - round % 2, 8 + 8 * (round % 3), {}, 1us * (random() % 400));
        const Study study = trace.study();
        COMPARE_WITHIN_SHARE(study.baseline()[NetworkBandwidth], 12.5, 0.5);
        QVERIFY(study.setup().fitted->doubts.at("network.bandwidth") > 1);
    }

    void collectivesAloneAreEnough() {
        Recording trace({0, 1, 2, 3});
        for (const Bytes size : {8, 4000, 8, 32'000}) {
            // Two rounds of 30 µs and 1 ns per byte.
            const Duration end = trace[0].now() + 100us + 2 * (30us + Duration(size - 1));
            for (Rank rank = 0; rank < 4; ++rank)
                trace[rank]
                    .region("work", trace[rank].now() + 100us)
                    .collective("MPI_Allreduce", {OTF2_COLLECTIVE_OP_ALLREDUCE, 4 * size, 4 * size}, end);
        }
        const Machine fitted = trace.study({changesOf({"collective.combine=0"})}).baseline();
        COMPARE_WITHIN_SHARE(fitted[NetworkLatency] + 2 * fitted[NetworkOverhead], 30'000.0, 0.01);
        COMPARE_WITHIN_SHARE(fitted[NetworkBandwidth], 1.0, 0.01);
    }

    void aTransferThatOutlastsItsOverlapShowsTheBandwidth() {
        Recording trace({0, 1});
        for (int round = 0; round < 10; ++round) {
            const Duration start = trace[0].now();
            for (const Rank rank : {0, 1}) {
                const Request receive = trace[rank].startReceive({1 - rank, 1'000'001}, start);
                const Request send = trace[rank].startSend({1 - rank, 1'000'001}, start + 500ns);
                trace[rank].region("interior", start + 700us).complete({receive, send}, start + 1004us);
            }
        }
        COMPARE_WITHIN_SHARE(trace.study().baseline()[NetworkBandwidth], 1.0, 0.01);
    }

    void aReceiveMayDoItsWorkInTheSendBeforeIt() {
        Recording trace({0, 1});
        exchange(trace, 9us, 8us, 100ns);
        const Study study = trace.study();
        // The late rank needs two overheads, and the early one a latency more.
        COMPARE_WITHIN_SHARE(study.baseline()[NetworkOverhead], 4000.0, 0.02);
        COMPARE_WITHIN_SHARE(study.baseline()[NetworkLatency], 1000.0, 0.05);
        QCOMPARE(study.baseline()[NetworkTail], 0);
    }

    void aLateRankThatStaysLateShowsATail() {
        Recording trace({0, 1});
        exchange(trace, 21us, 30us, 10us);
        const Machine fitted = trace.study().baseline();
        COMPARE_WITHIN_SHARE(2 * fitted[NetworkOverhead] + fitted[NetworkLatency], 21'000.0, 0.02);
        COMPARE_WITHIN_SHARE(2 * fitted[NetworkOverhead] + fitted[NetworkTail], 30'000.0, 0.02);
    }

    void aFewLongMessagesAreFoundAmongManyShortOnes() {
        Recording trace({0, 1});
        for (Rank turn = 0; turn < 40'000; ++turn)
            transmit(trace, turn % 2, 1 - turn % 2, turn % 19'001 == 19'000 ? 4'000'000 : 1, {});
        const Machine fitted = trace.study().baseline();
        COMPARE_WITHIN_SHARE(fitted[NetworkBandwidth], 2.0, 0.01);
        COMPARE_WITHIN_SHARE(fitted[NetworkLatency], 4000.0, 0.01);
    }

    void theEagerLimitIsFoundWhereLateReceivesShowIt() {
        for (const auto& [real, least, most] : {std::array<double, 3>{4096, 2048, 8191}, {200'000, 131'072, 524'287}}) {
            Recording trace({0, 1});
            pingPong(trace, 0, 1, {.eagerLimit = static_cast<Bytes>(real)});
            const Study study = trace.study();
            QVERIFY(study.baseline()[NetworkEagerLimit] >= least && study.baseline()[NetworkEagerLimit] <= most);
            QVERIFY(std::abs(*study.modelError()) < 1e-4);
        }
    }

    void theEagerLimitIsRaisedUntilTheReplayFinishesUnlessItIsGiven() {
        Recording trace({0, 1});
        for (const Rank rank : {0, 1}) {
            const Request send = trace[rank].startSend({1 - rank, 900'000, 1}, 1us);
            trace[rank].send({1 - rank, 300'000}, 100us).receive({1 - rank, 300'000}, 200us);
            trace[rank].receive({1 - rank, 900'000, 1}, 600us).complete({send}, 601us);
        }
        const Study study = trace.study();
        QCOMPARE(study.baseline()[NetworkEagerLimit], 300'000.0);
        QVERIFY(!study.baselineRun().deadlock && mentions(study.report(), "was raised"));
        QVERIFY(trace.study({changesOf({"network.eager_limit=64KiB"})}).baselineRun().deadlock);
    }

    void theHaloSamplesBaselineIsTheMachineThatMadeIt() {
        const HaloSetup real;
        // The generator's NICs send one message at a time.
        const Study study = studyOf(sourcePath("samples/halo"), {changesOf({"network.scheduling=fcfs"})});
        COMPARE_WITHIN_SHARE(study.baseline()[NetworkBandwidth], real.network.bytesPerNanosecond, 0.1);
        COMPARE_WITHIN_SHARE(study.baseline()[NetworkLatency], real.network.latency.count(), 0.1);
        COMPARE_WITHIN_SHARE(study.baseline()[NetworkOverhead], real.network.overhead.count(), 0.1);
        COMPARE_WITHIN_SHARE(study.baseline()[NodeBandwidth], real.memory.bytesPerNanosecond, 0.1);
        QVERIFY(std::abs(*study.modelError()) < 0.03 && mentions(study.report(), "Synthetic"));
    }

    void theHaloSamplesWhatIfsAgreeWithGeneratingItAgain() {
        const Study study = studyOf(sourcePath("samples/halo"), {changesOf({"network.scheduling=fcfs"})});
        const auto regenerated = [](const auto& change) {
            const Scratch scratch;
            HaloSetup setup;
            change(setup);
            return readWorkload(writeHalo(scratch / "halo", setup)).defaultWindow->length().count();
        };
        QCOMPARE(study.window()->length().count(), regenerated([](HaloSetup&) {}));
        COMPARE_WITHIN_SHARE(timeOf(study, {"network.bandwidth=2x"}),
                             regenerated([](HaloSetup& setup) { setup.network.bytesPerNanosecond *= 2; }), 0.05);
        COMPARE_WITHIN_SHARE(timeOf(study, {"network.bandwidth=0.25x"}),
                             regenerated([](HaloSetup& setup) { setup.network.bytesPerNanosecond /= 4; }), 0.05);
        COMPARE_WITHIN_SHARE(timeOf(study, {"network.latency=0.1x"}),
                             regenerated([](HaloSetup& setup) { setup.network.latency /= 10; }), 0.05);
        COMPARE_WITHIN_SHARE(timeOf(study, {"cpu.speed=2x"}), regenerated([](HaloSetup& setup) { setup.cpuSpeed = 2; }),
                             0.05);
    }

    void aRunOnOneNodeGainsNothingFromBeingPlacedThere() {
        Recording trace({0, 0});
        pingPong(trace, 0, 1, {});
        const Study study = trace.study();
        QCOMPARE(timeOf(study, {"node.ranks=2"}), timeOf(study));
    }

    void keptTimeThatOnlyTheWhatIfExposesIsPointedOut() {
        Recording trace({0});
        trace[0].region("work", 9ms).region("MPI_File_write", 10ms);
        const Study study = trace.study();
        const Scenario scenario{.machine = changesOf({"cpu.speed=9x"})};
        const Run predicted = study.predict(scenario, {.detail = Detail::Summary}).predicted;
        QVERIFY(cautionsFor(study, scenario).empty());
        QVERIFY(cautionsFor(study, scenario, &predicted).at(0).starts_with("50% of the predicted critical path"));
    }

    void valuesThatCannotActArePointedOut() {
        Recording trace({0, 1});
        pingPong(trace, 0, 1, {});
        const Study nodeOnly = trace.study({changesOf({"node.latency=1us"})});
        QVERIFY(cautionsFor(nodeOnly, {}).at(0).starts_with("The node.* values given for the baseline are not used"));
        const Study copying = trace.study({changesOf({"network.bandwidth=1000GB/s", "network.byte_overhead=0.25ns"})});
        QVERIFY(cautionsFor(copying, {}).empty());
        QVERIFY(
            cautionsFor(copying, {.machine = changesOf({"network.bandwidth=2x"})}).at(0).ends_with("byte_overhead."));
    }

    void aSlowEagerSendIsNoHandshake() {
        Recording trace({0, 1});
        for (int round = 0; round < 10; ++round) {
            // Each send takes 12 µs. The longer message's receive comes just before its end.
            for (const auto& [size, late] : {std::pair{Bytes{8000}, 20us}, {Bytes{9000}, 10us}}) {
                const Duration start = trace[1].now() + 100us;
                trace[0].region("work", start).send({1, size}, start + 12us);
                trace[1].region("work", start + late).receive({0, size}, start + 40us);
            }
        }
        QCOMPARE(trace.study().baseline()[NetworkEagerLimit], 65'536);
    }
};

QTEST_GUILESS_MAIN(BaselineFitTest)

} // namespace baseline_fit_test

#include "baseline_fit_test.moc"
