#include "engine/prediction/cautions.h"

#include "engine/machine/gpus.h"
#include "engine/prediction/edited_kernel_mix.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

using enum ParameterId;

constexpr double kNotableShare = 0.25;
constexpr double kFormatsShare = 0.05;
/// A number format whose factor falls below this share of the baseline's has lost its own units.
constexpr double kMissingUnits = 0.4;

/// Of the recorded time of one kind of GPU work, the share that `counts`.
double shareOf(const Workload& workload, OperationKind kind, const auto& counts) {
    double all = 0;
    double part = 0;
    for (const Operation& operation : workload.operations) {
        if (operation.kind == kind) {
            all += operation.amount;
            part += counts(operation, workload.deviceWork[operation.partner]) ? operation.amount : 0;
        }
    }
    return all > 0 ? part / all : 0;
}

void addGpuCautions(const Study& study, const Scenario& scenario, std::vector<std::string>& cautions) {
    const Workload& workload = study.workload();
    const Machine machine = study.machineFor(scenario);
    const auto changes = [&](ParameterId id) { return machine[id] != study.baseline()[id]; };
    std::vector<ParameterId> lacking = unknownGpuRates(*study.setup().fitted, study.kernelMix());
    std::erase_if(lacking, [&](ParameterId id) { return !changes(id) || !scenario.machine.setsOutright(id); });
    if (!lacking.empty())
        cautions.push_back(fmt::format("The what-if is compared with an assumed {} of {}. {}",
                                       describe(lacking.front()).name, describeValue(study.baseline(), lacking.front()),
                                       askForGpu(workload.gpu, lacking)));
    for (const ParameterId id :
         {GpuBf16Rate, GpuTf32Rate, GpuFp8Rate, GpuInt8Rate, GpuFp4Rate, GpuFp64Rate, GpuFp64VectorRate})
        if (const double share = study.kernelMix().shareOf(id);
            share > kFormatsShare && namesGpu(scenario.machine) && machine[id] < kMissingUnits * study.baseline()[id])
            cautions.push_back(fmt::format(
                "{:.0f}% of the kernels' time follows {}, which falls from {} to {}: the other "
                "GPU has few or no units for that number format. Another may suit it better.",
                100 * share, describe(id).name, describeValue(study.baseline(), id), describeValue(machine, id)));
    if (!changes(GpuSpeed) && !std::ranges::any_of(kGpuRates, changes))
        return;
    const double unknown = kernelMixUnder(study, scenario.edits).unclassified();
    if (unknown > kNotableShare)
        cautions.push_back(
            fmt::format("Nothing tells what limits {:.0f}% of the kernels' time, so half of it is taken as "
                        "bound by memory. Give those kernels a class with --class, or in Devices.",
                        100 * unknown));
}

void addLinkCautions(const Study& study, const Scenario& scenario, std::vector<std::string>& cautions) {
    for (const ParameterId id : {NetworkBandwidth, TransferBandwidth})
        if (scenario.machine.setsOutright(id) && !study.setup().base.setsOutright(id) &&
            study.baseline()[id] == describe(id).fallback && !study.whyNoEffect(id, study.baseline()))
            cautions.push_back(
                fmt::format("The trace does not show its {}, so the what-if is compared with an assumed {}. "
                            "Give the real one with --base, or in Baseline.",
                            describe(id).name, describeValue(study.baseline(), id)));
    const Machine machine = study.machineFor(scenario);
    if (machine[TransferBandwidth] <= study.baseline()[TransferBandwidth] || std::isfinite(machine[TransferPageable]))
        return;
    const double pageable = shareOf(study.workload(), OperationKind::Copy,
                                    [](const Operation&, const DeviceWork& work) { return work.isPageable; });
    if (pageable > kNotableShare)
        cautions.push_back(
            fmt::format("{:.0f}% of the copies' time is for pageable memory, which the host's CPU limits. "
                        "A faster link gains this much only once that memory is pinned.",
                        100 * pageable));
}

void addRegionHints(const Workload& workload, const Scenario& scenario, std::vector<std::string>& cautions) {
    for (const SpeedEdit& edit : scenario.edits.speeds)
        if (const auto name = workload.names.find(edit.pattern);
            name && std::ranges::count(workload.scopes, *name, &Scope::name) > 0)
            cautions.push_back(fmt::format(R"("{0}" selects only the host's own time in that region. With its kernels )"
                                           R"(and inner regions, it is "{1}{0}".)",
                                           edit.pattern, kInsidePrefix));
}

} // namespace

void addDeviceCautions(const Study& study, const Scenario& scenario, std::vector<std::string>& cautions) {
    if (!study.workload().isRecorded() || study.workload().deviceWork.empty())
        return;
    addGpuCautions(study, scenario, cautions);
    addLinkCautions(study, scenario, cautions);
    addRegionHints(study.workload(), scenario, cautions);
}

} // namespace headroom
