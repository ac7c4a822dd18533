#include "engine/prediction/study.h"

#include "engine/machine/gpus.h"
#include "engine/prediction/drawable.h"
#include "engine/prediction/fit/call_playing.h"
#include "engine/prediction/fit/gpu_fit.h"
#include "engine/prediction/fit/gpu_links_fit.h"
#include "engine/prediction/fit/long_fit.h"
#include "engine/prediction/memory_share.h"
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
#include <utility>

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

/// Null unless the setup scales an MPI program to other ranks. The setup keeps it.
const ScalingModel* learnScaling(const std::shared_ptr<const Workload>& whole, StudySetup& setup, const Job& job) {
    if (setup.ranks == 0 || !followsScalingLaws(*whole))
        return nullptr;
    setup.scaling.model = findScalingModel(whole, setup.window, setup.scaling, job);
    return setup.scaling.model.get();
}

/// The largest of a model's recordings. A fit that is still to come must know the algorithms that it ran with.
std::shared_ptr<const Workload> recordingToScale(const ScalingModel& model, const StudySetup& setup) {
    if (setup.fitted || setup.algorithms.empty())
        return model.largest();
    const auto told = std::make_shared<Workload>(*model.largest());
    told->mpi.algorithms = setup.algorithms;
    return told;
}

/// Null where `whole` serves as it is: it has no window, or is trimmed to this one.
std::shared_ptr<Workload> partIn(std::optional<TimeRange> window, const Workload& whole, const StudySetup& setup,
                                 const Job& job) {
    if (!window || (whole.trimmed && whole.mpi.algorithms == setup.algorithms && window == whole.defaultWindow))
        return nullptr;
    auto part = std::make_shared<Workload>(cutToWindow(whole, *window, job));
    part->mpi.algorithms = setup.algorithms;
    return part;
}

/// Fills in `setup.fitted`. `longRun` is that of `studied`, or null.
void fitMachine(const std::shared_ptr<const Workload>& whole, const std::shared_ptr<const Workload>& studied,
                const LongRun* longRun, StudySetup& setup, const Job& job) {
    // Always on the default window: the machine does not change with the part that is looked at.
    if (!setup.fitted && setup.window) {
        const std::shared_ptr<const Workload> usual = partIn(chooseWindow(*whole, {}), *whole, setup, job);
        setup.fitted = findBaseline(usual ? usual : whole, setup, job);
    } else if (!setup.fitted) {
        setup.fitted = findBaseline(studied, setup, job, longRun);
    }
    if (whole->isRecorded() && whole->hasStreams())
        fit::fitGpu(*whole, setup.base, *setup.fitted);
}

std::shared_ptr<const Workload> scaledToRanks(const Workload& workload, std::optional<TimeRange> window,
                                              const StudySetup& setup, const Job& job) {
    const auto scaled = std::make_shared<Workload>(onOtherRanks(workload, setup, setup.fitted->machine, job));
    std::ranges::copy(setup.algorithms, std::back_inserter(scaled->mpi.algorithms));
    if (window)
        scaled->report.add(Severity::Remark, fmt::format("The recording took {}.", formatDuration(window->length())));
    return scaled;
}

std::shared_ptr<const Workload> withAlikeRanksFolded(const std::shared_ptr<const Workload>& workload) {
    std::optional<Workload> folded = foldRanks(*workload);
    return folded ? std::make_shared<const Workload>(std::move(*folded)) : workload;
}

/// Gives the fitted machine what only the studied run tells: it has so many `ranks`, and its computes are `recorded`.
void seatRun(StudySetup& setup, const Workload& recorded, Rank ranks) {
    using enum ParameterId;
    Machine& machine = setup.fitted->machine;
    // Rails give each rank a NIC, which a what-if with another topology still has.
    if (topologyOf(machine) == TopologyKind::Rail && !setup.base.find(NodeNics))
        machine.set(NodeNics, std::max(machine[NodeNics], machine[NodeRanks]));
    machine.setComputeOrigin(computeOriginOf(recorded, machine, ranks));
}

ImportReport gatherNotes(const Workload& studied, const Plan& plan, const Baseline& fitted, bool isGenerated) {
    ImportReport report = studied.report;
    report.notes.insert(report.notes.end(), plan.notes.begin(), plan.notes.end());
    report.notes.insert(report.notes.end(), fitted.notes.begin(), fitted.notes.end());
    if (plan.samples)
        report.add(Severity::Remark,
                   fmt::format("The run is long, so its times come from weighted samples of its iterations. {}",
                               isGenerated ? "The range includes their error."
                                           : "They lie within 1% of a full simulation, and the range includes that."));
    return report;
}

bool givesLink(const MachineChanges& base) {
    return std::ranges::any_of(base.settings, [](const Setting& setting) {
        return !setting.amount.relative &&
               (setting.parameter == ParameterId::NetworkBandwidth || setting.parameter == ParameterId::NodeBandwidth);
    });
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
    const ScalingModel* model = learnScaling(whole_, setup_, job);
    std::shared_ptr<Workload> part = model != nullptr ? nullptr : partIn(window_, *whole_, setup_, job);
    studied_ = model != nullptr ? recordingToScale(*model, setup_) : part ? part : whole_;
    std::shared_ptr<const LongRun> longRun = setup_.ranks == 0 ? LongRun::of(studied_, job) : nullptr;
    fitMachine(whole_, studied_, longRun.get(), setup_, job);
    kernelMix_ = KernelMix(*studied_, {}, baseline());
    if (setup_.ranks > 0) {
        part.reset();
        studied_ = scaledToRanks(*studied_, std::exchange(window_, std::nullopt), setup_, job);
        longRun = LongRun::of(studied_, job);
    }
    if (!longRun)
        studied_ = withAlikeRanksFolded(studied_);
    seatRun(setup_, model != nullptr ? *model->largest() : *whole_, studied_->allRanks());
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
    report_ = gatherNotes(*studied_, *plan_, *setup_.fitted, model != nullptr);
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
    std::erase_if(unknown, [&](ParameterId id) { return !scenario.machine.setsOutright(id); });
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

} // namespace headroom
