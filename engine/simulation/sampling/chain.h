#pragma once

#include "engine/simulation/plan.h"
#include "engine/simulation/run.h"
#include "engine/simulation/sampling/sampler.h"

namespace headroom {

class Machine;

/// A sample's windows as one run, each after the one before. A checkpoint or a new phase can knock the ranks into
/// another stride for good. Here the later windows feel that, while by themselves they start afresh.
struct Chain {
    std::shared_ptr<const Plan> plan;
    /// By OperationId.
    std::vector<std::uint32_t> blocks;
};

/// The windows with their warm-ups, joined where they touch.
std::vector<BlockRange> rangesOf(const Sample& sample);

/// Two for each window, as its own runs are: the chain up to its end, and up to its start. Empty after a deadlock.
std::vector<Run> simulateChain(const Chain& chain, const Sample& sample, const Machine& machine, const Job& job);

} // namespace headroom
