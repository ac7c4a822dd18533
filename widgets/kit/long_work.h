#pragma once

#include <QElapsedTimer>
#include <QObject>

#include <functional>
#include <vector>

namespace headroom {

/// Work that the window shows the progress of, and that the user can stop. For the window's thread only.
class LongWork {
public:
    /// `stop` may end the work. If it does not, the work counts as stopped until `resume` has been called.
    LongWork(std::function<void()> stop, std::function<void()> resume);
    ~LongWork() { end(); }
    LongWork(const LongWork&) = delete;
    LongWork& operator=(const LongWork&) = delete;

    /// Work with no title is neither shown nor stopped.
    void begin(const QString& title);
    void report(const QString& stage, int percent);
    void end();

    const QString& title() const { return title_; }
    const QString& stage() const { return stage_; }
    /// Negative while it is not known.
    int percent() const { return percent_; }
    bool isStopped() const { return isStopped_; }
    std::chrono::milliseconds age() const { return std::chrono::milliseconds(clock_.elapsed()); }

private:
    friend class WorkList;

    std::function<void()> stop_;
    std::function<void()> resume_;
    QString title_;
    QString stage_;
    int percent_ = -1;
    bool isStopped_ = false;
    QElapsedTimer clock_;
};

/// All long work of the process that is under way or stopped.
class WorkList : public QObject {
    Q_OBJECT

public:
    static WorkList& instance();

    /// The oldest first.
    const std::vector<LongWork*>& all() const { return work_; }
    /// There is work, and all of it is stopped.
    bool standsStill() const;
    void stopAll() { setStopped(true); }
    void resumeAll() { setStopped(false); }

signals:
    /// Work has begun, been stopped or been resumed.
    void changed();

private:
    friend class LongWork;

    void setStopped(bool isStopped);

    std::vector<LongWork*> work_;
};

/// "Stopped" in place of a text such as "Simulating…", while the work stands still.
QString unlessStopped(const QString& text);

} // namespace headroom
