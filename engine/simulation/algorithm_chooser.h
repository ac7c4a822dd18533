#pragma once

#include "engine/collectives/libraries.h"
#include "engine/simulation/collective_rules.h"
#include "engine/simulation/costs.h"

#include <unordered_map>

namespace headroom {

/// The format of a call that stands alone. It runs the very algorithm that it is given, where a program's call would
/// meet its library's fallbacks.
inline constexpr std::string_view kBenchFormat = "bench";

/// The time for one message from start to end, on an idle link.
Duration messageTime(const Prices& prices, double eagerLimit, Link link, Bytes size);

/// Finds each collective's algorithm: that of the last edit that selects it and whose needs it meets, or else the
/// recording's. Refers to what it is given.
class AlgorithmChooser {
public:
    struct Chosen {
        const Method* method = nullptr;
        CollectiveCall call;
        /// The edit that chose it, if one of `edits` did.
        const AlgorithmEdit* edit = nullptr;
        /// The library runs another algorithm than the one that it was told to.
        bool fellBack = false;
        CostClass costs;
        /// Kernels send and combine the data, and wait for no handshake.
        bool runsOnGpus = false;

        /// "pipeline, 16 segments"
        std::string describe() const;
    };

    /// Algorithms are planned for `machine`. `expected` has each operation's time in a run like the one to come.
    /// `rules` replace those of the machine.
    AlgorithmChooser(const Workload& workload, std::span<const AlgorithmEdit> edits, const Machine& machine,
                     std::span<const TimeRange> expected = {}, std::optional<CollectiveRules> rules = {});

    /// Its call is valid until the next is chosen.
    Chosen choose(const Collective& given);

    /// Why an edit did not apply to some call that it selects. Null where there was none so far.
    const std::string* refusalOf(const AlgorithmEdit& edit) const;
    /// Whether it has applied to any call so far.
    bool hasApplied(const AlgorithmEdit& edit) const { return use_[&edit - edits_.data()].hasApplied; }
    /// Whether it has, or would have with the ranks on other nodes.
    bool canApply(const AlgorithmEdit& edit) const { return use_[&edit - edits_.data()].canApply; }

    /// The call before it with the same communicator, kind, root and size. Null for the first.
    const Collective* previousOf(const Collective& collective);

private:
    struct Use {
        bool hasApplied = false;
        bool canApply = false;
        std::string refusal;
    };

    /// Where ranks are folded, each stands for several members.
    const Collective& withAllMembers(const Collective& collective);
    Chosen chooseMethod(const Collective& collective, Bytes size, const MeasuredCall* measured);
    std::optional<Chosen> apply(const AlgorithmChoice& choice, const Collective& collective, Use& use);
    CollectiveCall callOf(const Collective& collective, const AlgorithmChoice& choice,
                          std::span<const std::uint32_t> seats);
    void planSegments(const Method& method, const AlgorithmChoice& choice, CollectiveCall& call) const;
    void foresee(const Collective& collective, const AlgorithmChoice& choice);

    const Workload& workload_;
    std::span<const AlgorithmEdit> edits_;
    std::span<const TimeRange> expected_;
    CollectiveRules rules_;
    Prices prices_;
    double eagerLimit_;
    std::vector<std::uint32_t> nodeOfRank_;
    std::vector<Use> use_;

    Collective unfolded_;
    std::vector<Bytes> sizes_;
    std::vector<std::uint32_t> nodes_;
    std::vector<Duration> arrivals_;
    /// By the first member's operation.
    std::unordered_map<OperationId, const Collective*> previous_;
};

/// By member, with those that folded ranks stand for.
std::vector<Rank> memberRanksOf(const Workload& workload, const Collective& collective);

/// The machine's own, with its placement where one of the edits follows that.
CollectiveRules rulesUnder(std::span<const AlgorithmEdit> edits, const Workload& workload, const Machine& machine);
/// Plans for the costs of the `baseline`, with the library and the placement of the `whatIf`, as a prediction does.
AlgorithmChooser chooserUnder(std::span<const AlgorithmEdit> edits, const Workload& workload, const Machine& baseline,
                              const Machine& whatIf);
/// Whether a schedule depends on when the ranks arrive.
bool needsArrivals(std::span<const AlgorithmEdit> edits);

} // namespace headroom
