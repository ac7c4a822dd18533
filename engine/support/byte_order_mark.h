#pragma once

#include <string_view>

namespace headroom {

/// How many bytes at the start of a text are the mark that some editors put before UTF-8.
constexpr std::size_t byteOrderMarkIn(std::string_view text) {
    constexpr std::string_view kMark = "\xEF\xBB\xBF";
    return text.starts_with(kMark) ? kMark.size() : 0;
}

} // namespace headroom
