// Drags a slider of the real window to and fro, zooms its timeline, and prints how long each frame holds the window's
// thread. It does so on every page, also while the settled answer arrives, and then measures how long Esc takes to stop
// that page's work. With HEADROOM_PICTURES=FOLDER it leaves a light and a dark picture of each page there.

#include "tests/app/gui/driven_window.h"
#include "widgets/kit/paged_view.h"
#include "widgets/timeline/navigable_canvas.h"

#include <fmt/format.h>

#include <ctime>

using namespace headroom;
using namespace headroom::test;

namespace {

constexpr int kFrameMilliseconds = 16;

/// CPU time, so that other programs on the machine do not count.
Duration threadTime(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
    timespec now{};
    clock_gettime(clock, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

/// What `act` and the frame after it cost the window's thread.
Duration timeFrame(const std::function<void()>& act = [] {}) {
    const Duration start = threadTime();
    act();
    QTest::qWait(kFrameMilliseconds);
    return threadTime() - start;
}

struct Settling {
    Duration longestFrame{};
    /// Until the headline has its exact answer.
    Duration exact{};
};

/// Watches the frames from `act` until the page has its own answer too, or for a few seconds after the exact one.
Settling timeSettling(DrivenWindow& window, const std::function<void()>& act) {
    constexpr std::chrono::seconds kPatience(6);
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [start] { return Duration(std::chrono::steady_clock::now() - start); };
    Settling settling{timeFrame(act)};
    const auto watch = [&] { settling.longestFrame = std::max(settling.longestFrame, timeFrame()); };
    while (!window.isSettled())
        watch();
    settling.exact = elapsed();
    const auto isOfPage = [](const LongWork* work) { return work->title() == "Updating this page"; };
    // A long run's time comes from its samples, and its timeline later.
    const auto awaitsTimeline = [&] {
        const Results& results = window.live().results();
        return window.live().isExact() && results.study->drawsTimelines() && !results.exact->predicted.timeline;
    };
    while ((awaitsTimeline() || std::ranges::any_of(WorkList::instance().all(), isOfPage)) &&
           elapsed() < settling.exact + kPatience)
        watch();
    watch();
    return settling;
}

void takePictures(DrivenWindow& window, const QString& page) {
    const QString folder = qEnvironmentVariable("HEADROOM_PICTURES");
    if (folder.isEmpty())
        return;
    for (const auto& [name, theme] : {std::pair{"dark", Theme::dark()}, {"light", Theme::light()}}) {
        applyTheme(theme);
        QCoreApplication::processEvents();
        window.grab().save(QString("%1/%2, %3.png").arg(folder, page, name));
    }
}

/// Presses Esc in the middle of the work that a change starts. Gives the time until the other threads have gone idle.
Duration timeStopping(DrivenWindow& window) {
    constexpr int kLookMilliseconds = 20;
    const auto othersTime = [] { return threadTime(CLOCK_PROCESS_CPUTIME_ID) - threadTime(); };
    QTest::qWait(10 * kLookMilliseconds);
    const auto start = std::chrono::steady_clock::now();
    QTest::keyClick(&window, Qt::Key_Escape);
    for (Duration before = -std::chrono::hours(1); othersTime() - before > std::chrono::milliseconds(1);) {
        before = othersTime();
        QTest::qWait(kLookMilliseconds);
    }
    return std::chrono::steady_clock::now() - start;
}

void timeDrag(DrivenWindow& window, const QString& page, const Parameter& parameter) {
    constexpr int kMoves = 120;
    timeSettling(window, [] {});
    CurveSlider& slider = window.row(toQt(parameter.name)).slider();
    const QPoint grip = slider.pointOf(window.session().machine()[parameter.id]);
    QTest::mousePress(&slider, Qt::LeftButton, {}, grip);

    std::vector<Duration> frames;
    int answers = 0;
    QElapsedTimer wall;
    wall.start();
    for (int move = 0; move < kMoves; ++move) {
        const QString before = window.text("times");
        frames.push_back(timeFrame([&] { moveHeld(slider, grip + QPoint(60 - std::abs(move * 11 / 12 - 60), 0)); }));
        answers += static_cast<int>(window.text("times") != before);
    }
    const double seconds = static_cast<double>(wall.elapsed()) / 1000;
    const Settling settling = timeSettling(window, [&] { QTest::mouseRelease(&slider, Qt::LeftButton); });
    takePictures(window, page);
    window.session().history().undo();
    const Duration stopping = timeStopping(window);

    const auto worst = std::ranges::max_element(frames) - frames.begin();
    std::ranges::sort(frames);
    fmt::print(
        "{}: window's thread per move: median {}, 95% {}, longest {} (move {}), after release {}; {:.0f} answers "
        "a second; exact {} after release; stopped {} after Esc\n",
        page.toStdString(), formatDuration(frames[kMoves / 2]), formatDuration(frames[kMoves * 95 / 100]),
        formatDuration(frames.back()), worst, formatDuration(settling.longestFrame), answers / seconds,
        formatDuration(settling.exact), formatDuration(stopping));
    std::fflush(stdout);
}

/// Zooms in from the whole run to a thousandth of it, in each colouring, with no stack and with one.
void timeZoom(DrivenWindow& window) {
    constexpr int kZooms = 26;
    window.choose("Timeline");
    auto& canvas = window.shown<NavigableCanvas>();
    for (const bool hasStack : {false, true}) {
        if (hasStack)
            QTest::keyClick(&canvas, Qt::Key_Space);
        for (const std::string_view colouring : kColouringNames) {
            canvas.moveCamera([](Camera& camera) { camera.show(std::nullopt); });
            canvas.repaint();
            std::vector<Duration> frames;
            for (int zoom = 0; zoom < kZooms; ++zoom) {
                const Duration start = threadTime();
                canvas.moveCamera([](Camera& camera) { camera.zoomBy(1.3, 0.2); });
                canvas.repaint();
                frames.push_back(threadTime() - start);
            }
            fmt::print("Zoom over {} operations, by {}, {}: longest {}, ",
                       window.session().study()->workload().operations.size(), colouring,
                       canvas.stacks().empty() ? "no stack" : "a stack open", formatDuration(std::ranges::max(frames)));
            std::ranges::sort(frames);
            fmt::print("median {}\n", formatDuration(frames[kZooms / 2]));
            QTest::keyClick(&canvas, Qt::Key_C);
        }
    }
}

} // namespace

int main(int count, char** arguments) try {
    if (count < 2)
        throw std::invalid_argument("Usage: drag-timings INPUT [PARAMETER [TAB…]]");
    useScratchHome();
    const QApplication application(count, arguments);
    forgetEarlierWindows();
    DrivenWindow window(arguments[1]);
    if (!window.session().isOpen())
        throw std::runtime_error(window.banner().message().toStdString());
    const Parameter& parameter = findParameter(count > 2 ? arguments[2] : "cpu.speed");
    for (const QString& tab : count > 3 ? QApplication::arguments().mid(3) : window.tabs()) {
        window.choose(tab);
        QTabBar& pages = childOf<QTabBar>(window.shown<PagedView>());
        for (int page = 0; page < pages.count(); ++page) {
            if (!pages.isTabVisible(page))
                continue;
            pages.setCurrentIndex(page);
            // A page with a side panel of its own has no such slider.
            if (window.row(toQt(parameter.name)).isVisible())
                timeDrag(window, pages.isVisible() ? tab + ", " + pages.tabText(page) : tab, parameter);
        }
        if (tab == "Timeline") {
            window.settle();
            timeZoom(window);
            timeDrag(window, "Timeline, zoomed in, with a stack open", parameter);
        }
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
