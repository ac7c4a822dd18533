#pragma once

#include "engine/simulation/folding/folded_calls.h"

#include <optional>

namespace headroom {

/// When each rank comes to each folded call, given when it left the earlier ones. In a plan with no other messages
/// that is the latest of a few exits, each with a fixed lag.
class ArrivalRules {
public:
    static constexpr std::uint32_t kStart = std::numeric_limits<std::uint32_t>::max();
    struct Term {
        /// Or kStart, for the start of the run.
        std::uint32_t call = kStart;
        /// The end of the lag in which the rank holds no lane. Infinite if it holds none at all.
        float idle = 0;
        double lag = 0;
        /// The last of the tasks that make up the lag.
        std::uint32_t link = 0;
    };

    /// Nanoseconds.
    struct Arrival {
        double at = 0;
        /// How long others count as waiting for it: until its last work ended, or else as for its exit from a call.
        double awaited = 0;
    };

    /// Absent where ranks meet outside the folded calls, or an arrival hangs on too many of those.
    static std::optional<ArrivalRules> find(const Plan& plan, const Machine& machine, const Job& job);

    /// Stands for a call that each rank comes to as it ends.
    std::uint32_t end() const { return static_cast<std::uint32_t>(followers_.size()); }
    std::span<const Term> termsOf(std::uint32_t call, std::uint32_t member) const {
        const auto [first, count] = places_[std::size_t{call} * joins_ + (member < joins_ ? member : member % joins_)];
        return std::span(terms_).subspan(first, count);
    }
    /// `exitOf(call)` gives when the member left an earlier one, as an Arrival.
    template <typename ExitOf>
    Arrival arrivalOf(std::uint32_t call, std::uint32_t member, ExitOf&& exitOf) const {
        Arrival arrival;
        for (const auto [earlier, idle, lag, link] : termsOf(call, member)) {
            const Arrival exit = earlier == kStart ? Arrival() : exitOf(earlier);
            if (exit.at + lag > arrival.at)
                arrival = {exit.at + lag, std::max(exit.at + lag - idle, exit.awaited)};
        }
        return arrival;
    }
    /// Calls `visit` with each task that makes up the term's lag, from the last one back.
    template <typename Visit>
    void forEachTaskOf(const Term& term, Visit&& visit) const {
        for (std::uint32_t link = term.link; link != 0; link = links_[link].before)
            visit(links_[link].task);
    }
    /// The calls that it may be the last to hold up.
    std::span<const std::uint32_t> followersOf(std::uint32_t call) const { return followers_[call]; }
    /// Each call comes after all that it waits for.
    std::span<const std::uint32_t> order() const { return order_; }

private:
    class Finder;
    struct Link {
        TaskId task = kNoTask;
        std::uint32_t before = 0;
    };

    bool findOrder();

    std::uint32_t joins_ = 0;
    /// By call and Join: a range of `terms_`.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> places_;
    LargeVector<Term> terms_;
    /// The first stands for none.
    LargeVector<Link> links_ = LargeVector<Link>(1);
    std::vector<std::vector<std::uint32_t>> followers_;
    std::vector<std::uint32_t> order_;
};

} // namespace headroom
