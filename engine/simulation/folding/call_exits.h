#pragma once

#include "engine/simulation/folding/fold_timer.h"

#include <cmath>
#include <ranges>

namespace headroom {

/// Puts the exits of a folded call on its critical path, so that a tape moves them with that path's costs.
template <typename Clock>
class CallExits {
public:
    using Time = typename Clock::Time;

    CallExits(Clock& clock, std::span<const Time> arrivals, const FoldTimer::Timing& timing) : clock_(clock) {
        Time last;
        for (const Time& arrival : arrivals)
            last = clock.later(last, arrival);
        fromLast_ = {last};
        extend(fromLast_, timing.path);

        // On another machine either may be the longer: the path from where it began, or from the last arrival.
        double began = last.at + std::ranges::max(timing.stays, {}, &FoldTimer::Stay::exit).exit;
        for (const auto* costs : {&timing.path, &timing.earlierPath})
            for (const Cost cost : *costs)
                began -= clock.prices().of(cost);
        const auto isOrigin = [&](const Time& arrival) { return std::abs(arrival.at - began) <= kSameTime * last.at; };
        if (const auto origin = std::ranges::find_if(arrivals, isOrigin);
            origin != arrivals.end() && origin->at < last.at) {
            fromOrigin_ = {*origin};
            extend(fromOrigin_, timing.earlierPath);
            extend(fromOrigin_, timing.path);
        }
    }

    /// So long after the last arrival.
    Time after(double length) {
        const double at = fromLast_.front().at + length;
        if (length < 0)
            return clock_.after(fromLast_.front(), {CostKind::Unmodelled, length});
        const Time exit = clock_.later(fromLast_.front(), pointOn(fromLast_, at));
        return fromOrigin_.empty() ? exit : clock_.later(exit, pointOn(fromOrigin_, at));
    }

private:
    static constexpr double kSameTime = 1e-9;

    void extend(std::vector<Time>& path, std::span<const Cost> costs) {
        for (const Cost cost : costs | std::views::reverse)
            path.push_back(clock_.after(path.back(), cost));
    }

    /// Counts back from the next point, so that it never passes the path's end on a quicker machine.
    Time pointOn(const std::vector<Time>& path, double at) {
        const Time& next = *std::ranges::lower_bound(path.begin(), path.end() - 1, at, {}, &Time::at);
        return clock_.after(next, {CostKind::Unmodelled, at - next.at});
    }

    Clock& clock_;
    std::vector<Time> fromLast_;
    std::vector<Time> fromOrigin_;
};

} // namespace headroom
