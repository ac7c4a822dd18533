#include "widgets/shell/controls/preset_panel.h"

#include "widgets/kit/charts/labels.h"
#include "widgets/kit/parts.h"
#include "widgets/session/headline_text.h"
#include "widgets/session/preset_box.h"

#include <QAbstractItemView>
#include <QGridLayout>

namespace headroom {
namespace {

bool suits(PresetKind kind, const Study& study, bool hasLoops) {
    if (!study.workload().hasStreams() && !hasLoops)
        return kind == PresetKind::Machine || kind == PresetKind::CpuNode;
    const auto acts = [&](ParameterId parameter) { return !study.whyNoEffect(parameter, study.baseline()); };
    if (kind == PresetKind::Network)
        return acts(ParameterId::NetworkLatency) || acts(ParameterId::NodeRanks);
    if (kind == PresetKind::GpuLink || kind == PresetKind::GpuNode)
        return study.workload().hasStreams() && (study.workload().allRanks() > 1 || study.workload().played) &&
               acts(ParameterId::NodeRanks);
    if (kind == PresetKind::CpuNode)
        return !study.workload().hasStreams();
    if (kind == PresetKind::HostLink)
        return hasLoops || acts(ParameterId::TransferLatency);
    return kind == PresetKind::Fpga ? hasLoops : kind == PresetKind::Gpu;
}

/// Loops move to the devices that the baseline has, though it leaves them idle.
QString idleDeviceName(PresetKind kind, const Machine& baseline) {
    if (kind != PresetKind::HostLink &&
        baseline[kind == PresetKind::Gpu ? ParameterId::GpuMemory : ParameterId::FpgaMemory] == 0)
        return "None";
    for (const Preset* preset : presetsOf(kind))
        if (preset->changes.applyTo(baseline) == baseline)
            return oneLine(preset->title);
    return "As given";
}

} // namespace

PresetPanel::PresetPanel(Subject subject) : subject_(subject) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setHorizontalSpacing(spacing::kBetween);
    grid->setVerticalSpacing(spacing::kInside);
    grid->setColumnStretch(1, 1);
    for (const auto& [kind, title] : {std::pair{PresetKind::Machine, "Machine"},
                                      {PresetKind::CpuNode, "Node"},
                                      {PresetKind::GpuNode, "GPU node"},
                                      {PresetKind::Gpu, "GPU"},
                                      {PresetKind::Fpga, "FPGA"},
                                      {PresetKind::HostLink, "Host link"},
                                      {PresetKind::GpuLink, "GPU link"},
                                      {PresetKind::Network, "Network"}}) {
        const int row = static_cast<int>(rows_.size());
        const auto& [label, box] =
            rows_.emplace_back(makeLabel(title, TextRole::Title), new PresetBox("Baseline", kind));
        if (kind != PresetKind::Machine)
            box->setAccessibleName(QString(title) + " preset");
        grid->addWidget(label, row, 0);
        grid->addWidget(box, row, 1);
        connect(box, &PresetBox::presetChosen, this, &PresetPanel::presetChosen);
        connect(box, &PresetBox::noneChosen, this, [this, part = kind] { emit noneChosen(part); });
        connect(box, &PresetBox::failed, this, &PresetPanel::failed);
    }
}

void PresetPanel::showStudy(const Study& study, const Edits& edits) {
    for (const auto& [label, box] : rows_) {
        const bool isShown = suits(box->kind(), study, study.loopsUnder(edits) != nullptr);
        label->setVisible(isShown);
        box->setVisible(isShown);
        box->setItemText(0, noneText(box->kind(), study));
        box->view()->setMinimumWidth(box->view()->sizeHintForColumn(0));
    }
}

void PresetPanel::showChanges(const MachineChanges& changes) {
    for (const auto& [label, box] : rows_)
        box->showChanges(changes);
}

QString PresetPanel::noneText(PresetKind kind, const Study& study) const {
    const bool isIdle = kind == PresetKind::Fpga || (!study.workload().hasStreams() && kind != PresetKind::Machine &&
                                                     kind != PresetKind::CpuNode && kind != PresetKind::Network);
    if (isIdle)
        return subject_ == Subject::WhatIf ? idleDeviceName(kind, study.baseline()) + PresetBox::kBaselineMark
                                           : idleDeviceName(kind, {});
    if (subject_ == Subject::WhatIf)
        return kind == PresetKind::Gpu ? baselineGpuName(study) + PresetBox::kBaselineMark : "Baseline";
    if (!study.workload().isRecorded() || kind == PresetKind::CpuNode)
        return "Assumed";
    return kind == PresetKind::Gpu ? "From the trace: " + recordedGpuName(study) : "Fitted to the trace";
}

} // namespace headroom
