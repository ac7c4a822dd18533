#include "engine/analyses/network/network_load.h"
#include "engine/prediction/cautions.h"
#include "widgets/analyses/network/density_chart.h"
#include "widgets/analyses/network/network_scene.h"
#include "widgets/analyses/network/traffic_chart.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/qt_text.h"
#include "widgets/kit/scene/load_colours.h"
#include "widgets/kit/scene/scene_drawing.h"
#include "widgets/kit/view_state.h"
#include "widgets/report/report.h"

#include <QPainter>
#include <fmt/format.h>

namespace headroom {
namespace {

/// Where a project stores the page that was on show, and the id of the density's.
constexpr auto kPageKey = "network.page";

constexpr double kSceneHeight = 400;
constexpr double kMatrixHeight = 440;
constexpr double kPlotHeight = 290;
constexpr std::size_t kMostLinks = 16;

QStringList notesOn(const NetworkLoad& load) {
    return {toQt(load.summary()) +
                (load.range.length() < load.runTime ? " That is for " + rangeText(load.range) + "." : QString()),
            oneLine(load.description())};
}

void paintLinks(QPainter& painter, const NetworkLoad& load, std::span<const LinkId> links, const Look& look,
                const QRectF& bounds) {
    double names = 0;
    for (const LinkId link : links)
        names = std::max(names, textWidth(look.caption, oneLine(load.topology->nameOfLink(link))) + 1);
    names = std::min(names, 0.4 * bounds.width());
    // A column has room for the share alone.
    const double longest = (look.isNarrow() ? 0.8 : 0.62) * bounds.width() - names;
    QRectF row(bounds.left(), bounds.top(), names, bounds.height() / static_cast<double>(links.size()));
    painter.setFont(look.caption);
    for (const LinkId link : links) {
        const LinkLoad& own = load.meter.links[link];
        const double heat =
            load.busyShare(links.front()) > 0 ? load.busyShare(link) / load.busyShare(links.front()) : 0;
        const QRectF bar(row.right() + spacing::kBetween, row.top() + 2, longest * heat, row.height() - 4);
        painter.fillRect(bar, loadColour(load.busyShare(link), look.theme));
        painter.setPen(look.theme.text);
        painter.drawText(row, kFlushRight, elided(look.caption, oneLine(load.topology->nameOfLink(link)), row.width()));
        const QString more =
            " · " + toQt(formatValue(own.bytes, Unit::Size)) + " · waits " + durationText(own.meanWait());
        painter.drawText(bar.translated(bar.width() + spacing::kInside, 0), kFlushLeft,
                         busyText(load.busyShare(link)) + " busy" + (look.isNarrow() ? "" : more));
        row.translate(0, row.height());
    }
}

FigureBody topologyBody(const NetworkLoad& load, const ExportOptions& options, const Look& look) {
    const auto scene = std::make_shared<const Scene>(buildScene(load, look.theme));
    const Viewpoint viewpoint = options.turn ? Viewpoint{options.turn->x(), options.turn->y()} : Viewpoint();
    FigureBody body{look.plotHeight(kSceneHeight),
                    [scene, viewpoint, look](QPainter& painter, const QRectF& bounds) {
                        const QRectF stage = bounds.adjusted(0, 0, 0, -1.5 * lineHeight(look.caption));
                        SceneView(*scene, viewpoint, stage).fitted().paint(painter);
                        paintLoadScale(painter, {stage.bottomLeft(), bounds.bottomRight()},
                                       "Share of the time that a link is busy", "100%", look);
                    },
                    {},
                    notesOn(load)};
    body.notes
        << "Grey dots are switches, and blue ones the run's nodes. A cable has the colour of its busier direction.";
    if (scene->lines.size() > kMostPaintedLines)
        body.smallPrint =
            QString("the busiest %1 of %2 cables").arg(kMostPaintedLines).arg(load.topology->cables().size());
    return body;
}

FigureBody linksBody(const NetworkLoad& load, const Look& look) {
    const double pitch = 1.4 * lineHeight(look.caption);
    const std::vector<LinkId> links = load.busiest(look.rowsThatFit(kMostLinks, pitch, 0));
    return {
        pitch * static_cast<double>(links.size()),
        [&load, links, look](QPainter& painter, const QRectF& bounds) {
            paintLinks(painter, load, links, look, bounds);
        },
        {},
        notesOn(load) << "Each has the share of the time that it is busy, its bytes, and a chunk's mean wait for it."};
}

FigureBody trafficBody(const NetworkLoad& load, const Look& look) {
    const LinkMeter& meter = load.meter;
    return {look.plotHeight(kMatrixHeight),
            [&meter, look](QPainter& painter, const QRectF& bounds) {
                TrafficChart(meter.traffic, look, bounds).paint(painter);
            },
            {},
            {toQt(fmt::format("Of the messages that start in {}, {} go between nodes and {} stay inside one.",
                              rangeText(load.range).toStdString(), formatValue(meter.bytesBetweenNodes, Unit::Size),
                              formatValue(meter.bytesInsideNodes, Unit::Size)))}};
}

void writeLinksRows(const NetworkLoad& load, CsvWriter& csv) {
    csv.add(linksTable(load, load.busiest()));
}

void writeTrafficRows(const NetworkLoad& load, CsvWriter& csv) {
    const TrafficMatrix& matrix = load.meter.traffic;
    for (Rank from = 0; from < matrix.side; ++from)
        for (Rank to = 0; to < matrix.side; ++to)
            if (matrix.at(from, to) > 0)
                csv.add(
                    {from * matrix.ranksPerCell, to * matrix.ranksPerCell, matrix.ranksPerCell, matrix.at(from, to)});
}

Figure loadFigure(const ChartRequest& request, const auto& draw, const auto& writeRows) {
    const Results results = exactResults(request);
    return figureOf(predictionCaption(results, request.title),
                    measureNetwork(*request.study, results.scenario, request.options.time, request.job), draw,
                    writeRows);
}

Figure topologyFigure(const ChartRequest& request) {
    const auto draw = [options = request.options](const NetworkLoad& load, const Look& look) {
        return topologyBody(load, options, look);
    };
    return loadFigure(request, draw, writeLinksRows);
}

FigureBody densityBody(std::span<const DensityStudy> densities, const Look& look) {
    return {look.plotHeight(kPlotHeight * std::ceil(static_cast<double>(densities.size()) / (look.isNarrow() ? 1 : 2))),
            [densities, look](QPainter& painter, const QRectF& bounds) {
                paintDensities(painter, densities, look, bounds);
            },
            densityLegend()};
}

void writeDensityRows(std::span<const DensityStudy> densities, CsvWriter& csv) {
    for (const DensityStudy& density : densities)
        for (const auto& [ranks, scheduling, times, ranges] : density.lines)
            for (std::size_t step = 0; step < times.size(); ++step)
                csv.add({density.name, ranks, Value::of(static_cast<double>(scheduling), Unit::Scheduling),
                         toSi(DensityStudy::kFactors[step] * density.bandwidth, Unit::Bandwidth), times[step]});
}

Figure densityFigure(const ChartRequest& request) {
    const Study& study = *request.study;
    Caption caption = studyCaption(study, request.title);
    const std::vector<DensityStudy> densities =
        studyDensity(study, request.project.scenarios, request.project.allMeasured(), request.job);
    caption.smallPrint << "the same ranks on fewer nodes";
    for (const std::string& caution : cautionsFor(study, atDensest(request.project.active())))
        caption.cautions << oneLine(caution);
    QStringList findings;
    for (const DensityStudy& density : densities) {
        findings << oneLine(density.name) + ": " + oneLine(density.summary());
        caption.details << oneLine(density.name) + ": " + oneLine(density.network) + ", in chunks of " +
                               toQt(formatBytes(density.chunk)) + ".";
    }
    caption.finding = findings.join(u' ');
    return figureOf(caption, densities, densityBody, writeDensityRows);
}

bool hasTopology(const Study& study, const Project& project) {
    return project.active().machine.applyTo(study.baseline())[ParameterId::NetworkTopology] > 0;
}

} // namespace

Exports networkExports() {
    constexpr auto kLinkColumns = "from,to,class,bytes,busy_share,queueing_s,chunks";
    return {{{.name = "network",
              .title = "Network",
              .columns = kLinkColumns,
              .make = topologyFigure,
              .analysis = "network",
              .isUsual = hasTopology},
             {.name = "links",
              .title = "Busiest links",
              .columns = kLinkColumns,
              .make = [](const ChartRequest& request) { return loadFigure(request, linksBody, writeLinksRows); },
              .analysis = "network",
              .isUsual = hasTopology},
             {.name = "traffic",
              .title = "Traffic matrix",
              .columns = "from_rank,to_rank,ranks_per_cell,bytes",
              .make = [](const ChartRequest& request) { return loadFigure(request, trafficBody, writeTrafficRows); },
              .analysis = "network"},
             {.name = "density",
              .title = "GPUs per node",
              .columns = "scenario,node_ranks,scheduling,bandwidth,predicted_s",
              .make = densityFigure,
              .analysis = "density",
              // It takes many runs, so a report has it only if the user was looking at it.
              .isUsual = [](const Study& /*study*/, const Project& project) {
                  return stateText(project.viewState, kPageKey) == kDensityPageId;
              }}}};
}

} // namespace headroom
