#pragma once

#include "engine/support/job.h"

#include <algorithm>

namespace headroom {

/// Reports how far a loop over many small items has got: at its first item, and then now and again. Refers to the job.
class LoopProgress {
public:
    LoopProgress(const Job& job, std::string_view stage, std::size_t items) : job_(job), stage_(stage), items_(items) {}

    /// Throws Cancelled if the job has been stopped.
    void step() {
        if (done_++ % kItemsPerReport == 0) [[unlikely]]
            job_.report(stage_, static_cast<double>(done_) / static_cast<double>(std::max(items_, done_)));
    }

private:
    static constexpr std::size_t kItemsPerReport = 4096;

    const Job& job_;
    std::string_view stage_;
    std::size_t items_;
    std::size_t done_ = 0;
};

/// The items of all lists, such as the segments of a timeline's lanes.
std::size_t itemsIn(const auto& lists) {
    std::size_t items = 0;
    for (const auto& list : lists)
        items += list.size();
    return items;
}

} // namespace headroom
