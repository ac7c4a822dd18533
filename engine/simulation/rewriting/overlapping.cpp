// The calls keep their order, as one may pass on what another has received. Part of a neighbouring compute becomes a
// branch beside them, on the same CPU. It starts with the first call and is waited for only by what waited for that
// call, so it cannot cause a deadlock.

#include "engine/simulation/rewriting/rewrite.h"
#include "engine/simulation/rewriting/targets.h"
#include "engine/workload/selection.h"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <utility>

namespace headroom {
namespace {

/// A call's next step waits for the CPU until a slice of the compute ends, as it would for the next MPI_Test.
constexpr std::size_t kSlicesPerStep = 12;
constexpr std::size_t kMostSlices = 48;
/// A long group has more, or its last steps, and the peers with them, would wait for all the compute.
constexpr std::size_t kLeastSlicesPerStep = 4;

using Operations = std::span<const OperationId>;

/// Selected calls with next to nothing between them, and the stretches around them.
struct CallGroup {
    Operations before;
    Operations calls;
    Operations after;
    double share = 0;
    Duration workBefore{};
    Duration workAfter{};
};

class Overlapper {
public:
    Overlapper(Rewrite& rewrite, std::span<const OverlapEdit> edits)
        : rewrite_(rewrite), original_(rewrite.original()),
          shares_(sharesOfCalls(original_, edits, "communicating MPI call",
                                [&](OperationId id) {
                                    return communicates(original_.operations[id]) ||
                                           original_.operations[id].kind == OperationKind::Post;
                                })),
          follows_(shares_.size()) {
        for (const auto* list : {&original_.afterFinish, &original_.afterStart})
            for (const auto [earlier, later] : *list)
                if (rewrite_[earlier].lane != rewrite_[later].lane &&
                    original_.rankOf(earlier) == original_.rankOf(later)) {
                    followers_.emplace(earlier, later);
                    follows_[later] = true;
                }
        // A call that starts a request stands for the one that completes it.
        for (OperationId id = 0; id < shares_.size(); ++id) {
            const Operation& operation = rewrite_[id];
            if (operation.kind == OperationKind::Post && operation.partner != kNoOperation)
                shares_[operation.partner] = std::max(shares_[operation.partner], shares_[id]);
            else if (operation.kind == OperationKind::Wait && operation.partner != kNoOperation)
                shares_[id] = std::max(shares_[id], shares_[operation.partner]);
        }
    }

    void run() {
        for (LaneId lane = 0; lane < original_.lanes.size(); ++lane) {
            const std::vector<CallGroup> groups = groupsOn(lane);
            OverlapLeads leads;
            addLeads(groups, {true, true}, leads);
            if (original_.trimmed)
                for (auto& [site, lead] : leads)
                    if (const auto whole = original_.trimmed->overlapLeads.find(site);
                        whole != original_.trimmed->overlapLeads.end())
                        lead = whole->second;
            for (const CallGroup& group : groups)
                branch(group, leads[siteOf(group)] > Duration());
        }
    }

    OverlapLeads leads(RunEnds ends) const {
        OverlapLeads leads;
        for (LaneId lane = 0; lane < original_.lanes.size(); ++lane)
            addLeads(groupsOn(lane), ends, leads);
        return leads;
    }

private:
    OverlapLeads::key_type siteOf(const CallGroup& group) const {
        const Operation& call = rewrite_[group.calls.front()];
        return {call.lane, scopeOf(original_, group.calls.front()), original_.isRecorded() ? call.name : kNoName};
    }

    /// A place in the program is rewritten one way. The compute that follows it is the usual choice, and counts twice.
    /// That between two turns of one place counts alike for both ways.
    void addLeads(std::span<const CallGroup> groups, RunEnds ends, OverlapLeads& leads) const {
        if (groups.empty())
            return;
        leads[siteOf(groups.front())] += ends.hasStart ? groups.front().workBefore : Duration();
        leads[siteOf(groups.back())] -= ends.hasEnd ? 2 * groups.back().workAfter : Duration();
        for (std::size_t index = 1; index < groups.size(); ++index) {
            const CallGroup& last = groups[index - 1];
            const CallGroup& next = groups[index];
            if (siteOf(last) == siteOf(next) && last.after.data() == next.before.data()) {
                leads[siteOf(next)] += 2 * (next.workBefore - last.workAfter);
            } else {
                leads[siteOf(last)] -= 2 * last.workAfter;
                leads[siteOf(next)] += next.workBefore;
            }
        }
    }

    Duration workIn(Operations operations) const {
        Duration sum{};
        for (const OperationId id : operations)
            sum += rewrite_.workOf(id);
        return sum;
    }

    std::vector<CallGroup> groupsOn(LaneId lane) const {
        const Operations program = rewrite_.operationsOf(lane);
        const Duration shortStretch = rewrite_.shortStretchOf(lane);
        const auto nextCall = [&](auto from) {
            return std::find_if(from, program.end(), [this](OperationId id) { return rewrite_.blocks(id); });
        };
        const auto isSelected = [&](auto call) { return call != program.end() && shares_[*call] > 0; };
        std::vector<CallGroup> groups;
        for (auto begin = program.begin(), first = nextCall(begin); first != program.end(); first = nextCall(begin)) {
            auto end = first + 1;
            if (isSelected(first)) {
                double share = shares_[*first];
                auto next = nextCall(end);
                for (; isSelected(next) && workIn({end, next}) <= shortStretch &&
                       std::none_of(end - 1, next, [this](OperationId id) { return isAwaited(id); });
                     next = nextCall(end)) {
                    share = std::max(share, shares_[*next]);
                    end = next + 1;
                }
                const Operations before = untilLastStart(sinceLastTie({begin, first}));
                const Operations after = isAwaited(*(end - 1)) ? Operations() : untilFirstTie({end, next});
                groups.push_back({before, {first, end}, after, share, workIn(before), workIn(after)});
            }
            begin = end;
        }
        return groups;
    }

    /// Another thread or a stream of its rank waits for it, as at a fork or a launch.
    bool isAwaited(OperationId id) const { return followers_.contains(id); }

    /// Compute that another lane waits for cannot be put off.
    Operations sinceLastTie(Operations stretch) const {
        for (std::size_t length = stretch.size(); length > 0; --length)
            if (isAwaited(stretch[length - 1]))
                return stretch.subspan(length);
        return stretch;
    }

    /// Compute that is brought forward would hold up the forks, launches and transfers that it passes.
    Operations untilFirstTie(Operations stretch) const {
        for (std::size_t length = 0; length < stretch.size(); ++length) {
            const OperationId id = stretch[length];
            if (follows_[id] || rewrite_.startsTransfer(id))
                return stretch.first(length);
            if (isAwaited(id))
                return stretch.first(length + 1);
        }
        return stretch;
    }

    /// What follows the start of the last transfer overlaps it already.
    Operations untilLastStart(Operations stretch) const {
        for (std::size_t length = stretch.size(); length > 0; --length)
            if (rewrite_.startsTransfer(stretch[length - 1]))
                return stretch.first(length);
        return stretch;
    }

    /// The first operation after the calls that waits for the first of them, if it follows them directly.
    std::optional<OperationId> continuationOf(const CallGroup& group) const {
        const Operations program = rewrite_.operationsOf(rewrite_[group.calls.front()].lane);
        if (group.calls.back() == program.back())
            return std::nullopt;
        std::vector<OperationId> reached{group.calls.front()};
        const Operations withNext(group.calls.data() + 1, group.calls.size());
        for (const OperationId id : withNext)
            if (std::ranges::any_of(rewrite_.predecessorsOf(id), [&](Rewrite::Predecessor before) {
                    return std::ranges::binary_search(reached, OperationId{before.id});
                }))
                reached.push_back(id);
        return reached.back() == withNext.back() ? std::optional(withNext.back()) : std::nullopt;
    }

    /// One is enough where all messages are under way by the first call, and need no more of their threads.
    std::size_t slicesFor(const CallGroup& group) const {
        // Few libraries shake hands over a shorter message.
        constexpr Bytes kSurelyEager = 4000;
        std::size_t steps = 0;
        bool mayShakeHands = false;
        for (const OperationId id : group.calls) {
            const Operation& operation = rewrite_[id];
            const Operation& started = operation.kind == OperationKind::Wait && operation.partner != kNoOperation
                                           ? rewrite_[operation.partner]
                                           : operation;
            if (started.kind == OperationKind::Collective)
                steps += std::bit_width(rewrite_.changed().collectives[started.partner].members.size());
            else if (id != group.calls.front() && needsThread(id))
                ++steps;
            mayShakeHands |= started.bytes() > kSurelyEager || started.mode == SendMode::Synchronous;
        }
        steps += mayShakeHands ? 2 : 0;
        return std::clamp<std::size_t>(kSlicesPerStep * steps, 1, std::max(kMostSlices, kLeastSlicesPerStep * steps));
    }

    /// Whether its message cannot travel until its thread gets to it. A posted receive's can.
    bool needsThread(OperationId id) const {
        const Operation& operation = rewrite_[id];
        return operation.kind == OperationKind::Send ||
               (operation.kind == OperationKind::Receive && !original_.nameOf(id).starts_with("MPI_Wait"));
    }

    void branch(const CallGroup& group, bool takesPreceding) {
        rewrite_.job().throwIfStopped();
        std::vector<std::pair<OperationId, Duration>> taken;
        Duration wanted = group.share * (takesPreceding ? group.workBefore : group.workAfter);
        Duration total{};
        const auto take = [&](OperationId id) {
            const Duration work = rewrite_.workOf(id);
            if (const Duration part = std::min(work, wanted); part > Duration()) {
                taken.emplace_back(id, part);
                rewrite_.scaleWork(id, 1 - part / work);
                wanted -= part;
                total += part;
            }
        };
        const std::optional<OperationId> continuation = continuationOf(group);
        if (takesPreceding) {
            std::ranges::for_each(group.before | std::views::reverse, take);
            std::ranges::reverse(taken);
        } else if (continuation) {
            std::ranges::for_each(group.after, take);
        }

        const auto slices = static_cast<double>(slicesFor(group));
        OperationId last = kNoOperation;
        for (const auto& [id, work] : taken) {
            const auto count = static_cast<std::size_t>(std::ceil(slices * (work / total)));
            for (std::size_t slice = 0; slice < count; ++slice) {
                const OperationId added = rewrite_.addWork(id, work / static_cast<double>(count), true);
                if (last == kNoOperation)
                    rewrite_.startWith(added, group.calls.front());
                else
                    rewrite_.order(last, added);
                last = added;
            }
        }
        if (last == kNoOperation)
            return;
        if (continuation)
            rewrite_.order(last, *continuation);
        for (auto [tie, end] = followers_.equal_range(group.calls.back()); tie != end; ++tie)
            rewrite_.order(last, tie->second);
    }

    Rewrite& rewrite_;
    const Workload& original_;
    std::vector<double> shares_;
    /// The dependencies between the lanes of a rank, and whether an operation is the later one of any.
    std::multimap<OperationId, OperationId> followers_;
    std::vector<bool> follows_;
};

} // namespace

void overlap(Rewrite& rewrite, std::span<const OverlapEdit> edits) {
    Overlapper(rewrite, edits).run();
}

OverlapLeads overlapLeadsOf(const Workload& excerpt, Edits edits, RunEnds ends, const Job& job) {
    const std::vector<OverlapEdit> overlaps = std::exchange(edits.overlaps, {});
    const AppliedEdits applied(excerpt, edits);
    std::optional<Rewrite> rewrite = rewriteProgram(excerpt, edits, applied, job);
    if (!rewrite)
        rewrite.emplace(excerpt, applied, job);
    return Overlapper(*rewrite, overlaps).leads(ends);
}

} // namespace headroom
