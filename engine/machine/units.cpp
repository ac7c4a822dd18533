#include "engine/machine/units.h"

#include "engine/support/error.h"
#include "engine/support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

namespace headroom {
namespace {

struct Scale {
    std::string_view symbol;
    double factor;
};

template <std::size_t count>
std::optional<double> lookUp(const std::array<Scale, count>& scales, std::string_view symbol) {
    const auto found = std::ranges::find(scales, symbol, &Scale::symbol);
    return found == scales.end() ? std::nullopt : std::optional(found->factor);
}

bool removeSuffix(std::string_view& text, std::string_view suffix) {
    const bool found = lowerCase(text).ends_with(suffix);
    if (found)
        text.remove_suffix(suffix.size());
    return found;
}

/// Removes the first that fits.
bool removeAnySuffix(std::string_view& text, std::initializer_list<std::string_view> suffixes) {
    return std::ranges::any_of(suffixes, [&](std::string_view suffix) { return removeSuffix(text, suffix); });
}

std::optional<double> nanosecondsIn(std::string_view symbol) {
    // The micro sign and the Greek letter look alike, and both are typed.
    constexpr auto parts = std::to_array<Scale>({{"p", 1e-3},
                                                 {"pico", 1e-3},
                                                 {"n", 1},
                                                 {"nano", 1},
                                                 {"u", 1e3},
                                                 {"\u00B5", 1e3},
                                                 {"\u03BC", 1e3},
                                                 {"micro", 1e3},
                                                 {"m", 1e6},
                                                 {"milli", 1e6},
                                                 {"", 1e9}});
    if (removeAnySuffix(symbol, {"minutes", "minute", "mins", "min"}))
        return symbol.empty() ? std::optional(60e9) : std::nullopt;
    if (removeAnySuffix(symbol, {"hours", "hour", "hrs", "hr", "h"}))
        return symbol.empty() ? std::optional(3600e9) : std::nullopt;
    if (removeAnySuffix(symbol, {"seconds", "second", "secs", "sec", "s"}))
        return lookUp(parts, lowerCase(symbol));
    return std::nullopt;
}

std::optional<double> prefixFactor(std::string_view prefix) {
    constexpr std::array<Scale, 9> scales{{{"", 1},
                                           {"k", 1e3},
                                           {"m", 1e6},
                                           {"g", 1e9},
                                           {"t", 1e12},
                                           {"ki", 0x1p10},
                                           {"mi", 0x1p20},
                                           {"gi", 0x1p30},
                                           {"ti", 0x1p40}}};
    return lookUp(scales, lowerCase(prefix));
}

std::optional<double> bytesIn(std::string_view symbol) {
    if (removeAnySuffix(symbol, {"bytes", "byte", "b"}))
        return prefixFactor(symbol);
    return std::nullopt;
}

/// "K" is KiB, as MPI libraries and benchmarks take it.
std::optional<double> sizeIn(std::string_view symbol) {
    if (const std::optional<double> bytes = bytesIn(symbol))
        return bytes;
    removeSuffix(symbol, "i");
    return prefixFactor(std::string(symbol) + "i");
}

/// Here alone the case of a letter counts: b is a bit, and B a byte.
bool removeBits(std::string_view& symbol) {
    return symbol.ends_with('b') ? removeSuffix(symbol, "b") : removeAnySuffix(symbol, {"bits", "bit"});
}

/// "G" or "Gi"
bool isBarePrefix(std::string_view symbol) {
    return !symbol.empty() && prefixFactor(symbol);
}

std::optional<double> bytesPerSecondIn(std::string_view symbol, Unit unit) {
    if (removeAnySuffix(symbol, {"/s", "/sec", "/second", "ps"})) {
        if (!removeBits(symbol))
            return bytesIn(symbol);
    } else {
        // Networks are sold by their bits a second: 400G, 100GbE, 10 Gbit.
        if (!removeAnySuffix(symbol, {"be", "ige"}))
            removeBits(symbol);
        if (unit != Unit::Bandwidth || symbol.size() != 1)
            return std::nullopt;
    }
    const std::optional<double> bits = prefixFactor(symbol);
    return bits ? std::optional(*bits / 8) : std::nullopt;
}

std::optional<double> inHeldUnit(double number, std::string_view symbol, Unit unit) {
    std::optional<double> factor;
    switch (unit) {
    case Unit::Factor:
    case Unit::Count:
    case Unit::Number:
        return symbol.empty() ? std::optional(number) : std::nullopt;
    case Unit::Frequency:
        if (removeSuffix(symbol, "hz"))
            factor = prefixFactor(symbol);
        return factor ? std::optional(number * *factor / 1e9) : std::nullopt;
    case Unit::FlopRate:
        if (removeSuffix(symbol, "flop/s") || removeSuffix(symbol, "flops"))
            factor = lowerCase(symbol) == "p" ? 1e15 : prefixFactor(symbol);
        return factor ? std::optional(number * (*factor / 1e9)) : std::nullopt;
    case Unit::TimePerByte:
        if (!removeSuffix(symbol, "/byte"))
            removeSuffix(symbol, "/b");
        [[fallthrough]];
    case Unit::Time:
        factor = nanosecondsIn(symbol);
        break;
    case Unit::Size:
        factor = sizeIn(symbol);
        break;
    case Unit::Bandwidth:
    case Unit::ByteRate:
        factor = bytesPerSecondIn(symbol, unit);
        return factor ? std::optional(number * (*factor / 1e9)) : std::nullopt;
    default:
        break;
    }
    return factor ? std::optional(number * *factor) : std::nullopt;
}

std::string_view adviceFor(Unit unit) {
    constexpr std::array advice{R"(a factor such as "2x")",
                                R"(a whole number such as "4")",
                                R"(a time such as "5 us")",
                                R"(a time per byte such as "0.1 ns")",
                                R"(a size such as "64 KiB")",
                                R"(a bandwidth such as "200 Gb/s" or "25 GB/s")",
                                "a choice",
                                R"(a bandwidth such as "25 GB/s")",
                                R"(a rate such as "312 TFLOP/s")",
                                R"(a share such as "70%")",
                                R"(a frequency such as "300 MHz")",
                                R"(a number such as "2.5")"};
    return advice[static_cast<std::size_t>(unit)];
}

[[noreturn]] void refuse(std::string_view what, std::string_view text, std::string_view fault, Unit unit) {
    throw UsageError(fmt::format("{} is \"{}\", which {}. Write {}.", what, text, fault, adviceFor(unit)));
}

/// "1.20" becomes "1.2".
std::string briefNumber(double value) {
    std::string text = formatNumber(value);
    if (text.find('.') != std::string::npos)
        text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.'))
        text.pop_back();
    return text;
}

std::string withPrefix(double value, std::initializer_list<std::string_view> symbols) {
    const auto* symbol = symbols.begin();
    for (; value >= 999.5 && symbol + 1 != symbols.end(); ++symbol)
        value /= 1000;
    return fmt::format("{} {}", briefNumber(value), *symbol);
}

/// 1, -1, or 0 where there is none. Headroom itself prints a true minus, and editors make it a dash.
int removeSign(std::string_view& text) {
    for (const std::string_view sign : {"+", "-", "\u2212", "\u2013"}) {
        if (text.starts_with(sign)) {
            text = trimmed(text.substr(sign.size()));
            return sign == "+" ? 1 : -1;
        }
    }
    return 0;
}

Amount parseChoice(std::string_view text, std::span<const std::string_view> choices, std::string_view what) {
    const auto found = std::ranges::find(choices, lowerCase(text));
    if (found == choices.end())
        throw UsageError(fmt::format("{} is \"{}\". Write {} or {}.", what, text,
                                     fmt::join(choices.first(choices.size() - 1), ", "),
                                     choices.back() == "file" ? "the path of a file" : choices.back()));
    return {static_cast<double>(found - choices.begin())};
}

/// Data sheets put a no-break space before the unit.
std::string_view withoutSpace(std::string_view symbol) {
    symbol = trimmed(symbol);
    for (const std::string_view space : {"\u00A0", "\u202F"})
        if (symbol.starts_with(space))
            symbol.remove_prefix(space.size());
    return symbol;
}

} // namespace

std::span<const std::string_view> choicesOf(Unit unit) {
    static const std::map<Unit, std::vector<std::string_view>> kChoices{
        {Unit::Progress, {"async", "in-calls"}},
        {Unit::Topology, {"crossbar", "fat-tree", "dragonfly", "torus", "rail", "file"}},
        {Unit::Routing, {"minimal", "valiant", "adaptive"}},
        {Unit::Scheduling, {"fcfs", "round-robin", "fair"}},
        {Unit::RankOrder, {"auto", "block", "cyclic", "random", "file"}},
        {Unit::Allocation, {"packed", "spread", "random"}},
        {Unit::Toggle, {"off", "on"}},
        {Unit::Handshake, {"direct", "queued"}},
        {Unit::Routes, {"spread", "fixed"}},
        {Unit::TransferMode, {"copies", "unified", "coherent"}},
        {Unit::HostWork, {"waits", "overlaps", "shares"}},
        {Unit::Library, {"recorded", "open-mpi", "mpich", "generic", "intel-mpi", "cray-mpich", "nccl", "open-mpi-5"}}};
    const auto found = kChoices.find(unit);
    return found == kChoices.end() ? std::span<const std::string_view>() : found->second;
}

Amount parseAmount(std::string_view text, Unit unit, std::string_view what) {
    text = trimmed(text);
    if (!choicesOf(unit).empty())
        return parseChoice(text, choicesOf(unit), what);
    if (takesAuto(unit))
        return lowerCase(text) == "auto" ? Amount() : parseAmount(text, plainUnit(unit), what);
    std::string_view digits = text == "∞" ? "inf" : text;
    const int sign = removeSign(digits);
    double number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc{} || std::isnan(number))
        refuse(what, text, error == std::errc::result_out_of_range ? "is out of range" : "is not a number", unit);
    if (std::signbit(number))
        refuse(what, text, "has two signs", unit);

    const std::string_view symbol = withoutSpace(digits.substr(end - digits.data()));
    if (symbol.starts_with(','))
        refuse(what, text, "has a comma where a decimal point belongs", unit);
    if (symbol == "%" && sign != 0 && unit != Unit::Share) {
        if (sign < 0 && number > 100)
            refuse(what, text, "takes away more than all", unit);
        return {(100 + sign * number) / 100, true};
    }
    if (sign < 0 && number > 0)
        refuse(what, text, "is negative", unit);
    if (symbol == "x" || symbol == "X" || symbol == "×")
        return {number, true};
    if (symbol == "%")
        return {number / 100, unit != Unit::Share};
    if (const std::optional<double> value = inHeldUnit(number, symbol, unit))
        return {*value};
    if (symbol.empty() && (number == 0 || std::isinf(number) || (unit == Unit::Share && number <= 1)))
        return {number};
    if (isBandwidth(unit) && isBarePrefix(symbol))
        refuse(what, text, "may be bits or bytes", unit);
    refuse(what, text, symbol.empty() ? "has no unit" : "has the wrong unit", unit);
}

double parseQuantity(std::string_view text, Unit unit, std::string_view what) {
    const Amount amount = parseAmount(text, unit, what);
    if (amount.relative && unit != Unit::Factor)
        refuse(what, text, "is relative", unit);
    if (amount.value > (unit == Unit::Share ? 1 : 1e21))
        refuse(what, text, "is too large", unit);
    return amount.value;
}

Duration parseDuration(std::string_view text, std::string_view what) {
    const Amount amount = parseAmount(text, Unit::Time, what);
    if (amount.relative)
        refuse(what, text, "is not a time", Unit::Time);
    return Duration(amount.value);
}

TimeRange parseTimeRange(std::string_view text, std::string_view what) {
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos)
        throw UsageError(fmt::format(R"({} is "{}". Write FROM:TO, such as "10ms:25ms".)", what, text));
    const TimeRange range{parseDuration(text.substr(0, colon), what), parseDuration(text.substr(colon + 1), what)};
    if (range.to <= range.from)
        throw UsageError(fmt::format("{} is \"{}\", which does not end after it starts.", what, text));
    return range;
}

std::string formatValue(double value, Unit unit) {
    if (std::isinf(value))
        return "inf";
    if (takesAuto(unit) && value == 0)
        return "auto";
    switch (plainUnit(unit)) {
    case Unit::Factor:
        return briefNumber(value) + "×";
    case Unit::Count:
        return fmt::format("{:.0f}", value);
    case Unit::Time:
        return withPrefix(value, {"ns", "µs", "ms", "s"});
    case Unit::TimePerByte:
        return value > 0 && value < 0.01 ? briefNumber(value * 1000) + " ps/B" : briefNumber(value) + " ns/B";
    case Unit::Size:
        // A sum of sizes may be more than Bytes holds.
        return value < 0x1p63 ? formatBytes(static_cast<Bytes>(std::max(value, 0.0)))
                              : formatNumber(value / 0x1p60) + " EiB";
    case Unit::ByteRate:
        return withPrefix(value * 1e6, {"kB/s", "MB/s", "GB/s", "TB/s"});
    case Unit::FlopRate:
        return value > 0 && value < 0.1 ? withPrefix(value * 1e6, {"kFLOP/s", "MFLOP/s"})
                                        : withPrefix(value, {"GFLOP/s", "TFLOP/s", "PFLOP/s"});
    case Unit::Frequency:
        return withPrefix(value * 1e6, {"kHz", "MHz", "GHz"});
    case Unit::Number:
        return briefNumber(value);
    case Unit::Share:
        return briefNumber(100 * value) + "%";
    case Unit::Bandwidth:
        return withPrefix(value * 8e6, {"kb/s", "Mb/s", "Gb/s", "Tb/s"});
    default:
        return std::string(choicesOf(unit)[static_cast<std::size_t>(value)]);
    }
}

double toSi(double value, Unit unit) {
    if (unit == Unit::Time || unit == Unit::TimePerByte)
        return value / 1e9;
    return isBandwidth(unit) || unit == Unit::FlopRate || unit == Unit::Frequency ? value * 1e9 : value;
}

std::string_view siSymbol(Unit unit) {
    constexpr std::array symbols{"", "", "s", "s/B", "B", "B/s", "", "B/s", "FLOP/s", "", "Hz", ""};
    return choicesOf(unit).empty() ? symbols[static_cast<std::size_t>(plainUnit(unit))] : "";
}

} // namespace headroom
