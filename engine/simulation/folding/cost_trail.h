#pragma once

#include "engine/simulation/observer.h"
#include "engine/support/memory.h"

#include <bit>

namespace headroom {

/// Observes which costs add up to each time.
class CostTrail {
public:
    /// Counts on from trail to trail. All paths begin at 0, or in a trail before.
    struct Mark {
        std::uint32_t place = 0;
    };

    static Mark later(Mark first, Mark second, bool secondIsLater) { return secondIsLater ? second : first; }

    /// Forgets all paths. Unless the next trail `isKept`, it has none and takes no room.
    void beginAnew(bool isKept) {
        first_ += static_cast<std::uint32_t>(trail_.size());
        trail_.resize(1);
        std::ranges::fill(recent_, 0);
        isKept_ = isKept;
    }

    /// Members that run alike share their paths.
    Mark after(Mark time, Cost cost) {
        if (!isKept_)
            return {};
        const std::uint64_t key = std::bit_cast<std::uint64_t>(cost.amount) ^
                                  (std::uint64_t{time.place} << 12 | static_cast<std::uint32_t>(cost.kind));
        std::uint32_t& recent = recent_[key * 0x9E3779B97F4A7C15 >> (64 - kRecentBits)];
        if (const Entry entry{indexOf(time), cost.kind, cost.amount}; trail_[recent] != entry) {
            recent = static_cast<std::uint32_t>(trail_.size());
            trail_.push_back(entry);
        }
        return {first_ + recent};
    }

    /// From the last cost back.
    std::vector<Cost> pathTo(Mark time) const {
        std::vector<Cost> path;
        for (std::uint32_t place = indexOf(time); place != 0; place = trail_[place].before)
            path.push_back({trail_[place].kind, trail_[place].amount});
        return path;
    }

private:
    static constexpr int kRecentBits = 14;

    struct Entry {
        std::uint32_t before = 0;
        CostKind kind = CostKind::None;
        double amount = 0;

        bool operator==(const Entry&) const = default;
    };

    std::uint32_t indexOf(Mark time) const { return time.place - first_ < trail_.size() ? time.place - first_ : 0; }

    bool isKept_ = true;
    std::uint32_t first_ = 0;
    LargeVector<Entry> trail_ = LargeVector<Entry>(1);
    std::vector<std::uint32_t> recent_ = std::vector<std::uint32_t>(1 << kRecentBits);
};

} // namespace headroom
