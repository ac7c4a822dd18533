#include "widgets/analyses/collectives/calls_view.h"

#include "engine/analyses/collectives/bench_options.h"
#include "engine/prediction/algorithm_edits.h"
#include "engine/prediction/drawable.h"
#include "engine/simulation/algorithm_chooser.h"
#include "engine/workload/played_calls.h"
#include "widgets/analyses/collectives/call_bars.h"
#include "widgets/kit/canvas.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/charts/time_axis.h"
#include "widgets/kit/fields.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/plain_table.h"
#include "widgets/kit/qt_text.h"
#include "widgets/session/timeline_links.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>

namespace headroom {
namespace {

constexpr std::size_t kMostRows = 200;
constexpr int kBandwidthColumn = 6;
enum Scope : std::uint8_t { TheseCalls, Communicator, Sizes, Kind };

PlainTable* makeTable() {
    auto* table = new PlainTable(
        "Collectives",
        {{"kind"},
         {"communicator", "", "The trace's number for the communicator."},
         {"calls"},
         {"", "Predicted", "A rank's mean over the run."},
         {"waiting_s", "", "For ranks that have not got there yet."},
         {"transfer_s", "", "Messages and combining."},
         {"bus_bandwidth", "", "The bytes on each GPU's link over the transfer's time, as nccl-tests give it."},
         {"critical_s", "", "On the critical path."},
         {"spread_s", "", "From a call's first arrival to its last, on average."},
         {"algorithm"}});
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    return table;
}

CallSelection selectionOf(const CollectiveGroup& group, int scope) {
    const CallSelection& own = group.selection;
    switch (scope) {
    case TheseCalls:
        return own;
    case Communicator:
        return {.kind = own.kind, .communicator = own.communicator};
    case Sizes:
        return {.kind = own.kind, .from = own.from, .to = own.to};
    default:
        return {.kind = own.kind};
    }
}

QStringList algorithmsOf(CollectiveKind kind) {
    QStringList names{toQt(kAutomatic)};
    for (const Method& method : methodsOf(kind)) {
        names << toQt(method.name);
        if (method.name == kClairvoyant)
            names << "clairvoyant:previous"
                  << "clairvoyant:blind";
    }
    for (const std::string_view library : kLibraryNames)
        names << toQt(library);
    return names;
}

/// Throws if the edit can apply to none of its calls on the machine.
void refuseUnfit(const Study& study, const Machine& machine, const AlgorithmEdit& edit) {
    const Workload& studied = study.workload();
    std::optional<std::string> refusal;
    for (const Workload* workload : {&studied, studied.played ? &studied.played->run : &studied}) {
        AlgorithmChooser chooser = chooserUnder({&edit, 1}, *workload, study.baseline(), machine);
        for (const Collective& call : workload->collectives)
            if (call.kind == edit.calls.kind && chooser.choose(call).edit != nullptr)
                return;
        if (const std::string* own = chooser.refusalOf(edit))
            refusal = *own;
    }
    if (refusal)
        throw UsageError(*refusal);
}

} // namespace

CallsView::CallsView(PageHost& host, QAction* openBench)
    : session_(host.session), groups_(session_, *this, rulesFor(session_, host.live)),
      summary_(tellingStops(new ElidedLabel(TextRole::Title))), table_(makeTable()), problem_(makeProblemLabel()),
      chosen_(new ElidedLabel(TextRole::Body, tone::kMuted)) {
    fillWithPanelColour(this);
    summary_->setObjectName("collectivesSummary");
    problem_->setObjectName("algorithmProblem");
    bars_ = new Canvas("Waiting and transfer", [this](QPainter& painter, const QRectF& bounds) {
        const Look look = Look::screen();
        std::vector<BarGroup> bars;
        for (const CollectiveGroup& group : groups()) {
            bars.push_back(barsOf(group));
            if (bars.size() > 1 && barGroupsHeight(bars, look) > bounds.height()) {
                bars.pop_back();
                break;
            }
        }
        if (!bars.empty())
            paintBarGroups(painter, bars, look, bounds);
    });
    auto* legend = new LegendBar;
    legend->setLegend(callLegend());
    layOutPage(this, spacing::kInside,
               {summary_,
                {table_, 4},
                makeChoiceBar(openBench),
                problem_,
                makeChosenBar(),
                makeDivider(),
                {bars_, 5},
                legend});
    setFocusProxy(table_);

    connect(table_, &QTreeWidget::currentItemChanged, this, &CallsView::showCurrent);
    leadToTimeline(*table_, host, [this](int row) { return target::Collective{groups()[row].costliest}; });
    connect(&host.live, &LiveResults::changed, &groups_, &LiveState::follow);
    connect(&groups_, &LiveState::answered, this, &CallsView::showGroups);
    connect(&session_, &Session::changed, this, &CallsView::showChosen);
    connect(&session_, &Session::studyChanged, this, &CallsView::showGroups);
}

QLayout* CallsView::makeChoiceBar(QAction* openBench) {
    scope_ = makeChoice("Calls to change", {"these calls", "this communicator", "these sizes", "all of this kind"},
                        [](int) {});
    scope_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    algorithm_ = makeOpenChoice("Algorithm", {}, problem_, [this](const std::string& text) { choose(text); });
    algorithm_->setMinimumContentsLength(24);
    algorithm_->setToolTip(
        plainToolTip("Type options after a name: segments as pipeline:16 or binomial:32KiB, a node's "
                     "size as two-level:4ranks, and an error of foresight as clairvoyant:20us."));
    auto* bench = new QPushButton("Take to the bench");
    bench->setToolTip("Compare all algorithms on the arrivals of this row's costliest call");
    connect(bench, &QPushButton::clicked, this, [this, openBench] {
        const CollectiveGroup* group = current();
        if (group == nullptr || *group->selection.ranks > kMaxBenchRanks)
            return;
        session_.edit("Take a call to the bench", [&](Project& project) {
            saveBench(project, benchOfCall(*session_.study(), group->costliest, savedBench(project)));
        });
        openBench->trigger();
    });
    QBoxLayout* row = horizontalBox(spacing::kBetween, {makeLabel("For"), scope_, makeLabel("use"), algorithm_});
    row->addStretch();
    row->addWidget(bench);
    return row;
}

QLayout* CallsView::makeChosenBar() {
    chosen_->setObjectName("chosenAlgorithms");
    chosen_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    asRecorded_ = new QPushButton("As recorded");
    asRecorded_->setToolTip("The run was recorded with these algorithms: make them part of the baseline");
    connect(asRecorded_, &QPushButton::clicked, this, &CallsView::moveToBaseline);
    reset_ = new QPushButton("Reset");
    reset_->setToolTip("Drop the what-if's algorithms, or if it has none the baseline's");
    connect(reset_, &QPushButton::clicked, this, [this] {
        if (session_.project().active().edits.algorithms.empty())
            session_.setRecordedAlgorithms({});
        else
            session_.edit("Reset the algorithms", [](Project& project) { project.active().edits.algorithms.clear(); });
    });
    return horizontalBox(spacing::kBetween, {{chosen_, 1}, asRecorded_, reset_});
}

auto CallsView::rulesFor(const Session& session, const LiveResults& live) -> Live<Asked, Ranking>::Rules {
    const auto ask = [&session, &live] {
        const Results& results = live.results();
        const bool hasRun = live.isExact() && results.study == session.study() && results.exact->predicted.timeline;
        return hasRun ? std::optional(Asked{Subject(session), results.exact}) : std::nullopt;
    };
    const auto rank = [](const Asked& asked, const std::shared_ptr<const Ranking>& /*before*/, const Job& job) {
        const Run& run = asked.exact->predicted;
        Ranking ranking{groupCollectives(*asked.subject.study, asked.subject.scenario, *run.timeline, job)};
        ranking.summary = ranking.groups.empty() ? QString() : collectivesSummary(ranking.groups, run.time);
        ranking.groups.resize(std::min(ranking.groups.size(), kMostRows));
        return std::make_shared<const Ranking>(std::move(ranking));
    };
    return {.ask = ask, .answer = rank, .inDrags = InDrags::Answers};
}

std::span<const CollectiveGroup> CallsView::groups() const {
    return groups_.answer() ? groups_.answer()->groups : std::span<const CollectiveGroup>();
}

void CallsView::showGroups() {
    const int row = std::max(table_->indexOfTopLevelItem(table_->currentItem()), 0);
    const bool isTooLong = session_.isOpen() && !session_.study()->drawsTimelines();
    summary_->setText(groups_.answer() ? groups_.answer()->summary
                      : isTooLong      ? toQt(kTooLongToDraw)
                                       : "Ranking the collectives…");
    showText(problem_, groups_.failure());
    {
        // Clearing would walk the selection through the rows.
        const QSignalBlocker quiet(table_);
        table_->clear();
    }
    table_->addRows(collectivesTable(groups()));
    table_->setColumnHidden(kBandwidthColumn, std::ranges::none_of(groups(), [](const CollectiveGroup& each) {
                                return each.onGpus.has_value();
                            }));
    table_->setCurrentItem(table_->topLevelItem(std::min(row, table_->topLevelItemCount() - 1)));
    bars_->update();
}

const CollectiveGroup* CallsView::current() const {
    const int row = table_->indexOfTopLevelItem(table_->currentItem());
    return row >= 0 && std::cmp_less(row, groups().size()) ? &groups()[row] : nullptr;
}

void CallsView::showCurrent() {
    const CollectiveGroup* group = current();
    if (group == nullptr)
        return;
    algorithm_->clear();
    algorithm_->addItems(algorithmsOf(*group->selection.kind));
    showValue(*algorithm_, toQt(textOf(group->choice)));
    showText(problem_, {});
}

void CallsView::showChosen() {
    if (!session_.isOpen())
        return;
    const auto listOf = [](const QString& title, std::span<const AlgorithmEdit> edits) {
        QStringList parts;
        for (const AlgorithmEdit& edit : edits)
            parts << toQt(describeCalls(edit.calls) + " by " + textOf(edit.choice));
        return parts.empty() ? QString() : title + parts.join("; ") + ". ";
    };
    const Project& project = session_.project();
    const std::string& library = session_.study()->workload().mpi.library;
    const QString chosen =
        listOf("What-if: ", project.active().edits.algorithms) + listOf("Recorded: ", project.setup.algorithms);
    chosen_->setText(!chosen.isEmpty() ? chosen
                     : session_.study()->workload().collectives.empty()
                         ? "The GPUs' collectives run as NCCL's rings and trees do."
                     : libraryOf(session_.study()->workload().mpi) != MpiLibrary::Generic
                         ? "The algorithms are those that " + oneLine(library) + " picks."
                         : "The trace names no library whose rules are known, so generic algorithms are assumed.");
    asRecorded_->setEnabled(!project.active().edits.algorithms.empty());
    reset_->setEnabled(!chosen.isEmpty());
}

void CallsView::choose(const std::string& text) {
    const CollectiveGroup* group = current();
    if (group == nullptr)
        return;
    const AlgorithmEdit edit{selectionOf(*group, scope_->currentIndex()),
                             parseAlgorithmChoice(group->selection.kind, text)};
    refuseUnfit(*session_.study(), session_.study()->machineFor(session_.project().active()), edit);
    session_.edit("Choose " + toQt(edit.choice.name),
                  [&](Project& project) { setAlgorithm(project.active().edits.algorithms, edit); });
}

void CallsView::moveToBaseline() {
    std::vector<AlgorithmEdit> recorded = session_.project().setup.algorithms;
    for (const AlgorithmEdit& edit : session_.project().active().edits.algorithms)
        setAlgorithm(recorded, edit);
    session_.edit("Reset the algorithms", [](Project& project) { project.active().edits.algorithms.clear(); });
    session_.setRecordedAlgorithms(recorded);
}

} // namespace headroom
