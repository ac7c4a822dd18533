#pragma once

#include "app/gui/main_window.h"
#include "tests/support/scratch.h"
#include "tests/widgets/examples.h"
#include "widgets/analyses/registry.h"
#include "widgets/kit/qt_text.h"
#include "widgets/shell/controls/value_row.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QMimeData>
#include <QSettings>
#include <QStandardPaths>
#include <QTabBar>

namespace headroom::test {

/// Keeps settings and recovery files out of the user's folders. Call it before there is an application.
inline void useScratchHome() {
    static const QTemporaryDir kHome;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"})
        qputenv(variable, QFile::encodeName(kHome.filePath(variable)));
    QCoreApplication::setOrganizationName("Headroom tests");
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
}

inline void forgetEarlierWindows() {
    QSettings().clear();
    QDir(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation)).removeRecursively();
    applyTheme(Theme::light());
}

inline void pick(QComboBox& box, const QString& item) {
    const int index = box.findText(item);
    if (index < 0)
        throw std::logic_error("There is no item " + item.toStdString());
    box.showPopup();
    box.view()->setCurrentIndex(box.model()->index(index, 0));
    QTest::keyClick(box.view(), Qt::Key_Return);
}

/// The real main window, with what a user does to it.
class DrivenWindow : public MainWindow {
public:
    DrivenWindow() {
        resize(1366, 768);
        show();
    }

    explicit DrivenWindow(const std::filesystem::path& input) : DrivenWindow() {
        files().open(input);
        settle();
    }

    /// No file is on its way, and what is open has its exact answer.
    bool isSettled() {
        // Esc may have stopped what is waited for.
        WorkList::instance().resumeAll();
        return !files().opening().isRunning() && !files().saving().isRunning() && !calibration().task().isRunning() &&
               !session().studyTask().isRunning() &&
               (!session().isOpen() || live().isExact() || !live().failure().isEmpty()) && !live().awaitsReference() &&
               live().appraiser().isCurrent();
    }

    void settle() {
        if (!QTest::qWaitFor([this] { return isSettled(); }, 60'000))
            throw std::runtime_error("The window never settled.");
        QCoreApplication::processEvents();
    }

    QString text(const QString& label) const { return childOf<QLabel>(*this, label).text(); }
    QString times() {
        settle();
        return text("times");
    }
    Banner& banner(const QString& name = "banner") const { return childOf<Banner>(*this, name); }
    ValueRow& row(const QString& parameter) const { return childOf<ValueRow>(*this, parameter); }

    /// A key of the window's menus.
    void press(QKeyCombination keys) {
        activateWindow();
        if (!QTest::qWaitForWindowActive(this, 60'000))
            throw std::runtime_error("The window never became active.");
        QTest::keyClick(this, keys.key(), keys.keyboardModifiers());
    }

    void drop(const std::vector<std::filesystem::path>& dropped) {
        QList<QUrl> urls;
        for (const std::filesystem::path& file : dropped)
            urls << QUrl::fromLocalFile(fromPath(file));
        QMimeData carried;
        carried.setUrls(urls);
        QDragEnterEvent arrival({600, 400}, Qt::CopyAction, &carried, Qt::LeftButton, {});
        QDropEvent release({600, 400}, Qt::CopyAction, &carried, Qt::LeftButton, {});
        QCoreApplication::sendEvent(this, &arrival);
        QCoreApplication::sendEvent(this, &release);
    }

    static void retype(QLineEdit& field, const QString& text) {
        field.selectAll();
        QTest::keyClicks(&field, text);
    }

    void enter(const QString& parameter, const QString& value) const {
        auto& field = childOf<QLineEdit>(row(parameter));
        retype(field, value);
        QTest::keyClick(&field, Qt::Key_Return);
    }

    /// The first on show that fits.
    template <typename Widget>
    Widget& shown(const std::function<bool(const Widget&)>& fits = [](const Widget&) { return true; }) const {
        QCoreApplication::processEvents();
        for (Widget* widget : findChildren<Widget*>())
            if (widget->isVisible() && fits(*widget))
                return *widget;
        throw std::logic_error("No such widget is on show.");
    }

    template <typename Widget>
    Widget& named(const QString& name) const {
        return shown<Widget>(
            [&](const Widget& widget) { return widget.objectName() == name || widget.accessibleName() == name; });
    }

    void click(const QString& name) const {
        auto& found = shown<QAbstractButton>([&](const QAbstractButton& button) {
            return button.text().remove('&') == name || button.accessibleName() == name;
        });
        QTest::mouseClick(&found, Qt::LeftButton);
    }

    /// The first command of the menus with this text.
    void choose(const QString& name) const {
        QList<QAction*> actions = menuBar()->actions();
        for (qsizetype index = 0; index < actions.size(); ++index) {
            if (actions[index]->text().remove('&') == name)
                return actions[index]->trigger();
            if (const QMenu* menu = actions[index]->menu())
                actions << menu->actions();
        }
        throw std::logic_error("There is no command " + name.toStdString());
    }

    /// A tab, and one of its pages.
    void turnTo(const QString& tab, const QString& page) const {
        choose(tab);
        for (QTabBar* pages : findChildren<QTabBar*>())
            for (int index = 0; pages->isVisible() && index < pages->count(); ++index)
                if (pages->isTabVisible(index) && pages->tabText(index) == page)
                    return pages->setCurrentIndex(index);
        throw std::logic_error("There is no page " + page.toStdString());
    }

    /// The titles of those on show.
    QStringList tabs(const QString& row = "Views") const {
        const QTabBar& bar = named<QTabBar>(row);
        QStringList titles;
        for (int index = 0; index < bar.count(); ++index)
            if (bar.isTabVisible(index))
                titles << bar.tabText(index);
        return titles;
    }

    void answerFileDialog(const std::filesystem::path& file) {
        QDialog& dialog = shown<QFileDialog>();
        childOf<QLineEdit>(dialog, "fileNameEdit").setText(fromPath(file));
        dialog.accept();
        settle();
    }

    /// It opens once its chart is worked out.
    QDialog& figureDialog() const {
        const auto isOpen = [this] {
            return std::ranges::any_of(findChildren<QDialog*>("figure"), &QWidget::isVisible);
        };
        if (!QTest::qWaitFor(isOpen, 60'000))
            throw std::runtime_error("No figure was drawn.");
        return named<QDialog>("figure");
    }

    /// What a command of the Export menu writes.
    QString exported(const QString& command, const std::filesystem::path& file) {
        choose(command);
        if (std::ranges::any_of(allCharts(), [&](const Chart& chart) { return toQt(chart.title) + "…" == command; })) {
            figureDialog();
            click("Export…");
        }
        answerFileDialog(file);
        if (!QTest::qWaitFor([&] { return exists(file); }, 60'000))
            throw std::runtime_error("Nothing was exported.");
        // Every chart's file must be one that the next export replaces.
        if (!command.startsWith("Save") && file.extension() != ".goal" && file.extension() != ".json")
            checkOutput(file, kFigureOutput);
        return toQt(contentOf(file));
    }

    void saveAs(const std::filesystem::path& file) {
        choose("Save as…");
        answerFileDialog(file);
    }
};

} // namespace headroom::test
