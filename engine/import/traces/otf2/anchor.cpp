#include "engine/import/traces/otf2/anchor.h"

#include "engine/support/error.h"
#include "engine/support/files.h"

#include <fmt/format.h>
#include <otf2/OTF2_GeneralDefinitions.h>

#include <limits>

namespace headroom::otf2 {
namespace {

using namespace std::string_view_literals;

constexpr auto kLittleEndianStart = "\x03\x42OTF2\0"sv;
constexpr auto kBigEndianStart = "\x03\x23OTF2\0"sv;
constexpr std::size_t kFixedPart = 46;
constexpr std::size_t kLayoutAt = 7;
constexpr std::size_t kSubstrateAt = 28;
constexpr std::size_t kCompressionAt = 29;

// Each layout adds to the end of the one before. libotf2 looks for the end mark only in the newest that it knows.
constexpr std::uint8_t kLayoutWithProperties = 2;
constexpr std::uint8_t kLayoutWithSnapshots = 3;
constexpr int kEndMark = 2;

void skipTexts(std::istream& stream, std::uint64_t count) {
    for (; count > 0 && stream.good(); --count)
        stream.ignore(std::numeric_limits<std::streamsize>::max(), '\0');
}

std::uint64_t numberOf(std::istream& stream, int size, bool isLittleEndian) {
    std::uint64_t number = 0;
    for (int place = 0; place < size; ++place)
        number |= std::uint64_t{static_cast<std::uint8_t>(stream.get())}
                  << 8 * (isLittleEndian ? place : size - 1 - place);
    return number;
}

} // namespace

void requireSoundAnchor(const std::filesystem::path& anchor) {
    const auto require = [&](bool holds, std::string_view otherwise) {
        if (!holds)
            throw InputError(fmt::format("{} {}.", anchor.string(), otherwise));
    };
    std::ifstream stream = openForReading(anchor);
    const std::string fixed = readUpTo(stream, kFixedPart);
    const bool isLittleEndian = fixed.starts_with(kLittleEndianStart);
    require(fixed.size() == kFixedPart && (isLittleEndian || fixed.starts_with(kBigEndianStart)) &&
                fixed[kLayoutAt] != 0,
            "is damaged: it does not begin as an anchor file does");
    require(fixed[kSubstrateAt] != OTF2_SUBSTRATE_SION,
            "belongs to a trace in SIONlib's containers, which cannot be read. Record it with "
            "SCOREP_TRACING_USE_SION=false");
    require(fixed[kSubstrateAt] == OTF2_SUBSTRATE_POSIX && fixed[kCompressionAt] == OTF2_COMPRESSION_NONE,
            "is damaged, or names a way of storing events that cannot be read");

    const auto layout = static_cast<std::uint8_t>(fixed[kLayoutAt]);
    // The machine's name, the creator and the description.
    skipTexts(stream, 3);
    if (layout >= kLayoutWithProperties) {
        skipTexts(stream, 2 * numberOf(stream, 4, isLittleEndian));
        // The trace's id, and then the counts of snapshots and thumbnails.
        stream.ignore(layout >= kLayoutWithSnapshots ? 15 : 7).get();
    }
    require(stream.good(), "is damaged: it is too short for what it announces");
    require(layout != kLayoutWithSnapshots || stream.get() == kEndMark, "is damaged: it has no end mark");
}

} // namespace headroom::otf2
