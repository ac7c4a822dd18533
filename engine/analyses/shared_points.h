#pragma once

#include "engine/analyses/question.h"

#include <fstream>

/// The engine of sweeps and searches: many exact runs, shared over MPI ranks, and resumed after an interruption.
namespace headroom {

/// Raise it with any change that moves a prediction, so that no saved sweep is mixed with the new model's points.
inline constexpr unsigned kModelVersion = 5;

struct SweptPoints {
    std::vector<GridPoint> points;
    /// How many were known from an earlier run.
    std::size_t resumed = 0;
};

struct SweepJournal {
    /// Empty for none.
    std::filesystem::path file;
    std::string key;
    /// Whether it replaces that of another sweep.
    bool force = false;
};

/// Gives the results of some points, in their order.
using RunPoints = std::function<std::vector<GridPoint>(std::span<const std::size_t> points, const Job& job)>;

/// Points that a group works out together. Each batch is added to the journal, and what that holds of the same sweep
/// is not run again. All ranks make the same calls, and come to know the same.
class SharedPoints {
public:
    /// Only the final ones of `known` count.
    SharedPoints(std::vector<GridPoint> known, const ProcessGroup& group, const SweepJournal& journal);

    /// One with a time is always called exact.
    const std::vector<GridPoint>& points() const { return points_; }

    /// Runs those of `wanted` that are not known. A rank takes `grain` neighbours at a time.
    void run(std::span<const std::size_t> wanted, const RunPoints& runPoints, const Job& job, std::string_view stage,
             std::size_t grain = 1);

private:
    void openJournal(const SweepJournal& journal, std::vector<double>& codes);
    void addToJournal(std::span<const std::size_t> points, std::span<const double> codes);

    const ProcessGroup& group_;
    std::vector<GridPoint> points_;
    /// Empty for no journal.
    std::filesystem::path file_;
    std::ofstream out_;
};

/// Runs all the points that are not `known`.
SweptPoints runShared(const RunPoints& run, std::vector<GridPoint> known, const ProcessGroup& group,
                      const SweepJournal& journal, const Job& job);

} // namespace headroom
