#include "engine/simulation/tape.h"

#include "engine/support/progress.h"

#include <algorithm>
#include <stdexcept>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simulation/tape.cpp"
#include <hwy/foreach_target.h>

#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace headroom::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Each slot and each cost is a row of Tape::kLanes values, one per machine: a cache line.
void replayLanes(const Tape::Program& program, std::span<const Machine> machines, std::span<const StepId> taps,
                 std::span<std::vector<Duration>> tapped, const Job& job) {
    constexpr std::size_t kBlocksPerReport = 1024;
    constexpr std::size_t width = Tape::kLanes;
    const hn::CappedTag<double, width> tag;
    const std::size_t stride = hn::Lanes(tag);

    const std::size_t kinds = Prices(machines[0], program.loops.get(), program.classes).byKind.size();
    const std::size_t mostCosts = std::ranges::max(program.blocks, {}, &Tape::Block::costCount).costCount;
    const auto memory = hwy::AllocateAligned<double>((program.slotCount + mostCosts + 2 * kinds) * width);
    double* slots = memory.get();
    double* costs = slots + program.slotCount * width;
    double* fixed = costs + mostCosts * width;
    double* slope = fixed + kinds * width;
    for (std::size_t lane = 0; lane < width; ++lane) {
        const Prices prices(machines[std::min(lane, machines.size() - 1)], program.loops.get(), program.classes);
        for (std::size_t kind = 0; kind < kinds; ++kind) {
            fixed[kind * width + lane] = prices.byKind[kind].fixed;
            slope[kind * width + lane] = prices.byKind[kind].slope;
        }
    }
    std::fill_n(slots, width, 0.0);

    const Tape::Step* const steps = program.steps.data();
    const auto takeResult = [&](std::size_t step) {
        for (std::size_t lane = 0; lane < tapped.size(); ++lane)
            tapped[lane].emplace_back(slots[steps[step].result * width + lane]);
    };
    auto tap = taps.begin();
    std::size_t next = 0;
    for (const Tape::Block& block : program.blocks) {
        if (next % (kBlocksPerReport * Tape::kBlockSteps) == 0)
            job.report("Replaying", static_cast<double>(next) / static_cast<double>(program.steps.size()));
        for (std::size_t index = 0; index < block.costCount; ++index) {
            const Cost cost = program.costs[block.firstCost + index];
            const auto kind = static_cast<std::size_t>(cost.kind);
            for (std::size_t lane = 0; lane < width; lane += stride) {
                const auto scaled = hn::Mul(hn::Set(tag, cost.amount), hn::Load(tag, slope + kind * width + lane));
                hn::Store(hn::Add(hn::Load(tag, fixed + kind * width + lane), scaled), tag,
                          costs + index * width + lane);
            }
        }
        for (const std::size_t blockEnd = std::min(next + Tape::kBlockSteps, program.steps.size()); next < blockEnd;) {
            const std::size_t pause = tap == taps.end() ? blockEnd : std::min<std::size_t>(blockEnd, *tap + 1);
            for (; next < pause; ++next) {
                const Tape::Step& step = steps[next];
                const double* first = slots + step.first * width;
                const double* second = slots + step.second * width;
                const double* firstCost = costs + step.firstCost * width;
                const double* secondCost = costs + step.secondCost * width;
                double* result = slots + step.result * width;
#pragma GCC unroll 8
                for (std::size_t lane = 0; lane < width; lane += stride)
                    hn::Store(hn::Max(hn::Add(hn::Load(tag, first + lane), hn::Load(tag, firstCost + lane)),
                                      hn::Add(hn::Load(tag, second + lane), hn::Load(tag, secondCost + lane))),
                              tag, result + lane);
            }
            for (; tap != taps.end() && *tap + 1 == next; ++tap)
                takeResult(*tap);
        }
    }
    takeResult(program.steps.size() - 1);
}

} // namespace headroom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headroom {

HWY_EXPORT(replayLanes);

void Tape::requireAnchorsStructure(const Machine& machine) const {
    if (!anchor_.sameStructure(machine))
        throw std::invalid_argument("A tape cannot replay a machine of another structure.");
}

/// They were recorded with the chunk that the whole run chooses.
static Machine withChunkOf(const Tape::Part& part, const Machine& machine) {
    return machine.with(ParameterId::NetworkChunk, part.tape->anchor()[ParameterId::NetworkChunk]);
}

/// The parts' weighted `sum` on some machine, scaled as that at their anchor is to `time`.
static Duration scaledSum(Duration sum, std::span<const Tape::Part> parts, Duration time) {
    Duration atAnchor{};
    for (const auto& [tape, weight] : parts)
        atAnchor += weight * tape->timeAtAnchor();
    return atAnchor > Duration() ? time * (sum / atAnchor) : sum;
}

std::vector<Duration> Tape::replay(std::span<const Machine> machines, const Job& job, unsigned threads) const {
    std::vector<Duration> times(machines.size());
    const auto replayPass = [&](std::size_t pass, const Job& own) {
        const std::size_t first = pass * kLanes;
        const auto some = machines.subspan(first, std::min(kLanes, machines.size() - first));
        for (std::size_t index = first; const std::vector<Duration>& tapped : replayEachTapping(some, {}, own))
            times[index++] = tapped.back();
    };
    forEachWithProgress((machines.size() + kLanes - 1) / kLanes, replayPass, job, "Replaying", threads);
    return times;
}

std::vector<std::vector<Duration>> Tape::replayEachTapping(std::span<const Machine> machines,
                                                           std::span<const StepId> taps, const Job& job) const {
    for (const Machine& machine : machines)
        requireAnchorsStructure(machine);
    std::vector<std::vector<Duration>> tapped(machines.size(), std::vector<Duration>(parts_.empty() ? 0 : 1));
    if (parts_.empty()) {
        HWY_DYNAMIC_DISPATCH(replayLanes)(program_, machines, taps, tapped, job);
        return tapped;
    }
    std::vector<Machine> forParts;
    for (const Machine& machine : machines)
        forParts.push_back(withChunkOf(parts_.front(), machine));
    for (const auto& [tape, weight] : parts_)
        for (std::size_t lane = 0;
             const std::vector<Duration>& own : tape->replayEachTapping(forParts, {}, job.quiet()))
            tapped[lane++].back() += weight * own.back();
    for (std::vector<Duration>& sum : tapped)
        sum.back() = scaledSum(sum.back(), parts_, time_);
    return tapped;
}

/// A single machine is quickest without lanes: its slots take an eighth of the cache.
std::vector<Duration> Tape::replayTapping(const Machine& machine, std::span<const StepId> taps) const {
    requireAnchorsStructure(machine);
    if (!parts_.empty()) {
        Duration sum{};
        for (const auto& [tape, weight] : parts_)
            sum += weight * tape->replayTapping(withChunkOf(parts_.front(), machine), {}).back();
        return {scaledSum(sum, parts_, time_)};
    }
    const Prices prices = pricesOn(machine);
    std::vector<double> slots(program_.slotCount);
    std::vector<double> costs(std::size_t{2} * kBlockSteps);
    std::vector<Duration> tapped;
    tapped.reserve(taps.size() + 1);

    const Step* steps = program_.steps.data();
    auto tap = taps.begin();
    std::size_t next = 0;
    for (const Block& block : program_.blocks) {
        std::ranges::transform(std::span(program_.costs).subspan(block.firstCost, block.costCount), costs.begin(),
                               [&](Cost cost) { return prices.of(cost); });
        const std::size_t blockEnd = std::min(next + kBlockSteps, stepCount());
        while (next < blockEnd) {
            const std::size_t pause = tap == taps.end() ? blockEnd : std::min<std::size_t>(blockEnd, *tap + 1);
            for (; next < pause; ++next) {
                const Step& step = steps[next];
                slots[step.result] =
                    std::max(slots[step.first] + costs[step.firstCost], slots[step.second] + costs[step.secondCost]);
            }
            for (; tap != taps.end() && *tap + 1 == next; ++tap)
                tapped.emplace_back(slots[steps[*tap].result]);
        }
    }
    tapped.emplace_back(slots[program_.steps.back().result]);
    return tapped;
}

} // namespace headroom
#endif
