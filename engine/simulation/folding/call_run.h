#pragma once

#include "engine/simulation/folding/arrival_rules.h"
#include "engine/simulation/folding/call_context.h"

#include <functional>

namespace headroom {

using Arrivals = std::span<const ArrivalRules::Arrival>;

/// What one collective did. Times are nanoseconds.
struct CallResult {
    /// By member, from the last arrival.
    std::vector<double> exits;
    /// By member, like the next: how much of its stay counts as waiting, by the rule of CauseTracker.
    std::vector<float> waiting;
    /// The arrival at which the chain of causes for its exit began. They count on through later calls, and back
    /// through earlier ones, whose messages may have held a port.
    std::vector<std::int32_t> origins;
    /// The costs that led to the last exit, from the last one back. Empty unless paths are traced.
    std::vector<Cost> path;
    std::array<LinkTraffic, 2> traffic{};
    /// Where the plan has other messages: the sum of the waits of those that left before the last arrival.
    double earlyQueueing = 0;
    /// Whether messages took shares of ports, or turns on links.
    bool hasShared = false;
    /// How far its length may be off.
    double error = 0;

    double length() const { return std::ranges::max(exits); }
    /// Of a member's exit: how many calls later, and which member.
    std::pair<std::int32_t, std::uint32_t> originOf(std::size_t member) const {
        const auto count = static_cast<std::int32_t>(origins.size());
        const std::int32_t own = (origins[member] % count + count) % count;
        return {(origins[member] - own) / count, own};
    }
    double messages() const { return traffic[0].messages + traffic[1].messages; }
};

/// A call in its run.
struct PlacedCall {
    double lastArrival = 0;
    std::shared_ptr<const CallResult> result;

    double exitOf(std::size_t member) const { return lastArrival + result->exits[member]; }
};

/// Runs a call of a shape, with one of so many like steps, from its first arrival to its last exit. `seed` draws
/// network.spread. A call that has a like step for each member has no path unless it is sampled.
using CallRunner = std::function<CallResult(std::uint32_t shape, std::uint32_t sampling, Arrivals arrivals,
                                            std::uint32_t seed, const Job& job)>;
/// For calls that follow each other on one network.
CallRunner openNetwork(const CallContext& context);

/// Runs all calls on one network, which gives the times of the unfolded plan, and no paths. Empty if too many are
/// under way at once.
std::vector<PlacedCall> runAllCalls(CallContext context, const ArrivalRules& rules, const Job& job);

} // namespace headroom
