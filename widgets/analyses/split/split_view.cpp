#include "widgets/analyses/split/split_view.h"

#include "widgets/analyses/split/gpu_section.h"
#include "widgets/analyses/split/scaling_chart.h"
#include "widgets/analyses/split/split_canvas.h"
#include "widgets/analyses/split/split_edits.h"
#include "widgets/analyses/split/split_tables.h"
#include "widgets/analyses/split/split_text.h"
#include "widgets/analyses/split/split_timeline.h"
#include "widgets/analyses/split/stream_section.h"
#include "widgets/analyses/split/work_section.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/empty_state.h"
#include "widgets/kit/fields.h"
#include "widgets/kit/parts.h"

#include <QAction>
#include <QBoxLayout>
#include <QGridLayout>
#include <QScrollArea>
#include <QWidget>

namespace headroom {
namespace {

SplitCanvas* makeTimeline(const LiveSplit& live) {
    return new SplitCanvas(
        "Timeline of the split", live,
        [](QPainter& painter, const SplitAnswer& answer, const Look& look, const QRectF& bounds) {
            SplitTimeline(answer, look, bounds).paint(painter);
        },
        [](const SplitAnswer& answer, const QRectF& bounds, QPointF point) {
            return SplitTimeline(answer, Look::screen(), bounds).tipAt(point);
        });
}

/// The split's answer, which takes the what-if's place above its page.
class SplitHeadline : public QWidget {
public:
    explicit SplitHeadline(const LiveSplit& live);

private:
    void showAnswer(const LiveSplit& live);

    QLabel* verdict_;
    QLabel* times_;
    QLabel* subject_;
};

SplitHeadline::SplitHeadline(const LiveSplit& live)
    : verdict_(tellingStops(makeLabel({}))), times_(new ElidedLabel),
      subject_(new ElidedLabel(TextRole::Body, tone::kMuted)) {
    verdict_->setObjectName("splitVerdict");
    verdict_->setFont(numberFontFor(TextRole::Answer));
    times_->setObjectName("splitTimes");
    times_->setFont(numberFontFor(TextRole::Body));
    subject_->setObjectName("splitSubject");

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(spacing::kPadding, spacing::kBetween, spacing::kPadding, spacing::kBetween);
    grid->setHorizontalSpacing(spacing::kPadding + spacing::kInside);
    grid->setVerticalSpacing(2);
    grid->addWidget(verdict_, 0, 0);
    grid->addWidget(times_, 0, 1);
    grid->addWidget(makeLabel(kSplitTrust, TextRole::Caption, tone::kMuted), 0, 2);
    grid->addWidget(subject_, 1, 0, 1, 3);
    grid->setColumnStretch(1, 1);
    connect(&live, &LiveState::changed, this, [this, &live] { showAnswer(live); });
}

void SplitHeadline::showAnswer(const LiveSplit& live) {
    const SplitAnswer* answer = live.answer().get();
    verdict_->setForegroundRole(answer != nullptr && live.isCurrent() ? tone::kAccent : tone::kMuted);
    if (answer == nullptr) {
        verdict_->setText(live.isCurrent() ? "No split" : "Splitting…");
        times_->clear();
        subject_->setText("How should a kernel's work be divided over unlike GPUs?");
        return;
    }
    verdict_->setText(splitVerdict(*answer));
    times_->setText(splitTimes(*answer));
    subject_->setText("Splitting " + briefLine(answer->describeKernels()) + ". " + equalSharesText(*answer));
}

} // namespace

SplitView::SplitView(PageHost& host)
    : session_(host.session), kernels_(session_, *this, kernelRules(session_)),
      live_(session_, *this, splitRules(session_, kernels_)),
      cautions_(makeParagraph({}, TextRole::Caption, tone::kError)),
      remarks_(new ElidedLabel(TextRole::Caption, tone::kMuted)), timeline_(new QScrollArea), legend_(new LegendBar),
      waiting_(new QWidget),
      noKernels_(addEmptyState("This workload has no GPU kernels",
                               "This page divides a kernel's work over several GPUs, of any vendor. The kernel comes "
                               "from a GPU trace or from a short description (.toml), as in the FTLE sample.",
                               "Open a trace or a description…", [&host] { emit host.browseAsked(); })),
      noGpus_(addEmptyState("Split a kernel over several GPUs",
                            "See what one more GPU would gain, which share each should get, and what portable SYCL "
                            "costs against CUDA and HIP.",
                            "Start with two GPUs", [this] { addGpu(session_); })),
      failed_(addEmptyState("This work cannot be split", "Change the GPUs or the work on the left, or start again.",
                            "Reset the split",
                            [this] { editSplit(session_, "Reset the split", [](SplitSetup& split) { split = {}; }); })),
      page_(makePage()) {
    fillWithPanelColour(this);
    addWidget(waiting_);
    addWidget(page_);
    connect(&kernels_, &LiveState::answered, this, [this] {
        // With another study, both are cleared, and the session's next change asks again.
        if (kernels_.answer())
            live_.follow();
        else if (!kernels_.failure().isEmpty())
            showAnswer();
    });
    connect(&live_, &LiveState::changed, this, &SplitView::showAnswer);
}

QWidget* SplitView::makeHeadline() {
    return new SplitHeadline(live_);
}

QWidget* SplitView::makeSidePanel() {
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(spacing::kInside, spacing::kBetween, spacing::kPadding, spacing::kBetween);
    column->setSpacing(spacing::kBetween);
    addAll(*column,
           {new GpuSection(session_), new WorkSection(session_, kernels_), new StreamSection(session_, live_)});
    column->addStretch();
    auto* panel = new QScrollArea;
    scrollVertically(*panel, content);

    connect(&kernels_, &LiveState::answered, panel,
            [this, content] { content->setEnabled(!kernels_.answer() || !kernels_.answer()->empty()); });
    return panel;
}

EmptyState* SplitView::addEmptyState(const QString& title, const QString& explanation, const QString& command,
                                     const std::function<void()>& act) {
    auto* action = new QAction(command, this);
    connect(action, &QAction::triggered, this, act);
    auto* state = new EmptyState(title, explanation, action);
    addWidget(state);
    return state;
}

QWidget* SplitView::makePage() {
    cautions_->setObjectName("splitCautions");
    remarks_->setObjectName("splitRemarks");
    remarks_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    scrollVertically(*timeline_, makeTimeline(live_));
    auto* foot = new QHBoxLayout;
    foot->addWidget(legend_, 1);
    foot->addWidget(remarks_, 1);

    auto* page = new QWidget;
    layOutPage(page, spacing::kBetween, {cautions_, {timeline_, 5}, foot, makeDivider(), {makeComparisons(), 3}});
    return page;
}

QLayout* SplitView::makeComparisons() {
    auto* lines = new LegendBar;
    lines->setLegend(scalingLegend());
    auto* scaling = new SplitCanvas(kScalingTitle, live_, paintScaling,
                                    [](const SplitAnswer& answer, QRectF, QPointF) { return describeScaling(answer); });
    scaling->setMinimumHeight(9 * fontMetrics().height());
    QBoxLayout* chart = verticalBox(0, {lines, {scaling, 1}});

    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(spacing::kSection);
    grid->setVerticalSpacing(spacing::kInside);
    for (int index = 0;
         const auto& [title, width] : {std::pair{"Ways to split", 5}, {kScalingTitle, 5}, {"Programming models", 8}}) {
        grid->addWidget(makeLabel(title, TextRole::Title), 0, index);
        grid->setColumnStretch(index++, width);
    }
    grid->addWidget(makeSplitsTable(live_), 1, 0);
    grid->addLayout(chart, 1, 1);
    grid->addWidget(makeModelsTable(session_, live_), 1, 2);
    grid->setRowStretch(1, 1);
    return grid;
}

void SplitView::showAnswer() {
    const QString failure = kernels_.failure() + live_.failure();
    failed_->setProblem(failure);
    if (live_.answer()) {
        fillPage(*live_.answer());
        setCurrentWidget(page_);
    } else if (!failure.isEmpty()) {
        setCurrentWidget(failed_);
    } else if (kernels_.answer() && kernels_.answer()->empty()) {
        setCurrentWidget(noKernels_);
    } else {
        setCurrentWidget(live_.isCurrent() ? noGpus_ : waiting_);
    }
}

void SplitView::fillPage(const SplitAnswer& answer) {
    const Study& study = *session_.study();
    showText(cautions_, splitCautionsOf(study, answer).join(u' '));
    remarks_->setText(descriptionRemarks(study).join(u' '));
    legend_->setLegend(splitLegend(answer));
    const Look look = Look::screen();
    timeline_->widget()->setMinimumHeight(qCeil(SplitTimeline::heightFor(answer, look, 1.1)));
    timeline_->setMaximumHeight(qCeil(SplitTimeline::heightFor(answer, look, 4)));
}

} // namespace headroom
