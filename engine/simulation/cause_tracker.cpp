#include "engine/simulation/cause_tracker.h"

#include "engine/simulation/loops/loop_plan.h"

#include <algorithm>
#include <utility>

namespace headroom {
namespace {

constexpr std::size_t kRecordsAtOnce = 256;

} // namespace

CauseTracker::CauseTracker(const Plan& plan, bool drawsTimeline)
    : plan_(plan), tasks_(plan.tasks.data()), draws_(drawsTimeline || plan.workload->hasStreams()),
      forgets_(!drawsTimeline), records_(forgets_ ? 0 : plan.size()) {
    // Room that is not used takes no memory, while growing into new room would take twice as much.
    if (forgets_)
        records_.reserve(plan.size() + kRecordsAtOnce);
    if (plan.workload->hasStreams()) {
        rankSplit_.emplace(*plan.workload);
        arrivals_.resize(plan.lanes().size());
        explainedUntil_.resize(plan.lanes().size());
    }
    if (drawsTimeline) {
        timeline_ = std::make_shared<Timeline>();
        timeline_->lanes.resize(plan.workload->lanes.size());
    }
}

Activity CauseTracker::activityOffHost(TaskId id) const {
    const Task& task = plan_.tasks[id];
    if (task.kind == TaskKind::Loop) {
        constexpr std::array kByPart{Activity::Compute, Activity::Copy, Activity::Kernel, Activity::Copy};
        return kByPart[task.target % kLoopParts];
    }
    // A played call has its waiting for missing ranks before its pieces, and its tail after them.
    if (plan_.tasks[id + 1].inCollective && plan_.operationOf(id + 1) == plan_.operationOf(id))
        return Activity::CollectiveWaiting;
    if (plan_.tasks[id - 1].inCollective)
        return plan_.workload->deviceWork[task.partner].lacksPeers ? Activity::CollectiveWaiting : Activity::Collective;
    if (task.cost().kind == CostKind::Unmodelled || task.cost().kind == CostKind::Launch)
        return task.cost().kind == CostKind::Unmodelled ? Activity::Unmodelled : Activity::Launch;
    return activityOfDevice(plan_.workload->operations[plan_.operationOf(id)].kind);
}

CauseTracker::Mark CauseTracker::pass(TaskId id, double at, Mark time) {
    if (timeline_)
        records_[id] = {.start = at, .end = at};
    if (const Task& task = plan_.tasks[id];
        task.kind == TaskKind::Sync && isStream(task.lane) &&
        plan_.workload->operations[plan_.operationOf(id)].kind == OperationKind::Arrival) {
        arrivals_[task.lane] = at;
        if (isInCollective(id + 1))
            time.cause = recordArrival(id, at, time);
    }
    if (time.blocked == kNoTask)
        return time;
    if (rankSplit_)
        explainLastSend(id, at, time.blocked);
    // The time spent blocked belongs to the first call that had to wait for it.
    const Task& blocked = plan_.tasks[time.blocked];
    const Task& task = plan_.tasks[id];
    if (blocked.lane != task.lane || (task.kind == TaskKind::Wait && blocked.kind != TaskKind::Wait))
        time.blocked = id;
    return time;
}

HoldMarks<CauseTracker::Mark> CauseTracker::endStay(Hold hold, Mark exit, double waiting) {
    const double underWay = std::min(hold.idleSince + waiting, hold.start);
    spend(hold.lane, hold.idleSince, underWay, hold.task, Activity::CollectiveWaiting);
    spend(hold.lane, underWay, hold.start, hold.task, Activity::Collective);
    hold.idleSince = hold.start;
    if (isStream(hold.lane))
        explainedUntil_[hold.lane] = hold.start;
    const HoldMarks<Mark> marks = this->hold(hold, exit, {});
    records_[marks.end.cause.task].task |= kFollowsCollective;
    return marks;
}

/// Keeps a launch apart from the collective on the critical path, even if that begins with no use of the stream.
CauseTracker::Cause CauseTracker::recordArrival(TaskId id, double at, Mark time) {
    const std::uint32_t number = forgets_ ? takeRecord() : id;
    records_[number] = {at, at, arrivalBehind(time.cause), time.cause,
                        id | (isInCollective(time.blocked) ? kFollowsCollective : 0)};
    return markOf(number, id).cause;
}

/// A GPU's collective lasts until it has written out its last message, which holds no lane.
void CauseTracker::explainLastSend(TaskId id, double at, TaskId blocked) {
    const LaneId lane = tasks_[id].lane;
    const bool endsCall =
        isInCollective(id) && (id + 1 == plan_.size() || plan_.operationOf(id + 1) != plan_.operationOf(id));
    if (endsCall && isStream(lane) && !arrivals_[lane] && plan_.operationOf(blocked) == plan_.operationOf(id) &&
        at > explainedUntil_[lane])
        spend(lane, std::exchange(explainedUntil_[lane], at), at, id, Activity::Collective);
}

/// A stream with nothing to do is left blank. Only a collective waits on it.
void CauseTracker::explainIdleStream(Hold hold, Mark start, Mark sent) {
    const std::optional<double> arrival = std::exchange(arrivals_[hold.lane], std::nullopt);
    hold.idleSince = std::max(arrival.value_or(0), std::exchange(explainedUntil_[hold.lane], hold.end));
    const bool awaitsMessage = isInCollective(start.blocked) && plan_.tasks[start.blocked].lane == hold.lane;
    if (awaitsMessage && hold.start > hold.idleSince)
        explainIdleness(hold, start, sent);
    else if (arrival)
        spend(hold.lane, hold.idleSince, hold.start, hold.task, Activity::CollectiveWaiting);
}

void CauseTracker::draw(LaneId lane, double from, double to, TaskId task, Activity activity) {
    if (lane >= plan_.workload->lanes.size())
        return;
    if (rankSplit_ && to > from)
        rankSplit_->spend(lane, {Duration(from), Duration(to)}, activity);
    if (!timeline_ || to <= from)
        return;
    std::vector<Segment>& segments = timeline_->lanes[lane];
    const OperationId operation = plan_.operationOf(task);
    if (!segments.empty() && segments.back().operation == operation && segments.back().activity == activity)
        segments.back().time.to = Duration(to);
    else
        segments.push_back({{Duration(from), Duration(to)}, operation, activity});
}

void CauseTracker::closeLane(const Hold& hold, Mark end) {
    if (hold.start > hold.idleSince && !isStream(hold.lane))
        explainIdleness(hold, end, {});
    if (hold.end > 0)
        laneEnds_.push_back(hold.end);
}

void CauseTracker::closeRun(double at, Mark end) {
    end_ = at;
    last_ = end;
}

void CauseTracker::findFreeRecords() {
    while (free_ == 0) {
        if (wordsSearched_ == isKept_.size()) {
            records_.resize(records_.size() + kRecordsAtOnce);
            isKept_.resize(records_.size() / kWordBits);
        }
        free_ = ~isKept_[wordsSearched_++];
    }
}

/// A Join holds its lane many times.
[[gnu::noinline]] std::uint32_t CauseTracker::addRecord() {
    records_.emplace_back();
    return static_cast<std::uint32_t>(records_.size() - 1);
}

/// All between two holds of Joins counts as their collective. So the holds between can be forgotten, or else each
/// rank's chain would grow with the steps of a ring.
[[gnu::noinline]] void CauseTracker::shortenChain(Record& record) {
    const auto followsJoin = [this](const Record& own) {
        return own.cause.task != kNoTask && tasks_[records_[own.cause.task].task & kNoTask].kind == TaskKind::Join &&
               ((own.task & kFollowsCollective) != 0 || own.start <= records_[own.cause.task].end);
    };
    if (followsJoin(record) && followsJoin(records_[record.cause.task])) {
        record.cause = records_[record.cause.task].cause;
        record.task |= kFollowsCollective;
    }
}

void CauseTracker::forget() {
    if (keptOfAll_ == 0)
        keptOfAll_ = kept_;
    if (kept_ > 2 * keptOfAll_ + 4 * kFewRecords) {
        std::ranges::fill(isKept_, 0);
        kept_ = keptOfAll_ = 0;
    }
    wordsSearched_ = 0;
    free_ = 0;
    written_ = looks_ = 0;
}

void CauseTracker::fill(Run& run, const Matcher& matcher) {
    for (const double laneEnd : laneEnds_)
        spent_[Activity::Waiting] += Duration(end_ - laneEnd);
    for (std::size_t activity = 0; activity < kActivityCount && !laneEnds_.empty(); ++activity)
        run.split.byActivity[activity] = spent_.byActivity[activity] / static_cast<double>(laneEnds_.size());
    if (rankSplit_) {
        const RankSplit::Result byRank = rankSplit_->finish(Duration(end_));
        run.split = byRank.exposed;
        run.busy = byRank.busy;
    }

    std::vector<bool> criticalSends(timeline_ ? plan_.size() : 0);
    walkCriticalPath(run, criticalSends);
    if (timeline_)
        completeTimeline(matcher, criticalSends);
    run.timeline = timeline_;
}

LaneId CauseTracker::shownLaneOf(TaskId id) const {
    const LaneId lane = plan_.tasks[id].lane;
    return lane < plan_.workload->lanes.size() ? lane : plan_.workload->operations[plan_.operationOf(id)].lane;
}

void CauseTracker::addToPath(Run& run, TaskId id, Duration length) const {
    const Task& task = plan_.tasks[id];
    const bool isKept = task.kind == TaskKind::Device && task.cost().kind == CostKind::Unmodelled;
    run.criticalPath[isKept ? Activity::Unmodelled : activityOf(id)] += length;
    if (task.kind == TaskKind::Device && !isKept && activityOf(id) == Activity::Collective)
        if (const DeviceWork& work = plan_.workload->deviceWork[task.partner]; work.lacksPeers || work.bytes == 0)
            run.scaledBlindly += length;
}

void CauseTracker::walkCriticalPath(Run& run, std::vector<bool>& criticalSends) {
    struct {
        double start;
        Cause cause;
        bool followsCollective;
    } later{end_, last_.cause, isInCollective(last_.blocked)};
    LaneId laterLane = last_.blocked == kNoTask ? 0 : shownLaneOf(last_.blocked);
    while (later.cause.task != kNoTask) {
        const Record& record = records_[later.cause.task];
        const TaskId id = record.task & kNoTask;
        const Task& task = plan_.tasks[id];
        // A message leaves some time after its send has started.
        const bool endsAtStart = later.cause.isStart && task.kind != TaskKind::Send && task.kind != TaskKind::Join;
        const double left = endsAtStart ? record.start : std::min(record.end, later.start);
        const Activity inFlight = later.followsCollective ? Activity::Collective : Activity::Message;
        const bool isLaunch =
            (isStream(laterLane) && !later.followsCollective) || (rankSplit_ && !plan_.contents.messages);
        run.criticalPath[isLaunch ? Activity::Launch : inFlight] += Duration(later.start - left);
        addToPath(run, id, Duration(left - record.start));
        if (task.inCollective && plan_.workload->played)
            if (const Operation& call = plan_.workload->operations[plan_.operationOf(id)];
                call.hasDeviceWork() && plan_.workload->deviceWork[call.partner].bytes == 0)
                run.scaledBlindly += Duration(later.start - record.start);
        if (timeline_) {
            if (!isLaunch)
                lightUp(laterLane, left, later.start);
            lightUp(shownLaneOf(id), record.start, left, task.kind == TaskKind::Device);
            criticalSends[id] = later.cause.isStart && (later.start > left || laterLane != task.lane);
        }
        later = {record.start, record.cause, (record.task & kFollowsCollective) != 0};
        laterLane = shownLaneOf(id);
    }
    // A handshake that progresses in calls can open the run, with no use of a CPU before it.
    const Activity opening = isStream(laterLane) ? Activity::Launch : Activity::Message;
    run.criticalPath[later.followsCollective ? Activity::Collective : opening] += Duration(later.start);
    if (timeline_)
        lightUp(laterLane, 0, later.start);
}

void CauseTracker::lightUp(LaneId lane, double from, double to, bool lightsWaiting) {
    if (to <= from)
        return;
    std::vector<Segment>& segments = timeline_->lanes[lane];
    // Backwards, like the walk.
    auto segment = std::make_reverse_iterator(
        std::ranges::partition_point(segments, [&](const Segment& s) { return s.time.from.count() < to; }));
    for (; segment != segments.rend() && segment->time.to.count() > from; ++segment) {
        if (segment->activity == Activity::Waiting ||
            (segment->activity == Activity::CollectiveWaiting && !lightsWaiting))
            continue;
        segment->critical = true;
        const TimeRange part{std::max(segment->time.from, Duration(from)), std::min(segment->time.to, Duration(to))};
        std::vector<PathStep>& path = timeline_->criticalPath;
        if (!path.empty() && path.back().lane == lane && path.back().operation == segment->operation &&
            path.back().activity == segment->activity && path.back().time.from == part.to)
            path.back().time.from = part.from;
        else
            path.push_back({part, lane, segment->operation, segment->activity});
    }
}

void CauseTracker::completeTimeline(const Matcher& matcher, const std::vector<bool>& criticalSends) {
    timeline_->end = Duration(end_);
    std::ranges::reverse(timeline_->criticalPath);
    timeline_->flights.resize(timeline_->lanes.size());
    timeline_->operations.resize(plan_.workload->operations.size());
    for (TaskId id = 0; id < plan_.size(); ++id) {
        const Task& task = plan_.tasks[id];
        const Duration start(records_[id].start);
        timeline_->operations[plan_.operationOf(id)] = {start, start};
        if (task.kind != TaskKind::Send || task.inCollective || isOneSided(task.mode))
            continue;
        if (const TaskId receive = matcher.partnerOf(id); receive != kNoTask)
            timeline_->flights[task.lane].push_back({{start, Duration(records_[receive].end)},
                                                     plan_.operationOf(id),
                                                     plan_.operationOf(receive),
                                                     criticalSends[id]});
    }
    settle(*timeline_);
}

} // namespace headroom
