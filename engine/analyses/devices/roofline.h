#pragma once

#include "engine/output/findings.h"
#include "engine/prediction/study.h"

namespace headroom {

/// The recorded calls of an operator's kernels whose shapes tell their work. All is summed over the ranks.
struct RooflineRow {
    std::string operatorName;
    /// Empty for a whole operator.
    std::string kernel;
    /// That of the most time.
    NumberFormat format = NumberFormat::Unknown;
    std::uint64_t calls = 0;
    Duration time{};
    double bytes = 0;
    double operations = 0;
    /// What they would take on the roof. Absent where the GPU's rates are unknown.
    std::optional<Duration> onRoof;

    double intensity() const { return operations / bytes; }
    /// These two are for each nanosecond.
    double operationRate() const { return operations / time.count(); }
    double byteRate() const { return bytes / time.count(); }
};

/// The most arithmetic of one kind that the GPU does in a nanosecond.
struct Roof {
    /// "bf16 products"
    std::string name;
    double rate = 0;
};

/// What the kernels of a recording achieved, beside what its GPU can.
struct Roofline {
    /// The longest first.
    std::vector<RooflineRow> operators;
    /// One for each kernel and size of work, in the order of their operators, and then the longest first.
    std::vector<RooflineRow> kernels;
    /// In bytes for each nanosecond. Where the GPU is unknown it is absent, and there are no roofs.
    std::optional<double> bandwidth;
    /// Those that the kernels lie under, the highest first.
    std::vector<Roof> roofs;
    /// The share of all kernels' time that is in the rows.
    double share = 0;

    std::string summary() const;
};

/// Absent where there is one.
std::optional<std::string> whyNoRoofline(const Study& study);
Roofline rooflineOf(const Study& study, const Job& job = {});

Table rooflineTable(std::string key, std::span<const RooflineRow> rows);

} // namespace headroom
