#pragma once

#include "engine/support/job.h"
#include "engine/workload/edits.h"
#include "engine/workload/trimming.h"
#include "engine/workload/workload.h"

#include <span>

namespace headroom {

/// A copy of a workload, as balancing, overlap, fewer barriers and merged messages change it. Every operation keeps its
/// number and each added one is part of an old one, so a what-if's timeline still lies over the baseline's.
class Rewrite {
public:
    struct Predecessor {
        OperationId id : 31 = 0;
        std::uint32_t afterStart : 1 = 0;
    };

    /// Refers to all three.
    Rewrite(const Workload& original, const AppliedEdits& edits, const Job& job);

    const Workload& original() const { return original_; }
    const Job& job() const { return job_; }
    Workload& changed() { return *changed_; }
    std::shared_ptr<const Workload> result() const { return changed_; }
    const Operation& operator[](OperationId id) const { return changed_->operations[id]; }

    OperationId originOf(OperationId id) const { return isAdded(id) ? added_[id - count_].origin : id; }
    /// It lets the library's work have the CPU first.
    bool yields(OperationId id) const { return isAdded(id) && added_[id - count_].yields; }

    /// The original operations of a lane, in program order.
    std::span<const OperationId> operationsOf(LaneId lane) const { return byLane_[lane]; }
    /// In the original.
    std::span<const Predecessor> predecessorsOf(OperationId id) const;
    /// Whether its thread has to wait in it for another.
    bool blocks(OperationId id) const;
    /// A send or a collective that goes on beside its thread.
    bool startsTransfer(OperationId id) const;

    /// The time of a Compute or a Kernel under the other edits. 0 for any other kind.
    Duration workOf(OperationId id) const;
    void scaleWork(OperationId id, double factor);
    /// Adds a part of `origin` that nothing orders yet.
    OperationId addWork(OperationId origin, Duration work, bool yields = false);
    /// Makes `added` start when the thread gets to `id`.
    void startWith(OperationId added, OperationId id);
    void order(OperationId earlier, OperationId later) { changed_->afterFinish.push_back({earlier, later}); }
    /// It stays in its thread's order, and does nothing.
    void remove(OperationId id);
    /// Also removes the posts and waits of what is gone.
    void removeRequests();

    /// Compute between two blocking calls that is shorter than this only leads from one call to the next.
    Duration shortStretchOf(LaneId lane) const;

private:
    struct Added {
        OperationId origin = 0;
        bool yields = false;
    };

    bool isAdded(OperationId id) const { return id >= count_; }
    double scaleOf(OperationId id) const;

    const Workload& original_;
    const AppliedEdits& edits_;
    const Job& job_;
    OperationId count_;
    std::shared_ptr<Workload> changed_;
    std::vector<Added> added_;
    std::vector<std::vector<OperationId>> byLane_;
    std::vector<std::size_t> firstPredecessor_;
    std::vector<Predecessor> predecessors_;
    std::vector<bool> isNonBlocking_;
};

/// Whether a thread waits in such an operation for another, unless it only starts it.
bool mayBlock(OperationKind kind);
/// Rewrite::shortStretchOf, from the work between each two blocking calls of a lane.
Duration shortStretchAmong(std::vector<Duration> stretches);

/// Says yes to a share of all that it is asked about, evenly spaced.
class EvenShare {
public:
    bool takes(double share) {
        credit_ += share;
        const bool isTaken = credit_ >= 1;
        credit_ -= isTaken ? 1 : 0;
        return isTaken;
    }

private:
    double credit_ = 0.5;
};

/// Messages up to this size are merged, into ones of up to the second.
inline constexpr Bytes kSmallMessage = Bytes{8} * 1024;
inline constexpr Bytes kLargestMerged = Bytes{64} * 1024;

// Each throws a UsageError for an edit that selects nothing.
void balance(Rewrite& rewrite, const BalanceEdit& edit);
void removeBarriers(Rewrite& rewrite, std::span<const BarrierEdit> edits);
void mergeMessages(Rewrite& rewrite, std::span<const MergeEdit> edits);
void overlap(Rewrite& rewrite, std::span<const OverlapEdit> edits);

/// Which ends of an excerpt are those of its whole run.
struct RunEnds {
    bool hasStart = false;
    bool hasEnd = false;
};
/// An excerpt's part of its whole run's leads.
OverlapLeads overlapLeadsOf(const Workload& excerpt, Edits edits, RunEnds ends, const Job& job);

bool rewritesProgram(const Edits& edits);
/// Absent where the edits have none of the four.
std::optional<Rewrite> rewriteProgram(const Workload& workload, const Edits& edits, const AppliedEdits& applied,
                                      const Job& job);

} // namespace headroom
