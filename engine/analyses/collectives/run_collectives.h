#pragma once

#include "engine/analyses/collectives/bench_setup.h"
#include "engine/output/findings.h"
#include "engine/prediction/study.h"

namespace headroom {

/// A rank's mean over the whole run.
struct CollectiveTime {
    /// For a member that has not got there yet.
    Duration waiting{};
    Duration transfer{};

    Duration total() const { return waiting + transfer; }
};

/// What is shown of collectives that run on GPUs.
struct GpuCallFacts {
    /// "0–7", and the trace's name for that group, if any.
    std::string gpus;
    std::string group;
    Rank count = 0;
    bool areSends = false;
    /// Of the whole vector, as nccl-tests count it. 0 where that is unknown.
    Bytes from = 0;
    Bytes to = 0;
    /// What a mean rank's link carries over the run.
    double busBytes = 0;
};

/// The calls of one function on one communicator whose sizes lie within one power of two.
struct CollectiveGroup {
    /// Every part of it is given.
    CallSelection selection;
    std::size_t calls = 0;
    CollectiveTime baseline;
    CollectiveTime predicted;
    /// On the predicted critical path.
    Duration critical{};
    /// From the first arrival to the last, in the predicted run's mean call.
    Duration spread{};
    /// As AlgorithmChooser describes them, for the costliest call.
    std::string baselineAlgorithm;
    std::string algorithm;
    /// The choice of the edit that applies to that call.
    AlgorithmChoice choice;
    /// In Workload::collectives, and past their end in the played calls.
    std::uint32_t costliest = 0;
    std::optional<GpuCallFacts> onGpus;

    /// "iallreduce", "send"
    std::string function() const;
    /// "allreduce of 8 B on 4 ranks", "allgather of 1 MiB on GPUs 0–7"
    std::string title() const;
    /// In bytes per ns, for calls on GPUs whose size is known.
    std::optional<double> busBandwidthOf(CollectiveTime time) const;
};

/// Of MPI, or on GPUs.
bool hasCollectives(const Workload& workload);
/// Numbered as CollectiveGroup::costliest is.
std::vector<std::uint32_t> callsOfKind(const Workload& workload, CollectiveKind kind);

/// From the costliest in the baseline, so that their order holds still under a what-if. Both runs must have a timeline.
std::vector<CollectiveGroup> groupCollectives(const Study& study, const Scenario& scenario, const Timeline& predicted,
                                              const Job& job = {});

/// `setup` with the kind, ranks, size, root and arrivals of one call: as recorded, where there is a recording.
BenchSetup benchOfCall(const Study& study, std::uint32_t collective, BenchSetup setup = {});

Table collectivesTable(std::span<const CollectiveGroup> groups);

} // namespace headroom
