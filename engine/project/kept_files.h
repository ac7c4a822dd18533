#pragma once

#include <filesystem>

/// Kinds of file that no output may replace, whichever document is open.
namespace headroom {

/// Throws an InputError if `file` is a trace, a part of one, or a benchmark's output.
void refuseToOverwriteMeasurement(const std::filesystem::path& file);
/// The same, and for a project.
void refuseToOverwriteKeptFile(const std::filesystem::path& file);

} // namespace headroom
