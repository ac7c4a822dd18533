#include "engine/import/profiles/profile_text.h"
#include "engine/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace headroom::profiles {
namespace {

struct SourceLine {
    std::string_view file;
    std::uint32_t line = 0;
};

/// Reads "heat.c:16", which "(discriminator 3)" or "(inlined)" may follow.
std::optional<SourceLine> sourceLineOf(std::string_view text) {
    text = trimmed(text.ends_with(')') ? text.substr(0, text.rfind(" (")) : text);
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos || colon == 0 || text.starts_with("??"))
        return std::nullopt;
    const std::uint64_t line = wholeNumberOf(text.substr(colon + 1)).value_or(0);
    if (line == 0 || line > UINT32_MAX)
        return std::nullopt;
    return SourceLine{text.substr(0, colon), static_cast<std::uint32_t>(line)};
}

void add(LineProfile& profile, const SourceLine& place, double weight) {
    profile.files[std::string(place.file)].costs[place.line].weight += weight;
}

/// Their counts are nanoseconds.
bool isClock(std::string_view event) {
    return startsWithAny(event, {"cpu-clock", "task-clock"});
}

void noteFurtherEvents(const ProfileText& text, std::string_view event, ImportReport& report) {
    report.add(Severity::Warning,
               fmt::format("{} has several events. Only the first, {}, is used.", text.name(), event));
}

/// perf writes the decimal mark of the user's locale.
std::optional<double> percentOf(std::string_view word) {
    std::string digits(word);
    std::ranges::replace(digits, ',', '.');
    double value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return error == std::errc{} && std::string_view(end) == "%" && value >= 0 ? std::optional(value) : std::nullopt;
}

/// Two spaces or more divide the columns, so a path may have one.
std::optional<SourceLine> sourceLineIn(std::string_view columns) {
    for (columns = trimmed(columns); !columns.empty();) {
        const std::string_view column = columns.substr(0, std::min(columns.find("  "), columns.find('\t')));
        if (const std::optional<SourceLine> place = sourceLineOf(column))
            return place;
        columns = trimmed(columns.substr(column.size()));
    }
    return std::nullopt;
}

/// The parts of "heat 6904 647.885323: 250000 cpu-clock:pppH: …" that the user has asked for.
struct Sample {
    std::string event;
    std::optional<double> period;
};

Sample sampleOf(std::string_view line) {
    std::string_view previous;
    std::string_view second;
    for (std::string_view word = takeWord(line); !word.empty(); word = takeWord(line)) {
        if (word.ends_with(':') && std::isalpha(static_cast<unsigned char>(word[0])) != 0) {
            // With no time stamp between them, the number after the command's name is a process.
            const std::optional<std::uint64_t> period =
                second.empty() || second.ends_with(':') ? wholeNumberOf(previous) : std::nullopt;
            return {std::string(word.substr(0, word.size() - 1)),
                    period ? std::optional(static_cast<double>(*period)) : std::nullopt};
        }
        second = std::exchange(previous, word);
    }
    return {};
}

/// What perf script prints under an address: its line, or where it has none "libc.so.6[9a3f0]" or "??:0".
bool isPlace(std::string_view line) {
    return line.size() > 2 && line.starts_with("  ") && line[2] != ' ' &&
           (sourceLineOf(line) || line.ends_with(']') || line.ends_with(":0") || line.ends_with(":?"));
}

class ReportReader {
public:
    ReportReader(ProfileText& text, ImportReport& report) : text_(text), report_(report) {}

    LineProfile read() {
        while (const std::optional<std::string_view> line = text_.nextLine()) {
            if (!trimmed(*line).starts_with('#'))
                readRow(*line);
            else if (!readHeader(*line))
                break;
        }
        if (percents_ > 100.5 + kRounding * rows_)
            throw InputError(fmt::format("{}: its shares add up to {:.0f}%. Give one report, made with --no-children.",
                                         text_.name(), percents_));
        // Counts are exact where shares are rounded, but rows may have been left out.
        const bool isWhole = percents_ >= 100 - kRounding * rows_;
        profile_.weight = !hasCounts_ ? 100 : isWhole || percents_ < kRounding ? counts_ : counts_ * 100 / percents_;
        if (percents_ < 95 - kRounding * rows_ && rows_ > 0)
            report_.add(Severity::Warning, fmt::format("{} lists only {:.0f}% of the run, so loops may be missing.",
                                                       text_.name(), percents_));
        return std::move(profile_);
    }

private:
    static constexpr double kRounding = 0.005;

    /// False where the next event starts.
    bool readHeader(std::string_view line) {
        if (const std::size_t at = line.find("of event"); at != std::string_view::npos) {
            if (!event_.empty()) {
                noteFurtherEvents(text_, event_, report_);
                return false;
            }
            event_ = line.substr(std::min(line.find('\'', at) + 1, line.size()));
            event_ = event_.substr(0, event_.find('\''));
        } else if (containsAny(line, {"Event count"}) && isClock(event_)) {
            if (const auto count = wholeNumberOf(trimmed(line.substr(line.find(':') + 1))))
                profile_.cpuTime = Duration(static_cast<double>(*count));
        } else if (containsAny(line, {"Overhead", "Children"})) {
            hasChildren_ = containsAny(line, {"Children"});
            // Samples of a counter stand for periods of different lengths.
            hasCounts_ = containsAny(line, {"Samples"}) && isClock(event_);
        }
        return true;
    }

    void readRow(std::string_view row) {
        std::optional<double> percent = percentOf(takeWord(row));
        if (percent && hasChildren_)
            percent = percentOf(takeWord(row));
        // Such as a branch of a call graph.
        if (!percent)
            return;
        double weight = *percent;
        if (hasCounts_) {
            std::string_view word = takeWord(row);
            while (percentOf(word))
                word = takeWord(row);
            const std::optional<std::uint64_t> count = wholeNumberOf(word);
            if (!count)
                throw text_.faultInLine(fmt::format("\"{}\" is not a count of samples", excerpt(word)));
            counts_ += weight = static_cast<double>(*count);
        }
        percents_ += *percent;
        rows_ += 1;
        if (const std::optional<SourceLine> place = sourceLineIn(row))
            add(profile_, *place, weight);
    }

    ProfileText& text_;
    ImportReport& report_;
    LineProfile profile_;
    std::string event_;
    bool hasChildren_ = false;
    bool hasCounts_ = false;
    double percents_ = 0;
    double counts_ = 0;
    double rows_ = 0;
};

} // namespace

LineProfile readPerfReport(ProfileText& text, ImportReport& report) {
    return ReportReader(text, report).read();
}

LineProfile readPerfScript(ProfileText& text, ImportReport& report) {
    LineProfile profile;
    std::optional<Sample> first;
    bool hasFurtherEvents = false;
    // That of the last sample, until it is placed. Only the first frame of a call chain is the sample's own.
    double weight = 0;
    int frames = 0;
    while (const std::optional<std::string_view> line = text.nextLine()) {
        if (line->empty() || line->starts_with('#'))
            continue;
        if (line->starts_with('\t')) {
            weight = ++frames > 1 ? 0 : weight;
        } else if (isPlace(*line)) {
            if (const std::optional<SourceLine> place = sourceLineOf(*line); place && weight > 0)
                add(profile, *place, weight);
            weight = 0;
        } else {
            const Sample sample = sampleOf(*line);
            first = first.value_or(sample);
            hasFurtherEvents |= sample.event != first->event;
            profile.weight += weight = sample.event == first->event ? sample.period.value_or(1) : 0;
            frames = 0;
        }
    }
    if (hasFurtherEvents)
        noteFurtherEvents(text, first->event, report);
    if (first && first->period && isClock(first->event))
        profile.cpuTime = Duration(profile.weight);
    return profile;
}

} // namespace headroom::profiles
