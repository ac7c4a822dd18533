#include "engine/prediction/delays/waits.h"

#include "engine/prediction/delays/partners.h"

#include <unordered_map>

namespace headroom {
namespace {

/// A shorter one is rounding.
constexpr Duration kShortestWait{1e-4};

class WaitFinder {
public:
    WaitFinder(const Workload& workload, const Timeline& timeline, const Tracks& tracks, const Job& job)
        : workload_(workload), timeline_(timeline), tracks_(tracks), job_(job), partners_(workload, timeline, tracks),
          waits_(tracks.size()) {}

    std::vector<std::vector<Wait>> find() && {
        findLastToWork();
        for (TrackId track = 0; track < tracks_.size(); ++track) {
            job_.report("Finding the waits", static_cast<double>(track) / tracks_.size());
            follow(track);
        }
        findMeetings();
        return std::move(waits_);
    }

private:
    TrackId trackOf(OperationId id) const {
        return id == kNoOperation ? kNoTrack : tracks_.ofLane(workload_.operations[id].lane);
    }

    void findLastToWork() {
        for (TrackId track = 0; track < tracks_.size(); ++track) {
            const auto segments = tracks_[track].segments;
            const auto last = std::find_if_not(segments.rbegin(), segments.rend(),
                                               [](const Segment& segment) { return isWaiting(segment.activity); });
            if (last != segments.rend() && last->time.to > workEnds_) {
                workEnds_ = last->time.to;
                lastToWork_ = track;
            }
        }
    }

    void follow(TrackId track) {
        std::vector<Wait>& waits = waits_[track];
        const Track& own = tracks_[track];
        Duration reached{};
        OperationId open = kNoOperation;
        for (const Segment& segment : own.segments) {
            if (own.isGpu)
                addIdleGpu(track, {reached, segment.time.from}, segment.operation);
            reached = segment.time.to;
            if (segment.operation != open)
                open = kNoOperation;
            if (!isWaiting(segment.activity) || segment.time.length() < kShortestWait)
                continue;
            if (open == kNoOperation)
                waits.push_back({.time = segment.time, .operation = segment.operation});
            open = segment.operation;
            waits.back().time.to = segment.time.to;
            waits.back().length += segment.time.length();
            waits.back().state = segment.activity == Activity::Waiting ? WaitState::LateSender : WaitState::Collective;
        }
        for (Wait& wait : waits)
            if (wait.awaited == kNoTrack)
                explain(track, wait);
        if (!own.segments.empty() && reached < timeline_.end)
            addEnd(track, {reached, timeline_.end});
    }

    /// From its launch on, the time until work starts is latency.
    void addIdleGpu(TrackId track, TimeRange idle, OperationId next) {
        const OperationId launch = partners_.launchOf(next);
        if (launch == kNoOperation)
            return;
        idle.to = std::min(idle.to, timeline_.operations[launch].to);
        if (idle.to > idle.from)
            waits_[track].push_back({.time = idle,
                                     .length = idle.length(),
                                     .operation = next,
                                     .awaited = trackOf(launch),
                                     .state = WaitState::Host});
    }

    void addEnd(TrackId track, TimeRange time) {
        const TrackId main = tracks_[track].mainThread;
        const bool followsMain = main != track && main != kNoTrack;
        Wait wait{.time = time,
                  .length = time.length(),
                  .awaited = followsMain ? main : lastToWork_,
                  .state = WaitState::End};
        classifyWithinRank(track, wait);
        waits_[track].push_back(wait);
    }

    void explain(TrackId track, Wait& wait) const {
        const auto [other, inCollective] = partners_.awaitedBy(wait.operation, wait.time.to);
        wait.awaited = trackOf(other);
        if (other == kNoOperation && wait.time.to >= workEnds_ && !tracks_[track].isGpu) {
            wait.awaited = lastToWork_;
            wait.state = WaitState::End;
        } else if (inCollective || wait.state == WaitState::Collective) {
            wait.state = WaitState::Collective;
        } else if (other != kNoOperation) {
            const OperationKind kind = workload_.operations[other].kind;
            wait.state = kind == OperationKind::Send      ? WaitState::LateSender
                         : kind == OperationKind::Receive ? WaitState::LateReceiver
                                                          : WaitState::Collective;
        } else if (!workload_.nameOf(wait.operation).starts_with("MPI_")) {
            wait.state = hasStreams_ && track == tracks_[track].mainThread ? WaitState::Gpu : WaitState::Thread;
            wait.isHandOver = hasStreams_ && wait.state == WaitState::Thread;
        }
        if (wait.state == WaitState::End || (!inCollective && wait.state == WaitState::Collective))
            classifyWithinRank(track, wait);
        if (wait.awaited == track)
            wait.awaited = kNoTrack;
    }

    void classifyWithinRank(TrackId track, Wait& wait) const {
        if (wait.awaited == track)
            wait.awaited = kNoTrack;
        const Track& own = tracks_[track];
        if (wait.awaited == kNoTrack || tracks_[wait.awaited].rank != own.rank)
            return;
        if (own.isGpu)
            wait.state = tracks_[wait.awaited].isGpu ? wait.state : WaitState::Host;
        else
            wait.state = tracks_[wait.awaited].isGpu ? WaitState::Gpu : WaitState::Thread;
        wait.isHandOver = hasStreams_ && wait.state == WaitState::Thread;
    }

    /// Two tracks meet when one has waited for the other, or both for a third in a collective.
    void findMeetings() {
        std::vector<std::pair<TrackId, Wait*>> order;
        for (TrackId track = 0; track < tracks_.size(); ++track)
            for (Wait& wait : waits_[track])
                if (wait.awaited != kNoTrack)
                    order.emplace_back(track, &wait);
        std::ranges::stable_sort(order, {}, [](const auto& each) { return each.second->time.to; });
        std::unordered_map<std::uint64_t, Duration> lastWaits;
        for (const auto& [track, wait] : order) {
            job_.throwIfStopped();
            Duration& last =
                lastWaits[std::uint64_t{std::min(track, wait->awaited)} << 32 | std::max(track, wait->awaited)];
            wait->met =
                std::max(std::min(last, wait->time.from), partners_.lastMeeting(track, wait->awaited, wait->time.from));
            last = wait->time.to;
        }
    }

    const Workload& workload_;
    const Timeline& timeline_;
    const Tracks& tracks_;
    const Job& job_;
    bool hasStreams_ = workload_.hasStreams();
    Partners partners_;
    std::vector<std::vector<Wait>> waits_;
    TrackId lastToWork_ = kNoTrack;
    Duration workEnds_{};
};

} // namespace

std::string_view nameOf(WaitState state) {
    constexpr std::array<std::string_view, kWaitStateCount> kNames{
        "Late sender",         "Late receiver",        "Wait at collective", "Waiting for a thread",
        "Waiting for the GPU", "Waiting for the host", "Wait at the end"};
    return kNames[static_cast<std::size_t>(state)];
}

std::string_view keyOf(WaitState state) {
    constexpr std::array<std::string_view, kWaitStateCount> kKeys{
        "late_sender",  "late_receiver", "wait_at_collective", "wait_for_thread",
        "wait_for_gpu", "wait_for_host", "wait_at_end"};
    return kKeys[static_cast<std::size_t>(state)];
}

std::vector<std::vector<Wait>> findWaits(const Workload& workload, const Timeline& timeline, const Tracks& tracks,
                                         const Job& job) {
    return WaitFinder(workload, timeline, tracks, job).find();
}

} // namespace headroom
