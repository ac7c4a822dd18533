#include "engine/prediction/memory_share.h"

#include "engine/prediction/network_effects.h"

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

/// The ends of what is assumed: a sparse solver's share, and factors between the servers that are in use.
constexpr double kLargeShare = 0.6;
constexpr double kOtherNodes = 2.5;
constexpr double kOtherCpus = 1.4;
constexpr double kUnknownCpus = 1.65;

} // namespace

double assumedMemoryShare(const Workload& workload) {
    return workload.isRecorded() && !workload.hasStreams() ? describe(ParameterId::CpuMemoryShare).typical : 0;
}

ComputeOrigin computeOriginOf(const Workload& workload, const Machine& baseline, Rank ranks) {
    const double perNode = baseline[ParameterId::NodeRanks];
    const bool isReadAsMany =
        workload.isRecorded() && !workload.hasStreams() && workload.nodeOfRank.empty() && perNode == 1;
    const double sharers = isReadAsMany ? workload.ranks : std::clamp<double>(workload.ranks, 1, perNode);
    return {.ranks = ranks,
            .sharers = sharers,
            .isReadAsMany = isReadAsMany,
            .cores = baseline[ParameterId::CpuCores],
            .alone = supplyOf(baseline, 1),
            .shared = supplyOf(baseline, sharers)};
}

std::vector<ComputeDoubt> doubtsOfCompute(const MachineChanges& base, const Machine& baseline,
                                          const MachineChanges& changes, const Machine& machine) {
    using enum ParameterId;
    std::vector<ComputeDoubt> doubts;
    const auto add = [&](const Machine& one, const Machine& other, std::string_view cause, std::string_view remedy) {
        const auto [least, most] = std::minmax(
            {machine.computeSpeed() / one.computeSpeed(), machine.computeSpeed() / other.computeSpeed(), 1.0});
        if (least < most && std::isfinite(most))
            doubts.push_back({least, most, cause, remedy, one.computeSpeed() < other.computeSpeed()});
    };
    if (!base.find(CpuMemoryShare) && !changes.find(CpuMemoryShare) && machine[CpuMemoryShare] > 0)
        add(machine.with(CpuMemoryShare, 0), machine.with(CpuMemoryShare, kLargeShare),
            "compute's memory share, which is assumed",
            "Fit it from a recording with another number of ranks to a node, or set cpu.memory_share.");
    if (!base.find(CpuMemoryBandwidth) && machine[CpuMemoryShare] > 0) {
        const auto recordedWith = [&](double factor) {
            const Machine node = baseline.with(CpuMemoryBandwidth, factor * baseline[CpuMemoryBandwidth]);
            ComputeOrigin origin = machine.computeOrigin();
            origin.shared = supplyOf(node, origin.sharers);
            const bool keepsNode = !changes.setsOutright(CpuMemoryBandwidth);
            Machine other = machine.with(CpuMemoryBandwidth, (keepsNode ? factor : 1) * machine[CpuMemoryBandwidth]);
            other.setComputeOrigin(origin);
            return other;
        };
        add(recordedWith(1 / kOtherNodes), recordedWith(kOtherNodes), "the recording's node, which is assumed",
            "Give its CPUs as the baseline.");
    }
    if (const auto clock = changes.find(CpuClock);
        clock && !clock->relative && !changes.preset.empty() && base.find(CpuClock) != clock) {
        const double factor = base.find(CpuClock) ? kOtherCpus : kUnknownCpus;
        add(machine.with(CpuClock, machine[CpuClock] / factor), machine.with(CpuClock, machine[CpuClock] * factor),
            "the work that the other CPU does in a cycle",
            "Time one rank on both CPUs, and put what the clock does not explain into cpu.speed.");
    }
    return doubts;
}

std::optional<std::string> whyNodeHasNoEffect(ParameterId parameter, const Machine& machine) {
    using enum ParameterId;
    const double sharers = sharersOn(machine);
    if (parameter == CpuCores)
        return reasonUnless(machine[CpuCores] > 0 && sharers > machine[CpuCores], "Each rank has a core of its own.");
    if (parameter == CpuMemoryShare)
        return reasonUnless(machine.with(parameter, 0).computeSpeed() != machine.with(parameter, 1).computeSpeed(),
                            "It acts where a rank gets other memory bandwidth or another clock than in the baseline.");
    if (parameter == CpuSpeed || parameter == CpuClock)
        return std::nullopt;
    if (machine[CpuMemoryShare] == 0)
        return "No compute waits for memory. Set cpu.memory_share.";
    const bool isSaturated = sharers * machine[CpuCoreBandwidth] > machine[CpuMemoryBandwidth];
    return parameter == CpuMemoryBandwidth
               ? reasonUnless(isSaturated, "The ranks of a node are too few to use its memory bandwidth.")
               : reasonUnless(!isSaturated, "The node's memory bandwidth limits its ranks.");
}

} // namespace headroom
