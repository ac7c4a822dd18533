#pragma once

#include "engine/workload/regions.h"

#include <map>

namespace headroom {

/// For each place in a lane's program, by how much the compute before its calls suits an overlap better than that
/// after.
using OverlapLeads = std::map<std::tuple<LaneId, ScopeId, NameId>, Duration>;

/// What the edges of its default window took from a recording, or what an excerpt leaves out.
struct Trimmed {
    struct Original {
        OperationId id = 0;
        Operation operation;
        TimeRange time;
    };

    /// The window's start in the file's own time. The workload's recorded times count from it, and so do these.
    Duration origin{};
    Duration length{};
    /// Sorted.
    std::vector<Original> originals;
    /// No fewer than the tasks of the whole run that come before an excerpt. Its random delays go on from there, or all
    /// excerpts of like iterations would have the same luck.
    std::uint64_t tasksBefore = 0;
    /// By LaneId, Rewrite::shortStretchOf in an excerpt's whole run, or empty. One stall may dwarf all of an excerpt.
    std::vector<Duration> shortStretches;
    /// Those of an excerpt's whole run. Its own would depend on where it was cut.
    OverlapLeads overlapLeads;

    /// Null for an operation that is as it was. `time` is what it has now.
    const Original* find(OperationId id, TimeRange time) const;
};

inline constexpr std::size_t kLongRecording = 1'000'000;

/// Makes a long recording its own cut to the default window, so that a study needs no copy of it. Every operation keeps
/// its number, and those outside take no time. It stays as it is where an edge cuts a message or a collective.
Workload trimIfLong(Workload workload, std::size_t leastOperations = kLongRecording);
Workload untrimmed(Workload workload);

/// As regionsOf, with the compute that was trimmed off.
std::vector<Region> regionsOfFile(const Workload& workload);

/// Where a workload's recorded times count from, in the file's own time.
inline Duration originOf(const Workload& workload) {
    return workload.trimmed ? workload.trimmed->origin : Duration();
}

inline std::uint64_t tasksBefore(const Workload& workload) {
    return workload.trimmed ? workload.trimmed->tasksBefore : 0;
}

/// A Compute, a Poll or an Unmodelled, with what it has inside `window`.
Operation clippedTo(Operation operation, TimeRange time, TimeRange window);

} // namespace headroom
