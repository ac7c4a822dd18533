#include "engine/prediction/previewer.h"
#include "engine/simulation/loops/loop_costs.h"
#include "engine/simulation/lowering.h"
#include "engine/simulation/simulator.h"
#include "tests/support/schedules.h"

#include <QtTest>
#include <hwy/targets.h>

namespace tape_test {

using namespace headroom;
using namespace headroom::test;

namespace {

/// A chain whose order is the same on every machine, so that its tape is exact everywhere.
std::shared_ptr<const Workload> pingPong(int rounds) {
    WorkloadBuilder builder(2);
    for (int round = 0; round < rounds; ++round) {
        builder.compute(round % 2, 100 + round % 977);
        builder.message(round % 2, 1 - round % 2, 1 + round % 3 * 900);
    }
    return builder.build();
}

} // namespace

class TapeTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { hwy::SetSupportedTargetsForTest(0); }

    void equalsTheSimulatorAtItsAnchorInEveryLaneOnEveryTarget() {
        const auto targets = hwy::SupportedAndGeneratedTargets();
        QVERIFY(!targets.empty());
        for (int seed = 0; seed < 120; ++seed) {
            std::mt19937_64 random(seed);
            const auto plan = lower(randomWorkload(random));
            const Machine anchor = randomMachine(random);
            const Duration exact = simulate(*plan, anchor).time;
            const Run run = simulate(*plan, anchor, {seed % 2 == 0 ? Detail::Times : Detail::Timeline, true});

            // Pass k has the anchor in lane k, among strangers.
            std::vector<Machine> machines;
            std::vector<Duration> expected;
            for (std::size_t index = 0; index < Tape::kLanes * Tape::kLanes + 3; ++index) {
                const bool isAnchor = index % Tape::kLanes == index / Tape::kLanes;
                machines.push_back(isAnchor ? anchor : randomVariant(anchor, random));
                expected.push_back(isAnchor ? exact : run.tape->replayTapping(machines.back(), {}).back());
            }
            QVERIFY(run.tape->replayTapping(anchor, {}).back() == exact);
            for (const auto target : targets) {
                hwy::SetSupportedTargetsForTest(target);
                QVERIFY2(run.tape->replay(machines, {}, 1 + seed % 3) == expected,
                         qPrintable(QString("seed %1, %2").arg(seed).arg(hwy::TargetName(target))));
            }
        }
    }

    void scalingEveryCostAlikeScalesTheReplay() {
        for (int seed = 0; seed < 40; ++seed) {
            std::mt19937_64 random(seed);
            Workload workload = *randomWorkload(random);
            for (Operation& operation : workload.operations)
                if (operation.kind == OperationKind::Unmodelled)
                    operation.kind = OperationKind::Compute;
            const Machine anchor = randomMachine(random);
            Machine slower = anchor;
            for (const Parameter& parameter : parameters())
                if (parameter.effect != Effect::Structure && parameter.id != ParameterId::NodeMemoryRate &&
                    !actsOnlyOnLoops(parameter.id))
                    slower.set(parameter.id, anchor[parameter.id] * (parameter.effect == Effect::Cost ? 4 : 0.25));
            const Run run = simulate(*lower(std::make_shared<Workload>(workload)), anchor, {.recordTape = true});
            QVERIFY(run.tape->replay({&slower, 1})[0] == 4 * run.time);
        }
    }

    void isExactAwayFromItsAnchorWhereNoOrderCanChange() {
        const auto plan = lower(pingPong(3000));
        const Run run = simulate(*plan, plainMachine(), {.recordTape = true});
        QVERIFY(run.tape->stepCount() > std::size_t{3} * Tape::kBlockSteps);
        std::mt19937_64 random(1);
        for (int trial = 0; trial < 20; ++trial) {
            const Machine machine = randomVariant(plainMachine(), random);
            QVERIFY(run.tape->replay({&machine, 1})[0] == simulate(*plan, machine).time);
        }
    }

    void aPreviewMovesTheDrawnTimelineToWhereTheExactOneIs_data() {
        QTest::addColumn<int>("rounds");
        QTest::newRow("every time is tapped") << 200;
        QTest::newRow("only the viewport is tapped") << 30'000;
    }

    void aPreviewMovesTheDrawnTimelineToWhereTheExactOneIs() {
        QFETCH(const int, rounds);
        const auto workload = pingPong(rounds);
        const Run anchor = simulate(*lower(workload), plainMachine(), {Detail::Timeline, true});
        const Machine machine = plainMachine({"network.latency=5us", "cpu.speed=3x"});
        const Run exact = runOf(workload, machine);
        const OperationId first = 3 * (rounds / 2);
        const TimeRange shown{exact.timeline->operations[first].from, exact.timeline->operations[first + 60].to};

        const Preview preview = Previewer(anchor).preview(machine, {.time = shown});
        QVERIFY(preview.predicted == exact.time);
        for (OperationId compute = first; compute < first + 60; compute += 3) {
            const Duration moved =
                preview.warp->toPreview(workload->operations[compute].lane, anchor.timeline->operations[compute].to);
            QCOMPARE(moved.count(), exact.timeline->operations[compute].to.count());
        }
    }

    void aLongTapesPreviewsAreInterpolatedAlongASlider() {
        const auto workload = pingPong(100'000);
        const Run anchor = simulate(*lower(workload), plainMachine(), {Detail::Timeline, true});
        QVERIFY(anchor.tape->stepCount() > 500'000);
        const Previewer previewer(anchor);
        for (const ParameterId parameter : {ParameterId::NetworkBandwidth, ParameterId::NetworkLatency}) {
            const auto moved = [&](double factor) {
                return plainMachine().with(parameter, factor * plainMachine()[parameter]);
            };
            SliderTimes times({parameter}, anchor.time);
            for (const double factor : {1.0 / 16, 16.0})
                times.add(moved(factor)[parameter], simulate(*lower(workload), moved(factor)).time);
            const Previewer::Slider slider = previewer.along(times, {moved(1.0 / 16)[parameter], moved(16)[parameter]});
            // The last lies beyond the known times. A chain's bare tape is exact.
            for (const double factor : {1.0 / 16, 0.3, 1.0, 5.0, 16.0, 20.0}) {
                const Preview preview = previewer.preview(moved(factor), {}, &slider);
                const Preview replayed = previewer.preview(moved(factor), {});
                QVERIFY(std::abs(preview.predicted / replayed.predicted - 1) < 1e-9);
                QVERIFY(std::abs(preview.warp->toPreview(1, anchor.time / 3) /
                                     replayed.warp->toPreview(1, anchor.time / 3) -
                                 1) < 1e-9);
            }
        }
    }
};

QTEST_APPLESS_MAIN(TapeTest)

} // namespace tape_test

#include "tape_test.moc"
