#include "engine/prediction/preset_edits.h"

#include "engine/machine/gpus.h"
#include "engine/prediction/network_effects.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace headroom {
namespace {

constexpr std::string_view kJoint = " + ";

std::vector<std::string> namesIn(std::string_view joined) {
    std::vector<std::string> names;
    while (!joined.empty()) {
        const std::size_t end = std::min(joined.find(kJoint), joined.size());
        names.emplace_back(joined.substr(0, end));
        joined.remove_prefix(std::min(end + kJoint.size(), joined.size()));
    }
    return names;
}

std::string joined(const std::vector<std::string>& names) {
    return fmt::format("{}", fmt::join(names, kJoint));
}

const Preset* builtIn(const std::string& name) {
    for (const std::span<const Preset> list : {presets(), devicePresets(), nodePresets()})
        for (const Preset& preset : list)
            if (preset.changes.preset == name)
                return &preset;
    return nullptr;
}

bool touches(const MachineChanges& changes, PresetKind kind) {
    return std::ranges::any_of(changes.settings,
                               [kind](const Setting& setting) { return covers(kind, setting.parameter); });
}

void forgetSpentOrigins(MachineChanges& changes) {
    std::erase_if(changes.origins, [&](const TitledSettings& origin) {
        return std::ranges::find_first_of(origin.settings, changes.settings) == origin.settings.end();
    });
}

PresetKind kindOf(const Preset& preset) {
    if (preset.isCpuNode())
        return PresetKind::CpuNode;
    if (preset.isGpu() && preset.changes.find(ParameterId::NodeRanks))
        return PresetKind::GpuNode;
    if (preset.isGpuLink())
        return PresetKind::GpuLink;
    if (touches(preset.changes, PresetKind::Network))
        return PresetKind::Network;
    if (preset.isFpga())
        return PresetKind::Fpga;
    return preset.isGpu() ? PresetKind::Gpu : PresetKind::HostLink;
}

} // namespace

bool covers(PresetKind kind, ParameterId parameter) {
    const Subsystem group = describe(parameter).group;
    if (kind == PresetKind::CpuNode)
        return group == Subsystem::Cpu && parameter != ParameterId::CpuSpeed &&
               parameter != ParameterId::CpuMemoryShare;
    if (kind == PresetKind::GpuNode)
        return group == Subsystem::Gpu || group == Subsystem::Node || group == Subsystem::Transfer;
    if (kind == PresetKind::Network)
        return group == Subsystem::Network || group == Subsystem::Node || group == Subsystem::Collectives ||
               shapesNetwork(parameter);
    if (kind == PresetKind::Fpga || kind == PresetKind::GpuLink)
        return group == (kind == PresetKind::Fpga ? Subsystem::Fpga : Subsystem::Node);
    return kind == PresetKind::Machine || group == (kind == PresetKind::Gpu ? Subsystem::Gpu : Subsystem::Transfer);
}

std::vector<const Preset*> presetsOf(PresetKind kind) {
    const bool isDevice = kind != PresetKind::Machine && kind != PresetKind::Network;
    std::vector<const Preset*> found;
    for (const Preset& preset : isDevice ? allPresets() : presets())
        if (!isDevice || kindOf(preset) == kind)
            found.push_back(&preset);
    return found;
}

std::vector<const Preset*> presetsOf(const MachineChanges& changes) {
    std::vector<const Preset*> found;
    for (const std::string& name : namesIn(changes.preset))
        if (const Preset* preset = builtIn(name))
            found.push_back(preset);
    return found;
}

const Preset* presetOf(const MachineChanges& changes, PresetKind kind) {
    const Preset* last = nullptr;
    // A node of GPUs goes by the names of its parts.
    if (kind == PresetKind::GpuNode)
        for (const Preset* node : presetsOf(kind))
            if (changes.preset.find(node->changes.preset) != std::string::npos)
                last = node;
    for (const Preset* preset : presetsOf(changes))
        if (kindOf(*preset) == (kind == PresetKind::Machine ? PresetKind::Network : kind))
            last = preset;
    return last;
}

std::string machineFileOf(const MachineChanges& changes) {
    std::vector<std::string> names = namesIn(changes.preset);
    std::erase_if(names, builtIn);
    return joined(names);
}

bool isFromPreset(const MachineChanges& changes, ParameterId parameter) {
    const std::optional<Amount> amount = changes.find(parameter);
    return amount && std::ranges::any_of(presetsOf(changes), [&](const Preset* preset) {
               return preset->changes.find(parameter) == amount;
           });
}

void applyPreset(MachineChanges& changes, const Preset& preset) {
    const bool replacesFile = builtIn(preset.changes.preset) == nullptr || kindOf(preset) == PresetKind::Network;
    const bool isInsideNode = !replacesFile && touches(preset.changes, PresetKind::GpuLink);
    std::vector<std::string> names;
    for (const std::string& name : namesIn(changes.preset)) {
        const Preset* former = builtIn(name);
        // A network stays when the inside of its nodes changes.
        const bool isBeside = former != nullptr && isInsideNode && kindOf(*former) == PresetKind::Network;
        if (isBeside || (former != nullptr ? !touches(preset.changes, kindOf(*former)) : !replacesFile))
            names.push_back(name);
        else if (former != nullptr)
            for (const Setting& setting : former->changes.settings)
                if (changes.find(setting.parameter) == setting.amount)
                    changes.reset(setting.parameter);
    }
    if (!preset.changes.preset.empty())
        names.push_back(preset.changes.preset);
    changes.merge(preset.changes);
    changes.preset = joined(names);
    forgetSpentOrigins(changes);
}

void resetPart(MachineChanges& changes, PresetKind kind) {
    if (const Preset* node = kind == PresetKind::CpuNode ? presetOf(changes, kind) : nullptr) {
        for (const Setting& setting : node->changes.settings)
            changes.reset(setting.parameter);
        // The devices that it took from the loops come back.
        for (const ParameterId memory : {ParameterId::GpuMemory, ParameterId::FpgaMemory})
            if (changes.find(memory) == Amount{0})
                changes.reset(memory);
    }
    for (const Parameter& parameter : parameters())
        if (covers(kind, parameter.id))
            changes.reset(parameter.id);
    forgetSpentPresets(changes);
}

void forgetSpentPresets(MachineChanges& changes) {
    std::vector<std::string> names = namesIn(changes.preset);
    std::erase_if(names, [&](const std::string& name) {
        const Preset* preset = builtIn(name);
        return !touches(changes, preset != nullptr ? kindOf(*preset) : PresetKind::Machine);
    });
    changes.preset = joined(names);
    forgetSpentOrigins(changes);
}

} // namespace headroom
