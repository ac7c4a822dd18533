#pragma once

#include "engine/collectives/methods.h"
#include "engine/collectives/mpi_library.h"

namespace headroom {

/// What a library runs unless it is told otherwise, after its fallbacks: that of Open MPI 4.1 or MPICH 4.0, through one
/// leader for each node if it knows the nodes. None of them cuts segments. A call that their rules do not cover gets
/// the generic choice.
const Method& defaultOf(MpiLibrary library, const CollectiveCall& call);

/// What a library runs in place of a forced `method`, for a vector that is too short to cut. Null where it obeys.
const Method* fallbackFrom(MpiLibrary library, const Method& method, const CollectiveCall& call);

/// An algorithm that a library's settings can ask for.
struct OfferedMethod {
    const Method* method = nullptr;
    /// Its number in Open MPI's rules, or its name in MPICH's variables.
    std::string setting;
    bool takesSegments = false;
    /// It cannot run every call, and aborts on the others unless the library falls back.
    bool needsFallback = false;
};

/// Those that the library really runs for this call if asked: one that would fall back to another is left out. So is
/// one that fails on some legal call.
std::vector<OfferedMethod> offeredBy(MpiLibrary library, const CollectiveCall& call);
/// Whether a setting must hold for all calls of a function, whatever their size and ranks.
bool takesOneAlgorithm(MpiLibrary library, CollectiveKind kind);
/// Whether it is known to fall back from a forced algorithm that cannot run a call, as MPICH does since 4.0.
bool fallsBack(const RecordedMpi& recorded);
/// "Cray MPICH": the name of a library that is built on MPICH, but has collectives and settings of its own.
std::optional<std::string_view> mpichRelativeOf(const RecordedMpi& recorded);

/// A trace has no datatypes, so an element is taken to have 8 bytes, or else 4 or 1, whichever divides the size.
std::uint64_t elementsIn(Bytes size);

namespace nccl {
/// Null for a kind that it lacks.
const Method* methodFor(CollectiveKind kind);
/// How many times the link's latency a hop takes in the protocol for so long a vector.
double latencyFactorFor(Bytes whole);
} // namespace nccl

namespace open_mpi {
const Method* defaultFor(const CollectiveCall& call);
const Method& afterFallback(const Method& method, const CollectiveCall& call);
std::vector<OfferedMethod> offeredFor(const CollectiveCall& call);
/// Whether it has the algorithm at all, also where tuning would not advise it.
bool has(const Method& method, const CollectiveCall& call);
} // namespace open_mpi

} // namespace headroom
