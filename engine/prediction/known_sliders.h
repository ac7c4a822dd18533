#pragma once

#include "engine/prediction/slider_times.h"

#include <mutex>

namespace headroom {

/// The exact times along each slider, which hold for as long as nothing else changes. Threads can share it.
class KnownSliders {
public:
    /// Null where none are known that hold for `machine`.
    std::shared_ptr<const SliderTimes> find(ParameterId parameter, const Machine& machine, const Edits& edits) const;
    /// They join the earlier ones, or replace those that do not hold for `machine`. Gives all that are then known.
    std::shared_ptr<const SliderTimes> add(SliderTimes times, const Machine& machine, const Edits& edits);

private:
    struct Entry {
        Machine machine;
        Edits edits;
        std::shared_ptr<const SliderTimes> times;
    };

    std::shared_ptr<const SliderTimes> held(ParameterId parameter, const Machine& machine, const Edits& edits) const;

    mutable std::mutex mutex_;
    std::map<ParameterId, Entry> entries_;
};

/// The one parameter in which the machines differ, if that is all.
std::optional<ParameterId> sliderBetween(const Machine& one, const Machine& other);

} // namespace headroom
