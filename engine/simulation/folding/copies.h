#pragma once

#include "engine/simulation/folding/call_run.h"
#include "engine/simulation/folding/fold_timer.h"

namespace headroom {

/// By Join. A folded rank leaves with its last copy, and waits as long as its mean one.
std::vector<FoldTimer::Stay> staysOfLastCopies(const CallResult& result, std::size_t joins);

/// Sorts each folded rank's copies by how late they leave their calls, into classes of one size.
class CopyClasses {
public:
    /// Has at most as many classes as a rank has copies.
    CopyClasses(std::span<const PlacedCall> calls, std::size_t joins, std::size_t most);

    std::size_t count() const { return count_; }
    /// Of all ranks.
    double shareOf(std::size_t number) const;
    /// By Join, the means of a class.
    std::vector<FoldTimer::Stay> staysIn(const CallResult& result, std::size_t number) const;

private:
    std::span<const std::uint32_t> membersOf(std::size_t join, std::size_t number) const;

    std::size_t count_;
    /// By Join, from the earliest.
    std::vector<std::vector<std::uint32_t>> copies_;
};

} // namespace headroom
