#include "engine/simulation/sampling/long_run.h"

#include "engine/simulation/sampling/excerpt.h"
#include "engine/simulation/sampling/sampled_run.h"
#include "engine/workload/window.h"

namespace headroom {

bool actsWithinIterations(Edits edits) {
    // Without a barrier, ranks may drift apart further than the sketch knows, and loops are placed for the whole run.
    edits.speeds.clear();
    edits.algorithms.clear();
    edits.balances.clear();
    edits.overlaps.clear();
    edits.merges.clear();
    return edits == Edits();
}

std::shared_ptr<const LongRun> LongRun::of(std::shared_ptr<const Workload> workload, const Job& job,
                                           const SamplingSizes& sizes) {
    if (!hasManyIterations(*workload) || likelyTasks(*workload) < sizes.longRun)
        return nullptr;
    return std::make_shared<const LongRun>(std::move(workload), sizes, job);
}

LongRun::LongRun(std::shared_ptr<const Workload> workload, const SamplingSizes& sizes, const Job& job)
    : workload_(std::move(workload)), sizes_(sizes), blocks_(workload_, sizes.block, job),
      sampler_(blocks_, nullptr, sizes, job) {}

std::shared_ptr<const Plan> LongRun::plan(const Edits& edits, const Job& job, const Machine& recordedOn,
                                          double mostFoldingError) const {
    if (actsWithinIterations(edits)) {
        const auto samples =
            std::make_shared<const SampledRun>(shared_from_this(), edits, recordedOn, mostFoldingError, job);
        if (const std::optional<PlanContents> contents = samples->contents(job)) {
            auto plan = std::make_shared<Plan>();
            plan->workload = workload_;
            plan->tasks.emplace_back();
            plan->contents = *contents;
            plan->samples = samples;
            return plan;
        }
    }
    return lowerWithin(mostFoldingError, workload_, edits, job, recordedOn);
}

std::shared_ptr<const Workload> LongRun::thinned() const {
    const std::vector<BlockRange> ranges = sampler_.spread();
    return ranges.empty() ? workload_ : std::make_shared<const Workload>(excerptOf(blocks_, ranges));
}

Workload LongRun::cut(TimeRange window) const {
    if (blocks_.size() == 0)
        return cutToOwnTime(*workload_, window);
    const BlockRange range = blocks_.during(window);
    return cutToOwnTime(excerptOf(blocks_, {&range, 1}), window);
}

} // namespace headroom
