#pragma once

#include "engine/simulation/lowering.h"

namespace headroom {

/// Of a run's time. A folded run that may be further off has all its messages simulated.
inline constexpr double kMostFoldingError = 0.01;

/// As `lower`, for a workload that is itself too uncertain to be worth a full run: its folded calls are kept apart
/// from its other messages while the error is at most `mostError` of its time.
std::shared_ptr<const Plan> lowerWithin(double mostError, std::shared_ptr<const Workload> workload, const Edits& edits,
                                        const Job& job, const Machine& recordedOn);

/// Of a plan with folded calls.
double mostFoldingErrorOf(const Plan& plan);

} // namespace headroom
