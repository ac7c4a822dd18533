#pragma once

#include "engine/simulation/run.h"
#include "engine/simulation/sampling/sampler.h"

namespace headroom {

class Machine;

/// What one sample has found of a machine that the next must not forget, as shares of the time.
struct SampleDoubts {
    /// The standard error that a sample of one block would have.
    double scatter = 0;
    /// What the probe took beyond its prediction, or the chain beyond its windows.
    double surprise = 0;
};

/// What the runs of a sample's windows tell of the whole run.
struct RunEstimate {
    /// Its `foldingError` includes `samplingError`.
    Run run;
    /// A bound.
    Duration samplingError{};
    SampleDoubts doubts;
};

/// `runs` are two for each window and for the probe: with its warm-up, and that alone, which may be empty.
/// `chained` are those of simulateChain, or none.
RunEstimate estimateRun(const Sample& sample, const SampleWeights& weights, std::span<const Run> runs,
                        std::span<const Run> chained, const Machine& machine, const SampleDoubts& before);

} // namespace headroom
