#pragma once

#include "engine/analyses/analysis.h"
#include "engine/output/trace_events.h"
#include "engine/project/outputs.h"

namespace headroom {

inline constexpr Option kTimelineOption =
    Option{"timeline", "T.json", "Write the predicted run for Perfetto"}.writing(kTimelineOutput);

inline void writeTimeline(const Question& question, const Workload& workload, const Timeline& timeline) {
    writeUnsealed(question.settings.text(kTimelineOption.name),
                  [&](std::ostream& out) { writeTraceEvents(out, workload, timeline, question.job); });
}

} // namespace headroom
