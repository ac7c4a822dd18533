#pragma once

#include "engine/simulation/call_recipe.h"
#include "engine/simulation/folding/step_table.h"
#include "engine/simulation/plan.h"

#include <map>
#include <mutex>

namespace headroom {

/// Calls of one shape take the same time after the same arrivals.
struct CallShape {
    CostClassId costClass = 0;
    SendMode mode = SendMode::Standard;
    /// The factor on the bytes that are combined.
    double combining = 1;
    bool isOnStreams = false;
    CallRecipe recipe;
    /// By member.
    std::vector<Rank> ranks;

    std::uint32_t members() const { return static_cast<std::uint32_t>(ranks.size()); }
    /// Whether it has a like step for each member, so that a sample can stand for them all.
    bool repeatsSteps() const;
    bool operator==(const CallShape&) const = default;
};

/// A plan's collectives that have one Join for each member, and run from tables. Threads can share it.
struct FoldedCalls {
    struct Call {
        /// Indexes `shapes`.
        std::uint32_t shape = 0;
        /// By itself. Any other always runs among the tasks.
        bool canBeTimed = true;
        /// Member m has the Join m % joins.size(), which are fewer where ranks are folded.
        std::vector<TaskId> joins;
    };

    /// Counts the call's messages in the contents of `plan`.
    void add(const CallShape& shape, std::vector<TaskId> joins, bool canBeTimed, Plan& plan, const Job& job);
    /// With one of so many like steps. Throws an InputError for a schedule past the limits.
    std::shared_ptr<const StepTable> tableOf(std::uint32_t shape, std::uint32_t sampling, const Job& job) const;

    double messagesOf(std::uint32_t shape) const { return totals_[shape].messages; }
    /// How many times the mean member's messages the busiest one receives.
    double hotSpotOf(std::uint32_t shape) const { return totals_[shape].hotSpot; }

    /// The workload's, for messages.
    std::string source;
    std::vector<CallShape> shapes;
    std::vector<Call> calls;
    /// Of the calls that can be timed, and of the others.
    double messageCount = 0;
    double untimedMessageCount = 0;

private:
    struct Totals {
        double messages = 0;
        double bytes = 0;
        double hotSpot = 1;
    };
    Totals survey(std::uint32_t shape, Plan& plan, const Job& job) const;

    /// By shape.
    std::vector<Totals> totals_;
    std::map<Rank, std::vector<std::uint32_t>> shapesByFirstRank_;
    mutable std::mutex mutex_;
    mutable std::map<std::pair<std::uint32_t, std::uint32_t>, std::shared_ptr<const StepTable>> tables_;
    mutable std::size_t entriesKept_ = 0;
};

} // namespace headroom
