#pragma once

#include "engine/support/memory.h"

#include <cstdint>
#include <span>

namespace headroom {

/// Numbered places for things that come and go. One that is taken again has its old content, and taking one may move
/// all the others.
template <typename Thing>
class Pool {
public:
    std::uint32_t take() {
        if (!free_.empty()) {
            const std::uint32_t place = free_.back();
            free_.pop_back();
            return place;
        }
        return grow();
    }

    void release(std::uint32_t place) { free_.push_back(place); }
    Thing& operator[](std::uint32_t place) { return things_[place]; }
    /// Free places too.
    std::span<const Thing> all() const { return things_; }

private:
    static constexpr std::size_t kWorthChecking = 1 << 20;

    [[gnu::noinline]] std::uint32_t grow() {
        if (things_.size() == things_.capacity() && things_.size() > kWorthChecking)
            requireMemory(4.0 * sizeof(Thing) * static_cast<double>(things_.size()), "The network's queues");
        things_.emplace_back();
        return static_cast<std::uint32_t>(things_.size() - 1);
    }

    LargeVector<Thing> things_;
    std::vector<std::uint32_t> free_;
};

} // namespace headroom
