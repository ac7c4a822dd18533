#pragma once

#include "engine/prediction/explorer.h"
#include "engine/prediction/slider_times.h"
#include "engine/prediction/tape_correction.h"

namespace headroom {

/// Previews nearby machines from one run that has a tape and a timeline.
class Previewer {
public:
    explicit Previewer(const Run& anchor);

    /// What the exact times along one slider tell of machines that differ from the anchor in nothing else.
    class Slider {
    public:
        ParameterId parameter() const { return times_.parameter(); }

    private:
        friend Previewer;
        explicit Slider(SliderTimes times) : times_(std::move(times)) {}

        SliderTimes times_;
        /// For a short tape.
        TapeCorrection correction_;
        /// For a long one, which is then not replayed again: the overview's results at some values.
        std::map<double, std::vector<Duration>> overviews_;
    };

    const Tape& tape() const { return *tape_; }
    /// For a slider over `values`. Takes about two replays.
    Slider along(SliderTimes exact, ValueRange values) const;
    /// With more exact times. A long tape needs no replay for that.
    void renew(Slider& slider, SliderTimes exact) const;
    TapeCorrection correctionAlong(const SliderTimes& exact, const Job& job = {}) const;

    /// The machine must have the anchor's structure. The speedup is left for the caller.
    Preview preview(const Machine& machine, const Viewport& viewport, const Slider* slider = nullptr) const;

private:
    /// The uses of CPUs whose times a replay keeps.
    struct Taps {
        struct Tap {
            Tape::Use use;
            Cost cost;
            LaneId lane = 0;
            /// Indexes `steps`.
            std::uint32_t result = 0;
        };
        /// By lane, then time.
        std::vector<Tap> taps;
        std::vector<StepId> steps;
    };

    /// Whether it is too long to replay for each move. That of a run's samples always is.
    bool isLong() const;
    /// A few uses of every lane, and more of those that `coarse` puts in the viewport.
    Taps chooseTaps(const Viewport& viewport, const TimeWarp* coarse) const;
    /// `times` are the taps' results and the run's time, which are stretched to `predicted`.
    Preview warp(const Machine& machine, const Taps& taps, std::span<const Duration> times, Duration predicted) const;

    std::shared_ptr<const Tape> tape_;
    std::shared_ptr<const Timeline> timeline_;
    Taps overview_;
    bool overviewHasAll_ = false;
};

} // namespace headroom
