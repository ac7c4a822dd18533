#include "engine/prediction/study.h"

#include "engine/machine/gpus.h"
#include "engine/prediction/drawable.h"
#include "engine/prediction/fit/call_playing.h"
#include "engine/prediction/fit/gpu_fit.h"
#include "engine/prediction/fit/gpu_links_fit.h"
#include "engine/prediction/fit/long_fit.h"
#include "engine/prediction/memory_share.h"
#include "engine/prediction/network_effects.h"
#include "engine/prediction/node_use.h"
#include "engine/prediction/planner.h"
#include "engine/prediction/rank_counts.h"
#include "engine/prediction/scaling/scaling_model.h"
#include "engine/simulation/algorithm_chooser.h"
#include "engine/simulation/loops/loop_costs.h"
#include "engine/simulation/placement.h"
#include "engine/workload/folded_ranks.h"
#include "engine/workload/window.h"

#include <fmt/format.h>

#include <algorithm>

namespace headroom {
namespace {

/// Of the A100 that is assumed where nothing was recorded, in GB/s each way.
constexpr double kNvlinkRate = 300;

std::optional<double> ratio(const Run& baseline, Duration predicted) {
    if (baseline.deadlock || (predicted.count() == 0 && baseline.time.count() > 0))
        return std::nullopt;
    return predicted.count() == 0 ? 1 : baseline.time / predicted;
}

std::optional<double> errorOf(const Run& baseline, std::optional<Duration> measured) {
    if (!measured || measured->count() <= 0 || baseline.deadlock)
        return std::nullopt;
    return (baseline.time - *measured) / *measured;
}

/// The machine as far as the file itself tells.
Machine machineInFile(const Workload& workload) {
    unsigned lastNic = 0;
    for (const Operation& operation : workload.operations)
        if (operation.kind == OperationKind::Send)
            lastNic = std::max<unsigned>(lastNic, operation.nic);
    return Machine().with(ParameterId::NodeRanks, workload.ranksPerNode()).with(ParameterId::NodeNics, lastNic + 1);
}

/// Ranks of one node may also talk over TCP, which takes several times as long as any shared memory.
bool mayBeSharedMemory(const Workload& workload, const Machine& machine) {
    if (workload.mpi.transport != MpiTransport::Unknown)
        return workload.mpi.transport != MpiTransport::Tcp;
    constexpr Bytes kPage = 4096;
    constexpr Duration kSlowest = std::chrono::microseconds(5);
    return messageTime(Prices(machine), std::numeric_limits<double>::infinity(), Link::Network, kPage) < kSlowest;
}

/// A run on one node is read with its shared memory as the network. That is its link inside a node too.
void copyNetworkToNode(Baseline& baseline, std::span<const ParameterId> held) {
    using enum ParameterId;
    Machine& machine = baseline.machine;
    for (const auto& [from, to] : {std::pair{NetworkBandwidth, NodeBandwidth},
                                   {NetworkLatency, NodeLatency},
                                   {NetworkOverhead, NodeOverhead},
                                   {NetworkGap, NodeGap},
                                   {NetworkByteOverhead, NodeByteOverhead}}) {
        if (std::ranges::count(held, to) == 0) {
            machine.set(to, machine[from]);
            machine.setRanges(to, machine.rangesOf(from));
            if (const auto doubt = baseline.doubts.find(std::string(describe(from).name));
                doubt != baseline.doubts.end())
                baseline.doubts[std::string(describe(to).name)] = doubt->second;
        }
    }
}

std::shared_ptr<const Workload> workloadUnder(const StudySetup& setup, std::shared_ptr<const Workload> given,
                                              const Job& job) {
    if (!setup.pattern || (given->source == setup.pattern->text() && setup.algorithms.empty()))
        return given;
    const auto made = std::make_shared<Workload>(generate(*setup.pattern, job));
    std::ranges::copy(setup.algorithms, std::back_inserter(made->mpi.algorithms));
    return made;
}

/// Absolute values are held in the fit. Relative ones scale what it finds.
Baseline findBaseline(const std::shared_ptr<const Workload>& workload, const StudySetup& setup, const Job& job,
                      const LongRun* longRun = nullptr) {
    const MachineChanges& base = setup.base;
    MachineChanges absolute{.ranges = base.ranges, .files = base.files, .profile = base.profile};
    MachineChanges relative;
    std::vector<ParameterId> held;
    for (const Setting& setting : base.settings) {
        (setting.amount.relative ? relative : absolute).set(setting);
        if (!setting.amount.relative)
            held.push_back(setting.parameter);
    }
    if (base.files.wiring && base.files.wiring->bandwidth)
        held.push_back(ParameterId::NetworkBandwidth);
    Baseline baseline{absolute.applyTo(machineInFile(*workload))};
    // GPUs have a memory each.
    if (workload->hasStreams() && std::ranges::count(held, ParameterId::NodeMemoryRate) == 0)
        baseline.machine.set(ParameterId::NodeMemoryRate, std::numeric_limits<double>::infinity());
    else if (absolute.find(ParameterId::CpuCores) && absolute.find(ParameterId::CpuMemoryBandwidth) &&
             !absolute.find(ParameterId::NodeMemoryRate))
        baseline.machine.set(ParameterId::NodeMemoryRate, sharedMemoryRate(baseline.machine));
    if (workload->isRecorded())
        baseline = longRun != nullptr ? fitBaseline(workload, longRun, baseline.machine, held, job)
                                      : fitBaseline(workload, baseline.machine, held, job);
    if (workload->isRecorded() && workload->nodeOfRank.empty() && baseline.machine[ParameterId::NodeRanks] == 1 &&
        !hasOnlyGpuCalls(*workload) && (workload->hasStreams() || mayBeSharedMemory(*workload, baseline.machine)))
        copyNetworkToNode(baseline, held);
    if ((setup.ranks > 0 && !followsScalingLaws(*workload)) ||
        (workload->hasStreams() && !workload->isRecorded() && !workload->collectives.empty()))
        fit::moveCollectivesToGpu(baseline, held);
    if (setup.pattern && workload->hasStreams() && std::ranges::count(held, ParameterId::NodeBandwidth) == 0)
        baseline.machine.set(ParameterId::NodeBandwidth, kNvlinkRate);
    if (std::ranges::count(held, ParameterId::CpuMemoryShare) == 0)
        baseline.machine.set(ParameterId::CpuMemoryShare, assumedMemoryShare(*workload));
    baseline.machine = relative.applyTo(baseline.machine);
    return baseline;
}

/// A run that scaling laws generate is known far less well than its folding is. `model` may be null.
double mostFoldingErrorUnder(const ScalingModel* model, Rank ranks) {
    return std::max(model != nullptr ? model->doubtAt(ranks).messages : 0, kMostFoldingError);
}

void noteSamples(const Plan& plan, bool isGenerated, ImportReport& report) {
    if (plan.samples)
        report.add(Severity::Remark,
                   fmt::format("The run is long, so its times come from weighted samples of its iterations. {}",
                               isGenerated ? "The range includes their error."
                                           : "They lie within 1% of a full simulation, and the range includes that."));
}

bool givesLink(const MachineChanges& base) {
    return std::ranges::any_of(base.settings, [](const Setting& setting) {
        return !setting.amount.relative &&
               (setting.parameter == ParameterId::NetworkBandwidth || setting.parameter == ParameterId::NodeBandwidth);
    });
}

std::optional<std::string> whyLinkHasNoEffect(Link link, const Plan& plan, const Machine& machine) {
    if (rankOrderOf(machine) == RankOrder::File)
        return std::nullopt;
    const Workload& workload = plan.seated();
    const double ranksPerNode = machine[ParameterId::NodeRanks];
    const bool isAsRecorded = workload.isRecorded() && keepsRecordedPlacement(workload, machine);
    const bool hasNodes = ranksPerNode > 1 || workload.isRecorded();
    if (link == Link::Network) {
        if (isAsRecorded ? !plan.contents.betweenNodes : hasNodes && ranksPerNode >= workload.allRanks())
            return "No message leaves its node.";
    } else if (ranksPerNode == 1 && !(hasNodes && plan.contents.selfSends)) {
        return "Each rank has a node of its own.";
    } else if (isAsRecorded && !plan.contents.insideNodes) {
        return "No message stays inside a node.";
    }
    return std::nullopt;
}

std::optional<std::string> whyNicsHaveNoEffect(const PlanContents& contents, const Machine& machine) {
    if (topologyOf(machine) == TopologyKind::Rail)
        return "On rails, every rank has a NIC of its own.";
    if (const auto& wiring = machine.files().wiring;
        topologyOf(machine) == TopologyKind::File && wiring && !wiring->assumesTrunks)
        return "The list of links gives each node's NICs.";
    return reasonUnless(machine[ParameterId::NodeRanks] > 1 || rankOrderOf(machine) == RankOrder::File ||
                            contents.nics > 1,
                        "A rank with a node of its own uses one NIC.");
}

std::optional<std::string> whyMessagesAreUnaffected(ParameterId parameter, const Plan& plan, const Machine& machine) {
    using enum ParameterId;
    const PlanContents& contents = plan.contents;
    // These also decide how a node's ports and memory are shared.
    if (parameter == NetworkScheduling || (parameter == NetworkChunk && sharesFairly(machine)))
        return std::nullopt;
    if (shapesNetwork(parameter)) {
        const auto reason = whyLinkHasNoEffect(Link::Network, plan, machine);
        return reason ? reason : whyShapeHasNoEffect(parameter, plan.seated().allRanks(), machine);
    }
    if (parameter == NodeRanks && rankOrderOf(machine) == RankOrder::File)
        return "The host file places the ranks.";
    if (parameter == NodeRanks)
        return reasonUnless(plan.seated().allRanks() > 1 || !plan.workload->isRecorded(),
                            "This workload has one rank.");
    if ((parameter == NetworkProgress || parameter == NetworkHandshake) &&
        machine[NetworkEagerLimit] >= contents.allEagerLimit)
        return "No message is above the eager limit.";
    if (parameter == NetworkEagerLimit || parameter == NetworkProgress || parameter == NetworkSpread ||
        parameter == NetworkDelay)
        return std::nullopt;
    if (parameter == NetworkSendBuffer && std::isinf(machine[NetworkSendBuffer]))
        return "Every eager send is buffered.";
    if (parameter == NetworkLock)
        return reasonUnless(contents.threadsSend, "No rank sends from several threads.");
    if (parameter == CollectiveLibrary)
        return reasonUnless(!plan.workload->collectives.empty() || plan.workload->played,
                            "This workload has no collectives.");
    if ((parameter == NetworkHandshake || parameter == NodeMemoryRate) && !sharesFairly(machine))
        return "It acts only under network.scheduling=fair.";

    const Parameter& described = describe(parameter);
    const bool isNetwork = parameter == NodeNics || described.name.starts_with("network.");
    if (auto reason = whyLinkHasNoEffect(isNetwork ? Link::Network : Link::Node, plan, machine))
        return reason;
    if (parameter == NodeNics)
        return whyNicsHaveNoEffect(contents, machine);
    const bool isPerByte = described.unit == Unit::Bandwidth || described.unit == Unit::TimePerByte;
    return reasonUnless(contents.payloads || !isPerByte, "No message is longer than one byte.");
}

std::optional<std::string> whyRecordedWorkIsUnaffected(ParameterId parameter, const Plan& plan) {
    using enum ParameterId;
    const PlanContents& contents = plan.contents;
    if (!contents.kernels && !contents.copies && !contents.exchanges && !plan.workload->played)
        return "This workload has no GPU work.";
    if (describe(parameter).group == Subsystem::Transfer && !contents.copies)
        return "This workload copies nothing between host and GPU.";
    if (describe(parameter).group == Subsystem::Transfer || parameter == GpuLaunchLatency || parameter == GpuGap)
        return std::nullopt;
    if (!contents.kernels)
        return "This workload has no kernels.";
    if (parameter != GpuBandwidth && std::ranges::all_of(plan.workload->deviceWork, &DeviceWork::isFromSizes))
        return "The kernels are described by the bytes that they move.";
    return std::nullopt;
}

std::optional<std::string> whyDeviceHasNoEffect(ParameterId parameter, const Plan& plan, const LoopTable* loops,
                                                const Machine& machine) {
    if (parameter == ParameterId::TransferPageable)
        return reasonUnless(std::ranges::any_of(plan.workload->deviceWork, &DeviceWork::isPageable),
                            "This workload copies no pageable memory.");
    const bool isForLoops = actsOnlyOnLoops(parameter);
    if (loops == nullptr)
        return isForLoops && (describe(parameter).group == Subsystem::Fpga || plan.workload->hasStreams())
                   ? "This acts on the loops of a loop table, and there is none."
                   : whyRecordedWorkIsUnaffected(parameter, plan);
    if (!isForLoops && !whyRecordedWorkIsUnaffected(parameter, plan))
        return std::nullopt;
    return whyLoopsAreUnaffected(parameter, *loops, machine);
}

} // namespace

std::optional<double> Prediction::speedup() const {
    return predicted.deadlock ? std::nullopt : ratio(baseline, predicted.time);
}

std::optional<double> Prediction::modelError() const {
    return errorOf(baseline, measured);
}

Study::Study(WithoutBaselineRun /*tag*/, std::shared_ptr<const Workload> whole, StudySetup setup, Detail detail,
             const Job& job)
    : whole_(workloadUnder(setup, std::move(whole), job)), setup_(std::move(setup)),
      window_(chooseWindow(*whole_, setup_.window)), detail_(detail) {
    const auto cut = [&](TimeRange window) {
        auto part = std::make_shared<Workload>(cutToWindow(*whole_, window, job));
        part->mpi.algorithms = setup_.algorithms;
        return part;
    };
    const bool followsLaws = setup_.ranks > 0 && followsScalingLaws(*whole_);
    if (followsLaws)
        setup_.scaling.model = findScalingModel(whole_, setup_.window, setup_.scaling, job);
    const ScalingModel* model = followsLaws ? setup_.scaling.model.get() : nullptr;
    const bool isCutAlready = whole_->trimmed && whole_->mpi.algorithms == setup_.algorithms;
    const bool needsCut = window_ && !followsLaws && !(isCutAlready && window_ == whole_->defaultWindow);
    std::shared_ptr<Workload> part = needsCut ? cut(*window_) : nullptr;
    studied_ = followsLaws ? model->largest() : part ? part : whole_;
    if (followsLaws && !setup_.fitted && !setup_.algorithms.empty()) {
        const auto told = std::make_shared<Workload>(*studied_);
        told->mpi.algorithms = setup_.algorithms;
        studied_ = told;
    }
    std::shared_ptr<const LongRun> longRun = setup_.ranks == 0 ? LongRun::of(studied_, job) : nullptr;
    // Always on the default window: the machine does not change with the part that is looked at.
    if (!setup_.fitted && setup_.window)
        setup_.fitted = findBaseline(isCutAlready ? whole_ : cut(*chooseWindow(*whole_, {})), setup_, job);
    else if (!setup_.fitted)
        setup_.fitted = findBaseline(studied_, setup_, job, longRun.get());
    if (whole_->isRecorded() && whole_->hasStreams())
        fit::fitGpu(*whole_, setup_.base, *setup_.fitted);
    kernelMix_ = KernelMix(*studied_, {}, baseline());
    if (setup_.ranks > 0) {
        part.reset();
        const auto scaled = std::make_shared<Workload>(onOtherRanks(*studied_, setup_, baseline(), job));
        std::ranges::copy(setup_.algorithms, std::back_inserter(scaled->mpi.algorithms));
        if (window_)
            scaled->report.add(Severity::Remark,
                               fmt::format("The recording took {}.", formatDuration(window_->length())));
        studied_ = scaled;
        window_.reset();
        longRun = LongRun::of(studied_, job);
    }
    if (std::optional<Workload> folded = longRun ? std::nullopt : foldRanks(*studied_))
        studied_ = std::make_shared<const Workload>(std::move(*folded));
    // Rails give each rank a NIC, which a what-if with another topology still has.
    if (topologyOf(baseline()) == TopologyKind::Rail && !setup_.base.find(ParameterId::NodeNics))
        setup_.fitted->machine.set(ParameterId::NodeNics,
                                   std::max(baseline()[ParameterId::NodeNics], baseline()[ParameterId::NodeRanks]));
    setup_.fitted->machine.setComputeOrigin(
        computeOriginOf(followsLaws ? *model->largest() : *whole_, baseline(), studied_->allRanks()));
    try {
        if (part)
            fit::playGpuCalls(*part, baseline(), givesLink(setup_.base), job);
        planner_ = std::make_shared<Planner>(studied_, longRun, baseline(),
                                             mostFoldingErrorUnder(model, studied_->allRanks()));
        plan_ = planner_->planFor({}, job);
        const Placement placement(*plan_, baseline());
    } catch (const UnfitMachine& fault) {
        throw UnfitMachine(fmt::format("The baseline cannot hold the run. {}", fault.what()));
    }

    drawsTimelines_ = detail == Detail::Timeline || !isTooLongToDraw(*whole_, setup_);
    report_ = studied_->report;
    report_.notes.insert(report_.notes.end(), plan_->notes.begin(), plan_->notes.end());
    report_.notes.insert(report_.notes.end(), setup_.fitted->notes.begin(), setup_.fitted->notes.end());
    noteSamples(*plan_, followsLaws, report_);
}

Study::Study(std::shared_ptr<const Workload> whole, StudySetup setup, Detail detail, const Job& job)
    : Study(WithoutBaselineRun{}, std::move(whole), std::move(setup), detail, job) {
    baselineRun_ = simulate(*plan_, baseline(), {.detail = detail}, job);
    if (window_ && detail == Detail::Timeline)
        recorded_ = std::make_shared<const Timeline>(recordedTimeline(*studied_));
}

std::pair<Study, Prediction> Study::withPrediction(std::shared_ptr<const Workload> whole, StudySetup setup,
                                                   const Scenario& scenario, RunOptions options, const Job& job) {
    Study study(WithoutBaselineRun{}, std::move(whole), std::move(setup), Detail::Summary, job);
    const auto plan = study.planFor(scenario.edits, job);
    Prediction prediction{.machine = study.machineFor(scenario), .measured = study.measured()};
    const bool isSame = options.detail == Detail::Summary && study.isBaselineRun(*plan, prediction.machine, options);
    const auto runOne = [&](std::size_t index) {
        if (index == 0)
            prediction.predicted = simulate(*plan, prediction.machine, options, job);
        else
            prediction.baseline = simulate(*study.plan_, study.baseline(), {.detail = Detail::Summary}, job.quiet());
    };
    forEachInParallel(isSame ? 1 : 2, runOne, runsThatFit(*plan, Detail::Summary));
    if (isSame)
        prediction.baseline = prediction.predicted;
    study.baselineRun_ = prediction.baseline;
    return {std::move(study), std::move(prediction)};
}

Machine Study::machineFor(const Scenario& scenario) const {
    std::vector<ParameterId> unknown = unknownGpuRates(*setup_.fitted, kernelMix_);
    std::erase_if(
        unknown, [&](ParameterId id) { return scenario.machine.find(id).value_or(Amount{.relative = true}).relative; });
    if (!unknown.empty() && namesGpu(scenario.machine))
        throw UsageError(askForGpu(studied_->gpu, unknown));
    return changesFor(*this, scenario).applyTo(baseline());
}

bool Study::isBaselineRun(const Plan& plan, const Machine& machine, RunOptions options) const {
    return &plan == plan_.get() && machine == baseline() && options.detail <= detail_ && !options.recordTape;
}

std::shared_ptr<const Plan> Study::planFor(const Edits& edits, const Job& job) const {
    Edits withLoops = edits;
    withLoops.loops.table = loopsUnder(edits);
    return withLoops == Edits{} ? plan_ : planner_->planFor(withLoops, job);
}

const std::shared_ptr<const LoopTable>& Study::loopsUnder(const Edits& edits) const {
    return edits.loops.table ? edits.loops.table : studied_->loops.table;
}

Prediction Study::predict(const Scenario& scenario, RunOptions options, const Job& job) const {
    return predict(*planFor(scenario.edits, job), machineFor(scenario), options, job);
}

Prediction Study::predict(const Plan& plan, const Machine& machine, RunOptions options, const Job& job) const {
    if (options.detail == Detail::Timeline && !drawsTimelines_)
        throw UsageError(std::string(kTooLongToDraw));
    return {.machine = machine,
            .measured = measured(),
            .baseline = baselineRun_,
            .predicted = isBaselineRun(plan, machine, options) ? baselineRun_ : simulate(plan, machine, options, job)};
}

std::optional<double> Study::modelError() const {
    return errorOf(baselineRun_, measured());
}

std::optional<double> Study::speedupOf(Duration predicted) const {
    return ratio(baselineRun_, predicted);
}

std::optional<std::string> Study::whyNoEffect(ParameterId parameter, const Machine& machine, const Edits& edits) const {
    using enum ParameterId;
    const PlanContents& contents = plan_->contents;
    if (studied_->profile && (parameter == CollectiveCombine || parameter == NetworkPoll ||
                              describe(parameter).group == Subsystem::Network ||
                              describe(parameter).group == Subsystem::Node || shapesNetwork(parameter)))
        return "A profile keeps its time in MPI. This acts only on its tuning.";
    if (describe(parameter).group == Subsystem::Cpu)
        return contents.computes ? whyNodeHasNoEffect(parameter, machine) : "This workload has no compute.";
    if (parameter == CollectiveCombine)
        return reasonUnless(contents.combines, "This workload has no reductions.");
    if (parameter == NetworkPoll)
        return reasonUnless(contents.polls, "This workload has no loop that polls while it works.");
    if (describe(parameter).isArithmeticFactor() && contents.kernels && edits.classes.empty())
        return reasonUnless(kernelMix_.shareOf(parameter) > 0, "No kernel does arithmetic of this kind.");
    if (const auto group = describe(parameter).group;
        group == Subsystem::Gpu || group == Subsystem::Fpga || group == Subsystem::Transfer)
        return whyDeviceHasNoEffect(parameter, *plan_, loopsUnder(edits).get(), machine);
    if (contents.exchanges) {
        const bool isInsideNode = machine[NodeRanks] > 1 && studied_->isRecorded();
        if (parameter == (isInsideNode ? NodeBandwidth : NetworkBandwidth) ||
            parameter == (isInsideNode ? NodeLatency : NetworkLatency) || (parameter == NodeRanks && window_))
            return std::nullopt;
        if (!contents.messages)
            return "Transfers between GPUs with no known peers follow only their link's bandwidth and latency.";
    }
    if (!contents.messages && setup_.window && whole_->facts.messages + whole_->facts.collectives > 0)
        return "No message lies wholly inside the studied window. Widen it.";
    if (!contents.messages)
        return "This workload sends no messages.";
    return whyMessagesAreUnaffected(parameter, *plan_, machine);
}

} // namespace headroom
