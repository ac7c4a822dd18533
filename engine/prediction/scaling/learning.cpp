#include "engine/prediction/scaling/description.h"
#include "engine/prediction/scaling/grafting.h"
#include "engine/prediction/scaling/grid_finder.h"
#include "engine/prediction/scaling/message_laws.h"
#include "engine/prediction/scaling/streams.h"
#include "engine/prediction/scaling/sweeps.h"
#include "engine/prediction/scaling/trace_checks.h"
#include "engine/prediction/scaling/work_laws.h"
#include "engine/support/text.h"
#include "engine/workload/scaling.h"
#include "engine/workload/window.h"

#include <fmt/format.h>

#include <numeric>

namespace headroom {
namespace scaling {
namespace {

constexpr std::string_view kGridLaw = "grid";

class Learner {
public:
    Learner(ScalingModel::Parts& model, const Job& job) : model_(model), notes_(model.description.notes), job_(job) {}

    void learn() {
        readScripts();
        model_.description.kind = findKind(scripts_, model_.setup.kind, notes_);
        job_.report("Finding the pattern", 0.4);
        findPattern();
        job_.report("Finding the pattern", 0.7);
        if (hasFarm_)
            addTaskLaw();
        std::ranges::for_each(scripts_, markLoops);
        findWorkLaws(scripts_, model_.description.kind, model_.laws);
        Script& script = model_.script = std::move(scripts_.back());
        model_.root = rootOf(script);
        model_.needsWorker = hasFarm_ || hasIdleRoot(script);
        model_.sendOrder = sendOrderOf(script);
        model_.imbalance = findImbalance(script);
        model_.farm = hasFarm_ ? readFarm(script) : std::nullopt;
        describePattern(model_);
        if (model_.farm)
            removeFarm(script);
        nameLaws();
        addNotes();
    }

private:
    /// From the fewest ranks. Of several traces on as many ranks, the first counts.
    void readScripts() {
        std::vector<std::pair<const Workload*, std::optional<TimeRange>>> traces{{model_.whole.get(), model_.window}};
        for (const FurtherTrace& trace : model_.setup.traces)
            if (trace.workload)
                traces.emplace_back(trace.workload.get(), std::nullopt);
        std::ranges::stable_sort(traces, std::greater(), [](const auto& trace) { return trace.first->ranks; });
        // A window in one trace has no counterpart in the others.
        if (model_.window && traces.size() > 1 && traces[0].first != model_.whole.get())
            throw UsageError(
                fmt::format("The window is in {}, but the larger {} is scaled. Study that one, or choose no window.",
                            model_.whole->source, traces[0].first->source));
        scripts_.reserve(traces.size());
        for (const auto& [whole, wanted] : traces) {
            job_.report("Finding the pattern", 0);
            if (!followsScalingLaws(*whole) && (whole->ranks > 1 || !whole->isRecorded()))
                throw InputError(fmt::format(
                    "{} is no recording of an MPI program, so it tells nothing of how one scales.", whole->source));
            const TimeRange window = *chooseWindow(*whole, wanted);
            Script script = readScript(std::make_shared<const Workload>(cutToWindow(*whole, window, job_)),
                                       window.length(), scripts_.empty() ? nullptr : scripts_.data());
            model_.description.recorded.insert(model_.description.recorded.begin(),
                                               {whole->source, whole->ranks, window.length()});
            if (!scripts_.empty())
                checkSameProgram(script, scripts_[0]);
            if (!scripts_.empty() && scripts_.back().size() == script.size())
                checkSameRun(scripts_.back(), script);
            else
                scripts_.push_back(std::move(script));
            if (model_.window && traces.size() > 1) {
                notes_.push_back(
                    {Severity::Warning,
                     "The window is in only one of the traces, so the laws are found without the others."});
                break;
            }
        }
        if (scripts_[0].size() < 2)
            throw UsageError(
                fmt::format("{} has one rank, and shows no pattern. Record the program on 8 ranks or more.",
                            scripts_[0].workload->source));
        std::ranges::reverse(scripts_);
    }

    void findPattern() {
        Script& largest = scripts_.back();
        const FoundGrid found = findGrid(largest, findSweeps(largest, nullptr));
        largest.grid = found.grid;
        leftOut_ = routeMessages(largest, found.offsets, true);
        std::set<Offset> offsets;
        for (const Message& message : largest.messages)
            if (message.route && message.route->kind == Route::Kind::Shift)
                offsets.insert(message.route->offset);
        const std::vector<GridRule> rules =
            findGridRules(largest, offsets, std::span(scripts_).first(scripts_.size() - 1));
        // Which axis a small run divides first shows only in how well the sizes then follow their laws.
        const auto misfitOf = [&](const GridRule& rule) {
            std::vector<Script> scripts = scripts_;
            double misfit = 0;
            for (const Law& law : followRule(scripts, rule, offsets))
                if (law.shown.subject == ScalingLaw::Subject::Size)
                    misfit += law.shown.share * (law.shown.leftOutError.value_or(0) + (law.isUnusual ? 0.1 : 0));
            return misfit;
        };
        const bool isSecond = rules.size() > 1 && scripts_.size() > 1 && misfitOf(rules[1]) < misfitOf(rules[0]) - 0.02;
        model_.rule = rules[isSecond ? 1 : 0];
        model_.laws = followRule(scripts_, model_.rule, offsets);
    }

    std::vector<Law> followRule(std::vector<Script>& scripts, GridRule rule, const std::set<Offset>& offsets) {
        Script& largest = scripts.back();
        const std::span smaller = std::span(scripts).first(scripts.size() - 1);
        rule.isEven = false;
        stranger_.clear();
        for (Script& script : smaller) {
            script.grid = rule.at(script.size()).value_or(Grid{{{script.size()}}});
            findSweeps(script, &largest);
            if (routeMessages(script, offsets, false) > 0.5 && script.size() >= 4)
                stranger_ = script.workload->source;
        }
        hasFarm_ = sharesOutTasks(largest, smaller) && readFarm(largest);
        for (Script& script : scripts) {
            if (hasFarm_)
                routeFarm(script);
            formStreams(script);
        }
        addFlatAxes(largest, rule);
        return findMessageLaws(scripts, model_.description.kind);
    }

    void addTaskLaw() {
        std::vector<Observation> seen;
        for (Script& script : scripts_)
            if (const std::optional<Farm> farm = readFarm(script); farm && farm->taskCount() > 0)
                seen.push_back({Variables::of(script.grid, script.size()), static_cast<double>(farm->taskCount())});
        if (seen.empty())
            seen.push_back({Variables::of(scripts_.back().grid, scripts_.back().size()), 1});
        const std::array<std::string, 4> terms{model_.description.kind == Scaling::Weak ? " * (P - 1)" : "", "",
                                               " * (P - 1)", " * P"};
        model_.taskLaw = static_cast<std::uint32_t>(model_.laws.size());
        model_.laws.push_back(
            lawOf(fitLaw(seen, terms, 0.005), seen, ScalingLaw::Subject::Count, "The manager's tasks", 1));
    }

    /// Those that matter get a name, by which the user corrects them.
    void nameLaws() {
        constexpr double kLeastShown = 0.005;
        std::vector<Law*> laws;
        for (Law& law : model_.laws)
            laws.push_back(&law);
        std::ranges::stable_sort(laws, {}, [](const Law* law) {
            return std::pair(law->shown.subject, -std::round(1e3 * law->shown.share));
        });
        std::vector<ScalingLaw>& shown = model_.description.laws;
        if (model_.script.grid.axes.size() > 1)
            shown.push_back(gridLaw());
        else if (model_.setup.laws.contains(std::string(kGridLaw)))
            throw UsageError(fmt::format("The law grid: this program has no grid. Its pattern is: {}.",
                                         lowerCase(model_.description.pattern)));
        std::vector<Law*> named;
        std::map<ScalingLaw::Subject, int> numbers;
        for (Law* law : laws) {
            // By Subject.
            constexpr std::array<std::string_view, 4> kStems{kGridLaw, "compute", "size", "count"};
            constexpr int kAlwaysShown = 3;
            const ScalingLaw::Subject subject = law->shown.subject;
            if (law->shown.share < kLeastShown &&
                (subject == ScalingLaw::Subject::Compute ? !law->partOfOthers : numbers[subject] >= kAlwaysShown))
                continue;
            law->shown.name = fmt::format("{}{}", kStems[static_cast<std::size_t>(subject)], ++numbers[subject]);
            correct(*law);
            named.push_back(law);
        }
        tellApart(named);
        std::ranges::transform(named, std::back_inserter(shown), &Law::shown);
        std::vector<std::string_view> names;
        std::ranges::transform(shown, std::back_inserter(names),
                               [](const ScalingLaw& law) { return std::string_view(law.name); });
        for (const auto& [name, formula] : model_.setup.laws)
            if (std::ranges::count(names, name) == 0)
                throw UsageError(
                    fmt::format(R"(There is no law "{}".{})", excerpt(name),
                                names.empty() ? "" : fmt::format(R"( Did you mean "{}"?)", nearestName(name, names))));
    }

    ScalingLaw gridLaw() {
        const auto given = model_.setup.laws.find(std::string(kGridLaw));
        const bool isGiven = given != model_.setup.laws.end();
        if (isGiven)
            model_.rule = model_.rule.corrected(given->second);
        using enum ScalingLaw::Origin;
        return {.name = std::string(kGridLaw),
                .subject = ScalingLaw::Subject::Grid,
                .title = fmt::format("The sides along {}", axesText((1U << model_.script.grid.axes.size()) - 1)),
                .formula = model_.rule.text(),
                .origin = isGiven               ? Corrected
                          : scripts_.size() > 1 ? Fitted
                                                : Assumed,
                .share = 1};
    }

    void correct(Law& law) {
        const auto given = model_.setup.laws.find(law.shown.name);
        if (given == model_.setup.laws.end())
            return;
        try {
            law.formula = parseFormula(given->second, dimensionOf(law.shown.subject));
        } catch (const UsageError& fault) {
            throw UsageError(fmt::format("The law {}: {}", law.shown.name, fault.what()));
        }
        law.shown.formula = given->second;
        law.shown.origin = ScalingLaw::Origin::Corrected;
        law.shown.leftOutError.reset();
        law.doubt = 0;
        law.rivals.clear();
        law.factorAt(model_.script.grid);
        const auto number = static_cast<std::uint32_t>(&law - model_.laws.data());
        // A steady count has no loop yet. Its calls are repeated without the work before them.
        for (Stream& stream : model_.script.streams)
            if (stream.countLaw == number && stream.trips == 0)
                loopOver(model_.script, stream);
    }

    void addNotes() {
        const Script& script = model_.script;
        const auto irregular = std::ranges::count_if(script.messages, [](const Message& each) {
            return each.route && each.route->kind == Route::Kind::Irregular;
        });
        model_.irregularShare =
            leftOut_ + static_cast<double>(irregular) / std::max(static_cast<double>(script.messages.size()), 1.0);
        model_.isGuessed = script.size() < 4 && !script.messages.empty() && script.workload->mpi.grid.empty();
        model_.description.isIrregular = irregular > 0 || leftOut_ >= 0.01;
        if (irregular > 0)
            notes_.push_back(
                {Severity::Warning,
                 "The pattern is irregular: the peers follow no grid. Each rank keeps the number of peers and the "
                 "spread of sizes of a recorded one, and the range is wider."});
        else if (leftOut_ >= 0.01)
            notes_.push_back(
                {Severity::Warning, fmt::format("The pattern is partly irregular: {} of the messages follow no rule. "
                                                "They are left out, and the range is wider.",
                                                formatShare(leftOut_))});
        if (!stranger_.empty())
            notes_.push_back(
                {Severity::Warning, fmt::format("{} and {} may be traces of different programs: most messages of the "
                                                "first do not follow the pattern of the second.",
                                                stranger_, script.workload->source)});
        if (model_.isGuessed)
            notes_.push_back(
                {Severity::Warning, fmt::format("On {}, a chain, a grid and all pairs look alike, so the pattern is a "
                                                "guess, and the range is wider. Record the program on 8 ranks or more.",
                                                counted(script.size(), "rank"))});
        if (scripts_.size() == 1)
            notes_.push_back({.text = fmt::format("One trace cannot show how the program scales, so {} scaling is "
                                                  "assumed. Traces on other numbers of ranks would test that.",
                                                  kScalingNames[static_cast<std::size_t>(model_.description.kind)])});
        if (script.workload->lanes.size() > script.size())
            notes_.push_back({.text = "Each rank is scaled as one thread. The time that it waits for its other threads "
                                      "or its GPU counts as its compute."});
    }

    ScalingModel::Parts& model_;
    std::vector<Note>& notes_;
    const Job& job_;
    std::vector<Script> scripts_;
    double leftOut_ = 0;
    bool hasFarm_ = false;
    /// A smaller trace whose peers are others.
    std::string stranger_;
};

bool isFor(const ScalingModel::Parts& model, const Workload& whole, std::optional<TimeRange> window,
           const ScalingSetup& setup) {
    return model.whole.get() == &whole && model.window == window && model.setup == setup &&
           std::ranges::equal(model.setup.traces, setup.traces, {}, &FurtherTrace::workload, &FurtherTrace::workload);
}

} // namespace
} // namespace scaling

bool followsScalingLaws(const Workload& whole) {
    return whole.isRecorded() && !whole.profile && !whole.loops.table && !scalesByReplicas(whole) &&
           (whole.facts.messages + whole.facts.collectives > 0 || (whole.ranks > 1 && !whole.hasStreams()));
}

std::shared_ptr<const ScalingModel> findScalingModel(const std::shared_ptr<const Workload>& whole,
                                                     std::optional<TimeRange> window, const ScalingSetup& setup,
                                                     const Job& job) {
    if (setup.model && scaling::isFor(setup.model->parts(), *whole, window, setup))
        return setup.model;
    const auto parts = std::make_shared<ScalingModel::Parts>();
    std::tie(parts->whole, parts->window, parts->setup) = std::tie(whole, window, setup);
    parts->setup.model.reset();
    scaling::Learner(*parts, job).learn();
    return std::make_shared<const ScalingModel>(parts);
}

} // namespace headroom
