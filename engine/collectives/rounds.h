#pragma once

#include "engine/collectives/schedule.h"

#include <utility>

namespace headroom {
struct Turns;
}

namespace headroom::algorithms {

using Member = std::uint32_t;

enum class Arrival : std::uint8_t { Stored, Combined };

/// One of `count` pieces that differ by a byte at most.
Portion pieceOf(Portion whole, std::size_t count, std::size_t index);

/// A portion in pieces.
class Cut {
public:
    static Cut evenly(Portion whole, std::size_t count);
    /// The last pieces get what is left, which may be nothing.
    static Cut bySize(Portion whole, Bytes piece, std::size_t count);
    static Cut intoBlocks(std::span<const Bytes> sizes);
    /// As the call asks for.
    static Cut intoSegments(Portion whole, const CollectiveCall& call);

    Member count() const { return static_cast<Member>(starts_.size() - 1); }
    Portion whole() const { return {starts_.front(), starts_.back() - starts_.front()}; }
    /// Pieces in a row, which may wrap round.
    Portion run(std::size_t first, std::size_t length = 1) const;

private:
    std::vector<Bytes> starts_;
};

/// The members that play a pattern, in its order. Their numbers wrap round.
class Team {
public:
    explicit Team(std::vector<Member> members) : members_(std::move(members)) {}
    static Team of(const CollectiveCall& call, Member first = 0);

    Member size() const { return static_cast<Member>(members_.size()); }
    Member operator[](std::size_t player) const { return members_[player % members_.size()]; }
    /// Whether it has all members of its call, in their order round the ring.
    bool isRing() const { return isRing_; }

private:
    std::vector<Member> members_;
    bool isRing_ = false;
};

/// Builds a schedule whose steps are rounds that all members share. Both ends of a transfer lie in one round, so no
/// schedule can deadlock. Each pattern starts in the current round, and ends by moving on to a free one.
class Rounds {
public:
    /// `turns` is given the turns of a ring, which then make no transfers.
    explicit Rounds(Contents* contents = nullptr, std::uint32_t sampling = 1, Turns* turns = nullptr)
        : contents_(contents), sampling_(sampling), turns_(turns) {}

    void send(Member from, Member to, Portion data, Arrival arrival = Arrival::Stored) {
        send(from, to, data.size, {&data, 1}, arrival);
    }
    void send(Member from, Member to, Bytes size, std::span<const Portion> data, Arrival arrival = Arrival::Stored);
    /// Each player sends to the one `distance` further on: the piece `shift` after its own, from `offset` further in.
    void turn(const Team& team, Member distance, std::span<const Portion> pieces, Member shift,
              Arrival arrival = Arrival::Stored, Bytes offset = 0);

    bool keepsContents() const { return contents_ != nullptr; }
    /// Whether one of many like steps lies outside the sample. It is then counted as `skipped`.
    bool skips(std::uint32_t step, ScheduleSize size);
    ScheduleSize skipped() const { return skipped_; }
    std::uint32_t now() const { return round_; }
    void next() { ++round_; }
    void moveTo(std::uint32_t round) { round_ = round; }

    /// Calls `pattern` with 0 to count − 1, each time from the current round.
    template <typename Pattern>
    void sideBySide(std::size_t count, Pattern pattern) {
        const std::uint32_t first = round_;
        std::uint32_t last = round_;
        for (std::size_t index = 0; index < count; ++index) {
            round_ = first;
            pattern(index);
            last = std::max(last, round_);
        }
        round_ = last;
    }

    /// Runs a pattern from its end, with every message going the other way. What spreads data then collects it.
    template <typename Pattern>
    void backwards(Arrival arrival, Pattern pattern) {
        const std::size_t firstTransfer = transfers_.size();
        const std::uint32_t firstRound = round_;
        Turns* const turns = std::exchange(turns_, nullptr);
        pattern();
        turns_ = turns;
        reverse(firstTransfer, firstRound, arrival);
    }

    void reserve(std::size_t transfers) { transfers_.reserve(transfers); }
    std::vector<Transfer> finish() { return std::move(transfers_); }

private:
    void reverse(std::size_t firstTransfer, std::uint32_t firstRound, Arrival arrival);

    Contents* contents_;
    std::uint32_t sampling_;
    Turns* turns_;
    ScheduleSize skipped_;
    std::uint32_t round_ = 0;
    std::vector<Transfer> transfers_;
};

} // namespace headroom::algorithms
