#include "widgets/timeline/draw_list.h"

#include "widgets/timeline/lane_samples.h"

#include <map>
#include <random>

namespace headroom {
namespace {

/// Bands and arrows need room between the lanes.
constexpr double kRoomyLane = 5;
constexpr double kNarrowestBand = 4;
/// Where every column is crowded, a lane's segments are read only once in so many pixels: each reading misses the
/// cache.
constexpr double kWidthPerLook = 8;
constexpr double kFewestFoldedColumns = 256;
/// With more than one message to so many pixels of width, arrows would hide the lanes.
constexpr double kWidthPerArrow = 4;
/// How many of a lane's messages that start left of the frame are tried.
constexpr std::ptrdiff_t kEarlierFlights = 64;

class Builder {
public:
    Builder(const Workload& workload, const TimelineIndex& index, const TimeWarp& warp, const Frame& frame)
        : workload_(workload), index_(index), timeline_(index.timeline()), warp_(warp), frame_(frame) {}

    DrawList build(DrawOptions options) && {
        const std::uint32_t perRow = frame_.lanesPerRow();
        for (LaneId lane = frame_.firstLane; lane < frame_.endLane(); lane += perRow) {
            if (options.samples) {
                addSampledRow(lane, std::min(perRow, frame_.endLane() - lane));
            } else if (perRow > 1) {
                addFoldedRow(lane, std::min(perRow, frame_.endLane() - lane));
            } else {
                addLane(lane);
                addNewWaits(lane);
            }
        }
        addBands();
        if (options.messages && isRoomy())
            addArrows();
        if (options.criticalPath)
            addCriticalPath();
        return std::move(list_);
    }

    std::vector<Arrow> arrowsOf(std::span<const Flight> flights) && {
        for (Flight flight : flights) {
            if (flight.send == kNoOperation || !frame_.shows(workload_.operations[flight.send].lane))
                continue;
            // One that was sent long before would lie flat in its receiver's row, and not tell its sender.
            const LaneId sender = workload_.operations[flight.send].lane;
            flight.time.from = std::max(flight.time.from, drawnAt(sender, 0));
            if (flight.time.to >= flight.time.from)
                addArrow(sender, flight);
        }
        return static_cast<double>(list_.arrows.size()) <= frame_.width ? std::move(list_.arrows)
                                                                        : std::vector<Arrow>();
    }

private:
    bool isRoomy() const { return frame_.laneHeight() >= kRoomyLane; }
    double xOf(LaneId lane, Duration drawn) const { return frame_.xOf(warp_.toPreview(lane, drawn)); }
    Duration drawnAt(LaneId lane, double x) const { return warp_.toDrawn(lane, frame_.timeAt(x)); }

    Stretch stretchOf(LaneId lane, TimeRange drawn) const {
        return {lane, std::clamp(xOf(lane, drawn.from), 0.0, frame_.width),
                std::clamp(xOf(lane, drawn.to), 0.0, frame_.width)};
    }

    static void addShares(Cell& cell, const TimeSplit& split, Duration whole) {
        const double scale = 1 / whole.count();
        for (std::size_t activity = 0; activity < kActivityCount; ++activity)
            cell.shares[activity] += static_cast<float>(split.byActivity[activity].count() * scale);
    }

    /// Each step takes one wide segment, or a column of whatever is there.
    void addLane(LaneId lane) {
        const auto& segments = timeline_.lanes[lane];
        const double column = frame_.grain.column;
        double x = 0;
        Duration now = drawnAt(lane, x);
        std::size_t cursor = index_.firstAfter(lane, now);
        while (cursor < segments.size()) {
            const Segment& segment = segments[cursor];
            if (segment.time.from > now) {
                now = segment.time.from;
                x = std::max(x, xOf(lane, now));
            }
            if (x >= frame_.width)
                break;
            noteCollective(lane, segment.operation);

            const double right = xOf(lane, segment.time.to);
            if (right >= std::min(x + column, frame_.width)) {
                list_.blocks.push_back({{lane, x, std::min(right, frame_.width)}, segment.activity, segment.operation});
                x = right;
                now = segment.time.to;
                ++cursor;
            } else {
                Cell cell{{lane, x, std::min(x + column, frame_.width)}};
                const TimeRange range{now, std::max(drawnAt(lane, cell.right), segment.time.to)};
                const bool isTallied = index_.tallyOf(lane).resolves(range);
                if (isTallied)
                    cell.shares = index_.tallyOf(lane).sharesOf(range);
                else
                    addShares(cell, index_.splitOf(lane, range, cursor), range.length());
                list_.cells.push_back(cell);
                x = cell.right;
                now = range.to;
                if (isTallied) {
                    addCrowdedCells(lane, x, now);
                    cursor = index_.firstAfter(lane, now);
                }
            }
        }
    }

    /// Goes on from `x` and its time for some columns, while the tally alone shows that a segment ends in each.
    void addCrowdedCells(LaneId lane, double& x, Duration& now) {
        const Tally& tally = index_.tallyOf(lane);
        auto before = *tally.segmentsAround(now);
        for (const double end = std::min(x + kWidthPerLook, frame_.width); x + frame_.grain.column < end;) {
            const double right = x + frame_.grain.column;
            const TimeRange range{now, drawnAt(lane, right)};
            const auto after = *tally.segmentsAround(range.to);
            if (after.first <= std::exchange(before, after).second)
                return;
            list_.cells.push_back({{lane, x, right}, tally.sharesOf(range)});
            x = right;
            now = range.to;
        }
    }

    void addSampledRow(LaneId first, std::uint32_t count) {
        const auto lane = static_cast<LaneId>(first + random_() % count);
        const bool isCrowded =
            index_.tallyOf(lane).resolves({drawnAt(lane, 0), drawnAt(lane, 2 * frame_.grain.column)});
        const double column = isRoomy() && !isCrowded ? frame_.grain.column : std::max(frame_.grain.column, 3.0);
        for (DrawnBlock block : sampleLane(index_, warp_, frame_, lane, column)) {
            if (!isCrowded || block.width() >= kNarrowestBand)
                noteCollective(lane, block.operation);
            block.lane = first;
            list_.blocks.push_back(block);
        }
        if (count == 1)
            addNewWaits(lane);
    }

    void addNewWaits(LaneId lane) {
        if (lane >= warp_.lanes.size())
            return;
        const auto& knots = warp_.lanes[lane];
        for (std::size_t i = 1; i < knots.size(); ++i) {
            if (knots[i].drawn != knots[i - 1].drawn)
                continue;
            const Stretch wait{lane, frame_.clampedXOf(knots[i - 1].previewed), frame_.clampedXOf(knots[i].previewed)};
            if (wait.width() < frame_.grain.column)
                continue;
            if (workload_.lanes[lane].isStream())
                list_.newGaps.push_back(wait);
            else
                list_.newWaits.push_back({wait, Activity::Waiting});
        }
    }

    /// Reads some of the row's lanes, each picked at random from its own part of the row, so that a pattern among
    /// the ranks cannot hide between the picks.
    void addFoldedRow(LaneId first, std::uint32_t count) {
        // The more lanes are read, the fewer columns there is time for.
        const double lanesRead = std::min(1.0, 1.0 * frame_.laneCount / frame_.grain.lanes);
        const double column = std::max({frame_.grain.column, 2.0, lanesRead * frame_.width / kFewestFoldedColumns});
        std::vector<Cell> row(static_cast<std::size_t>(std::ceil(frame_.width / column)));
        for (std::size_t i = 0; i < row.size(); ++i) {
            const double left = static_cast<double>(i) * column;
            row[i] = {{first, left, std::min(left + column, frame_.width)}};
        }

        const auto affordable = static_cast<std::uint32_t>(1.0 * frame_.grain.lanes * count / frame_.laneCount);
        const std::uint32_t picks = std::clamp(affordable, 1U, count);
        for (std::uint64_t pick = 0; pick < picks; ++pick) {
            const std::uint64_t from = pick * count / picks;
            const std::uint64_t size = (pick + 1) * count / picks - from;
            addToRow(row, static_cast<LaneId>(first + from + random_() % size),
                     1.0 * count / static_cast<double>(size));
        }
        std::ranges::copy_if(row, std::back_inserter(list_.cells),
                             [](const Cell& cell) { return cell.shares != Cell{}.shares; });
    }

    /// The lane makes up one part in `parts` of the row.
    void addToRow(std::vector<Cell>& row, LaneId lane, double parts) const {
        const std::vector<Segment>& segments = timeline_.lanes[lane];
        const Tally& tally = index_.tallyOf(lane);
        const Duration end = segments.empty() ? Duration::min() : segments.back().time.to;
        const auto weight = static_cast<float>(1 / parts);
        TimeRange range{{}, drawnAt(lane, 0)};
        std::optional<std::size_t> cursor;
        for (Cell& cell : row) {
            if (range.to >= end)
                break;
            range = {range.to, std::max(range.to, drawnAt(lane, cell.right))};
            if (tally.resolves(range)) {
                const Tally::Shares shares = tally.sharesOf(range);
                for (std::size_t activity = 0; activity < kActivityCount; ++activity)
                    cell.shares[activity] += weight * shares[activity];
                cursor.reset();
            } else if (range.to > range.from) {
                if (!cursor)
                    cursor = index_.firstAfter(lane, range.from);
                addShares(cell, index_.splitOf(lane, range, *cursor), range.length() * parts);
            } else if (!workload_.lanes[lane].isStream()) {
                cell.shares[static_cast<std::size_t>(Activity::Waiting)] += weight;
            }
        }
    }

    void noteCollective(LaneId lane, OperationId id) {
        if (!isRoomy() || id == kNoOperation || workload_.operations[id].kind != OperationKind::Collective)
            return;
        Band& band = bands_[workload_.operations[id].partner];
        if (band.empty() || band.back().lane != lane)
            band.push_back(stretchOf(lane, timeline_.operations[id]));
    }

    void addBands() {
        const auto isWide = [](const Stretch& call) { return call.width() >= kNarrowestBand; };
        for (auto& [collective, band] : bands_)
            if (band.size() > 1 && std::ranges::any_of(band, isWide))
                list_.bands.push_back(std::move(band));
    }

    void addArrows() {
        const auto most = static_cast<std::ptrdiff_t>(frame_.width / kWidthPerArrow);
        std::ptrdiff_t inView = 0;
        for (LaneId lane = frame_.firstLane; lane < frame_.endLane(); ++lane) {
            const auto& flights = timeline_.flights[lane];
            const auto startsAt = [&](double x) {
                return std::ranges::lower_bound(flights, drawnAt(lane, x), {},
                                                [](const Flight& flight) { return flight.time.from; });
            };
            const auto first = startsAt(0);
            const auto end = startsAt(frame_.width);
            inView += end - first;
            if (inView > most) {
                list_.arrows.clear();
                return;
            }
            for (auto flight = first - std::min(first - flights.begin(), kEarlierFlights); flight != end; ++flight)
                addArrow(lane, *flight);
        }
    }

    void addArrow(LaneId sender, const Flight& flight) {
        if (flight.receive == kNoOperation)
            return;
        const LaneId receiver = workload_.operations[flight.receive].lane;
        if (!frame_.shows(receiver))
            return;
        const double fromX = xOf(sender, flight.time.from);
        const double toX = std::max(fromX, xOf(receiver, flight.time.to));
        if (toX <= 0 || fromX >= frame_.width)
            return;
        Arrow arrow{fromX, frame_.middleOf(sender), toX, frame_.middleOf(receiver), true, flight.critical};
        const auto yAt = [whole = arrow](double x) {
            return std::lerp(whole.fromY, whole.toY, (x - whole.fromX) / (whole.toX - whole.fromX));
        };
        if (fromX < 0) {
            arrow.fromX = 0;
            arrow.fromY = yAt(0);
        }
        if (toX > frame_.width) {
            arrow.toX = frame_.width;
            arrow.toY = yAt(frame_.width);
            arrow.arrives = false;
        }
        list_.arrows.push_back(arrow);
    }

    /// Of the steps that start within one column, only the last is kept: it is the one that may be long.
    void addCriticalPath() {
        const std::vector<PathStep>& path = timeline_.criticalPath;
        auto next = path.begin();
        double x = 0;
        while (next != path.end() && x < frame_.width) {
            x += frame_.grain.column;
            const auto beyond = std::partition_point(
                next, path.end(), [&](const PathStep& step) { return xOf(step.lane, step.time.from) < x; });
            if (beyond == next)
                continue;
            next = beyond;
            const PathStep& step = *std::prev(beyond);
            const Stretch stretch = stretchOf(step.lane, step.time);
            if (frame_.shows(step.lane) && stretch.right > 0 && stretch.left < frame_.width)
                list_.criticalPath.push_back({stretch, step.activity, step.operation});
        }
    }

    const Workload& workload_;
    const TimelineIndex& index_;
    const Timeline& timeline_;
    const TimeWarp& warp_;
    const Frame& frame_;
    /// Always seeded alike, so that the picture holds still.
    std::mt19937 random_;
    std::map<std::uint32_t, Band> bands_;
    DrawList list_;
};

} // namespace

DrawList buildDrawList(const Workload& workload, const TimelineIndex& index, const TimeWarp& warp, const Frame& frame,
                       DrawOptions options) {
    return frame.isEmpty() ? DrawList{} : Builder(workload, index, warp, frame).build(options);
}

std::vector<Arrow> arrowsOf(const Workload& workload, const TimelineIndex& index, const TimeWarp& warp,
                            const Frame& frame, std::span<const Flight> flights) {
    return Builder(workload, index, warp, frame).arrowsOf(flights);
}

} // namespace headroom
