#pragma once

#include "engine/output/findings.h"
#include "engine/prediction/study.h"

namespace headroom {

/// The kernels, copies or GPU collectives that share a short name.
struct DeviceRow {
    /// Edits take it as their pattern.
    std::string name;
    /// This and the next three are summed over all ranks.
    std::uint64_t calls = 0;
    /// Where the trace tells.
    double bytes = 0;
    Duration baseline{};
    Duration predicted{};
    /// On the predicted critical path.
    Duration critical{};
    /// Of kernels: that of the longest, with the scenario's edits.
    KernelClass kernelClass = KernelClass::Mixed;
    /// Of kernels: the share of their baseline time that scales with gpu.bandwidth.
    double memoryShare = 0;
    /// Of kernels: "edited", "shapes", "tile", "name" or "unknown".
    std::string_view basis;
    /// Of kernels: that of the longest.
    NumberFormat format = NumberFormat::Unknown;
    /// Of kernels: what the calls with known shapes achieved in a nanosecond of the baseline.
    std::optional<double> operationRate;
    std::optional<double> byteRate;
};

/// A mean rank's time in one kind of transfer.
struct Overlap {
    /// While no kernel runs.
    Duration exposed{};
    Duration hidden{};
};

/// Of Activity::Collective, CollectiveWaiting or Copy, in a run with GPU streams of Detail::Summary or more.
Overlap overlapOf(const Run& run, Activity activity);

/// Each list has the most time on the critical path first, and then the most time.
struct DeviceSummary {
    std::vector<DeviceRow> kernels;
    std::vector<DeviceRow> copies;
    std::vector<DeviceRow> collectives;

    bool empty() const { return kernels.empty() && copies.empty() && collectives.empty(); }
};

/// `predicted` is the timeline of the scenario that has these edits.
DeviceSummary summariseDevices(const Study& study, const Edits& edits, const Timeline& predicted, const Job& job = {});

/// Kernels, copies and collectives.
std::vector<Table> deviceTables(const DeviceSummary& summary, bool listsAll = true);

} // namespace headroom
