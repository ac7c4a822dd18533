#include "engine/prediction/change_trials.h"

#include "engine/simulation/folding/folded_calls.h"
#include "engine/simulation/sampling/sampled_run.h"

namespace headroom {

std::vector<ShareChange> changesToTry(const Study& study) {
    // An overlap's trial then takes about 2 GB and some seconds.
    constexpr double kMostTasks = 5e6;
    if (!study.drawsTimelines())
        return {};
    const std::shared_ptr<const Plan> plan = study.planFor({});
    if (hasManyIterations(study.workload()) &&
        (plan->samples ? plan->samples->sampledTasks() : plan->size()) > kMostTasks)
        return {};
    std::vector<ShareChange> changes = promisingChanges(study.workload());
    // A call that is overlapped is not folded, so each of its messages becomes a send and a receive.
    if (plan->foldedCalls && 2 * plan->foldedCalls->messageCount > kMostTasks)
        std::erase_if(changes, [](const ShareChange& change) { return change.kind == "overlap"; });
    return changes;
}

} // namespace headroom
