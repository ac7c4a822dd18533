#include "engine/prediction/fit/links_fit.h"

#include "engine/prediction/fit/call_replay.h"
#include "engine/prediction/fit/robust_fit.h"
#include "engine/support/statistics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace headroom::fit {
namespace {

using enum ParameterId;

/// A value that is known no better than to a factor of two: ln(2).
constexpr double kVague = 0.693;
/// Stalls that take this share of all ranks' time leave the baseline visibly short.
constexpr double kNotableStalls = 0.01;
constexpr double kLooseFit = 0.1;
constexpr double kCloseFit = 0.025;
constexpr double kClearlyBetter = 0.9;
/// In ns. Only a kernel's network stack takes the CPU so long for a message.
constexpr double kTcpOverhead = 5000;
/// As UsualCost::within. Links of any rate are in use, but none takes milliseconds for an empty message.
constexpr double kAnyRate = 100;
constexpr double kAnyDelay = 5;
constexpr double kHardlyMoves = 1.1;

/// A rate's cost is its reciprocal, and the other way round.
double flipRate(ParameterId id, double value) {
    return describe(id).effect == Effect::Rate ? 1 / value : value;
}

std::vector<double> valuesOf(const RobustFit& found) {
    std::vector<double> costs(found.costs.size());
    std::ranges::transform(found.costs, costs.begin(), &FittedCost::value);
    return costs;
}

class LinkFit {
public:
    LinkFit(const Workload& recording, const WholeRecording& whole, Baseline& baseline,
            std::span<const ParameterId> held, const Job& job)
        : whole_(whole), recording_(recording), baseline_(baseline), held_(held), job_(job), start_(baseline.machine),
          replay_(recording_, start_, job) {}

    void run(std::vector<ParameterId> ids) {
        if (replay_.measured().empty())
            return note(Severity::Warning, "No message could be timed, so the links' values are assumed.");
        const std::vector<double> times = replay_.predicted(start_);
        std::erase_if(ids, [&](ParameterId id) {
            constexpr double kFarSlower = 1000;
            return replay_.predicted(start_.with(id, flipRate(id, kFarSlower * usualCost(id)))) == times;
        });
        const bool mayHaveTail = std::erase(ids, NetworkTail) > 0 && !isSharedMemory();
        ids_ = std::move(ids);
        if (ids_.empty())
            return;
        spreads_ = !isHeld(NetworkSpread) && !isHeld(NetworkOverhead) &&
                   replay_.predicted(start_.with(NetworkHandshake, kDirectHandshake)) != times;
        found_ = fitted(start_);
        findLibrarysWays();
        // Most links have no tail, so one is kept only where the trace is poorly fitted without, and shows its length.
        if (mayHaveTail && found_.scatter > kLooseFit) {
            ids_.push_back(NetworkTail);
            if (RobustFit withTail = fitted(start_); withTail.costs.back().uncertainty < kVague)
                found_ = std::move(withTail);
            else
                ids_.pop_back();
        }
        const double shift = fitStretch(
            whole_, [this](std::span<const double> costs) { return withCosts(start_, costs); }, ids_, found_, job_);
        baseline_.machine = withCosts(start_, valuesOf(found_));
        separateDelay();
        describeFit(shift);
    }

private:
    using Option = std::vector<std::pair<ParameterId, double>>;

    bool isHeld(ParameterId id) const { return std::ranges::count(held_, id) > 0; }
    bool isOverTcp() const { return recording_.mpi.transport == MpiTransport::Tcp; }
    bool isSharedMemory() const {
        return recording_.nodeOfRank.empty() && recording_.mpi.transport == MpiTransport::Other;
    }
    void note(Severity severity, std::string text) { baseline_.notes.push_back({severity, std::move(text)}); }

    double usualCost(ParameterId id) const {
        return isOverTcp() && (id == NetworkOverhead || id == NetworkLatency) ? kTcpOverhead
                                                                              : flipRate(id, describe(id).typical);
    }

    Machine withCosts(Machine machine, std::span<const double> costs) const {
        for (std::size_t index = 0; index < ids_.size(); ++index)
            machine.set(ids_[index], flipRate(ids_[index], costs[index]));
        // Which of two ranks asks first decides whether a handshake queues, and real calls vary by as much as they
        // cost.
        if (spreads_)
            machine.set(NetworkSpread, machine[NetworkOverhead] + machine[NetworkLatency]);
        return machine;
    }

    std::vector<double> usualCosts() const {
        std::vector<double> usual(ids_.size());
        std::ranges::transform(ids_, usual.begin(), [this](ParameterId id) { return usualCost(id); });
        return usual;
    }

    /// As UsualCost::within. Short messages alone would put all their noise into a rate.
    double priorOf(ParameterId id) const {
        constexpr double kShort = 128;
        const auto isLong = [](const Operation& operation) {
            return (operation.kind == OperationKind::Send || operation.kind == OperationKind::Collective) &&
                   operation.amount > kShort;
        };
        if (describe(id).effect == Effect::Rate && std::ranges::none_of(recording_.operations, isLong))
            return kHardlyMoves;
        return id == NetworkBandwidth ? kAnyRate : kAnyDelay;
    }

    RobustFit fitted(const Machine& start) const {
        const auto model = [&](std::span<const double> tried) { return replay_.predicted(withCosts(start, tried)); };
        std::vector<UsualCost> usual;
        for (const ParameterId id : ids_)
            usual.push_back({usualCost(id), priorOf(id)});
        RobustFit found = fitCosts(model, replay_.measured(), usual);
        for (std::size_t index = 0; index < ids_.size(); ++index)
            if (usual[index].within == kHardlyMoves)
                found.costs[index].uncertainty = std::log(kAnyDelay);
        const std::vector<std::size_t> suspects = unprovenCosts(model, found);
        if (suspects.empty())
            return found;
        for (const std::size_t index : suspects)
            usual[index].within = kHardlyMoves;
        RobustFit plain = fitCosts(model, replay_.measured(), usual);
        // Costs that only stand in for errors of the model can halve the misfit.
        if (found.miss < plain.miss / 3)
            return found;
        for (std::size_t index = 0; index < ids_.size(); ++index)
            if (usual[index].within == kHardlyMoves)
                plain.costs[index].uncertainty = std::log(kAnyDelay);
        return plain;
    }

    /// The fixed costs that are far above the usual, although no call consists mainly of them. Long calls alone would
    /// let them stand in for any error of the model.
    std::vector<std::size_t> unprovenCosts(const TimeModel& model, const RobustFit& found) const {
        const auto isFixed = [this](std::size_t index) { return describe(ids_[index]).effect != Effect::Rate; };
        const std::vector<double> costs = valuesOf(found);
        std::vector<std::size_t> suspects;
        for (const Subsystem link : {Subsystem::Network, Subsystem::Node}) {
            std::vector<double> plain = costs;
            std::vector<std::size_t> own;
            bool isFarAbove = false;
            for (std::size_t index = 0; index < ids_.size(); ++index) {
                if (isFixed(index) && describe(ids_[index]).group == link) {
                    own.push_back(index);
                    plain[index] = usualCost(ids_[index]);
                    isFarAbove = isFarAbove || costs[index] > kAnyDelay * kAnyDelay * plain[index];
                }
            }
            if (isFarAbove && (hidesRate(found, link) || !showsInSomeCall(model(costs), model(plain))))
                suspects.insert(suspects.end(), own.begin(), own.end());
        }
        return suspects;
    }

    /// Whether fixed costs are most of some call. Among long messages they may only have taken the rate's part. They
    /// then raise all calls by a factor, which under contention varies between calls by about as much again.
    bool showsInSomeCall(const std::vector<double>& with, const std::vector<double>& without) const {
        const double raised =
            hasLongMessages() ? std::reduce(with.begin(), with.end()) / std::reduce(without.begin(), without.end()) : 1;
        const auto isMinor = [raised](double all, double rest) { return all <= 2 * raised * raised * rest; };
        return !std::ranges::equal(with, without, isMinor);
    }

    /// Long messages of one size fit as well with no time for their bytes, and milliseconds for each message.
    bool hidesRate(const RobustFit& found, Subsystem link) const {
        const auto rate = std::ranges::find(ids_, link == Subsystem::Network ? NetworkBandwidth : NodeBandwidth);
        return rate != ids_.end() && found.costs[rate - ids_.begin()].uncertainty >= kVague && hasLongMessages();
    }

    bool hasLongMessages() const {
        constexpr double kLong = 8 << 10;
        double sends = 0;
        double bytes = 0;
        for (const Operation& operation : recording_.operations) {
            const bool isSend = operation.kind == OperationKind::Send || operation.kind == OperationKind::Collective;
            sends += isSend ? 1 : 0;
            bytes += isSend ? operation.amount : 0;
        }
        return bytes > kLong * sends;
    }

    void findLibrarysWays() {
        const bool mayBeTcp = recording_.mpi.transport == MpiTransport::Unknown && !recording_.nodeOfRank.empty();
        if (mayBeTcp)
            takeBestOf({{{NetworkHandshake, kQueuedHandshake}, {NetworkProgress, kProgressInCalls}}});
        if (mayBeTcp || isOverTcp())
            takeBestOf(
                {{{NetworkSendBuffer, 8 << 10}}, {{NetworkSendBuffer, 16 << 10}}, {{NetworkSendBuffer, 32 << 10}}});
        // The replay gives each call a lane, so a lock would show in any trace.
        if (std::ranges::any_of(recording_.operations, [&](const Operation& operation) {
                return operation.kind == OperationKind::Send && recording_.lanes[operation.lane].thread > 0;
            }))
            takeBestOf({{{NetworkLock, 1}}});
    }

    /// As RobustFit::miss, after the common factor that evens out the sums.
    double roughMiss(const Machine& machine) const {
        const std::vector<double> times = replay_.predicted(machine);
        const std::vector<double>& measured = replay_.measured();
        const double total = std::reduce(measured.begin(), measured.end());
        const double scale = total / std::reduce(times.begin(), times.end());
        return times.empty()
                   ? std::numeric_limits<double>::infinity()
                   : std::transform_reduce(times.begin(), times.end(), measured.begin(), 0.0, std::plus(),
                                           [=](double time, double real) { return std::abs(scale * time - real); }) /
                         total;
    }

    /// Fits the most promising again, and keeps it if it is clearly better.
    void takeBestOf(const std::vector<Option>& options) {
        if (found_.scatter <= kCloseFit)
            return;
        // The fixed costs may have stood in for what an option explains.
        std::vector<double> plain = usualCosts();
        for (std::size_t index = 0; index < ids_.size(); ++index)
            if (describe(ids_[index]).effect == Effect::Rate)
                plain[index] = found_.costs[index].value;
        double least = kClearlyBetter * roughMiss(withCosts(start_, valuesOf(found_)));
        std::optional<Machine> best;
        for (const Option& option : options) {
            Machine other = start_;
            for (const auto& [id, value] : option)
                if (!isHeld(id))
                    other.set(id, value);
            if (const double miss =
                    std::min(roughMiss(withCosts(other, valuesOf(found_))), roughMiss(withCosts(other, plain)));
                miss < least) {
                least = miss;
                best = other;
            }
        }
        if (!best)
            return;
        RobustFit tried = fitted(*best);
        if (!(tried.miss < kClearlyBetter * found_.miss))
            return;
        for (const Parameter& parameter : parameters())
            if ((*best)[parameter.id] != start_[parameter.id])
                note(Severity::Remark, fmt::format("The calls' times show that {} is {}.", parameter.name,
                                                   describeValue(*best, parameter.id)));
        found_ = std::move(tried);
        start_ = *best;
    }

    /// The share of the fixed costs that can be the hardware's: no more than the quickest short calls allow, nor than
    /// shared memory takes where that is what ran.
    double hardwaresShare() const {
        constexpr std::size_t kFewestCalls = 20;
        constexpr double kQuickest = 0.1;
        constexpr double kUsualForQuickest = 0.3;
        constexpr double kSlowestSharedMemory = 1500;
        constexpr double kFree = std::numeric_limits<double>::infinity();
        const Machine& machine = baseline_.machine;
        const std::vector<double> whole = replay_.predicted(machine);
        const std::vector<double> fixed =
            replay_.predicted(machine.with(NetworkBandwidth, kFree).with(NodeBandwidth, kFree));
        std::vector<double> ratios;
        for (std::size_t call = 0; call < whole.size(); ++call)
            if (fixed[call] > whole[call] / 2 && replay_.measured()[call] > 0)
                ratios.push_back(replay_.measured()[call] / whole[call]);
        const double share =
            ratios.size() < kFewestCalls ? 1 : *quantile(std::move(ratios), kQuickest) / kUsualForQuickest;
        return isSharedMemory()
                   ? std::min(share, kSlowestSharedMemory / (2 * machine[NetworkOverhead] + machine[NetworkLatency]))
                   : share;
    }

    /// What the fit put into the fixed costs only because nothing else explained it goes to one that no preset changes.
    void separateDelay() {
        constexpr double kLeastShare = 0.02;
        // With two kinds of link, one delay could not stand in for both.
        if (isOverTcp() || isHeld(NetworkDelay) || isHeld(NetworkOverhead) || isHeld(NetworkLatency) ||
            baseline_.machine[NodeRanks] > 1)
            return;
        const double share = std::max(hardwaresShare(), kLeastShare);
        if (share >= 1)
            return;
        Machine& machine = baseline_.machine;
        machine.set(NetworkDelay, (1 - share) * (2 * machine[NetworkOverhead] + machine[NetworkLatency]));
        for (const ParameterId id : {NetworkOverhead, NetworkLatency})
            machine.set(id, share * machine[id]);
        note(Severity::Remark, fmt::format("Short calls take {} longer than their link can explain. That is kept as "
                                           "network.delay, on any network.",
                                           formatDuration(Duration(machine[NetworkDelay]))));
    }

    void describeFit(double shift) {
        std::vector<std::string> clear;
        std::vector<std::string> vague;
        for (std::size_t index = 0; index < ids_.size(); ++index) {
            const Parameter& parameter = describe(ids_[index]);
            baseline_.doubts[std::string(parameter.name)] = found_.costs[index].uncertainty;
            (found_.costs[index].uncertainty < kVague ? clear : vague)
                .push_back(
                    fmt::format("{} {}", parameter.name, formatValue(baseline_.machine[parameter.id], parameter.unit)));
        }
        if (!clear.empty())
            note(Severity::Remark,
                 fmt::format("Fitted to {} MPI calls (messages: {}, collectives: {}), whose times it misses by {:.0f}% "
                             "on average: {}. Link values that are neither named nor given are assumed.",
                             replay_.measured().size(), replay_.messages(), replay_.collectives(), 100 * found_.scatter,
                             fmt::join(clear, ", ")));
        if (std::abs(shift) >= 0.01)
            note(Severity::Remark,
                 fmt::format(
                     "Fitting the run as a whole, within what its calls leave open, made the baseline {:.0f}% {}.",
                     100 * std::abs(shift), shift > 0 ? "longer" : "shorter"));
        if (!vague.empty())
            note(Severity::Remark, fmt::format("The trace says little of these, so they are largely assumed: {}. Give "
                                               "the recording machine's values if you know them.",
                                               fmt::join(vague, ", ")));
        if (found_.stalls == 0)
            return;
        const Duration length = std::ranges::max(recording_.recorded, {}, &TimeRange::to).to;
        const Duration stalled(found_.stalledTime);
        note(stalled > kNotableStalls * recording_.ranks * length ? Severity::Warning : Severity::Remark,
             fmt::format("Calls that took over ten times the model's time, as when a connection is set up, are left "
                         "out of the fit and replayed at the model's speed: {} of {}, with {} in all.",
                         found_.stalls, replay_.measured().size(), formatDuration(stalled)));
    }

    const WholeRecording& whole_;
    const Workload& recording_;
    Baseline& baseline_;
    std::span<const ParameterId> held_;
    const Job& job_;
    /// With the library's ways that are found so far.
    Machine start_;
    CallReplay replay_;
    std::vector<ParameterId> ids_;
    RobustFit found_;
    bool spreads_ = false;
};

} // namespace

void fitLinks(const Workload& recording, const WholeRecording& whole, Baseline& baseline,
              std::span<const ParameterId> held, const Job& job) {
    std::vector ids{NetworkLatency, NetworkOverhead, NetworkBandwidth, NodeLatency,
                    NodeOverhead,   NodeBandwidth,   NetworkTail};
    // Fewer ranks hardly fill a node's memory.
    if (baseline.machine[NodeRanks] > 2 * baseline.machine[NodeMemoryRate])
        ids.push_back(NodeMemoryRate);
    std::erase_if(ids, [&](ParameterId id) { return std::ranges::count(held, id) > 0; });
    if (!ids.empty())
        LinkFit(recording, whole, baseline, held, job).run(std::move(ids));
}

} // namespace headroom::fit
