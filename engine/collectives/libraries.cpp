#include "engine/collectives/libraries.h"

#include "engine/support/text.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace headroom {
namespace {

using enum CollectiveKind;

const Method& genericFor(const CollectiveCall& call) {
    const Method& usual = defaultAlgorithm(call);
    if (!usual.whyNotFor(call))
        return usual;
    return methodNamed(call.kind, call.kind == Reduce      ? "in-order-binary"
                                  : call.kind == Allreduce ? "recursive-doubling"
                                                           : "butterfly");
}

bool canHalve(const CollectiveCall& call) {
    return call.commutes && elementsIn(call.largestSize()) >= std::bit_floor(call.members());
}

std::string_view mpichAllgather(Bytes total, bool doubles) {
    if (doubles)
        return total >= 524'288 ? "ring" : "recursive-doubling";
    return total >= 81'920 ? "ring" : "bruck";
}

/// Empty where MPICH's rules are not modelled.
std::string_view mpichName(const CollectiveCall& call) {
    const Bytes size = call.largestSize();
    const bool isSmall = call.members() < 8;
    const bool doubles = std::has_single_bit(call.members());
    switch (call.kind) {
    case Allreduce:
        return size > 8 && canHalve(call) ? "rabenseifner" : "recursive-doubling";
    case Reduce:
        return size > 2048 && canHalve(call) ? "butterfly" : call.commutes ? "binomial" : "";
    case Bcast:
        return isSmall || size <= 12'288    ? "binomial"
               : doubles && size <= 524'288 ? "scatter-allgather"
                                            : "scatter-ring";
    case Allgather:
        return mpichAllgather(size * call.members(), doubles);
    case Alltoall:
        return size > 32'768 ? "pairwise" : !isSmall && size <= 256 ? "bruck" : "linear";
    default:
        return {};
    }
}

struct MpichSetting {
    enum class Condition : std::uint8_t { Nothing, ElementPerRank, PowerOfTwo, NotInPlace };

    CollectiveKind kind;
    std::string_view method;
    const char* setting;
    Condition need = Condition::Nothing;
};
using Condition = MpichSetting::Condition;

constexpr auto kMpichSettings = std::to_array<MpichSetting>({
    {Allreduce, "recursive-doubling", "recursive_doubling"},
    {Allreduce, "rabenseifner", "reduce_scatter_allgather", Condition::ElementPerRank},
    {Reduce, "binomial", "binomial"},
    {Reduce, "butterfly", "reduce_scatter_gather", Condition::ElementPerRank},
    {Bcast, "binomial", "binomial"},
    {Bcast, "scatter-allgather", "scatter_recursive_doubling_allgather", Condition::PowerOfTwo},
    {Bcast, "scatter-ring", "scatter_ring_allgather"},
    {Allgather, "bruck", "brucks"},
    {Allgather, "recursive-doubling", "recursive_doubling", Condition::PowerOfTwo},
    {Allgather, "ring", "ring"},
    {Alltoall, "bruck", "brucks", Condition::NotInPlace},
    {Alltoall, "pairwise", "pairwise", Condition::NotInPlace},
    {Alltoall, "linear", "scattered", Condition::NotInPlace},
});

std::vector<OfferedMethod> offeredByMpich(const CollectiveCall& call) {
    std::vector<OfferedMethod> offered;
    for (const auto& [kind, name, setting, need] : kMpichSettings) {
        const Method& method = methodNamed(kind, name);
        const bool fits = need == Condition::PowerOfTwo ? std::has_single_bit(call.members())
                                                        : need != Condition::ElementPerRank || canHalve(call);
        if (kind == call.kind && fits && !method.whyNotFor(call))
            offered.push_back({&method, setting, false, need != Condition::Nothing});
    }
    return offered;
}

constexpr std::string_view kCray = "Cray MPICH";

} // namespace

std::optional<MpiLibrary> findLibrary(std::string_view name) {
    const std::string wanted = lowerCase(trimmed(name));
    const auto* found = std::ranges::find(kLibraryNames, wanted == "openmpi" ? "open-mpi" : std::string_view(wanted));
    return found == kLibraryNames.end() ? std::nullopt
                                        : std::optional(static_cast<MpiLibrary>(found - kLibraryNames.begin()));
}

MpiLibrary libraryOf(const RecordedMpi& recorded) {
    if (recorded.library == "NCCL")
        return MpiLibrary::Nccl;
    // Open MPI has had its present rules since 4.1.
    if (startsWithAny(recorded.library, {"Open MPI v4.1", "Open MPI v5"}))
        return recorded.library.starts_with("Open MPI v5") ? MpiLibrary::OpenMpi5 : MpiLibrary::OpenMpi;
    if (const auto relative = mpichRelativeOf(recorded); relative == kCray || relative == "Intel MPI")
        return relative == kCray ? MpiLibrary::CrayMpich : MpiLibrary::IntelMpi;
    return recorded.library.starts_with("MPICH") ? MpiLibrary::Mpich : MpiLibrary::Generic;
}

MpiLibrary familyOf(MpiLibrary library) {
    using enum MpiLibrary;
    constexpr std::array kFamilies{OpenMpi, Mpich, Generic, Mpich, Mpich, Generic, OpenMpi};
    return kFamilies[static_cast<std::size_t>(library)];
}

std::optional<std::string_view> mpichRelativeOf(const RecordedMpi& recorded) {
    // Cray's is "MPI VERSION    : CRAY MPICH version 8.1.25.17 (ANL base 3.4a2)".
    const std::string name = lowerCase(recorded.library);
    if (containsAny(name, {"cray mpich"}))
        return kCray;
    if (name.starts_with("intel(r) mpi"))
        return "Intel MPI";
    return name.starts_with("mvapich") ? std::optional<std::string_view>("MVAPICH") : std::nullopt;
}

bool fallsBack(const RecordedMpi& recorded) {
    constexpr std::string_view kStart = "MPICH Version:";
    if (!recorded.library.starts_with(kStart))
        return false;
    const std::string_view version = trimmed(std::string_view(recorded.library).substr(kStart.size()));
    int major = 0;
    std::from_chars(version.data(), version.data() + version.size(), major);
    return major >= 4;
}

bool takesOneAlgorithm(MpiLibrary library, CollectiveKind kind) {
    // Open MPI looks a rule for these up by the count and type of the send side, also where MPI ignores them. Ranks
    // then disagree on the algorithm, or crash on a null type.
    return library == MpiLibrary::Mpich || kind == Gather || kind == Scatter || kind == Allgather || kind == Alltoall;
}

const Method& defaultOf(MpiLibrary library, const CollectiveCall& call) {
    const Method* own = library == MpiLibrary::Nccl ? nccl::methodFor(call.kind) : nullptr;
    if (const Method* leaders = findMethod(call.kind, "two-level");
        own == nullptr && leaders != nullptr && knowsNodes(library) && call.form == CallForm::Plain &&
        !leaders->whyNotFor(call))
        return *leaders;
    if (familyOf(library) == MpiLibrary::OpenMpi)
        own = open_mpi::defaultFor(call);
    else if (familyOf(library) == MpiLibrary::Mpich && call.form == CallForm::Plain)
        own = findMethod(call.kind, mpichName(call));
    return own != nullptr ? *own : genericFor(call);
}

const Method* fallbackFrom(MpiLibrary library, const Method& method, const CollectiveCall& call) {
    if (call.form != CallForm::Plain)
        return nullptr;
    if (familyOf(library) == MpiLibrary::OpenMpi) {
        const Method* runs = &open_mpi::afterFallback(method, call);
        return runs != &method ? runs : nullptr;
    }
    const bool halves = std::ranges::any_of(kMpichSettings, [&](const MpichSetting& each) {
        return each.kind == call.kind && each.method == method.name && each.need == Condition::ElementPerRank;
    });
    return familyOf(library) == MpiLibrary::Mpich && halves && !canHalve(call) ? &defaultOf(library, call) : nullptr;
}

std::vector<OfferedMethod> offeredBy(MpiLibrary library, const CollectiveCall& call) {
    if (library == MpiLibrary::OpenMpi)
        return open_mpi::offeredFor(call);
    return library == MpiLibrary::Mpich && call.form == CallForm::Plain ? offeredByMpich(call)
                                                                        : std::vector<OfferedMethod>();
}

std::uint64_t elementsIn(Bytes size) {
    return size / (size % 8 == 0 ? 8 : size % 4 == 0 ? 4 : 1);
}

} // namespace headroom
