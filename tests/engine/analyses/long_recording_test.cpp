#include "engine/prediction/uncertainty.h"
#include "engine/simulation/plan.h"
#include "engine/workload/trimming.h"
#include "engine/workload/window.h"
#include "samples/generator/halo.h"
#include "tests/support/recordings.h"

#include <QtTest>

namespace long_recording_test {

using namespace headroom;
using namespace headroom::test;
using namespace std::chrono_literals;

namespace {

Workload halo(int steps) {
    const Scratch scratch;
    return readWorkload(samples::writeHalo(scratch / "halo", {.steps = steps}));
}

double computeOf(const std::vector<Region>& regions) {
    Duration sum{};
    for (const Region& region : regions)
        sum += region.compute;
    return sum.count();
}

OperationId firstOf(const Workload& workload, LaneId lane) {
    return static_cast<OperationId>(std::ranges::lower_bound(workload.operations, lane, {}, &Operation::lane) -
                                    workload.operations.begin());
}

} // namespace

class LongRecordingTest : public QObject {
    Q_OBJECT

    static constexpr int kSteps = 1600;
    /// Read in several batches, and long enough to be sampled.
    std::shared_ptr<const Workload> long_;

private slots:
    void initTestCase() { long_ = std::make_shared<const Workload>(trimIfLong(halo(kSteps), 0)); }

    void ranksThatAreReadApartAreJoinedWhole() {
        const Workload brief = halo(4);
        QCOMPARE(long_->facts.messages, std::uint64_t{kSteps} * 16 * 4);
        QCOMPARE(long_->collectives.size(), std::size_t{kSteps * 8 + kSteps / 4 + 2});
        QVERIFY(long_->report.notes == brief.report.notes);
        QVERIFY(long_->scopes == brief.scopes);
        // Both begin with the same steps, on every rank.
        const Workload whole = untrimmed(*long_);
        for (LaneId lane = 0; lane < 16; ++lane) {
            for (OperationId place = 0; place < 100; ++place) {
                const OperationId own = firstOf(whole, lane) + place;
                const OperationId other = firstOf(brief, lane) + place;
                QCOMPARE(whole.describe(own), brief.describe(other));
                QCOMPARE(whole.scopeOfOperation[own], brief.scopeOfOperation[other]);
                if (whole.operations[own].kind == OperationKind::Send)
                    QCOMPARE(whole.describe(whole.operations[own].partner),
                             brief.describe(brief.operations[other].partner));
            }
        }
    }

    void aTrimmedRecordingIsItsOwnCutAndLosesNothing() {
        Recording recording({0, 1});
        for (const Rank rank : {0, 1})
            recording[rank].region("before", 100ns).region("MPI_Init", 300ns + rank * 20ns).region("work", 1000ns);
        recording[0].send({1, 8}, 1100ns).region("MPI_Finalize", 3000ns).region("after", 3500ns);
        recording[1].receive({0, 8}, 2500ns).region("MPI_Finalize", 3000ns);
        const Workload whole = readWorkload(recording.anchor());
        const Workload trimmed = trimIfLong(whole, 0);
        QVERIFY(trimmed.trimmed);
        // The work, then o + L + 7 bytes + o.
        QCOMPARE(runOf(std::make_shared<Workload>(trimmed)).time.count(), 700 + 100 + 1000 + 7 + 100);
        QCOMPARE(computeOf(regionsOf(trimmed)), 700 + 680);
        QCOMPARE(computeOf(regionsOfFile(trimmed)), 700 + 680 + 2 * 100 + 500);
        QVERIFY(untrimmed(trimmed).operations == whole.operations);
        QVERIFY(untrimmed(trimmed).recorded == whole.recorded);
        for (const TimeRange window : {TimeRange{0ns, 3500ns}, {50ns, 900ns}, {500ns, 3200ns}, *whole.defaultWindow}) {
            QVERIFY(cutToWindow(trimmed, window).operations == cutToWindow(whole, window).operations);
            QVERIFY(cutToWindow(trimmed, window).recorded == cutToWindow(whole, window).recorded);
        }
    }

    void aStudySamplesItWithoutACopyAndItsRangeIncludesTheError() {
        const Study study(long_, {}, Detail::Summary);
        QCOMPARE(&study.workload(), long_.get());
        QVERIFY(mentions(study.report(), "weighted samples"));
        QVERIFY(std::abs(*study.modelError()) < 0.03);
        const Scenario scenario{.machine = changesOf({"network.bandwidth=4x"}), .edits = {.speeds = {{"advect", 2}}}};
        const auto plan = study.planFor(scenario.edits);
        QVERIFY(plan->samples);
        QVERIFY(plan == study.planFor(scenario.edits));

        Prediction prediction = study.predict(scenario, {Detail::Summary});
        const Duration full = study.predict(scenario, {.folds = false}).predicted.time;
        QVERIFY(abs(prediction.predicted.time - full) <= prediction.predicted.foldingError);
        QVERIFY(prediction.predicted.foldingError < 0.01 * full);
        const TimeRange range = findRange(study, scenario, prediction).time;
        prediction.predicted.foldingError = {};
        QVERIFY(findRange(study, scenario, prediction).time.length() < range.length());
        const Prediction unchanged = study.predict({}, {Detail::Summary});
        QVERIFY(findRange(study, {}, unchanged).speedup == (std::array{1.0, 1.0}));
    }
};

QTEST_APPLESS_MAIN(LongRecordingTest)

} // namespace long_recording_test

#include "long_recording_test.moc"
