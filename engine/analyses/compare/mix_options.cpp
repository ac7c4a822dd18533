#include "engine/analyses/compare/mix_options.h"

#include "engine/analyses/compare/matrix.h"
#include "engine/analyses/study_options.h"
#include "engine/prediction/rank_counts.h"
#include "engine/project/programs.h"
#include "engine/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace headroom {
namespace {

/// Calls `take` with the two sides of each NAME=VALUE. The name may have an equals sign too.
void forEachPair(const Settings& given, std::string_view option,
                 const std::function<void(const std::string&, const std::string&, const std::string&)>& take) {
    for (const std::string& text : given.list(option)) {
        const std::size_t equals = text.rfind('=');
        if (equals == std::string::npos || equals == 0)
            throw UsageError(fmt::format(R"(--{} is "{}". Write NAME=VALUE.)", option, excerpt(text)));
        take(text.substr(0, equals), text.substr(equals + 1),
             fmt::format("--{} of {}", option, excerpt(text.substr(0, equals))));
    }
}

bool isSameProgram(const MixProgram& one, const MixProgram& other) {
    StudySetup setup = one.setup;
    setup.fitted = other.setup.fitted;
    return one.input.path == other.input.path && setup == other.setup &&
           one.scenarios[one.activeScenario].edits == other.scenarios[other.activeScenario].edits;
}

bool namesMachine(const std::string& input) try {
    loadPreset(input);
    return true;
} catch (const Error&) {
    return false;
}

Document openProgram(const std::string& input, const Job& job) try {
    return openDocument(input, {.purpose = Purpose::Study}, job);
} catch (const InputError&) {
    if (!namesMachine(input))
        throw;
    throw UsageError(
        fmt::format(R"("{0}" is a machine, not a program. Repeat --candidate before each: --candidate {0}.)", input));
}

/// One program of a mix that cannot be scaled does not hold back the others.
void leaveLoopsUnscaled(const Settings& given, Document& document) {
    if (!given.has(kScaleOption.name) || !document.workload->loops.table)
        return;
    setRanks(document.project.setup, 0);
    document.warnings.push_back(
        fmt::format("{} is a table of loops, so --ranks leaves it as it is.", document.workload->source));
}

std::vector<std::string> addInputs(Question& question) {
    Project& project = question.project();
    const std::vector<std::string> inputs = question.settings.list(kMixInputs.name);
    for (const std::string_view option : {"window", "loops"})
        if (inputs.size() > 1 && question.settings.has(option))
            throw UsageError(fmt::format("--{} is about one program. Save that one as a project with it, and give the "
                                         "project as an input.",
                                         option));
    std::vector<std::string> typed(project.mix.others.size() + 1);
    if (typed.size() == 1 && project.mix.candidates.empty() && !inputs.empty())
        typed.front() = inputs.front();
    if (!inputs.empty() && namesPattern(inputs.front()))
        project.mix.share.name = inputs.front();
    leaveLoopsUnscaled(question.settings, question.document);
    Settings shared = question.settings;
    for (const std::string_view own : {"scenario", "keep"})
        shared.set(own, "");
    for (const std::string& input : inputs | std::views::drop(1)) {
        Document document = openProgram(input, question.job);
        applyStudyOptions(shared, document);
        leaveLoopsUnscaled(shared, document);
        std::ranges::copy(document.warnings, std::back_inserter(question.document.warnings));
        project.keepIntervalsOf({.measured = document.project.allMeasured()});
        if (namesPattern(input))
            document.project.mix.share.name = input;
        const bool isAlone = document.project.mix.others.empty();
        for (MixProgram& program : hashedPrograms(std::move(document), question.job)) {
            if (std::ranges::any_of(programsOf(project),
                                    [&](const MixProgram& held) { return isSameProgram(held, program); }))
                continue;
            addProgram(project, std::move(program));
            typed.push_back(isAlone ? input : "");
        }
    }
    return typed;
}

void addCandidates(const Settings& given, Project& project) {
    std::vector<CandidateMachine> saved = project.mix.candidates;
    for (const std::string& text : given.list("candidate")) {
        CandidateMachine candidate = candidateOf(loadPreset(text));
        if (const auto same = std::ranges::find(saved, candidate.name, &CandidateMachine::name); same != saved.end()) {
            same->name.clear();
            replaceCandidate(project, same - saved.begin(), std::move(candidate));
        } else {
            addCandidate(project, std::move(candidate));
        }
    }
}

void changePrograms(Question& question, std::vector<std::string>& typed) {
    Project& project = question.project();
    std::vector<MixProgram> programs = hashedPrograms(question.document, question.job);
    std::size_t open = project.mix.place;
    const auto find = [&](const std::string& name) -> std::size_t {
        const auto same = std::ranges::find(typed, name);
        return same != typed.end() ? same - typed.begin() : findProgram(programs, name);
    };
    forEachPair(question.settings, "weight", [&](const auto& name, const auto& value, const auto& what) {
        programs[find(name)].share.weight = parseWeight(value, what);
    });
    forEachPair(question.settings, "memory", [&](const auto& name, const auto& value, const auto& what) {
        programs[find(name)].share.memory = parseQuantity(value, Unit::Size, what);
    });
    for (const std::string& name : question.settings.list("remove")) {
        if (lookUpCandidate(project.mix.candidates, name))
            continue;
        const std::size_t index = find(name);
        programs.erase(programs.begin() + static_cast<std::ptrdiff_t>(index));
        typed.erase(typed.begin() + static_cast<std::ptrdiff_t>(index));
        const std::size_t readable =
            std::ranges::find_if(programs, [](const MixProgram& each) { return each.workload.shared != nullptr; }) -
            programs.begin();
        if (readable == programs.size())
            throw UsageError(fmt::format(R"(Without "{}" the project would have no program to open.)", excerpt(name)));
        open = index == open ? readable : open - (index < open ? 1 : 0);
    }
    question.document.workload = setPrograms(project, std::move(programs), open);
}

void changeCandidates(const Settings& given, Project& project) {
    std::vector<CandidateMachine>& candidates = project.mix.candidates;
    for (const std::string& name : given.list("remove"))
        if (const std::optional<std::size_t> index = lookUpCandidate(candidates, name))
            removeCandidate(project, *index);
    for (const auto& [option, part] :
         {std::pair{"price", &NodeCost::price}, {"power", &NodeCost::power}, {"hour-price", &NodeCost::hourPrice}})
        forEachPair(given, option, [&, own = part](const auto& name, const auto& value, const auto& what) {
            candidates[findCandidate(candidates, name)].cost.*own =
                own == &NodeCost::power ? parsePower(value, what) : parsePrice(value, what);
        });
    if (given.has("reference"))
        setTerm(project, "reference", candidates[findCandidate(candidates, given.text("reference"))].name);
    if (candidates.empty())
        throw UsageError("There is no machine to compare. Give each with --candidate PRESET|FILE.");
}

} // namespace

std::vector<Option> mixOptions() {
    return {
        Option{"candidate", "PRESET|FILE", "A machine to compare, named by its title"}.repeated(),
        Option{"weight", "INPUT=W", "How often a program runs in one round of the mix; the default is 1"}.repeated(),
        {"reference", "NAME", "The candidate that speedups are over; the default is the first that runs the mix"},
        {"budget", "PRICE", "What may be spent on nodes, or none"},
        {"power-cap", "POWER", "What those nodes may draw, such as 40kW, or none"},
        Option{"price", "NAME=PRICE", "A candidate's price for a node, in place of its file's"}.repeated(),
        Option{"power", "NAME=POWER", "Likewise the power of a node"}.repeated(),
        Option{"hour-price", "NAME=PRICE", "Likewise the price of a node for an hour"}.repeated(),
        Option{"memory", "INPUT=SIZE", "The memory that each rank of a program needs"}.repeated(),
        Option{"rename", "NAME=NEW", "Give a candidate or a program another name"}.repeated(),
        Option{"remove", "NAME", "Take a candidate or a program out of a project"}.repeated()};
}

void applyTerms(const Settings& given, Document& document) {
    for (const std::string_view name : {"budget", "power-cap"})
        if (given.has(name))
            setTerm(document.project, name, given.text(name));
    termsOf(document.project);
}

void applyMixOptions(Question& question) {
    std::vector<std::string> typed = addInputs(question);
    addCandidates(question.settings, question.project());
    changePrograms(question, typed);
    changeCandidates(question.settings, question.project());
    forEachPair(question.settings, "rename", [&](const auto& name, const auto& value, const auto& /*what*/) {
        Project& project = question.project();
        if (const std::optional<std::size_t> candidate = lookUpCandidate(project.mix.candidates, name))
            renameCandidate(project, *candidate, value);
        else
            renameProgram(project, findProgram(programsOf(project), name), value);
    });
    if (std::ranges::all_of(programsOf(question.project()),
                            [](const MixProgram& each) { return each.share.weight == 0; }))
        throw UsageError("Every weight is 0, so there is no mix to compare.");
    question.settings.setList(kMixInputs.name, std::move(typed));
}

void keepBaselines(Project& project, const MixMatrix& matrix) {
    for (std::size_t index = 0; index < project.mix.others.size(); ++index)
        if (const auto& study = matrix.rows[index + (index < project.mix.place ? 0 : 1)].study)
            project.mix.others[index].setup = study->setup();
}

} // namespace headroom
