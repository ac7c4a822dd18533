// docs/reference/model.md lists the doubts. Each is the standard error of a logarithm, and acts on the part of the time
// that hangs on it. They add up as squares, on each side by itself.

#include "engine/prediction/uncertainty.h"

#include "engine/import/traces/gpu/unseen_host.h"
#include "engine/machine/gpus.h"
#include "engine/prediction/edited_kernel_mix.h"
#include "engine/prediction/fit/gpu_fit.h"
#include "engine/prediction/gpu_scaling.h"
#include "engine/prediction/loop_range.h"
#include "engine/prediction/memory_share.h"
#include "engine/prediction/node_use.h"
#include "engine/prediction/scaled_error.h"
#include "engine/prediction/scaling/scaling_model.h"
#include "engine/simulation/plan.h"
#include "engine/workload/replicas.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <utility>

namespace headroom {
namespace {

using enum ParameterId;

/// Standard errors on either side of a 90% range, and of a 95% interval.
constexpr double kNinety = 1.645;
constexpr double kNinetyFive = 1.96;

constexpr double kAssumed = 0.7;
constexpr double kMostDoubt = 1.4;
constexpr double kPresetRate = 0.1;
constexpr double kPresetDelay = 0.35;
/// The errors that the model has shown, in docs/accuracy.md.
constexpr double kOnChangedCosts = 0.05;
constexpr double kOnChangedLayout = 0.1;
constexpr double kOnOtherHardware = 0.15;
constexpr double kOnUnrecorded = 0.25;
constexpr double kOnDevices = 0.2;
constexpr double kOnOtherGpu = 0.1;
constexpr double kOnInefficientKernels = 0.35;
constexpr double kOnOtherHost = 0.08;
constexpr double kOnRowsLeft = 0.03;
constexpr double kOnGuessedCounts = 0.5;
constexpr double kOnGuessedGroups = 0.3;
/// Of a collective on more ranks than were measured.
constexpr double kUpForEachDoubling = 0.22;
constexpr double kMostOnCalls = 0.6;
/// Assumed: how far the steps of like GPUs and their hosts differ, in a cluster that is poor but sound.
constexpr double kAmongGpus = 0.04;
/// From one real run to the next.
constexpr double kRunToRun = 0.01;
constexpr double kMessagesRunToRun = 0.03;

constexpr std::string_view kMeasureIt = "Measure it with the probe or a benchmark, and give that machine file.";

/// The parameters among which the time in messages is divided.
constexpr std::array kLinkCosts{NetworkLatency, NetworkOverhead, NetworkBandwidth, NodeLatency,
                                NodeOverhead,   NodeBandwidth,   NetworkSpread};
using ByLinkCost = std::array<double, kLinkCosts.size()>;

/// What a run's critical path consists of, in ns.
struct PathParts {
    double compute = 0;
    double device = 0;
    double kept = 0;
    double messages = 0;
    std::array<LinkTraffic, 2> traffic{};

    static PathParts of(const Run& run) {
        const TimeSplit& path = run.criticalPath;
        PathParts parts{path[Activity::Compute].count(), path.device().count(), path[Activity::Unmodelled].count()};
        parts.messages = std::max(run.time.count() - parts.compute - parts.device - parts.kept, 0.0);
        parts.traffic = run.traffic;
        // GPU collectives are no messages, and are mostly long.
        if (parts.traffic[0].messages + parts.traffic[1].messages == 0)
            parts.traffic[0] = {1, 1 << 24};
        return parts;
    }

    Bytes meanSize(ParameterId id) const {
        const LinkTraffic& own = traffic[describe(id).group == Subsystem::Node ? 1 : 0];
        return static_cast<Bytes>(own.bytes / std::max(own.messages, 1.0));
    }

    /// What all messages would take, one after the other.
    ByLinkCost totalsOn(const Machine& machine) const {
        const auto at = [&](ParameterId id) { return machine.at(id, meanSize(id)); };
        const auto crossings = [&](ParameterId id) {
            return static_cast<double>(meanSize(id)) > machine[NetworkEagerLimit] ? 3 : 1;
        };
        const auto& [network, node] = traffic;
        return {network.messages * crossings(NetworkLatency) * at(NetworkLatency),
                network.messages * (2 * at(NetworkOverhead) + at(NetworkTail)) +
                    network.bytes * (2 * at(NetworkByteOverhead) + at(NetworkByteTail)),
                network.bytes / at(NetworkBandwidth),
                node.messages * crossings(NodeLatency) * at(NodeLatency),
                2 * (node.messages * at(NodeOverhead) + node.bytes * at(NodeByteOverhead)),
                node.bytes / at(NodeBandwidth),
                (network.messages + node.messages) * (machine[NetworkSpread] + machine[NetworkDelay])};
    }

    ByLinkCost divide(const ByLinkCost& totals) const {
        ByLinkCost parts = totals;
        const double sum = std::reduce(totals.begin(), totals.end());
        for (double& part : parts)
            part *= sum > 0 ? messages / sum : 0;
        return parts;
    }
};

std::string factorOf(double speedup) {
    return speedup >= 1 && speedup < 10 ? fmt::format("{:.2f}", speedup) : formatNumber(speedup);
}

class RangeFinder {
public:
    RangeFinder(const Study& study, const RangeQuestion& question)
        : study_(study), question_(question), changes_(changesFor(study, question.scenario)),
          edits_(question.scenario.edits), baseline_(study.baseline()), machine_(study.machineFor(question.scenario)),
          time_(question.predicted.count()),
          loops_(study.loopsUnder(edits_)
                     ? std::optional(loopRangeOf(study.loopsUnder(edits_), edits_.places, machine_))
                     : std::nullopt),
          before_(PathParts::of(study.baselineRun())),
          after_(question.run != nullptr ? PathParts::of(*question.run) : estimate()) {}

    PredictionRange find() {
        const bool asksWhatIf = machine_ != baseline_ || edits_ != Edits() || loops_;
        if (asksWhatIf) {
            addValues();
            addModelErrors();
            const double ofLinks = std::exchange(down_, 0);
            addWorkErrors();
            downOfWork_ = down_;
            down_ = std::hypot(down_, ofLinks);
            addFolding(study_.baselineRun());
            addFolding(ownRun());
        }
        PredictionRange range;
        if (const TimeRange ends = this->ends(); study_.speedupOf(question_.predicted))
            range.speedup = {study_.speedupOf(ends.to).value_or(1), study_.speedupOf(ends.from).value_or(1)};
        if (!asksWhatIf)
            addFolding(ownRun());
        addWhatBothRunsShare();
        range.time = ends();
        range.cause = cause_;
        range.remedy = remedy_;
        return range;
    }

private:
    const Run& ownRun() const { return question_.run != nullptr ? *question_.run : study_.baselineRun(); }

    bool changes(std::initializer_list<Subsystem> groups) const {
        return std::ranges::any_of(changes_.settings, [&](const Setting& setting) {
            return std::ranges::count(groups, describe(setting.parameter).group) > 0 &&
                   machine_[setting.parameter] != baseline_[setting.parameter];
        });
    }

    bool changesLinks() const {
        using enum Subsystem;
        return changes({Network, Node, Collectives, Topology, Placement}) || !edits_.algorithms.empty() ||
               !changes_.ranges.empty();
    }
    bool changesDevices() const {
        return changes({Subsystem::Gpu, Subsystem::Fpga, Subsystem::Transfer}) || study_.loopsUnder(edits_);
    }

    /// Gives the change in time to what the scenario changes.
    PathParts estimate() const {
        PathParts parts = before_;
        parts.compute *= baseline_.computeSpeed() / machine_.computeSpeed();
        if (machine_[NodeRanks] != baseline_[NodeRanks]) {
            // As if each rank talked to all others alike.
            const double inside =
                std::min((machine_[NodeRanks] - 1) / std::max(study_.workload().allRanks() - 1.0, 1.0), 1.0);
            const double messages = parts.traffic[0].messages + parts.traffic[1].messages;
            const double bytes = parts.traffic[0].bytes + parts.traffic[1].bytes;
            parts.traffic = {{{(1 - inside) * messages, (1 - inside) * bytes}, {inside * messages, inside * bytes}}};
        }
        if (loops_ && loops_->onHost.count() > 0) {
            // The loops save the same share of their time as in their table, which is all there is to go by.
            const double left = loops_->onDevices / loops_->onHost;
            const double saved = parts.compute + parts.device + parts.kept + parts.messages - time_;
            const double moving = study_.workload().loops.table ? loops_->onHost.count()
                                  : left != 1                   ? std::clamp(saved / (1 - left), 0.0, parts.compute)
                                                                : 0;
            parts.compute = std::max(parts.compute - moving, 0.0);
            parts.device += left * moving;
        }
        double& moved = changesLinks() ? parts.messages : changesDevices() ? parts.device : parts.compute;
        moved = std::max(moved + time_ - parts.compute - parts.device - parts.kept - parts.messages, 0.0);
        return parts;
    }

    /// `amount` is negative for a part that the what-if takes away.
    void add(double amount, double doubt, std::string_view cause, std::string_view remedy = {}) {
        const double reach = kNinety * std::min(doubt, kMostDoubt);
        const double more = std::abs(amount) * std::expm1(reach);
        const double less = -std::abs(amount) * std::expm1(-reach);
        widen(amount > 0 ? less : more, amount > 0 ? more : less, cause, remedy);
        if (question_.doubts != nullptr && amount < 0)
            std::swap(question_.doubts->back().atLow, question_.doubts->back().atHigh);
    }

    void widen(double down, double up, std::string_view cause, std::string_view remedy = {}) {
        if (question_.doubts != nullptr)
            question_.doubts->push_back({std::string(cause), Duration(-down), Duration(up)});
        down_ = std::hypot(down_, down);
        up_ = std::hypot(up_, up);
        if (down + up > widest_) {
            widest_ = down + up;
            cause_ = cause;
            remedy_ = remedy;
        }
    }

    TimeRange ends() const {
        // No link gets quicker than a free one.
        constexpr double kLeastShare = 0.05;
        // The baseline's critical path is still there when slow links have taken over.
        const double stays =
            edits_ != Edits() || changesDevices()
                ? 0
                : before_.compute * baseline_.computeSpeed() / machine_.computeSpeed() + before_.device;
        const double work = std::min(time_, std::max(after_.compute + after_.device, stays));
        const double floor = std::max(kLeastShare * time_, (1 - kNinety * kRunToRun) * work - downOfWork_);
        return {Duration(std::max(time_ - down_, floor)), Duration(time_ + up_)};
    }

    /// Of a value that `given` sets outright. One that the user typed is what the question is about, and has none.
    double doubtOfGiven(ParameterId id, const MachineChanges& given, const Machine& machine,
                        const PathParts& parts) const {
        std::optional<double> doubt;
        for (const MeasuredValue& each : question_.measured)
            if (const double own = machine.at(id, each.from);
                each.parameter == id && each.from <= parts.meanSize(id) && std::abs(own - each.value) <= 1e-4 * own)
                doubt = each.low > 0 ? std::log(each.high / each.low) / (2 * kNinetyFive) : kAssumed;
        if (doubt)
            return std::min(*doubt, kAssumed);
        const auto preset =
            std::ranges::find(presets(), given.preset, [](const Preset& each) { return each.changes.preset; });
        const bool isTyped =
            preset != presets().end()
                ? preset->changes.find(id) != given.find(id)
                : given.preset.empty() || std::ranges::count(question_.measured, id, &MeasuredValue::parameter) > 0;
        return isTyped ? 0 : describe(id).effect == Effect::Rate ? kPresetRate : kPresetDelay;
    }

    /// A link between GPUs takes the place of whatever joined them.
    bool replacesLinks() const {
        return changes_.setsOutright(NetworkBandwidth) ||
               (study_.workload().played && changes_.setsOutright(NodeBandwidth));
    }

    void addValues() {
        const ByLinkCost before = before_.divide(before_.totalsOn(baseline_));
        const ByLinkCost totals = after_.totalsOn(machine_);
        const ByLinkCost after = after_.divide(totals);
        for (std::size_t index = 0; index < kLinkCosts.size(); ++index) {
            const ParameterId id = kLinkCosts[index];
            const std::string_view name = describe(id).name;
            const auto fitted = study_.setup().fitted->doubts.find(std::string(name));
            const bool isFitted = fitted != study_.setup().fitted->doubts.end();
            const bool isGiven = study_.setup().base.setsOutright(id);
            // A schedule's baseline is no guess at a real machine.
            const double doubt = isGiven    ? doubtOfGiven(id, study_.setup().base, baseline_, before_)
                                 : isFitted ? fitted->second
                                 : study_.whole()->isRecorded() ? kAssumed
                                                                : 0;
            const std::string cause = fmt::format("the baseline's {}{}", name,
                                                  isGiven            ? ""
                                                  : doubt < kAssumed ? ", as fitted"
                                                                     : ", which the trace does not fix");
            if (changes_.setsOutright(id)) {
                if (machine_[id] != baseline_[id])
                    add(-before[index], doubt, cause, kMeasureIt);
                add(after[index] - (machine_[id] == baseline_[id] ? before[index] : 0),
                    doubtOfGiven(id, changes_, machine_, after_), fmt::format("the what-if's {}", name), kMeasureIt);
                continue;
            }
            add(after[index] - before[index], doubt, cause, kMeasureIt);
            // What compute hides shows in no time, but a rank's share of it cannot take longer than the run.
            if (machine_[id] != baseline_[id])
                widen(0,
                      std::max(totals[index] / study_.planFor({})->seated().allRanks() *
                                       std::exp(kNinety * std::min(doubt, kMostDoubt)) -
                                   time_,
                               0.0) *
                          (doubt >= kAssumed ? 1 : 0),
                      cause, kMeasureIt);
        }
    }

    void addGpuGroups(double moved) {
        const auto has = [this](NoteKind kind) {
            return std::ranges::count(study_.report().notes, kind, &Note::kind) > 0;
        };
        const Run& before = study_.baselineRun();
        const double waiting = before.split[Activity::CollectiveWaiting].count();
        if (has(NoteKind::GuessedGroups)) {
            const double inCalls =
                study_.workload().played ? before.split[Activity::Collective].count() + waiting : time_;
            add(changesLinks() ? moved : std::clamp(time_ - before.time.count(), -inCalls, inCalls), kOnGuessedGroups,
                "GPU collectives whose group cannot be told",
                "Record every rank with PyTorch's profiler, which names the groups.");
        }
        if (has(NoteKind::MissingRanks) && study_.workload().played && !changesLinks()) {
            const double growth = (time_ - after_.kept) / std::max(before.time.count() - before_.kept, 1.0) - 1;
            const double kept = std::min(after_.kept, waiting);
            widen(std::max(-growth, 0.0) * kept, std::max(growth, 0.0) * kept,
                  "waiting for the ranks that the trace lacks, which may speed up too", "Record every rank.");
        }
    }

    void addModelErrors() {
        const double moved = after_.messages - before_.messages;
        add(moved, kOnChangedCosts, "the model's error on such a change");
        if (changes({Subsystem::Topology, Subsystem::Placement}) || machine_[NodeRanks] != baseline_[NodeRanks] ||
            machine_[CollectiveLibrary] != baseline_[CollectiveLibrary] ||
            machine_[NetworkEagerLimit] != baseline_[NetworkEagerLimit] || !edits_.algorithms.empty())
            add(std::max(std::abs(moved), after_.messages / 2), kOnChangedLayout,
                "the model's error where messages take other ways");
        if (!changes_.preset.empty() && changesLinks() && machine_.measuredCalls().empty())
            add(replacesLinks() ? after_.messages : moved, kOnOtherHardware,
                "the other machine's library, which is not known",
                "Calibrate it from tables of its collectives, or probe it on several nodes.");
        if (std::ranges::count(study_.report().notes, NoteKind::MissingCounts, &Note::kind) > 0)
            add(moved, kOnGuessedCounts, "the counts of MPI_Alltoallv, which the trace lacks",
                "Record the program with Headroom's own recorder.");
        addGpuGroups(moved);
        if (changesLinks() && before_.messages > 0) {
            constexpr double kMostGrowth = 4;
            const double growth = std::min(after_.messages / before_.messages, kMostGrowth) - 1;
            widen(std::max(-growth, 0.0) * after_.kept / 2, std::max(growth, 0.0) * after_.kept / 2,
                  "unmodelled time, which may follow the network");
        }
        if (!loops_)
            add(after_.compute - before_.compute, kRunToRun, "the spread from run to run");
    }

    void addWorkErrors() {
        if (loops_)
            addLoopErrors();
        else if (changesDevices() && needsGpus(study_.workload()))
            addDeviceErrors();
        for (const ComputeDoubt& doubt : doubtsOfCompute(study_.setup().base, baseline_, changes_, machine_)) {
            widen((1 - doubt.least) * after_.compute, (doubt.most - 1) * after_.compute, doubt.cause, doubt.remedy);
            if (question_.doubts != nullptr && doubt.isReversed)
                std::swap(question_.doubts->back().atLow, question_.doubts->back().atHigh);
        }
        addUnseenHost();
        addProgramChanges();
        addShareChanges();
    }

    void addLoopErrors() {
        if (loops_->onDevices.count() <= 0)
            return;
        if (study_.workload().loops.table)
            add(std::min(after_.compute, loops_->onHost.count()), kOnRowsLeft,
                "how the table divides the time among its rows");
        const double scale = after_.device / loops_->onDevices.count();
        for (const LoopDoubt& doubt : {loops_->kernels, loops_->copies})
            widen(scale * doubt.less.count(), scale * doubt.more.count(), doubt.cause, doubt.remedy);
    }

    void addDeviceErrors() {
        const auto isReplaced = [&](ParameterId id) {
            return changes_.setsOutright(id) && machine_[id] != baseline_[id];
        };
        const KernelMix mix = kernelMixUnder(study_, edits_);
        for (const ParameterId rate : kGpuRates)
            if (isReplaced(rate) && study_.whole()->isRecorded())
                add(after_.device * mix.shareOf(rate),
                    fit::doubtOfRate(*study_.setup().fitted, rate).value_or(kAssumed),
                    fmt::format("the baseline's {}, which no preset gives", describe(rate).name),
                    "Give the recording's GPU as the baseline.");
        constexpr std::string_view kClassify = "Record with the operators' shapes, or set the classes.";
        if (!namesGpu(changes_) || !isReplaced(GpuMatrixRate)) {
            add(std::min(after_.device, 2 * std::abs(after_.device - before_.device)), kOnDevices,
                "the kernels' classes", kClassify);
            return;
        }
        // Another kind of GPU comes with other libraries, and in another server.
        add(after_.device, kOnOtherGpu, "the other GPU's libraries, which choose other kernels");
        add(after_.device * mix.inefficient(), kOnInefficientKernels,
            "kernels far below the roofline, which another library may do differently");
        // They may follow memory alone, or arithmetic alone.
        const auto gain = [&](ParameterId id) { return std::log(machine_[id] / baseline_[id]); };
        const double arithmetic =
            gain(GpuVectorRate) +
            gain(mix.shareOf(GpuFp64VectorRate) > mix.shareOf(GpuIssueRate) ? GpuFp64VectorRate : GpuIssueRate);
        if (const double apart = std::abs(gain(GpuBandwidth) - arithmetic); std::isfinite(apart))
            add(after_.device * mix.unclassified(), std::hypot(apart / 3, kOnOtherGpu), "the kernels' classes",
                kClassify);
        add(after_.compute + after_.kept, kOnOtherHost, "the other server's CPU and driver");
    }

    /// An inferred host may set the pace throughout, or wait for all of the GPU's work.
    void addUnseenHost() {
        const Workload& whole = *study_.whole();
        if (!whole.isRecorded() ||
            (!whole.names.find(gpu::kUnseenHost) && !std::ranges::all_of(whole.lanes, &Lane::isStream)))
            return;
        const Run& baseline = study_.baselineRun();
        const double gain = baseline.time.count() - time_;
        const double onDevice =
            question_.run != nullptr ? (baseline.split.device() - question_.run->split.device()).count() : gain;
        widen(std::max(onDevice - gain, 0.0), std::max({gain, gain - onDevice, 0.0}),
              "the host, which the trace does not show", "Record the host's calls too.");
    }

    /// A real program seldom gains all that these rules take away, so most of the doubt is on one side.
    void addProgramChanges() {
        const Run& baseline = study_.baselineRun();
        double onHost = std::min(std::abs(baseline.time.count() - time_), time_);
        double onDevice = onHost;
        // The critical path tells these gains from those of another machine.
        if (const Run* run = question_.run) {
            const Duration launches = baseline.criticalPath[Activity::Launch] - run->criticalPath[Activity::Launch];
            onHost = std::clamp(before_.compute * baseline_.computeSpeed() / machine_.computeSpeed() + before_.kept -
                                    after_.compute - after_.kept + std::max(launches.count(), 0.0),
                                0.0, onHost);
            onDevice = std::min(onDevice, after_.device);
        }
        if (!edits_.graphs.empty())
            widen(0.1 * onHost, 0.35 * onHost, "the host's work that a graph leaves");
        if (const double either = std::max(onHost, onDevice); !edits_.fusions.empty())
            widen(0.15 * either, 0.5 * either, "which kernels can be fused, and what they share");
        if (!edits_.precisions.empty())
            widen(0.1 * onDevice, 0.5 * onDevice, "conversions, and the rate that kernels reach in the other format");
        if (!edits_.loaders.empty())
            widen(0.05 * onHost, std::min(onHost, 0.25 * time_), "what the loader's workers take from the host");
    }

    /// A real fix brings costs of its own, and seldom reaches all that it aims at.
    void addShareChanges() {
        // What another machine gains is not theirs.
        const double compute = before_.compute * baseline_.computeSpeed() / machine_.computeSpeed();
        const double messages =
            changesLinks() ? std::max(after_.messages, before_.messages * linkFactor()) : before_.messages;
        const double device = changesDevices() ? after_.device : before_.device;
        const double gain = std::min(std::abs(compute + messages + device + before_.kept - time_), time_);
        const auto acts = [](const auto& list) {
            return std::ranges::any_of(list, [](const auto& edit) { return edit.share > 0; });
        };
        if (acts(edits_.balances))
            widen(0.05 * gain, 0.15 * gain, "what it costs to move the work, and how evenly it divides");
        if (acts(edits_.overlaps))
            widen(0.1 * gain, 0.35 * gain, "how far the library moves messages on while the program computes");
        if (acts(edits_.barriers))
            widen(0.1 * gain, 0.1 * gain, "how the ranks drift apart without the barrier");
        if (acts(edits_.merges))
            widen(0.15 * gain, 0.25 * gain, "packing the merged messages, and their cost at the new size");
    }

    /// How much longer the baseline's messages take on the what-if's links.
    double linkFactor() const {
        const auto totalOn = [this](const Machine& machine) {
            const ByLinkCost totals = before_.totalsOn(machine);
            return std::reduce(totals.begin(), totals.end());
        };
        return totalOn(baseline_) > 0 ? totalOn(machine_) / totalOn(baseline_) : 1;
    }

    /// No recording checks the machine on these ranks, so the doubts of its fit count too.
    void addScalingLaws(const ScalingDoubt& doubt) {
        const double down = down_;
        add(after_.compute + after_.kept, doubt.compute, doubt.cause, doubt.remedy);
        downOfWork_ = std::hypot(downOfWork_, std::sqrt(down_ * down_ - down * down));
        add(after_.messages, doubt.messages, doubt.cause, doubt.remedy);
        const ByLinkCost parts = after_.divide(after_.totalsOn(machine_));
        const std::map<std::string, double>& fitted = study_.setup().fitted->doubts;
        for (std::size_t index = 0; index < kLinkCosts.size(); ++index) {
            const std::string name(describe(kLinkCosts[index]).name);
            if (!study_.setup().base.setsOutright(kLinkCosts[index]) && !changes_.setsOutright(kLinkCosts[index]))
                add(parts[index], std::min(fitted.contains(name) ? fitted.at(name) : kAssumed, kOnUnrecorded),
                    fmt::format("the baseline's {}, as fitted to fewer ranks", name), kMeasureIt);
        }
    }

    /// The range reaches as far beyond the time of a law that the traces cannot rule out as beyond its own.
    void addRivalLaws(std::span<const LawWork> laws) {
        LawWork all;
        for (const LawWork& each : laws)
            all = {nullptr, all.time + each.time, {all.range.from + each.range.from, all.range.to + each.range.to}};
        if (all.range.length() <= Duration::zero() || all.time <= Duration::zero() || time_ <= 0)
            return;
        // The critical path of a pipeline has the work of many ranks.
        const double onPath =
            std::max(baseline_.computeSpeed() / machine_.computeSpeed(), after_.compute / all.time.count());
        const double less = std::min(onPath * (all.time - all.range.from).count(), after_.compute);
        const double more = onPath * (all.range.to - all.time).count();
        const double down = down_ + less * std::max(1 - down_ / time_, 0.0);
        const double up = up_ + more * (1 + up_ / time_);
        widen(std::sqrt(down * down - down_ * down_), std::sqrt(up * up - up_ * up_),
              "other laws of compute, which so few traces cannot rule out", "Give traces on three numbers of ranks.");
        downOfWork_ += less;
    }

    /// The what-if may be off as the baseline is.
    void addOwnError(double error) {
        const double shift = time_ / (1 + error) - time_;
        widen(std::max(-shift, 0.0), std::max(shift, 0.0), "the baseline's own error",
              "Choose a window without start-up, or give the recording machine's values.");
    }

    void addFolding(const Run& run) {
        if (run.foldingError.count() > 0) {
            const double error = time_ * (run.foldingError / run.time);
            widen(error, error, "folding a run that is too large to simulate in full");
        }
    }

    void addGpuScaling(const ScalingDoubt& doubt) {
        const double down = down_;
        add(after_.device, doubt.compute, doubt.cause, doubt.remedy);
        downOfWork_ = std::hypot(downOfWork_, std::sqrt(down_ * down_ - down * down));
        add(after_.messages, doubt.messages, doubt.cause, doubt.remedy);
    }

    /// Copies of a recorded GPU never straggle, and no recording has met the network on so many. Both only cost time.
    void addUnseenGpus(Rank gpus) {
        const Workload& recording = *study_.whole();
        const double doublings = std::log2(static_cast<double>(gpus) / gpusSeenIn(recording));
        if (doublings <= 0)
            return;
        // The slowest of n lies about √(2 ln n) standard deviations above their mean.
        const auto slowestOf = [](double count) { return std::sqrt(2 * std::log(count)); };
        constexpr std::string_view kRecordMore = "Record the run on more GPUs.";
        widen(0, kAmongGpus * (slowestOf(gpus) - slowestOf(gpusSeenIn(recording))) * (time_ - after_.messages),
              "stragglers, which grow with the number of GPUs", kRecordMore);
        const double factor = std::exp(kNinety * std::min(kUpForEachDoubling * std::sqrt(doublings), kMostOnCalls));
        // Calls that other work hides show once they outlast it.
        const Duration inCalls = ownRun().busy[Activity::Collective];
        widen(0, std::max((factor - 1) * after_.messages, factor * std::min(inCalls.count(), time_) - time_),
              "the network, which no recording checks on so many GPUs", kRecordMore);
    }

    void addWhatBothRunsShare() {
        add(time_, kRunToRun, "the spread from run to run");
        add(after_.messages, kMessagesRunToRun, "the spread from run to run");
        if (const std::optional<double> error = errorOnRecordedRanks(study_); error && *error > -1) {
            addOwnError(*error);
            downOfWork_ = std::hypot(downOfWork_, std::max(time_ - time_ / (1 + *error), 0.0));
        }
        if (const std::optional<double> error = study_.modelError(); error && *error > -1) {
            addOwnError(*error);
        } else if (const StudySetup& setup = study_.setup(); setup.ranks > 0 && setup.scaling.model) {
            addScalingLaws(setup.scaling.model->doubtAt(study_.workload().allRanks()));
            addRivalLaws(setup.scaling.model->workAt(study_.workload().allRanks()));
        } else {
            add(after_.messages, machine_.measuredCalls().empty() ? kOnUnrecorded : kOnOtherHardware,
                "the machine, which no recording checks");
            if (setup.ranks > 0) {
                addGpuScaling(doubtOfGpuRun(*study_.whole(), setup.ranks, setup.scaling));
                addUnseenGpus(study_.workload().allRanks());
            }
        }
    }

    const Study& study_;
    const RangeQuestion& question_;
    MachineChanges changes_;
    const Edits& edits_;
    const Machine& baseline_;
    Machine machine_;
    double time_;
    std::optional<LoopRange> loops_;
    PathParts before_;
    PathParts after_;

    double down_ = 0;
    double up_ = 0;
    /// The part of `down_` that comes from doubts of the host's and the devices' own work.
    double downOfWork_ = 0;
    double widest_ = 0;
    std::string cause_;
    std::string remedy_;
};

} // namespace

std::string PredictionRange::speedupText() const {
    return speedup ? fmt::format("{}× to {}×", factorOf((*speedup)[0]), factorOf((*speedup)[1])) : "";
}

std::string PredictionRange::timeText() const {
    return fmt::format("{} to {}", formatDuration(time.from), formatDuration(time.to));
}

std::string PredictionRange::explanation() const {
    return cause.empty()
               ? ""
               : fmt::format("Most of the range comes from {}.{}{}", cause, remedy.empty() ? "" : " ", remedy);
}

PredictionRange findRange(const Study& study, const RangeQuestion& question) {
    return RangeFinder(study, question).find();
}

PredictionRange findRange(const Study& study, const Scenario& scenario, const Prediction& prediction,
                          std::span<const MeasuredValue> measured) {
    const Run& run = prediction.predicted;
    return findRange(study, {scenario, run.time, run.criticalPath.total().count() > 0 ? &run : nullptr, measured});
}

TimeRange deviceRange(Duration time) {
    const double reach = std::exp(kNinety * kOnDevices);
    return {time / reach, time * reach};
}

std::array<double, 2> splitSpeedupRange(double speedup) {
    const double reach = std::exp(kNinety * std::min(kOnDevices, std::abs(std::log(speedup)) / 2));
    return {speedup / reach, speedup * reach};
}

TimeRange collectiveRange(Duration time, const std::optional<FromMeasured>& measured) {
    // All that the model leaves out makes a real call slower, so each doubt has a lower side and an upper.
    constexpr std::array kUnmeasured{0.05, 0.55};
    constexpr std::array kForEachDoubling{0.1, kUpForEachDoubling};
    constexpr double kOtherAlgorithm = 0.3;
    constexpr double kOnOtherLinks = 0.3;
    std::array doubts = kUnmeasured;
    if (measured && measured->call.ranks > 0 && time.count() > 0 && measured->timeAsMeasured.count() > 0) {
        const MeasuredCall& call = measured->call;
        const double sizes = static_cast<double>(measured->size + 1) / static_cast<double>(call.size + 1);
        const double doublings =
            std::max(std::log2(static_cast<double>(measured->ranks) / call.ranks), 0.0) + std::abs(std::log2(sizes));
        const double both = std::hypot(
            std::hypot(kMessagesRunToRun, std::log1p(call.error)), measured->hasItsAlgorithm ? 0 : kOtherAlgorithm,
            std::min(kOnOtherLinks * std::abs(std::log(time / measured->timeAsMeasured)), kMostOnCalls / 2));
        std::ranges::transform(kForEachDoubling, doubts.begin(), [&](double each) {
            return std::hypot(std::min(each * std::sqrt(doublings), kMostOnCalls), both);
        });
    }
    return {time * std::exp(-kNinety * doubts[0]), time * std::exp(kNinety * doubts[1])};
}

} // namespace headroom
