#pragma once

#include "engine/prediction/share_levers.h"

namespace headroom {

/// The promising changes to the program that are tried without being asked for. Each trial rewrites and lowers all that
/// an answer simulates, and may take a full run.
std::vector<ShareChange> changesToTry(const Study& study);

} // namespace headroom
