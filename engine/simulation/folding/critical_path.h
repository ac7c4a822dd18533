#pragma once

#include "engine/simulation/folding/call_run.h"

namespace headroom {

/// Gives a run whose calls were timed ahead the critical path of the full one. That may go from copy to copy of a
/// folded rank, and from one call to another by a port, neither of which the run's own tasks can follow.
void followCriticalPath(const Plan& plan, const Machine& machine, const ArrivalRules& rules,
                        std::span<const PlacedCall> calls, Run& run);

} // namespace headroom
