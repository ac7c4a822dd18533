#include "widgets/kit/row_list.h"

#include "widgets/kit/long_work.h"
#include "widgets/kit/theme.h"
#include "widgets/kit/tinted_selection.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace headroom {
namespace {

class RoomyRows : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {0, option.fontMetrics.height() + spacing::kInside + 2};
    }
};

} // namespace

RowList::RowList(const QString& name) {
    setObjectName(name);
    setAccessibleName(name);
    setFrameShape(QFrame::NoFrame);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    // A long name has its functor or its tile early, and ends in argument types that many kernels share.
    setTextElideMode(Qt::ElideRight);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setItemDelegate(new RoomyRows(this));
    header()->setFont(fontFor(TextRole::Caption));
    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
    header()->setSectionResizeMode(QHeaderView::Fixed);
    connect(&WorkList::instance(), &WorkList::changed, this, [this] {
        if (model() != nullptr && model()->rowCount() == 0)
            viewport()->update();
    });
}

void RowList::setAbsence(const QString& absence) {
    if (std::exchange(absence_, absence) != absence)
        viewport()->update();
}

void RowList::setStale(bool isStale) {
    if (std::exchange(isStale_, isStale) != isStale)
        viewport()->update();
}

void RowList::fitColumn(int column, const QString& widest) {
    const int title = header()->fontMetrics().horizontalAdvance(model()->headerData(column, Qt::Horizontal).toString());
    const int text = QFontMetrics(numberFontFor(TextRole::Body)).horizontalAdvance(widest);
    header()->resizeSection(column, std::max(title, text) + spacing::kPadding);
}

/// Qt would work out the place of every changed row, of which a drag changes thousands.
void RowList::dataChanged(const QModelIndex& first, const QModelIndex& last, const QList<int>& roles) {
    if (first.row() == last.row())
        QTreeView::dataChanged(first, last, roles);
    else
        viewport()->update();
}

void RowList::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTreeView::currentChanged(current, previous);
    emit currentRowChanged();
}

void RowList::drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    painter->save();
    painter->setOpacity(isStale_ ? kStaleOpacity : 1);
    QTreeView::drawRow(painter, withTintedSelection(option), index);
    decorateRow(*painter, index);
    painter->restore();
}

void RowList::paintEvent(QPaintEvent* event) {
    QTreeView::paintEvent(event);
    if (model()->rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(currentTheme().muted);
    painter.drawText(viewport()->rect().adjusted(spacing::kInside, spacing::kBetween, 0, 0), Qt::TextWordWrap,
                     unlessStopped(absence()));
}

} // namespace headroom
