#pragma once

#include "engine/simulation/algorithm_chooser.h"
#include "engine/simulation/simulator.h"

namespace headroom {

/// One collective by itself, as a workload for the simulator.
class SingleCall {
public:
    struct Shape {
        CollectiveKind kind = CollectiveKind::Reduce;
        CallForm form = CallForm::Plain;
        std::uint32_t root = 0;
        Bytes size = 0;
        bool commutes = true;
        /// One for each member.
        std::vector<Duration> arrivals;
        /// Empty where the machine places them.
        std::vector<std::uint32_t> nodes;
    };

    /// Clairvoyant plans for `foreseen`, or with none for the true arrivals.
    SingleCall(const Shape& shape, const Machine& machine, std::span<const Duration> foreseen = {});

    const std::shared_ptr<const Workload>& workload() const { return workload_; }
    const Machine& machine() const { return machine_; }

    struct Schedule {
        std::string_view method;
        /// "pipeline, 16 segments"
        std::string description;
        std::uint64_t segments = 1;
        std::uint64_t mostMessages = 0;
        /// It has one of so many steps.
        std::uint32_t sampling = 1;
        std::vector<Transfer> transfers;
    };
    /// These throw a UsageError where the call does not meet the algorithm's needs. The first has no transfers.
    Schedule outline(const AlgorithmChoice& choice) const { return scheduleOf(choice, false); }
    Schedule schedule(const AlgorithmChoice& choice) const { return scheduleOf(choice, true); }
    ScheduleSize sizeOf(const AlgorithmChoice& choice) const;
    Run run(const AlgorithmChoice& choice, Detail detail, const Job& job, bool recordsTape = false) const;

private:
    Schedule scheduleOf(const AlgorithmChoice& choice, bool generates) const;

    std::shared_ptr<const Workload> workload_;
    Machine machine_;
    std::vector<TimeRange> expected_;
};

/// What a study holds that has a bench and no trace.
Workload benchWorkload();

} // namespace headroom
