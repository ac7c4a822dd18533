#include "engine/analyses/devices/roofline.h"

#include "engine/simulation/device_costs.h"
#include "engine/support/loop_progress.h"
#include "engine/workload/folded_ranks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace headroom {
namespace {

/// The share of the time that earns a kind of arithmetic its roof.
constexpr double kLeastUnderRoof = 0.005;

bool hasKnownWork(const Workload& workload, const Operation& operation) {
    if (operation.kind != OperationKind::Kernel || operation.amount <= 0)
        return false;
    // The driver's fills and copies have bytes too, but those are not their operator's.
    const DeviceWork& work = workload.deviceWork[operation.partner];
    return work.bytes > 0 && (work.operations > 0 || work.format != NumberFormat::Unknown);
}

std::string roofNameOf(CostKind kind, NumberFormat format) {
    if (kind == CostKind::Instructions || kind == CostKind::VectorWork)
        return "other kernels";
    const std::string_view numbers = format == NumberFormat::Unknown ? "16-bit" : nameOf(format);
    return fmt::format("{} {}", numbers, kind == CostKind::Fp64Work ? "arithmetic" : "products");
}

/// Calls within a fifth of each other's amounts share a row.
int sizeClassOf(double amount) {
    return static_cast<int>(std::round(4 * std::log2(std::max(amount, 1.0))));
}

void addTo(RooflineRow& sum, const RooflineRow& part) {
    sum.calls += part.calls;
    sum.time += part.time;
    sum.bytes += part.bytes;
    sum.operations += part.operations;
    if (part.onRoof)
        sum.onRoof = sum.onRoof.value_or(Duration()) + *part.onRoof;
}

/// `kernels` has the longest first.
std::vector<RooflineRow> operatorsOf(std::span<const RooflineRow> kernels) {
    std::map<std::string_view, RooflineRow> byName;
    for (const RooflineRow& kernel : kernels) {
        const RooflineRow first{.operatorName = kernel.operatorName, .format = kernel.format};
        addTo(byName.try_emplace(kernel.operatorName, first).first->second, kernel);
    }
    std::vector<RooflineRow> operators;
    for (auto& [name, row] : byName)
        operators.push_back(std::move(row));
    std::ranges::stable_sort(operators, std::greater{}, &RooflineRow::time);
    return operators;
}

} // namespace

std::optional<std::string> whyNoRoofline(const Study& study) {
    const Workload& workload = study.workload();
    if (!workload.deviceWork.empty() && std::ranges::any_of(workload.operations, [&](const Operation& operation) {
            return hasKnownWork(workload, operation) && workload.deviceWork[operation.partner].operations > 0;
        }))
        return std::nullopt;
    return fmt::format("{}: tells no kernel's operations and bytes. Record with PyTorch's profiler and "
                       "record_shapes=True, outside a graph.",
                       workload.source);
}

Roofline rooflineOf(const Study& study, const Job& job) {
    const Workload& workload = study.workload();
    const Prices prices(study.baseline());
    Roofline roofline;
    if (unknownGpuRates(*study.setup().fitted, study.kernelMix()).empty())
        roofline.bandwidth = study.baseline()[ParameterId::GpuBandwidth];

    std::map<std::tuple<NameId, NameId, int, int>, RooflineRow> rows;
    std::map<CostKind, std::pair<NumberFormat, Duration>> kinds;
    Duration all{};
    Duration known{};
    LoopProgress progress(job, "Placing the kernels", workload.operations.size());
    for (OperationId id = 0; id < workload.operations.size(); ++id) {
        progress.step();
        const Operation& kernel = workload.operations[id];
        const Rank copies = copiesOf(workload, workload.rankOf(id));
        all += kernel.kind == OperationKind::Kernel ? copies * kernel.duration() : Duration();
        if (!hasKnownWork(workload, kernel))
            continue;
        const DeviceWork& work = workload.deviceWork[kernel.partner];
        const NameId scope =
            workload.scopeOfOperation.empty() ? kNoName : workload.scopes[workload.scopeOfOperation[id]].name;
        const auto [row, isNew] =
            rows.try_emplace({scope, kernel.name, sizeClassOf(work.bytes), sizeClassOf(work.operations)});
        if (isNew)
            row->second = {std::string(scope == kNoName ? "no operator" : workload.names[scope]), workload.labelOf(id),
                           work.format};
        RooflineRow call{.calls = copies,
                         .time = copies * kernel.duration(),
                         .bytes = copies * work.bytes,
                         .operations = copies * work.operations};
        const CostKind kind = arithmeticOf(work.kernelClass, work.format);
        if (roofline.bandwidth) {
            call.onRoof =
                copies * Duration(std::max(work.bytes / *roofline.bandwidth, prices.of({kind, work.operations})));
            if (work.operations > 0)
                kinds[kind] = {work.format, kinds[kind].second + call.time};
        }
        addTo(row->second, call);
        known += call.time;
    }
    roofline.share = all.count() > 0 ? known / all : 0;
    for (const auto& [kind, use] : kinds)
        if (use.second >= kLeastUnderRoof * known)
            roofline.roofs.push_back({roofNameOf(kind, use.first), 1 / prices.slopeOf(kind)});
    std::ranges::stable_sort(roofline.roofs, std::greater{}, &Roof::rate);

    for (auto& [key, row] : rows)
        roofline.kernels.push_back(std::move(row));
    std::ranges::stable_sort(roofline.kernels, std::greater{}, &RooflineRow::time);
    roofline.operators = operatorsOf(roofline.kernels);
    std::map<std::string_view, std::size_t> places;
    for (const RooflineRow& each : roofline.operators)
        places.emplace(each.operatorName, places.size());
    std::ranges::stable_sort(roofline.kernels, {}, [&](const RooflineRow& row) { return places.at(row.operatorName); });
    return roofline;
}

std::string Roofline::summary() const {
    const std::string covered = fmt::format("Shapes tell the work of {:.0f}% of the kernels' time.", 100 * share);
    if (!bandwidth || operators.empty())
        return covered + " The GPU is not known, so there is no roof.";
    RooflineRow sum;
    for (const RooflineRow& each : operators)
        addTo(sum, each);
    const RooflineRow& worst =
        *std::ranges::max_element(operators, {}, [](const RooflineRow& row) { return row.time - *row.onRoof; });
    const std::string reached =
        fmt::format("{} It runs at {:.0f}% of the roof.", covered, 100 * (*sum.onRoof / sum.time));
    return worst.time <= *worst.onRoof ? reached
                                       : fmt::format("{} {} loses most: {}.", reached, worst.operatorName,
                                                     formatDuration(worst.time - *worst.onRoof));
}

Table rooflineTable(std::string key, std::span<const RooflineRow> rows) {
    constexpr std::size_t kKernelShown = 48;
    Table table(std::move(key));
    for (const RooflineRow& row : rows) {
        const auto ifArithmetic = [&](double value) {
            return row.operations > 0 ? std::optional(value) : std::nullopt;
        };
        Fields fields{{"operator", "Operator", row.operatorName},
                      {"time_s", "Time", row.time},
                      {"calls", "Calls", row.calls},
                      {"flops", "", row.operations},
                      {"bytes", "", row.bytes},
                      {"flops_per_byte", "FLOP/B", ifArithmetic(row.intensity())},
                      {"flops_per_s", "Arithmetic", Value::of(ifArithmetic(row.operationRate()), Unit::FlopRate)},
                      {"bytes_per_s", "Memory", Value::of(row.byteRate(), Unit::ByteRate)},
                      {"roof_share", "Of the roof", row.onRoof ? Value::share(*row.onRoof / row.time) : Value()},
                      {"format", "Format", row.format == NumberFormat::Unknown ? Value() : nameOf(row.format)}};
        if (!row.kernel.empty())
            fields.push_back({"name", "Kernel",
                              Value(row.kernel)
                                  .saying(fmt::format("{:.{}}{}", row.kernel, kKernelShown,
                                                      row.kernel.size() > kKernelShown ? "*" : ""))});
        table.add(fields);
    }
    return table;
}

} // namespace headroom
