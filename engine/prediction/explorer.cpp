#include "engine/prediction/explorer.h"

#include "engine/prediction/slider_curves.h"
#include "engine/simulation/plan.h"
#include "engine/support/latest_worker.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace headroom {
namespace {

constexpr double kProgressStep = 0.05;

struct Request {
    RequestId id = 0;
    Scenario scenario;
    Gesture gesture = Gesture::Released;
    Viewport viewport;
};

/// One core is left for the window and the previews.
unsigned backgroundThreads() {
    return std::max(availableThreads(), 2U) - 1;
}

/// Whether no parameter has moved by more than a slider's first few pixels.
bool isCloseBy(const Machine& one, const Machine& other) {
    constexpr double kLargestRatio = 1.05;
    return std::ranges::all_of(parameters(), [&](const Parameter& parameter) {
        const double first = one[parameter.id];
        const double second = other[parameter.id];
        return first == second || std::max(first, second) <= kLargestRatio * std::min(first, second);
    });
}

} // namespace

/// A request passes through three workers in turn: preview, exact run, curves.
class Explorer::Workers {
public:
    Workers(std::shared_ptr<const Study> study, Listener listener)
        : study_(std::move(study)), listener_(std::move(listener)) {}

    RequestId request(const Scenario& scenario, Gesture gesture, const Viewport& viewport) {
        const Request request{++lastId_, scenario, gesture, viewport};
        previews_.submit([this, request](const std::stop_token&) {
            // A preview that fails is no loss: the exact run reports the same fault.
            attempt(request, false, [&] { preview(request); });
            handOver(request);
        });
        return request.id;
    }

private:
    template <typename Work>
    void attempt(const Request& request, bool reportsFailure, Work&& work) {
        std::string fault;
        try {
            return work();
        } catch (const Cancelled&) {
            return;
        } catch (const std::bad_alloc&) {
            fault = "There is not enough memory for this prediction.";
        } catch (const std::exception& error) {
            fault = error.what();
        }
        if (reportsFailure)
            tell(listener_.failed, request.id, fault);
    }

    template <typename Callback, typename Answer>
    void tell(const Callback& callback, RequestId id, const Answer& answer) {
        const std::scoped_lock lock(telling_);
        if (callback)
            callback(id, answer);
    }

    std::shared_ptr<const AnchorRun> anchor() {
        const std::scoped_lock lock(anchorMutex_);
        return anchor_;
    }

    /// Null where the newest exact run has no tape for the request.
    std::shared_ptr<const AnchorRun> anchorFor(const Request& request, const Machine& machine) {
        auto near = anchor();
        const bool follows = near && near->previewer && near->edits == request.scenario.edits &&
                             near->prediction.machine.sameStructure(machine);
        return follows ? near : nullptr;
    }

    void preview(const Request& request) {
        const std::scoped_lock lock(previewing_);
        const Machine machine = study_->machineFor(request.scenario);
        const auto near = anchorFor(request, machine);
        if (!near || request.id < lastPreview_)
            return;
        lastPreview_ = request.id;
        const std::optional<ParameterId> parameter = sliderBetween(near->prediction.machine, machine);
        const auto times = parameter ? sliders_.find(*parameter, machine, near->edits) : nullptr;
        Preview answer = near->previewer->preview(machine, request.viewport, times ? &sliderOf(near, times) : nullptr);
        answer.speedup = study_->speedupOf(answer.predicted);
        answer.isRough =
            parameter ? !times || times->isRoughAt(machine[*parameter]) : !isCloseBy(near->prediction.machine, machine);
        tell(listener_.preview, request.id, answer);
    }

    const Previewer::Slider& sliderOf(const std::shared_ptr<const AnchorRun>& near,
                                      const std::shared_ptr<const SliderTimes>& times) {
        const ParameterId parameter = times->parameter();
        if (dragged_.anchor.lock() != near || dragged_.slider->parameter() != parameter)
            dragged_.slider =
                near->previewer->along(*times, sliderRange(describe(parameter), study_->baseline()[parameter],
                                                           near->prediction.machine[parameter]));
        else if (dragged_.times != times)
            near->previewer->renew(*dragged_.slider, *times);
        dragged_.anchor = near;
        dragged_.times = times;
        return *dragged_.slider;
    }

    /// A time alone takes a fraction of a run with its tape, and tells more of the way ahead. So a drag gets those that
    /// it lacks first. Gives whether a newer request has come meanwhile.
    bool runAheadOfDrag(const Request& request, const Job& job) {
        const Machine machine = study_->machineFor(request.scenario);
        const auto near = anchorFor(request, machine);
        const auto parameter = near ? sliderBetween(near->prediction.machine, machine) : std::nullopt;
        if (!parameter)
            return false;
        const double handle = machine[*parameter];
        const double anchored = near->prediction.machine[*parameter];
        const auto [moved, before] = std::exchange(lastHandle_, {parameter, handle});
        const bool rises = handle > (moved == parameter && before != handle ? before : anchored);
        const std::vector<double> grid =
            curveValues(*study_, machine.with(*parameter, study_->baseline()[*parameter]), *parameter);

        const auto known = sliders_.find(*parameter, machine, near->edits);
        SliderTimes times = known ? *known : SliderTimes(*parameter);
        if (!known)
            times.add(anchored, near->prediction.predicted.time);
        while (const std::optional<double> value = times.nextForDrag(handle, rises, grid, machine)) {
            times.simulateAt(*value, *near->plan, machine, job);
            sliders_.add(times, machine, near->edits);
            if (lastId_ != request.id)
                return true;
            preview(request);
            if (!times.isRoughAt(handle))
                break;
        }
        return false;
    }

    void handOver(const Request& request) {
        // A drag lets each run finish, so that the anchor follows the hand. A release wants its own answer first.
        if (isNewToExactRuns(request.scenario)) {
            if (request.gesture == Gesture::Released)
                exactRuns_.cancel();
            if (isRefining_)
                curves_.cancel();
        }
        exactRuns_.submit([this, request](const std::stop_token& stop) {
            const auto report = [&, told = 0.0](std::string_view, double share) mutable {
                if (std::abs(share - told) >= kProgressStep)
                    tell(listener_.progress, request.id, told = share);
            };
            attempt(request, true, [&] {
                if (request.gesture == Gesture::Released)
                    runExactly(request, {stop, report});
                else if (!runAheadOfDrag(request, {stop}))
                    runExactly(request, {stop});
            });
        });
    }

    bool isNewToExactRuns(const Scenario& scenario) {
        const std::scoped_lock lock(anchorMutex_);
        return scenario.machine != lastRun_.machine || scenario.edits != lastRun_.edits;
    }

    void runExactly(const Request& request, const Job& job) {
        {
            const std::scoped_lock lock(anchorMutex_);
            lastRun_ = request.scenario;
        }
        auto current = anchor();
        const Machine machine = study_->machineFor(request.scenario);
        const Edits& edits = request.scenario.edits;
        if (!current || current->edits != edits || current->prediction.machine != machine) {
            freeUnshown();
            auto next = std::make_shared<AnchorRun>();
            next->edits = edits;
            next->plan = current && current->edits == edits ? current->plan : study_->planFor(edits, job);
            // Recording a long run's tape takes twice as long as its answer.
            if (current && next->plan->samples && request.gesture == Gesture::Released) {
                curves_.cancel();
                next->prediction = study_->predict(*next->plan, machine, {Detail::Summary}, job);
                tellExact(request.id, *next);
            }
            next->prediction = study_->predict(
                *next->plan, machine,
                {next->plan->samples || !study_->drawsTimelines() ? Detail::Summary : Detail::Timeline, true}, job);
            if (next->prediction.predicted.tape)
                next->previewer.emplace(next->prediction.predicted);
            // The previewer keeps the tape, so that listeners need not hold it in memory.
            next->prediction.predicted.tape = nullptr;
            if (isRefining_)
                curves_.cancel();
            // Freeing a large run takes a while, and a preview should not wait for that.
            const auto old = std::exchange(current, next);
            const std::scoped_lock lock(anchorMutex_);
            anchor_ = current;
            if (old && old->prediction.predicted.timeline)
                shown_.push_back(old->prediction.predicted.timeline);
        }
        tellExact(request.id, *current);
        curves_.submit([this, request, current](const std::stop_token& stop) {
            attempt(request, false, [&] { drawCurves(request, *current, {stop}); });
            isRefining_ = false;
        });
    }

    void tellExact(RequestId id, const AnchorRun& answer, const std::shared_ptr<const Timeline>& timeline = nullptr) {
        const std::scoped_lock lock(telling_);
        if (timeline)
            answer.lateTimeline = timeline;
        if (id < lastExact_ || !listener_.exact)
            return;
        lastExact_ = id;
        Prediction prediction = answer.prediction;
        if (answer.lateTimeline)
            prediction.predicted.timeline = answer.lateTimeline;
        listener_.exact(id, prediction);
    }

    void drawLateTimeline(const Request& request, const AnchorRun& answer, const Job& job) {
        const Run& run = answer.prediction.predicted;
        if (run.timeline || run.deadlock || answer.lateTimeline || !study_->drawsTimelines())
            return;
        const Run drawn = study_->predict(*answer.plan, answer.prediction.machine, {Detail::Timeline}, job).predicted;
        tellExact(request.id, answer, drawn.timeline);
        const std::scoped_lock lock(anchorMutex_);
        if (drawn.timeline)
            shown_.push_back(drawn.timeline);
    }

    void freeUnshown() {
        std::vector<std::shared_ptr<const Timeline>> unshown;
        const std::scoped_lock lock(anchorMutex_);
        for (std::shared_ptr<const Timeline>& timeline : shown_)
            if (timeline.use_count() == 1)
                unshown.push_back(std::move(timeline));
        std::erase(shown_, nullptr);
    }

    void drawCurves(const Request& request, const AnchorRun& anchor, const Job& job) {
        const auto send = [&](const std::vector<Curve>& curves) { tell(listener_.curves, request.id, curves); };
        send(sliderCurves_.sketch(anchor, job));
        if (request.gesture == Gesture::Dragging)
            return;
        freeUnshown();
        isRefining_ = true;
        drawLateTimeline(request, anchor, job);
        tell(listener_.sensitivities, request.id,
             rankSensitivities(*study_, request.scenario, job, backgroundThreads()));
        sliderCurves_.settle(anchor, send, job);
    }

    std::shared_ptr<const Study> study_;
    Listener listener_;
    std::atomic<RequestId> lastId_ = 0;
    std::mutex telling_;
    RequestId lastExact_ = 0;
    std::mutex anchorMutex_;
    std::shared_ptr<const AnchorRun> anchor_;
    /// Earlier anchors' timelines. They are held until the listener has let go, so that its thread need not free them.
    std::vector<std::shared_ptr<const Timeline>> shown_;
    /// What the exact worker started last.
    Scenario lastRun_;
    std::atomic<bool> isRefining_ = false;
    KnownSliders sliders_;
    /// The curve worker's own.
    SliderCurves sliderCurves_{*study_, sliders_, backgroundThreads()};
    /// The exact worker's own: the slider that was dragged last, and to where.
    std::pair<std::optional<ParameterId>, double> lastHandle_;
    /// Guards the two below. The exact worker previews a request again when it knows more.
    std::mutex previewing_;
    RequestId lastPreview_ = 0;
    struct {
        std::weak_ptr<const AnchorRun> anchor;
        std::shared_ptr<const SliderTimes> times;
        std::optional<Previewer::Slider> slider;
    } dragged_;

    // Each worker submits to the one above it, which must therefore outlive it.
    LatestWorker curves_;
    LatestWorker exactRuns_;
    LatestWorker previews_;
};

Explorer::Explorer(std::shared_ptr<const Study> study, Listener listener)
    : workers_(std::make_unique<Workers>(std::move(study), std::move(listener))) {}

Explorer::~Explorer() = default;

RequestId Explorer::request(const Scenario& scenario, Gesture gesture, const Viewport& viewport) {
    return workers_->request(scenario, gesture, viewport);
}

} // namespace headroom
