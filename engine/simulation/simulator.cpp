#include "engine/simulation/simulator.h"

#include "engine/simulation/cause_tracker.h"
#include "engine/simulation/folding/folded_run.h"
#include "engine/simulation/lowering.h"
#include "engine/simulation/rules.h"
#include "engine/simulation/sampling/sampled_run.h"
#include "engine/simulation/tape_recorder.h"
#include "engine/support/progress.h"

namespace headroom {
namespace {

template <typename Recorder>
Run runInDetail(const Plan& plan, const Machine& machine, const Placement& placement, Detail detail, Recorder& recorder,
                FoldTimer* folds, const Job& job) {
    Matcher matcher(plan);
    if (detail == Detail::Times) {
        NoObserver<0> causes;
        return Rules(plan, machine, placement, matcher, causes, recorder, folds).run(job);
    }
    CauseTracker causes(plan, detail == Detail::Timeline);
    Run run = Rules(plan, machine, placement, matcher, causes, recorder, folds).run(job);
    if (!run.deadlock)
        causes.fill(run, matcher);
    run.reach = plan.reach;
    return run;
}

Run runTasks(const Plan& plan, const Machine& machine, const Placement& placement, RunOptions options, FoldTimer* folds,
             const Job& job) {
    if (!options.recordTape) {
        NoObserver<1> recorder;
        return runInDetail(plan, machine, placement, options.detail, recorder, folds, job);
    }
    double hops = placement.likelyHops();
    if (const FoldedCalls* calls = plan.foldedCalls.get()) {
        // A message of a call that runs among the tasks takes as many steps as so many hops.
        constexpr double kHopsPerMessage = 6;
        const double timed = folds != nullptr ? calls->messageCount : 0;
        hops = hops * (1 - timed / std::max(plan.contents.messageCount, 1.0)) +
               kHopsPerMessage * (calls->messageCount + calls->untimedMessageCount - timed);
    }
    TapeRecorder recorder(plan, options.detail == Detail::Timeline, hops);
    Run run = runInDetail(plan, machine, placement, options.detail, recorder, folds, job);
    if (!run.deadlock)
        run.tape = std::move(recorder).finish(machine, job);
    return run;
}

} // namespace

Run simulate(const Plan& plan, const Machine& machine, RunOptions options, const Job& job) {
    if (plan.samples)
        return plan.samples->simulate(plan, machine, options, job);
    const std::shared_ptr<const Plan> own = replanned(plan, machine, job);
    if (own)
        return simulate(*own, machine, options, job);
    const Placement placement(plan, machine);
    const auto runPlan = [&](const Plan& each, FoldTimer* folds, RunOptions asked) {
        return runTasks(each, machine, placement, asked, folds, job);
    };
    return runFolded({plan, machine, placement, nullptr, options.recordTape}, options, runPlan, job);
}

Run simulateMetered(const Plan& plan, const Machine& machine, const Placement& placement, LinkMeter& meter,
                    const Job& job) {
    if (plan.samples)
        return simulateMetered(*unsampled(plan, job), machine, placement, meter, job);
    const std::shared_ptr<const Plan> own = replanned(plan, machine, job);
    const auto runPlan = [&, unused = meter](const Plan& each, FoldTimer* folds, RunOptions /*options*/) {
        // A folded run that came first has used it.
        if (folds == nullptr)
            meter = unused;
        Matcher matcher(each);
        NoObserver<0> causes;
        NoObserver<1> recorder;
        return Rules(each, machine, placement, matcher, causes, recorder, folds, &meter).run(job);
    };
    Run run = runFolded({own ? *own : plan, machine, placement, &meter}, {}, runPlan, job);
    meter.divide(*placement.topology(), placement.bundles());
    return run;
}

unsigned runsThatFit(const Plan& plan, Detail detail, unsigned threads) {
    const double bytesPerTask = detail == Detail::Times ? 32 : 80;
    return static_cast<unsigned>(
        std::clamp<double>(memoryAllowed() / 2 / (bytesPerTask * (plan.size() + 1)), 1, threads));
}

std::vector<std::optional<Duration>> simulateEach(const Plan& plan, std::span<const Machine> machines, const Job& job,
                                                  unsigned threads) {
    std::vector<std::optional<Duration>> times(machines.size());
    const auto simulateOne = [&](std::size_t index, const Job& own) {
        if (const Run run = simulate(plan, machines[index], {}, own); !run.deadlock)
            times[index] = run.time;
    };
    forEachWithProgress(machines.size(), simulateOne, job, "Simulating", runsThatFit(plan, Detail::Times, threads));
    return times;
}

std::vector<std::optional<Duration>> simulateWhereTheyFit(const Plan& plan, std::span<const Machine> machines,
                                                          const Job& job, unsigned threads) {
    std::vector<Machine> fitting;
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < machines.size(); ++place) {
        if (holdsRun(plan, machines[place])) {
            fitting.push_back(machines[place]);
            places.push_back(place);
        }
    }
    std::vector<std::optional<Duration>> times(machines.size());
    for (auto place = places.begin(); const std::optional<Duration> time : simulateEach(plan, fitting, job, threads))
        times[*place++] = time;
    return times;
}

} // namespace headroom
