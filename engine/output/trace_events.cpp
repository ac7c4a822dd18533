#include "engine/output/trace_events.h"

#include "engine/import/foreign_files.h"
#include "engine/support/loop_progress.h"
#include "engine/workload/folded_ranks.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <ostream>

namespace headroom {
namespace {

using Json = nlohmann::ordered_json;

double microseconds(Duration time) {
    return time.count() / 1000;
}

/// Writes one event at a time, so that memory does not grow with the run.
class EventWriter {
public:
    EventWriter(std::ostream& out, const Workload& workload) : out_(out), workload_(workload) {}

    void nameLane(LaneId id) {
        const auto [ownRank, thread, stream] = workload_.lanes[id];
        const Rank rank = workload_.numberOf(ownRank);
        if (thread == 0) {
            write(id, {{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", nameOfCopies(workload_, ownRank)}}}});
            write(id, {{"ph", "M"}, {"name", "process_sort_index"}, {"args", {{"sort_index", rank}}}});
        }
        const std::string name =
            stream != kNoName ? std::string(workload_.names[stream]) : fmt::format("thread {}", thread);
        write(id, {{"ph", "M"}, {"name", "thread_name"}, {"args", {{"name", name}}}});
    }

    void slice(LaneId lane, const Segment& segment) {
        const Operation& operation = workload_.operations[segment.operation];
        const bool waits = segment.activity == Activity::Waiting || segment.activity == Activity::CollectiveWaiting;
        Json details{{"critical", segment.critical}};
        if (operation.kind == OperationKind::Send || operation.kind == OperationKind::Receive ||
            operation.kind == OperationKind::Collective)
            details["bytes"] = operation.bytes();
        if ((operation.kind == OperationKind::Send || operation.kind == OperationKind::Receive) &&
            operation.peer != kAnyRank)
            details["peer"] = operation.peer;
        if (operation.hasDeviceWork() && workload_.deviceWork[operation.partner].bytes > 0)
            details["bytes"] = workload_.deviceWork[operation.partner].bytes;
        write(lane, {{"ph", "X"},
                     {"name", fmt::format("{}{}", workload_.nameOf(segment.operation), waits ? " (waiting)" : "")},
                     {"cat", nameOf(segment.activity)},
                     {"ts", microseconds(segment.time.from)},
                     {"dur", microseconds(segment.time.length())},
                     {"args", std::move(details)}});
    }

    void flow(const Flight& flight) {
        Json end{{"ph", "s"}, {"name", "message"}, {"cat", "message"}, {"id", flight.send}};
        end["ts"] = microseconds(flight.time.from);
        write(workload_.operations[flight.send].lane, end);
        // A flow ends in the slice that encloses its time, so that time must lie just inside the receive.
        end.update({{"ph", "f"}, {"bp", "e"}});
        end["ts"] = microseconds(std::max(flight.time.from, flight.time.to - Duration(1)));
        write(workload_.operations[flight.receive].lane, end);
    }

private:
    void write(LaneId lane, Json event) {
        event["pid"] = workload_.lanes[lane].rank;
        event["tid"] = lane + workload_.ranks;
        out_ << std::exchange(separator_, ",\n") << event.dump(-1, ' ', false, Json::error_handler_t::replace);
    }

    std::ostream& out_;
    const Workload& workload_;
    const char* separator_ = "\n";
};

} // namespace

void writeTraceEvents(std::ostream& out, const Workload& workload, const Timeline& timeline, const Job& job) {
    EventWriter writer(out, workload);
    LoopProgress progress(job, "Writing", itemsIn(timeline.lanes) + itemsIn(timeline.flights));
    out << kOwnTimeline;
    for (LaneId lane = 0; lane < timeline.lanes.size(); ++lane) {
        writer.nameLane(lane);
        for (const Segment& segment : timeline.lanes[lane]) {
            progress.step();
            writer.slice(lane, segment);
        }
        for (const Flight& flight : timeline.flights[lane]) {
            progress.step();
            writer.flow(flight);
        }
    }
    out << "\n]}\n";
}

} // namespace headroom
