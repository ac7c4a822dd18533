#include "engine/analyses/predict/rank_times.h"
#include "engine/analyses/range_fields.h"
#include "engine/analyses/study_options.h"
#include "engine/analyses/timeline_option.h"
#include "engine/prediction/change_names.h"
#include "engine/prediction/network_effects.h"
#include "engine/prediction/reference.h"
#include "engine/prediction/sensitivity.h"
#include "engine/prediction/throughput.h"
#include "engine/project/reference_choice.h"
#include "engine/workload/folded_ranks.h"

#include <fmt/format.h>

#include <algorithm>

namespace headroom {
namespace {

constexpr std::size_t kRegionsShown = 12;
constexpr double kLeastShareShown = 0.001;

std::string timeKeyOf(Activity activity) {
    return fmt::format("{}_s", keyOf(activity));
}

Fields headlineOf(Question& question, const Prediction& prediction) {
    const Study& study = question.study();
    const Scenario& scenario = question.scenario();
    const std::string_view placement = describePlacement(study, prediction.machine);
    const Run& baseline = prediction.baseline;
    return {{"speedup", "Speedup", Value::speedup(prediction.speedup())},
            {"", placement.empty() ? "" : "Placement", placement},
            {"baseline_s", "Baseline", baseline.deadlock ? Value().saying("never finishes") : baseline.time},
            {"predicted_s", "Predicted", prediction.predicted.time},
            {"measured_s", "Measured", Value(prediction.measured).orSaying("nothing was recorded")},
            {"model_error", "Model error", Value::error(prediction.modelError()).orSaying("unknown")},
            {"modelled_share", "Modelled share",
             Value(prediction.modelledShare()).saying(formatShare(prediction.modelledShare()))},
            {"changes", "", Value::list(describeChanges(scenario, study.baseline()))},
            {"change_names", "Changes", Value::list(nameChanges(scenario, study.baseline()))},
            {"rank_end_s", "", Value::list(prediction.predicted.rankEnds)},
            {"window_s", "", study.window() ? Value::range(*study.window()) : Value()},
            {"bottleneck", "", describeBottleneck(prediction.predicted)}};
}

/// Gives the speedup and its range against the reference.
void addReference(Fields& facts, PredictionRange& range, Question& question, const Prediction& prediction) {
    const Study& study = question.study();
    const Reference reference = predictReference(study, *referenceOfActive(question.project()), question.job);
    const Duration time = prediction.predicted.time;
    range = reference.rebase(range, study, {question.scenario(), time, nullptr, question.project().allMeasured()});
    const auto speedup = std::ranges::find(facts, "speedup", &Field::key);
    speedup->value = Value::speedup(reference.speedupOf(time));
    facts.insert(speedup + 1, {{"reference", "Against", nameScenario(reference.scenario, study.baseline())},
                               {"reference_s", "Reference", reference.time()}});
}

Table activitiesTable(const Prediction& prediction) {
    Table table;
    table.footnote = describeBottleneck(prediction.predicted);
    for (std::size_t index = 0; index < kActivityCount; ++index) {
        const auto activity = static_cast<Activity>(index);
        Fields row{{"*", "Activity", Value(timeKeyOf(activity)).saying(std::string(nameOf(activity)))}};
        bool occurs = false;
        for (const auto& [key, title, split] : {std::tuple{"time_split", "Mean rank", &Run::split},
                                                {"critical_path", "Critical path", &Run::criticalPath}}) {
            for (const auto& [name, run] :
                 {std::pair{"baseline", &prediction.baseline}, {"predicted", &prediction.predicted}}) {
                occurs |= (run->*split)[activity].count() > 0;
                if (!run->deadlock)
                    row.push_back({fmt::format("{}/{}/*", key, name), fmt::format("{}, {}", title, name),
                                   (run->*split)[activity]});
            }
        }
        table.add(row, occurs);
    }
    return table;
}

Table gainsTable(std::span<const Sensitivity> sensitivities) {
    Table table("levers");
    const bool hasChanges =
        !std::ranges::all_of(sensitivities, [](const Sensitivity& each) { return each.parameter.has_value(); });
    for (const Sensitivity& sensitivity : sensitivities) {
        const ProgramLever& change = sensitivity.change;
        const Value option = sensitivity.parameter ? Value() : Value(change.option());
        const std::string title(sensitivity.parameter ? sensitivity.name() : change.title);
        table.add({{"name", "Further speedup from", Value(sensitivity.name()).saying(title)},
                   {"doubled", "twice as good", Value::speedup(sensitivity.doubled)},
                   {"ideal", "ideal", Value::speedup(sensitivity.ideal)},
                   {"option", hasChanges ? "To try it" : "", Value(option).orSaying("")},
                   {"title", "", title}});
    }
    if (std::ranges::any_of(sensitivities, &Sensitivity::backfires))
        table.footnote = kWhyGainsBackfire;
    return table;
}

void addSteps(Fields& facts, const Steps& steps, const Prediction& prediction, TimeRange range) {
    const Duration before = prediction.baseline.time;
    const Duration after = prediction.predicted.time;
    const auto ifFinished = [&](const Value& value) { return prediction.baseline.deadlock ? Value() : value; };
    facts.insert(facts.end(),
                 {{"steps", "Steps", steps.count},
                  {"step_s/baseline", "", ifFinished(steps.timeOfOne(before))},
                  {"step_s/predicted", "", steps.timeOfOne(after)},
                  {"step_s/range", "", Value::range({steps.timeOfOne(range.from), steps.timeOfOne(range.to)})},
                  {"", "Pace", Value::list(steps.describe(prediction.baseline.deadlock ? after : before, after))}});
    for (const auto& [key, amount] : {std::pair{"samples_per_s", steps.samples}, {"tokens_per_s", steps.tokens}})
        if (amount)
            facts.insert(facts.end(),
                         {{fmt::format("{}/baseline", key), "", ifFinished(steps.rateOf(amount, before))},
                          {fmt::format("{}/predicted", key), "", steps.rateOf(amount, after)},
                          {fmt::format("{}/range", key), "",
                           Value::list(std::array{steps.rateOf(amount, range.to), steps.rateOf(amount, range.from)})}});
}

void addRanks(Findings& findings, const Workload& workload, const Timeline& timeline, const Job& job) {
    const std::vector<RankTime> ranks = rankTimes(workload, timeline, job);
    const std::optional<Rank> late = lateRank(ranks);
    findings.tables.push_back(ranksTable(workload, ranks));
    findings.facts.push_back({"by_rank/summary", "", findings.tables.back().footnote});
    findings.facts.push_back({"by_rank/late_rank", "", late ? Value(workload.numberOf(*late)) : Value()});
}

/// A project still predicts when the real run that it names is gone.
void addComparison(Findings& findings, Question& question, const Prediction& prediction) try {
    const RealRun real = readRealRun(*question.scenario().against, question.study(), question.job);
    const Comparison comparison = compare(question.study(), prediction, real, question.job);
    findings.facts.insert(findings.facts.end(), {{"against/measured_s", "Real run", comparison.measured},
                                                 {"against/error", "Prediction error", Value::error(comparison.error)},
                                                 {"against/no_change_error", "Error of \"no change\"",
                                                  Value::error(comparison.errorOfNoChange)}});
    findings.tables.push_back(regionErrorsTable(comparison));
    findings.warnings = real.warnings;
} catch (const InputError& fault) {
    if (question.settings.has(kAgainstOption.name))
        throw;
    findings.warnings.push_back(fmt::format("There is no comparison with the real run. {}", fault.what()));
}

Findings runPredict(Question& question) {
    const Settings& given = question.settings;
    const bool needsTimeline = given.has("by-rank") || given.has(kTimelineOption.name) || question.scenario().against;
    const Prediction& prediction = question.predict(needsTimeline ? Detail::Timeline : Detail::Summary);
    const Workload& workload = question.study().workload();
    Findings findings{.facts = headlineOf(question, prediction), .tables = {activitiesTable(prediction)}};
    PredictionRange range =
        findRange(question.study(), question.scenario(), prediction, question.project().allMeasured());
    if (referenceOfActive(question.project()) != nullptr)
        addReference(findings.facts, range, question, prediction);
    addRange(findings.facts, range);
    if (const std::optional<Steps> steps = stepsOf(question.study(), StepSetup::read(given)))
        addSteps(findings.facts, *steps, prediction, range.time);
    if (prediction.baseline.deadlock)
        findings.facts.insert(findings.facts.end(), {Field{"time_split/baseline"}, Field{"critical_path/baseline"}});
    if (given.has("by-rank"))
        addRanks(findings, workload, *prediction.predicted.timeline, question.job);
    if (given.has("levers"))
        findings.tables.push_back(gainsTable(rankSensitivities(question.study(), question.scenario(), question.job)));
    if (question.scenario().against)
        addComparison(findings, question, prediction);
    if (given.has(kTimelineOption.name))
        writeTimeline(question, workload, *prediction.predicted.timeline);
    return findings;
}

} // namespace

Table ranksTable(const Workload& workload, std::span<const RankTime> ranks) {
    Table table("by_rank/ranks");
    table.footnote = describeLateness(workload, ranks);
    for (Rank rank = 0; const RankTime& time : ranks) {
        const Value number = workload.numberOf(rank);
        Fields row{{"rank", "Rank",
                    copiesOf(workload, rank) > 1 ? Value(number).saying(nameOfCopies(workload, rank)) : number}};
        ++rank;
        for (std::size_t index = 0; index < kActivityCount; ++index)
            row.push_back({timeKeyOf(static_cast<Activity>(index)), std::string(nameOf(static_cast<Activity>(index))),
                           time.split.byActivity[index]});
        row.push_back({"critical_s", "Critical path", time.critical});
        table.add(row);
    }
    return table;
}

Table regionErrorsTable(const Comparison& comparison) {
    Table table("against/regions");
    for (const RegionError& region : comparison.regions)
        table.add({{"predicted_s", "Predicted", region.predicted},
                   {"measured_s", "Real", region.measured},
                   {"error", "Error", Value::error(region.error())},
                   {"", "Of the run", Value::error((region.predicted - region.measured) / comparison.measured)},
                   {"name", "Region, mean rank", region.name},
                   {"compute", "", region.isCompute}},
                  table.rows().size() < kRegionsShown &&
                      std::max(region.predicted, region.measured) > kLeastShareShown * comparison.measured);
    return table;
}

Analysis predictAnalysis() {
    return {
        .id = "predict",
        .help = "Predict a run on another machine",
        .options = {{"levers", "", "Rank the parameters, and changes to the program, by what each would gain"},
                    {"by-rank", "", "Split each rank's time, and name the rank that is late"},
                    Option{StepSetup::kSteps, "REGION|N",
                           "The region of a step, or their number; the default is PyTorch's steps"}
                        .saved(),
                    Option{StepSetup::kSamples, "N", "Samples in a step, over all ranks, for samples a second"}.saved(),
                    Option{StepSetup::kTokens, "N", "Tokens in a step, over all ranks, for tokens a second"}.saved(),
                    kReferenceOption,
                    kAgainstOption,
                    kAgainstWindowOption,
                    kTimelineOption},
        .apply =
            [](const Settings& given, Document& document) {
                StepSetup::read(given);
                applyReferenceOption(given, document.project);
            },
        .run = runPredict};
}

} // namespace headroom
