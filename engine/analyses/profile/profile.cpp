#include "engine/analyses/profile/profile.h"

#include "engine/analyses/profile/remedy.h"
#include "engine/prediction/delays/culprits.h"
#include "engine/workload/folded_ranks.h"

namespace headroom {
namespace {

using Waits = std::vector<std::vector<Wait>>;

bool changesNothing(const Study& study, const Scenario& scenario) {
    return scenario.edits == Edits{} && study.machineFor(scenario) == study.baseline();
}

/// Each path's own time and waiting.
std::vector<PathProfile> timePaths(const CallPaths& paths, const Timeline& timeline, const Tracks& tracks,
                                   const Waits& waits) {
    std::vector<PathProfile> calls(paths.size());
    std::vector<Duration> longest(paths.size());
    const auto spend = [&](PathId path, OperationId operation, Duration time, Rank copies) -> CallTimes& {
        if (time > longest[path]) {
            longest[path] = time;
            calls[path].example = operation;
        }
        calls[path].own.time += copies * time;
        return calls[path].own;
    };
    const Workload& workload = paths.workload();
    for (LaneId lane = 0; lane < timeline.lanes.size(); ++lane) {
        const Rank copies = copiesOf(workload, workload.lanes[lane].rank);
        for (const Segment& segment : timeline.lanes[lane])
            if (!isWaiting(segment.activity))
                spend(paths.pathOf(segment.operation), segment.operation, segment.time.length(), copies);
    }
    for (TrackId track = 0; track < tracks.size(); ++track) {
        const Rank copies = copiesOf(workload, tracks[track].rank);
        for (const Wait& wait : waits[track])
            if (!wait.isHandOver)
                spend(paths.pathOf(wait), wait.operation, wait.length, copies).waiting += copies * wait.length;
    }
    return calls;
}

std::vector<PathProfile> timePaths(const CallPaths& paths, const Timeline& timeline, const Job& job) {
    const Tracks tracks(paths.workload(), timeline);
    return timePaths(paths, timeline, tracks, findWaits(paths.workload(), timeline, tracks, job));
}

void sumUp(const CallPaths& paths, std::vector<PathProfile>& calls) {
    std::vector<Duration> largest;
    for (PathProfile& call : calls) {
        call.total = call.own;
        largest.push_back(call.own.time);
    }
    for (PathId path = paths.size() - 1; path > 0; --path) {
        const PathId parent = paths[path].parent;
        for (const auto part : {&CallTimes::time, &CallTimes::waiting, &CallTimes::critical, &CallTimes::change})
            calls[parent].total.*part += calls[path].total.*part;
        if (calls[path].example != kNoOperation &&
            (calls[parent].example == kNoOperation || calls[path].total.time > largest[parent])) {
            largest[parent] = calls[path].total.time;
            calls[parent].example = calls[path].example;
        }
    }
}

} // namespace

ProfileBasis::ProfileBasis(std::shared_ptr<const Study> studied, const Job& job)
    : study(std::move(studied)), paths(study->workload()), culprits(culpritsOf(paths)),
      baseline(study->predict({}, {.detail = Detail::Timeline}, job).predicted.timeline), reference(study->recorded()),
      baselineTimes(paths.size()), callees(paths.size()) {
    if (!reference)
        reference = study->window() ? std::make_shared<const Timeline>(recordedTimeline(study->workload())) : baseline;
    std::vector<PathProfile> calls(paths.size());
    if (baseline) {
        calls = timePaths(paths, *baseline, job);
        std::ranges::transform(calls, baselineTimes.begin(), [](const PathProfile& call) { return call.own.time; });
    }
    if (reference) {
        std::optional<Duration> ideal = idealTime(*study, {}, job);
        // A GPU's replay has errors that are not the network's, such as its mean launch latency.
        if (ideal && baseline && baseline->end > Duration::zero() && study->workload().hasStreams())
            *ideal *= reference->end / baseline->end;
        referenceEfficiency = efficiencyOf(study->workload(), *reference, ideal);
    }
    if (reference != baseline)
        calls = timePaths(paths, *reference, job);
    sumUp(paths, calls);

    std::vector<bool> ran(paths.size());
    ran[paths.pathOf(Wait{.state = WaitState::End})] = true;
    ran[paths.pathOf(Wait{.state = WaitState::Host})] = study->workload().hasStreams();
    for (OperationId id = 0; id < study->workload().operations.size(); ++id)
        ran[paths.pathOf(id)] = true;
    for (PathId path = paths.size() - 1; path > 0; --path) {
        if (ran[path]) {
            ran[paths[path].parent] = true;
            callees[paths[path].parent].push_back(path);
        }
    }
    for (std::vector<PathId>& inner : callees)
        std::ranges::sort(inner, {}, [&](PathId path) { return std::pair(-calls[path].total.time, path); });
}

Profile profileOf(std::shared_ptr<const ProfileBasis> basis, const Scenario& scenario, const Run& predicted,
                  const Job& job) {
    Profile profile{.basis = std::move(basis)};
    profile.isWhatIf = !changesNothing(*profile.basis->study, scenario);
    const Timeline& timeline = profile.isWhatIf ? *predicted.timeline : *profile.basis->reference;
    const CallPaths& paths = profile.paths();
    const Tracks tracks(profile.workload(), timeline);
    const Waits waits = findWaits(profile.workload(), timeline, tracks, job);
    profile.time = timeline.end;
    profile.calls = timePaths(paths, timeline, tracks, waits);
    // Only a simulation knows its critical path.
    for (const PathStep& step : predicted.timeline->criticalPath)
        profile.calls[paths.pathOf(step.operation)].own.critical += step.time.length();
    for (PathId path = 0; path < paths.size() && profile.hasChanges(); ++path)
        profile.calls[path].own.change = profile.calls[path].own.time - profile.basis->baselineTimes[path];
    sumUp(paths, profile.calls);
    profile.delays = traceDelays(paths, profile.basis->culprits, tracks, waits, job);
    return profile;
}

void completeProfile(Profile& profile, std::span<const Scenario> scenarios, std::size_t active, const Run& predicted,
                     std::span<const ScenarioEfficiency> known, const Job& job) {
    const Study& study = *profile.basis->study;
    profile.efficiency = profile.basis->referenceEfficiency.value_or(Efficiency());
    for (const Scenario& scenario : scenarios) {
        if (changesNothing(study, scenario))
            continue;
        const bool isActive = &scenario == &scenarios[active];
        if (const auto same = std::ranges::find(known, scenario, &ScenarioEfficiency::scenario); same != known.end()) {
            profile.scenarios.push_back(*same);
        } else {
            const Run run = isActive ? predicted : study.predict(scenario, {.detail = Detail::Timeline}, job).predicted;
            profile.scenarios.push_back({scenario, std::nullopt, run.time});
            if (!run.deadlock)
                profile.scenarios.back().efficiency =
                    efficiencyOf(study.workload(), *run.timeline, idealTime(study, scenario, job));
        }
        if (isActive)
            profile.efficiency = profile.scenarios.back().efficiency.value_or(Efficiency());
    }
    profile.remedy = findRemedy(profile, scenarios[active], predicted.time, job);
}

} // namespace headroom
