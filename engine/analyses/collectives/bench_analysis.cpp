#include "engine/analyses/analysis.h"
#include "engine/analyses/collectives/bench.h"
#include "engine/analyses/collectives/bench_options.h"
#include "engine/analyses/collectives/run_collectives.h"
#include "engine/prediction/algorithm_edits.h"
#include "engine/prediction/drawable.h"
#include "engine/project/outputs.h"
#include "engine/project/project_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace headroom {
namespace {

/// `number` counts the calls of the kind from 1. With none, it is the costliest.
BenchSetup tracedCall(const Study& study, CollectiveKind kind, std::optional<std::uint32_t> number, const Job& job) {
    const Workload& workload = study.workload();
    const std::vector<std::uint32_t> calls = callsOfKind(workload, kind);
    if (workload.profile)
        throw InputError(
            fmt::format("{}: is a profile, which has no arrivals. Give --ranks and --size instead.", workload.source));
    if (!study.drawsTimelines())
        throw UsageError(std::string(kTooLongToDraw));
    if (calls.empty() || study.baselineRun().deadlock)
        throw InputError(fmt::format("{}: has no {} to take. The command collectives lists what it has.",
                                     workload.source, nameOf(kind)));
    if (number && (*number == 0 || *number > calls.size()))
        throw UsageError(
            fmt::format("--call must be 1 to {}, which is the run's last {}.", calls.size(), nameOf(kind)));
    if (number)
        return benchOfCall(study, calls[*number - 1]);
    const auto groups = groupCollectives(study, {}, *study.baselineRun().timeline, job);
    const auto isOfKind = [kind](const CollectiveGroup& group) { return group.selection.kind == kind; };
    return benchOfCall(study, std::ranges::find_if(groups, isOfKind)->costliest);
}

BenchSetup askedSetup(Question& question, const Study& study) {
    const Settings& given = question.settings;
    const CollectiveKind kind = parseCollectiveKind(given.text("KIND"));
    if (!given.has("from")) {
        if ((!given.has("ranks") && !given.has("arrivals")) || (!given.has("size") && kind != CollectiveKind::Barrier))
            throw UsageError("Give --ranks and --size, or take a call from a trace or a project with --from.");
        return withOptions({.pattern = ArrivalPattern::Balanced}, given);
    }
    const BenchSetup saved = savedBench(question.project());
    const bool isSaved = isProjectFile(given.text("from")) && !given.has("call") &&
                         (saved.kind == kind || study.workload().facts.format == kBenchFormat);
    return withOptions(isSaved ? saved : tracedCall(study, kind, given.count("call"), question.job), given);
}

std::vector<std::string> idleOptions(Question& question, const BenchSetup& setup,
                                     std::span<const AlgorithmVariant> variants) {
    const Settings& given = question.settings;
    std::vector<std::string> warnings;
    for (const AlgorithmVariant& variant : variants)
        if (given.count("segments") > 1U && given.has("algorithm") && variant.choice.segments == 0 &&
            variant.choice.segment == 0)
            warnings.push_back(fmt::format(
                "--segments is for the pipelines, and leaves {0} whole. If that takes segments, write {0}:{1}.",
                variant.name, setup.segments));
    if (given.has("set") && !question.scenario().edits.algorithms.empty())
        warnings.emplace_back("On the bench, an algorithm is chosen with --algorithm, and not with --set.");
    if ((given.has("foresight") || given.has("error")) && findMethod(setup.kind, kClairvoyant) == nullptr)
        warnings.emplace_back("--foresight and --error are for Clairvoyant, which only reduce and allreduce have.");
    return warnings;
}

/// What OSU's and IMB's tables list.
Duration meanTimeOf(const Bench& bench, const AlgorithmTiming& timing) {
    return (std::reduce(timing.rankEnds.begin(), timing.rankEnds.end()) -
            std::reduce(bench.arrivals().begin(), bench.arrivals().end())) /
           bench.setup().ranks;
}

/// The same winners, as a grid for people.
Table winnersGrid(const WinnerMap& map) {
    Table table;
    for (std::size_t size = 0; size < map.sizes.size(); ++size) {
        Fields row{{"", "Size, by spread", Value::size(map.sizes[size])}};
        for (std::size_t spread = 0; spread < map.spreads.size(); ++spread)
            row.push_back({"", formatDuration(map.spreads[spread]), map.at(spread, size).winner});
        table.add(row);
    }
    if (!map.leftOut.empty())
        table.footnote = fmt::format("Too many messages for the map: {}.", fmt::join(map.leftOut, ", "));
    return table;
}

Findings runBench(Question& question) {
    const Settings& given = question.settings;
    const Study& study = question.study(Detail::Timeline);
    const Machine machine = study.machineFor(question.scenario());
    const Bench bench(askedSetup(question, study), machine);
    const BenchSetup& setup = bench.setup();
    std::vector<AlgorithmVariant> variants =
        given.has("algorithm") ? std::vector<AlgorithmVariant>() : bench.variants();
    for (const std::string& name : given.list("algorithm"))
        variants.push_back(bench.variantNamed(name));
    const std::vector<AlgorithmTiming> timings = bench.race(variants, Detail::Summary, question.job);
    saveBench(question.project(), setup);

    Findings findings{
        fmt::format("{}; {}", setup.describe(), setup.describeArrivals()),
        {{"kind", "", nameOf(setup.kind)},
         {"ranks", "", setup.ranks},
         {"size_bytes", "", setup.size},
         {"changes", "Changes", Value::list(describeChanges(question.scenario(), study.baseline()))},
         {"arrivals_s", "", Value::list(bench.arrivals())},
         {"left_out", "Left out", Value::list(given.has("algorithm") ? std::vector<std::string>() : bench.absences())}},
        {algorithmsTable(bench, timings)},
        idleOptions(question, setup, variants)};
    if (given.has("map")) {
        const WinnerMap map = mapWinners(setup, machine, question.job);
        findings.tables.insert(findings.tables.end(), {winnersTable(map), winnersGrid(map)});
        findings.mainTable = "map";
    }
    if (given.has("goal") && !timings.empty()) {
        saveSchedule(given.text("goal"), [&](std::ostream& out) { writeGoal(out, bench, timings.front().variant); });
        findings.facts.push_back(
            {"", "Wrote",
             fmt::format("{}, the schedule of {}", given.text("goal"), timings.front().variant.description)});
    }
    return findings;
}

} // namespace

Table algorithmsTable(const Bench& bench, std::span<const AlgorithmTiming> timings) {
    Table table("algorithms");
    if (const std::string offered = describeOfferedWinner(bench, timings); !offered.empty())
        table.footnote = offered + '.';
    for (const AlgorithmTiming& timing : timings) {
        const std::string& description = timing.variant.description;
        table.add(
            {{"name", "Algorithm", timing.variant.name},
             {"time_s", "Time", timing.time},
             {"time_range_s", "90% range",
              Value::range(timing.range)
                  .saying(fmt::format("{} to {}", formatDuration(timing.range.from), formatDuration(timing.range.to)))},
             {"after_last_s", "After the last arrival", timing.time - bench.lastArrival()},
             {"mean_s", "A rank's mean", meanTimeOf(bench, timing)},
             {"waiting_s", "Mean waiting", timing.waiting},
             {"rounds", "Rounds", timing.rounds},
             {"messages", "Messages", timing.messages},
             {"segments", "", timing.segments},
             {"description", "As", Value(description).saying(description == timing.variant.name ? "" : description)},
             {"rank_end_s", "", Value::list(timing.rankEnds)}});
    }
    return table;
}

Table winnersTable(const WinnerMap& map) {
    Table table("map");
    for (std::size_t spread = 0; spread < map.spreads.size(); ++spread)
        for (std::size_t size = 0; size < map.sizes.size(); ++size)
            table.add({{"size_bytes", "", map.sizes[size]},
                       {"spread_s", "", map.spreads[spread]},
                       {"winner", "", map.at(spread, size).winner},
                       {"time_s", "", map.at(spread, size).time},
                       {"without_clairvoyant", "", map.at(spread, size).usable},
                       {"open_mpi_s", "", map.at(spread, size).libraryTime}});
    return table;
}

Analysis benchAnalysis() {
    std::vector<Option> options = benchOptions();
    options.insert(
        options.end(),
        {Option{"algorithm", "A",
                "Only this one, such as binomial:32KiB, or auto for the machine's library; repeat it for more"}
             .repeated(),
         Option{"call", "N", "Take that trace's Nth call of the kind"}.needing("from"),
         {"map", "", "Give the winner for each size and spread too"},
         Option{"goal", "OUT", "Write the quickest one's schedule"}.writing(kScheduleOutput)});
    return {.id = kBenchId,
            .help = "Compare the algorithms of one collective",
            .input = {"from", "INPUT", "Take the costliest such call of a trace, or a project's bench"},
            .options = options,
            .scales = false,
            .predicts = false,
            .apply = [](const Settings& /*given*/,
                        Document& document) { saveBench(document.project, savedBench(document.project)); },
            .run = runBench};
}

} // namespace headroom
