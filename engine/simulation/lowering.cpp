#include "engine/simulation/lowering.h"

#include "engine/simulation/call_layout.h"
#include "engine/simulation/channels.h"
#include "engine/simulation/device_costs.h"
#include "engine/simulation/expansion.h"
#include "engine/simulation/folding/foldable_calls.h"
#include "engine/simulation/folding/folded_calls.h"
#include "engine/simulation/folding/folding_error.h"
#include "engine/simulation/loops/loop_plan.h"
#include "engine/simulation/rewriting/rewrite.h"
#include "engine/simulation/simulator.h"
#include "engine/workload/folded_ranks.h"
#include "engine/workload/memory_need.h"

#include <fmt/format.h>

#include <mutex>
#include <numeric>

namespace headroom {

/// All that a plan takes from the machine that it runs on.
struct PlanRules {
    PlanRules(const Workload& workload, const Edits& edits, const Machine& machine) {
        if (!workload.collectives.empty())
            mpi = rulesUnder(edits.algorithms, workload, machine);
        if (workload.played)
            gpus = rulesUnder(edits.algorithms, workload.played->run, machine);
        const auto isExchange = [](const Operation& operation) { return operation.kind == OperationKind::Exchange; };
        if (machine[ParameterId::NodeRanks] > 1 && workload.isRecorded() && workload.hasStreams() &&
            std::ranges::any_of(workload.operations, isExchange))
            exchangeLink = Link::Node;
    }
    bool operator==(const PlanRules&) const = default;

    std::optional<CollectiveRules> mpi;
    std::optional<CollectiveRules> gpus;
    /// Of the Exchanges that are only scaled.
    Link exchangeLink = Link::Network;
};

/// What it takes to lower a plan again, and the last plans that came of it.
struct Replanning {
    Edits edits;
    Machine recordedOn;
    PlanRules rules;
    CallFolding folding;
    double mostFoldingError = kMostFoldingError;
    std::mutex mutex;
    std::shared_ptr<const Plan> last;
    std::shared_ptr<const Plan> lastUnfolded;

    Replanning(Edits ownEdits, Machine machine, PlanRules ownRules, CallFolding ownFolding)
        : edits(std::move(ownEdits)), recordedOn(std::move(machine)), rules(std::move(ownRules)), folding(ownFolding) {}
};

namespace {

/// GPU work is a Delay for its launch, one for the gap after other GPU work, and then its parts.
constexpr TaskId kDelays = 2;

TaskKind taskKindOf(OperationKind kind) {
    using enum TaskKind;
    constexpr std::array kinds{Compute, Unmodelled, Send, Receive, Post, Wait, Sync, Sync, Poll};
    return kinds[static_cast<std::size_t>(kind)];
}

class Lowering {
public:
    /// With a `rewrite`, the plan has its workload.
    Lowering(Plan& plan, const Edits& edits, const AppliedEdits& applied, const Rewrite* rewrite,
             const Machine& recordedOn, std::span<const TimeRange> expected, const Job& job)
        : plan_(plan), workload_(*plan.workload), edits_(applied), rewrite_(rewrite),
          deviceCosts_(workload_, edits_, recordedOn), algorithms_(edits.algorithms),
          rules_(plan.replanning ? plan.replanning->rules : PlanRules(workload_, edits, recordedOn)),
          recordedRules_(workload_, edits, recordedOn), recordedPrices_(recordedOn),
          expander_(workload_, algorithms_, recordedOn, expected, rules_.mpi), job_(job) {
        if (workload_.played) {
            layout_.emplace(plan);
            gpuExpander_.emplace(workload_.played->run, algorithms_, recordedOn, std::span<const TimeRange>(),
                                 rules_.gpus);
        }
    }

    void run() {
        numberTasks();
        assignChannels(plan_, job_, [this] {
            addOperations();
            for (std::size_t index = 0; const Collective& collective : workload_.collectives) {
                const CallFold fold = folds_[index++];
                fold != CallFold::None ? addJoins(collective, fold == CallFold::Timed) : addCollective(collective);
            }
            if (layout_)
                addPlayedCalls();
        });
        refuseUnfitAlgorithms();
        job_.report("Preparing", 0.6);
        linkTasks();
        plan_.reach = edits_.program().reach;
        if (rewrite_ != nullptr)
            traceToOriginal();
    }

private:
    OperationId originOf(OperationId id) const { return rewrite_ != nullptr ? rewrite_->originOf(id) : id; }

    void traceToOriginal() {
        plan_.operations.resize(plan_.size());
        for (TaskId task = 0; task < plan_.size(); ++task)
            plan_.operations[task] = originOf(starts_.empty() ? task : plan_.operations[task]);
    }

    TaskId firstTask(OperationId operation) const { return starts_.empty() ? operation : starts_[operation]; }
    TaskId lastTask(OperationId operation) const { return firstTask(operation + 1) - 1; }

    void checkSize(std::uint64_t tasks, std::string_view what) const {
        if (tasks >= kNoTask)
            throw InputError(fmt::format("{}: {} has more than {} operations, which is the limit.", workload_.source,
                                         what, kNoTask - 1));
        const auto operations = static_cast<double>(workload_.operations.size());
        if (const double bytes = leastToSimulate(operations, static_cast<double>(tasks) - operations);
            bytes > memoryLeft_)
            requireMoreMemory(bytes, fmt::format("{}: {}", workload_.source, what));
    }

    void numberTasks() {
        std::uint64_t total = workload_.operations.size();
        checkSize(total, "the run");
        if (workload_.collectives.empty() && !hasStreams_ && !plan_.loops)
            return;
        starts_.assign(workload_.operations.size() + 1, 1);
        for (OperationId id = 0; id < workload_.operations.size(); ++id) {
            if (workload_.operations[id].runsOnDevice())
                starts_[id] = kDelays + static_cast<TaskId>(partsOf(id).size());
            else if (groupOf(id))
                starts_[id] = kLoopParts;
            total += starts_[id] - 1;
        }
        checkSize(total, "the run");
        for (std::size_t index = 0; layout_ && index < workload_.played->calls.size(); ++index) {
            job_.throwIfStopped();
            const Collective& call = workload_.played->run.collectives[index];
            checkSize(total + gpuExpander_->mostTasks(call), "the run, with its collectives as messages,");
            total += layout_->count(call, gpuExpander_->expand(call), starts_);
        }
        if (!workload_.collectives.empty())
            folds_ = findFoldableCalls(workload_, expander_.chooser(), plan_.replanning->folding, job_);
        for (std::size_t index = 0; const Collective& collective : workload_.collectives) {
            if (folds_[index++] != CallFold::None)
                continue;
            job_.throwIfStopped();
            checkSize(total + expander_.mostTasks(collective), "the run, with its collectives as messages,");
            const Expansion& expansion = expander_.expand(collective);
            for (std::size_t member = 0; member < collective.members.size(); ++member) {
                starts_[collective.members[member]] = static_cast<TaskId>(expansion.members[member].size());
                total += expansion.members[member].size() - 1;
            }
        }
        std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), TaskId{0});
        plan_.operations.reserve(total);
        for (OperationId id = 0; id < workload_.operations.size(); ++id)
            plan_.operations.insert(plan_.operations.end(), starts_[id + 1] - starts_[id], id);
    }

    void refuseUnfitAlgorithms() const {
        // Only the machine of a run tells whether a placement suits, and a slider may pass through one that does not.
        if (rules_ != recordedRules_)
            return;
        const AlgorithmChooser& mpi = expander_.chooser();
        const AlgorithmChooser& gpus = gpuExpander_ ? gpuExpander_->chooser() : mpi;
        for (const AlgorithmEdit& edit : algorithms_)
            for (const std::string* refusal : {mpi.refusalOf(edit), gpus.refusalOf(edit)})
                if (refusal != nullptr && !mpi.canApply(edit) && !gpus.canApply(edit))
                    throw UsageError(*refusal);
    }

    const PlayedCalls::Part* playedPartOf(OperationId id) const { return layout_ ? layout_->partOf(id) : nullptr; }

    /// From the network of the recording machine to the link that joins the GPUs.
    Cost onExchangeLink(Cost cost) const {
        if (cost.kind < CostKind::Overhead)
            return cost;
        const double recorded = recordedPrices_.slopeOf(LinkCosts(recordedRules_.exchangeLink, 0).apply(cost.kind));
        return {LinkCosts(rules_.exchangeLink, 0).apply(cost.kind),
                recorded > 0 ? cost.amount * recordedPrices_.slopeOf(cost.kind) / recorded : cost.amount};
    }

    /// At least one. Valid until the next call.
    std::span<const Cost> partsOf(OperationId id) {
        if (const PlayedCalls::Part* played = playedPartOf(id)) {
            parts_ = {
                {{CostKind::Unmodelled, layout_->waitingOf(id).count()}, {CostKind::Unmodelled, played->tail.count()}}};
            return std::span(parts_).first(2);
        }
        parts_ = workload_.operations[id].hasDeviceWork() ? deviceCosts_.partsOf(id) : DeviceCosts::Parts{};
        if (workload_.operations[id].kind == OperationKind::Exchange)
            for (Cost& part : parts_)
                part = onExchangeLink(part);
        const std::size_t absent = std::ranges::remove(parts_, CostKind::None, &Cost::kind).size();
        return std::span(parts_).first(std::max<std::size_t>(parts_.size() - absent, 1));
    }

    void addDeviceWork(OperationId id) {
        const Operation& operation = workload_.operations[id];
        const auto add = [&](TaskKind kind, Cost cost) {
            plan_.tasks.push_back(Task{.amount = cost.amount,
                                       .lane = operation.lane,
                                       .partner = operation.hasDeviceWork() ? operation.partner : kNoTask,
                                       .target = static_cast<std::uint32_t>(cost.kind),
                                       .kind = kind});
        };
        // linkTasks gives a delay its amount, if anything comes before it.
        add(TaskKind::Delay, {CostKind::Launch});
        add(TaskKind::Delay, {CostKind::StreamGap});
        for (const Cost part : partsOf(id))
            add(operation.hasDeviceWork() ? TaskKind::Device : TaskKind::Sync, part);
        if (playedPartOf(id) != nullptr) {
            // Its pieces go between the two.
            plan_.tasks.resize(firstTask(id + 1), Task(plan_.tasks.back()));
            return;
        }
        plan_.contents.kernels |= operation.kind == OperationKind::Kernel;
        plan_.contents.copies |= operation.kind == OperationKind::Copy;
        plan_.contents.exchanges |= operation.kind == OperationKind::Exchange;
    }

    std::optional<std::uint32_t> groupOf(OperationId id) const {
        return plan_.loops ? plan_.loops->groupOf(workload_.operations[id]) : std::nullopt;
    }

    void addLoopParts(OperationId id, std::uint32_t group) {
        const Operation& compute = workload_.operations[id];
        for (std::uint32_t part = 0; part < kLoopParts; ++part)
            plan_.tasks.push_back(Task{.amount = compute.amount * edits_.program().hostShareOf(originOf(id)) /
                                                 edits_.speedOf(originOf(id)),
                                       .lane = compute.lane,
                                       .target = group * kLoopParts + part,
                                       .kind = TaskKind::Loop});
        plan_.contents.computes = true;
    }

    void addOperations() {
        const auto count = static_cast<OperationId>(workload_.operations.size());
        plan_.tasks.reserve(firstTask(count) + 1);
        std::vector<TaskId> posts;
        for (OperationId id = 0; id < count; ++id) {
            job_.throwIfStopped();
            const Operation& operation = workload_.operations[id];
            if (operation.runsOnDevice()) {
                addDeviceWork(id);
                continue;
            }
            if (const std::optional<std::uint32_t> group = groupOf(id)) {
                addLoopParts(id, *group);
                continue;
            }
            Task task{.amount = operation.amount, .lane = operation.lane, .kind = taskKindOf(operation.kind)};
            if (operation.partner != kNoOperation && operation.kind != OperationKind::Collective)
                task.partner = firstTask(operation.partner);
            task.amount *= edits_.program().hostShareOf(originOf(id));
            if (task.kind == TaskKind::Compute) {
                task.amount /= edits_.speedOf(originOf(id));
                task.target = rewrite_ != nullptr && rewrite_->yields(id) ? 1 : 0;
                plan_.contents.computes |= task.amount > 0;
            } else if (task.kind == TaskKind::Poll) {
                plan_.contents.polls = true;
            } else if (task.kind == TaskKind::Send) {
                task.target = seatOf(operation.peer);
                task.mode = operation.mode;
                task.nic = operation.nic;
                task.costClass = idOf({.packing = operation.packing});
                noteSend(task);
            } else if (task.kind == TaskKind::Receive) {
                task.target = firstTask(id);
            } else if (task.kind == TaskKind::Post && task.partner != kNoTask) {
                posts.push_back(firstTask(id));
            } else if (task.kind == TaskKind::Wait && task.partner != kNoTask) {
                task.inCollective = workload_.operations[operation.partner].kind == OperationKind::Collective;
            }
            plan_.tasks.push_back(task);
            if (operation.kind == OperationKind::Collective)
                plan_.tasks.resize(firstTask(id + 1));
        }
        plan_.tasks.emplace_back();
        for (const TaskId post : posts)
            plan_.tasks[plan_.tasks[post].partner].target = post;
    }

    Rank seatOf(Rank rank) const { return layout_ ? layout_->gpuOf(rank) : rank; }

    void addCollective(const Collective& collective) {
        places_.clear();
        for (const OperationId call : collective.members)
            places_.push_back({firstTask(call), workload_.operations[call].lane});
        addPieces(expander_, collective, 1);
    }

    void addJoins(const Collective& collective, bool canBeTimed) {
        job_.throwIfStopped();
        if (!folded_) {
            plan_.foldedCalls = folded_ = std::make_shared<FoldedCalls>();
            folded_->source = workload_.source;
        }
        const AlgorithmChooser::Chosen chosen = expander_.chooser().choose(collective);
        CallShape shape{idOf(chosen.costs), modeOf(chosen), combiningOf(chosen),
                        workload_.lanes[workload_.operations[collective.members.front()].lane].isStream()};
        shape.recipe.assign(*chosen.method, chosen.call);
        shape.ranks = memberRanksOf(workload_, collective);
        // A Join's target is its place among them.
        std::vector<TaskId> joins;
        for (std::uint32_t place = 0; const OperationId call : collective.members)
            plan_.tasks[joins.emplace_back(firstTask(call))] =
                Task{.lane = workload_.operations[call].lane,
                     .partner = static_cast<TaskId>(folded_->calls.size()),
                     .target = place++,
                     .kind = TaskKind::Join,
                     .inCollective = true};
        folded_->add(shape, std::move(joins), canBeTimed, plan_, job_);
    }

    static SendMode modeOf(const AlgorithmChooser::Chosen& chosen) {
        return chosen.runsOnGpus ? SendMode::Buffered : SendMode::Standard;
    }
    static double combiningOf(const AlgorithmChooser::Chosen& chosen) {
        return chosen.runsOnGpus ? 0 : chosen.costs.node;
    }

    void addPlayedCalls() {
        const PlayedCalls& played = *workload_.played;
        const CollectiveRules& rules = *rules_.gpus;
        const bool keepsLibrary = rules.profile == recordedRules_.gpus->profile;
        const bool keepsPlacement = rules.nodeOfRank == recordedRules_.gpus->nodeOfRank;
        for (std::size_t index = 0; const Collective& call : played.run.collectives) {
            const auto nodeOf = [&](OperationId id) { return rules.nodeOfRank[played.run.rankOf(id)]; };
            const bool isInNode =
                std::ranges::count(call.members, nodeOf(call.members.front()), nodeOf) == std::ssize(call.members);
            const PlayedCalls::Call& timing = played.calls[index++];
            const double factor = keepsPlacement ? timing.factor : isInNode ? timing.factorInNode : 1;
            places_ = layout_->place(call, starts_, kDelays + 1);
            addPieces(*gpuExpander_, call, keepsLibrary ? factor : 1);
        }
    }

    /// At `places_`.
    void addPieces(Expander& expander, const Collective& collective, double factor) {
        job_.throwIfStopped();
        const Expansion& expansion = expander.expand(collective);
        const AlgorithmChooser::Chosen& chosen = expander.chosen();
        const CostClassId costClass = idOf(
            {factor * chosen.costs.node, factor * chosen.costs.network, chosen.costs.latency, chosen.costs.packing});
        for (std::size_t member = 0; member < collective.members.size(); ++member) {
            for (TaskId id = places_[member].first; const Expansion::Piece& piece : expansion.members[member]) {
                Task& task = plan_.tasks[id];
                task = Task{.amount = static_cast<double>(piece.size),
                            .lane = places_[member].lane,
                            .target = id++,
                            .kind = piece.kind,
                            .inCollective = true};
                if (piece.kind == TaskKind::Send || piece.kind == TaskKind::Receive)
                    task.partner = places_[piece.peer].first + piece.position;
                if (piece.kind == TaskKind::Send) {
                    task.target = plan_.lanes()[places_[piece.peer].lane].rank;
                    task.costClass = costClass;
                    task.mode = modeOf(chosen);
                    noteSend(task);
                } else if (piece.kind == TaskKind::Combine) {
                    task.amount *= combiningOf(chosen);
                    plan_.contents.combines |= task.amount > 0;
                }
            }
        }
    }

    /// Past the most that a task can name, which takes hundreds of datatypes, the link's own costs hold.
    CostClassId idOf(const CostClass& costs) {
        std::vector<CostClass>& classes = plan_.classes;
        if (costs == CostClass())
            return 0;
        const auto place = static_cast<std::size_t>(std::ranges::find(classes, costs) - classes.begin());
        if (place == std::numeric_limits<CostClassId>::max())
            return 0;
        if (place == classes.size())
            classes.push_back(costs);
        return static_cast<CostClassId>(place + 1);
    }

    void noteSend(const Task& send) {
        PlanContents& contents = plan_.contents;
        const Lane& lane = plan_.lanes()[send.lane];
        const Rank source = lane.rank;
        const auto& nodes = workload_.nodeOfRank;
        const bool isInside = nodes.empty() ? source == send.target : nodes[source] == nodes[send.target];
        contents.messages = true;
        ++contents.messageCount;
        contents.messageBytes += send.amount;
        contents.payloads |= send.amount > 1;
        contents.threadsSend |= lane.thread > 0 && !lane.isStream();
        if (send.mode != SendMode::Buffered)
            contents.allEagerLimit =
                std::max(contents.allEagerLimit,
                         send.mode == SendMode::Standard ? send.amount : std::numeric_limits<double>::infinity());
        contents.selfSends |= source == send.target;
        (isInside ? contents.insideNodes : contents.betweenNodes) = true;
        contents.nics = std::max(contents.nics, send.nic + 1U);
    }

    /// The task of `later` that waits for `earlier` to finish.
    TaskId entryOf(OperationId earlier, OperationId later) const {
        const Operation& before = workload_.operations[earlier];
        if (!workload_.operations[later].runsOnDevice() || !workload_.lanes[before.lane].isStream())
            return firstTask(later);
        return firstTask(later) + (before.hasDeviceWork() ? 1 : kDelays);
    }

    /// The last of the tasks of GPU work that follow each other.
    TaskId chainEndOf(OperationId id) const {
        return playedPartOf(id) != nullptr ? firstTask(id) + kDelays : lastTask(id);
    }

    /// Calls `link(earlier, later, afterStart)`.
    template <typename Link>
    void forEachDependency(Link&& link) const {
        for (const auto [earlier, later] : workload_.afterFinish)
            link(lastTask(earlier), hasStreams_ ? entryOf(earlier, later) : firstTask(later), false);
        for (OperationId id = 0; id < workload_.operations.size() && hasStreams_; ++id)
            if (workload_.operations[id].runsOnDevice())
                for (TaskId task = firstTask(id); task < chainEndOf(id); ++task)
                    link(task, std::max(task + 1, firstTask(id) + kDelays), false);
        if (layout_)
            layout_->forEachDependency([&](TaskId earlier, TaskId later) { link(earlier, later, false); });
        for (TaskId task = 0; task < plan_.size() && plan_.loops; ++task)
            if (plan_.tasks[task].kind == TaskKind::Loop && plan_.tasks[task].target % kLoopParts > 0)
                link(task - 1, task, false);
        for (const auto [earlier, later] : workload_.afterStart)
            link(firstTask(earlier), firstTask(later), true);
        for (const Collective& collective : workload_.collectives)
            for (const OperationId call : collective.members)
                forEachStepDependency(plan_, firstTask(call), lastTask(call),
                                      [&](TaskId earlier, TaskId later) { link(earlier, later, false); });
    }

    void linkTasks() {
        auto& tasks = plan_.tasks;
        std::uint64_t links = 0;
        forEachDependency([&](TaskId earlier, TaskId later, bool afterStart) {
            job_.throwIfStopped();
            ++links;
            ++tasks[earlier].firstSuccessor;
            ++tasks[later].dependencies;
            if (tasks[later].kind == TaskKind::Delay)
                tasks[later].amount = tasks[later].cost().kind == CostKind::StreamGap
                                          ? edits_.program().gapShareOf(plan_.operationOf(later))
                                          : 1;
            if (afterStart)
                tasks[earlier].hasStartSuccessors = true;
            else if (tasks[earlier].lane == tasks[later].lane)
                tasks[earlier].isFollowed = true;
        });
        if (links > std::numeric_limits<std::uint32_t>::max())
            throw InputError(fmt::format("{}: has more than 2³² dependencies, which is the limit.", workload_.source));

        // Each count becomes the end of its list, and filling the list moves it back to the start.
        std::uint32_t end = 0;
        for (TaskId id = 0; id < tasks.size(); ++id) {
            end = tasks[id].firstSuccessor += end;
            if (tasks[id].dependencies == 0 && id < plan_.size())
                plan_.roots.push_back(id);
        }
        plan_.successors.resize(links);
        forEachDependency([&](TaskId earlier, TaskId later, bool afterStart) {
            job_.throwIfStopped();
            plan_.successors[--tasks[earlier].firstSuccessor] = {later & kNoTask, afterStart};
        });
        if (plan_.contents.messages)
            joinStretches();
    }

    /// A library moves nothing on while it posts a receive or starts a send, so those end no stretch of compute.
    void joinStretches() {
        auto& tasks = plan_.tasks;
        // The next task of its lane that depends on it alone, and at once.
        const auto nextOf = [&](TaskId id) {
            const bool atStart = tasks[id].kind == TaskKind::Send;
            for (const Successor next : plan_.successorsOf(id))
                if (next.afterStart == atStart && tasks[next.task].lane == tasks[id].lane &&
                    tasks[next.task].dependencies == 1)
                    return TaskId{next.task};
            return kNoTask;
        };
        for (TaskId id = 0; id < plan_.size(); ++id) {
            job_.throwIfStopped();
            // The program calls the library between the slices of an overlap.
            if (!tasks[id].computes() || (tasks[id].kind == TaskKind::Compute && tasks[id].target != 0))
                continue;
            TaskId next = nextOf(id);
            while (next != kNoTask && (tasks[next].kind == TaskKind::Post || tasks[next].kind == TaskKind::Send))
                next = nextOf(next);
            tasks[id].computesOn = next != kNoTask && tasks[next].computes();
        }
    }

    Plan& plan_;
    const Workload& workload_;
    bool hasStreams_ = workload_.hasStreams();
    const AppliedEdits& edits_;
    const Rewrite* rewrite_;
    DeviceCosts deviceCosts_;
    DeviceCosts::Parts parts_;
    std::span<const AlgorithmEdit> algorithms_;
    PlanRules rules_;
    PlanRules recordedRules_;
    Prices recordedPrices_;
    Expander expander_;
    /// Where GPU calls are played.
    std::optional<Expander> gpuExpander_;
    std::optional<CallLayout> layout_;
    /// By collective.
    std::vector<CallFold> folds_;
    std::shared_ptr<FoldedCalls> folded_;
    std::vector<MemberPlace> places_;
    const Job& job_;
    double memoryLeft_ = memoryLeft();
    /// By OperationId, with the total at the end. Empty where no operation is expanded.
    LargeVector<TaskId> starts_;
};

std::shared_ptr<const Plan> lowerOnce(std::shared_ptr<const Workload> workload, const Edits& edits, const Job& job,
                                      const Machine& recordedOn, const Machine& runOn, CallFolding folding,
                                      std::span<const TimeRange> expected) {
    auto plan = std::make_shared<Plan>();
    plan->workload = std::move(workload);
    if (edits.loops.table)
        plan->loops = std::make_shared<const LoopPlan>(*plan->workload, edits);
    else if (!edits.places.empty())
        throw UsageError("There are no loops to place. Attach a loop table with --loops.");
    if (!plan->workload->collectives.empty() || plan->workload->hasStreams())
        // A thread that overlaps goes on beside its calls.
        plan->replanning = std::make_shared<Replanning>(edits, recordedOn, PlanRules(*plan->workload, edits, runOn),
                                                        edits.overlaps.empty() ? folding : CallFolding::Never);
    const std::shared_ptr<const Workload> original = plan->workload;
    const AppliedEdits applied(*original, edits);
    const std::optional<Rewrite> rewrite = rewriteProgram(*original, edits, applied, job);
    if (rewrite)
        plan->workload = rewrite->result();
    Lowering(*plan, edits, applied, rewrite ? &*rewrite : nullptr, recordedOn, expected, job).run();
    plan->workload = original;
    return plan;
}

std::shared_ptr<const Plan> lowerFor(std::shared_ptr<const Workload> workload, const Edits& edits, const Job& job,
                                     const Machine& recordedOn, const Machine& runOn, CallFolding folding) {
    // The schedules move the arrivals that they are planned for, so the second trial runs those of the first.
    const int trials = needsArrivals(edits.algorithms) || needsArrivals(workload->mpi.algorithms) ? 2 : 0;
    std::shared_ptr<const Plan> plan = lowerOnce(std::move(workload), edits, job, recordedOn, runOn, folding, {});
    for (int trial = 0; trial < trials; ++trial)
        if (const Run run = simulate(*plan, runOn, {.detail = Detail::Timeline}, job); !run.deadlock)
            plan = lowerOnce(plan->workload, edits, job, recordedOn, runOn, folding, run.timeline->operations);
    return plan;
}

} // namespace

std::shared_ptr<const Plan> lower(std::shared_ptr<const Workload> workload, const Edits& edits, const Job& job,
                                  const Machine& recordedOn, CallFolding folding) {
    return lowerFor(std::move(workload), edits, job, recordedOn, recordedOn, folding);
}

std::shared_ptr<const Plan> lowerWithin(double mostError, std::shared_ptr<const Workload> workload, const Edits& edits,
                                        const Job& job, const Machine& recordedOn) {
    std::shared_ptr<const Plan> plan = lower(std::move(workload), edits, job, recordedOn);
    if (plan->replanning)
        plan->replanning->mostFoldingError = mostError;
    return plan;
}

double mostFoldingErrorOf(const Plan& plan) {
    return plan.replanning->mostFoldingError;
}

std::shared_ptr<const Plan> lowerExpecting(std::shared_ptr<const Workload> workload, const Edits& edits, const Job& job,
                                           const Machine& recordedOn, std::span<const TimeRange> expected) {
    return lowerOnce(std::move(workload), edits, job, recordedOn, recordedOn, CallFolding::WhereLarge, expected);
}

std::shared_ptr<const Plan> replanned(const Plan& plan, const Machine& machine, const Job& job) {
    if (!plan.replanning)
        return nullptr;
    Replanning& origin = *plan.replanning;
    const PlanRules rules(*plan.workload, origin.edits, machine);
    if (rules == origin.rules)
        return nullptr;
    const std::scoped_lock lock(origin.mutex);
    if (!origin.last || origin.last->replanning->rules != rules) {
        origin.last = nullptr;
        origin.last = lowerFor(plan.workload, origin.edits, job, origin.recordedOn, machine, origin.folding);
        origin.last->replanning->mostFoldingError = origin.mostFoldingError;
    }
    return origin.last;
}

std::shared_ptr<const Plan> unfolded(const Plan& plan, const Machine& machine, const Job& job) {
    if (!plan.foldedCalls)
        return nullptr;
    Replanning& origin = *plan.replanning;
    const std::scoped_lock lock(origin.mutex);
    if (!origin.lastUnfolded ||
        origin.lastUnfolded->replanning->rules != PlanRules(*plan.workload, origin.edits, machine)) {
        origin.lastUnfolded = nullptr;
        const auto workload = plan.workload->unfoldedRanks > 0
                                  ? std::make_shared<const Workload>(unfoldRanks(*plan.workload, job))
                                  : plan.workload;
        origin.lastUnfolded = lowerFor(workload, origin.edits, job, origin.recordedOn, machine, CallFolding::Never);
    }
    return origin.lastUnfolded;
}

} // namespace headroom
