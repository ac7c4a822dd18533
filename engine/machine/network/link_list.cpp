#include "engine/machine/network/host_lines.h"
#include "engine/machine/network/name_list.h"
#include "engine/support/error.h"
#include "engine/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace headroom::hosts {
namespace {

std::vector<std::string> cellsOf(const std::string& line) {
    return wordsOf(line, line.find(';') != std::string::npos    ? ";"
                         : line.find('\t') != std::string::npos ? "\t "
                                                                : ", ");
}

/// Where a header has the two ends and the bandwidth.
struct Columns {
    std::array<std::size_t, 3> places{};
    std::size_t count = 0;
};

std::optional<Columns> columnsIn(const Line& line) {
    const std::vector<std::string> cells = cellsOf(lowerCase(line.text));
    const auto placeOf = [&](std::initializer_list<std::string_view> names) -> std::size_t {
        return std::ranges::find_first_of(cells, names) - cells.begin();
    };
    const Columns columns{
        {placeOf({"from", "source", "node"}), placeOf({"to", "target", "switch"}), placeOf({"bandwidth", "speed"})},
        cells.size()};
    return std::max(columns.places[0], columns.places[1]) < cells.size() ? std::optional(columns) : std::nullopt;
}

class LinkReader {
public:
    explicit LinkReader(const KeptText& source) : source_(source) {}

    Wiring read(const std::vector<Line>& lines) && {
        const auto header = std::ranges::find_if(lines, [](const Line& line) { return columnsIn(line).has_value(); });
        columns_ = header == lines.end() ? std::nullopt : columnsIn(*header);
        for (const Line& line : std::span(header == lines.end() ? lines.begin() : header + 1, lines.end()))
            atLine(source_, line.number, [&] { readLine(line); });
        findNodes();
        for (const Link& link : links_)
            if (!wiring_.bandwidth && !link.speed.relative && (isNode_[link.one] || isNode_[link.other]))
                wiring_.bandwidth = link.speed.value;
        for (const Link& link : links_)
            atLine(source_, link.line, [&] { add(link); });
        return std::move(wiring_);
    }

private:
    struct Link {
        std::uint32_t one = 0;
        std::uint32_t other = 0;
        Amount speed;
        std::size_t line = 0;
    };

    static Amount speedIn(std::span<const std::string> cells) {
        if (cells.empty())
            return {1, true};
        std::string text;
        for (const std::string& cell : cells)
            text += (text.empty() ? "" : " ") + cell;
        std::ranges::replace(text, ',', '.');
        const Amount speed = parseAmount(text, Unit::Bandwidth, "The bandwidth");
        if (!(speed.value >= 1e-9 && speed.value <= 1e9))
            throw UsageError("A link needs a bandwidth above 0 and below inf.");
        return speed;
    }

    std::vector<std::string> orderedCellsOf(const Line& line) const {
        if (!columns_ || (columns_->count <= 3 && columns_->places == std::array<std::size_t, 3>{0, 1, 2}))
            return cellsOf(line.text);
        const std::size_t separator = line.text.find_first_of(line.text.find(';') == std::string::npos ? ",\t" : ";");
        const std::vector<std::string> cells =
            wordsOf(line.text, separator == std::string::npos ? " " : line.text.substr(separator, 1), true);
        std::vector<std::string> ordered;
        for (const std::size_t place : columns_->places)
            if (place < std::min(cells.size(), columns_->count) && !cells[place].empty())
                ordered.push_back(cells[place]);
        return ordered;
    }

    /// Fabric tools list each cable from both its ends.
    bool isOtherDirection(std::uint32_t one, std::uint32_t other) {
        const auto back = listed_.find({other, one});
        const std::uint32_t count = ++listed_[{one, other}];
        return back != listed_.end() && count <= back->second;
    }

    void readLine(const Line& line) {
        const std::vector<std::string> cells =
            lowerCase(line.text).starts_with("nodes") ? cellsOf(line.text) : orderedCellsOf(line);
        if (cells.size() < 2)
            throw UsageError(fmt::format(R"("{}" is not a link such as "node1 leaf1 200Gb/s".)", excerpt(line.text)));
        if (lowerCase(cells[0]) == "nodes") {
            for (const std::string& list : std::span(cells).subspan(1))
                for (const std::string& name : expand(list))
                    declared_.push_back(names_.add(name));
            return;
        }
        const Amount speed = speedIn(std::span(cells).subspan(2));
        const std::vector<std::string> ones = expand(cells[0]);
        const std::vector<std::string> others = expand(cells[1]);
        if (links_.size() + ones.size() * others.size() > 2 * kMaxWiredNodes)
            throw UsageError(fmt::format("The file has over {} links, which is the limit.", 2 * kMaxWiredNodes));
        for (const std::string& one : ones) {
            for (const std::string& other : others) {
                if (one == other)
                    throw UsageError(fmt::format("{} is linked to itself.", excerpt(one)));
                if (const Link link{names_.add(one), names_.add(other), speed, line.number};
                    !isOtherDirection(link.one, link.other))
                    links_.push_back(link);
            }
        }
    }

    /// Unless the file lists them, the nodes are the names with one neighbour.
    void findNodes() {
        const std::size_t count = names_.size();
        isNode_.assign(count, declared_.empty());
        std::vector<std::optional<std::uint32_t>> neighbours(count);
        for (const Link& link : links_)
            for (const auto& [end, neighbour] : {std::pair{link.one, link.other}, {link.other, link.one}})
                if (std::exchange(neighbours[end], neighbour).value_or(neighbour) != neighbour)
                    isNode_[end] = false;
        for (const std::uint32_t node : declared_)
            isNode_[node] = true;
        for (std::uint32_t name = 0; name < count; ++name) {
            std::vector<std::string>& list = isNode_[name] ? wiring_.nodes : wiring_.switches;
            numbers_.push_back(static_cast<std::uint32_t>(list.size()));
            list.push_back(names_[name]);
        }
        wiring_.ends.resize(wiring_.nodes.size());
    }

    void add(const Link& link) {
        if (!link.speed.relative && !wiring_.bandwidth)
            throw UsageError(
                R"(This link has a bandwidth, and no node's link has. Give those one, or write a factor such as "2x".)");
        const double rate = link.speed.relative ? link.speed.value : link.speed.value / *wiring_.bandwidth;
        if (isNode_[link.one] && isNode_[link.other])
            throw UsageError(fmt::format(R"({} and {} are both nodes. Put a switch between them, or list the nodes in )"
                                         R"(a line such as "nodes n[1-8]".)",
                                         excerpt(names_[link.one]), excerpt(names_[link.other])));
        const auto [lower, upper] =
            isNode_[link.other] ? std::pair(link.other, link.one) : std::pair(link.one, link.other);
        if (isNode_[lower])
            wiring_.ends[numbers_[lower]].push_back({numbers_[upper], rate});
        else
            wiring_.trunks.push_back({numbers_[lower], numbers_[upper], rate});
    }

    const KeptText& source_;
    Wiring wiring_;
    NameList names_;
    std::optional<Columns> columns_;
    std::vector<Link> links_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> listed_;
    std::vector<std::uint32_t> declared_;
    /// By name. Nodes and switches are numbered apart.
    std::vector<bool> isNode_;
    std::vector<std::uint32_t> numbers_;
};

} // namespace

Wiring readLinkList(const KeptText& source, const std::vector<Line>& lines) {
    return LinkReader(source).read(lines);
}

} // namespace headroom::hosts
