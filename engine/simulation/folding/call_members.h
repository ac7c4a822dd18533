#pragma once

#include "engine/simulation/folding/call_context.h"
#include "engine/simulation/folding/folded_calls.h"
#include "engine/simulation/folding/message_states.h"
#include "engine/simulation/holding_cost.h"
#include "engine/simulation/network.h"

namespace headroom {

/// The rules of rules.h for the members of one collective, without tasks. A member does nothing else, so most of what
/// its CPU does is known as a step opens. An eager message then takes one event, where its tasks would take four.
///
/// The host has the CPUs. It gives each member a Seat, and answers `freeOf`, `hold`, `unblocking`, `orderOf`,
/// `cameInCompute` and `requestsFrom`. It is told of each message that is `carried`.
template <typename Clock, typename Listener, typename Host>
class CallMembers {
public:
    using Time = typename Clock::Time;
    using Seat = typename Host::Seat;

    /// Its messages and members are numbered from `firstId`. A member whose step has ended is added to `closed`.
    CallMembers(const CallContext& context, Clock& clock, EventQueue& queue, Network<Clock, Listener>& network,
                Host& host, std::vector<std::uint32_t>& closed, std::uint32_t firstId)
        : machine_(context.machine), placement_(context.placement), clock_(clock), queue_(queue), network_(network),
          host_(host), closed_(closed), firstId_(firstId),
          progressesInCalls_(machine_[ParameterId::NetworkProgress] == kProgressInCalls),
          queuesHandshakes_(queuesHandshakes(machine_)),
          // A path is also priced on machines that have a spread.
          spreads_(context.tracesPaths ||
                   machine_[ParameterId::NetworkSpread] + machine_[ParameterId::NetworkDelay] > 0) {}

    /// Takes on a call to which nobody has come yet. `seed` draws network.spread.
    void begin(const CallShape& shape, std::shared_ptr<const StepTable> table, std::uint32_t seed) {
        constexpr double kNoLimit = std::numeric_limits<double>::infinity();
        shape_ = &shape;
        seed_ = std::uint64_t{seed} << 32;
        eagerLimit_ = shape.mode == SendMode::Buffered ? kNoLimit : machine_[ParameterId::NetworkEagerLimit];
        sendBuffer_ = shape.mode == SendMode::Buffered ? kNoLimit : machine_[ParameterId::NetworkSendBuffer];
        writesOutItself_ = shape.isOnStreams && sharesFairly(machine_);
        members_.clear();
        members_.reserve(shape.members());
        for (std::size_t index = 0; index < shape.members(); ++index)
            members_.push_back({.next = table->firstSteps[index], .rank = shape.ranks[index]});
        messages_.begin(std::move(table));
        traffic_ = {};
        left_ = 0;
    }

    void arrive(std::uint32_t index, const Seat& seat, const Time& time) {
        members_[index].seat = seat;
        members_[index].end = time;
        closed_.push_back(firstId_ + index);
    }

    /// For a member whose step has ended. False if that was its last.
    bool goOn(std::uint32_t index) {
        Member& member = members_[index];
        member.step = member.next;
        if (member.step == kNone) {
            ++left_;
            return false;
        }
        const typename Messages::Step step = messages_.stepOf(index, member.step);
        member.opened = member.end;
        member.next = step.next;
        member.unfinished = step.ends;
        member.receivesOne = step.receivesOne;
        const auto post = [this](Live message) {
            if (message.state.isDelivered)
                take(message);
            else if (message.state.awaitsMatch)
                answer(message);
        };
        messages_.open(
            index, member.step, [&](Live message) { send(message, member); }, post);
        return true;
    }

    Seat& seatOf(std::uint32_t index) { return members_[index].seat; }
    /// Of its last step.
    const Time& endOf(std::uint32_t index) const { return members_[index].end; }
    bool haveAllLeft() const { return left_ == members_.size(); }
    const std::array<LinkTraffic, 2>& traffic() const { return traffic_; }

    void handle(EventKind kind, TaskId id) {
        const Live message = messages_.live(id);
        if (kind == EventKind::Depart)
            network_.depart(messageOf(message), message.state.time,
                            isEager(message) && outlastsBuffer(message) ? sendBuffer_ : 0);
        else
            handleRare(kind, id);
    }

    /// Visits each cause's mark that it holds.
    template <typename Visit>
    void forEachMark(Visit&& visit) const {
        for (const Member& member : members_) {
            visit(member.opened.cause);
            visit(member.end.cause);
        }
        messages_.forEachState([&](const Send& state) {
            visit(state.time.cause);
            visit(state.started);
        });
    }

    /// Among many members, a message's data has left the cache by the time that it departs. It is fetched in stages,
    /// from 0 to 3, as each tells where the next one's data lies.
    template <int stage>
    [[gnu::always_inline]] void fetch(TaskId id) {
        if (!messages_.isListed(id))
            return;
        const auto& [own, entry, state] = messages_.live(id);
        const auto& steps = messages_.table().steps;
        if constexpr (stage == 0) {
            __builtin_prefetch(&entry);
            __builtin_prefetch(&state);
        } else if constexpr (stage == 1) {
            __builtin_prefetch(&members_[entry.from].rank);
            __builtin_prefetch(&members_[entry.to]);
            __builtin_prefetch(&members_[entry.to].rank);
            __builtin_prefetch(&steps[entry.receivedIn]);
            network_.fetchPorts(shape_->ranks[entry.from], shape_->ranks[entry.to], state.linkCosts.link());
        } else if (const std::uint32_t next = steps[entry.receivedIn].next; next < StepTable::kTurning) {
            if constexpr (stage == 2)
                __builtin_prefetch(&steps[next]);
            else
                for (const TaskId first : {steps[next].firstSend, steps[next].firstReceive})
                    fetch<0>(first);
        }
    }

    // What the network tells, of a message's number in the table.

    void left(TaskId id, const Time& time) {
        if (const Live message = messages_.live(id); awaitsLeaving(message))
            finish(message.entry.from, host_.unblocking(members_[message.entry.from].seat, time));
    }

    void delivered(TaskId id, const Time& time) {
        const Live message = messages_.live(id);
        host_.carried(message.state.time.at, time.at, [&] {
            return network_.latencyOf(messageOf(message)) + clock_.prices().of(costOf(CostKind::Wire, message));
        });
        message.state.time = time;
        message.state.isDelivered = true;
        if (isPosted(message))
            take(message);
    }

    [[gnu::noinline]] void signalled(TaskId id, Signal signal, const Time& time) {
        if (signal == Signal::Request)
            requested(messages_.live(id), time);
        else
            answered(messages_.live(id), time);
    }

private:
    static constexpr std::uint32_t kNone = StepTable::kNone;

    struct Member {
        Seat seat;
        /// Of its step, as far as that has come.
        Time opened;
        Time end;
        std::uint32_t step = kNone;
        std::uint32_t next = kNone;
        std::uint32_t unfinished = 0;
        bool receivesOne = false;
        Rank rank = 0;
    };
    struct Send {
        /// Of its next step.
        Time time;
        /// Of its sender's work.
        decltype(Time::cause) started;
        LinkCosts linkCosts;
        bool awaitsMatch = false;
        /// And not yet received.
        bool isDelivered = false;
    };
    using Messages = MessageStates<Send>;
    using Live = typename Messages::Live;

    static bool isOnNetwork(Live message) { return message.state.linkCosts.link() == Link::Network; }
    static Cost costOf(CostKind kind, Live message) {
        return messageCost(kind, message.state.linkCosts, message.entry.size);
    }
    bool isEager(Live message) const { return message.entry.size <= eagerLimit_; }
    bool outlastsBuffer(Live message) const { return message.entry.size > sendBuffer_ && isOnNetwork(message); }
    bool awaitsLeaving(Live message) const { return !isEager(message) || writesOutItself_ || outlastsBuffer(message); }
    bool isPosted(Live message) const { return members_[message.entry.to].step == message.entry.receivedIn; }
    Message messageOf(Live message) const {
        const auto& [id, entry, state] = message;
        return {firstId_ + id, members_[entry.from].rank, members_[entry.to].rank, 0, state.linkCosts, entry.size};
    }

    /// Requests made at the same time are served in the order of the members' tasks.
    void push(double at, std::uint32_t index, EventKind kind, Live message) {
        queue_.push(at, {host_.orderOf(members_[index].seat, members_[index].rank), kind, firstId_ + message.id});
    }
    void pushForSender(EventKind kind, Live message) { push(message.state.time.at, message.entry.from, kind, message); }

    [[gnu::noinline]] void handleRare(EventKind kind, TaskId id) {
        const Live message = messages_.live(id);
        Time& time = message.state.time;
        if (kind == EventKind::Deliver) {
            // As one kind of event, these come after a step's sends, and by message, as its tasks would.
            message.state.isDelivered ? receive(message, false) : combine(message);
        } else if (kind == EventKind::Arrive) {
            network_.arrive(messageOf(message), time);
        } else if (kind == EventKind::Forward) {
            network_.forward(messageOf(message), time);
        } else if (kind == EventKind::Push) {
            work(message, host_.unblocking(members_[message.entry.from].seat, time));
            pushForSender(EventKind::Depart, message);
        } else if (kind == EventKind::Request) {
            request(message);
        } else {
            Message back = messageOf(message);
            std::swap(back.source, back.target);
            network_.signal(back, Signal::Reply, time);
        }
    }

    void finish(std::uint32_t index, const Time& time) {
        Member& member = members_[index];
        member.end = clock_.later(member.end, time);
        if (--member.unfinished == 0)
            closed_.push_back(firstId_ + index);
    }

    /// The sender's CPU time, after which the message may leave.
    void work(Live message, const Time& ready) {
        Seat& seat = members_[message.entry.from].seat;
        const Time start =
            host_.hold(seat, clock_.later(host_.freeOf(seat), ready), costOf(CostKind::Sending, message), nullptr);
        message.state.started = start.cause;
        message.state.time = clock_.after(start, costOf(CostKind::Overhead, message));
    }

    void send(Live message, const Member& member) {
        const auto& [id, entry, state] = message;
        const Link link = placement_.linkOf(member.rank, shape_->ranks[entry.to]);
        ++traffic_[static_cast<std::size_t>(link)].messages;
        traffic_[static_cast<std::size_t>(link)].bytes += entry.size;
        state.linkCosts = clock_.prices().linkCostsOf(link, entry.size, shape_->costClass);
        if (!isEager(message) && progressesInCalls_)
            state.time = clock_.later(host_.freeOf(member.seat), member.opened);
        else
            work(message, member.opened);
        if (isEager(message)) {
            pushForSender(EventKind::Depart, message);
            if (!awaitsLeaving(message))
                finish(entry.from, host_.freeOf(member.seat));
        } else if (queuesHandshakes_ && link == Link::Network) {
            pushForSender(EventKind::Request, message);
        } else {
            requested(message, state.time);
        }
    }

    void request(Live message) {
        Time& time = message.state.time;
        if (const Rank rank = members_[message.entry.from].rank;
            progressesInCalls_ && host_.requestsFrom(rank).at > time.at) {
            time = clock_.later(time, host_.requestsFrom(rank));
            return pushForSender(EventKind::Request, message);
        }
        network_.signal(messageOf(message), Signal::Request, time);
    }

    void requested(Live message, const Time& time) {
        message.state.time = network_.afterLatency(time, messageOf(message));
        message.state.awaitsMatch = true;
        if (isPosted(message))
            answer(message);
    }

    void answer(Live message) {
        Send& state = message.state;
        const Member& receiver = members_[message.entry.to];
        const double arrival = state.time.at;
        state.awaitsMatch = false;
        state.time = clock_.later(state.time, receiver.opened);
        if (!queuesHandshakes_ || !isOnNetwork(message))
            return answered(message, state.time);
        if (const Cost sending = costOf(CostKind::Sending, message);
            progressesInCalls_ && arrival < state.time.at && !host_.cameInCompute(receiver.seat, arrival))
            host_.requestsFrom(receiver.rank) = clock_.after(clock_.after(state.time, sending), sending);
        pushForSender(EventKind::Reply, message);
    }

    void answered(Live message, const Time& time) {
        message.state.time = network_.afterLatency(time, messageOf(message));
        pushForSender(progressesInCalls_ ? EventKind::Push : EventKind::Depart, message);
    }

    /// The data is there and its receive is posted. The last of a step to ask for the CPU need not queue.
    void take(Live message) {
        const Member& member = members_[message.entry.to];
        if (member.receivesOne && (member.unfinished == 1 || !progressesInCalls_))
            receive(message, true);
        else
            push(std::max(member.opened.at, message.state.time.at), message.entry.to, EventKind::Deliver, message);
    }

    void receive(Live message, bool isAlone) {
        const auto& [id, entry, state] = message;
        Seat& seat = members_[entry.to].seat;
        const Time able = clock_.later(host_.freeOf(seat), members_[entry.to].opened);
        host_.hold(seat, clock_.later(able, host_.unblocking(seat, state.time)), costOf(CostKind::Overhead, message),
                   state.time.at > able.at ? &state.started : nullptr);
        state.time = spreads_ ? clock_.after(host_.freeOf(seat), spreadOf(seed_ + id)) : host_.freeOf(seat);
        state.isDelivered = false;
        if (!entry.combines)
            conclude(message, state.time);
        else if (isAlone)
            combine(message);
        else
            push(state.time.at, entry.to, EventKind::Deliver, message);
    }

    void combine(Live message) {
        Seat& seat = members_[message.entry.to].seat;
        host_.hold(seat, clock_.later(host_.freeOf(seat), message.state.time),
                   {CostKind::Combine, message.entry.size * shape_->combining}, nullptr);
        conclude(message, host_.freeOf(seat));
    }

    void conclude(Live message, const Time& time) {
        finish(message.entry.to, time);
        messages_.close(message);
    }

    const Machine& machine_;
    const Placement& placement_;
    Clock& clock_;
    EventQueue& queue_;
    Network<Clock, Listener>& network_;
    Host& host_;
    std::vector<std::uint32_t>& closed_;
    std::uint32_t firstId_;
    bool progressesInCalls_;
    bool queuesHandshakes_;
    bool spreads_;

    const CallShape* shape_ = nullptr;
    std::uint64_t seed_ = 0;
    double eagerLimit_ = 0;
    double sendBuffer_ = 0;
    bool writesOutItself_ = false;
    LargeVector<Member> members_;
    std::uint32_t left_ = 0;
    Messages messages_;
    std::array<LinkTraffic, 2> traffic_{};
};

} // namespace headroom
