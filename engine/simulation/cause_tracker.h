#pragma once

#include "engine/simulation/fetch_ahead.h"
#include "engine/simulation/matcher.h"
#include "engine/simulation/observer.h"
#include "engine/simulation/rank_split.h"
#include "engine/simulation/run.h"

#include <bit>
#include <utility>

namespace headroom {

/// Observes what decided each time, which gives the time split, the critical path and the timeline.
class CauseTracker {
public:
    /// The last use of a CPU on the chain of events that led to a time.
    struct Cause {
        /// The number of its record, which is the task's own unless the tracker forgets, or it is a Join.
        TaskId task : 31 = kNoTask;
        std::uint32_t isStart : 1 = 0;
    };
    struct Mark {
        Cause cause;
        /// The task in which a lane is blocked until this time.
        TaskId blocked = kNoTask;
    };

    /// With no timeline, only the chains of causes behind the marks in use can still become the critical path. The
    /// tracker then uses the other records again.
    CauseTracker(const Plan& plan, bool drawsTimeline);

    static Mark later(Mark first, Mark second, bool secondIsLater) {
        return std::bit_cast<Mark>(secondIsLater ? std::bit_cast<std::uint64_t>(second)
                                                 : std::bit_cast<std::uint64_t>(first));
    }
    static Mark after(Mark time, Cost /*cost*/) { return time; }
    static Mark unblock(TaskId task, Mark time) { return markOf(std::bit_cast<std::uint32_t>(time.cause), task); }
    HoldMarks<Mark> hold(const Hold& hold, Mark start) { return this->hold(hold, start, {{hold.send & kNoTask}}); }
    /// For a Receive, `sent` is the start of its Send.
    HoldMarks<Mark> hold(const Hold& hold, Mark start, Mark sent);
    /// A hold of no length, which ends a stay in a folded call that began with so much `waiting`.
    HoldMarks<Mark> endStay(Hold hold, Mark exit, double waiting);
    Mark pass(TaskId id, double at, Mark time);
    void closeLane(const Hold& hold, Mark end);
    void closeRun(double at, Mark end);

    /// Once enough has been written to pay for looking through the marks again.
    bool wantsToForget() const { return forgets_ && written_ > kFewRecords + 2 * looks_; }
    /// Forgets the records written since the last time, and now and then the older ones too: most of those are the
    /// critical path. Before the next hold, `keep` must be given each mark that is still in use.
    void forget();
    void keep(Mark time);

    /// After a run that finished.
    void fill(Run& run, const Matcher& matcher);
    /// Counts so much of a task in the critical path.
    void addToPath(Run& run, TaskId id, Duration length) const;

private:
    static constexpr std::size_t kFewRecords = 32'768;
    static constexpr std::uint32_t kWordBits = 64;
    static constexpr TaskId kFollowsCollective = ~kNoTask;
    static constexpr double kOutsideCollective = -1;

    struct Record {
        double start = 0;
        double end = 0;
        /// In a collective: the arrival that this piece of it had to wait for.
        double arrival = kOutsideCollective;
        Cause cause;
        /// Has kFollowsCollective added where the time between its cause and its start was spent in a collective.
        TaskId task = kNoTask;
    };

    /// GCC fills bit-fields byte by byte in memory, and the next load of the whole then stalls.
    static Mark markOf(std::uint32_t cause, TaskId blocked) {
        static_assert(std::endian::native == std::endian::little);
        return std::bit_cast<Mark>(std::uint64_t{blocked} << 32 | cause);
    }
    static constexpr std::uint32_t kIsStart = 1U << 31;

    std::uint32_t takeRecord();
    void findFreeRecords();
    std::uint32_t addRecord();
    void shortenChain(Record& record);
    double timeOf(Cause cause) const;
    double arrivalBehind(Cause cause) const;
    bool isInCollective(TaskId task) const { return task != kNoTask && tasks_[task].inCollective; }
    bool isStream(LaneId lane) const { return rankSplit_ && plan_.lanes()[lane].isStream(); }
    /// A stand-in's work shows on the lane of the call that it belongs to.
    LaneId shownLaneOf(TaskId id) const;
    Activity activityOf(TaskId id) const;
    Activity activityOffHost(TaskId id) const;
    void explainIdleness(const Hold& hold, Mark start, Mark sent);
    void explainIdleStream(Hold hold, Mark start, Mark sent);
    Cause recordArrival(TaskId id, double at, Mark time);
    void explainLastSend(TaskId id, double at, TaskId blocked);
    void spend(LaneId lane, double from, double to, TaskId task, Activity activity);
    void draw(LaneId lane, double from, double to, TaskId task, Activity activity);
    void walkCriticalPath(Run& run, std::vector<bool>& criticalSends);
    void lightUp(LaneId lane, double from, double to, bool lightsWaiting = false);
    void completeTimeline(const Matcher& matcher, const std::vector<bool>& criticalSends);

    const Plan& plan_;
    const Task* tasks_;
    /// Whether stretches of time matter one by one.
    bool draws_;
    bool forgets_;
    LargeVector<Record> records_;
    /// A bit for each record.
    std::vector<std::uint64_t> isKept_;
    /// How many are kept, and how many were when it last forgot them all.
    std::size_t kept_ = 0;
    std::size_t keptOfAll_ = 0;
    // Since it last forgot: the words of `isKept_` that were searched, the free records left in the last, how many
    // were written, and how many marks it had to look at.
    std::uint32_t wordsSearched_ = 0;
    std::uint64_t free_ = 0;
    std::size_t written_ = 0;
    std::size_t looks_ = 0;
    TimeSplit spent_;
    // For a workload with streams. By LaneId: when the collective that is next on it got there, and up to when
    // its time is spent.
    std::optional<RankSplit> rankSplit_;
    std::vector<std::optional<double>> arrivals_;
    std::vector<double> explainedUntil_;
    std::vector<double> laneEnds_;
    double end_ = 0;
    Mark last_;
    std::shared_ptr<Timeline> timeline_;
};

// What follows runs for every task, and is compiled into the rules' loop.

inline Activity CauseTracker::activityOf(TaskId id) const {
    const Task& task = tasks_[id];
    if (task.inCollective)
        return Activity::Collective;
    if (task.kind >= TaskKind::Send)
        return Activity::Message;
    if (task.kind == TaskKind::Compute)
        return Activity::Compute;
    if (task.kind == TaskKind::Loop || task.kind == TaskKind::Device)
        return activityOffHost(id);
    return task.kind == TaskKind::Unmodelled ? Activity::Unmodelled : Activity::Message;
}

inline double CauseTracker::timeOf(Cause cause) const {
    if (cause.task == kNoTask)
        return 0;
    const Record& record = records_[cause.task];
    return cause.isStart ? record.start : record.end;
}

/// Waiting for a peer's earlier rounds is the collective's own cost. Only waiting for an arrival is not.
inline double CauseTracker::arrivalBehind(Cause cause) const {
    const double arrival = cause.task == kNoTask ? kOutsideCollective : records_[cause.task].arrival;
    return arrival == kOutsideCollective ? timeOf(cause) : arrival;
}

inline std::uint32_t CauseTracker::takeRecord() {
    ++written_;
    if (free_ == 0) [[unlikely]]
        findFreeRecords();
    return (wordsSearched_ - 1) * kWordBits + std::countr_zero(std::exchange(free_, free_ & (free_ - 1)));
}

inline void CauseTracker::keep(Mark time) {
    ++looks_;
    for (std::uint32_t number = time.cause.task; number != kNoTask; number = records_[number].cause.task) {
        const std::uint64_t bit = std::uint64_t{1} << number % kWordBits;
        if ((isKept_[number / kWordBits] & bit) != 0)
            return;
        isKept_[number / kWordBits] |= bit;
        ++kept_;
    }
}

inline HoldMarks<CauseTracker::Mark> CauseTracker::hold(const Hold& hold, Mark start, Mark sent) {
    const bool wasIdle = hold.start > hold.idleSince;
    const Activity activity = activityOf(hold.task);
    const std::uint32_t number = forgets_                                   ? takeRecord()
                                 : tasks_[hold.task].kind == TaskKind::Join ? addRecord()
                                                                            : hold.task;
    if (!forgets_)
        fetchAhead(records_, number);
    records_[number] = {.start = hold.start,
                        .end = hold.end,
                        .arrival = tasks_[hold.task].inCollective ? arrivalBehind(start.cause) : kOutsideCollective,
                        .cause = start.cause,
                        .task = hold.task | (wasIdle && isInCollective(start.blocked) ? kFollowsCollective : 0)};
    if (forgets_ && tasks_[hold.task].kind == TaskKind::Join) [[unlikely]]
        shortenChain(records_[number]);
    if (isStream(hold.lane))
        explainIdleStream(hold, start, sent);
    else if (wasIdle)
        explainIdleness(hold, start, sent);
    spend(hold.lane, hold.start, hold.end, hold.task, activity);
    return {markOf(number | kIsStart, hold.task), markOf(number, hold.task)};
}

inline void CauseTracker::explainIdleness(const Hold& hold, Mark start, Mark sent) {
    const Task& blocked = tasks_[start.blocked];
    if (blocked.lane != hold.lane || (blocked.kind == TaskKind::Sync && !blocked.inCollective)) {
        spend(hold.lane, hold.idleSince, hold.start, blocked.lane == hold.lane ? start.blocked : hold.task,
              Activity::Waiting);
        return;
    }
    const bool inCollective = blocked.inCollective;
    double underWay = inCollective ? arrivalBehind(start.cause) : timeOf(start.cause);
    // Where another message held the port, the cause is not this message's own send.
    if (hold.send != kNoTask && start.blocked == hold.task)
        underWay =
            std::max(underWay, inCollective ? records_[sent.cause.task].arrival : records_[sent.cause.task].start);
    underWay = std::min(std::max(underWay, hold.idleSince), hold.start);
    spend(hold.lane, hold.idleSince, underWay, start.blocked,
          inCollective ? Activity::CollectiveWaiting : Activity::Waiting);
    spend(hold.lane, underWay, hold.start, start.blocked, inCollective ? Activity::Collective : Activity::Message);
}

inline void CauseTracker::spend(LaneId lane, double from, double to, TaskId task, Activity activity) {
    spent_[activity] += Duration(to - from);
    if (draws_)
        draw(lane, from, to, task, activity);
}

} // namespace headroom
