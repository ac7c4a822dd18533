#pragma once

#include "engine/simulation/plan.h"

#include <algorithm>
#include <cstring>

namespace headroom {

/// An array by TaskId that takes memory only for its open pages. A run is at work on few tasks at a time, so the same
/// few pages serve again and again, and stay in the cache. Items never move.
template <typename Item>
class TaskPages {
public:
    static constexpr TaskId kPageSize = 32;

    /// An item reads as `Item{}` until its page is opened, and as `closed` once that is closed.
    explicit TaskPages(TaskId size, const Item& closed = {}) : size_(size), shifts_(size / kPageSize + 1) {
        for (std::uint32_t page = 0; page < shifts_.size(); ++page)
            assign(page, kBlank);
        items_.reserve((shifts_.size() + kFirstSlot) * kPageSize);
        items_.resize(kPageSize);
        items_.resize(kFirstSlot * kPageSize, closed);
    }

    const Item& operator[](TaskId id) const { return items_[placeOf(id)]; }
    /// Brings what `operator[]` reads first into the cache.
    void fetchPlace(TaskId id) const { __builtin_prefetch(&shifts_[id / kPageSize]); }
    bool isOpen(TaskId id) const { return placeOf(id) >= kFirstSlot * kPageSize; }
    std::size_t openPages() const { return slots_.size() - kFirstSlot - free_.size(); }

    /// Opens the page if need be, with each of its tasks as a user.
    [[gnu::always_inline]] Item& open(TaskId id) { return items_[isOpen(id) ? placeOf(id) : openPage(id)]; }

    // These three are for a page that is open.
    Item& opened(TaskId id) { return items_[placeOf(id)]; }
    void addUser(TaskId id) { ++slots_[placeOf(id) / kPageSize].users; }
    /// The last one closes the page.
    void dropUser(TaskId id) {
        if (const std::uint32_t slot = placeOf(id) / kPageSize; --slots_[slot].users == 0) [[unlikely]]
            close(slot);
    }

    /// Visits the items of the open pages.
    template <typename Visit>
    void forEachOpen(Visit&& visit) const {
        for (std::uint32_t slot = kFirstSlot; slot < slots_.size(); ++slot)
            if (slots_[slot].users > 0)
                std::ranges::for_each(std::span(items_).subspan(std::size_t{slot} * kPageSize, kPageSize), visit);
    }

private:
    static constexpr std::uint32_t kBlank = 0;
    static constexpr std::uint32_t kClosed = 1;
    static constexpr std::uint32_t kFirstSlot = 2;

    struct Slot {
        std::uint32_t page = 0;
        std::uint32_t users = 0;
    };

    std::uint32_t placeOf(TaskId id) const { return id + shifts_[id / kPageSize]; }
    void assign(std::uint32_t page, std::uint32_t slot) { shifts_[page] = (slot - page) * kPageSize; }

    [[gnu::noinline]] std::uint32_t openPage(TaskId id) {
        const std::uint32_t page = id / kPageSize;
        if (free_.empty()) {
            free_.push_back(static_cast<std::uint32_t>(slots_.size()));
            slots_.emplace_back();
            items_.resize(items_.size() + kPageSize);
        }
        const std::uint32_t slot = free_.back();
        free_.pop_back();
        std::memcpy(&items_[std::size_t{slot} * kPageSize], items_.data(), kPageSize * sizeof(Item));
        slots_[slot] = {page, std::min(kPageSize, size_ - page * kPageSize)};
        assign(page, slot);
        return placeOf(id);
    }

    [[gnu::noinline]] void close(std::uint32_t slot) {
        assign(slots_[slot].page, kClosed);
        free_.push_back(slot);
    }

    TaskId size_;
    /// By page: from a task's id to its item's place, modulo 2³².
    LargeVector<std::uint32_t> shifts_;
    /// The room for every page is reserved, and only touched when used.
    LargeVector<Item> items_;
    std::vector<Slot> slots_{kFirstSlot};
    std::vector<std::uint32_t> free_;
};

} // namespace headroom
