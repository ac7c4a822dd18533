#include "engine/analyses/collectives/bench.h"
#include "engine/analyses/collectives/bench_options.h"
#include "engine/support/text.h"
#include "widgets/analyses/collectives/call_bars.h"
#include "widgets/analyses/collectives/race_chart.h"
#include "widgets/analyses/collectives/winner_chart.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/qt_text.h"
#include "widgets/report/report.h"

namespace headroom {
namespace {

constexpr std::size_t kFewestAlgorithms = 4;
constexpr double kMapHeight = 240;

void writeCollectivesRows(std::span<const CollectiveGroup> groups, CsvWriter& csv) {
    for (const CollectiveGroup& group : groups) {
        const CallSelection& calls = group.selection;
        const std::optional<GpuCallFacts>& gpus = group.onGpus;
        for (const auto& [run, algorithm, time] : {std::tuple{"baseline", group.baselineAlgorithm, group.baseline},
                                                   {"predicted", group.algorithm, group.predicted}})
            csv.add({group.function(), calls.communicator, gpus ? gpus->count : *calls.ranks,
                     gpus ? gpus->from : calls.from, gpus ? gpus->to : calls.to, group.calls, run, algorithm,
                     time.waiting, time.transfer});
    }
}

FigureBody collectivesBody(std::span<const CollectiveGroup> groups, const QString& scenario, Duration run,
                           const Look& look) {
    std::vector<BarGroup> bars;
    for (const CollectiveGroup& group : groups.first(std::min(groups.size(), mostBarPairs(look))))
        bars.emplace_back(barsOf(group)).bars.back().run = scenario;
    FigureBody body = barsBody(bars, callLegend(), look);
    body.notes << collectivesSummary(groups, run) + " Times are a rank's mean over the run.";
    if (groups.size() > bars.size())
        body.smallPrint = QString("the %1 costliest of %2").arg(bars.size()).arg(groups.size());
    return body;
}

Figure collectivesFigure(const ChartRequest& request) {
    const Results results = exactResults(request, Detail::Timeline);
    const Run& run = results.exact->predicted;
    return figureOf(
        predictionCaption(results, request.title),
        groupCollectives(*request.study, results.scenario, *run.timeline, request.job),
        [name = titleOf(results.scenario), time = run.time](const auto& groups, const Look& look) {
            return collectivesBody(groups, name, time, look);
        },
        writeCollectivesRows);
}

Race benchOf(const ChartRequest& request) {
    return {std::make_shared<const Bench>(savedBench(request.project),
                                          request.study->machineFor(request.project.active()))};
}

Caption benchCaption(const Race& race, const ChartRequest& request, const QString& answer) {
    const BenchSetup& setup = race.bench->setup();
    Caption caption{.title = oneLine(request.title) + ": " + toQt(setup.describe()),
                    .smallPrint = {toQt(setup.describeArrivals()), "one call on idle links, by the model"},
                    .finding = answer,
                    .details = {machineText(request.study->machineFor(request.project.active()))}};
    if (const Scenario& scenario = request.project.active(); !scenario.machine.settings.empty())
        caption.smallPrint.prepend(titleOf(scenario));
    if (findMethod(setup.kind, kClairvoyant) != nullptr && setup.commutes) {
        constexpr std::array known{"the true arrivals", "the previous arrivals", "equal arrivals"};
        caption.finding +=
            QString(" Clairvoyant is in no MPI library; it plans for %1%2.")
                .arg(known[static_cast<std::size_t>(setup.foresight)],
                     setup.error.count() > 0 ? ", off by up to " + durationText(setup.error) : QString());
    }
    return caption;
}

FigureBody raceBody(const Race& all, const Look& look) {
    // The slowest give way, but not the library's own choice.
    Race race = all;
    while (look.room.height() > 0 && race.timings.size() > kFewestAlgorithms &&
           raceHeight(race, look) > look.room.height())
        race.timings.erase(race.timings.end() - (race.timings.back().variant.name == kLibraryNames.front() ? 2 : 1));
    FigureBody body{look.rowsHeight(raceHeight(race, look), 1.5),
                    [race, look](QPainter& painter, const QRectF& bounds) { paintRace(painter, race, look, bounds); },
                    raceLegend()};
    if (race.timings.size() < all.timings.size())
        body.smallPrint = QString("%1 of %2 algorithms").arg(race.timings.size()).arg(all.timings.size());
    body.notes << "Each algorithm has a line for each rank, with rank 0 on top.";
    if (!race.bench->absences().empty())
        body.notes << joinToQt(race.bench->absences(), " ");
    return body;
}

Figure raceFigure(const ChartRequest& request) {
    Race race = benchOf(request);
    race.timings = race.bench->race(race.bench->variants(), Detail::Timeline, request.job);
    QString answer = race.verdict() + " in " + race.times() + ".";
    if (const std::string offered = describeOfferedWinner(*race.bench, race.timings); !offered.empty())
        answer += u' ' + toQt(offered) + u'.';
    return figureOf(benchCaption(race, request, answer), race, raceBody,
                    [](const Race& kept, CsvWriter& csv) { csv.add(algorithmsTable(*kept.bench, kept.timings)); });
}

FigureBody winnersBody(const WinnerMap& map, const BenchSetup& setup, const Look& look) {
    FigureBody body{look.plotHeight(kMapHeight),
                    [&map, &setup, look](QPainter& painter, const QRectF& bounds) {
                        WinnerChart(map, look, bounds).paint(painter, setup);
                    },
                    winnerLegend(map)};
    if (!map.leftOut.empty())
        body.notes << "Too many messages for the map: " + joinToQt(map.leftOut, ", ") + ".";
    return body;
}

Figure winnersFigure(const ChartRequest& request) {
    const Race race = benchOf(request);
    return figureOf(
        benchCaption(race, request,
                     "The outlined cell is nearest to this call. The others stretch its size and its arrivals."),
        mapWinners(savedBench(request.project), request.study->machineFor(request.project.active()), request.job),
        [race](const WinnerMap& map, const Look& look) { return winnersBody(map, race.bench->setup(), look); },
        [](const WinnerMap& map, CsvWriter& csv) { csv.add(winnersTable(map)); });
}

bool usesBench(const Study& study, const Project& project) {
    return study.workload().facts.format == kBenchFormat || savedBench(project) != BenchSetup();
}

std::optional<Report> benchOpening(const ChartRequest& request) {
    if (request.study->workload().facts.format != kBenchFormat)
        return std::nullopt;
    return Report{"Collective bench", "A model, with no recording to check against"};
}

} // namespace

Exports collectivesExports() {
    return {
        .charts = {{.name = "collectives",
                    .title = "Collectives",
                    .columns =
                        "collective,communicator,ranks,from_bytes,to_bytes,count,run,algorithm,waiting_s,transfer_s",
                    .make = collectivesFigure,
                    .analysis = "collectives",
                    .isUsual = isTimedRun},
                   {.name = "race",
                    .title = "Algorithms compared",
                    .columns = "algorithm=name,time_s,after_last_s,waiting_s,segments,rounds,messages",
                    .make = raceFigure,
                    .needs = Chart::Needs::Machine,
                    .isUsual = usesBench},
                   {.name = "winners",
                    .title = "Map of winners",
                    .columns = "size_bytes,spread_s,winner,time_s,open_mpi_s",
                    .make = winnersFigure,
                    .needs = Chart::Needs::Machine,
                    .isUsual = usesBench}},
        .opening = benchOpening};
}

} // namespace headroom
