#include "widgets/analyses/collectives/bench_view.h"

#include "engine/analyses/collectives/bench.h"
#include "engine/analyses/collectives/bench_options.h"
#include "widgets/analyses/collectives/arrival_editor.h"
#include "widgets/analyses/collectives/bench_controls.h"
#include "widgets/analyses/collectives/winner_chart.h"
#include "widgets/kit/canvas.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/qt_text.h"

#include <QBoxLayout>
#include <QPainter>

namespace headroom {

BenchView::BenchView(Session& session)
    : session_(session), live_(session, *this, benchRules(session)), winners_(new LegendBar),
      remarks_(new ElidedLabel(TextRole::Caption, tone::kMuted)),
      mapTitle_(tellingStops(new ElidedLabel(TextRole::Title))) {
    fillWithPanelColour(this);
    QBoxLayout* charts =
        horizontalBox(spacing::kPadding, {{makeRaceColumn(), 5}, makeDivider(Qt::Vertical), {makeSideColumn(), 3}});
    layOutPage(this, spacing::kBetween, {new BenchControls(session), makeDivider(), {charts, 1}});
    connect(&live_, &LiveState::answered, this, &BenchView::showAnswer);
    showAnswer();
}

QWidget* BenchView::makeHeadline() {
    QLabel* verdict = tellingStops(makeLabel({}, TextRole::Answer, tone::kAccent));
    verdict->setObjectName("benchVerdict");
    auto* times = new ElidedLabel;
    times->setObjectName("benchTimes");
    times->setFont(numberFontFor(TextRole::Body));
    auto* subject = new ElidedLabel(TextRole::Body, tone::kMuted);
    subject->setObjectName("benchSubject");
    auto* offered = new ElidedLabel;
    offered->setObjectName("benchOffered");
    offered->setFont(numberFontFor(TextRole::Body));
    offered->hide();
    auto* headline = new QWidget;
    auto* grid = new QGridLayout(headline);
    grid->setContentsMargins(spacing::kPadding, spacing::kBetween, spacing::kPadding, spacing::kBetween);
    grid->setHorizontalSpacing(spacing::kPadding + spacing::kInside);
    grid->setVerticalSpacing(2);
    grid->addWidget(verdict, 0, 0);
    grid->addWidget(times, 0, 1);
    grid->addWidget(makeLabel("One call on idle links, by the model", TextRole::Caption, tone::kMuted), 0, 2);
    grid->addWidget(offered, 2, 0, 1, 3);
    grid->addWidget(subject, 1, 0, 1, 3);
    grid->setColumnStretch(1, 1);
    const auto show = [this, verdict, times, offered, subject] {
        const Race* race = this->race();
        verdict->setText(race != nullptr ? race->verdict() : live_.failure().isEmpty() ? "Comparing…" : "No result");
        times->setText(race != nullptr ? race->times() : QString());
        const QString instead = race != nullptr ? toQt(describeOfferedWinner(*race->bench, race->timings)) : QString();
        offered->setText(instead.isEmpty() ? instead : "Neither Open MPI nor MPICH has it. " + instead + u'.');
        // Once shown it keeps its room, so that the arrivals hold still under the hand.
        if (!instead.isEmpty())
            offered->show();
        subject->setText(race != nullptr ? race->subject() : live_.failure());
    };
    connect(&live_, &LiveState::answered, headline, show);
    show();
    return headline;
}

QLayout* BenchView::makeRaceColumn() {
    race_ = new Canvas("Algorithms compared", [this](QPainter& painter, const QRectF& bounds) {
        if (race() != nullptr)
            paintRace(painter, *race(), Look::screen(), bounds);
    });
    race_->explain = [this](QPointF point) {
        return race() != nullptr ? explainRace(*race(), Look::screen(), race_->rect(), point) : QString();
    };
    auto* legend = new LegendBar;
    legend->setLegend(raceLegend());
    remarks_->setObjectName("benchRemarks");
    remarks_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return verticalBox(0, {{race_, 1}, legend, remarks_});
}

QLayout* BenchView::makeSideColumn() {
    const auto chart = [this] { return WinnerChart(*map(), Look::screen(), map_->rect()); };
    map_ = new Canvas("Winners", [this, chart](QPainter& painter, const QRectF&) {
        painter.setOpacity(isMapCurrent() ? 1 : kStaleOpacity);
        if (map() != nullptr)
            chart().paint(painter, savedBench(session_.project()));
    });
    map_->explain = [this, chart](QPointF point) { return map() != nullptr ? chart().explain(point) : QString(); };
    map_->clicked = [this, chart](QPointF point) {
        if (const auto place = map() != nullptr ? chart().placeAt(point) : std::nullopt)
            session_.edit("Move on the map", [&, map = live_.answer()->map](Project& project) {
                BenchSetup setup = savedBench(project).withSpread(map->spreads[place->spread]);
                setup.size = map->sizes[place->size];
                saveBench(project, setup);
            });
    };
    mapTitle_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* arrivals = new ArrivalEditor(session_);
    setFocusProxy(arrivals);
    return verticalBox(
        spacing::kInside,
        {makeLabel("Drag each rank's arrival", TextRole::Title), {arrivals, 1}, mapTitle_, {map_, 1}, winners_});
}

void BenchView::showAnswer() {
    QStringList remarks;
    for (const AlgorithmVariant& variant :
         race() != nullptr ? live_.answer()->pending() : std::vector<AlgorithmVariant>())
        remarks << toQt(variant.name);
    if (!remarks.empty())
        remarks = {"Still to run, with many messages: " + remarks.join(", ") + "."};
    if (race() != nullptr)
        remarks << joinToQt(race()->bench->absences(), " ");
    remarks_->setText(remarks.join(u' '));
    const WinnerMap* map = this->map();
    mapTitle_->setText(!isMapCurrent()        ? "Who wins where…"
                       : map->leftOut.empty() ? "Who wins where"
                                              : "Who wins where, without " + joinToQt(map->leftOut, ", "));
    winners_->setLegend(map != nullptr ? winnerLegend(*map) : Legend());
    race_->update();
    map_->update();
}

} // namespace headroom
