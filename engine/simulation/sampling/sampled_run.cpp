#include "engine/simulation/sampling/sampled_run.h"

#include "engine/simulation/placement.h"
#include "engine/simulation/rewriting/rewrite.h"
#include "engine/simulation/rewriting/targets.h"
#include "engine/simulation/sampling/excerpt.h"
#include "engine/simulation/simulator.h"
#include "engine/simulation/tape.h"
#include "engine/workload/trimming.h"

namespace headroom {
namespace {

/// Another thread may hold it for seconds.
std::unique_lock<std::timed_mutex> lockUnlessStopped(std::timed_mutex& mutex, const Job& job) {
    std::unique_lock lock(mutex, std::defer_lock);
    while (!lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(50)))
        job.throwIfStopped();
    return lock;
}

/// Calls `task` for each index, the chain and the probe first, and reports the share that is done.
void forEachPart(std::size_t count, std::string_view stage, const Job& job,
                 const std::function<void(std::size_t)>& task) {
    std::mutex reporting;
    std::size_t done = 0;
    const auto runOne = [&](std::size_t index) {
        task(count - 1 - index);
        const std::scoped_lock lock(reporting);
        job.report(stage, static_cast<double>(++done) / static_cast<double>(count));
    };
    forEachInParallel(count, runOne, isInParallelLoop() ? 1 : availableThreads());
}

void addTo(PlanContents& sum, const PlanContents& part, double weight) {
    for (const auto flag : {&PlanContents::computes, &PlanContents::combines, &PlanContents::polls,
                            &PlanContents::messages, &PlanContents::payloads, &PlanContents::selfSends,
                            &PlanContents::threadsSend, &PlanContents::insideNodes, &PlanContents::betweenNodes})
        sum.*flag = sum.*flag || part.*flag;
    sum.allEagerLimit = std::max(sum.allEagerLimit, part.allEagerLimit);
    sum.nics = std::max(sum.nics, part.nics);
    sum.messageCount += weight * part.messageCount;
    sum.messageBytes += weight * part.messageBytes;
}

/// The ranks that share the work of each balancing.
std::vector<std::vector<bool>> sharersIn(const Workload& workload, const Edits& edits) {
    std::vector<std::vector<bool>> sharers;
    for (const BalanceEdit& edit : edits.balances)
        sharers.push_back(ranksThatRun(workload, selectWork(workload, edit.pattern)));
    return sharers;
}

std::size_t runCountOf(const Sample& sample) {
    return 2 * sample.windows.size() + 2;
}

/// A window would choose smaller chunks than the whole run does.
Machine withChunkOf(const Plan& whole, const Machine& machine) {
    const Placement placement(whole, machine);
    return movesChunks(machine) ? machine.with(ParameterId::NetworkChunk, static_cast<double>(placement.chunk()))
                                : machine;
}

} // namespace

/// Makes the plans of samples' runs under some edits. Threads can share it.
class SampledRun::Lowerer {
public:
    Lowerer(const SampledRun& owner, Edits edits, const Job& job) : owner_(owner), edits_(std::move(edits)) {
        edits_.speeds.clear();
        sharers_ = sharersIn(*owner.run_->workload(), edits_);
        if (!edits_.overlaps.empty() || !edits_.merges.empty())
            shortStretches_ = shortStretchesOf(owner.run_->blocks(), speeds(), job);
    }

    /// Whether the edits have done in every window what they do in the whole run.
    bool isAlike() const { return isAlike_; }

    /// Comes before a sample's plans. An overlap must take the compute on the same side as in the whole run.
    void weighOverlaps(const Sample& sample, const Job& job) try {
        leads_.clear();
        OverlapLeads sums;
        OverlapLeads sizes;
        for (std::size_t index = 0; index < sample.windows.size() && !edits_.overlaps.empty(); ++index) {
            OverlapLeads own = leadsIn(sample.windows[index].all(), job);
            for (const auto& [site, lead] : leadsIn(sample.windows[index].before(), job))
                own[site] -= lead;
            for (const auto& [site, lead] : own) {
                sums[site] += sample.weights.back().ofRun(2 * index) * lead;
                sizes[site] += abs(sample.weights.back().ofRun(2 * index) * lead);
            }
        }
        // Where the windows nearly cancel, only the whole run can tell.
        constexpr double kClearLead = 0.25;
        if (std::ranges::any_of(sums, [&](const auto& sum) { return abs(sum.second) < kClearLead * sizes[sum.first]; }))
            isAlike_ = false;
        leads_ = std::move(sums);
    } catch (const UsageError&) {
        isAlike_ = false;
    }

    /// Null for a run of no blocks.
    std::shared_ptr<const Plan> planOf(const Sample& sample, std::size_t run, const Job& job) {
        const SampleWindow& window = run / 2 < sample.windows.size() ? sample.windows[run / 2] : sample.probe;
        const BlockRange range = run % 2 == 0 ? window.all() : window.before();
        if (range.first == range.end || !isAlike_)
            return nullptr;
        return planOf(excerpt(range), job);
    }

    Chain chainOf(const Sample& sample, const Job& job) {
        if (sample.isUniform || !isAlike_)
            return {};
        auto [part, blocks] = chainedExcerptOf(owner_.run_->blocks(), rangesOf(sample), speeds());
        return {planOf(withWholeInMind(std::move(part)), job), std::move(blocks)};
    }

private:
    std::shared_ptr<const Plan> planOf(Workload excerpt, const Job& job) {
        const auto part = std::make_shared<const Workload>(std::move(excerpt));
        try {
            auto plan = lowerWithin(owner_.mostFoldingError_, part, edits_, job, owner_.recordedOn_);
            if (sharersIn(*part, edits_) == sharers_)
                return plan;
        } catch (const UsageError&) { // NOLINT(bugprone-empty-catch): it may still select something in the whole run
        }
        isAlike_ = false;
        return nullptr;
    }

    const AppliedEdits* speeds() const { return owner_.speeds_ ? &*owner_.speeds_ : nullptr; }

    Workload excerpt(BlockRange range) const {
        return withWholeInMind(excerptOf(owner_.run_->blocks(), {&range, 1}, speeds()));
    }

    Workload withWholeInMind(Workload part) const {
        part.trimmed = std::make_shared<const Trimmed>(
            Trimmed{.tasksBefore = tasksBefore(part), .shortStretches = shortStretches_, .overlapLeads = leads_});
        return part;
    }

    OverlapLeads leadsIn(BlockRange range, const Job& job) const {
        if (range.first == range.end)
            return {};
        return overlapLeadsOf(excerpt(range), edits_, {range.first == 0, range.end == owner_.run_->blocks().size()},
                              job);
    }

    const SampledRun& owner_;
    Edits edits_;
    std::vector<std::vector<bool>> sharers_;
    std::vector<Duration> shortStretches_;
    OverlapLeads leads_;
    std::atomic<bool> isAlike_ = true;
};

SampledRun::SampledRun(std::shared_ptr<const LongRun> run, Edits edits, Machine recordedOn, double mostFoldingError,
                       const Job& job)
    : run_(std::move(run)), edits_(std::move(edits)), recordedOn_(std::move(recordedOn)),
      mostFoldingError_(mostFoldingError) {
    if (edits_.speeds.empty())
        return;
    speeds_.emplace(*run_->workload(), edits_);
    ownSampler_.emplace(run_->blocks(), &*speeds_, run_->sizes(), job);
}

std::optional<SampledRun::Level> SampledRun::lowered(Sample sample, const Job& job) const {
    Level level{std::move(sample)};
    level.plans.resize(runCountOf(level.sample));
    Lowerer lowerer(*this, edits_, job);
    lowerer.weighOverlaps(level.sample, job.quiet());
    forEachPart(level.plans.size() + 1, "Preparing", job, [&](std::size_t index) {
        if (index < level.plans.size())
            level.plans[index] = lowerer.planOf(level.sample, index, job.quiet());
        else
            level.chain = lowerer.chainOf(level.sample, job.quiet());
    });
    return lowerer.isAlike() ? std::optional(std::move(level)) : std::nullopt;
}

const SampledRun::Level* SampledRun::level(std::size_t number, const Job& job) const {
    const auto lock = lockUnlessStopped(levelsMutex_, job);
    if (number == levels_.size()) {
        std::optional<Sample> sample = sampler().draw(number > 0 ? &levels_.back()->sample : nullptr, job);
        levels_.push_back(sample ? lowered(std::move(*sample), job) : std::nullopt);
    }
    return levels_[number] ? &*levels_[number] : nullptr;
}

std::optional<PlanContents> SampledRun::contents(const Job& job) const {
    const Level* first = level(0, job);
    if (first == nullptr)
        return std::nullopt;
    PlanContents contents;
    for (std::size_t index = 0; index < 2 * first->sample.windows.size(); ++index)
        if (first->plans[index])
            addTo(contents, first->plans[index]->contents, first->sample.weights.front().ofRun(index));
    return contents;
}

bool SampledRun::isSure(const RunEstimate& estimate) const {
    const Run& run = estimate.run;
    // Only the windows' folded calls may take what a plan allows beyond the usual.
    return estimate.samplingError <= kMostError * run.time &&
           run.foldingError <= (kMostError + (mostFoldingError_ - kMostFoldingError)) * run.time;
}

std::optional<RunEstimate> SampledRun::estimate(const Sample& sample, std::span<const Run> runs,
                                                std::span<const Run> chained, const Machine& machine,
                                                const std::optional<RunEstimate>& before) const {
    if (std::ranges::any_of(runs, [](const Run& run) { return run.deadlock.has_value(); }))
        return std::nullopt;
    std::optional<RunEstimate> found;
    for (const SampleWeights& weights : sample.weights) {
        RunEstimate next =
            estimateRun(sample, weights, runs, chained, machine, before ? before->doubts : SampleDoubts());
        if (isSure(next))
            return next;
        if (!found || next.samplingError < found->samplingError)
            found = std::move(next);
    }
    return found;
}

Run SampledRun::simulate(const Plan& plan, const Machine& machine, RunOptions options, const Job& job) const {
    const Machine own = withChunkOf(plan, machine);
    RunOptions ofWindows = options;
    ofWindows.detail = std::min(options.detail, Detail::Summary);
    const bool maySample = options.folds && machine[ParameterId::NetworkEagerLimit] >= run_->sampler().safeEagerLimit();
    std::optional<RunEstimate> found;
    for (std::size_t number = 0; const Level* next = maySample ? level(number, job) : nullptr; ++number) {
        std::vector<Run> runs(next->plans.size());
        std::vector<Run> chained;
        forEachPart(runs.size() + (next->chain.plan ? 1 : 0), "Simulating", job, [&](std::size_t index) {
            const bool isProbe = index + 2 >= runs.size();
            if (index == runs.size())
                chained = simulateChain(next->chain, next->sample, own, job.quiet());
            else if (next->plans[index])
                runs[index] =
                    headroom::simulate(*next->plans[index], own, isProbe ? RunOptions() : ofWindows, job.quiet());
        });
        found = estimate(next->sample, runs, chained, machine, found);
        if (found && isSure(*found)) {
            if (options.detail == Detail::Timeline)
                found->run.timeline = headroom::simulate(*whole(job), machine, {Detail::Timeline}, job).timeline;
            return std::move(found->run);
        }
    }
    // A tape of the whole would take gigabytes, and only says how the time changes from here.
    const std::shared_ptr<const Tape> ofSamples = found ? found->run.tape : nullptr;
    options.recordTape = options.recordTape && !ofSamples;
    Run run = headroom::simulate(*whole(job), machine, options, job);
    if (ofSamples && !run.deadlock)
        run.tape = std::make_shared<const Tape>(machine, run.time, std::vector<Tape::Part>{{ofSamples}});
    return run;
}

std::optional<Duration> SampledRun::timeUnder(const Edits& edits, const Plan& plan, const Machine& machine,
                                              const Job& job) const {
    if (!actsWithinIterations(edits) || machine[ParameterId::NetworkEagerLimit] < run_->sampler().safeEagerLimit())
        return std::nullopt;
    const Machine own = withChunkOf(plan, machine);
    Lowerer lowerer(*this, edits, job);
    std::optional<RunEstimate> found;
    // Other work waits for a trial, and a third sample is most of the run.
    constexpr int kMostSamples = 2;
    std::optional sample = level(0, job)->sample;
    for (int tried = 1; sample; sample = tried++ < kMostSamples ? sampler().draw(&*sample, job) : std::nullopt) {
        std::vector<Run> runs(runCountOf(*sample));
        lowerer.weighOverlaps(*sample, job.quiet());
        for (std::size_t index = 0; index < runs.size(); ++index) {
            job.report("Simulating", static_cast<double>(index) / static_cast<double>(runs.size()));
            if (const auto part = lowerer.planOf(*sample, index, job.quiet()))
                runs[index] = headroom::simulate(*part, own, {}, job.quiet());
        }
        found = lowerer.isAlike() ? estimate(*sample, runs, {}, machine, found) : std::nullopt;
        if (!found)
            break;
        if (isSure(*found))
            return found->run.time;
    }
    return std::nullopt;
}

std::shared_ptr<const Plan> SampledRun::whole(const Job& job) const {
    const auto lock = lockUnlessStopped(wholeMutex_, job);
    if (!whole_)
        whole_ = lowerWithin(mostFoldingError_, run_->workload(), edits_, job, recordedOn_);
    return whole_;
}

std::shared_ptr<const Plan> unsampled(const Plan& plan, const Job& job) {
    return plan.samples ? plan.samples->whole(job) : nullptr;
}

} // namespace headroom
