#include "widgets/kit/parts.h"

#include "widgets/kit/known_heights.h"
#include "widgets/kit/long_work.h"
#include "widgets/kit/qt_text.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QHelpEvent>
#include <QIconEngine>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QSvgRenderer>
#include <QToolButton>
#include <QToolTip>

namespace headroom {
namespace {

/// Draws at the size asked for, so it is sharp at any scale, and in the palette of the moment.
class SvgIconEngine : public QIconEngine {
public:
    SvgIconEngine(QString name, std::optional<QPalette::ColorRole> tint) : name_(std::move(name)), tint_(tint) {}

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        // A button has no room until its layout has run.
        if (size.isEmpty())
            return {};
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        QSvgRenderer(":/icons/" + name_ + ".svg").render(&painter);
        if (tint_) {
            QColor colour = QApplication::palette().color(mode == QIcon::Selected ? QPalette::HighlightedText : *tint_);
            colour.setAlphaF(mode == QIcon::Disabled ? 0.3F : 1);
            painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
            painter.fillRect(picture.rect(), colour);
        }
        return picture;
    }

    void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State state) override {
        painter->drawPixmap(area, pixmap(area.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QIconEngine* clone() const override { return new SvgIconEngine(name_, tint_); }

private:
    QString name_;
    std::optional<QPalette::ColorRole> tint_;
};

class Paragraph : public QLabel {
public:
    int heightForWidth(int width) const override {
        return heights_.at(width, text(), font(), [&] { return QLabel::heightForWidth(width); });
    }

private:
    mutable KnownHeights heights_;
};

void setUpLabel(QLabel* label, TextRole role, QPalette::ColorRole colour) {
    label->setTextFormat(Qt::PlainText);
    label->setFont(fontFor(role));
    label->setForegroundRole(colour);
}

} // namespace

QIcon themedIcon(const QString& name, QPalette::ColorRole colour) {
    return QIcon(new SvgIconEngine(name, colour));
}

QIcon applicationIcon() {
    return QIcon(new SvgIconEngine("headroom", std::nullopt));
}

QLabel* makeLabel(const QString& text, TextRole role, QPalette::ColorRole colour) {
    auto* label = new QLabel;
    setUpLabel(label, role, colour);
    label->setText(text);
    return label;
}

QLabel* makeParagraph(const QString& text, TextRole role, QPalette::ColorRole colour) {
    auto* label = new Paragraph;
    setUpLabel(label, role, colour);
    label->setText(text);
    label->setWordWrap(true);
    // Else one long word, such as a path, would widen the window.
    label->setMinimumWidth(1);
    return label;
}

void showText(QLabel* label, const QString& text) {
    label->setText(text);
    label->setVisible(!text.isEmpty());
}

QLabel* tellingStops(QLabel* label) {
    auto follow = [label, own = QString(), shown = QString()]() mutable {
        if (label->text() != shown)
            own = label->text();
        label->setText(shown = unlessStopped(own));
    };
    QObject::connect(&WorkList::instance(), &WorkList::changed, label, follow);
    return label;
}

QToolButton* makeIconButton(const QString& icon, const QString& name) {
    auto* button = new QToolButton;
    button->setAutoRaise(true);
    button->setIcon(themedIcon(icon, tone::kMuted));
    button->setToolTip(plainToolTip(name));
    button->setAccessibleName(name);
    return button;
}

QToolButton* makeFlatButton(const QString& icon, const QString& text) {
    QToolButton* button = makeIconButton(icon, {});
    button->setText(text);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    return button;
}

QToolButton* makeActionButton(QAction* action, Qt::ToolButtonStyle style) {
    auto* button = new QToolButton;
    button->setAutoRaise(true);
    button->setDefaultAction(action);
    button->setToolButtonStyle(style);
    return button;
}

QToolButton* makeMenuButton(const QString& icon, const QString& text, QMenu* menu) {
    QToolButton* button = makeFlatButton(icon, text);
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    return button;
}

QPushButton* makePushButton(QAction* action) {
    auto* button = new QPushButton(action->text().remove('&'));
    button->setToolTip(action->toolTip());
    button->setEnabled(action->isEnabled());
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    return button;
}

QWidget* makeDivider(Qt::Orientation orientation) {
    auto* line = new QWidget;
    line->setBackgroundRole(QPalette::Mid);
    line->setAutoFillBackground(true);
    if (orientation == Qt::Horizontal)
        line->setFixedHeight(1);
    else
        line->setFixedWidth(1);
    return line;
}

void fillWithPanelColour(QWidget* widget) {
    widget->setBackgroundRole(QPalette::Base);
    widget->setAutoFillBackground(true);
}

void addAll(QBoxLayout& box, std::initializer_list<BoxItem> items) {
    for (const BoxItem& item : items) {
        if (item.widget != nullptr)
            box.addWidget(item.widget, item.stretch);
        else
            box.addLayout(item.layout, item.stretch);
    }
}

QBoxLayout* stackIn(QWidget* parent, std::initializer_list<BoxItem> items) {
    auto* column = new QVBoxLayout(parent);
    column->setContentsMargins({});
    column->setSpacing(0);
    addAll(*column, items);
    return column;
}

QBoxLayout* layOutPage(QWidget* page, int gap, std::initializer_list<BoxItem> items) {
    QBoxLayout* column = stackIn(page, items);
    column->setContentsMargins(spacing::kPadding, spacing::kBetween, spacing::kPadding, spacing::kInside);
    column->setSpacing(gap);
    return column;
}

QBoxLayout* horizontalBox(int gap, std::initializer_list<BoxItem> items) {
    auto* row = new QHBoxLayout;
    row->setSpacing(gap);
    addAll(*row, items);
    return row;
}

QBoxLayout* verticalBox(int gap, std::initializer_list<BoxItem> items) {
    auto* column = new QVBoxLayout;
    column->setSpacing(gap);
    addAll(*column, items);
    return column;
}

void finishTyping() {
    const auto* box = qobject_cast<QComboBox*>(QApplication::focusWidget());
    if (auto* field = box != nullptr ? box->lineEdit() : qobject_cast<QLineEdit*>(QApplication::focusWidget()))
        emit field->editingFinished();
}

void removeWidgets(QLayout& layout) {
    while (const std::unique_ptr<QLayoutItem> item{layout.takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
}

ElidedLabel::ElidedLabel(TextRole role, QPalette::ColorRole colour) {
    setUpLabel(this, role, colour);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, fontMetrics().height()};
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || sizeHint().width() <= width())
        return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text()), this);
    return true;
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const bool fits = sizeHint().width() <= width();
    painter.drawText(rect(), static_cast<int>(alignment()),
                     fits ? text() : fontMetrics().elidedText(text(), Qt::ElideRight, width()));
}

} // namespace headroom
