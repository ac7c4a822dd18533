#include "engine/import/traces/otf2/framing.h"

#include "engine/support/files.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>

namespace headroom::otf2 {
namespace {

constexpr std::uint8_t kEndOfChunk = 0;
constexpr std::uint8_t kEndOfFile = 2;
constexpr std::uint8_t kChunkHeader = 3;
constexpr std::uint8_t kTimestamp = 5;
constexpr std::uint8_t kAttributes = 6;
constexpr std::uint8_t kLittleEndian = 0x42;
constexpr std::uint8_t kLongLength = 0xff;
constexpr std::size_t kHeaderSize = 18;
constexpr std::size_t kWordSize = 8;
/// Events that hold one number in place of a length, where kLongLength stands for "undefined".
constexpr std::array<std::uint8_t, 10> kSingleNumberEvents{12, 13, 16, 17, 20, 21, 24, 28, 29, 30};

/// A record with a list whose count has more than one byte. libotf2 believes the count, and reads on past the record.
struct Listing {
    FileContent content;
    std::uint8_t type;
    /// The fields before the count: "n" for a compressed number, and "b" for a byte.
    std::string_view before;
};
constexpr std::uint8_t kMappingTable = 5;
constexpr std::uint8_t kGroup = 18;
constexpr std::uint8_t kProgramBegin = 83;
constexpr auto kListings = std::to_array<Listing>({{FileContent::Definitions, kGroup, "nnb"},
                                                   {FileContent::LocalDefinitions, kGroup, "nnb"},
                                                   {FileContent::LocalDefinitions, kMappingTable, "b"},
                                                   {FileContent::Events, kAttributes, ""},
                                                   {FileContent::Events, kProgramBegin, "n"}});

class Walker {
public:
    explicit Walker(FileContent content) : content_(content), events_(content == FileContent::Events) {}

    std::uint64_t soundEvents() const { return sound_; }
    std::size_t position() const { return position_; }

    /// The mark that ends the chunk, or nothing at damage.
    std::optional<std::uint8_t> walk(std::string_view chunk) {
        chunk_ = chunk;
        position_ = 0;
        if (chunk.size() < kHeaderSize || byte(0) != kChunkHeader)
            return std::nullopt;
        for (position_ = kHeaderSize; position_ < chunk.size();) {
            const std::uint8_t type = byte(position_);
            if (type == kEndOfChunk || type == kEndOfFile)
                return type;
            if (!(events_ && type == kTimestamp ? skipTimestamp() : skipRecord(type)))
                break;
        }
        return std::nullopt;
    }

private:
    std::uint8_t byte(std::size_t offset) const { return static_cast<std::uint8_t>(chunk_[offset]); }
    bool holds(std::size_t from, std::uint64_t size) const { return size <= chunk_.size() - from; }

    std::uint64_t word(std::size_t offset, std::size_t size = kWordSize) const {
        std::uint64_t value = 0;
        if (size == kWordSize && byte(1) == kLittleEndian && std::endian::native == std::endian::little) {
            std::memcpy(&value, &chunk_[offset], kWordSize);
            return value;
        }
        for (std::size_t i = 0; i < size; ++i)
            value = value << 8 | byte(offset + (byte(1) == kLittleEndian ? size - 1 - i : i));
        return value;
    }

    /// Each item takes a byte at least. A compressed number is its size and then so many bytes.
    bool holdsItsList(std::uint8_t type, std::size_t at, std::size_t end) const {
        if (events_ && type != kAttributes && type != kProgramBegin)
            return true;
        const auto* listing = std::ranges::find_if(
            kListings, [&](const Listing& known) { return known.type == type && known.content == content_; });
        if (listing == kListings.end())
            return true;
        for (const char field : listing->before)
            at += field == 'n' && at < end && byte(at) != kLongLength ? 1 + byte(at) : 1;
        return at < end && byte(at) <= kWordSize && at + byte(at) < end && word(at + 1, byte(at)) < end - at;
    }

    bool skipTimestamp() {
        if (!holds(position_, 1 + kWordSize))
            return false;
        const std::uint64_t time = word(position_ + 1);
        if (time < time_) {
            // Writers keep time in order, and either of the two times may be the false one.
            sound_ = soundBeforeTime_;
            return false;
        }
        time_ = time;
        soundBeforeTime_ = sound_;
        position_ += 1 + kWordSize;
        return true;
    }

    bool skipRecord(std::uint8_t type) {
        if (type < kTimestamp || !holds(position_, 2))
            return false;
        std::size_t data = position_ + 2;
        std::uint64_t length = byte(position_ + 1);
        if (length == kLongLength && events_ && std::ranges::binary_search(kSingleNumberEvents, type)) {
            length = 0;
        } else if (length == kLongLength) {
            if (!holds(data, kWordSize))
                return false;
            length = word(data);
            data += kWordSize;
        }
        if (!holds(data, length) || !holdsItsList(type, data, data + length))
            return false;
        position_ = data + length;
        sound_ += events_ && type != kAttributes ? 1 : 0;
        return true;
    }

    FileContent content_;
    bool events_;
    std::string_view chunk_;
    std::size_t position_ = 0;
    std::uint64_t time_ = 0;
    std::uint64_t sound_ = 0;
    std::uint64_t soundBeforeTime_ = 0;
};

} // namespace

Framing checkFraming(const std::filesystem::path& file, std::uint64_t chunkSize, FileContent content) {
    std::ifstream stream = openForReading(file);
    std::error_code ignored;
    std::string chunk(std::min<std::uint64_t>(chunkSize, std::filesystem::file_size(file, ignored)), '\0');
    Walker walker(content);
    for (std::uint64_t offset = 0;;) {
        stream.read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
        const auto size = static_cast<std::size_t>(stream.gcount());
        const std::optional<std::uint8_t> end = walker.walk(std::string_view(chunk).substr(0, size));
        if (end == kEndOfFile)
            return {.soundEvents = walker.soundEvents()};
        if (!end || size < chunkSize)
            return {.soundEvents = walker.soundEvents(), .damagedAt = offset + walker.position()};
        offset += size;
    }
}

} // namespace headroom::otf2
