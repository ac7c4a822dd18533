#include "widgets/shell/controls/machine_panel.h"

#include "engine/prediction/node_use.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/qt_text.h"
#include "widgets/shell/controls/parameter_group.h"
#include "widgets/shell/controls/preset_panel.h"
#include "widgets/shell/controls/program_section.h"
#include "widgets/shell/controls/ranks_section.h"
#include "widgets/shell/controls/region_section.h"
#include "widgets/shell/controls/section_order.h"
#include "widgets/shell/controls/share_section.h"
#include "widgets/shell/controls/step_section.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QScrollArea>
#include <QTimer>
#include <QToolButton>

#include <algorithm>
#include <set>

namespace headroom {
namespace {

constexpr auto kAdvancedKey = "machine.advanced";

std::string foldKey(const Section& section) {
    return "machine.folded." + section.title().toStdString();
}

} // namespace

MachinePanel::MachinePanel(Session& session, const LiveResults& live)
    : session_(session), live_(live), presets_(new PresetPanel(PresetPanel::Subject::WhatIf)),
      error_(makeParagraph({}, TextRole::Caption, tone::kError)), scroller_(new QScrollArea),
      advanced_(new QCheckBox("Show advanced parameters")), idleLine_(makeFlatButton("folded", {})) {
    error_->setContentsMargins(spacing::kPadding, 0, spacing::kPadding, spacing::kBetween);
    scroller_->setFrameShape(QFrame::NoFrame);
    scroller_->setFocusPolicy(Qt::NoFocus);
    scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller_->setWidgetResizable(true);
    scroller_->setWidget(makeSections());

    presets_->setContentsMargins(spacing::kPadding, spacing::kBetween, spacing::kPadding, spacing::kBetween);
    stackIn(this, {presets_, error_, makeDivider(), {scroller_, 1}});

    connect(presets_, &PresetPanel::presetChosen, this, [this](const Preset& preset) {
        changeProject("Choose " + toQt(preset.title), [&](Project& project) {
            applyPreset(project.active().machine, preset);
            giveDevicesOfNode(project.active(), {&preset, 1}, *session_.study()->whole(), project.setup.base);
            project.keepIntervalsOf(preset);
        });
    });
    connect(presets_, &PresetPanel::noneChosen, this, [this](PresetKind kind) {
        changeProject("Reset the machine", [kind](Project& project) { resetPart(project.active().machine, kind); });
    });
    connect(presets_, &PresetPanel::failed, this, [this](const QString& message) { showText(error_, message); });
    connect(idleLine_, &QToolButton::clicked, this, [this] {
        showsIdle_ = !showsIdle_;
        showIdleGroups();
    });
    connect(advanced_, &QCheckBox::toggled, this, &MachinePanel::showScenario);
    connect(&session, &Session::studyChanged, this, &MachinePanel::showStudy);
    connect(&session, &Session::changed, this, &MachinePanel::showScenario);
    connect(&live, &LiveResults::changed, this, &MachinePanel::showCurves);
}

void MachinePanel::setShowsCurves(bool shows) {
    if (std::exchange(showsCurves_, shows) != shows)
        showCurves();
}

void MachinePanel::showCurves() {
    std::vector<Curve> curves;
    if (showsCurves_)
        for (const Curve& curve : live_.results().curves)
            curves.push_back(live_.results().rebased(curve));
    for (ParameterGroup* group : groups_)
        group->showCurves(curves);
}

void MachinePanel::reveal(ParameterId parameter) {
    for (ParameterGroup* group : groups_)
        if (ParameterRow* row = group->reveal(parameter)) {
            showsIdle_ |= group->isIdle();
            showIdleGroups();
            focusOn(row);
        }
}

void MachinePanel::revealSpeed(const std::string& pattern) {
    if (ValueRow* row = regions_->reveal(pattern))
        focusOn(row);
}

void MachinePanel::revealRanks() {
    ranks_->setFolded(false);
    focusOn(ranks_);
}

void MachinePanel::focusOn(QWidget* row) {
    row->setFocus();
    // The row has no place until the layouts have run, and each of those asks for the next.
    QTimer::singleShot(0, row, [this, row] { scroller_->ensureWidgetVisible(row); });
}

void MachinePanel::saveState(ViewState& state) const {
    setStateFlag(state, kAdvancedKey, advanced_->isChecked());
    for (const Section* section : sections_)
        setStateFlag(state, foldKey(*section), section->isFolded());
}

void MachinePanel::restoreState(const ViewState& state) {
    advanced_->setChecked(stateFlag(state, kAdvancedKey).value_or(false));
    showsIdle_ = false;
    leading_.clear();
    showScenario();
    scroller_->ensureVisible(0, 0);
    for (Section* section : sections_) {
        const auto* group = qobject_cast<ParameterGroup*>(section);
        section->setFolded(stateFlag(state, foldKey(*section)).value_or(group && group->isIdle()));
    }
}

QWidget* MachinePanel::makeSections() {
    std::set<Subsystem> seen;
    for (const Parameter& parameter : parameters())
        if (seen.insert(parameter.group).second)
            groups_.push_back(new ParameterGroup(session_, parameter.group));
    sections_.assign(groups_.begin(), groups_.end());
    sections_.push_back(ranks_ = new RanksSection(session_));
    sections_.push_back(regions_ = new RegionSection(session_));
    sections_.push_back(new ShareSection(session_, live_));
    sections_.push_back(new ProgramSection(session_));
    sections_.push_back(new StepSection(session_));

    auto* content = new QWidget;
    fillWithPanelColour(content);
    column_ = new QVBoxLayout(content);
    column_->setContentsMargins(spacing::kInside, spacing::kInside, spacing::kBetween, spacing::kPadding);
    column_->setSpacing(spacing::kInside);
    for (Section* section : sections_)
        column_->addWidget(section);
    idleLine_->setAccessibleName("Groups with no effect");
    idleLine_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    column_->addWidget(idleLine_);
    auto* last = new QHBoxLayout;
    last->setContentsMargins(spacing::kBetween, spacing::kInside, 0, 0);
    last->addWidget(advanced_);
    column_->addLayout(last);
    QToolButton* calibrate = makeFlatButton("settings", "Calibrate a machine");
    calibrate->setToolTip("Fit the values to the output of benchmarks, in place of guessing them");
    connect(calibrate, &QToolButton::clicked, this, &MachinePanel::calibrationAsked);
    column_->addWidget(calibrate);
    column_->addStretch();
    return content;
}

void MachinePanel::showStudy() {
    if (!session_.isOpen())
        return;
    const Edits& edits = session_.project().active().edits;
    if (const bool hasLoops = session_.study()->loopsUnder(edits) != nullptr;
        std::exchange(hasLoops_, hasLoops) != hasLoops)
        leading_.clear();
    presets_->showStudy(*session_.study(), edits);
}

void MachinePanel::showIdleGroups() {
    QStringList titles;
    for (ParameterGroup* group : groups_) {
        group->setVisible(showsIdle_ || !group->isIdle());
        if (group->isIdle())
            titles << group->title();
    }
    constexpr qsizetype kMostNamed = 3;
    const bool isShort = titles.size() <= kMostNamed;
    idleLine_->setText("No effect here: " + (isShort ? titles.join(", ") : QString("%1 groups").arg(titles.size())));
    idleLine_->setToolTip(titles.join(", "));
    idleLine_->setIcon(themedIcon(showsIdle_ ? "unfolded" : "folded", tone::kMuted));
    idleLine_->setVisible(!titles.isEmpty());
}

void MachinePanel::orderSections() {
    if (leading_.isEmpty())
        leading_ = leadingSections(*session_.study(), hasLoops_);
    const QStringList& first = leading_;
    std::vector<QWidget*> order(sections_.begin(), sections_.end());
    order.push_back(idleLine_);
    std::ranges::stable_sort(order, {}, [&](const QWidget* part) {
        const auto* group = qobject_cast<const ParameterGroup*>(part);
        if (part == idleLine_ || (group != nullptr && group->isIdle()))
            return first.size() + (part == idleLine_ ? 1 : 2);
        return first.contains(part->objectName()) ? first.indexOf(part->objectName()) : first.size();
    });
    if (std::exchange(order_, order) == order)
        return;
    std::vector<QWidget*> stops;
    for (int place = 0; QWidget * section : order) {
        column_->removeWidget(section);
        column_->insertWidget(place++, section);
        for (QWidget* each = nextInFocusChain(); each != this; each = each->nextInFocusChain())
            if (section->isAncestorOf(each) && (each->focusPolicy() & Qt::TabFocus) != 0 && !each->focusProxy())
                stops.push_back(each);
    }
    // The Tab key does not follow a layout by itself.
    for (std::size_t stop = 1; stop < stops.size(); ++stop)
        setTabOrder(stops[stop - 1], stops[stop]);
}

void MachinePanel::showScenario() {
    showText(error_, {});
    if (!session_.isOpen())
        return;
    if (hasLoops_ != (session_.study()->loopsUnder(session_.project().active().edits) != nullptr))
        showStudy();
    presets_->showChanges(withDevicesOfNode(*session_.study(), session_.project().active()));
    for (ParameterGroup* group : groups_) {
        group->showValues();
        if (session_.gesture() == Gesture::Released)
            group->arrange(advanced_->isChecked());
    }
    if (session_.gesture() == Gesture::Released) {
        orderSections();
        showIdleGroups();
    }
}

void MachinePanel::changeProject(const QString& title, const Session::Change& change) {
    try {
        session_.edit(title, change);
    } catch (const UsageError& error) {
        showText(error_, toQt(error.what()));
    }
}

} // namespace headroom
