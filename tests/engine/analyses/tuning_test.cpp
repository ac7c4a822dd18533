#include "engine/analyses/tuning/open_mpi_settings.h"
#include "engine/analyses/tuning/tuning_files.h"
#include "engine/collectives/libraries.h"
#include "engine/prediction/algorithm_edits.h"
#include "tests/support/errors.h"
#include "tests/support/mpi_runs.h"
#include "tests/support/paths.h"

#include <QRegularExpression>
#include <QTest>

namespace tuning_test {

using namespace headroom;
using namespace headroom::test;
using enum ParameterId;

namespace {

MpiSetting ruleOf(std::string_view edit, const char* number) {
    return {parseAlgorithmEdit(edit), number};
}

QString numbersIn(const std::string& rules) {
    return QString::fromStdString(rules).remove(QRegularExpression(" #.*")).trimmed().replace('\n', " / ");
}

/// One call on 8 ranks, as a trace of that library.
TuningAdvice adviceFor(const char* library, CollectiveKind kind, Bytes size, const TuningOptions& options = {}) {
    WorkloadBuilder builder(8);
    builder.collective(kind, size);
    builder.workload().mpi.library = library;
    return tuneMpi({builder.build(), {.base = roundChanges()}, Detail::Times}, {}, options);
}

} // namespace

class TuningTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    Study profiled() const { return studyOf(scratch_.write("run.mpiP", exampleProfile()), {.base = roundChanges()}); }

private slots:
    void theSearchOfTheExampleSaves6Percent() {
        const Study study = profiled();
        const TuningAdvice advice = tuneMpi(study, {}, {.commutes = true});
        QCOMPARE(toSeconds(advice.before), 100);
        QCOMPARE(std::round(toSeconds(advice.after) * 1000), 94'048);
        QCOMPARE(advice.settings.size(), 2U);
        QCOMPARE(textOf(*advice.settings[0].rule), "collective.allreduce@plain@8ranks@16KiB=recursive-doubling");
        QCOMPARE(advice.settings[0].before, "rabenseifner");
        QCOMPARE(std::round(advice.settings[0].gain * 1e5), 3952);
        QCOMPARE(advice.settings[1].eagerLimit, 32'768U);

        saveTuningFiles(scratch_ / "out", tuningFiles(scratch_ / "out", advice, study, {}, {.commutes = true}));
        QVERIFY(toQString(contentOf(scratch_ / "out/mca-params.conf")).contains("btl_vader_eager_limit=32848\n"));
        // TCP's default is higher, and a lower limit could deadlock.
        QVERIFY(!toQString(contentOf(scratch_ / "out/mca-params.conf")).contains("btl_tcp"));
        // mpiP's 1.638e+04 stands for several sizes.
        QVERIFY(numbersIn(contentOf(scratch_ / "out/coll-rules.txt")).contains("16368 3 0 0 / 16401 0 0 0"));
        QVERIFY(toQString(contentOf(scratch_ / "out/coll-rules.txt")).contains("whose reductions all commute"));
    }

    void reductionsAreTunedOnlyOnceTheUserSaysThatTheyCommute() {
        const TuningAdvice advice = tuneMpi(profiled(), {}, {});
        QCOMPARE(advice.settings.size(), 1U);
        QVERIFY(!advice.settings[0].rule);
        QCOMPARE(std::round(*advice.commutingSpeedup * 1e4), std::round(1e6 / 94.048));

        WorkloadBuilder builder(8);
        builder.collective(CollectiveKind::Allreduce, 1 << 20);
        builder.workload().mpi.needsOrder = true;
        QVERIFY(tuneMpi({builder.build(), {}, Detail::Times}, {}, {.commutes = true}).settings.empty());
    }

    void theDefaultEagerLimitsOfBothVersionsTellTheirTransport() {
        for (const Bytes limit : {4040, 4016})
            QCOMPARE(eagerTransports(limit), std::vector<std::string_view>{"vader"});
        for (const Bytes limit : {65'480, 65'456})
            QCOMPARE(eagerTransports(limit), std::vector<std::string_view>{"tcp"});
    }

    void theEagerLimitFitsTheMemory() {
        QVERIFY(tuneMpi(profiled(), {}, {.eagerMemory = Bytes{7} * 32'768 - 1}).settings.empty());
    }

    void aGainWithinTheModelsErrorIsNotAdvised() {
        const std::filesystem::path trace = writeAllreduceTrace(scratch_ / "trace");
        StudySetup setup{.base = roundChanges(), .algorithms = {parseAlgorithmEdit("collective.all=open-mpi")}};
        const Study study = studyOf(trace, setup);
        const TuningAdvice advice = tuneMpi(study, {}, {.commutes = true});
        QVERIFY(std::abs(*study.modelError()) < 0.01);
        QCOMPARE(advice.settings.size(), 1U);
        QCOMPARE(study.predict(advice.scenario, {}).predicted.time, advice.after);

        setup.base.set(parseSetting("cpu.speed=0.9"));
        const TuningAdvice doubtful = tuneMpi(studyOf(trace, setup), {}, {.commutes = true});
        QVERIFY(doubtful.leastGain > 0.1 && doubtful.settings.empty() && doubtful.tooSmall.size() == 1);
        QCOMPARE(doubtful.speedup(), 1);

        setup.base.set(parseSetting("cpu.speed=0.5"));
        QVERIFY(tuneMpi(studyOf(trace, setup), {}, {})
                    .summary()
                    .starts_with("No advice can be given: the baseline is 91% off"));
    }

    void adviceIsNeverSlowerAndCanAlwaysBeExported() {
        std::mt19937_64 random(3);
        std::size_t advised = 0;
        for (int trial = 0; trial < 25; ++trial) {
            WorkloadBuilder builder(2 + trial % 11);
            for (int call = 0; call < 4; ++call) {
                builder.compute(static_cast<LaneId>(random() % builder.workload().ranks),
                                static_cast<double>(random() % 50'000));
                builder.collective(kCollectiveKinds[random() % 9], Bytes{1} << random() % 20);
            }
            const Study study(builder.build(), {.base = roundChanges()}, Detail::Times);
            const TuningAdvice advice = tuneMpi(study, {}, {static_cast<MpiLibrary>(trial % 2), true});
            QVERIFY(advice.after <= advice.before);
            QCOMPARE(study.predict(advice.scenario, {}).predicted.time, advice.after);
            for (const MpiSetting& setting : advice.settings)
                QVERIFY(setting.gain >= 0.01 &&
                        (setting.rule ? !setting.libraryName.empty() : setting.eagerLimit > 16'384));
            advised += advice.settings.size();
        }
        QVERIFY(advised > 10);
    }

    void rulesLeaveEveryOtherCallToTheDefault() {
        const std::vector settings{ruleOf("collective.allreduce@4ranks@..65528B=recursive-doubling", "3"),
                                   ruleOf("collective.allreduce@4ranks@64KiB=rabenseifner", "6"),
                                   ruleOf("collective.reduce-scatter@4ranks@1KiB=ring", "3"),
                                   ruleOf("collective.gather=linear", "1")};
        QCOMPARE(
            numbersIn(tunedRules(settings)),
            "2 / 2 / 3 / 1 1 / 0 0 0 0 / 4 4 / 0 3 0 0 / 65529 0 0 0 / 65536 6 0 0 / 65537 0 0 0 / 5 1 / 0 0 0 0 / "
            "12 / 3 / 1 1 / 0 0 0 0 / 4 3 / 0 0 0 0 / 4096 3 0 0 / 4097 0 0 0 / 5 1 / 0 0 0 0");
        QCOMPARE(numbersIn(hanRules(settings)),
                 "2 / 2 / 1 2 / 3 / 1 1 / 0 han / 4 4 / 0 tuned / 65529 han / 65536 tuned / 65537 han / 5 1 / 0 han / "
                 "9 / 1 2 / 1 / 1 1 / 0 tuned");
    }

    void aGatherTakesOneAlgorithmForAllCalls() {
        const Study study = studyOf(scratch_.write("run.mpiP", profileOf("Gather", 4096)), {.base = roundChanges()});
        const TuningAdvice advice = tuneMpi(study, {}, {});
        QCOMPARE(advice.settings.size(), 1U);
        QCOMPARE(textOf(*advice.settings[0].rule), "collective.gather@plain=linear");
        std::map<std::string, QString> files;
        for (const TuningFile& file : tuningFiles("/tuned", advice, study, {}, {})) {
            QVERIFY(file.content.starts_with("# MPI settings from Headroom"));
            files[file.name] = toQString(file.content).remove(QRegularExpression("#.*\n"));
        }
        QCOMPARE(files["mca-params.conf"], "coll_hcoll_enable=0\ncoll_ucc_enable=0\ncoll_tuned_use_dynamic_rules=1\n"
                                           "coll_tuned_gather_algorithm=1\ncoll_han_use_dynamic_file_rules=1\n"
                                           "coll_han_dynamic_rules_filename=/tuned/han-rules.txt\n");
        QCOMPARE(files["coll-rules.txt"], "0 ");
    }

    void anAlgorithmThatCanAbortIsAdvisedOnlyForAnMpichThatFallsBack() {
        const auto algorithmFor = [](const char* library) {
            const TuningAdvice advice = adviceFor(library, CollectiveKind::Alltoall, 64 << 10, {MpiLibrary::Mpich});
            return advice.settings.empty() ? std::string() : advice.settings[0].libraryName;
        };
        QCOMPARE(algorithmFor("MPICH Version: 4.0.2"), "scattered");
        QCOMPARE(algorithmFor("MPICH Version:      5.0.2"), "scattered");
        QCOMPARE(algorithmFor("MPICH Version: 3.4.3"), "");
        QCOMPARE(algorithmFor(""), "");
    }

    void mpichsRelativesAreNamedAndNotTuned() {
        const char* cray = "MPI VERSION    : CRAY MPICH version 8.1.25.17 (ANL base 3.4a2)";
        QCOMPARE(libraryOf({cray}), MpiLibrary::CrayMpich);
        for (const auto& [library, name] : {std::pair{cray, "Cray MPICH"},
                                            {"Intel(R) MPI Library 2021.10 for Linux* OS", "Intel MPI"},
                                            {"MVAPICH2 Version      : 2.3.7", "MVAPICH"}}) {
            const TuningAdvice advice = adviceFor(library, CollectiveKind::Gather, 4096);
            QVERIFY(advice.settings.empty());
            QVERIFY(advice.summary().starts_with(fmt::format("No advice can be given: the trace is of {},", name)));
            QCOMPARE(adviceFor(library, CollectiveKind::Gather, 4096, {MpiLibrary::OpenMpi}).settings.size(), 1U);
        }
    }

    void anExportLeavesOthersFilesAlone() {
        const Study study = profiled();
        const auto own = scratch_.write("used/env.sh", "module load mpi\n");
        QVERIFY(errorOf<InputError>([&] {
                    saveTuningFiles(own.parent_path(),
                                    tuningFiles(own.parent_path(), tuneMpi(study, {}, {}), study, {}, {}));
                }).contains("would be lost"));
        QCOMPARE(contentOf(own), "module load mpi\n");
    }

    void aDamagedProfileIsPartialOrNamesItsLine() {
        const std::string whole = exampleProfile();
        QVERIFY(!readWorkload(scratch_.write("a.mpiP", whole)).report.partial);
        QVERIFY(readWorkload(scratch_.write("a.mpiP", whole.substr(0, whole.size() / 2))).report.partial);
        const auto bad = scratch_.write("a.mpiP", toQString(whole).replace("3 100 38", "3 1oo 38").toStdString());
        QVERIFY(errorOf<InputError>([&] { readWorkload(bad); }).contains("a.mpiP:9: apptime is \"1oo\""));
    }

    void everyPublicProfileOpensAndTunes() {
        SKIP_WITHOUT_SHARED_DATA();
        int files = 0;
        for (const QString& line :
             toQString(contentOf(sharedPath("corpus/MANIFEST.tsv"))).split('\n').filter("\tmpip\t")) {
            const auto fact = [&](const QString& name) {
                return QRegularExpression(name + "=([\\d.]+)").match(line).captured(1).toDouble();
            };
            const Study study =
                studyOf(sharedPath("corpus") / line.section('\t', 0, 0).toStdString(), {.base = roundChanges()});
            const MpiProfile& profile = *study.workload().profile;
            QCOMPARE(study.workload().ranks, fact("ranks"));
            QVERIFY(mentions(study.report(), fmt::format("{} call sites", fact("callsites"))));
            QVERIFY(std::abs(toSeconds(std::reduce(profile.mpiTimes.begin(), profile.mpiTimes.end())) /
                                 fact("mpi_time_sum_s") -
                             1) < 0.01);
            const TuningAdvice advice = tuneMpi(study, {}, {.commutes = true});
            QCOMPARE(advice.before, std::ranges::max(profile.runTimes));
            QVERIFY(advice.before - advice.after <= std::ranges::max(profile.mpiTimes));
            QVERIFY(std::ranges::any_of(
                advice.warnings, [](const std::string& text) { return text.ends_with("a change in waiting."); }));
            ++files;
        }
        QCOMPARE(files, 5);
    }

private:
    static QString toQString(const std::string& text) { return QString::fromStdString(text); }
};

QTEST_GUILESS_MAIN(TuningTest)

} // namespace tuning_test

#include "tuning_test.moc"
