#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace headroom::otf2 {

enum class FileContent : std::uint8_t { Definitions, Events, LocalDefinitions };

struct Framing {
    /// The events that lie whole and in order before any damage.
    std::uint64_t soundEvents = 0;
    /// The byte at which the file stops making sense.
    std::optional<std::uint64_t> damagedAt;
};

/// Steps over a file's records without decoding them. libotf2 does not notice where a file ends: given a cut one, it
/// goes on to parse whatever its buffer held before. So it is never asked for more than this finds.
Framing checkFraming(const std::filesystem::path& file, std::uint64_t chunkSize, FileContent content);

} // namespace headroom::otf2
