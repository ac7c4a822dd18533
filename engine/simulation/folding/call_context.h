#pragma once

#include "engine/simulation/run.h"

namespace headroom {

class LinkMeter;
class Machine;
class Placement;
struct Plan;

/// What the calls of one run share.
struct CallContext {
    /// Has folded calls.
    const Plan& plan;
    const Machine& machine;
    const Placement& placement;
    /// May be null.
    LinkMeter* meter = nullptr;
    bool tracesPaths = false;
};

inline void addTraffic(std::array<LinkTraffic, 2>& sum, const std::array<LinkTraffic, 2>& part) {
    for (std::size_t link = 0; link < sum.size(); ++link)
        sum[link] = {sum[link].messages + part[link].messages, sum[link].bytes + part[link].bytes};
}

} // namespace headroom
