#include "widgets/kit/long_work.h"

#include <algorithm>

namespace headroom {

LongWork::LongWork(std::function<void()> stop, std::function<void()> resume)
    : stop_(std::move(stop)), resume_(std::move(resume)) {}

void LongWork::begin(const QString& title) {
    end();
    title_ = title;
    report({}, -1);
    clock_.start();
    if (title.isEmpty())
        return;
    WorkList::instance().work_.push_back(this);
    emit WorkList::instance().changed();
}

void LongWork::report(const QString& stage, int percent) {
    stage_ = stage;
    percent_ = percent;
}

void LongWork::end() {
    isStopped_ = false;
    std::erase(WorkList::instance().work_, this);
}

WorkList& WorkList::instance() {
    static WorkList list;
    return list;
}

bool WorkList::standsStill() const {
    return !work_.empty() && std::ranges::all_of(work_, &LongWork::isStopped);
}

void WorkList::setStopped(bool isStopped) {
    // Stopping one may end or begin others.
    for (LongWork* each : std::vector(work_))
        if (std::ranges::count(work_, each) > 0 && std::exchange(each->isStopped_, isStopped) != isStopped) {
            isStopped ? each->stop_() : each->resume_();
            emit changed();
        }
}

QString unlessStopped(const QString& text) {
    return text.endsWith(u'…') && WorkList::instance().standsStill() ? "Stopped" : text;
}

} // namespace headroom
