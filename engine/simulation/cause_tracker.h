#pragma once

#include "engine/simulation/matcher.h"
#include "engine/simulation/observer.h"
#include "engine/simulation/rank_split.h"
#include "engine/simulation/run.h"
#include "engine/simulation/task_pages.h"

namespace headroom {

/// Observes what decided each time, which gives the time split, the critical path and the timeline.
class CauseTracker {
public:
    /// The last use of a CPU on the chain of events that led to a time.
    struct Cause {
        TaskId task : 31 = kNoTask;
        std::uint32_t isStart : 1 = 0;
    };
    struct Mark {
        Cause cause;
        /// The task in which a lane is blocked until this time.
        TaskId blocked = kNoTask;
    };

    CauseTracker(const Plan& plan, bool drawsTimeline);

    static Mark later(Mark first, Mark second, bool secondIsLater) { return secondIsLater ? second : first; }
    static Mark after(Mark time, Cost /*cost*/) { return time; }
    static Mark unblock(TaskId task, Mark time) { return {time.cause, task}; }
    HoldMarks<Mark> hold(const Hold& hold, Mark start);
    Mark pass(TaskId id, double at, Mark time);
    void closeLane(const Hold& hold, Mark end);
    void closeRun(double at, Mark end);

    /// Brings the task's record into the cache.
    void fetch(TaskId task) const { __builtin_prefetch(&records_[task]); }

    /// Without a timeline, only the chains of causes behind the marks in use can still become the critical path. Once
    /// this is true, name those marks, and have the rest forgotten.
    bool wantsToForget() const { return records_.openPages() > mostPages_; }
    void keep(Mark time);
    /// Keeps the records of this task's page, and not their causes.
    void keepOwn(TaskId task);
    void forgetOthers();

    /// After a run that finished.
    void fill(Run& run, const Matcher& matcher);

private:
    struct Record {
        double start = 0;
        double end = 0;
        /// In a collective: the arrival that this piece of it had to wait for.
        double arrival = 0;
        Cause cause;
        /// The last round of forgetting in which its chain was kept.
        std::uint32_t keptIn : 31 = 0;
        /// Whether the time between the task's cause and its start was spent in a collective.
        std::uint32_t followsCollective : 1 = 0;
    };

    double timeOf(Cause cause) const;
    double arrivalBehind(Cause cause) const;
    bool isInCollective(TaskId task) const { return task != kNoTask && tasks_[task].inCollective; }
    bool isStream(LaneId lane) const { return rankSplit_ && plan_.workload->lanes[lane].isStream(); }
    Activity activityOf(TaskId id) const;
    Activity activityOffHost(TaskId id) const;
    void explainIdleness(const Hold& hold, Mark start);
    void explainIdleStream(Hold hold, Mark start);
    void spend(LaneId lane, double from, double to, TaskId task, Activity activity);
    void draw(LaneId lane, double from, double to, TaskId task, Activity activity);
    void walkCriticalPath(Run& run, std::vector<bool>& criticalSends);
    void lightUp(LaneId lane, double from, double to);
    void completeTimeline(const Matcher& matcher, const std::vector<bool>& criticalSends);

    const Plan& plan_;
    const Task* tasks_;
    /// Whether stretches of time matter one by one.
    bool draws_;
    TaskPages<Record> records_;
    std::vector<bool> keepsPage_;
    std::size_t mostPages_;
    std::size_t marksKept_ = 0;
    std::uint32_t round_ = 1;
    TimeSplit spent_;
    // For a workload with streams. The last is by LaneId: when the collective that is next on it got there.
    std::optional<RankSplit> rankSplit_;
    std::vector<std::optional<double>> arrivals_;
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
    return task.kind == TaskKind::Kept ? Activity::Kept : Activity::Message;
}

inline double CauseTracker::timeOf(Cause cause) const {
    if (cause.task == kNoTask)
        return 0;
    const Record& record = records_[cause.task];
    return cause.isStart ? record.start : record.end;
}

/// Waiting for a peer's earlier rounds is the collective's own cost. Only waiting for an arrival is not.
inline double CauseTracker::arrivalBehind(Cause cause) const {
    return isInCollective(cause.task) ? records_[cause.task].arrival : timeOf(cause);
}

inline HoldMarks<CauseTracker::Mark> CauseTracker::hold(const Hold& hold, Mark start) {
    const bool wasIdle = hold.start > hold.idleSince;
    const Activity activity = activityOf(hold.task);
    records_.open(hold.task) = {.start = hold.start,
                                .end = hold.end,
                                .arrival = tasks_[hold.task].inCollective ? arrivalBehind(start.cause) : 0,
                                .cause = start.cause,
                                .followsCollective = wasIdle && isInCollective(start.blocked)};
    if (isStream(hold.lane))
        explainIdleStream(hold, start);
    else if (wasIdle)
        explainIdleness(hold, start);
    spend(hold.lane, hold.start, hold.end, hold.task, activity);
    return {{{hold.task & kNoTask, 1}, hold.task}, {{hold.task & kNoTask, 0}, hold.task}};
}

inline void CauseTracker::explainIdleness(const Hold& hold, Mark start) {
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
        underWay = std::max(underWay, inCollective ? records_[hold.send].arrival : records_[hold.send].start);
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
