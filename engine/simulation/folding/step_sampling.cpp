#include "engine/simulation/folding/step_sampling.h"

#include <boost/math/special_functions/prime.hpp>

#include <numeric>

namespace headroom {
namespace {

constexpr std::uint32_t kFirstSteps = 16;
/// Of the call's time: how far two estimates of it may differ.
constexpr double kSettled = 0.003;
/// How much the slowest members may lag in each step. They hold up the others only after more steps than a sample has.
constexpr double kMostLag = 1.03;

double meanExitOf(const CallResult& result) {
    return std::reduce(result.exits.begin(), result.exits.end()) / static_cast<double>(result.exits.size());
}

/// The time that each further message adds.
struct Pace {
    Pace(const CallResult& few, const CallResult& more)
        : mean((meanExitOf(more) - meanExitOf(few)) / (more.messages() - few.messages())),
          slowest(std::max((more.length() - few.length()) / (more.messages() - few.messages()), mean)) {}

    double mean;
    /// In the long run, the last member cannot gain on the mean.
    double slowest;
};

} // namespace

std::uint32_t samplingOf(std::uint32_t members, unsigned level) {
    // A prime falls in step with no node or switch. A ring's two phases must get as many steps.
    for (unsigned index = 0; index < boost::math::max_prime; ++index)
        if (const std::uint32_t prime = boost::math::prime(index);
            prime >= members / (kFirstSteps << level) && (members - 1) % prime != prime / 2)
            return prime;
    return members / (kFirstSteps << level);
}

std::optional<CallResult> extrapolateSteps(std::uint32_t members, double messages,
                                           const std::function<CallResult(std::uint32_t sampling)>& runSample) {
    CallResult few = runSample(samplingOf(members, 0));
    std::optional<Pace> before;
    for (unsigned level = 1; (kFirstSteps << level) * 4 <= members; ++level) {
        CallResult more = runSample(samplingOf(members, level));
        if (more.messages() <= few.messages())
            continue;
        const Pace pace(few, more);
        const double left = messages - more.messages();
        const double error = before ? std::abs(pace.slowest - before->slowest) * left : 0;
        if (before && error <= kSettled * (more.length() + pace.slowest * left) &&
            pace.slowest <= kMostLag * pace.mean) {
            const double reach = 1 + left / (more.messages() - few.messages());
            for (double& exit : more.exits)
                exit += pace.slowest * left;
            for (std::size_t link = 0; link < more.traffic.size(); ++link) {
                const auto extend = [&](double LinkTraffic::*part) {
                    return std::max(std::lerp(few.traffic[link].*part, more.traffic[link].*part, reach), 0.0);
                };
                more.traffic[link] = {std::round(extend(&LinkTraffic::messages)), extend(&LinkTraffic::bytes)};
            }
            // Steps that a sample lacks may meet otherwise, however well the samples agree.
            more.error = kSettled * more.length() + (pace.slowest - pace.mean) * left / 8;
            return more;
        }
        before = pace;
        few = std::move(more);
    }
    return std::nullopt;
}

} // namespace headroom
