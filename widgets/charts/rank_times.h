#pragma once

#include "engine/studies/rank_times.h"
#include "widgets/theme.h"

class QPainter;

namespace headroom {

/// As describeLateness.
QString describeRanks(const Workload& workload, std::span<const RankTime> ranks);

/// Fills `bar` with the activities by their shares.
void paintSplitBar(QPainter& painter, const QRectF& bar, const TimeSplit& split, const Theme& theme);

} // namespace headroom
