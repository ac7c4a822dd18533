#pragma once

#include "engine/prediction/delays/tracks.h"
#include "engine/support/job.h"

namespace headroom {

enum class WaitState : std::uint8_t {
    LateSender,
    LateReceiver,
    Collective,
    /// At a barrier, join or lock, or between parallel regions.
    Thread,
    /// The host, for its GPU.
    Gpu,
    /// A GPU is idle, as its next work has not been launched.
    Host,
    /// Finished, while another rank has not.
    End,
};
inline constexpr std::size_t kWaitStateCount = 7;

/// "Late sender"
std::string_view nameOf(WaitState state);
/// As JSON and CSV have it: "late_sender".
std::string_view keyOf(WaitState state);

/// One track's waiting in one operation.
struct Wait {
    TimeRange time;
    /// A collective's rounds may interrupt it, so this can be less than `time` spans.
    Duration length{};
    /// When it last met the track that it waits for.
    Duration met{};
    /// kNoOperation after the track's last one.
    OperationId operation = kNoOperation;
    /// kNoTrack where the trace does not tell.
    TrackId awaited = kNoTrack;
    WaitState state = WaitState::LateSender;
    /// A GPU's host hands its work from thread to thread. That loses no time, but passes blame on.
    bool isHandOver = false;
};

/// By TrackId, in order of time.
std::vector<std::vector<Wait>> findWaits(const Workload& workload, const Timeline& timeline, const Tracks& tracks,
                                         const Job& job = {});

} // namespace headroom
