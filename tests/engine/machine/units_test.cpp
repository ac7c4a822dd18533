#include "engine/machine/machine_file.h"
#include "engine/support/error.h"
#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/schedules.h"
#include "tests/support/scratch.h"

#include <QtTest>

namespace units_test {

using namespace headroom;
using namespace headroom::test;

class UnitsTest : public QObject {
    Q_OBJECT

private slots:
    void aSumOfSizesMayPassWhatOneSizeHolds() { QCOMPARE(formatValue(0x1p65, Unit::Size), "32.0 EiB"); }

    void aValueIsReadAsUsersTypeIt_data() {
        QTest::addColumn<double>("held");
        for (const char* text :
             {"1.5us", "1.5 µs", "1.5\u00A0us", "1.5\u03BCs", " 1500 NS ", "1.5e-6s", "0.0015ms", "1.5x", "150%",
              "+50%", "+ 50 %", "1.5usec", "1.5 µsec", "1500 nsecs", "0.0015 msec", "1.5e-6 sec", "1.5 Microseconds"})
            QTest::addRow("network.latency=%s", text) << 1500.0;
        for (const char* text :
             {"200Gb/s", "200 Gbps", "200gbit/s", "25GB/s", "25000 MB/s", "0.2Tb/s", "2×", "200G", "200 g", "0.2T",
              "200GbE", "200 Gbit", "200Gb", "200 Gbits/s", "200 Gbits/sec", "25 GBytes/sec", "+100%"})
            QTest::addRow("network.bandwidth=%s", text) << 25.0;
        for (const char* text :
             {"128KiB", "131072B", "131072 bytes", "0.125mib", "2X", "128K", "128 k", "128Ki", "0.125M"})
            QTest::addRow("network.eager_limit=%s", text) << 131'072.0;
        QTest::newRow("network.byte_overhead=250ps/B") << 0.25;
        for (const char* text : {"-20%", "\u221220%", "\u201320 %", "80%"})
            QTest::addRow("cpu.speed=%s", text) << 0.8;
        QTest::newRow("cpu.speed=+20%") << 1.2;
        QTest::newRow("network.latency=-100%") << 0.0;
        QTest::newRow("network.latency=2 minutes") << 120e9;
        QTest::newRow("network.eager_limit=64KB") << 64'000.0;
        QTest::newRow("node.bandwidth=200 Gbit") << 25.0;
        QTest::newRow("network.taper=2:1") << 2.0;
        QTest::newRow("network.taper=3 : 2") << 1.5;
        QTest::newRow(" CPU.Speed = 2") << 2.0;
        QTest::newRow("network.latency=0") << 0.0;
        QTest::newRow("network.bandwidth=inf") << std::numeric_limits<double>::infinity();
    }

    void aValueIsReadAsUsersTypeIt() {
        QFETCH(const double, held);
        const Setting setting = parseSetting(QTest::currentDataTag());
        QCOMPARE(MachineChanges{.settings = {setting}}.applyTo({})[setting.parameter], held);
    }

    void aWrongValueIsRefusedWithItsCause_data() {
        QTest::addColumn<QString>("cause");
        QTest::newRow("network.latency=5") << R"(is "5", which has no unit. Write a time such as "5 us".)";
        QTest::newRow("network.latency=5GB/s") << "wrong unit";
        QTest::newRow("network.latency=1,5us") << "comma";
        QTest::newRow("network.latency=-1us") << "negative";
        QTest::newRow("network.latency=+1us") << "the new value or what to add";
        QTest::newRow("cpu.speed=+2x") << "the new value or what to add";
        QTest::newRow("node.ranks=+2") << "the new value or what to add";
        QTest::newRow("transfer.hidden=+20%") << "the new value or what to add";
        QTest::newRow("transfer.hidden=-20%") << "negative";
        QTest::newRow("cpu.speed=-2x") << "negative";
        QTest::newRow("cpu.speed=-120%") << "more than all";
        QTest::newRow("cpu.speed=-100%") << "never end";
        QTest::newRow("cpu.speed=+-20%") << "two signs";
        QTest::newRow("node.bandwidth=300G") << "bits or bytes";
        QTest::newRow("gpu.bandwidth=900G") << "bits or bytes";
        QTest::newRow("network.taper=1:2") << R"(Write "2:1" for fewer, or "0.5" for more.)";
        QTest::newRow("network.taper=2:0") << "then uplinks";
        QTest::newRow("cpu.speed=2:1") << "wrong unit";
        QTest::newRow("network.latency=nan") << "not a number";
        QTest::newRow("network.latency=1e999s") << "out of range";
        QTest::newRow("network.latency=inf") << "The ideal is 0";
        QTest::newRow("network.bandwidth=0") << "The ideal is inf";
        QTest::newRow("network.bandwidth=5GB") << "wrong unit";
        QTest::newRow("node.ranks=2.5") << "whole number";
        QTest::newRow("node.ranks=0") << "1 to 4194304";
        QTest::newRow("network.latncy=1us") << "Did you mean network.latency?";
        QTest::newRow("bandwidth=2x") << "Did you mean network.bandwidth?";
        QTest::newRow("network.latency") << "NAME=VALUE";
    }

    void aWrongValueIsRefusedWithItsCause() {
        QFETCH(const QString, cause);
        const QString message = errorOf<UsageError>([] { parseSetting(QTest::currentDataTag()); });
        QVERIFY2(message.contains(cause), qPrintable(message));
    }

    void aMachineFileTakesTheSameValuesAndKeepsAPlainPlus() {
        using enum ParameterId;
        const Machine machine = parseMachineFile("cpu.speed = '+20%'\ngpu.speed = '+2x'\ntransfer.hidden = '+20%'\n"
                                                 "[network]\nbandwidth = '400G'\nlatency = '+2 usec'\n"
                                                 "eager_limit = '8K'\ntaper = '4:1'\n",
                                                 "offer.toml")
                                    .changes.applyTo({});
        QCOMPARE(machine[CpuSpeed], 1.2);
        QCOMPARE(machine[GpuSpeed], 2.0);
        QCOMPARE(machine[TransferHidden], 0.2);
        QCOMPARE(machine[NetworkBandwidth], 50.0);
        QCOMPARE(machine[NetworkLatency], 2000.0);
        QCOMPARE(machine[NetworkEagerLimit], 8192.0);
        QCOMPARE(machine[NetworkTaper], 4.0);
    }

    void whatIsShownReadsBackToThreeDigits() {
        std::mt19937_64 random(3);
        for (int trial = 0; trial < 2000; ++trial) {
            const Parameter& parameter = parameters()[random() % kParameterCount];
            if (!choicesOf(parameter.unit).empty())
                continue;
            const double wanted =
                test::nearTypical(parameter, std::exp2(std::uniform_real_distribution(-12.0, 12.0)(random)));
            const double value = Machine().with(
                parameter.id, plainUnit(parameter.unit) == Unit::Count ? std::ceil(wanted) : wanted)[parameter.id];
            const std::string shown = formatValue(value, parameter.unit);
            QVERIFY2(std::abs(parseAmount(shown, parameter.unit, "").value - value) <= 0.0051 * value, shown.c_str());
        }
    }

    void numbersKeepThreeDigitsWhereTheyRoundUp() {
        QCOMPARE(formatNumber(9.996), "10.0");
        QCOMPARE(formatNumber(0.035), "0.0350");
        QCOMPARE(formatDuration(Duration(999.7e3)), "1.00 ms");
        QCOMPARE(formatBytes(1'572'864), "1.50 MiB");
    }
};

QTEST_APPLESS_MAIN(UnitsTest)

} // namespace units_test

#include "units_test.moc"
