#include "engine/simulation/algorithm_chooser.h"

#include "engine/simulation/seating.h"
#include "engine/support/text.h"
#include "engine/workload/scaling.h"

#include <fmt/format.h>

#include <map>
#include <random>
#include <ranges>
#include <utility>

namespace headroom {
namespace {

/// A pipeline that chooses its own segments takes no more than these, nor more messages than it takes to have 8.
constexpr std::uint32_t kMostOwnSegments = 256;
constexpr std::uint32_t kMostOwnMessages = 16'384;

/// Calls from one place in the program, as far as a trace tells.
auto siteOf(const Workload& workload, const Collective& collective) {
    const Operation& first = workload.operations[collective.members.front()];
    return std::tuple(collective.communicator, first.lane, collective.kind, collective.root, first.amount);
}

AlgorithmChooser::Chosen sampled(AlgorithmChooser::Chosen chosen, const AlgorithmChoice& choice) {
    if (chosen.method->hasStepForEach(chosen.call.members()))
        chosen.call.sampling = choice.sampling;
    return chosen;
}

/// Whether it builds its schedule on the nodes of the machine that it runs on.
bool followsPlacement(const AlgorithmChoice& choice) {
    return choice.nodeRanks == 0 && (choice.name == "two-level" || choice.name == "double-tree");
}

bool suitsSomePlacement(const Method& method, CollectiveCall call) {
    std::vector<std::uint32_t> twoNodes(call.members());
    twoNodes.back() = 1;
    call.nodes = twoNodes;
    return !method.whyNotFor(call);
}

} // namespace

Duration messageTime(const Prices& prices, double eagerLimit, Link link, Bytes size) {
    const auto bytes = static_cast<double>(size);
    const auto priceOf = [&](CostKind kind) {
        return prices.of(messageCost(kind, prices.linkCostsOf(link, bytes), bytes));
    };
    return Duration(2 * priceOf(CostKind::Overhead) + (bytes > eagerLimit ? 3 : 1) * priceOf(CostKind::Latency) +
                    priceOf(CostKind::Wire));
}

std::string AlgorithmChooser::Chosen::describe() const {
    const std::string name(method->name);
    if (call.segment > 0)
        return fmt::format("{}, segments of {}", name, formatBytes(call.segment));
    return call.segments > 1 ? fmt::format("{}, {}", name, counted(call.segments, "segment")) : name;
}

AlgorithmChooser::AlgorithmChooser(const Workload& workload, std::span<const AlgorithmEdit> edits,
                                   const Machine& machine, std::span<const TimeRange> expected,
                                   std::optional<CollectiveRules> rules)
    : workload_(workload), edits_(edits), expected_(expected),
      rules_(rules ? std::move(*rules) : CollectiveRules(workload, machine)), prices_(machine),
      eagerLimit_(machine[ParameterId::NetworkEagerLimit]), nodeOfRank_(seatRanks(workload, machine)),
      use_(edits.size()) {}

std::vector<Rank> memberRanksOf(const Workload& workload, const Collective& collective) {
    std::vector<Rank> ranks(std::max<std::size_t>(collective.members.size(), workload.unfoldedRanks));
    for (Rank member = 0; member < ranks.size(); ++member)
        ranks[member] = workload.unfoldedRanks > 0 ? member : workload.rankOf(collective.members[member]);
    return ranks;
}

const Collective& AlgorithmChooser::withAllMembers(const Collective& collective) {
    unfolded_ = collective;
    for (std::size_t member = 0; unfolded_.members.size() < workload_.unfoldedRanks; ++member)
        unfolded_.members.push_back(collective.members[member % collective.members.size()]);
    return unfolded_;
}

AlgorithmChooser::Chosen AlgorithmChooser::choose(const Collective& given) {
    const Collective& collective = workload_.unfoldedRanks > 0 ? withAllMembers(given) : given;
    sizes_.clear();
    for (const OperationId member : collective.members)
        sizes_.push_back(workload_.operations[member].bytes());
    const Bytes size = std::ranges::max(sizes_);
    const bool isPlain = collective.form == CallForm::Plain || collective.form == CallForm::Block;
    const MeasuredCall* measured = isPlain ? rules_.measuredFor(collective.kind, size, sizes_.size()) : nullptr;
    Chosen chosen = chooseMethod(collective, size, measured);
    // Any other algorithm would meet the same library, so the factors hold for all.
    if (measured != nullptr) {
        const double factor = tableFactorOf(*measured, sizes_.size());
        chosen.costs = {factor * measured->node, factor * rules_.networkFactorOf(*measured, sizes_.size())};
        chosen.costs.packing = packingOf(factor * measured->block / static_cast<double>(2 * std::max<Bytes>(size, 1)));
    }
    chosen.runsOnGpus = rules_.library == MpiLibrary::Nccl ||
                        chosen.method == nccl::methodFor(CollectiveKind::Allreduce) ||
                        chosen.method == nccl::methodFor(CollectiveKind::Allgather);
    if (chosen.runsOnGpus && chosen.method == nccl::methodFor(collective.kind))
        chosen.costs.latency =
            nccl::latencyFactorFor(listedSize(MpiLibrary::Nccl, collective.kind, size, sizes_.size()));
    return chosen;
}

AlgorithmChooser::Chosen AlgorithmChooser::chooseMethod(const Collective& collective, Bytes size,
                                                        const MeasuredCall* measured) {
    AlgorithmChoice own;
    for (std::size_t index = edits_.size(); index-- > 0;) {
        const AlgorithmEdit& edit = edits_[index];
        if (!edit.calls.holds(collective, size))
            continue;
        if (edit.choice.name == kAutomatic) {
            own = edit.choice;
            break;
        }
        if (std::optional<Chosen> chosen = apply(edit.choice, collective, use_[index])) {
            use_[index].hasApplied = use_[index].canApply = true;
            chosen->edit = &edit;
            return *chosen;
        }
    }
    Use ignored;
    // What only stands for NCCL gives way to its measured calls.
    const bool hasMeasuredNccl = measured != nullptr && rules_.library == MpiLibrary::Nccl;
    for (const AlgorithmEdit& edit : std::views::reverse(workload_.mpi.algorithms))
        if (edit.calls.holds(collective, size) && !(hasMeasuredNccl && std::ranges::count(gpuAlgorithms(), edit) > 0))
            if (const std::optional<Chosen> chosen = apply(edit.choice, collective, ignored))
                return *chosen;
    if (measured != nullptr && measured->algorithm != kAutomatic) {
        const Method& method = methodNamed(collective.kind, measured->algorithm);
        // On one node, the two levels are what it does inside each.
        if (const CollectiveCall call = callOf(collective, own, rules_.nodeOfRank);
            !method.whyNotFor(call) || (method.need == Method::Need::Nodes && call.commutes))
            return sampled({&method, call}, own);
    }
    return *apply(own, collective, ignored);
}

const std::string* AlgorithmChooser::refusalOf(const AlgorithmEdit& edit) const {
    const std::string& refusal = use_[&edit - edits_.data()].refusal;
    return refusal.empty() ? nullptr : &refusal;
}

std::optional<AlgorithmChooser::Chosen> AlgorithmChooser::apply(const AlgorithmChoice& choice,
                                                                const Collective& collective, Use& use) {
    if (const auto library = choice.name == kAutomatic ? rules_.library : findLibrary(choice.name)) {
        const CollectiveCall call =
            callOf(collective, choice, rules_.nodeOfRank.empty() ? nodeOfRank_ : rules_.nodeOfRank);
        return sampled({&defaultOf(*library, call), call}, choice);
    }

    const Method& method = methodNamed(collective.kind, choice.name);
    const bool isEdit = std::ranges::count(edits_, choice, &AlgorithmEdit::choice) > 0;
    const bool isPlaced = isEdit && followsPlacement(choice) && !rules_.nodeOfRank.empty();
    CollectiveCall call = callOf(collective, choice, isPlaced ? rules_.nodeOfRank : nodeOfRank_);
    if (method.whyNotFor(call)) {
        if (use.refusal.empty())
            use.refusal = describeUnmetNeed(method, call);
        use.canApply = use.canApply || (followsPlacement(choice) && suitsSomePlacement(method, call));
        return std::nullopt;
    }
    const bool isOnGpus = workload_.lanes[workload_.operations[collective.members.front()].lane].isStream();
    if (workload_.facts.format != kBenchFormat && !isOnGpus)
        if (const Method* instead = fallbackFrom(rules_.library, method, call))
            return Chosen{.method = instead, .call = call, .fellBack = true};
    if (method.takesSegments)
        planSegments(method, choice, call);
    if (method.name == kClairvoyant) {
        foresee(collective, choice);
        call.arrivals = arrivals_;
    }
    return sampled({&method, call}, choice);
}

CollectiveCall AlgorithmChooser::callOf(const Collective& collective, const AlgorithmChoice& choice,
                                        std::span<const std::uint32_t> seats) {
    nodes_.clear();
    for (const OperationId member : collective.members) {
        const Rank rank = workload_.unfoldedRanks > 0 ? static_cast<Rank>(nodes_.size()) : workload_.rankOf(member);
        nodes_.push_back(choice.nodeRanks > 0 ? rank / choice.nodeRanks : seats[rank]);
    }
    return {.kind = collective.kind,
            .root = collective.root,
            .sizes = sizes_,
            .form = collective.form,
            .commutes = !workload_.mpi.needsOrder,
            .nodes = nodes_,
            .blocks = collective.blocks};
}

void AlgorithmChooser::planSegments(const Method& method, const AlgorithmChoice& choice, CollectiveCall& call) const {
    const Bytes size = call.largestSize();
    const Link link = std::ranges::count(call.nodes, call.nodes.front()) == call.members() ? Link::Node : Link::Network;
    const auto roundFor = [&](std::uint64_t segments) {
        const Bytes piece = (size + segments - 1) / segments;
        const double combining =
            isReduction(call.kind) ? prices_.of({CostKind::Combine, static_cast<double>(piece)}) : 0;
        return messageTime(prices_, eagerLimit_, link, piece) + Duration(combining);
    };
    call.segment = choice.segment;
    call.segments = std::max(choice.segments, 1U);
    if (choice.segments == 0 && choice.segment == 0 && method.depth != nullptr) {
        const std::uint32_t most = std::clamp(kMostOwnMessages / call.members(), 8U, kMostOwnSegments);
        const std::uint32_t depth = std::max(method.depth(call.members()), 1U);
        call.segments = std::ranges::min(std::views::iota(1U, most + 1), {},
                                         [&](std::uint32_t count) { return (depth + count - 1) * roundFor(count); });
    }
    call.round = roundFor(call.segmentsIn(size));
}

void AlgorithmChooser::foresee(const Collective& collective, const AlgorithmChoice& choice) {
    const Collective* seen = choice.foresight == Foresight::Previous ? previousOf(collective) : &collective;
    arrivals_.assign(collective.members.size(), Duration{});
    if (choice.foresight == Foresight::Blind || seen == nullptr || expected_.empty())
        return;
    std::mt19937_64 random(collective.members.front());
    for (std::size_t member = 0; member < arrivals_.size(); ++member) {
        const double offBy = std::ldexp(static_cast<double>(random() >> 11), -52) - 1;
        arrivals_[member] = expected_[seen->members[member % seen->members.size()]].from + offBy * choice.error;
    }
}

const Collective* AlgorithmChooser::previousOf(const Collective& collective) {
    if (previous_.empty()) {
        std::map<decltype(siteOf(workload_, collective)), const Collective*> last;
        for (const Collective& each : workload_.collectives) {
            const Collective* before = std::exchange(last[siteOf(workload_, each)], &each);
            previous_[each.members.front()] =
                before != nullptr && before->members.size() == each.members.size() ? before : nullptr;
        }
    }
    return previous_[collective.members.front()];
}

CollectiveRules rulesUnder(std::span<const AlgorithmEdit> edits, const Workload& workload, const Machine& machine) {
    CollectiveRules rules(workload, machine);
    if (rules.nodeOfRank.empty() && std::ranges::any_of(edits, followsPlacement, &AlgorithmEdit::choice))
        rules.nodeOfRank = seatRanks(workload, machine);
    return rules;
}

AlgorithmChooser chooserUnder(std::span<const AlgorithmEdit> edits, const Workload& workload, const Machine& baseline,
                              const Machine& whatIf) {
    return {workload, edits, baseline, {}, rulesUnder(edits, workload, whatIf)};
}

bool needsArrivals(std::span<const AlgorithmEdit> edits) {
    return std::ranges::any_of(edits, [](const AlgorithmEdit& edit) {
        return edit.choice.name == kClairvoyant && edit.choice.foresight != Foresight::Blind;
    });
}

} // namespace headroom
