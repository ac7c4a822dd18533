#include "widgets/analyses/sweep/sweep_view.h"

#include "engine/analyses/sweep/saved_sweep.h"
#include "engine/analyses/sweep/usual_axes.h"
#include "widgets/analyses/sweep/axis_field.h"
#include "widgets/analyses/sweep/curves_chart.h"
#include "widgets/analyses/sweep/heat_chart.h"
#include "widgets/analyses/sweep/surface.h"
#include "widgets/kit/canvas.h"
#include "widgets/kit/paged_view.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/qt_text.h"
#include "widgets/kit/scene/scene_canvas.h"
#include "widgets/session/export_options.h"

#include <QAction>
#include <QBoxLayout>
#include <QEvent>
#include <QPainter>
#include <QPushButton>

namespace headroom {
namespace {

QString statusOf(const LiveState& live, const SweepPlanes& planes) {
    if (planes.empty())
        return live.isAnswering() ? "Sweeping…" : live.failure();
    std::size_t pending = 0;
    std::size_t all = 0;
    for (const SweepPlane& plane : planes) {
        pending += plane.pending().size();
        all += plane.steps(0) * plane.steps(1);
    }
    QStringList parts = planes.front().remarks();
    parts << (pending == 0 ? "Every point is settled. Click one to move the sliders there."
                           : QString("%1 of %2 points are settled. The hollow, hatched or pale ones are previews.")
                                 .arg(all - pending)
                                 .arg(all));
    return parts.join(u' ');
}

} // namespace

class SweepView::Surface : public SceneCanvas {
public:
    explicit Surface(SweepView& owner) : SceneCanvas("Surface", kSurfaceViewpoint), owner_(owner) {}

private:
    const SweepPlane& plane() const { return owner_.planes().front(); }
    void paintOver(QPainter& painter, const QRectF& foot) const override {
        paintSpeedupScale(painter, foot, plane().speedups(), Look::screen());
        painter.setClipRect(stage());
        paintSurfaceAxes(painter, plane(), view(), Look::screen());
    }
    void click(QPointF point) override { owner_.moveTo(pickOnSurface(plane(), view(), point)); }
    QString explain(QPointF point) const override {
        const auto cell = pickOnSurface(plane(), view(), point);
        return cell ? plane().explain(*cell) : QString();
    }

    SweepView& owner_;
};

template <typename Chart>
QWidget* SweepView::makeCanvas(const QString& name) {
    const auto chartIn = [this](const QRectF& bounds) {
        return Chart(planes(), Look::screen(),
                     bounds.adjusted(spacing::kPadding, spacing::kBetween, -spacing::kPadding, 0));
    };
    auto* canvas = new Canvas(name, [this, chartIn](QPainter& painter, const QRectF& bounds) {
        painter.setOpacity(live_.isAnswering() && session_.gesture() == Gesture::Released ? kStaleOpacity : 1);
        if (!planes().empty())
            chartIn(bounds).paint(painter);
    });
    canvas->setObjectName(name);
    const auto pick = [this, chartIn, canvas](QPointF point) {
        return planes().empty() ? std::nullopt : chartIn(canvas->rect()).pick(point);
    };
    canvas->clicked = [this, pick](QPointF point) { moveTo(pick(point)); };
    canvas->explain = [this, pick](QPointF point) {
        const auto cell = pick(point);
        return cell ? planes().front().explain(*cell) : QString();
    };
    return canvas;
}

SweepView::SweepView(Session& session, QAction* seek)
    : session_(session), live_(session, *this, sweepRules(session)),
      fields_{new AxisField("Vary", false), new AxisField("and", true)},
      pages_(new PagedView("Sweep views", "sweep.page")), heat_(makeCanvas<HeatChart>("Heat map")),
      surface_(new Surface(*this)), legend_(new LegendBar),
      status_(tellingStops(makeParagraph({}, TextRole::Body, tone::kMuted))) {
    fillWithPanelColour(this);
    status_->setObjectName("sweepStatus");
    status_->setFixedHeight(2 * fontMetrics().lineSpacing() + 2);
    status_->setAlignment(Qt::AlignTop);
    auto* curves = new QWidget;
    auto* stack = new QVBoxLayout(curves);
    stack->setContentsMargins({});
    stack->addWidget(makeCanvas<CurvesChart>("Curves"), 1);
    stack->addWidget(legend_);
    // Released projects store the first of each pair.
    pages_->addPage("Curves", "Curves", curves);
    pages_->addPage("Heat map", "Heat map", heat_);
    pages_->addPage("Surface", "Surface", surface_);

    auto* row = new QHBoxLayout;
    row->setSpacing(spacing::kPadding);
    for (std::size_t index = 0; index < fields_.size(); ++index) {
        row->addWidget(fields_[index], 1);
        connect(fields_[index], &AxisField::axisTyped, this,
                [this, index](const std::string& axis) { setAxis(index, axis); });
        connect(fields_[index], &AxisField::nameChosen, this, [this, index](const std::string& name) {
            setAxis(index, name.empty() ? name : usualAxis(*session_.study(), name));
        });
    }
    auto* limiting = new QAction("What limits it", this);
    limiting->setToolTip("Vary the two parameters that price most of the baseline's critical path");
    connect(limiting, &QAction::triggered, this, [this] {
        const auto axes = limitingAxes(*session_.study(), session_.project().active());
        session_.edit("Change the sweep", [&](Project& project) { saveAxes(project, axes); });
    });
    row->addWidget(makePushButton(limiting));
    row->addWidget(makePushButton(seek));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(spacing::kPadding, spacing::kBetween, spacing::kPadding, 0);
    column->setSpacing(spacing::kInside);
    addAll(*column, {row, {pages_, 1}, status_});

    connect(&session, &Session::changed, this, [this] {
        showAxes();
        showStatus();
    });
    connect(&live_, &LiveState::changed, this, &SweepView::showSweep);
    connect(pages_, &PagedView::pageChanged, this, &SweepView::showSweep);
}

const SweepPlanes& SweepView::planes() const {
    static const SweepPlanes kNone;
    return live_.answer() ? live_.answer()->planes : kNone;
}

void SweepView::amendExport(ExportOptions& options) const {
    options.surfaceTurn = QPointF(surface_->viewpoint().azimuth, surface_->viewpoint().elevation);
}

void SweepView::saveState(ViewState& state) const {
    pages_->saveState(state);
}

void SweepView::restoreState(const ViewState& state) {
    pages_->restoreState(state, heat_);
}

void SweepView::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    showAxes();
}

void SweepView::changeEvent(QEvent* event) {
    QWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && !planes().empty())
        showSweep();
}

std::vector<std::string> SweepView::axes() const {
    return axesOrUsual(*session_.study(), session_.project().active(), savedAxes(session_.project()));
}

void SweepView::setAxis(std::size_t index, const std::string& axis) {
    const std::vector<std::string> before = axes();
    std::vector<std::string> after = before;
    after.resize(std::max(after.size(), fields_.size()));
    const auto nameIn = [](const std::string& text) { return text.substr(0, text.find('=')); };
    // Choosing what another axis has swaps the two.
    if (const auto same = std::ranges::find(after, nameIn(axis), nameIn);
        !axis.empty() && same != after.end() && same != after.begin() + static_cast<std::ptrdiff_t>(index))
        std::swap(*same, after[index]);
    else
        after[index] = axis;
    std::erase(after, "");
    try {
        const Grid checked(session_.study(), session_.project().active(), after);
        if (after != before)
            session_.edit("Change the sweep", [&](Project& project) { saveAxes(project, after); });
        showAxes();
    } catch (const UsageError& error) {
        refusal_ = toQt(error.what()).remove("NAME=");
    }
    showSweep();
}

void SweepView::showAxes() {
    if (!isVisible() || !session_.isOpen() || session_.gesture() == Gesture::Dragging)
        return;
    refusal_.clear();
    const std::vector<std::string> shown = axes();
    for (std::size_t index = 0; index < fields_.size(); ++index)
        fields_[index]->showAxis(variableNames(*session_.study(), session_.project().active()),
                                 index < shown.size() ? shown[index] : "");
}

void SweepView::showStatus() {
    status_->setForegroundRole(live_.failure().isEmpty() && refusal_.isEmpty() ? tone::kMuted : tone::kError);
    status_->setText(refusal_.isEmpty() ? statusOf(live_, planes()) : refusal_);
}

void SweepView::showSweep() {
    const SweepPlanes& planes = this->planes();
    showStatus();
    legend_->setLegend(planes.empty() ? Legend() : curvesLegend(planes));
    surface_->setScene(planes.empty() || !pages_->shows(surface_)
                           ? nullptr
                           : std::make_shared<const Scene>(surfaceScene(planes.front(), currentTheme())));
    pages_->update();
}

void SweepView::moveTo(std::optional<SweepPlane::Cell> cell) {
    if (!cell || live_.isAnswering() || planes().front().at(*cell).state == GridPoint::Unfit)
        return;
    const SweepPlane& plane = planes().front();
    const Scenario there = plane.grid().scenarioAt(plane.pointAt(*cell));
    std::optional<Rank> ranks;
    for (std::size_t index = 0; index < plane.grid().axes().size(); ++index)
        if (const GridAxis& axis = plane.grid().axes()[index]; axis.isRanks())
            ranks = static_cast<Rank>(axis.values[plane.grid().indexOn(index, plane.pointAt(*cell))]);
    try {
        session_.edit("Move to a point of the sweep", [&](Project& project) { project.active() = there; });
        if (ranks)
            session_.setRanks(*ranks);
    } catch (const UsageError& error) {
        status_->setText(toQt(error.what()));
    }
}

} // namespace headroom
