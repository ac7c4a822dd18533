#include "engine/prediction/single_call.h"

#include "engine/simulation/lowering.h"

namespace headroom {

SingleCall::SingleCall(const Shape& shape, const Machine& machine, std::span<const Duration> foreseen)
    : machine_(machine) {
    const auto workload = std::make_shared<Workload>(Workload{.source = std::string(nameOf(shape.kind))});
    workload->ranks = static_cast<Rank>(shape.arrivals.size());
    workload->facts.format = kBenchFormat;
    workload->nodeOfRank = shape.nodes;
    workload->mpi.needsOrder = !shape.commutes;
    Collective& collective = workload->collectives.emplace_back(Collective{.kind = shape.kind, .root = shape.root});
    collective.form = shape.form;
    for (Rank rank = 0; rank < workload->ranks; ++rank) {
        workload->lanes.push_back({.rank = rank});
        workload->operations.push_back(
            {.amount = shape.arrivals[rank].count(), .lane = rank, .kind = OperationKind::Unmodelled});
        workload->operations.push_back(
            {.amount = shape.kind == CollectiveKind::Barrier ? 0 : static_cast<double>(shape.size),
             .lane = rank,
             .partner = 0,
             .kind = OperationKind::Collective});
        workload->afterFinish.push_back({2 * rank, 2 * rank + 1});
        collective.members.push_back(2 * rank + 1);
        expected_.insert(expected_.end(), 2, {.from = foreseen.empty() ? shape.arrivals[rank] : foreseen[rank]});
    }
    if (!shape.nodes.empty())
        machine_ = machine_.with(ParameterId::NodeRanks, workload->ranksPerNode()).with(ParameterId::NodePlacement, 0);
    workload_ = workload;
}

SingleCall::Schedule SingleCall::scheduleOf(const AlgorithmChoice& choice, bool generates) const {
    const AlgorithmEdit edit{.choice = choice};
    AlgorithmChooser chooser(*workload_, {&edit, 1}, machine_, expected_);
    const AlgorithmChooser::Chosen chosen = chooser.choose(workload_->collectives.front());
    if (const std::string* refusal = chooser.refusalOf(edit))
        throw UsageError(*refusal);
    const Method* method = chosen.method;
    const CollectiveCall& call = chosen.call;
    return {method->name,
            chosen.describe(),
            call.segmentsIn(call.largestSize()),
            method->mostTransfersFor(call),
            call.sampling,
            generates ? method->generate(call) : std::vector<Transfer>()};
}

ScheduleSize SingleCall::sizeOf(const AlgorithmChoice& choice) const {
    const AlgorithmEdit edit{.choice = choice};
    AlgorithmChooser chooser(*workload_, {&edit, 1}, machine_, expected_);
    const AlgorithmChooser::Chosen chosen = chooser.choose(workload_->collectives.front());
    return chosen.method->sizeFor(chosen.call);
}

Run SingleCall::run(const AlgorithmChoice& choice, Detail detail, const Job& job, bool recordsTape) const {
    const auto plan = lowerExpecting(workload_, {.algorithms = {{.choice = choice}}}, job, machine_, expected_);
    return simulate(*plan, machine_, {detail, recordsTape, !recordsTape}, job);
}

Workload benchWorkload() {
    Workload workload = *SingleCall({.size = Bytes{1} << 20, .arrivals = std::vector<Duration>(16)}, {}).workload();
    workload.source = "collective bench";
    return workload;
}

} // namespace headroom
