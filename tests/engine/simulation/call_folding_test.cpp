#include "engine/collectives/turns.h"
#include "engine/import/formats.h"
#include "engine/prediction/study.h"
#include "engine/prediction/uncertainty.h"
#include "engine/simulation/folding/folding_error.h"
#include "engine/simulation/link_meter.h"
#include "engine/simulation/operation_ends.h"
#include "engine/simulation/placement.h"
#include "engine/simulation/tape.h"
#include "engine/workload/folded_ranks.h"
#include "tests/support/paths.h"
#include "tests/support/schedules.h"
#include "tests/support/wide_runs.h"

#include <QTest>

namespace call_folding_test {

using namespace headroom;
using namespace headroom::test;
using namespace std::chrono_literals;
using enum ParameterId;

namespace {

constexpr double kRounding = 1e-9;

double gapOf(Duration one, Duration other) {
    return one == other ? 0 : std::abs(one / other - 1);
}

Duration meanEndOf(const Run& run) {
    return std::reduce(run.rankEnds.begin(), run.rankEnds.end()) / static_cast<double>(run.rankEnds.size());
}

std::shared_ptr<const Plan> foldedPlanOf(std::shared_ptr<const Workload> workload, const Machine& machine) {
    return lower(std::move(workload), {}, {}, machine, CallFolding::Always);
}

/// Of the run, for the activity where it is largest.
double gapOf(const TimeSplit& one, const TimeSplit& other) {
    double gap = 0;
    for (std::size_t activity = 0; activity < kActivityCount; ++activity)
        gap = std::max(gap, abs(one.byActivity[activity] - other.byActivity[activity]) / other.total());
    return gap;
}

/// HEADROOM_ROUNDS asks for more.
std::uint64_t programs(int usual) {
    return static_cast<std::uint64_t>(std::max(usual, qEnvironmentVariableIntValue("HEADROOM_ROUNDS")));
}

/// A random machine, and programs that are run on it both ways.
struct Trial {
    explicit Trial(std::uint64_t ownSeed) : seed(ownSeed), random(seed), machine(randomCluster(random, text)) {}

    WideProgram smallCall() {
        const auto ranks = static_cast<Rank>(random() % 4 == 0 ? 32 << random() % 3 : 20 + random() % 110);
        return randomCall(random, ranks, ranks < 50 && random() % 2 == 0);
    }

    WideProgram smallSteps() {
        WideProgram program = smallCall();
        program.steps = 2 + static_cast<std::uint32_t>(random() % 4);
        program.compute = Duration(1000 * anyUpTo(random, 1e4));
        program.imbalance = program.compute * (random() % 2 == 0 ? 0 : anyUpTo(random, 100) / 100);
        return program;
    }

    void run(const WideProgram& program) {
        const auto plan = foldedPlanOf(program.build(seed), machine);
        isFolded = plan->foldedCalls != nullptr;
        folded = simulate(*plan, machine, {.detail = Detail::Summary});
        full = simulate(*plan, machine, {.detail = Detail::Summary, .folds = false});
        text = fmt::format("seed {}: {} on {}: {} ± {} ns against {}, split off by {}, path by {}", seed,
                           program.text(), text, folded.time.count(), folded.foldingError.count(), full.time.count(),
                           gapOf(folded.split, full.split), gapOf(folded.criticalPath, full.criticalPath));
    }

    /// In its time, its time split and its critical path. The folding error must cover the first.
    bool isWithin(double most) const {
        return gapOf(folded.time, full.time) < most && gapOf(folded.split, full.split) < most &&
               gapOf(folded.criticalPath, full.criticalPath) < most &&
               abs(folded.time - full.time) <= folded.foldingError + kRounding * full.time &&
               gapOf(folded.split.total(), folded.time) < kRounding &&
               gapOf(folded.criticalPath.total(), folded.time) < kRounding;
    }

    std::uint64_t seed;
    std::mt19937_64 random;
    std::string text;
    Machine machine;
    bool isFolded = false;
    Run folded;
    Run full;
};

Study studyOf(const Workload& workload, StudySetup setup = {}) {
    return {std::make_shared<const Workload>(workload), std::move(setup), Detail::Timeline};
}

} // namespace

class CallFoldingTest : public QObject {
    Q_OBJECT

private slots:
    void aScheduleIsSizedWithoutItsSteps() {
        const std::vector<Bytes> sizes(38, 100'000);
        for (const CollectiveKind kind : kCollectiveKinds) {
            for (const Method& method : methodsOf(kind)) {
                const CollectiveCall call{.kind = kind, .root = 3, .sizes = sizes};
                if (method.whyNotFor(call))
                    continue;
                const std::vector<Transfer> transfers = method.generate(call);
                QVERIFY2(method.sizeFor(call) == ScheduleSize(roundsOf(transfers), transfers.size()),
                         std::string(method.name).c_str());
            }
        }
    }

    void aFoldedCallEndsOnEveryRankAsItsTasksDo() {
        for (std::uint64_t seed = 0; seed < 200; ++seed) {
            Trial trial(seed);
            WideProgram program = trial.smallCall();
            program.imbalance = Duration(anyUpTo(trial.random, 1e6) - 1);
            program.isOnGpus = trial.random() % 4 == 0;
            trial.run(program);
            QVERIFY2(trial.isFolded && trial.folded.foldingError.count() < 1e-3 && trial.isWithin(0.01),
                     trial.text.c_str());
            for (Rank rank = 0; rank < program.ranks; ++rank)
                QVERIFY2(gapOf(trial.folded.rankEnds[rank], trial.full.rankEnds[rank]) < kRounding, trial.text.c_str());
            for (const std::size_t link : {0, 1}) {
                QCOMPARE(trial.folded.traffic[link].messages, trial.full.traffic[link].messages);
                QCOMPARE(trial.folded.traffic[link].bytes, trial.full.traffic[link].bytes);
            }
        }
    }

    void callsThatFollowEachOtherAreWithinOnePercent() {
        for (std::uint64_t seed = 0; seed < programs(200); ++seed) {
            Trial trial(seed);
            WideProgram program = trial.smallSteps();
            program.isOnGpus = seed % 4 == 0;
            program.halo = seed % 2 == 0 ? 0 : static_cast<Bytes>(anyUpTo(trial.random, 1e6));
            trial.run(program);
            QVERIFY2(trial.isFolded && trial.isWithin(0.01), trial.text.c_str());
            QVERIFY2(trial.folded.foldingError <= (program.halo > 0 ? 0 : 0.01) * trial.folded.time,
                     trial.text.c_str());
        }
    }

    void callsOfRowsAndColumnsRunAsTheirTasksDo() {
        using enum CollectiveKind;
        for (std::uint64_t seed = 0; seed < programs(100); ++seed) {
            Trial trial(seed);
            WideProgram program = trial.smallSteps();
            program.row = 8 + static_cast<Rank>(trial.random() % 9);
            program.isOnGpus = seed % 8 == 0;
            program.halo = seed % 2 == 0 ? 0 : static_cast<Bytes>(anyUpTo(trial.random, 1e6));
            if (seed % 3 == 0) {
                program.kind = oneOf(trial.random, std::array{Bcast, Reduce, Gather, Scan});
                program.size = static_cast<Bytes>(anyUpTo(trial.random, 1e6));
                const std::string_view name = oneOf(trial.random, methodsOf(program.kind)).name;
                program.algorithm = name == kClairvoyant ? kAutomatic : name;
            }
            trial.run(program);
            QVERIFY2(trial.isFolded && trial.isWithin(0.01), trial.text.c_str());
        }
    }

    void aCallAmongTheTasksHasTheirTimelineAndTape() {
        const WideProgram program{
            .ranks = 72, .steps = 3, .size = 100'000, .halo = 100'000, .compute = 20us, .imbalance = 9us, .row = 8};
        const auto plan = foldedPlanOf(program.build(), {});
        const Run folded = simulate(*plan, {}, {Detail::Timeline, true});
        const Run full = simulate(*plan, {}, {Detail::Timeline, true, false});
        QVERIFY(folded.timeline->operations == full.timeline->operations);
        for (LaneId lane = 0; lane < program.ranks; ++lane)
            QCOMPARE(folded.timeline->lanes[lane].size(), full.timeline->lanes[lane].size());
        const std::array machines{Machine(), Machine().with(NetworkLatency, 4000)};
        QCOMPARE(folded.tape->replay(machines)[0], full.time);
        QVERIFY(gapOf(folded.tape->replay(machines)[1], full.tape->replay(machines)[1]) < 1e-3);
    }

    void manyCallsBesideHalosHaveAShortTape() {
        const WideProgram program{.ranks = 2048, .steps = 96, .halo = 1000, .compute = 20us, .imbalance = 2us};
        const auto plan = lower(program.build());
        const Run run = simulate(*plan, {}, {.recordTape = true});
        QCOMPARE(run.foldingError, Duration());
        QVERIFY(static_cast<double>(run.tape->stepCount()) < run.traffic[0].messages);
        const std::array machines{Machine(), Machine().with(NetworkLatency, 4000)};
        const std::vector<Duration> times = run.tape->replay(machines);
        QVERIFY(gapOf(times[0], run.time) < kRounding);
        QVERIFY2(gapOf(times[1], simulate(*plan, machines[1]).time) < 0.02,
                 qPrintable(QString::number(gapOf(times[1], simulate(*plan, machines[1]).time))));
    }

    void aCallThatRoundingPutsOutOfStepIsRunAgain() {
        // All leave the first call at once. In a later one, their flows through one node's memory no longer tie.
        for (const std::uint64_t seed : {6294, 9034}) {
            Trial trial(seed);
            trial.run(trial.smallSteps());
            QVERIFY2(trial.isWithin(1e-6), trial.text.c_str());
        }
    }

    void foldedRanksAreWithinOnePercent() {
        for (std::uint64_t seed = 0; seed < programs(200); ++seed) {
            Trial trial(seed);
            WideProgram program = trial.smallSteps();
            program.isOnGpus = seed % 2 == 0;
            program.kept = 1 + static_cast<Rank>(seed % 3);
            // Only folded ranks fold a call that some leave before all have come.
            if (seed % 5 == 0)
                std::tie(program.kind, program.algorithm) = std::pair(CollectiveKind::Bcast, kAutomatic);
            trial.run(program);
            QVERIFY2(trial.isWithin(0.01), trial.text.c_str());
            QCOMPARE(trial.folded.rankEnds.size(), trial.full.rankEnds.size());
            QVERIFY2(gapOf(meanEndOf(trial.folded), meanEndOf(trial.full)) < 0.01, trial.text.c_str());
        }
    }

    void aSampleOfItsStepsGivesARingOrAnAlltoallWithinOnePercent() {
        for (std::uint64_t seed = 0; seed < 14; ++seed) {
            Trial trial(seed);
            WideProgram program = randomCall(trial.random, 256 + static_cast<Rank>(trial.random() % 60), true);
            program.imbalance = Duration(seed % 2 == 0 ? 0 : anyUpTo(trial.random, 1e8));
            trial.run(program);
            QVERIFY2(trial.isWithin(0.01), trial.text.c_str());
            QVERIFY2(gapOf(meanEndOf(trial.folded), meanEndOf(trial.full)) < 0.01, trial.text.c_str());
        }
    }

    void aRingOfMillionsOfMessagesTakesItsRounds() {
        // A block of 256 KiB is a rendezvous: two overheads, three latencies and its bytes at 12.5 B/ns, in each of
        // 2 × 4,095 rounds. Half of them combine it, at 0.1 ns/B.
        const WideProgram program{.ranks = 4096, .algorithm = "ring", .size = Bytes{1} << 30};
        const auto plan = lower(program.build());
        QCOMPARE(plan->size(), 2 * program.ranks);
        const Run run = simulate(*plan, {});
        QVERIFY(gapOf(run.time, Duration(8190 * (1000 + 3000 + 262'143 / 12.5) + 4095 * 26'214.4)) < kRounding);
        QCOMPARE(run.traffic[0].messages, 8190.0 * 4096);
    }

    void theTableOfARingHasItsStepsAndNotItsMessages() {
        const std::vector<Bytes> sizes(4000, 1'000'003);
        const ShortSchedule ring = generateInShort(methodNamed(CollectiveKind::Allreduce, "ring"),
                                                   {.kind = CollectiveKind::Allreduce, .sizes = sizes});
        QVERIFY(ring.transfers.empty());
        QCOMPARE(ring.turns.list.size(), 2 * 3999);
        QCOMPARE(ring.turns.sizes.size(), 1);
    }

    void aGpuIsInItsCallUntilItsLastMessageHasLeft() {
        // The root of a broadcast only sends, for nearly all of the run.
        const WideProgram program{.ranks = 2, .kind = CollectiveKind::Bcast, .size = 10'000'000, .isOnGpus = true};
        const Run run = simulate(*lower(program.build()), {}, {Detail::Summary});
        QVERIFY(run.split[Activity::Collective] > 0.98 * run.time);
    }

    void aSmallRunIsNotFolded() {
        QVERIFY(!lower(WideProgram{.ranks = 1024, .steps = 16}.build())->foldedCalls);
        QVERIFY(lower(WideProgram{.ranks = 4096, .steps = 16}.build())->foldedCalls);
    }

    void aCallThatAMessageOutlastsKeepsItsTasks() {
        WorkloadBuilder builder(4);
        builder.collective(CollectiveKind::Allreduce, 8);
        const OperationId send = builder.add({.amount = 8, .lane = 0, .peer = 1, .kind = OperationKind::Send});
        builder.collective(CollectiveKind::Allreduce, 8);
        builder.pair(send, builder.add({.amount = 8, .lane = 1, .peer = 0, .kind = OperationKind::Receive}));
        builder.collective(CollectiveKind::Bcast, 8);
        const auto plan = foldedPlanOf(builder.build(), {});
        QCOMPARE(std::ranges::count(plan->tasks, TaskKind::Join, &Task::kind), 4);
    }

    void aDeadlockIsExplainedAsWithoutFolding() {
        WorkloadBuilder builder(2);
        for (const Rank rank : {0, 1}) {
            builder.add({.amount = 8, .lane = rank, .peer = 1 - rank, .kind = OperationKind::Receive});
            builder.add({.amount = 8, .lane = rank, .peer = 1 - rank, .kind = OperationKind::Send});
        }
        builder.collective(CollectiveKind::Barrier, 0);
        const Run run = simulate(*foldedPlanOf(builder.build(), {}), {});
        QVERIFY(run.deadlock);
        QCOMPARE(run.deadlock, runOf(builder.build(), {}).deadlock);
    }

    void theTapeOfAFoldedRunEqualsItAndFollowsTheMachine() {
        for (const WideProgram& program :
             {WideProgram{.ranks = 100, .steps = 3, .halo = 1000, .compute = 20us, .imbalance = 2us},
              WideProgram{.ranks = 100, .kept = 1, .steps = 3, .size = 1 << 20, .compute = 1us, .isOnGpus = true},
              WideProgram{.ranks = 300, .algorithm = "ring", .size = 1 << 28}}) {
            const auto plan = foldedPlanOf(program.build(), {});
            const Run run = simulate(*plan, {}, {Detail::Timeline, true});
            const std::array machines{Machine(), Machine().with(NetworkLatency, 4000),
                                      Machine().with(NetworkBandwidth, 50)};
            const std::vector<Duration> times = run.tape->replay(machines);
            QCOMPARE(times[0], run.time);
            QCOMPARE(simulate(*plan, {}).time, run.time);
            for (const std::size_t other : {1, 2}) {
                const double gap = gapOf(times[other], simulate(*plan, machines[other]).time);
                QVERIFY2(gap < 0.02, fmt::format("{}: off by {} on machine {}", program.text(), gap, other).c_str());
            }
        }
    }

    void theTimelineShowsWhoWaitsInAFoldedCall() {
        WorkloadBuilder builder(8);
        builder.compute(5, 100'000);
        const std::vector<OperationId> calls = builder.collective(CollectiveKind::Allreduce, 8);
        const Run run = simulate(*foldedPlanOf(builder.build(), {}), {}, {Detail::Timeline});
        const std::vector<Segment>& early = run.timeline->lanes[4];
        QCOMPARE(early.size(), 2);
        QCOMPARE(early[0].operation, calls[4]);
        QCOMPARE(early[0].activity, Activity::CollectiveWaiting);
        // Rank 5 is its first partner, to which it sends for one overhead.
        QCOMPARE(early[0].time.to, Duration(100'000 - 500));
        QCOMPARE(early[1].activity, Activity::Collective);
        QCOMPARE(run.timeline->criticalPath.front().lane, 5);
        QCOMPARE(run.criticalPath[Activity::Collective], run.time - Duration(100'000));
    }

    void theLinksCarryTheSameLoad() {
        const Machine machine = changesOf({"network.topology=fat-tree", "network.taper=2", "node.ranks=4"}).applyTo({});
        const WideProgram program{.ranks = 200, .kept = 1, .steps = 2, .size = 1 << 20, .compute = 1us};
        const auto loadsOf = [&](const Plan& plan) {
            const Placement placement(plan, machine, true);
            LinkMeter meter(placement.topology()->linkCount(), program.ranks, {.to = 1h});
            simulateMetered(plan, machine, placement, meter);
            return meter.links;
        };
        const auto plan = foldedPlanOf(program.build(), machine);
        const std::vector<LinkLoad> folded = loadsOf(*plan);
        const std::vector<LinkLoad> full = loadsOf(*unfolded(*plan, machine));
        QVERIFY(std::ranges::max(full, {}, &LinkLoad::bytes).bytes > 1e6);
        for (std::size_t link = 0; link < full.size(); ++link) {
            QCOMPARE(folded[link].bytes, full[link].bytes);
            QVERIFY(gapOf(folded[link].busy, full[link].busy) < kRounding);
        }
    }

    void aFoldedCallCanBeStopped() {
        const auto plan = lower(WideProgram{.ranks = 4096, .steps = 16}.build());
        std::stop_source source;
        const Job job{source.get_token(), [&](std::string_view, double) { source.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, simulate(*plan, {}, {}, job));
    }

    void aPatternsRanksAreFoldedOnlyIfAlike() {
        // 15 rounds of two overheads, a latency, 7 bytes and their sum, in each of 16 calls; and 8 steps of 20 µs.
        const Study study = studyOf(generate(parsePattern("solver,ranks=32768")));
        QCOMPARE(study.workload().ranks, 1);
        QCOMPARE(study.baselineRun().rankEnds.size(), 32'768);
        QVERIFY(gapOf(study.baselineRun().time, Duration(16 * 15 * (2000 + 7 / 12.5 + 0.8) + 160'000)) < kRounding);
        QVERIFY(!foldRanks(generate(parsePattern("solver,ranks=32768,imbalance=1%"))));
    }

    void theRangeHasTheFoldingsError() {
        const Study study = studyOf(*WideProgram{.ranks = 4, .compute = 1ms}.build());
        Prediction prediction = study.predict({}, {Detail::Summary});
        const TimeRange exact = findRange(study, {}, prediction).time;
        prediction.predicted.foldingError = 0.1 * prediction.predicted.time;
        QVERIFY(exact.to < 1.1 * prediction.predicted.time);
        QVERIFY(findRange(study, {}, prediction).time.to > 1.1 * prediction.predicted.time);
    }

    void onlyARunFromScalingLawsKeepsALargerError() {
        const Study study(std::make_shared<const Workload>(readWorkload(sourcePath("samples/halo"))), {.ranks = 1024},
                          Detail::Times);
        const Run& kept = study.baselineRun();
        QVERIFY(kept.foldingError > kMostFoldingError * kept.time);
        // The same run, as if it had been recorded.
        const auto plan = lower(study.planFor({})->workload, {}, {}, study.baseline());
        const Run full = simulate(*plan, study.baseline());
        QVERIFY(plan->foldedCalls && full.foldingError == Duration());
        QVERIFY(gapOf(kept.time, full.time) < 0.01);
    }

    void operationsEndAsOnTheTimeline() {
        for (std::uint64_t seed = 0; seed < 20; ++seed) {
            Trial trial(seed);
            WideProgram program = trial.smallSteps();
            program.halo = static_cast<Bytes>(anyUpTo(trial.random, 1e6));
            const auto plan = lower(program.build(seed), {}, {}, trial.machine,
                                    seed % 2 == 0 ? CallFolding::Always : CallFolding::Never);
            const std::vector<double> ends = simulateEnds(*plan, trial.machine);
            const Run run = simulate(*plan, trial.machine, {Detail::Timeline});
            QCOMPARE(ends.size(), run.timeline->operations.size());
            for (OperationId id = 0; id < ends.size(); ++id)
                if (plan->workload->operations[id].kind == OperationKind::Compute)
                    QCOMPARE(ends[id], run.timeline->operations[id].to.count());
        }
    }

    void aScaledTraceIsAsWithAllItsRanks() {
        SKIP_WITHOUT_SHARED_DATA();
        const Study study =
            studyOf(readWorkload(sharedPath("corpus/kineto/ddp-rank0-of-2-a100.json.gz")), {.ranks = 44});
        QCOMPARE(study.workload().ranks, 1);
        const Machine slow = changesOf({"node.ranks=8", "network.bandwidth=1GB/s"}).applyTo(study.baseline());
        const auto plan = study.planFor({});
        const Run full = simulate(*plan, slow, {.folds = false});
        QVERIFY(full.time > 1.1 * study.baselineRun().time);
        QVERIFY(gapOf(simulate(*plan, slow).time, full.time) < 1e-3);
    }
};

QTEST_APPLESS_MAIN(CallFoldingTest)

} // namespace call_folding_test

#include "call_folding_test.moc"
