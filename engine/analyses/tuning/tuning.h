#pragma once

#include "engine/collectives/mpi_library.h"
#include "engine/output/findings.h"
#include "engine/prediction/study.h"
#include "engine/prediction/uncertainty.h"
#include "engine/project/project.h"

namespace headroom {

struct TuningOptions {
    /// Absent for the trace's own, or Open MPI where it names none.
    std::optional<MpiLibrary> library;
    /// The user confirms that every reduction's operation commutes. A library's rules do not check that.
    bool commutes = false;
    /// What a rank may spend on eager messages: one from each peer.
    Bytes eagerMemory = Bytes{64} << 20;

    bool operator==(const TuningOptions&) const = default;
};

/// An algorithm for some calls, or with no rule the eager limit.
struct MpiSetting {
    std::optional<AlgorithmEdit> rule;
    /// The library's own number or name for that algorithm.
    std::string libraryName;
    /// The longest eager payload.
    Bytes eagerLimit = 0;

    /// "recursive-doubling", "3.95 KiB"
    std::string before;
    std::uint64_t calls = 0;
    /// What the whole run saves by it, given the other settings but no more than all do together, and that as a share
    /// of the untuned run.
    Duration saving{};
    double gain = 0;

    /// "Eager limit", "allreduce of 16 KiB on 8 ranks"
    std::string subject() const;
    /// "ring, segments of 32 KiB", "32 KiB"
    std::string after() const;
};

struct TuningAdvice {
    MpiLibrary library = MpiLibrary::OpenMpi;
    /// With the library's defaults, and with the settings.
    Duration before{};
    Duration after{};
    /// From the greatest gain.
    std::vector<MpiSetting> settings;
    /// Those that gain less than `leastGain`, which is the model's error and 1% at least.
    std::vector<MpiSetting> tooSmall;
    double leastGain = 0;

    /// Of `after`, and of the speedup.
    PredictionRange range;
    /// What more could be had: with rules for reductions, and with Clairvoyant. Absent where that is nothing.
    std::optional<double> commutingSpeedup;
    std::optional<double> clairvoyantSpeedup;

    /// The current limit, which tells the transport.
    Bytes eagerLimit = 0;
    bool isFromProfile = false;
    /// What the advice was made for: "8 ranks, 4 on a node".
    std::string placement;
    /// The scenario that was tuned, with the settings.
    Scenario scenario;
    std::vector<std::string> warnings;
    /// Why nothing was searched. Mostly empty.
    std::string obstacle;

    double speedup() const { return after > Duration::zero() ? before / after : 1; }
    std::string summary() const;
};

/// Searches the library's settings for the scenario's machine. Throws an InputError if the workload has no MPI calls.
TuningAdvice tuneMpi(const Study& study, const Scenario& scenario, const TuningOptions& options, const Job& job = {});

/// Its tables are the settings, and those that gain too little.
Findings findingsOf(const TuningAdvice& advice);

/// Throws Inconsistent.
TuningOptions savedTuning(const Project& project);
void saveTuning(Project& project, const TuningOptions& options);

} // namespace headroom
