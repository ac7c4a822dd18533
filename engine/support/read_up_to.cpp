#include "engine/support/read_up_to.h"

#include "engine/support/files.h"

#include <algorithm>

namespace headroom {

std::string readUpTo(std::istream& in, std::size_t limit) {
    constexpr std::size_t kBlock = std::size_t{1} << 16;
    std::string content;
    while (in && content.size() < limit) {
        const std::size_t start = content.size();
        content.resize(start + std::min(kBlock, limit - start));
        in.read(&content[start], static_cast<std::streamsize>(content.size() - start));
        content.resize(start + static_cast<std::size_t>(in.gcount()));
    }
    return content;
}

std::string readUpTo(const std::filesystem::path& file, std::size_t limit) {
    std::ifstream in = openForReading(file);
    return readUpTo(in, limit);
}

} // namespace headroom
