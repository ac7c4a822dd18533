#include "engine/simulation/sampling/excerpt.h"

#include "engine/simulation/rewriting/rewrite.h"
#include "engine/workload/trimming.h"
#include "engine/workload/window.h"

#include <unordered_map>

namespace headroom {
namespace {

class Excerpting {
public:
    Excerpting(const Blocks& blocks, std::span<const BlockRange> ranges, const AppliedEdits* speeds)
        : blocks_(blocks), whole_(blocks.workload()), order_(blocks.order()), speeds_(speeds),
          part_(withoutOperations(whole_)) {
        std::size_t count = 0;
        for (const BlockRange range : ranges) {
            Piece& piece =
                pieces_.emplace_back(Piece{range, blocks.cutBefore(range.first), blocks.cutBefore(range.end)});
            piece.firstIds.resize(whole_.lanes.size());
            for (std::size_t block = range.first; block < range.end; ++block)
                for (const OperationId post : blocks.postsFor(block))
                    if (!holds(piece, post))
                        piece.posts.push_back(post);
            std::ranges::sort(piece.posts, std::greater(), [&](OperationId id) { return order_.placeOf(id); });
            count += piece.posts.size() + whole_.lanes.size();
            for (LaneId lane = 0; lane < whole_.lanes.size(); ++lane)
                count += piece.to[lane] - piece.from[lane];
        }
        // The plan may have more tasks than is likely.
        const auto before = static_cast<std::uint64_t>(blocks.tasksIn({0, ranges.front().first})) << 8;
        part_.trimmed = std::make_shared<const Trimmed>(Trimmed{.tasksBefore = before});
        part_.operations.reserve(count);
        origins_.reserve(count);
        part_.recorded.reserve(whole_.recorded.empty() ? 0 : count);
    }

    Workload run() && {
        copy();
        return std::move(part_);
    }

    ChainedExcerpt runChained() && {
        copy();
        std::vector<bool> isFollowed(origins_.size());
        std::vector<bool> follows(origins_.size());
        for (const auto [earlier, later] : part_.afterFinish)
            isFollowed[earlier] = follows[later] = true;
        for (const Dependency dependency : part_.afterStart)
            follows[dependency.later] = true;
        std::vector<std::uint32_t> blocks(origins_.size());
        for (LaneId lane = 0; lane < whole_.lanes.size(); ++lane)
            chainLane(lane, isFollowed, follows, blocks);
        return {std::move(part_), std::move(blocks)};
    }

private:
    struct Piece {
        BlockRange range;
        std::span<const LanePlace> from;
        std::span<const LanePlace> to;
        /// By LaneId, the new number of the operation at `from`.
        std::vector<OperationId> firstIds;
        /// The earlier Posts of its Receives, from the last.
        std::vector<OperationId> posts;
    };
    struct Origin {
        const Piece* piece = nullptr;
        OperationId id = 0;
    };

    void copy() {
        for (LaneId lane = 0; lane < whole_.lanes.size(); ++lane)
            copyLane(lane);
        for (OperationId id = 0; id < origins_.size(); ++id)
            if (origins_[id].piece != nullptr)
                mendPartner(part_.operations[id], origins_[id]);
        for (const Piece& piece : pieces_)
            copyDependencies(piece);
    }

    /// What is first in a piece waits for what is last in the one before.
    void chainLane(LaneId lane, const std::vector<bool>& isFollowed, const std::vector<bool>& follows,
                   std::vector<std::uint32_t>& blocks) {
        std::vector<OperationId> lastBefore;
        for (const Piece& piece : pieces_) {
            std::vector<OperationId> last;
            OperationId id = piece.firstIds[lane];
            for (std::size_t block = piece.range.first; block < piece.range.end; ++block) {
                for (; id < piece.firstIds[lane] + blocks_.cutBefore(block + 1)[lane] - piece.from[lane]; ++id) {
                    blocks[id] = static_cast<std::uint32_t>(block);
                    if (!isFollowed[id])
                        last.push_back(id);
                    for (std::size_t index = 0; index < lastBefore.size() && !follows[id]; ++index)
                        part_.afterFinish.push_back({lastBefore[index], id});
                }
            }
            if (!last.empty())
                lastBefore = std::move(last);
        }
    }

    bool holds(const Piece& piece, OperationId id) const {
        const LaneId lane = whole_.operations[id].lane;
        return order_.placeOf(id) >= piece.from[lane] && order_.placeOf(id) < piece.to[lane];
    }

    OperationId newIdOf(const Piece& piece, OperationId id) const {
        const LaneId lane = whole_.operations[id].lane;
        return holds(piece, id) ? piece.firstIds[lane] + order_.placeOf(id) - piece.from[lane] : kNoOperation;
    }

    void append(Operation operation, Origin origin) {
        if (speeds_ != nullptr && operation.kind == OperationKind::Compute)
            operation.amount /= speeds_->speedOf(origin.id);
        part_.operations.push_back(operation);
        origins_.push_back(origin);
        if (!whole_.recorded.empty())
            part_.recorded.push_back(origin.piece != nullptr ? whole_.recorded[origin.id] : TimeRange());
        if (!whole_.scopeOfOperation.empty())
            part_.scopeOfOperation.push_back(origin.piece != nullptr ? whole_.scopeOfOperation[origin.id] : 0);
    }

    void copyLane(LaneId lane) {
        const std::size_t before = part_.operations.size();
        for (Piece& piece : pieces_) {
            for (; !piece.posts.empty() && whole_.operations[piece.posts.back()].lane == lane; piece.posts.pop_back())
                append(whole_.operations[piece.posts.back()], {&piece, piece.posts.back()});
            piece.firstIds[lane] = static_cast<OperationId>(part_.operations.size());
            for (LanePlace place = piece.from[lane]; place < piece.to[lane]; ++place)
                append(whole_.operations[order_.at(place)], {&piece, order_.at(place)});
        }
        // A thread that works elsewhere is waiting here, and a run's time split leaves out lanes that take no time.
        constexpr double kInstant = 1e-3;
        if (part_.operations.size() == before && order_.lengthOf(lane) > 0)
            append({.amount = kInstant, .lane = lane, .kind = OperationKind::Unmodelled}, {});
    }

    void mendPartner(Operation& operation, Origin origin) {
        if (operation.partner == kNoOperation)
            return;
        if (operation.kind != OperationKind::Collective) {
            operation.partner = newIdOf(*origin.piece, operation.partner);
            return;
        }
        const auto [entry, isNew] =
            collectives_.try_emplace(operation.partner, static_cast<OperationId>(part_.collectives.size()));
        if (isNew)
            for (OperationId& member : part_.collectives.emplace_back(whole_.collectives[operation.partner]).members)
                member = newIdOf(*origin.piece, member);
        operation.partner = entry->second;
    }

    void copyDependencies(const Piece& piece) {
        for (std::size_t block = piece.range.first; block < piece.range.end; ++block)
            for (const Blocks::Links& links : blocks_.linksOf(block))
                for (const auto [earlier, later] : std::span(links.first, links.count))
                    if (const OperationId before = newIdOf(piece, earlier); before != kNoOperation)
                        (links.afterStart != 0 ? part_.afterStart : part_.afterFinish)
                            .push_back({before, newIdOf(piece, later)});
    }

    const Blocks& blocks_;
    const Workload& whole_;
    const LaneOrder& order_;
    const AppliedEdits* speeds_;
    Workload part_;
    std::vector<Piece> pieces_;
    std::vector<Origin> origins_;
    std::unordered_map<OperationId, OperationId> collectives_;
};

/// By Rank, the ranks that wait for it, or that it waits for.
using Neighbours = std::vector<std::vector<Rank>>;

bool reachesAll(const Neighbours& neighbours) {
    std::vector<bool> isReached(neighbours.size());
    std::vector<Rank> reached{0};
    isReached[0] = true;
    for (std::size_t next = 0; next < reached.size(); ++next) {
        for (const Rank other : neighbours[reached[next]]) {
            if (!isReached[other])
                reached.push_back(other);
            isReached[other] = true;
        }
    }
    return reached.size() == neighbours.size();
}

} // namespace

Workload excerptOf(const Blocks& blocks, std::span<const BlockRange> ranges, const AppliedEdits* speeds) {
    return Excerpting(blocks, ranges, speeds).run();
}

ChainedExcerpt chainedExcerptOf(const Blocks& blocks, std::span<const BlockRange> ranges, const AppliedEdits* speeds) {
    return Excerpting(blocks, ranges, speeds).runChained();
}

std::vector<Duration> shortStretchesOf(const Blocks& blocks, const AppliedEdits* speeds, const Job& job) {
    const Workload& workload = blocks.workload();
    std::vector<bool> isNonBlocking(workload.operations.size());
    for (const auto [earlier, later] : workload.afterStart)
        if (workload.operations[earlier].lane == workload.operations[later].lane)
            isNonBlocking[earlier] = true;
    std::vector<Duration> shortStretches;
    for (LaneId lane = 0; lane < workload.lanes.size(); ++lane) {
        job.throwIfStopped();
        std::vector<Duration> stretches(1);
        for (LanePlace place = blocks.order().firstOf(lane); place < blocks.order().firstOf(lane + 1); ++place) {
            const OperationId id = blocks.order().at(place);
            const Operation& operation = workload.operations[id];
            if (operation.kind == OperationKind::Compute)
                stretches.back() += operation.duration() / (speeds != nullptr ? speeds->speedOf(id) : 1);
            else if (mayBlock(operation.kind) && !isNonBlocking[id] && stretches.back() > Duration())
                stretches.emplace_back();
        }
        shortStretches.push_back(shortStretchAmong(std::move(stretches)));
    }
    return shortStretches;
}

bool couplesAllRanks(const Blocks& blocks, BlockRange range) {
    const Workload& workload = blocks.workload();
    Neighbours waiters(workload.ranks);
    Neighbours awaited(workload.ranks);
    const auto link = [&](Rank from, Rank to) {
        waiters[from].push_back(to);
        awaited[to].push_back(from);
    };
    const auto linkMembers = [&](const Collective& collective) {
        using enum CollectiveKind;
        const bool isChain = collective.kind == Scan || collective.kind == Exscan;
        const Rank root = workload.rankOf(collective.members[collective.root]);
        for (const Block& block : collective.blocks)
            link(workload.rankOf(collective.members[block.from]), workload.rankOf(collective.members[block.to]));
        for (std::size_t member = 0; member < collective.members.size() && collective.blocks.empty(); ++member) {
            const Rank rank = workload.rankOf(collective.members[member]);
            if (collective.kind != Reduce && collective.kind != Gather)
                link(root, rank);
            if (collective.kind != Bcast && collective.kind != Scatter && !isChain)
                link(rank, root);
        }
    };
    for (LaneId lane = 0; lane < workload.lanes.size(); ++lane) {
        for (LanePlace place = blocks.cutBefore(range.first)[lane]; place < blocks.cutBefore(range.end)[lane];
             ++place) {
            const OperationId id = blocks.order().at(place);
            const Operation& operation = workload.operations[id];
            if (operation.kind == OperationKind::Send && !isOneSided(operation.mode))
                link(workload.lanes[lane].rank, operation.peer);
            else if (operation.kind == OperationKind::Collective &&
                     workload.collectives[operation.partner].members.front() == id)
                linkMembers(workload.collectives[operation.partner]);
        }
    }
    return reachesAll(waiters) && reachesAll(awaited);
}

} // namespace headroom
