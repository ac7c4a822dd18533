#include "engine/prediction/previewer.h"

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

/// More than a screen has room for, and few beside the steps of a large tape.
constexpr std::size_t kTapBudget = 32'768;
/// From here on a replay takes longer than moving the taps.
constexpr std::size_t kLongTape = 500'000;

/// Adds at most `most` positions from `first` up to `end`, evenly spread and with the last among them.
void spread(std::vector<std::size_t>& positions, std::size_t first, std::size_t end, std::size_t most) {
    const std::size_t count = std::min(end - first, most);
    for (std::size_t index = 1; index <= count; ++index)
        positions.push_back(first + index * (end - first) / count - 1);
}

/// Between the two nearest of `results`, which must reach to both sides.
std::vector<Duration> resultsAt(const std::map<double, std::vector<Duration>>& results, ParameterId parameter,
                                double value) {
    const auto above = results.lower_bound(value);
    std::vector<Duration> between = above->second;
    if (above->first == value)
        return between;
    const auto& [from, before] = *std::prev(above);
    const double share = shareOfWay(parameter, from, above->first, value);
    for (std::size_t index = 0; index < between.size(); ++index)
        between[index] = before[index] + (between[index] - before[index]) * share;
    return between;
}

} // namespace

Previewer::Previewer(const Run& anchor) : tape_(anchor.tape), timeline_(anchor.timeline) {
    overview_ = chooseTaps({}, nullptr);
    std::size_t uses = 0;
    for (const auto& lane : tape_->uses().lanes)
        uses += lane.size();
    overviewHasAll_ = overview_.taps.size() == uses;
}

Previewer::Taps Previewer::chooseTaps(const Viewport& viewport, const TimeWarp* coarse) const {
    const auto& lanes = tape_->uses().lanes;
    const std::size_t firstShown = std::min<std::size_t>(viewport.firstLane, lanes.size());
    const std::size_t shown = std::min<std::size_t>(viewport.laneCount, lanes.size() - firstShown);
    Taps chosen;
    std::vector<std::size_t> positions;
    for (LaneId lane = 0; lane < lanes.size(); ++lane) {
        const std::vector<Tape::Use>& uses = lanes[lane];
        positions.clear();
        spread(positions, 0, uses.size(), kTapBudget / lanes.size());
        if (coarse != nullptr && lane >= firstShown && lane - firstShown < shown) {
            const auto positionOf = [&](Duration previewed) -> std::size_t {
                return std::ranges::lower_bound(uses, coarse->toDrawn(lane, previewed), {}, &Tape::Use::start) -
                       uses.begin();
            };
            // The margin covers what the coarse warp may be off by.
            const std::size_t first = viewport.time ? positionOf(viewport.time->from) : 0;
            const std::size_t end = viewport.time ? std::max(first, positionOf(viewport.time->to)) : uses.size();
            const std::size_t margin = (end - first) / 4 + 16;
            spread(positions, first - std::min(first, margin), std::min(end + margin, uses.size()), kTapBudget / shown);
            std::ranges::sort(positions);
            positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
        }
        for (const std::size_t position : positions)
            chosen.taps.push_back({uses[position], tape_->uses().costs[uses[position].cost], lane});
    }

    std::vector<std::pair<StepId, std::uint32_t>> order;
    order.reserve(chosen.taps.size());
    for (std::uint32_t index = 0; index < chosen.taps.size(); ++index)
        order.emplace_back(chosen.taps[index].use.step, index);
    std::ranges::sort(order);
    for (const auto& [step, index] : order) {
        chosen.taps[index].result = static_cast<std::uint32_t>(chosen.steps.size());
        chosen.steps.push_back(step);
    }
    return chosen;
}

Preview Previewer::warp(const Machine& machine, const Taps& taps, std::span<const Duration> times,
                        Duration predicted) const {
    const double factor = times.back().count() > 0 ? predicted / times.back() : 1;
    const Prices drawn = tape_->pricesOn(tape_->anchor());
    const Prices previewed = tape_->pricesOn(machine);
    auto moved = std::make_shared<TimeWarp>();
    moved->evenScale = tape_->timeAtAnchor().count() > 0 ? predicted / tape_->timeAtAnchor() : 1;
    moved->lanes.resize(taps.taps.empty() ? 0 : tape_->uses().lanes.size());
    for (auto tap = taps.taps.begin(); tap != taps.taps.end();) {
        const auto end = std::ranges::upper_bound(tap, taps.taps.end(), tap->lane, {}, &Taps::Tap::lane);
        std::vector<TimeWarp::Knot>& knots = moved->lanes[tap->lane];
        knots.resize(2 * (end - tap));
        // An interpolated start may lie before the end of the use before it.
        Duration reached{};
        for (auto knot = knots.begin(); tap != end; ++tap) {
            const Duration start = std::max(times[tap->result], reached);
            reached = start + Duration(previewed.of(tap->cost));
            *knot++ = {tap->use.start, start * factor};
            *knot++ = {tap->use.start + Duration(drawn.of(tap->cost)), reached * factor};
        }
    }
    return {.predicted = predicted, .timeline = timeline_, .warp = std::move(moved)};
}

bool Previewer::isLong() const {
    return tape_->stepCount() >= kLongTape || tape_->stepCount() == 0;
}

Preview Previewer::preview(const Machine& machine, const Viewport& viewport, const Slider* slider) const {
    const double value = slider != nullptr ? machine[slider->parameter()] : 0;
    const std::optional<Duration> interpolated =
        slider != nullptr && isLong() ? slider->times_.near(value) : std::nullopt;
    std::vector<Duration> times;
    if (interpolated && overview_.steps.empty())
        times = {*interpolated};
    else if (interpolated && slider->overviews_.begin()->first <= value && value <= slider->overviews_.rbegin()->first)
        times = resultsAt(slider->overviews_, slider->parameter(), value);
    else
        times = tape_->replayTapping(machine, overview_.steps);
    Preview coarse =
        warp(machine, overview_, times,
             interpolated.value_or(times.back() * (slider != nullptr ? slider->correction_.factorAt(machine) : 1)));
    const bool showsMost = (!viewport.time || viewport.time->length() * 2 >= coarse.predicted) &&
                           viewport.laneCount >= tape_->uses().lanes.size() / 2;
    if (overviewHasAll_ || showsMost)
        return coarse;
    // Where a zoomed view now lies in the anchor's time is known only after a first pass.
    const Taps shown = chooseTaps(viewport, coarse.warp.get());
    return warp(machine, shown, tape_->replayTapping(machine, shown.steps), coarse.predicted);
}

void Previewer::renew(Slider& slider, SliderTimes exact) const {
    exact.add(tape_->anchor()[exact.parameter()], tape_->timeAtAnchor());
    if (!isLong())
        slider.correction_ = correctionAlong(exact);
    slider.times_ = std::move(exact);
}

Previewer::Slider Previewer::along(SliderTimes exact, ValueRange values) const {
    const ParameterId parameter = exact.parameter();
    Slider slider{SliderTimes(parameter)};
    renew(slider, std::move(exact));
    if (!isLong() || overview_.steps.empty())
        return slider;

    // The anchor, and values that divide the slider evenly.
    const Machine& anchor = tape_->anchor();
    const auto [low, high] = values;
    std::vector<Machine> machines{anchor.with(parameter, std::min(anchor[parameter], high)),
                                  anchor.with(parameter, high)};
    for (std::size_t step = 0; step + 2 < Tape::kLanes; ++step) {
        const double share = static_cast<double>(step) / (Tape::kLanes - 2);
        machines.push_back(anchor.with(parameter, low > 0 ? low * std::pow(high / low, share) : high * share));
    }
    for (auto machine = machines.begin(); auto& results : tape_->replayEachTapping(machines, overview_.steps))
        slider.overviews_[(*machine++)[parameter]] = std::move(results);
    return slider;
}

TapeCorrection Previewer::correctionAlong(const SliderTimes& exact, const Job& job) const {
    TapeCorrection::Axis axis{exact.parameter()};
    std::vector<Duration> times;
    for (const auto& [value, time] : exact.known()) {
        if (value > 0) {
            axis.values.push_back(value);
            times.push_back(time);
        }
    }
    return times.empty() ? TapeCorrection() : TapeCorrection(*tape_, {axis}, times, job, 1);
}

} // namespace headroom
