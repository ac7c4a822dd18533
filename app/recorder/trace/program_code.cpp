#include "app/recorder/trace/program_code.h"

#include <algorithm>
#include <array>
#include <sstream>

namespace headroom::recorder {
namespace {

bool isRuntimeLibrary(const std::string& name) {
    constexpr std::array kStarts{"ld-linux",     "ld-2.",        "libc.so",  "libc-2.",     "libc++",    "libdl.",
                                 "libgcc_s.",    "libgfortran.", "libgomp.", "libiomp5.",   "libm.so",   "libm-2.",
                                 "libmpi.",      "libmpi_",      "libmpich", "libmpifort.", "libmvec.",  "libomp.",
                                 "libopen-pal.", "libpthread",   "librt.",   "libstdc++",   "linux-vdso"};
    return name.empty() || std::ranges::any_of(kStarts, [&](const char* start) { return name.starts_with(start); });
}

bool isInCompilersHeader(const SourceFrame& frame) {
    constexpr std::array kFolders{"/include/c++/", "/lib/gcc/", "/lib/clang/", "-linux-gnu/bits/", "-linux-gnu/c++/"};
    return frame.definition && std::ranges::any_of(kFolders, [&](const char* folder) {
               return frame.definition->file.find(folder) != std::string::npos;
           });
}

std::string nameByAddress(const std::filesystem::path& file, std::uint64_t function) {
    std::ostringstream name;
    name << file.filename().string();
    if (function != 0)
        name << "+0x" << std::hex << function;
    return name.str();
}

} // namespace

SourceLine ProgramCode::shown(const SourceLine& line) const {
    return isAnonymous_ ? SourceLine{std::filesystem::path(line.file).filename().string(), line.number} : line;
}

Context ProgramCode::call(const std::optional<Context>& caller, const std::string& function,
                          const SourceLine& definition) {
    Context context{regions.idOf({function, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING, shown(definition)})};
    if (caller) {
        context.caller = contexts.idOf(*caller);
        context.depth = caller->depth + 1;
    }
    return context;
}

std::optional<Context> ProgramCode::enter(std::optional<Context> caller, const std::filesystem::path& file,
                                          const StackFrame& frame) {
    if (frame.caller == kNoCallers || isRuntimeLibrary(file.filename().string()))
        return caller;
    const CodeOrigin& origin = symbols_.originOf(file, frame.address);
    if (origin.isStub)
        return caller;
    for (const SourceFrame& source : origin.frames) {
        if (isInCompilersHeader(source))
            continue;
        caller = call(caller, source.function.empty() ? nameByAddress(file, frame.function) : source.function,
                      source.definition.value_or(SourceLine()));
        if (source.line)
            caller->line = lines.idOf(shown(*source.line));
        else
            caller->address = frame.address;
    }
    return caller;
}

/// A path that breaks off at a function goes on as that function's others do, if they all agree. Those may break off
/// further up, so it waits until they are settled.
RankPaths ProgramCode::pathsOf(const RankSpool& rank) {
    struct Callers {
        std::set<std::optional<Context>> known;
        std::size_t unsettled = 0;
    };
    std::map<std::pair<std::uint32_t, std::uint64_t>, Callers> callersOfFunction;
    RankPaths paths(rank.frames.size());
    std::vector<bool> isSettled(paths.size());
    isSettled[kNoCallers] = true;
    std::vector<std::size_t> open;
    for (std::size_t id = kFirstFrame; id < paths.size(); ++id) {
        const StackFrame& frame = rank.frames[id];
        callersOfFunction[{frame.binary, frame.function}].unsettled += frame.caller == kUnknownCallers ? 0 : 1;
        open.push_back(id);
    }
    // Functions that call each other would wait for ever.
    bool isStuck = false;
    const auto settle = [&](std::size_t id) {
        const StackFrame& frame = rank.frames[id];
        Callers& callers = callersOfFunction[{frame.binary, frame.function}];
        std::optional<Context> caller = paths[frame.caller];
        if (frame.caller == kUnknownCallers && (callers.unsettled == 0 || isStuck)) {
            const bool agree = callers.unsettled == 0 && callers.known.size() == 1 && frame.function != 0;
            caller = agree ? *callers.known.begin() : call({}, "(unknown callers)", {});
        } else if (isSettled[frame.caller]) {
            callers.known.insert(caller);
            --callers.unsettled;
        } else {
            return;
        }
        paths[id] = enter(caller, rank.binaries[frame.binary], frame);
        isSettled[id] = true;
    };
    while (!open.empty()) {
        std::ranges::for_each(open, settle);
        isStuck = std::erase_if(open, [&](std::size_t id) { return isSettled[id]; }) == 0;
    }
    return paths;
}

std::vector<std::optional<SampledContext>> ProgramCode::sampledContextsOf(const RankPaths& paths) {
    std::vector<std::optional<SampledContext>> sampled(paths.size());
    for (std::size_t id = 0; id < paths.size(); ++id)
        if (const auto& path = paths[id])
            sampled[id] = {contexts.idOf({path->region, path->caller, path->depth}), path->depth};
    return sampled;
}

std::pair<std::string, std::optional<OTF2_SourceCodeLocationRef>> ProgramCode::callerOf(const Site& site) {
    // What follows the call may belong to another line or function.
    const CodeOrigin& origin = symbols_.originOf(site.file, site.address - 1);
    const std::string file = site.file.filename().string();
    const std::string caller = origin.symbol.empty() ? file : origin.symbol;
    if (const auto& line = origin.frames.back().line)
        return {caller, lines.idOf(shown(*line))};
    if (std::error_code unreadable; !isRuntimeLibrary(file))
        lacks_[file] = std::max(lacks_[file], !origin.symbol.empty()          ? Lack::Lines
                                              : exists(site.file, unreadable) ? Lack::Symbols
                                                                              : Lack::File);
    return {caller, std::nullopt};
}

} // namespace headroom::recorder
