#include "engine/simulation/folding/lone_calls.h"

#include "engine/simulation/folding/step_sampling.h"

#include <cmath>
#include <ranges>

namespace headroom {
namespace {

/// Arrivals settle into a short cycle, if into any.
constexpr std::size_t kResultsKept = 4;
/// Of the time since the run began: arrivals that differ by less differ by rounding.
constexpr double kSameArrival = 1e-12;
/// Of a sampled call's time: arrivals that lie closer count as one.
constexpr double kLevelled = 0.005;

std::ranges::minmax_result<double> spanOf(Arrivals arrivals) {
    return std::ranges::minmax(arrivals | std::views::transform(&ArrivalRules::Arrival::at));
}

/// Times with one exponent are rounded alike.
std::optional<int> exponentOf(double from, double to) {
    return from > 0 && std::ilogb(from) == std::ilogb(to) ? std::optional(std::ilogb(from)) : std::nullopt;
}

} // namespace

LoneCalls::LoneCalls(const CallContext& context, const Job& job)
    : context_(context), folded_(*context.plan.foldedCalls), job_(job), known_(folded_.shapes.size()) {}

std::shared_ptr<const CallResult> LoneCalls::time(std::uint32_t call, Arrivals arrivals) {
    const std::uint32_t shape = folded_.calls[call].shape;
    ++timed_;
    if (context_.meter != nullptr)
        return std::make_shared<const CallResult>(runNext(shape, arrivals));
    using Arrival = ArrivalRules::Arrival;
    const auto [first, last] = spanOf(arrivals);
    const auto fromFirst = [first = first](Arrival own) {
        return Arrival{own.at - first, std::max(own.awaited - first, 0.0)};
    };
    std::deque<Known>& known = known_[shape];
    for (const Known& each : known) {
        // Members that share ports in step can fall out of it by rounding alone.
        const bool mustBeExact = each.result->hasShared;
        if (mustBeExact && (!each.exponent || each.exponent != exponentOf(first, last + each.result->length())))
            continue;
        const auto isSame = [&, rounding = kSameArrival * last](Arrival one, Arrival other) {
            return std::abs(one.at - other.at) <= (mustBeExact ? 0 : rounding) &&
                   std::abs(one.awaited - other.awaited) <= rounding;
        };
        if (std::ranges::equal(each.arrivals, arrivals, isSame, {}, fromFirst)) {
            hasSaved_ = true;
            return each.result;
        }
    }

    std::optional<CallResult> sample = sampled(shape, arrivals);
    hasSaved_ |= sample.has_value();
    auto result = std::make_shared<const CallResult>(sample ? std::move(*sample) : runNext(shape, arrivals));
    if (context_.machine[ParameterId::NetworkSpread] == 0) {
        known.push_front({std::vector<Arrival>(arrivals.size()), result, exponentOf(first, last + result->length())});
        std::ranges::transform(arrivals, known.front().arrivals.begin(), fromFirst);
        known.resize(std::min(known.size(), kResultsKept));
    }
    return result;
}

const std::vector<Cost>& LoneCalls::usualPathOf(std::uint32_t call) {
    const std::uint32_t shape = folded_.calls[call].shape;
    const CallShape& own = folded_.shapes[shape];
    if (!usualPaths_.contains(shape))
        usualPaths_[shape] = runAside(shape, own.repeatsSteps() ? samplingOf(own.members(), 2) : 1).path;
    return usualPaths_[shape];
}

std::optional<CallResult> LoneCalls::sampled(std::uint32_t shape, Arrivals arrivals) {
    const CallShape& own = folded_.shapes[shape];
    // Blocks that differ by a byte are not alike where the eager limit lies between them.
    const Bytes size = own.recipe.sizes.front();
    const Bytes block = size / own.members();
    if (!own.repeatsSteps() || (!hasBlocks(own.recipe.kind) && size % own.members() != 0 &&
                                static_cast<double>(block) == context_.machine[ParameterId::NetworkEagerLimit]))
        return std::nullopt;
    if (!samples_.contains(shape))
        samples_[shape] = extrapolateSteps(own.members(), folded_.messagesOf(shape),
                                           [&](std::uint32_t sampling) { return runAside(shape, sampling); });
    std::optional<CallResult> result = samples_[shape];
    const auto [first, last] = spanOf(arrivals);
    if (!result || last - first > kLevelled * result->length())
        return std::nullopt;
    result->error += last - first;
    // Its error covers what rounding does.
    result->hasShared = false;
    const auto latest = std::ranges::max_element(arrivals, {}, &ArrivalRules::Arrival::at);
    for (std::size_t member = 0; member < arrivals.size(); ++member) {
        result->waiting[member] = static_cast<float>(std::max(latest->awaited - arrivals[member].at, 0.0));
        result->origins[member] = static_cast<std::int32_t>(latest - arrivals.begin());
    }
    return result;
}

CallResult LoneCalls::runNext(std::uint32_t shape, Arrivals arrivals) {
    if (!network_)
        network_ = openNetwork(context_);
    return network_(shape, 1, arrivals, timed_, partOfJob());
}

CallResult LoneCalls::runAside(std::uint32_t shape, std::uint32_t sampling) const {
    const std::vector<ArrivalRules::Arrival> together(folded_.shapes[shape].members());
    return openNetwork(context_)(shape, sampling, together, timed_, partOfJob());
}

Job LoneCalls::partOfJob() const {
    return {job_.stop, [this](std::string_view stage, double done) {
                job_.report(stage, std::min((timed_ - 1 + done) / static_cast<double>(folded_.calls.size()), 1.0));
            }};
}

} // namespace headroom
