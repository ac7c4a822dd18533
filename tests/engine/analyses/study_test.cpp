#include "engine/analyses/sweep/grid.h"
#include "engine/prediction/cautions.h"
#include "engine/prediction/explorer.h"
#include "engine/prediction/slider_times.h"
#include "engine/prediction/tape_correction.h"
#include "tests/support/errors.h"
#include "tests/support/schedules.h"

#include <numeric>

#include <QtTest>

namespace study_test {

using namespace headroom;
using namespace headroom::test;
using enum ParameterId;

namespace {

/// 6000 of compute, then one message: 2o + L + 1000 G = 2200.
std::shared_ptr<const Study> chain(Assignments base = {}) {
    WorkloadBuilder builder(2);
    builder.compute(0, 6000, "solve");
    builder.message(0, 1, 1001);
    StudySetup setup{.base = changesOf({"network.overhead=100ns", "network.bandwidth=1GB/s"})};
    setup.base.merge(changesOf(base));
    return std::make_shared<Study>(builder.build(), setup, Detail::Timeline);
}

std::vector<Duration> timesOf(const std::vector<GridPoint>& points) {
    std::vector<Duration> times;
    std::ranges::transform(points, std::back_inserter(times), &GridPoint::time);
    return times;
}

std::vector<Duration> exactTimes(const Grid& grid) {
    std::vector<std::size_t> all(grid.size());
    std::iota(all.begin(), all.end(), 0);
    return timesOf(grid.run(all));
}

Grid gridOf(std::shared_ptr<const Study> study, const std::vector<std::string>& axes) {
    return {std::move(study), {}, axes};
}

/// Collects what an explorer says.
struct Answers {
    QMutex mutex;
    std::vector<std::pair<RequestId, Duration>> previews;
    std::vector<std::pair<RequestId, Duration>> exact;
    std::vector<Curve> curves;
    std::string failure;
    std::atomic<RequestId> ended = 0;

    Explorer::Listener listener() {
        return {.preview = [this](RequestId id, const Preview& answer) { previews.emplace_back(id, answer.predicted); },
                .exact =
                    [this](RequestId id, const Prediction& answer) {
                        exact.emplace_back(id, answer.predicted.time);
                        ended = id;
                    },
                .curves =
                    [this](RequestId, const std::vector<Curve>& answer) {
                        const QMutexLocker lock(&mutex);
                        curves = answer;
                    },
                .failed =
                    [this](RequestId id, const std::string& message) {
                        failure = message;
                        ended = id;
                    }};
    }

    bool hasCurves(std::size_t count) {
        const QMutexLocker lock(&mutex);
        return curves.size() == count;
    }
};

constexpr int kPatience = 60'000;

} // namespace

class StudyTest : public QObject {
    Q_OBJECT

private slots:
    void theSpeedupIsBaselineOverPredicted() {
        const Prediction prediction = chain()->predict({.machine = changesOf({"cpu.speed=3x"})}, {});
        QCOMPARE(prediction.speedup().value(), 8200.0 / 4200);
        QVERIFY(!prediction.measured && !prediction.modelError());
    }

    void aFactorAppliesToTheUsersBaseline() {
        const auto study = chain({"network.latency=3x"});
        QCOMPARE(study->machineFor({.machine = changesOf({"network.latency=2x"})})[NetworkLatency], 6000);
    }

    void aBaselineThatDeadlocksStillLetsTheWhatIfAnswer() {
        const Study study(
            scheduleOf("num_ranks 1\nrank 0 {\na: send 100000b to 0\nb: recv 100000b from 0\nb requires a\n}"), {},
            Detail::Summary);
        const Scenario scenario{.machine = changesOf({"network.eager_limit=1MiB"})};
        const Prediction prediction = study.predict(scenario, {});
        QCOMPARE(prediction.predicted.time.count(), 2000 + 99'999 / 12.5);
        QVERIFY(!prediction.speedup());
        QVERIFY(cautionsFor(study, scenario).at(0).starts_with("The baseline never finishes"));
    }

    void aChangeThatCanDoNothingIsPointedOut() {
        const auto cautions = cautionsFor(*chain(), {.machine = changesOf({"network.tail=2x", "node.latency=1ns"})});
        const std::vector<std::string> expected{"network.tail is 0 ns in the baseline, so a factor leaves it there.",
                                                "node.latency has no effect. Each rank has a node of its own."};
        QCOMPARE(cautions, expected);
    }

    void aParameterSaidToHaveNoEffectHasNone() {
        int claims = 0;
        for (int seed = 0; seed < 40; ++seed) {
            std::mt19937_64 random(seed);
            const Study study(randomWorkload(random), {}, Detail::Times);
            const Machine machine = randomMachine(random);
            const auto plan = study.planFor({});
            for (const Parameter& parameter : parameters()) {
                if (!study.whyNoEffect(parameter.id, machine))
                    continue;
                ++claims;
                const double otherValue = choicesOf(parameter.unit).empty() ? nearTypical(parameter, 7)
                                          : machine[parameter.id] == 0      ? 1
                                                                            : 0;
                QVERIFY2(simulate(*plan, machine.with(parameter.id, otherValue)).time == simulate(*plan, machine).time,
                         std::string(parameter.name).c_str());
            }
        }
        QVERIFY(claims > 40);
    }

    void parametersAreRankedByWhatDoublingGains() {
        std::vector<Sensitivity> sensitivities = rankSensitivities(*chain({"network.latency=800ns"}), {});
        std::erase_if(sensitivities, [](const Sensitivity& each) { return !each.parameter; });
        QCOMPARE(sensitivities.at(0).parameter.value(), CpuSpeed);
        QCOMPARE(sensitivities[0].doubled, 8000.0 / 5000);
        QCOMPARE(sensitivities[0].ideal.value(), 4);
        QCOMPARE(sensitivities.at(1).parameter.value(), NetworkBandwidth);
        QCOMPARE(sensitivities[1].doubled, 8000.0 / 7500);
    }

    void theBottleneckIsTheLargestPartOfTheCriticalPath() {
        QVERIFY(describeBottleneck(chain()->baselineRun()).starts_with("Compute limits this run: it is 73%"));
        QVERIFY(describeBottleneck(chain({"cpu.speed=6x"})->baselineRun())
                    .starts_with("Communication limits this run: it is 69%"));
    }

    void sweepStepsAreGeometricOrEvenFromZero() {
        const Grid grid = gridOf(chain(), {"network.latency=0:3us:4", "cpu.speed=1x:4x:3"});
        QCOMPARE(grid.axes()[0].values, (std::vector<double>{0, 1000, 2000, 3000}));
        QCOMPARE(grid.axes()[1].values, (std::vector<double>{1, 2, 4}));
        QCOMPARE(exactTimes(grid).at(7).count(), 3000 + 1200 + 2000);
        QCOMPARE(gridOf(chain(), {"cpu.speed=2x:4x:1"}).axes()[0].values, std::vector{2.0});
    }

    void exactTimesAreAddedOnlyWhereASlidersCurveBends() {
        // A message of 1,000 + 1,000 ns at 1 GB/s, beside 3,300 ns of compute on a third rank.
        WorkloadBuilder builder(3);
        builder.message(0, 1, 1001);
        builder.compute(2, 3300);
        const Study study(builder.build(), {.base = changesOf({"network.overhead=0", "network.bandwidth=1GB/s"})},
                          Detail::Times);
        const auto plan = study.planFor({});
        const Curve curve = exactCurve(study, *plan, study.baseline(), NetworkBandwidth);
        SliderTimes times(curve, study.baselineRun().time);
        const auto worstMiss = [&] {
            double worst = 0;
            for (int step = -1000; step <= 1000; ++step) {
                const double rate = std::exp2(step / 251.0);
                worst = std::max(worst,
                                 std::abs(times.at(rate).value().count() / std::max(1000 + 1000 / rate, 3300.0) - 1));
            }
            return worst;
        };
        QVERIFY(worstMiss() > 0.04);
        times.refine(*plan, study.baseline());
        QVERIFY(worstMiss() < 0.02 && times.known().size() <= curve.points.size() + 8);
        QVERIFY(!times.at(17) && !times.at(0.06));
    }

    void aDragIsRoughUntilExactTimesAroundItAgree() {
        // The greater of 1,000 + 1,000 / rate and 3,300 ns.
        const auto timeAt = [](double rate) { return Duration(std::max(1000 + 1000 / rate, 3300.0)); };
        const std::vector<double> grid{0.0625, 0.125, 0.25, 0.5, 1, 2, 4};
        SliderTimes times(NetworkBandwidth);
        times.add(1, timeAt(1));
        QVERIFY(times.isRoughAt(0.9) && !times.near(0.9));
        QCOMPARE(times.nextForDrag(0.9, false, grid, Machine()), 0.5);
        QCOMPARE(times.nextForDrag(1.1, true, grid, Machine()), 2.0);
        for (int step = 1; step < 130; ++step) {
            const double handle = std::exp2(-step / 33.0);
            while (const std::optional<double> value = times.nextForDrag(handle, false, grid, Machine()))
                times.add(*value, timeAt(*value));
            QVERIFY(times.isRoughAt(handle) || std::abs(times.near(handle).value() / timeAt(handle) - 1) < 0.02);
            // Only the kink at 1 / 2.3 may stay so.
            QVERIFY(!times.isRoughAt(handle) || std::abs(handle * 2.3 - 1) < 0.2);
        }
        QVERIFY(times.known().size() < 16 && times.known().rbegin()->first == 1);
        QVERIFY(times.isRoughAt(0.05));
        QCOMPARE(times.near(0.05).value().count(), 21'000.0);
    }

    void aColdDragsPreviewIsMarkedAndThenCorrected() {
        // Two messages share the port of one node, for a time that changes with the speed of the CPU.
        WorkloadBuilder builder(4);
        builder.compute(0, 4000);
        builder.message(0, 2, 8);
        builder.compute(2, 80'000);
        builder.message(1, 3, 20'001);
        const auto study = std::make_shared<const Study>(
            builder.build(), StudySetup{.base = changesOf({"node.ranks=2", "network.bandwidth=1GB/s"})},
            Detail::Timeline);
        std::vector<Preview> previews;
        Answers answers;
        Explorer::Listener listener = answers.listener();
        listener.preview = [&](RequestId, const Preview& preview) { previews.push_back(preview); };
        {
            Explorer explorer(study, listener);
            // No curve is worked out before a release.
            const RequestId first = explorer.request({}, Gesture::Dragging);
            QTRY_COMPARE_WITH_TIMEOUT(answers.ended.load(), first, kPatience);
            const RequestId last = explorer.request({.machine = changesOf({"cpu.speed=7"})}, Gesture::Dragging);
            QTRY_COMPARE_WITH_TIMEOUT(answers.ended.load(), last, kPatience);
        }
        QVERIFY(previews.front().isRough && !previews.back().isRough);
        QVERIFY(std::abs(previews.back().predicted / answers.exact.back().second - 1) < 0.02);
    }

    void aCorrectionIsInterpolatedOnALogarithmicScale() {
        const auto study = chain();
        const Machine& anchor = study->baseline();
        const auto tape = simulate(*study->planFor({}), anchor, {.recordTape = true}).tape;
        // The tape gives 8200 and 11200 there.
        const TapeCorrection correction(*tape, {{NetworkLatency, {1000, 4000}}},
                                        std::array{Duration(8200), Duration(5600)});
        QCOMPARE(correction.factorAt(anchor.with(NetworkLatency, 2000)), 0.75);
        QCOMPARE(correction.factorAt(anchor.with(NetworkLatency, 0)), 1);
        QCOMPARE(correction.factorAt(anchor.with(NetworkLatency, 9000)), 0.5);
    }

    void aFirstPredictionBesideItsBaselineEqualsOneMadeAfterIt() {
        const auto study = chain();
        for (const Scenario& scenario : {Scenario{}, Scenario{.machine = changesOf({"cpu.speed=3x"})}}) {
            const auto [beside, first] =
                Study::withPrediction(study->whole(), study->setup(), scenario, {Detail::Summary});
            QCOMPARE(first.speedup(), study->predict(scenario, {}).speedup());
            QCOMPARE(beside.baselineRun().criticalPath[Activity::Compute].count(), 6000);
        }
    }

    void axesAndSpeedsTakeValuesAsTyped() {
        const auto valuesOf = [](const std::string& axis) { return Grid(chain(), {}, {&axis, 1}).axes()[0].values; };
        QCOMPARE(valuesOf("cpu.speed=-20%:+20%:2"), (std::vector{0.8, 1.2}));
        QCOMPARE(valuesOf("network.bandwidth=100G,400G"), (std::vector{12.5, 50.0}));
        for (const std::string tapers : {"1:4:3", "1:1:4:1:3", "1x:4:1:3", "1:1:4x:3", "1:1,2:1,4:1", "1,2:1,4"})
            QCOMPARE(valuesOf("network.taper=" + tapers), (std::vector{1.0, 2.0, 4.0}));
        QVERIFY(errorOf<UsageError>([&] { valuesOf("network.taper=2:1:4:3"); }).contains("which end is a ratio"));
        QCOMPARE(parseSpeedEdit("solve=+20%").factor, 1.2);
        QVERIFY(errorOf<UsageError>([] { parseSpeedEdit("solve=+2x"); }).contains("what to add"));
    }

    void aWrongSweepIsRefused() {
        const auto fault = [](const std::vector<std::string>& axes) {
            return errorOf<UsageError>([&] { parseSweepAxes(axes); });
        };
        QVERIFY(fault({"cpu.speed=1:2"}).contains("NAME=LO:HI:COUNT"));
        QVERIFY(fault({"cpu.speed=1:2:0"}).contains("from 1 to"));
        QVERIFY(fault({"cpu.speed=1:inf:3"}).contains("finite"));
        QVERIFY(fault({"cpu.speed=1:2:3", "cpu.speed=1:2:3"}).contains("twice"));
        QVERIFY(fault({"cpu.speed=1:2:1001", "network.gap=1x:2x:1000"}).contains("the limit is 1000000"));
    }

    void aDragEndsWithTheExactAnswerAndNeverGoesBack() {
        const auto study = chain();
        Answers answers;
        RequestId last = 0;
        {
            Explorer explorer(study, answers.listener());
            last = explorer.request({}, Gesture::Released);
            QTRY_COMPARE_WITH_TIMEOUT(answers.ended.load(), last, kPatience);
            Scenario scenario;
            for (int step = 1; step <= 300; ++step) {
                scenario.machine.set({NetworkLatency, {10.0 * step}});
                last = explorer.request(scenario, step < 300 ? Gesture::Dragging : Gesture::Released);
            }
            QTRY_COMPARE_WITH_TIMEOUT(answers.ended.load(), last, kPatience);
            QTRY_VERIFY_WITH_TIMEOUT(answers.hasCurves(actingParameters(*study, study->baseline()).size()), kPatience);
        }
        QCOMPARE(answers.previews.back().first, last);
        QCOMPARE(answers.previews.back().second.count(), 10'200.0);
        QCOMPARE(answers.exact.back(), std::pair(last, Duration(10'200)));
        QVERIFY(std::ranges::is_sorted(answers.previews, {}, &std::pair<RequestId, Duration>::first) &&
                std::ranges::is_sorted(answers.exact, {}, &std::pair<RequestId, Duration>::first));
        const Curve& latency = *std::ranges::find(answers.curves, NetworkLatency, &Curve::parameter);
        for (const CurvePoint& point : latency.points)
            QCOMPARE(point.speedup.value(), 8200 / (7200 + point.value));
    }

    void aRequestThatCannotRunEndsWithItsFault() {
        Answers answers;
        Explorer explorer(chain(), answers.listener());
        const RequestId id = explorer.request({.edits = {{{"nothing", 2}}}}, Gesture::Released);
        QTRY_COMPARE_WITH_TIMEOUT(answers.ended.load(), id, kPatience);
        QVERIFY(answers.failure.starts_with("No region"));
    }

    void theEagerLimitIsRankedWhileAMessageIsAboveIt() {
        // The handshake adds two latencies to 8200.
        const auto sensitivities = rankSensitivities(*chain({"network.eager_limit=600B"}), {});
        const auto limit = std::ranges::find(sensitivities, NetworkEagerLimit, &Sensitivity::parameter);
        QVERIFY(limit != sensitivities.end());
        QCOMPARE(limit->doubled, 10'200.0 / 8200);
        QCOMPARE(std::ranges::count(rankSensitivities(*chain(), {}), NetworkEagerLimit, &Sensitivity::parameter), 0);
    }

    void idleChangesShareASentenceAndAMachineFileMayHoldThem() {
        Scenario scenario{.machine = changesOf({"node.latency=1ns", "node.overhead=1ns", "network.latency=1ns"})};
        QCOMPARE(
            cautionsFor(*chain(), scenario),
            std::vector<std::string>{"node.latency, node.overhead have no effect. Each rank has a node of its own."});
        scenario.machine.preset = "A cluster";
        QVERIFY(cautionsFor(*chain(), scenario).empty());
    }
};

QTEST_GUILESS_MAIN(StudyTest)

} // namespace study_test

#include "study_test.moc"
