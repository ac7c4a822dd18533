#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace headroom {

/// Nothing unless all of `text` is one number that the type holds. `how` is std::from_chars's base or format.
template <typename Number>
std::optional<Number> asNumber(std::string_view text, auto... how) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, how...);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

} // namespace headroom
