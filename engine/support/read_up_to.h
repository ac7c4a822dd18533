#pragma once

#include <filesystem>
#include <istream>
#include <string>

namespace headroom {

/// The next `limit` bytes, or as many as there are. It takes memory only for those that it finds.
std::string readUpTo(std::istream& in, std::size_t limit);
/// The same from the start of a file. An InputError says why it cannot be opened.
std::string readUpTo(const std::filesystem::path& file, std::size_t limit);

} // namespace headroom
