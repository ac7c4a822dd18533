#pragma once

#include "engine/prediction/sensitivity.h"

#include <functional>
#include <memory>

namespace headroom {

/// Counts up with each request, so that a late answer can be told from a new one.
using RequestId = std::uint64_t;

/// What the timeline shows, so that a preview keeps only the times that are drawn. The default is everything.
struct Viewport {
    std::optional<TimeRange> time;
    LaneId firstLane = 0;
    std::uint32_t laneCount = std::numeric_limits<std::uint32_t>::max();
};

/// An answer from the tape and from exact times nearby: at once, and close.
struct Preview {
    Duration predicted{};
    std::optional<double> speedup;
    /// The timeline of the run that the tape was recorded in. Draw it through `warp`.
    std::shared_ptr<const Timeline> timeline;
    std::shared_ptr<const TimeWarp> warp;
    /// No exact times nearby vouch for it, so it may be far off. A better one for the same request may follow.
    bool isRough = false;
};

enum class Gesture : std::uint8_t { Dragging, Released };

/// Keeps a study's answers current as a scenario changes. No call waits for a simulation: one preview and one exact
/// run are under way at most, and only the newest request waits for each.
class Explorer {
public:
    /// Called on worker threads, one call at a time, and never after the destructor has returned. Previews and exact
    /// answers never go back to an older request, and the newest request always ends with `exact` or `failed`.
    struct Listener {
        std::function<void(RequestId, const Preview&)> preview;
        /// With Detail::Timeline. A deadlock is an answer too.
        std::function<void(RequestId, const Prediction&)> exact;
        /// From the tape at first; after a release they are sent again as further anchors refine them.
        std::function<void(RequestId, const std::vector<Curve>&)> curves;
        /// After a release.
        std::function<void(RequestId, const std::vector<Sensitivity>&)> sensitivities;
        std::function<void(RequestId, const std::string& message)> failed;
        /// The share of an exact run that is done, now and then during a long one.
        std::function<void(RequestId, const double& share)> progress;
    };

    Explorer(std::shared_ptr<const Study> study, Listener listener);
    ~Explorer();
    Explorer(const Explorer&) = delete;
    Explorer& operator=(const Explorer&) = delete;

    RequestId request(const Scenario& scenario, Gesture gesture, const Viewport& viewport = {});

private:
    class Workers;
    std::unique_ptr<Workers> workers_;
};

} // namespace headroom
