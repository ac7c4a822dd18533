#include "engine/analyses/collectives/run_collectives.h"

#include "engine/prediction/algorithm_edits.h"
#include "engine/prediction/cautions.h"
#include "engine/simulation/algorithm_chooser.h"
#include "engine/support/loop_progress.h"
#include "engine/support/text.h"
#include "engine/workload/played_calls.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

namespace headroom {
namespace {

/// A run's MPI collectives, and then its GPUs' own, under one numbering.
class RunCalls {
public:
    explicit RunCalls(const Workload& workload) : workload_(workload) {
        for (OperationId id = 0; workload.played && id < workload.played->parts.size(); ++id)
            if (const OperationId exchange = workload.played->parts[id].exchange; exchange != kNoOperation)
                ofExchange_[exchange] = firstPlayed() + workload.played->run.operations[id].partner;
    }

    std::uint32_t size() const {
        return firstPlayed() + (workload_.played ? static_cast<std::uint32_t>(workload_.played->calls.size()) : 0);
    }
    bool isPlayed(std::uint32_t index) const { return index >= firstPlayed(); }
    /// The workload whose operations its members are.
    const Workload& ownerOf(std::uint32_t index) const { return isPlayed(index) ? workload_.played->run : workload_; }
    const Collective& operator[](std::uint32_t index) const {
        return ownerOf(index).collectives[isPlayed(index) ? index - firstPlayed() : index];
    }
    const GpuCollective& recordedOf(std::uint32_t index) const {
        return workload_.gpuCollectives.calls[workload_.played->calls[index - firstPlayed()].recorded];
    }

    std::optional<std::uint32_t> find(OperationId id) const {
        if (id != kNoOperation && workload_.operations[id].kind == OperationKind::Wait)
            id = workload_.operations[id].partner;
        if (id != kNoOperation && workload_.operations[id].kind == OperationKind::Collective)
            return workload_.operations[id].partner;
        const auto found = ofExchange_.find(id);
        return found == ofExchange_.end() ? std::nullopt : std::optional(found->second);
    }

    /// The operations that begin where the members arrive. A stand-in has that of another.
    std::vector<OperationId> entriesOf(const Collective& call, bool isOnGpus) const {
        std::vector<OperationId> entries = call.members;
        if (!isOnGpus)
            return entries;
        for (OperationId& entry : entries)
            entry = workload_.played->parts[entry].exchange;
        std::ranges::replace(entries, kNoOperation, OperationId{std::ranges::min(entries)});
        for (OperationId& entry : entries)
            entry -= entry >= 2 && workload_.operations[entry - 2].kind == OperationKind::Arrival ? 2 : 0;
        return entries;
    }

private:
    std::uint32_t firstPlayed() const { return static_cast<std::uint32_t>(workload_.collectives.size()); }

    const Workload& workload_;
    std::unordered_map<OperationId, std::uint32_t> ofExchange_;
};

/// Summed over the ranks.
std::vector<CollectiveTime> timesIn(const RunCalls& calls, const Timeline& timeline, LoopProgress& progress) {
    std::vector<CollectiveTime> times(calls.size());
    for (const std::vector<Segment>& lane : timeline.lanes)
        for (const Segment& segment : lane) {
            progress.step();
            if (const std::optional<std::uint32_t> index = calls.find(segment.operation)) {
                const bool waits =
                    segment.activity == Activity::CollectiveWaiting || segment.activity == Activity::Waiting;
                (waits ? times[*index].waiting : times[*index].transfer) += segment.time.length();
            }
        }
    return times;
}

std::vector<Duration> arrivalsIn(std::span<const TimeRange> times, std::span<const OperationId> entries) {
    std::vector<Duration> arrivals;
    for (const OperationId entry : entries)
        arrivals.push_back(times[entry].from);
    return fromFirst(std::move(arrivals));
}

void add(CollectiveTime& sum, CollectiveTime part, Rank ranks) {
    sum = {sum.waiting + part.waiting / ranks, sum.transfer + part.transfer / ranks};
}

/// "0–7", "0, 8, 16 … 120"
std::string describeGpus(std::span<const Rank> gpus) {
    constexpr std::size_t kMostListed = 4;
    if (gpus.size() > 2 && gpus.back() - gpus.front() + 1 == gpus.size())
        return fmt::format("{}–{}", gpus.front(), gpus.back());
    return gpus.size() <= kMostListed ? fmt::format("{}", fmt::join(gpus, ", "))
                                      : fmt::format("{}, {} … {}", gpus[0], gpus[1], gpus.back());
}

/// What is known of one call on GPUs, or nothing for one of MPI.
std::optional<GpuCallFacts> gpuFactsOf(const Workload& workload, const RunCalls& calls, std::uint32_t index) {
    const Collective& call = calls[index];
    if (!calls.isPlayed(index)) {
        if (!workload.lanes[workload.operations[call.members.front()].lane].isStream())
            return std::nullopt;
        const std::vector<Rank> gpus = memberRanksOf(workload, call);
        const Bytes size = largestSizeOf(workload, call) * (hasBlocks(call.kind) ? gpus.size() : 1);
        const double busBytes = static_cast<double>(size * call.members.size()) * busFactorOf(call.kind, gpus.size());
        return GpuCallFacts{describeGpus(gpus), "", static_cast<Rank>(gpus.size()), false, size, size, busBytes};
    }
    const GpuCollective& recorded = calls.recordedOf(index);
    const GpuGroup& group = workload.gpuCollectives.groups[recorded.group];
    const auto traced = std::ranges::count_if(
        call.members, [&](OperationId id) { return workload.played->parts[id].exchange != kNoOperation; });
    const auto size = static_cast<Bytes>(std::llround(recorded.size));
    const double busBytes = recorded.size * static_cast<double>(traced) * busFactorOf(recorded.kind, group.gpus.size());
    return GpuCallFacts{describeGpus(group.gpus),
                        group.name,
                        static_cast<Rank>(group.gpus.size()),
                        !recorded.kind,
                        size,
                        size,
                        busBytes};
}

void nameAlgorithms(std::span<CollectiveGroup> groups, const Study& study, const Scenario& scenario,
                    const RunCalls& calls, const Workload& owner) {
    AlgorithmChooser recorded(owner, {}, study.baseline());
    AlgorithmChooser edited =
        chooserUnder(scenario.edits.algorithms, owner, study.baseline(), study.machineFor(scenario));
    for (CollectiveGroup& group : groups) {
        if (&calls.ownerOf(group.costliest) != &owner)
            continue;
        const Collective& call = calls[group.costliest];
        const AlgorithmChooser::Chosen chosen = edited.choose(call);
        group.baselineAlgorithm = recorded.choose(call).describe();
        group.algorithm = chosen.describe();
        group.choice = chosen.edit != nullptr ? chosen.edit->choice : AlgorithmChoice();
    }
}

} // namespace

std::string CollectiveGroup::function() const {
    return onGpus && onGpus->areSends ? "send" : nameOf(*selection.kind, *selection.form);
}

std::string CollectiveGroup::title() const {
    if (!onGpus)
        return describeCalls({selection.kind, selection.form, {}, selection.ranks, selection.from, selection.to});
    std::string text = function();
    if (onGpus->to > 0)
        text +=
            " of " + formatBytes(onGpus->from) + (onGpus->to > onGpus->from ? " to " + formatBytes(onGpus->to) : "");
    return fmt::format("{} on GPUs {}", text, onGpus->gpus);
}

std::optional<double> CollectiveGroup::busBandwidthOf(CollectiveTime time) const {
    return onGpus && onGpus->busBytes > 0 && time.transfer.count() > 0
               ? std::optional(onGpus->busBytes / time.transfer.count())
               : std::nullopt;
}

bool hasCollectives(const Workload& workload) {
    return !workload.collectives.empty() || workload.played;
}

std::vector<CollectiveGroup> groupCollectives(const Study& study, const Scenario& scenario, const Timeline& predicted,
                                              const Job& job) {
    const Workload& workload = study.workload();
    const RunCalls calls(workload);
    const auto& baseline = study.baselineRun().timeline;
    LoopProgress progress(job, "Grouping the collectives",
                          itemsIn(predicted.lanes) + (baseline ? itemsIn(baseline->lanes) : 0));
    const std::vector<CollectiveTime> after = timesIn(calls, predicted, progress);
    const std::vector<CollectiveTime> before = baseline ? timesIn(calls, *baseline, progress) : after;

    std::vector<CollectiveGroup> groups;
    std::vector<std::size_t> groupOf;
    std::map<std::tuple<CollectiveKind, CallForm, std::uint32_t, std::size_t, Bytes>, std::size_t> placeOf;
    for (std::uint32_t index = 0; index < calls.size(); ++index) {
        job.throwIfStopped();
        const Collective& call = calls[index];
        const Bytes size = largestSizeOf(calls.ownerOf(index), call);
        const Rank ranks = std::max(static_cast<Rank>(call.members.size()), workload.unfoldedRanks);
        const std::optional<GpuCallFacts> facts = gpuFactsOf(workload, calls, index);
        const auto [place, isNew] = placeOf.try_emplace(
            {call.kind, call.form, call.communicator, ranks, std::bit_floor(facts ? facts->to : size)}, groups.size());
        if (isNew)
            groups.push_back({.selection = {call.kind, call.form, call.communicator, ranks, size, size},
                              .costliest = index,
                              .onGpus = facts});
        CollectiveGroup& group = groups[groupOf.emplace_back(place->second)];
        group.selection.from = std::min(group.selection.from, size);
        group.selection.to = std::max(group.selection.to, size);
        if (auto& sum = group.onGpus; sum && facts) {
            sum->from = std::min(sum->from, facts->from);
            sum->to = std::max(sum->to, facts->to);
            sum->busBytes = (isNew ? 0 : sum->busBytes) + facts->busBytes / workload.ranks;
        }
        ++group.calls;
        add(group.baseline, before[index], workload.ranks);
        add(group.predicted, after[index], workload.ranks);
        group.spread +=
            std::ranges::max(arrivalsIn(predicted.operations, calls.entriesOf(call, calls.isPlayed(index))));
        if (before[index].total() > before[group.costliest].total())
            group.costliest = index;
    }
    for (const PathStep& step : predicted.criticalPath)
        if (const std::optional<std::uint32_t> index = calls.find(step.operation))
            groups[groupOf[*index]].critical += step.time.length();

    for (CollectiveGroup& group : groups)
        group.spread /= static_cast<double>(group.calls);
    nameAlgorithms(groups, study, scenario, calls, workload);
    if (workload.played)
        nameAlgorithms(groups, study, scenario, calls, workload.played->run);
    std::ranges::stable_sort(groups, std::greater(),
                             [](const CollectiveGroup& group) { return group.baseline.total(); });
    return groups;
}

std::vector<std::uint32_t> callsOfKind(const Workload& workload, CollectiveKind kind) {
    const RunCalls calls(workload);
    std::vector<std::uint32_t> found;
    for (std::uint32_t index = 0; index < calls.size(); ++index)
        if (calls[index].kind == kind)
            found.push_back(index);
    return found;
}

BenchSetup benchOfCall(const Study& study, std::uint32_t collective, BenchSetup setup) {
    const Workload& workload = study.workload();
    const std::span<const TimeRange> times =
        workload.isRecorded() ? workload.recorded : study.baselineRun().timeline->operations;
    const RunCalls calls(workload);
    const Collective& call = calls[collective];
    const Workload& owner = calls.ownerOf(collective);
    const bool isPlayed = calls.isPlayed(collective);
    setup.kind = call.kind;
    setup.ranks = static_cast<std::uint32_t>(call.members.size());
    setup.size = largestSizeOf(owner, call);
    setup.root = call.root;
    setup.commutes = !owner.mpi.needsOrder;
    setup.pattern = ArrivalPattern::Given;
    setup.given = arrivalsIn(times, calls.entriesOf(call, isPlayed));
    const Collective* previous = AlgorithmChooser(owner, {}, study.baseline()).previousOf(call);
    setup.previous =
        previous != nullptr ? arrivalsIn(times, calls.entriesOf(*previous, isPlayed)) : std::vector<Duration>();
    // A folded rank arrives for all that it stands for.
    for (; setup.ranks < workload.unfoldedRanks; ++setup.ranks)
        for (std::vector<Duration>* arrivals : {&setup.given, &setup.previous})
            if (!arrivals->empty())
                arrivals->push_back((*arrivals)[setup.ranks % workload.ranks]);
    return setup;
}

} // namespace headroom
