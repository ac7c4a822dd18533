#include "engine/collectives/rounds.h"

#include "engine/collectives/turns.h"

#include <algorithm>
#include <numeric>

namespace headroom::algorithms {

Portion pieceOf(Portion whole, std::size_t count, std::size_t index) {
    const Bytes least = whole.size / count;
    const Bytes longer = whole.size % count;
    return {whole.offset + index * least + std::min<Bytes>(index, longer), least + (index < longer ? 1 : 0)};
}

Cut Cut::evenly(Portion whole, std::size_t count) {
    Cut cut;
    for (std::size_t index = 0; index <= count; ++index)
        cut.starts_.push_back(pieceOf(whole, count, index).offset);
    return cut;
}

Cut Cut::bySize(Portion whole, Bytes piece, std::size_t count) {
    Cut cut;
    for (std::size_t index = 0; index <= count; ++index)
        cut.starts_.push_back(whole.offset + std::min(index * piece, whole.size));
    return cut;
}

Cut Cut::intoBlocks(std::span<const Bytes> sizes) {
    Cut cut;
    cut.starts_.resize(sizes.size() + 1);
    std::inclusive_scan(sizes.begin(), sizes.end(), cut.starts_.begin() + 1);
    return cut;
}

Cut Cut::intoSegments(Portion whole, const CollectiveCall& call) {
    const std::uint64_t count = call.segmentsIn(whole.size);
    return call.segment > 0 ? bySize(whole, call.segment, count) : evenly(whole, count);
}

Portion Cut::run(std::size_t first, std::size_t length) const {
    const std::size_t begin = first % count();
    const std::size_t end = begin + length;
    return {starts_[begin], (end <= count() ? starts_[end] : whole().size + starts_[end - count()]) - starts_[begin]};
}

Team Team::of(const CollectiveCall& call, Member first) {
    std::vector<Member> members(call.sizes.size());
    std::iota(members.begin(), members.end(), 0);
    std::ranges::rotate(members, members.begin() + first);
    Team team(std::move(members));
    team.isRing_ = true;
    return team;
}

void Rounds::send(Member from, Member to, Bytes size, std::span<const Portion> data, Arrival arrival) {
    transfers_.push_back({from, to, round_, round_, size, arrival == Arrival::Combined});
    if (contents_ != nullptr)
        contents_->emplace_back(data.begin(), data.end());
}

void Rounds::turn(const Team& team, Member distance, std::span<const Portion> pieces, Member shift, Arrival arrival,
                  Bytes offset) {
    if (turns_ == nullptr || !team.isRing()) {
        for (Member player = 0; player < team.size(); ++player) {
            const Portion piece = pieces[(player + shift) % team.size()];
            send(team[player], team[player + distance], {offset + piece.offset, piece.size}, arrival);
        }
        return;
    }
    std::vector<std::vector<Bytes>>& sizes = turns_->sizes;
    if (sizes.empty() || !std::ranges::equal(sizes.back(), pieces, {}, {}, &Portion::size))
        std::ranges::transform(pieces, std::back_inserter(sizes.emplace_back()), &Portion::size);
    turns_->list.push_back({round_, distance, (shift + team.size() - team[0]) % team.size(),
                            static_cast<std::uint32_t>(sizes.size() - 1), arrival == Arrival::Combined});
}

bool Rounds::skips(std::uint32_t step, ScheduleSize size) {
    if (step % sampling_ == sampling_ / 2)
        return false;
    skipped_.rounds += size.rounds;
    skipped_.transfers += size.transfers;
    return true;
}

void Rounds::reverse(std::size_t firstTransfer, std::uint32_t firstRound, Arrival arrival) {
    const std::span turned = std::span(transfers_).subspan(firstTransfer);
    std::ranges::reverse(turned);
    for (Transfer& transfer : turned) {
        std::swap(transfer.from, transfer.to);
        transfer.sendStep = transfer.receiveStep = firstRound + round_ - 1 - transfer.sendStep;
        transfer.combines = arrival == Arrival::Combined;
    }
    if (contents_ != nullptr)
        std::ranges::reverse(std::span(*contents_).subspan(firstTransfer));
}

} // namespace headroom::algorithms
