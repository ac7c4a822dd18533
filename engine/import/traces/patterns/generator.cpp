#include "engine/import/traces/patterns/pattern.h"
#include "engine/machine/network/shape.h"
#include "engine/workload/scaling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

namespace headroom {
namespace {

/// A sweep pipelines each step in so many blocks, and training reduces its gradients in so many buckets.
constexpr std::uint32_t kParts = 4;
/// Of the workload, its plan and a run.
constexpr double kBytesPerOperation = 160;

/// Writes one rank after the other, so that a rank's operations lie together.
class Generator {
public:
    explicit Generator(const Pattern& pattern) : pattern_(pattern) {
        workload_.source = pattern.text();
        workload_.facts.format = kPatternFormat;
        workload_.ranks = pattern.ranks;
        const unsigned axes = pattern.kind == PatternKind::Stencil3d ? 3 : 2;
        const Rank basis = pattern.basis > 0 ? pattern.basis : pattern.ranks;
        grid_ = evenFactors(pattern.ranks, axes);
        basisGrid_ = evenFactors(basis, axes);
        part_ = static_cast<double>(basis) / pattern.ranks;
        // Such steps put slow ranks beside quick ones, and reach every place.
        for (stride_ = std::llround(pattern.ranks / std::numbers::phi); std::gcd(stride_, pattern.ranks) != 1;)
            ++stride_;
    }

    Workload run(const Job& job) && {
        for (rank_ = 0; rank_ < pattern_.ranks; ++rank_) {
            if (rank_ % 1024 == 0)
                job.report("Generating", static_cast<double>(rank_) / pattern_.ranks);
            beginRank();
            for (std::uint32_t step = 0; step < pattern_.steps; ++step) {
                addStep(step);
                if (rank_ == 0 && step == 0)
                    reserve();
            }
        }
        noteOrigin();
        return std::move(workload_);
    }

private:
    void beginRank() {
        lane_ = static_cast<LaneId>(workload_.lanes.size());
        if (pattern_.kind == PatternKind::Training)
            workload_.lanes.insert(workload_.lanes.end(), {{rank_, 0, workload_.names.intern("compute stream")},
                                                           {rank_, 1, workload_.names.intern("collective stream")}});
        else
            workload_.lanes.push_back({rank_});
        pending_.clear();
        calls_ = 0;
        const auto place = static_cast<double>(rank_ * stride_ % pattern_.ranks);
        load_ = 1 + pattern_.imbalance * (pattern_.ranks > 1 ? 2 * place / (pattern_.ranks - 1) - 1 : 0);
    }

    double timeOf(double share) const { return share * load_ * pattern_.compute.count(); }
    double sizeOf(double share) const {
        return std::min<double>(std::ceil(share * static_cast<double>(pattern_.size)), kMaxMessageSize);
    }

    void reserve() {
        // A sweep's first rank lies in a corner, with half the messages.
        const double count = (pattern_.kind == PatternKind::Sweep ? 2.0 : 1.0) *
                             static_cast<double>(workload_.operations.size()) * pattern_.steps * pattern_.ranks;
        requireMemory(count * kBytesPerOperation,
                      fmt::format("{}: a run of {:.0f} operations", workload_.source, count));
        workload_.operations.reserve(static_cast<std::size_t>(count));
        workload_.afterFinish.reserve(static_cast<std::size_t>(count));
    }

    void addStep(std::uint32_t step) {
        switch (pattern_.kind) {
        case PatternKind::Sweep:
            return sweep(step);
        case PatternKind::Alltoall:
            return transpose();
        case PatternKind::Solver:
            return iterate();
        case PatternKind::Training:
            return train();
        default:
            return exchangeHalos(step);
        }
    }

    OperationId add(const Operation& operation, std::span<const OperationId> earlier) {
        const auto id = static_cast<OperationId>(workload_.operations.size());
        workload_.operations.push_back(operation);
        for (const OperationId before : earlier)
            workload_.afterFinish.push_back({before, id});
        return id;
    }

    /// It waits for all that the rank has begun.
    OperationId addNext(const Operation& operation) {
        const OperationId id = add(operation, pending_);
        pending_.assign(1, id);
        return id;
    }

    OperationId compute(std::string_view name, double share) {
        return addNext({.amount = timeOf(share * part_), .lane = lane_, .name = workload_.names.intern(name)});
    }

    /// With a tag of its own, a message is matched before the run, which is quicker.
    Operation message(OperationKind kind, Rank peer, std::size_t axis, std::size_t tag) {
        workload_.facts.messages += kind == OperationKind::Send ? 1 : 0;
        // A face is the rank's volume over its length along the axis.
        return {.amount = sizeOf(pattern_.basis > 0 ? part_ * grid_[axis] / basisGrid_[axis] : 1),
                .lane = lane_,
                .peer = peer,
                .tag = static_cast<Tag>(tag),
                .kind = kind};
    }

    /// The rank that many places along an axis of the grid, which wraps round.
    Rank neighbour(std::size_t axis, int places) const {
        const Rank stride =
            std::reduce(grid_.begin(), grid_.begin() + static_cast<std::ptrdiff_t>(axis), 1U, std::multiplies());
        const Rank place = rank_ / stride % grid_[axis];
        return rank_ - place * stride + (place + grid_[axis] + places) % grid_[axis] * stride;
    }

    void exchangeHalos(std::size_t step) {
        const std::array update{compute("update", 1)};
        for (const OperationKind kind : {OperationKind::Send, OperationKind::Receive}) {
            for (std::size_t face = 0; face < 2 * grid_.size(); ++face) {
                const bool rises = (face % 2 == 0) == (kind == OperationKind::Send);
                if (grid_[face / 2] > 1)
                    pending_.push_back(
                        add(message(kind, neighbour(face / 2, rises ? 1 : -1), face / 2, 6 * step + face), update));
            }
        }
        if (pending_.size() > 1)
            pending_.erase(pending_.begin());
    }

    void sweep(std::uint32_t step) {
        const std::array places{rank_ % grid_[0], rank_ / grid_[0]};
        const auto pass = [&](OperationKind kind, int sense, std::size_t block) {
            for (std::size_t axis = 0; axis < 2; ++axis) {
                const int way = (step >> axis & 1) == 0 ? sense : -sense;
                if (places[axis] != (way > 0 ? grid_[axis] - 1 : 0))
                    addNext(message(kind, neighbour(axis, way), axis, 2 * (std::size_t{step} * kParts + block) + axis));
            }
        };
        for (std::uint32_t block = 0; block < kParts; ++block) {
            pass(OperationKind::Receive, -1, block);
            compute("block", 1.0 / kParts);
            pass(OperationKind::Send, 1, block);
        }
    }

    /// A rank's calls are counted, and those of one number and communicator belong together.
    OperationId call(CollectiveKind kind, std::uint32_t communicator, Operation operation,
                     std::span<const OperationId> earlier) {
        const auto [entry, isNew] = collectives_.try_emplace({calls_++, communicator}, workload_.collectives.size());
        if (isNew)
            workload_.collectives.push_back({kind, communicator});
        operation.kind = OperationKind::Collective;
        operation.name = workload_.names.intern(nameOf(kind));
        operation.partner = entry->second;
        ++workload_.facts.collectives;
        return workload_.collectives[entry->second].members.emplace_back(add(operation, earlier));
    }

    void blockIn(CollectiveKind kind, std::uint32_t communicator, double share = 1) {
        pending_ = {call(kind, communicator, {.amount = sizeOf(share), .lane = lane_}, pending_)};
    }

    /// Rows are ranks in a row. A column takes one rank from each of as many rows.
    void transpose() {
        const Rank group = pattern_.group;
        const Rank row = rank_ / group;
        const auto rowsOf = [group](Rank ranks) { return std::min((ranks + group - 1) / group, group); };
        const Rank basis = pattern_.basis > 0 ? pattern_.basis : pattern_.ranks;
        compute("rows", 0.5);
        blockIn(CollectiveKind::Alltoall, 1 + row, part_ * std::min(basis, group) / std::min(pattern_.ranks, group));
        compute("columns", 0.5);
        blockIn(CollectiveKind::Alltoall, 2 + (pattern_.ranks - 1) / group + row / group * group + rank_ % group,
                part_ * rowsOf(basis) / rowsOf(pattern_.ranks));
    }

    void iterate() {
        compute("multiply", 0.75);
        blockIn(CollectiveKind::Allreduce, 0);
        compute("update", 0.25);
        blockIn(CollectiveKind::Allreduce, 0);
    }

    OperationId kernel(std::string_view name, double share, KernelClass kernelClass) {
        ++workload_.facts.kernels;
        workload_.deviceWork.push_back({.kernelClass = kernelClass});
        return addNext({.amount = timeOf(share),
                        .lane = lane_,
                        .name = workload_.names.intern(name),
                        .partner = static_cast<OperationId>(workload_.deviceWork.size() - 1),
                        .kind = OperationKind::Kernel});
    }

    void train() {
        kernel("forward", 0.3 * part_, KernelClass::Matrix);
        std::vector<OperationId> reduced;
        const Bytes bucket = pattern_.size / kParts;
        for (std::uint32_t part = 0; part < kParts; ++part) {
            reduced.push_back(kernel("backward", 0.6 / kParts * part_, KernelClass::Matrix));
            const OperationId arrival =
                add({.lane = lane_ + 1, .name = workload_.names.intern("allreduce"), .kind = OperationKind::Arrival},
                    reduced);
            reduced = {call(CollectiveKind::Allreduce, 0, {.amount = static_cast<double>(bucket), .lane = lane_ + 1},
                            {&arrival, 1})};
        }
        pending_.push_back(reduced.front());
        kernel("optimiser", 0.1, KernelClass::Memory);
        workload_.mpi.algorithms = gpuAlgorithms();
    }

    void noteOrigin() {
        const PatternInfo& info = describe(pattern_.kind);
        workload_.report.add(
            Severity::Remark,
            fmt::format(
                "This workload is synthetic, and no program was run. {} {}: {}. Each of {} steps computes for {}.",
                info.description, info.sizeTitle, formatBytes(pattern_.size), pattern_.steps,
                formatDuration(pattern_.compute)));
        if (part_ != 1)
            workload_.report.add(Severity::Remark,
                                 fmt::format("Those figures hold on {} ranks, whose problem these {} share.",
                                             pattern_.basis, pattern_.ranks));
        if (pattern_.kind <= PatternKind::Sweep)
            workload_.report.add(Severity::Remark,
                                 fmt::format("The ranks form a grid of {}.", fmt::join(grid_, " × ")));
    }

    Pattern pattern_;
    Workload workload_;
    std::vector<std::uint32_t> grid_;
    std::vector<std::uint32_t> basisGrid_;
    /// A rank's part of the problem, over what it has on the basis.
    double part_ = 1;
    std::uint64_t stride_ = 1;
    /// This rank's compute over the mean.
    double load_ = 1;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> collectives_;
    Rank rank_ = 0;
    LaneId lane_ = 0;
    std::uint32_t calls_ = 0;
    std::vector<OperationId> pending_;
};

} // namespace

Workload generate(const Pattern& pattern, const Job& job) {
    pattern.check();
    return Generator(pattern).run(job);
}

} // namespace headroom
