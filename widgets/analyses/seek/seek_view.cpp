#include "widgets/analyses/seek/seek_view.h"

#include "engine/analyses/seek/seek.h"
#include "engine/prediction/rank_counts.h"
#include "widgets/kit/canvas.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/charts/plain_chart.h"
#include "widgets/kit/fields.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/qt_text.h"
#include "widgets/report/sensitivity_chart.h"

#include <QBoxLayout>
#include <QChart>
#include <QPainter>
#include <QPushButton>

namespace headroom {

SeekView::SeekView(Session& session)
    : session_(session), live_(session, *this, seekRules(session)), problem_(makeProblemLabel()),
      parameter_(makeChoice("Parameter", {},
                            [this](int index) {
                                saveQuestion(parameter_->itemData(index).toString().toStdString(),
                                             speedup_->text().toStdString());
                            })),
      speedup_(makeField("Wanted speedup", problem_,
                         [this](const std::string& text) {
                             parseQuantity(text, Unit::Factor, "The speedup");
                             saveQuestion(SeekQuestion(session_).varied, text);
                         })),
      answer_(tellingStops(new ElidedLabel(TextRole::Title))), move_(new QPushButton("Move the slider there")),
      canvas_(new Canvas("Speedup by the parameter",
                         [this](QPainter& painter, const QRectF& bounds) { paintCurve(painter, bounds); })) {
    fillWithPanelColour(this);
    setFocusProxy(speedup_);
    parameter_->setMinimumContentsLength(24);
    speedup_->setAlignment(Qt::AlignRight);
    speedup_->setFixedWidth(5 * fontMetrics().height());
    answer_->setObjectName("sought");
    QBoxLayout* question =
        horizontalBox(spacing::kBetween, {makeLabel("Which"), parameter_, makeLabel("gives a speedup of"), speedup_,
                                          makeLabel("over the baseline?")});
    question->addStretch();
    auto* legend = new LegendBar;
    legend->setLegend(sensitivityLegend(false));
    layOutPage(this, spacing::kBetween,
               {question,
                problem_,
                makeDivider(),
                horizontalBox(spacing::kBetween, {{answer_, 1}, move_}),
                {canvas_, 1},
                legend});

    connect(move_, &QPushButton::clicked, this, &SeekView::goThere);
    connect(&live_, &LiveState::changed, this, &SeekView::showAnswer);
}

void SeekView::setResults(const Results& results) {
    if (results.dragging)
        return;
    results_ = results;
    canvas_->update();
}

void SeekView::offerParameters(const std::string& varied) {
    const Study& study = *session_.study();
    parameter_->clear();
    for (const ParameterId id : actingParameters(study, session_.machine(), session_.project().active().edits))
        if (describe(id).effect != Effect::Structure)
            parameter_->addItem(titleOf(id), toQt(describe(id).name));
    if (!whyNoOtherRanks(*study.whole(), study.setup()))
        parameter_->addItem("Number of ranks", toQt(kRanksName));
    if (parameter_->findData(toQt(varied)) < 0)
        parameter_->addItem(oneLine(varied), toQt(varied));
    parameter_->setCurrentIndex(parameter_->findData(toQt(varied)));
}

void SeekView::saveQuestion(const std::string& varied, const std::string& speedup) {
    const std::string wanted = speedup.empty() ? "1.1" : speedup;
    session_.edit("Seek a speedup", [&](Project& project) {
        project.setSettings(kSeekId, {{{"vary", {varied}}, {"speedup", {wanted}}}});
    });
}

void SeekView::showAnswer() {
    if (!session_.isOpen() || !isVisible())
        return;
    const SeekAnswer* answer = live_.isCurrent() ? live_.answer().get() : nullptr;
    const bool hasFailed = live_.isCurrent() && answer == nullptr;
    answer_->setForegroundRole(hasFailed ? tone::kError : answer != nullptr ? tone::kText : tone::kMuted);
    answer_->setText(hasFailed ? live_.failure() : answer != nullptr ? toQt(answer->summary) : "Seeking…");
    move_->setEnabled(answer != nullptr && answer->value);
    if (session_.gesture() == Gesture::Dragging)
        return;
    const SeekQuestion question(session_);
    offerParameters(question.varied);
    if (!speedup_->isModified())
        showValue(*speedup_, toQt(answer != nullptr ? answer->speedupText : question.speedup));
    canvas_->update();
}

void SeekView::paintCurve(QPainter& painter, const QRectF& bounds) const {
    const LiveSeek::Shared& answer = live_.answer();
    const Look look = Look::screen();
    const auto curve = std::ranges::find_if(results_.curves, [&](const Curve& each) {
        return answer && each.parameter == answer->parameter && each.points.size() > 1;
    });
    if (curve != results_.curves.end() && results_.exact) {
        const SpeedupGoal goal{answer->speedup, answer->value};
        return paintChart(
            painter, makeSensitivityChart(*curve, results_.study->baseline(), *results_.exact, look, goal), bounds);
    }
    setTextStyle(painter, look.body, look.theme.muted);
    painter.drawText(bounds, kCentred,
                     answer && !answer->parameter ? "The Scaling tab has the curve over the ranks."
                                                  : "The curve comes with the answer.");
}

void SeekView::goThere() {
    const SeekAnswer answer = *live_.answer();
    if (answer.parameter)
        return session_.edit("Seek a speedup", [&](Project& project) {
            project.active().machine.set({*answer.parameter, {*answer.value}});
        });
    session_.setRanks(static_cast<Rank>(*answer.value));
}

} // namespace headroom
