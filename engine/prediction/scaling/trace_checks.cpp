#include "engine/prediction/scaling/trace_checks.h"

#include "engine/prediction/scaling/work_laws.h"
#include "engine/support/text.h"

#include <fmt/format.h>

#include <map>
#include <numeric>

namespace headroom::scaling {
namespace {

/// How often each function makes each call, with the title of one.
using CallCounts = std::map<std::string, std::pair<double, std::string>>;

CallCounts callCountsOf(const Script& script, const std::function<bool(const Operation&, const Scope&)>& counts) {
    std::map<std::pair<ScopeId, NameId>, double> sites;
    const Workload& workload = *script.workload;
    for (OperationId id = 0; id < workload.operations.size(); ++id) {
        const ScopeId scope = workload.scopeOfOperation.empty() ? 0 : workload.scopeOfOperation[id];
        if (const Operation& each = workload.operations[id]; counts(each, workload.scopes[scope]))
            ++sites[{scope, each.kind == OperationKind::Compute ? kNoName : each.name}];
    }
    CallCounts calls;
    for (const auto& [site, count] : sites) {
        auto& [sum, title] = calls[fmt::format("{} {}", script.functionOf(site.first), workload.names[site.second])];
        sum += count;
        title = script.titleOf(site.first, site.second);
    }
    return calls;
}

double totalOf(const CallCounts& calls) {
    return std::accumulate(calls.begin(), calls.end(), 0.0,
                           [](double sum, const auto& call) { return sum + call.second.first; });
}

/// The calls of `own` that `other` never makes.
CallCounts without(CallCounts own, const CallCounts& other) {
    std::erase_if(own, [&](const auto& call) { return other.contains(call.first); });
    return own;
}

CallCounts transfersOf(const Script& script) {
    return callCountsOf(script, [](const Operation& each, const Scope& /*scope*/) {
        return each.kind == OperationKind::Send || each.kind == OperationKind::Collective;
    });
}

CallCounts collectivesOfAll(const Script& script) {
    return callCountsOf(script, [&](const Operation& each, const Scope& /*scope*/) {
        return each.kind == OperationKind::Collective && each.partner != kNoOperation &&
               script.workload->collectives[each.partner].members.size() == script.size();
    });
}

/// Also those that move nothing, as on one rank.
CallCounts mpiCallsOf(const Script& script) {
    return callCountsOf(script, [](const Operation& each, const Scope& scope) {
        return scope.isMpiCall || (each.kind >= OperationKind::Send && each.kind <= OperationKind::Collective);
    });
}

CallCounts functionsOf(const Script& script) {
    return callCountsOf(script, [&](const Operation& each, const Scope& scope) {
        return each.kind == OperationKind::Compute && &scope != script.workload->scopes.data();
    });
}

/// Of all ranks.
struct Totals {
    double ranks = 0;
    double compute = 0;
    double bytes = 0;
    /// Its compute is enough of its time to tell of the problem.
    bool computes = false;

    explicit Totals(const Script& script) : ranks(script.size()) {
        const std::vector<double> ofRanks = computeOfRanks(script);
        compute = std::reduce(ofRanks.begin(), ofRanks.end());
        computes = compute > 0.03 * ranks * script.time.count();
        for (const Message& message : script.messages)
            bytes += message.bytes;
        for (const Collective& call : script.workload->collectives)
            for (const OperationId member :
                 call.blocks.empty() || script.sparseCalls.empty() ? call.members : std::vector<OperationId>())
                bytes += script.workload->operations[member].amount *
                         (call.kind == CollectiveKind::Alltoall ? static_cast<double>(call.members.size()) : 1);
    }
};

/// The power of the ranks that a total follows from one trace to the other.
double exponentOf(const Totals& from, const Totals& to, double Totals::*total) {
    return from.*total > 0 && to.*total > 0 ? std::log(to.*total / from.*total) / std::log(to.ranks / from.ranks) : 0;
}

std::string describeTotals(std::span<const Script> scripts) {
    std::string text;
    for (const Script& script : scripts) {
        const Totals totals(script);
        text += fmt::format("{}{} computes for {} and sends {} on {}", text.empty() ? "" : "; ",
                            script.workload->source, formatDuration(Duration(totals.compute)),
                            formatValue(totals.bytes, Unit::Size), counted(script.size(), "rank"));
    }
    return text;
}

} // namespace

void checkSameProgram(const Script& script, const Script& largest) {
    const std::array scripts{&script, &largest};
    const auto refuseAbove = [&](double most, std::size_t side, const CallCounts& lacking) {
        if (totalOf(lacking) <= most)
            return;
        const auto commonest = std::ranges::max_element(lacking, {}, [](const auto& call) { return call.second; });
        throw InputError(
            fmt::format("{} and {} are traces of different programs: only the {} calls {}. Give traces of one program.",
                        script.workload->source, largest.workload->source, side == 0 ? "first" : "second",
                        excerpt(commonest->second.second)));
    };
    const std::array made{mpiCallsOf(script), mpiCallsOf(largest)};
    // One rank may skip any call, but has few of its own.
    if (script.size() == 1) {
        const CallCounts own = made[0].empty() ? functionsOf(script) : made[0];
        const CallCounts others = made[0].empty() ? functionsOf(largest) : made[1];
        if (!others.empty())
            refuseAbove(0.5 * totalOf(own), 0, without(own, others));
        refuseAbove(0.25 * totalOf(own), 0, without(collectivesOfAll(script), made[1]));
        return;
    }
    const std::array calls{transfersOf(script), transfersOf(largest)};
    const std::array lacking{without(calls[0], calls[1]), without(calls[1], calls[0])};
    // Fewer ranks may skip some calls, but no common one that all ranks make, and then have no others in their place.
    constexpr double kCommon = 0.2;
    refuseAbove((totalOf(lacking[1]) > kCommon * totalOf(calls[1]) ? kCommon : 0.5) * totalOf(calls[0]), 0, lacking[0]);
    refuseAbove(0.75 * totalOf(calls[1]), 1, lacking[1]);
    for (std::size_t side = 0; side < 2; ++side)
        refuseAbove(kCommon * totalOf(calls[side]), side, without(collectivesOfAll(*scripts[side]), made[1 - side]));
}

void checkSameRun(const Script& one, const Script& other) {
    const std::array totals{Totals(one), Totals(other)};
    const auto differs = [&](double Totals::*total, double factor) {
        return totals[0].*total > factor * totals[1].*total || totals[1].*total > factor * totals[0].*total;
    };
    if (differs(&Totals::bytes, 1.1) || (totals[0].computes && differs(&Totals::compute, 1.5)))
        throw InputError(fmt::format("The traces are of different problem sizes: {}; {}. Give traces of one problem.",
                                     describeTotals({&one, 1}), describeTotals({&other, 1})));
}

Scaling findKind(std::span<const Script> scripts, std::optional<Scaling> chosen, std::vector<Note>& notes) {
    if (scripts.size() < 2)
        return chosen.value_or(Scaling::Strong);
    const std::vector<Totals> totals(scripts.begin(), scripts.end());
    const bool computes = std::ranges::any_of(totals, &Totals::computes);
    const auto isOdd = [&](double Totals::*total, double least, double most, double bend) {
        std::vector<double> exponents;
        for (std::size_t index = 1; index < totals.size(); ++index)
            if (total == &Totals::compute || totals[index - 1].ranks > 1)
                exponents.push_back(exponentOf(totals[index - 1], totals[index], total));
        return !exponents.empty() && (std::ranges::min(exponents) < least || std::ranges::max(exponents) > most ||
                                      std::ranges::max(exponents) - std::ranges::min(exponents) > bend);
    };
    // In all, compute stays or grows as the ranks do, and bytes grow by up to their square, a little more on few ranks.
    const bool hasOddCompute = computes && isOdd(&Totals::compute, -0.5, 1.4, 0.7);
    const bool hasOddBytes = isOdd(&Totals::bytes, -0.3, 2.7, 0.85);
    const std::string advice = "Give traces of one problem, or of one size for each rank.";
    if (hasOddCompute && hasOddBytes)
        throw InputError(
            fmt::format("The traces are of different problem sizes: {}. {}", describeTotals(scripts), advice));
    // Two ranks may have far fewer neighbours than four.
    if (hasOddCompute || (hasOddBytes && (totals.front().ranks >= 4 || isOdd(&Totals::bytes, -0.3, 2.7, 1.5))))
        notes.push_back({Severity::Warning, fmt::format("The traces may be of different problem sizes: {}. {}",
                                                        describeTotals(scripts), advice)});
    const double exponent = exponentOf(totals.front(), totals.back(), &Totals::compute);
    if (!computes || (chosen && exponent > 0.25 && exponent < 0.8))
        return chosen.value_or(Scaling::Strong);
    const Scaling shown = exponent < 0.7 ? Scaling::Strong : Scaling::Weak;
    if (chosen == Scaling::Strong && shown == Scaling::Weak)
        notes.push_back(
            {Severity::Warning,
             fmt::format(
                 "The traces look like different problem sizes, not strong scaling: {}. The laws follow the traces.",
                 describeTotals(scripts))});
    if (chosen == Scaling::Weak && shown == Scaling::Strong)
        notes.push_back(
            {Severity::Warning, fmt::format("The traces have different problem sizes for each rank, so they do not "
                                            "scale weakly: {}. The laws follow the traces. For weak scaling, give one.",
                                            describeTotals(scripts))});
    return shown;
}

} // namespace headroom::scaling
