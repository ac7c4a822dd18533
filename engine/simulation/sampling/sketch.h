#pragma once

#include "engine/simulation/sampling/blocks.h"
#include "engine/workload/edits.h"

namespace headroom {

/// A crude and quick run through blocks, with no contention and no messages inside collectives. Its times are never
/// shown: they only tell which blocks are alike, and how long a run remembers its past.
class Sketch {
public:
    /// It runs on these at once: a machine where only compute takes time, only latency, only bytes, and all three.
    static constexpr std::size_t kMachines = 4;
    using Ends = std::array<double, kMachines>;
    /// What a block holds: compute, unmodelled time and polls; then the number and the bytes of its messages, by the
    /// distance between their ranks, and of each kind of collective.
    static constexpr std::size_t kDistances = 4;
    using Amounts = std::array<double, 3 + 2 * (kDistances + kCollectiveKinds.size())>;

    /// All lanes start at 0. `speeds` may be null.
    Sketch(const Blocks& blocks, const AppliedEdits* speeds);

    /// Goes on with a block. Gives nothing if it might deadlock even where every send is eager.
    std::optional<Amounts> run(std::size_t block);

    const std::vector<Ends>& laneEnds() const { return laneEnds_; }
    const Ends& end() const { return end_; }
    /// By how much that lies after the mean of the ranks' ends.
    Ends skew() const;
    /// The blocks so far cannot deadlock on a machine with this eager limit or more.
    double safeEagerLimit() const { return safeEagerLimit_; }

private:
    /// From `end_` as it was before the block.
    using Times = float __attribute__((vector_size(kMachines * sizeof(float))));
    /// Numbers the block's operations.
    using Index = std::uint32_t;
    static constexpr Index kNone = std::numeric_limits<Index>::max();

    struct Node {
        Times time{};
        float amount = 0;
        LaneId lane = 0;
        /// The other end of a message, a Post's Receive, or a collective's number in the workload.
        Index partner = kNone;
        Index firstEdge = kNone;
        std::uint32_t pending = 0;
        OperationKind kind{};
        SendMode mode{};
        bool hasStarted = false;
        /// Its partner has come: the Receive is posted, or the Send has started.
        bool isMatched = false;
        bool hasFinished = false;
        bool hasStartEdges = false;
    };
    struct Edge {
        Index later = 0;
        Index next = kNone;
        bool afterStart = false;
    };
    struct LaneClocks {
        Times cpu{};
        Times outgoing{};
        Times incoming{};
        Times end{};
    };

    static Times latest(Times one, Times other) { return one > other ? one : other; }

    Index indexOf(OperationId id) const;
    Amounts addNodes();
    void addEdges(std::size_t block);
    void start(Index index);
    void post(Index receive);
    void receive(Index index);
    void join(const Collective& collective);
    void finish(Index index);
    void release(const Node& node, bool afterStart);
    bool unblockSmallestSend();

    const Blocks& blocks_;
    const Workload& workload_;
    const AppliedEdits* speeds_;
    Times perCompute_{};
    Times perMessage_{};
    Times perByte_{};
    std::vector<Ends> laneEnds_;
    Ends end_{};
    double safeEagerLimit_ = 0;

    std::span<const LanePlace> from_;
    std::span<const LanePlace> to_;
    std::vector<Index> firstIndices_;
    std::vector<Node> nodes_;
    /// When each Receive's message is there. It may be known before the Receive starts.
    std::vector<Times> deliveries_;
    std::vector<Edge> edges_;
    std::vector<LaneClocks> clocks_;
    std::vector<Index> ready_;
    std::vector<Index> blockedSends_;
    /// How many members have come, at the index of a collective's first.
    std::vector<std::uint32_t> arrivals_;
    std::size_t finished_ = 0;
};

} // namespace headroom
