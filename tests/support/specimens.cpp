#include "tests/support/specimens.h"
#include "engine/analyses/calibration/calibrate.h"

#include "engine/analyses/devices/devices.h"
#include "engine/analyses/runner.h"
#include "engine/analyses/split/split.h"
#include "engine/analyses/split/split_options.h"
#include "engine/import/benchmarks/benchmarks.h"
#include "engine/import/formats.h"
#include "engine/import/profiles/line_profile.h"
#include "engine/machine/machine_file.h"
#include "engine/prediction/calibration/calibration.h"
#include "engine/prediction/cautions.h"
#include "engine/prediction/sensitivity.h"
#include "engine/project/checksum.h"
#include "engine/project/project_file.h"
#include "engine/simulation/tape.h"
#include "tests/support/content.h"
#include "tests/support/further_questions.h"
#include "tests/support/paths.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <fstream>

namespace headroom::test {
namespace {

namespace fs = std::filesystem;

/// A larger input is sound but slow, and is only read.
constexpr std::uint64_t kMostStudied = 4096;
constexpr std::uint64_t kMostQuestioned = 64;
constexpr std::string_view kSmallRun = "pattern:solver,ranks=8,steps=1,size=64KiB";

constexpr std::string_view kDigits = "0123456789";
constexpr std::array kOddNumbers{
    "0",     "-1",     "4294967295", "4294967296", "9223372036854775807", "18446744073709551615",
    "1e308", "1e-320", "nan",        "inf"};

void require(bool holds, std::string_view what, double value) {
    if (!holds)
        throw std::logic_error(fmt::format("{} is {}.", what, value));
}

int firstUnusedDescriptor() {
    const int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

void requireAmount(double value, std::string_view what) {
    require(std::isfinite(value) && value >= 0, what, value);
}

void requireWhole(Duration sum, Duration whole, std::string_view what) {
    require(std::abs((sum - whole).count()) <= 1e-6 * whole.count() + 1e-3, what, sum / whole);
}

void answer(std::shared_ptr<const Workload> workload, const Scenario& scenario, const StudySetup& setup = {},
            const SplitSetup& split = {}) {
    if (workload->ranks > kMostStudied)
        return;
    const Study study(std::move(workload), setup, Detail::Timeline);
    const Prediction prediction = study.predict(scenario, {.detail = Detail::Timeline, .recordTape = true});
    const Run& run = prediction.predicted;
    cautionsFor(study, scenario, &run);
    if (run.deadlock)
        return;
    requireAmount(run.time.count(), "The predicted time");
    requireAmount(prediction.speedup().value_or(1), "The speedup");
    requireAmount(std::abs(prediction.modelError().value_or(0)), "The model's error");
    requireWhole(run.split.total(), run.time, "The time split, over the time,");
    requireWhole(run.criticalPath.total(), run.time, "The critical path, over the time,");
    requireWhole(run.tape->replay({&prediction.machine, 1}).front(), run.time, "The tape's time, over the time,");
    describeBottleneck(run);
    summariseDevices(study, scenario.edits, *run.timeline);
    if (study.workload().parallelWork)
        splitWork(study, scenario, split);
}

void runOn(const MachineChanges& changes) {
    static const auto kWorkload = std::make_shared<const Workload>(generate(parsePattern(kSmallRun)));
    answer(kWorkload, {.machine = changes});
}

/// Changes with nearly any damage that is read.
std::size_t choiceOf(const Workload& workload) {
    Checksum checksum;
    for (const Operation& operation : workload.operations)
        checksum.add(fmt::format("{} {} {}", operation.amount, operation.lane, operation.partner));
    return std::hash<std::string>()(checksum.digits());
}

void useWorkload(const fs::path& input) {
    Scenario faster;
    for (const char* setting : {"network.bandwidth=2x", "gpu.bandwidth=2x"})
        faster.machine.set(parseSetting(setting));
    const auto workload = std::make_shared<const Workload>(readWorkload(input));
    answer(workload, faster);
    if (workload->allRanks() <= kMostQuestioned)
        askFurther(input, choiceOf(*workload));
}

bool isSmall(const Pattern& pattern) {
    return std::uint64_t{pattern.ranks} * pattern.steps <= 256;
}

/// An edit that names nothing in the workload is refused, and would hide the others.
std::array<Scenario, 5> partsOf(const Scenario& whole) {
    const Edits& edits = whole.edits;
    return {{{.machine = whole.machine},
             {.edits = {.speeds = edits.speeds}},
             {.edits = {.classes = edits.classes}},
             {.edits = {.loops = edits.loops, .places = edits.places}},
             {.edits = {.algorithms = edits.algorithms}}}};
}

/// The paths in a damaged project may name any file, so they are not followed.
void useProject(const fs::path& input) {
    StoredProject stored = readProjectFile(input);
    Document document{stored.project, std::make_shared<const Workload>()};
    applyOptions({}, {}, document);
    const StudySetup& setup = stored.project.setup;
    if (setup.pattern && isSmall(*setup.pattern))
        stored.workload = std::make_shared<const Workload>(generate(*setup.pattern));
    if (!stored.workload)
        return;
    answer(stored.workload, {});
    answer(stored.workload, {}, setup, savedSplit(stored.project));
    for (const Scenario& scenario : stored.project.scenarios)
        for (const Scenario& part : partsOf(scenario))
            try {
                answer(stored.workload, part, setup);
            } catch (const UsageError&) {
                continue;
            }
}

void useBenchmark(const fs::path& input) {
    std::vector<Series> series = readBenchmark(input);
    if (std::ranges::any_of(series, [](const Series& one) { return one.ranks > 64; }))
        return;
    const Calibration calibration = calibrate(std::move(series));
    requireAmount(calibration.fitError, "The fit's error");
    runOn(parseMachineFile(machineFileOf(calibration), input).changes);
}

void useProfile(const fs::path& input) {
    ImportReport report;
    const LineProfile profile = readLineProfile(input, report);
    requireAmount(profile.weight, "The profile's weight");
    requireAmount(profile.cpuTime.value_or(Duration()).count(), "The profile's time");
    for (const auto& [name, file] : profile.files)
        for (const auto& [line, cost] : file.costs)
            requireAmount(cost.weight, "A line's weight");
}

void useMachineFile(const fs::path& input) {
    runOn(readMachineFile(input).changes);
}

template <ParameterId parameter>
void useNetworkFile(const fs::path& input) {
    MachineChanges changes;
    changes.files.read(parameter, input);
    changes.set(parseSetting(describe(parameter), "file"));
    runOn(changes);
}

void useSettings(const fs::path& input) {
    MachineChanges changes;
    std::ifstream lines(input);
    for (std::string line; std::getline(lines, line);)
        changes.set(parseSetting(line));
    runOn(changes);
}

void usePattern(const fs::path& input) {
    const Pattern pattern = parsePattern(contentOf(input));
    if (isSmall(pattern))
        answer(std::make_shared<const Workload>(generate(pattern)), {});
}

constexpr auto kSpecimens = std::to_array<Specimen>({
    {"goal", "tests/fuzz/seeds/schedule.goal", useWorkload},
    {"kineto", "tests/fuzz/seeds/kineto/rank-1.json", useWorkload, "tests/fuzz/seeds/kineto"},
    {"nsight", "tests/fuzz/seeds/export.sqlite", useWorkload},
    {"rocpd", "tests/fuzz/seeds/rocpd.db", useWorkload},
    {"rocprofv3-json", "tests/fuzz/seeds/rocprofv3.json", useWorkload},
    {"rocprofv3-csv", "tests/fuzz/seeds/rocprofv3/synthetic_kernel_trace.csv", useWorkload,
     "tests/fuzz/seeds/rocprofv3"},
    {"rocprof", "tests/fuzz/seeds/rocprof.json", useWorkload},
    {"xplane", "tests/fuzz/seeds/jax.xplane.pb", useWorkload},
    {"paraver", "tests/fuzz/seeds/paraver/run.prv", useWorkload, "tests/fuzz/seeds/paraver"},
    {"paraver-names", "tests/fuzz/seeds/paraver/run.pcf", useWorkload, "tests/fuzz/seeds/paraver"},
    {"chakra", "tests/fuzz/seeds/chakra/synthetic.1.et", useWorkload, "tests/fuzz/seeds/chakra"},
    {"otf2-anchor", "tests/fuzz/seeds/otf2/traces.otf2", useWorkload, "tests/fuzz/seeds/otf2"},
    {"otf2-definitions", "tests/fuzz/seeds/otf2/traces.def", useWorkload, "tests/fuzz/seeds/otf2"},
    {"otf2-local-definitions", "tests/fuzz/seeds/otf2/traces/1.def", useWorkload, "tests/fuzz/seeds/otf2"},
    {"otf2-events", "tests/fuzz/seeds/otf2/traces/1.evt", useWorkload, "tests/fuzz/seeds/otf2"},
    {"mpip", "tests/fuzz/seeds/report.mpip", useWorkload},
    {"description", "samples/ftle.toml", useWorkload},
    {"loops", "samples/heat/loops.csv", useWorkload},
    {"project", "tests/engine/project/fixtures/format-2/carrying.headroom", useProject, {}, withNewChecksum},
    {"project-3", "tests/engine/project/fixtures/format-3/carrying.headroom", useProject, {}, withNewChecksum},
    {"project-pattern", "tests/engine/project/fixtures/format-2/pattern.headroom", useProject, {}, withNewChecksum},
    {"project-format-1", "tests/engine/project/fixtures/format-1/carrying.headroom", useProject, {}, withNewChecksum},
    {"network-benchmarks", "tests/fuzz/seeds/network.log", useBenchmark},
    {"nccl-tests", "tests/fuzz/seeds/nccl.log", useBenchmark},
    {"probe", "tests/fuzz/seeds/probe.log", useBenchmark},
    {"device-benchmarks", "tests/fuzz/seeds/devices.log", useBenchmark},
    {"callgrind", "tests/fuzz/seeds/callgrind.out", useProfile},
    {"perf", "samples/heat/perf.txt", useProfile},
    {"machine", "samples/spectrum/machine.toml", useMachineFile},
    {"links", "tests/fuzz/seeds/links.txt", useNetworkFile<ParameterId::NetworkTopology>},
    {"slurm", "tests/fuzz/seeds/topology.conf", useNetworkFile<ParameterId::NetworkTopology>},
    {"slurm-yaml", "tests/fuzz/seeds/topology.yaml", useNetworkFile<ParameterId::NetworkTopology>},
    {"ibnetdiscover", "tests/fuzz/seeds/ibnetdiscover.txt", useNetworkFile<ParameterId::NetworkTopology>},
    {"hosts", "tests/fuzz/seeds/hosts.txt", useNetworkFile<ParameterId::NodePlacement>},
    {"settings", "tests/fuzz/seeds/settings.txt", useSettings},
    {"pattern", "tests/fuzz/seeds/pattern.txt", usePattern},
});

} // namespace

std::span<const Specimen> specimens() {
    return kSpecimens;
}

std::string damaged(std::string content, std::mt19937& random) {
    const std::size_t at = random() % content.size();
    const std::size_t length = 1 + random() % 40;
    const std::size_t number = content.find_first_of(kDigits, at);
    switch (random() % (number == std::string::npos ? 5 : 8)) {
    case 0:
        return content.substr(0, at);
    case 1:
        return content.erase(at, length);
    case 2:
        return content.insert(random() % content.size(), content.substr(at, length));
    case 3:
        return content.replace(at, length, length, '\0');
    case 4:
        content[at] = static_cast<char>(random());
        return content;
    default:
        return content.replace(number, content.find_first_not_of(kDigits, number) - number,
                               kOddNumbers[random() % kOddNumbers.size()]);
    }
}

std::string withNewChecksum(std::string project) {
    if (project.size() < Checksum::kDigits)
        return project;
    project.resize(project.size() - Checksum::kDigits);
    Checksum checksum;
    checksum.add(project);
    return project + checksum.digits();
}

SpecimenCopy::SpecimenCopy(const Specimen& specimen, const fs::path& place)
    : use_(specimen.use), mend_(specimen.mend), sound_(contentOf(sourcePath(specimen.file))) {
    if (specimen.folder.empty()) {
        input_ = file_ = place / fs::path(specimen.file).filename();
    } else {
        input_ = place / "trace";
        fs::copy(sourcePath(specimen.folder), input_, fs::copy_options::recursive);
        file_ = input_ / fs::path(specimen.file).lexically_relative(specimen.folder);
    }
}

std::string SpecimenCopy::refusalOf(std::string_view content) const {
    // Overwriting a file makes ext4 wait for the disk.
    remove(file_);
    std::ofstream(file_, std::ios::binary) << (mend_ != nullptr ? mend_(std::string(content)) : content);
    const int unused = firstUnusedDescriptor();
    std::string message;
    try {
        use_(input_);
    } catch (const Error& refusal) {
        message = refusal.what();
    }
    if (firstUnusedDescriptor() > unused)
        throw std::logic_error("A file was left open. " + message);
    return message;
}

} // namespace headroom::test
