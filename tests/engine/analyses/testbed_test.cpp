#include "engine/prediction/uncertainty.h"
#include "tests/support/paths.h"
#include "tests/support/recordings.h"

#include <QTest>

namespace testbed_test {

using namespace headroom;
using namespace headroom::test;

namespace {

Study recorded(const QString& name) {
    return studyOf(sourcePath("tests/engine/analyses/testbed") / name.toStdString());
}

} // namespace

/// Real runs on 8 hosts, which tests/benchmarks/cluster.py recorded, each predicted from another.
class TestbedTest : public QObject {
    Q_OBJECT

private slots:
    void aRunIsPredictedFromAnother_data() {
        QTest::addColumn<QString>("from");
        QTest::addColumn<QString>("to");
        QTest::addColumn<QStringList>("settings");
        const auto add = [](const QString& from, const QString& to, const QStringList& settings) {
            QTest::newRow(qPrintable(from + " to " + to)) << from << to << settings;
        };
        for (const QString program : {"halo", "sparse", "fence"}) {
            add(program + "-fast", program + "-slow", {"network.bandwidth=0.25x"});
            add(program + "-slow", program + "-fast", {"network.bandwidth=4x"});
        }
        add("transpose-fast", "transpose-paired", {"node.ranks=2"});
        add("transpose-paired", "transpose-fast", {"node.ranks=1"});
        add("transpose-fast", "transpose-tapered",
            {"network.topology=fat-tree", "network.node_ports=4", "network.taper=4"});
    }

    void aRunIsPredictedFromAnother() {
        QFETCH(QString, from);
        QFETCH(QString, to);
        QFETCH(QStringList, settings);
        Scenario scenario;
        for (const QString& setting : settings)
            scenario.machine.set(parseSetting(setting.toStdString()));
        const Study study = recorded(from);
        const Prediction prediction = study.predict(scenario, {});
        const Duration real = recorded(to).window()->length();
        const double error = prediction.predicted.time / real - 1;
        QVERIFY2(std::abs(error) < 0.1, qPrintable(QString::number(error)));
        QVERIFY(std::abs(error) < std::abs(study.window()->length() / real - 1) / 3);
        const TimeRange range = findRange(study, scenario, prediction, {}).time;
        QVERIFY(range.to / range.from < 1.5 && 0.97 * range.from < real && real < 1.03 * range.to);
    }

    void theLinksRateIsFound() {
        // 100 Mb/s, less the headers of Ethernet, IP and TCP.
        constexpr double kRate = 95.6 / 8e3;
        for (const QString name : {"halo-fast", "sparse-fast", "fence-fast", "transpose-fast", "transpose-paired"})
            QVERIFY2(std::abs(recorded(name).baseline()[ParameterId::NetworkBandwidth] / kRate - 1) < 0.07,
                     qPrintable(name));
    }

    void longCallsAloneDoNotInflateTheFixedCosts() {
        // An overhead of 2 to 4 ms would fit these calls better, and no faster link would take it away.
        for (const char* name : {"sparse-slow", "gradients-paired", "halo-tapered"}) {
            const Study study = recorded(name);
            QVERIFY2(study.baseline()[ParameterId::NetworkOverhead] < 50'000, name);
            QVERIFY2(study.setup().fitted->doubts.at("network.overhead") > 1, name);
        }
    }

    void sendsThatOnlyStartAHandshakeAreNoStalls() {
        for (const Study study = recorded("halo-fast"); const Note& note : study.report().notes)
            QVERIFY2(note.text.find("ten times") == std::string::npos, note.text.c_str());
    }

    void noRangeGoesFarBelowTheCompute() {
        const Study study = recorded("halo-fast");
        const Scenario scenario{.machine = changesOf({"network.bandwidth=400Gb/s"})};
        const Prediction prediction = study.predict(scenario, {Detail::Summary});
        QVERIFY(findRange(study, scenario, prediction, {}).time.from >
                0.98 * prediction.predicted.criticalPath[Activity::Compute]);
    }

    void aValueThatNothingFixesGetsAWideRangeAndARemedy() {
        // No message of this run stayed inside a node.
        const Study study = recorded("halo-fast");
        const Scenario scenario{.machine = changesOf({"node.ranks=8", "node.bandwidth=0.001x"})};
        const PredictionRange range = findRange(study, scenario, study.predict(scenario, {}), {});
        QVERIFY(range.time.to / range.time.from > 3);
        QVERIFY(range.explanation().find("node.bandwidth, which the trace does not fix. Measure it") !=
                std::string::npos);
    }
};

QTEST_APPLESS_MAIN(TestbedTest)

} // namespace testbed_test

#include "testbed_test.moc"
