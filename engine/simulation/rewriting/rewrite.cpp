#include "engine/simulation/rewriting/rewrite.h"

#include "engine/support/error.h"
#include "engine/workload/trimming.h"

#include <algorithm>
#include <numeric>

namespace headroom {

Rewrite::Rewrite(const Workload& original, const AppliedEdits& edits, const Job& job)
    : original_(original), edits_(edits), job_(job), count_(static_cast<OperationId>(original.operations.size())),
      changed_(std::make_shared<Workload>(original)), byLane_(original.lanes.size()), firstPredecessor_(count_ + 1),
      predecessors_(original.afterFinish.size() + original.afterStart.size()), isNonBlocking_(count_) {
    job.throwIfStopped();
    for (OperationId id = 0; id < count_; ++id)
        byLane_[original.operations[id].lane].push_back(id);
    for (const auto* list : {&original.afterFinish, &original.afterStart})
        for (const Dependency dependency : *list)
            ++firstPredecessor_[dependency.later];
    std::partial_sum(firstPredecessor_.begin(), firstPredecessor_.end(), firstPredecessor_.begin());
    constexpr OperationId kIdBits = kMaxOperations - 1;
    for (const auto [earlier, later] : original.afterFinish)
        predecessors_[--firstPredecessor_[later]] = {earlier & kIdBits, 0};
    for (const auto [earlier, later] : original.afterStart) {
        predecessors_[--firstPredecessor_[later]] = {earlier & kIdBits, 1};
        if (original.operations[earlier].lane == original.operations[later].lane)
            isNonBlocking_[earlier] = true;
    }
}

std::span<const Rewrite::Predecessor> Rewrite::predecessorsOf(OperationId id) const {
    return std::span(predecessors_).first(firstPredecessor_[id + 1]).subspan(firstPredecessor_[id]);
}

bool mayBlock(OperationKind kind) {
    using enum OperationKind;
    return kind == Send || kind == Receive || kind == Wait || kind == Collective || kind == Sync;
}

bool Rewrite::blocks(OperationId id) const {
    return !isNonBlocking_[id] && mayBlock((*this)[id].kind);
}

bool Rewrite::startsTransfer(OperationId id) const {
    const OperationKind kind = (*this)[id].kind;
    return isNonBlocking_[id] && (kind == OperationKind::Send || kind == OperationKind::Collective);
}

double Rewrite::scaleOf(OperationId id) const {
    return edits_.program().hostShareOf(originOf(id)) / edits_.speedOf(originOf(id));
}

Duration Rewrite::workOf(OperationId id) const {
    const Operation& operation = (*this)[id];
    const bool isWork = operation.kind == OperationKind::Compute || operation.kind == OperationKind::Kernel;
    return isWork ? operation.duration() * scaleOf(id) : Duration();
}

void Rewrite::scaleWork(OperationId id, double factor) {
    Operation& operation = changed_->operations[id];
    operation.amount *= factor;
    if (operation.kind == OperationKind::Kernel) {
        DeviceWork& work = changed_->deviceWork[operation.partner];
        work.bytes *= factor;
        work.operations *= factor;
    }
}

OperationId Rewrite::addWork(OperationId origin, Duration work, bool yields) {
    const auto id = static_cast<OperationId>(changed_->operations.size());
    const Operation& old = original_.operations[origin];
    added_.push_back({origin, yields});
    changed_->operations.push_back({.amount = work.count() / scaleOf(origin), .lane = old.lane, .name = old.name});
    if (!original_.recorded.empty())
        changed_->recorded.push_back(original_.recorded[origin]);
    return id;
}

void Rewrite::startWith(OperationId added, OperationId id) {
    for (const Predecessor before : predecessorsOf(id)) {
        if (before.afterStart != 0)
            changed_->afterStart.push_back({before.id, added});
        else if (before.id != original_.operations[id].partner || !isNonBlocking_[before.id])
            order(before.id, added);
    }
}

void Rewrite::remove(OperationId id) {
    Operation& operation = changed_->operations[id];
    operation = {.lane = operation.lane, .name = operation.name, .kind = OperationKind::Post};
}

void Rewrite::removeRequests() {
    for (OperationId id = 0; id < count_; ++id)
        if (const Operation& operation = (*this)[id];
            (operation.kind == OperationKind::Post || operation.kind == OperationKind::Wait) &&
            operation.partner != kNoOperation && (*this)[operation.partner].kind == OperationKind::Post)
            remove(id);
}

Duration Rewrite::shortStretchOf(LaneId lane) const {
    job_.throwIfStopped();
    if (original_.trimmed && !original_.trimmed->shortStretches.empty())
        return original_.trimmed->shortStretches[lane];
    std::vector<Duration> stretches(1);
    for (const OperationId id : operationsOf(lane)) {
        stretches.back() += workOf(id);
        if (blocks(id) && stretches.back() > Duration())
            stretches.emplace_back();
    }
    return shortStretchAmong(std::move(stretches));
}

Duration shortStretchAmong(std::vector<Duration> stretches) {
    std::erase(stretches, Duration());
    std::ranges::sort(stretches);
    // A start-up that dwarfs the steps says nothing of them.
    constexpr std::size_t kManyStretches = 64;
    if (stretches.size() > kManyStretches)
        stretches.pop_back();
    // A tenth of the length that three quarters of the work reach.
    Duration left = std::reduce(stretches.begin(), stretches.end()) / 4;
    for (const Duration stretch : stretches) {
        left -= stretch;
        if (left <= Duration())
            return stretch / 10;
    }
    return {};
}

bool rewritesProgram(const Edits& edits) {
    return !edits.balances.empty() || !edits.overlaps.empty() || !edits.barriers.empty() || !edits.merges.empty();
}

std::optional<Rewrite> rewriteProgram(const Workload& workload, const Edits& edits, const AppliedEdits& applied,
                                      const Job& job) {
    if (!rewritesProgram(edits))
        return std::nullopt;
    if (workload.profile)
        throw UsageError(
            "A profile does not tell who waits for whom, so its program cannot be changed. Record a trace.");
    std::optional<Rewrite> rewrite(std::in_place, workload, applied, job);
    // Work is balanced between the barriers as they were, and overlaps the calls that are left.
    for (const BalanceEdit& edit : edits.balances)
        balance(*rewrite, edit);
    if (!edits.barriers.empty())
        removeBarriers(*rewrite, edits.barriers);
    if (!edits.merges.empty())
        mergeMessages(*rewrite, edits.merges);
    if (!edits.overlaps.empty())
        overlap(*rewrite, edits.overlaps);
    return rewrite;
}

} // namespace headroom
