#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace headroom {

/// Sorts keys whose upper half is a time, in a few moves each however many there are. One turn of the wheel divides
/// the time ahead into slots of a few dozen keys, and a slot is sorted when it comes up.
class TimeWheel {
public:
    using Key = unsigned __int128;
    static constexpr Key kLast = ~Key{0};
    /// How many keys `upcoming` looks ahead at most.
    static constexpr std::size_t kForesight = 6;

    bool empty() const { return size_ == 0; }
    /// The keys up to the horizon are sorted already, and take no more among them.
    bool accepts(Key key) const { return bitsOf(key) > horizon_; }

    void push(Key key) {
        ++size_;
        file(key);
    }

    /// The least key, of a wheel that is not empty.
    Key front() {
        if (next_ + kForesight >= sorted_.size() && size_ > sorted_.size() - next_) [[unlikely]]
            advance();
        return sorted_[next_];
    }

    /// Takes the key that `front` gave.
    void pop() {
        --size_;
        ++next_;
    }

    /// A key whose turn comes soon, or 0.
    Key upcoming(std::size_t ahead = kForesight) const {
        return next_ + ahead <= sorted_.size() ? sorted_[next_ + ahead - 1] : 0;
    }

private:
    static std::uint64_t bitsOf(Key key) { return static_cast<std::uint64_t>(key >> 64); }
    static double timeOf(Key key) { return std::bit_cast<double>(bitsOf(key)); }

    void file(Key key) {
        if (bitsOf(key) >= end_) [[unlikely]]
            return nextTurn_.push_back(key);
        const double place = (timeOf(key) - origin_) * slotsPerTime_;
        std::vector<Key>& slot = slots_[static_cast<std::int64_t>(std::max(nextSlot_, std::min(lastSlot_, place)))];
        if (slot.size() == slot.capacity()) [[unlikely]]
            makeRoom(slot);
        slot.push_back(key);
    }

    void makeRoom(std::vector<Key>& slot);
    void advance();
    void takeSlot(std::vector<Key>& slot);
    void beginTurn();

    std::uint64_t horizon_ = 0;
    std::size_t size_ = 0;
    std::vector<Key> sorted_;
    std::size_t next_ = 0;

    // This turn. Its end is in a time's bits.
    double origin_ = 0;
    std::uint64_t end_ = 0;
    double slotsPerTime_ = 0;
    double nextSlot_ = 0;
    double lastSlot_ = -1;
    std::size_t taken_ = 0;
    std::vector<std::vector<Key>> slots_;

    std::vector<Key> nextTurn_;
    /// Emptied slots' memory, which is still in the cache.
    std::vector<std::vector<Key>> spares_;
};

} // namespace headroom
