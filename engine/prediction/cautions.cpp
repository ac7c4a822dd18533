#include "engine/prediction/cautions.h"

#include "engine/prediction/network_effects.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace headroom {
namespace {

constexpr double kLargeModelError = 0.1;
constexpr double kSmallModelledShare = 0.8;
/// Of the CPU's time per byte.
constexpr double kNegligibleWire = 0.2;

/// Changes with one reason share a sentence. A machine file may hold more than a workload uses, as long as some acts.
void addIdleChanges(const Study& study, const Scenario& scenario, std::vector<std::string>& cautions) {
    const Machine machine = study.machineFor(scenario);
    std::map<std::string, std::vector<std::string_view>> idleByReason;
    bool anyActs = false;
    for (const auto& [id, amount] : scenario.machine.settings) {
        const Parameter& parameter = describe(id);
        const double before = study.baseline()[id];
        if (amount.relative && (before == 0 || std::isinf(before)))
            cautions.push_back(fmt::format("{} is {} in the baseline, so a factor leaves it there.", parameter.name,
                                           formatValue(before, parameter.unit)));
        else if (const auto reason = study.whyNoEffect(id, machine, scenario.edits); !reason)
            anyActs = true;
        else if (machine[id] != before)
            idleByReason[*reason].push_back(parameter.name);
    }
    if (anyActs && !scenario.machine.preset.empty())
        return;
    for (const auto& [reason, names] : idleByReason)
        cautions.push_back(
            fmt::format("{} {} no effect. {}", fmt::join(names, ", "), names.size() == 1 ? "has" : "have", reason));
}

/// Values for a link that no message takes leave the other link to the fit, whose small error would seem to confirm
/// them.
void addIdleBaseline(const Study& study, std::vector<std::string>& cautions) {
    using enum ParameterId;
    const auto gives = [&](ParameterId id) { return study.setup().base.find(id).has_value(); };
    const bool givesNode = gives(NodeLatency) || gives(NodeBandwidth);
    if (!study.window() || givesNode == (gives(NetworkLatency) || gives(NetworkBandwidth)))
        return;
    if (const auto reason = study.whyNoEffect(givesNode ? NodeLatency : NetworkLatency, study.baseline()))
        cautions.push_back(fmt::format("The {}.* values given for the baseline are not used in it. {}",
                                       givesNode ? "node" : "network", *reason));
}

void addHiddenWire(const Study& study, const Scenario& scenario, std::vector<std::string>& cautions) {
    using enum ParameterId;
    const Machine& baseline = study.baseline();
    if (scenario.machine.find(NetworkBandwidth) && !scenario.machine.find(NetworkByteOverhead) &&
        1 / baseline[NetworkBandwidth] < kNegligibleWire * baseline[NetworkByteOverhead])
        cautions.emplace_back("In the baseline the CPUs copy the bytes, which hides the wire: its bandwidth is not "
                              "known, and hardly matters. For quicker transfers, lower network.byte_overhead.");
}

} // namespace

std::vector<std::string> cautionsFor(const Study& study, const Scenario& scenario, const Run* predicted) {
    std::vector<std::string> cautions;
    const Run& baseline = study.baselineRun();
    if (baseline.deadlock)
        cautions.push_back("The baseline never finishes, so there is no speedup. " + *baseline.deadlock);
    if (const auto error = study.modelError(); error && std::abs(*error) > kLargeModelError)
        cautions.push_back(fmt::format("The baseline is {:.0f}% {} than the recording. Take the speedup as a rough "
                                       "guide.",
                                       100 * std::abs(*error), *error > 0 ? "longer" : "shorter"));
    if (baseline.modelledShare() < kSmallModelledShare &&
        baseline.scaledBlindly > baseline.criticalPath[Activity::Unmodelled])
        cautions.push_back(fmt::format("{:.0f}% of the baseline's critical path is in GPU collectives whose size or "
                                       "other ranks the trace lacks. Their time is only scaled.",
                                       100 * baseline.scaledBlindly / baseline.time));
    else if (baseline.modelledShare() < kSmallModelledShare)
        cautions.push_back(fmt::format(
            "{:.0f}% of the baseline's critical path is unmodelled, and takes its recorded time on every machine.",
            100 * (1 - baseline.modelledShare())));
    else if (predicted != nullptr && !predicted->deadlock &&
             predicted->criticalPath[Activity::Unmodelled] > (1 - kSmallModelledShare) * predicted->time)
        cautions.push_back(fmt::format("{:.0f}% of the predicted critical path is unmodelled, and caps the speedup.",
                                       100 * predicted->criticalPath[Activity::Unmodelled] / predicted->time));
    addIdleBaseline(study, cautions);
    addHiddenWire(study, scenario, cautions);
    addDeviceCautions(study, scenario, cautions);
    addProgramCautions(study, scenario, predicted, cautions);
    addLoopCautions(study, scenario, cautions);
    addAlgorithmCautions(study, scenario, cautions);
    addNetworkCautions(study, scenario, cautions);
    addIdleChanges(study, scenario, cautions);
    return cautions;
}

} // namespace headroom
