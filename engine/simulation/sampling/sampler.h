#pragma once

#include "engine/simulation/sampling/sketch.h"
#include "engine/simulation/sampling/survey.h"

namespace headroom {

/// In tasks. Tests scale them down together.
struct SamplingSizes {
    /// A shorter run is simulated in full.
    double longRun = 3e6;
    double block = 8192;
    /// Of all windows of the first sample, where the run's iterations are small enough.
    double firstSample = 600'000;
};

/// Blocks whose time is measured, after others that only bring the ranks into their stride. It is the time of a run of
/// both, less that of the warm-up alone.
struct SampleWindow {
    std::size_t warmUp = 0;
    BlockRange measured;

    BlockRange all() const { return {warmUp, measured.end}; }
    BlockRange before() const { return {warmUp, measured.first}; }
};

/// One way to make the whole run's time of its windows' times.
struct SampleWeights {
    /// A window's ranks start in step, and drift apart for longer than any warm-up. Meanwhile the last rank's pace is
    /// slower than in the whole run, and their mean pace quicker. So this share of the growth of their skew is left
    /// out.
    double skewDiscount = 0;
    survey::Estimator estimator;
    /// What too short a warm-up made of the sketch's time, as a share.
    double bias = 0;
    survey::Features probeFeatures;

    /// Each window has two runs: with its warm-up, and that alone.
    double ofRun(std::size_t run) const { return (run % 2 == 0 ? 1 : -1) * estimator.weights()[run / 2]; }
};

/// The windows that stand for a whole run, on any machine.
struct Sample {
    /// In the order of the run, with its start and its end among them.
    std::vector<SampleWindow> windows;
    /// From the one that suits the sketch best. The last has no discount.
    std::vector<SampleWeights> weights;
    /// A window with a far longer warm-up. It has no weight, and tells whether a machine remembers more than the
    /// sketch does.
    SampleWindow probe;
    /// Its length over that of the others.
    double probeLength = 1;
    /// All of the run is much the same, so nothing in it sets the ranks on another course.
    bool isUniform = false;
};

/// Sketches a whole run once, and then draws samples of it.
class Sampler {
public:
    /// `speeds` may be null. Refers to it and to `blocks`.
    Sampler(const Blocks& blocks, const AppliedEdits* speeds, const SamplingSizes& sizes, const Job& job);

    /// The first sample, or one with more and longer windows than `before`. Absent where that would save too little,
    /// or where none can stand for the run.
    std::optional<Sample> draw(const Sample* before, const Job& job) const;

    /// No block deadlocks on a machine with this eager limit or more. Infinite where that is not known.
    double safeEagerLimit() const { return safeEagerLimit_; }
    /// Blocks from all over the run, evenly by their tasks and by their bytes.
    std::vector<BlockRange> spread() const;

private:
    /// How the sketch moves on over some blocks.
    struct Advance {
        Sketch::Ends time{};
        Sketch::Ends skew{};

        Sketch::Ends discounted(double share) const;
    };
    struct Measured {
        Advance advance;
        /// By how much it misjudges when any lane ends, if it is the run's last.
        double lagError = 0;
        bool couples = true;
    };

    survey::Features featuresOf(BlockRange range, const Sketch::Ends& time, std::size_t units) const;
    Advance advanceOver(BlockRange range) const;
    Measured measure(const SampleWindow& window) const;

    struct Weighing {
        SampleWeights weights;
        /// The standard error that the windows' edges give the sketch's time, as a share.
        double noise = 0;
    };
    /// `measured` has the probe last.
    Weighing weigh(const Sample& sample, std::span<const survey::Pick> picks, std::span<const Measured> measured,
                   std::size_t units, double skewDiscount) const;

    enum class Verdict : std::uint8_t { Sound, Noisy, TooFew, TooShort, TooCostly };
    /// In blocks. Sets `sample` if it is sound, or only noisy.
    Verdict tryWith(std::size_t warmUp, std::size_t length, std::size_t count, std::optional<Sample>& sample,
                    const Job& job) const;

    const Blocks& blocks_;
    const AppliedEdits* speeds_;
    SamplingSizes sizes_;
    /// Summed up to each block, and to the end. Empty where the sketch did not finish.
    std::vector<Sketch::Ends> times_;
    std::vector<Sketch::Amounts> amounts_;
    /// Before each block, and none at the end, where only the last rank counts.
    std::vector<Sketch::Ends> skews_;
    std::vector<Sketch::Ends> laneEnds_;
    double safeEagerLimit_ = std::numeric_limits<double>::infinity();
};

} // namespace headroom
