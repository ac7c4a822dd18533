#include "app/gui/main_window.h"

#include "app/gui/calibration_page.h"
#include "app/gui/help.h"
#include "app/gui/menus.h"
#include "app/gui/theme_switch.h"
#include "app/gui/workspace.h"
#include "engine/analyses/calibration/calibrate.h"
#include "widgets/kit/parts.h"
#include "widgets/kit/qt_text.h"
#include "widgets/kit/task_strip.h"
#include "widgets/session/recent_files.h"
#include "widgets/shell/start/start_page.h"
#include "widgets/shell/start/tour.h"

#include <QDropEvent>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace headroom {
namespace {

constexpr auto kGeometryKey = "geometry";
constexpr QSize kFirstSize(1366, 860);
/// The title bar and the borders, whose size is not known until the window is shown.
constexpr QSize kRoomForFrame(8, 40);

std::vector<std::filesystem::path> droppedFiles(const QDropEvent& event) {
    std::vector<std::filesystem::path> files;
    for (const QUrl& url : event.mimeData()->urls())
        if (url.isLocalFile())
            files.push_back(toPath(url.toLocalFile()));
    return files;
}

} // namespace

MainWindow::MainWindow()
    : live_(session_), banner_(new Banner), recoveryOffer_(new Banner),
      files_(session_, *banner_, [this] { return workspace_->snapshot(); }),
      exports_(session_, *banner_, [this] { return exportOptions(); }), host_(session_, live_, *banner_),
      start_(new StartPage(readSamples(samplesFolder()))), tour_(new Tour(host_)),
      workspace_(new Workspace(host_, exports_.menu())),
      calibrationPage_(new CalibrationPage(session_, calibration().actions(), exports_.menu())),
      pages_(new QStackedWidget) {
    host_.setParent(this);
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setCentralWidget(makeContent());
    auto* report = new QAction("Repor&t…", this);
    report->setShortcut(Qt::CTRL | Qt::Key_P);
    connect(report, &QAction::triggered, this, &MainWindow::makeReport);
    auto* tour = host_.commands["tour"] = new QAction("Take the &tour", this);
    connect(tour, &QAction::triggered, this, [this] { files_.open(Tour::sample(), {}, [this] { tour_->begin(); }); });
    addMenus(*menuBar(), host_, files_, *workspace_, report, exports_.menu());
    new TaskStrip(this);
    if (!restoreGeometry(QSettings().value(kGeometryKey).toByteArray()))
        resize(kFirstSize.boundedTo(screen()->availableSize() - kRoomForFrame));

    connect(start_, &StartPage::browseRequested, &files_, &FileCommands::browse);
    connect(start_, &StartPage::tourRequested, tour, &QAction::trigger);
    connect(start_, &StartPage::recordRequested, &files_, &FileCommands::record);
    connect(start_, &StartPage::folderRequested, &files_, &FileCommands::browseForFolder);
    connect(start_, &StartPage::benchRequested, &files_, &FileCommands::openBench);
    connect(&host_, &PageHost::browseAsked, &files_, &FileCommands::browse);
    connect(&host_, &PageHost::keysAsked, this, [this] { showKeys(this); });
    connect(start_, &StartPage::fileChosen, this, [this](const std::filesystem::path& file) { files_.open(file); });
    connect(start_, &StartPage::sampleChosen, this, [this](const SampleStudy& sample) {
        Settings options;
        options.set("base-machine", sample.machine.string());
        files_.open(sample.path, options, [this, page = sample.view.toStdString()] { emit host_.pageAsked(page); });
    });
    connect(&host_, &PageHost::fileAsked, this, [this](const std::filesystem::path& file) { files_.open(file); });
    connect(calibrationPage_, &CalibrationPage::browseRequested, &files_, &FileCommands::browse);
    connect(&files_, &FileCommands::fileChosen, this, [this](const std::filesystem::path& file) { takeFiles({file}); });
    connect(&files_, &FileCommands::recentFilesChanged, this, [this] { start_->showRecent(recentFiles()); });
    connect(&session_, &Session::changed, this, &MainWindow::showDocument);
    connect(&session_, &Session::changed, &WorkList::instance(), &WorkList::resumeAll);
    connect(&session_, &Session::failed, this,
            [this](const QString& message) { banner_->present(Banner::Kind::Problem, message); });
    // An edit made while another document loads would be lost without a question.
    connect(&files_.opening(), &BackgroundTask::started, this, [this] { workspace_->setEnabled(false); });
    connect(&files_.opening(), &BackgroundTask::ended, this, [this] { workspace_->setEnabled(true); });

    start_->showRecent(recentFiles());
    showDocument();
    files_.offerRecovery(*recoveryOffer_);
}

MainWindow::~MainWindow() {
    // The views refer to the session, so they go first, and must not send it a last edit as they lose the focus.
    hide();
    session_.blockSignals(true);
    delete takeCentralWidget();
}

void MainWindow::take(const Inputs& inputs) {
    const auto calibrateIfAsked = [this, inputs] {
        if (inputs.hasBenchmarks())
            calibration().calibrateFrom([options = inputs.calibration] { return readCalibrationInput(options); });
    };
    if (inputs.workload.empty())
        calibrateIfAsked();
    else
        files_.open(inputs.workload, inputs.study, calibrateIfAsked);
}

void MainWindow::takeFiles(const std::vector<std::filesystem::path>& files) try {
    Inputs inputs;
    inputs.sortIn(files);
    take(inputs);
} catch (const UsageError& error) {
    banner_->present(Banner::Kind::Problem, toQt(error.what()));
}

void MainWindow::makeReport() {
    exports_.makeReport([this](const auto& saved) { files_.save([this, saved] { saved(workspace_->snapshot()); }); });
}

ExportOptions MainWindow::exportOptions() const {
    return session_.isOpen() ? workspace_->exportOptions() : ExportOptions{.table = calibrationPage_->view().table()};
}

bool MainWindow::event(QEvent* event) {
    if (event->type() == QEvent::ThemeChange)
        QMetaObject::invokeMethod(this, applyChosenTheme, Qt::QueuedConnection);
    return QMainWindow::event(event);
}

/// It gets the keys that the widget with the focus has no use for.
void MainWindow::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape)
        WorkList::instance().stopAll();
    else if (event->key() == Qt::Key_F5)
        WorkList::instance().resumeAll();
    else
        QMainWindow::keyPressEvent(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    QSettings().setValue(kGeometryKey, saveGeometry());
    if (!session_.isModified() && !files_.saving().isRunning())
        return;
    event->ignore();
    files_.close([this] { close(); });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (droppedFiles(*event).empty())
        return;
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    takeFiles(droppedFiles(*event));
}

QWidget* MainWindow::makeContent() {
    banner_->setObjectName("banner");
    recoveryOffer_->setObjectName("recoveryOffer");
    pages_->addWidget(start_);
    pages_->addWidget(calibrationPage_);
    pages_->addWidget(workspace_);

    auto* content = new QWidget;
    stackIn(content, {recoveryOffer_, banner_, tour_, {pages_, 1}});
    for (BackgroundTask* task :
         {&files_.opening(), &files_.saving(), &session_.studyTask(), &exports_.task(), &live_.realRunTask()})
        task->markAsCommand();
    for (BackgroundTask* task : host_.tasks)
        task->markAsCommand();
    // A text field would take a dropped file for its name.
    for (QWidget* child : content->findChildren<QWidget*>())
        child->setAcceptDrops(false);
    return content;
}

void MainWindow::showDocument() {
    if (session_.isOpen())
        pages_->setCurrentWidget(workspace_);
    else if (session_.project().calibration.shared)
        pages_->setCurrentWidget(calibrationPage_);
    else
        pages_->setCurrentWidget(start_);
    setWindowTitle(session_.isOpen() ? shortName(session_.location()).replace("[*]", "[*][*]") + "[*] – Headroom"
                                     : "Headroom");
    setWindowModified(session_.isModified());
}

} // namespace headroom
