#include "engine/simulation/folding/copies.h"

#include <numeric>

namespace headroom {

using Stay = FoldTimer::Stay;

std::vector<Stay> staysOfLastCopies(const CallResult& result, std::size_t joins) {
    std::vector<Stay> stays(joins);
    for (std::size_t join = 0; join < joins; ++join) {
        std::size_t last = join;
        double waiting = 0;
        double copies = 0;
        for (std::size_t member = join; member < result.exits.size(); member += joins, ++copies) {
            last = result.exits[member] > result.exits[last] ? member : last;
            waiting += result.waiting[member];
        }
        stays[join] = {result.exits[last], waiting / copies,
                       static_cast<std::uint32_t>(result.originOf(last).second % joins)};
    }
    return stays;
}

CopyClasses::CopyClasses(std::span<const PlacedCall> calls, std::size_t joins, std::size_t most)
    : count_(std::min(most, calls.front().result->exits.size() / joins)), copies_(joins) {
    std::vector<double> lateness(calls.front().result->exits.size());
    for (std::uint32_t member = 0; member < lateness.size(); ++member)
        copies_[member % joins].push_back(member);
    if (count_ == 1)
        return;
    for (const PlacedCall& call : calls)
        std::ranges::transform(lateness, call.result->exits, lateness.begin(), std::plus());
    for (std::vector<std::uint32_t>& copies : copies_)
        std::ranges::stable_sort(copies, {}, [&](std::uint32_t member) { return lateness[member]; });
}

std::span<const std::uint32_t> CopyClasses::membersOf(std::size_t join, std::size_t number) const {
    const std::span<const std::uint32_t> all = copies_[join];
    return all.first(all.size() * (number + 1) / count_).subspan(all.size() * number / count_);
}

double CopyClasses::shareOf(std::size_t number) const {
    double own = 0;
    double all = 0;
    for (std::size_t join = 0; join < copies_.size(); ++join) {
        own += static_cast<double>(membersOf(join, number).size());
        all += static_cast<double>(copies_[join].size());
    }
    return own / all;
}

std::vector<Stay> CopyClasses::staysIn(const CallResult& result, std::size_t number) const {
    std::vector<Stay> stays;
    for (std::uint32_t join = 0; join < copies_.size(); ++join) {
        const std::span<const std::uint32_t> members = membersOf(join, number);
        const auto meanOf = [&](const auto& values) {
            return std::transform_reduce(members.begin(), members.end(), 0.0, std::plus(),
                                         [&](std::uint32_t member) { return static_cast<double>(values[member]); }) /
                   static_cast<double>(members.size());
        };
        stays.push_back({meanOf(result.exits), meanOf(result.waiting), join});
    }
    return stays;
}

} // namespace headroom
