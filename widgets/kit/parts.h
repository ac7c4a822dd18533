#pragma once

#include "widgets/kit/theme.h"

#include <QIcon>
#include <QLabel>
#include <QPalette>

class QBoxLayout;
class QMenu;
class QPushButton;
class QToolButton;

/// The small things that panels are made of. All follow the theme by themselves.
namespace headroom {

namespace tone {
inline constexpr QPalette::ColorRole kText = QPalette::WindowText;
inline constexpr QPalette::ColorRole kMuted = QPalette::PlaceholderText;
inline constexpr QPalette::ColorRole kAccent = QPalette::Link;
inline constexpr QPalette::ColorRole kError = QPalette::BrightText;
} // namespace tone

/// A drawing from resources/icons, in one of the palette's colours.
QIcon themedIcon(const QString& name, QPalette::ColorRole colour = tone::kText);
QIcon applicationIcon();

/// Shows plain text, whatever it looks like.
QLabel* makeLabel(const QString& text, TextRole role = TextRole::Body, QPalette::ColorRole colour = tone::kText);
/// A label that wraps.
QLabel* makeParagraph(const QString& text, TextRole role = TextRole::Body, QPalette::ColorRole colour = tone::kText);
/// Shows the label only while it has something to say.
void showText(QLabel* label, const QString& text);
/// Gives the label back. Where its text says that work is under way, as "Simulating…" does, it follows Esc and F5.
QLabel* tellingStops(QLabel* label);

/// `name` is its tooltip and accessible name.
QToolButton* makeIconButton(const QString& icon, const QString& name);
QToolButton* makeFlatButton(const QString& icon, const QString& text);
QToolButton* makeActionButton(QAction* action, Qt::ToolButtonStyle style);
QToolButton* makeMenuButton(const QString& icon, const QString& text, QMenu* menu);
/// Enabled while its action is.
QPushButton* makePushButton(QAction* action);
/// A line of one pixel.
QWidget* makeDivider(Qt::Orientation orientation = Qt::Horizontal);
void fillWithPanelColour(QWidget* widget);
/// A widget or a layout, with its stretch.
struct BoxItem {
    BoxItem(QWidget* shown, int share = 0) : widget(shown), stretch(share) {}
    BoxItem(QLayout* inner, int share = 0) : layout(inner), stretch(share) {}

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch = 0;
};

void addAll(QBoxLayout& box, std::initializer_list<BoxItem> items);
/// From the top down, with no margins or gaps.
QBoxLayout* stackIn(QWidget* parent, std::initializer_list<BoxItem> items);
/// From the top down, with a page's margins.
QBoxLayout* layOutPage(QWidget* page, int gap, std::initializer_list<BoxItem> items);
QBoxLayout* horizontalBox(int gap, std::initializer_list<BoxItem> items);
QBoxLayout* verticalBox(int gap, std::initializer_list<BoxItem> items);

/// Safe in a slot of one of them.
void removeWidgets(QLayout& layout);

/// Takes what is being typed into a field, as Enter would. A shortcut leaves the focus where it is.
void finishTyping();

/// One line of plain text that gives way, with "…" and a tooltip, where there is no room for it.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(TextRole role = TextRole::Body, QPalette::ColorRole colour = tone::kText);

    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

} // namespace headroom
