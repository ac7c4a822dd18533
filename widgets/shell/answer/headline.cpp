#include "widgets/shell/answer/headline.h"

#include "engine/prediction/change_names.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/long_work.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/qt_text.h"
#include "widgets/session/headline_text.h"
#include "widgets/shell/answer/notice_line.h"
#include "widgets/shell/answer/pace_label.h"
#include "widgets/shell/answer/reference_button.h"

#include <QBoxLayout>
#include <QPainter>

namespace headroom {
namespace {

/// A word in a rounded outline.
class Badge : public QLabel {
public:
    Badge() {
        setFont(fontFor(TextRole::Caption));
        setContentsMargins(spacing::kBetween, 2, spacing::kBetween, 2);
        setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        QLabel::paintEvent(event);
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(palette().color(foregroundRole() == tone::kMuted ? QPalette::Mid : foregroundRole()));
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), height() / 2.0, height() / 2.0);
    }
};

} // namespace

Headline::Headline(Session& session, const LiveResults& live, QAction* trust)
    : session_(session), live_(live), answer_(makeLabel({})), range_(new ElidedLabel), status_(new Badge),
      times_(makeLabel({})), changes_(new ElidedLabel(TextRole::Title)) {
    answer_->setObjectName("answer");
    answer_->setFont(numberFontFor(TextRole::Answer));
    range_->setObjectName("range");
    range_->setFont(numberFontFor(TextRole::Body));
    status_->setObjectName("status");
    status_->setToolTip(
        plainToolTip("A preview is worked out from earlier simulations, and can differ from the settled "
                     "answer that follows it. A rough one has none nearby yet, and may be far off. "
                     "Everything saved or exported is settled."));
    times_->setObjectName("times");
    times_->setFont(numberFontFor(TextRole::Body));
    times_->setToolTip("The reference's simulated time, and the what-if's");
    changes_->setObjectName("changes");
    changes_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    QBoxLayout* first = horizontalBox(spacing::kPadding, {answer_, range_, status_});
    first->addStretch();
    addAll(*first, {times_, new ReferenceButton(session)});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::kPadding, spacing::kBetween, spacing::kBetween, 0);
    layout->setSpacing(2);
    addAll(*layout, {first, horizontalBox(spacing::kSection, {{changes_, 1}, new PaceLabel(session, live)}),
                     new NoticeLine(live, trust)});
    changes_->setText(" ");
    setFixedHeight(sizeHint().height());

    connect(&session, &Session::changed, this, &Headline::showScenario);
    connect(&live, &LiveResults::changed, this, &Headline::showResults);
    connect(&WorkList::instance(), &WorkList::changed, this, &Headline::showResults, Qt::QueuedConnection);
    connect(&live.appraiser(), &Appraiser::changed, this, &Headline::showResults);
}

void Headline::showScenario() {
    if (!session_.isOpen())
        return;
    const Project& project = session_.project();
    // A kernel's name can fill the line, and what is done to it comes last.
    constexpr qsizetype kLongestChange = 90;
    QStringList changes;
    for (const std::string& change : nameChanges(project.active(), project.setup.fitted->machine))
        changes << briefLine(change, kLongestChange);
    const bool movesLoops = session_.study()->workload().loops.table != nullptr;
    if (changes.isEmpty() && movesLoops)
        changes << "Loops moved to the devices where they pay";
    changes_->setForegroundRole(changes.isEmpty() ? tone::kMuted : tone::kText);
    changes_->setText(changes.isEmpty() ? "Drag a slider or choose a machine to ask a what-if." : changes.join(", "));
    if (session_.gesture() == Gesture::Released)
        changes_->setToolTip(
            plainToolTip(joinToQt(describeChanges(project.active(), project.setup.fitted->machine), "\n")));
}

void Headline::showResults() {
    const Results& results = live_.results();
    if (!results.study)
        return;
    const HeadlineText text = headlineText(results, live_.failure());
    const bool failed = !live_.failure().isEmpty();
    const bool awaitsReference = !failed && live_.awaitsReference();
    const bool outdated = awaitsReference || (!failed && !live_.isExact() && !results.preview);
    const bool isRough = results.preview && results.preview->isRough;

    answer_->setText(awaitsReference ? "…" : text.answer);
    answer_->setForegroundRole(outdated || isRough      ? tone::kMuted
                               : text.problem.isEmpty() ? tone::kAccent
                                                        : tone::kError);
    times_->setText(awaitsReference ? QString() : text.times);
    times_->setForegroundRole(outdated || isRough ? tone::kMuted : tone::kText);

    // An earlier answer's range is not that of the new what-if, and no range has a rough preview's error.
    const std::optional<PredictionRange>& range = live_.appraiser().appraisal().range;
    const bool hasRange =
        range && !outdated && !isRough && !failed && (results.dragging || live_.appraiser().isCurrent());
    range_->setText(hasRange ? "90% range " + endsText(*range) : QString());
    range_->setToolTip(hasRange ? plainToolTip(toQt(range->explanation())) : QString());

    const bool isPreview = results.dragging || results.preview;
    const char* wait = std::ranges::any_of(WorkList::instance().all(), &LongWork::isStopped) ? "stopped" : "working…";
    showText(status_, failed ? "" : isRough ? "rough preview" : isPreview ? "preview" : outdated ? wait : "");
    status_->setForegroundRole(isPreview ? tone::kAccent : tone::kMuted);
}

} // namespace headroom
