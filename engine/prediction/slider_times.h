#pragma once

#include "engine/prediction/sensitivity.h"

#include <map>
#include <set>

namespace headroom {

/// Where `value` lies between two values of a parameter, from 0 to 1, by what the parameter costs. While one path stays
/// critical, a run's time is a straight line in that.
double shareOfWay(ParameterId parameter, double from, double to, double value);

/// The exact times at some values of one slider, with all else held.
class SliderTimes {
public:
    explicit SliderTimes(ParameterId parameter) : parameter_(parameter) {}
    /// The speedups of `exact` are over `baseline`.
    SliderTimes(const Curve& exact, Duration baseline);

    ParameterId parameter() const { return parameter_; }
    /// By value. All values are finite.
    const std::map<double, Duration>& known() const { return known_; }
    void add(double value, Duration time);
    void add(const SliderTimes& others);
    /// Adds the time of `machine` with the slider at `value`. Where that has none, the value is not asked for again.
    void simulateAt(double value, const Plan& plan, const Machine& machine, const Job& job);

    /// Interpolated. Absent beyond the known values.
    std::optional<Duration> at(double value) const;
    /// The same, and beyond them along the line through the last two. Absent with fewer.
    std::optional<Duration> near(double value) const;
    /// Whether those may be off by over 2%: beyond the known values, and between two where the times bend sharply.
    bool isRoughAt(double value) const;

    /// The value that a drag at `handle` needs most: those of `grid` around it and ahead of it, and then those between
    /// where the times bend. Absent once the way ahead is known.
    std::optional<double> nextForDrag(double handle, bool rises, std::span<const double> grid,
                                      const Machine& machine) const;

    /// Simulates further values where the known times bend most, until straight lines between them should be within
    /// 0.3%. Where the time jumps, it stops at an eighth of a doubling, and at 32 runs in all.
    void refine(const Plan& plan, const Machine& machine, const Job& job = {});

private:
    /// From one known value to the next.
    struct Stretch {
        double from = 0;
        double to = 0;
        /// By how much a straight line is likely off in its middle, as a share.
        double miss = 0;
    };

    std::vector<Stretch> stretches() const;
    /// Absent where it is too narrow.
    std::optional<double> middleOf(const Stretch& stretch, const Machine& machine) const;
    std::optional<double> leastSureValue(const Machine& machine) const;
    bool isTried(double value) const { return known_.contains(value) || failed_.contains(value); }

    ParameterId parameter_;
    std::map<double, Duration> known_;
    std::set<double> failed_;
};

} // namespace headroom
