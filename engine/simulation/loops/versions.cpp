// Rows differ in how often they run, and in how much of an array they touch. Both are taken to nest: the rarer row
// runs only where the more frequent one does, and the smaller part lies in the larger. So an array is a few layers,
// each used whole or not at all, and a layer's run is a few stretches of equal rounds.

#include "engine/simulation/loops/versions.h"

#include <cmath>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <span>

namespace headroom {
namespace {

/// A call that leaves out only an array's border copies all of it.
constexpr double kNearlyAll = 0.9;
constexpr std::size_t kMostLevels = 16;

struct Touch {
    LoopId loop = 0;
    bool isWrite = false;
    /// The share of the array that it touches in one step, and in the whole run.
    double inStep = 1;
    double inRun = 1;
    /// How often it goes through the share of one step, and its calls for each time.
    double rounds = 1;
    double callsInRound = 1;
};

/// Sorted, and each once.
std::vector<double> distinct(std::vector<double> values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

/// Where the uses differ in too many ways to follow each, these are rounded up to the largest value's halves.
void coarsen(std::vector<Touch>& uses, double Touch::*field) {
    std::vector<double> values;
    for (const Touch& use : uses)
        values.push_back(use.*field);
    values = distinct(std::move(values));
    if (values.size() > kMostLevels)
        for (Touch& use : uses)
            use.*field = values.back() * std::exp2(std::ceil(std::log2(use.*field / values.back())));
}

std::vector<std::vector<Touch>> usesOf(const LoopTable& table, bool migrates) {
    const std::vector<TouchedShare> touched = touchedSharesOf(table);
    std::vector<std::vector<Touch>> uses(table.arrays.size());
    for (LoopId id = 0; id < table.loops.size(); ++id) {
        const Loop& loop = table.loops[id];
        const auto add = [&](std::uint32_t array, bool isWrite, double share) {
            const auto upToAll = [](double part) { return part < kNearlyAll ? part : 1; };
            // A row that does not say what a call touches is taken to go through its arrays once in a step.
            const double calls =
                (isWrite ? loop.bytesOut : loop.bytesIn) > 0 ? loop.calls : std::min(loop.calls, table.steps);
            const double inStep = upToAll(share * std::max(calls / table.steps, 1.0));
            const double rounds = std::max(std::round(calls * share / inStep), 1.0);
            Touch use{id, isWrite && !migrates, inStep, upToAll(share * calls), rounds, calls / rounds};
            uses[array].push_back(use);
            use.isWrite = true;
            if (migrates)
                uses[array].push_back(use);
        };
        for (const std::uint32_t array : loop.reads)
            add(array, false, touched[id].read);
        for (const std::uint32_t array : loop.writes)
            add(array, true, touched[id].written);
    }
    return uses;
}

/// Follows one array through the run, and adds up the versions that have the same writer and readers.
class ArrayWalk {
public:
    ArrayWalk(std::uint32_t array, const LoopTable& table, bool migrates, std::vector<ArrayVersion>& versions)
        : array_(table.arrays[array]), migrates_(migrates), versions_(versions), open_{array} {}

    void walk(std::vector<Touch> uses) {
        for (const auto field : {&Touch::inStep, &Touch::inRun, &Touch::rounds})
            coarsen(uses, field);
        std::vector<double> edges;
        for (const Touch& use : uses)
            edges.insert(edges.end(), {use.inStep, use.inRun});
        for (double from = 0; const double to : distinct(std::move(edges))) {
            bytes_ = (to - from) * array_.bytes;
            paysLatency_ = from == 0;
            walkLayer(uses, to);
            from = to;
        }
    }

private:
    /// A use in the first `early` rounds, and perhaps in the last.
    struct Turn {
        const Touch* use = nullptr;
        double early = 0;
        bool isLate = false;
    };

    void walkLayer(std::span<const Touch> uses, double edge) {
        std::vector<Turn> turns;
        std::vector<double> ends;
        const bool isIdle =
            std::ranges::none_of(uses, [edge](const Touch& use) { return use.inStep >= edge && use.rounds > 1; });
        bool repeatsLater = false;
        for (const Touch& use : std::views::reverse(uses)) {
            if (use.inStep >= edge) {
                // What runs once sets up, unless it comes after all that repeats.
                const bool isLate = use.rounds > 1 || !repeatsLater;
                repeatsLater |= use.rounds > 1;
                turns.push_back({&use, use.rounds - (isLate ? 1 : 0), isLate});
            } else if (isIdle && use.inRun >= edge) {
                // Each step may take another slice of an input or an output, and so get to this one once.
                turns.push_back({&use, use.isWrite && !migrates_ ? 0.0 : 1.0, use.isWrite && !migrates_});
            } else {
                continue;
            }
            ends.push_back(turns.back().early);
        }
        std::ranges::reverse(turns);
        for (double done = 0; const double end : distinct(std::move(ends))) {
            const auto runs = [end](const Turn& turn) { return turn.early >= end; };
            // From its second round on, each round of a stretch finds what the one before left.
            walkRound(turns, runs, std::min(end - done, 1.0));
            walkRound(turns, runs, end - done - 1);
            done = end;
        }
        walkRound(turns, std::mem_fn(&Turn::isLate), 1);
        open_.isResult = array_.isResult && open_.writer;
        close(1);
    }

    void walkRound(std::span<const Turn> turns, const auto& runs, double count) {
        if (count <= 0)
            return;
        for (const Turn& turn : turns) {
            if (!runs(turn))
                continue;
            const Touch& use = *turn.use;
            if (use.isWrite) {
                close(count);
                open_.writer = use.loop;
                writes_ = use.callsInRound;
            } else if (open_.writer != use.loop && seen_.insert(use.loop).second) {
                open_.readers.push_back(use.loop);
                if (const double both = std::min(writes_, use.callsInRound); both > 1) {
                    frequent_.push_back(use.loop);
                    pieces_ = std::max(pieces_, both);
                }
            }
        }
    }

    void close(double count) {
        const double copies = paysLatency_ && bytes_ > 0 ? count : 0;
        add(open_, {count * bytes_, copies});
        // Between two rows that both take it piece by piece, each piece is a copy.
        if (copies > 0)
            add({open_.array, open_.writer, frequent_}, {0, copies * (pieces_ - 1)});
        open_ = {open_.array};
        seen_.clear();
        frequent_.clear();
        writes_ = 0;
        pieces_ = 1;
    }

    void add(const ArrayVersion& version, CopyVolume volume) {
        if (!version.isResult && version.readers.empty())
            return;
        const auto [known, isNew] =
            indices_.try_emplace({version.writer, version.readers, version.isResult}, versions_.size());
        if (isNew)
            versions_.push_back(version);
        versions_[known->second].traffic += volume;
    }

    const LoopArray& array_;
    bool migrates_;
    std::vector<ArrayVersion>& versions_;
    std::map<std::tuple<std::optional<LoopId>, std::vector<LoopId>, bool>, std::size_t> indices_;

    /// Of the layer. A copy of several layers is one copy.
    double bytes_ = 0;
    bool paysLatency_ = true;

    ArrayVersion open_;
    std::set<LoopId> seen_;
    /// Its writer's calls in a round.
    double writes_ = 0;
    /// The readers that have several too, and the most that both have.
    std::vector<LoopId> frequent_;
    double pieces_ = 1;
};

} // namespace

std::vector<TouchedShare> touchedSharesOf(const LoopTable& table) {
    // A table that was written by hand often leaves bytes_in and bytes_out rough beside its arrays.
    const bool isCounted = std::ranges::any_of(table.loops, [](const Loop& loop) { return loop.work != LoopWork(); });
    const auto shareOf = [&](double bytes, const std::vector<std::uint32_t>& arrays) {
        double all = 0;
        for (const std::uint32_t array : arrays)
            all += table.arrays[array].bytes;
        // Less than a byte could round to no share at all.
        const double touched = std::max(bytes, 1.0);
        return bytes > 0 && touched < kNearlyAll * all ? touched / all : 1;
    };
    std::vector<TouchedShare> shares(table.loops.size());
    for (LoopId id = 0; id < shares.size(); ++id)
        if (const Loop& loop = table.loops[id]; isCounted || loop.calls > table.steps)
            shares[id] = {shareOf(loop.bytesIn, loop.reads), shareOf(loop.bytesOut, loop.writes)};
    return shares;
}

std::vector<ArrayVersion> versionsOf(const LoopTable& table, bool migrates) {
    std::vector<ArrayVersion> versions;
    for (std::uint32_t array = 0; std::vector<Touch> & uses : usesOf(table, migrates))
        ArrayWalk(array++, table, migrates, versions).walk(std::move(uses));
    return versions;
}

} // namespace headroom
