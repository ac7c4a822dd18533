#include "engine/machine/presets.h"
#include "engine/support/error.h"
#include "tests/support/errors.h"
#include "tests/support/paths.h"
#include "tests/support/scratch.h"

#include <QRegularExpression>
#include <QTest>

namespace presets_test {

using namespace headroom;
using namespace headroom::test;
using enum ParameterId;

class PresetsTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    Preset load(const QByteArray& text) {
        return loadPreset(scratch_.write("cluster.toml", text.toStdString()).string());
    }

private slots:
    void everyFileIsBuiltInWithItsTitleAndSource() {
        std::size_t files = 0;
        for (const auto& file : std::filesystem::directory_iterator(sourcePath("resources/presets"))) {
            const Preset builtIn = loadPreset(file.path().stem().string());
            QVERIFY(builtIn.changes.settings == loadPreset(file.path().string()).changes.settings);
            QVERIFY(builtIn.title != builtIn.name && !builtIn.source.empty() && builtIn.changes.preset == builtIn.name);
            ++files;
        }
        QCOMPARE(presets().size(), files);
    }

    void rangesGiveEachSizeItsValueAndAPresetRemovesThem() {
        const Machine machine = load("network.overhead = '1 us'\nnetwork.tail = 0\nnetwork.bandwidth = '1 GB/s'\n"
                                     "[[network.ranges]]\nfrom = '4 KiB'\noverhead = '3 us'\ntail = '2 us'\n"
                                     "[[network.ranges]]\nfrom = '1 MB'\nbandwidth = '8 GB/s'\n")
                                    .changes.applyTo({});
        QCOMPARE((QList{machine[NetworkOverhead], machine[NetworkTail], machine[NetworkBandwidth]}),
                 (QList<double>{1000, 2000, 8}));
        QCOMPARE((QList{machine.at(NetworkOverhead, 4095), machine.at(NetworkOverhead, 4096),
                        machine.at(NetworkOverhead, 2'000'000), machine.at(NetworkTail, 8),
                        machine.at(NetworkBandwidth, 4096)}),
                 (QList<double>{1000, 3000, 3000, 0, 1}));
        QCOMPARE(loadPreset("infiniband-hdr").changes.applyTo(machine).rangeStarts(), std::vector<Bytes>{0});
    }

    void sizesThatTurnEagerFollowTheLastEagerRange() {
        Machine machine = Machine().with(NetworkEagerLimit, 4040).with(NetworkOverhead, 100);
        machine.setRanges(NetworkOverhead, {{512, 2}, {4041, 10}, {16'384, 20}, {65'536, 30}});
        const auto overheadsUnder = [&](const char* limit, const QList<Bytes>& sizes) {
            const Machine whatIf = MachineChanges{.settings = {parseSetting(limit)}}.applyTo(machine);
            QList<double> overheads;
            for (const Bytes size : sizes)
                overheads << whatIf.at(NetworkOverhead, size);
            return overheads;
        };
        QCOMPARE(overheadsUnder("network.eager_limit=32KiB", {32'768, 32'769, 65'536}),
                 (QList<double>{200, 2000, 3000}));
        // 16 times the measured limit is 64,640.
        QCOMPARE(overheadsUnder("network.eager_limit=1GiB", {64'640, 64'641}), (QList<double>{200, 2000}));
        QCOMPARE(overheadsUnder("network.eager_limit=256B", {512, 4041}), (QList<double>{200, 1000}));
    }

    void aFaultyRangeIsNamedWithItsLine() {
        const auto fault = [&](const char* text) { return errorOf<InputError>([&] { load(text); }); };
        QVERIFY(fault("[[network.ranges]]\nlatency = '1 us'").contains(":1: A range needs the size"));
        QVERIFY(fault("[[network.ranges]]\nfrom = '1 kB'\nlatency = '1 us'")
                    .contains(":3: network.latency has no value for the smallest"));
        QVERIFY(fault("[[network.ranges]]\nfrom = '1 kB'\neager_limit = '1 kB'")
                    .contains(":3: network.eager_limit in a range"));
        QVERIFY(
            fault("[network.ranges]\nfrom = '1 kB'").contains(":1: Start each range with a line [[network.ranges]]"));
    }

    void aPresetLeavesNoNetworkCostOfTheBaselineAndTouchesNothingElse() {
        for (const Preset& preset : presets()) {
            for (const Parameter& parameter : parameters()) {
                const std::optional<Amount> amount = preset.changes.find(parameter.id);
                const bool isNetworkCost = (parameter.group == Subsystem::Network &&
                                            parameter.effect != Effect::Structure && parameter.id != NetworkDelay) ||
                                           parameter.id == NetworkHandshake || parameter.id == NetworkSendBuffer;
                const bool isOfSystem = preset.changes.find(NetworkTopology) &&
                                        (parameter.group == Subsystem::Topology || parameter.group == Subsystem::Node ||
                                         parameter.id == CollectiveLibrary);
                QVERIFY2((isOfSystem || amount.has_value() == isNetworkCost) && !(amount && amount->relative),
                         preset.name.c_str());
            }
        }
    }

    void aPresetAddsUpToItsEndToEndLatencyAndStaysBelowItsLinkRate() {
        for (const Preset& preset : presets()) {
            // A whole system is a shape, and no measured link.
            if (preset.changes.find(NetworkTopology))
                continue;
            const auto text =
                QString::fromStdString(contentOf(sourcePath("resources/presets/" + preset.name + ".toml")));
            const auto figure = [&](const char* pattern) {
                return QRegularExpression(pattern).match(text).captured(1).toDouble();
            };
            const Machine machine = preset.changes.applyTo({});
            QCOMPARE(2 * machine[NetworkOverhead] + machine[NetworkLatency], 1000 * figure(R"((\S+) us end to end)"));
            const double share = 8 * machine[NetworkBandwidth] / figure(R"(title = .*?(\d+) Gb/s)");
            QVERIFY2(share > 0.7 && share < 1, preset.name.c_str());
        }
    }

    void aFamilyIsOfferedFromSlowToFast() {
        QStringList generations;
        for (const Preset& preset : presets())
            if (preset.name.starts_with("infiniband-"))
                generations << QString::fromStdString(preset.name).right(3);
        QCOMPARE(generations, QStringList({"qdr", "fdr", "edr", "hdr", "ndr", "xdr"}));
    }

    void aNameIsFoundInAnyCaseAndAMisspeltOneGetsTheNearest() {
        QVERIFY(loadPreset("InfiniBand-HDR").name == "infiniband-hdr");
        QVERIFY(errorOf<UsageError>([] { loadPreset("slingshot11"); }).contains(R"(Did you mean "slingshot-11"?)"));
    }

    void aMissingFileOrAFolderIsAnInputError() {
        QVERIFY(errorOf<InputError>([] { loadPreset("absent.toml"); }).startsWith("absent.toml: cannot be read"));
        QVERIFY(errorOf<InputError>([] { loadPreset(sourcePath("resources").string()); }).contains("is a folder"));
    }

    void everyWayOfWritingAFileGivesTheSameMachine_data() {
        QTest::addColumn<QByteArray>("text");
        const auto add = [](const char* name, const char* text) { QTest::newRow(name) << QByteArray(text); };
        add("tables", "[network]\nlatency = \"1.5 us\"\nbandwidth = \"2x\"\n[node]\nranks = 4\n");
        add("dotted keys", "network.latency = '1.5µs'\nnode.ranks = 4.0\nnetwork.bandwidth = '200%'");
        add("quoted keys", "'network.latency' = '1500 ns'\n'Node.Ranks' = '4'\n'network.bandwidth' = '2x'\n");
        add("from Windows",
            "\xEF\xBB\xBF# Ours\r\nnode.ranks = 4\r\nnetwork = {latency = '1.5us', bandwidth = '2x'}\r\n");
    }

    void everyWayOfWritingAFileGivesTheSameMachine() {
        QFETCH(QByteArray, text);
        const Preset preset = load(text);
        QVERIFY(preset.changes.applyTo({}) ==
                Machine().with(NetworkLatency, 1500).with(NetworkBandwidth, 25).with(NodeRanks, 4));
        QVERIFY(preset.title == "cluster.toml" && preset.changes.preset == "cluster.toml");
    }

    void aBadFileIsRefusedWithItsLineAndCause_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("message");
        const auto add = [](const char* name, const QByteArray& text, const QString& message) {
            QTest::newRow(name) << text << message;
        };
        add("no unit", "[network]\n\nlatency = 5",
            R"(:3: network.latency is "5", which has no unit. Write a time such as "5 us".)");
        add("first fault first", "node.ranks = 0\ncpu.speed = -1", ":1: node.ranks cannot be 0");
        add("misspelt", "[network]\nlatancy = '1us'", R"(:2: There is no parameter "network.latancy". Did you mean)");
        add("no quotes", "\nnetwork.latency = 5 us", ":2: Error while parsing");
        add("list", "network.latency = ['1us']", ":1: network.latency must be one number, or text in quotes");
        add("twice", "network.gap = 0\n'network.gap' = 0", ":2: network.gap is set a second time");
        add("empty", "title = 'Nothing'", ": sets no parameter");
        add("huge", QByteArray(1 << 20, '#'), ": is too large");
        add("deeply nested", QByteArray("a.").repeated(8000) + "a = 1", ":1: There is no parameter");
    }

    void aBadFileIsRefusedWithItsLineAndCause() {
        QFETCH(QByteArray, text);
        QFETCH(QString, message);
        const QString error = errorOf<InputError>([&] { load(text); });
        QVERIFY2(error.contains("cluster.toml" + message), qPrintable(error));
    }
};

QTEST_GUILESS_MAIN(PresetsTest)

} // namespace presets_test

#include "presets_test.moc"
