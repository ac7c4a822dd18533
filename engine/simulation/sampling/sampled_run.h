#pragma once

#include "engine/simulation/plan.h"
#include "engine/simulation/sampling/chain.h"
#include "engine/simulation/sampling/estimate.h"
#include "engine/simulation/sampling/long_run.h"

#include <deque>
#include <mutex>

namespace headroom {

/// What stands behind the plan of a long run: ever larger samples of it, and last the whole. Each is lowered when a
/// machine first needs it. Threads can share it.
class SampledRun {
public:
    /// An answer is taken from a sample only if its error is bounded by this share of it.
    static constexpr double kMostError = 0.009;

    /// Throws a UsageError for a speed that selects nothing.
    SampledRun(std::shared_ptr<const LongRun> run, Edits edits, Machine recordedOn, double mostFoldingError,
               const Job& job);

    /// Absent where no sample can stand for the run.
    std::optional<PlanContents> contents(const Job& job) const;
    /// `plan` is the one that holds this. A timeline is that of the whole run, and all else is the same as without one.
    Run simulate(const Plan& plan, const Machine& machine, RunOptions options, const Job& job) const;
    /// With all tasks.
    std::shared_ptr<const Plan> whole(const Job& job) const;
    /// The time under `edits`, which have the same speeds, from samples alone. It takes one core, and holds one window.
    /// Absent where none can stand for that run, and where it deadlocks.
    std::optional<Duration> timeUnder(const Edits& edits, const Plan& plan, const Machine& machine,
                                      const Job& job) const;
    const LongRun& run() const { return *run_; }

private:
    /// A sample made ready to run.
    struct Level {
        Sample sample;
        /// Two for each window and for the probe: with its warm-up, and that alone, which may be null.
        std::vector<std::shared_ptr<const Plan>> plans;
        /// Has no plan for a uniform run.
        Chain chain;
    };

    class Lowerer;

    const Sampler& sampler() const { return ownSampler_ ? *ownSampler_ : run_->sampler(); }
    /// Null past the last.
    const Level* level(std::size_t number, const Job& job) const;
    std::optional<Level> lowered(Sample sample, const Job& job) const;
    /// By the first of the sample's weights that is sure, or else by the best. Absent after a deadlock.
    /// `before` is that of the sample before it.
    std::optional<RunEstimate> estimate(const Sample& sample, std::span<const Run> runs, std::span<const Run> chained,
                                        const Machine& machine, const std::optional<RunEstimate>& before) const;
    bool isSure(const RunEstimate& estimate) const;

    std::shared_ptr<const LongRun> run_;
    Edits edits_;
    Machine recordedOn_;
    double mostFoldingError_;
    /// Where the edits have speeds.
    std::optional<AppliedEdits> speeds_;
    std::optional<Sampler> ownSampler_;

    mutable std::timed_mutex levelsMutex_;
    mutable std::deque<std::optional<Level>> levels_;
    mutable std::timed_mutex wholeMutex_;
    mutable std::shared_ptr<const Plan> whole_;
};

/// The plan with all tasks. Null where `plan` has no samples.
std::shared_ptr<const Plan> unsampled(const Plan& plan, const Job& job = {});

} // namespace headroom
