#include "widgets/analyses/tuning/advice_view.h"

#include "engine/analyses/tuning/tuning_files.h"
#include "widgets/analyses/tuning/advice_bars.h"
#include "widgets/kit/canvas.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/fields.h"
#include "widgets/kit/file_prompt.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/plain_table.h"
#include "widgets/kit/qt_text.h"
#include "widgets/kit/toast.h"
#include "widgets/session/timeline_links.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>

namespace headroom {
namespace {

constexpr int kAdviceColumn = 6;

PlainTable* makeTable() {
    return new PlainTable(
        "MPI settings", {{"subject", "Setting"},
                         {"before"},
                         {"after"},
                         {"calls", "Calls"},
                         {"saving_s", "", "On the whole run, given the other settings."},
                         {"gain"},
                         {"", "Advice", "A setting is advised only if it saves more than the model's error, and 1%."}});
}

} // namespace

AdviceView::AdviceView(PageHost& host)
    : session_(host.session), live_(session_, *this, rulesFor(session_)),
      summary_(tellingStops(makeParagraph({}, TextRole::Title))), range_(new ElidedLabel(TextRole::Body, tone::kMuted)),
      problem_(makeProblemLabel()), launch_(makeParagraph({})),
      warnings_(makeParagraph({}, TextRole::Caption, tone::kMuted)), table_(makeTable()),
      bars_(new Canvas("Run times", [this](QPainter& painter, const QRectF& bounds) {
          if (const BarGroup bars = advice_ ? barsOf(*advice_) : BarGroup(); advice_)
              paintBarGroups(painter, {&bars, 1}, Look::screen(), bounds);
      })) {
    fillWithPanelColour(this);
    summary_->setObjectName("tuningSummary");
    problem_->setObjectName("tuningProblem");
    launch_->setObjectName("launchLine");
    launch_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    launch_->hide();
    leadToTimeline(*table_, host, [this](std::size_t row) -> TimelineTarget {
        const std::size_t advised = advice_->settings.size();
        const MpiSetting& setting = row < advised ? advice_->settings[row] : advice_->tooSmall[row - advised];
        if (setting.rule)
            return target::Calls{setting.rule->calls};
        return target::Traffic{};
    });
    bars_->setFixedHeight(9 * fontMetrics().height());
    layOutPage(this, spacing::kBetween,
               {makeControls(),
                problem_,
                launch_,
                makeDivider(),
                summary_,
                range_,
                bars_,
                {table_, 1},
                makeDivider(),
                makeRemarks()});

    connect(&live_, &LiveState::answered, this, [this] { showAdvice(live_.answer(), live_.failure()); });
    connect(&live_, &LiveState::changed, this, &AdviceView::showSearch);
    connect(&live_, &LiveState::progressed, this,
            [this](const QString& stage, int percent) { range_->setText(QString("%1: %2%").arg(stage).arg(percent)); });
}

QLayout* AdviceView::makeControls() {
    const auto change = [this](const std::function<void(TuningOptions&)>& apply) {
        session_.edit("Change what is tuned", [&](Project& project) {
            TuningOptions options = savedTuning(project);
            apply(options);
            saveTuning(project, options);
        });
    };
    library_ = makeChoice("Library", {"Open MPI", "MPICH"}, [change](int library) {
        change([library](TuningOptions& options) { options.library = static_cast<MpiLibrary>(library); });
    });
    library_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    commutes_ = new QCheckBox("All reductions commute");
    commutes_->setToolTip(
        plainToolTip("MPI's own operations do. A library's rules would reorder one of yours that does "
                     "not, with wrong results, so reductions are tuned only if you say this."));
    connect(commutes_, &QCheckBox::clicked, this,
            [change](bool commutes) { change([commutes](TuningOptions& options) { options.commutes = commutes; }); });
    memory_ = makeField("Eager memory", problem_, [change](const std::string& text) {
        const double bytes = std::min<double>(parseQuantity(text, Unit::Size, "The eager memory"), kMaxMessageSize);
        change([bytes](TuningOptions& options) { options.eagerMemory = static_cast<Bytes>(bytes); });
    });
    memory_->setToolTip("What a rank may spend on one eager message from each peer");
    memory_->setFixedWidth(fontMetrics().horizontalAdvance("1.50 MiB") + spacing::kSection);
    keep_ = new QPushButton("Save as a scenario");
    connect(keep_, &QPushButton::clicked, this, [this] {
        session_.edit("Save the tuned scenario", [this](Project& project) { project.keep(advice_->scenario); });
    });
    export_ = new QPushButton(themedIcon("export"), "Export the settings…");
    connect(export_, &QPushButton::clicked, this, [this] {
        askForFolder(window(), "A folder for the settings",
                     [this](const std::filesystem::path& folder) { exportTo(folder); });
    });

    auto* row = new QHBoxLayout;
    row->setSpacing(spacing::kBetween);
    for (QWidget* part : std::initializer_list<QWidget*>{library_, commutes_, makeLabel("Eager memory"), memory_})
        row->addWidget(part);
    row->addStretch();
    row->addWidget(keep_);
    row->addWidget(export_);
    return row;
}

QWidget* AdviceView::makeRemarks() {
    warnings_->setObjectName("tuningWarnings");
    warnings_->setAlignment(Qt::AlignTop);
    auto* area = new QScrollArea;
    scrollVertically(*area, warnings_);
    area->setFixedHeight(7 * warnings_->fontMetrics().lineSpacing());
    return area;
}

auto AdviceView::rulesFor(const Session& session) -> Live<Asked, TuningAdvice>::Rules {
    return {.ask =
                [&session] {
                    return Asked{Subject(session), savedTuning(session.project())};
                },
            .answer =
                [](const Asked& asked, const std::shared_ptr<const TuningAdvice>& /*before*/, const Job& job) {
                    return std::make_shared<const TuningAdvice>(
                        tuneMpi(*asked.subject.study, asked.subject.scenario, asked.options, job));
                }};
}

void AdviceView::showSearch() {
    if (!live_.isAnswering())
        return;
    commutes_->setChecked(live_.question()->options.commutes);
    showValue(*memory_, toQt(formatBytes(live_.question()->options.eagerMemory)));
    showAdvice(nullptr, "Searching the settings…");
}

void AdviceView::showAdvice(std::shared_ptr<const TuningAdvice> advice, const QString& otherwise) {
    advice_ = std::move(advice);
    summary_->setText(advice_ ? toQt(advice_->summary()) : otherwise);
    if (advice_ && advice_->commutingSpeedup)
        summary_->setText(summary_->text() + " If all your reductions commute, tick that above for " +
                          factorText(*advice_->commutingSpeedup) + ".");
    range_->setText(advice_ ? doubtText(*advice_) : QString());
    warnings_->setText(advice_ ? joinToQt(advice_->warnings, "\n") : QString());
    showText(launch_, {});
    showText(problem_, {});
    export_->setEnabled(advice_ && !advice_->settings.empty());
    keep_->setEnabled(export_->isEnabled() && !advice_->isFromProfile);
    table_->clear();
    table_->setHeaderHidden(true);
    bars_->update();
    if (!advice_)
        return;
    library_->setCurrentIndex(static_cast<int>(advice_->library));
    for (const Table& settings : findingsOf(*advice_).tables)
        for (QTreeWidgetItem* row : table_->addRows(settings))
            table_->setCell(*row, kAdviceColumn, settings.key == "settings" ? "Set it" : "Within the model's error");
}

void AdviceView::exportTo(const std::filesystem::path& folder, bool force) {
    if (!advice_)
        return;
    const auto work = [this, folder, force, advice = advice_, question = *live_.question()](const Job& job) {
        const Study& study = *question.subject.study;
        saveTuningFiles(folder, tuningFiles(folder, *advice, study, question.subject.scenario, question.options, job),
                        force);
        return [this, launch = launchLine(folder, advice->library, study.workload().allRanks())] {
            showText(launch_, "Confirm it with a real run: " + toQt(launch));
            showToast(window(), "Exported the settings");
        };
    };
    exporting_.start("Exporting", work, [this, folder](const std::exception_ptr& failure) {
        try {
            std::rethrow_exception(failure);
        } catch (const ProtectedFile& refusal) {
            askToReplace(window(), toQt(refusal.what()), [this, folder] { exportTo(folder, true); });
        } catch (const std::exception&) {
            showText(problem_, messageOf(failure));
        }
    });
}

} // namespace headroom
