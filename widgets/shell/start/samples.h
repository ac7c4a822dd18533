#pragma once

#include <QString>

#include <filesystem>
#include <vector>

namespace headroom {

struct SampleStudy {
    QString title;
    QString description;
    std::filesystem::path path;
    /// The machine file that it is studied on. May be empty.
    std::filesystem::path machine;
    /// The id of the page that it opens on. May be empty.
    QString view;
    /// The start page groups the samples by it.
    QString question;
};

/// Where the samples are, beside the running program.
std::filesystem::path samplesFolder();
/// Those that the folder's samples.json lists. None if they were not installed.
std::vector<SampleStudy> readSamples(const std::filesystem::path& folder);

} // namespace headroom
