#include "engine/analyses/calibration/fitters.h"
#include "engine/simulation/loops/loop_costs.h"

#include <array>
#include <fmt/format.h>

#include <algorithm>

namespace headroom::fit {
namespace {

using enum ParameterId;

/// A scan times each size once, so a disturbed size would bend a line, or get one of its own. Each takes the median
/// rate of five neighbours, which leaves steps and trends as they are. Sizes that are few and far apart stay as given.
std::vector<Measurement> withoutSpikes(const std::vector<Measurement>& points) {
    constexpr std::size_t fewestInScan = 40;
    constexpr std::size_t reach = 2;
    std::vector<Measurement> smooth = points;
    for (std::size_t index = reach; points.size() >= fewestInScan && index + reach < points.size(); ++index) {
        std::array<Duration, 2 * reach + 1> perByte{};
        std::ranges::transform(std::span(points).subspan(index - reach, perByte.size()), perByte.begin(),
                               [](const Measurement& point) { return point.time / static_cast<double>(point.size); });
        std::ranges::sort(perByte);
        smooth[index].time = perByte[reach] * static_cast<double>(points[index].size);
    }
    return smooth;
}

/// Fits a group, and gives the model's time to every series that competed with it. Where it has too few sizes, adds
/// its bandwidth alone and gives no lines.
Lines fitDevice(Calibration& calibration, const Group& group, const Priority& priority, ParameterId bandwidth,
                std::size_t fewestSizes, std::optional<Bytes> breakAfter = {}) {
    const std::vector<Measurement>& points = group.pooled.points;
    const Lines lines = points.size() < fewestSizes ? Lines{} : fitLines(withoutSpikes(points), breakAfter);
    if (lines.empty())
        calibration.estimates.push_back(
            bandwidthAlone(calibration, group, bandwidth, static_cast<double>(points.back().size)));
    else
        group.markFitted(lines);
    for (FittedSeries& series : calibration.series)
        if (priority(series.measured))
            for (const auto& [size, time] : series.measured.points)
                series.model.push_back(lines.empty()
                                           ? Duration(static_cast<double>(size) / calibration.estimates.back().value)
                                           : lineFor(lines, size).at(size));
    return lines;
}

} // namespace

void fitPeerLink(Calibration& calibration) {
    const Priority priority = only(Experiment::PeerCopy);
    const auto group = chooseGroup(calibration, priority);
    if (!group || calibration.has(NodeBandwidth))
        return;
    fitDevice(calibration, *group, priority, NodeBandwidth, std::numeric_limits<std::size_t>::max());
    // GPUs have a memory each.
    if (!calibration.has(NodeMemoryRate))
        calibration.estimates.push_back({NodeMemoryRate, 0, std::numeric_limits<double>::infinity()});
    calibration.notes.emplace_back("node.bandwidth is the median rate of a copy between two GPUs, per direction.");
}

void fitHostLink(Calibration& calibration) {
    const Priority priority = only(Experiment::HostCopy);
    const auto group = chooseGroup(calibration, priority);
    if (!group)
        return;
    const Lines lines = fitDevice(calibration, *group, priority, TransferBandwidth, kFewestSizes);
    for (const Line& line : lines) {
        const Bytes from = &line == &lines.front() ? 0 : line.first;
        calibration.estimates.push_back(costEstimate(TransferLatency, from, line.fixed));
        calibration.estimates.push_back(bandwidthEstimate(TransferBandwidth, from, line.perByte));
    }
    const auto differs = [&](const FittedSeries* each) { return each->measured.title != group->pooled.title; };
    if (std::ranges::any_of(group->members, differs))
        calibration.notes.emplace_back("Copies to the device and to the host share one set of values.");
}

void fitDeviceMemory(Calibration& calibration) {
    const Priority priority = [](const Series& series) -> std::optional<int> {
        if (series.experiment != Experiment::Triad && series.experiment != Experiment::MemoryLoop)
            return std::nullopt;
        return series.experiment == Experiment::Triad ? 0 : 1;
    };
    const auto group = chooseGroup(calibration, priority);
    if (!group)
        return;
    const ParameterId bandwidth = parametersOf(calibration.options.device).bandwidth;
    // Short passes are the noisiest, and may stay in a cache, so the longest get a line of their own.
    const Lines lines = fitDevice(calibration, *group, priority, bandwidth, 2, group->pooled.points.back().size / 4);
    if (!lines.empty()) {
        const Line& last = lines.back();
        calibration.estimates.push_back(bandwidthEstimate(bandwidth, 0, last.perByte));
        if (std::isinf(calibration.estimates.back().value))
            throw InputError(fmt::format("{}: {} takes no longer for larger arrays, so it gives no bandwidth. Check "
                                         "that all its runs are from one device.",
                                         group->pooled.source, group->pooled.title));
        calibration.notes.push_back(
            fmt::format("{} is the rate of {} from {} on, counting reads and writes. The time that a launch "
                        "takes is fitted too, but is not written.",
                        describe(bandwidth).name, group->pooled.title, formatBytes(last.first)));
    }
    warnOfUnnamedDevice(calibration, *group);
}

void warnOfUnnamedDevice(Calibration& calibration, const Group& group) {
    if (calibration.options.device == Place::Gpu && group.pooled.device.ends_with(kUnnamedDevice))
        calibration.warnings.push_back(
            fmt::format("{}: names no device, so gpu.bandwidth may be that of a CPU's memory.", group.pooled.source));
}

} // namespace headroom::fit
