#include "engine/prediction/change_trials.h"

#include "engine/simulation/folding/folded_calls.h"
#include "engine/simulation/sampling/sampled_run.h"

namespace headroom {
namespace {

/// An overlap's trial then takes about 2 GB and some seconds.
constexpr double kMostTasks = 5e6;

bool isTooLongToRewrite(const Study& study) {
    const std::shared_ptr<const Plan> plan = study.planFor({});
    return !study.drawsTimelines() || (hasManyIterations(study.workload()) &&
                                       (plan->samples ? likelyTasks(study.workload()) : plan->size()) > kMostTasks);
}

} // namespace

std::vector<ShareChange> changesToTry(const Study& study) {
    const std::shared_ptr<const Plan> plan = study.planFor({});
    if (isTooLongToRewrite(study))
        return plan->samples ? promisingChanges(*plan->samples->run().thinned()) : std::vector<ShareChange>();
    std::vector<ShareChange> changes = promisingChanges(study.workload());
    // A call that is overlapped is not folded, so each of its messages becomes a send and a receive.
    if (plan->foldedCalls && 2 * plan->foldedCalls->messageCount > kMostTasks)
        std::erase_if(changes, [](const ShareChange& change) { return change.kind == "overlap"; });
    return changes;
}

std::optional<Duration> timeOfTrial(const Study& study, const Plan& plan, const Edits& edits, std::string_view kind,
                                    const Machine& machine, const Job& job) {
    // No sample tells what removing a barrier gains, but its plan is no larger than the one behind the timelines.
    if (isTooLongToRewrite(study) && !(kind == "remove-barrier" && study.drawsTimelines()))
        return plan.samples ? plan.samples->timeUnder(edits, plan, machine, job) : std::nullopt;
    const Run run = simulate(*study.planFor(edits, job), machine, {}, job);
    return run.deadlock ? std::nullopt : std::optional(run.time);
}

} // namespace headroom
