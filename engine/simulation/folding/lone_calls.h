#pragma once

#include "engine/simulation/folding/call_run.h"

#include <deque>

namespace headroom {

/// Times calls that have the network to themselves. One whose arrivals repeat an earlier call's is not run again, and
/// of one with a like step for each member only samples are.
class LoneCalls {
public:
    /// Refers to what it is given.
    LoneCalls(const CallContext& context, const Job& job);

    /// `arrivals` are by member. Where paths are traced, a call that has all of its like steps run still has none.
    std::shared_ptr<const CallResult> time(std::uint32_t call, Arrivals arrivals);
    /// A path of the call, or of a sample of its steps, when all arrive together.
    const std::vector<Cost>& usualPathOf(std::uint32_t call);
    /// Whether any call has not been run in full.
    bool hasSaved() const { return hasSaved_; }
    /// Gives back the memory of its network.
    void rest() { network_ = nullptr; }

private:
    struct Known {
        /// From the first.
        std::vector<ArrivalRules::Arrival> arrivals;
        std::shared_ptr<const CallResult> result;
        /// The exponent that all its times had, if they had one.
        std::optional<int> exponent;
    };

    std::optional<CallResult> sampled(std::uint32_t shape, Arrivals arrivals);
    CallResult runNext(std::uint32_t shape, Arrivals arrivals);
    /// Outside the run, with all arriving together.
    CallResult runAside(std::uint32_t shape, std::uint32_t sampling) const;
    Job partOfJob() const;

    CallContext context_;
    const FoldedCalls& folded_;
    const Job& job_;
    CallRunner network_;
    std::uint32_t timed_ = 0;
    bool hasSaved_ = false;
    /// By shape: its last few results, and that of its samples once they have been run.
    std::vector<std::deque<Known>> known_;
    std::map<std::uint32_t, std::optional<CallResult>> samples_;
    std::map<std::uint32_t, std::vector<Cost>> usualPaths_;
};

} // namespace headroom
