#pragma once

#include "engine/workload/workload.h"

#include <memory>
#include <random>

namespace headroom::test {

/// Like randomWorkload, with about five operations for each step.
std::shared_ptr<const Workload> longRandomWorkload(std::mt19937_64& random, Tag steps);

} // namespace headroom::test
