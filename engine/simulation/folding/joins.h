#pragma once

#include "engine/simulation/folding/call_exits.h"
#include "engine/simulation/folding/call_slots.h"
#include "engine/support/error.h"

namespace headroom {

/// Runs the Joins of a plan for its rules. Either a timer knows when a call ends, or its messages go over the
/// rules' own network and CPUs, and meet the program's as tasks would. Nothing here is compiled into the rules' loop.
template <typename Clock, typename Rules>
class Joins {
public:
    using Time = typename Clock::Time;
    using Mark = decltype(Time::cause);

    /// `timer` may be null.
    Joins(Rules& rules, FoldTimer* timer, const Job& job)
        : rules_(rules), folded_(*rules.plan_.foldedCalls), timer_(timer), job_(job), calls_(folded_.calls.size()),
          slots_({.plan = rules.plan_,
                  .machine = rules.machine_,
                  .placement = rules.placement_,
                  .tracesPaths = rules.spreads_},
                 rules, rules.queue_, rules.network_, *this, rules.plan_.size()) {}

    [[gnu::noinline]] void arrive(TaskId id) {
        const auto join = rules_.live(id);
        Time& time = join.state.time;
        time.cause = rules_.causes_.pass(id, time.at, time.cause);
        rules_.started(join, time);
        const std::uint32_t index = join.task.partner;
        Call& call = calls_[index];
        ++call.arrived;
        if (timer_ != nullptr && folded_.calls[index].canBeTimed) {
            if (call.arrived == folded_.calls[index].joins.size())
                leaveAsTimed(index);
            return;
        }
        if (call.arrived == 1)
            call.slot = beginCall(index);
        slots_[call.slot].arrive(join.task.target, {id, join.task.lane}, time);
        goOn();
    }

    // Of a message that is numbered after the plan's tasks.

    [[gnu::noinline]] void handle(EventKind kind, TaskId id) {
        slots_.callOf(id).handle(kind, slots_.own(id));
        goOn();
    }
    [[gnu::noinline]] void left(TaskId id, const Time& time) {
        slots_.callOf(id).left(slots_.own(id), time);
        goOn();
    }
    [[gnu::noinline]] void delivered(TaskId id, const Time& time) {
        slots_.callOf(id).delivered(slots_.own(id), time);
        goOn();
    }
    [[gnu::noinline]] void signalled(TaskId id, Signal signal, const Time& time) {
        slots_.callOf(id).signalled(slots_.own(id), signal, time);
    }

    template <typename Visit>
    void forEachMark(Visit&& visit) const {
        slots_.forEachMark(visit);
    }

    // As the host of CallMembers.

    struct Seat {
        TaskId join = 0;
        LaneId lane = 0;
    };

    const Time& freeOf(Seat seat) const { return rules_.lanes_[seat.lane].free; }
    /// Gives its start. `sent` is the start of the send that it has waited for, or null.
    [[gnu::noinline]] Time hold(Seat seat, const Time& start, Cost cost, const Mark* sent) {
        const bool hasWaited = sent != nullptr;
        return rules_
            .hold(rules_.live(seat.join), start, cost, hasWaited ? seat.join : kNoTask, hasWaited ? *sent : Mark())
            .start;
    }
    Time unblocking(Seat seat, const Time& time) { return rules_.unblocking(seat.join, time); }
    static TaskId orderOf(Seat seat, Rank /*rank*/) { return seat.join; }
    bool cameInCompute(Seat seat, double at) const {
        return at > rules_.computing_[seat.lane].since && at <= rules_.computing_[seat.lane].until.at;
    }
    Time& requestsFrom(Rank rank) { return rules_.requestsFrom_[rank]; }
    static void carried(double /*from*/, double /*to*/, auto /*unhindered*/) {}

private:
    struct Call {
        std::uint32_t arrived = 0;
        std::uint32_t slot = 0;
    };

    std::uint32_t beginCall(std::uint32_t index) {
        const std::optional<std::uint32_t> slot = slots_.begin(folded_.calls[index].shape, 1, index, job_);
        if (!slot)
            throw InputError(folded_.source + ": the collectives that are under way at once have too many messages.");
        return *slot;
    }

    [[gnu::noinline]] void goOn() {
        slots_.goOn([this](std::uint32_t slot, std::uint32_t member) {
            auto& call = slots_[slot];
            const TaskId join = call.seatOf(member).join;
            Time end = call.endOf(member);
            end.cause = rules_.causes_.pass(join, end.at, end.cause);
            rules_.finished(rules_.live(join), end);
            if (call.haveAllLeft()) {
                addTraffic(rules_.traffic_, call.traffic());
                slots_.end(slot);
            }
        });
    }

    /// All have come.
    void leaveAsTimed(std::uint32_t call) {
        const std::vector<TaskId>& joins = folded_.calls[call].joins;
        std::vector<Time> arrivals;
        std::vector<double> times;
        for (const TaskId id : joins) {
            const Seat seat{id, rules_.tasks_[id].lane};
            arrivals.push_back(hold(seat, rules_.later(freeOf(seat), rules_.live(id).state.time), {}, nullptr));
            times.push_back(arrivals.back().at);
        }
        const FoldTimer::Timing timing = timer_->time(call, times);
        CallExits<Clock> exits(rules_, arrivals, timing);
        Time exit;
        for (std::size_t place = 0; place < joins.size(); ++place) {
            const FoldTimer::Stay& stay = timing.stays[place];
            if (place == 0 || stay.exit != timing.stays[place - 1].exit)
                exit = exits.after(stay.exit);
            Time own = stay.exit < 0 ? rules_.later(arrivals[place], exit) : exit;
            own.cause = arrivals[arrivals[stay.origin].at <= own.at ? stay.origin : place].cause;
            leave(joins[place], own, stay.waiting);
        }
    }

    void leave(TaskId id, const Time& exit, double waiting) {
        const auto join = rules_.live(id);
        Time& free = rules_.lanes_[join.task.lane].free;
        const Hold use{id, join.task.lane, free.at, exit.at, exit.at};
        free = {exit.at, {}, rules_.recorder_.hold(use, exit.term).end};
        if constexpr (requires { rules_.causes_.endStay(use, exit.cause, waiting); })
            free.cause = rules_.causes_.endStay(use, exit.cause, waiting).end;
        else
            rules_.causes_.hold(use, exit.cause);
        rules_.finished(join, free);
    }

    Rules& rules_;
    const FoldedCalls& folded_;
    FoldTimer* timer_;
    const Job& job_;
    std::vector<Call> calls_;
    CallSlots<Clock, Rules, Joins> slots_;
};

} // namespace headroom
