#include "engine/analyses/devices/devices.h"
#include "engine/support/text.h"
#include "widgets/analyses/devices/overlap_chart.h"
#include "widgets/analyses/devices/roofline_chart.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/qt_text.h"
#include "widgets/report/report.h"
#include "widgets/session/headline_text.h"

namespace headroom {
namespace {

struct KernelResults {
    Results results;
    DeviceSummary predicted;
    /// Empty where the baseline cannot finish.
    DeviceSummary baseline;
};

Bar barOf(const QString& run, bool isWhatIf, const DeviceRow& kernel, Rank ranks) {
    const Duration mean = kernel.predicted / ranks;
    const QString critical = kernel.critical.count() > 0 ? durationText(kernel.critical) : "none";
    return {run, isWhatIf, kernel.critical, std::max(mean - kernel.critical, Duration::zero()),
            critical + " on the path, " + durationText(mean) + (ranks > 1 ? " a rank" : " in all")};
}

BarGroup groupOf(const KernelResults& data, const DeviceRow& kernel) {
    const Rank ranks = data.results.study->workload().allRanks();
    BarGroup group{oneLine(nameOf(kernel.kernelClass)) + " · " + oneLine(kernel.name)};
    const std::vector<DeviceRow>& before = data.baseline.kernels;
    if (const auto same = std::ranges::find(before, kernel.name, &DeviceRow::name); same != before.end())
        group.bars.push_back(barOf("Baseline", false, *same, ranks));
    group.bars.push_back(barOf(titleOf(data.results.scenario), true, kernel, ranks));
    return group;
}

FigureBody kernelsBody(const KernelResults& data, const Look& look) {
    const std::span kernels(data.predicted.kernels);
    if (kernels.empty())
        throw InputError("There are no kernels to draw: the GPU only copies and communicates.");
    std::vector<BarGroup> groups;
    for (const DeviceRow& kernel : kernels.first(std::min(kernels.size(), mostBarPairs(look))))
        groups.push_back(groupOf(data, kernel));
    // A column has room for the time on the path alone.
    for (BarGroup& group : groups)
        for (Bar& bar : group.bars)
            bar.note = look.isNarrow() ? bar.note.section(" on the path", 0, 0) : bar.note;
    FigureBody body =
        barsBody(groups, barLegend("On the critical path", "The rest of a mean rank's calls", Activity::Kernel), look);

    body.notes << "The kernels with most time on the critical path, which is the chain that sets the run's time.";
    Duration others{};
    for (const DeviceRow& kernel : kernels.subspan(groups.size()))
        others += kernel.critical;
    if (kernels.size() > groups.size()) {
        body.smallPrint = QString("%1 of %2 kernels").arg(groups.size()).arg(kernels.size());
        body.notes << "Those not drawn have " + (others.count() > 0 ? durationText(others) : "no time") +
                          " on the critical path.";
    }
    return body;
}

void writeKernelsRows(const KernelResults& data, CsvWriter& csv) {
    const std::vector<Table> tables = deviceTables(data.predicted);
    for (std::size_t index = 0; const char* kind : {"kernel", "copy", "collective"})
        csv.add(tables.at(index++), {{"kind", "", kind}, partialField(*data.results.study)});
}

Figure kernelsFigure(const ChartRequest& request) {
    const Results results = exactResults(request, Detail::Timeline);
    const auto summaryOf = [&](const Edits& edits, const Run& run) {
        return run.timeline && !run.deadlock ? summariseDevices(*request.study, edits, *run.timeline, request.job)
                                             : DeviceSummary();
    };
    return figureOf(predictionCaption(results, request.title),
                    KernelResults{results, summaryOf(results.scenario.edits, results.exact->predicted),
                                  summaryOf({}, request.study->baselineRun())},
                    kernelsBody, writeKernelsRows);
}

FigureBody overlapBody(const Results& results, const Look& look) {
    std::vector<BarGroup> groups = overlapGroups(results);
    for (BarGroup& group : groups)
        for (Bar& bar : group.bars)
            bar.note =
                look.isNarrow() ? bar.note.section(" of ", 0, 0) + (bar.note == "none" ? "" : " exposed") : bar.note;
    if (groups.empty())
        throw InputError("There is no overlap to draw: this run has neither copies nor collectives.");
    FigureBody body = barsBody(groups, overlapLegend(), look);
    body.notes << kOverlapMeaning;
    return body;
}

void writeOverlapRows(const Results& results, CsvWriter& csv) {
    for (const BarGroup& group : overlapGroups(results))
        for (const Bar& bar : group.bars)
            csv.add(
                {bar.run.toStdString(), keyOf(group.activity), bar.solid, bar.pale, results.study->report().partial});
}

Figure overlapFigure(const ChartRequest& request) {
    const Results results = exactResults(request, Detail::Summary, Overlays::Shown);
    return figureOf(predictionCaption(results, request.title), results, overlapBody, writeOverlapRows);
}

FigureBody rooflineBody(const Roofline& roofline, const Look& look) {
    constexpr double kHeight = 380;
    return {look.plotHeight(kHeight),
            [&roofline, look](QPainter& painter, const QRectF& bounds) {
                paintRoofline(painter, roofline, {}, look, bounds);
            },
            rooflineLegend(roofline),
            {oneLine(roofline.summary()), kRooflineMeaning}};
}

Figure rooflineFigure(const ChartRequest& request) {
    const auto writeRows = [study = request.study](const Roofline& roofline, CsvWriter& csv) {
        csv.add(rooflineTable({}, roofline.kernels), {partialField(*study)});
    };
    const Study& study = *request.study;
    Caption caption = studyCaption(study, request.title);
    caption.smallPrint = {"recorded on " + baselineGpuName(study)};
    return figureOf(caption, rooflineOf(*request.study, request.job), rooflineBody, writeRows);
}

} // namespace

Exports devicesExports() {
    return {{{.name = "kernels",
              .title = "Kernels",
              .columns = "kind,name,calls,size_bytes=bytes,baseline_s,predicted_s,critical_s,class,memory_share,basis,"
                         "partial_input",
              .make = kernelsFigure,
              .analysis = "devices",
              .isUsual = isTimedRun},
             {.name = "roofline",
              .title = "Roofline",
              .columns = "operator,name,format,calls,time_s,flops,bytes,flops_per_byte,flops_per_s,bytes_per_s,"
                         "roof_share,partial_input",
              .make = rooflineFigure,
              .analysis = "roofline",
              .isUsual = isTimedRun},
             {.name = "overlap",
              .title = "Overlap",
              .columns = "scenario,activity,exposed_s,hidden_s,partial_input",
              .make = overlapFigure,
              .analysis = "devices",
              .isUsual = [](const Study& study, const Project& project) {
                  const FileFacts& facts = study.workload().facts;
                  return isTimedRun(study, project) && facts.copies + facts.collectives > 0;
              }}}};
}

} // namespace headroom
