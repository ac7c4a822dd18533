#include "engine/simulation/sampling/survey.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace headroom::survey {
namespace {

/// A feature that varies by less than this is not worth a slope.
constexpr double kSlightSpread = 0.003;
/// A stratum of no more units is taken whole.
constexpr std::size_t kFewUnits = 4;
/// Units with so many times the usual amount of a feature are stalls or checkpoints. Each takes a time of its own, and
/// two that agree say little of the rest.
constexpr double kHeavy = 3;
constexpr std::size_t kMostStrataPerPick = 2;

struct Stratum {
    std::vector<std::size_t> units;
    /// That which varies most, and what it adds to the total's variance.
    std::size_t feature = 0;
    double variance = 0;
    bool isHeavy = false;
};

/// Of the total that two of `count` values stand for, up to a factor.
double varianceOf(double count, double sum, double squares) {
    return count > kFewUnits ? (count - 2) * std::max(squares - sum * sum / count, 0.0) : 0;
}

Stratum stratumOf(std::span<const Features> features, std::span<const std::size_t> units) {
    Stratum stratum{{units.begin(), units.end()}};
    for (std::size_t feature = 0; feature < features.front().size(); ++feature) {
        double sum = 0;
        double squares = 0;
        for (const std::size_t unit : units) {
            sum += features[unit][feature];
            squares += features[unit][feature] * features[unit][feature];
        }
        stratum.isHeavy |= sum > kHeavy * static_cast<double>(units.size());
        if (const double variance = varianceOf(static_cast<double>(units.size()), sum, squares);
            variance > stratum.variance) {
            stratum.feature = feature;
            stratum.variance = variance;
        }
    }
    return stratum;
}

/// Sorts its units by its feature, and gives the number of those that best go into a lower half.
std::size_t bestDivision(std::span<const Features> features, Stratum& stratum) {
    const auto valueOf = [&](std::size_t unit) { return features[unit][stratum.feature]; };
    std::ranges::stable_sort(stratum.units, {}, valueOf);
    const std::size_t count = stratum.units.size();
    std::vector<double> sums(1);
    std::vector<double> squares(1);
    for (const std::size_t unit : stratum.units) {
        sums.push_back(sums.back() + valueOf(unit));
        squares.push_back(squares.back() + valueOf(unit) * valueOf(unit));
    }
    std::pair<double, std::size_t> best{std::numeric_limits<double>::infinity(), 1};
    for (std::size_t lower = 1; lower < count; ++lower)
        best = std::min(best, {varianceOf(static_cast<double>(lower), sums[lower], squares[lower]) +
                                   varianceOf(static_cast<double>(count - lower), sums.back() - sums[lower],
                                              squares.back() - squares[lower]),
                               lower});
    return best.second;
}

double weighted(const std::vector<double>& weights, std::span<const double> values) {
    return std::inner_product(weights.begin(), weights.end(), values.begin(), 0.0);
}

} // namespace

std::vector<Pick> pick(std::span<const Features> units, std::size_t count) {
    std::vector<std::size_t> inner(units.size() - 2);
    std::iota(inner.begin(), inner.end(), 1);
    std::vector strata{stratumOf(units, inner)};
    // A machine may slow some usual units in a way that no feature tells, and rare ones say nothing of that.
    const auto isUsual = [](const Stratum& stratum) { return !stratum.isHeavy && stratum.units.size() > kFewUnits; };
    const auto usualCount = [&] { return static_cast<std::size_t>(std::ranges::count_if(strata, isUsual)); };
    while (2 * usualCount() < count && strata.size() < kMostStrataPerPick * count) {
        Stratum& widest = *std::ranges::max_element(strata, {}, &Stratum::variance);
        if (widest.variance == 0)
            break;
        const std::size_t lower = bestDivision(units, widest);
        Stratum upper = stratumOf(units, std::span(widest.units).subspan(lower));
        widest = stratumOf(units, std::span(widest.units).first(lower));
        strata.push_back(std::move(upper));
    }

    std::vector<Pick> picks{{0}, {units.size() - 1}};
    // By chance, so that no period of the program is in step with the picks. The same on every platform.
    std::mt19937 random(1);
    for (Stratum& stratum : strata) {
        std::ranges::sort(stratum.units);
        const std::span all(stratum.units);
        const std::size_t usual = stratum.isHeavy ? 4 : 2;
        const std::size_t parts = all.size() <= usual * kFewUnits / 2 ? all.size() : usual;
        for (std::size_t part = 0; part < parts; ++part) {
            const std::size_t first = part * all.size() / parts;
            const std::size_t size = (part + 1) * all.size() / parts - first;
            picks.push_back({all[first + (size > 1 ? random() % size : 0)], static_cast<double>(size)});
        }
    }
    std::ranges::sort(picks, {}, &Pick::unit);
    return picks;
}

Estimator::Estimator(std::span<const Pick> picks, std::span<const Features> features, const Features& totals) {
    const auto count = std::ssize(picks);
    const auto width = std::ssize(totals);
    Eigen::MatrixXd known(count, width);
    Eigen::VectorXd own(count);
    for (Eigen::Index index = 0; index < count; ++index) {
        known.row(index) = Eigen::Map<const Eigen::RowVectorXd>(features[index].data(), width);
        own[index] = picks[index].weight;
    }
    // Each counts in the regression by the units that it stands for beside itself.
    const Eigen::VectorXd shares = (own.array() - 1) / own.sum();
    const Eigen::MatrixXd shared = known.transpose() * shares.asDiagonal();
    Eigen::MatrixXd normal = shared.lazyProduct(known);
    normal.diagonal().array() += kSlightSpread * kSlightSpread;
    const Eigen::MatrixXd slopes = normal.ldlt().solve(shared);

    const Eigen::Map<const Eigen::VectorXd> wanted(totals.data(), width);
    const Eigen::VectorXd lacking = wanted - known.transpose().lazyProduct(own);
    const Eigen::VectorXd moved = own + slopes.transpose().lazyProduct(lacking);
    weights_.assign(moved.begin(), moved.end());
    miss_ = (wanted - known.transpose().lazyProduct(moved)).cwiseAbs().maxCoeff() / own.sum();

    for (const auto row : slopes.rowwise())
        slopes_.emplace_back(row.begin(), row.end());
    const Eigen::MatrixXd left = Eigen::MatrixXd::Identity(count, count) - known.lazyProduct(slopes);
    for (Eigen::Index index = 0; index < count; ++index) {
        const Eigen::RowVectorXd row = left.row(index) * (own[index] > 1 ? 1 / left(index, index) : 0);
        residuals_.emplace_back(row.begin(), row.end());
    }
}

double Estimator::predict(const Features& features, std::span<const double> values) const {
    double sum = 0;
    for (std::size_t feature = 0; feature < features.size(); ++feature)
        sum += features[feature] * weighted(slopes_[feature], values);
    return sum;
}

Estimator::Errors Estimator::errors(std::span<const double> values) const {
    double ofTotal = 0;
    double ofUnits = 0;
    double units = 0;
    for (std::size_t index = 0; index < weights_.size(); ++index) {
        const double square = std::pow(weighted(residuals_[index], values), 2);
        ofTotal += std::abs(weights_[index] * (weights_[index] - 1)) * square;
        ofUnits += std::abs(weights_[index]) * square;
        units += std::abs(weights_[index]);
    }
    return {std::sqrt(ofTotal), std::sqrt(ofUnits / units)};
}

} // namespace headroom::survey
