#include "engine/prediction/scenario.h"

#include "engine/machine/gpus.h"

#include <fmt/format.h>

#include <algorithm>

namespace headroom {

std::vector<ParameterId> changedParameters(const Machine& machine, const Machine& baseline) {
    // Every link's ranges move along with the eager limit, which is one change.
    const bool movesRanges = machine[ParameterId::NetworkEagerLimit] != baseline[ParameterId::NetworkEagerLimit];
    std::vector<ParameterId> changed;
    for (const Parameter& parameter : parameters())
        if (machine[parameter.id] != baseline[parameter.id] ||
            (parameter.id == ParameterId::CollectiveLibrary &&
             !std::ranges::equal(machine.measuredCalls(), baseline.measuredCalls())) ||
            (fileChoiceOf(parameter) &&
             describeValue(machine, parameter.id) != describeValue(baseline, parameter.id)) ||
            (!movesRanges && machine.rangesOf(parameter.id) != baseline.rangesOf(parameter.id)))
            changed.push_back(parameter.id);
    return changed;
}

std::vector<std::string> describeChanges(const Scenario& scenario, const Machine& baseline) {
    std::vector<std::string> changes;
    const Machine machine = scenario.machine.applyTo(baseline);
    const Preset* gpu = builtInGpuOf(scenario.machine);
    // A GPU's name stands for its number formats.
    const auto goesWithoutSaying = [&](ParameterId id) {
        return gpu != nullptr && describe(id).isArithmeticFactor() && gpu->changes.find(id) == Amount{machine[id]};
    };
    for (const ParameterId id : changedParameters(machine, baseline))
        if (!goesWithoutSaying(id))
            changes.push_back(
                fmt::format("{} {} → {}", describe(id).name, describeValue(baseline, id), describeValue(machine, id)));
    std::ranges::move(describeEdits(scenario.edits), std::back_inserter(changes));
    return changes;
}

std::vector<std::string> describeEdits(const Edits& edits) {
    std::vector<std::string> changes;
    if (const auto& table = edits.loops.table)
        changes.push_back(
            fmt::format("the loops of {} may move", std::filesystem::path(table->source).filename().string()));
    forEachEditKind([&](const auto& kind) {
        for (const auto& edit : edits.*kind.list)
            changes.push_back(describe(edit));
    });
    return changes;
}

} // namespace headroom
