#include "engine/simulation/folding/foldable_calls.h"

namespace headroom {
namespace {

/// Smaller runs take a fraction of a second as they are.
constexpr Rank kFewestFoldedRanks = 256;
constexpr std::uint64_t kFewestFoldedMessages = 400'000;
/// A smaller call has few more tasks than Joins.
constexpr std::size_t kFewestFoldedMembers = 8;

bool waitsForAll(const AlgorithmChooser::Chosen& chosen) {
    const CollectiveCall& call = chosen.call;
    return (!isRooted(call.kind) && call.kind < CollectiveKind::Scan) || chosen.method->hasStepForEach(call.members());
}

/// By collective.
std::vector<bool> findNonBlocking(const Workload& workload) {
    std::vector<bool> isNonBlocking;
    for (const Collective& call : workload.collectives)
        isNonBlocking.push_back(call.form == CallForm::NonBlocking);
    for (const Operation& wait : workload.operations)
        if (wait.kind == OperationKind::Wait && wait.partner != kNoOperation)
            if (const Operation& call = workload.operations[wait.partner]; call.kind == OperationKind::Collective)
                isNonBlocking[call.partner] = true;
    return isNonBlocking;
}

/// Keeps the calls at which as many transfers have ended as have begun.
void dropThoseOutlasted(const Workload& workload, const std::vector<bool>& isNonBlocking, std::vector<bool>& folds) {
    struct LaneCount {
        std::uint32_t calls = 0;
        bool communicates = false;
    };
    const auto count = static_cast<std::uint32_t>(std::ranges::count(folds, true));
    std::vector<LaneCount> lanes(workload.lanes.size());
    // By the number of calls before: the transfers that begin there less those that end, and the next call.
    std::vector<std::int64_t> begun(count + 1);
    std::vector<std::uint32_t> order(count);
    for (const Operation& operation : workload.operations) {
        using enum OperationKind;
        LaneCount& lane = lanes[operation.lane];
        if (operation.kind == Collective && folds[operation.partner]) {
            order[lane.calls++] = operation.partner;
        } else if (operation.kind == Send || operation.kind == Receive || operation.kind == Collective) {
            lane.communicates = true;
            begun[lane.calls] += operation.kind == Receive                                    ? -1
                                 : operation.kind == Send || isNonBlocking[operation.partner] ? 1
                                                                                              : 0;
        } else if (operation.kind == Wait && operation.partner != kNoOperation) {
            begun[lane.calls] -= workload.operations[operation.partner].kind == Collective ? 1 : 0;
        }
    }
    // Another thread's messages may be under way at any time.
    if (std::ranges::any_of(lanes, [&](LaneCount lane) { return lane.communicates && lane.calls < count; }))
        return folds.assign(folds.size(), false);
    std::int64_t underWay = 0;
    for (std::uint32_t call = 0; call < count; ++call) {
        underWay += begun[call];
        folds[order[call]] = underWay == 0;
    }
}

/// Keeps the calls in which no member has a send or a collective under way, or another thread that may have one.
void dropThoseBesideOthers(const Workload& workload, std::vector<bool>& folds) {
    constexpr LaneId kNone = std::numeric_limits<LaneId>::max();
    constexpr LaneId kSeveral = kNone - 1;
    std::vector<LaneId> senders(workload.ranks, kNone);
    // By lane: the first request that is completed after the operation at hand.
    std::vector<OperationId> openFrom(workload.lanes.size(), kNoOperation);
    for (auto id = static_cast<OperationId>(workload.operations.size()); id-- > 0;) {
        using enum OperationKind;
        const Operation& operation = workload.operations[id];
        if (operation.kind == Wait)
            openFrom[operation.lane] = std::min(openFrom[operation.lane], operation.partner);
        if (operation.kind == Collective && openFrom[operation.lane] <= id)
            folds[operation.partner] = false;
        if (LaneId& sender = senders[workload.rankOf(id)];
            operation.kind == Send || operation.kind == Receive || operation.kind == Collective)
            sender = sender == kNone || sender == operation.lane ? operation.lane : kSeveral;
    }
    const auto hasSeveral = [&](OperationId member) { return senders[workload.rankOf(member)] == kSeveral; };
    for (std::size_t index = 0; index < folds.size(); ++index)
        folds[index] = folds[index] && std::ranges::none_of(workload.collectives[index].members, hasSeveral);
}

} // namespace

std::vector<CallFold> findFoldableCalls(const Workload& workload, AlgorithmChooser& chooser, CallFolding folding,
                                        const Job& job) {
    std::vector folds(workload.collectives.size(), workload.unfoldedRanks > 0 ? CallFold::Timed : CallFold::None);
    const bool mustBeLarge = folding == CallFolding::WhereLarge;
    if (folds.empty() || workload.unfoldedRanks > 0 || folding == CallFolding::Never || workload.played ||
        (mustBeLarge && workload.ranks < kFewestFoldedRanks))
        return folds;
    const std::vector<bool> isNonBlocking = findNonBlocking(workload);
    std::vector<bool> isTimed(folds.size());
    std::vector<bool> isAmongTasks(folds.size());
    std::uint64_t messages = 0;
    for (std::size_t index = 0; index < folds.size(); ++index) {
        const Collective& call = workload.collectives[index];
        if (call.members.size() < std::min<std::size_t>(workload.ranks, kFewestFoldedMembers) || isNonBlocking[index] ||
            call.form == CallForm::Neighbourhood || !call.blocks.empty())
            continue;
        job.throwIfStopped();
        const AlgorithmChooser::Chosen chosen = chooser.choose(call);
        if (chosen.call.sampling > 1 || chosen.method->name == kClairvoyant)
            continue;
        isTimed[index] = call.members.size() == workload.ranks && waitsForAll(chosen);
        isAmongTasks[index] = call.members.size() >= kFewestFoldedMembers;
        messages += std::min(chosen.method->mostTransfersFor(chosen.call), kFewestFoldedMessages);
    }
    if (mustBeLarge && messages < kFewestFoldedMessages)
        return folds;
    dropThoseOutlasted(workload, isNonBlocking, isTimed);
    if (isAmongTasks != isTimed)
        dropThoseBesideOthers(workload, isAmongTasks);
    for (std::size_t index = 0; index < folds.size(); ++index)
        folds[index] = isTimed[index] ? CallFold::Timed : isAmongTasks[index] ? CallFold::AmongTasks : CallFold::None;
    return folds;
}

} // namespace headroom
