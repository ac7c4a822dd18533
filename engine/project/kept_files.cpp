#include "engine/project/kept_files.h"

#include "engine/formats/benchmarks/benchmarks.h"
#include "engine/formats/formats.h"
#include "engine/project/project_file.h"

#include <fmt/core.h>

namespace headroom {

void refuseToOverwriteMeasurement(const std::filesystem::path& file) {
    if (std::error_code ignored; !is_regular_file(file, ignored) || isProjectFile(file))
        return;
    // A machine file may be replaced, whatever benchmarks it quotes.
    if (isPartOfTrace(file) || (file.extension() != ".toml" && isBenchmarkOutput(file)))
        throw InputError(fmt::format("{}: is a trace or a benchmark's output, and would be lost. Choose another name.",
                                     file.string()));
}

void refuseToOverwriteKeptFile(const std::filesystem::path& file) {
    if (isProjectFile(file))
        throw InputError(fmt::format("{}: is a project, and would be lost. Choose another name.", file.string()));
    refuseToOverwriteMeasurement(file);
}

} // namespace headroom
