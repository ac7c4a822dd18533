#include "engine/simulation/folding/critical_path.h"

#include "engine/simulation/cause_tracker.h"
#include "engine/simulation/holding_cost.h"

#include <ranges>

namespace headroom {

void followCriticalPath(const Plan& plan, const Machine& machine, const ArrivalRules& rules,
                        std::span<const PlacedCall> calls, Run& run) {
    using Term = ArrivalRules::Term;
    const auto timeOf = [&](const Term& term, std::uint32_t member) {
        return term.lag + (term.call == ArrivalRules::kStart ? 0 : calls[term.call].exitOf(member));
    };
    const auto decisiveTermOf = [&](std::uint32_t call, std::uint32_t member) {
        return std::ranges::max(rules.termsOf(call, member), {},
                                [&](const Term& term) { return timeOf(term, member); });
    };
    const auto endOf = [&](std::uint32_t member) { return timeOf(decisiveTermOf(rules.end(), member), member); };

    const Prices prices(machine, plan.loops.get(), plan.classes);
    const CauseTracker tracker(plan, false);
    run.criticalPath = {};
    run.scaledBlindly = {};
    std::uint32_t member = std::ranges::max(std::views::iota(0U, plan.workload->allRanks()), {}, endOf);
    for (std::uint32_t call = rules.end();;) {
        const Term term = decisiveTermOf(call, member);
        // A stream's gap right after its own collective belongs to that.
        const bool followsCall = term.call != ArrivalRules::kStart;
        Duration ownGap{};
        rules.forEachTaskOf(term, [&](TaskId id) {
            const Task& task = plan.tasks[id];
            run.criticalPath[Activity::Launch] += std::exchange(ownGap, {});
            if (task.kind != TaskKind::Delay)
                return tracker.addToPath(run, id, Duration(prices.of(holdingCost(plan, task, prices))));
            const auto& joins = plan.foldedCalls->calls[followsCall ? term.call : 0].joins;
            const bool isOwn = followsCall && plan.tasks[joins[member % joins.size()]].lane == task.lane;
            (isOwn ? ownGap : run.criticalPath[Activity::Launch]) += Duration(prices.of(task.cost()));
        });
        if (!followsCall)
            break;
        const auto [later, origin] = calls[term.call].result->originOf(member);
        call = term.call + later;
        member = origin;
    }
    run.criticalPath[Activity::Collective] += std::max(run.time - run.criticalPath.total(), Duration());
}

} // namespace headroom
