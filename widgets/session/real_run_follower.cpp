#include "widgets/session/real_run_follower.h"

#include "widgets/kit/qt_text.h"

namespace headroom {

RealRunFollower::RealRunFollower(const Session& session) : session_(session) {
    connect(&session, &Session::studyChanged, this, &RealRunFollower::follow);
    connect(&session, &Session::changed, this, &RealRunFollower::follow);
    connect(&reading_, &BackgroundTask::cancelled, this, [this] {
        if (reference_)
            fail("Reading it was cancelled.");
    });
}

void RealRunFollower::setPrediction(const std::shared_ptr<const Prediction>& prediction) {
    if (std::exchange(prediction_, prediction) != prediction)
        startComparison();
}

void RealRunFollower::follow() {
    const auto wanted = session_.isOpen() ? session_.project().active().against : std::nullopt;
    if (wanted == reference_ && session_.study() == study_)
        return;
    if (std::exchange(study_, session_.study()) != study_)
        prediction_.reset();
    reference_ = wanted;
    against_ = {};
    comparing_.cancel();
    if (!wanted)
        return reading_.cancel();
    auto work = [this, reference = *wanted, study = study_](const Job& job) {
        return [this, real = std::make_shared<const RealRun>(readRealRun(reference, *study, job))] {
            against_.real = real;
            startComparison();
            emit changed();
        };
    };
    reading_.start("Reading " + shortName(wanted->path), work,
                   [this](const std::exception_ptr& failure) { fail(messageOf(failure)); });
}

void RealRunFollower::fail(const QString& reason) {
    against_ = {.failure = reason.toStdString()};
    emit changed();
}

void RealRunFollower::startComparison() {
    if (!against_.real || !prediction_ || prediction_->predicted.deadlock) {
        comparing_.cancel();
        against_.comparison.reset();
        return;
    }
    auto work = [this, study = study_, prediction = prediction_, real = against_.real](const Job& job) {
        return [this, comparison = std::make_shared<const Comparison>(compare(*study, *prediction, *real, job))] {
            against_.comparison = comparison;
            emit changed();
        };
    };
    comparing_.start("Comparing", work, [this](const std::exception_ptr& failure) { fail(messageOf(failure)); });
}

} // namespace headroom
