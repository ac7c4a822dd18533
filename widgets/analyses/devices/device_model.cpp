#include "widgets/analyses/devices/device_model.h"

#include "widgets/kit/charts/labels.h"
#include "widgets/kit/qt_text.h"
#include "widgets/kit/theme.h"

namespace headroom {
namespace {

using Column = DeviceModel::Column;

struct Heading {
    const char* title;
    bool holdsNumbers;
    const char* widest;
    const char* help;
};

/// By Column.
constexpr std::array<Heading, 10> kHeadings{{
    {"", false, "", "Calls that share a short name are summed"},
    {"Critical path", true, "00.0 ms", "Its time on the chain of operations that sets the what-if's time"},
    {"Of the run", true, "0000000 00%", "That time over the what-if's. Making it faster gains this much at most."},
    {"What-if", true, "00.0 ms", "All its calls on all ranks"},
    {"Baseline", true, "00.0 ms", "All its calls on all ranks"},
    {"Calls", true, "00000", "On all ranks"},
    {"Moved", true, "00.0 MiB", "What all its calls move over their link, where the trace tells"},
    {"Class", false, "compute", "What limits it, and so which of a GPU's rates it follows"},
    {"Memory", true, "100%", "The share of its time that scales with the GPU's memory bandwidth"},
    {"From", false, "unknown", "What tells that share: the operator's shapes, the kernel's tile or name, or your edit"},
}};

const Heading& headingOf(Column column) {
    return kHeadings[static_cast<std::size_t>(column)];
}

int alignmentOf(Column column) {
    // Words that were flush left would touch the numbers before them.
    return static_cast<int>((column == Column::Name ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
}

QString timeOrDash(Duration time) {
    return time.count() > 0 ? durationText(time) : "–";
}

QVariant inkOf(const DeviceRow& row, Column column) {
    const bool isOfClass = column == Column::Class || column == Column::Memory || column == Column::Basis;
    const bool isChanged = std::chrono::abs(row.predicted - row.baseline) > row.baseline * (kNoticeableGain - 1);
    if ((isOfClass && row.basis == "edited") || (column == Column::Predicted && isChanged))
        return currentTheme().accent;
    return column == Column::Basis ? QVariant(currentTheme().muted) : QVariant();
}

} // namespace

DeviceModel::DeviceModel(QString nameTitle, std::vector<Column> columns, QObject* parent)
    : QAbstractTableModel(parent), nameTitle_(std::move(nameTitle)), columns_(std::move(columns)) {}

void DeviceModel::setEntries(std::vector<Entry> entries, Duration runTime) {
    beginResetModel();
    entries_ = std::move(entries);
    runTime_ = runTime;
    endResetModel();
}

int DeviceModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

int DeviceModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QString DeviceModel::widestText(Column column) {
    return headingOf(column).widest;
}

QString DeviceModel::textOf(const DeviceRow& row, Column column) const {
    switch (column) {
    case Column::Name:
        return oneLine(row.name);
    case Column::Critical:
        return timeOrDash(row.critical);
    case Column::Share:
        return row.critical.count() > 0 ? percentText(shareOf(row)) : "–";
    case Column::Predicted:
        return timeOrDash(row.predicted);
    case Column::Baseline:
        return timeOrDash(row.baseline);
    case Column::Calls:
        return QString::number(row.calls);
    case Column::Size:
        return row.bytes > 0 ? toQt(formatValue(row.bytes, Unit::Size)) : "–";
    case Column::Class:
        return toQt(nameOf(row.kernelClass));
    case Column::Memory:
        return QString::number(100 * row.memoryShare, 'f', 0) + u'%';
    case Column::Basis:
        break;
    }
    return toQt(row.basis);
}

QVariant DeviceModel::orderOf(const DeviceRow& row, Column column) const {
    switch (column) {
    case Column::Critical:
    case Column::Share:
        return shareOf(row);
    case Column::Predicted:
        return row.predicted.count();
    case Column::Baseline:
        return row.baseline.count();
    case Column::Calls:
        return static_cast<double>(row.calls);
    case Column::Size:
        return row.bytes;
    case Column::Memory:
        return row.memoryShare;
    default:
        return textOf(row, column);
    }
}

QVariant DeviceModel::data(const QModelIndex& index, int role) const {
    const Entry& shown = entries_[index.row()];
    const Column column = columns_[index.column()];
    switch (role) {
    case Qt::DisplayRole:
        return textOf(shown.row, column);
    case kOrderRole:
        return orderOf(shown.row, column);
    case Qt::TextAlignmentRole:
        return alignmentOf(column);
    case Qt::FontRole:
        return headingOf(column).holdsNumbers ? QVariant(numberFontFor(TextRole::Body)) : QVariant();
    case Qt::ForegroundRole:
        return inkOf(shown.row, column);
    case Qt::ToolTipRole:
        return plainToolTip(column == Column::Name ? oneLine(shown.row.name) : headingOf(column).help);
    default:
        return {};
    }
}

QVariant DeviceModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Column column = columns_[section];
    if (role == Qt::DisplayRole)
        return column == Column::Name ? nameTitle_ : headingOf(column).title;
    if (role == Qt::ToolTipRole)
        return plainToolTip(headingOf(column).help);
    return role == Qt::TextAlignmentRole ? QVariant(alignmentOf(column)) : QVariant();
}

} // namespace headroom
