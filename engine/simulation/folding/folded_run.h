#pragma once

#include "engine/simulation/folding/call_run.h"
#include "engine/simulation/folding/fold_timer.h"

namespace headroom {

/// Runs the plan that it is given. Its folded calls are timed by `calls`, or with null run among its tasks.
using PlanRunner = std::function<Run(const Plan& plan, FoldTimer* calls, RunOptions options)>;

/// Runs a plan in the quickest way that is as close to the full run as the plan asks. Where the memory holds no such
/// way, the run has a larger folding error. With nothing folded, the timeline still shows only the workload's lanes.
Run runFolded(const CallContext& context, RunOptions options, const PlanRunner& runPlan, const Job& job);

} // namespace headroom
