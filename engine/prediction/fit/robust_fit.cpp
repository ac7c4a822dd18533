#include "engine/prediction/fit/robust_fit.h"

#include "engine/support/parallel.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <limits>

// Gauss-Newton on the Tweedie deviance that takes a time's variance to grow with its length to the power 1.5: short
// calls fix the latency, long ones the bandwidth, and neither drowns the other.

namespace headroom::fit {
namespace {

using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A time pulls on the fit as if it were at most this many times the model's.
constexpr double kLargestPull = 3;
/// Once the fit has settled, a time this many times the model's is a stall, and is left out.
constexpr double kStall = 10;
/// The model's own errors repeat with every iteration of a program, so further times add no certainty.
constexpr double kMostEvidence = 50;
/// Of one step, and of the whole fit, as factors on a cost.
constexpr double kLongestStep = 10;
constexpr double kWidestRange = 1e6;
constexpr double kPoorFit = 0.1;
constexpr double kFailedFit = 0.3;
constexpr double kSlowStart = 100;
/// In log-likelihood. A cost that starts far too low gains nothing at first.
constexpr double kSlack = 1;
constexpr double kNudge = 0.01;
constexpr double kSettled = 1e-3;
/// In log-likelihood: a step of one standard error gains 0.5.
constexpr double kNegligibleGain = 0.1;
constexpr int kMostSteps = 30;
constexpr int kMostHalvings = 3;
/// Nanoseconds. No clock tells shorter times apart.
constexpr double kTick = 1;

double devianceOf(double measured, double predicted) {
    const double nearest = std::max(predicted, measured / kLargestPull);
    const double root = std::sqrt(nearest);
    return 2 * (std::pow(root - std::sqrt(measured), 2) / root + (kLargestPull - 1) * (root - std::sqrt(predicted)));
}

class Fitter {
public:
    Fitter(const TimeModel& model, std::span<const double> measured, std::span<const UsualCost> usual)
        : model_(model), measured_(arrayOf(measured).max(kTick)), usual_(usual.size()), prior_(usual.size()),
          counts_(ArrayXd::Ones(measured_.size())) {
        for (Eigen::Index index = 0; const auto [value, within] : usual) {
            usual_[index] = value;
            prior_[index++] = std::pow(std::log(within), -2);
        }
    }

    RobustFit run() {
        Point point = descend(start());
        const auto tryFrom = [&](const ArrayXd& costs) {
            Point other = descend(at(costs));
            if (loss(other, dispersion(point)) < loss(point, dispersion(point)) - 2)
                point = std::move(other);
        };
        // A transfer that the model hides behind compute says nothing of its speed. So a poor fit is tried again from a
        // machine that hides little.
        if (scatter(point) > kPoorFit)
            tryFrom(usual_ * kSlowStart);
        // Nor does a cost that starts far below what the rate has taken over, as a distant link's latency does.
        if (scatter(point) > kFailedFit)
            tryFrom(usual_ * (prior_ == prior_.minCoeff())
                                 .select(ArrayXd::Constant(prior_.size(), kSlowStart), kSlowStart * kSlowStart));
        counts_ = (measured_ <= kStall * point.times.max(typicalTime(point))).cast<double>();
        if ((counts_ == 0).any())
            point = descend(point);
        return conclude(point);
    }

private:
    struct Point {
        ArrayXd costs;
        ArrayXd times;
    };

    static ArrayXd arrayOf(std::span<const double> values) {
        return Eigen::Map<const ArrayXd>(values.data(), std::ssize(values));
    }

    Point at(const ArrayXd& costs) const {
        return {costs, arrayOf(model_({costs.data(), static_cast<std::size_t>(costs.size())})).max(kTick)};
    }

    /// Messages of one size are explained as well by any cost, and a descent takes the one that is largest at its
    /// start. So the costs that are least known are raised first, for as long as that pays.
    Point start() const {
        constexpr double kRaise = 4;
        const ArrayXd raise = (prior_ == prior_.minCoeff() && prior_ < prior_.maxCoeff())
                                  .select(ArrayXd::Constant(prior_.size(), kRaise), 1);
        Point point = at(usual_);
        while ((raise > 1).any() && (point.costs / usual_).maxCoeff() < kWidestRange / kRaise) {
            Point next = at(point.costs * raise);
            const double scale = dispersion(next);
            if (!(loss(next, scale) < loss(point, scale) + kSlack) || next.times.sum() > measured_.sum())
                break;
            point = std::move(next);
        }
        return point;
    }

    static double typicalTime(const Point& point) { return std::exp(point.times.log().mean()); }
    static ArrayXd variances(const Point& point) { return point.times * point.times.sqrt(); }
    ArrayXd residuals(const Point& point) const { return measured_.min(kLargestPull * point.times) - point.times; }
    double deviance(const Point& point) const {
        return (counts_ * measured_.binaryExpr(point.times, &devianceOf)).sum();
    }

    double scatter(const Point& point) const {
        return (counts_ * (measured_ - point.times).abs()).sum() / std::max((counts_ * measured_).sum(), kTick);
    }

    /// The factor that `variances` leaves open.
    double dispersion(const Point& point) const {
        const double sum = (counts_ * residuals(point).square() / variances(point)).sum();
        const double freedom = std::clamp(counts_.sum() - static_cast<double>(usual_.size()), 1.0, kMostEvidence);
        return std::max(sum / freedom, kSettled * kTick);
    }

    double loss(const Point& point, double dispersion) const {
        return deviance(point) / dispersion + (prior_ * (point.costs / usual_).log().square()).sum() / 2;
    }

    /// How each time moves with each cost's logarithm.
    MatrixXd slopes(const Point& point) const {
        MatrixXd slopes(measured_.size(), usual_.size());
        forEachInParallel(usual_.size(), [&](std::size_t index) {
            const auto cost = static_cast<Eigen::Index>(index);
            ArrayXd nudged = point.costs;
            nudged[cost] *= 1 + kNudge;
            // Where the nudge reorders two transfers, their times jump. No time can grow faster than the cost does.
            const ArrayXd slope = (at(nudged).times - point.times) / kNudge;
            slopes.col(cost) = (slope >= 0 && slope * kNudge < point.times / 4).select(slope, 0);
        });
        return slopes;
    }

    MatrixXd information(const Point& point, const MatrixXd& slopes) const {
        const VectorXd weights = counts_ / variances(point) / dispersion(point);
        MatrixXd information = slopes.transpose().lazyProduct(weights.asDiagonal() * slopes);
        information.diagonal().array() += prior_;
        return information;
    }

    /// As shares of the costs, in which the times are linear.
    ArrayXd stepFrom(const Point& point) const {
        const MatrixXd slope = slopes(point);
        const VectorXd pulls = counts_ * residuals(point) / variances(point) / dispersion(point);
        const VectorXd gradient = slope.transpose().lazyProduct(pulls);
        const VectorXd homeward = prior_ * (usual_ / point.costs).log();
        MatrixXd curvature = information(point, slope);
        // Brakes each cost that would pass 0, until none does.
        for (;;) {
            const VectorXd step = curvature.ldlt().solve(gradient + homeward);
            Eigen::Index lowest = 0;
            if (!(step.minCoeff(&lowest) < 1 / kLongestStep - 1))
                return step * std::min(1.0, kLongestStep / std::max(step.maxCoeff(), 1.0));
            curvature(lowest, lowest) += 0.2 / curvature.ldlt().solve(VectorXd::Unit(step.size(), lowest))[lowest];
        }
    }

    Point descend(Point point) const {
        for (int steps = 0; steps < kMostSteps; ++steps) {
            const double scale = dispersion(point);
            ArrayXd step = stepFrom(point);
            for (int halvings = 0;; ++halvings, step /= 2) {
                if (halvings > kMostHalvings || !(step.abs().maxCoeff() > kSettled))
                    return point;
                Point next = at((point.costs * (1 + step)).max(usual_ / kWidestRange).min(usual_ * kWidestRange));
                const double gain = loss(point, scale) - loss(next, scale);
                if (gain > kNegligibleGain) {
                    point = std::move(next);
                    break;
                }
                if (gain > -kNegligibleGain)
                    return gain > 0 ? next : point;
            }
        }
        return point;
    }

    RobustFit conclude(const Point& point) const {
        const MatrixXd slope = slopes(point);
        const MatrixXd covariance =
            information(point, slope).ldlt().solve(MatrixXd::Identity(usual_.size(), usual_.size()));
        // A call that costs nothing in the model is left out too, but is no stall unless it is long beside the others.
        const ArrayXd isPriced = (point.times > kTick).cast<double>();
        const double priced = std::exp((isPriced * point.times.log()).sum() / std::max(isPriced.sum(), 1.0));
        const ArrayXd stalls = (1 - counts_) * (isPriced > 0 || measured_ > kStall * priced).cast<double>();
        RobustFit fit{.stalls = static_cast<std::size_t>(stalls.sum()),
                      .stalledTime = (stalls * (measured_ - point.times)).sum(),
                      .scatter = scatter(point),
                      .miss = (measured_ - point.times).abs().sum() / measured_.sum()};
        for (Eigen::Index cost = 0; cost < usual_.size(); ++cost) {
            const bool isSeen = slope.col(cost).any() || std::abs(point.costs[cost] / usual_[cost] - 1) > kNudge;
            fit.costs.push_back(isSeen ? FittedCost{point.costs[cost], std::sqrt(covariance(cost, cost))}
                                       : FittedCost{usual_[cost], std::numeric_limits<double>::infinity()});
        }
        return fit;
    }

    const TimeModel& model_;
    ArrayXd measured_;
    ArrayXd usual_;
    /// The weight of each cost's distance from the usual one.
    ArrayXd prior_;
    /// 1 for each time that counts, and 0 for a stall.
    ArrayXd counts_;
};

} // namespace

RobustFit fitCosts(const TimeModel& model, std::span<const double> measured, std::span<const UsualCost> usual) {
    return Fitter(model, measured, usual).run();
}

} // namespace headroom::fit
