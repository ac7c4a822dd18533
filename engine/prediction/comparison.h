#pragma once

#include "engine/prediction/study.h"

namespace headroom {

/// A scenario's real run, read and cut to its window.
struct RealRun {
    RealRunReference reference;
    std::shared_ptr<const Workload> workload;
    std::shared_ptr<const Timeline> timeline;
    Duration measured{};
    /// Why it may not be a run of the same program, and the reader's own warnings.
    std::vector<std::string> warnings;
};

/// Throws an InputError for a file that is no recording.
RealRun readRealRun(const RealRunReference& reference, const Study& study, const Job& job = {});

/// The time that the mean thread spends in one region's own compute, or in one MPI call.
struct RegionError {
    std::string name;
    bool isCompute = false;
    Duration predicted{};
    Duration measured{};

    /// (predicted − measured) / measured. Absent where the real run has no such region.
    std::optional<double> error() const;
};

struct Comparison {
    Duration measured{};
    /// (predicted − measured) / measured
    double error = 0;
    /// What the first recording's own time would have scored as the prediction. Absent for a schedule.
    std::optional<double> errorOfNoChange;
    /// The largest difference first.
    std::vector<RegionError> regions;
};

/// The prediction must have finished, with Detail::Timeline.
Comparison compare(const Study& study, const Prediction& prediction, const RealRun& real, const Job& job = {});

} // namespace headroom
