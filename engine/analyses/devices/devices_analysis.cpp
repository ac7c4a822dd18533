#include "engine/analyses/analysis.h"
#include "engine/analyses/devices/devices.h"
#include "engine/analyses/range_fields.h"

#include <fmt/format.h>

namespace headroom {
namespace {

constexpr std::size_t kDeviceRowsShown = 15;
constexpr std::size_t kNameShown = 64;

Table overlapTable(const Prediction& prediction) {
    Table table;
    for (const auto& [activity, key] : {std::pair{Activity::Collective, "collectives"},
                                        {Activity::CollectiveWaiting, "collective_waiting"},
                                        {Activity::Copy, "copies"}}) {
        const Overlap before = overlapOf(prediction.baseline, activity);
        const Overlap after = overlapOf(prediction.predicted, activity);
        table.add({{"*", "Mean rank", Value(key).saying(std::string(nameOf(activity)))},
                   {"overlap/baseline/*/exposed_s", "Exposed, baseline", before.exposed},
                   {"overlap/baseline/*/hidden_s", "Hidden, baseline", before.hidden},
                   {"overlap/predicted/*/exposed_s", "Exposed, predicted", after.exposed},
                   {"overlap/predicted/*/hidden_s", "Hidden, predicted", after.hidden}},
                  (before.exposed + before.hidden + after.exposed + after.hidden).count() > 0);
    }
    return table;
}

Table deviceTable(const char* key, const char* title, std::span<const DeviceRow> rows, bool listsAll) {
    Table table(key);
    for (const DeviceRow& row : rows) {
        const bool isKernel = !row.basis.empty();
        Fields fields{
            {"critical_s", "Critical path", row.critical},
            {"predicted_s", "Predicted", row.predicted},
            {"baseline_s", "Baseline", row.baseline},
            {"calls", "Calls", row.calls},
            {"bytes", isKernel ? "" : "Moved", row.bytes > 0 ? Value::size(row.bytes) : Value().saying("unknown")}};
        if (isKernel)
            fields.insert(fields.end(),
                          {{"memory_share", "Memory", Value::share(row.memoryShare)},
                           {"class", "Class", nameOf(row.kernelClass)},
                           {"basis", "From", row.basis},
                           {"format", "", row.format == NumberFormat::Unknown ? Value() : nameOf(row.format)},
                           {"flops_per_s", "", Value::of(row.operationRate, Unit::FlopRate)},
                           {"bytes_per_s", "", Value::of(row.byteRate, Unit::ByteRate)}});
        const bool isCut = !listsAll && row.name.size() > kNameShown;
        fields.push_back(
            {"name", title, isCut ? Value(row.name).saying(fmt::format("{:.{}}*", row.name, kNameShown)) : row.name});
        table.add(fields);
    }
    if (!listsAll)
        table.showFirst(kDeviceRowsShown);
    return table;
}

std::optional<std::string> whyNoDevices(const Study& study, const Scenario& /*scenario*/) {
    if (!study.workload().deviceWork.empty())
        return std::nullopt;
    return fmt::format("{}: has no GPU work{}.", study.workload().source,
                       study.whole()->deviceWork.empty() ? "" : " in the studied window");
}

Findings runDevices(Question& question) {
    const Prediction& prediction = question.predict(Detail::Timeline);
    const Study& study = question.study();
    if (const auto reason = whyNoDevices(study, question.scenario()))
        throw InputError(*reason);
    const std::string& gpu = study.workload().gpu.name;
    Findings findings{.facts = {{"gpu", "GPU", gpu.empty() ? Value().saying("not named") : gpu},
                                {"predicted_s", "Predicted", prediction.predicted.time},
                                {"speedup", "Speedup", Value::speedup(prediction.speedup())}},
                      .tables = deviceTables(summariseDevices(study, question.scenario().edits,
                                                              *prediction.predicted.timeline, question.job),
                                             question.settings.has(kAllOption.name))};
    addRange(findings.facts, question, prediction);
    findings.tables.push_back(overlapTable(prediction));
    return findings;
}

} // namespace

std::vector<Table> deviceTables(const DeviceSummary& summary, bool listsAll) {
    return {deviceTable("kernels", "Kernel, all ranks", summary.kernels, listsAll),
            deviceTable("copies", "Copy, all ranks", summary.copies, listsAll),
            deviceTable("collectives", "GPU collective, all ranks", summary.collectives, listsAll)};
}

Analysis devicesAnalysis() {
    return {.id = "devices",
            .help = "List kernels, copies and GPU collectives by their weight",
            .options = {kAllOption},
            .whyNot = whyNoDevices,
            .run = runDevices};
}

} // namespace headroom
