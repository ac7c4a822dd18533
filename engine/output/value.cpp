#include "engine/output/value.h"

#include <fmt/format.h>

#include <cmath>

namespace headroom {

Value::Value(std::optional<double> number, Format format) : Value(number) {
    format_ = format;
}

Value Value::speedup(std::optional<double> factor) {
    return {factor, [](double value) { return (std::isinf(value) ? "∞" : formatNumber(value)) + "×"; }};
}

Value Value::share(std::optional<double> part) {
    return {part, [](double value) { return fmt::format("{:.1f}%", 100 * value); }};
}

Value Value::error(std::optional<double> part) {
    return {part, [](double value) { return fmt::format("{:+.1f}%", std::abs(value) < 0.0005 ? 0 : 100 * value); }};
}

Value Value::size(std::optional<double> bytes) {
    return {bytes, [](double value) { return formatValue(value, Unit::Size); }};
}

Value Value::of(std::optional<double> value, Unit unit) {
    if (!value)
        return {};
    return choicesOf(unit).empty() ? Value(toSi(*value, unit)).saying(formatValue(*value, unit))
                                   : formatValue(*value, unit);
}

Value Value::saying(std::string text) const {
    Value worded = *this;
    worded.text_ = std::move(text);
    return worded;
}

std::string Value::text() const {
    if (text_)
        return *text_;
    if (const auto* number = get_if<double>(&data_))
        return format_(*number);
    if (const auto* count = get_if<std::int64_t>(&data_))
        return std::to_string(*count);
    if (const auto* words = get_if<std::string>(&data_))
        return *words;
    if (const auto* flag = get_if<bool>(&data_))
        return *flag ? "yes" : "no";
    if (isNull())
        return "-";
    std::string joined;
    for (const Value& item : get<List>(data_))
        joined += (joined.empty() ? "" : ", ") + item.text();
    return joined;
}

std::string Value::formatSeconds(double seconds) {
    return seconds == 0 ? "0" : formatDuration(std::chrono::duration<double>(seconds));
}

} // namespace headroom
