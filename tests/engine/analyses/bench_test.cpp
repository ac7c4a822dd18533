#include "engine/analyses/collectives/bench.h"
#include "engine/analyses/collectives/run_collectives.h"
#include "engine/prediction/algorithm_edits.h"
#include "engine/prediction/cautions.h"
#include "tests/support/errors.h"
#include "tests/support/mpi_runs.h"

#include <QTest>

#include <sstream>

namespace bench_test {

using namespace headroom;
using namespace headroom::test;
using enum CollectiveKind;
using enum ParameterId;

namespace {

Machine roundMachine(double eagerLimit = 1e9) {
    return roundChanges().applyTo({}).with(NetworkEagerLimit, eagerLimit);
}

double microsecondsOf(const Bench& bench, std::string_view name) {
    return std::round(bench.run(bench.variantNamed(name), Detail::Times).time.count() * 10) / 1e4;
}

QList<double> allreducesOf(Bytes size, double eagerLimit) {
    const Bench bench({.kind = Allreduce, .ranks = 8, .size = size, .pattern = ArrivalPattern::Balanced},
                      roundMachine(eagerLimit));
    return {microsecondsOf(bench, "recursive-doubling"), microsecondsOf(bench, "ring"),
            microsecondsOf(bench, "rabenseifner")};
}

Edits editsOf(Assignments settings) {
    Edits edits;
    for (const std::string_view setting : settings)
        edits.algorithms.push_back(parseAlgorithmEdit(setting));
    return edits;
}

Study studyOf(const WorkloadBuilder& builder) {
    return {builder.build(), {.base = roundChanges()}, Detail::Timeline};
}

/// Rank 7 is 5 ms late for each of three reductions of 1 MB, with barriers between.
WorkloadBuilder lateReductions() {
    WorkloadBuilder builder(8);
    for (int step = 0; step < 3; ++step) {
        builder.compute(7, 5e6);
        builder.collective(Reduce, 1'000'000);
        builder.collective(Barrier, 0);
    }
    return builder;
}

} // namespace

class BenchTest : public QObject {
    Q_OBJECT

private slots:
    void allreducesTakeTheTimesWorkedOutByHand() {
        QCOMPARE(allreducesOf(64, 1e9), QList({6.0189, 28.0098, 12.0106}));
        QCOMPARE(allreducesOf(1 << 20, 1e9), QList({320.5725, 211.4994, 195.5002}));
        QCOMPARE(allreducesOf(1 << 20, 16'384), QList({326.5725, 239.4994, 207.5002}));
    }

    void roundsAndMessagesAreCounted() {
        const Bench bench({.ranks = 16, .segments = 16, .pattern = ArrivalPattern::Balanced}, roundMachine());
        const auto countsOf = [&](std::string_view name) {
            const AlgorithmTiming timing = bench.run(bench.variantNamed(name), Detail::Times);
            return QList<std::size_t>{timing.rounds, timing.messages};
        };
        QCOMPARE(countsOf("binomial"), (QList<std::size_t>{4, 15}));
        QCOMPARE(countsOf("pipeline"), (QList<std::size_t>{30, 240}));
        QCOMPARE(countsOf("butterfly"), (QList<std::size_t>{8, 79}));
        QCOMPARE(countsOf("clairvoyant").front(), 19U);
    }

    void aScheduleWrittenAsGoalTakesTheSameTime() {
        for (const CollectiveKind kind : kCollectiveKinds) {
            const Bench bench({.kind = kind,
                               .ranks = 6,
                               .size = 60'000,
                               .root = 2,
                               .segments = 3,
                               .pattern = ArrivalPattern::Ramp,
                               .spread = Duration(50'000)},
                              roundMachine(16'384));
            for (const AlgorithmVariant& variant : bench.variants()) {
                std::ostringstream text;
                writeGoal(text, bench, variant);
                const Duration time = bench.run(variant, Detail::Times).time;
                QVERIFY2(std::abs(runOf(scheduleOf(text.str()), roundMachine(16'384)).time / time - 1) < 1e-9,
                         (std::string(nameOf(kind)) + " " + variant.name).c_str());
            }
        }
    }

    void theMapAgreesWithTheRace() {
        BenchSetup setup{.kind = Allreduce, .ranks = 8};
        const WinnerMap map = mapWinners(setup, roundMachine());
        QCOMPARE(map.at(0, 0).winner, "recursive-doubling");
        setup = setup.withSpread(map.spreads[5]);
        setup.size = map.sizes[8];
        const Bench bench(setup, roundMachine());
        QVERIFY(map.at(5, 8).time < 1.006 * bench.race(bench.variants(), Detail::Times).front().time);
        QCOMPARE(bench.run(bench.variantNamed(map.at(5, 8).winner), Detail::Times).time, map.at(5, 8).time);
    }

    void whatCannotRunIsNamedWithTheChoices() {
        const auto refusalOf = [](const BenchSetup& setup, std::string_view name) {
            return errorOf<UsageError>([&] { Bench(setup, {}).variantNamed(name); });
        };
        QVERIFY(refusalOf({}, "binomal").contains("Did you mean binomial? The choices are linear, chain"));
        QVERIFY(refusalOf({.kind = Allgather, .ranks = 6}, "recursive-doubling")
                    .contains("power of two of ranks, not 6. The choices"));
        QVERIFY(refusalOf({.commutes = false}, "clairvoyant")
                    .endsWith("The choices for that call are linear, in-order-binary."));
        QVERIFY(refusalOf({}, "butterfly:4").contains("sends no segments"));
        QVERIFY(refusalOf({.pattern = ArrivalPattern::Given, .given = {{}, {}}}, "linear")
                    .contains("2 arrival times for 16 ranks"));
        QCOMPARE(Bench({.commutes = false}, {}).variants().size(), 3U);
    }

    void arrivalsAreReadAsTheyAreTypedOrSaved() {
        const std::vector<Duration> expected{Duration(0), Duration(1500), Duration(2e6)};
        for (const char* text :
             {"0,1.5us,2ms", "0; 1.5 µs; 2 ms", "\xEF\xBB\xBF# ranks\r\n0\r\n\r\n\"1.5us\"\r\n2ms # last\r\n"})
            QCOMPARE(parseArrivals(text, "late.txt"), expected);
        QVERIFY(errorOf<UsageError>([] { parseArrivals("0\n\n5\n", "late.txt"); }).startsWith("late.txt:3:"));
    }

    void anEditReadsBackAsItIsWritten() {
        for (const char* text :
             {"collective.all=open-mpi", "collective.reduce-scatter@block@comm2@16ranks@1000B..1MiB=ring",
              "collective.reduce@8KiB..=clairvoyant:16:previous:20us", "collective.bcast@4KiB=binomial:32KiB",
              "collective.allreduce@..12B=two-level:4ranks"})
            QCOMPARE(textOf(parseAlgorithmEdit(text)), text);
        QVERIFY(isAlgorithmSetting("collective.alreduce=ring") && !isAlgorithmSetting("collective.combin=1ns"));
    }

    void anEditChangesOnlyTheCallsThatItSelects() {
        WorkloadBuilder builder(8);
        builder.collective(Allreduce, 64);
        builder.collective(Allreduce, 1 << 20);
        builder.workload().collectives[1].communicator = 3;
        const Study study = studyOf(builder);
        const auto timeWith = [&](Assignments settings) {
            return std::round(timeOf(study, {}, editsOf(settings)) * 10) / 1e4;
        };
        QCOMPARE(timeWith({}), 6.0189 + 207.5002);
        QCOMPARE(timeWith({"collective.allreduce=ring"}), 28.0098 + 239.4994);
        QCOMPARE(timeWith({"collective.allreduce@comm3=ring"}), 6.0189 + 239.4994);
        QCOMPARE(timeWith({"collective.allreduce@..1KiB=ring"}), 28.0098 + 207.5002);
        QCOMPARE(timeWith({"collective.allreduce=ring", "collective.allreduce@64B=auto"}), 6.0189 + 239.4994);
        QVERIFY(cautionsFor(study, {.edits = editsOf({"collective.bcast=linear"})})
                    .front()
                    .ends_with("The run has no such call."));
    }

    void twoLevelsFollowTheWhatIfsNodes() {
        WorkloadBuilder builder(8);
        builder.collective(Allreduce, 1 << 20);
        const Study study(builder.build(), {.base = changesOf({"node.ranks=2"})}, Detail::Summary);
        const auto timeWith = [&](std::string_view ranks, std::string_view algorithm) {
            return study.predict({.machine = changesOf({ranks}), .edits = editsOf({algorithm})}, {}).predicted.time;
        };
        const Duration time = timeWith("node.ranks=4", "collective.allreduce=two-level");
        QCOMPARE(time, timeWith("node.ranks=4", "collective.allreduce=two-level:4ranks"));
        QVERIFY(time != timeWith("node.ranks=4", "collective.allreduce=two-level:2ranks"));
        QCOMPARE(timeWith("node.ranks=1", "collective.allreduce=two-level"),
                 timeWith("node.ranks=1", "collective.allreduce=auto"));
    }

    void twoLevelsNeedNoBaselineThatSuitsThem() {
        WorkloadBuilder builder(8);
        builder.collective(Allreduce, 1 << 20);
        const Study study = studyOf(builder);
        const Scenario dense{.machine = changesOf({"node.ranks=4"}),
                             .edits = editsOf({"collective.allreduce=two-level"})};
        const Run run = study.predict(dense, {Detail::Timeline}).predicted;
        QCOMPARE(
            run.time,
            study.predict({.machine = dense.machine, .edits = editsOf({"collective.allreduce=two-level:4ranks"})}, {})
                .predicted.time);
        QCOMPARE(groupCollectives(study, dense, *run.timeline).front().algorithm, "two-level");
        QVERIFY(cautionsFor(study, {.edits = dense.edits}).front().find("needs several nodes") != std::string::npos);
    }

    void anAlgorithmThatNoPlacementSuitsIsRefused() {
        const auto refusalOf = [](Rank ranks, bool needsOrder, std::string_view setting) {
            WorkloadBuilder builder(ranks);
            builder.collective(Allreduce, 1 << 20);
            builder.workload().mpi.needsOrder = needsOrder;
            return errorOf<UsageError>([&] { studyOf(builder).planFor(editsOf({setting})); });
        };
        QVERIFY(refusalOf(8, true, "collective.allreduce=double-tree").contains("does not commute"));
        QVERIFY(refusalOf(2, false, "collective.allreduce=two-level").contains("needs several nodes"));
        QVERIFY(refusalOf(8, false, "collective.allreduce=two-level:8ranks").contains("needs several nodes"));
    }

    void aShortVectorIsPointedOutWhereTheLibraryIsUnknown() {
        const auto isPointedOut = [](CollectiveKind kind, Bytes size, std::string_view library, std::string_view edit) {
            WorkloadBuilder builder(6);
            builder.collective(kind, size);
            return std::ranges::any_of(
                cautionsFor(studyOf(builder), {.machine = changesOf({library}), .edits = editsOf({edit})}),
                [](const std::string& text) { return text.find("fewer elements") != std::string::npos; });
        };
        // Five doubles for six ranks. Halving needs only four.
        QVERIFY(isPointedOut(Allreduce, 40, "collective.library=generic", "collective.allreduce=ring"));
        QVERIFY(isPointedOut(Bcast, 40, "collective.library=generic", "collective.bcast=scatter-ring"));
        QVERIFY(!isPointedOut(Allreduce, 48, "collective.library=generic", "collective.allreduce=ring"));
        QVERIFY(!isPointedOut(Allreduce, 40, "collective.library=generic", "collective.allreduce=rabenseifner"));
        QVERIFY(!isPointedOut(Bcast, 40, "collective.library=mpich", "collective.bcast=scatter-ring"));
    }

    void theListNamesWhatTheWhatIfsLibraryRuns_data() {
        QTest::addColumn<QString>("library");
        QTest::addColumn<QString>("forced");
        QTest::addColumn<int>("size");
        QTest::addColumn<QString>("runs");
        // From the sources of Open MPI 4.1 and MPICH 4.0. Eight ranks need 64 bytes to have a double each.
        QTest::newRow("its own choice") << "open-mpi"
                                        << "auto" << 8192 << "rabenseifner";
        QTest::newRow("short ring") << "open-mpi"
                                    << "ring" << 56 << "recursive-doubling";
        QTest::newRow("ring") << "open-mpi"
                              << "ring" << 64 << "ring";
        QTest::newRow("short halving") << "open-mpi"
                                       << "rabenseifner" << 56 << "linear";
        QTest::newRow("short halving in MPICH") << "mpich"
                                                << "rabenseifner" << 56 << "recursive-doubling";
        QTest::newRow("halving in MPICH") << "mpich"
                                          << "rabenseifner" << 64 << "rabenseifner";
        QTest::newRow("no library") << "generic"
                                    << "ring" << 56 << "ring";
    }
    void theListNamesWhatTheWhatIfsLibraryRuns() {
        QFETCH(const QString, library);
        QFETCH(const QString, forced);
        QFETCH(const int, size);
        QFETCH(const QString, runs);
        WorkloadBuilder builder(8);
        builder.collective(Allreduce, size);
        const Study study = studyOf(builder);
        const Scenario scenario{.machine = changesOf({"collective.library=" + library.toStdString()}),
                                .edits = editsOf({"collective.allreduce=" + forced.toStdString()})};
        const Run run = study.predict(scenario, {Detail::Timeline}).predicted;
        QCOMPARE(groupCollectives(study, scenario, *run.timeline).front().algorithm, runs.toStdString());
        const Edits plain = editsOf({"collective.allreduce=" + runs.toStdString()});
        QCOMPARE(run.time, study.predict({.edits = plain}, {}).predicted.time);
    }

    void aBenchRunsTheAlgorithmItself() {
        const BenchSetup setup{.kind = Allreduce, .ranks = 8, .size = 56, .pattern = ArrivalPattern::Balanced};
        const Bench withLibrary(setup, changesOf({"collective.library=open-mpi"}).applyTo(roundMachine()));
        QCOMPARE(microsecondsOf(withLibrary, "ring"), microsecondsOf(Bench(setup, roundMachine()), "ring"));
    }

    void aReductionThatDoesNotCommuteIsNeverReordered() {
        WorkloadBuilder builder = lateReductions();
        builder.workload().mpi.needsOrder = true;
        const Study study = studyOf(builder);
        for (const char* setting : {"collective.reduce=pipeline", "collective.reduce=two-level"})
            QVERIFY(errorOf<UsageError>([&] { study.planFor(editsOf({setting})); }).contains("does not commute"));
        QCOMPARE(AlgorithmChooser(study.workload(), {}, {}).choose(study.workload().collectives[0]).describe(),
                 "in-order-binary");
    }

    void clairvoyantGainsByWhatItForesees() {
        const Study study = studyOf(lateReductions());
        const auto timeWith = [&](std::string_view setting) { return timeOf(study, {}, editsOf({setting})); };
        const double exact = timeWith("collective.reduce=clairvoyant:8");
        const double blind = timeWith("collective.reduce=clairvoyant:8:blind");
        QVERIFY(exact < blind);
        // The first of the three has no call before it.
        QVERIFY(std::abs(timeWith("collective.reduce=clairvoyant:8:previous") - (2 * exact + blind) / 3) <
                0.1 * (blind - exact));
        QVERIFY(timeWith("collective.reduce=clairvoyant:8:20ms") > exact);
    }

    void collectivesAreRankedAndSplitIntoWaitingAndTransfer() {
        const Study study = studyOf(lateReductions());
        const std::vector<CollectiveGroup> groups = groupCollectives(study, {}, *study.baselineRun().timeline);
        QCOMPARE(groups.size(), 2U);
        QCOMPARE(describeCalls(groups[0].selection), "reduce of 977 KiB on 8 ranks in communicator 0");
        QCOMPARE(groups[0].calls, 3U);
        const TimeSplit& split = study.baselineRun().split;
        QCOMPARE((groups[0].predicted.waiting + groups[1].predicted.waiting).count(),
                 split[Activity::CollectiveWaiting].count());
        QCOMPARE((groups[0].predicted.transfer + groups[1].predicted.transfer).count(),
                 split[Activity::Collective].count());
        // Seven of eight ranks wait 5 ms, three times.
        QVERIFY(std::abs(groups[0].predicted.waiting / Duration(7 / 8.0 * 15e6) - 1) < 0.02);
        QCOMPARE(benchOfCall(study, 0).given.back(), Duration(5e6));
        QCOMPARE(benchOfCall(study, 2).previous, benchOfCall(study, 0).given);
    }
};

QTEST_GUILESS_MAIN(BenchTest)

} // namespace bench_test

#include "bench_test.moc"
