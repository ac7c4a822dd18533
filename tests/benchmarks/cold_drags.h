#pragma once

#include "engine/prediction/study.h"

#include <nlohmann/json_fwd.hpp>

namespace headroom {

/// Drags four sliders in turn as the window does, each as soon as the answer before it is there, and sets what the
/// frames show beside exact times.
nlohmann::json measureColdDrags(const std::shared_ptr<const Study>& study);

} // namespace headroom
