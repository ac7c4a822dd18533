#pragma once

#include "engine/simulation/folding/folded_calls.h"

#include <functional>
#include <memory>

namespace headroom {

struct CallContext;
struct Run;

/// Times the folded collectives of one run, and estimates how far that leaves it from the unfolded one.
class FoldTimer {
public:
    /// In nanoseconds.
    struct Stay {
        /// From the last arrival. It can be negative only where ranks are folded.
        double exit = 0;
        double waiting = 0;
        /// The Join at whose arrival the chain of causes for its exit began.
        std::uint32_t origin = 0;
    };
    struct Timing {
        /// By Join.
        std::vector<Stay> stays;
        /// The costs on its critical path, from the last exit back to the last arrival, and on from there.
        std::vector<Cost> path;
        std::vector<Cost> earlierPath;
    };

    /// Where ranks meet only in these calls, it times them all now. Refers to what it is given.
    FoldTimer(const CallContext& context, const Job& job);
    ~FoldTimer();
    FoldTimer(const FoldTimer&) = delete;
    FoldTimer& operator=(const FoldTimer&) = delete;

    /// Whether it has timed them all, which leaves out no message that they meet.
    bool isAhead() const;
    /// `arrivals` are by Join, in nanoseconds.
    Timing time(std::uint32_t call, std::span<const double> arrivals);
    /// Gives a run that has finished the calls' traffic, the ends of folded ranks and its folding error.
    void complete(Run& run) const;
    /// Mends the time split and the critical path of a run in which each folded rank had the times of its last copy,
    /// or whose calls overlapped. `rerun` runs the plan with this timer, which then gives the times of other copies.
    void summarise(Run& run, const std::function<Run()>& rerun);

private:
    class Times;

    std::unique_ptr<Times> times_;
};

} // namespace headroom
