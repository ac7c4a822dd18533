#include "widgets/session/findings_view.h"

#include "engine/analyses/registry.h"
#include "engine/analyses/runner.h"
#include "widgets/kit/empty_state.h"
#include "widgets/kit/fields.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/plain_table.h"
#include "widgets/kit/qt_text.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QFormLayout>
#include <QHeaderView>

namespace headroom {
namespace {

constexpr std::size_t kMostFindings = 1000;
constexpr QChar kBetweenValues = u';';

QString labelOf(const Option& option) {
    QString label = toQt(option.name).replace(u'-', u' ');
    label[0] = label[0].toUpper();
    return label;
}

std::vector<std::string> valuesIn(const std::string& text, const Option& option) {
    std::vector<std::string> values;
    for (const QString& part : option.repeats ? toQt(text).split(kBetweenValues) : QStringList(toQt(text)))
        if (!part.trimmed().isEmpty())
            values.push_back(part.trimmed().toStdString());
    return values;
}

QWidget* makeFacts(const Fields& facts) {
    auto* part = new QWidget;
    QFormLayout* form = makeForm();
    form->setContentsMargins({});
    part->setLayout(form);
    for (const Field& fact : facts) {
        if (fact.title.empty())
            continue;
        QLabel* value = makeParagraph(toQt(fact.value.text()));
        value->setObjectName(toQt(fact.key));
        form->addRow(makeLabel(toQt(fact.title), TextRole::Body, tone::kMuted), value);
    }
    if (form->rowCount() == 0)
        part->hide();
    return part;
}

} // namespace

FindingsView::FindingsView(Session& session, const Analysis& analysis)
    : session_(session), analysis_(analysis), live_(session, *this, {.ask = [this] { return ask(); }, .answer = find}),
      problem_(makeProblemLabel()), summary_(tellingStops(makeParagraph({}, TextRole::Title))),
      warnings_(makeParagraph({}, TextRole::Caption, tone::kError)), body_(new QVBoxLayout) {
    fillWithPanelColour(this);
    problem_->setObjectName("optionProblem");
    summary_->setObjectName("findingsSummary");
    warnings_->setObjectName("findingsWarnings");
    QFormLayout* form = makeForm();
    for (const Option& option : analysis.options)
        if (option.isSaved)
            addField(*form, option);
    layOutPage(this, spacing::kBetween, {form, problem_, summary_, {body_, 1}, warnings_});
    connect(&live_, &LiveState::answered, this, &FindingsView::showFindings);
    connect(&live_, &LiveState::changed, this, &FindingsView::showProgress);
    showFindings();
}

auto FindingsView::find(const Asked& asked, const std::shared_ptr<const Found>& /*before*/, const Job& job)
    -> std::shared_ptr<const Found> {
    const Analysis& analysis = *asked.analysis;
    if (analysis.whyNot != nullptr)
        if (const auto reason = analysis.whyNot(*asked.study, asked.project.active()))
            return std::make_shared<const Found>(Found{.absence = reason});
    for (const Option& option : analysis.options)
        if (option.isSaved && option.isRequired && !asked.project.settingsOf(analysis.id).has(option.name))
            return std::make_shared<const Found>(
                Found{.absence = "Fill in \"" + labelOf(option).toStdString() + "\" above."});
    Settings given;
    given.set(kAllOption.name, "1");
    Question question({.project = asked.project, .workload = asked.study->whole(), .file = asked.file}, given, job,
                      asked.study);
    return std::make_shared<const Found>(Found{answer(analysis, question)});
}

FindingsView::Asked FindingsView::ask() const {
    Asked asked{&analysis_, session_.study(), session_.document().file, session_.project()};
    // A change to the settings of another analysis is no reason to start again.
    for (const Analysis& other : analyses())
        if (other.id != analysis_.id)
            asked.project.setSettings(other.id, {});
    return asked;
}

void FindingsView::addField(QFormLayout& form, const Option& option) {
    const auto saved = [this, &option] { return session_.project().settingsOf(analysis_.id).list(option.name); };
    const TakeText take = [this, &option](const std::string& text) { setOption(option, valuesIn(text, option)); };
    std::function<void()> show;
    QWidget* field = nullptr;
    if (option.value.empty()) {
        auto* box = new QCheckBox;
        box->setAccessibleName(labelOf(option));
        show = [box, saved] { box->setChecked(!saved().empty()); };
        connect(box, &QCheckBox::clicked, this, [this, take, show](bool isOn) {
            submit(isOn ? "1" : "", problem_, take);
            show();
        });
        field = box;
    } else {
        QLineEdit* line = makeField(labelOf(option), problem_, take);
        line->setPlaceholderText(toQt(option.value) + (option.repeats ? kBetweenValues + QString(" …") : QString()));
        show = [line, saved] { showValue(*line, joinToQt(saved(), kBetweenValues + QString(" "))); };
        field = line;
    }
    field->setMaximumWidth(20 * fontMetrics().height());
    addRow(form, labelOf(option), field, toQt(option.help));
    connect(&session_, &Session::changed, field, show);
    show();
}

void FindingsView::setOption(const Option& option, const std::vector<std::string>& values) {
    Document document = session_.document();
    Settings given = document.project.settingsOf(analysis_.id);
    given.setList(option.name, values);
    document.project.setSettings(analysis_.id, given);
    if (analysis_.apply != nullptr)
        analysis_.apply(given, document);
    applyOptions({}, {}, document);
    session_.edit("Change " + labelOf(option).toLower(), [&](Project& project) { project = document.project; });
}

void FindingsView::showFindings() {
    const Found none;
    const auto& [findings, absence] = live_.answer() ? *live_.answer() : none;
    showText(warnings_, joinToQt(findings.warnings, "\n"));
    removeWidgets(*body_);
    if (absence)
        return body_->addWidget(new EmptyState("Nothing to show", toQt(*absence)), 1);
    body_->addWidget(makeFacts(findings.facts));
    bool hasTable = false;
    for (const Table& table : findings.tables) {
        if (table.shownColumns().empty())
            continue;
        hasTable = true;
        if (!table.title.empty())
            body_->addWidget(makeLabel(toQt(table.title), TextRole::Title));
        auto* view = new PlainTable(toQt(table.title.empty() ? table.key : table.title), PlainTable::columnsOf(table));
        view->addRows(table, kMostFindings);
        view->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
        QString note = toQt(table.footnote);
        if (table.rows().size() > kMostFindings)
            note.prepend(QString("The first %1 of %2 rows. ").arg(kMostFindings).arg(table.rows().size()));
        if (!note.isEmpty())
            body_->addWidget(makeParagraph(note, TextRole::Body, tone::kMuted));
        body_->addWidget(view, 1);
    }
    if (!hasTable)
        body_->addWidget(new QWidget, 1);
}

void FindingsView::showProgress() {
    const bool hasFailed = live_.isCurrent() && !live_.failure().isEmpty();
    summary_->setForegroundRole(hasFailed ? tone::kError : live_.isCurrent() ? tone::kText : tone::kMuted);
    showText(summary_, hasFailed        ? live_.failure()
                       : live_.answer() ? toQt(live_.answer()->findings.summary)
                                        : "Simulating…");
    for (int index = 0; index < body_->count(); ++index)
        body_->itemAt(index)->widget()->setEnabled(live_.isCurrent());
}

WindowPart findingsPage(std::string_view analysis, const char* title, std::string_view tab) {
    return {{{.id = analysis, .tab = tab.empty() ? analysis : tab, .title = title, .make = [analysis](PageHost& host) {
                  return new FindingsView(host.session, analysisNamed(analysis));
              }}}};
}

} // namespace headroom
