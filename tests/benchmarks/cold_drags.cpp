#include "tests/benchmarks/cold_drags.h"

#include "engine/prediction/explorer.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace headroom {
namespace {

using Clock = std::chrono::steady_clock;

/// From the middle of a slider nearly to its end, in two seconds.
constexpr int kFrames = 120;
constexpr std::chrono::microseconds kFrameTime(16'667);
constexpr double kDoublings = 3.9;
/// Each frame that is checked takes a simulation.
constexpr int kFramesPerCheck = 6;

/// What the headline shows.
class Screen {
public:
    struct Answer {
        RequestId request = 0;
        Duration time{};
        bool isRough = false;
        Clock::time_point at;
    };

    Explorer::Listener listener() {
        return {.preview =
                    [this](RequestId id, const Preview& one) {
                        show({id, one.predicted, one.isRough}, false);
                    },
                .exact =
                    [this](RequestId id, const Prediction& one) {
                        show({id, one.predicted.time}, true);
                    },
                .failed = [this](RequestId id, const std::string&) { show({id}, true); }};
    }

    Answer shown() {
        const std::scoped_lock lock(mutex_);
        return shown_;
    }

    void awaitExact(RequestId request) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return exact_ >= request; });
    }

private:
    void show(Answer answer, bool isExact) {
        const std::scoped_lock lock(mutex_);
        answer.at = answer.request == shown_.request ? shown_.at : Clock::now();
        if (answer.request >= shown_.request && answer.request > exact_)
            shown_ = answer;
        exact_ = isExact ? answer.request : exact_;
        changed_.notify_all();
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    Answer shown_;
    RequestId exact_ = 0;
};

struct Frame {
    Screen::Answer shown;
    /// The one that it answers, which is an earlier frame's if it is late.
    Scenario scenario;
    /// From the move to its answer, or the whole frame where none came.
    Duration wait{};
};

std::vector<Frame> dragSliders(const std::shared_ptr<const Study>& study) {
    using enum ParameterId;
    std::vector<Frame> frames;
    Screen screen;
    Explorer explorer(study, screen.listener());
    Scenario scenario;
    std::map<RequestId, Scenario> asked;
    const auto ask = [&](Gesture gesture) {
        return asked.emplace(explorer.request(scenario, gesture), scenario).first->first;
    };
    for (double way = 1; const ParameterId parameter : {CpuSpeed, NetworkBandwidth, NetworkLatency, NetworkOverhead}) {
        const auto moveTo = [&](double doublings) {
            scenario.machine.set({parameter, {study->baseline()[parameter] * std::exp2(way * doublings)}});
        };
        screen.awaitExact(ask(Gesture::Released));
        for (int frame = 1; frame <= kFrames; ++frame) {
            moveTo(kDoublings * frame / kFrames);
            const Clock::time_point start = Clock::now();
            const RequestId request = ask(Gesture::Dragging);
            std::this_thread::sleep_until(start + kFrameTime);
            const Screen::Answer shown = screen.shown();
            frames.push_back(
                {shown, asked.at(shown.request), shown.request == request ? shown.at - start : kFrameTime});
        }
        // Left near its middle, so that the next slider still matters.
        moveTo(0.4);
        way = -way;
    }
    return frames;
}

double quantileOf(std::vector<double> values, double share) {
    std::ranges::sort(values);
    return values.empty() ? 0 : values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

} // namespace

nlohmann::json measureColdDrags(const std::shared_ptr<const Study>& study) {
    const std::vector<Frame> frames = dragSliders(study);
    std::vector<double> waits;
    std::vector<Machine> machines;
    double rough = 0;
    for (std::size_t index = 0; index < frames.size(); ++index) {
        waits.push_back(toSeconds(frames[index].wait));
        rough += frames[index].shown.isRough ? 1 : 0;
        if (index % kFramesPerCheck == 0)
            machines.push_back(study->machineFor(frames[index].scenario));
    }
    std::vector<double> errors;
    std::array<double, 2> worstByRoughness{};
    for (std::size_t index = 0; const std::optional<Duration> exact : simulateEach(*study->planFor({}), machines)) {
        const Screen::Answer& shown = frames[kFramesPerCheck * index++].shown;
        errors.push_back(std::abs(shown.time / exact.value() - 1));
        double& worst = worstByRoughness[shown.isRough ? 1 : 0];
        worst = std::max(worst, errors.back());
    }
    return {{"preview_s", quantileOf(waits, 0.5)}, {"slow_preview_s", quantileOf(waits, 0.95)},
            {"median", quantileOf(errors, 0.5)},   {"worst_unmarked", worstByRoughness[0]},
            {"worst_rough", worstByRoughness[1]},  {"rough_share", rough / static_cast<double>(frames.size())}};
}

} // namespace headroom
