#include "engine/workload/window.h"

#include "engine/support/error.h"
#include "engine/workload/trimming.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace headroom {
namespace {

/// Copies what lies in the window, then mends the links that its edges have cut.
class Cutter {
public:
    Cutter(const Workload& whole, TimeRange window, const Job& job)
        : whole_(whole), window_(window), job_(job), part_(withoutOperations(whole)),
          newId_(whole.operations.size(), kNoOperation) {}

    Workload cut() && {
        copyOperations();
        copyCollectives();
        copyGpuCalls();
        mendPartners();
        copyDependencies(whole_.afterFinish, part_.afterFinish);
        copyDependencies(whole_.afterStart, part_.afterStart);
        shareUnmodelledCalls();
        return std::move(part_);
    }

private:
    const Trimmed::Original* originalOf(OperationId id) const {
        return whole_.trimmed ? whole_.trimmed->find(id, whole_.recorded[id]) : nullptr;
    }
    TimeRange timeOf(OperationId id) const {
        const Trimmed::Original* original = originalOf(id);
        return original != nullptr ? original->time : whole_.recorded[id];
    }

    bool isInside(TimeRange time) const { return time.from >= window_.from && time.to <= window_.to; }
    bool isInside(OperationId operation) const { return isInside(timeOf(operation)); }
    bool overlaps(TimeRange time) const { return isInside(time) || (time.to > window_.from && time.from < window_.to); }

    TimeRange clipped(TimeRange time) const {
        return {std::max(time.from, window_.from) - window_.from, std::min(time.to, window_.to) - window_.from};
    }

    OperationId append(const Operation& operation, TimeRange time, OperationId old) {
        if (!whole_.scopeOfOperation.empty())
            part_.scopeOfOperation.push_back(whole_.scopeOfOperation[old]);
        part_.operations.push_back(operation);
        part_.recorded.push_back(time);
        return static_cast<OperationId>(part_.operations.size() - 1);
    }

    /// Whether something inside the window tells each operation when to start.
    std::vector<bool> findAnchored() const {
        std::vector<bool> anchored(whole_.operations.size());
        for (const auto* list : {&whole_.afterFinish, &whole_.afterStart})
            for (const auto [earlier, later] : *list) {
                job_.throwIfStopped();
                if (overlaps(timeOf(earlier)))
                    anchored[later] = true;
            }
        return anchored;
    }

    void copyOperations() {
        const std::vector<bool> anchored = findAnchored();
        std::size_t count = whole_.lanes.size();
        for (OperationId id = 0; id < whole_.operations.size(); ++id)
            count += overlaps(timeOf(id)) ? 1 : 0;
        part_.operations.reserve(count);
        part_.recorded.reserve(count);
        part_.scopeOfOperation.reserve(whole_.scopeOfOperation.empty() ? 0 : count);
        part_.deviceWork.reserve(std::min(count, whole_.deviceWork.size()));
        for (OperationId id = 0; id < whole_.operations.size(); ++id) {
            job_.throwIfStopped();
            const TimeRange time = timeOf(id);
            if (!overlaps(time))
                continue;
            Operation operation = originalOf(id) != nullptr ? originalOf(id)->operation : whole_.operations[id];
            const TimeRange inside = clipped(time);
            if (!anchored[id] && inside.from.count() > 0) {
                const OperationId delay =
                    append({.amount = inside.from.count(), .lane = operation.lane, .kind = OperationKind::Unmodelled},
                           {Duration{}, inside.from}, id);
                part_.afterFinish.push_back({delay, delay + 1});
            }
            if (!isInside(time))
                operation = clippedTo(operation, time, window_);
            if (operation.hasDeviceWork())
                copyDeviceWork(operation, isInside(time) ? 1 : inside.length() / time.length());
            newId_[id] = append(operation, inside, id);
        }
    }

    void copyDeviceWork(Operation& operation, double share) {
        DeviceWork& work = part_.deviceWork.emplace_back(whole_.deviceWork[operation.partner]);
        operation.partner = static_cast<OperationId>(part_.deviceWork.size() - 1);
        for (double* amount : {&operation.amount, &work.bytes, &work.operations, &work.rounds, &work.wholeSize})
            *amount *= share;
    }

    void keepAsRecorded(OperationId id) {
        Operation& operation = part_.operations[id];
        operation = {.lane = operation.lane, .name = operation.name, .kind = OperationKind::Unmodelled};
        cut_.push_back(id);
    }

    void noteCut(OperationId id, std::string_view text) {
        const bool isFirst = std::ranges::find(part_.report.notes, text, &Note::text) == part_.report.notes.end();
        part_.report.add(Severity::Remark, text, isFirst ? whole_.describe(id) : "");
    }

    void copyCollectives() {
        for (const Collective& collective : whole_.collectives) {
            const bool isWhole = std::ranges::all_of(collective.members, [&](OperationId id) { return isInside(id); });
            if (!isWhole &&
                std::ranges::all_of(collective.members, [&](auto id) { return newId_[id] == kNoOperation; }))
                continue;
            Collective copy = collective;
            for (OperationId& member : copy.members) {
                const OperationId old = std::exchange(member, newId_[member]);
                if (isWhole) {
                    part_.operations[member].partner = static_cast<OperationId>(part_.collectives.size());
                } else if (member != kNoOperation) {
                    keepAsRecorded(member);
                    noteCut(old, "A collective call cut by the window's edge keeps its recorded time.");
                }
            }
            if (isWhole)
                part_.collectives.push_back(std::move(copy));
        }
    }

    /// The Exchanges of one that an edge cuts are only scaled.
    void copyGpuCalls() {
        part_.gpuCollectives.groups = whole_.gpuCollectives.groups;
        for (const GpuCollective& call : whole_.gpuCollectives.calls)
            if (std::ranges::all_of(call.members,
                                    [&](const GpuCollective::Member& each) { return isInside(each.exchange); }))
                for (GpuCollective::Member& member : part_.gpuCollectives.calls.emplace_back(call).members)
                    member.exchange = newId_[member.exchange];
    }

    void mendPartners() {
        using enum OperationKind;
        // Posts and waits come second, because they follow what became of their partners.
        for (const bool messages : {true, false}) {
            for (OperationId id = 0; id < whole_.operations.size(); ++id) {
                job_.throwIfStopped();
                const Operation& old = whole_.operations[id];
                if (newId_[id] == kNoOperation || old.partner == kNoOperation)
                    continue;
                if (messages && (old.kind == Send || old.kind == Receive))
                    mendMessage(id, old.partner);
                else if (!messages && (old.kind == Post || old.kind == Wait))
                    mendRequest(newId_[id], newId_[old.partner]);
            }
        }
    }

    void mendMessage(OperationId id, OperationId partner) {
        if (isInside(id) && isInside(partner)) {
            part_.operations[newId_[id]].partner = newId_[partner];
            return;
        }
        keepAsRecorded(newId_[id]);
        if (newId_[partner] == kNoOperation || id < partner)
            noteCut(id, "A message cut by the window's edge keeps its recorded time.");
    }

    void mendRequest(OperationId id, OperationId partner) {
        if (partner == kNoOperation || part_.operations[partner].kind == OperationKind::Unmodelled)
            keepAsRecorded(id);
        else
            part_.operations[id].partner = partner;
    }

    void copyDependencies(const LargeVector<Dependency>& from, LargeVector<Dependency>& to) const {
        job_.throwIfStopped();
        to.reserve(to.size() + std::min(from.size(), 2 * part_.operations.size()));
        for (const auto [earlier, later] : from)
            if (newId_[earlier] != kNoOperation && newId_[later] != kNoOperation)
                to.push_back({newId_[earlier], newId_[later]});
    }

    /// The operations of one call all carry the call's time. It is kept once, by the first that was cut.
    void shareUnmodelledCalls() {
        std::ranges::sort(cut_);
        std::map<OperationId, OperationId> keeperOfCall;
        OperationId keeper = kNoOperation;
        for (const OperationId id : cut_) {
            if (keeper != kNoOperation && isSameCall(keeper, id))
                continue;
            keeper = id;
            part_.operations[id].amount = part_.recorded[id].length().count();
            OperationId first = id;
            while (first > 0 && isSameCall(first - 1, id))
                --first;
            if (first != id)
                keeperOfCall[first] = id;
        }
        for (auto* list : {&part_.afterFinish, &part_.afterStart})
            startWithTheirCalls(keeperOfCall, *list);
    }

    bool isSameCall(OperationId one, OperationId other) const {
        return isSameLane(one, other) && part_.recorded[one] == part_.recorded[other];
    }

    bool isSameLane(OperationId one, OperationId other) const {
        return other < part_.operations.size() && part_.operations[one].lane == part_.operations[other].lane;
    }

    /// Kept time runs beside its call's other messages. After them, their time would count twice.
    void startWithTheirCalls(const std::map<OperationId, OperationId>& keeperOfCall,
                             LargeVector<Dependency>& list) const {
        if (keeperOfCall.empty())
            return;
        LargeVector<Dependency> mended;
        for (const auto [earlier, later] : list) {
            const auto next = keeperOfCall.lower_bound(later);
            if (next != keeperOfCall.end() && next->first == later)
                mended.push_back({earlier, next->second});
            if (next == keeperOfCall.begin() || std::prev(next)->second != later || earlier + 1 != later)
                mended.push_back({earlier, later});
            else if (isSameLane(later, later + 1))
                mended.push_back({earlier, later + 1});
        }
        list = std::move(mended);
    }

    const Workload& whole_;
    TimeRange window_;
    const Job& job_;
    Workload part_;
    std::vector<OperationId> newId_;
    std::vector<OperationId> cut_;
};

} // namespace

std::optional<TimeRange> chooseWindow(const Workload& whole, std::optional<TimeRange> wanted) {
    if (!whole.isRecorded()) {
        if (wanted)
            throw UsageError(
                fmt::format("{} is a schedule. Only a recording has times to choose a window by.", whole.source));
        return std::nullopt;
    }
    const Duration span = *whole.facts.span;
    if (!wanted)
        return whole.defaultWindow.value_or(TimeRange{{}, span});
    if (wanted->from >= span)
        throw UsageError(fmt::format("The window starts at {}, but the recording ends at {}.",
                                     formatDuration(wanted->from), formatDuration(span)));
    return TimeRange{std::max(wanted->from, Duration{}), std::min(wanted->to, span)};
}

void setDefaultWindow(Workload& workload, TimeRange run, Duration lastStart, std::string_view late) {
    constexpr double kNotableShare = 0.1;
    workload.defaultWindow = run;
    const double share = (lastStart - run.from) / run.length();
    if (!(share > kNotableShare && share < 1))
        return;
    workload.defaultWindow = {lastStart, run.to};
    workload.wholeRun = run;
    workload.report.add(Severity::Remark,
                        fmt::format("Some ranks {} for the first {:.0f}% of the run, so the default window starts "
                                    "after that. The window {} is the whole run.",
                                    late, 100 * share, describeWindow(run)));
}

Workload withoutOperations(const Workload& whole) {
    Workload part;
    part.source = whole.source;
    part.facts = whole.facts;
    part.report = whole.report;
    part.ranks = whole.ranks;
    part.lanes = whole.lanes;
    part.nodeOfRank = whole.nodeOfRank;
    part.names = whole.names;
    part.gpu = whole.gpu;
    part.scopes = whole.scopes;
    part.rankNumbers = whole.rankNumbers;
    part.mpi = whole.mpi;
    return part;
}

Workload cutToWindow(const Workload& whole, TimeRange window, const Job& job) {
    return cutToOwnTime(whole, {window.from - originOf(whole), window.to - originOf(whole)}, job);
}

Workload cutToOwnTime(const Workload& whole, TimeRange window, const Job& job) {
    return Cutter(whole, window, job).cut();
}

std::string describeWindow(TimeRange window) {
    const double length = std::max(toSeconds(window.length()), 1e-9);
    const int decimals = std::clamp(3 - static_cast<int>(std::floor(std::log10(length))), 0, 9);
    return fmt::format("{:.{}f}s:{:.{}f}s", toSeconds(window.from), decimals, toSeconds(window.to), decimals);
}

} // namespace headroom
