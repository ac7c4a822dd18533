#include "engine/collectives/turns.h"

namespace headroom {

ShortSchedule generateInShort(const Method& method, const CollectiveCall& call) {
    ShortSchedule schedule;
    algorithms::Rounds rounds(nullptr, call.sampling, &schedule.turns);
    // Room that is not used takes no memory, while growing would clear twice the pages.
    if (!method.hasStepForEach(call.members()))
        rounds.reserve(method.mostTransfersFor(call));
    method.plan(rounds, call);
    schedule.transfers = rounds.finish();
    const std::vector<Turn>& turns = schedule.turns.list;
    const auto isAmongTurns = [&](const Transfer& transfer) {
        return transfer.sendStep >= turns.front().round && transfer.sendStep <= turns.back().round;
    };
    if (turns.empty() ||
        (std::ranges::is_sorted(turns, {}, &Turn::round) && std::ranges::none_of(schedule.transfers, isAmongTurns)))
        return schedule;
    return {.transfers = method.generate(call)};
}

} // namespace headroom
