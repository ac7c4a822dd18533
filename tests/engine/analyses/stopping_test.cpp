#include "engine/analyses/collectives/run_collectives.h"
#include "engine/analyses/devices/devices.h"
#include "engine/analyses/devices/roofline.h"
#include "engine/import/formats.h"
#include "engine/output/trace_events.h"
#include "engine/prediction/change_trials.h"
#include "engine/prediction/comparison.h"
#include "engine/prediction/delays/waits.h"
#include "engine/project/document.h"
#include "engine/simulation/rewriting/rewrite.h"
#include "engine/workload/window.h"
#include "tests/support/paths.h"

#include <QtTest>

#include <sstream>

namespace stopping_test {

using namespace headroom;
using namespace headroom::test;

namespace {

Study sampleStudy(const std::string& name) {
    return {std::make_shared<const Workload>(readWorkload(sourcePath("samples/" + name))), {}, Detail::Timeline};
}

Job stoppedJob() {
    std::stop_source source;
    source.request_stop();
    return {source.get_token()};
}

/// Whether the work tells of its progress, and ends when it is stopped at its first word.
bool reportsAndStops(const std::function<void(const Job&)>& work) try {
    std::stop_source source;
    int reports = 0;
    work({.progress = [&](std::string_view, double done) { reports += done >= 0 && done <= 1 ? 1 : 0; }});
    if (reports > 0)
        work(reports > 1 ? Job{source.get_token(), [&](std::string_view, double) { source.request_stop(); }}
                         : stoppedJob());
    return false;
} catch (const Cancelled&) {
    return true;
}

bool triesOverlap(const std::string& pattern) {
    const Document document = openDocument(pattern);
    const Study study(document.workload, document.project.setup, Detail::Summary);
    return std::ranges::count(changesToTry(study), "overlap", &ShareChange::kind) > 0;
}

} // namespace

class StoppingTest : public QObject {
    Q_OBJECT

private slots:
    void theViewsOfARunReportAndStop() {
        const Study study = sampleStudy("halo");
        const Prediction prediction = study.predict({}, {.detail = Detail::Timeline});
        const Timeline& timeline = *prediction.predicted.timeline;
        const RealRun real = readRealRun({sourcePath("samples/halo")}, study);
        const Tracks tracks(study.workload(), timeline);
        std::ostringstream out;
        QVERIFY(reportsAndStops([&](const Job& job) { groupCollectives(study, {}, timeline, job); }));
        QVERIFY(reportsAndStops([&](const Job& job) { compare(study, prediction, real, job); }));
        QVERIFY(reportsAndStops([&](const Job& job) { findWaits(study.workload(), timeline, tracks, job); }));
        QVERIFY(reportsAndStops([&](const Job& job) { writeTraceEvents(out, study.workload(), timeline, job); }));
        QVERIFY(reportsAndStops([&](const Job& job) { changesThatGain(study, job); }));
    }

    void theViewsOfAGpuReportAndStop() {
        const Study study = sampleStudy("training");
        const Timeline& timeline = *study.baselineRun().timeline;
        QVERIFY(reportsAndStops([&](const Job& job) { rooflineOf(study, job); }));
        QVERIFY(reportsAndStops([&](const Job& job) { summariseDevices(study, {}, timeline, job); }));
    }

    void cuttingAWindowStops() {
        const Workload whole = readWorkload(sourcePath("samples/halo"));
        QVERIFY_THROWS_EXCEPTION(Cancelled, cutToWindow(whole, *chooseWindow(whole, {}), stoppedJob()));
    }

    void eachRewritingStopsOnceItHasBegun() {
        const Study study = sampleStudy("halo");
        const Edits none;
        const AppliedEdits applied(study.workload(), none);
        std::stop_source source;
        const Job job{source.get_token()};
        Rewrite rewrite(study.workload(), applied, job);
        source.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, balance(rewrite, {"*", 1}));
        QVERIFY_THROWS_EXCEPTION(Cancelled, overlap(rewrite, std::array{OverlapEdit{"*", 1}}));
        QVERIFY_THROWS_EXCEPTION(Cancelled, mergeMessages(rewrite, std::array{MergeEdit{"*", 1}}));
    }

    void anOverlapThatWouldUnfoldAWideRunIsNotTriedUnasked() {
        QVERIFY(triesOverlap("pattern:solver,ranks=64"));
        QVERIFY(!triesOverlap("pattern:solver,ranks=65536"));
    }
};

QTEST_GUILESS_MAIN(StoppingTest)

} // namespace stopping_test

#include "stopping_test.moc"
