#include "engine/prediction/fit/gpu_fit.h"

#include "engine/machine/gpus.h"
#include "engine/support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace headroom::fit {
namespace {

using enum ParameterId;

/// The doubts of a rate that the trace states or shows, and of one that follows from the GPU's architecture alone.
constexpr double kStatedRate = 0.1;
constexpr double kArchitecturesRate = 0.3;
/// Of a memory's peak, and of what the best kernels of a trace reach.
constexpr double kReachedShare = 0.9;
/// Of the peak of an AMD GPU's memory, as in the presets.
constexpr double kReachedOnAmd = 0.79;

struct Architecture {
    std::string_view name;
    /// The 32-bit operations of one multiprocessor in one cycle.
    double operations;
    /// In GHz, for a trace that gives none.
    double usualClock;
    /// A preset whose other rates stand in the same ratio to that.
    std::string_view like;
};

constexpr std::array<Architecture, 13> kArchitectures{{{"sm_70", 128, 1.53, "v100"},
                                                       {"sm_75", 128, 1.59, "t4"},
                                                       {"sm_80", 128, 1.41, "a100"},
                                                       {"sm_86", 256, 1.7, "l40s"},
                                                       {"sm_89", 256, 2.52, "l40s"},
                                                       {"sm_90", 256, 1.98, "h100"},
                                                       {"sm_100", 256, 2.06, "b200"},
                                                       {"sm_103", 256, 2.06, "b300"},
                                                       {"sm_120", 256, 2.52, "l40s"},
                                                       {"gfx908", 128, 1.5, "mi250x"},
                                                       {"gfx90a", 128, 1.7, "mi250x"},
                                                       {"gfx942", 128, 2.1, "mi300x"},
                                                       {"gfx950", 128, 2.4, "mi355x"}}};

double rateIn(const Preset& preset, ParameterId id) {
    return preset.changes.find(id).value_or(Amount()).value;
}

/// The best rate among the kernels that `amountOf` gives an amount, which must be so large that nothing else counts.
double bestRate(const Workload& recording, const auto& amountOf) {
    double best = 0;
    for (const Operation& operation : recording.operations)
        if (operation.kind == OperationKind::Kernel && operation.amount > 0)
            best = std::max(best, amountOf(recording.names[operation.name], recording.deviceWork[operation.partner]) /
                                      operation.amount);
    return best;
}

/// Any other kernel may be far from the memory's rate.
double streamedBytes(std::string_view name, const DeviceWork& work) {
    constexpr double kBeyondCaches = 128e6;
    return work.bytes >= kBeyondCaches && containsAny(name, {"vectorized_elementwise", "Memcpy DtoD"}) ? work.bytes : 0;
}

double denseOperations(std::string_view /*name*/, const DeviceWork& work) {
    constexpr double kLargeProduct = 3e10;
    constexpr double kBeyondRidges = 500;
    const bool has16Bits = work.format == NumberFormat::Fp16 || work.format == NumberFormat::Bf16;
    return has16Bits && work.operations >= std::max(kLargeProduct, kBeyondRidges * work.bytes) ? work.operations : 0;
}

class GpuFit {
public:
    GpuFit(const Workload& recording, const MachineChanges& given, Baseline& baseline)
        : recording_(recording), gpu_(recording.gpu), given_(given), baseline_(baseline) {
        if (const auto* found = std::ranges::find(kArchitectures, gpu_.architecture, &Architecture::name);
            found != kArchitectures.end() && gpu_.units > 0) {
            relative_ = usualGpuOf(gpu_.architecture);
            vectorRate_ = gpu_.units * found->operations * (gpu_.clock > 0 ? gpu_.clock : found->usualClock);
        }
    }

    void run() {
        if (const Preset* chosen = builtInGpuOf(given_)) {
            take(*chosen, 0);
        } else if (const Preset* named = recogniseGpu(gpu_.name, gpu_.memory); named != nullptr && !isSliceOf(*named)) {
            take(*named, 0);
            note(fmt::format(R"(The GPU reports itself as "{}", and has the rates of the preset {}.)", gpu_.name,
                             named->name));
        } else if (const Preset* twin = findTwin()) {
            take(*twin, kStatedRate);
            note(fmt::format("{}. It has the architecture, multiprocessors and memory of {}, and so its rates.",
                             whyNoPreset(), twin->name));
        } else {
            derive();
        }
        // One preset stands for several sizes of memory. The driver reports a little less than there is.
        if (gpu_.memory > 0 && std::abs(gpu_.memory / baseline_.machine[GpuMemory] - 1) > 0.1)
            set(GpuMemory, gpu_.memory);
        for (const ParameterId id : {GpuBandwidth, GpuMatrixRate, GpuVectorRate})
            if (isGiven(id))
                setDoubt(id, 0);
        setDoubt(GpuKernelLatency, 0);
    }

private:
    bool isGiven(ParameterId id) const { return given_.setsOutright(id); }
    void setDoubt(ParameterId id, double doubt) { baseline_.doubts[std::string(describe(id).name)] = doubt; }

    /// A relative value of the user's scales it.
    void set(ParameterId id, double value) {
        if (!isGiven(id))
            baseline_.machine.set(id, value * given_.find(id).value_or(Amount{1}).value);
    }

    void note(const std::string& text) {
        if (!isGiven(GpuBandwidth) && std::ranges::count(baseline_.notes, text, &Note::text) == 0)
            baseline_.notes.insert(baseline_.notes.begin(), {Severity::Remark, text});
    }

    std::string whyNoPreset() const {
        return gpu_.name.empty() ? "The trace does not name its GPU"
                                 : fmt::format(R"(No preset fits the GPU "{}")", gpu_.name);
    }

    /// A partition keeps the name of the whole.
    bool isSliceOf(const Preset& preset) const {
        constexpr double kLargestSlice = 0.6;
        return relative_ != nullptr && vectorRate_ < kLargestSlice * rateIn(preset, GpuVectorRate);
    }

    /// Such as an H800, which is an H100 with slower links.
    const Preset* findTwin() const {
        const bool isCard = containsAny(lowerCase(gpu_.name), {"pcie"});
        const Preset* twin = nullptr;
        for (const Preset& preset : devicePresets())
            if (relative_ != nullptr && preset.gpu.vendor == relative_->gpu.vendor &&
                std::abs(rateIn(preset, GpuVectorRate) / vectorRate_ - 1) < 0.03 &&
                rateIn(preset, GpuFp64VectorRate) == rateIn(*relative_, GpuFp64VectorRate) &&
                std::abs(gpu_.memory / preset.gpu.memory - 1) < 0.03 && gpu_.peakBandwidth == 0 &&
                (twin == nullptr ||
                 (twin->name.ends_with("-pcie") != isCard && preset.name.ends_with("-pcie") == isCard)))
                twin = &preset;
        return twin;
    }

    void take(const Preset& preset, double doubt) {
        for (const Setting& setting : preset.changes.settings)
            set(setting.parameter, setting.amount.value);
        for (const ParameterId id : {GpuBandwidth, GpuMatrixRate, GpuVectorRate})
            setDoubt(id, doubt);
    }

    void find(ParameterId id, double rate, double doubt, std::string_view from) {
        constexpr double kLeastRate = 1;
        constexpr double kMostRate = 1e9;
        if (isGiven(id))
            return;
        if (!(rate >= kLeastRate && rate <= kMostRate)) {
            unknown_.push_back(describe(id).name);
            return;
        }
        set(id, rate);
        setDoubt(id, doubt);
        found_.push_back(fmt::format("{} {}, from {}", describe(id).name, describeValue(baseline_.machine, id), from));
    }

    void derive() {
        const bool isKnownKind = relative_ != nullptr;
        if (isKnownKind)
            for (const Setting& setting : relative_->changes.settings)
                set(setting.parameter, setting.amount.value);
        const double ofPeak = gpu_.architecture.starts_with("gfx") ? kReachedOnAmd : kReachedShare;
        if (gpu_.peakBandwidth > 0)
            find(GpuBandwidth, ofPeak * gpu_.peakBandwidth, kStatedRate, "its memory's peak");
        else
            find(GpuBandwidth, bestRate(recording_, streamedBytes) / kReachedShare, kArchitecturesRate,
                 "its largest kernels");

        const std::string units = fmt::format("its {} multiprocessors of {}", gpu_.units, gpu_.architecture);
        if (const double reached = bestRate(recording_, denseOperations); reached > 0)
            find(GpuMatrixRate, reached / kReachedShare, kStatedRate, "its largest products");
        else
            find(GpuMatrixRate,
                 isKnownKind ? vectorRate_ * rateIn(*relative_, GpuMatrixRate) / rateIn(*relative_, GpuVectorRate) : 0,
                 kArchitecturesRate, units);
        find(GpuVectorRate, vectorRate_, gpu_.clock > 0 ? kStatedRate : kArchitecturesRate, units);

        std::string text = whyNoPreset() + ".";
        if (!found_.empty())
            text += fmt::format(" It has {}.", fmt::join(found_, "; "));
        if (!unknown_.empty())
            text += fmt::format(" Nothing tells its {}, so give the GPU before you ask about another. "
                                "Factors such as 2x hardly depend on that.",
                                fmt::join(unknown_, ", "));
        note(text);
    }

    const Workload& recording_;
    const ReportedGpu& gpu_;
    const MachineChanges& given_;
    Baseline& baseline_;
    /// A preset of its architecture, or null.
    const Preset* relative_ = nullptr;
    double vectorRate_ = 0;
    std::vector<std::string> found_;
    std::vector<std::string_view> unknown_;
};

} // namespace

const Preset* usualGpuOf(std::string_view architecture) {
    const auto* found = std::ranges::find(kArchitectures, architecture, &Architecture::name);
    return found == kArchitectures.end() ? nullptr : &*std::ranges::find(devicePresets(), found->like, &Preset::name);
}

void fitGpu(const Workload& recording, const MachineChanges& given, Baseline& baseline) {
    if (!doubtOfRate(baseline, GpuKernelLatency))
        GpuFit(recording, given, baseline).run();
}

std::optional<double> doubtOfRate(const Baseline& baseline, ParameterId rate) {
    const auto found = baseline.doubts.find(std::string(describe(rate).name));
    return found == baseline.doubts.end() ? std::nullopt : std::optional(found->second);
}

} // namespace headroom::fit
