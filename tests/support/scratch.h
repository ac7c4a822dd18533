#pragma once

#include "tests/support/content.h"

#include <QTemporaryDir>

#include <filesystem>
#include <fstream>

namespace headroom::test {

/// A folder that is removed with this object.
class Scratch {
public:
    std::filesystem::path operator/(const std::filesystem::path& name) const {
        return std::filesystem::canonical(folder_.path().toStdString()) / name;
    }

    /// Makes the file's folders too.
    std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const {
        std::filesystem::path file = *this / name;
        create_directories(file.parent_path());
        // Overwriting a file makes ext4 wait for the disk.
        remove(file);
        std::ofstream(file, std::ios::binary) << content;
        return file;
    }

private:
    QTemporaryDir folder_;
};

} // namespace headroom::test
