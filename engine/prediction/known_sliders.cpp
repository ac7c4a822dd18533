#include "engine/prediction/known_sliders.h"

namespace headroom {

std::shared_ptr<const SliderTimes> KnownSliders::held(ParameterId parameter, const Machine& machine,
                                                      const Edits& edits) const {
    const auto entry = entries_.find(parameter);
    const bool holds = entry != entries_.end() && entry->second.edits == edits &&
                       entry->second.machine.with(parameter, machine[parameter]) == machine;
    return holds ? entry->second.times : nullptr;
}

std::shared_ptr<const SliderTimes> KnownSliders::find(ParameterId parameter, const Machine& machine,
                                                      const Edits& edits) const {
    const std::scoped_lock lock(mutex_);
    return held(parameter, machine, edits);
}

std::shared_ptr<const SliderTimes> KnownSliders::add(SliderTimes times, const Machine& machine, const Edits& edits) {
    const std::scoped_lock lock(mutex_);
    if (const auto earlier = held(times.parameter(), machine, edits))
        times.add(*earlier);
    Entry& entry = entries_[times.parameter()];
    entry = {machine, edits, std::make_shared<const SliderTimes>(std::move(times))};
    return entry.times;
}

std::optional<ParameterId> sliderBetween(const Machine& one, const Machine& other) {
    for (const Parameter& parameter : parameters())
        if (one[parameter.id] != other[parameter.id] && one.with(parameter.id, other[parameter.id]) == other)
            return parameter.id;
    return std::nullopt;
}

} // namespace headroom
