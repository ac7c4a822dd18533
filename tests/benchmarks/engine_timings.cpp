// The part of the benchmark that no command shows: one simulation, one preview, and the previews' error.
// Usage: engine-timings times|errors|drags INPUT [NAME=VALUE]...   where the settings give the baseline.

#include "engine/import/formats.h"
#include "engine/prediction/previewer.h"
#include "engine/prediction/uncertainty.h"
#include "engine/simulation/lowering.h"
#include "engine/simulation/plan.h"
#include "tests/benchmarks/cold_drags.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <mutex>

namespace {

using namespace headroom;
using enum ParameterId;

template <typename Work>
double medianSeconds(int repeats, Work&& work) {
    std::vector<double> times;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        const auto start = std::chrono::steady_clock::now();
        work(repeat);
        times.push_back(toSeconds(std::chrono::steady_clock::now() - start));
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

nlohmann::json measureTimes(const Study& study, const Plan& plan) {
    const Machine& machine = study.baseline();
    nlohmann::json result{{"operations", study.workload().operations.size()}};
    result["simulate_s"] = medianSeconds(3, [&](int) { simulate(plan, machine, {.detail = Detail::Summary}); });
    Run anchor;
    result["record_s"] = medianSeconds(1, [&](int) { anchor = simulate(plan, machine, {Detail::Timeline, true}); });
    result["range_s"] = medianSeconds(15, [&](int) {
        findRange(study, {{.machine = {.settings = {parseSetting("network.bandwidth=2x")}}}, anchor.time});
    });

    const Previewer previewer(anchor);
    const auto drag = [&](const Previewer::Slider* slider) {
        return medianSeconds(15, [&](int step) {
            previewer.preview(machine.with(NetworkBandwidth, machine[NetworkBandwidth] * (1.01 + 0.05 * step)), {},
                              slider);
        });
    };
    result["replay_s"] = drag(nullptr);
    // A preview takes as long whatever the exact times are, so two do for the curve.
    SliderTimes times({NetworkBandwidth}, anchor.time);
    const Machine faster = machine.with(NetworkBandwidth, 2 * machine[NetworkBandwidth]);
    times.add(faster[NetworkBandwidth], simulate(plan, faster).time);
    const Previewer::Slider slider = previewer.along(times, {machine[NetworkBandwidth], faster[NetworkBandwidth]});
    result["preview_s"] = drag(&slider);
    return result;
}

/// The worst over four sliders, each moved to eight values between 1/16 and 16 times its own that no curve has.
nlohmann::json measureErrors(const Study& study, const Plan& plan) {
    const Machine& anchor = study.baseline();
    const Previewer previewer(simulate(plan, anchor, {Detail::Timeline, true}));
    const std::array sliders{CpuSpeed, NetworkBandwidth, NetworkLatency, NetworkOverhead};
    std::map<std::string, double> worst;
    std::mutex mutex;
    const auto note = [&](const char* name, Duration time, Duration exact) {
        const std::scoped_lock lock(mutex);
        worst[name] = std::max(worst[name], std::abs(time / exact - 1));
    };
    forEachInParallel(sliders.size(), [&](std::size_t index) {
        const ParameterId parameter = sliders[index];
        SliderTimes times(exactCurve(study, plan, anchor, parameter, {}, 1), study.baselineRun().time);
        times.refine(plan, anchor);
        const Previewer::Slider slider =
            previewer.along(times, sliderRange(describe(parameter), anchor[parameter], anchor[parameter]));
        for (const double doublings : {-3.7, -2.45, -1.3, -0.55, 0.3, 1.55, 2.7, 3.45}) {
            const Machine machine = anchor.with(parameter, anchor[parameter] * std::exp2(doublings));
            const Duration exact = simulate(plan, machine).time;
            note("preview", previewer.preview(machine, {}, &slider).predicted, exact);
            if (std::abs(doublings) < 2)
                note("nudged", simulate(plan, machine.with(parameter, machine[parameter] * 1.000001)).time, exact);
        }
    });
    return worst;
}

nlohmann::json measure(std::span<char*> words) {
    const std::string_view mode = words.empty() ? "" : words[0];
    if (words.size() < 2 || (mode != "times" && mode != "errors" && mode != "drags"))
        throw UsageError("Usage: engine-timings times|errors|drags INPUT [NAME=VALUE]...");
    StudySetup setup;
    for (const char* setting : words.subspan(2))
        setup.base.set(parseSetting(setting));
    const auto study =
        std::make_shared<const Study>(std::make_shared<const Workload>(readWorkload(words[1])), setup, Detail::Summary);
    if (mode == "drags")
        return measureColdDrags(study);
    // The study's own plan may be a sample of the iterations.
    const auto plan = lower(study->planFor({})->workload, {}, {}, study->baseline());
    return mode == "times" ? measureTimes(*study, *plan) : measureErrors(*study, *plan);
}

} // namespace

int main(int count, char** words) {
    try {
        std::cout << measure({words + 1, words + count}) << '\n';
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
