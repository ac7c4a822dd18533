#include "widgets/analyses/network/topology_canvas.h"

#include "engine/support/text.h"
#include "widgets/kit/charts/labels.h"
#include "widgets/kit/qt_text.h"
#include "widgets/kit/scene/load_colours.h"

#include <QPainter>

#include <ranges>

namespace headroom {

QString linkText(const NetworkLoad& load, LinkId link) {
    const LinkLoad& own = load.meter.links[link];
    const QString name = oneLine(load.topology->nameOfLink(link));
    if (own.chunks == 0)
        return name + ": idle";
    return name + ": busy " + busyText(load.busyShare(link)) + ", " + toQt(formatValue(own.bytes, Unit::Size)) +
           ", mean wait " + durationText(own.meanWait());
}

TopologyCanvas::TopologyCanvas() : SceneCanvas("Topology", {}) {}

void TopologyCanvas::setNetwork(std::shared_ptr<const NetworkLoad> load, std::shared_ptr<const Scene> scene) {
    if (!load || !load_ || load->topology->describe() != load_->topology->describe() ||
        load->meter.links.size() != load_->meter.links.size())
        selected_.reset();
    load_ = std::move(load);
    setScene(std::move(scene));
    emit picked(selected_);
}

void TopologyCanvas::select(std::optional<LinkId> link) {
    selected_ = link;
    update();
}

void TopologyCanvas::click(QPointF point) {
    select(linkOf(view().pick(point)));
    emit picked(selected_);
}

void TopologyCanvas::paintOver(QPainter& painter, const QRectF& foot) const {
    paintLoadScale(painter, foot, "Busy", "100%", Look::screen());
    if (!selected_)
        return;
    painter.setClipRect(stage());
    const SceneView seen = view();
    const Theme theme = currentTheme();
    for (const Scene::Line& line : scene().lines) {
        if (line.cable != *selected_ / 2)
            continue;
        for (const auto& [colour, thickness] : {std::pair{theme.text, 6.0}, {QColor(kHitColour), 3.5}}) {
            painter.setPen(QPen(colour, thickness, Qt::SolidLine, Qt::RoundCap));
            painter.drawLine(seen.pointOf(line.from), seen.pointOf(line.to));
        }
    }
}

std::optional<LinkId> TopologyCanvas::linkOf(SceneView::Picked picked) const {
    using Picked = SceneView::Picked;
    if (picked.kind == Picked::Link)
        return busierWayOf(*load_, picked.number);
    // The lines run from the idle to the busiest.
    for (const Scene::Line& line : scene().lines | std::views::reverse) {
        const Cable& cable = load_->topology->cables()[line.cable];
        const bool isLower =
            cable.lower == picked.number && (cable.linkClass == LinkClass::Port) == (picked.kind == Picked::Node);
        if (picked.kind != Picked::Nothing &&
            (isLower || (picked.kind == Picked::Switch && cable.upper == picked.number)))
            return busierWayOf(*load_, line.cable);
    }
    return std::nullopt;
}

QString TopologyCanvas::explain(QPointF point) const {
    const SceneView::Picked picked = view().pick(point);
    const std::optional<LinkId> link = linkOf(picked);
    if (!link || picked.kind == SceneView::Picked::Link)
        return link ? linkText(*load_, *link) : QString();
    const Rank ranks = picked.number < load_->ranksOnNode.size() ? load_->ranksOnNode[picked.number] : 0;
    return oneLine(picked.kind == SceneView::Picked::Switch
                       ? load_->topology->nameOfSwitch(picked.number)
                       : load_->topology->nameOfNode(picked.number) + ", with " + counted(ranks, "rank")) +
           "\nIts busiest link is " + linkText(*load_, *link);
}

} // namespace headroom
