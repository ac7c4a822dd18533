// Why a parameter cannot affect a study.

#include "engine/prediction/memory_share.h"
#include "engine/prediction/network_effects.h"
#include "engine/prediction/study.h"
#include "engine/simulation/loops/loop_costs.h"
#include "engine/simulation/placement.h"
#include "engine/simulation/plan.h"

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

std::optional<std::string> whyLinkHasNoEffect(Link link, const Plan& plan, const Machine& machine) {
    if (rankOrderOf(machine) == RankOrder::File)
        return std::nullopt;
    const Workload& workload = plan.seated();
    const double ranksPerNode = machine[ParameterId::NodeRanks];
    const bool isAsRecorded = workload.isRecorded() && keepsRecordedPlacement(workload, machine);
    const bool hasNodes = ranksPerNode > 1 || workload.isRecorded();
    if (link == Link::Network) {
        if (isAsRecorded ? !plan.contents.betweenNodes : hasNodes && ranksPerNode >= workload.allRanks())
            return "No message leaves its node.";
    } else if (ranksPerNode == 1 && !(hasNodes && plan.contents.selfSends)) {
        return "Each rank has a node of its own.";
    } else if (isAsRecorded && !plan.contents.insideNodes) {
        return "No message stays inside a node.";
    }
    return std::nullopt;
}

std::optional<std::string> whyNicsHaveNoEffect(const PlanContents& contents, const Machine& machine) {
    if (topologyOf(machine) == TopologyKind::Rail)
        return "On rails, every rank has a NIC of its own.";
    if (const auto& wiring = machine.files().wiring;
        topologyOf(machine) == TopologyKind::File && wiring && !wiring->assumesTrunks)
        return "The list of links gives each node's NICs.";
    return reasonUnless(machine[ParameterId::NodeRanks] > 1 || rankOrderOf(machine) == RankOrder::File ||
                            contents.nics > 1,
                        "A rank with a node of its own uses one NIC.");
}

std::optional<std::string> whyMessagesAreUnaffected(ParameterId parameter, const Plan& plan, const Machine& machine) {
    using enum ParameterId;
    const PlanContents& contents = plan.contents;
    // These also decide how a node's ports and memory are shared.
    if (parameter == NetworkScheduling || (parameter == NetworkChunk && sharesFairly(machine)))
        return std::nullopt;
    if (shapesNetwork(parameter)) {
        const auto reason = whyLinkHasNoEffect(Link::Network, plan, machine);
        return reason ? reason : whyShapeHasNoEffect(parameter, plan.seated().allRanks(), machine);
    }
    if (parameter == NodeRanks && rankOrderOf(machine) == RankOrder::File)
        return "The host file places the ranks.";
    if (parameter == NodeRanks)
        return reasonUnless(plan.seated().allRanks() > 1 || !plan.workload->isRecorded(),
                            "This workload has one rank.");
    if ((parameter == NetworkProgress || parameter == NetworkHandshake) &&
        machine[NetworkEagerLimit] >= contents.allEagerLimit)
        return "No message is above the eager limit.";
    if (parameter == NetworkEagerLimit || parameter == NetworkProgress || parameter == NetworkSpread ||
        parameter == NetworkDelay)
        return std::nullopt;
    if (parameter == NetworkSendBuffer && std::isinf(machine[NetworkSendBuffer]))
        return "Every eager send is buffered.";
    if (parameter == NetworkLock)
        return reasonUnless(contents.threadsSend, "No rank sends from several threads.");
    if (parameter == CollectiveLibrary)
        return reasonUnless(!plan.workload->collectives.empty() || plan.workload->played,
                            "This workload has no collectives.");
    if ((parameter == NetworkHandshake || parameter == NodeMemoryRate) && !sharesFairly(machine))
        return "It acts only under network.scheduling=fair.";

    const Parameter& described = describe(parameter);
    const bool isNetwork = parameter == NodeNics || described.name.starts_with("network.");
    if (auto reason = whyLinkHasNoEffect(isNetwork ? Link::Network : Link::Node, plan, machine))
        return reason;
    if (parameter == NodeNics)
        return whyNicsHaveNoEffect(contents, machine);
    const bool isPerByte = described.unit == Unit::Bandwidth || described.unit == Unit::TimePerByte;
    return reasonUnless(contents.payloads || !isPerByte, "No message is longer than one byte.");
}

std::optional<std::string> whyRecordedWorkIsUnaffected(ParameterId parameter, const Plan& plan) {
    using enum ParameterId;
    const PlanContents& contents = plan.contents;
    if (!contents.kernels && !contents.copies && !contents.exchanges && !plan.workload->played)
        return "This workload has no GPU work.";
    if (describe(parameter).group == Subsystem::Transfer && !contents.copies)
        return "This workload copies nothing between host and GPU.";
    if (describe(parameter).group == Subsystem::Transfer || parameter == GpuLaunchLatency || parameter == GpuGap)
        return std::nullopt;
    if (!contents.kernels)
        return "This workload has no kernels.";
    if (parameter != GpuBandwidth && std::ranges::all_of(plan.workload->deviceWork, &DeviceWork::isFromSizes))
        return "The kernels are described by the bytes that they move.";
    return std::nullopt;
}

std::optional<std::string> whyDeviceHasNoEffect(ParameterId parameter, const Plan& plan, const LoopTable* loops,
                                                const Machine& machine) {
    if (parameter == ParameterId::TransferPageable)
        return reasonUnless(std::ranges::any_of(plan.workload->deviceWork, &DeviceWork::isPageable),
                            "This workload copies no pageable memory.");
    const bool isForLoops = actsOnlyOnLoops(parameter);
    if (loops == nullptr)
        return isForLoops && (describe(parameter).group == Subsystem::Fpga || plan.workload->hasStreams())
                   ? "This acts on the loops of a loop table, and there is none."
                   : whyRecordedWorkIsUnaffected(parameter, plan);
    if (!isForLoops && !whyRecordedWorkIsUnaffected(parameter, plan))
        return std::nullopt;
    return whyLoopsAreUnaffected(parameter, *loops, machine);
}

} // namespace

std::optional<std::string> Study::whyNoEffect(ParameterId parameter, const Machine& machine, const Edits& edits) const {
    using enum ParameterId;
    const PlanContents& contents = plan_->contents;
    if (studied_->profile && (parameter == CollectiveCombine || parameter == NetworkPoll ||
                              describe(parameter).group == Subsystem::Network ||
                              describe(parameter).group == Subsystem::Node || shapesNetwork(parameter)))
        return "A profile keeps its time in MPI. This acts only on its tuning.";
    if (describe(parameter).group == Subsystem::Cpu)
        return contents.computes ? whyNodeHasNoEffect(parameter, machine) : "This workload has no compute.";
    if (parameter == CollectiveCombine)
        return reasonUnless(contents.combines, "This workload has no reductions.");
    if (parameter == NetworkPoll)
        return reasonUnless(contents.polls, "This workload has no loop that polls while it works.");
    if (describe(parameter).isArithmeticFactor() && contents.kernels && edits.classes.empty())
        return reasonUnless(kernelMix_.shareOf(parameter) > 0, "No kernel does arithmetic of this kind.");
    if (const auto group = describe(parameter).group;
        group == Subsystem::Gpu || group == Subsystem::Fpga || group == Subsystem::Transfer)
        return whyDeviceHasNoEffect(parameter, *plan_, loopsUnder(edits).get(), machine);
    if (contents.exchanges) {
        const bool isInsideNode = machine[NodeRanks] > 1 && studied_->isRecorded();
        if (parameter == (isInsideNode ? NodeBandwidth : NetworkBandwidth) ||
            parameter == (isInsideNode ? NodeLatency : NetworkLatency) || (parameter == NodeRanks && window_))
            return std::nullopt;
        if (!contents.messages)
            return "Transfers between GPUs with no known peers follow only their link's bandwidth and latency.";
    }
    if (!contents.messages && setup_.window && whole_->facts.messages + whole_->facts.collectives > 0)
        return "No message lies wholly inside the studied window. Widen it.";
    if (!contents.messages)
        return "This workload sends no messages.";
    return whyMessagesAreUnaffected(parameter, *plan_, machine);
}

} // namespace headroom
