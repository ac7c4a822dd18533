#pragma once

#include "engine/collectives/turns.h"
#include "engine/support/job.h"

namespace headroom {

/// A collective's schedule as each member's steps. It lies in the order of the rounds, which is how a run reads it.
/// The messages of turns have no entries. They are numbered after those, by their sender and then their turn.
struct StepTable {
    static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();
    /// Added to the first turn of a round, it names every member's step in that round.
    static constexpr std::uint32_t kTurning = 1U << 31;
    /// An event can name no more.
    static constexpr std::uint64_t kMostEntries = (1 << 29) - 1;
    /// With the schedule that it is made from, and the state of a run.
    static constexpr double kBytesPerEntry = 100;

    /// A transfer, in the lists of its two steps.
    struct Entry {
        double size = 0;
        std::uint32_t from = 0;
        std::uint32_t to = 0;
        std::uint32_t nextSend = kNone;
        std::uint32_t nextReceive = kNone;
        /// Indexes `steps`, unless it has kTurning.
        std::uint32_t receivedIn = kNone;
        bool combines = false;
    };
    struct Step {
        std::uint32_t firstSend = kNone;
        std::uint32_t firstReceive = kNone;
        /// Its sends and receives.
        std::uint32_t ends = 0;
        std::uint32_t next = kNone;
    };

    /// Both ends of each transfer must lie in one round.
    StepTable(ShortSchedule schedule, std::uint32_t members, const Job& job);

    std::uint32_t members() const { return static_cast<std::uint32_t>(firstSteps.size()); }
    /// The numbers of its messages lie below.
    std::uint64_t idCount() const {
        return entries.size() + (turns.list.empty() ? 0 : std::uint64_t{members()} << turnBits);
    }
    /// In no list.
    Entry entryOf(std::uint32_t from, std::uint32_t turn) const {
        const Turn& own = turns.list[turn];
        return {.size = static_cast<double>(turns.sizes[own.sizes][wrapped(from + own.shift)]),
                .from = from,
                .to = wrapped(from + own.distance),
                .receivedIn = turnSteps[turn],
                .combines = own.combines};
    }
    std::uint32_t wrapped(std::uint32_t member) const { return member < members() ? member : member - members(); }

    template <typename Visit>
    void forEachMessage(Visit&& visit) const {
        std::ranges::for_each(entries, visit);
        for (std::uint32_t turn = 0; turn < turns.list.size(); ++turn)
            for (std::uint32_t from = 0; from < members(); ++from)
                visit(entryOf(from, turn));
    }

    LargeVector<Entry> entries;
    LargeVector<Step> steps;
    /// By member.
    std::vector<std::uint32_t> firstSteps;

    Turns turns;
    /// By turn, with kNone at the end.
    std::vector<std::uint32_t> turnSteps;
    /// By member, where there are turns.
    std::vector<std::uint32_t> stepsAfterTurns;
    /// Hold the number of any turn.
    std::uint32_t turnBits = 0;
    std::uint32_t mostTurnsInStep = 0;

private:
    void numberTurns();
};

} // namespace headroom
