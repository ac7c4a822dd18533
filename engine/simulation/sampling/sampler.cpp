#include "engine/simulation/sampling/sampler.h"

#include "engine/simulation/sampling/excerpt.h"
#include "engine/support/parallel.h"

#include <cmath>
#include <ranges>
#include <set>
#include <utility>

namespace headroom {
namespace {

/// A window measures so many times its warm-up, and twice that where its edges are noisy.
constexpr std::size_t kMeasuredPerWarmUp = 2;
constexpr std::size_t kFewestWindows = 8;
constexpr std::size_t kMostFirstWindows = 32;
/// The probe's warm-up and its measured part are each so many of the others' warm-ups, at least.
constexpr std::size_t kShortestProbe = 4;
/// Of the run's tasks. A larger sample is not worth its error.
constexpr double kLargestShare = 0.7;

/// Shares of the sketch's time, or of a feature's total.
constexpr double kMostBias = 0.004;
constexpr double kMostNoise = 0.0015;
constexpr double kMostLagError = 0.01;
constexpr double kMostMiss = 0.01;
/// How much a window's place in the run counts as a feature, which spreads the windows over it.
constexpr double kWeightOfPlace = 0.1;
/// How much the features of the stretch before a window count when the windows are drawn.
constexpr double kWeightOfPast = 0.5;

/// Midway between the last rank and the mean. It is taken where it leaves at most this share of the sketch's error.
constexpr double kSkewDiscount = 0.5;
constexpr double kMostErrorLeft = 0.8;

Sketch::Ends difference(Sketch::Ends later, const Sketch::Ends& earlier) {
    std::ranges::transform(later, earlier, later.begin(), std::minus());
    return later;
}

/// By the sketch's times, which come first among the features. The last unit is longer than the others.
bool isUniform(std::span<const survey::Features> units) {
    constexpr double kMostSpread = 1.5;
    for (std::size_t feature = 0; feature < std::min(Sketch::kMachines, units.front().size()); ++feature) {
        const auto [least, most] =
            std::ranges::minmax(units.subspan(1, units.size() - 2) |
                                std::views::transform([&](const auto& unit) { return unit[feature]; }));
        if (most > kMostSpread * least)
            return false;
    }
    return true;
}

} // namespace

Sampler::Sampler(const Blocks& blocks, const AppliedEdits* speeds, const SamplingSizes& sizes, const Job& job)
    : blocks_(blocks), speeds_(speeds), sizes_(sizes), times_(1), amounts_(1), skews_(1) {
    Sketch sketch(blocks, speeds);
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        job.report("Comparing the iterations", static_cast<double>(block) / static_cast<double>(blocks.size()));
        // Such a block would take as much memory here as the run that it forces.
        const bool isHuge = blocks.tasksIn({block, block + 1}) > blocks.tasksIn({0, blocks.size()}) / 4;
        std::optional<Sketch::Amounts> amounts = isHuge ? std::nullopt : sketch.run(block);
        if (!amounts) {
            times_.clear();
            return;
        }
        std::ranges::transform(*amounts, amounts_.back(), amounts->begin(), std::plus());
        amounts_.push_back(*amounts);
        times_.push_back(sketch.end());
        skews_.push_back(block + 1 < blocks.size() ? sketch.skew() : Sketch::Ends());
    }
    laneEnds_ = sketch.laneEnds();
    if (blocks.size() > 0)
        safeEagerLimit_ = sketch.safeEagerLimit();
}

Sketch::Ends Sampler::Advance::discounted(double share) const {
    Sketch::Ends left{};
    std::ranges::transform(time, skew, left.begin(), [&](double all, double part) { return all - share * part; });
    return left;
}

Sampler::Advance Sampler::advanceOver(BlockRange range) const {
    return {difference(times_[range.end], times_[range.first]), difference(skews_[range.end], skews_[range.first])};
}

survey::Features Sampler::featuresOf(BlockRange range, const Sketch::Ends& time, std::size_t units) const {
    survey::Features features;
    const auto add = [&](double own, double total, double weight = 1) {
        if (total > 0)
            features.push_back(weight * static_cast<double>(units) * own / total);
    };
    for (std::size_t machine = 0; machine < time.size(); ++machine)
        add(time[machine], times_.back()[machine]);
    for (std::size_t sort = 0; sort < amounts_.back().size(); ++sort)
        add(amounts_[range.end][sort] - amounts_[range.first][sort], amounts_.back()[sort]);
    const double tasks = blocks_.tasksIn({0, blocks_.size()});
    add(blocks_.tasksIn(range), tasks);
    add(std::pow(blocks_.tasksIn({0, range.end}), 2) - std::pow(blocks_.tasksIn({0, range.first}), 2), tasks * tasks,
        kWeightOfPlace / 2);
    return features;
}

Sampler::Measured Sampler::measure(const SampleWindow& window) const {
    Sketch sketch(blocks_, speeds_);
    Advance warmUp;
    for (std::size_t block = window.warmUp; block < window.measured.end; ++block) {
        if (block == window.measured.first)
            warmUp = {sketch.end(), sketch.skew()};
        sketch.run(block);
    }
    const bool isLast = window.measured.end == blocks_.size();
    Measured measured{
        {difference(sketch.end(), warmUp.time), difference(isLast ? Sketch::Ends() : sketch.skew(), warmUp.skew)}};
    measured.couples = isLast || window.measured.first == 0 || couplesAllRanks(blocks_, window.all());
    for (LaneId lane = 0; lane < laneEnds_.size() && isLast; ++lane)
        for (std::size_t machine = 0; machine < Sketch::kMachines; ++machine)
            if (const double total = times_.back()[machine]; total > 0 && blocks_.workload().lanes[lane].thread == 0) {
                const double lag = sketch.end()[machine] - sketch.laneEnds()[lane][machine];
                measured.lagError =
                    std::max(measured.lagError, std::abs(total - laneEnds_[lane][machine] - lag) / total);
            }
    return measured;
}

Sampler::Weighing Sampler::weigh(const Sample& sample, std::span<const survey::Pick> picks,
                                 std::span<const Measured> measured, std::size_t units, double skewDiscount) const {
    Sketch::Ends biases{};
    Sketch::Ends variances{};
    std::vector<survey::Features> features;
    for (std::size_t index = 0; index < picks.size(); ++index) {
        const BlockRange range = sample.windows[index].measured;
        const Sketch::Ends time = measured[index].advance.discounted(skewDiscount);
        const Sketch::Ends truth = advanceOver(range).discounted(skewDiscount);
        for (std::size_t machine = 0; machine < biases.size(); ++machine) {
            const double total = times_.back()[machine];
            const double off = total > 0 ? picks[index].weight * (time[machine] - truth[machine]) / total : 0;
            biases[machine] += off;
            variances[machine] += off * off;
        }
        features.push_back(featuresOf(range, time, units));
    }
    return {{skewDiscount, survey::Estimator(picks, features, featuresOf({0, blocks_.size()}, times_.back(), units)),
             std::max(std::ranges::max(biases), -std::ranges::min(biases)),
             featuresOf(sample.probe.measured, measured.back().advance.discounted(skewDiscount), units)},
            std::sqrt(std::ranges::max(variances))};
}

Sampler::Verdict Sampler::tryWith(std::size_t warmUp, std::size_t length, std::size_t count,
                                  std::optional<Sample>& sample, const Job& job) const {
    const std::size_t units = blocks_.size() / length;
    if (units < 2 * count)
        return Verdict::TooCostly;
    const auto rangeOf = [&](std::size_t first, std::size_t end) {
        return BlockRange{first * length, end == units ? blocks_.size() : end * length};
    };
    std::vector<survey::Features> features;
    for (std::size_t unit = 0; unit < units; ++unit)
        features.push_back(featuresOf(rangeOf(unit, unit + 1), advanceOver(rangeOf(unit, unit + 1)).time, units));
    // What follows a stall or a checkpoint may bear its cost on a real machine, though not in the sketch.
    const std::size_t width = features.front().size();
    for (std::size_t unit = 0; unit < units; ++unit)
        for (std::size_t feature = 0; feature < width; ++feature)
            features[unit].push_back(kWeightOfPast * features[std::max<std::size_t>(unit, 1) - 1][feature]);
    const std::vector<survey::Pick> picks = survey::pick(features, count);

    const std::size_t half = std::max(kShortestProbe * warmUp / length, count / 5);
    const SampleWindow probe{(units / 2 - half) * length, rangeOf(units / 2, units / 2 + half)};
    double tasks = blocks_.tasksIn(probe.all()) + blocks_.tasksIn(probe.before());
    std::vector<SampleWindow> windows;
    for (const survey::Pick& pick : picks) {
        const BlockRange range = rangeOf(pick.unit, pick.unit + 1);
        windows.push_back({range.first - std::min(warmUp, range.first), range});
        tasks += blocks_.tasksIn(windows.back().all()) + blocks_.tasksIn(windows.back().before());
    }
    if (tasks > kLargestShare * blocks_.tasksIn({0, blocks_.size()}))
        return Verdict::TooCostly;

    std::vector<Measured> measured(windows.size() + 1);
    forEachInParallel(measured.size(), [&](std::size_t index) {
        job.throwIfStopped();
        measured[index] = measure(index < windows.size() ? windows[index] : probe);
    });
    Sample drawn{.windows = std::move(windows), .probe = probe, .probeLength = static_cast<double>(half)};
    drawn.isUniform = isUniform(features);
    const Weighing plain = weigh(drawn, picks, measured, units, 0);
    const Weighing midway = weigh(drawn, picks, measured, units, kSkewDiscount);
    const bool discounts = midway.weights.bias + midway.noise < kMostErrorLeft * (plain.weights.bias + plain.noise);
    const Weighing& best = discounts ? midway : plain;
    if (best.weights.bias > kMostBias || !std::ranges::all_of(measured, &Measured::couples) ||
        std::ranges::max(measured, {}, &Measured::lagError).lagError > kMostLagError)
        return Verdict::TooShort;
    if (!(std::max(best.weights.estimator.miss(), plain.weights.estimator.miss()) <= kMostMiss))
        return Verdict::TooFew;
    if (discounts)
        drawn.weights.push_back(midway.weights);
    drawn.weights.push_back(plain.weights);
    sample = std::move(drawn);
    return best.noise > kMostNoise ? Verdict::Noisy : Verdict::Sound;
}

std::optional<Sample> Sampler::draw(const Sample* before, const Job& job) const {
    std::optional<Sample> sample;
    if (times_.size() < 2)
        return sample;
    const double tasksPerBlock = blocks_.tasksIn({0, blocks_.size()}) / static_cast<double>(blocks_.size());
    std::size_t warmUp = 1;
    std::size_t length = kMeasuredPerWarmUp;
    std::size_t least = kFewestWindows;
    const auto isLong = [&] { return length > kMeasuredPerWarmUp * warmUp; };
    if (before != nullptr) {
        warmUp = before->windows.back().measured.first - before->windows.back().warmUp;
        length = before->windows.front().measured.end;
        least = isLong() ? 3 * before->windows.size() / 2 : std::max(before->windows.size() - 2, kFewestWindows);
        (isLong() ? warmUp : length) *= 2;
    }
    // Fewer windows with the longer warm-up are still worth a try before the whole run.
    for (bool mayThin = before != nullptr;;) {
        const double each = tasksPerBlock * static_cast<double>(length + 2 * warmUp);
        const std::size_t count =
            std::max(least, std::min(static_cast<std::size_t>(sizes_.firstSample / each), kMostFirstWindows));
        const Verdict verdict = tryWith(warmUp, length, count, sample, job);
        if (verdict == Verdict::TooShort) {
            length *= isLong() ? 1 : 2;
            warmUp *= 2;
        } else if (verdict == Verdict::TooFew) {
            least = 3 * count / 2;
        } else if (verdict == Verdict::Noisy && !isLong()) {
            length *= 2;
        } else if (verdict == Verdict::TooCostly && !sample && least > kFewestWindows &&
                   std::exchange(mayThin, false)) {
            least = kFewestWindows;
        } else {
            return sample;
        }
    }
}

std::vector<BlockRange> Sampler::spread() const {
    constexpr int kByTasks = 24;
    constexpr int kByBytes = 8;
    if (times_.size() < 2)
        return {};
    std::set<std::size_t> chosen{blocks_.size() - 1};
    const auto choose = [&](int count, const auto& sumBefore) {
        for (std::size_t block = 0, share = 0; block < blocks_.size(); ++block)
            for (; sumBefore(block + 1) > sumBefore(blocks_.size()) * (static_cast<double>(share) + 0.5) / count;
                 ++share)
                chosen.insert(block);
    };
    constexpr std::size_t kBytesMachine = 2;
    choose(kByTasks, [&](std::size_t block) { return blocks_.tasksIn({0, block}); });
    choose(kByBytes, [&](std::size_t block) { return times_[block][kBytesMachine]; });
    std::vector<BlockRange> ranges;
    for (const std::size_t block : chosen) {
        if (ranges.empty() || ranges.back().end < block)
            ranges.push_back({block});
        ranges.back().end = block + 1;
    }
    return ranges;
}

} // namespace headroom
