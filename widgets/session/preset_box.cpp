#include "widgets/session/preset_box.h"

#include "engine/support/error.h"
#include "widgets/kit/file_prompt.h"
#include "widgets/kit/qt_text.h"

#include <QAbstractItemView>
#include <QWheelEvent>

namespace headroom {

PresetBox::PresetBox(const QString& none, PresetKind kind) : kind_(kind), offered_(presetsOf(kind)) {
    setAccessibleName("Preset");
    setFocusPolicy(Qt::StrongFocus);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    addItem(none);
    for (const Preset* preset : offered_) {
        addItem(toQt(preset->title));
        setItemData(count() - 1, plainToolTip(toQt(preset->source)), Qt::ToolTipRole);
    }
    addItem("Machine file…");
    view()->setMinimumWidth(view()->sizeHintForColumn(0));
    connect(this, &QComboBox::activated, this, &PresetBox::choose);
}

void PresetBox::showChanges(const MachineChanges& changes) {
    shown_ = changes;
    const Preset* preset = presetOf(changes, kind_);
    const std::string file = machineFileOf(changes);
    MachineChanges withPreset = changes;
    if (preset)
        withPreset.merge(preset->changes);
    withPreset.preset = changes.preset;
    const bool isChanged = (kind_ == PresetKind::GpuNode && presetOf(changes, PresetKind::Gpu)) ||
                           std::ranges::any_of(changes.settings, [&](const Setting& each) {
                               // What another kind of preset set shows in that one's box.
                               const bool isOfOther = preset == nullptr && isFromPreset(changes, each.parameter);
                               return covers(kind_, each.parameter) && !isOfOther;
                           });

    const bool isDevice = kind_ == PresetKind::Gpu || kind_ == PresetKind::Fpga;
    if (isDevice &&
        changes.find(kind_ == PresetKind::Gpu ? ParameterId::GpuMemory : ParameterId::FpgaMemory) == Amount{0})
        setPlaceholderText("None");
    else if (preset)
        setPlaceholderText(toQt(preset->title) + ", changed");
    else if (!file.empty())
        setPlaceholderText(shortName(file));
    else
        setPlaceholderText(itemText(0).endsWith(kBaselineMark) ? itemText(0).remove(kBaselineMark) + ", changed"
                                                               : "Custom");
    if (preset && withPreset == changes)
        setCurrentIndex(1 +
                        static_cast<int>(std::ranges::find(offered_, preset->name, &Preset::name) - offered_.begin()));
    else
        setCurrentIndex(isChanged ? -1 : 0);
    setToolTip(plainToolTip(toQt(preset ? preset->source : file)));
    update();
}

void PresetBox::wheelEvent(QWheelEvent* event) {
    event->ignore();
}

void PresetBox::choose(int index) {
    showChanges(shown_);
    if (index == 0)
        emit noneChosen();
    else if (index == count() - 1)
        askForMachineFile();
    else
        emit presetChosen(*offered_[index - 1]);
}

void PresetBox::askForMachineFile() {
    askForFile(this, "Open a machine file", {"Machine files (*.toml)"}, [this](const std::filesystem::path& file) {
        try {
            emit presetChosen(loadPreset(file.string()));
        } catch (const Error& error) {
            emit failed(toQt(error.what()));
        }
    });
}

} // namespace headroom
