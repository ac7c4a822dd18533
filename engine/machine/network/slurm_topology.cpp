#include "engine/machine/network/host_lines.h"
#include "engine/machine/network/name_list.h"
#include "engine/support/error.h"
#include "engine/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace headroom::hosts {
namespace {

constexpr std::array<std::string_view, 6> kKeys{"SwitchName", "Nodes",     "Switches",
                                                "LinkSpeed",  "BlockName", "BlockSizes"};

bool startsEntry(const Line& line) {
    return startsWithAny(lowerCase(line.text), {"switchname", "blockname", "blocksizes"});
}

class SlurmReader {
public:
    explicit SlurmReader(const KeptText& source) : source_(source) {}

    Wiring read(const std::vector<Line>& lines) && {
        for (const Line& line : lines)
            atLine(source_, line.number, [&] { readLine(line); });
        if (!blocks_.empty())
            joinBlocks();
        for (std::uint32_t parent = 0; parent < entries_.size(); ++parent)
            atLine(source_, entries_[parent].line, [&] { linkChildren(parent); });
        sizeTrunks();
        wiring_.nodes = std::move(nodes_).take();
        wiring_.switches = std::move(switches_).take();
        return std::move(wiring_);
    }

private:
    struct Entry {
        std::size_t line = 0;
        std::string children;
        /// Index the trunks.
        std::vector<std::size_t> uplinks;
        std::size_t unsizedChildren = 0;
        double below = 0;
    };

    void readLine(const Line& line) {
        const std::vector<std::string> words = wordsOf(line.text, " \t=");
        if (!startsEntry(line) || words.size() % 2 != 0)
            throw UsageError(
                fmt::format(R"("{}" is not a line such as "SwitchName=s1 Nodes=n[01-16]".)", excerpt(line.text)));
        for (std::size_t index = 0; index < words.size(); index += 2)
            readPair(words[index], words[index + 1], line.number);
    }

    void readPair(const std::string& word, const std::string& value, std::size_t line) {
        const std::string key = lowerCase(word);
        if (key == "switchname" || key == "blockname") {
            if (key == "blockname")
                blocks_.push_back(value);
            addSwitch(value, line);
        } else if (key == "nodes" && !entries_.empty()) {
            for (const std::string& name : expand(value)) {
                const std::uint32_t node = nodes_.add(name);
                wiring_.ends.resize(nodes_.size());
                wiring_.ends[node].push_back({static_cast<std::uint32_t>(entries_.size() - 1)});
            }
        } else if (key == "switches" && !entries_.empty()) {
            entries_.back().children += value + ",";
        } else if (key != "linkspeed" && key != "blocksizes") {
            throw UsageError(
                fmt::format(R"(There is no key "{}" here. Did you mean {}?)", excerpt(word), nearestName(word, kKeys)));
        }
    }

    void addSwitch(const std::string& name, std::size_t line) {
        if (const std::uint32_t number = switches_.add(name); number < entries_.size())
            throw UsageError(fmt::format("{} is defined on line {} already.", excerpt(name), entries_[number].line));
        entries_.push_back({line});
    }

    void joinBlocks() {
        atLine(source_, 1, [&] { addSwitch("(all blocks)", 1); });
        entries_.back().children = fmt::format("{}", fmt::join(blocks_, ","));
    }

    void linkChildren(std::uint32_t parent) {
        for (const std::string& name : expand(entries_[parent].children)) {
            const auto child = switches_.find(name);
            if (!child)
                throw UsageError(
                    fmt::format(R"(No line defines the switch "{0}". Add a line SwitchName={0}, or correct the name.)",
                                excerpt(name)));
            if (wiring_.trunks.size() >= kMaxWiredNodes)
                throw UsageError(fmt::format("The file has over {} links, which is the limit.", kMaxWiredNodes));
            entries_[*child].uplinks.push_back(wiring_.trunks.size());
            ++entries_[parent].unsizedChildren;
            wiring_.trunks.push_back({*child, parent});
        }
    }

    /// From the leaves up, a switch's parents share what lies below it.
    void sizeTrunks() {
        for (const auto& ends : wiring_.ends)
            for (const Wiring::End& end : ends)
                entries_[end.atSwitch].below += 1 / static_cast<double>(ends.size());
        std::vector<Entry*> sized;
        for (Entry& entry : entries_)
            if (entry.unsizedChildren == 0)
                sized.push_back(&entry);
        for (std::size_t next = 0; next < sized.size(); ++next) {
            for (const std::size_t uplink : sized[next]->uplinks) {
                Wiring::Trunk& trunk = wiring_.trunks[uplink];
                trunk.rate = sized[next]->below / static_cast<double>(sized[next]->uplinks.size());
                entries_[trunk.upper].below += trunk.rate;
                if (--entries_[trunk.upper].unsizedChildren == 0)
                    sized.push_back(&entries_[trunk.upper]);
            }
        }
        for (const Entry& entry : entries_)
            if (entry.unsizedChildren > 0)
                throw InputError(fmt::format("{}:{}: A switch below this one lies below itself. For a network with "
                                             "cycles, write a list of links.",
                                             source_.name, entry.line));
    }

    const KeptText& source_;
    Wiring wiring_{.assumesTrunks = true};
    NameList nodes_;
    NameList switches_;
    /// By switch.
    std::vector<Entry> entries_;
    std::vector<std::string> blocks_;
};

} // namespace

bool isSlurmTopology(const std::vector<Line>& lines) {
    return std::ranges::any_of(lines, startsEntry);
}

Wiring readSlurmTopology(const KeptText& source, const std::vector<Line>& lines) {
    return SlurmReader(source).read(lines);
}

} // namespace headroom::hosts
