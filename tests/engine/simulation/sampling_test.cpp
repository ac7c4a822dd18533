#include "engine/simulation/lowering.h"
#include "engine/simulation/sampling/sampled_run.h"
#include "engine/simulation/simulator.h"
#include "engine/simulation/tape.h"
#include "tests/support/iterations.h"
#include "tests/support/schedules.h"

#include <QtTest>

#include <ranges>

namespace sampling_test {

using namespace headroom;
using namespace headroom::test;

namespace {

constexpr SamplingSizes kSmall{.longRun = 0, .block = 256, .firstSample = 12'000};

std::shared_ptr<const Plan> sampledPlan(const std::shared_ptr<const Workload>& workload, const Edits& edits = {}) {
    return LongRun::of(workload, {}, kSmall)->plan(edits);
}

std::shared_ptr<const Workload> seeded(const Iterations& program) {
    std::mt19937_64 random(1);
    return workloadOf(program, random);
}

/// Two ranks compute for 5000 ns and swap a byte, 8000 times. In step 1234, `odd` writes the step instead.
std::shared_ptr<const Workload> swaps(const std::function<void(WorkloadBuilder&)>& odd) {
    WorkloadBuilder builder(2);
    for (int step = 0; step < 8000; ++step) {
        if (step == 1234)
            odd(builder);
        builder.compute(0, 5000, "work");
        builder.message(0, 1, 1);
        builder.message(1, 0, 1);
    }
    return builder.build();
}

double gapBetween(const TimeSplit& one, const TimeSplit& other) {
    Duration gap{};
    for (std::size_t activity = 0; activity < kActivityCount; ++activity)
        gap = std::max(gap, abs(one.byActivity[activity] - other.byActivity[activity]));
    return gap / other.total();
}

} // namespace

class SamplingTest : public QObject {
    Q_OBJECT

private slots:
    void anAnswerEqualsTheFullRunOrIsWithinOnePercent() {
        const int seeds = std::max(qEnvironmentVariableIntValue("HEADROOM_ROUNDS"), 24);
        int sampled = 0;
        int explainedAlike = 0;
        // The first two overlap on another side than their windows would, or have few usual stretches among many rare
        // ones. In the others a checkpoint or a new phase changes the ranks' stride for good, by 6 to 12% of the run.
        std::vector all{259, 443, 1017, 1855, 3507};
        std::ranges::copy(std::views::iota(0, seeds), std::back_inserter(all));
        for (const int seed : all) {
            std::mt19937_64 random(seed);
            const auto workload = workloadOf(randomIterations(random), random);
            const std::array<Edits, 8> edits{
                {{}, {.speeds = {{"early", 8}}}, {.balances = {{"*", 0.7}}}, {.overlaps = {{"*", 0.5}}}}};
            const auto plan = sampledPlan(workload, edits[seed % edits.size()]);
            if (!plan->samples)
                continue;
            const auto whole = lower(workload, edits[seed % edits.size()]);
            for (int number = 0; number < 3; ++number) {
                const Machine machine = number == 0 ? Machine() : randomMachine(random);
                const Run run = simulate(*plan, machine, {Detail::Summary});
                const Run full = simulate(*whole, machine, {Detail::Summary});
                const QByteArray where = QString("seed %1, machine %2").arg(seed).arg(number).toUtf8();
                if (run.foldingError == Duration()) {
                    QVERIFY2(abs(run.time - full.time) <= 1e-9 * full.time, where);
                    continue;
                }
                ++sampled;
                QVERIFY2(abs(run.time - full.time) <= 0.01 * full.time, where);
                QVERIFY2(run.foldingError <= 0.01 * full.time, where);
                QCOMPARE(run.split.total().count(), run.time.count());
                QCOMPARE(run.criticalPath.total().count(), run.time.count());
                QVERIFY2(abs(run.split[Activity::Compute] - full.split[Activity::Compute]) <= 0.01 * full.time, where);
                // Where two paths are nearly as long, or a rank waits and is sent to at once, either share is as true.
                if (std::max(gapBetween(run.split, full.split), gapBetween(run.criticalPath, full.criticalPath)) < 0.02)
                    ++explainedAlike;
                for (Rank rank = 0; rank < workload->ranks; ++rank)
                    QVERIFY2(abs(run.rankEnds[rank] - full.rankEnds[rank]) <= 0.02 * full.time, where);
            }
        }
        QVERIFY2(sampled > seeds, "Samples were hardly ever used");
        QVERIFY(explainedAlike >= 0.9 * sampled);
    }

    void manyNoisyRanksWithNoCollectiveAreAnsweredWithinTheBound() {
        const int seeds = std::max(qEnvironmentVariableIntValue("HEADROOM_ROUNDS") / 8, 3);
        int sampled = 0;
        for (int seed = 0; seed < seeds; ++seed) {
            std::mt19937_64 random(seed);
            const auto workload = workloadOf({.shape = Iterations::Shape::Schedule,
                                              .ranks = 96,
                                              .steps = 1500,
                                              .noise = seed % 2 == 0 ? 0.3 : 0.1,
                                              .stepsPerAllreduce = 0},
                                             random);
            const auto plan = sampledPlan(workload);
            const auto whole = lower(workload);
            // On the second, the ranks at the ends of each node are always the slowest, which the sketch cannot know.
            for (const Machine& machine :
                 {Machine(), changesOf({"node.ranks=48", "network.latency=8us"}).applyTo({}), randomMachine(random)}) {
                const Run run = simulate(*plan, machine);
                const Duration full = simulate(*whole, machine).time;
                sampled += run.foldingError > Duration() ? 1 : 0;
                QVERIFY2(abs(run.time - full) <= run.foldingError + 1e-4 * full, QByteArray::number(seed));
            }
        }
        QVERIFY2(sampled >= 2 * seeds, "Samples were hardly ever used");
    }

    void oneSlowStepCountsOnce() {
        const auto plan = sampledPlan(swaps([](WorkloadBuilder& builder) { builder.compute(0, 3e6); }));
        QVERIFY(plan->samples);
        // A message takes o + L + o.
        const double expected = 8000 * (5000 + 2 * 1200) + 3e6;
        QVERIFY(std::abs(simulate(*plan, plainMachine()).time.count() / expected - 1) < 1e-4);
    }

    void oneLongMessageCountsOnANetworkWhereItIsMostOfTheRun() {
        const auto plan = sampledPlan(swaps([](WorkloadBuilder& builder) { builder.message(0, 1, 10'001); }));
        const double expected = 8000 * (5000 + 2 * 1200) + 10'000 * 1e4;
        QVERIFY(plan->samples);
        const Run run = simulate(*plan, plainMachine({"network.bandwidth=0.1MB/s"}));
        QVERIFY(std::abs(run.time.count() / expected - 1) < 1e-3);
    }

    void aWindowThatAStallDwarfsIsOverlappedAsTheWholeRunIs() {
        WorkloadBuilder builder(2);
        for (int step = 0; step < 4000; ++step) {
            for (const LaneId lane : {0, 1})
                builder.compute(lane, step % 500 == 250 + 2 * static_cast<int>(lane) ? 1e6 : 5000, "work");
            builder.collective(CollectiveKind::Allreduce, 8);
        }
        const auto workload = builder.build();
        const Edits edits{.overlaps = {{"*", 0.5}}};
        const Run run = simulate(*sampledPlan(workload, edits), plainMachine());
        QVERIFY(run.foldingError > Duration());
        QVERIFY(std::abs(run.time / simulate(*lower(workload, edits), plainMachine()).time - 1) < 0.01);
    }

    void aDeadlockInOneStepIsFound() {
        const auto plan = sampledPlan(swaps([](WorkloadBuilder& builder) {
            std::array<OperationId, 2> sends{};
            for (const LaneId lane : {0, 1})
                sends[lane] = builder.add({.amount = 2, .lane = lane, .kind = OperationKind::Send});
            for (const LaneId lane : {0, 1})
                builder.pair(sends[1 - lane], builder.add({.amount = 2, .lane = lane, .kind = OperationKind::Receive}));
        }));
        QVERIFY(plan->samples);
        QVERIFY(!simulate(*plan, plainMachine({"network.eager_limit=2B"})).deadlock);
        QVERIFY(simulate(*plan, plainMachine({"network.eager_limit=1B"})).deadlock);
    }

    void aRunWhoseRanksMayRunAheadIsSimulatedInFull() {
        QVERIFY(!sampledPlan(seeded({.shape = Iterations::Shape::Pipeline, .stepsPerAllreduce = 0}))->samples);
        QVERIFY(sampledPlan(seeded({.shape = Iterations::Shape::Pipeline, .stepsPerAllreduce = 5}))->samples);
    }

    void aRunWithAWildcardIsSimulatedInFull() {
        const auto workload = swaps([](WorkloadBuilder& builder) {
            builder.add({.amount = 1, .lane = 0, .peer = 1, .kind = OperationKind::Send});
            builder.add({.amount = 1, .lane = 1, .peer = kAnyRank, .kind = OperationKind::Receive});
        });
        QVERIFY(!sampledPlan(workload)->samples);
    }

    void aChangeIsTriedOnTheSamplesAlone() {
        const auto workload = seeded({.imbalance = 0.5, .stepsPerShift = 2000});
        const auto plan = sampledPlan(workload);
        for (const Edits& edits : {Edits{.balances = {{"*"}}}, Edits{.overlaps = {{"*", 0.5}}}}) {
            const Duration full = simulate(*lower(workload, edits), Machine()).time;
            QVERIFY(abs(plan->samples->timeUnder(edits, *plan, Machine(), {}).value() - full) < 0.01 * full);
        }
        QVERIFY(!plan->samples->timeUnder({.barriers = {{"*"}}}, *plan, Machine(), {}));
    }

    void aShortRunIsSimulatedInFull() { QVERIFY(!LongRun::of(seeded({}))); }

    void anEditMaySelectOnlyOnePhase() {
        const auto workload = seeded({.imbalance = 0.5, .secondPhase = 0.5});
        for (const Edits& edits : {Edits{.speeds = {{"late", 0.1}}}, Edits{.balances = {{"late"}}}}) {
            const Duration full = simulate(*lower(workload, edits), Machine()).time;
            QVERIFY(abs(simulate(*sampledPlan(workload, edits), Machine()).time - full) < 0.01 * full);
        }
        QVERIFY_THROWS_EXCEPTION(UsageError, sampledPlan(workload, {.speeds = {{"absent", 2}}}));
        QVERIFY_THROWS_EXCEPTION(UsageError, sampledPlan(workload, {.balances = {{"absent"}}}));
    }

    void theTapeFollowsTheSamples() {
        const auto plan = sampledPlan(seeded({.imbalance = 0.3, .drift = 1}));
        for (const Machine& anchor : {Machine(), changesOf({"network.scheduling=round-robin"}).applyTo({})}) {
            const Run run = simulate(*plan, anchor, {.recordTape = true});
            const std::array machines{anchor, anchor.with(ParameterId::CpuSpeed, 1.5)};
            const std::vector<Duration> times = run.tape->replay(machines);
            QCOMPARE(times[0].count(), run.time.count());
            QCOMPARE(run.tape->replayTapping(machines[1], {}).back().count(), times[1].count());
            const Run full = simulate(*plan, anchor, {.recordTape = true, .folds = false});
            QVERIFY(std::abs(times[1] / full.tape->replay(machines)[1] - 1) < 0.01);
        }
    }

    void aTimelineIsThatOfTheWholeRunAndLeavesTheAnswerAsItIs() {
        const auto workload = seeded({});
        const auto plan = sampledPlan(workload);
        const Run drawn = simulate(*plan, Machine(), {Detail::Timeline});
        QVERIFY(drawn.foldingError > Duration());
        QVERIFY(drawn.time == simulate(*plan, Machine()).time);
        QVERIFY(drawn.timeline->end == simulate(*lower(workload), Machine()).time);
        QCOMPARE(drawn.timeline->operations.size(), workload->operations.size());
    }

    void aStoppedJobLeavesThePlanUsable() {
        const auto workload = seeded({});
        std::stop_source source; // NOLINT(misc-const-correctness): request_stop is not const everywhere
        source.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, LongRun::of(workload, {source.get_token()}, kSmall));
        const auto plan = sampledPlan(workload);
        QVERIFY_THROWS_EXCEPTION(Cancelled, simulate(*plan, Machine(), {}, {source.get_token()}));
        QVERIFY(simulate(*plan, Machine()).time == simulate(*sampledPlan(workload), Machine()).time);
    }
};

QTEST_APPLESS_MAIN(SamplingTest)

} // namespace sampling_test

#include "sampling_test.moc"
