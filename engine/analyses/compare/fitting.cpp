#include "engine/analyses/compare/fitting.h"

#include "engine/prediction/node_use.h"
#include "engine/simulation/seating.h"
#include "engine/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace headroom {
namespace {

using enum ParameterId;

MachineChanges adapted(MachineChanges changes, const NodeCapacity& capacity, const Workload& workload,
                       const Edits& edits, const MachineChanges& base) {
    const bool offloads = offloadsLoops(workload, edits);
    if (capacity.gpus == 0U)
        changes.set({GpuMemory, {0}});
    else if (capacity.gpus && (offloads || needsGpus(workload)))
        seatOnGpus(changes, *capacity.gpus);
    if (offloads)
        dropAssumedDevices(changes, base, capacity.gpus);
    return changes;
}

MachineChanges changedSince(MachineChanges now, const MachineChanges& origin) {
    now.preset = now.preset == origin.preset ? "" : now.preset;
    std::erase_if(now.settings, [&](const Setting& each) { return origin.find(each.parameter) == each.amount; });
    std::erase_if(now.ranges, [&](const auto& each) {
        return origin.ranges.contains(each.first) && origin.ranges.at(each.first) == each.second;
    });
    std::erase_if(now.origins,
                  [&](const TitledSettings& each) { return std::ranges::count(origin.origins, each) > 0; });
    now.files = now.files == origin.files ? NetworkFiles() : now.files;
    now.profile = now.profile == origin.profile ? SharedProfile() : now.profile;
    return now;
}

/// What is copied to or from a GPU in one piece must fit it.
double largestCopy(const Workload& workload) {
    double largest = 0;
    for (const Operation& operation : workload.operations)
        if (operation.kind == OperationKind::Copy)
            largest = std::max<double>(largest, workload.deviceWork[operation.partner].bytes);
    return largest;
}

} // namespace

MachineChanges sharedChanges(const Scenario& whatIf, const Workload& open,
                             std::span<const CandidateMachine> candidates) {
    MachineChanges shared = whatIf.machine;
    for (const CandidateMachine& candidate : candidates) {
        const std::string& origin = candidate.changes.preset;
        if (candidate.name != whatIf.name && (origin.empty() || origin != whatIf.machine.preset))
            continue;
        MachineChanges since = changedSince(changedSince(whatIf.machine, candidate.changes),
                                            adapted(candidate.changes, candidate.capacity, open, whatIf.edits, {}));
        std::erase_if(since.origins, [&](const TitledSettings& each) { return each.title == candidate.name; });
        if (since.settings.size() <= shared.settings.size())
            shared = since;
    }
    return shared;
}

Scenario scenarioOn(const CandidateMachine& candidate, const MachineChanges& shared, const MixProgram& program) {
    const Workload& workload = *program.workload.shared;
    const Edits& edits = program.scenarios[program.activeScenario].edits;
    MachineChanges changes = adapted(candidate.changes, candidate.capacity, workload, edits, program.setup.base);
    changes.origins = {{candidate.name, changes.settings}};
    changes.merge(shared);
    if (!shared.preset.empty() && !candidate.changes.preset.empty())
        changes.preset = candidate.changes.preset + " + " + shared.preset;
    return {.name = candidate.name,
            .machine = adapted(std::move(changes), candidate.capacity, workload, edits, program.setup.base),
            .edits = edits};
}

void showCandidate(MixProgram& program, const CandidateMachine& candidate, const MachineChanges& shared) {
    Scenario shown = scenarioOn(candidate, shared, program);
    std::vector<Scenario>& scenarios = program.scenarios;
    program.activeScenario = std::ranges::find(scenarios, shown.name, &Scenario::name) - scenarios.begin();
    scenarios.resize(std::max(scenarios.size(), program.activeScenario + 1));
    shown.against = scenarios[program.activeScenario].against;
    scenarios[program.activeScenario] = std::move(shown);
}

std::uint32_t nodesUsed(const Workload& workload, const Machine& machine) {
    if (workload.allRanks() > workload.ranks)
        return static_cast<std::uint32_t>(std::ceil(workload.allRanks() / machine[NodeRanks]));
    const std::vector<NodeId> seats = seatRanks(workload, machine);
    return std::max<std::uint32_t>(static_cast<std::uint32_t>(std::set(seats.begin(), seats.end()).size()), 1);
}

std::optional<std::string> whyUnfit(const Workload& workload, const Machine& machine, const NodeCapacity& capacity,
                                    std::optional<double> memory) {
    if (needsGpus(workload)) {
        if (machine[GpuMemory] == 0)
            return "it has no GPU";
        if (const double needed = std::max(memory.value_or(0), largestCopy(workload)); needed > machine[GpuMemory])
            return fmt::format("its GPUs have {} of memory, and a rank needs {}",
                               formatValue(machine[GpuMemory], Unit::Size), formatValue(needed, Unit::Size));
    } else if (memory && capacity.memory) {
        if (const double needed = *memory * std::min<double>(machine[NodeRanks], workload.allRanks());
            needed > *capacity.memory)
            return fmt::format("its nodes have {} of memory, and their ranks need {}",
                               formatValue(*capacity.memory, Unit::Size), formatValue(needed, Unit::Size));
    }
    if (const std::uint32_t nodes = nodesUsed(workload, machine); capacity.nodes && nodes > *capacity.nodes)
        return fmt::format("it has {}, and the run needs {}", counted(*capacity.nodes, "node"), nodes);
    return std::nullopt;
}

std::optional<std::string> memoryCaution(const Workload& workload, const Machine& machine, const Machine& baseline,
                                         std::optional<double> memory) {
    if (memory || !needsGpus(workload) || machine[GpuMemory] >= 0.9 * baseline[GpuMemory])
        return std::nullopt;
    return fmt::format("Its GPUs have {} of memory, and those of the baseline {}. The trace does not tell how much a "
                       "rank needs, so give the program's memory.",
                       formatValue(machine[GpuMemory], Unit::Size), formatValue(baseline[GpuMemory], Unit::Size));
}

} // namespace headroom
