#include "engine/analyses/runner.h"
#include "engine/machine/network/choices.h"
#include "engine/project/checksum.h"
#include "engine/project/project_file.h"
#include "tests/engine/project/gpu_examples.h"
#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"
#include "tests/support/specimens.h"

#include <QTest>

#include <random>

namespace project_file_test {

using namespace headroom;
using namespace headroom::test;

namespace {

StoredProject carrying(Workload workload = exampleGpuWorkload()) {
    return {withGpus(exampleCarryingProject()), "message.goal", std::make_shared<const Workload>(std::move(workload))};
}

std::filesystem::path fixtures(unsigned format) {
    return sourcePath("tests/engine/project/fixtures") / ("format-" + std::to_string(format));
}

using Damage = void (*)(Workload&);

} // namespace

class ProjectFileTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    std::string bytesOf(const StoredProject& stored) {
        writeProjectFile(scratch_ / "whole.headroom", stored);
        return contentOf(scratch_ / "whole.headroom");
    }

    QString refusalOf(std::string_view bytes) {
        return errorOf<InputError>([&] { readProjectFile(scratch_.write("bad.headroom", bytes)); });
    }

private slots:
    void everyFieldComesBack() {
        QVERIFY(bytesOf(carrying()).starts_with("Headroom project, format "));
        const StoredProject loaded = readProjectFile(scratch_ / "whole.headroom");
        QVERIFY(loaded.project == withGpus(exampleCarryingProject()));
        QVERIFY(loaded.relativeInput == "message.goal");
        QVERIFY(areEqual(*loaded.workload, exampleGpuWorkload()));
    }

    void aLoopsWorkComesBack() {
        Workload workload = exampleGpuWorkload();
        LoopTable table = *workload.loops.table;
        table.loops[0].work = {{1, 2, 3, 4}, 5, 6, 7, 8, 9, 0.5};
        workload.loops.table = std::make_shared<const LoopTable>(table);
        bytesOf(carrying(workload));
        QVERIFY(*readProjectFile(scratch_ / "whole.headroom").workload->loops.table == table);
    }

    void filesOfFormat1KeepOpening() {
        const StoredProject referring = readProjectFile(fixtures(1) / "referring.headroom");
        QVERIFY(referring.project == exampleProject());
        QVERIFY(!referring.workload);
        const StoredProject loaded = readProjectFile(fixtures(1) / "carrying.headroom");
        QVERIFY(loaded.project == exampleCarryingProject());
        QVERIFY(areEqual(*loaded.workload, exampleWorkload()));
    }

    void filesOfFormat2KeepOpening() {
        const auto asFittedThen = [](Project project) {
            project.setup.fitted->machine.set(ParameterId::NetworkScheduling, static_cast<double>(Scheduling::Fcfs));
            return project;
        };
        QVERIFY(readProjectFile(fixtures(2) / "referring.headroom").project ==
                asFittedThen(withGpus(exampleProject())));
        const StoredProject loaded = readProjectFile(fixtures(2) / "carrying.headroom");
        QVERIFY(loaded.project == asFittedThen(withGpus(exampleCarryingProject())));
        QVERIFY(areEqual(*loaded.workload, exampleGpuWorkload()));
    }

    void filesOfFormat3KeepOpening() {
        QVERIFY(readProjectFile(fixtures(3) / "referring.headroom").project == withGpus(exampleProject()));
        const StoredProject loaded = readProjectFile(fixtures(3) / "carrying.headroom");
        QVERIFY(loaded.project == withGpus(exampleCarryingProject()));
        QVERIFY(areEqual(*loaded.workload, exampleGpuWorkload()));
    }

    void whatIsWrittenChangesOnlyWithTheFormatNumber() {
        // A baseline names every parameter, and a new one is no new format.
        StoredProject unfitted = carrying();
        unfitted.project.setup.fitted.reset();
        if (bytesOf(unfitted) == contentOf(fixtures(kProjectFormat) / "unfitted.headroom"))
            return;
        const std::filesystem::path folder = programPath("../new-fixtures").lexically_normal();
        create_directories(folder);
        writeProjectFile(folder / "referring.headroom", {withGpus(exampleProject()), "message.goal"});
        writeProjectFile(folder / "carrying.headroom", carrying());
        writeProjectFile(folder / "unfitted.headroom", unfitted);
        QFAIL(("The format has changed: see docs/development.md. Its fixtures are in " + folder.string()).c_str());
    }

    void everyTruncationIsRefused() {
        const std::string whole = bytesOf(carrying());
        for (std::size_t size = 0; size < whole.size(); ++size)
            QVERIFY2(refusalOf(whole.substr(0, size)).contains("bad.headroom: the project is damaged"),
                     QByteArray::number(qsizetype(size)));
        QVERIFY(refusalOf(whole + '\n').contains("damaged"));
    }

    void everyChangedByteIsRefused() {
        const std::string whole = bytesOf(carrying());
        std::mt19937 random(1);
        for (std::size_t place = 0; place < whole.size(); ++place) {
            std::string changed = whole;
            changed[place] = static_cast<char>(changed[place] ^ (1 << random() % 8));
            QVERIFY2(refusalOf(changed).contains("bad.headroom: the project"), QByteArray::number(qsizetype(place)));
        }
    }

    void aNewerFormatIsRefusedWithBothNumbersAndLeftAlone() {
        const std::string newer = "Headroom project, format 99\nanything";
        const QString message = refusalOf(newer);
        QVERIFY(message.contains("has format 99") && message.contains(QString("up to %1.").arg(kProjectFormat)));
        QVERIFY(contentOf(scratch_ / "bad.headroom") == newer);
    }

    void nonsenseUnderAValidChecksumIsReadOrRefusedAndNeverCrashes() {
        const std::string whole = bytesOf(carrying());
        std::size_t refused = 0;
        for (std::size_t place = whole.find('\n') + 1; place + Checksum::kDigits < whole.size(); ++place) {
            std::string changed = whole;
            changed[place] = static_cast<char>(~changed[place]);
            refused += refusalOf(withNewChecksum(changed)).contains("damaged") ? 1 : 0;
        }
        QVERIFY(refused > whole.size() / 4);
    }

    void aCarriedWorkloadThatWouldMisleadTheEngineIsRefused_data() {
        QTest::addColumn<Damage>("damage");
        const auto add = [](const char* name, Damage damage) { QTest::newRow(name) << damage; };
        add("rank without a lane", [](Workload& bad) { bad.ranks = 3; });
        add("unsorted lanes", [](Workload& bad) { std::swap(bad.lanes[1], bad.lanes[2]); });
        add("node", [](Workload& bad) { bad.nodeOfRank[1] = 2; });
        add("lane", [](Workload& bad) { bad.operations[0].lane = 4; });
        add("name", [](Workload& bad) { bad.operations[0].name = 99; });
        add("kind", [](Workload& bad) { bad.operations[0].kind = OperationKind{99}; });
        add("amount", [](Workload& bad) { bad.operations[0].amount = std::numeric_limits<double>::quiet_NaN(); });
        add("huge amount", [](Workload& bad) { bad.operations[0].amount = 1e300; });
        add("partner of compute", [](Workload& bad) { bad.operations[0].partner = 1'000'000; });
        add("size", [](Workload& bad) { bad.operations[2].amount *= 2; });
        add("peer", [](Workload& bad) { bad.operations[2].peer = 2; });
        add("one-sided match", [](Workload& bad) { bad.operations[6].partner = 7; });
        add("post of no receive", [](Workload& bad) { bad.operations[3].partner = 0; });
        add("wait for nothing", [](Workload& bad) { bad.operations[5].partner = kNoOperation; });
        add("dependency", [](Workload& bad) { bad.afterStart[0].later = 99; });
        add("root", [](Workload& bad) { bad.collectives[0].root = 2; });
        add("foreign member", [](Workload& bad) { bad.collectives[0].members.push_back(0); });
        add("unlisted call", [](Workload& bad) { bad.collectives[0] = {.members = {9}}; });
        add("recorded times", [](Workload& bad) { bad.recorded.pop_back(); });
        add("lines", [](Workload& bad) { bad.lines.pop_back(); });
        add("GPU work", [](Workload& bad) { bad.deviceWork.pop_back(); });
        add("scope", [](Workload& bad) { bad.scopeOfOperation[0] = 3; });
        add("described kernels", [](Workload& bad) { bad.parallelWork->kernels.pop_back(); });
        add("described GPU", [](Workload& bad) { bad.parallelWork->devices = "none"; });
        add("profile", [](Workload& bad) { bad.parallelWork->kernels[0].profile.knots = {{0.5, 2}}; });
    }

    void aCarriedWorkloadThatWouldMisleadTheEngineIsRefused() {
        QFETCH(Damage, damage);
        Workload workload = exampleGpuWorkload();
        damage(workload);
        QVERIFY(refusalOf(bytesOf(carrying(workload))).contains("damaged"));
    }

    void aCarriedWorkloadWithMessagesIsNotCopiedToMoreRanks() {
        const StoredProject stored = readProjectFile(fixtures(3) / "carrying.headroom");
        StudySetup setup = stored.project.setup;
        setup.ranks = 19;
        QVERIFY(errorOf<UsageError>([&] {
                    return Study(stored.workload, setup, Detail::Times).modelError();
                }).contains("make no larger run"));
    }

    void anActiveScenarioThatIsNotThereIsRefused() {
        StoredProject stored{exampleProject()};
        stored.project.activeScenario = 2;
        QVERIFY(refusalOf(bytesOf(stored)).contains("active scenario"));
    }

    void aSplitWithAGpuThatCannotBeIsRefused() {
        const auto refusal = [](const SplitDevice& device) {
            Document document{.workload = std::make_shared<const Workload>()};
            saveSplit(document.project, {{device}});
            return errorOf<InputError>([&] { applyOptions({}, {}, document); });
        };
        QVERIFY(refusal({.kind = {.bandwidth = 1}, .options = "efficiency=0"}).contains("an option that no GPU has"));
        QVERIFY(refusal({}).contains("a rate that no GPU has"));
    }

    void whatALaterReleaseAddsByNameNeedsNoNewFormat() {
        Project project = withGpus(exampleProject());
        project.setSettings("later", {{{"size", {"3", "4"}}}});
        project.scenarios.front().machine = {};
        const std::string bytes = bytesOf({project});
        QVERIFY(readProjectFile(scratch_ / "whole.headroom").project == project);
        const auto renamed = [&](std::string_view name, std::string_view later) {
            std::string changed = bytes;
            for (std::size_t place = 0; (place = changed.find(name, place)) != std::string::npos;)
                changed.replace(place, name.size(), later);
            return withNewChecksum(changed);
        };
        // The example leaves the first at its default, and sets the second.
        QCOMPARE(refusalOf(renamed("network.torus_z", "network.torus_w")), "");
        QVERIFY(refusalOf(renamed("gpu.matrix_rate", "gpu.later_thing"))
                    .contains("gpu.later_thing, which this Headroom lacks"));
        QVERIFY(refusalOf(renamed("place.0", "fused.0")).contains("the edit fused"));

        Document document{.workload = std::make_shared<const Workload>()};
        document.project.setSettings("seek", {{{"version", {"2"}}}});
        QVERIFY(errorOf<InputError>([&] { applyOptions({}, {}, document); }).contains("newer Headroom"));
    }

    void aSaveThatIsCancelledMidwayLeavesTheOlderFileWhole() {
        const std::string older = bytesOf({exampleProject()});
        std::stop_source source;
        const Job job{source.get_token(), [&](std::string_view, double) { source.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, writeProjectFile(scratch_ / "whole.headroom", carrying(), job));
        QVERIFY(contentOf(scratch_ / "whole.headroom") == older);
    }
};

QTEST_GUILESS_MAIN(ProjectFileTest)

} // namespace project_file_test

#include "project_file_test.moc"
