#include "widgets/analyses/profile/profile_view.h"

#include "engine/analyses/profile/profile_tables.h"
#include "engine/support/error.h"
#include "widgets/analyses/profile/call_tree.h"
#include "widgets/analyses/profile/flame_view.h"
#include "widgets/analyses/profile/share_bars.h"
#include "widgets/analyses/profile/source_panel.h"
#include "widgets/kit/canvas.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/paged_view.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/plain_table.h"
#include "widgets/kit/qt_text.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <QHeaderView>
#include <QPainter>
#include <QPushButton>
#include <QScrollBar>

namespace headroom {
namespace {

/// A larger run is profiled only once the slider is let go, which leaves the cores to the preview.
constexpr std::size_t kMostOperationsInDrags = 50'000;
constexpr std::size_t kMostCauses = 50;
constexpr qsizetype kLongestRemedy = 24;
constexpr int kEfficiencyRows = 4;
/// POP's rule of thumb: an efficiency below this deserves a look.
constexpr double kGoodEfficiency = 0.8;

PlainTable* makeProfileTable(const QString& name, std::vector<PlainTable::Column> columns) {
    auto* table = new PlainTable(name, std::move(columns));
    table->setItemDelegate(new ShareBars(table));
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    return table;
}

PlainTable* makeEfficiencyTable() {
    PlainTable* table = makeProfileTable(
        "Efficiencies",
        {{"name", "", "Useful time is a thread's compute or, where there are kernels, a GPU's time in them"},
         {"time_s"},
         {"parallel", "", "The mean useful time over the run's time: load balance times communication"},
         {"load_balance", "", "The mean useful time over the greatest"},
         {"communication", "", "The greatest useful time over the run's time: serialisation times transfer"},
         {"serialisation", "", "What an ideal network would leave: the greatest useful time over the run's time on it"},
         {"transfer", "", "The run's time on an ideal network over its time"}});
    table->setSelectionMode(QAbstractItemView::NoSelection);
    table->setFocusPolicy(Qt::NoFocus);
    table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    return table;
}

/// Keeps the place that the user has scrolled to.
QList<QTreeWidgetItem*> refill(PlainTable& view, const Table& table) {
    const QSignalBlocker blocker(view);
    const int scrolled = view.verticalScrollBar()->value();
    view.clear();
    QList<QTreeWidgetItem*> rows = view.addRows(table);
    view.doItemsLayout();
    view.verticalScrollBar()->setValue(scrolled);
    return rows;
}

void giveBar(QTreeWidgetItem& row, int column, double share, std::optional<QColor> colour) {
    row.setData(column, ShareBars::kShareRole, share);
    if (colour)
        row.setData(column, ShareBars::kColourRole, *colour);
}

} // namespace

ProfileView::ProfileView(PageHost& host)
    : host_(host),
      live_(host.session, *this, {.ask = [this] { return ask(); }, .answer = answer, .inDrags = InDrags::Answers}),
      summary_(tellingStops(makeParagraph({}, TextRole::Title))), remedy_(new QPushButton),
      efficiencies_(makeEfficiencyTable()),
      causes_(makeProfileTable(
          "Causes", {{"function", "", "Its work made others wait, at once or through other waits"},
                     {"", "Source"},
                     {"", "Ranks", "Where that work ran"},
                     {"caused_s", "", "The waiting that it led to, summed over all who waited"},
                     {"direct_s", "", "The part of that in waits for it. The rest was passed on by those who waited"},
                     {"share", "", "Of all waiting"}})),
      waits_(makeProfileTable("Wait states",
                              {{"call", "Waiting in"},
                               {"", "Source"},
                               {"", "Called from"},
                               {"state"},
                               {"cause"},
                               {"cause_share", "", "The part of this waiting that goes back to its main cause"},
                               {"waiting_s", "", "Summed over all who waited"}})),
      tree_(new CallTree), flames_(new FlameView), source_(new SourcePanel(host)),
      pages_(new PagedView("Profile views", "profile.view")), body_(new QWidget) {
    fillWithPanelColour(this);
    summary_->setObjectName("profileSummary");
    summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    summary_->setAlignment(Qt::AlignLeft | Qt::AlignTop);
    summary_->setMinimumHeight(2 * summary_->fontMetrics().lineSpacing());
    remedy_->setObjectName("remedy");
    remedy_->setToolTip("Add this change to the what-if");
    causesPage_ = makeCausesPage();
    pages_->addPage("causes", "Causes of waiting", causesPage_);
    pages_->addPage("tree", "Call tree", tree_);
    pages_->addPage("flames", "Flame graph", flames_);
    stackIn(body_, {efficiencies_, {pages_, 1}, makeDivider(), source_})->setSpacing(spacing::kInside);
    // An opacity effect would let the last page show through the opaque tables.
    veil_ = new Canvas({}, [](QPainter& painter, const QRectF& bounds) {
        painter.fillRect(bounds, faded(currentTheme().panel, static_cast<float>(1 - kStaleOpacity)));
    });
    veil_->setAttribute(Qt::WA_TransparentForMouseEvents);
    auto* veiled = new QGridLayout;
    veiled->addWidget(body_, 0, 0);
    veiled->addWidget(veil_, 0, 0);
    layOutPage(this, spacing::kInside, {horizontalBox(spacing::kPadding, {{summary_, 1}, remedy_}), {veiled, 1}});
    setFocusProxy(pages_);

    const auto choosePath = [this](PathId path) { choose({.path = path}); };
    connect(tree_, &CallTree::chosen, this, choosePath);
    connect(flames_, &FlameView::chosen, this, choosePath);
    for (QAbstractItemView* view : std::initializer_list<QAbstractItemView*>{causes_, waits_, tree_})
        connect(view, &QAbstractItemView::activated, source_, &SourcePanel::goToTimeline);
    connect(remedy_, &QPushButton::clicked, this, &ProfileView::applyRemedy);
    connect(&live_, &LiveState::answered, this, &ProfileView::showProfile);
    connect(&live_, &LiveState::changed, this, &ProfileView::showProgress);
    showProfile();
}

QWidget* ProfileView::makeCausesPage() {
    for (PlainTable* table : {causes_, waits_}) {
        connect(table, &QTreeWidget::currentItemChanged, this, [this, table](QTreeWidgetItem* row) {
            if (row == nullptr || !live_.answer())
                return;
            const Delays& delays = live_.answer()->delays;
            const int index = table->indexOfTopLevelItem(row);
            choose(table == causes_ ? Choice{table, delays.causes[index].path}
                                    : Choice{table, delays.sites[index].path, delays.sites[index].state});
        });
    }
    // The ranks and the main cause share the spare width with the names.
    causes_->header()->setSectionResizeMode(2, QHeaderView::Stretch);
    waits_->header()->setSectionResizeMode(4, QHeaderView::Stretch);
    auto* page = new QWidget;
    stackIn(page, {{causes_, 1}, makeDivider(), {waits_, 1}})->setSpacing(spacing::kInside);
    page->setFocusProxy(causes_);
    return page;
}

std::optional<ProfileView::Asked> ProfileView::ask() const {
    const Session& session = host_.session;
    if (session.gesture() == Gesture::Dragging &&
        session.study()->workload().operations.size() > kMostOperationsInDrags)
        return std::nullopt;
    return Asked{session.study(), session.project().scenarios, session.project().activeScenario};
}

std::shared_ptr<const Profile> ProfileView::answer(const Asked& asked, const std::shared_ptr<const Profile>& before,
                                                   const Job& job) {
    const Scenario& scenario = asked.scenarios[asked.active];
    const Run run = asked.study->predict(scenario, {.detail = Detail::Timeline}, job).predicted;
    if (run.deadlock)
        throw InputError("This run cannot finish, so it has no profile. " + *run.deadlock);
    Profile profile =
        profileOf(before ? before->basis : std::make_shared<const ProfileBasis>(asked.study, job), scenario, run, job);
    completeProfile(profile, asked.scenarios, asked.active, run,
                    before ? std::span(before->scenarios) : std::span<const ScenarioEfficiency>(), job);
    return std::make_shared<const Profile>(std::move(profile));
}

void ProfileView::showProfile() {
    const std::shared_ptr<const Profile>& profile = live_.answer();
    tree_->setProfile(profile);
    flames_->setProfile(profile);
    const QString remedy = profile ? toQt(remedyText(*profile)) : QString();
    const bool balances = !remedy.isEmpty() && profile->remedy->kind == Remedy::Kind::Balance;
    remedy_->setText(remedy.size() <= kLongestRemedy ? withoutMnemonics(remedy)
                     : balances                      ? "Balance it"
                                                     : "Make it twice as fast");
    remedy_->setVisible(!remedy.isEmpty());
    if (!profile) {
        choice_.reset();
        source_->clear();
        for (PlainTable* table : {efficiencies_, causes_, waits_})
            refill(*table, Table());
        return summary_->setText(live_.failure().isEmpty() ? "Tracing the waits to their causes…" : live_.failure());
    }
    summary_->setText(toQt(summaryOf(*profile)));
    showEfficiencies(*profile);
    showDelays(*profile);
    const bool follows = !choice_;
    choose(choice_.value_or(profile->delays.causes.empty() ? Choice()
                                                           : Choice{causes_, profile->delays.causes.front().path}));
    if (follows)
        choice_.reset();
}

void ProfileView::showEfficiencies(const Profile& profile) {
    const Table table = efficiencyTable(profile);
    const QList<QTreeWidgetItem*> rows = refill(*efficiencies_, table);
    for (int row = 0; row < rows.size(); ++row)
        for (int column = 2; column < efficiencies_->columnCount(); ++column)
            if (const auto* share = get_if<double>(&table.cell(row, column)->data()))
                giveBar(*rows[row], column, *share,
                        colourOf(*share < kGoodEfficiency ? Activity::Waiting : Activity::Copy));
    // There is room for the what-if before it is made, so that nothing moves as a slider is taken.
    const int shown = std::clamp(static_cast<int>(rows.size()), 2, kEfficiencyRows);
    efficiencies_->setFixedHeight(efficiencies_->header()->sizeHint().height() +
                                  shown * efficiencies_->sizeHintForRow(0) + 2);
}

void ProfileView::showDelays(const Profile& profile) {
    constexpr int kSourceColumn = 1;
    constexpr int kCallerColumn = 2;
    constexpr int kRanksColumn = 2;
    const Delays& delays = profile.delays;
    for (std::size_t index = 0; QTreeWidgetItem * row : refill(*causes_, causesTable(profile, kMostCauses)))
        giveBar(*row, causes_->columnCount() - 1, delays.causes[index++].caused / delays.waiting, {});
    for (std::size_t index = 0; QTreeWidgetItem * row : refill(*waits_, waitsTable(profile)))
        giveBar(*row, waits_->columnCount() - 1, delays.sites[index++].time / delays.waiting,
                colourOf(Activity::Waiting));
    for (PlainTable* table : {causes_, waits_})
        table->setColumnHidden(kSourceColumn, !hasSourceFiles(profile.workload()));
    causes_->setColumnHidden(kRanksColumn, profile.workload().allRanks() == 1);
    // By the trace, so that nothing moves under a what-if: beside a GPU there are many causes and few waits.
    qobject_cast<QBoxLayout*>(causesPage_->layout())
        ->setStretchFactor(causes_, profile.workload().hasStreams() ? 2 : 1);
    waits_->setColumnHidden(kCallerColumn, !hasSourceFiles(profile.workload()));
    if (pages_->offers(causesPage_) == delays.causes.empty())
        pages_->setOffered(causesPage_, !delays.causes.empty());
}

void ProfileView::choose(const Choice& choice) {
    if (!live_.answer())
        return;
    choice_ = choice;
    const Profile& profile = *live_.answer();
    OperationId example = profile.calls[choice.path].example;
    const auto mark = [&](PlainTable& table, const auto& rows, const auto& fits) {
        const auto found = choice.table == &table ? std::ranges::find_if(rows, fits) : rows.end();
        const QSignalBlocker blocker(table);
        table.setCurrentItem(table.topLevelItem(static_cast<int>(found - rows.begin())));
        example = found != rows.end() ? found->example : example;
    };
    mark(*causes_, profile.delays.causes, [&](const DelayCause& cause) { return cause.path == choice.path; });
    mark(*waits_, profile.delays.sites,
         [&](const WaitSite& site) { return site.path == choice.path && site.state == choice.state; });
    source_->showPath(profile, choice.path, example);
}

void ProfileView::showProgress() {
    // An answer that keeps up with a drag is not dimmed, or it would flicker.
    const bool keepsUp =
        host_.session.isOpen() && host_.session.study()->workload().operations.size() <= kMostOperationsInDrags;
    veil_->setVisible(!live_.isCurrent() && !keepsUp);
}

void ProfileView::applyRemedy() {
    if (const std::shared_ptr<const Profile> profile = live_.answer(); profile && profile->remedy && live_.isCurrent())
        host_.session.edit(toQt(remedyText(*profile)),
                           [&](Project& project) { profile->remedy->applyTo(project.active().edits); });
}

void ProfileView::resizeEvent(QResizeEvent* event) {
    QWidget::resizeEvent(event);
    source_->fitTo(height());
}

void ProfileView::saveState(ViewState& state) const {
    pages_->saveState(state);
    flames_->saveState(state);
}

void ProfileView::restoreState(const ViewState& state) {
    pages_->setOffered(causesPage_, true);
    pages_->restoreState(state, causesPage_);
    flames_->restoreState(state);
}

} // namespace headroom
