#pragma once

#include "engine/simulation/algorithm_chooser.h"
#include "engine/simulation/lowering.h"

namespace headroom {

enum class CallFold : std::uint8_t {
    None,
    /// It runs from a table. That takes a blocking call, beside which its members' CPUs have nothing to do.
    AmongTasks,
    /// It can also be timed by itself. That takes a call of all ranks, which none can leave before all have come, and
    /// which no other message outlasts. Where ranks are folded, all calls are.
    Timed,
};

/// By collective.
std::vector<CallFold> findFoldableCalls(const Workload& workload, AlgorithmChooser& chooser, CallFolding folding,
                                        const Job& job);

} // namespace headroom
