#pragma once

#include "engine/prediction/share_levers.h"

namespace headroom {

/// The promising changes to the program that are tried without being asked for.
std::vector<ShareChange> changesToTry(const Study& study);

/// The time under `edits`, which are those of `plan` with one more change of this `kind`. Absent where it deadlocks,
/// and for a run that is too long to rewrite unasked, where its samples do not tell.
std::optional<Duration> timeOfTrial(const Study& study, const Plan& plan, const Edits& edits, std::string_view kind,
                                    const Machine& machine, const Job& job);

} // namespace headroom
