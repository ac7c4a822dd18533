#include "engine/collectives/families.h"
#include "engine/collectives/patterns.h"

// A member's vector has a place for each distance round the ring, and a block keeps its place.
namespace headroom::algorithms {
namespace {

constexpr Member kNoWindow = std::numeric_limits<Member>::max();

/// Only the blocks that there are, each in the round that it would have among all.
void exchangeBlocks(Rounds& rounds, const CollectiveCall& call, Member window, bool goesDown) {
    const auto stepOf = [&](const Block& block) {
        return ((goesDown ? block.from - block.to : block.to - block.from) + call.members()) % call.members();
    };
    std::vector<Block> blocks(call.blocks.begin(), call.blocks.end());
    std::erase_if(blocks, [](const Block& block) { return block.from == block.to; });
    std::ranges::stable_sort(blocks, {}, stepOf);
    const std::uint32_t first = rounds.now();
    for (const Block& block : blocks) {
        rounds.moveTo(first + (stepOf(block) - 1) / window);
        rounds.send(block.from, block.to, {0, block.size});
    }
    rounds.next();
}

/// Each member has `Window` sends and receives under way. Open MPI's linear forms go round the other way.
template <Member Window, bool GoesDown>
void exchange(Rounds& rounds, const CollectiveCall& call) {
    if (!call.blocks.empty())
        return exchangeBlocks(rounds, call, Window, GoesDown);
    const Team team = Team::of(call);
    const Bytes place = vectorOf(call).size;
    std::vector<Portion> blocks;
    for (const Bytes size : call.sizes)
        blocks.push_back({0, size});
    Member taken = 0;
    for (Member step = 1; step < team.size(); ++step) {
        if (std::min(step, team.size() - step) > call.nearSteps &&
            rounds.skips(step, {(step - 1) % Window == 0 ? 1U : 0U, team.size()}))
            continue;
        const Member distance = GoesDown ? team.size() - step : step;
        rounds.turn(team, distance, blocks, 0, Arrival::Stored, distance * place);
        if (++taken % Window == 0 || step + 1 == team.size())
            rounds.next();
    }
}

/// Pads every block to the largest.
void planBruckAlltoall(Rounds& rounds, const CollectiveCall& call) {
    const Team team = Team::of(call);
    const Bytes size = vectorOf(call).size;
    for (Member distance = 1; distance < team.size(); distance *= 2, rounds.next()) {
        // A block hops in this round if its whole way has this bit set.
        std::vector<Portion> bundle;
        for (Member way = distance; way < team.size(); ++way)
            if ((way & distance) != 0)
                bundle.push_back({way * size, size});
        for (Member member = 0; member < team.size(); ++member)
            rounds.send(member, team[member + distance], bundle.size() * size, bundle);
    }
}

constexpr std::array kAlltoallMethods{
    Method{"linear", exchange<kNoWindow, true>, allPairs<>},
    Method{"pairwise", exchange<1, false>, allPairs<>},
    Method{"bruck", planBruckAlltoall, doublings<>},
    Method{"linear-window", exchange<8, true>, allPairs<>},
    Method{
        .name = "two-ranks", .plan = exchange<1, false>, .mostTransfers = allPairs<>, .need = Method::Need::TwoMembers},
};

} // namespace

constinit const std::span<const Method> kAlltoallFamily = kAlltoallMethods;

} // namespace headroom::algorithms
