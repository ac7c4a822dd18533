#include "engine/analyses/tuning/whole_run.h"

#include "engine/support/text.h"

namespace headroom::tuning {

Machine machineUnder(const Machine& machine, std::span<const MpiSetting> settings) {
    const auto eager = std::ranges::find_if(settings, [](const MpiSetting& setting) { return !setting.rule; });
    return eager == settings.end()
               ? machine
               : machine.with(ParameterId::NetworkEagerLimit, static_cast<double>(eager->eagerLimit));
}

std::vector<AlgorithmEdit> rulesOf(MpiLibrary library, std::span<const MpiSetting> settings) {
    std::vector<AlgorithmEdit> rules{{.choice = {std::string(kLibraryNames[static_cast<std::size_t>(library)])}}};
    for (const MpiSetting& setting : settings)
        if (setting.rule)
            rules.push_back(*setting.rule);
    return rules;
}

Duration WholeRun::timeOf(const Machine& machine, std::span<const MpiSetting> settings) {
    job_.throwIfStopped();
    const Machine tuned = machineUnder(machine, settings);
    std::vector<AlgorithmEdit> rules = rulesOf(library_, settings);
    return study_.workload().profile ? estimate(machine, tuned, rules) : replay(tuned, std::move(rules));
}

Duration WholeRun::replay(const Machine& machine, std::vector<AlgorithmEdit> rules) {
    if (!plan_ || edits_.algorithms != rules) {
        edits_.algorithms = std::move(rules);
        plan_.reset();
        plan_ = study_.planFor(edits_, job_);
    }
    const Run run = simulate(*plan_, machine, {}, job_);
    return run.deadlock ? Duration(std::numeric_limits<double>::infinity()) : run.time;
}

Duration WholeRun::savingOf(const ProfiledCalls& calls, const Machine& machine, const Machine& tuned,
                            std::span<const AlgorithmEdit> rules) {
    const std::optional<SingleCall::Shape> shape = shapeOf(calls, study_.workload().allRanks());
    if (!shape)
        return {};
    const Collective call{
        .kind = shape->kind, .members = std::vector<OperationId>(shape->arrivals.size()), .form = shape->form};
    const auto rule = std::find_if(rules.rbegin(), rules.rend(),
                                   [&](const AlgorithmEdit& edit) { return edit.calls.holds(call, calls.mean); });
    const auto before = timer_.timeOf(*shape, rules.front().choice, machine);
    const auto after = timer_.timeOf(*shape, rule->choice, tuned);
    if (!before || !after || *before == Duration::zero())
        return {};
    // Time beyond the model's is waiting, and stays. Less than the model's scales the saving down.
    return std::min(calls.time, static_cast<double>(calls.count) * *before) * (1 - *after / *before);
}

Duration WholeRun::estimate(const Machine& machine, const Machine& tuned, std::span<const AlgorithmEdit> rules) {
    const MpiProfile& profile = *study_.workload().profile;
    const Link link = machine[ParameterId::NodeRanks] >= study_.workload().allRanks() ? Link::Node : Link::Network;
    const Prices before(machine);
    const Prices after(tuned);
    struct Saved {
        Duration collectives{};
        Duration messages{};
        Duration inMessages{};
    };
    std::vector<Saved> saved(profile.runTimes.size());
    for (const ProfiledCalls& calls : profile.calls) {
        Saved& own = saved[calls.rank];
        own.collectives += savingOf(calls, machine, tuned, rules);
        if (containsAny(lowerCase(calls.function), {"send", "recv", "wait"}))
            own.inMessages += calls.time;
        if (isStandardSend(calls.function))
            own.messages += static_cast<double>(calls.count) *
                            (messageTime(before, machine[ParameterId::NetworkEagerLimit], link, calls.mean) -
                             messageTime(after, tuned[ParameterId::NetworkEagerLimit], link, calls.mean));
    }
    Duration longest{};
    for (std::size_t rank = 0; rank < saved.size(); ++rank) {
        const Duration saving = saved[rank].collectives + std::min(saved[rank].messages, saved[rank].inMessages);
        longest = std::max(longest, profile.runTimes[rank] - std::min(saving, profile.mpiTimes[rank]));
    }
    return longest;
}

} // namespace headroom::tuning
