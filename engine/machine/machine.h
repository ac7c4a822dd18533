#pragma once

#include "engine/machine/compute_origin.h"
#include "engine/machine/library_profile.h"
#include "engine/machine/network/network_files.h"
#include "engine/machine/parameter.h"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace headroom {

/// From a message size on, a parameter is its value times a factor. So a slider scales all ranges alike.
struct SizeRange {
    Bytes from = 0;
    double factor = 1;

    bool operator==(const SizeRange&) const = default;
};
/// By rising size. Below the first, and where there is none, the factor is 1.
using SizeRanges = std::vector<SizeRange>;
/// The most ranges of one parameter.
inline constexpr std::size_t kMaxSizeRanges = 24;

/// What a workload runs on: a value for every parameter, in the units that `Unit` lists.
class Machine {
public:
    /// The machine that is assumed where nothing was recorded.
    Machine();

    double operator[](ParameterId id) const { return values_[static_cast<std::size_t>(id)]; }
    /// Rounds counts and sizes. Throws a UsageError if the parameter cannot take the value.
    void set(ParameterId id, double value);
    /// Another kind of topology comes with its own automatic sizes.
    Machine with(ParameterId id, double value) const;

    /// The value for a message of this size.
    double at(ParameterId id, Bytes size) const;
    /// The value for a loop's working set: straight between the ranges' starts over a logarithmic axis, and level
    /// past both ends.
    double alongCurve(ParameterId id, double workingSet) const;
    SizeRanges rangesOf(ParameterId id) const;
    /// Throws a UsageError if the parameter cannot take them.
    void setRanges(ParameterId id, SizeRanges ranges);
    /// 0, and each size at which a range of some link's parameter starts, rising.
    std::vector<Bytes> rangeStarts() const;

    const NetworkFiles& files() const { return files_; }
    void addFiles(const NetworkFiles& files) { files_.merge(files); }

    const SharedProfile& profile() const { return profile_; }
    void setProfile(SharedProfile profile) { profile_ = std::move(profile); }
    /// Empty unless the profile is that of this machine's library.
    std::span<const MeasuredCall> measuredCalls() const;

    /// Makes this the machine on which the compute of `origin` took its stated time. Copies remember that.
    void setComputeOrigin(const ComputeOrigin& origin) { computeOrigin_ = origin; }
    const ComputeOrigin& computeOrigin() const { return computeOrigin_; }
    /// Factor on the speed of compute: cpu.speed, and what this node and its sharing change beside the origin's.
    double computeSpeed() const;

    /// With the links and the placement that those calls were fitted with.
    Machine asMeasured() const;

    /// Whether the two differ only in costs and rates, so that one tape serves both.
    bool sameStructure(const Machine& other) const;
    bool operator==(const Machine&) const = default;

private:
    std::array<double, kParameterCount> values_{};
    std::map<ParameterId, SizeRanges> ranges_;
    NetworkFiles files_;
    SharedProfile profile_;
    ComputeOrigin computeOrigin_;
};

/// "1.2 µs", "1.2 µs (varies by size)", or the name of a file
std::string describeValue(const Machine& machine, ParameterId parameter);

/// For the machine's own library.
SharedProfile profileOf(std::vector<MeasuredCall> calls, const Machine& fittedWith);

struct Setting {
    ParameterId parameter{};
    Amount amount;

    bool operator==(const Setting&) const = default;
};

/// Reads "NAME=VALUE", or throws a UsageError.
Setting parseSetting(std::string_view text);
Setting parseSetting(const Parameter& parameter, std::string_view value);

/// What a machine file or a calibration set, so that it can be named, and later changes told from it.
struct TitledSettings {
    std::string title;
    std::vector<Setting> settings;

    bool operator==(const TitledSettings&) const = default;
};

/// Settings to lay over a machine, one per parameter at most.
struct MachineChanges {
    /// The preset or file that they started from, for display. Its values are among the settings.
    std::string preset;
    std::vector<Setting> settings;
    /// These replace the machine's own ranges, even where they are empty. A setting alone scales the ranges.
    std::map<ParameterId, SizeRanges> ranges;
    NetworkFiles files;
    /// Replaces the machine's own, if there is one.
    SharedProfile profile;
    /// For display, the earliest first.
    std::vector<TitledSettings> origins;

    void set(Setting setting);
    /// Reads "NAME=VALUE", where the value of a topology or a placement may be a file's path from `folder`.
    void read(std::string_view text, const std::filesystem::path& folder = {});
    /// Reads the file, and chooses it.
    void setFile(ParameterId parameter, const std::filesystem::path& file);
    /// Sets a parameter to each value from its size on. Its slider then shows the smallest messages' value, or for a
    /// bandwidth or a time per byte the largest messages'; a value that is ideal is passed over. For a device's rate
    /// they are the points of a curve, and its slider shows the value for the size 0, or else the last point's.
    void setBySize(ParameterId parameter, const std::map<Bytes, double>& values);
    /// Drops its setting and its ranges.
    void reset(ParameterId parameter);
    std::optional<Amount> find(ParameterId parameter) const;
    /// Whether it gives a value, and not a factor on the baseline's.
    bool setsOutright(ParameterId parameter) const;
    /// Lays `later` over these.
    void merge(const MachineChanges& later);
    Machine applyTo(const Machine& baseline) const;
    bool operator==(const MachineChanges&) const = default;
};

/// A raised eager limit extends the eager line at most this many times past its end: it says little of sizes beyond.
inline constexpr double kFarthestEagerExtension = 16;

} // namespace headroom
