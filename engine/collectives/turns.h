#pragma once

#include "engine/collectives/methods.h"

namespace headroom {

/// A transfer for each member: m sends to m + `distance`, round the ring.
struct Turn {
    std::uint32_t round = 0;
    std::uint32_t distance = 0;
    /// Member m sends the size m + `shift` of the list `sizes`.
    std::uint32_t shift = 0;
    std::uint32_t sizes = 0;
    bool combines = false;
};

struct Turns {
    /// By round.
    std::vector<Turn> list;
    std::vector<std::vector<Bytes>> sizes;
};

/// A schedule in which a ring or an alltoall takes room for its steps, and not for each transfer.
struct ShortSchedule {
    Turns turns;
    /// The rest, whose rounds come before the first turn or after the last.
    std::vector<Transfer> transfers;
};

/// Has what `method.generate` gives.
ShortSchedule generateInShort(const Method& method, const CollectiveCall& call);

} // namespace headroom
