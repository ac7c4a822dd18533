#include "widgets/analyses/compare/purchase_parts.h"

#include "widgets/kit/canvas.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/fields.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/qt_text.h"

#include <QBoxLayout>

namespace headroom {

QLayout* makeTermsRow(Session& session, const QString& referenceTitle, QLabel* problem) {
    QBoxLayout* row = horizontalBox(spacing::kBetween, {});
    for (const auto& [name, title] : {std::pair{"budget", "Budget"}, {"power-cap", "Power cap"}}) {
        QLineEdit* field = makeField(title, problem, [&session, own = name](const std::string& text) {
            session.edit("Change the limits", [&](Project& project) { setTerm(project, own, text); });
        });
        field->setPlaceholderText("None");
        field->setFixedWidth(field->fontMetrics().horizontalAdvance("888888888888"));
        QObject::connect(&session, &Session::changed, field, [&session, field, own = name] {
            if (!field->isModified())
                showValue(*field, toQt(session.project().settingsOf(kCompareId).text(own)));
        });
        addAll(*row, {makeLabel(title), field});
    }
    QComboBox* reference = makeChoice(referenceTitle, {}, [&session](int index) {
        session.edit("Change the reference",
                     [index](Project& project) { setTerm(project, "reference", project.mix.candidates[index].name); });
    });
    reference->setMinimumContentsLength(12);
    QObject::connect(&session, &Session::changed, reference, [&session, reference] {
        const std::vector<CandidateMachine>& candidates = session.project().mix.candidates;
        reference->clear();
        for (const CandidateMachine& candidate : candidates)
            reference->addItem(briefLine(candidate.name));
        reference->setCurrentIndex(static_cast<int>(referenceIn(candidates, termsOf(session.project()))));
    });
    addAll(*row, {makeLabel(referenceTitle), reference});
    return row;
}

VerdictHeadline::VerdictHeadline(const QString& name)
    : verdict_(tellingStops(new ElidedLabel(TextRole::Answer))), detail_(makeParagraph({})) {
    verdict_->setObjectName(name);
    detail_->setObjectName(name + "Detail");
    detail_->setAlignment(Qt::AlignTop);
    detail_->setFixedHeight(2 * detail_->fontMetrics().lineSpacing());
    layOutPage(this, spacing::kInside, {verdict_, detail_})->addStretch();
}

void VerdictHeadline::showVerdict(const QString& verdict, const QString& detail, const LiveState& live) {
    const bool hasFailed = !live.failure().isEmpty();
    verdict_->setText(hasFailed ? "No answer" : verdict.isEmpty() ? "Simulating…" : verdict);
    verdict_->setForegroundRole(live.isAnswering() ? tone::kMuted : tone::kText);
    detail_->setText(hasFailed ? live.failure() : detail);
    detail_->setToolTip(plainToolTip(detail_->text()));
    detail_->setForegroundRole(hasFailed ? tone::kError : tone::kMuted);
}

CostPanel::CostPanel()
    : canvas_(new Canvas(
          "Cost against time",
          [this](QPainter& painter, const QRectF& bounds) { chart_.paint(painter, bounds, Look::screen()); })),
      legend_(new LegendBar) {
    canvas_->setMinimumSize(16 * fontMetrics().height(), 13 * fontMetrics().height());
    stackIn(this, {makeLabel("Cost against time", TextRole::Title), {canvas_, 1}, legend_})
        ->setSpacing(spacing::kInside);
}

void CostPanel::showChart(CostChart chart) {
    chart_ = std::move(chart);
    legend_->setLegend(chart_.isEmpty() ? Legend() : chart_.legend());
    canvas_->update();
}

} // namespace headroom
