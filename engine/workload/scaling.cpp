#include "engine/workload/scaling.h"

#include "engine/support/text.h"
#include "engine/workload/batch.h"
#include "engine/workload/folded_ranks.h"
#include "engine/workload/process_models.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace headroom {
namespace {

/// Below this, the rounds cost more than the bytes.
constexpr Bytes kSmallestCut = Bytes{64} << 10;
constexpr double kBytesPerOperation = 300;

class Scaler {
public:
    Scaler(const Workload& recording, const GpuScaling& scaling, double batchShare)
        : recording_(recording), before_(scaling.replicas),
          after_{scaling.ranks, scaling.ranks / before_.size(), before_.stride}, batchShare_(batchShare),
          models_(recording, scaling) {
        scaled_ = {.source = recording.source, .facts = {recording.facts.format}, .report = recording.report};
        scaled_.ranks = scaling.ranks;
        scaled_.names = recording.names;
        scaled_.deviceWork = recording.deviceWork;
        scaled_.gpu = recording.gpu;
        scaled_.scopes = recording.scopes;
        scaled_.mpi.algorithms = gpuAlgorithms();
        for (const ProcessModel& model : models_.all)
            modelsByPlace_[before_.placeOf(model.firstGpu)].push_back(&model);
    }

    Workload run(const Job& job) && {
        if (std::ranges::all_of(models_.all, [](const ProcessModel& model) { return model.calls.empty(); }))
            refuse();
        keepModelsInStep();
        foldCopies();
        requireMemory(static_cast<double>(recording_.operations.size()) / recording_.ranks / models_.gpusEach *
                          scaled_.ranks * kBytesPerOperation,
                      fmt::format("{}: a run on {} ranks", recording_.source, scaled_.ranks));
        for (Rank gpu = 0; gpu < scaled_.ranks; gpu += models_.gpusEach) {
            job.report("Scaling", static_cast<double>(gpu) / scaled_.ranks);
            addProcess(gpu);
        }
        for (std::uint32_t communicator = 0; const auto& [key, members] : channels_)
            expand(key, members, communicator++);
        for (std::uint64_t* count : {&scaled_.facts.kernels, &scaled_.facts.copies, &scaled_.facts.collectives})
            *count = *count * scaled_.allRanks() / scaled_.ranks;
        note();
        return std::move(scaled_);
    }

private:
    /// A team with the replica that it lies in, or 0 if it joins them.
    using ChannelKey = std::pair<ProcessModels::Team, Rank>;
    using Turns = std::vector<std::pair<OperationId, const ProcessModel::Call*>>;
    /// By GPU.
    using Channel = std::map<Rank, Turns>;

    [[noreturn]] void refuse() const {
        const bool hasAny = std::ranges::count(recording_.operations, OperationKind::Exchange, &Operation::kind) > 0;
        throw UsageError(fmt::format(
            "{}: cannot be scaled to {}, as {}.", recording_.source, counted(scaled_.ranks, "rank"),
            hasAny
                ? "it does not tell the group and size of any GPU collective. Record all ranks, in PyTorch with "
                  "record_shapes=True"
                : "it has no GPU collectives. Record a rank of a run on two GPUs or more, or take pattern:training"));
    }

    void keepModelsInStep() {
        const auto factsOf = [](const ProcessModel::Call& call) { return std::tuple(call.gpu, call.team, call.kind); };
        const auto callsByTeam = [&](const ProcessModel* model) {
            std::vector<decltype(factsOf({}))> facts(model->calls.size());
            std::ranges::transform(model->calls, facts.begin(), factsOf);
            std::ranges::stable_sort(facts, {}, [](const auto& each) { return std::pair(get<0>(each), get<1>(each)); });
            return facts;
        };
        for (auto& [place, models] : modelsByPlace_) {
            if (std::ranges::count(models, callsByTeam(models.front()), callsByTeam) == std::ssize(models))
                continue;
            models.resize(1);
            scaled_.report.add(Severity::Warning,
                               "The recorded replicas make different collective calls, so only the first is scaled.");
        }
    }

    /// Copies of one GPU do the same work at the same time, as long as they meet only in blocking calls of all.
    void foldCopies() {
        if (before_.size() > 1 || models_.gpusEach > 1)
            return;
        const std::vector<const ProcessModel*>& models = modelsByPlace_.begin()->second;
        const auto isOverAll = [this](const ProcessModel::Call& call) {
            return call.kind && call.form != CallForm::NonBlocking && models_.teams[call.team].joinsReplicas;
        };
        const auto meetsAll = [&](const ProcessModel* model) { return std::ranges::all_of(model->calls, isOverAll); };
        if (models.size() < scaled_.ranks && std::ranges::all_of(models, meetsAll) &&
            static_cast<double>(models.front()->operations.size()) * scaled_.ranks >= kFewestFoldedOperations)
            scaled_.unfoldedRanks = std::exchange(scaled_.ranks, static_cast<Rank>(models.size()));
    }

    /// A place that the trace lacks follows the nearest before it, which is of its stage if any is.
    const ProcessModel& modelOf(Rank gpu) const {
        const auto next = modelsByPlace_.upper_bound(after_.placeOf(gpu));
        const auto& models = (next == modelsByPlace_.begin() ? next : std::prev(next))->second;
        const Rank replicasEach = std::max<Rank>(models_.gpusEach / before_.size(), 1);
        return *models[after_.replicaOf(gpu) / replicasEach % models.size()];
    }

    /// Gives the new lanes by the model's. Each GPU is a rank, and the first has the host's threads.
    std::vector<LaneId> addLanes(const ProcessModel& model, Rank firstGpu) {
        std::vector<LaneId> lanes(model.lanes.size());
        for (Rank gpu = 0; gpu < models_.gpusEach; ++gpu) {
            std::uint32_t thread = 0;
            for (std::size_t index = 0; index < lanes.size(); ++index) {
                if (model.gpuOfLane[index] != gpu)
                    continue;
                lanes[index] = static_cast<LaneId>(scaled_.lanes.size());
                scaled_.lanes.push_back({firstGpu + gpu, thread++, recording_.lanes[model.lanes[index]].stream});
            }
            if (thread == 0)
                scaled_.lanes.push_back({firstGpu + gpu});
        }
        return lanes;
    }

    void addProcess(Rank firstGpu) {
        const ProcessModel& model = modelOf(firstGpu);
        const std::vector<LaneId> lanes = addLanes(model, firstGpu);
        const auto first = static_cast<OperationId>(scaled_.operations.size());
        for (const OperationId id : model.operations) {
            Operation& operation = scaled_.operations.emplace_back(recording_.operations[id]);
            operation.lane = lanes[operation.lane - model.lanes.front()];
            if (operation.kind == OperationKind::Wait && operation.partner != kNoOperation)
                operation.partner = first + models_.own[operation.partner];
            scaled_.facts.kernels += operation.kind == OperationKind::Kernel ? 1 : 0;
            scaled_.facts.copies += operation.kind == OperationKind::Copy ? 1 : 0;
            if (!recording_.scopeOfOperation.empty())
                scaled_.scopeOfOperation.push_back(recording_.scopeOfOperation[id]);
        }
        for (const auto [earlier, later] : model.afterFinish)
            scaled_.afterFinish.push_back({first + earlier, first + later});
        for (const auto [earlier, later] : model.afterStart)
            scaled_.afterStart.push_back({first + earlier, first + later});
        std::map<std::pair<Rank, std::uint32_t>, Turns> turns;
        for (const ProcessModel::Call& call : model.calls)
            turns[{call.gpu, call.team}].emplace_back(first + call.operation, &call);
        for (auto& [key, own] : turns)
            join(firstGpu + key.first, model.firstGpu + key.first, models_.teams[key.second], own);
    }

    /// A GPU that stands in at another place than its model's has that place's team.
    void join(Rank gpu, Rank modelGpu, ProcessModels::Team team, const Turns& turns) {
        if (!std::ranges::binary_search(team.places, after_.placeOf(gpu)))
            for (Rank& place : team.places)
                place += after_.placeOf(gpu) - before_.placeOf(modelGpu);
        const Rank replica = team.joinsReplicas ? 0 : after_.replicaOf(gpu);
        std::ranges::copy(turns, std::back_inserter(channels_[{std::move(team), replica}][gpu]));
    }

    void expand(const ChannelKey& key, const Channel& channel, std::uint32_t communicator) {
        const ProcessModels::Team& team = key.first;
        const Turns& lead = channel.begin()->second;
        const auto kindOf = [](const auto& turn) { return turn.second->kind; };
        const auto isInStep = [&](const auto& member) {
            return std::ranges::equal(member.second, lead, {}, kindOf, kindOf);
        };
        const std::size_t members =
            team.places.size() * (team.joinsReplicas ? after_.count : 1) / (team.isOfHosts ? models_.gpusEach : 1);
        if (channel.size() != (scaled_.unfoldedRanks > 0 ? scaled_.ranks : members) ||
            !std::ranges::all_of(channel, isInStep))
            return;
        for (std::size_t turn = 0; turn < lead.size(); ++turn)
            addCall(channel, turn, communicator);
    }

    /// The whole vector keeps its size, so blocks shrink as a group grows.
    void addCall(const Channel& channel, std::size_t turn, std::uint32_t communicator) {
        const ProcessModel::Call& call = *channel.begin()->second[turn].second;
        const Rank count = std::max(static_cast<Rank>(channel.size()), scaled_.unfoldedRanks);
        const double blocks = call.kind && hasBlocks(*call.kind) ? count : 1;
        const double amount = std::min<double>(
            std::ceil(call.size.value_or(0) * (call.followsBatch ? batchShare_ : 1) / blocks), kMaxMessageSize);
        Collective collective{.kind = call.kind.value_or(CollectiveKind::Alltoall),
                              .communicator = communicator,
                              .root = call.kind ? call.root.value_or(0) % count : 0,
                              .form = call.kind ? call.form : CallForm::Neighbourhood};
        if (!call.kind && call.root)
            collective.blocks = {{*call.root, 1 - *call.root, static_cast<Bytes>(amount)}};
        for (const auto& [gpu, turns] : channel) {
            Operation& operation = scaled_.operations[collective.members.emplace_back(turns[turn].first)];
            operation.kind = OperationKind::Collective;
            operation.amount = call.size ? amount : operation.amount;
            operation.partner = static_cast<OperationId>(scaled_.collectives.size());
        }
        if (call.isRendezvous)
            tie(collective.members[0], collective.members[1]);
        scaled_.facts.collectives += channel.size();
        scaled_.collectives.push_back(std::move(collective));
    }

    /// Each waits for the other's arrival.
    void tie(OperationId one, OperationId other) {
        for (const auto& [own, peer] : {std::pair{one, other}, {other, one}})
            if (peer > 0 && scaled_.operations[peer - 1].kind == OperationKind::Sync &&
                scaled_.operations[peer - 1].lane == scaled_.operations[peer].lane)
                scaled_.afterFinish.push_back({peer - 1, own});
    }

    void note() {
        ImportReport& report = scaled_.report;
        // What stood in for the missing ranks is gone, but they were still never seen.
        if (std::erase_if(report.notes, [](const Note& each) { return each.kind == NoteKind::MissingRanks; }) > 0) {
            const Rank all = before_.gpus / models_.gpusEach;
            report.add(Severity::Warning,
                       fmt::format("The trace has {}. The scaled run copies those, so it has no slower one, and its "
                                   "links are fitted to their calls alone.",
                                   all > recording_.ranks
                                       ? fmt::format("{} of the run's {} ranks", recording_.ranks, all)
                                       : "only some of the run's ranks"),
                       {}, 1, NoteKind::MissingRanks);
        }
        report.add(Severity::Remark,
                   fmt::format("Scaled to {}, each with the work of a recorded one and {}. {}",
                               counted(scaled_.allRanks(), "rank"),
                               batchShare_ == 1 ? "the same batch" : fmt::format("{:.3g} times its batch", batchShare_),
                               describeReplicas(recording_, before_)));
        if (scaled_.unfoldedRanks > 0)
            noteFoldedRanks(scaled_);
        const auto kept = std::ranges::count(scaled_.operations, OperationKind::Exchange, &Operation::kind);
        report.add(
            Severity::Warning,
            "A GPU transfer's size or group is not known, or the trace lacks its other end. It keeps its recorded "
            "time on any number of ranks, and loads no link.",
            {}, (kept + scaled_.ranks - 1) / scaled_.ranks);
        if (before_.count == 1 && before_.size() > 1 && after_.count > 1)
            report.add(Severity::Warning, "The trace has one replica, so the copies of it exchange no gradients. For "
                                          "training, record a run with two replicas or more.");
    }

    const Workload& recording_;
    Replicas before_;
    Replicas after_;
    double batchShare_;
    ProcessModels models_;
    std::map<Rank, std::vector<const ProcessModel*>> modelsByPlace_;
    std::map<ChannelKey, Channel> channels_;
    Workload scaled_;
};

} // namespace

bool scalesByReplicas(const Workload& recording) {
    const auto isMessage = [](const Operation& operation) {
        return operation.kind == OperationKind::Send || operation.kind == OperationKind::Receive;
    };
    const auto isOverAll = [&](const Collective& collective) {
        return collective.members.size() == recording.ranks && collective.blocks.empty() &&
               collective.form != CallForm::Neighbourhood;
    };
    return recording.hasStreams() && std::ranges::none_of(recording.operations, isMessage) &&
           std::ranges::all_of(recording.collectives, isOverAll);
}

Rank gpuStepOf(const Workload& recording, const Replicas& replicas) {
    return std::lcm(replicas.size(), gpusPerProcess(recording));
}

Workload scaleToRanks(const Workload& recording, const GpuScaling& scaling, const Job& job) {
    if (!scalesByReplicas(recording))
        throw UsageError(fmt::format(
            "{}: has messages or groups between its ranks, so copies of them make no larger run.", recording.source));
    if (const Rank step = gpuStepOf(recording, scaling.replicas);
        scaling.ranks < 1 || scaling.ranks > kMaxRanks || scaling.ranks % step != 0)
        throw UsageError(fmt::format("This run has {} to {} ranks, in steps of {}.", step, kMaxRanks, step));
    const double share = scaling.keepsWholeBatch ? static_cast<double>(scaling.replicas.gpus) / scaling.ranks : 1;
    return share == 1 ? Scaler(recording, scaling, 1).run(job)
                      : Scaler(withBatchShare(recording, share, scaling.memoryRate), scaling, share).run(job);
}

std::string describeReplicas(const Workload& recording, const Replicas& replicas) {
    if (replicas.size() == 1)
        return "It is data-parallel: each GPU is a replica, and the groups over all of them grow.";
    std::set<std::size_t> sizes;
    bool hasPipeline = false;
    for (const GpuCollective& call : recording.gpuCollectives.calls) {
        const GpuGroup& group = recording.gpuCollectives.groups[call.group];
        if (replicas.reachOf(group) != Replicas::Reach::OneReplica)
            continue;
        hasPipeline |= !call.kind;
        if (call.kind)
            sizes.insert(group.gpus.size());
    }
    return fmt::format(
        "The recording has {} of {}. Groups across the replicas grow.{}{}", counted(replicas.count, "replica"),
        counted(replicas.size(), "GPU"),
        sizes.empty() ? "" : fmt::format(" Those of {} inside one keep their size.", fmt::join(sizes, " and ")),
        hasPipeline ? " The pipeline keeps its stages." : "");
}

std::vector<AlgorithmEdit> gpuAlgorithms() {
    using enum CollectiveKind;
    return {{{.kind = Allreduce, .from = kSmallestCut}, {"nested"}},
            {{.kind = Allgather}, {"nested"}},
            {{.kind = ReduceScatter}, {"nested"}}};
}

} // namespace headroom
