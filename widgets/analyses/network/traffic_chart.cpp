#include "widgets/analyses/network/traffic_chart.h"

#include "widgets/kit/charts/ticks.h"
#include "widgets/kit/qt_text.h"
#include "widgets/kit/scene/load_colours.h"

#include <QPainter>

namespace headroom {
namespace {

QString bytesText(double bytes) {
    return toQt(formatValue(bytes, Unit::Size));
}

} // namespace

TrafficChart::TrafficChart(const TrafficMatrix& matrix, Look look, const QRectF& bounds)
    : matrix_(matrix), look_(std::move(look)), bounds_(bounds) {
    const double line = lineHeight(look_.caption);
    const double left = line + textWidth(look_.caption, QString::number(matrix.ranks)) + spacing::kBetween;
    const double side = std::floor(std::max(std::min(bounds.width() - left - line, bounds.height() - 3.8 * line), 1.0));
    plot_ = {std::round(bounds.left() + left + (bounds.width() - left - line - side) / 2),
             std::round(bounds.top() + line / 3), side, side};
}

void TrafficChart::paintAxes(QPainter& painter) const {
    const double line = lineHeight(look_.caption);
    const double widest = textWidth(look_.caption, QString::number(matrix_.ranks));
    const double perRank = plot_.width() / (matrix_.side * matrix_.ranksPerCell);
    const auto step =
        static_cast<Rank>(std::max(roundStep(matrix_.ranks, std::max(plot_.width() / (2 * widest + line), 1.0)), 1.0));
    setTextStyle(painter, look_.caption, look_.theme.muted);
    for (Rank rank = 0; rank < matrix_.ranks; rank += step) {
        const double along = (rank + 0.5) * perRank;
        painter.drawText(QRectF(plot_.left() + along, plot_.bottom() + 1, 0, line), kCentred, QString::number(rank));
        painter.drawText(QRectF(plot_.left() - spacing::kInside, plot_.top() + along, 0, 0), kFlushRight,
                         QString::number(rank));
    }
    painter.drawText(QRectF(plot_.left(), plot_.bottom() + line, plot_.width(), line), kCentred, "To rank");
    paintUpright(painter, {plot_.left() - widest - line - spacing::kBetween, plot_.bottom()}, {plot_.height(), line},
                 "From rank");
}

void TrafficChart::paint(QPainter& painter) const {
    const double most = std::ranges::max(matrix_.bytes);
    const double cell = plot_.width() / matrix_.side;
    const double drawn = cell > 6 ? cell - 1 : std::max(cell, 1.0);
    painter.fillRect(plot_, blended(look_.theme.panel, look_.theme.muted, 0.08));
    for (Rank from = 0; from < matrix_.side; ++from)
        for (Rank to = 0; to < matrix_.side; ++to)
            if (const double bytes = matrix_.at(from, to); bytes > 0)
                painter.fillRect(QRectF(plot_.left() + to * cell, plot_.top() + from * cell, drawn, drawn),
                                 loadColour(bytes / most, look_.theme));
    paintAxes(painter);
    const double line = lineHeight(look_.caption);
    paintLoadScale(painter, {bounds_.left(), bounds_.bottom() - 1.5 * line, bounds_.width(), 1.5 * line},
                   matrix_.ranksPerCell > 1 ? QString("Bytes, by %1 ranks").arg(matrix_.ranksPerCell) : "Bytes",
                   bytesText(most), look_);
}

QString TrafficChart::explain(QPointF point) const {
    if (!plot_.contains(point))
        return {};
    const auto cellAt = [this](double pixels) {
        return std::min(static_cast<Rank>(pixels / plot_.width() * matrix_.side), matrix_.side - 1);
    };
    const auto ranksOf = [this](Rank cell) {
        const Rank first = cell * matrix_.ranksPerCell;
        const Rank last = std::min(first + matrix_.ranksPerCell, matrix_.ranks) - 1;
        return first == last ? QString("rank %1").arg(first) : QString("ranks %1–%2").arg(first).arg(last);
    };
    const Rank from = cellAt(point.y() - plot_.top());
    const Rank to = cellAt(point.x() - plot_.left());
    return bytesText(matrix_.at(from, to)) + " from " + ranksOf(from) + " to " + ranksOf(to);
}

} // namespace headroom
