#pragma once

#include "engine/support/job.h"
#include "engine/workload/workload.h"

namespace headroom {

/// The part of `wanted` that was recorded, or else the default window. Absent for a schedule.
std::optional<TimeRange> chooseWindow(const Workload& whole, std::optional<TimeRange> wanted);

/// Sets the default window to `run`, but starts it at `lastStart` if the last rank takes a notable share of it to
/// start, which would dilute every speedup. `late` says what such a rank does, as in "are still in MPI_Init".
void setDefaultWindow(Workload& workload, TimeRange run, Duration lastStart, std::string_view late);

/// With its ranks, names and scopes: what any part of it starts from.
Workload withoutOperations(const Workload& whole);

/// The part of a recording that lies in `window`, with its times counted from the window's start. Messages and
/// collectives that the edge cuts keep their recorded time, and are counted in the report.
Workload cutToWindow(const Workload& whole, TimeRange window, const Job& job = {});
/// The same, for a window that counts as the workload's recorded times do. They differ where it is trimmed.
Workload cutToOwnTime(const Workload& whole, TimeRange window, const Job& job = {});

/// "1.54832s:1.55248s", as --window takes it, with the digits that its length needs.
std::string describeWindow(TimeRange window);

} // namespace headroom
