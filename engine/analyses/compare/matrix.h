#pragma once

#include "engine/analyses/compare/candidates.h"
#include "engine/prediction/uncertainty.h"

/// Every program on every candidate, by exact simulation.
namespace headroom {

struct MixQuestion {
    /// With their workloads.
    std::vector<MixProgram> programs;
    std::size_t open = 0;
    std::shared_ptr<const Study> openStudy;
    std::vector<CandidateMachine> candidates;
    /// Laid over every candidate.
    MachineChanges shared;
    PurchaseTerms terms;
    std::vector<MeasuredValue> measured;

    bool operator==(const MixQuestion&) const = default;
};

/// `study` is that of the open program.
MixQuestion mixQuestionOf(const Project& project, std::shared_ptr<const Study> study);

struct MixCell {
    Scenario scenario;
    /// Why there is no time, as a clause: "it has no GPU".
    std::string problem;
    Duration time{};
    TimeRange range;
    std::uint32_t nodes = 0;
    /// The part of the critical path that is the host's work and the latency of launches. 0 with no GPU work.
    double hostShare = 0;
    std::vector<RangeDoubt> doubts;
    std::vector<std::string> cautions;

    bool hasTime() const { return problem.empty(); }
};

struct MixRow {
    /// Null where the program cannot be read. It is then left out of the mix.
    std::shared_ptr<const Study> study;
    /// Why, as a clause.
    std::string problem;
    /// By candidate.
    std::vector<MixCell> cells;
};

struct MixMatrix {
    MixQuestion question;
    /// By program.
    std::vector<MixRow> rows;
};

/// The rows with their studies, and no cells.
MixMatrix studyPrograms(MixQuestion question, const MixMatrix* before, const Job& job);
/// What `before` has worked out is not worked out again, so that a price or a weight costs no simulation.
MixMatrix runMatrix(MixQuestion question, const MixMatrix* before = nullptr, const Job& job = {});

} // namespace headroom
