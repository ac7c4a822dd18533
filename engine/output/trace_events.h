#pragma once

#include "engine/simulation/timeline.h"
#include "engine/support/job.h"

#include <iosfwd>

namespace headroom {

/// Writes a run in the Trace Event format, which Perfetto opens: a process per rank, and a flow per message.
void writeTraceEvents(std::ostream& out, const Workload& workload, const Timeline& timeline, const Job& job = {});

} // namespace headroom
