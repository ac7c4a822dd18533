#include "engine/studies/sweep_axis.h"

#include "engine/support/as_number.h"
#include "engine/support/error.h"
#include "engine/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

SweepAxis parseAxis(std::string_view text) {
    const std::size_t equals = text.find('=');
    const std::size_t first = text.find(':');
    const std::size_t second = text.rfind(':');
    if (equals > first || std::ranges::count(text, ':') != 2)
        throw UsageError(
            fmt::format(R"("{}" is not a range. Write NAME=LO:HI:COUNT, such as network.latency=1us:8us:4.)", text));
    const Parameter& parameter = findParameter(text.substr(0, equals));
    SweepAxis axis{parameter.id, parseSetting(parameter, text.substr(equals + 1, first - equals - 1)).amount,
                   parseSetting(parameter, text.substr(first + 1, second - first - 1)).amount};
    if (std::isinf(axis.low.value) || std::isinf(axis.high.value))
        throw UsageError(fmt::format("\"{}\" has no steps that reach inf. Give finite ends.", text));
    axis.count = asNumber<std::size_t>(trimmed(text.substr(second + 1))).value_or(0);
    if (axis.count < 1 || axis.count > kMaxSweepPoints)
        throw UsageError(
            fmt::format("The count in \"{}\" must be a whole number from 1 to {}.", text, kMaxSweepPoints));
    return axis;
}

} // namespace

std::vector<double> SweepAxis::values(const Machine& baseline) const {
    const auto resolve = [&](Amount amount) {
        return MachineChanges{.settings = {{parameter, amount}}}.applyTo(baseline)[parameter];
    };
    const double from = resolve(low);
    const double to = resolve(high);
    std::vector<double> steps;
    for (std::size_t step = 0; step < count; ++step) {
        const double share = static_cast<double>(step) / static_cast<double>(std::max<std::size_t>(count - 1, 1));
        const double value = share == 1 || from == to ? to
                             : from == 0 || to == 0   ? from + (to - from) * share
                                                      : from * std::exp2(std::log2(to / from) * share);
        steps.push_back(resolve({value}));
    }
    return steps;
}

std::vector<SweepAxis> parseSweepAxes(std::span<const std::string> texts) {
    std::vector<SweepAxis> axes;
    double points = 1;
    for (const std::string& text : texts) {
        const SweepAxis axis = parseAxis(text);
        if (std::ranges::count(axes, axis.parameter, &SweepAxis::parameter) > 0)
            throw UsageError(fmt::format("{} is varied twice.", describe(axis.parameter).name));
        points *= static_cast<double>(axis.count);
        axes.push_back(axis);
    }
    if (points > kMaxSweepPoints)
        throw UsageError(fmt::format("This sweep has {:.0f} points, and the limit is {}.", points, kMaxSweepPoints));
    return axes;
}

} // namespace headroom
