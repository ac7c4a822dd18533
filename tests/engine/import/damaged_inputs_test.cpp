#include "engine/import/traces/otf2/framing.h"
#include "tests/support/scratch.h"
#include "tests/support/specimens.h"

#include <QTest>
#include <fmt/format.h>

#include <random>

namespace damaged_inputs_test {

using namespace headroom::test;

namespace {

constexpr int kRounds = 150;

} // namespace

/// Every kind of input, cut and corrupted. SpecimenCopy throws on any outcome but a sound answer or a refusal.
class DamagedInputsTest : public QObject {
    Q_OBJECT

    static SpecimenCopy copyOf(std::string_view kind, const Scratch& scratch) {
        return {*std::ranges::find(specimens(), kind, &Specimen::kind), scratch / ""};
    }

private slots:
    void anOsuHeadingWithoutItsTitleIsPassedOver() {
        const Scratch scratch;
        const SpecimenCopy copy = copyOf("network-benchmarks", scratch);
        QCOMPARE(QString::fromStdString(copy.refusalOf(copy.soundContent() + "# OSU Test v7.0\n8 1.0\n")), "");
    }

    void aTriadThatIsQuickerOnLargerArraysIsRefused() {
        const Scratch scratch;
        const auto run = [](std::string_view size, std::string_view rate, std::string_view time) {
            return fmt::format(
                "BabelStream\nImplementation: CUDA\nArray size: {0} MB (=0.1 GB)\nUsing CUDA device Example GPU\n"
                "Function MBytes/sec Min (sec) Max Average\nTriad {1} {2} {2} {2}\n",
                size, rate, time);
        };
        const std::string log = run("50.0", "500000.000", "0.00030") + run("100.0", "3000000.000", "0.00010");
        QVERIFY(QString::fromStdString(copyOf("device-benchmarks", scratch).refusalOf(log))
                    .contains("takes no longer for larger arrays"));
    }

    void aRateThatIsAllButInfiniteIsAnswered() {
        const Scratch scratch;
        const std::string settings = "network.bandwidth=1e308Gb/s\nnetwork.latency=0.4x\n"
                                     "network.eager_limit=4294967295KiB\nnetwork.topology=dragonfly\nnode.ranks=5\n";
        QCOMPARE(QString::fromStdString(copyOf("settings", scratch).refusalOf(settings)), "");
    }

    void aLoopThatTouchesAllButNothingIsAnswered() {
        const Scratch scratch;
        const std::string table = "name,idiom,host_s,calls,bytes,bytes_in,bytes_out,fp64,reads,writes\n"
                                  "a,stencil,0.4,100,1e7,8e6,8e6,5e6,heat=8e6 change=1e19,change\n"
                                  "b,stream,0.3,100,3e7,1e-317,8e6,4e6,change heat,heat\n";
        QCOMPARE(QString::fromStdString(copyOf("loops", scratch).refusalOf(table)), "");
    }

    void aPatternWithoutANameIsRefused() {
        const Scratch scratch;
        QVERIFY(copyOf("pattern", scratch).refusalOf("").starts_with("There is no pattern"));
    }

    void anAnchorWithMorePropertiesThanBytesIsRefused() {
        const Scratch scratch;
        const SpecimenCopy copy = copyOf("otf2-anchor", scratch);
        constexpr std::string_view kLastText("Synthetic.\0", 11);
        std::string anchor = copy.soundContent();
        // 2^30 properties. Only Headroom's own check, which comes before libotf2 takes memory, has these words.
        anchor.at(anchor.find(kLastText) + kLastText.size() + 3) = '\x40';
        QVERIFY(copy.refusalOf(anchor).ends_with("traces.otf2 is damaged: it is too short for what it announces."));
    }

    /// libotf2 leaves an anchor open if it gives up on it, which `refusalOf` would throw for.
    void noDamageToAnAnchorLeavesItOpen() {
        const Scratch scratch;
        const SpecimenCopy copy = copyOf("otf2-anchor", scratch);
        const std::string& sound = copy.soundContent();
        const std::size_t endMark = sound.size() - 3;
        for (std::size_t size = 0; size <= endMark; ++size)
            QVERIFY(!copy.refusalOf(sound.substr(0, size)).empty());
        const auto refusalWith = [&](std::size_t place, char byte) {
            return QString::fromStdString(copy.refusalOf(std::string(sound).replace(place, 1, 1, byte)));
        };
        for (const std::size_t place : {0, 1, 2, 7})
            QVERIFY(refusalWith(place, 0).contains("does not begin as an anchor file does"));
        QVERIFY(refusalWith(28, 2).contains("SIONlib"));
        QVERIFY(refusalWith(28, 3).contains("a way of storing events"));
        QVERIFY(refusalWith(29, 0).contains("a way of storing events"));
        QVERIFY(refusalWith(endMark, 0).contains("no end mark"));
    }

    void aRankWhoseClockIsYearsAwayIsRead() {
        const Scratch scratch;
        const SpecimenCopy copy = copyOf("kineto", scratch);
        std::string trace = copy.soundContent();
        trace.replace(trace.find("1700000000000000000"), 2, "1");
        QCOMPARE(QString::fromStdString(copy.refusalOf(trace)), "");
    }

    void aListLongerThanItsRecordIsRefused_data() {
        QTest::addColumn<QByteArray>("kind");
        QTest::addColumn<QByteArray>("record");
        // The type, the length, the fields before the count, and a count of 2^28.
        QTest::newRow("group") << QByteArray("otf2-definitions")
                               << QByteArray::fromHex("12 0a 0163 0163 00 04 00000010");
        QTest::newRow("local group") << QByteArray("otf2-local-definitions")
                                     << QByteArray::fromHex("12 08 00 ff 00 04 00000010");
        QTest::newRow("mapping") << QByteArray("otf2-local-definitions")
                                 << QByteArray::fromHex("05 07 00 04 00000010 00");
        QTest::newRow("attributes") << QByteArray("otf2-events") << QByteArray::fromHex("06 05 04 00000010");
        QTest::newRow("arguments") << QByteArray("otf2-events") << QByteArray::fromHex("53 06 00 04 00000010");
    }
    void aListLongerThanItsRecordIsRefused() {
        QFETCH(const QByteArray, kind);
        QFETCH(const QByteArray, record);
        constexpr std::size_t kHeader = 18;
        const Scratch scratch;
        std::string content = copyOf(kind.toStdString(), scratch).soundContent();
        content.insert(kHeader, record.toStdString());
        const auto framed = kind == "otf2-events"        ? headroom::otf2::FileContent::Events
                            : kind == "otf2-definitions" ? headroom::otf2::FileContent::Definitions
                                                         : headroom::otf2::FileContent::LocalDefinitions;
        QCOMPARE(headroom::otf2::checkFraming(scratch.write("file", content), 1 << 20, framed).damagedAt,
                 std::optional(kHeader));
    }

    void damageToAProjectGetsPastItsChecksum() {
        const Scratch scratch;
        const SpecimenCopy copy = copyOf("project", scratch);
        const std::string half = copy.soundContent().substr(0, copy.soundContent().size() / 2);
        QVERIFY(QString::fromStdString(copy.refusalOf(half)).contains("its content cannot be read to the end"));
    }

    void damageGivesASoundAnswerOrARefusal_data() {
        QTest::addColumn<std::size_t>("index");
        for (std::size_t index = 0; index < specimens().size(); ++index)
            QTest::newRow(std::string(specimens()[index].kind).c_str()) << index;
    }
    void damageGivesASoundAnswerOrARefusal() {
        QFETCH(std::size_t, index);
        const Scratch scratch;
        const SpecimenCopy copy(specimens()[index], scratch / "");
        QCOMPARE(QString::fromStdString(copy.refusalOf(copy.soundContent())), "");

        const int rounds = std::max(kRounds, qEnvironmentVariableIntValue("HEADROOM_ROUNDS"));
        for (int round = 0; round < rounds; ++round) {
            std::mt19937 random(round);
            const std::string content = damaged(copy.soundContent(), random);
            try {
                copy.refusalOf(content);
            } catch (const std::exception& fault) {
                const auto first = std::ranges::mismatch(content, copy.soundContent()).in1 - content.begin();
                QFAIL(qPrintable(QString("Round %1, near \"%2\": %3")
                                     .arg(round)
                                     .arg(content.substr(std::max<long>(first - 40, 0), 80).c_str(), fault.what())));
            }
        }
    }
};

QTEST_APPLESS_MAIN(DamagedInputsTest)

} // namespace damaged_inputs_test

#include "damaged_inputs_test.moc"
