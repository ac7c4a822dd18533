#pragma once

#include "engine/simulation/sampling/blocks.h"
#include "engine/workload/edits.h"

namespace headroom {

/// The blocks of `ranges`, which rise and do not overlap, as a workload with all lanes and the recorded times that they
/// had. Nothing orders one range after another. Computes are made faster by `speeds`, unless that is null.
Workload excerptOf(const Blocks& blocks, std::span<const BlockRange> ranges, const AppliedEdits* speeds = nullptr);

struct ChainedExcerpt {
    Workload workload;
    /// By OperationId, the block that it came from.
    std::vector<std::uint32_t> blocks;
};
/// The same, where each lane goes on from one range to the next.
ChainedExcerpt chainedExcerptOf(const Blocks& blocks, std::span<const BlockRange> ranges, const AppliedEdits* speeds);

/// By LaneId, Rewrite::shortStretchOf in the whole run, without a copy of it. `speeds` may be null.
std::vector<Duration> shortStretchesOf(const Blocks& blocks, const AppliedEdits* speeds, const Job& job);

/// Whether every rank waits for every other in those blocks, if only through others. None can then run far ahead.
bool couplesAllRanks(const Blocks& blocks, BlockRange range);

} // namespace headroom
