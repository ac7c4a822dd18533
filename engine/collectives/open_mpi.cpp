// The numbers and thresholds are those of Open MPI 4.1.4's component "tuned".

#include "engine/collectives/families.h"
#include "engine/collectives/libraries.h"
#include "engine/support/text.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace headroom {
namespace {

using enum CollectiveKind;
using enum CallForm;

struct Function {
    CollectiveKind kind;
    CallForm form;
    /// Its algorithms, by their number from 1. One in brackets is not advised: it repeats another, calls further
    /// collectives, aborts on the wrong number of ranks, or fails on some legal call, as its function's comment says.
    std::string_view numbered;
    /// "8=3 8K:6;" is: from 8 ranks on algorithm 3, and from 8 KiB on algorithm 6.
    std::string_view rules;
    std::string_view orderedRules;
};

constexpr auto kFunctions = std::to_array<Function>({
    // The rings write outside their buffer where a type's data does not start at its address.
    {Allreduce, Plain, "linear [reduce-bcast] recursive-doubling [ring] [ring] rabenseifner",
     "0=4 8:3 4K:4 8K:3 16K:4 64K:5 256K:6; 4=4 16:3 8K:6; 8=3 8K:6; 16=5 64:3 4K:6; 32=5 128:6; 64=3 256K:6;"
     "128=2 128K:3 256K:6; 256=2 4K:6; 512=2 2K:3 16K:6; 2048=2 2K:5 4K:3 16K:6; 4096=2 2K:5 16K:3 32K:6",
     "0=3 128K:1; 4=3; 8=3 1M:2; 16=3; 128=2 128K:3 512K:2; 256=2 4K:3 512K:2; 512=2 2K:3"},
    // Whatever cuts the buffer does so by elements, whose size may differ between ranks. That goes for segments too.
    {Bcast, Plain, "linear chain pipeline [split-binary] binary binomial k-nomial [scatter-allgather] [scatter-ring]",
     "0=3 32:5 256:3 512:7 1K:1 32K:5 128K:2 256K:1 512K:6 1M:5; 4=5 64:6 128:5 2K:6 8K:1 1M:2;"
     "8=7 8:5 64:7 4K:5 16K:6 32K:1; 16=7 4K:6 1M:8; 32=6 2K:7; 64=7; 128=6 2:5 16K:1 32K:5 64K:7; 256=7 16K:4 32K:7;"
     "1024=7 512K:8; 2048=7 256K:8; 4096=7 8K:5 16K:7 256K:8"},
    {Reduce, Plain, "linear chain pipeline binary binomial in-order-binary butterfly",
     "0=7 8:4 16:3 32:1 256K:3 512K:2 1M:3; 4=4 4K:2 64K:5 256K:1 512K:5 1M:1; 8=4 8K:5; 16=4 4K:5; 32=5;"
     "256=5 8K:6 16K:5; 512=5; 2048=5 512:6 1K:5 8K:6 16K:5; 4096=5 16:6 32:5 1K:6 2K:5 8K:6 16K:5",
     "0=6 8:1; 4=1; 8=6 1K:1 8K:6 16K:1 256K:6; 16=6; 128=6 512:1 1K:6; 256=6"},
    // In 4.1, Bruck's receives with the type of the send side.
    {Alltoall, Plain, "linear pairwise [bruck] [linear] [two-ranks]",
     "0=2; 2=2 2:5 4:2 16:5 64:2 256:5 4K:2 32K:4 256K:5 1M:2; 3=4 8K:1 16K:4 64K:1 512K:2 1M:1; 8=4 256K:1;"
     "16=4 4:3 512:4 8K:1 32K:4 256K:1 512K:4; 32=3 512:1 512K:4; 64=3 1K:1 2K:4 4K:1 256K:2; 128=3 1K:4 2K:1 256K:2;"
     "256=3 1K:4 8K:1 32K:2; 512=3 512:4 8K:1 16K:4 128K:1 256K:2; 1024=3 512:4 1K:1 2K:4 16K:1 256K:4;"
     "2048=3 1K:4 4K:1 8K:4 128K:1; 4096=3 2K:4 8K:1 16K:4 32K:1 64K:4"},
    {Alltoall, Varying, "[linear] [pairwise]", "0=2; 4=1; 64=2; 128=1; 256=2; 1024=1"},
    // Bruck's, to which recursive doubling falls back, counts many blocks' elements in an int. So do the binomial
    // gather
    // and scatter. A setting for these holds for calls of any size.
    {Allgather, Plain, "[gather-bcast] [bruck] [recursive-doubling] ring neighbour [two-ranks]",
     "0=3; 2=6; 3=3; 32=3 1K:5 64K:4; 64=3 512:5 64K:4; 128=3 512:5 128K:4 512K:5 1M:4;"
     "256=3 32:2 128:3 1K:5 128K:4 512K:5 1M:4; 512=3 64:2 256:3 2K:5; 1024=3 4:2 8:3 16:2 32:3 256:2 512:3 4K:5;"
     "2048=2 32:3 128:2 512:3 4K:5; 4096=3 2:2 8:3 16:2 512:3 4K:5"},
    {Allgather, Varying, "[gather-bcast] [bruck] [ring] [neighbour] [two-ranks]",
     "0=3; 2=3 2K:5 4K:3 8K:5; 3=1 256:4 4K:3 8K:4 16K:2 256K:4; 8=1 1K:2; 16=1 128:2 256K:3; 32=1 256:2 8K:3;"
     "64=1 256:2 4K:3; 128=2 1K:4 64K:3; 256=2 1K:3; 512=2 512:1 1K:2 4K:4 1M:3; 1024=2 4K:4"},
    {Barrier, Plain, "linear double-ring recursive-doubling bruck [two-ranks] tree",
     "0=3; 4=1; 8=3; 64=4; 256=6; 512=4; 1024=6; 4096=4"},
    {Gather, Plain, "linear [binomial] [linear-sync]",
     "0=3 2:1 4:2 32K:1 64K:2 128K:3; 4=2 1K:1 8K:2 32K:1 256K:3; 8=2; 256=2 2K:1 8K:2; 512=2"},
    {Gather, Varying, "[linear]", "0=1"},
    {Scatter, Plain, "linear [binomial] linear-nonblocking",
     "0=3 2:1 128K:3 256K:1; 4=2 2K:1 4K:2 8K:1 32K:3 1M:1; 8=2 16K:3 1M:1; 16=2 16K:1 32K:3; 32=2 512:3 8K:2 16K:3;"
     "64=2 512:3"},
    {Scatter, Varying, "[linear]", "0=1"},
    {ReduceScatter, Plain, "[reduce-scatterv] recursive-halving ring butterfly",
     "0=3 64K:4 128K:3; 4=1 8:2 256K:3; 8=2 256K:3; 32=1 64:2 2K:4 512K:3; 64=1 256:2 512:4 2K:2 4K:4;"
     "128=1 256:2 512:4; 256=1 256:2 1K:4; 512=1 512:2 2K:4 8K:2 16K:4; 1024=1 512:2 4K:4 16K:2 32K:4;"
     "2048=1 512:2 4K:4; 4096=1 1K:2 8K:4",
     "0=1"},
    {ReduceScatter, Block, "[reduce-scatterv] [recursive-doubling] recursive-halving butterfly",
     "0=2 4:4 8:3 16:4 128:3 256:4 4K:3 8K:4 128K:1; 4=3 8:2 32:4 256:3 8K:4 16K:3 1M:1; 8=1 4:3 32:4 128:3 512K:1 "
     "4M:4;"
     "16=1 32:3 512K:1 2M:3 4M:4; 32=3 4:1 16:4 64K:1 256K:4",
     "0=1"},
    // Their rules are looked up by the size of the datatype, which a trace lacks.
    {Scan, Plain, "[linear] [butterfly]", "0=1"},
    {Exscan, Plain, "[linear] [butterfly]", "0=1"},
});

/// By ranks, and then by size.
using Rules = std::map<std::uint64_t, std::map<Bytes, std::size_t>>;

Rules parseRules(std::string_view text) {
    const auto numberOf = [](std::string_view word) {
        return std::stoull(std::string(word)) << (word.ends_with('K') ? 10 : word.ends_with('M') ? 20 : 0);
    };
    Rules rules;
    for (const std::string_view block : splitAt(text, ';')) {
        const auto sides = splitAt(block, '=');
        for (const std::string_view rule : splitAt(sides[1], ' ')) {
            const auto parts = splitAt(rule, ':');
            rules[numberOf(sides[0])][parts.size() > 1 ? numberOf(parts[0]) : 0] = numberOf(parts.back());
        }
    }
    return rules;
}

struct Table {
    std::vector<const Method*> methods;
    std::vector<bool> isAdvised;
    Rules rules;
    Rules orderedRules;
};

const Table* tableFor(const CollectiveCall& call) {
    static const auto kTables = [] {
        std::map<std::pair<CollectiveKind, CallForm>, Table> tables;
        for (const auto& [kind, form, numbered, rules, orderedRules] : kFunctions) {
            Table& table =
                tables[{kind, form}] = {.rules = parseRules(rules), .orderedRules = parseRules(orderedRules)};
            for (const std::string_view name : splitAt(numbered, ' ')) {
                table.isAdvised.push_back(!name.starts_with('['));
                table.methods.push_back(
                    &methodNamed(kind, table.isAdvised.back() ? name : name.substr(1, name.size() - 2)));
            }
        }
        return tables;
    }();
    const auto found = kTables.find({call.kind, call.form});
    return found == kTables.end() ? nullptr : &found->second;
}

Bytes decidingSize(const CollectiveCall& call) {
    const Bytes total = std::reduce(call.sizes.begin(), call.sizes.end());
    if (call.kind == ReduceScatter && call.form == Plain)
        return total;
    return call.form == Varying ? total / call.members() : call.largestSize();
}

} // namespace

const Method& open_mpi::afterFallback(const Method& method, const CollectiveCall& call) {
    const std::uint64_t elements = elementsIn(call.largestSize());
    const auto instead = [&](std::string_view name) -> const Method& { return methodNamed(call.kind, name); };
    if (call.kind == Allgather && method.whyNotFor(call))
        return instead(method.name == "neighbour" ? "ring" : "bruck");
    if (call.kind == Allreduce && method.name == "ring" && elements < call.members())
        return instead("recursive-doubling");
    const bool halves = method.name == "rabenseifner" || method.alias == "rabenseifner";
    if (halves && elements < std::bit_floor(call.members()))
        return instead("linear");
    if ((method.name == "scatter-allgather" || method.name == "scatter-ring") && elements < call.members())
        return instead("linear");
    return instead(method.name == "split-binary" && elements < 2 ? "pipeline" : method.name);
}

const Method* open_mpi::defaultFor(const CollectiveCall& call) {
    const Table* table = tableFor(call);
    if (table == nullptr)
        return nullptr;
    const Rules& rules = call.commutes || table->orderedRules.empty() ? table->rules : table->orderedRules;
    const auto& bySize = std::prev(rules.upper_bound(call.members()))->second;
    const Method& method = *table->methods[std::prev(bySize.upper_bound(decidingSize(call)))->second - 1];
    // Its own rules ask for a fan-out of 0, which makes one chain.
    return method.name == "chain" ? findMethod(call.kind, "pipeline") : &afterFallback(method, call);
}

std::vector<OfferedMethod> open_mpi::offeredFor(const CollectiveCall& call) {
    std::vector<OfferedMethod> offered;
    const Table* table = tableFor(call);
    for (std::size_t index = 0; table != nullptr && index < table->methods.size(); ++index) {
        const Method& method = *table->methods[index];
        if (table->isAdvised[index] && !method.whyNotFor(call) && &afterFallback(method, call) == &method)
            offered.push_back({&method, std::to_string(index + 1), method.takesSegments && call.kind != Bcast});
    }
    return offered;
}

bool open_mpi::has(const Method& method, const CollectiveCall& call) {
    const Table* table = tableFor(call);
    return table != nullptr && std::ranges::count(table->methods, &method) > 0 &&
           &afterFallback(method, call) == &method;
}

void algorithms::runAsOpenMpiWould(Rounds& rounds, const CollectiveCall& whole, CollectiveKind kind, Bytes size) {
    const std::vector<Bytes> sizes(whole.members(), size);
    const CollectiveCall part{.kind = kind,
                              .sizes = kind == Gather ? whole.sizes : sizes,
                              .form = kind == Gather ? whole.form : Plain,
                              .commutes = whole.commutes};
    defaultOf(MpiLibrary::OpenMpi, part).plan(rounds, part);
}

} // namespace headroom
