#include "engine/analyses/tuning/tuning.h"

#include "engine/analyses/tuning/open_mpi_settings.h"
#include "engine/analyses/tuning/search.h"
#include "engine/collectives/libraries.h"
#include "engine/prediction/algorithm_edits.h"
#include "engine/support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <set>

namespace headroom {
namespace {

using namespace tuning;
using enum ParameterId;

constexpr double kLeastGain = 0.01;
/// A baseline that is further from its recording than this cannot judge a setting.
constexpr double kUsableError = 0.25;
/// The first above the default of Open MPI's shared memory.
constexpr Bytes kLowestEagerLimit = 4 << 10;
constexpr Bytes kHighestEagerLimit = 256 << 10;
constexpr double kDoubt = 1.25;

std::string_view titleOf(MpiLibrary library) {
    return kLibraryTitles[static_cast<std::size_t>(library)];
}

MpiLibrary tunedAs(const RecordedMpi& recorded) {
    return libraryOf(recorded) == MpiLibrary::Mpich || mpichRelativeOf(recorded) ? MpiLibrary::Mpich
                                                                                 : MpiLibrary::OpenMpi;
}

bool isGiven(const Study& study, const Scenario& scenario, ParameterId parameter) {
    return study.setup().base.find(parameter) || scenario.machine.find(parameter);
}

/// Only higher ones: a lower limit can deadlock a program that relies on buffering, in a part that was not studied.
std::vector<Bytes> eagerLimitsAbove(double current, Rank ranks, Bytes memory) {
    std::vector<Bytes> limits;
    for (Bytes limit = kLowestEagerLimit; limit <= kHighestEagerLimit && limit * (ranks - 1) <= memory; limit *= 2)
        if (const auto size = static_cast<double>(limit); size > current && size <= kFarthestEagerExtension * current)
            limits.push_back(limit);
    return limits;
}

Machine tilted(Machine machine, double fixedFactor) {
    for (const ParameterId id :
         {NetworkLatency, NetworkOverhead, NetworkTail, NodeLatency, NodeOverhead, NetworkBandwidth, NodeBandwidth})
        machine.set(id, machine[id] * fixedFactor);
    for (const ParameterId id : {NetworkByteOverhead, NetworkByteTail, NodeByteOverhead, CollectiveCombine})
        machine.set(id, machine[id] / fixedFactor);
    return machine;
}

class Tuner {
public:
    Tuner(const Study& study, const Scenario& scenario, const TuningOptions& options, const Job& job)
        : study_(study), workload_(study.workload()), options_(options), job_(job),
          machine_(study.machineFor(scenario)), classes_(classesOf(workload_, machine_)), timer_(job.quiet()),
          advice_{.library = options.library.value_or(tunedAs(workload_.mpi)), .scenario = scenario},
          run_(study, scenario.edits, advice_.library, timer_, job.quiet()) {}

    TuningAdvice advise() && {
        advice_.before = run_.timeOf(machine_, {});
        if (std::isinf(advice_.before.count()))
            throw InputError(
                fmt::format("{}: deadlocks on this machine, so there is nothing to tune.", workload_.source));
        advice_.leastGain = std::max(kLeastGain, std::abs(study_.modelError().value_or(0)));
        advice_.eagerLimit = static_cast<Bytes>(std::min<double>(machine_[NetworkEagerLimit], kMaxMessageSize));
        advice_.isFromProfile = workload_.profile.has_value();
        advice_.placement = fmt::format("{}, {} on a node", counted(workload_.allRanks(), "rank"), machine_[NodeRanks]);
        findObstacle();
        if (advice_.obstacle.empty()) {
            search();
            weighDoubt();
            tryClairvoyant();
        }
        warnOfSettings();
        warnOfMachine();
        warnOfCalls();
        if (workload_.profile)
            warnOfProfile();
        makeScenario();
        return std::move(advice_);
    }

private:
    void warn(std::string text) { advice_.warnings.push_back(std::move(text)); }
    bool knowsEagerLimit() const { return isGiven(study_, advice_.scenario, NetworkEagerLimit); }
    std::optional<double> ifClearlyBetter(Duration time) const {
        return time < advice_.after - advice_.leastGain * advice_.before ? std::optional(advice_.before / time)
                                                                         : std::nullopt;
    }

    void findObstacle() {
        advice_.after = advice_.before;
        if (const auto relative = mpichRelativeOf(workload_.mpi); relative && advice_.library == MpiLibrary::Mpich)
            advice_.obstacle = fmt::format("the trace is of {}, which Headroom cannot tune: it has collectives of its "
                                           "own, which MPICH's variables are not known to reach",
                                           *relative);
        else if (advice_.leastGain > kUsableError)
            advice_.obstacle =
                fmt::format("the baseline is {:.0f}% off the recording. Calibrate the machine on which it "
                            "was recorded",
                            100 * advice_.leastGain);
        else if (workload_.profile && std::ranges::count(workload_.profile->calls, 0U, &ProfiledCalls::mean) ==
                                          std::ssize(workload_.profile->calls))
            advice_.obstacle = "the report has no table of message sizes";
    }

    void warnOfSettings() {
        std::vector<MpiSetting> rules = advice_.settings;
        const bool hasLimit = std::erase_if(rules, [](const MpiSetting& setting) { return !setting.rule; }) > 0;
        if (const Duration alone = hasLimit && !rules.empty() ? run_.timeOf(machine_, rules) : Duration();
            alone > (1 + kLeastGain) * advice_.before)
            warn(fmt::format("Use the settings only together. Where the eager limit does not act, as on another "
                             "transport, the rules alone make the run {}× as fast.",
                             formatNumber(advice_.before / alone)));
        if (std::ranges::any_of(rules,
                                [](const MpiSetting& setting) { return isReduction(*setting.rule->calls.kind); }))
            warn("You have said that all reductions commute. One that does not gives wrong results with these rules.");
        if (std::ranges::any_of(
                rules, [](const MpiSetting& setting) { return setting.rule->calls.kind == CollectiveKind::Alltoall; }))
            warn("An alltoall with MPI_IN_PLACE keeps its own algorithm, and gains nothing. The input does not tell "
                 "which calls are in place.");
        if (!rules.empty() && advice_.library == MpiLibrary::OpenMpi && machine_[NodeRanks] < workload_.allRanks())
            warn("The gain is over Open MPI's component \"tuned\". The settings take their calls from HAN, which Open "
                 "MPI 5 uses between nodes, and switch hcoll and UCC off. Those three are not modelled, and may be "
                 "quicker.");
        if (!study_.setup().algorithms.empty())
            warn(fmt::format("The comparison is with the library's defaults, and not with the algorithms that you gave "
                             "for the baseline{}.",
                             workload_.profile ? "" : ", which take " + formatDuration(study_.baselineRun().time)));
    }

    void search() {
        const bool triesLimits = advice_.library == MpiLibrary::OpenMpi && knowsEagerLimit();
        const Search searching{
            advice_.library,
            fallsBack(workload_.mpi),
            machine_,
            classes_,
            triesLimits ? eagerLimitsAbove(machine_[NetworkEagerLimit], workload_.allRanks(), options_.eagerMemory)
                        : std::vector<Bytes>(),
            advice_.before,
            advice_.leastGain,
            timer_,
            run_};
        const bool mayCommute = !workload_.mpi.needsOrder;
        Found found = searching.find(options_.commutes && mayCommute, job_);
        advice_.settings = std::move(found.settings);
        advice_.tooSmall = std::move(found.tooSmall);
        advice_.after = found.time;
        if (!options_.commutes && mayCommute && has(isReduction))
            advice_.commutingSpeedup = ifClearlyBetter(searching.find(true, job_).time);
    }

    template <typename Test>
    bool has(Test test) const {
        return std::ranges::any_of(classes_, [&](const CallClass& own) { return test(own.shape.kind); });
    }

    void weighDoubt() {
        // The model's error on a change of settings, as a share of the gain.
        constexpr double kErrorOfGain = 0.35;
        const double gain = advice_.speedup() - 1;
        std::array speedups{1 + gain / (1 + kErrorOfGain), 1 + gain * (1 + kErrorOfGain)};
        bool mayVanish = false;
        for (const double factor : {kDoubt, 1 / kDoubt}) {
            const Machine other = tilted(machine_, factor);
            const double speedup =
                advice_.settings.empty() ? 1 : run_.timeOf(other, {}) / run_.timeOf(other, advice_.settings);
            speedups = {std::min(speedups[0], speedup), std::max(speedups[1], speedup)};
            mayVanish |= !advice_.settings.empty() && speedup < 1 + kLeastGain / 2;
        }
        const double off = 1 + advice_.leastGain;
        advice_.range = {{advice_.before / speedups[1] / off, advice_.before / speedups[0] * off}, speedups};
        if (mayVanish)
            warn("The gain is uncertain: it vanishes if the machine's values are off by a quarter.");
    }

    void tryClairvoyant() {
        if (workload_.profile || workload_.mpi.needsOrder)
            return;
        std::vector<MpiSetting> settings = advice_.settings;
        Duration best = advice_.after;
        for (const CollectiveKind kind : {CollectiveKind::Reduce, CollectiveKind::Allreduce}) {
            if (!has([kind](CollectiveKind other) { return other == kind; }))
                continue;
            job_.report("Trying Clairvoyant", kind == CollectiveKind::Reduce ? 0 : 0.5);
            // A short vector has no segments to speak of.
            settings.push_back({AlgorithmEdit{{.kind = kind, .from = 8 << 10}, {std::string(kClairvoyant)}}});
            const Duration time = timeIfItFits(settings);
            if (time >= best)
                settings.pop_back();
            best = std::min(best, time);
        }
        advice_.clairvoyantSpeedup = ifClearlyBetter(best);
    }

    Duration timeIfItFits(std::span<const MpiSetting> settings) try {
        return run_.timeOf(machine_, settings);
    } catch (const InputError&) {
        return advice_.before;
    }

    void warnOfMachine() {
        const auto isKnown = [&](ParameterId id) { return isGiven(study_, advice_.scenario, id); };
        if (!isKnown(NetworkLatency) && !isKnown(NodeLatency))
            warn(fmt::format("The machine is not calibrated: its links are {}. Measure it with probe, and give that as "
                             "the baseline.",
                             workload_.isRecorded() ? "fitted to this trace" : "assumed"));
        if (advice_.library == MpiLibrary::Mpich && !mpichRelativeOf(workload_.mpi))
            warn("MPICH takes one algorithm for all sizes, and its eager limit depends on its build, so that is not "
                 "tuned.");
        else if (advice_.library == MpiLibrary::OpenMpi && !knowsEagerLimit())
            warn("The eager limit is not tuned, since its present value is not known. A probe measures it.");
        if (std::ranges::all_of(advice_.settings, [](const MpiSetting& setting) { return setting.rule.has_value(); }))
            return;
        warn("Messages that turn eager are timed by extending the measured eager sizes. Probe again with the settings "
             "to confirm that.");
        if (eagerTransports(advice_.eagerLimit).size() > 1)
            warn("The present eager limit is not Open MPI's default for shared memory or TCP, so check that it was "
                 "measured and not assumed. The new one is set for those of the two that it raises, and has no "
                 "effect under UCX or libfabric.");
    }

    void warnOfCalls() {
        if (familyOf(libraryOf(workload_.mpi)) != advice_.library && advice_.obstacle.empty())
            warn(fmt::format("The gain is over the defaults of {}, {}.", titleOf(advice_.library),
                             workload_.mpi.library.empty()
                                 ? "though the input does not name its library"
                                 : "though the trace is of " + excerpt(workload_.mpi.library)));
        if (workload_.mpi.needsOrder)
            warn("The run has a reduction whose operation does not commute, so reductions keep their algorithms.");
        std::set<std::string> untuned;
        for (const Collective& call : workload_.collectives)
            if (call.form == CallForm::Varying || call.form >= CallForm::NonBlocking ||
                call.kind >= CollectiveKind::Scan)
                untuned.insert(nameOf(call.kind, call.form));
        for (const CallClass& own : classes_)
            if (!timer_.timeOf(own.shape, rulesOf(advice_.library, {}).front().choice, machine_))
                untuned.insert(describeCalls({own.selection.kind, own.selection.form, {}, own.selection.ranks}));
        if (!untuned.empty())
            warn(fmt::format("These keep their algorithms, as no rule fits them or they are too large to try: {}.",
                             fmt::join(untuned, ", ")));
    }

    void warnOfProfile() {
        warn("This is an estimate from a profile. It takes each call site at its mean size and on all ranks, and "
             "cannot show a change in waiting.");
        if (workload_.allRanks() > 2 && !isGiven(study_, advice_.scenario, NodeRanks))
            warn("Each rank is taken to have a node of its own. If not, give node.ranks: it changes the advice.");
        std::set<std::uint32_t> varying;
        std::set<std::uint32_t> quicker;
        for (const ProfiledCalls& calls : workload_.profile->calls) {
            const auto shape = shapeOf(calls, workload_.allRanks());
            if ((shape || isStandardSend(calls.function)) && std::bit_floor(calls.least) != std::bit_floor(calls.most))
                varying.insert(calls.site);
            const auto one =
                shape ? timer_.timeOf(*shape, rulesOf(advice_.library, {}).front().choice, machine_) : std::nullopt;
            if (one && calls.time < static_cast<double>(calls.count) * *one)
                quicker.insert(calls.site);
        }
        if (!varying.empty())
            warn(
                fmt::format("The sizes vary widely at {}, such as site {}, so a setting may not reach all their calls.",
                            counted(varying.size(), "call site"), *varying.begin()));
        if (!quicker.empty())
            warn(fmt::format(
                "The calls took less time than the model's at {}, such as site {}. Their savings are scaled down.",
                counted(quicker.size(), "call site"), *quicker.begin()));
    }

    void makeScenario() {
        Scenario& scenario = advice_.scenario;
        scenario.name = "Tuned";
        scenario.against.reset();
        scenario.edits.algorithms = rulesOf(advice_.library, advice_.settings);
        for (const MpiSetting& setting : advice_.settings) {
            if (setting.rule)
                continue;
            const auto limit = static_cast<double>(setting.eagerLimit);
            scenario.machine.set({NetworkEagerLimit, {limit}});
            // The baseline's ranges follow by themselves.
            const Machine raised = machine_.with(NetworkEagerLimit, limit);
            for (auto& [parameter, ranges] : scenario.machine.ranges)
                ranges = raised.rangesOf(parameter);
        }
    }

    const Study& study_;
    const Workload& workload_;
    const TuningOptions& options_;
    const Job& job_;
    Machine machine_;
    std::vector<CallClass> classes_;
    CallTimer timer_;
    TuningAdvice advice_;
    WholeRun run_;
};

} // namespace

std::string MpiSetting::subject() const {
    return rule ? describeCalls(rule->calls) : "eager limit";
}

std::string MpiSetting::after() const {
    if (!rule)
        return formatBytes(eagerLimit);
    return rule->choice.name + (rule->choice.segment > 0 ? ", segments of " + formatBytes(rule->choice.segment) : "");
}

std::string TuningAdvice::summary() const {
    if (!obstacle.empty())
        return fmt::format("No advice can be given: {}.", obstacle);
    if (settings.empty())
        return fmt::format("Keep the defaults of {}: no setting saves {:.1f}% of the run{}.", titleOf(library),
                           100 * leastGain, leastGain > kLeastGain ? ", which is the model's error" : "");
    return fmt::format("{} of {} make{} the run {}× as fast.", counted(settings.size(), "setting"), titleOf(library),
                       settings.size() == 1 ? "s" : "", formatNumber(speedup()));
}

TuningAdvice tuneMpi(const Study& study, const Scenario& scenario, const TuningOptions& options, const Job& job) {
    const Workload& workload = study.workload();
    if (!workload.profile && workload.collectives.empty() &&
        std::ranges::count(workload.operations, OperationKind::Send, &Operation::kind) == 0)
        throw InputError(
            fmt::format("{}: has no MPI calls to tune. Give an MPI trace or a report of mpiP.", workload.source));
    return Tuner(study, scenario, options, job).advise();
}

} // namespace headroom
