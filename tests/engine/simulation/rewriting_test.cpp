#include "engine/prediction/cautions.h"
#include "engine/prediction/edit_kinds.h"
#include "engine/prediction/share_levers.h"
#include "engine/simulation/lowering.h"
#include "engine/simulation/plan.h"
#include "engine/simulation/tape.h"
#include "engine/support/error.h"
#include "tests/support/recordings.h"

#include <QTest>

namespace rewriting_test {

using namespace headroom;
using namespace headroom::test;
using enum OperationKind;

namespace {

using Options = std::initializer_list<std::pair<std::string_view, std::string_view>>;

Edits editsOf(Options options) {
    Edits edits;
    for (const auto& [kind, text] : options)
        addEdit(edits, kind, text);
    return edits;
}

Run runWith(const WorkloadBuilder& built, Options options, const Machine& machine = plainMachine()) {
    return simulate(*lower(built.build(), editsOf(options)), machine, {.detail = Detail::Timeline});
}

/// To a thousandth of a nanosecond.
double timeWith(const WorkloadBuilder& built, Options options, const Machine& machine = plainMachine()) {
    const Run run = runWith(built, options, machine);
    return run.deadlock ? -1 : std::round(1000 * run.time.count()) / 1000;
}

Machine freeMachine() {
    return plainMachine({"network.latency=0ns", "network.overhead=0ns", "network.gap=0ns"});
}

std::string faultOf(const WorkloadBuilder& built, Options options) try {
    runWith(built, options);
    return {};
} catch (const UsageError& error) {
    return error.what();
}

void computeEach(WorkloadBuilder& built, std::initializer_list<double> times, std::string_view name) {
    for (LaneId lane = 0; const double time : times)
        built.compute(lane++, time, name);
}

/// MPI_Sendrecv, around a ring.
void shift(WorkloadBuilder& built, double size) {
    const Rank ranks = built.workload().ranks;
    const NameId name = built.workload().names.intern("MPI_Sendrecv");
    std::vector<OperationId> sends;
    for (LaneId lane = 0; lane < ranks; ++lane)
        sends.push_back(built.add({.amount = size, .lane = lane, .name = name, .kind = Send}, false));
    for (LaneId lane = 0; lane < ranks; ++lane) {
        built.pair(sends[(lane + 1) % ranks], built.add({.amount = size, .lane = lane, .name = name, .kind = Receive}));
        built.wait(sends[lane]);
    }
}

/// Puts all operations that have no scope yet into one.
void enclose(WorkloadBuilder& built, ScopeId scope) {
    built.workload().scopeOfOperation.resize(built.workload().operations.size(), scope);
}

/// "main" is scope 1, and calls the others.
void addFunctions(WorkloadBuilder& built, std::initializer_list<std::string_view> names) {
    Workload& workload = built.workload();
    workload.scopes.push_back({0, workload.names.intern("main")});
    for (const std::string_view name : names)
        workload.scopes.push_back({1, workload.names.intern(name)});
}

std::vector<std::string> balancesOffered(const WorkloadBuilder& built) {
    std::vector<std::string> patterns;
    for (const ShareChange& change : promisingChanges(*built.build()))
        if (change.kind == "balance")
            patterns.push_back(change.pattern);
    std::ranges::sort(patterns);
    return patterns;
}

double workOf(const Plan& plan) {
    double sum = 0;
    for (const Task& task : plan.tasks)
        sum += task.kind == TaskKind::Compute ? task.amount : 0;
    return sum;
}

/// Each kind that selects anything, with the share that `share` gives.
Edits allThatApply(const std::shared_ptr<const Workload>& workload, const auto& share) {
    Edits edits;
    for (const ShareChange& change : promisingChanges(*workload))
        change.setIn(edits, share());
    return edits;
}

} // namespace

class RewritingTest : public QObject {
    Q_OBJECT

private slots:
    void balancingMovesEachRankTowardsTheMean() {
        WorkloadBuilder built(4);
        computeEach(built, {500, 500, 500, 500}, "dynamics");
        computeEach(built, {100, 100, 900, 100}, "chemistry");
        QCOMPARE(timeWith(built, {{"balance", "chemistry"}}), 800);
        QCOMPARE(timeWith(built, {{"balance", "chem*=50%"}}), 1100);
        QCOMPARE(timeWith(built, {{"balance", "dynamics"}}), 1400);
        QCOMPARE(timeWith(built, {{"balance", "*"}, {"speed", "chemistry=2x"}}), 650);
    }

    void aLoadThatMovesIsBalancedStepByStep() {
        // Both ranks have 1,000 in sum, and wait for each other in every step.
        for (const bool byMessages : {false, true}) {
            WorkloadBuilder built(2);
            for (const double first : {900, 100}) {
                computeEach(built, {first, 1000 - first}, "work");
                if (byMessages)
                    shift(built, 1);
                else
                    built.collective(CollectiveKind::Barrier, 0);
            }
            QCOMPARE(timeWith(built, {}, freeMachine()), 1800);
            QCOMPARE(timeWith(built, {{"balance", "work"}}, freeMachine()), 1000);
        }
    }

    void balancingLeavesAPipelineAPipeline() {
        WorkloadBuilder built(2);
        built.compute(0, 3000, "stage");
        built.compute(1, 1, "gap");
        built.message(0, 1, 1);
        built.compute(0, 1, "gap");
        built.compute(1, 1000, "stage");
        QCOMPARE(timeWith(built, {{"balance", "stage"}}, freeMachine()), 4000);
        QCOMPARE(std::round(timeWith(built, {{"balance", "*"}}, freeMachine()) / 10), 400);
    }

    void ranksThatNeverRanARegionGetTheirShare() {
        WorkloadBuilder built(3);
        built.compute(0, 900, "output");
        built.compute(1, 50, "other");
        built.collective(CollectiveKind::Barrier, 0);
        const Edits edits = editsOf({{"balance", "output"}});
        QCOMPARE(timeWith(built, {{"balance", "output"}}, freeMachine()), 350);
        QCOMPARE(workOf(*lower(built.build(), edits)), 950);
        const Study study(built.build(), {}, Detail::Summary);
        const Run run = study.predict({.edits = edits}, {Detail::Summary}).predicted;
        QVERIFY(cautionsFor(study, {.edits = edits}, &run).front().starts_with("2 of 3 ranks never ran"));
    }

    void workStaysWithTheRanksThatRunItAndKeepsItsName() {
        WorkloadBuilder built(3);
        computeEach(built, {100, 300}, "chemistry");
        built.compute(2, 150, "other");
        built.collective(CollectiveKind::Barrier, 0);
        built.compute(0, 400, "chemistry");
        built.compute(1, 10, "other");
        const Run run = runWith(built, {{"balance", "chemistry"}}, freeMachine());
        QCOMPARE(run.time.count(), 200 + 210);
        const auto plan = lower(built.build(), editsOf({{"balance", "chemistry"}}));
        double other = 0;
        for (TaskId task = 0; task < plan->size(); ++task)
            other += built.workload().nameOf(plan->operations[task]) == "other" ? plan->tasks[task].amount : 0;
        QCOMPARE(other, 160);
    }

    void allWorkIsBalancedRegionByRegion() {
        // The message hands on 600 of work, and the last 200 follow it.
        WorkloadBuilder built(2);
        addFunctions(built, {"produce", "finish"});
        built.compute(0, 1000);
        built.compute(1, 100);
        built.message(0, 1, 1);
        built.compute(1, 100);
        built.add({.lane = 1, .kind = Sync});
        enclose(built, 2);
        computeEach(built, {300, 100}, "");
        enclose(built, 3);
        QCOMPARE(timeWith(built, {{"balance", "*"}}, freeMachine()), 600 + 300 + 200);
    }

    void gpuWorkThatCannotBePairedIsRefused() {
        WorkloadBuilder built(2, 2);
        Workload& workload = built.workload();
        workload.lanes[1].stream = workload.lanes[3].stream = workload.names.intern("stream 7");
        workload.deviceWork.emplace_back();
        built.compute(0, 100, "launch");
        for (const LaneId lane : {1, 3, 3})
            built.add(
                {.amount = 50, .lane = lane, .name = workload.names.intern("gemm"), .partner = 0, .kind = Kernel});
        QVERIFY(faultOf(built, {{"balance", "*"}}).ends_with("Name a kernel."));
        QVERIFY(faultOf(built, {{"balance", "gemm"}}).ends_with("cannot be paired."));
        QVERIFY(balancesOffered(built).empty());
    }

    void computeDoesNotMoveAcrossAFork() {
        // Only the 100 before the fork can hide in the call of 1,700.
        WorkloadBuilder built(2, 2);
        built.message(0, 2, 501);
        const OperationId fork = built.compute(2, 100, "serial");
        built.compute(2, 4000, "team");
        built.workload().afterFinish.push_back({fork, built.compute(3, 4000, "team")});
        QCOMPARE(timeWith(built, {}), 5800);
        QCOMPARE(timeWith(built, {{"overlap", "*=100%"}}), 5700);
    }

    void computeIsNotPutOffPastAFork() {
        WorkloadBuilder built(2, 2);
        const OperationId fork = built.compute(0, 4000, "serial");
        built.workload().afterFinish.push_back({fork, built.compute(1, 4000, "team")});
        built.message(0, 2, 1);
        QCOMPARE(timeWith(built, {{"overlap", "*=100%"}}), 8000);
    }

    void overlapHidesTheFlightButNotTheOverheads() {
        // A call is 100 + 1,000 + 500 + 100. The 200 on the CPU stay.
        for (const bool computesFirst : {false, true}) {
            WorkloadBuilder built(2);
            if (computesFirst)
                computeEach(built, {4000, 4000}, "work");
            shift(built, 501);
            if (!computesFirst)
                computeEach(built, {4000, 4000}, "work");
            QCOMPARE(timeWith(built, {}), 5700);
            QCOMPARE(timeWith(built, {{"overlap", "MPI_Sendrecv=25%"}}), 4700);
            QCOMPARE(timeWith(built, {{"overlap", "MPI_Send*=100%"}}), 4200);
        }
    }

    void overlappedCallsKeepTheirOrder() {
        // Two flights of 1,500 follow each other beside the compute, which is too short for them.
        WorkloadBuilder built(2);
        shift(built, 501);
        shift(built, 501);
        computeEach(built, {600, 600}, "work");
        QCOMPARE(timeWith(built, {{"overlap", "*=100%"}}), 3400);
    }

    void aCollectiveGoesOnBesideTheCompute() {
        // Three rounds of 1,200, of which 200 are the CPU's.
        WorkloadBuilder built(8);
        built.collective(CollectiveKind::Barrier, 0);
        computeEach(built, {5000, 5000, 5000, 5000, 5000, 5000, 5000, 5000}, "work");
        QCOMPARE(timeWith(built, {}), 8600);
        QCOMPARE(timeWith(built, {{"overlap", "*=100%"}}), 5600);
    }

    void aLongGroupDoesNotHoldUpItsPeers() {
        // Rank 1 must be through the calls well before rank 0's compute ends. Their overheads are 100 × 200.
        WorkloadBuilder built(2);
        for (int field = 0; field < 100; ++field)
            shift(built, 1);
        built.add({.lane = 1, .kind = Sync});
        computeEach(built, {1'000'000, 500'000}, "work");
        QCOMPARE(timeWith(built, {{"overlap", "*=100%"}}), 1'020'000);
    }

    void aHandshakeGoesOnBetweenTheSlices() {
        WorkloadBuilder built(2);
        shift(built, 10'001);
        computeEach(built, {50'000, 50'000}, "work");
        QCOMPARE(timeWith(built, {{"overlap", "*=100%"}}), 50'200);
        QCOMPARE(timeWith(built, {{"overlap", "*=100%"}}, plainMachine({"network.progress=in-calls"})), 50'200);
    }

    void withoutABarrierDelaysCancel() {
        WorkloadBuilder built(2);
        for (int step = 0; step < 2; ++step) {
            computeEach(built, {900, 100}, "first");
            built.collective(CollectiveKind::Barrier, 0);
            computeEach(built, {100, 900}, "second");
            built.collective(CollectiveKind::Allreduce, 0);
        }
        QCOMPARE(timeWith(built, {}, freeMachine()), 3600);
        QCOMPARE(timeWith(built, {{"remove-barrier", "*"}}, freeMachine()), 2000);
        QCOMPARE(timeWith(built, {{"remove-barrier", "*=50%"}}, freeMachine()), 2800);
        const Study study(built.build(), {}, Detail::Summary);
        const Scenario scenario{.edits = editsOf({{"remove-barrier", "*"}})};
        const Run run = study.predict(scenario, {Detail::Summary}).predicted;
        QVERIFY(cautionsFor(study, scenario, &run).front().starts_with("Headroom cannot know whether it is safe"));
    }

    void aSiteIsNamedByItsFunctionOrItsLine() {
        WorkloadBuilder built(2);
        Workload& workload = built.workload();
        const NameId barrier = workload.names.intern("MPI_Barrier");
        const NameId file = workload.names.intern("src/model.c");
        workload.scopes.insert(workload.scopes.end(), {{0, workload.names.intern("step")},
                                                       {1, barrier, {file, 10}, {}, true},
                                                       {1, barrier, {file, 20}, {}, true}});
        for (const ScopeId scope : {2, 3, 3})
            for (const OperationId call : built.collective(CollectiveKind::Barrier, 0)) {
                workload.operations[call].name = barrier;
                workload.scopeOfOperation.push_back(scope);
            }
        QCOMPARE(timeWith(built, {{"remove-barrier", "model.c:10"}}), 2400);
        QCOMPARE(timeWith(built, {{"remove-barrier", "MPI_Barrier@src/model.c:20"}}), 1200);
        QCOMPARE(timeWith(built, {{"remove-barrier", "step"}}), 0);
        QVERIFY(
            faultOf(built, {{"remove-barrier", "MPI_Barrier@model.c:11"}}).ends_with("\"MPI_Barrier@model.c:10\"?"));
    }

    void mergedMessagesPayTheOverheadOnce() {
        WorkloadBuilder built(2);
        for (int message = 0; message < 10; ++message) {
            built.compute(0, 20, "pack");
            built.message(0, 1, 11);
        }
        QCOMPARE(timeWith(built, {}), 10 * 120 + 1000 + 10 + 100);
        const Run merged = runWith(built, {{"merge-messages", "*"}});
        QCOMPARE(merged.time.count(), 200 + 100 + 1000 + 109 + 100);
        QCOMPARE(merged.traffic[0].bytes, 110);
        QCOMPARE(runWith(built, {{"merge-messages", "*=34%"}}).traffic[0].messages, 7);
    }

    void theFieldsOfAStepMergeAndTheStepsDoNot() {
        WorkloadBuilder built(2);
        for (int step = 0; step < 3; ++step) {
            computeEach(built, {5000, 5000}, "work");
            for (int field = 0; field < 4; ++field) {
                computeEach(built, {10, 10}, "pack");
                shift(built, 8);
            }
        }
        QCOMPARE(runWith(built, {{"merge-messages", "MPI_Sendrecv"}}).traffic[0].messages, 6);
    }

    void aQuestionDoesNotMergeWithOneThatFollowsItsAnswer() {
        WorkloadBuilder built(2);
        computeEach(built, {50'000, 50'000}, "work");
        for (int round = 0; round < 4; ++round) {
            built.message(0, 1, 8);
            built.message(1, 0, 8);
        }
        QCOMPARE(timeWith(built, {{"merge-messages", "*"}}), timeWith(built, {}));
    }

    void badEditsAreRefused() {
        WorkloadBuilder built(2);
        computeEach(built, {1, 2}, "chemistry");
        QVERIFY(faultOf(built, {{"balance", "chemstry"}}).ends_with("Did you mean \"chemistry\"?"));
        QVERIFY(faultOf(built, {{"remove-barrier", "*"}}).ends_with("has no barrier."));
        for (const std::string_view text : {"", "=50%", "chemistry=150%", "chemistry=-1%", "chemistry=lots"})
            QVERIFY2(!faultOf(built, {{"balance", text}}).empty(), text.data());
        QCOMPARE(parseBalanceEdit("Grid::operator=").pattern, "Grid::operator=");
    }

    void theUnevenRegionIsRankedByName() {
        WorkloadBuilder built(4);
        computeEach(built, {900, 900, 900, 900}, "dynamics");
        computeEach(built, {100, 100, 900, 100}, "chemistry");
        const Study study(built.build(), {}, Detail::Summary);
        const std::vector<Sensitivity> ranked = rankSensitivities(study, {});
        QCOMPARE(ranked[1].change.title, "Balance chemistry");
        QCOMPARE(ranked[1].doubled, 1.5);
        const Curve curve = shareCurve(study, {}, changesThatGain(study).front());
        QCOMPARE(curve.points[5].speedup, 1.2);
    }

    void anOverlapsIdealHidesAllOfTheCompute() {
        WorkloadBuilder built(2);
        computeEach(built, {1000, 1000}, "work");
        shift(built, 1);
        const StudySetup setup{.base =
                                   changesOf({"network.latency=1000ns", "network.overhead=0ns", "network.gap=0ns"})};
        const std::vector<Sensitivity> ranked = rankSensitivities(Study(built.build(), setup, Detail::Summary), {});
        const auto overlap =
            std::ranges::find(ranked, "overlap", [](const Sensitivity& each) { return each.change.kind; });
        QVERIFY(overlap != ranked.end());
        QCOMPARE(overlap->doubled, 2000.0 / 1500);
        QCOMPARE(overlap->ideal.value(), 2000.0 / 1000);
    }

    void theFunctionsInsideMainAreOffered() {
        WorkloadBuilder built(2);
        addFunctions(built, {"chemistry", "ns::Grid<a::b, 3>::operator[]"});
        for (const ScopeId scope : {2, 3}) {
            computeEach(built, {scope == 2 ? 900.0 : 100.0, 500}, "");
            built.collective(CollectiveKind::Barrier, 0);
            enclose(built, scope);
        }
        QCOMPARE(balancesOffered(built), (std::vector<std::string>{"*", "chemistry", "ns::Grid<a::b, 3>::operator[]"}));
        QCOMPARE(timeWith(built, {{"balance", "operator[]"}}, freeMachine()), 900 + 300);
    }

    void aLoadThatAlternatesIsOffered() {
        WorkloadBuilder built(2);
        for (const double first : {900, 100}) {
            computeEach(built, {first, 1000 - first}, "chemistry");
            built.message(0, 1, 1, SendMode::Synchronous);
        }
        QCOMPARE(balancesOffered(built), (std::vector<std::string>{"*", "chemistry"}));
    }

    void anyNameSurvivesItsOption() {
        QCOMPARE(parseBalanceEdit("=SUM(1)<b>x").pattern, "=SUM(1)<b>x");
        for (const std::string name : {"=SUM(1)<b>x", "=1", "n=1", "a=b", "operator+=", "operator=(int)"})
            for (const double share : {0.5, 1.0})
                QCOMPARE(parseBalanceEdit(shareChangeOf("balance", name).textAt(share)), (BalanceEdit{name, share}));
    }

    void aShareOfNothingChangesNothing() {
        std::mt19937_64 random(19);
        for (int round = 0; round < 100; ++round) {
            const auto workload = randomWorkload(random);
            const Machine machine = randomMachine(random);
            const Edits edits = allThatApply(workload, [] { return 0.0; });
            QCOMPARE(simulate(*lower(workload, edits), machine).time, simulate(*lower(workload), machine).time);
        }
    }

    void anyMixFinishesWithAllItsWorkAndASoundAccount() {
        std::mt19937_64 random(20);
        for (int round = 0; round < 400; ++round) {
            const auto workload = randomWorkload(random);
            const Machine machine = randomMachine(random);
            const auto plan = lower(
                workload, allThatApply(workload, [&] { return std::min(static_cast<double>(random() % 7) / 4, 1.0); }));
            const Run run = simulate(*plan, machine, {Detail::Timeline, true});
            QVERIFY2(!run.deadlock, run.deadlock.value_or("").c_str());
            const auto isNear = [](double one, double other) { return std::abs(one - other) <= 1e-9 * other + 1e-6; };
            QVERIFY(isNear(workOf(*plan), workOf(*lower(workload))));
            QVERIFY(isNear(run.criticalPath.total().count(), run.time.count()));
            QVERIFY(isNear(run.split.total().count(), run.time.count()));
            QCOMPARE(run.tape->replay(std::span(&machine, 1)).front(), run.time);
            QCOMPARE(run.timeline->operations.size(), workload->operations.size());
            for (LaneId lane = 0; lane < workload->lanes.size(); ++lane)
                for (const Segment& segment : run.timeline->lanes[lane])
                    QCOMPARE(workload->operations[segment.operation].lane, lane);
        }
    }
};

QTEST_APPLESS_MAIN(RewritingTest)

} // namespace rewriting_test

#include "rewriting_test.moc"
