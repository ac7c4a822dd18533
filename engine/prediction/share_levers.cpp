#include "engine/prediction/share_levers.h"

#include "engine/prediction/change_trials.h"
#include "engine/prediction/edit_kinds.h"
#include "engine/simulation/rewriting/imbalance.h"
#include "engine/simulation/rewriting/targets.h"
#include "engine/workload/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace headroom {
namespace {

/// Each change that is tried costs a lowering and a simulation.
constexpr std::size_t kManyOperations = 200'000;

bool suits(const Workload& workload, OperationId id, std::string_view kind) {
    const Operation& operation = workload.operations[id];
    if (kind == "merge-messages")
        return isSmallSend(operation);
    return kind == "remove-barrier" ? isBarrier(workload, id) : communicates(operation) && !isBarrier(workload, id);
}

/// Those with most time first, or in a schedule most calls.
std::vector<CallSite> sitesFor(const Workload& workload, std::string_view kind) {
    std::map<std::pair<ScopeId, NameId>, std::pair<double, OperationId>> byScope;
    for (OperationId id = 0; id < workload.operations.size(); ++id) {
        if (!suits(workload, id, kind))
            continue;
        const Operation& operation = workload.operations[id];
        const bool isTimed = !workload.recorded.empty();
        const bool isSameCall = isTimed && id > 0 && workload.recorded[id - 1] == workload.recorded[id];
        byScope.try_emplace({scopeOf(workload, id), operation.name}, 0, id).first->second.first +=
            isSameCall ? 0
            : isTimed  ? workload.recorded[id].length().count()
                       : 1;
    }
    std::map<std::string, std::pair<double, CallSite>> byPattern;
    for (const auto& [key, entry] : byScope)
        if (CallSite site = callSiteOf(workload, entry.second); site.pattern.starts_with("MPI_"))
            byPattern.try_emplace(site.pattern, 0, site).first->second.first += entry.first;
    std::vector<CallSite> sites;
    for (const auto& [pattern, entry] : byPattern)
        sites.push_back(entry.second);
    std::ranges::stable_sort(sites, std::greater(),
                             [&](const CallSite& site) { return byPattern[site.pattern].first; });
    return sites;
}

bool hasAny(const Workload& workload, std::string_view kind) {
    for (OperationId id = 0; id < workload.operations.size(); ++id)
        if (suits(workload, id, kind))
            return true;
    return false;
}

void addSites(std::vector<ShareChange>& changes, const Workload& workload, std::string_view kind, std::size_t most) {
    std::vector<CallSite> sites = sitesFor(workload, kind);
    if (sites.empty() && hasAny(workload, kind))
        changes.push_back(shareChangeOf(kind, std::string(kWholeProgram)));
    sites.resize(std::min(sites.size(), most));
    for (const CallSite& site : sites) {
        const bool isAmbiguous = std::ranges::count(sites, site.title, &CallSite::title) > 1;
        changes.push_back(
            {std::string(kind), site.pattern, shareChangeOf(kind, isAmbiguous ? site.pattern : site.title).title});
    }
}

} // namespace

std::string ShareChange::textAt(double share) const {
    // The end of a name such as "n=1" would be read as a share.
    const bool isPlain = pattern.find('=') == std::string::npos || pattern.ends_with('=');
    return share == 1 && isPlain ? pattern : fmt::format("{}={}", pattern, formatValue(share, Unit::Share));
}

std::optional<double> ShareChange::shareIn(const Edits& edits) const {
    std::optional<double> share;
    forEachShareEditKind([&](const auto& each) {
        for (const auto& edit : edits.*each.list)
            if (each.name == kind && edit.pattern == pattern)
                share = edit.share;
    });
    return share;
}

void ShareChange::setIn(Edits& edits, std::optional<double> share) const {
    forEachShareEditKind([&]<typename Edit>(const EditKind<Edit>& each) {
        if (each.name != kind)
            return;
        std::vector<Edit>& list = edits.*each.list;
        const auto found = std::ranges::find(list, pattern, &Edit::pattern);
        if (share && found != list.end())
            found->share = *share;
        else if (share)
            list.push_back({pattern, *share});
        else if (found != list.end())
            list.erase(found);
    });
}

ShareChange shareChangeOf(std::string_view kind, const std::string& pattern) {
    const bool isAll = pattern == kWholeProgram;
    std::string title = isAll ? "Merge small messages" : "Merge messages of " + pattern;
    if (kind == "balance")
        title = "Balance " + (isAll ? "all work" : pattern);
    else if (kind == "overlap")
        title = "Overlap " + (isAll ? "all calls" : pattern);
    else if (kind == "remove-barrier")
        title =
            isAll ? "Remove all barriers" : (pattern.starts_with("MPI_") ? "Remove " : "Remove barriers in ") + pattern;
    return {std::string(kind), pattern, title};
}

std::vector<ShareChange> shareChangesIn(const Edits& edits) {
    std::vector<ShareChange> changes;
    forEachShareEditKind([&](const auto& kind) {
        for (const auto& edit : edits.*kind.list)
            changes.push_back(shareChangeOf(kind.name, edit.pattern));
    });
    return changes;
}

std::vector<ShareChange> promisingChanges(const Workload& workload) {
    std::vector<ShareChange> changes;
    if (workload.profile || workload.allRanks() < 2)
        return changes;
    const std::size_t each = workload.operations.size() > kManyOperations ? 1 : 2;
    if (!workload.hasStreams() &&
        std::ranges::count(workload.operations, OperationKind::Compute, &Operation::kind) > 0) {
        for (const NameId name : mostUnevenRegions(workload, each))
            changes.push_back(shareChangeOf("balance", std::string(workload.names[name])));
        changes.push_back(shareChangeOf("balance", std::string(kWholeProgram)));
    }
    addSites(changes, workload, "overlap", each);
    addSites(changes, workload, "remove-barrier", each);
    if (hasAny(workload, "merge-messages"))
        changes.push_back(shareChangeOf("merge-messages", std::string(kWholeProgram)));
    return changes;
}

std::vector<ShareChange> changesThatGain(const Study& study, const Job& job) {
    std::vector<std::pair<double, ShareChange>> gains;
    const std::vector<ShareChange> tried = changesToTry(study);
    for (double done = 0; const ShareChange& change : tried) {
        job.report(change.title, done++ / static_cast<double>(tried.size()));
        Edits edits;
        change.setIn(edits, 1);
        const auto time = timeOfTrial(study, *study.planFor({}), edits, change.kind, study.baseline(), job.quiet());
        const double gain = time ? study.speedupOf(*time).value_or(1) : 1;
        // A named region says more than all work, which gains at least as much.
        if (gain >= kLeastGainOfChange)
            gains.emplace_back(change.kind == "balance" && change.pattern == kWholeProgram ? (1 + gain) / 2 : gain,
                               change);
    }
    std::ranges::stable_sort(gains, std::greater(), [](const auto& entry) { return entry.first; });
    std::vector<ShareChange> changes;
    for (const auto& [gain, change] : gains)
        if (std::ranges::count(changes, change.kind, &ShareChange::kind) == 0)
            changes.push_back(change);
    return changes;
}

std::vector<std::string> callPatternsOf(const Workload& workload, std::string_view kind) {
    std::vector<std::string> patterns{std::string(kWholeProgram)};
    for (const CallSite& site : sitesFor(workload, kind))
        for (const std::string& pattern : {site.pattern.substr(0, site.pattern.find('@')), site.pattern})
            if (std::ranges::count(patterns, pattern) == 0)
                patterns.push_back(pattern);
    return patterns;
}

Curve shareCurve(const Study& study, const Scenario& scenario, const ShareChange& change, const Job& job) {
    const Machine machine = study.machineFor(scenario);
    const int steps = study.workload().operations.size() > kManyOperations ? 4 : 10;
    // One that is only suggested is not worth gigabytes.
    const auto unchanged = change.shareIn(scenario.edits) ? nullptr : study.planFor(scenario.edits, job.quiet());
    const auto timeUnder = [&](const Edits& edits) -> std::optional<Duration> {
        if (unchanged)
            return timeOfTrial(study, *unchanged, edits, change.kind, machine, job.quiet());
        const Run run = simulate(*study.planFor(edits, job.quiet()), machine, {}, job.quiet());
        return run.deadlock ? std::nullopt : std::optional(run.time);
    };
    Curve curve;
    for (int step = 0; step <= steps; ++step) {
        const double share = static_cast<double>(step) / steps;
        job.report(change.title, static_cast<double>(step) / (steps + 1));
        Edits edits = scenario.edits;
        change.setIn(edits, step > 0 ? std::optional(share) : std::nullopt);
        const std::optional<Duration> time = timeUnder(edits);
        curve.points.push_back({share, time ? study.speedupOf(*time) : std::nullopt});
    }
    return curve;
}

} // namespace headroom
