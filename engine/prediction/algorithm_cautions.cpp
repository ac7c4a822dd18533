#include "engine/prediction/cautions.h"

#include "engine/prediction/algorithm_edits.h"
#include "engine/simulation/algorithm_chooser.h"
#include "engine/workload/played_calls.h"

#include <fmt/format.h>

namespace headroom {
namespace {

std::string_view whyNothingIsSelected(const Workload& workload) {
    if (workload.profile)
        return "A profile keeps its time in MPI. Give it to tune.";
    return workload.hasStreams() && workload.collectives.empty() && !workload.played
               ? "GPU collectives with no known group have no algorithm until the trace is given a number of ranks."
               : "The run has no such call.";
}

} // namespace

Bytes largestSizeOf(const Workload& workload, const Collective& collective) {
    Bytes size = 0;
    for (const OperationId member : collective.members)
        size = std::max(size, workload.operations[member].bytes());
    return size;
}

/// A non-blocking one's time lies in the call that completes it too.
void addAlgorithmCautions(const Study& study, const Scenario& scenario, std::vector<std::string>& cautions) {
    const std::vector<AlgorithmEdit>& edits = scenario.edits.algorithms;
    if (edits.empty())
        return;
    const Workload& workload = study.workload();
    const Machine machine = study.machineFor(scenario);
    AlgorithmChooser chooser = chooserUnder(edits, workload, study.baseline(), machine);
    const bool knowsLibrary = CollectiveRules(workload, machine).library != MpiLibrary::Generic;
    std::vector<bool> selects(edits.size());
    const AlgorithmEdit* tooShort = nullptr;
    std::map<const AlgorithmEdit*, std::string_view> fallbacks;
    for (const Collective& call : workload.collectives) {
        const AlgorithmChooser::Chosen chosen = chooser.choose(call);
        const Bytes size = largestSizeOf(workload, call);
        if (chosen.edit != nullptr && chosen.fellBack)
            fallbacks[chosen.edit] = chosen.method->name;
        else if (chosen.edit != nullptr && !knowsLibrary &&
                 fallbackFrom(MpiLibrary::OpenMpi, *chosen.method, chosen.call) != nullptr)
            tooShort = chosen.edit;
        for (std::size_t index = 0; index < edits.size(); ++index)
            selects[index] = selects[index] || edits[index].calls.holds(call, size);
    }
    for (const auto& [edit, instead] : fallbacks)
        cautions.push_back(fmt::format("Under {}, the library runs {} for vectors that are too short to cut.",
                                       textOf(*edit), instead));
    if (tooShort != nullptr)
        cautions.push_back(fmt::format("{} cuts vectors that have fewer elements than there are ranks. An MPI library "
                                       "would run another algorithm for those: give it as collective.library.",
                                       textOf(*tooShort)));
    if (const auto& played = workload.played)
        for (const Collective& call : played->run.collectives)
            for (std::size_t index = 0; index < edits.size(); ++index)
                selects[index] = selects[index] || edits[index].calls.holds(call, largestSizeOf(played->run, call));
    bool isClairvoyant = false;
    for (std::size_t index = 0; const AlgorithmEdit& edit : edits) {
        if (!selects[index++])
            cautions.push_back(fmt::format("{} has no effect. {}", textOf(edit), whyNothingIsSelected(workload)));
        if (const std::string* refusal = chooser.refusalOf(edit))
            cautions.push_back(
                fmt::format("Some calls keep their algorithm in spite of {}. {}", textOf(edit), *refusal));
        isClairvoyant |= edit.choice.name == kClairvoyant && chooser.hasApplied(edit);
    }
    if (isClairvoyant)
        cautions.push_back(
            fmt::format("Clairvoyant is in no MPI library: this is what could be gained, with no time for "
                        "planning.{}",
                        machine == study.baseline() ? "" : " It is planned for the baseline's machine."));
}

} // namespace headroom
