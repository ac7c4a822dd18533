#include "engine/simulation/folding/fold_timer.h"

#include "engine/simulation/folding/copies.h"
#include "engine/simulation/folding/critical_path.h"
#include "engine/simulation/folding/lone_calls.h"

#include <ranges>
#include <utility>

namespace headroom {
namespace {

/// Of the run: calls that overlap for longer are run together.
constexpr double kMostOverlap = 0.001;
/// On what messages would have lost by meeting, which is an estimate and no bound.
constexpr double kMargin = 2;
/// Arrivals that repeat at all do so within so many calls.
constexpr double kCallsToRepeat = 16;
constexpr double kRounding = 1e-12;
/// Of the run: how far the copies of one class may leave their calls apart, in all.
constexpr double kClassWidth = 0.02;
constexpr double kMostClasses = 16;

/// The time in which calls that were timed alone would have shared the network.
class CallOverlap {
public:
    /// Counts `most` at most.
    void add(double firstArrival, double lastExit, double most = std::numeric_limits<double>::infinity()) {
        total_ += std::clamp(std::min(end_, lastExit) - firstArrival, 0.0, most);
        end_ = std::max(end_, lastExit);
    }
    double total() const { return total_; }
    double end() const { return end_; }

private:
    double total_ = 0;
    double end_ = 0;
};

} // namespace

class FoldTimer::Times {
public:
    Times(const CallContext& context, const Job& job)
        : context_(context), folded_(*context.plan.foldedCalls), ranks_(context.plan.workload->allRanks()),
          prices_(context.machine, nullptr, context.plan.classes), lone_(context, job),
          rules_(ArrivalRules::find(context.plan, context.machine, job)) {
        const bool areAlone = rules_ && context.meter == nullptr && timeEachAlone(*rules_);
        lone_.rest();
        if (!rules_ || areAlone)
            return;
        overlap_ = {};
        ranTogether_ = true;
        ahead_ = runAllCalls(context, *rules_, job);
    }

    bool isAhead() const { return !ahead_.empty(); }

    Timing time(std::uint32_t call, std::span<const double> arrivals) {
        const double last = std::ranges::max(arrivals);
        if (otherStays_) {
            Timing timing{otherStays_(call, *ahead_[call].result)};
            for (Stay& stay : timing.stays)
                stay.exit += ahead_[call].lastArrival - last;
            return timing;
        }
        const std::shared_ptr<const CallResult> result = isAhead() ? ahead_[call].result : timeNow(call, arrivals);
        if (isAhead())
            drift_ = std::max(drift_, std::abs(last - ahead_[call].lastArrival));

        Timing timing{staysOfLastCopies(*result, arrivals.size())};
        tracePath(call, *result, timing);
        error_ += result->error;
        // With other messages under way, the run cannot go back before the last arrival.
        if (!isAhead()) {
            error_ += std::max(-std::ranges::min(timing.stays, {}, &Stay::exit).exit, 0.0);
            for (Stay& stay : timing.stays)
                stay.exit = std::max(stay.exit, 0.0);
        }
        addTraffic(traffic_, result->traffic);
        if (latest_.result == nullptr || last >= latest_.lastArrival)
            latest_ = {last, result};
        return timing;
    }

    void complete(Run& run) const {
        // While some members are in a call and others are not, its messages would meet the program's own.
        const double load = std::min(2 * portTimeOf(run.traffic) / std::max(run.time.count(), 1.0), 1.0);
        run.foldingError += Duration(error_ + drift_ + kMargin * (overlap_.total() + queued_ + load * exposed_));
        addTraffic(run.traffic, traffic_);
        if (run.rankEnds.size() < ranks_)
            endCopies(run);
    }

    void summarise(Run& run, const std::function<Run()>& rerun) {
        const bool hasCopies = context_.plan.workload->unfoldedRanks > 0;
        if (isAhead() && (hasCopies || ranTogether_))
            followCriticalPath(context_.plan, context_.machine, *rules_, ahead_, run);
        if (isAhead() && hasCopies)
            splitAsCopies(run, rerun);
    }

private:
    void splitAsCopies(Run& run, const std::function<Run()>& rerun) {
        const std::size_t joins = context_.plan.workload->ranks;
        const CopyClasses classes(ahead_, joins, classesNeededIn(run.time));
        run.split = run.busy = {};
        for (std::size_t number = 0; number < classes.count(); ++number) {
            otherStays_ = [&](std::uint32_t, const CallResult& result) { return classes.staysIn(result, number); };
            Run part = rerun();
            part.split[Activity::Waiting] += std::max(run.time - part.time, Duration());
            for (std::size_t activity = 0; activity < kActivityCount; ++activity) {
                run.split.byActivity[activity] += classes.shareOf(number) * part.split.byActivity[activity];
                run.busy.byActivity[activity] += classes.shareOf(number) * part.busy.byActivity[activity];
            }
        }
        otherStays_ = nullptr;
    }

    /// On one lane the mean copy has the mean split. Beside others, what a call hides depends on when it ends.
    std::size_t classesNeededIn(Duration time) const {
        if (context_.plan.workload->lanes.size() == context_.plan.workload->ranks || time <= Duration())
            return 1;
        double spread = 0;
        for (const PlacedCall& call : ahead_)
            spread += call.result->length() - std::ranges::min(call.result->exits);
        return static_cast<std::size_t>(std::min(1 + spread / (kClassWidth * time.count()), kMostClasses));
    }

    void endCopies(Run& run) const {
        const std::vector<Duration> own = std::exchange(run.rankEnds, {});
        const double lastExit = latest_.lastArrival + latest_.result->length();
        const bool endsInCall = run.time.count() <= lastExit * (1 + kRounding);
        for (std::size_t rank = 0; rank < ranks_; ++rank)
            run.rankEnds.push_back(endsInCall ? std::min(Duration(latest_.exitOf(rank)), run.time)
                                              : own[rank % own.size()]);
    }

    /// False as soon as they overlap too much.
    bool timeEachAlone(const ArrivalRules& rules) {
        ahead_.resize(folded_.calls.size());
        std::vector<ArrivalRules::Arrival> arrivals(ranks_);
        const auto calls = static_cast<double>(ahead_.size());
        for (double done = 0; const std::uint32_t call : rules.order()) {
            // Calls that do not overlap wait for no arrival at an earlier one.
            for (Rank member = 0; member < ranks_; ++member)
                arrivals[member] = rules.arrivalOf(call, member, [&](std::uint32_t earlier) {
                    return ArrivalRules::Arrival{ahead_[earlier].exitOf(member)};
                });
            const auto [first, last] =
                std::ranges::minmax(arrivals | std::views::transform(&ArrivalRules::Arrival::at));
            const double likelyEnd = overlap_.end() * calls / std::max(done++, 1.0);
            if (overlap_.total() + std::max(overlap_.end() - first, 0.0) > kMostOverlap * likelyEnd)
                return false;
            ahead_[call] = {last, lone_.time(call, arrivals)};
            overlap_.add(first, last + ahead_[call].result->length());
            // Even a slight overlap is left out only for a gain.
            if (overlap_.total() > 0 && !lone_.hasSaved() && done >= std::min(calls, kCallsToRepeat))
                return false;
        }
        return overlap_.total() <= kMostOverlap * overlap_.end();
    }

    std::shared_ptr<const CallResult> timeNow(std::uint32_t call, std::span<const double> byJoin) {
        std::vector<ArrivalRules::Arrival> arrivals;
        for (Rank member = 0; member < ranks_; ++member)
            arrivals.push_back({byJoin[member % byJoin.size()], byJoin[member % byJoin.size()]});
        std::shared_ptr<const CallResult> result = lone_.time(call, arrivals);
        const auto [first, last] = std::ranges::minmax(byJoin);
        const double exitSpread = result->length() - std::ranges::min(result->exits);
        const double portTime = portTimeOf(result->traffic) * folded_.hotSpotOf(folded_.calls[call].shape);
        // Two calls delay each other only while one of them holds a port, or a link that several ports share.
        const double taper = std::max(context_.machine[ParameterId::NetworkTaper], 1.0);
        overlap_.add(first, last + result->length(),
                     taper * std::max(portTime, std::exchange(lastPortTime_, portTime)));
        exposed_ += std::min(last - first + exitSpread, portTime);
        // A late rank's own messages would join the queues that the early ones have built.
        const double meanWait = result->earlyQueueing / std::max(result->messages(), 1.0);
        queued_ += std::min(last - first, meanWait * std::min(portTime / std::max(last - first, 1.0), 1.0));
        // The ranks that a folded one stands for would come to the next call earlier.
        error_ += byJoin.size() < ranks_ ? exitSpread : 0;
        return result;
    }

    /// A path that is too short repeats, as a sample's is.
    void tracePath(std::uint32_t call, const CallResult& result, Timing& timing) {
        const double length = result.length();
        const std::vector<Cost>& traced =
            context_.tracesPaths && result.path.empty() ? lone_.usualPathOf(call) : result.path;
        std::vector<Cost>& path = timing.path;
        if (std::ranges::none_of(traced, [this](Cost cost) { return prices_.of(cost) > 0; }))
            return path.push_back({CostKind::Unmodelled, length});
        double left = length;
        while (left > kRounding * length) {
            Cost cost = traced[path.size() % traced.size()];
            if (prices_.of(cost) > left && prices_.of({cost.kind}) == 0) {
                const double whole = std::exchange(cost.amount, cost.amount * left / prices_.of(cost));
                timing.earlierPath.push_back({cost.kind, whole - cost.amount});
            }
            left -= prices_.of(path.emplace_back(cost));
        }
        std::ranges::copy(traced | std::views::drop(path.size()), std::back_inserter(timing.earlierPath));
    }

    /// How long a mean port is busy with it.
    double portTimeOf(const std::array<LinkTraffic, 2>& traffic) const {
        const Machine& machine = context_.machine;
        const auto totalOn = [&](Link link) {
            const auto [messages, bytes] = traffic[static_cast<std::size_t>(link)];
            const double size = bytes / std::max(messages, 1.0);
            return messages * prices_.of(messageCost(CostKind::Port, prices_.linkCostsOf(link, size), size));
        };
        const double ranks = machine[ParameterId::NodeRanks];
        return std::max(totalOn(Link::Network) * std::max(ranks / machine[ParameterId::NodeNics], 1.0),
                        totalOn(Link::Node) * std::max(ranks / machine[ParameterId::NodeMemoryRate], 1.0)) /
               ranks_;
    }

    CallContext context_;
    const FoldedCalls& folded_;
    Rank ranks_;
    Prices prices_;
    LoneCalls lone_;
    std::optional<ArrivalRules> rules_;
    /// By call. Empty where each is timed as the run comes to it.
    std::vector<PlacedCall> ahead_;
    bool ranTogether_ = false;
    std::array<LinkTraffic, 2> traffic_{};
    CallOverlap overlap_;
    double lastPortTime_ = 0;
    double error_ = 0;
    /// How far the run's arrivals lay from those that were timed ahead.
    double drift_ = 0;
    /// The ports' time in which other messages may have been under way.
    double exposed_ = 0;
    /// What they would have waited for the messages of early ranks.
    double queued_ = 0;
    /// Set while a run has the times of other copies than the last.
    std::function<std::vector<Stay>(std::uint32_t call, const CallResult& result)> otherStays_;
    PlacedCall latest_;
};

FoldTimer::FoldTimer(const CallContext& context, const Job& job) : times_(std::make_unique<Times>(context, job)) {}

FoldTimer::~FoldTimer() = default;

bool FoldTimer::isAhead() const {
    return times_->isAhead();
}

void FoldTimer::summarise(Run& run, const std::function<Run()>& rerun) {
    times_->summarise(run, rerun);
}

FoldTimer::Timing FoldTimer::time(std::uint32_t call, std::span<const double> arrivals) {
    return times_->time(call, arrivals);
}

void FoldTimer::complete(Run& run) const {
    times_->complete(run);
}

} // namespace headroom
