#include "engine/simulation/sampling/sketch.h"

#include <bit>

namespace headroom {

Sketch::Sketch(const Blocks& blocks, const AppliedEdits* speeds)
    : blocks_(blocks), workload_(blocks.workload()), speeds_(speeds), laneEnds_(workload_.lanes.size()),
      firstIndices_(workload_.lanes.size()), clocks_(workload_.lanes.size()) {
    // On the mixed machine, communication takes about as long as compute.
    const Blocks::Totals& totals = blocks.totals();
    const double half = std::max(totals.compute, totals.messages) / 2;
    const auto latency = static_cast<float>(half / std::max(totals.messages, 1.0));
    const auto perByte = static_cast<float>(half / std::max(totals.bytes, 1.0));
    perCompute_ = Times{1, 0, 0, 1};
    perMessage_ = Times{0, latency, 0, latency};
    perByte_ = Times{0, 0, perByte, perByte};
}

std::optional<Sketch::Amounts> Sketch::run(std::size_t block) {
    from_ = blocks_.cutBefore(block);
    to_ = blocks_.cutBefore(block + 1);
    Index count = 0;
    for (LaneId lane = 0; lane < clocks_.size(); ++lane) {
        firstIndices_[lane] = count;
        count += to_[lane] - from_[lane];
        Times time{};
        for (std::size_t machine = 0; machine < kMachines; ++machine)
            time[machine] = static_cast<float>(laneEnds_[lane][machine] - end_[machine]);
        clocks_[lane] = {time, time, time, time};
    }
    nodes_.resize(count);
    deliveries_.resize(count);
    arrivals_.assign(workload_.collectives.empty() ? 0 : count, 0);
    blockedSends_.clear();
    finished_ = 0;
    const Amounts amounts = addNodes();
    addEdges(block);
    for (const OperationId earlier : blocks_.postsFor(block))
        post(indexOf(workload_.operations[earlier].partner));
    for (Index index = count; index-- > 0;)
        if (nodes_[index].pending == 0)
            ready_.push_back(index);
    do {
        while (!ready_.empty()) {
            const Index index = ready_.back();
            ready_.pop_back();
            start(index);
        }
    } while (finished_ < count && unblockSmallestSend());

    const Ends origin = end_;
    for (LaneId lane = 0; lane < clocks_.size(); ++lane) {
        for (std::size_t machine = 0; machine < kMachines; ++machine) {
            laneEnds_[lane][machine] = origin[machine] + clocks_[lane].end[machine];
            end_[machine] = std::max(end_[machine], laneEnds_[lane][machine]);
        }
    }
    return finished_ == count ? std::optional(amounts) : std::nullopt;
}

Sketch::Ends Sketch::skew() const {
    std::vector<Ends> rankEnds(workload_.ranks);
    for (LaneId lane = 0; lane < laneEnds_.size(); ++lane) {
        Ends& own = rankEnds[workload_.lanes[lane].rank];
        std::ranges::transform(own, laneEnds_[lane], own.begin(), std::ranges::max);
    }
    Ends skew{};
    for (const Ends& own : rankEnds)
        for (std::size_t machine = 0; machine < kMachines; ++machine)
            skew[machine] += (end_[machine] - own[machine]) / workload_.ranks;
    return skew;
}

inline Sketch::Index Sketch::indexOf(OperationId id) const {
    const LaneId lane = workload_.operations[id].lane;
    const LanePlace offset = blocks_.order().placeOf(id) - from_[lane];
    return offset < to_[lane] - from_[lane] ? firstIndices_[lane] + offset : kNone;
}

Sketch::Amounts Sketch::addNodes() {
    using enum OperationKind;
    Amounts amounts{};
    const auto count = [&](std::size_t sort, double bytes) {
        amounts[3 + 2 * sort] += 1;
        amounts[4 + 2 * sort] += bytes;
    };
    Node* node = nodes_.data();
    for (LaneId lane = 0; lane < clocks_.size(); ++lane) {
        const Rank rank = workload_.lanes[lane].rank;
        for (LanePlace place = from_[lane]; place < to_[lane]; ++place, ++node) {
            const OperationId id = blocks_.order().at(place);
            const Operation& operation = workload_.operations[id];
            const double amount = operation.kind == Compute && speeds_ != nullptr
                                      ? operation.amount / speeds_->speedOf(id)
                                      : operation.amount;
            *node = {.time = clocks_[lane].end,
                     .amount = static_cast<float>(amount),
                     .lane = lane,
                     .kind = operation.kind,
                     .mode = operation.mode};
            if (operation.kind == Compute || operation.kind == Unmodelled) {
                // Unmodelled time counts as work too, or a trace of it would look important.
                amounts[0] += amount;
                amounts[1] += operation.kind == Unmodelled ? amount : 0;
            } else if (operation.kind == Poll) {
                amounts[2] += amount;
            } else if (operation.kind == Send || operation.kind == Receive) {
                node->partner = indexOf(blocks_.partnerOf(id));
                const Rank distance = std::max(rank, operation.peer) - std::min(rank, operation.peer);
                if (operation.kind == Send)
                    count(std::min<std::size_t>((std::bit_width(distance) + 1) / 3, kDistances - 1), amount);
            } else if (operation.kind == Post && operation.partner != kNoOperation) {
                node->partner = indexOf(operation.partner);
            } else if (operation.kind == Collective) {
                node->partner = operation.partner;
                count(kDistances + static_cast<std::size_t>(workload_.collectives[operation.partner].kind), amount);
            }
        }
    }
    amounts[1] += amounts[0];
    return amounts;
}

void Sketch::addEdges(std::size_t block) {
    std::size_t most = 0;
    for (const Blocks::Links& links : blocks_.linksOf(block))
        most += links.count;
    edges_.resize(most);
    Index count = 0;
    for (const Blocks::Links& links : blocks_.linksOf(block)) {
        const LanePlace from = from_[links.lane];
        const LanePlace length = to_[links.lane] - from;
        const Index first = firstIndices_[links.lane];
        for (const auto [earlier, later] : std::span(links.first, links.count)) {
            const LanePlace offset = blocks_.order().placeOf(earlier) - from;
            const Index before = offset < length ? first + offset : indexOf(earlier);
            if (before == kNone)
                continue;
            const Index after = first + blocks_.order().placeOf(later) - from;
            edges_[count] = {after, nodes_[before].firstEdge, links.afterStart != 0};
            nodes_[before].firstEdge = count++;
            nodes_[before].hasStartEdges |= links.afterStart != 0;
            ++nodes_[after].pending;
        }
    }
}

/// Times are those of eager sends, which let ranks drift furthest apart. The order is that of rendezvous, in which
/// a deadlock shows.
inline void Sketch::start(Index index) {
    using enum OperationKind;
    Node& node = nodes_[index];
    LaneClocks& lane = clocks_[node.lane];
    node.hasStarted = true;
    if (node.hasStartEdges)
        release(node, true);
    if (node.kind == Compute || node.kind == Unmodelled) {
        lane.cpu = node.time = latest(node.time, lane.cpu) + node.amount * perCompute_;
    } else if (node.kind == Send) {
        lane.outgoing = latest(node.time, lane.outgoing) + perMessage_ / 2 + node.amount * perByte_;
        Node& other = nodes_[node.partner];
        deliveries_[node.partner] = lane.outgoing + perMessage_ / 2;
        if (other.kind != Receive)
            other.time = latest(other.time, deliveries_[node.partner]);
        other.isMatched = true;
        if (other.hasStarted && other.kind == Receive)
            receive(node.partner);
        if (!node.isMatched && node.mode != SendMode::Buffered)
            return blockedSends_.push_back(index);
    } else if (node.kind == Receive) {
        // In the lane's own order. That of the messages follows the ranks' numbers here, and would slow the first ones.
        lane.incoming = node.time =
            latest(node.time, lane.incoming) + perMessage_ / 2 + nodes_[node.partner].amount * perByte_;
        post(index);
        if (node.isMatched)
            receive(index);
        return;
    } else if (node.kind == Post && node.partner != kNone) {
        post(node.partner);
    } else if (node.kind == Collective) {
        if (const auto& collective = workload_.collectives[node.partner];
            ++arrivals_[indexOf(collective.members.front())] == collective.members.size())
            join(collective);
        return;
    }
    finish(index);
}

inline void Sketch::post(Index receive) {
    const Index index = nodes_[receive].partner;
    nodes_[index].isMatched = true;
    if (nodes_[index].hasStarted && !nodes_[index].hasFinished)
        finish(index);
}

inline void Sketch::receive(Index index) {
    nodes_[index].time = latest(nodes_[index].time, deliveries_[index]);
    finish(index);
}

void Sketch::join(const Collective& collective) {
    using enum CollectiveKind;
    const Index root = indexOf(collective.members[collective.root]);
    const bool isFromRoot = collective.kind == Bcast || collective.kind == Scatter;
    const bool isToRoot = collective.kind == Reduce || collective.kind == Gather;
    Times last = nodes_[root].time;
    float size = 0;
    for (const OperationId member : collective.members) {
        const Node& node = nodes_[indexOf(member)];
        last = isFromRoot ? last : latest(last, node.time);
        size = std::max(size, node.amount);
    }
    const bool hasBlocks = collective.kind == Gather || collective.kind == Scatter || collective.kind == Allgather ||
                           collective.kind == ReduceScatter;
    const auto rounds = static_cast<float>(roundsIn(collective));
    const Times cost =
        rounds * perMessage_ + (hasBlocks ? static_cast<float>(collective.members.size()) : rounds) * size * perByte_;
    for (const OperationId member : collective.members) {
        const Index index = indexOf(member);
        Times& time = nodes_[index].time;
        time = (isToRoot && index != root ? time : latest(time, last)) + cost;
        finish(index);
    }
}

inline void Sketch::finish(Index index) {
    Node& node = nodes_[index];
    node.hasFinished = true;
    ++finished_;
    clocks_[node.lane].end = latest(clocks_[node.lane].end, node.time);
    release(node, false);
}

inline void Sketch::release(const Node& node, bool afterStart) {
    for (Index index = node.firstEdge; index != kNone; index = edges_[index].next) {
        if (edges_[index].afterStart != afterStart)
            continue;
        Node& next = nodes_[edges_[index].later];
        next.time = latest(next.time, node.time);
        if (--next.pending == 0)
            ready_.push_back(edges_[index].later);
    }
}

/// With it go all others that the limit which it calls for makes eager.
bool Sketch::unblockSmallestSend() {
    std::erase_if(blockedSends_,
                  [&](Index index) { return nodes_[index].hasFinished || nodes_[index].mode != SendMode::Standard; });
    if (blockedSends_.empty())
        return false;
    const auto sizeOf = [&](Index index) { return double{nodes_[index].amount}; };
    // A float holds sizes exactly only up to 16 MiB.
    constexpr double kExact = 1 << 24;
    const double least = sizeOf(std::ranges::min(blockedSends_, {}, sizeOf));
    safeEagerLimit_ = std::max(safeEagerLimit_, least < kExact ? least : least * (1 + 2 / kExact));
    for (const Index index : blockedSends_)
        if (sizeOf(index) <= safeEagerLimit_)
            finish(index);
    return true;
}

} // namespace headroom
