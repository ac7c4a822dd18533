#include "engine/simulation/folding/folded_calls.h"

#include "engine/simulation/folding/step_sampling.h"

#include <fmt/format.h>

namespace headroom {
namespace {

/// About 150 MB of tables, or for more members the room for one call that doubles its distance twice over.
constexpr std::size_t kMostEntriesKept = 3'000'000;
constexpr std::size_t kEntriesKeptForEach = 48;

/// One of its like steps tells.
bool takesTurns(const Method& method, CollectiveCall call) {
    call.sampling = call.members();
    return call.blocks.empty() && method.hasStepForEach(call.members()) &&
           !generateInShort(method, call).turns.list.empty();
}

} // namespace

bool CallShape::repeatsSteps() const {
    return members() >= kFewestSampled && recipe.method->hasStepForEach(members()) && recipe.blocks.empty() &&
           std::ranges::min(recipe.sizes) == std::ranges::max(recipe.sizes);
}

void FoldedCalls::add(const CallShape& shape, std::vector<TaskId> joins, bool canBeTimed, Plan& plan, const Job& job) {
    std::vector<std::uint32_t>& known = shapesByFirstRank_[shape.ranks.front()];
    const auto found = std::ranges::find_if(known, [&](std::uint32_t each) { return shapes[each] == shape; });
    const auto index = found != known.end() ? *found : static_cast<std::uint32_t>(shapes.size());
    if (index == shapes.size()) {
        known.push_back(index);
        shapes.push_back(shape);
        totals_.push_back(survey(index, plan, job));
    }
    (canBeTimed ? messageCount : untimedMessageCount) += totals_[index].messages;
    plan.contents.messageCount += totals_[index].messages;
    plan.contents.messageBytes += totals_[index].bytes;
    calls.push_back({index, canBeTimed, std::move(joins)});
}

FoldedCalls::Totals FoldedCalls::survey(std::uint32_t shape, Plan& plan, const Job& job) const {
    const CallShape& own = shapes[shape];
    PlanContents& contents = plan.contents;
    const auto& nodes = plan.workload->nodeOfRank;
    const auto totalsOf = [&](std::uint32_t sampling) {
        const std::shared_ptr<const StepTable> table = tableOf(shape, sampling, job);
        Totals totals;
        std::vector<std::uint32_t> received(own.members());
        table->forEachMessage([&](const StepTable::Entry& entry) {
            const bool isInside = !nodes.empty() && nodes[own.ranks[entry.from]] == nodes[own.ranks[entry.to]];
            (isInside ? contents.insideNodes : contents.betweenNodes) = true;
            contents.messages = true;
            contents.payloads |= entry.size > 1;
            contents.combines |= entry.combines && entry.size * own.combining > 0;
            if (own.mode == SendMode::Standard)
                contents.allEagerLimit = std::max(contents.allEagerLimit, entry.size);
            totals.bytes += entry.size;
            ++totals.messages;
            ++received[entry.to];
        });
        totals.hotSpot = 1.0 * std::ranges::max(received) * own.members() / std::max(totals.messages, 1.0);
        return totals;
    };
    if (!own.repeatsSteps())
        return totalsOf(1);
    const Totals few = totalsOf(samplingOf(own.members(), 0));
    const Totals more = totalsOf(samplingOf(own.members(), 1));
    const auto all = static_cast<double>(own.recipe.method->sizeFor(own.recipe.call()).transfers);
    return {all, std::lerp(few.bytes, more.bytes, (all - few.messages) / (more.messages - few.messages))};
}

std::shared_ptr<const StepTable> FoldedCalls::tableOf(std::uint32_t shape, std::uint32_t sampling,
                                                      const Job& job) const {
    if (const std::scoped_lock lock(mutex_); tables_.contains({shape, sampling}))
        return tables_.at({shape, sampling});
    const Method& method = *shapes[shape].recipe.method;
    CollectiveCall call = shapes[shape].recipe.call();
    call.sampling = sampling;
    // The steps inside a node are unlike the others, and leave the members out of step.
    call.nearSteps = std::min(static_cast<std::uint32_t>(std::ranges::count(call.nodes, call.nodes.front())) + 1,
                              call.members() / 16);
    const std::uint64_t most = method.mostTransfersFor(call);
    const std::string what = fmt::format("{}: the run, with its collectives as messages,", source);
    const auto requireIds = [&](std::uint64_t count) {
        if (count > StepTable::kMostEntries)
            throw InputError(
                fmt::format("{} has more than {} in one call, which is the limit.", what, StepTable::kMostEntries));
    };
    requireIds(most);
    if (most > kMostEntriesKept && !takesTurns(method, call))
        requireMoreMemory(static_cast<double>(most) * StepTable::kBytesPerEntry, what);
    auto table = std::make_shared<const StepTable>(generateInShort(method, call), call.members(), job);
    requireIds(table->idCount());
    // All messages of a step are under way at once.
    if (const double underWay = 1.0 * table->mostTurnsInStep * call.members(); underWay > kMostEntriesKept)
        requireMoreMemory(underWay * StepTable::kBytesPerEntry, what);
    const std::size_t room = std::max(kMostEntriesKept, kEntriesKeptForEach * call.members());
    if (const std::scoped_lock lock(mutex_); entriesKept_ + table->entries.size() <= room) {
        entriesKept_ += table->entries.size();
        tables_[{shape, sampling}] = table;
    }
    return table;
}

} // namespace headroom
