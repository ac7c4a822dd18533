#include "engine/analyses/devices/devices.h"

#include "engine/simulation/device_costs.h"
#include "engine/support/loop_progress.h"
#include "engine/workload/folded_ranks.h"

#include <algorithm>
#include <map>

namespace headroom {
namespace {

struct Tally {
    DeviceRow row;
    Duration longest = Duration::min();
    Duration inMemory{};
    /// Of the calls whose bytes are known.
    Duration withBytes{};
    double operations = 0;
};

std::string_view basisOf(const DeviceWork& work, bool isEdited) {
    if (isEdited)
        return "edited";
    if (work.bytes > 0)
        return "shapes";
    if (work.intensity > 0)
        return "tile";
    return work.kernelClass == KernelClass::Mixed ? "unknown" : "name";
}

class Summariser {
public:
    Summariser(const Study& study, const Edits& edits)
        : workload_(study.workload()), edits_(workload_, edits), costs_(workload_, edits_, study.baseline()),
          prices_(study.baseline()) {}

    DeviceSummary run(const Timeline& predicted, const Job& job) {
        LoopProgress progress(job, "Listing kernels", workload_.operations.size() + itemsIn(predicted.lanes));
        for (OperationId id = 0; id < workload_.operations.size(); ++id) {
            progress.step();
            if (workload_.operations[id].hasDeviceWork())
                count(id);
        }
        for (const std::vector<Segment>& lane : predicted.lanes)
            for (const Segment& segment : lane) {
                progress.step();
                if (workload_.operations[segment.operation].hasDeviceWork() &&
                    segment.activity != Activity::CollectiveWaiting)
                    tallyOf(segment.operation).row.predicted +=
                        copiesRunning(segment.operation) * segment.time.length();
            }
        for (const PathStep& step : predicted.criticalPath)
            if (workload_.operations[step.operation].hasDeviceWork())
                tallyOf(step.operation).row.critical += step.time.length();
        return {rowsOf(OperationKind::Kernel), rowsOf(OperationKind::Copy), rowsOf(OperationKind::Exchange)};
    }

private:
    Rank copiesRunning(OperationId id) const { return copiesOf(workload_, workload_.rankOf(id)); }

    Tally& tallyOf(OperationId id) {
        const Operation& operation = workload_.operations[id];
        Tally*& tally = byName_[{operation.kind, operation.name}];
        if (tally == nullptr)
            tally = &tallies_[operation.kind][workload_.labelOf(id)];
        return *tally;
    }

    Duration baselineOf(OperationId id) const {
        const Operation& operation = workload_.operations[id];
        const DeviceWork& work = workload_.deviceWork[operation.partner];
        if (!work.isFromSizes)
            return operation.duration();
        const AppliedEdits none(workload_, noEdits_);
        double time = 0;
        for (const Cost part : DeviceCosts(workload_, none, {}).partsOf(id))
            time += prices_.of(prices_.forSize(part, work.bytes));
        return Duration(time);
    }

    void count(OperationId id) {
        const Operation& operation = workload_.operations[id];
        const DeviceWork& work = workload_.deviceWork[operation.partner];
        const Rank copies = copiesRunning(id);
        const Duration once = baselineOf(id);
        const Duration time = copies * once;
        Tally& tally = tallyOf(id);
        tally.row.calls += copies;
        tally.row.bytes += copies * work.bytes;
        tally.row.baseline += time;
        if (operation.kind != OperationKind::Kernel)
            return;
        tally.inMemory += time * costs_.memoryShareOf(operation);
        tally.withBytes += work.bytes > 0 ? time : Duration();
        tally.operations += copies * work.operations;
        if (once > tally.longest) {
            tally.row.format = work.format;
            tally.longest = once;
            tally.row.kernelClass = edits_.classOf(operation);
            tally.row.basis = basisOf(work, edits_.classEditOf(operation) != nullptr);
        }
    }

    std::vector<DeviceRow> rowsOf(OperationKind kind) {
        std::vector<DeviceRow> rows;
        for (const auto& [name, tally] : tallies_[kind]) {
            DeviceRow& row = rows.emplace_back(tally.row);
            row.name = name;
            row.memoryShare = row.baseline.count() > 0 ? tally.inMemory / row.baseline : 0;
            if (const double time = tally.withBytes.count(); time > 0) {
                row.byteRate = row.bytes / time;
                row.operationRate = tally.operations > 0 ? std::optional(tally.operations / time) : std::nullopt;
            }
        }
        std::ranges::stable_sort(rows, std::greater{},
                                 [](const DeviceRow& row) { return std::pair(row.critical, row.predicted); });
        return rows;
    }

    const Workload& workload_;
    Edits noEdits_;
    AppliedEdits edits_;
    DeviceCosts costs_;
    Prices prices_;
    std::map<OperationKind, std::map<std::string, Tally>> tallies_;
    std::map<std::pair<OperationKind, NameId>, Tally*> byName_;
};

} // namespace

Overlap overlapOf(const Run& run, Activity activity) {
    return {run.split[activity], std::max(run.busy[activity] - run.split[activity], Duration())};
}

DeviceSummary summariseDevices(const Study& study, const Edits& edits, const Timeline& predicted, const Job& job) {
    return study.workload().deviceWork.empty() ? DeviceSummary() : Summariser(study, edits).run(predicted, job);
}

} // namespace headroom
