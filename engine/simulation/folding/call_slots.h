#pragma once

#include "engine/simulation/folding/call_members.h"

namespace headroom {

/// The calls that are under way on one network. Each has a slot, with a range of numbers for its messages and members.
template <typename Clock, typename Listener, typename Host>
class CallSlots {
public:
    using Members = CallMembers<Clock, Listener, Host>;

    /// The numbers begin at `firstId`.
    CallSlots(const CallContext& context, Clock& clock, EventQueue& queue, Network<Clock, Listener>& network,
              Host& host, std::uint32_t firstId)
        : context_(context), clock_(clock), queue_(queue), network_(network), host_(host), firstId_(firstId) {}

    /// Gives its slot, or nothing if the numbers have run out. It has one of so many like steps, and `seed` draws
    /// network.spread.
    std::optional<std::uint32_t> begin(std::uint32_t shape, std::uint32_t sampling, std::uint32_t seed,
                                       const Job& job) {
        const FoldedCalls& folded = *context_.plan.foldedCalls;
        std::shared_ptr<const StepTable> table = folded.tableOf(shape, sampling, job);
        const std::uint64_t pages =
            ((std::max<std::uint64_t>(table->idCount(), table->members()) - 1) >> kPageBits) + 1;
        auto fitting = free_.lower_bound(pages);
        if (fitting == free_.end() || fitting->first > 2 * pages) {
            if (firstId_ + ((pages_.size() + pages) << kPageBits) > StepTable::kMostEntries + 1)
                return std::nullopt;
            const auto slot = static_cast<std::uint32_t>(slots_.size());
            const auto first = static_cast<std::uint32_t>(firstId_ + (pages_.size() << kPageBits));
            slots_.push_back(
                {std::make_unique<Members>(context_, clock_, queue_, network_, host_, closed_, first), pages});
            pages_.insert(pages_.end(), pages, {slots_.back().call.get(), slot, first});
            fitting = free_.emplace(pages, slot);
        }
        const std::uint32_t slot = free_.extract(fitting).mapped();
        slots_[slot].call->begin(folded.shapes[shape], std::move(table), seed);
        return slot;
    }

    /// Of a call that all have left.
    void end(std::uint32_t slot) {
        free_.emplace(slots_[slot].pages, slot);
        addTraffic(ended_, slots_[slot].call->traffic());
    }

    Members& operator[](std::uint32_t slot) const { return *slots_[slot].call; }
    Members& callOf(std::uint32_t id) const { return *pageOf(id).call; }
    /// The number within its call.
    std::uint32_t own(std::uint32_t id) const { return id - pageOf(id).firstId; }

    /// Opens the next step of each member that has ended one, or else calls `leave(slot, member)`.
    template <typename Leave>
    void goOn(Leave&& leave) {
        while (!closed_.empty()) {
            const std::uint32_t id = closed_.back();
            closed_.pop_back();
            if (!callOf(id).goOn(own(id)))
                leave(pageOf(id).slot, own(id));
        }
    }

    /// Of all calls so far.
    double messagesSent() const {
        std::array<LinkTraffic, 2> sum = ended_;
        for (const auto& [call, pages] : slots_)
            if (!call->haveAllLeft())
                addTraffic(sum, call->traffic());
        return sum[0].messages + sum[1].messages;
    }

    template <typename Visit>
    void forEachMark(Visit&& visit) const {
        for (const auto& [call, pages] : slots_)
            if (!call->haveAllLeft())
                call->forEachMark(visit);
    }

private:
    static constexpr int kPageBits = 10;

    struct Slot {
        std::unique_ptr<Members> call;
        std::uint64_t pages = 0;
    };
    /// Numbers of one slot.
    struct Page {
        Members* call = nullptr;
        std::uint32_t slot = 0;
        std::uint32_t firstId = 0;
    };

    const Page& pageOf(std::uint32_t id) const { return pages_[(id - firstId_) >> kPageBits]; }

    CallContext context_;
    Clock& clock_;
    EventQueue& queue_;
    Network<Clock, Listener>& network_;
    Host& host_;
    std::uint32_t firstId_;
    std::vector<Slot> slots_;
    std::vector<Page> pages_;
    /// By their pages.
    std::multimap<std::uint64_t, std::uint32_t> free_;
    std::vector<std::uint32_t> closed_;
    std::array<LinkTraffic, 2> ended_{};
};

} // namespace headroom
