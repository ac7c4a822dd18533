#include "engine/simulation/time_wheel.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <array>
#include <span>
#include <utility>

namespace headroom {
namespace {

using Key = TimeWheel::Key;

constexpr std::size_t kKeysPerSlot = 24;
constexpr std::size_t kFewestSlots = 512;
/// Each slot in its turn may hold nearly all keys, and must not keep the room.
constexpr std::size_t kMostKept = 1024;

/// A general sort spends its time on branches that go either way. This one deals the keys into 64 bins by time, with no
/// branch, and leaves few for an insertion sort to move.
void sortInto(std::span<const Key> keys, Key* sorted) {
    constexpr int kBinBits = 6;
    constexpr std::size_t kMostDealt = 160;
    if (keys.size() > kMostDealt) {
        boost::sort::pdqsort_branchless(sorted, std::ranges::copy(keys, sorted).out);
        return;
    }
    const auto bitsOf = [](Key key) { return static_cast<std::uint64_t>(key >> 64); };
    std::uint64_t first = bitsOf(keys[0]);
    std::uint64_t last = first;
    for (const Key key : keys) {
        first = std::min(first, bitsOf(key));
        last = std::max(last, bitsOf(key));
    }
    const int shift = std::max(static_cast<int>(std::bit_width(last - first)) - kBinBits, 0);

    std::array<std::uint8_t, 1 << kBinBits> places{};
    for (const Key key : keys)
        ++places[(bitsOf(key) - first) >> shift];
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t kEveryByte = 0x0101'0101'0101'0101;
    auto eights = std::bit_cast<std::array<std::uint64_t, places.size() / 8>>(places);
    for (std::uint64_t before = 0; std::uint64_t & counts : eights) {
        const std::uint64_t sums = (counts + before) * kEveryByte;
        counts = sums - counts;
        before = sums >> 56;
    }
    places = std::bit_cast<decltype(places)>(eights);
    for (const Key key : keys)
        sorted[places[(bitsOf(key) - first) >> shift]++] = key;

    for (Key* next = sorted + 1; next < sorted + keys.size(); ++next)
        for (Key* moved = next; moved > sorted && moved[0] < moved[-1]; --moved)
            std::swap(moved[0], moved[-1]);
}

} // namespace

void TimeWheel::makeRoom(std::vector<Key>& slot) {
    if (slot.empty() && !spares_.empty()) {
        slot = std::move(spares_.back());
        spares_.pop_back();
    } else {
        slot.reserve(std::max(2 * slot.size(), 2 * kKeysPerSlot));
    }
}

void TimeWheel::advance() {
    sorted_.erase(sorted_.begin(), sorted_.begin() + static_cast<std::ptrdiff_t>(next_));
    next_ = 0;
    while (sorted_.size() <= kForesight && sorted_.size() < size_) {
        // A turn that brings far more keys than expected has slots that are too wide.
        if (nextSlot_ > lastSlot_ || taken_ > 2 * kKeysPerSlot * slots_.size())
            beginTurn();
        if (std::vector<Key>& slot = slots_[static_cast<std::size_t>(nextSlot_++)]; !slot.empty())
            takeSlot(slot);
        if (nextSlot_ > lastSlot_)
            end_ = 0;
    }
}

void TimeWheel::takeSlot(std::vector<Key>& slot) {
    const std::size_t first = sorted_.size();
    sorted_.resize(first + slot.size());
    sortInto(slot, &sorted_[first]);
    horizon_ = bitsOf(sorted_.back());
    taken_ += slot.size();
    slot.clear();
    if (slot.capacity() <= kMostKept)
        spares_.push_back(std::move(slot));
    slot = std::vector<Key>();
}

void TimeWheel::beginTurn() {
    std::vector<Key> keys = std::exchange(nextTurn_, {});
    for (std::vector<Key>& slot : std::span(slots_).subspan(static_cast<std::size_t>(nextSlot_))) {
        keys.insert(keys.end(), slot.begin(), slot.end());
        slot = std::vector<Key>();
    }
    const auto middle = keys.begin() + std::ssize(keys) / 2;
    std::ranges::nth_element(keys, middle);
    const double origin = timeOf(*std::min_element(keys.begin(), middle + 1));
    slots_.resize(std::max(keys.size() / 2, kFewestSlots));
    const auto slots = static_cast<double>(slots_.size());

    // Keys are expected to come as fast as in the last turn. But a turn takes half of those that wait at least, which
    // pays for filing them all.
    const double timePerKey =
        taken_ == 0 ? 0 : (std::bit_cast<double>(horizon_) - origin_) / static_cast<double>(taken_);
    const double length = std::max({1e-9, timePerKey * kKeysPerSlot * slots, timeOf(*middle) - origin});
    origin_ = origin;
    end_ = std::max(std::bit_cast<std::uint64_t>(origin + length), bitsOf(*middle) + 1);
    slotsPerTime_ = slots / length;
    nextSlot_ = 0;
    lastSlot_ = slots - 1;
    taken_ = 0;
    for (const Key key : keys)
        file(key);
}

} // namespace headroom
