#include "engine/prediction/comparison.h"

#include "engine/import/formats.h"
#include "engine/support/loop_progress.h"
#include "engine/workload/window.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace headroom {
namespace {

/// Runs of one program differ a little in their polls and in the calls that the window's edge cuts.
constexpr double kNotableCountChange = 0.02;

std::size_t callsThatCommunicate(const Workload& workload) {
    return workload.collectives.size() + std::ranges::count(workload.operations, OperationKind::Send, &Operation::kind);
}

std::vector<std::string> doubtsAbout(const RealRun& real, const Study& study) {
    const Workload& other = *real.workload;
    std::vector<std::string> doubts;
    const auto doubt = [&](const std::string& text) { doubts.push_back(other.source + ": " + text); };
    for (const Note& note : other.report.notes)
        if (note.severity == Severity::Warning)
            doubt(note.describe());
    if (other.report.partial)
        doubt("It is partial, so its time covers only what was read.");

    const std::size_t own = callsThatCommunicate(study.workload());
    const std::size_t others = callsThatCommunicate(other);
    if (other.ranks != study.workload().allRanks())
        doubt(fmt::format("It has {} ranks, and the prediction {}.", other.ranks, study.workload().allRanks()));
    else if (std::abs(static_cast<double>(others) - static_cast<double>(own)) >
             kNotableCountChange * static_cast<double>(own))
        doubt(fmt::format("It has {} messages and collectives, and the prediction {}, so the two did different work.",
                          others, own));
    else if (const std::uint64_t kernels = study.workload().facts.kernels;
             std::max(kernels, other.facts.kernels) > 2 * std::min(kernels, other.facts.kernels))
        doubt(fmt::format("It has {} kernels, and the first trace {}, so the two did different work.",
                          other.facts.kernels, kernels));
    if (study.setup().window && !real.reference.window)
        doubt("It is taken whole, while the prediction covers a chosen window.");
    return doubts;
}

/// Other GPUs run other kernels through other drivers, so only classes and plain calls can be compared.
std::string nameOnAnyGpu(const Workload& workload, OperationId id) {
    const Operation& operation = workload.operations[id];
    if (operation.kind == OperationKind::Kernel)
        return fmt::format("{}{}", kClassPrefix, nameOf(workload.deviceWork[operation.partner].kernelClass));
    if (workload.lanes[operation.lane].isStream() && operation.kind != OperationKind::Unmodelled)
        return operation.kind == OperationKind::Copy ? "GPU copies" : "GPU collectives";
    std::string name = workload.labelOf(id);
    for (const std::string_view runtime : {"cuda", "hip"})
        if (name.starts_with(runtime) && std::isupper(static_cast<unsigned char>(name[runtime.size()])) != 0)
            return name.substr(runtime.size());
    return name;
}

void addTimes(std::map<std::string, RegionError>& regions, const Workload& workload, const Timeline& timeline,
              Duration RegionError::*sum, bool gpusDiffer, LoopProgress& progress) {
    const auto threads = static_cast<double>(std::ranges::count(workload.lanes, false, &Lane::isStream));
    std::vector<RegionError*> byName(workload.names.size());
    for (LaneId lane = 0; lane < timeline.lanes.size(); ++lane) {
        for (const Segment& segment : timeline.lanes[lane]) {
            progress.step();
            const Operation& operation = workload.operations[segment.operation];
            RegionError*& region = byName[operation.name];
            if (region == nullptr || operation.name == kNoName)
                region = &regions[gpusDiffer ? nameOnAnyGpu(workload, segment.operation)
                                             : workload.labelOf(segment.operation)];
            region->*sum += segment.time.length() / (workload.lanes[lane].isStream() ? workload.ranks : threads);
            region->isCompute |= operation.kind == OperationKind::Compute || operation.kind == OperationKind::Kernel;
        }
    }
}

} // namespace

RealRun readRealRun(const RealRunReference& reference, const Study& study, const Job& job) {
    const Workload whole = readWorkload(reference.path, job);
    const std::optional<TimeRange> window = whole.isRecorded() ? chooseWindow(whole, reference.window) : std::nullopt;
    if (!window || window->length().count() <= 0)
        throw InputError(fmt::format("{}: has no recorded times to compare the prediction with.", whole.source));
    RealRun real{reference, std::make_shared<const Workload>(cutToWindow(whole, *window, job))};
    job.throwIfStopped();
    real.timeline = std::make_shared<const Timeline>(recordedTimeline(*real.workload));
    real.measured = window->length();
    real.warnings = doubtsAbout(real, study);
    return real;
}

std::optional<double> RegionError::error() const {
    return measured.count() > 0 ? std::optional(predicted / measured - 1) : std::nullopt;
}

Comparison compare(const Study& study, const Prediction& prediction, const RealRun& real, const Job& job) {
    Comparison comparison{.measured = real.measured, .error = prediction.predicted.time / real.measured - 1};
    if (prediction.measured)
        comparison.errorOfNoChange = *prediction.measured / real.measured - 1;
    if (!prediction.predicted.timeline)
        return comparison;

    std::map<std::string, RegionError> regions;
    const bool gpusDiffer = study.workload().gpu.name != real.workload->gpu.name;
    LoopProgress progress(job, "Comparing",
                          itemsIn(prediction.predicted.timeline->lanes) + itemsIn(real.timeline->lanes));
    addTimes(regions, study.workload(), *prediction.predicted.timeline, &RegionError::predicted, gpusDiffer, progress);
    addTimes(regions, *real.workload, *real.timeline, &RegionError::measured, gpusDiffer, progress);
    for (auto& [name, region] : regions) {
        region.name = name;
        comparison.regions.push_back(std::move(region));
    }
    std::ranges::stable_sort(comparison.regions, std::greater{},
                             [](const RegionError& region) { return abs(region.predicted - region.measured); });
    return comparison;
}

} // namespace headroom
