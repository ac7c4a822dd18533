#include "widgets/shell/start/start_page.h"

#include "engine/import/traces/patterns/pattern.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/qt_text.h"
#include "widgets/shell/start/card.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>

#include <algorithm>

namespace headroom {
namespace {

class DashedFrame : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(currentTheme().muted, 1, Qt::DashLine));
        painter.setBrush(currentTheme().panel);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), spacing::kRadius, spacing::kRadius);
    }
};

class Logo : public QWidget {
public:
    Logo() { setFixedSize(QSize(4, 4) * fontMetrics().height()); }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        applicationIcon().paint(&painter, rect());
    }
};

QLayout* makeMasthead() {
    auto* words = new QVBoxLayout;
    words->setSpacing(2);
    words->addStretch();
    words->addWidget(makeLabel("Headroom", TextRole::Answer));
    words->addWidget(makeParagraph("How much faster would your parallel program run on another machine?",
                                   TextRole::Body, tone::kMuted));
    words->addStretch();
    auto* masthead = new QHBoxLayout;
    masthead->setSpacing(spacing::kPadding + spacing::kInside);
    masthead->addWidget(new Logo);
    masthead->addLayout(words, 1);
    return masthead;
}

QLayout* titledColumn(const QString& title, QLayout* list) {
    auto* column = new QVBoxLayout;
    column->setSpacing(spacing::kBetween);
    auto* heading = new ElidedLabel(TextRole::Title);
    heading->setText(title);
    column->addWidget(heading);
    column->addLayout(list);
    column->addStretch(1);
    return column;
}

} // namespace

StartPage::StartPage(const std::vector<SampleStudy>& samples) : recent_(new QVBoxLayout) {
    auto* column = new QWidget;
    column->setMaximumWidth(104 * fontMetrics().height());
    auto* parts = new QVBoxLayout(column);
    parts->setSpacing(spacing::kPadding + spacing::kBetween);
    parts->addStretch(2);
    parts->addLayout(makeMasthead());
    parts->addLayout(makeWaysIn());
    parts->addLayout(makeLists(samples));
    parts->addStretch(3);

    auto* page = new QWidget;
    auto* centring = new QHBoxLayout(page);
    centring->addStretch();
    centring->addWidget(column, 1);
    centring->addStretch();
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setWidgetResizable(true);
    setWidget(page);
}

QLayout* StartPage::makeWaysIn() {
    auto* tour = new Card("Take the tour",
                          makeParagraph("Two minutes on a sample: try another network, set it against a "
                                        "cheaper one, see how far to trust that, and find what limits the run."));
    tour->markAsLeading();
    connect(tour, &Card::clicked, this, &StartPage::tourRequested);
    auto* record = new Card("Record a program", makeParagraph("Run your MPI program as it is, with no recompiling, and "
                                                              "open its trace."));
    connect(record, &Card::clicked, this, &StartPage::recordRequested);
    return horizontalBox(spacing::kPadding, {{tour, 3}, {record, 2}, {makeDropPlace(), 4}});
}

QLayout* StartPage::makeLists(const std::vector<SampleStudy>& samples) {
    auto* lists = new QHBoxLayout;
    lists->setSpacing(spacing::kPadding);
    QMap<QString, QVBoxLayout*> cardsOfQuestion;
    for (const SampleStudy& sample : samples) {
        QVBoxLayout*& cards = cardsOfQuestion[sample.question];
        if (cards == nullptr) {
            cards = new QVBoxLayout;
            lists->addLayout(titledColumn(sample.question.isEmpty() ? "More samples" : sample.question, cards), 1);
        }
        addCard(*cards, makeParagraph(sample.description, TextRole::Body, tone::kMuted), sample);
    }
    lists->addSpacing(spacing::kInside);
    lists->addLayout(verticalBox(spacing::kPadding, {titledColumn("Without a trace", makePatterns()),
                                                     {titledColumn("Recent", recent_), 1}}),
                     1);
    return lists;
}

void StartPage::showRecent(const std::vector<std::filesystem::path>& files) {
    removeWidgets(*recent_);
    for (const std::filesystem::path& file : files) {
        auto* folder = new ElidedLabel(TextRole::Caption, tone::kMuted);
        folder->setText(fromPath(file.parent_path()));
        folder->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        addCard(*recent_, folder, {.title = shortName(file), .path = file});
    }
    if (files.empty())
        recent_->addWidget(
            makeParagraph("Projects and traces that you open will be listed here.", TextRole::Body, tone::kMuted));
}

QLayout* StartPage::makePatterns() {
    auto* grid = new QGridLayout;
    grid->setSpacing(spacing::kInside);
    for (int place = 0; const PatternInfo& pattern : patterns()) {
        auto* button = new QPushButton(toQt(pattern.title));
        button->setAutoDefault(true);
        button->setToolTip(toQt(pattern.description));
        connect(button, &QPushButton::clicked, this, [this, &pattern] { emit fileChosen(pattern.usual.text()); });
        grid->addWidget(button, place / 2, place % 2);
        ++place;
    }
    auto* bench = new QPushButton("Collective bench");
    bench->setAutoDefault(true);
    bench->setToolTip("Drag the ranks' arrivals, and compare the algorithms");
    connect(bench, &QPushButton::clicked, this, &StartPage::benchRequested);
    grid->addWidget(bench, grid->rowCount(), 0, 1, 2);
    return grid;
}

QWidget* StartPage::makeDropPlace() {
    auto* browse = new QPushButton(themedIcon("open"), "Open…");
    browse->setAutoDefault(true);
    connect(browse, &QPushButton::clicked, this, &StartPage::browseRequested);

    auto* browseFolder = new QPushButton("Open a folder…");
    browseFolder->setAutoDefault(true);
    browseFolder->setToolTip("A run that has a trace file for each rank");
    connect(browseFolder, &QPushButton::clicked, this, &StartPage::folderRequested);

    auto* place = new DashedFrame;
    auto* layout = new QHBoxLayout(place);
    layout->setContentsMargins(spacing::kPadding, spacing::kBetween, spacing::kPadding, spacing::kBetween);
    layout->setSpacing(spacing::kPadding);
    QBoxLayout* words = verticalBox(
        2, {makeLabel("Open a trace, or drop it here", TextRole::Title),
            makeParagraph("From MPI (OTF2, Paraver, mpiP), PyTorch, JAX, Nsight Systems, rocprof or Chakra. Also a "
                          "project, a GOAL schedule, a loop table or a benchmark's output.",
                          TextRole::Body, tone::kMuted)});
    words->addStretch();
    addAll(*layout, {{words, 1}, verticalBox(spacing::kInside, {browse, browseFolder})});
    return place;
}

void StartPage::addCard(QVBoxLayout& list, QWidget* detail, const SampleStudy& opened) {
    auto* card = new Card(opened.title, detail);
    connect(card, &Card::clicked, this, [this, opened] {
        if (opened.machine.empty() && opened.view.isEmpty())
            emit fileChosen(opened.path);
        else
            emit sampleChosen(opened);
    });
    list.addWidget(card);
}

} // namespace headroom
