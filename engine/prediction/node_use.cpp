#include "engine/prediction/node_use.h"

#include "engine/prediction/preset_edits.h"

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

using enum ParameterId;

/// A message in shared memory is read once and written once.
constexpr double kPassesOfCopy = 2;

bool states(const MachineChanges& changes, Subsystem part) {
    return std::ranges::any_of(changes.settings,
                               [part](const Setting& each) { return describe(each.parameter).group == part; });
}

bool givesCpuNode(const MachineChanges& changes) {
    return changes.setsOutright(CpuCores) && changes.setsOutright(CpuMemoryBandwidth);
}

bool joinsGpus(const MachineChanges& changes) {
    return changes.setsOutright(NodeBandwidth) && std::isinf(changes.find(NodeMemoryRate).value_or(Amount{}).value);
}

/// The preset or the file that gave the changes their link between GPUs.
std::optional<MachineChanges> gpuLinkIn(const MachineChanges& changes) {
    if (!changes.find(NodeBandwidth))
        return std::nullopt;
    const auto isNamed = [named = presetsOf(changes)](const Preset& preset) {
        return std::ranges::count(named, preset.name, &Preset::name) > 0;
    };
    std::optional<MachineChanges> link;
    for (const Preset& preset : allPresets()) {
        if (!joinsGpus(preset.changes))
            continue;
        // A file that was written out has the values without the name.
        if (joinsGpus(changes) && preset.changes.find(NodeBandwidth) == changes.find(NodeBandwidth))
            return preset.changes;
        if (isNamed(preset))
            link = preset.changes;
    }
    for (const TitledSettings& origin : changes.origins)
        if (const MachineChanges file{.settings = origin.settings}; joinsGpus(file) && states(file, Subsystem::Gpu))
            link = file;
    return link;
}

/// What several presets together say of a node.
struct StatedNode {
    bool isWhole = false;
    std::optional<std::uint32_t> gpus;

    void add(const Preset& preset) {
        gpus = preset.capacity.gpus > 0U || !gpus ? preset.capacity.gpus : gpus;
        isWhole |= preset.capacity.gpus || preset.cost != NodeCost();
    }
};

void addSharedMemory(MachineChanges& changes, const Machine& baseline) {
    const double copyRate = changes.applyTo(baseline)[CpuCoreBandwidth] / kPassesOfCopy;
    for (const ParameterId id : {NodeBandwidth, NodeLatency, NodeOverhead, NodeGap, NodeByteOverhead})
        if (!changes.find(id))
            changes.setBySize(id, {{0, id == NodeBandwidth ? copyRate : describe(id).fallback}});
    if (!changes.find(NodeMemoryRate))
        changes.set({NodeMemoryRate, {sharedMemoryRate(changes.applyTo(baseline))}});
}

} // namespace

bool needsGpus(const Workload& workload) {
    return workload.hasStreams() || workload.parallelWork;
}

bool offloadsLoops(const Workload& workload, const Edits& edits) {
    return (workload.loops.table || edits.loops.table) && !needsGpus(workload);
}

void dropAssumedDevices(MachineChanges& changes, const MachineChanges& base, std::optional<std::uint32_t> gpus) {
    if (!states(changes, Subsystem::Gpu) && (gpus ? *gpus == 0 : !states(base, Subsystem::Gpu)))
        changes.set({GpuMemory, {0}});
    if (!states(changes, Subsystem::Fpga) && !states(base, Subsystem::Fpga))
        changes.set({FpgaMemory, {0}});
}

void seatOnGpus(MachineChanges& changes, std::uint32_t gpus) {
    const double stated = changes.setsOutright(NodeRanks) ? changes.find(NodeRanks)->value : gpus;
    changes.set({NodeRanks, {std::min<double>(gpus, stated)}});
}

void giveDevicesOfNode(Scenario& scenario, std::span<const Preset> chosen, const Workload& workload,
                       const MachineChanges& base) {
    StatedNode node;
    for (const Preset& preset : chosen)
        node.add(preset);
    const bool offloads = offloadsLoops(workload, scenario.edits);
    if (node.gpus > 0U && (offloads || needsGpus(workload)))
        seatOnGpus(scenario.machine, *node.gpus);
    if (node.isWhole && offloads)
        dropAssumedDevices(scenario.machine, base, node.gpus);
}

MachineChanges withDevicesOfNode(const Study& study, const Scenario& scenario) {
    MachineChanges changes = scenario.machine;
    if (!offloadsLoops(*study.whole(), scenario.edits))
        return changes;
    StatedNode node;
    for (const Preset* preset : presetsOf(changes))
        node.add(*preset);
    if (node.isWhole)
        dropAssumedDevices(changes, study.setup().base, node.gpus);
    return changes;
}

double sharedMemoryRate(const Machine& machine) {
    const double rate = machine[CpuMemoryBandwidth] / kPassesOfCopy / machine[NodeBandwidth];
    return rate > 1 ? rate : 1;
}

MachineChanges changesFor(const Study& study, const Scenario& scenario) {
    MachineChanges changes = withDevicesOfNode(study, scenario);
    const std::optional<MachineChanges> link = gpuLinkIn(changes);
    if (!link && !givesCpuNode(changes))
        return changes;
    const Workload& whole = *study.whole();
    const bool isOnGpus = needsGpus(whole);
    if (link && (isOnGpus || study.loopsUnder(scenario.edits)) && changes.find(CpuCores) &&
        changes.find(NodeRanks) == changes.find(CpuCores) && link->find(NodeRanks))
        changes.set({NodeRanks, *link->find(NodeRanks)});
    if (isOnGpus)
        return changes;
    // A schedule does not tell where its buffers are, so it takes the link that it is given.
    const MachineChanges& base = study.setup().base;
    if (link && (whole.isRecorded() || study.setup().pattern) && base.find(NodeBandwidth) != link->find(NodeBandwidth))
        for (const ParameterId id : {NodeBandwidth, NodeLatency, NodeMemoryRate})
            if (changes.find(id) == link->find(id))
                changes.reset(id);
    // The recording's own node has shown what its shared memory does.
    const bool isRecordedNode = changes.find(CpuCores) == base.find(CpuCores) &&
                                changes.find(CpuMemoryBandwidth) == base.find(CpuMemoryBandwidth);
    if (givesCpuNode(changes) && !isRecordedNode)
        addSharedMemory(changes, study.baseline());
    return changes;
}

} // namespace headroom
