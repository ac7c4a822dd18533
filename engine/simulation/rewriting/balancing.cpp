#include "engine/simulation/rewriting/phases.h"
#include "engine/simulation/rewriting/rewrite.h"
#include "engine/simulation/rewriting/targets.h"
#include "engine/support/error.h"
#include "engine/workload/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace headroom {
namespace {

class Balancer {
public:
    Balancer(Rewrite& rewrite, const BalanceEdit& edit)
        : rewrite_(rewrite), original_(rewrite.original()), selected_(selectWork(original_, edit.pattern)),
          share_(edit.share), takesPart_(ranksThatRun(original_, selected_)), selectedOn_(original_.lanes.size()) {
        if (const auto reason = whyNotBalanced(original_, selected_))
            throw UsageError(fmt::format("\"{}\" cannot be balanced. {}", edit.pattern, *reason));
        // Work that one rank does alone can only go to ranks that never ran it.
        if (std::ranges::count(takesPart_, true) == 1)
            takesPart_.assign(takesPart_.size(), true);
        for (OperationId id = 0; id < selected_.size(); ++id)
            if (selected_[id])
                selectedOn_[rewrite_[id].lane].push_back(id);
    }

    void run() {
        if (share_ == 0)
            return;
        std::vector<PhasePart> sharing;
        forEachPhase(original_, [&](std::span<const PhasePart> parts) {
            rewrite_.job().throwIfStopped();
            sharing.clear();
            for (Rank rank = 0; rank < parts.size(); ++rank)
                if (takesPart_[rank])
                    sharing.push_back(parts[rank]);
            balancePhase(sharing);
            return true;
        });
        if (original_.hasStreams())
            balanceKernels();
    }

private:
    Duration selectedWork(PhasePart part) const {
        Duration sum{};
        for (const OperationId id : part)
            sum += selected_[id] ? rewrite_.workOf(id) : Duration();
        return sum;
    }

    /// The stretches between blocking calls that have more than a trace of the part's work.
    std::vector<PhasePart> occurrencesIn(PhasePart part) const {
        constexpr double kTrace = 0.05;
        std::vector<PhasePart> stretches;
        Duration longest{};
        for (auto begin = part.begin(); begin != part.end();) {
            auto end = std::find_if(begin, part.end(), [this](OperationId id) { return rewrite_.blocks(id); });
            end += end != part.end() ? 1 : 0;
            longest = std::max(longest, selectedWork(stretches.emplace_back(begin, end)));
            begin = end;
        }
        std::erase_if(stretches, [&](PhasePart stretch) { return selectedWork(stretch) <= kTrace * longest; });
        return stretches;
    }

    /// The region around an operation, so many levels below the whole program.
    NameId regionAt(OperationId id, std::size_t depth) const {
        std::vector<NameId> path;
        for (ScopeId scope = scopeOf(original_, id); scope != 0; scope = original_.scopes[scope].parent)
            if (!original_.scopes[scope].isMpiCall)
                path.push_back(original_.scopes[scope].name);
        return depth < path.size() ? path[path.size() - 1 - depth] : kNoName;
    }

    /// Ranks that pass through the same regions in one order are balanced region by region. Otherwise only the sum is.
    void balanceByRegions(std::span<const PhasePart> parts, std::size_t depth) {
        std::vector<std::vector<NameId>> regions(parts.size());
        std::vector<std::vector<PhasePart>> pieces;
        for (std::size_t index = 0; index < parts.size(); ++index) {
            const PhasePart part = parts[index];
            std::vector<NameId>& own = regions[index];
            std::vector<std::size_t> cuts;
            for (std::size_t place = 0; place < part.size(); ++place)
                if (const NameId region = regionAt(part[place], depth);
                    region != kNoName && (own.empty() || own.back() != region)) {
                    cuts.push_back(own.empty() ? 0 : place);
                    own.push_back(region);
                }
            if (own.empty() || own != regions.front())
                return even(parts);
            cuts.push_back(part.size());
            pieces.resize(own.size());
            for (std::size_t piece = 0; piece < own.size(); ++piece)
                pieces[piece].push_back(part.first(cuts[piece + 1]).subspan(cuts[piece]));
        }
        for (const std::vector<PhasePart>& same : pieces)
            balancePhase(same, depth + 1);
    }

    /// Ranks whose calls differ, as in a pipeline, may still run the work equally often.
    void balancePhase(std::span<const PhasePart> parts, std::size_t depth = 0) {
        std::vector<std::vector<PhasePart>> occurrences;
        std::size_t most = 0;
        for (const PhasePart part : parts)
            most = std::max(most, occurrences.emplace_back(occurrencesIn(part)).size());
        if (most < 2)
            return even(parts);
        if (std::ranges::any_of(occurrences, [&](const auto& own) { return own.size() != most; }))
            return balanceByRegions(parts, depth);
        std::vector<PhasePart> same(parts.size());
        for (std::size_t index = 0; index < most; ++index) {
            std::ranges::transform(occurrences, same.begin(), [&](const auto& own) { return own[index]; });
            even(same);
        }
    }

    /// A kernel's launches are paired by their number, among the ranks that have it.
    void balanceKernels() {
        std::map<NameId, std::map<Rank, std::vector<OperationId>>> launches;
        for (OperationId id = 0; id < selected_.size(); ++id)
            if (selected_[id] && rewrite_[id].kind == OperationKind::Kernel)
                launches[rewrite_[id].name][original_.rankOf(id)].push_back(id);
        for (const auto& [name, byRank] : launches) {
            std::vector<PhasePart> all;
            for (const auto& [rank, own] : byRank)
                all.emplace_back(own);
            std::vector<PhasePart> same(all.size());
            for (std::size_t index = 0; index < all.front().size(); ++index) {
                std::ranges::transform(all, same.begin(), [&](PhasePart own) { return own.subspan(index, 1); });
                even(same);
            }
        }
    }

    /// A rank that has ended, or does nothing at all, takes no share.
    void even(std::span<const PhasePart> parts) {
        Duration sum{};
        for (const PhasePart part : parts)
            sum += selectedWork(part);
        if (sum == Duration())
            return;
        const Duration mean =
            sum / static_cast<double>(std::ssize(parts) - std::ranges::count(parts, true, &PhasePart::empty));
        for (const PhasePart part : parts) {
            if (const Duration own = selectedWork(part); own > Duration()) {
                for (const OperationId id : part)
                    if (selected_[id])
                        rewrite_.scaleWork(id, 1 + share_ * (mean / own - 1));
            } else if (!part.empty() && !rewrite_[part.front()].runsOnDevice()) {
                give(part, share_ * mean);
            }
        }
    }

    /// A rank that has none of the work now does its share before its longest compute. The share counts as part of the
    /// nearest selected compute of that thread, so it keeps its name.
    void give(PhasePart part, Duration work) {
        const OperationId place = std::ranges::max(part, {}, [this](OperationId id) { return rewrite_.workOf(id); });
        const std::vector<OperationId>& own = selectedOn_[rewrite_[place].lane];
        const OperationId origin = own.empty() ? place : *std::min(std::ranges::lower_bound(own, place), own.end() - 1);
        const OperationId added = rewrite_.addWork(origin, work);
        rewrite_.startWith(added, place);
        rewrite_.order(added, place);
    }

    Rewrite& rewrite_;
    const Workload& original_;
    std::vector<bool> selected_;
    double share_;
    std::vector<bool> takesPart_;
    std::vector<std::vector<OperationId>> selectedOn_;
};

} // namespace

void balance(Rewrite& rewrite, const BalanceEdit& edit) {
    Balancer(rewrite, edit).run();
}

} // namespace headroom
