#include "engine/simulation/sampling/estimate.h"

#include "engine/simulation/tape.h"

#include <cmath>

namespace headroom {
namespace {

/// The standard errors that bound a total's, and that the probe may lie off by chance.
constexpr double kErrorsInBound = 3;
constexpr double kErrorsByChance = 2;
/// Samples are tried until one is sure, and of several, one agrees with itself by luck. So each keeps this share of the
/// doubts of the one before it.
constexpr double kDoubtKept = 0.5;

void addTo(Run& sum, const Run& part, double weight) {
    sum.time += weight * part.time;
    sum.foldingError += weight * part.foldingError;
    for (std::size_t rank = 0; rank < part.rankEnds.size(); ++rank)
        sum.rankEnds[rank] += weight * part.rankEnds[rank];
    for (std::size_t link = 0; link < sum.traffic.size(); ++link) {
        sum.traffic[link].messages += weight * part.traffic[link].messages;
        sum.traffic[link].bytes += weight * part.traffic[link].bytes;
    }
    for (const auto split : {&Run::split, &Run::criticalPath})
        for (std::size_t activity = 0; activity < kActivityCount; ++activity)
            (sum.*split).byActivity[activity] += weight * (part.*split).byActivity[activity];
}

/// A difference can leave a small part below 0.
void makePositive(TimeSplit& split, Duration total) {
    for (Duration& part : split.byActivity)
        part = std::max(part, Duration());
    if (const Duration sum = split.total(); sum > Duration())
        for (Duration& part : split.byActivity)
            part *= total / sum;
}

/// By how much the last rank ends after the mean of all.
Duration skewOf(std::span<const Duration> ends) {
    if (ends.empty())
        return {};
    return std::ranges::max(ends) - std::reduce(ends.begin(), ends.end()) / static_cast<double>(ends.size());
}

/// 1 where the same rank ends last in every window, and less the more it is a matter of chance.
double steadinessOfSkew(std::span<const Run> runs) {
    std::vector<Duration> ends(runs.front().rankEnds.size());
    Duration skews{};
    for (std::size_t index = 0; index < runs.size(); index += 2) {
        std::ranges::transform(ends, runs[index].rankEnds, ends.begin(), std::plus());
        skews += skewOf(runs[index].rankEnds);
    }
    return skews > Duration() ? skewOf(ends) / skews : 0;
}

} // namespace

RunEstimate estimateRun(const Sample& sample, const SampleWeights& weights, std::span<const Run> runs,
                        std::span<const Run> chained, const Machine& machine, const SampleDoubts& before) {
    const std::size_t probe = 2 * sample.windows.size();
    const std::size_t last = probe - 2;
    // The run itself ends with its last rank.
    const auto discountOf = [&](std::span<const Run> pairs, std::size_t index) {
        return weights.skewDiscount *
               ((index == last ? Duration() : skewOf(pairs[index].rankEnds)) - skewOf(pairs[index + 1].rankEnds));
    };
    const auto timeOf = [&](std::span<const Run> pairs, std::size_t index) {
        return (pairs[index].time - pairs[index + 1].time - discountOf(pairs, index)).count();
    };

    Run sum{.rankEnds = std::vector<Duration>(runs.front().rankEnds.size())};
    Duration discount{};
    std::vector<double> times;
    std::vector<Tape::Part> tapes;
    for (std::size_t index = 0; index < probe; ++index) {
        addTo(sum, runs[index], weights.ofRun(index));
        if (index % 2 == 0) {
            times.push_back(timeOf(runs, index));
            discount += weights.ofRun(index) * discountOf(runs, index);
        }
        if (runs[index].tape)
            tapes.push_back({runs[index].tape, weights.ofRun(index)});
    }
    sum.time -= discount;

    const survey::Estimator::Errors errors = weights.estimator.errors(times);
    const double expected = weights.estimator.predict(weights.probeFeatures, times);
    const double beyond =
        std::abs(timeOf(runs, probe) - expected) - kErrorsByChance * errors.ofUnit * std::sqrt(sample.probeLength);
    double remembered = 0;
    for (std::size_t index = 0; index < chained.size(); index += 2)
        remembered += weights.ofRun(index) * (timeOf(chained, index) - timeOf(runs, index));
    remembered = std::abs(remembered) - errors.ofTotal;
    double blocks = 0;
    for (const SampleWindow& window : sample.windows)
        blocks += static_cast<double>(window.measured.end - window.measured.first);
    const double ownScatter = errors.ofTotal > 0 ? errors.ofTotal / sum.time.count() * std::sqrt(blocks) : 0;
    const SampleDoubts doubts{
        std::max(ownScatter, kDoubtKept * before.scatter),
        std::max({beyond > 0 ? beyond / std::abs(expected) : 0, remembered > 0 ? remembered / sum.time.count() : 0,
                  kDoubtKept * before.surprise})};
    // Where now one rank and now another is the slowest, each has time in hand that no window knows of.
    const Duration inHand = sum.time - std::ranges::max(sum.rankEnds);
    // A rank that this machine always makes the slowest sets the pace by itself, and no discount is due.
    const Duration undue = abs(discount) * steadinessOfSkew(runs.first(probe));
    const Duration bias = std::max({weights.bias * sum.time, doubts.surprise * sum.time, inHand, undue});
    const Duration error = kErrorsInBound * doubts.scatter / std::sqrt(blocks) * sum.time + bias;
    sum.foldingError = abs(sum.foldingError) + error;

    std::ranges::transform(runs[last].rankEnds, sum.rankEnds.begin(),
                           [&](Duration end) { return sum.time - (runs[last].time - end); });
    makePositive(sum.split, sum.time);
    makePositive(sum.criticalPath, sum.time);
    if (!tapes.empty())
        sum.tape = std::make_shared<const Tape>(machine, sum.time, std::move(tapes));
    return {std::move(sum), error, doubts};
}

} // namespace headroom
