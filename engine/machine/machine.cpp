#include "engine/machine/machine.h"

#include "engine/support/as_number.h"
#include "engine/support/error.h"
#include "engine/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace headroom {
namespace {

/// A fat-tree's sizes would make nonsense of a dragonfly, so these go when the kind of topology changes.
bool belongsToOneKind(ParameterId id) {
    using enum ParameterId;
    return id == NetworkLocalRate || id == NetworkGlobalRate || (id >= NetworkNodePorts && id <= NetworkTorusZ);
}

/// A link's costs were measured under one eager limit. Sizes that turn eager follow the last eager range instead.
void extendEagerRanges(Machine& machine, double from, double to) {
    const double reach = std::min(to, kFarthestEagerExtension * from);
    for (const Parameter& parameter : parameters()) {
        if (!parameter.name.starts_with("network.") && !parameter.name.starts_with("node."))
            continue;
        SizeRanges ranges = machine.rangesOf(parameter.id);
        const auto startOf = [](const SizeRange& range) { return static_cast<double>(range.from); };
        const auto first = std::ranges::upper_bound(ranges, from, {}, startOf);
        const auto end = std::ranges::upper_bound(ranges, reach + 1, {}, startOf);
        if (first >= end)
            continue;
        std::prev(end)->from = static_cast<Bytes>(reach) + 1;
        ranges.erase(first, std::prev(end));
        machine.setRanges(parameter.id, std::move(ranges));
    }
}

/// "2:1"
double parseTaper(std::string_view text) {
    const std::size_t colon = text.find(':');
    const double down = asNumber<double>(trimmed(text.substr(0, colon))).value_or(0);
    const double up = asNumber<double>(trimmed(text.substr(colon + 1))).value_or(0);
    if (!(down > 0 && up > 0 && std::isfinite(down / up)))
        throw UsageError(
            fmt::format(R"(network.taper is "{}". Write ports to nodes, then uplinks, as in "2:1".)", text));
    // Vendors write the same blocking both ways round.
    if (down < up)
        throw UsageError(fmt::format(R"(network.taper is "{}", which may mean fewer uplinks than ports to nodes, or )"
                                     R"(more. Write "{:g}:{:g}" for fewer, or "{:g}" for more.)",
                                     text, up, down, down / up));
    return down / up;
}

void refuseIfAmbiguous(const Parameter& parameter, std::string_view text, Amount amount) {
    if (text.starts_with('+') && !(amount.relative && text.ends_with('%')) && std::isfinite(amount.value))
        throw UsageError(fmt::format(
            R"({} is "{}", which may be the new value or what to add. Write it with no sign{}.)", parameter.name, text,
            parameter.unit == Unit::Share ? "" : R"(, or as a change such as "+20%")"));
    // Links inside a node are sold in GB/s, and networks in Gb/s.
    if (const std::string symbol = lowerCase(text);
        parameter.id == ParameterId::NodeBandwidth &&
        (symbol.ends_with('k') || symbol.ends_with('m') || symbol.ends_with('g') || symbol.ends_with('t')) &&
        !symbol.ends_with("bit") && std::isfinite(amount.value))
        throw UsageError(fmt::format(R"({0} is "{1}", which may be bits or bytes. Write "{1}B/s" or "{1}b/s".)",
                                     parameter.name, text));
}

} // namespace

Machine::Machine() {
    std::ranges::transform(parameters(), values_.begin(), &Parameter::fallback);
}

void Machine::set(ParameterId id, double value) {
    const Parameter& parameter = describe(id);
    checkValue(parameter, value);
    const Unit unit = plainUnit(parameter.unit);
    const bool isWhole = unit == Unit::Count || unit == Unit::Size || !choicesOf(unit).empty();
    values_[static_cast<std::size_t>(id)] = isWhole ? std::round(value) : value;
}

Machine Machine::with(ParameterId id, double value) const {
    Machine changed = *this;
    changed.set(id, value);
    if (id == ParameterId::NetworkEagerLimit && changed[id] > (*this)[id])
        extendEagerRanges(changed, (*this)[id], changed[id]);
    if (id == ParameterId::NetworkTopology && value != (*this)[id] && (*this)[id] > 0)
        for (const Parameter& parameter : parameters())
            if (belongsToOneKind(parameter.id))
                changed.set(parameter.id, parameter.fallback);
    return changed;
}

double Machine::at(ParameterId id, Bytes size) const {
    const auto found = ranges_.find(id);
    if (found == ranges_.end())
        return (*this)[id];
    const auto above = std::ranges::upper_bound(found->second, size, {}, &SizeRange::from);
    return (*this)[id] * (above == found->second.begin() ? 1 : above[-1].factor);
}

double Machine::alongCurve(ParameterId id, double workingSet) const {
    const auto found = ranges_.find(id);
    if (found == ranges_.end())
        return (*this)[id];
    const SizeRanges& points = found->second;
    const auto sizeOf = [](const SizeRange& point) { return std::max(static_cast<double>(point.from), 1.0); };
    const auto above = std::ranges::upper_bound(points, workingSet, {}, sizeOf);
    if (above == points.begin() || above == points.end())
        return (*this)[id] * (above == points.begin() ? points.front() : points.back()).factor;
    const double along = std::log(workingSet / sizeOf(above[-1])) / std::log(sizeOf(*above) / sizeOf(above[-1]));
    return (*this)[id] * std::lerp(above[-1].factor, above->factor, along);
}

SizeRanges Machine::rangesOf(ParameterId id) const {
    return ranges_.contains(id) ? ranges_.at(id) : SizeRanges{};
}

void Machine::setRanges(ParameterId id, SizeRanges ranges) {
    const Parameter& parameter = describe(id);
    if (!ranges.empty() && !parameter.variesBySize() && !parameter.variesByWorkingSet())
        throw UsageError(fmt::format("{} is the same for all sizes.", parameter.name));
    if (ranges.size() > kMaxSizeRanges)
        throw UsageError(
            fmt::format("{} has more than {} ranges, which is the limit.", parameter.name, kMaxSizeRanges));
    if (std::ranges::adjacent_find(ranges, std::greater_equal{}, &SizeRange::from) != ranges.end())
        throw UsageError(fmt::format("The ranges of {} must start at rising sizes.", parameter.name));
    for (const SizeRange& range : ranges)
        if (!parameter.variesByWorkingSet())
            checkValue(parameter, range.factor);
        else if (!(range.factor > 0 && std::isfinite(range.factor)))
            throw UsageError(fmt::format("Each point of {} needs a value above 0 and below inf.", parameter.name));
    if (ranges.empty())
        ranges_.erase(id);
    else
        ranges_[id] = std::move(ranges);
}

std::vector<Bytes> Machine::rangeStarts() const {
    std::vector<Bytes> starts{0};
    for (const auto& [id, ranges] : ranges_)
        for (const SizeRange& range : ranges)
            if (describe(id).variesBySize())
                starts.push_back(range.from);
    std::ranges::sort(starts);
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    return starts;
}

std::span<const MeasuredCall> Machine::measuredCalls() const {
    if (!profile_.shared || profile_.shared->library != (*this)[ParameterId::CollectiveLibrary])
        return {};
    return profile_.shared->calls;
}

namespace {

/// Projects store their values in this order.
constexpr std::array kFittedWith{ParameterId::NetworkBandwidth, ParameterId::NetworkLatency,
                                 ParameterId::NetworkOverhead,  ParameterId::NetworkGap,
                                 ParameterId::NodeBandwidth,    ParameterId::NodeLatency,
                                 ParameterId::NodeOverhead,     ParameterId::NodeMemoryRate,
                                 ParameterId::NodeRanks,        ParameterId::NodeNics};

} // namespace

SharedProfile profileOf(std::vector<MeasuredCall> calls, const Machine& fittedWith) {
    LibraryProfile profile{fittedWith[ParameterId::CollectiveLibrary], std::move(calls)};
    if (!profile.calls.empty())
        for (const ParameterId id : kFittedWith)
            profile.fittedWith.push_back(fittedWith[id]);
    return {std::make_shared<const LibraryProfile>(std::move(profile))};
}

Machine Machine::asMeasured() const {
    Machine measured = *this;
    if (!measuredCalls().empty() && profile_.shared->fittedWith.size() == kFittedWith.size())
        for (std::size_t index = 0; index < kFittedWith.size(); ++index)
            measured.set(kFittedWith[index], profile_.shared->fittedWith[index]);
    return measured;
}

bool Machine::sameStructure(const Machine& other) const {
    return rangeStarts() == other.rangeStarts() && files_ == other.files_ && profile_ == other.profile_ &&
           std::ranges::all_of(parameters(), [&](const Parameter& parameter) {
               return parameter.effect != Effect::Structure || (*this)[parameter.id] == other[parameter.id];
           });
}

std::string describeValue(const Machine& machine, ParameterId parameter) {
    if (const SavedText* file = machine.files().sourceOf(parameter);
        file != nullptr && machine[parameter] == fileChoiceOf(describe(parameter)))
        return file->name;
    if (parameter == ParameterId::CollectiveLibrary && !machine.measuredCalls().empty())
        return formatValue(machine[parameter], Unit::Library) + " (as measured)";
    const bool varies =
        machine[parameter] > 0 && std::isfinite(machine[parameter]) && !machine.rangesOf(parameter).empty();
    return formatValue(machine[parameter], describe(parameter).unit) + (varies ? " (varies by size)" : "");
}

Setting parseSetting(std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos)
        throw UsageError(fmt::format(R"("{}" has no value. Write NAME=VALUE, such as network.latency=2us.)", text));
    return parseSetting(findParameter(text.substr(0, equals)), text.substr(equals + 1));
}

Setting parseSetting(const Parameter& parameter, std::string_view value) {
    value = trimmed(value);
    const bool isRatio = parameter.id == ParameterId::NetworkTaper && value.find(':') != std::string_view::npos;
    Amount amount = isRatio ? Amount{parseTaper(value)} : parseAmount(value, parameter.unit, parameter.name);
    refuseIfAmbiguous(parameter, value, amount);
    if (parameter.unit == Unit::Share && amount.relative)
        throw UsageError(fmt::format(R"({} is "{}". Write a share such as "70%".)", parameter.name, value));
    // Any baseline times 0 is 0, and times infinity is meant to be infinite even where the baseline is 0.
    if (amount.value == 0 || std::isinf(amount.value))
        amount.relative = false;
    if (!amount.relative && plainUnit(parameter.unit) == Unit::Count && amount.value != std::round(amount.value))
        throw UsageError(fmt::format("{} is \"{}\", which is not a whole number.", parameter.name, value));
    if (!amount.relative)
        checkValue(parameter, amount.value);
    return {parameter.id, amount};
}

void MachineChanges::set(Setting setting) {
    if (const auto kind = find(ParameterId::NetworkTopology);
        setting.parameter == ParameterId::NetworkTopology && kind && kind != setting.amount)
        std::erase_if(settings, [](const Setting& old) { return belongsToOneKind(old.parameter); });
    // Kept in the order of the parameters, so that equal changes compare equal.
    std::erase_if(settings, [&](const Setting& old) { return old.parameter == setting.parameter; });
    settings.insert(std::ranges::lower_bound(settings, setting.parameter, {}, &Setting::parameter), setting);
}

void MachineChanges::read(std::string_view text, const std::filesystem::path& folder) {
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
        const Parameter& parameter = findParameter(text.substr(0, equals));
        const std::string_view value = trimmed(text.substr(equals + 1));
        std::error_code ignored;
        if (fileChoiceOf(parameter) && std::ranges::count(choicesOf(parameter.unit), lowerCase(value)) == 0 &&
            (containsAny(value, {".", "/"}) || is_regular_file(folder / value, ignored)))
            return setFile(parameter.id, folder / value);
    }
    set(parseSetting(text));
}

void MachineChanges::setFile(ParameterId parameter, const std::filesystem::path& file) {
    files.read(parameter, file);
    set({parameter, {*fileChoiceOf(describe(parameter))}});
}

void MachineChanges::setBySize(ParameterId parameter, const std::map<Bytes, double>& values) {
    const Parameter& described = describe(parameter);
    if (described.variesByWorkingSet()) {
        const double shown = values.contains(0) ? values.at(0) : values.rbegin()->second;
        SizeRanges points;
        for (auto point = values.upper_bound(0); point != values.end(); ++point)
            points.push_back({point->first, point->second / shown});
        Machine().setRanges(parameter, points);
        set({parameter, {shown}});
        ranges[parameter] = std::move(points);
        return;
    }
    if (!values.contains(0))
        throw UsageError(fmt::format("{} has no value for the smallest messages.", described.name));
    const bool isPerByte = isBandwidth(described.unit) || described.unit == Unit::TimePerByte;
    std::optional<double> shown;
    for (const auto& [from, value] : values)
        if (value > 0 && std::isfinite(value) && (isPerByte || !shown))
            shown = value;

    SizeRanges factors;
    for (const auto& [from, value] : values)
        if (const double factor = shown ? value / *shown : 1; factor != (factors.empty() ? 1 : factors.back().factor))
            factors.push_back({from, factor});
    Machine().setRanges(parameter, factors);
    set({parameter, {shown.value_or(values.at(0))}});
    ranges[parameter] = std::move(factors);
}

void MachineChanges::reset(ParameterId parameter) {
    const bool dropsKind = parameter == ParameterId::NetworkTopology && find(parameter);
    std::erase_if(settings, [&](const Setting& setting) {
        return setting.parameter == parameter || (dropsKind && belongsToOneKind(setting.parameter));
    });
    ranges.erase(parameter);
    files.forget(parameter);
    if (parameter == ParameterId::CollectiveLibrary)
        profile = {};
}

std::optional<Amount> MachineChanges::find(ParameterId parameter) const {
    const auto found = std::ranges::find(settings, parameter, &Setting::parameter);
    return found == settings.end() ? std::nullopt : std::optional(found->amount);
}

bool MachineChanges::setsOutright(ParameterId parameter) const {
    const std::optional<Amount> amount = find(parameter);
    return amount && !amount->relative;
}

void MachineChanges::merge(const MachineChanges& later) {
    if (!later.preset.empty())
        preset = later.preset;
    // A link between GPUs assumes a rank and a NIC for each. That takes no cores from a program on the CPUs.
    const std::optional<Amount> cores = find(ParameterId::CpuCores);
    const bool keepsRanks = cores && find(ParameterId::NodeRanks) == cores && !later.find(ParameterId::CpuCores) &&
                            std::isinf(later.find(ParameterId::NodeMemoryRate).value_or(Amount{}).value) &&
                            later.find(ParameterId::NodeRanks) == later.find(ParameterId::NodeNics);
    for (const Setting& setting : later.settings)
        if (!keepsRanks || setting.parameter != ParameterId::NodeRanks)
            set(setting);
    for (const auto& [parameter, replacing] : later.ranges)
        ranges[parameter] = replacing;
    files.merge(later.files);
    if (later.profile.shared)
        profile = later.profile;
    for (const TitledSettings& origin : later.origins) {
        std::erase_if(origins, [&](const TitledSettings& earlier) { return earlier.title == origin.title; });
        origins.push_back(origin);
    }
}

Machine MachineChanges::applyTo(const Machine& baseline) const {
    const std::optional<Amount> kind = find(ParameterId::NetworkTopology);
    Machine machine = kind ? baseline.with(ParameterId::NetworkTopology, kind->value) : baseline;
    // A list of links brings its own bandwidth, which a setting replaces or scales.
    if (files.wiring && files.wiring->bandwidth && kind &&
        kind->value == fileChoiceOf(describe(ParameterId::NetworkTopology))) {
        machine.set(ParameterId::NetworkBandwidth, *files.wiring->bandwidth);
        machine.setRanges(ParameterId::NetworkBandwidth, {});
    }
    for (const auto& [parameter, amount] : settings) {
        const double value = amount.relative ? machine[parameter] * amount.value : amount.value;
        if (parameter == ParameterId::NetworkEagerLimit)
            machine = machine.with(parameter, value);
        else
            machine.set(parameter, value);
    }
    for (const auto& [parameter, replacing] : ranges)
        machine.setRanges(parameter, replacing);
    machine.addFiles(files);
    if (profile.shared)
        machine.setProfile(profile);
    return machine;
}

} // namespace headroom
