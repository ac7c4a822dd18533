#include "engine/simulation/folding/arrival_rules.h"

#include "engine/simulation/holding_cost.h"
#include "engine/simulation/pool.h"

namespace headroom {

/// Follows each rank's tasks once, with times as symbols. It takes the dependencies to order each lane.
class ArrivalRules::Finder {
public:
    Finder(const Plan& plan, const Machine& machine, ArrivalRules& rules)
        : plan_(plan), prices_(machine, plan.loops.get(), plan.classes), rules_(rules), states_(plan.size()),
          ends_(plan.workload->ranks) {}

    bool run(const Job& job) {
        TaskId done = 0;
        for (const TaskId root : plan_.roots) {
            states_[root].time = times_.take();
            times_[states_[root].time].assign(1, {});
            for (ready_.push_back(root); !ready_.empty(); ++done) {
                if (done % 65'536 == 0)
                    job.throwIfStopped();
                const TaskId id = ready_.back();
                ready_.pop_back();
                if (!pass(id))
                    return false;
            }
        }
        for (std::uint32_t place = 0; const TaskId join : plan_.foldedCalls->calls.front().joins) {
            now_.swap(ends_[rankOf(join)]);
            note(rules_.end(), place++);
        }
        return done == plan_.size();
    }

private:
    static constexpr std::size_t kMostTerms = 64;

    /// So long after a Join of the same rank, or after the start.
    struct After {
        TaskId join = kNoTask;
        float idle = std::numeric_limits<float>::infinity();
        double lag = 0;
        std::uint32_t link = 0;
    };
    /// The latest of these, which are sorted by their Joins.
    using Time = std::vector<After>;

    struct State {
        std::uint32_t satisfied = 0;
        std::uint32_t time = 0;
    };

    bool pass(TaskId id) {
        const Task& task = plan_.tasks[id];
        if (task.kind == TaskKind::Send || task.kind == TaskKind::Receive)
            return false;
        now_.swap(times_[states_[id].time]);
        times_.release(states_[id].time);
        if (task.hasStartSuccessors && !release(id, true))
            return false;
        if (task.kind == TaskKind::Join) {
            note(task.partner, task.target);
            now_.assign(1, {id});
        } else if (task.kind < TaskKind::Send || (task.kind == TaskKind::Delay && task.amount > 0)) {
            const Cost cost = task.kind == TaskKind::Delay ? task.cost() : holdingCost(plan_, task, prices_);
            for (After& term : now_) {
                term.lag += prices_.of(cost);
                rules_.links_.push_back(
                    {id, std::exchange(term.link, static_cast<std::uint32_t>(rules_.links_.size()))});
                term.idle = task.kind == TaskKind::Delay ? term.idle + static_cast<float>(prices_.of(cost)) : 0;
            }
        }
        if (!task.isFollowed)
            takeLater(ends_[rankOf(id)]);
        return release(id, false);
    }

    Rank rankOf(TaskId id) const { return plan_.lanes()[plan_.tasks[id].lane].rank; }

    bool release(TaskId id, bool afterStart) {
        for (const Successor successor : plan_.successorsOf(id)) {
            if (successor.afterStart != afterStart)
                continue;
            const Task& next = plan_.tasks[successor.task];
            State& state = states_[successor.task];
            if (state.satisfied++ == 0)
                times_[state.time = times_.take()] = now_;
            else
                takeLater(times_[state.time]);
            if (rankOf(successor.task) != rankOf(id) || times_[state.time].size() > kMostTerms)
                return false;
            if (state.satisfied == next.dependencies)
                ready_.push_back(successor.task);
        }
        return true;
    }

    bool shareLane(TaskId one, TaskId other) const {
        return one == other || (std::max(one, other) != kNoTask && plan_.tasks[one].lane == plan_.tasks[other].lane);
    }

    /// A term falls away behind one of a later call on its lane, with no less lag.
    void takeLater(Time& time) {
        merged_.clear();
        std::ranges::merge(time, now_, std::back_inserter(merged_), {}, &After::join, &After::join);
        time.clear();
        for (const After& term : merged_) {
            while (!time.empty() && shareLane(time.back().join, term.join) && time.back().lag <= term.lag)
                time.pop_back();
            if (time.empty() || time.back().join != term.join)
                time.push_back(term);
        }
    }

    void note(std::uint32_t call, std::uint32_t member) {
        rules_.places_[std::size_t{call} * rules_.joins_ + member] = {static_cast<std::uint32_t>(rules_.terms_.size()),
                                                                      static_cast<std::uint32_t>(now_.size())};
        for (auto term = now_.begin(); term != now_.end(); ++term) {
            const std::uint32_t earlier = term->join == kNoTask ? kStart : plan_.tasks[term->join].partner;
            rules_.terms_.push_back({earlier, term->idle, term->lag, term->link});
            if (earlier == kStart || call == rules_.end() ||
                (term + 1 != now_.end() && shareLane(term->join, term[1].join)))
                continue;
            if (std::vector<std::uint32_t>& followers = rules_.followers_[earlier];
                std::ranges::count(followers, call) == 0)
                followers.push_back(call);
        }
    }

    const Plan& plan_;
    Prices prices_;
    ArrivalRules& rules_;
    LargeVector<State> states_;
    /// By rank.
    std::vector<Time> ends_;
    Pool<Time> times_;
    std::vector<TaskId> ready_;
    Time now_;
    Time merged_;
};

std::optional<ArrivalRules> ArrivalRules::find(const Plan& plan, const Machine& machine, const Job& job) {
    const FoldedCalls& folded = *plan.foldedCalls;
    // A member's place must be the same in all calls.
    const auto hasFirstsRanks = [&](const CallShape& shape) { return shape.ranks == folded.shapes.front().ranks; };
    if (plan.contents.messageCount > folded.messageCount ||
        !std::ranges::all_of(folded.calls, &FoldedCalls::Call::canBeTimed) ||
        !std::ranges::all_of(folded.shapes, hasFirstsRanks))
        return std::nullopt;
    ArrivalRules rules;
    rules.joins_ = plan.workload->ranks;
    rules.places_.resize((folded.calls.size() + 1) * rules.joins_);
    rules.terms_.reserve(rules.places_.size());
    rules.followers_.resize(folded.calls.size());
    if (!Finder(plan, machine, rules).run(job) || !rules.findOrder())
        return std::nullopt;
    return rules;
}

bool ArrivalRules::findOrder() {
    std::vector<std::uint32_t> awaited(followers_.size());
    for (const std::vector<std::uint32_t>& followers : followers_)
        for (const std::uint32_t call : followers)
            ++awaited[call];
    for (std::uint32_t call = 0; call < awaited.size(); ++call)
        if (awaited[call] == 0)
            order_.push_back(call);
    for (std::size_t next = 0; next < order_.size(); ++next)
        for (const std::uint32_t call : followers_[order_[next]])
            if (--awaited[call] == 0)
                order_.push_back(call);
    return order_.size() == awaited.size();
}

} // namespace headroom
