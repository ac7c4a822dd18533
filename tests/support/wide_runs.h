#pragma once

#include "engine/collectives/methods.h"
#include "engine/machine/presets.h"

#include <fmt/format.h>

#include <map>
#include <random>

namespace headroom::test {

/// Steps in which every rank computes, may trade with its two neighbours, and then calls a collective.
struct WideProgram {
    Rank ranks = 0;
    /// With fewer than `ranks`, they are folded.
    Rank kept = ranks;
    std::uint32_t steps = 1;
    CollectiveKind kind = CollectiveKind::Allreduce;
    std::string algorithm{kAutomatic};
    Bytes size = 8;
    Bytes halo = 0;
    Duration compute{};
    /// The most that a rank adds to it, at random.
    Duration imbalance{};
    /// The calls are on a stream, and follow each other where the compute is short.
    bool isOnGpus = false;
    /// If set, the calls are those of rows of so many ranks, of the columns and of all, in turn.
    Rank row = 0;

    std::string text() const {
        return fmt::format("{} × {} {} of {} B on {} ({}) {}, halo {} B, compute {:.0f} + {:.0f} ns, rows of {}", steps,
                           algorithm, nameOf(kind), size, ranks, kept, isOnGpus ? "GPUs" : "ranks", halo,
                           compute.count(), imbalance.count(), row);
    }

    std::uint32_t groupOf(Rank rank, std::uint32_t step) const {
        if (row == 0 || step % 3 == 2)
            return 0;
        return step % 3 == 0 ? 1 + rank / row : ranks + rank % row;
    }

    std::shared_ptr<const Workload> build(std::uint64_t seed = 1) const {
        using enum OperationKind;
        std::mt19937_64 random(seed);
        const auto made = std::make_shared<Workload>(Workload{.source = "wide", .ranks = kept});
        made->unfoldedRanks = kept < ranks ? ranks : 0;
        std::map<std::pair<std::uint32_t, std::uint32_t>, OperationId> calls;
        made->mpi.algorithms = {{.choice = {algorithm}}};
        const auto add = [&](const Operation& operation, std::span<const OperationId> earlier) {
            const auto id = static_cast<OperationId>(made->operations.size());
            made->operations.push_back(operation);
            for (const OperationId before : earlier)
                made->afterFinish.push_back({before, id});
            return id;
        };
        for (Rank rank = 0; rank < kept; ++rank) {
            const auto lane = static_cast<LaneId>(made->lanes.size());
            made->lanes.push_back({rank});
            if (isOnGpus)
                made->lanes.push_back({rank, 1, made->names.intern("stream")});
            std::vector<OperationId> own;
            std::vector<OperationId> called;
            for (std::uint32_t step = 0; step < steps; ++step) {
                const Duration work = compute + imbalance * (static_cast<double>(random() % 1000) / 1000);
                const std::array computed{add({.amount = work.count(), .lane = lane}, isOnGpus ? own : called)};
                own = {computed[0]};
                for (const auto& [end, places] :
                     {std::pair{Send, 1U}, {Send, ranks - 1}, {Receive, 1}, {Receive, ranks - 1}})
                    if (halo > 0)
                        own.push_back(add({.amount = static_cast<double>(halo),
                                           .lane = lane,
                                           .peer = (rank + places) % ranks,
                                           .tag = static_cast<Tag>(step),
                                           .kind = end},
                                          computed));
                called.insert(called.end(), own.begin(), own.end());
                if (isOnGpus)
                    called = {add({.lane = lane + 1, .kind = Arrival}, called)};
                const std::uint32_t group = groupOf(rank, step);
                const auto [call, isNew] = calls.try_emplace({step, group}, calls.size());
                if (isNew)
                    made->collectives.push_back({kind, group});
                called = {add({.amount = kind == CollectiveKind::Barrier ? 0 : static_cast<double>(size),
                               .lane = isOnGpus ? lane + 1 : lane,
                               .partner = call->second,
                               .kind = Collective},
                              called)};
                made->collectives[call->second].members.push_back(called[0]);
            }
        }
        return made;
    }
};

template <typename Choices>
auto oneOf(std::mt19937_64& random, const Choices& choices) {
    return *(std::begin(choices) + static_cast<std::ptrdiff_t>(random() % std::size(choices)));
}

/// From 1 to `most`, evenly in its logarithm.
inline double anyUpTo(std::mt19937_64& random, double most) {
    return std::floor(std::pow(most, static_cast<double>(random() % 1001) / 1000));
}

/// A kind that all must come to, with any of its algorithms and any size.
inline WideProgram randomCall(std::mt19937_64& random, Rank ranks, bool hasStepForEach) {
    using enum CollectiveKind;
    for (;;) {
        WideProgram program{ranks};
        program.kind =
            oneOf(random, std::array{Allreduce, Allreduce, Allreduce, Barrier, Allgather, Alltoall, ReduceScatter});
        const Method method = oneOf(random, methodsOf(program.kind));
        program.algorithm = method.name;
        program.size = static_cast<Bytes>(anyUpTo(random, hasBlocks(program.kind) ? 1e6 : 1e9));
        if (method.name != kClairvoyant && method.hasStepForEach(std::max(ranks, 32U)) == hasStepForEach)
            return program;
    }
}

/// Any network that is built in, on any topology, with any placement and protocol. `text` is told the settings.
inline Machine randomCluster(std::mt19937_64& random, std::string& text) {
    MachineChanges changes;
    while (changes.settings.empty() || (changes.find(ParameterId::NetworkGroups) && changes.preset != "gpu-rails")) {
        const Preset preset = oneOf(random, presets());
        changes = preset.changes;
        text = changes.preset = preset.name;
    }
    const auto maybe = [&](unsigned oneIn, std::initializer_list<const char*> settings) {
        if (random() % oneIn != 0)
            return;
        const char* setting = oneOf(random, settings);
        changes.read(setting);
        text += fmt::format(" {}", setting);
    };
    maybe(2, {"node.ranks=2", "node.ranks=4", "node.ranks=6", "node.ranks=8", "node.ranks=32"});
    maybe(2, {"network.topology=fat-tree", "network.topology=dragonfly", "network.topology=torus",
              "network.topology=rail"});
    maybe(3, {"network.taper=2", "network.taper=4"});
    maybe(4, {"node.nics=2"});
    maybe(5, {"node.placement=cyclic", "node.placement=random"});
    maybe(5, {"network.progress=in-calls"});
    maybe(8, {"network.send_buffer=8KiB", "network.delay=1us", "network.tail=300ns"});
    maybe(8, {"collective.library=nccl"});
    return changes.applyTo({});
}

} // namespace headroom::test
