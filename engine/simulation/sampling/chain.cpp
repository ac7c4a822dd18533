#include "engine/simulation/sampling/chain.h"

#include "engine/simulation/operation_ends.h"

#include <algorithm>

namespace headroom {

std::vector<BlockRange> rangesOf(const Sample& sample) {
    std::vector<BlockRange> ranges;
    for (const SampleWindow& window : sample.windows) {
        if (ranges.empty() || ranges.back().end < window.warmUp)
            ranges.push_back(window.all());
        ranges.back().end = window.measured.end;
    }
    return ranges;
}

std::vector<Run> simulateChain(const Chain& chain, const Sample& sample, const Machine& machine, const Job& job) {
    const std::vector<double> ends = simulateEnds(*chain.plan, machine, job);
    if (ends.empty())
        return {};
    const Workload& workload = *chain.plan->workload;
    std::vector<std::size_t> cuts;
    for (const SampleWindow& window : sample.windows)
        cuts.insert(cuts.end(), {window.measured.first, window.measured.end});

    std::vector<Run> runs(cuts.size(), {.rankEnds = std::vector<Duration>(workload.ranks)});
    for (OperationId id = 0; id < chain.blocks.size(); ++id) {
        Duration& end =
            runs[std::ranges::upper_bound(cuts, chain.blocks[id]) - cuts.begin()].rankEnds[workload.rankOf(id)];
        end = std::max(end, Duration(ends[id]));
    }
    for (std::size_t cut = 1; cut < runs.size(); ++cut) {
        std::vector<Duration>& own = runs[cut].rankEnds;
        std::ranges::transform(own, runs[cut - 1].rankEnds, own.begin(), std::ranges::max);
        runs[cut].time = std::ranges::max(own);
    }
    for (std::size_t cut = 0; cut < runs.size(); cut += 2)
        std::swap(runs[cut], runs[cut + 1]);
    return runs;
}

} // namespace headroom
