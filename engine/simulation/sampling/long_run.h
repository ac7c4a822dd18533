#pragma once

#include "engine/simulation/folding/folding_error.h"
#include "engine/simulation/sampling/sampler.h"

namespace headroom {

struct Plan;

/// Whether a run under these edits can be sampled.
bool actsWithinIterations(Edits edits);

/// A long host workload, cut into blocks and sketched, whose plans are weighted samples of its iterations.
class LongRun : public std::enable_shared_from_this<LongRun> {
public:
    /// Null for a run that is short enough to simulate in full, and for one with GPU work or loops.
    static std::shared_ptr<const LongRun> of(std::shared_ptr<const Workload> workload, const Job& job = {},
                                             const SamplingSizes& sizes = {});
    LongRun(std::shared_ptr<const Workload> workload, const SamplingSizes& sizes, const Job& job);

    /// As `lowerWithin`. The plan has samples wherever they can stand for the run under these edits.
    std::shared_ptr<const Plan> plan(const Edits& edits, const Job& job = {}, const Machine& recordedOn = {},
                                     double mostFoldingError = kMostFoldingError) const;

    const std::shared_ptr<const Workload>& workload() const { return workload_; }
    const SamplingSizes& sizes() const { return sizes_; }
    const Blocks& blocks() const { return blocks_; }
    /// With no edits.
    const Sampler& sampler() const { return sampler_; }

    /// Blocks from all over a recording, with their recorded times: enough to fit a machine to.
    std::shared_ptr<const Workload> thinned() const;
    /// As cutToOwnTime, in a time that follows the window's length.
    Workload cut(TimeRange window) const;

private:
    std::shared_ptr<const Workload> workload_;
    SamplingSizes sizes_;
    Blocks blocks_;
    Sampler sampler_;
};

} // namespace headroom
