#include "engine/prediction/slider_curves.h"

#include <ranges>

namespace headroom {
namespace {

bool tapeFollows(const AnchorRun& anchor, ParameterId parameter) {
    return anchor.previewer && describe(parameter).effect != Effect::Structure;
}

} // namespace

bool SliderCurves::holds(ParameterId parameter, const AnchorRun& anchor) const {
    if (!known_.contains(parameter))
        return false;
    const Known& known = known_.at(parameter);
    const Machine& machine = anchor.prediction.machine;
    return known.edits == anchor.edits && known.machine.with(parameter, machine[parameter]) == machine &&
           machine[parameter] >= known.curve.points.front().value &&
           machine[parameter] <= known.curve.points.back().value;
}

Curve SliderCurves::replayed(const AnchorRun& anchor, ParameterId parameter, const Job& job) const {
    std::vector<Machine> machines;
    for (const double value : curveValues(study_, anchor.prediction.machine, parameter))
        machines.push_back(anchor.prediction.machine.with(parameter, value));
    const auto times = anchor.previewer->tape().replay(machines, job, threads_);
    // A tape errs about as much along this parameter as the last one did, if it is anchored at the same value.
    const auto known = known_.find(parameter);
    const bool isAlike =
        known != known_.end() && known->second.machine[parameter] == anchor.prediction.machine[parameter];
    Curve curve{parameter};
    for (std::size_t index = 0; index < machines.size(); ++index) {
        const double factor = isAlike ? known->second.correction.factorAt(machines[index]) : 1;
        curve.points.push_back({machines[index][parameter], study_.speedupOf(times[index] * factor)});
    }
    return curve;
}

std::vector<Curve> SliderCurves::shown() const {
    const auto curves = std::views::values(shown_);
    return {curves.begin(), curves.end()};
}

std::vector<Curve> SliderCurves::sketch(const AnchorRun& anchor, const Job& job) {
    shown_.clear();
    for (const ParameterId parameter : actingParameters(study_, anchor.prediction.machine, anchor.edits)) {
        const bool isExact = holds(parameter, anchor);
        if (!isExact && tapeFollows(anchor, parameter))
            shown_[parameter] = replayed(anchor, parameter, job);
        else if (known_.contains(parameter))
            shown_[parameter] = known_.at(parameter).curve;
        else
            continue;
        shown_[parameter].isRough = !isExact;
    }
    return shown();
}

void SliderCurves::settle(const AnchorRun& anchor, const std::function<void(const std::vector<Curve>&)>& send,
                          const Job& job) {
    const Machine& machine = anchor.prediction.machine;
    const std::vector<ParameterId> acting = actingParameters(study_, machine, anchor.edits);
    for (const ParameterId parameter : acting) {
        if (holds(parameter, anchor))
            continue;
        shown_[parameter] = exactCurve(study_, *anchor.plan, machine, parameter, job, threads_);
        Known known{shown_[parameter], machine, anchor.edits};
        if (tapeFollows(anchor, parameter)) {
            const SliderTimes times(known.curve, study_.baselineRun().time);
            sliders_.add(times, machine, anchor.edits);
            known.correction = anchor.previewer->correctionAlong(times, job);
        }
        known_[parameter] = std::move(known);
        send(shown());
    }
    for (const ParameterId parameter : acting)
        if (Known& known = known_.at(parameter); tapeFollows(anchor, parameter) && !known.isRefined)
            refine(known, *anchor.plan, job);
}

void SliderCurves::refine(Known& known, const Plan& plan, const Job& job) {
    // With those that drags have added.
    SliderTimes times = *sliders_.add({known.curve, study_.baselineRun().time}, known.machine, known.edits);
    times.refine(plan, known.machine, job);
    sliders_.add(times, known.machine, known.edits);
    known.isRefined = true;
}

} // namespace headroom
