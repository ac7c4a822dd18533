#include "widgets/timeline/shown_run.h"

#include "widgets/kit/charts/labels.h"

namespace headroom {
namespace {

ShownRun shownTimeline(RunKind kind, const QString& title, const std::shared_ptr<const Timeline>& timeline,
                       std::span<const ShownRun> earlier) {
    static const auto kUnmoved = std::make_shared<const TimeWarp>();
    const auto same = std::ranges::find_if(
        earlier, [&](const ShownRun& run) { return run.index && &run.index->timeline() == timeline.get(); });
    return {.kind = kind,
            .title = title,
            .index = same != earlier.end() ? same->index : std::make_shared<const TimelineIndex>(timeline),
            .warp = kUnmoved,
            .end = timeline->end};
}

ShownRun shownSimulation(RunKind kind, const QString& title, const Run& run, std::span<const ShownRun> earlier) {
    if (run.deadlock)
        return {.kind = kind, .title = title, .absence = "This run cannot finish, so there is nothing to draw."};
    if (!run.timeline)
        return {.kind = kind, .title = title, .absence = "Its timeline is not there yet."};
    if (run.time <= Duration::zero())
        return {.kind = kind, .title = title, .absence = "This run takes no time, so there is nothing to draw."};
    ShownRun shown = shownTimeline(kind, title, run.timeline, earlier);
    // A long run's answer comes from samples, and its timeline does not.
    shown.end = run.time;
    return shown;
}

ShownRun shownWhatIf(const Results& results, std::span<const ShownRun> earlier) {
    const QString title = titleOf(results.scenario);
    if (results.preview && results.preview->timeline && results.preview->warp) {
        ShownRun run = shownTimeline(RunKind::Predicted, title, results.preview->timeline, earlier);
        run.warp = results.preview->warp;
        run.end = results.preview->predicted;
        run.isPreview = true;
        return run;
    }
    if (results.exact)
        return shownSimulation(RunKind::Predicted, title, results.exact->predicted, earlier);
    return {.title = title, .absence = "The what-if has no answer yet."};
}

ShownRun shownRealRun(const RealRun& real, const Study& study, std::span<const ShownRun> earlier) {
    constexpr auto kTitle = "Real run";
    // Each run numbers its streams in its own way.
    const auto placeOf = [](const Lane& lane) { return std::tuple(lane.rank, lane.thread, lane.isStream()); };
    if (!std::ranges::equal(real.workload->lanes, study.workload().lanes, {}, placeOf, placeOf))
        return {.kind = RunKind::Real,
                .title = kTitle,
                .absence = QString("Its %1 are not those of the prediction, so its rows cannot be laid beside them.")
                               .arg(study.workload().hasStreams() ? "ranks, threads or streams" : "ranks or threads")};
    ShownRun run = shownTimeline(RunKind::Real, kTitle, real.timeline, earlier);
    run.ownWorkload = real.workload;
    run.end = real.measured;
    return run;
}

} // namespace

TimeRange ShownRun::timeOf(const Workload& workload, OperationId operation) const {
    const LaneId lane = workload.operations[operation].lane;
    const TimeRange drawn = index->timeline().operations[operation];
    return {warp->toPreview(lane, drawn.from), warp->toPreview(lane, drawn.to)};
}

const Segment* ShownRun::segmentAt(LaneId lane, Duration time) const {
    return index ? index->segmentAt(lane, warp->toDrawn(lane, time)) : nullptr;
}

std::vector<ShownRun> runsOf(const Results& results, std::span<const ShownRun> earlier) {
    std::vector<ShownRun> runs;
    if (!results.study)
        return runs;
    if (!results.study->drawsTimelines()) {
        const QString why = results.study->window() ? "Simulating a part of the run…" : "This run is too long to draw.";
        return {{.kind = RunKind::Baseline, .title = "Baseline", .absence = why},
                {.title = titleOf(results.scenario), .absence = why}};
    }
    if (results.study->recorded())
        runs.push_back(shownTimeline(RunKind::Recorded, "Recorded", results.study->recorded(), earlier));
    runs.push_back(shownSimulation(RunKind::Baseline, "Baseline", results.study->baselineRun(), earlier));
    const std::optional<Reference>& reference = results.reference;
    if (reference) {
        runs.push_back(shownSimulation(RunKind::Overlaid, titleOf(reference->scenario),
                                       reference->prediction->predicted, earlier));
        runs.back().end = reference->time();
        runs.back().isReference = true;
    }
    for (const Overlay& overlay : results.overlays)
        if (!reference || overlay.name != reference->scenario.name)
            runs.push_back(
                shownSimulation(RunKind::Overlaid, oneLine(overlay.name), overlay.prediction.predicted, earlier));
    runs.push_back(shownWhatIf(results, earlier));
    if (results.against.real)
        runs.push_back(shownRealRun(*results.against.real, *results.study, earlier));
    return runs;
}

const ShownRun& baselineOf(std::span<const ShownRun> runs) {
    return *std::ranges::find(runs, RunKind::Baseline, &ShownRun::kind);
}

Duration extentOf(const Study& study, std::span<const ShownRun> runs) {
    Duration extent = std::max(Duration(1), study.baselineRun().time);
    for (const ShownRun& run : runs)
        extent = std::max(extent, run.end);
    return extent;
}

} // namespace headroom
