#include "engine/machine/network/host_lines.h"
#include "engine/machine/network/name_list.h"
#include "engine/support/error.h"
#include "engine/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace headroom {
namespace {

using namespace hosts;

constexpr std::uint32_t kMostRanks = 4'194'304;
constexpr std::uint32_t kNoHost = std::numeric_limits<std::uint32_t>::max();

class HostReader {
public:
    void read(const std::string& line) {
        const std::vector<std::string> words = wordsOf(line, " \t,;");
        if (lowerCase(words.front()) == "rank" && line.find('=') != std::string::npos) {
            readRank(wordsOf(line, " \t="));
            return;
        }
        std::uint32_t slots = 1;
        for (const std::string& word : words)
            if (lowerCase(word).starts_with("slots="))
                slots = countIn(word.substr(word.find('=') + 1));
        // A table of ranks and hosts would otherwise be read as twice as many hosts.
        if (words.size() == 2 && wholeNumber(words[0]) && words[1].find('=') == std::string::npos)
            throw UsageError(fmt::format(R"("{}" may be a rank and its host, or two hosts. Write "rank {}={}", or one )"
                                         "host to a line.",
                                         excerpt(line), words[0], excerpt(words[1])));
        for (const std::string& word : words) {
            const std::size_t mark = word.find_first_of("*:");
            const std::uint32_t count = mark == std::string::npos ? slots : countIn(word.substr(mark + 1));
            if (word.find('=') == std::string::npos)
                for (const std::string& host : expand(word.substr(0, mark)))
                    place(hostOfRank.size(), count, host);
        }
    }

    NameList names;
    std::vector<std::uint32_t> hostOfRank;

private:
    static std::uint32_t countIn(const std::string& text) {
        const auto count = wholeNumber(text);
        if (count.value_or(0) == 0)
            throw UsageError(fmt::format("\"{}\" is not a number of ranks.", excerpt(text)));
        return *count;
    }

    void readRank(const std::vector<std::string>& words) {
        const auto rank = words.size() < 3 ? std::nullopt : wholeNumber(words[1]);
        if (!rank)
            throw UsageError(R"(Write a rank as in "rank 3=node17".)");
        if (*rank < hostOfRank.size() && hostOfRank[*rank] != kNoHost)
            throw UsageError(fmt::format("Rank {} is placed a second time.", *rank));
        place(*rank, 1, words[2]);
    }

    void place(std::size_t first, std::size_t count, const std::string& host) {
        if (first + count > kMostRanks)
            throw UsageError(fmt::format("The file places over {} ranks, which is the limit.", kMostRanks));
        hostOfRank.resize(std::max(hostOfRank.size(), first + count), kNoHost);
        std::fill_n(&hostOfRank[first], count, names.add(host));
    }
};

} // namespace

std::shared_ptr<const HostList> parseHostList(KeptText source) {
    HostReader reader;
    for (const Line& line : linesOf(source))
        atLine(source, line.number, [&] { reader.read(line.text); });
    const auto gap = std::ranges::find(reader.hostOfRank, kNoHost);
    if (reader.hostOfRank.empty() || gap != reader.hostOfRank.end())
        throw InputError(
            fmt::format("{}: has no host for rank {}. Write one host to a line, in the order of the ranks.",
                        source.name, gap - reader.hostOfRank.begin()));
    return std::make_shared<const HostList>(
        HostList{std::move(source), std::move(reader.names).take(), std::move(reader.hostOfRank)});
}

} // namespace headroom
