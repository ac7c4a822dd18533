#include "engine/prediction/program_levers.h"

#include "engine/prediction/change_trials.h"
#include "engine/prediction/share_levers.h"
#include "engine/workload/selection.h"

#include <fmt/format.h>

#include <algorithm>

namespace headroom {
namespace {

bool hasTimedKernel(const Workload& workload, const AppliedEdits& edits, std::optional<KernelClass> wanted = {}) {
    return std::ranges::any_of(workload.operations, [&](const Operation& operation) {
        return operation.kind == OperationKind::Kernel && !workload.deviceWork[operation.partner].isFromSizes &&
               (!wanted || edits.classOf(operation) == wanted);
    });
}

std::optional<ProgramLever> narrowerFormat(const Workload& workload, const AppliedEdits& edits,
                                           const Machine& machine) {
    using enum NumberFormat;
    const NumberFormat main = mainFormatOf(workload);
    const bool hasProducts = hasTimedKernel(workload, edits, KernelClass::Matrix);
    if (main == Fp64)
        return ProgramLever{"precision", "*=fp32", "All kernels in FP32"};
    if ((main == Fp32 || main == Tf32) && (hasProducts || hasTimedKernel(workload, edits, KernelClass::Compute)))
        return ProgramLever{"precision", "*=fp16", "All kernels in 16 bits"};
    if (main <= Bf16 && hasProducts && machine[ParameterId::GpuFp8Rate] > 1)
        return ProgramLever{"precision", "class:matrix=fp8", "Matrix products in FP8"};
    return std::nullopt;
}

std::vector<ProgramLever> gpuLevers(const Study& study, const Scenario& scenario) {
    const Workload& workload = study.workload();
    std::vector<ProgramLever> levers;
    if (!workload.hasStreams())
        return levers;
    const Edits classes{.classes = scenario.edits.classes};
    const AppliedEdits edits(workload, classes);
    if (hasTimedKernel(workload, edits)) {
        levers.push_back({"graphs", std::string(kWholeProgram), "Launch as graphs"});
        if (hasTimedKernel(workload, edits, KernelClass::Memory))
            levers.push_back({"fuse", "class:memory", "Fuse memory kernels"});
        if (const auto narrower = narrowerFormat(workload, edits, study.machineFor(scenario)))
            levers.push_back(*narrower);
    }
    if (std::ranges::max(findRegions(workload, std::string(kDataLoader))) != 0)
        levers.push_back({"loader", std::string(kDataLoader), "Data loader keeps up"});
    return levers;
}

} // namespace

std::string ProgramLever::option() const {
    return fmt::format("--{} {}", kind, shellWord(text));
}

std::vector<ProgramLever> programLevers(const Study& study, const Scenario& scenario) {
    // Some compute always needs the data, such as that of a domain's boundary.
    constexpr double kUsualOverlap = 0.5;
    std::vector<ProgramLever> levers = gpuLevers(study, scenario);
    for (const ShareChange& change : changesToTry(study)) {
        const bool overlaps = change.kind == "overlap";
        if (const double share = overlaps ? kUsualOverlap : 1; share > change.shareIn(scenario.edits).value_or(0))
            levers.push_back({change.kind, change.textAt(share), change.title + (overlaps ? " by half" : "")});
    }
    return levers;
}

} // namespace headroom
