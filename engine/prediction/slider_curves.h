#pragma once

#include "engine/prediction/known_sliders.h"
#include "engine/prediction/previewer.h"

namespace headroom {

/// An explorer's newest exact run.
struct AnchorRun {
    Edits edits;
    std::shared_ptr<const Plan> plan;
    Prediction prediction;
    /// Absent after a deadlock.
    std::optional<Previewer> previewer;
    /// Of a plan with samples, whose timeline takes a full run. It is set later, while answers are told.
    mutable std::shared_ptr<const Timeline> lateTimeline;
};

/// Keeps the curves of an explorer's sliders. For one thread.
class SliderCurves {
public:
    /// Refers to both, and gives `sliders` the exact times that it finds.
    SliderCurves(const Study& study, KnownSliders& sliders, unsigned threads)
        : study_(study), sliders_(sliders), threads_(threads) {}

    /// The exact ones that still hold, and rough ones for the rest.
    std::vector<Curve> sketch(const AnchorRun& anchor, const Job& job);
    /// Simulates those that `sketch` left rough, and sends all after each. Then it simulates where they bend.
    void settle(const AnchorRun& anchor, const std::function<void(const std::vector<Curve>&)>& send, const Job& job);

private:
    /// An exact curve holds for as long as only its own parameter moves.
    struct Known {
        Curve curve;
        Machine machine;
        Edits edits;
        /// Of the tape that was recorded on `machine`.
        TapeCorrection correction;
        /// Whether times between its points have been simulated too.
        bool isRefined = false;
    };

    bool holds(ParameterId parameter, const AnchorRun& anchor) const;
    Curve replayed(const AnchorRun& anchor, ParameterId parameter, const Job& job) const;
    void refine(Known& known, const Plan& plan, const Job& job);
    std::vector<Curve> shown() const;

    const Study& study_;
    KnownSliders& sliders_;
    unsigned threads_;
    std::map<ParameterId, Known> known_;
    std::map<ParameterId, Curve> shown_;
};

} // namespace headroom
