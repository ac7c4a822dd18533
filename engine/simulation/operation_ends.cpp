#include "engine/simulation/operation_ends.h"

#include "engine/simulation/folding/folded_run.h"
#include "engine/simulation/lowering.h"
#include "engine/simulation/rules.h"

namespace headroom {
namespace {

struct EndObserver : NoObserver<0> {
    const Plan& plan;
    std::vector<double>& ends;

    HoldMarks<Mark> hold(const Hold& hold, Mark /*start*/) const {
        ends[plan.operationOf(hold.task)] = hold.end;
        return {};
    }
};

} // namespace

std::vector<double> simulateEnds(const Plan& plan, const Machine& machine, const Job& job) {
    if (const std::shared_ptr<const Plan> own = replanned(plan, machine, job))
        return simulateEnds(*own, machine, job);
    const Placement placement(plan, machine);
    std::vector<double> ends;
    const auto runPlan = [&](const Plan& each, FoldTimer* folds, RunOptions /*options*/) {
        ends.assign(each.workload->operations.size(), 0);
        Matcher matcher(each);
        EndObserver observer{{}, each, ends};
        NoObserver<1> recorder;
        return Rules(each, machine, placement, matcher, observer, recorder, folds).run(job);
    };
    if (runFolded({plan, machine, placement}, {}, runPlan, job).deadlock)
        ends.clear();
    return ends;
}

} // namespace headroom
