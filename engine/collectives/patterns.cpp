#include "engine/collectives/patterns.h"

#include <algorithm>
#include <map>

namespace headroom::algorithms {
namespace {

/// Calls `send` with each player, its parent and the size of its subtree, from the leaves up.
template <typename Send>
void climbBinomialTree(Rounds& rounds, Member players, Send send) {
    for (Member distance = 1; distance < players; distance *= 2, rounds.next())
        for (Member player = distance; player < players; player += 2 * distance)
            send(player, player - distance, std::min(distance, players - player));
}

void swapHalves(Rounds& rounds, const Team& team, Portion data) {
    const Fold fold(team.size());
    for (Member distance = 1; distance < fold.players; distance *= 2, rounds.next())
        for (Member player = 0; player < fold.players; ++player)
            rounds.send(team[fold.firstOf(player)], team[fold.firstOf(player ^ distance)],
                        keptHalf(data, player ^ distance, 2 * distance), Arrival::Combined);
}

} // namespace

Portion vectorOf(const CollectiveCall& call) {
    return {0, call.largestSize()};
}

void binomialBcast(Rounds& rounds, const Team& team, Portion data) {
    for (Member distance = 1; distance < team.size(); distance *= 2, rounds.next())
        for (Member player = 0; player < distance && player + distance < team.size(); ++player)
            rounds.send(team[player], team[player + distance], data);
}

void binomialReduce(Rounds& rounds, const Team& team, Portion data) {
    climbBinomialTree(rounds, team.size(), [&](Member player, Member parent, Member /*count*/) {
        rounds.send(team[player], team[parent], data, Arrival::Combined);
    });
}

void binomialGather(Rounds& rounds, const Team& team, const RunOfBlocks& dataOf) {
    climbBinomialTree(rounds, team.size(), [&](Member player, Member parent, Member count) {
        const std::vector<Portion> data = dataOf(player, count);
        Bytes size = 0;
        for (const Portion block : data)
            size += block.size;
        rounds.send(team[player], team[parent], size, data);
    });
}

void binomialGather(Rounds& rounds, const Team& team, const Cut& blocks, Member firstBlock) {
    climbBinomialTree(rounds, team.size(), [&](Member player, Member parent, Member count) {
        rounds.send(team[player], team[parent], blocks.run(firstBlock + player, count));
    });
}

void binomialScatter(Rounds& rounds, const Team& team, const Cut& blocks, Member firstBlock) {
    rounds.backwards(Arrival::Stored, [&] { binomialGather(rounds, team, blocks, firstBlock); });
}

void linearBcast(Rounds& rounds, const Team& team, Portion data) {
    for (Member player = 1; player < team.size(); ++player)
        rounds.send(team[0], team[player], data);
    rounds.next();
}

void linearReduce(Rounds& rounds, Member members, Member root, Portion data) {
    for (Member member = members; member-- > 0; rounds.next())
        if (member != root)
            rounds.send(member, root, data, Arrival::Combined);
}

void bruckAllgather(Rounds& rounds, const Team& team, const Cut& blocks) {
    for (Member distance = 1; distance < team.size(); distance *= 2, rounds.next()) {
        const Member lacking = team.size() - distance;
        for (Member player = 0; player < team.size(); ++player)
            rounds.send(team[player], team[player + lacking], blocks.run(player, std::min(distance, lacking)));
    }
}

/// An allgather spreads each block along a tree; backwards, the same tree sums it at its owner.
void bruckReduceScatter(Rounds& rounds, const Team& team, const Cut& blocks) {
    rounds.backwards(Arrival::Combined, [&] { bruckAllgather(rounds, team, blocks); });
}

void ringAllgather(Rounds& rounds, const Team& team, const Cut& blocks) {
    std::vector<Portion> pieces;
    for (Member player = 0; player < team.size(); ++player)
        pieces.push_back(blocks.run(player));
    for (Member step = 0; step + 1 < team.size(); ++step, rounds.next())
        if (!rounds.skips(step, {1, team.size()}))
            rounds.turn(team, 1, pieces, team.size() - step);
}

void ringReduceScatter(Rounds& rounds, const Team& team, const Cut& blocks, std::size_t phases, std::size_t phase) {
    std::vector<Portion> pieces;
    for (Member player = 0; player < team.size(); ++player)
        pieces.push_back(pieceOf(blocks.run(player), phases, phase));
    for (Member step = 1; step < team.size(); ++step, rounds.next())
        if (!rounds.skips(step, {1, team.size()}))
            rounds.turn(team, 1, pieces, team.size() - step, Arrival::Combined);
}

void recursiveDoublingAllreduce(Rounds& rounds, const Team& team, Portion data) {
    const Fold fold(team.size());
    for (Member pair = 0; pair < fold.pairs; ++pair)
        rounds.send(team[fold.firstOf(pair)], team[fold.lastOf(pair)], data, Arrival::Combined);
    rounds.next();
    for (Member distance = 1; distance < fold.players; distance *= 2, rounds.next())
        for (Member player = 0; player < fold.players; ++player)
            rounds.send(team[fold.lastOf(player)], team[fold.lastOf(player ^ distance)], data, Arrival::Combined);
    for (Member pair = 0; pair < fold.pairs; ++pair)
        rounds.send(team[fold.lastOf(pair)], team[fold.firstOf(pair)], data);
    rounds.next();
}

Portion keptHalf(Portion whole, Member player, Member distance) {
    for (Member bit = 1; bit < distance; bit *= 2)
        whole = pieceOf(whole, 2, (player & bit) != 0 ? 1 : 0);
    return whole;
}

void halveWithPartners(Rounds& rounds, const Team& team, Portion data) {
    const Fold fold(team.size());
    for (Member member = 0; member < 2 * fold.pairs; ++member)
        rounds.send(team[member], team[member ^ 1], pieceOf(data, 2, 1 - member % 2), Arrival::Combined);
    rounds.next();
    for (Member pair = 0; pair < fold.pairs; ++pair)
        rounds.send(team[fold.lastOf(pair)], team[fold.firstOf(pair)], pieceOf(data, 2, 1));
    rounds.next();
    swapHalves(rounds, team, data);
}

void rabenseifnerAllreduce(Rounds& rounds, const Team& team, Portion data) {
    halveWithPartners(rounds, team, data);
    rounds.backwards(Arrival::Stored, [&] { swapHalves(rounds, team, data); });
    const Fold fold(team.size());
    for (Member pair = 0; pair < fold.pairs; ++pair)
        rounds.send(team[fold.firstOf(pair)], team[fold.lastOf(pair)], data);
    rounds.next();
}

Nodes::Nodes(const CollectiveCall& call, Member root) {
    const Team all = Team::of(call, root);
    std::map<std::uint32_t, std::size_t> placeOfNode;
    std::vector<std::vector<Member>> members;
    for (Member player = 0; player < all.size(); ++player) {
        const std::uint32_t node = call.nodes.empty() ? all[player] : call.nodes[all[player]];
        const std::size_t place = placeOfNode.try_emplace(node, members.size()).first->second;
        members.resize(placeOfNode.size());
        members[place].push_back(all[player]);
    }
    std::vector<Member> first;
    for (std::vector<Member>& own : members) {
        first.push_back(own.front());
        teams.emplace_back(std::move(own));
    }
    leaders = Team(std::move(first));
}

} // namespace headroom::algorithms
