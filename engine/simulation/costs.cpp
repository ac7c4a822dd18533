#include "engine/simulation/costs.h"

#include "engine/simulation/loops/loop_plan.h"

namespace headroom {

Prices::Prices(const Machine& machine, const LoopPlan* loops, std::span<const CostClass> classes)
    : rangeStarts(machine.rangeStarts()) {
    using enum ParameterId;
    byKind.resize(static_cast<std::size_t>(LinkCosts(Link::Node, rangeStarts.size() - 1).apply(CostKind::Port)) + 1);
    const auto set = [&](CostKind kind, double fixed, double slope) {
        // Sharing divides times by slopes, which overflows for a rate that is all but infinite.
        constexpr double kLeastSlope = 1e-100;
        byKind[static_cast<std::size_t>(kind)] = {fixed, slope < kLeastSlope ? 0 : slope};
    };
    set(CostKind::Compute, 0, 1 / machine.computeSpeed());
    set(CostKind::Unmodelled, 0, 1);
    set(CostKind::Combine, 0, machine[CollectiveCombine]);
    set(CostKind::Poll, 0, machine[NetworkPoll]);
    set(CostKind::KernelLatency, 0, machine[GpuKernelLatency] / machine[GpuSpeed]);
    set(CostKind::DeviceMemory, 0, 1 / machine[GpuBandwidth]);
    const double matrix = 1 / (machine[GpuSpeed] * machine[GpuMatrixRate]);
    set(CostKind::MatrixWork, 0, matrix);
    set(CostKind::Bf16Products, 0, matrix / machine[GpuBf16Rate]);
    set(CostKind::Tf32Products, 0, matrix / machine[GpuTf32Rate]);
    set(CostKind::Fp8Products, 0, matrix / machine[GpuFp8Rate]);
    set(CostKind::Int8Products, 0, matrix / machine[GpuInt8Rate]);
    set(CostKind::Fp4Products, 0, matrix / machine[GpuFp4Rate]);
    const double vector = 1 / (machine[GpuSpeed] * machine[GpuVectorRate]);
    set(CostKind::VectorWork, 0, vector);
    set(CostKind::Fp32Products, 0, vector / machine[GpuFp32Rate]);
    set(CostKind::Fp64Products, 0, vector / machine[GpuFp64Rate]);
    set(CostKind::Fp64Work, 0, vector / machine[GpuFp64VectorRate]);
    set(CostKind::Instructions, 0, vector / machine[GpuIssueRate]);
    set(CostKind::Launch, 0, machine[GpuLaunchLatency]);
    set(CostKind::StreamGap, 0, machine[GpuGap]);
    set(CostKind::Spread, machine[NetworkDelay], machine[NetworkSpread]);
    const double perSwitch = topologyOf(machine) == TopologyKind::Crossbar ? 0 : machine[NetworkSwitchLatency];
    const double exposed = 1 - machine[TransferHidden];

    for (std::size_t range = 0; range < rangeStarts.size(); ++range) {
        const auto value = [&](ParameterId id) { return machine.at(id, rangeStarts[range]); };
        const LinkCosts network(Link::Network, range);
        set(network.apply(CostKind::Overhead), value(NetworkOverhead), value(NetworkByteOverhead));
        set(network.apply(CostKind::Sending), value(NetworkOverhead) + value(NetworkTail),
            value(NetworkByteOverhead) + value(NetworkByteTail));
        set(network.apply(CostKind::Latency), value(NetworkLatency), perSwitch);
        set(network.apply(CostKind::Wire), 0, 1 / value(NetworkBandwidth));
        set(network.apply(CostKind::Port), value(NetworkGap), 1 / value(NetworkBandwidth));
        set(network.apply(CostKind::Rounds), 0, value(NetworkLatency));
        set(network.apply(CostKind::CopyLatency), 0, exposed * value(TransferLatency));
        set(network.apply(CostKind::CopyBytes), 0, exposed / value(TransferBandwidth));
        set(network.apply(CostKind::PageableBytes), 0,
            exposed / std::min(value(TransferBandwidth), machine[TransferPageable]));

        const double perByte = 1 / value(NetworkBandwidth);
        const std::array wires{std::pair{LinkClass::Port, perByte},
                               std::pair{LinkClass::Local, perByte / machine[NetworkLocalRate]},
                               std::pair{LinkClass::Global, perByte / machine[NetworkGlobalRate]}};
        for (const auto& [from, before] : wires) {
            set(network.apply(wireKind(from)), 0, before);
            // The head cuts through, but the tail cannot leave before it has come.
            for (const auto& [to, after] : wires)
                set(network.apply(hopKind(from, to)), perSwitch + (from == LinkClass::Port ? value(NetworkLatency) : 0),
                    std::max(before - after, 0.0));
        }
        set(network.apply(CostKind::FirstWiredHop), perSwitch + value(NetworkLatency), perByte);
        set(network.apply(CostKind::WiredHop), perSwitch, perByte);
        set(network.apply(CostKind::Forward), value(NodeLatency), std::max(1 / value(NodeBandwidth) - perByte, 0.0));

        const LinkCosts node(Link::Node, range);
        set(node.apply(CostKind::Overhead), value(NodeOverhead), value(NodeByteOverhead));
        set(node.apply(CostKind::Sending), value(NodeOverhead), value(NodeByteOverhead));
        set(node.apply(CostKind::Latency), value(NodeLatency), 0);
        set(node.apply(CostKind::Rounds), 0, value(NodeLatency));
        set(node.apply(CostKind::Wire), 0, 1 / value(NodeBandwidth));
        set(node.apply(CostKind::Port), value(NodeGap), 1 / value(NodeBandwidth));
        set(node.apply(CostKind::Memory), 0, 1 / (value(NodeBandwidth) * machine[NodeMemoryRate]));
    }
    for (const CostClass& costClass : classes)
        addClass(costClass, machine.computeSpeed());
    firstLoopKind = static_cast<std::uint32_t>(byKind.size());
    if (loops == nullptr)
        return;
    // Held by name, as another thread may drop the plan's own pointer to it.
    const auto priced = loops->pricedFor(machine);
    for (const double slope : priced->slopes)
        byKind.push_back({0, slope});
}

void Prices::addClass(const CostClass& costClass, double cpuSpeed) {
    for (std::size_t range = 0; range < rangeStarts.size(); ++range) {
        for (const auto& [link, factor] : {std::pair{Link::Network, costClass.network}, {Link::Node, costClass.node}}) {
            for (auto number = static_cast<int>(CostKind::Overhead); number <= static_cast<int>(CostKind::Port);
                 ++number) {
                const auto kind = static_cast<CostKind>(number);
                Price price = byKind[static_cast<std::size_t>(LinkCosts(link, range).apply(kind))];
                price.fixed *= factor * (kind == CostKind::Latency ? costClass.latency : 1);
                price.slope *= factor;
                if (kind == CostKind::Overhead || kind == CostKind::Sending)
                    price.slope += timePerByte(costClass.packing).count() / cpuSpeed;
                byKind.push_back(price);
            }
        }
    }
}

bool Prices::sendsTakeTime() const {
    for (std::size_t range = 0; range < rangeStarts.size(); ++range)
        for (const Link link : {Link::Network, Link::Node})
            if (of({LinkCosts(link, range).apply(CostKind::Overhead)}) < 1)
                return false;
    return true;
}

} // namespace headroom
