#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

namespace headroom::test {

inline std::string contentOf(const std::filesystem::path& file) {
    return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

} // namespace headroom::test
