// A merged message is sent where the first of its parts was, never blocks, and is received where the first of them was
// received. No operation then waits for anything later than it did before, so merging cannot cause a deadlock.

#include "engine/simulation/rewriting/rewrite.h"
#include "engine/simulation/rewriting/targets.h"

#include <algorithm>
#include <map>
#include <set>

namespace headroom {
namespace {

/// Sends that are this close belong together, whatever else the program computes.
constexpr Duration kBackToBack = std::chrono::microseconds(20);

/// Whether each operation waits for the one before.
bool isSequential(const Rewrite& rewrite, LaneId lane) {
    const std::span<const OperationId> program = rewrite.operationsOf(lane);
    return std::ranges::adjacent_find(program, [&](OperationId before, OperationId id) {
               return std::ranges::none_of(rewrite.predecessorsOf(id), [&](auto each) { return each.id == before; });
           }) == program.end();
}

/// By OperationId, the other end of each message. In a schedule it is known only where it cannot depend on the machine.
std::vector<OperationId> partnersOf(const Rewrite& rewrite) {
    const Workload& workload = rewrite.original();
    std::vector<OperationId> partners(workload.operations.size(), kNoOperation);
    std::map<std::tuple<Rank, Rank, Tag>, std::array<std::vector<OperationId>, 2>> channels;
    std::set<Rank> takeAnything;
    for (OperationId id = 0; id < partners.size(); ++id) {
        rewrite.job().throwIfStopped();
        const Operation& operation = workload.operations[id];
        if (operation.kind != OperationKind::Send && operation.kind != OperationKind::Receive)
            continue;
        if (operation.partner != kNoOperation)
            partners[id] = operation.partner;
        else if (operation.kind == OperationKind::Send)
            channels[{workload.rankOf(id), operation.peer, operation.tag}][0].push_back(id);
        else if (operation.peer == kAnyRank || operation.tag == kAnyTag)
            takeAnything.insert(workload.rankOf(id));
        else
            channels[{operation.peer, workload.rankOf(id), operation.tag}][1].push_back(id);
    }
    std::vector<bool> sequential(workload.lanes.size());
    for (LaneId lane = 0; lane < sequential.size() && !channels.empty(); ++lane)
        sequential[lane] = isSequential(rewrite, lane);
    const auto isOrdered = [&](const std::vector<OperationId>& ends) {
        const LaneId lane = rewrite[ends.front()].lane;
        return ends.size() == 1 || (sequential[lane] && std::ranges::all_of(ends, [&](OperationId id) {
                                        return rewrite[id].lane == lane;
                                    }));
    };
    for (const auto& [key, ends] : channels) {
        const auto& [sends, receives] = ends;
        if (takeAnything.contains(std::get<1>(key)) || sends.size() != receives.size() || !isOrdered(sends) ||
            !isOrdered(receives))
            continue;
        for (std::size_t index = 0; index < sends.size(); ++index) {
            partners[sends[index]] = receives[index];
            partners[receives[index]] = sends[index];
        }
    }
    return partners;
}

class Merger {
public:
    Merger(Rewrite& rewrite, std::span<const MergeEdit> edits)
        : rewrite_(rewrite), original_(rewrite.original()), partners_(partnersOf(rewrite)),
          shares_(sharesOfCalls(original_, edits, "call that sends small messages",
                                [&](OperationId id) { return isSmallSend(original_.operations[id]); })) {}

    void run() {
        for (LaneId lane = 0; lane < original_.lanes.size(); ++lane)
            shortStretches_.push_back(rewrite_.shortStretchOf(lane));
        for (LaneId lane = 0; lane < original_.lanes.size(); ++lane)
            mergeOn(lane);
        rewrite_.removeRequests();
    }

private:
    /// A message that further ones may join.
    struct Carrier {
        OperationId send = kNoOperation;
        /// The computes of the burst that come before it, or have been moved there.
        std::size_t computes = 0;
    };

    /// Whether its sender had received one of the latest sends by then, so that the next send may depend on it.
    bool isAnswer(OperationId receive) const {
        const OperationId send = partners_[receive];
        if (send == kNoOperation)
            return true;
        const auto reached = firstReceived_.find(original_.operations[send].lane);
        return reached != firstReceived_.end() && reached->second < send;
    }

    void mergeOn(LaneId lane) {
        endBurst();
        isSequential_ = isSequential(rewrite_, lane);
        Duration gap{};
        bool hasReceived = false;
        for (const OperationId id : rewrite_.operationsOf(lane)) {
            const Operation& operation = original_.operations[id];
            if (operation.kind == OperationKind::Compute) {
                gap += rewrite_.workOf(id);
                computes_.push_back(id);
            } else if (operation.kind == OperationKind::Receive) {
                hasReceived = true;
                if (isAnswer(id))
                    endBurst();
            } else if (operation.kind == OperationKind::Collective || operation.kind == OperationKind::Sync) {
                endBurst();
            } else if (operation.kind == OperationKind::Send) {
                // Compute between a receive and a send is the next step, unless the steps are far longer.
                if (gap >= std::max(shortStretches_[lane], hasReceived ? Duration() : kBackToBack))
                    endBurst();
                if (hasReceived)
                    firstReceived_.clear();
                gap = {};
                hasReceived = false;
                add(id);
            }
        }
    }

    void endBurst() {
        carriers_.clear();
        firstReceived_.clear();
        computes_.clear();
    }

    void add(OperationId send) {
        rewrite_.job().throwIfStopped();
        const OperationId receive = partners_[send];
        if (receive == kNoOperation || receive == send)
            return;
        const LaneId peer = original_.operations[receive].lane;
        OperationId& first = firstReceived_.try_emplace(peer, receive).first->second;
        first = std::min(first, receive);
        if (shares_[send] == 0)
            return;
        Carrier& carrier = carriers_[peer];
        if (carrier.send != kNoOperation && rewrite_[carrier.send].bytes() + rewrite_[send].bytes() <= kLargestMerged &&
            joined_[{original_.operations[send].lane, peer}].takes(shares_[send]))
            join(carrier, send);
        else
            carrier = {send, computes_.size()};
    }

    void join(Carrier& carrier, OperationId send) {
        auto& operations = rewrite_.changed().operations;
        Operation& merged = operations[carrier.send];
        const OperationId former = merged.partner == kNoOperation ? partners_[carrier.send] : merged.partner;
        const bool takesOver = isSequential_ && partners_[send] < former;
        const OperationId kept = takesOver ? partners_[send] : former;
        const OperationId gone = takesOver ? former : partners_[send];
        merged.amount += operations[send].amount;
        merged.mode = SendMode::Buffered;
        merged.partner = kept;
        operations[kept].partner = carrier.send;
        operations[kept].amount = merged.amount;
        rewrite_.remove(send);
        rewrite_.remove(gone);

        // The work that makes a part's data comes before the whole is sent.
        for (; carrier.computes < computes_.size(); ++carrier.computes) {
            const OperationId compute = computes_[carrier.computes];
            if (const Duration work = rewrite_.workOf(compute); work > Duration()) {
                const OperationId moved = rewrite_.addWork(compute, work);
                rewrite_.scaleWork(compute, 0);
                rewrite_.startWith(moved, carrier.send);
                rewrite_.order(moved, carrier.send);
            }
        }
    }

    Rewrite& rewrite_;
    const Workload& original_;
    std::vector<OperationId> partners_;
    std::vector<double> shares_;
    std::vector<Duration> shortStretches_;
    std::map<std::pair<LaneId, LaneId>, EvenShare> joined_;
    bool isSequential_ = false;
    // Of the burst of sends that is under way, by the receiver's lane.
    std::map<LaneId, Carrier> carriers_;
    /// Of its sends since a receive.
    std::map<LaneId, OperationId> firstReceived_;
    std::vector<OperationId> computes_;
};

} // namespace

void mergeMessages(Rewrite& rewrite, std::span<const MergeEdit> edits) {
    Merger(rewrite, edits).run();
}

} // namespace headroom
