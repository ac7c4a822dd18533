#pragma once

#include "engine/simulation/costs.h"
#include "engine/support/job.h"
#include "engine/support/parallel.h"
#include "engine/workload/workload.h"

#include <span>
#include <vector>

namespace headroom {

/// Counts the steps of a tape.
using StepId = std::uint32_t;

/// A run's arithmetic, with its matching and the order at every resource frozen. Replayed for the machine that it
/// was recorded on, its anchor, it gives the simulator's time exactly; for a machine nearby, a close one.
class Tape {
public:
    /// slot[result] = max(slot[first] + cost[firstCost], slot[second] + cost[secondCost])
    struct Step {
        std::uint32_t first = 0;
        std::uint32_t second = 0;
        std::uint32_t result = 0;
        /// Count from the block's first cost.
        std::uint16_t firstCost = 0;
        std::uint16_t secondCost = 0;
    };
    /// Steps come in blocks, each with the few costs that it uses, priced once.
    static constexpr StepId kBlockSteps = 2048;
    struct Block {
        std::size_t firstCost = 0;
        std::size_t costCount = 0;
    };
    struct Program {
        LargeVector<Step> steps;
        std::vector<Block> blocks;
        std::vector<Cost> costs;
        /// Slot 0 holds the time 0. The last step gives the end of the run.
        std::uint32_t slotCount = 1;
        /// Those of the plan, which are placed again for each machine.
        std::shared_ptr<const LoopPlan> loops;
        std::vector<CostClass> classes;
    };

    /// One use of a CPU: the step that gives its start, and that start at the anchor.
    struct Use {
        Duration start{};
        StepId step = 0;
        /// Indexes `Uses::costs`.
        std::uint32_t cost = 0;
    };
    struct Uses {
        /// By LaneId, in order of time. Each lane's last is its end.
        std::vector<std::vector<Use>> lanes;
        LargeVector<Cost> costs;
    };

    /// Machines that one pass over the tape evaluates together.
    static constexpr std::size_t kLanes = 8;

    Tape(const Machine& anchor, Duration time, Program program, Uses uses)
        : anchor_(anchor), time_(time), program_(std::move(program)), uses_(std::move(uses)) {}

    /// A sample of a long run, and how often it counts. A warm-up counts negatively.
    struct Part {
        std::shared_ptr<const Tape> tape;
        double weight = 1;
    };
    /// The weighted sum of tapes with this anchor, scaled to `time` there. It has no steps and no uses of its own.
    Tape(const Machine& anchor, Duration time, std::vector<Part> parts)
        : anchor_(anchor), time_(time), parts_(std::move(parts)) {}

    const Machine& anchor() const { return anchor_; }
    Duration timeAtAnchor() const { return time_; }
    Prices pricesOn(const Machine& machine) const { return Prices(machine, program_.loops.get(), program_.classes); }
    std::size_t stepCount() const { return program_.steps.size(); }
    /// Empty unless a timeline was recorded too.
    const Uses& uses() const { return uses_; }

    /// The run's time on each machine, over vector lanes and threads. They must have the anchor's structure.
    std::vector<Duration> replay(std::span<const Machine> machines, const Job& job = {},
                                 unsigned threads = availableThreads()) const;
    /// The results of the steps `taps`, which must not fall, and last the run's time.
    std::vector<Duration> replayTapping(const Machine& machine, std::span<const StepId> taps) const;
    /// The same for 1 to kLanes machines in one pass, by machine.
    std::vector<std::vector<Duration>> replayEachTapping(std::span<const Machine> machines,
                                                         std::span<const StepId> taps, const Job& job = {}) const;

private:
    void requireAnchorsStructure(const Machine& machine) const;

    Machine anchor_;
    Duration time_;
    Program program_;
    Uses uses_;
    std::vector<Part> parts_;
};

} // namespace headroom
