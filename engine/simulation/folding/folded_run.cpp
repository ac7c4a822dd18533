#include "engine/simulation/folding/folded_run.h"

#include "engine/simulation/folding/folding_error.h"
#include "engine/simulation/tape.h"

#include <utility>

namespace headroom {
namespace {

Timeline foldedTimeline(const Timeline& whole, const Workload& folded) {
    const auto lanes = static_cast<LaneId>(folded.lanes.size());
    const auto operations = static_cast<OperationId>(folded.operations.size());
    Timeline timeline{whole.end,
                      {whole.lanes.begin(), whole.lanes.begin() + lanes},
                      {whole.flights.begin(), whole.flights.begin() + lanes},
                      {whole.operations.begin(), whole.operations.begin() + operations},
                      whole.criticalPath};
    for (PathStep& step : timeline.criticalPath) {
        step.lane %= lanes;
        step.operation %= operations;
    }
    return timeline;
}

/// A folded rank leaves each call with its last copy. The others leave earlier, and wait as much longer later on. The
/// run's split has that waiting, and this gives each call its share of it.
Run withWaitingOfCopies(Run run, const Workload& workload) {
    if (!run.timeline || workload.unfoldedRanks == 0 || workload.hasStreams())
        return run;
    Duration inCalls{};
    double working = 0;
    for (const std::vector<Segment>& lane : run.timeline->lanes) {
        working += lane.empty() ? 0 : 1;
        for (const Segment& segment : lane)
            inCalls += segment.activity == Activity::Collective ? segment.time.length() : Duration();
    }
    constexpr double kLeastWaitingShare = 1e-9;
    const double share = inCalls.count() > 0 ? 1 - working * run.split[Activity::Collective] / inCalls : 0;
    if (share < kLeastWaitingShare || share > 1 - kLeastWaitingShare)
        return run;
    Timeline timeline = *run.timeline;
    for (std::vector<Segment>& lane : timeline.lanes) {
        for (Segment segment : std::exchange(lane, {})) {
            if (const Duration met = segment.time.from + share * segment.time.length();
                segment.activity == Activity::Collective && met > segment.time.from && met < segment.time.to)
                lane.push_back(
                    {{std::exchange(segment.time.from, met), met}, segment.operation, Activity::CollectiveWaiting});
            lane.push_back(segment);
        }
    }
    run.timeline = std::make_shared<const Timeline>(std::move(timeline));
    return run;
}

class FoldedRuns {
public:
    FoldedRuns(const CallContext& context, RunOptions options, const PlanRunner& runPlan, const Job& job)
        : context_(context), plan_(context.plan), options_(options), runPlan_(runPlan), job_(job) {}

    Run quickest() const {
        auto calls = std::make_unique<FoldTimer>(context_, job_);
        const double mostError = mostFoldingErrorOf(plan_);
        // Among contended ports the least delay can reorder messages, so no estimate bounds what keeping them apart
        // does. That serves only where the workload itself is in doubt.
        std::optional<Run> run;
        if (calls->isAhead() || hasCopies_ || mostError > kMostFoldingError) {
            run = timedBy(*std::exchange(calls, nullptr), options_);
            if (!run->deadlock && run->foldingError <= mostError * run->time)
                return std::move(*run);
        }
        try {
            return hasCopies_ ? withAllTasks() : amongTasks();
        } catch (const InputError&) {
            // It is past the limits, so the range has to tell.
            if (!run)
                run = timedBy(*calls, options_);
            if (run->deadlock)
                throw;
            return std::move(*run);
        }
    }

    Run withAllTasks() const {
        const std::shared_ptr<const Plan> whole = unfolded(plan_, context_.machine, job_);
        Run run = runPlan_(*whole, nullptr, options_);
        if (run.timeline && hasCopies_)
            run.timeline = std::make_shared<const Timeline>(foldedTimeline(*run.timeline, *plan_.workload));
        return run;
    }

private:
    /// About 400 MB of tape.
    static constexpr double kMostTapedMessages = 2e6;
    static constexpr double kTimelineBytesPerMessage = 200;

    /// For so many messages among the tasks.
    void requireRoom(RunOptions options, double messages) const {
        if (options.detail == Detail::Timeline && messages > 0)
            requireMoreMemory(messages * kTimelineBytesPerMessage, plan_.workload->source + ": its timeline");
    }

    Run timedBy(FoldTimer& calls, RunOptions options) const {
        requireRoom(options, plan_.foldedCalls->untimedMessageCount);
        Run run = runPlan_(plan_, &calls, options);
        if (run.deadlock)
            return run;
        calls.complete(run);
        if (options.detail != Detail::Times)
            calls.summarise(run, [&] { return runPlan_(plan_, &calls, {Detail::Summary}); });
        return run;
    }

    Run amongTasks() const {
        const double messages = plan_.foldedCalls->messageCount;
        requireRoom(options_, messages + plan_.foldedCalls->untimedMessageCount);
        const bool tapesApart =
            options_.recordTape && messages > std::max(kMostTapedMessages, plan_.contents.messageCount - messages);
        Run run = runPlan_(plan_, nullptr, {options_.detail, options_.recordTape && !tapesApart});
        if (run.deadlock)
            return withAllTasks();
        if (tapesApart) {
            FoldTimer calls(context_, job_);
            if (const Run apart = timedBy(calls, {.recordTape = true}); apart.tape)
                run.tape = std::make_shared<const Tape>(context_.machine, run.time,
                                                        std::vector<Tape::Part>{{apart.tape, run.time / apart.time}});
        }
        return run;
    }

    const CallContext& context_;
    const Plan& plan_;
    RunOptions options_;
    const PlanRunner& runPlan_;
    const Job& job_;
    bool hasCopies_ = plan_.workload->unfoldedRanks > 0;
};

} // namespace

Run runFolded(const CallContext& context, RunOptions options, const PlanRunner& runPlan, const Job& job) {
    if (!context.plan.foldedCalls)
        return runPlan(context.plan, nullptr, options);
    const FoldedRuns runs(context, options, runPlan, job);
    Run run = options.folds ? runs.quickest() : runs.withAllTasks();
    // A call's times are shifted to its place, which rounds them.
    constexpr double kRounding = 1e-12;
    for (Duration& part : run.split.byActivity)
        part = abs(part) < kRounding * run.time ? Duration() : part;
    return withWaitingOfCopies(std::move(run), *context.plan.workload);
}

} // namespace headroom
