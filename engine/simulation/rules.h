#pragma once

#include "engine/simulation/clock.h"
#include "engine/simulation/deadlock.h"
#include "engine/simulation/event_queue.h"
#include "engine/simulation/fetch_ahead.h"
#include "engine/simulation/folding/joins.h"
#include "engine/simulation/holding_cost.h"
#include "engine/simulation/matcher.h"
#include "engine/simulation/network.h"
#include "engine/simulation/observer.h"
#include "engine/simulation/placement.h"
#include "engine/simulation/run.h"
#include "engine/simulation/run_state.h"
#include "engine/support/job.h"
#include "engine/workload/trimming.h"

#include <algorithm>

namespace headroom {

/// The timing rules of docs/reference/model.md, for one run. Only a request for a resource or a match goes through the
/// event queue; every other time is passed on as soon as it is known, even if it lies ahead.
template <typename Causes, typename Recorder>
class Rules : Clock<Causes, Recorder>, RunState<typename Clock<Causes, Recorder>::Time> {
public:
    /// `folds` times the folded calls that can be. Without it all run among the tasks. `meter` may be null.
    Rules(const Plan& plan, const Machine& machine, const Placement& placement, Matcher& matcher, Causes& causes,
          Recorder& recorder, FoldTimer* folds, LinkMeter* meter = nullptr)
        : Clock<Causes, Recorder>(Prices(machine, plan.loops.get(), plan.classes), causes, recorder),
          Ledger(plan, machine[ParameterId::NetworkProgress] == kProgressInCalls,
                 machine[ParameterId::NetworkLock] > 0),
          plan_(plan), machine_(machine), eagerLimit_(machine[ParameterId::NetworkEagerLimit]),
          sendBuffer_(machine[ParameterId::NetworkSendBuffer]), placement_(placement), matcher_(matcher), folds_(folds),
          progressesInCalls_(machine[ParameterId::NetworkProgress] == kProgressInCalls),
          sharesFairly_(sharesFairly(machine)), queuesHandshakes_(queuesHandshakes(machine)),
          // A tape is also replayed on machines that have a spread.
          spreads_(!std::is_empty_v<Recorder> ||
                   machine[ParameterId::NetworkSpread] + machine[ParameterId::NetworkDelay] > 0),
          network_(*this, queue_, placement, machine, *this, meter, folds != nullptr && folds->isAhead()),
          departsInOrder_(network_.takesMessagesEarly() && std::isinf(sendBuffer_) && portsFollowLanes()) {}

    [[gnu::flatten]] Run run(const Job& job) {
        if (plan_.foldedCalls)
            awaitJoins(job);
        for (const TaskId root : plan_.roots)
            becomeReady({root, tasks_[root], states_.open(root)});
        for (std::uint32_t events = 0;; ++events) {
            while (!instant_.empty()) {
                const TaskId task = instant_.back();
                instant_.pop_back();
                passInstantly(live(task));
            }
            if (queue_.empty())
                return conclude();
            if (events % kEventsPerReport == 0) [[unlikely]]
                pause(job);
            const auto [task, kind, chunk] = queue_.pop();
            if (fetchesEvents_)
                this->fetchUpcoming(queue_);
            handle(task, kind, chunk);
        }
    }

private:
    static constexpr std::uint32_t kEventsPerReport = 1 << 14;

    using Clock<Causes, Recorder>::causes_, Clock<Causes, Recorder>::recorder_, Clock<Causes, Recorder>::prices_;
    using Clock<Causes, Recorder>::later, Clock<Causes, Recorder>::after, Clock<Causes, Recorder>::unblocking;
    using Time = typename Clock<Causes, Recorder>::Time;
    using Ledger = RunState<Time>;
    using Ledger::live, Ledger::tasks_, Ledger::states_, Ledger::lanes_, Ledger::locks_, Ledger::requestsFrom_,
        Ledger::computing_;
    using typename Ledger::State, typename Ledger::Live, typename Ledger::LaneState, typename Ledger::Computing;
    friend Network<Clock<Causes, Recorder>, Rules>;
    friend Flows<Clock<Causes, Recorder>, Rules>;
    friend Joins<Clock<Causes, Recorder>, Rules>;

    struct Held {
        Time start;
        Time end;
    };

    [[gnu::noinline]] void awaitJoins(const Job& job) {
        joins_ = std::make_unique<Joins<Clock<Causes, Recorder>, Rules>>(*this, folds_, job);
    }

    bool runsCalls() const {
        return plan_.foldedCalls && (folds_ == nullptr || plan_.foldedCalls->untimedMessageCount > 0);
    }
    /// The messages of folded calls are numbered after the tasks.
    bool isOfJoin(TaskId message) const { return message >= taskCount_; }

    [[gnu::noinline, gnu::flatten]] void pause(const Job& job) {
        job.report("Simulating", static_cast<double>(finished_) / plan_.size());
        // Without flows, an event may name a folded call's message, which is no task.
        fetchesEvents_ = this->outgrowsCache() && (sharesFairly_ || !runsCalls());
        // An observer that keeps a record for each mark may ask which marks are still in use.
        if constexpr (requires { causes_.wantsToForget(); }) {
            if (!causes_.wantsToForget())
                return;
            causes_.forget();
            this->forEachMark([&](auto mark) { causes_.keep(mark); });
            network_.forEachTime([&](const Time& time) { causes_.keep(time.cause); });
            if (joins_)
                joins_->forEachMark([&](auto mark) { causes_.keep(mark); });
        }
    }

    /// Whether each outgoing port serves one lane, whose messages ask for it in the order in which they were sent.
    bool portsFollowLanes() const {
        return eagerLimit_ >= plan_.contents.allEagerLimit &&
               plan_.contents.allEagerLimit < std::numeric_limits<double>::infinity() && !plan_.workload->played &&
               lanes_.size() == plan_.workload->ranks && placement_.hasPrivatePorts(plan_.contents.nics) &&
               prices_.sendsTakeTime() && !runsCalls();
    }

    static Cost costOf(CostKind kind, Live send) { return messageCost(kind, send.state.linkCosts, send.task.amount); }

    Message messageOf(Live send) const {
        const auto& [id, task, state] = send;
        Message message{id, lanes_[task.lane].rank, task.target, task.nic, state.linkCosts, task.amount};
        if (task.mode == SendMode::Get) [[unlikely]]
            std::swap(message.source, message.target);
        return message;
    }

    Time afterLatency(const Time& time, Live send) { return network_.afterLatency(time, messageOf(send)); }

    bool isEager(const Task& send) const {
        return send.mode == SendMode::Standard ? send.amount <= eagerLimit_ : send.mode == SendMode::Buffered;
    }

    /// Takes an Event in its parts, which stay in registers.
    void handle(TaskId id, EventKind kind, std::uint32_t chunk) {
        if (kind == EventKind::Hop)
            network_.hop(id, chunk);
        else if (isOfJoin(id | chunk)) [[unlikely]]
            joins_->handle(kind, chunk != 0 ? chunk : id);
        else if (kind == EventKind::Ready)
            begin(live(id));
        else if (kind == EventKind::Deliver)
            deliver(live(id));
        else if (kind == EventKind::Depart)
            network_.depart(messageOf(live(id)), live(id).state.time,
                            outlastsBuffer(id) && isEager(tasks_[id]) ? sendBuffer_ : 0);
        else if (kind == EventKind::Arrive)
            network_.arrive(messageOf(live(id)), live(id).state.time);
        else
            handleRare(id, kind);
    }

    [[gnu::noinline]] void handleRare(TaskId id, EventKind kind) {
        if (kind == EventKind::Offer)
            offer(id);
        else if (kind == EventKind::Forward)
            network_.forward(messageOf(live(id)), live(id).state.time);
        else if (kind == EventKind::Request)
            request(live(id));
        else if (kind == EventKind::Reply)
            reply(live(id));
        else
            progressInCall(id, kind);
    }

    [[gnu::noinline]] void offer(TaskId send) {
        if (const TaskId receive = matcher_.offer(send); receive != kNoTask)
            matched(live(send), receive);
    }

    void release(TaskId id, Time time, bool afterStart) {
        // The list is in falling order, and the queue is quickest with events in rising order.
        for (const Successor successor : plan_.successorsOf(id) | std::views::reverse) {
            if (successor.afterStart != afterStart)
                continue;
            const Live next{successor.task, tasks_[successor.task], states_.open(successor.task)};
            next.state.time = later(next.state.time, time);
            if (++next.state.satisfied == next.task.dependencies)
                becomeReady(next);
        }
    }

    [[gnu::noinline]] void releaseAtStart(TaskId id, Time time) { release(id, time, true); }

    void started(Live self, Time time) {
        if (self.task.hasStartSuccessors) [[unlikely]]
            releaseAtStart(self.id, time);
    }

    void finished(Live self, Time time) {
        ++finished_;
        fetchAhead(plan_.tasks, self.id);
        fetchAhead(plan_.successors, self.task.firstSuccessor);
        self.state.progress = Progress::Finished;
        if (LaneState& lane = lanes_[self.task.lane]; !self.task.isFollowed)
            lane.end = later(lane.end, time);
        release(self.id, time, false);
        states_.dropUser(self.id);
    }

    void becomeReady(Live self) {
        if (self.task.kind <= TaskKind::Send || self.task.matchesLate)
            queue_.push(self.state.time.at, self.id, EventKind::Ready);
        else
            instant_.push_back(self.id);
    }

    void passInstantly(Live self) {
        const auto& [id, task, state] = self;
        state.progress = Progress::Blocked;
        if (task.kind == TaskKind::Receive) {
            started(self, state.time);
            if (const State& send = states_[task.partner]; send.isDelivered || (send.awaitsMatch && task.target == id))
                matched(live(task.partner), id);
            return;
        }
        if (task.kind == TaskKind::Join) [[unlikely]]
            return joins_->arrive(id);
        if (task.kind == TaskKind::Post && task.partner != kNoTask)
            post(id, task.partner);
        if (task.kind == TaskKind::Delay && task.amount > 0)
            state.time = after(state.time, task.cost());
        const Time time{state.time.at, causes_.pass(id, state.time.at, state.time.cause),
                        recorder_.pass(id, state.time.at, state.time.term)};
        started(self, time);
        finished(self, time);
    }

    [[gnu::noinline]] void post(TaskId id, TaskId receive) {
        if (tasks_[receive].target == id && states_[receive].progress != Progress::Finished)
            states_.addUser(id);
        if (!tasks_[receive].matchesLate && states_[tasks_[receive].partner].awaitsMatch)
            matched(live(tasks_[receive].partner), receive);
    }

    Held hold(Live self, Time start, Cost cost, TaskId send = kNoTask, typename Causes::Mark sent = {}) {
        LaneState& lane = lanes_[self.task.lane];
        const Hold use{self.id, self.task.lane, lane.free.at, start.at, start.at + prices_.of(cost), cost, send};
        const auto causes = [&] {
            if constexpr (requires { causes_.hold(use, start.cause, sent); })
                return causes_.hold(use, start.cause, sent);
            else
                return causes_.hold(use, start.cause);
        }();
        self.state.started = causes.start;
        const auto terms = recorder_.hold(use, start.term);
        lane.free = {use.end, causes.end, terms.end};
        return {{use.start, causes.start, terms.start}, {use.end, causes.end, terms.end}};
    }

    /// The same for a message's work.
    Held holdLibrary(Live self, Time start, Cost cost, TaskId send = kNoTask, typename Causes::Mark sent = {}) {
        Time* lock = locks_.empty() ? nullptr : &locks_[lanes_[self.task.lane].rank];
        const Held held = hold(self, lock != nullptr ? later(start, *lock) : start, cost, send, sent);
        if (lock != nullptr)
            *lock = held.end;
        return held;
    }

    void begin(Live self) {
        const auto& [id, task, state] = self;
        state.progress = Progress::Blocked;
        if (task.kind == TaskKind::Receive)
            return postLate(id);
        const Time start = later(lanes_[task.lane].free, state.time);
        if (task.kind == TaskKind::Send)
            return send(self, start);
        if (task.target != 0 && task.kind == TaskKind::Compute && start.at > state.time.at) [[unlikely]] {
            state.time = start;
            return queue_.push(start.at, id, EventKind::Ready);
        }
        const Held held = hold(self, start, holdingCost(plan_, task, prices_));
        started(self, held.start);
        finished(self, held.end);
        if (progressesInCalls_ && task.computes())
            noteComputing(task, held);
    }

    [[gnu::noinline]] void postLate(TaskId receive) {
        started(live(receive), states_[receive].time);
        if (const TaskId send = matcher_.post(receive); send != kNoTask)
            matched(live(send), receive);
    }

    [[gnu::noinline]] void noteComputing(const Task& compute, const Held& held) {
        Computing& computing = computing_[compute.lane];
        if (!computing.goesOn)
            computing.since = held.start.at;
        computing.until = held.end;
        computing.goesOn = compute.computesOn;
        if (!computing.goesOn)
            for (const Event event : std::exchange(computing.putOff, {}))
                progressInCall(event.task, event.kind);
    }

    /// With no progress thread, the receiver answers and the sender does its work only once each is in a call.
    [[gnu::noinline]] void progressInCall(TaskId id, EventKind step) {
        const Live send = live(id);
        const LaneId lane = tasks_[step == EventKind::Push ? id : matcher_.partnerOf(id)].lane;
        Time& time = send.state.time;
        if (computing_[lane].goesOn) {
            computing_[lane].putOff.push_back({id, step});
        } else if (step == EventKind::Answer) {
            answer(send, later(time, computing_[lane].until));
        } else {
            const Held held =
                holdLibrary(send, later(lanes_[lane].free, unblocking(id, time)), costOf(CostKind::Sending, send));
            time = after(held.start, costOf(CostKind::Overhead, send));
            queue_.push(time.at, id, EventKind::Depart);
        }
    }

    void send(Live self, Time start) {
        const auto& [id, task, state] = self;
        const Link link = placement_.linkOf(lanes_[task.lane].rank, task.target);
        ++traffic_[static_cast<std::size_t>(link)].messages;
        traffic_[static_cast<std::size_t>(link)].bytes += task.amount;
        state.linkCosts = prices_.linkCostsOf(link, task.amount, task.costClass);
        if (isOneSided(task.mode)) [[unlikely]]
            return accessWindow(id, start);
        states_.addUser(id);
        const bool eager = isEager(task);
        const bool worksLater = !eager && progressesInCalls_;
        const Held held = worksLater ? Held{start, start} : holdLibrary(self, start, costOf(CostKind::Sending, self));
        state.time = worksLater ? start : after(held.start, costOf(CostKind::Overhead, self));
        if (task.matchesLate)
            queue_.push(state.time.at + network_.latencyOf(messageOf(self)), id, EventKind::Offer);
        started(self, held.start);
        if (eager) {
            if (departsInOrder_)
                departAtOnce(id);
            else
                queue_.push(state.time.at, id, EventKind::Depart);
            if (isBuffered(id))
                finished(self, held.end);
        } else if (queuesHandshakes_ && link == Link::Network) {
            queue_.push(state.time.at, id, EventKind::Request);
        } else {
            requested(self, state.time);
        }
    }

    [[gnu::noinline]] void departAtOnce(TaskId id) { network_.depart(messageOf(live(id)), live(id).state.time); }

    /// A get first asks for its data.
    [[gnu::noinline]] void accessWindow(TaskId id, Time start) {
        const Live self = live(id);
        const Held held = holdLibrary(self, start, costOf(CostKind::Sending, self));
        const Time sent = after(held.start, costOf(CostKind::Overhead, self));
        self.state.time = self.task.mode == SendMode::Get ? afterLatency(sent, self) : sent;
        started(self, held.start);
        queue_.push(self.state.time.at, id, EventKind::Depart);
    }

    /// The request has left its sender.
    void requested(Live send, Time time) {
        send.state.time = afterLatency(time, send);
        send.state.awaitsMatch = true;
        if (const TaskId receive = partnerOf(send);
            receive != kNoTask &&
            (send.task.matchesLate || states_[tasks_[receive].target].progress != Progress::NotReady))
            matched(send, receive);
    }

    /// The receive is posted and the message offered. A rendezvous can go on, and so can data that is already there.
    void matched(Live send, TaskId receive) {
        State& state = send.state;
        if (state.awaitsMatch) {
            state.awaitsMatch = false;
            const double arrival = state.time.at;
            state.time = later(state.time, states_[tasks_[receive].target].time);
            if (!progressesInCalls_)
                answer(send, state.time);
            else if (!answersWhilePosting(send.id, receive, arrival))
                queue_.push(state.time.at, send.id, EventKind::Answer);
        } else if (const State& receiving = states_[receive];
                   state.isDelivered && receiving.progress != Progress::NotReady) {
            queue_.push(std::max(state.time.at, receiving.time.at), receive, EventKind::Deliver);
        }
    }

    /// A request that the library has taken in already is answered as its receive is posted. The data that this calls
    /// for is then under way before the rank's own request has come, and that request's answer waits behind it.
    [[gnu::noinline]] bool answersWhilePosting(TaskId id, TaskId receive, double arrival) {
        const Live send = live(id);
        const Computing& computing = computing_[tasks_[receive].lane];
        const bool cameInCompute = arrival > computing.since && (computing.goesOn || arrival <= computing.until.at);
        if (!queuesHandshakes_ || send.state.linkCosts.link() == Link::Node || arrival >= send.state.time.at ||
            cameInCompute)
            return false;
        const Cost sending = costOf(CostKind::Sending, send);
        requestsFrom_[send.task.target] = after(after(send.state.time, sending), sending);
        answer(send, send.state.time);
        return true;
    }

    void request(Live send) {
        Time& time = send.state.time;
        if (const Rank rank = lanes_[send.task.lane].rank; progressesInCalls_ && requestsFrom_[rank].at > time.at) {
            time = later(time, requestsFrom_[rank]);
            return queue_.push(time.at, send.id, EventKind::Request);
        }
        network_.signal(messageOf(send), Signal::Request, time);
    }

    [[gnu::noinline]] void answer(Live send, Time time) {
        if (!queuesHandshakes_ || send.state.linkCosts.link() == Link::Node)
            return answered(send, time);
        send.state.time = time;
        queue_.push(time.at, send.id, EventKind::Reply);
    }

    void reply(Live send) {
        Message back = messageOf(send);
        std::swap(back.source, back.target);
        network_.signal(back, Signal::Reply, send.state.time);
    }

    /// The answer has left the receiver.
    void answered(Live send, Time time) {
        send.state.time = afterLatency(time, send);
        queue_.push(send.state.time.at, send.id, progressesInCalls_ ? EventKind::Push : EventKind::Depart);
    }

    // What the network tells.

    [[gnu::noinline]] void signalled(TaskId id, Signal signal, const Time& time) {
        if (isOfJoin(id))
            joins_->signalled(id, signal, time);
        else if (signal == Signal::Request)
            requested(live(id), time);
        else
            answered(live(id), time);
    }

    bool outlastsBuffer(TaskId id) const {
        return tasks_[id].amount > sendBuffer_ && tasks_[id].mode == SendMode::Standard &&
               states_[id].linkCosts.link() == Link::Network;
    }
    /// A GPU's kernel writes the data out itself, so its next step cannot take the port from this one.
    bool isBuffered(TaskId id) const {
        return !outlastsBuffer(id) && !(sharesFairly_ && tasks_[id].inCollective && lanes_[tasks_[id].lane].isStream);
    }
    bool awaitsLeaving(TaskId id) const {
        return isOfJoin(id) || (isEager(tasks_[id]) ? !isBuffered(id) : !isOneSided(tasks_[id].mode));
    }

    void left(TaskId id, const Time& time) {
        if (awaitsLeaving(id))
            finishSend(id, time);
    }

    [[gnu::noinline]] void finishSend(TaskId id, const Time& time) {
        if (isOfJoin(id))
            joins_->left(id, time);
        else
            finished(live(id), unblocking(id, time));
    }

    void delivered(TaskId id, const Time& time) {
        if (isOfJoin(id)) [[unlikely]]
            return joins_->delivered(id, time);
        const Live self = live(id);
        // A put ends with the news that its data has arrived.
        if (isOneSided(self.task.mode)) [[unlikely]]
            return finishSend(id, self.task.mode == SendMode::Put ? afterLatency(time, self) : time);
        self.state.time = time;
        self.state.isDelivered = true;
        if (const TaskId receive = partnerOf(self); receive != kNoTask)
            matched(self, receive);
    }

    TaskId partnerOf(Live self) const {
        return self.task.matchesLate ? matcher_.partnerOf(self.id) : self.task.partner;
    }

    void deliver(Live self) {
        const Live send = live(partnerOf(self));
        const Time able = later(lanes_[self.task.lane].free, self.state.time);
        const Time start = later(able, unblocking(self.id, send.state.time));
        const Held held = holdLibrary(self, start, costOf(CostKind::Overhead, send), send.id, send.state.started);
        states_.dropUser(send.id);
        if (const TaskId post = self.task.target; post != self.id && states_[post].progress != Progress::NotReady)
            states_.dropUser(post);
        finished(self, spreads_ ? after(held.end, spreadOf(tasksBefore(*plan_.workload) + self.id)) : held.end);
    }

    [[gnu::noinline]] Run conclude() {
        if (finished_ < plan_.size()) {
            std::vector<Progress> progress(plan_.size());
            for (TaskId id = 0; id < plan_.size(); ++id)
                progress[id] = states_[id].progress;
            return {.deadlock = explainDeadlock(plan_, progress)};
        }
        Run result{.rankEnds = std::vector<Duration>(plan_.workload->ranks), .traffic = traffic_};
        Time last;
        for (LaneId id = 0; id < plan_.workload->lanes.size(); ++id) {
            const LaneState& lane = lanes_[id];
            const Rank rank = plan_.workload->lanes[id].rank;
            const Time end = later(lane.free, lane.end);
            const Hold closing{.lane = id, .idleSince = lane.free.at, .start = end.at, .end = end.at};
            causes_.closeLane(closing, end.cause);
            recorder_.closeLane(closing, end.term);
            result.rankEnds[rank] = std::max(result.rankEnds[rank], Duration(end.at));
            last = later(last, end);
        }
        causes_.closeRun(last.at, last.cause);
        recorder_.closeRun(last.at, last.term);
        result.time = Duration(last.at);
        return result;
    }

    const Plan& plan_;
    TaskId taskCount_ = plan_.size();
    const Machine& machine_;
    double eagerLimit_;
    double sendBuffer_;
    const Placement& placement_;
    Matcher& matcher_;
    FoldTimer* folds_;
    /// Where the plan has folded calls.
    std::unique_ptr<Joins<Clock<Causes, Recorder>, Rules>> joins_;

    bool progressesInCalls_;
    bool sharesFairly_;
    bool queuesHandshakes_;
    bool spreads_;
    EventQueue queue_;
    Network<Clock<Causes, Recorder>, Rules> network_;
    /// A message then takes its outgoing port as it is sent, which saves an event.
    bool departsInOrder_;
    std::array<LinkTraffic, 2> traffic_{};
    /// Ready tasks that need no resource.
    std::vector<TaskId> instant_;
    TaskId finished_ = 0;
    bool fetchesEvents_ = false;
};

} // namespace headroom
