#pragma once

#include "engine/machine/presets.h"
#include "engine/prediction/study.h"

/// One node serves a program on its CPUs and a program on its GPUs with other links and other numbers of ranks.
namespace headroom {

bool needsGpus(const Workload& workload);
/// Whether it runs on CPUs, and has loops that may move.
bool offloadsLoops(const Workload& workload, const Edits& edits);

/// For a program with loops on a whole node, which has only the GPU and the FPGA that it or the baseline states. The
/// assumed ones are in nobody's price.
void dropAssumedDevices(MachineChanges& changes, const MachineChanges& base, std::optional<std::uint32_t> gpus);

/// A program that needs GPUs or offloads loops gets a rank on each, unless the changes give fewer.
void seatOnGpus(MachineChanges& changes, std::uint32_t gpus);

/// A whole node, which is one with a capacity or a cost, has the devices that it states and no others. `chosen` are the
/// presets that have just been laid into the scenario, in their order.
void giveDevicesOfNode(Scenario& scenario, std::span<const Preset> chosen, const Workload& workload,
                       const MachineChanges& base);
/// The scenario's changes, without the assumed devices if its loops came after its built-in node was chosen.
MachineChanges withDevicesOfNode(const Study& study, const Scenario& scenario);

/// Factor on node.bandwidth for all messages of a node together, from the bandwidth of its memory.
double sharedMemoryRate(const Machine& machine);

/// The scenario's changes as they act on the study's program. Messages between the hosts' buffers take a node's shared
/// memory and not the links between its GPUs, and a program on GPUs has a rank for each GPU and not for each core.
MachineChanges changesFor(const Study& study, const Scenario& scenario);

} // namespace headroom
