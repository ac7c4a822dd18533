#include "engine/simulation/folding/call_run.h"

#include "engine/simulation/folding/call_network.h"

namespace headroom {
namespace {

template <typename Trail>
CallRunner runnerOn(const CallContext& context) {
    return [network = std::make_shared<CallNetwork<Trail>>(context)](auto&&... call) {
        return network->runAlone(call...);
    };
}

/// Lets each member come to a call once it has left those that it waits for.
class CallSequence {
    using Arrival = ArrivalRules::Arrival;

public:
    CallSequence(const CallContext& context, const ArrivalRules& rules, const Job& job)
        : folded_(*context.plan.foldedCalls), rules_(rules), job_(job), members_(folded_.shapes.front().members()),
          network_(context), calls_(folded_.calls.size()), timed_(calls_.size()) {}

    std::vector<PlacedCall> run() && {
        for (std::uint32_t call = 0; call < calls_.size(); ++call)
            for (std::uint32_t member = members_; member-- > 0;)
                arriveIfReady(call, member, ArrivalRules::kStart);
        network_.run([this](auto slot, auto member, Arrival exit) { leave(slot, member, exit); }, folded_.messageCount,
                     job_);
        const auto isTimed = [](const PlacedCall& call) { return call.result != nullptr; };
        return std::ranges::all_of(timed_, isTimed) ? std::move(timed_) : std::vector<PlacedCall>();
    }

private:
    static constexpr Arrival kNotYet{-1};

    struct Call {
        std::optional<std::uint32_t> slot;
        std::uint32_t left = 0;
        /// By member, from the start of the run.
        std::vector<Arrival> exits;
    };

    /// The member has just left the call `earlier`.
    void arriveIfReady(std::uint32_t index, std::uint32_t member, std::uint32_t earlier) {
        double since = 0;
        bool waitedForIt = false;
        for (const ArrivalRules::Term& term : rules_.termsOf(index, member)) {
            waitedForIt |= term.call == earlier;
            if (term.call == ArrivalRules::kStart)
                continue;
            const std::vector<Arrival>& exits = calls_[term.call].exits;
            if (exits.empty() || exits[member].at == kNotYet.at)
                return;
            since = std::max(since, exits[member].at);
        }
        if (!waitedForIt)
            return;
        Call& call = calls_[index];
        if (call.exits.empty()) {
            call = {network_.begin(index, folded_.calls[index].shape, 1, index, job_), 0,
                    std::vector(members_, kNotYet)};
            if (call.slot)
                callInSlot_[*call.slot] = index;
        }
        const auto exitOf = [&](std::uint32_t before) { return calls_[before].exits[member]; };
        if (call.slot)
            network_.arrive(*call.slot, member, rules_.arrivalOf(index, member, exitOf), since);
    }

    void leave(std::uint32_t slot, std::uint32_t member, Arrival exit) {
        const std::uint32_t index = callInSlot_[slot];
        calls_[index].exits[member] = exit;
        if (++calls_[index].left == members_)
            timed_[index] = network_.end(slot);
        for (const std::uint32_t follower : rules_.followersOf(index))
            arriveIfReady(follower, member, index);
    }

    const FoldedCalls& folded_;
    const ArrivalRules& rules_;
    const Job& job_;
    std::uint32_t members_;
    CallNetwork<NoObserver<1>> network_;
    std::vector<Call> calls_;
    std::map<std::uint32_t, std::uint32_t> callInSlot_;
    std::vector<PlacedCall> timed_;
};

} // namespace

CallRunner openNetwork(const CallContext& context) {
    return context.tracesPaths ? runnerOn<CostTrail>(context) : runnerOn<NoObserver<1>>(context);
}

std::vector<PlacedCall> runAllCalls(CallContext context, const ArrivalRules& rules, const Job& job) {
    context.tracesPaths = false;
    return CallSequence(context, rules, job).run();
}

} // namespace headroom
