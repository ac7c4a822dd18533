#include "engine/import/traces/otf2/archive.h"

#include "engine/import/traces/otf2/anchor.h"
#include "engine/import/traces/otf2/framing.h"
#include "engine/support/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace headroom::otf2 {
namespace {

namespace fs = std::filesystem;

void silenceLibrary() {
    static std::once_flag once;
    const OTF2_ErrorCallback ignore = [](void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode code,
                                         const char*, va_list) { return code; };
    std::call_once(once, OTF2_Error_RegisterCallback, ignore, nullptr);
}

void require(OTF2_ErrorCode code, const fs::path& file) {
    if (code != OTF2_SUCCESS)
        throw Damage(fmt::format("{} is damaged: {}.", file.string(), OTF2_Error_GetDescription(code)));
}

bool isPresent(const fs::path& file) {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored);
}

Framing frame(const fs::path& file, std::uint64_t chunkSize, FileContent content) {
    if (!isPresent(file))
        throw Damage(fmt::format("{} is missing. Copy the whole folder that holds the .otf2 file.", file.string()));
    return checkFraming(file, chunkSize, content);
}

void requireWhole(const Framing& framing, const fs::path& file) {
    if (framing.damagedAt)
        throw Damage(fmt::format("{} is cut short or damaged at byte {}.", file.string(), *framing.damagedAt));
}

std::string textOf(auto get, auto... arguments) {
    char* text = nullptr;
    get(arguments..., &text);
    const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
    return text != nullptr ? text : "";
}

} // namespace

fs::path globalDefinitionsFile(const fs::path& anchor) {
    return fs::path(anchor).replace_extension(".def");
}

fs::path locationsFolder(const fs::path& anchor) {
    return fs::path(anchor).replace_extension();
}

Archive::Archive(fs::path anchor) : anchor_(std::move(anchor)) {
    silenceLibrary();
    openForReading(anchor_);
    if (anchor_.extension() != ".otf2") {
        throw InputError(
            fmt::format("{} is the anchor file of an OTF2 trace, and its name must end in .otf2.", anchor_.string()));
    }
    requireSoundAnchor(anchor_);
    reader_.reset(OTF2_Reader_Open(anchor_.c_str()));
    if (!reader_) {
        throw InputError(fmt::format("{} is damaged, or needs more than this build of libotf2 {} can read.",
                                     anchor_.string(), OTF2_VERSION));
    }
    require(OTF2_Reader_SetSerialCollectiveCallbacks(reader_.get()), anchor_);
    require(OTF2_Reader_GetChunkSize(reader_.get(), &eventChunk_, &definitionChunk_), anchor_);
    for (const std::uint64_t chunk : {eventChunk_, definitionChunk_}) {
        if (chunk < OTF2_CHUNK_SIZE_MIN || chunk > OTF2_CHUNK_SIZE_MAX)
            require(OTF2_ERROR_INVALID_SIZE_GIVEN, anchor_);
    }
}

std::string Archive::description() const {
    return textOf(OTF2_Reader_GetDescription, reader_.get());
}

std::string Archive::property(const std::string& name) const {
    return textOf(OTF2_Reader_GetProperty, reader_.get(), name.c_str());
}

fs::path Archive::eventFile(OTF2_LocationRef location) const {
    return locationsFolder(anchor_) / fmt::format("{}.evt", location);
}

fs::path Archive::definitionsFile(OTF2_LocationRef location) const {
    return eventFile(location).replace_extension(".def");
}

void Archive::readDefinitions(const OTF2_GlobalDefReaderCallbacks& callbacks, CallbackGuard& guard) {
    const fs::path file = globalDefinitionsFile(anchor_);
    requireWhole(frame(file, definitionChunk_, FileContent::Definitions), file);
    OTF2_GlobalDefReader* definitions = OTF2_Reader_GetGlobalDefReader(reader_.get());
    require(OTF2_Reader_RegisterGlobalDefCallbacks(reader_.get(), definitions, &callbacks, &guard), file);
    std::uint64_t count = 0;
    const OTF2_ErrorCode code = OTF2_Reader_ReadAllGlobalDefinitions(reader_.get(), definitions, &count);
    guard.rethrow();
    require(code, file);
}

void Archive::selectLocations(std::span<const OTF2_LocationRef> locations, const Archive* all) {
    for (const OTF2_LocationRef location : locations)
        require(OTF2_Reader_SelectLocation(reader_.get(), location), globalDefinitionsFile(anchor_));
    // The format lets a writer leave them out. Where it wrote them, ids and clocks are wrong without them.
    hasLocalDefinitions_ =
        (all != nullptr && all->hasLocalDefinitions_) ||
        textOf(OTF2_Reader_GetCreator, reader_.get()).starts_with("Score-P") ||
        std::ranges::any_of(locations, [&](OTF2_LocationRef location) { return isPresent(definitionsFile(location)); });
    require(OTF2_Reader_OpenDefFiles(reader_.get()), anchor_);
    require(OTF2_Reader_OpenEvtFiles(reader_.get()), anchor_);
}

void Archive::readLocalDefinitions(OTF2_LocationRef location) {
    const fs::path file = definitionsFile(location);
    requireWhole(frame(file, definitionChunk_, FileContent::LocalDefinitions), file);
    OTF2_DefReader* definitions = OTF2_Reader_GetDefReader(reader_.get(), location);
    std::uint64_t count = 0;
    const OTF2_ErrorCode code = OTF2_Reader_ReadAllLocalDefinitions(reader_.get(), definitions, &count);
    OTF2_Reader_CloseDefReader(reader_.get(), definitions);
    require(code, file);
}

void Archive::readEvents(OTF2_LocationRef location, std::uint64_t announced, const OTF2_EvtReaderCallbacks& callbacks,
                         CallbackGuard& guard) {
    const fs::path file = eventFile(location);
    if (announced == 0 && !isPresent(file))
        return;
    const Framing framing = frame(file, eventChunk_, FileContent::Events);
    if (framing.soundEvents > 0) {
        if (hasLocalDefinitions_)
            readLocalDefinitions(location);
        OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader_.get(), location);
        require(OTF2_Reader_RegisterEvtCallbacks(reader_.get(), events, &callbacks, &guard), file);
        std::uint64_t count = 0;
        const OTF2_ErrorCode code = OTF2_Reader_ReadLocalEvents(reader_.get(), events, framing.soundEvents, &count);
        OTF2_Reader_CloseEvtReader(reader_.get(), events);
        guard.rethrow();
        require(code, file);
    }
    requireWhole(framing, file);
    if (framing.soundEvents < announced) {
        throw Damage(fmt::format("{} holds {} of its {} events.", file.string(), framing.soundEvents, announced));
    }
}

} // namespace headroom::otf2
