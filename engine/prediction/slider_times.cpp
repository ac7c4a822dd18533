#include "engine/prediction/slider_times.h"

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

constexpr double kGoodEnoughMiss = 0.003;
/// At a kink or a jump, a line is off by some times what its neighbours' bend suggests.
constexpr double kRoughMiss = 0.005;
constexpr int kMostFurtherRuns = 32;
/// A little over an eighth of a doubling.
constexpr double kNarrowestRatio = 1.1;
/// Between values that are closer than this share, times differ by chance as much as by any bend.
constexpr double kLeastWidth = 0.04;

} // namespace

double shareOfWay(ParameterId parameter, double from, double to, double value) {
    const double share = (value - from) / (to - from);
    return describe(parameter).effect == Effect::Rate && from > 0 ? share * (to / value) : share;
}

SliderTimes::SliderTimes(const Curve& exact, Duration baseline) : parameter_(exact.parameter) {
    for (const auto& [value, speedup] : exact.points)
        if (speedup)
            add(value, baseline / *speedup);
}

void SliderTimes::add(double value, Duration time) {
    if (std::isfinite(value))
        known_[value] = time;
}

void SliderTimes::add(const SliderTimes& others) {
    known_.insert(others.known_.begin(), others.known_.end());
    failed_.insert(others.failed_.begin(), others.failed_.end());
}

void SliderTimes::simulateAt(double value, const Plan& plan, const Machine& machine, const Job& job) {
    const auto time = simulateWhereTheyFit(plan, std::array{machine.with(parameter_, value)}, job.quiet(), 1)[0];
    if (time && std::isfinite(value))
        add(value, *time);
    else
        failed_.insert(value);
}

std::optional<Duration> SliderTimes::at(double value) const {
    const auto above = known_.lower_bound(value);
    if (above != known_.end() && above->first == value)
        return above->second;
    if (above == known_.end() || above == known_.begin())
        return std::nullopt;
    const auto& [from, before] = *std::prev(above);
    return before + (above->second - before) * shareOfWay(parameter_, from, above->first, value);
}

std::optional<Duration> SliderTimes::near(double value) const {
    if (const std::optional<Duration> between = at(value); between || known_.size() < 2 || !std::isfinite(value))
        return between;
    const bool isAbove = value > known_.rbegin()->first;
    const auto& [from, before] = isAbove ? *std::next(known_.rbegin()) : *std::next(known_.begin());
    const auto& [to, last] = isAbove ? *known_.rbegin() : *known_.begin();
    if (std::min(value, to) <= 0)
        return std::nullopt;
    // No time changes by a larger factor than the slider.
    const double most = std::max(value / to, to / value);
    return std::clamp(before + (last - before) * shareOfWay(parameter_, from, to, value), last / most, last * most);
}

std::vector<SliderTimes::Stretch> SliderTimes::stretches() const {
    const std::vector<std::pair<double, Duration>> nodes(known_.begin(), known_.end());
    const auto widthAfter = [&](std::size_t node) {
        return std::max(1 - nodes[node].first / nodes[node + 1].first, kLeastWidth);
    };
    // How far a node lies off the line between its neighbours, over their distances: half the second derivative.
    const auto bendAt = [&](std::size_t node) {
        if (node == 0 || node + 1 == nodes.size() || nodes[node].second.count() <= 0)
            return 0.0;
        const auto& [from, before] = nodes[node - 1];
        const auto& [to, after] = nodes[node + 1];
        const Duration onLine = before + (after - before) * shareOfWay(parameter_, from, to, nodes[node].first);
        return std::abs(onLine / nodes[node].second - 1) / (widthAfter(node - 1) * widthAfter(node));
    };

    std::vector<Stretch> all;
    for (std::size_t node = 0; node + 1 < nodes.size(); ++node)
        all.push_back({nodes[node].first, nodes[node + 1].first,
                       std::max(bendAt(node), bendAt(node + 1)) * std::pow(widthAfter(node) / 2, 2)});
    return all;
}

std::optional<double> SliderTimes::middleOf(const Stretch& stretch, const Machine& machine) const {
    const auto [from, to, miss] = stretch;
    const double middle = machine.with(parameter_, from > 0 ? std::sqrt(from * to) : to / 2)[parameter_];
    const bool isNew = to > kNarrowestRatio * from && from < middle && middle < to && !isTried(middle);
    return isNew ? std::optional(middle) : std::nullopt;
}

bool SliderTimes::isRoughAt(double value) const {
    const auto isSureThere = [&](const Stretch& stretch) {
        return stretch.from < value && value < stretch.to && stretch.miss <= kRoughMiss;
    };
    // Two values show no bend.
    return !known_.contains(value) && (known_.size() < 3 || std::ranges::none_of(stretches(), isSureThere));
}

std::optional<double> SliderTimes::nextForDrag(double handle, bool rises, std::span<const double> grid,
                                               const Machine& machine) const {
    if (grid.empty())
        return std::nullopt;
    const std::ptrdiff_t way = rises ? 1 : -1;
    const std::ptrdiff_t ahead = rises ? std::ranges::upper_bound(grid, handle) - grid.begin()
                                       : std::ranges::lower_bound(grid, handle) - grid.begin() - 1;
    const auto valueAfter = [&](std::ptrdiff_t steps) {
        return grid[std::clamp<std::ptrdiff_t>(ahead + steps * way, 0, std::ssize(grid) - 1)];
    };
    const auto isKnownUpTo = [&](double value) {
        return known_.lower_bound(std::min(handle, value)) != known_.upper_bound(std::max(handle, value));
    };
    std::vector wanted{valueAfter(0), valueAfter(1)};
    if (!isKnownUpTo(valueAfter(-1)))
        wanted.insert(wanted.begin() + 1, valueAfter(-1));
    if (known_.size() < 3)
        wanted.insert(wanted.end(), {valueAfter(-1), valueAfter(-2), valueAfter(-3)});
    for (const double value : wanted)
        if (!isTried(value))
            return value;

    std::vector<Stretch> all = stretches();
    if (!rises)
        std::ranges::reverse(all);
    for (const Stretch& stretch : all) {
        const bool isOnTheWay =
            stretch.to > std::min(handle, valueAfter(1)) && stretch.from < std::max(handle, valueAfter(1));
        if (const std::optional<double> middle = middleOf(stretch, machine);
            middle && isOnTheWay && stretch.miss > kRoughMiss)
            return middle;
    }
    return std::nullopt;
}

std::optional<double> SliderTimes::leastSureValue(const Machine& machine) const {
    std::optional<double> leastSure;
    double worstMiss = kGoodEnoughMiss;
    for (const Stretch& stretch : stretches()) {
        if (const std::optional<double> middle = middleOf(stretch, machine); middle && stretch.miss > worstMiss) {
            worstMiss = stretch.miss;
            leastSure = middle;
        }
    }
    return leastSure;
}

void SliderTimes::refine(const Plan& plan, const Machine& machine, const Job& job) {
    for (int runs = 0; runs < kMostFurtherRuns; ++runs) {
        const std::optional<double> value = leastSureValue(machine);
        if (!value)
            return;
        simulateAt(*value, plan, machine, job);
    }
}

} // namespace headroom
