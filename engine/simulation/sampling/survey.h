#pragma once

#include <cstddef>
#include <span>
#include <vector>

/// A total over many units, estimated from a few: a stratified sample with a regression estimator.
namespace headroom::survey {

/// What is known of one unit without measuring it. Each feature's mean over all units is 1 or less.
using Features = std::vector<double>;

struct Pick {
    std::size_t unit = 0;
    /// How many units it stands for.
    double weight = 1;
};

/// Divides the units into strata of like ones, and takes two of each, about `count` in all. Four more come of
/// each one whose units are rare and heavy. A unit that is like no other stands for itself, and so do the first and the
/// last, which come first and last among the picks too.
std::vector<Pick> pick(std::span<const Features> units, std::size_t count);

/// Gives all its results as weights for the picks' measured values.
class Estimator {
public:
    /// `features` are those of the picks, and `totals` the sums over all units.
    Estimator(std::span<const Pick> picks, std::span<const Features> features, const Features& totals);

    /// Those of the total. They are the picks' own, moved so that they also give each feature's total.
    const std::vector<double>& weights() const { return weights_; }
    /// By how much they still miss any feature's total, as a share of the units' number.
    double miss() const { return miss_; }
    /// The value that units should have whose features sum to these.
    double predict(const Features& features, std::span<const double> values) const;

    struct Errors {
        /// The standard error of the total, and of one unit's value.
        double ofTotal = 0;
        double ofUnit = 0;
    };
    /// From how far each pick lies from what the others predict for it.
    Errors errors(std::span<const double> values) const;

private:
    std::vector<double> weights_;
    double miss_ = 0;
    /// By feature, and by pick.
    std::vector<std::vector<double>> slopes_;
    std::vector<std::vector<double>> residuals_;
};

} // namespace headroom::survey
