#include "engine/analyses/study_options.h"

#include "engine/import/formats.h"
#include "engine/import/loops/table_reader.h"
#include "engine/prediction/algorithm_edits.h"
#include "engine/prediction/memory_fit.h"
#include "engine/prediction/node_use.h"
#include "engine/prediction/rank_counts.h"
#include "engine/project/input_files.h"
#include "engine/project/reference_choice.h"
#include "engine/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace headroom {
namespace {

std::vector<Preset> loadMachines(const std::vector<std::string>& names, Project& project) {
    std::vector<Preset> machines;
    for (const std::string& name : names)
        if (!name.empty())
            project.keepIntervalsOf(machines.emplace_back(loadPreset(name)));
    return machines;
}

/// Later machines and values are laid over earlier ones, so that a GPU, a host link and a network can be combined.
MachineChanges readChanges(std::span<const Preset> machines, const std::vector<std::string>& values,
                           std::vector<AlgorithmEdit>& algorithms) {
    MachineChanges changes;
    for (const Preset& machine : machines) {
        MachineChanges own = machine.changes;
        if (!changes.preset.empty())
            own.preset = changes.preset + " + " + own.preset;
        changes.merge(own);
    }
    for (const std::string& value : values) {
        if (isAlgorithmSetting(value))
            setAlgorithm(algorithms, parseAlgorithmEdit(value));
        else
            changes.read(value);
    }
    return changes;
}

void applyScaling(const Settings& given, StudySetup& setup) {
    // First, so that a pattern keeps the problem of its own ranks.
    if (given.has(kScalingOption.name))
        setScaling(setup, parseScaling(given.text(kScalingOption.name)));
    if (const std::optional<Rank> ranks = given.count(kScaleOption.name, 0, kMaxRanks))
        setRanks(setup, *ranks);
    for (const std::string& law : given.list(kLawOption.name)) {
        const std::size_t equals = law.find('=');
        if (equals == std::string::npos)
            throw UsageError(fmt::format(R"(--law is "{}". Write NAME=FORMULA, as in compute1=2s/P.)", excerpt(law)));
        setLaw(setup, law.substr(0, equals), law.substr(equals + 1));
    }
    for (const std::string& trace : given.list(kFurtherTraceOption.name))
        addFurtherTrace(setup, readFurtherTrace(trace));
}

void applyToSetup(const Settings& given, Project& project) {
    StudySetup& setup = project.setup;
    const MachineChanges base =
        readChanges(loadMachines(given.list("base-machine"), project), given.list("base"), setup.algorithms);
    if (!base.settings.empty())
        setup.base.merge(base);
    applyScaling(given, setup);
    if (!base.settings.empty() || given.has("base"))
        setup.fitted.reset();
    if (given.has("window"))
        setup.window = parseTimeRange(given.text("window"), "--window");
}

std::size_t findScenario(const Project& project, const std::string& name) {
    std::vector<std::string_view> names;
    for (const Scenario& scenario : project.scenarios)
        names.emplace_back(scenario.name);
    auto found = std::ranges::find(names, name);
    if (found == names.end())
        found = std::ranges::find(names, lowerCase(name), lowerCase);
    if (found == names.end())
        throw UsageError(
            fmt::format(R"(There is no scenario "{}". Did you mean "{}"?)", name, nearestName(name, names)));
    return found - names.begin();
}

/// A scenario that has the name already is replaced.
void copyActiveScenario(Project& project, const std::string& name) {
    Scenario copy = project.active();
    copy.name = name;
    project.activeScenario = std::ranges::find(project.scenarios, name, &Scenario::name) - project.scenarios.begin();
    project.scenarios.resize(std::max(project.scenarios.size(), project.activeScenario + 1));
    project.active() = copy;
}

void applyEdits(const Settings& given, Edits& edits) {
    forEachEditKind([&](const auto& kind) {
        for (const std::string& text : given.list(kind.name))
            addEdit(edits, kind.name, text);
    });
}

void attachLoopTable(Document& document, const std::filesystem::path& file) {
    ImportReport report;
    document.project.active().edits.loops.table = std::make_shared<const LoopTable>(readLoopTable(file, report));
    for (const Note& note : report.notes)
        if (note.severity == Severity::Warning)
            document.warnings.push_back(note.describe());
}

void fitMemoryFrom(const std::filesystem::path& trace, Document& document) {
    StudySetup& setup = document.project.setup;
    const MemoryFit fit = fitMemoryShare(*document.workload, readWorkload(trace), setup);
    setup.base.merge(fit.values);
    setup.fitted.reset();
    if (fit.isDoubtful)
        document.warnings.push_back(fit.finding);
}

} // namespace

std::vector<Option> machineOptions() {
    std::vector options{
        Option{"base-machine", "PRESET|FILE", "What the trace was recorded on; the default is fitted"}.repeated(),
        Option{"base", "NAME=VALUE", "One value of that machine"}.repeated(),
        Option{"memory-from", "TRACE", "Fit cpu.memory_share to a recording with another number of ranks to a node"},
        Option{"machine", "PRESET|FILE", "The what-if, as changes to the baseline; repeat it to combine"}.repeated(),
        Option{"set", "NAME=VALUE",
               "One value of it, such as network.latency=2us, cpu.speed=2x or collective.allreduce=ring"}
            .repeated()};
    forEachEditKind([&](const auto& kind) {
        if (!kind.form.empty())
            options.push_back(Option{kind.name, kind.form, kind.help}.repeated());
    });
    options.insert(options.end(),
                   {{"loops", "TABLE", "Attach a loop table, whose loops then move to the devices where they pay"},
                    {"window", "FROM:TO", "The part of a recording to study, such as 10ms:25ms"},
                    {"scenario", "NAME", "A scenario of a project; the default is the active one"},
                    kProgramOption,
                    kTraceOption});
    return options;
}

void applyReferenceOption(const Settings& given, Project& project) {
    const std::string name = given.text(kReferenceOption.name);
    const auto isNamed = [&](std::string_view other) { return lowerCase(other) == lowerCase(name); };
    if (name.empty())
        return;
    if (std::ranges::none_of(project.scenarios, isNamed, &Scenario::name)) {
        if (isNamed("baseline"))
            return setReference(project, "");
        if (std::error_code ignored; project.scenarios.size() == 1 || std::filesystem::exists(name, ignored) ||
                                     std::ranges::any_of(allPresets(), isNamed, &Preset::name))
            return setReference(project, loadPreset(name));
    }
    setReference(project, project.scenarios[findScenario(project, name)].name);
}

FurtherTrace readFurtherTrace(const std::filesystem::path& input, const Job& job) {
    auto workload = std::make_shared<const Workload>(readWorkload(input, job));
    return {absoluteInput(input), std::move(workload)};
}

void applyStudyOptions(const Settings& given, Document& document) {
    Project& project = document.project;
    applyToSetup(given, project);
    if (given.has("memory-from"))
        fitMemoryFrom(given.text("memory-from"), document);
    if (given.has("scenario"))
        project.activeScenario = findScenario(project, given.text("scenario"));
    if (given.has("keep"))
        copyActiveScenario(project, given.text("keep"));
    Scenario& scenario = project.active();
    const std::vector<Preset> machines = loadMachines(given.list("machine"), project);
    scenario.machine.merge(readChanges(machines, given.list("set"), scenario.edits.algorithms));
    applyEdits(given, scenario.edits);
    if (given.has(kAgainstOption.name))
        scenario.against = {given.text(kAgainstOption.name)};
    if (given.has(kAgainstOption.name) && given.has(kAgainstWindowOption.name))
        scenario.against->window = parseTimeRange(given.text(kAgainstWindowOption.name), "--against-window");
    if (given.has("loops"))
        attachLoopTable(document, given.text("loops"));
    const std::optional<Amount> ranks = scenario.machine.find(ParameterId::NodeRanks);
    if (document.workload)
        giveDevicesOfNode(scenario, machines, *document.workload, project.setup.base);
    // The user may ask for more ranks than there are GPUs.
    const auto setsRanks = [](const std::string& value) { return lowerCase(value).starts_with("node.ranks"); };
    if (ranks && std::ranges::any_of(given.list("set"), setsRanks))
        scenario.machine.set({ParameterId::NodeRanks, *ranks});
}

} // namespace headroom
