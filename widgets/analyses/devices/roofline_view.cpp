#include "widgets/analyses/devices/roofline_view.h"

#include "engine/support/text.h"
#include "widgets/kit/canvas.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/plain_table.h"
#include "widgets/kit/qt_text.h"
#include "widgets/session/timeline_links.h"

#include <QBoxLayout>
#include <QPainter>

namespace headroom {
namespace {

constexpr std::size_t kMostRooflineRows = 200;

PlainTable* makeRooflineTable(const QString& name, const std::string& firstKey) {
    return new PlainTable(name, {{firstKey},
                                 {"time_s", "", "All its calls on all ranks, as recorded"},
                                 {"flops_per_s", "", "Its operations over that time"},
                                 {"bytes_per_s", "", "The bytes of its inputs and results over that time"},
                                 {"roof_share", "Roof", "What it would take on the roofline, over what it took"}});
}

QString tipOf(const RooflineRow& kernel) {
    return oneLine(kernel.operatorName) + "\n" + briefLine(kernel.kernel) + "\n" + toQt(counted(kernel.calls, "call")) +
           ", " + durationText(kernel.time) + "\n" +
           toQt(formatValue(kernel.operationRate(), Unit::FlopRate) + ", " +
                formatValue(kernel.byteRate(), Unit::ByteRate));
}

} // namespace

RooflineView::RooflineView(PageHost& host)
    : live_(host.session, *this,
            {.ask = [&host] { return host.session.study(); },
             .answer = [](const auto& study, const auto& /*before*/,
                          const Job& job) { return std::make_shared<const Roofline>(rooflineOf(*study, job)); }}),
      summary_(makeParagraph({}, TextRole::Title)),
      chart_(new Canvas("Roofline",
                        [this](QPainter& painter, const QRectF& bounds) {
                            if (live_.answer())
                                marks_ =
                                    paintRoofline(painter, *live_.answer(), chosenOperator(), Look::screen(), bounds);
                        })),
      legend_(new LegendBar), operators_(makeRooflineTable("Operators", "operator")),
      kernels_(makeRooflineTable("Their kernels", "name")) {
    fillWithPanelColour(this);
    summary_->setObjectName("rooflineSummary");
    operators_->setSelectionMode(QAbstractItemView::SingleSelection);
    chart_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QBoxLayout* lists = verticalBox(spacing::kInside, {{operators_, 1}, makeDivider(), {kernels_, 1}});
    layOutPage(
        this, spacing::kBetween,
        {summary_,
         {horizontalBox(spacing::kPadding, {{verticalBox(spacing::kInside, {{chart_, 1}, legend_}), 1}, {lists, 1}}),
          1},
         makeParagraph(kRooflineMeaning, TextRole::Caption, tone::kMuted)});
    setFocusProxy(operators_);

    chart_->explain = [this](QPointF place) {
        return kernelAt(place) != nullptr ? tipOf(*kernelAt(place)) : QString();
    };
    chart_->clicked = [this](QPointF place) {
        operators_->clearSelection();
        if (const RooflineRow* kernel = kernelAt(place)) {
            const std::vector<RooflineRow>& all = live_.answer()->operators;
            const auto row = std::ranges::find(all, kernel->operatorName, &RooflineRow::operatorName) - all.begin();
            operators_->setCurrentItem(operators_->topLevelItem(static_cast<int>(row)));
        }
    };
    connect(operators_, &QTreeWidget::itemSelectionChanged, this, &RooflineView::showKernels);
    for (PlainTable* table : {operators_, kernels_})
        leadToTimeline(*table, host, [table](int row) {
            return target::Name{table->topLevelItem(row)->data(0, Qt::UserRole).toString()};
        });
    connect(&live_, &LiveState::answered, this, &RooflineView::showRoofline);
}

std::string RooflineView::chosenOperator() const {
    const QList<QTreeWidgetItem*> chosen = operators_->selectedItems();
    if (chosen.empty() || !live_.answer())
        return {};
    const auto row = static_cast<std::size_t>(operators_->indexOfTopLevelItem(chosen.front()));
    return row < live_.answer()->operators.size() ? live_.answer()->operators[row].operatorName : std::string();
}

const RooflineRow* RooflineView::kernelAt(QPointF place) const {
    const auto mark = std::ranges::find_if(
        marks_, [place](const RooflineMark& each) { return QLineF(each.place, place).length() <= each.radius + 2; });
    return mark == marks_.end() || !live_.answer() ? nullptr : &live_.answer()->kernels[mark->kernel];
}

void RooflineView::showRoofline() {
    marks_.clear();
    operators_->clear();
    const auto& roofline = live_.answer();
    summary_->setText(roofline ? oneLine(roofline->summary()) : live_.failure());
    legend_->setLegend(roofline ? rooflineLegend(*roofline) : Legend());
    if (roofline)
        for (std::size_t index = 0;
             QTreeWidgetItem * row : operators_->addRows(rooflineTable({}, roofline->operators), kMostRooflineRows))
            row->setData(0, Qt::UserRole, toQt(roofline->operators[index++].operatorName));
    showKernels();
}

void RooflineView::showKernels() {
    kernels_->clear();
    chart_->update();
    if (!live_.answer())
        return;
    const std::string chosen = chosenOperator();
    std::vector<RooflineRow> rows;
    for (const RooflineRow& row : live_.answer()->kernels)
        if (rows.size() < kMostRooflineRows && (chosen.empty() || row.operatorName == chosen))
            rows.push_back(row);
    for (std::size_t index = 0; QTreeWidgetItem * row : kernels_->addRows(rooflineTable({}, rows)))
        row->setData(0, Qt::UserRole, toQt(rows[index++].kernel));
}

} // namespace headroom
