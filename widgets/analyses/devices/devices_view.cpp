#include "widgets/analyses/devices/devices_view.h"

#include "engine/support/text.h"
#include "widgets/analyses/devices/device_table.h"
#include "widgets/analyses/devices/kernel_bar.h"
#include "widgets/analyses/devices/overlap_chart.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/qt_text.h"

#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>

namespace headroom {
namespace {

using Column = DeviceModel::Column;
using Entries = std::vector<DeviceModel::Entry>;

void addEntries(Entries& entries, std::span<const DeviceRow> rows, Activity activity) {
    for (const DeviceRow& row : rows)
        entries.push_back({row, activity});
}

QString totalsOf(std::span<const DeviceRow> kernels, Duration runTime) {
    if (kernels.empty() || runTime.count() <= 0)
        return {};
    Duration critical{};
    std::uint64_t calls = 0;
    for (const DeviceRow& kernel : kernels) {
        critical += kernel.critical;
        calls += kernel.calls;
    }
    return toQt(counted(calls, "call")) + " of " + toQt(counted(kernels.size(), "kernel")) + " · " +
           (critical.count() > 0 ? percentText(critical / runTime) + " of the critical path"
                                 : "none is on the critical path, so faster ones gain nothing");
}

} // namespace

/// Exposed against hidden transfers, in the baseline and the what-if.
class OverlapPanel : public QWidget {
public:
    OverlapPanel();

    /// There must be a study.
    void setResults(const Results& results, bool isStale);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<BarGroup> groups_;
    bool isStale_ = false;
};

OverlapPanel::OverlapPanel() {
    setAccessibleName("Exposed and hidden");
    setToolTip(plainToolTip(kOverlapMeaning));
}

void OverlapPanel::setResults(const Results& results, bool isStale) {
    // The overlays would take the kernels' room. An export has them.
    groups_ = overlapGroups({.study = results.study, .scenario = results.scenario, .exact = results.exact});
    isStale_ = isStale;
    setMinimumHeight(qCeil(barGroupsHeight(groups_, Look::screen())));
    update();
}

void OverlapPanel::paintEvent(QPaintEvent* /*event*/) {
    const Look look = Look::screen();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setOpacity(isStale_ ? kStaleOpacity : 1);
    painter.setPen(look.theme.muted);
    if (groups_.empty())
        painter.drawText(rect(), Qt::TextWordWrap, "There is nothing that kernels could hide.");
    else
        paintBarGroups(painter, groups_, look, rect());
}

DevicesView::DevicesView(PageHost& host)
    : live_(host.live), totals_(new ElidedLabel(TextRole::Body, tone::kMuted)), filter_(new QLineEdit),
      kernels_(new DeviceTable("Kernels", "Kernel",
                               {Column::Name, Column::Critical, Column::Share, Column::Predicted, Column::Baseline,
                                Column::Calls, Column::Class, Column::Memory, Column::Basis})),
      kernelBar_(new KernelBar(host.session)),
      transfers_(new DeviceTable(
          "Copies and collectives", "Name",
          {Column::Name, Column::Share, Column::Predicted, Column::Baseline, Column::Calls, Column::Size})),
      overlap_(new OverlapPanel), transferPart_(makeTransfers()) {
    fillWithPanelColour(this);
    layOut();
    setFocusProxy(kernels_);
    transfers_->setSelectionMode(QAbstractItemView::NoSelection);

    connect(filter_, &QLineEdit::textChanged, this, [this](const QString& text) {
        kernels_->setFilter(text.trimmed());
        transfers_->setFilter(text.trimmed());
    });
    connect(kernels_, &DeviceTable::currentRowChanged, this,
            [this] { kernelBar_->showKernel(kernels_->currentRow()); });
    connect(kernels_, &DeviceTable::rowActivated, this, [this, &host](Column column) {
        if (column == Column::Class)
            kernelBar_->editClass();
        else if (column == Column::Memory)
            kernelBar_->editMemoryShare();
        else
            emit host.timelineAsked(target::Name{toQt(kernels_->currentRow()->name)});
    });
    connect(transfers_, &DeviceTable::rowActivated, this,
            [this, &host] { emit host.timelineAsked(target::Name{toQt(transfers_->currentRow()->name)}); });
    connect(kernelBar_, &KernelBar::speedChosen, &host, &PageHost::speedSliderAsked);
    connect(kernelBar_, &KernelBar::timelineAsked, &host,
            [&host](const QString& name) { emit host.timelineAsked(target::Name{name}); });
    connect(&host.session, &Session::replaced, filter_, &QLineEdit::clear);
    connect(&live_, &LiveResults::changed, this, &DevicesView::showResults);
}

bool DevicesView::isCurrent() const {
    return live_.isExact() && listed_.lock() == live_.results().exact && !listing_.isRunning();
}

void DevicesView::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    showResults();
}

void DevicesView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && !filter_->text().isEmpty())
        filter_->clear();
    else if (event->key() == Qt::Key_Slash)
        filter_->setFocus();
    else
        QWidget::keyPressEvent(event);
}

void DevicesView::layOut() {
    totals_->setObjectName("kernelTotals");
    filter_->setAccessibleName("Filter by name or class");
    filter_->setPlaceholderText("Filter by name or class  ( / )");
    filter_->setClearButtonEnabled(true);
    filter_->setFixedWidth(34 * fontMetrics().averageCharWidth());
    QBoxLayout* heading =
        horizontalBox(spacing::kBetween, {makeLabel("Kernels", TextRole::Title), {totals_, 1}, filter_});

    layOutPage(this, spacing::kBetween, {heading, {kernels_, 5}, kernelBar_, {transferPart_, 3}});
}

QWidget* DevicesView::makeTransfers() {
    auto* legend = new LegendBar;
    legend->setLegend(overlapLegend());
    QBoxLayout* heading =
        horizontalBox(spacing::kPadding, {makeLabel("Overlap with kernels", TextRole::Title), {legend, 1}});

    auto* part = new QWidget;
    auto* grid = new QGridLayout(part);
    grid->setContentsMargins({});
    grid->setHorizontalSpacing(spacing::kSection);
    grid->setVerticalSpacing(spacing::kInside);
    grid->addWidget(makeDivider(), 0, 0, 1, 2);
    grid->addWidget(makeLabel("Copies and GPU collectives", TextRole::Title), 1, 0);
    grid->addWidget(transfers_, 2, 0);
    grid->addLayout(heading, 1, 1);
    grid->addWidget(overlap_, 2, 1);
    grid->setColumnStretch(0, 4);
    grid->setColumnStretch(1, 3);
    grid->setRowStretch(2, 1);
    return part;
}

void DevicesView::showResults() {
    const Results& results = live_.results();
    if (!isVisible() || !results.study || results.study->workload().deviceWork.empty())
        return;
    if (std::exchange(study_, results.study).lock() != results.study)
        showAbsence("Simulating…");
    if (!live_.failure().isEmpty() || (live_.isExact() && results.exact->predicted.deadlock))
        showAbsence("The what-if has no answer. The reason is above.");
    // Only a current answer is known to have the scenario's edits.
    else if (live_.isExact() && listed_.lock() != results.exact)
        summarise(results);
    kernels_->setStale(!isCurrent());
    transfers_->setStale(!isCurrent());
    overlap_->setResults(results, !live_.isExact());
}

void DevicesView::summarise(const Results& results) {
    listed_ = results.exact;
    auto work = [this, study = results.study, edits = results.scenario.edits, exact = results.exact](const Job& job) {
        return [this, summary = summariseDevices(*study, edits, *exact->predicted.timeline, job),
                runTime = exact->predicted.time] {
            showSummary(summary, runTime);
            kernels_->setAbsence("This run has no kernels.");
            transferPart_->setVisible(!summary.copies.empty() || !summary.collectives.empty());
            showResults();
        };
    };
    listing_.start("Listing kernels", work,
                   [this](const std::exception_ptr& failure) { showAbsence(messageOf(failure)); });
}

void DevicesView::showSummary(const DeviceSummary& summary, Duration runTime) {
    Entries kernels;
    addEntries(kernels, summary.kernels, Activity::Kernel);
    Entries transfers;
    addEntries(transfers, summary.collectives, Activity::Collective);
    addEntries(transfers, summary.copies, Activity::Copy);
    std::ranges::stable_sort(transfers, std::greater(), [](const DeviceModel::Entry& entry) {
        return std::pair(entry.row.critical, entry.row.predicted);
    });
    kernels_->setEntries(std::move(kernels), runTime);
    transfers_->setEntries(std::move(transfers), runTime);
    totals_->setText(totalsOf(summary.kernels, runTime));
}

void DevicesView::showAbsence(const QString& reason) {
    listing_.cancel();
    showSummary({}, {});
    kernels_->setAbsence(reason);
    transfers_->setAbsence(reason);
}

} // namespace headroom
