#include "engine/analyses/analysis.h"
#include "engine/analyses/collectives/run_collectives.h"
#include "engine/analyses/range_fields.h"

namespace headroom {
namespace {

constexpr std::size_t kGroupsShown = 25;

std::optional<std::string> whyNoCollectives(const Study& study, const Scenario& /*scenario*/) {
    const Workload& workload = study.workload();
    if (workload.profile)
        return "A profile has only totals, which cannot be split into waiting and transfer. Give it to tune.";
    if (hasCollectives(workload))
        return std::nullopt;
    return workload.hasStreams()
               ? "The run has no collectives with a known group. The command devices lists all GPU work."
               : "The run has no MPI collectives.";
}

Findings runCollectives(Question& question) {
    const Study& study = question.study(Detail::Timeline);
    const Prediction& prediction = question.predict(Detail::Timeline);
    Table table =
        collectivesTable(groupCollectives(study, question.scenario(), *prediction.predicted.timeline, question.job));
    if (!question.settings.has(kAllOption.name))
        table.showFirst(kGroupsShown);
    Fields facts{{"speedup", "Speedup", Value::speedup(prediction.speedup())}};
    addRange(facts, question, prediction);
    return {whyNoCollectives(study, question.scenario()).value_or(""), facts, {table}};
}

} // namespace

Table collectivesTable(std::span<const CollectiveGroup> groups) {
    Table table("collectives");
    table.footnote = "Times are a rank's mean over the run. Spread is from a call's first arrival to its last.";
    for (const CollectiveGroup& group : groups) {
        const CallSelection& calls = group.selection;
        const std::optional<GpuCallFacts>& gpus = group.onGpus;
        const std::string change = group.algorithm == group.baselineAlgorithm ? "" : group.baselineAlgorithm + " → ";
        const bool lacksSize = gpus && gpus->to == 0 && calls.kind != CollectiveKind::Barrier;
        Fields fields{
            {"kind", "Calls", Value(gpus && gpus->areSends ? "send" : nameOf(*calls.kind)).saying(group.title())},
            {"form", "", kFormNames[static_cast<std::size_t>(*calls.form)]},
            {"function", "", group.function()},
            {"communicator", "Comm", group.selection.communicator},
            {"ranks", "", gpus ? gpus->count : *calls.ranks},
            {"from_bytes", "", lacksSize ? Value() : Value(gpus ? gpus->from : calls.from)},
            {"to_bytes", "", lacksSize ? Value() : Value(gpus ? gpus->to : calls.to)},
            {"calls", "Count", group.calls},
            {"", "Baseline", group.baseline.total()},
            {"", "Predicted", group.predicted.total()},
            {"waiting_s", "Waiting", group.predicted.waiting},
            {"transfer_s", "Transfer", group.predicted.transfer},
            {"critical_s", "Critical", group.critical},
            {"spread_s", "Spread", group.spread},
            {"algorithm", "Algorithm", Value(group.algorithm).saying(change + group.algorithm)},
            {"baseline/algorithm", "", group.baselineAlgorithm},
            {"baseline/waiting_s", "", group.baseline.waiting},
            {"baseline/transfer_s", "", group.baseline.transfer}};
        if (gpus) {
            const auto rateOf = [&](CollectiveTime time) {
                return Value::of(group.busBandwidthOf(time), Unit::ByteRate);
            };
            fields.insert(std::ranges::find(fields, "critical_s", &Field::key),
                          {{"bus_bandwidth", "Bus bandwidth", rateOf(group.predicted).orSaying("no size")},
                           {"baseline/bus_bandwidth", "", rateOf(group.baseline)},
                           {"gpus", "", gpus->gpus},
                           {"group", "", gpus->group.empty() ? Value() : Value(gpus->group)}});
        }
        table.add(std::move(fields));
    }
    return table;
}

Analysis collectivesAnalysis() {
    return {.id = "collectives",
            .help = "Rank a run's collectives by their cost",
            .input = Option{"INPUT", "", "An MPI or GPU trace, or a project"}.required(),
            .options = {kAllOption},
            .whyNot = whyNoCollectives,
            .run = runCollectives};
}

} // namespace headroom
