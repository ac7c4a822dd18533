#include "engine/prediction/sensitivity.h"

#include "engine/prediction/change_trials.h"
#include "engine/prediction/network_effects.h"
#include "engine/prediction/share_levers.h"
#include "engine/simulation/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace headroom {
namespace {

/// Each point is a simulation, so a large workload gets half as many.
constexpr std::size_t kLargeWorkload = 200'000;

struct Improvement {
    double doubled = 0;
    double ideal = 0;
};

/// None for the ranks per node or a topology, where no value is plainly better.
std::optional<Improvement> improvementOf(ParameterId parameter, const Machine& machine) {
    const double value = machine[parameter];
    if (parameter == ParameterId::NetworkTaper && value > 1)
        return Improvement{std::max(value / 2, 1.0), 1};
    if (parameter == ParameterId::NodeRanks || parameter == ParameterId::CollectiveLibrary ||
        (shapesNetwork(parameter) && describe(parameter).effect == Effect::Structure))
        return std::nullopt;
    // The first choice of each is the best.
    if (!choicesOf(describe(parameter).unit).empty())
        return Improvement{0, 0};
    if (parameter == ParameterId::NodeNics) {
        const double onePerRank = std::max(value, machine[ParameterId::NodeRanks]);
        return Improvement{std::min(2 * value, onePerRank), onePerRank};
    }
    if (describe(parameter).effect == Effect::Cost)
        return Improvement{value / 2, 0};
    if (describe(parameter).effect == Effect::Fraction)
        return Improvement{parameter == ParameterId::TransferHidden ? (1 + value) / 2 : std::min(2 * value, 1.0), 1};
    return Improvement{2 * value, std::numeric_limits<double>::infinity()};
}

/// Balancing all work says nothing new where one named region gains as much.
void dropNeedlessBalance(std::vector<Sensitivity>& sensitivities) {
    constexpr double kClearlyMore = 1.02;
    double byOne = 0;
    for (const Sensitivity& each : sensitivities)
        if (each.change.kind == "balance" && each.change.text != kWholeProgram)
            byOne = std::max(byOne, each.doubled);
    std::erase_if(sensitivities, [&](const Sensitivity& each) {
        return each.change.kind == "balance" && each.change.text == kWholeProgram &&
               each.doubled < kClearlyMore * byOne;
    });
}

std::string describeGpuBottleneck(const Run& run) {
    struct Part {
        Duration time;
        std::string_view limits;
        std::string_view name;
    };
    const TimeSplit& path = run.criticalPath;
    std::array<Part, 5> parts{
        {{path[Activity::Kernel], "Kernels limit this run: they are", "kernels"},
         {path[Activity::Compute], "The host limits this run: its work is", "the host's work"},
         {path.communication(), "Communication limits this run: it is", "communication"},
         {path[Activity::Copy], "Copies limit this run: they are", "copies"},
         {path[Activity::Launch], "Launches limit this run: their latency is", "launch latency"}}};
    std::ranges::stable_sort(parts, std::greater{}, &Part::time);
    std::string sentence =
        fmt::format("{} {:.0f}% of the critical path", parts[0].limits, 100 * parts[0].time / run.time);
    if (parts[1].time >= 0.1 * run.time)
        sentence += fmt::format(", and {} {:.0f}%", parts[1].name, 100 * parts[1].time / run.time);
    return sentence + ".";
}

/// An overlap is suggested by half. At best, all of the compute goes beside the calls.
Edits withWholeOverlaps(Edits suggested, const Edits& own) {
    for (OverlapEdit& overlap : suggested.overlaps)
        if (std::ranges::count(own.overlaps, overlap) == 0)
            overlap.share = 1;
    return suggested;
}

} // namespace

std::vector<ParameterId> actingParameters(const Study& study, const Machine& machine, const Edits& edits) {
    std::vector<ParameterId> acting;
    for (const bool advanced : {false, true})
        for (const Parameter& parameter : parameters())
            if (parameter.advanced == advanced && isWorthACurve(parameter.id, machine) &&
                !study.whyNoEffect(parameter.id, machine, edits))
                acting.push_back(parameter.id);
    return acting;
}

std::vector<double> curveValues(const Study& study, const Machine& machine, ParameterId parameter) {
    const auto [low, high] = sliderRange(describe(parameter), study.baseline()[parameter], machine[parameter]);
    const int steps = study.workload().operations.size() > kLargeWorkload ? 8 : 16;
    std::vector<double> values(choicesOf(describe(parameter).unit).size());
    std::iota(values.begin(), values.end(), 0);
    if (!values.empty())
        return values;
    if (machine[parameter] >= low && machine[parameter] <= high)
        values.push_back(machine[parameter]);
    for (int step = 0; step <= steps; ++step) {
        const double along = static_cast<double>(step) / steps;
        const double wanted = low == 0 ? high * along : std::min(low * std::pow(high / low, along), high);
        const double value = machine.with(parameter, wanted)[parameter];
        if (std::ranges::none_of(values, [&](double known) { return std::abs(known - value) <= 1e-9 * value; }))
            values.push_back(value);
    }
    std::ranges::sort(values);
    return values;
}

Curve exactCurve(const Study& study, const Plan& plan, const Machine& machine, ParameterId parameter, const Job& job,
                 unsigned threads) {
    std::vector<Machine> machines;
    for (const double value : curveValues(study, machine, parameter))
        machines.push_back(machine.with(parameter, value));
    const auto times = simulateWhereTheyFit(plan, machines, job, threads);
    Curve curve{parameter};
    for (std::size_t index = 0; index < machines.size(); ++index)
        curve.points.push_back(
            {machines[index][parameter], times[index] ? study.speedupOf(*times[index]) : std::nullopt});
    return curve;
}

std::vector<Curve> exactCurves(const Study& study, const Scenario& scenario, const Job& job) {
    const Machine machine = study.machineFor(scenario);
    const auto plan = study.planFor(scenario.edits, job);
    const std::vector<ParameterId> acting = actingParameters(study, machine, scenario.edits);
    std::vector<Curve> curves;
    for (const ParameterId parameter : acting) {
        job.report("Simulating", static_cast<double>(curves.size()) / static_cast<double>(acting.size()));
        curves.push_back(exactCurve(study, *plan, machine, parameter, job.quiet()));
    }
    std::ranges::sort(curves, {}, &Curve::parameter);
    return curves;
}

std::vector<Sensitivity> rankSensitivities(const Study& study, const Scenario& scenario, const Job& job,
                                           unsigned threads) {
    const Machine machine = study.machineFor(scenario);
    const auto plan = study.planFor(scenario.edits, job);
    std::vector<Sensitivity> sensitivities;
    std::vector<Machine> machines{machine};
    for (const ParameterId parameter : actingParameters(study, machine, scenario.edits)) {
        const std::optional<Improvement> better = improvementOf(parameter, machine);
        const bool isAllEager =
            parameter == ParameterId::NetworkEagerLimit && machine[parameter] >= plan->contents.allEagerLimit;
        if (!better || machine[parameter] == better->ideal || isAllEager)
            continue;
        sensitivities.push_back({parameter});
        machines.push_back(machine.with(parameter, better->doubled));
        machines.push_back(machine.with(parameter, better->ideal));
    }

    const auto times = simulateWhereTheyFit(*plan, machines, job, threads);
    if (!times[0])
        return {};
    const auto gain = [&](std::size_t index) {
        return times[index] && times[index]->count() > 0 ? std::optional(*times[0] / *times[index]) : std::nullopt;
    };
    for (std::size_t index = 0; index < sensitivities.size(); ++index) {
        sensitivities[index].doubled = gain(2 * index + 1).value_or(1);
        sensitivities[index].ideal = gain(2 * index + 2);
    }
    for (const ProgramLever& lever : programLevers(study, scenario)) {
        Edits edits = scenario.edits;
        addEdit(edits, lever.kind, lever.text);
        if (edits == scenario.edits)
            continue;
        const std::optional<Duration> time = timeOfTrial(study, *plan, edits, lever.kind, machine, job);
        const bool isGuess = shareChangesIn(edits) != shareChangesIn(scenario.edits);
        if (!time || time->count() <= 0 || (isGuess && *times[0] / *time < kLeastGainOfChange))
            continue;
        std::optional<Duration> best = time;
        if (const Edits whole = withWholeOverlaps(edits, scenario.edits); whole != edits)
            best = timeOfTrial(study, *plan, whole, lever.kind, machine, job);
        sensitivities.push_back(
            {std::nullopt, lever, *times[0] / *time, *times[0] / std::min(*time, best.value_or(*time))});
    }
    dropNeedlessBalance(sensitivities);
    std::ranges::stable_sort(sensitivities, std::greater{}, &Sensitivity::doubled);
    return sensitivities;
}

std::string describeBottleneck(const Run& run) {
    if (run.deadlock)
        return "This run never finishes.";
    if (run.time.count() == 0)
        return "This run takes no time.";
    const auto percent = [&](Duration part) { return fmt::format("{:.0f}%", 100 * (part / run.time)); };
    const TimeSplit& path = run.criticalPath;
    const Duration compute = path[Activity::Compute];
    if (const Duration kept = path[Activity::Unmodelled];
        kept > std::max({compute, path.communication(), path.device()})) {
        // The path counts waiting for missing GPUs as unmodelled, and the lanes show it as waiting.
        const Duration inLanes = run.busy[Activity::Unmodelled] * static_cast<double>(run.rankEnds.size());
        const bool waits = 2 * inLanes < kept && 2 * run.busy[Activity::CollectiveWaiting] > kept;
        return fmt::format("{} {} of the critical path, and no slider moves it.",
                           waits ? "Unmodelled time, mostly waiting for ranks that the trace lacks, is"
                                 : "Time that the trace does not explain is",
                           percent(kept));
    }
    if (path.device().count() > 0 || run.busy.device().count() > 0)
        return describeGpuBottleneck(run);
    if (path.communication() > compute) {
        const bool collectives = path[Activity::Collective] > path[Activity::Message];
        return fmt::format("Communication limits this run: it is {} of the critical path, mostly {}.",
                           percent(path.communication()), collectives ? "collectives" : "point-to-point messages");
    }
    std::string sentence = fmt::format("Compute limits this run: it is {} of the critical path", percent(compute));
    if (path.communication() >= 0.1 * run.time)
        sentence += fmt::format(", and communication {}", percent(path.communication()));
    if (run.split.waiting() >= 0.1 * run.time)
        sentence += fmt::format("; {} wait for each other {} of the time",
                                run.rankEnds.size() > 1 ? "ranks" : "threads", percent(run.split.waiting()));
    return sentence + ".";
}

} // namespace headroom
