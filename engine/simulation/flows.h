#pragma once

#include "engine/simulation/connections.h"
#include "engine/simulation/even_shares.h"
#include "engine/simulation/event_queue.h"
#include "engine/simulation/link_meter.h"
#include "engine/simulation/pool.h"
#include "engine/simulation/router.h"

namespace headroom {

/// The two halves of a rendezvous's handshake.
enum class Signal : std::uint8_t { Request, Reply };

/// Shares each port, link and node's memory evenly among the connections that use it, by the rules of
/// docs/reference/model.md. A connection joins two ranks in one direction, and moves one message at a time.
///
/// The listener is told `left`, `delivered` and `signalled`, with times that may lie ahead.
template <typename Clock, typename Listener>
class Flows {
public:
    using Time = typename Clock::Time;
    using Stage = ResourceUse;

    Flows(Clock& clock, EventQueue& queue, const Placement& placement, Router& router, Listener& listener,
          LinkMeter* meter)
        : clock_(clock), queue_(queue), placement_(placement), router_(router), listener_(listener), meter_(meter),
          chunk_(static_cast<double>(placement.chunk())), firstMemory_(2 * placement.portCount()),
          firstTrunk_(firstMemory_ + placement.nodeCount()), resources_(firstTrunk_ + placement.bundles().size()) {}

    void depart(const Message& message, const Time& ready) {
        withStages(message, [&](const auto& stages, const Way& way) {
            // Its connection is then idle too, and nothing need be remembered.
            if (message.size <= chunk_ &&
                std::ranges::all_of(stages, [this](const Stage& stage) { return isIdle(stage); })) {
                Time end = book(stages.front(), message.size, ready);
                if (message.isFirstPart)
                    listener_.left(message.send, end);
                for (const Stage& stage : std::span(stages).subspan(1))
                    end = clock_.later(end, book(stage, message.size, ready));
                return deliver(message, way, end);
            }
            const std::uint32_t id = open(message, ready);
            flows_[id].way = way;
            if (const std::uint32_t before = connections_.append(message, id); before != kNone)
                flows_[before].next = id;
            else if (!start(id, stages))
                finish(id, ready);
        });
    }

    /// For a message that departs soon.
    [[gnu::always_inline]] void fetchPorts(Rank source, Rank target, Link link) const {
        for (const std::size_t port :
             {2 * placement_.portOf(source, link, 0), 2 * placement_.portOf(target, link, 0) + 1}) {
            __builtin_prefetch(&resources_[port].shares);
            __builtin_prefetch(&resources_[port].free);
        }
    }

    /// Passes once the data before it on its connection has.
    void signal(const Message& message, Signal signal, const Time& ready) {
        if (!connections_.isBusy(message))
            return listener_.signalled(message.send, signal, ready);
        const std::uint32_t id = open(message, ready);
        flows_[id].signal = signal;
        flows_[connections_.append(message, id)].next = id;
    }

    /// For an EventKind::Hop.
    [[gnu::noinline, gnu::flatten]] void wake(std::uint32_t place) {
        const auto [index, now] = alarms_[place];
        alarms_.release(place);
        Resource& resource = resources_[index];
        if (now != resource.alarm)
            return;
        resource.alarm = kNever;
        if (resource.shares.firstEnd() > now)
            return setAlarm(index);

        const EvenShares::Share share = resource.shares.first();
        resource.shares.endFirst(now + clock_.prices().of(share.use.hold()) - clock_.prices().of(share.use.wire()));
        setAlarm(index);

        Flow& flow = flows_[share.use.other];
        // The last one ends when all the work is done, in whichever order. That holds on any machine, so a tape keeps
        // it. The others keep their share of the rate.
        const Time end = resource.shares.empty()
                             ? clock_.after(resource.lastStart, resource.lastWire)
                             : clock_.after(flow.begin, {share.use.kind, std::max(now - flow.begin.at, 0.0) /
                                                                             clock_.prices().slopeOf(share.use.kind)});
        measure(share.use, flow.message.size, flow.begin.at, end.at);
        pass(flow, index == flow.firstResource, end);
        if (--flow.stagesLeft == 0)
            finish(share.use.other, end);
    }

    /// Visits every time that it holds, and some that it is done with.
    template <typename Visit>
    void forEachTime(Visit&& visit) const {
        std::ranges::for_each(resources_, visit, &Resource::free);
        std::ranges::for_each(resources_, visit, &Resource::lastStart);
        std::ranges::for_each(flows_.all(), visit, &Flow::begin);
        std::ranges::for_each(flows_.all(), visit, &Flow::end);
    }

private:
    static constexpr std::uint32_t kNone = Connections::kNone;
    static constexpr double kNever = EvenShares::kNever;

    struct Flow {
        Message message;
        Time begin;
        Time end;
        Way way;
        std::optional<Signal> signal;
        std::uint32_t stagesLeft = 0;
        std::uint32_t firstResource = 0;
        /// Behind it on its connection.
        std::uint32_t next = kNone;
    };

    struct Resource {
        double alarm = kNever;
        EvenShares shares;
        /// As if it served all in order: when it is free, and the last one's use.
        Time free;
        Time lastStart;
        Cost lastWire;
    };

    struct Alarm {
        std::uint32_t resource = 0;
        double at = 0;
    };

    bool isIdle(const Stage& stage) const { return resources_[stage.other].shares.empty(); }

    /// Field by field, as a copy of a whole that was just put together stalls.
    std::uint32_t open(const Message& message, const Time& ready) {
        const std::uint32_t id = flows_.take();
        Flow& flow = flows_[id];
        flow.message = message;
        flow.begin = ready;
        flow.end = {};
        flow.signal.reset();
        flow.next = kNone;
        return id;
    }

    static Stage portStage(std::size_t resource, LinkCosts linkCosts, LinkId link, double bytes) {
        return {bytes, linkCosts.apply(CostKind::Wire), linkCosts.apply(CostKind::Port), link,
                static_cast<std::uint32_t>(resource)};
    }

    /// Calls `use` with the message's stages and its way. On a crossbar they are few, and stay in registers.
    template <typename Use>
    auto withStages(const Message& message, Use&& use) {
        const LinkCosts costs = message.linkCosts;
        const double bytes = std::max(message.size - 1, 0.0);
        const std::size_t from = 2 * placement_.portOf(message.source, costs.link(), message.nic);
        const std::size_t to = 2 * placement_.portOf(message.target, costs.link(), message.nic) + 1;
        if (costs.link() == Link::Network && !router_.hasRoutes())
            return use(std::array{portStage(from, costs, static_cast<LinkId>(from), bytes),
                                  portStage(to, costs, static_cast<LinkId>(to), bytes)},
                       Way());
        stages_.clear();
        Way way;
        if (costs.link() == Link::Network) {
            way = findRoutedStages(message, bytes);
        } else {
            const CostKind memory = costs.apply(CostKind::Memory);
            stages_.emplace_back() = portStage(from, costs, Stage::kInsideNode, bytes);
            stages_.emplace_back() = portStage(to, costs, Stage::kInsideNode, bytes);
            stages_.emplace_back() = {bytes, memory, memory, Stage::kInsideNode,
                                      static_cast<std::uint32_t>(firstMemory_ + placement_.nodeOf(message.source))};
        }
        return use(stages_, way);
    }

    [[gnu::noinline]] Way findRoutedStages(Message message, double bytes) {
        const Way way = router_.wayOf(message);
        for (const LinkId link : router_.route()) {
            const Cable& cable = placement_.topology()->cableOf(link);
            const Bundle& bundle = placement_.bundles()[link];
            const CostKind kind = message.linkCosts.apply(
                placement_.topology()->shape().kind == TopologyKind::File ? CostKind::Wire : wireKind(cable.linkClass));
            if (cable.linkClass != LinkClass::Port)
                stages_.emplace_back() = {bytes / bundle.rate, kind, kind, link,
                                          static_cast<std::uint32_t>(firstTrunk_ + bundle.first)};
            else if (!cable.isInsideNode() || router_.route().size() == 2)
                stages_.emplace_back() = portStage(link, message.linkCosts, link, bytes / bundle.rate);
        }
        if (isForwarded(message))
            stages_.push_back(portStage(2 * placement_.portOf(message.source, Link::Node, 0),
                                        clock_.prices().linkCostsOf(Link::Node, message.size), Stage::kInsideNode,
                                        bytes));
        return way;
    }

    bool isForwarded(const Message& message) const {
        return router_.hasRoutes() && message.linkCosts.link() == Link::Network &&
               placement_.endsOf(message.source, message.target, message.nic).isForwarded;
    }

    Time queueInOrder(const Stage& stage, const Time& ready) {
        Resource& resource = resources_[stage.other];
        const Time start = clock_.later(ready, resource.free);
        resource.free = clock_.after(start, stage.hold());
        return start;
    }

    /// One chunk is not shared out. Gives when it has passed.
    Time book(const Stage& stage, double size, const Time& ready) {
        const Time end = clock_.after(queueInOrder(stage, ready), stage.wire());
        measure(stage, size, ready.at, end.at);
        return end;
    }

    void measure(const Stage& stage, double size, double from, double to) {
        if (meter_ == nullptr || stage.link == Stage::kInsideNode) [[likely]]
            return;
        const double length = clock_.prices().of(stage.hold());
        meter_->share(placement_.bundles()[stage.link], from, to + length - clock_.prices().of(stage.wire()), length,
                      size, std::max(std::ceil((size - 1) / chunk_), 1.0));
    }

    void pass(Flow& flow, bool isFirst, const Time& end) {
        flow.end = clock_.later(flow.end, end);
        if (isFirst && flow.message.isFirstPart)
            listener_.left(flow.message.send, end);
    }

    void deliver(const Message& message, const Way& way, Time end) {
        if (!message.isLastPart)
            return;
        if (isForwarded(message))
            end = clock_.after(end, {clock_.prices().linkCostsOf(Link::Node, message.size).apply(CostKind::Latency)});
        listener_.delivered(message.send, way.after(clock_, end, message.linkCosts));
    }

    /// Says whether it has to wait for a share.
    template <typename Stages>
    bool start(std::uint32_t id, const Stages& stages) {
        Flow& flow = flows_[id];
        flow.firstResource = stages.front().other;
        const std::size_t count = stages.size();
#pragma GCC unroll 2
        for (std::size_t index = 0; index < count; ++index) {
            const Stage& stage = stages[index];
            if ((flow.message.size <= chunk_ && isIdle(stage)) || clock_.prices().slopeOf(stage.kind) == 0) {
                passWhole(flow, stage, index == 0);
                continue;
            }
            Resource& resource = resources_[stage.other];
            resource.shares.add(flow.begin.at, resource.free.at, clock_.prices().of(stage.wire()), stage, id);
            resource.lastStart = queueInOrder(stage, flow.begin);
            resource.lastWire = stage.wire();
            setAlarm(stage.other);
            ++flow.stagesLeft;
        }
        return flow.stagesLeft > 0;
    }

    [[gnu::noinline]] void passWhole(Flow& flow, Stage stage, bool isFirst) {
        pass(flow, isFirst, book(stage, flow.message.size, flow.begin));
    }

    [[gnu::noinline, gnu::flatten]] bool startQueued(std::uint32_t id) {
        return withStages(flows_[id].message, [&](const auto& stages, const Way&) { return start(id, stages); });
    }

    /// An alarm that comes too early is set again then.
    void setAlarm(std::uint32_t index) {
        Resource& resource = resources_[index];
        if (const double at = resource.shares.firstEnd(); at < resource.alarm) {
            const std::uint32_t place = alarms_.take();
            alarms_[place] = {index, resource.alarm = at};
            queue_.push(at, {0, EventKind::Hop, place});
        }
    }

    /// Hands the connection on, to all that need not wait and the first that must.
    [[gnu::noinline, gnu::flatten]] void finish(std::uint32_t id, Time now) {
        for (;;) {
            const Flow& flow = flows_[id];
            if (flow.signal)
                listener_.signalled(flow.message.send, *flow.signal, flow.begin);
            else
                deliver(flow.message, flow.way, flow.end);
            flows_.release(id);
            if (flow.next == kNone) {
                connections_.close(id);
                return;
            }
            Flow& next = flows_[id = flow.next];
            next.begin = clock_.later(next.begin, now);
            if (next.signal)
                continue;
            if (startQueued(id))
                return;
        }
    }

    Clock& clock_;
    EventQueue& queue_;
    const Placement& placement_;
    Router& router_;
    Listener& listener_;
    LinkMeter* meter_;
    double chunk_;

    /// Each port's two directions come first.
    std::size_t firstMemory_;
    std::size_t firstTrunk_;
    LargeVector<Resource> resources_;
    Pool<Flow> flows_;
    Pool<Alarm> alarms_;
    Connections connections_;
    std::vector<Stage> stages_;
};

} // namespace headroom
