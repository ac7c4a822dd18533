#include "widgets/analyses/scale/scaling_view.h"

#include "engine/analyses/scale/curve_tables.h"
#include "widgets/kit/canvas.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/fields.h"
#include "widgets/kit/paged_view.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/qt_text.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>

namespace headroom {

ScalingView::ScalingView(Session& session)
    : session_(session), live_(session, *this, rules()), sources_(new ScalingSources(session, *this)),
      problem_(makeProblemLabel()),
      list_(makeField("Counts of ranks", problem_, [this](const std::string& list) { takeList(list); })),
      kind_(makeChoice("Kind of scaling", {"Strong: the same problem", "Weak: the same for each rank"},
                       [this](int index) { sources_->chooseScaling(static_cast<Scaling>(index)); })),
      verdict_(tellingStops(makeParagraph({}, TextRole::Title))), reasons_(makeParagraph({})),
      cautions_(new ElidedLabel(TextRole::Caption, tone::kError)),
      canvas_(new Canvas("Scaling curves",
                         [this](QPainter& painter, const QRectF& /*bounds*/) {
                             const bool isStale = shown_ != live_.answer() || live_.isAnswering();
                             painter.setOpacity(isStale && session_.gesture() == Gesture::Released ? kStaleOpacity : 1);
                             if (shown_)
                                 curves().paint(painter);
                         })),
      legend_(new LegendBar), pages_(new PagedView("Scaling tables", "scaling.page")), points_(new TablePane("Points")),
      factors_(new TablePane("Efficiencies")), losses_(new TablePane("Lost time")) {
    fillWithPanelColour(this);
    problem_->setObjectName("scalingProblem");
    verdict_->setObjectName("scalingVerdict");
    reasons_->setObjectName("scalingReasons");
    cautions_->setObjectName("scalingCautions");
    canvas_->setObjectName("Scaling curves");
    canvas_->setMinimumHeight(9 * fontMetrics().height());
    reasons_->setFixedHeight(3 * fontMetrics().lineSpacing() + 2);
    reasons_->setAlignment(Qt::AlignTop);
    list_->setToolTip(plainToolTip("LOW:HIGH:COUNT, as in 2:4096:12, or a list with commas"));
    list_->setFixedWidth(9 * fontMetrics().height());
    kind_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    pages_->addPage("points", "Points", points_);
    pages_->addPage("efficiency", "Efficiency", factors_);
    pages_->addPage("losses", "Lost time", losses_);
    pages_->addPage("laws", "Laws", sources_->lawsPage());
    pages_->addPage("traces", "Traces", sources_->tracesPage());
    pages_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    pages_->setMinimumHeight(6 * fontMetrics().height());

    QBoxLayout* controls = horizontalBox(spacing::kBetween, {makeLabel("Ranks", TextRole::Body, tone::kMuted),
                                                             list_,
                                                             kind_,
                                                             makePushButton(sources_->addCommand()),
                                                             {cautions_, 1}});
    controls->setContentsMargins(0, 0, 0, spacing::kInside);
    layOutPage(this, spacing::kInside, {controls, problem_, verdict_, reasons_, {canvas_, 5}, legend_, {pages_, 4}});

    const auto pick = [this](QPointF place) { return shown_ ? curves().pick(place) : nullptr; };
    canvas_->clicked = [this, pick](QPointF place) {
        if (const RankPoint* point = pick(place))
            openCount(point->ranks);
    };
    canvas_->explain = [this, pick](QPointF place) {
        const RankPoint* point = pick(place);
        return point != nullptr ? describeCount(*shown_, point->ranks) + "\nClick to open it in the other tabs."
                                : QString();
    };
    points_->opened = [this](int row) { openCount(shown_->curve().points[row].ranks); };
    connect(sources_, &ScalingSources::refused, this, [this](const QString& reason) {
        showText(problem_, reason);
        showState();
    });
    connect(&live_, &LiveState::answered, this, &ScalingView::showAnswer);
    connect(&live_, &LiveState::changed, this, &ScalingView::showState);
    connect(&session, &Session::replaced, this, [this] {
        shown_.reset();
        problem_->hide();
        showTables();
        showState();
    });
}

auto ScalingView::rules() -> LiveScaling::Rules {
    using Shared = LiveScaling::Shared;
    return {
        .ask =
            [this] {
                return Asked{{session_.study(), session_.project()}, shown_};
            },
        .answer =
            [](const Asked& asked, const Shared& /*before*/, const Job& job) {
                return std::make_shared<const ScalingAnswer>(answerScaling(asked.question, asked.last.get(), job));
            },
        .inDrags = InDrags::Answers,
        .refine = [](const Asked& /*asked*/, const Shared& before,
                     const Job& job) { return std::make_shared<const ScalingAnswer>(explainScaling(*before, job)); },
        .isRough = [](const ScalingAnswer& answer) { return !answer.isExplained; }};
}

std::shared_ptr<const ScalingAnswer> ScalingView::answer() const {
    return live_.isCurrent() && !sources_->isTrying() && !session_.studyTask().isRunning() ? live_.answer() : nullptr;
}

RankCurves ScalingView::curves() const {
    return {*shown_, Look::screen(), canvas_->rect(), true};
}

void ScalingView::saveState(ViewState& state) const {
    pages_->saveState(state);
}

void ScalingView::restoreState(const ViewState& state) {
    pages_->restoreState(state, points_);
}

void ScalingView::takeList(const std::string& list) {
    if (!list.empty())
        parseRankList(list);
    session_.edit("Change the counts of ranks", [&](Project& project) {
        Settings settings = project.settingsOf(kScaleId);
        settings.set(kRanksName, list);
        project.setSettings(kScaleId, settings);
    });
}

void ScalingView::openCount(Rank ranks) {
    session_.setRanks(ranks == shown_->studies->ownRanks() && !session_.project().setup.pattern ? 0 : ranks);
}

void ScalingView::showAnswer() {
    if (!live_.answer() && live_.failure().isEmpty())
        return;
    shown_ = live_.answer();
    // Tables would only flicker under a drag.
    if (session_.gesture() == Gesture::Released || !shown_)
        showTables();
}

void ScalingView::showTables() {
    sources_->showAnswer(shown_.get());
    if (!shown_) {
        for (TablePane* pane : {points_, factors_, losses_})
            pane->showTable(Table(), {});
        return;
    }
    const ScalingCurve& curve = shown_->curve();
    const auto show = [this](TablePane* pane, const Table& table, const char* ifEmpty) {
        pane->showTable(table, !table.rows().empty() ? toQt(table.footnote)
                               : shown_->isExplained ? ifEmpty
                                                     : "Simulating…");
    };
    show(points_, pointsTable(curve, *shown_->studies), "");
    show(factors_, factorsTable(curve), "These runs are too large to be split.");
    show(losses_, lossesTable(curve), "Nothing takes longer than it would with ideal scaling.");
    pages_->setOffered(sources_->tracesPage(), !session_.project().setup.pattern);
}

void ScalingView::showState() {
    canvas_->update();
    const bool hasFailed = live_.isCurrent() && !live_.failure().isEmpty();
    verdict_->setForegroundRole(hasFailed ? tone::kError : shown_ ? tone::kText : tone::kMuted);
    verdict_->setText(hasFailed ? "It cannot be scaled so." : shown_ ? toQt(verdictOf(shown_->curve())) : "Scaling…");
    reasons_->setText(hasFailed ? live_.failure() : shown_ ? toQt(reasonsOf(shown_->curve())) : QString());
    legend_->setLegend(shown_ ? rankCurvesLegend(*shown_, true) : Legend());
    const std::vector<std::string> warnings = shown_ ? warningsOf(shown_->curve()) : std::vector<std::string>();
    cautions_->setText(joinToQt(warnings, " "));
    if (shown_) {
        list_->setPlaceholderText(toQt(usualRankList(*shown_->studies, shown_->mostOpened)));
        kind_->setCurrentIndex(static_cast<int>(shown_->curve().kind));
    }
    if (session_.isOpen() && !list_->isModified())
        showValue(*list_, toQt(session_.project().settingsOf(kScaleId).text(kRanksName)));
}

} // namespace headroom
