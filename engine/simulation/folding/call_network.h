#pragma once

#include "engine/simulation/clock.h"
#include "engine/simulation/folding/call_run.h"
#include "engine/simulation/folding/call_slots.h"
#include "engine/simulation/folding/cost_trail.h"
#include "engine/support/error.h"

namespace headroom {

/// Observes at which arrival each time's chain of causes began.
struct Origins {
    /// Counts the members of all calls, from 1.
    struct Mark {
        std::uint32_t arrival = 0;
    };

    static Mark later(Mark first, Mark second, bool secondIsLater) { return secondIsLater ? second : first; }
    static Mark after(Mark time, Cost /*cost*/) { return time; }
};

/// Runs calls of all ranks on a network that they have to themselves.
template <typename Trail>
class CallNetwork {
    using CallClock = Clock<Origins, Trail>;
    using Time = typename CallClock::Time;
    using Arrival = ArrivalRules::Arrival;

public:
    explicit CallNetwork(const CallContext& context)
        : context_(context), members_(context.plan.workload->allRanks()),
          clock_(Prices(context.machine, nullptr, context.plan.classes), origins_, trail_),
          network_(clock_, queue_, context.placement, context.machine, *this, context.meter),
          slots_(context, clock_, queue_, network_, *this, 0),
          requestsFrom_(context.machine[ParameterId::NetworkProgress] == kProgressInCalls ? members_ : 0) {}

    /// As CallSlots::begin, for the call that has this `number` on the network.
    std::optional<std::uint32_t> begin(std::uint32_t number, std::uint32_t shape, std::uint32_t sampling,
                                       std::uint32_t seed, const Job& job) {
        const std::optional<std::uint32_t> slot = slots_.begin(shape, sampling, seed, job);
        if (slot) {
            calls_.resize(std::max<std::size_t>(calls_.size(), *slot + 1));
            calls_[*slot] = {1 + number * members_};
            awaited_.resize(std::max<std::size_t>(awaited_.size(), calls_[*slot].firstArrival + members_));
            computing_.resize(requestsFrom_.empty() ? 0 : awaited_.size());
        }
        return slot;
    }

    /// It has worked by itself `since` it left the call before.
    void arrive(std::uint32_t slot, std::uint32_t member, Arrival arrival, double since = 0) {
        const std::uint32_t number = calls_[slot].firstArrival + member;
        awaited_[number] = arrival.awaited;
        if (!computing_.empty() && context_.plan.contents.computes)
            computing_[number] = {since, arrival.at};
        calls_[slot].lastArrival = std::max(calls_[slot].lastArrival, arrival.at);
        lastArrival_ = std::max(lastArrival_, arrival.at);
        const Time time{arrival.at, {number}};
        slots_[slot].arrive(member, {.free = time, .arrival = number}, time);
    }

    /// Of a call that all have left. Frees its slot.
    [[gnu::noinline]] PlacedCall end(std::uint32_t slot) {
        auto& call = slots_[slot];
        const double lastArrival = calls_[slot].lastArrival;
        CallResult result{.exits = std::vector<double>(members_),
                          .waiting = std::vector<float>(members_),
                          .origins = std::vector<std::int32_t>(members_),
                          .traffic = call.traffic(),
                          .earlyQueueing = earlyQueueing_,
                          .hasShared = hasShared_};
        Time last;
        for (std::uint32_t member = 0; member < members_; ++member) {
            const Seat& seat = call.seatOf(member);
            result.exits[member] = seat.free.at - lastArrival;
            result.waiting[member] = seat.waiting;
            const std::uint32_t origin = seat.free.cause.arrival != 0 ? seat.free.cause.arrival : seat.arrival;
            result.origins[member] = static_cast<std::int32_t>(origin - calls_[slot].firstArrival);
            last = clock_.later(last, seat.free);
        }
        if constexpr (std::is_same_v<Trail, CostTrail>)
            result.path = trail_.pathTo(last.term);
        slots_.end(slot);
        return {lastArrival, std::make_shared<const CallResult>(std::move(result))};
    }

    /// Until no member can go on. Calls `leave(slot, member, exit)`, and reports its share of so many `messages`.
    [[gnu::flatten]] void run(const std::function<void(std::uint32_t, std::uint32_t, Arrival)>& leave, double messages,
                              const Job& job) {
        const double sentBefore = slots_.messagesSent();
        for (std::uint32_t events = 1;; ++events) {
            slots_.goOn([&](std::uint32_t slot, std::uint32_t member) {
                Seat& seat = slots_[slot].seatOf(member);
                const Time exit = hold(seat, clock_.later(seat.free, slots_[slot].endOf(member)), {}, nullptr);
                leave(slot, member, {exit.at, awaited_[exit.cause.arrival]});
            });
            if (queue_.empty())
                return;
            if (events % kEventsPerReport == 0) [[unlikely]]
                report(sentBefore, messages, job);
            const auto [task, kind, chunk] = queue_.pop();
            if (members_ > kMembersInCache)
                fetchUpcoming();
            if (kind == EventKind::Hop) {
                hasShared_ = true;
                network_.hop(task, chunk);
            } else {
                const TaskId id = kind == EventKind::Arrive || kind == EventKind::Forward ? task : chunk;
                slots_.callOf(id).handle(kind, slots_.own(id));
            }
        }
    }

    /// As a CallRunner.
    CallResult runAlone(std::uint32_t shape, std::uint32_t sampling, Arrivals arrivals, std::uint32_t seed,
                        const Job& job) {
        const FoldedCalls& folded = *context_.plan.foldedCalls;
        // A trail grows with the messages.
        if constexpr (std::is_same_v<Trail, CostTrail>)
            trail_.beginAnew(sampling > 1 || !folded.shapes[shape].repeatsSteps());
        earlyQueueing_ = 0;
        hasShared_ = false;
        const std::optional<std::uint32_t> slot = begin(0, shape, sampling, seed, job);
        if (!slot)
            throw InputError(folded.source + ": its collectives have too many messages.");
        for (auto member = static_cast<std::uint32_t>(arrivals.size()); member-- > 0;)
            arrive(*slot, member, arrivals[member]);
        run([](std::uint32_t, std::uint32_t, Arrival) {}, folded.messagesOf(shape), job);
        return *end(*slot).result;
    }

    // What the network asks and tells.

    static bool awaitsLeaving(TaskId /*id*/) { return true; }
    void left(TaskId id, const Time& time) { slots_.callOf(id).left(slots_.own(id), time); }
    void delivered(TaskId id, const Time& time) { slots_.callOf(id).delivered(slots_.own(id), time); }
    void signalled(TaskId id, Signal signal, const Time& time) {
        slots_.callOf(id).signalled(slots_.own(id), signal, time);
    }

    // As the host of CallMembers.

    struct Seat {
        Time free;
        float waiting = 0;
        std::uint32_t arrival = 0;
    };

    static const Time& freeOf(const Seat& seat) { return seat.free; }
    Time hold(Seat& seat, const Time& start, Cost cost, const Origins::Mark* sent) {
        if (seat.free.at < lastArrival_ && seat.free.at < start.at) {
            const double until = std::max(awaited_[start.cause.arrival], sent != nullptr ? awaited_[sent->arrival] : 0);
            seat.waiting += static_cast<float>(std::clamp(until, seat.free.at, start.at) - seat.free.at);
        }
        seat.free = cost.kind == CostKind::None ? start : clock_.after(start, cost);
        return start;
    }
    static Time unblocking(const Seat& /*seat*/, const Time& time) { return time; }
    /// After the network's own events.
    static TaskId orderOf(const Seat& /*seat*/, Rank rank) { return rank + 1; }
    bool cameInCompute(const Seat& seat, double at) const {
        return at > computing_[seat.arrival].first && at <= computing_[seat.arrival].second;
    }
    Time& requestsFrom(Rank rank) { return requestsFrom_[rank]; }
    void carried(double from, double to, auto unhindered) {
        if (hasOtherMessages_ && from < lastArrival_) [[unlikely]]
            earlyQueueing_ += std::max(to - from - unhindered(), 0.0);
    }

private:
    static constexpr std::uint32_t kEventsPerReport = 1 << 14;
    static constexpr Rank kMembersInCache = 8192;

    struct Call {
        std::uint32_t firstArrival = 0;
        double lastArrival = 0;
    };

    /// GCC drops a call that only fetches, unless it is inlined first.
    template <int stage>
    [[gnu::always_inline]] void fetch(std::size_t ahead) const {
        if (const Event event = queue_.upcomingEvent(ahead); event.kind == EventKind::Depart)
            slots_.callOf(event.chunk).template fetch<stage>(slots_.own(event.chunk));
    }
    [[gnu::always_inline]] void fetchUpcoming() const {
        fetch<0>(6);
        fetch<1>(4);
        fetch<2>(2);
        fetch<3>(1);
    }

    [[gnu::noinline]] void report(double sentBefore, double messages, const Job& job) const {
        job.report("Simulating", std::min((slots_.messagesSent() - sentBefore) / messages, 1.0));
    }

    CallContext context_;
    Rank members_;
    Origins origins_;
    Trail trail_;
    CallClock clock_;
    EventQueue queue_;
    Network<CallClock, CallNetwork> network_;
    CallSlots<CallClock, CallNetwork, CallNetwork> slots_;
    /// By slot.
    std::vector<Call> calls_;
    /// By arrival, like the next, which is empty where progress is asynchronous.
    LargeVector<double> awaited_{0.0};
    std::vector<std::pair<double, double>> computing_;
    /// By rank, and empty likewise.
    std::vector<Time> requestsFrom_;
    double lastArrival_ = 0;
    bool hasOtherMessages_ = context_.plan.contents.messageCount > context_.plan.foldedCalls->messageCount;
    double earlyQueueing_ = 0;
    bool hasShared_ = false;
};

} // namespace headroom
