#include "engine/analyses/devices/devices.h"
#include "engine/analyses/predict/rank_times.h"
#include "engine/analyses/profile/profile_tables.h"
#include "engine/analyses/scale/curve.h"
#include "engine/prediction/rank_counts.h"
#include "engine/prediction/uncertainty.h"
#include "engine/workload/folded_ranks.h"
#include "tests/engine/analyses/profile/profiles.h"
#include "tests/support/paths.h"
#include "tests/support/wide_runs.h"

#include <QtTest>

namespace folded_tables_test {

using namespace headroom;
using namespace headroom::test;
using namespace std::chrono_literals;

namespace {

bool isNear(Duration folded, Duration full, double share = 0.01) {
    return abs(folded - full) <= share * full;
}

Study ddpOn(Rank ranks, Detail detail = Detail::Summary) {
    static const auto trace =
        std::make_shared<const Workload>(readWorkload(sharedPath("corpus/kineto/ddp-rank0-of-2-a100.json.gz")));
    return {trace, {.ranks = ranks}, detail};
}

} // namespace

class FoldedTablesTest : public QObject {
    Q_OBJECT

private slots:
    void copiesAreCountedAndNamed() {
        const Workload three{.ranks = 3, .unfoldedRanks = 7};
        QCOMPARE(copiesOf(three, 0), 3U);
        QCOMPARE(copiesOf(three, 2), 2U);
        QCOMPARE(nameOfCopies(three, 0), "ranks 0, 3 … 6, alike");
        QCOMPARE(nameOfCopies({.ranks = 1, .unfoldedRanks = 512}, 0), "ranks 0–511, alike");
        QCOMPARE(nameOfCopies({.ranks = 2, .rankNumbers = {0, 5}}, 1), "rank 5");
    }

    void theProfileIsThatOfAllRanks() {
        // Off a power of two, ranks leave an allreduce at different times. On few, the full run has all its tasks.
        for (const Rank ranks : {65U, 100U, 1024U, 1100U, 1500U}) {
            const auto profileWith = [ranks](Rank kept) {
                const WideProgram program{.ranks = ranks, .kept = kept, .steps = 50, .compute = 20us};
                return profileOfProgram(program.build(), Machine());
            };
            const Profile folded = profileWith(1);
            const Profile full = profileWith(ranks);
            QVERIFY(isNear(folded.calls[0].total.time, full.calls[0].total.time));
            QVERIFY(std::abs(folded.efficiency.parallel - full.efficiency.parallel) < 0.01);
            QVERIFY2(std::abs(folded.waitingShare() - full.waitingShare()) < 0.01,
                     qPrintable(QString("%1, not %2").arg(folded.waitingShare()).arg(full.waitingShare())));
            if (!full.waitsLittle())
                QCOMPARE(causeName(folded, 0), causeName(full, 0));
            const Workload& workload = folded.workload();
            QCOMPARE(describeLateness(workload, rankTimes(workload, *folded.basis->baseline)).find("only one"),
                     std::string::npos);
        }
    }

    void theDevicesAreThoseOfAllRanks() {
        SKIP_WITHOUT_SHARED_DATA();
        const Study folded = ddpOn(33, Detail::Timeline);
        QCOMPARE(folded.workload().ranks, 1U);
        const Study full(std::make_shared<const Workload>(unfoldRanks(folded.workload())),
                         {.fitted = folded.setup().fitted}, Detail::Timeline);
        const DeviceSummary ours = summariseDevices(folded, {}, *folded.baselineRun().timeline);
        const DeviceSummary theirs = summariseDevices(full, {}, *full.baselineRun().timeline);
        for (const auto list : {&DeviceSummary::kernels, &DeviceSummary::copies}) {
            QCOMPARE((ours.*list).size(), (theirs.*list).size());
            for (const DeviceRow& row : ours.*list) {
                const DeviceRow& same = *std::ranges::find(theirs.*list, row.name, &DeviceRow::name);
                QCOMPARE(row.calls, same.calls);
                QVERIFY(std::abs(row.bytes - same.bytes) <= 1e-9 * same.bytes);
                QVERIFY(isNear(row.baseline, same.baseline) && isNear(row.predicted, same.predicted));
            }
        }
    }

    void aScaledTraceTellsWhatWasNeverSeen() {
        SKIP_WITHOUT_SHARED_DATA();
        const auto reachOf = [](const Study& study) {
            const Prediction prediction = study.predict({}, {Detail::Summary});
            return findRange(study, {}, prediction).time.to / prediction.predicted.time;
        };
        const auto wide = std::make_shared<const Study>(ddpOn(256));
        QVERIFY(mentions(wide->report(), "has 1 of the run's 2 ranks"));
        QVERIFY(reachOf(*wide) > reachOf(ddpOn(4)) + 0.03);
        for (const Rank chosen : {1000U, 16'384U})
            QCOMPARE(parseRankList(usualRankList(*rankStudiesOf(wide), chosen)).back(), chosen);
    }
};

QTEST_APPLESS_MAIN(FoldedTablesTest)

} // namespace folded_tables_test

#include "folded_tables_test.moc"
