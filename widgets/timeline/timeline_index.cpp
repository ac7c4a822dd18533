#include "widgets/timeline/timeline_index.h"

#include <algorithm>

namespace headroom {
namespace {

/// A running sum is kept before every so many segments.
constexpr std::size_t kStride = 16;

} // namespace

TimelineIndex::TimelineIndex(std::shared_ptr<const Timeline> timeline)
    : timeline_(std::move(timeline)), tallies_(talliesOf(timeline_)), runningSums_(timeline_->lanes.size()) {}

std::size_t TimelineIndex::firstAfter(LaneId lane, Duration time) const {
    const auto& segments = timeline_->lanes[lane];
    const auto [first, end] = tallyOf(lane).segmentsAround(time).value_or(std::pair{0, segments.size()});
    const auto found = std::partition_point(segments.begin() + first, segments.begin() + end,
                                            [&](const Segment& segment) { return segment.time.to <= time; });
    return static_cast<std::size_t>(found - segments.begin());
}

const Segment* TimelineIndex::segmentAt(LaneId lane, Duration time) const {
    const auto& segments = timeline_->lanes[lane];
    const std::size_t found = firstAfter(lane, time);
    return found < segments.size() && segments[found].time.from <= time ? &segments[found] : nullptr;
}

TimeSplit TimelineIndex::splitOf(LaneId lane, TimeRange range, std::size_t& cursor) const {
    const auto& segments = timeline_->lanes[lane];
    TimeSplit split;
    const auto addUpTo = [&](std::size_t end) {
        for (; cursor < end && segments[cursor].time.from < range.to; ++cursor) {
            const Segment& segment = segments[cursor];
            split[segment.activity] += std::min(segment.time.to, range.to) - std::max(segment.time.from, range.from);
            if (segment.time.to > range.to)
                break;
        }
    };

    const std::size_t farAhead = cursor + 3 * kStride;
    if (farAhead < segments.size() && segments[farAhead].time.to <= range.to) {
        const std::size_t first = cursor / kStride + 1;
        const std::size_t last = firstAfter(lane, range.to) / kStride;
        addUpTo(first * kStride);
        const auto& sums = runningSums(lane);
        for (std::size_t activity = 0; activity < kActivityCount; ++activity)
            split.byActivity[activity] += sums[last].byActivity[activity] - sums[first].byActivity[activity];
        cursor = last * kStride;
    }
    addUpTo(segments.size());
    return split;
}

const std::vector<TimeSplit>& TimelineIndex::runningSums(LaneId lane) const {
    auto& sums = runningSums_[lane];
    if (sums.empty()) {
        const auto& segments = timeline_->lanes[lane];
        sums.reserve(segments.size() / kStride + 1);
        TimeSplit sum;
        sums.push_back(sum);
        for (std::size_t i = 0; i < segments.size(); ++i) {
            sum[segments[i].activity] += segments[i].time.length();
            if ((i + 1) % kStride == 0)
                sums.push_back(sum);
        }
    }
    return sums;
}

} // namespace headroom
