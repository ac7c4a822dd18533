#pragma once

#include "engine/simulation/flows.h"
#include "engine/simulation/transport.h"

namespace headroom {

/// Moves a run's messages as its machine says: as flows, in chunks, or whole from port to port. It tells its listener
/// when one has `left` its sender, is `delivered`, or has `signalled`.
///
/// The `time` of a message is its send's own, in which the network may keep that of its next step.
template <typename Clock, typename Listener>
class Network {
public:
    using Time = typename Clock::Time;

    /// `meter` may be null. One that `isUnused` is given no message, and has no ports.
    Network(Clock& clock, EventQueue& queue, const Placement& placement, const Machine& machine, Listener& listener,
            LinkMeter* meter, bool isUnused = false)
        : clock_(clock), queue_(queue), placement_(placement), listener_(listener), meter_(meter),
          router_(placement, machine), outgoing_(isUnused || sharesFairly(machine) ? 0 : placement.portCount()),
          incoming_(outgoing_.size()) {
        if (isUnused)
            return;
        if (sharesFairly(machine))
            flows_.emplace(clock, queue, placement, router_, listener, meter);
        else if (movesChunks(machine))
            chunks_.emplace(clock, queue, placement, machine, meter);
    }

    /// Whether a message may be given to it early, if those of one port come in order.
    bool takesMessagesEarly() const { return !flows_ && !chunks_ && meter_ == nullptr; }

    /// The time that a handshake takes one way.
    double latencyOf(const Message& message) {
        const Way way = router_.wayOf(message);
        return clock_.prices().of({message.linkCosts.apply(CostKind::Latency), way.switches}) + way.latency;
    }
    Time afterLatency(const Time& time, const Message& message) {
        return router_.wayOf(message).after(clock_, time, message.linkCosts);
    }

    /// Among flows, it has left its sender once no more than `buffered` bytes remain.
    void depart(const Message& message, Time& time, double buffered = 0) {
        if (meter_ != nullptr) [[unlikely]]
            meter_->message(message.source, message.target, time.at, message.size, message.linkCosts.link());
        if (flows_ && buffered > 0) [[unlikely]]
            departInParts(message, time, buffered);
        else if (flows_)
            flows_->depart(message, time);
        else if (chunks_ && message.linkCosts.link() == Link::Network)
            enterLinks(message, time, false);
        else
            leavePort(message, time);
    }

    /// For a message that departs soon.
    [[gnu::always_inline]] void fetchPorts(Rank source, Rank target, Link link) const {
        if (flows_)
            flows_->fetchPorts(source, target, link);
    }

    /// Only among flows.
    void signal(const Message& message, Signal signal, const Time& time) { flows_->signal(message, signal, time); }

    /// For an EventKind::Arrive.
    void arrive(const Message& message, const Time& time) {
        const std::size_t port = placement_.portOf(message.target, message.linkCosts.link(), message.nic);
        const Time start = holdPort(incoming_[port], message, time);
        meterPort(Topology::incoming(static_cast<NicId>(port)), message, time, start);
        listener_.delivered(message.send, clock_.after(start, costOf(CostKind::Wire, message)));
    }

    /// For an EventKind::Forward.
    void forward(const Message& message, Time& time) { enterLinks(message, time, true); }

    /// For an EventKind::Hop.
    [[gnu::noinline]] void hop(TaskId send, std::uint32_t place) {
        if (flows_)
            flows_->wake(place);
        else
            tell(send, chunks_->hop(place));
    }

    /// Visits every time that it holds.
    template <typename Visit>
    void forEachTime(Visit&& visit) const {
        std::ranges::for_each(outgoing_, visit);
        std::ranges::for_each(incoming_, visit);
        if (flows_)
            flows_->forEachTime(visit);
        if (chunks_)
            chunks_->forEachTime(visit);
    }

private:
    using Chunks = Transport<Clock>;

    static Cost costOf(CostKind kind, const Message& message) {
        return messageCost(kind, message.linkCosts, message.size);
    }

    Time holdPort(Time& free, const Message& message, const Time& ready) {
        const Time start = clock_.later(ready, free);
        free = clock_.after(start, costOf(CostKind::Port, message));
        return start;
    }

    void meterPort(LinkId link, const Message& message, const Time& ready, const Time& start) {
        if (meter_ != nullptr && message.linkCosts.link() == Link::Network)
            meter_->use(link, ready.at, start.at, clock_.prices().of(costOf(CostKind::Port, message)), message.size);
    }

    [[gnu::noinline]] void departInParts(Message message, const Time& time, double buffered) {
        Message first = message;
        first.size -= buffered;
        first.isLastPart = false;
        flows_->depart(first, time);
        // Only the whole message's first byte travels free.
        Message last = message;
        last.size = buffered + 1;
        last.isFirstPart = false;
        flows_->depart(last, time);
    }

    void leavePort(const Message& message, Time& time) {
        const std::size_t port = placement_.portOf(message.source, message.linkCosts.link(), message.nic);
        const Time start = holdPort(outgoing_[port], message, time);
        meterPort(Topology::outgoing(static_cast<NicId>(port)), message, time, start);
        time = clock_.after(start, costOf(CostKind::Latency, message));
        queue_.push(time.at, message.send, EventKind::Arrive);
        if (listener_.awaitsLeaving(message.send))
            listener_.left(message.send, clock_.after(start, costOf(CostKind::Wire, message)));
    }

    [[gnu::noinline]] void enterLinks(Message message, Time& time, bool hasCrossedNode) {
        const Placement::Ends ends = placement_.endsOf(message.source, message.target, message.nic);
        if (!ends.isForwarded || hasCrossedNode)
            return tell(message.send,
                        chunks_->depart({message.send, ends.from, ends.to, message.size, message.linkCosts}, time));
        Message inside = message;
        inside.linkCosts = clock_.prices().linkCostsOf(Link::Node, message.size);
        const Time start = holdPort(outgoing_[placement_.portOf(message.source, Link::Node, 0)], inside, time);
        time = clock_.after(start, costOf(CostKind::Forward, message));
        queue_.push(time.at, message.send, EventKind::Forward);
    }

    void tell(TaskId send, const typename Chunks::News& news) {
        if (news.kind == Chunks::News::Left)
            listener_.left(send, news.time);
        else if (news.kind == Chunks::News::Delivered)
            listener_.delivered(send, news.time);
    }

    Clock& clock_;
    EventQueue& queue_;
    const Placement& placement_;
    Listener& listener_;
    LinkMeter* meter_;
    Router router_;

    std::optional<Flows<Clock, Listener>> flows_;
    /// Only between nodes.
    std::optional<Chunks> chunks_;
    /// When each port is free, for the messages that go whole.
    std::vector<Time> outgoing_;
    std::vector<Time> incoming_;
};

} // namespace headroom
