#include "engine/simulation/folding/step_table.h"

#include <bit>
#include <utility>

namespace headroom {

StepTable::StepTable(ShortSchedule schedule, std::uint32_t members, const Job& job)
    : entries(schedule.transfers.size()), firstSteps(members, kNone), turns(std::move(schedule.turns)) {
    std::vector<Transfer>& transfers = schedule.transfers;
    if (!std::ranges::is_sorted(transfers, {}, &Transfer::sendStep))
        std::ranges::stable_sort(transfers, {}, &Transfer::sendStep);
    steps.reserve(2 * transfers.size());
    // From the last transfer, so that each list grows at its front.
    std::vector<std::uint32_t> rounds(members, kNone);
    const auto stepOf = [&](std::uint32_t member, std::uint32_t round) -> Step& {
        if (std::exchange(rounds[member], round) != round)
            steps.push_back({.next = std::exchange(firstSteps[member], static_cast<std::uint32_t>(steps.size()))});
        Step& step = steps[firstSteps[member]];
        ++step.ends;
        return step;
    };
    const auto awaitsTurns = [this] { return !turns.list.empty() && turnSteps.empty(); };
    for (auto index = static_cast<std::uint32_t>(transfers.size()); index-- > 0;) {
        if (index % 65'536 == 0)
            job.throwIfStopped();
        const Transfer& transfer = transfers[index];
        if (awaitsTurns() && transfer.sendStep < turns.list.front().round)
            numberTurns();
        const std::uint32_t nextSend = std::exchange(stepOf(transfer.from, transfer.sendStep).firstSend, index);
        const std::uint32_t nextReceive = std::exchange(stepOf(transfer.to, transfer.sendStep).firstReceive, index);
        entries[index] = {static_cast<double>(transfer.size),
                          transfer.from,
                          transfer.to,
                          nextSend,
                          nextReceive,
                          firstSteps[transfer.to],
                          transfer.combines};
    }
    if (awaitsTurns())
        numberTurns();
}

/// Puts them before the steps that there are so far.
void StepTable::numberTurns() {
    stepsAfterTurns = std::exchange(firstSteps, std::vector(members(), kTurning));
    turnBits = static_cast<std::uint32_t>(std::bit_width(turns.list.size() - 1));
    for (std::uint32_t first = 0, turn = 0; turn < turns.list.size(); ++turn) {
        first = turns.list[turn].round == turns.list[first].round ? first : turn;
        turnSteps.push_back(kTurning + first);
        mostTurnsInStep = std::max(mostTurnsInStep, turn - first + 1);
    }
    turnSteps.push_back(kNone);
}

} // namespace headroom
