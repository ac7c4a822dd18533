#pragma once

#include "engine/simulation/folding/step_table.h"

#include <bit>
#include <memory>
#include <unordered_map>

namespace headroom {

/// The state of a running call's messages. Those of turns have one only while they are under way, so that the memory
/// of a ring does not grow with its steps.
template <typename State>
class MessageStates {
public:
    using Entry = StepTable::Entry;

    /// Valid until it is closed.
    struct Live {
        std::uint32_t id;
        const Entry& entry;
        State& state;
    };
    /// What a member has to do in one.
    struct Step {
        std::uint32_t ends = 0;
        std::uint32_t next = StepTable::kNone;
        bool receivesOne = false;
    };

    /// All of the call before must be closed.
    void begin(std::shared_ptr<const StepTable> table) {
        table_ = std::move(table);
        entries_ = table_->entries.data();
        listed_ = static_cast<std::uint32_t>(table_->entries.size());
        states_.resize(std::max<std::size_t>(states_.size(), listed_));
        // A sender is rarely more than two steps ahead of its receiver.
        placeBits_ =
            std::min(static_cast<std::uint32_t>(std::bit_width(2 * table_->mostTurnsInStep)), table_->turnBits);
        places_.resize(table_->turns.list.empty() ? 0 : std::size_t{table_->members()} << placeBits_);
    }

    const StepTable& table() const { return *table_; }
    bool isListed(std::uint32_t id) const { return id < listed_; }

    Live live(std::uint32_t id) {
        if (isListed(id))
            return {id, entries_[id], states_[id]};
        UnderWay& own = *find(id);
        return {id, own.entry, own.state};
    }

    /// Nobody will ask for it again.
    void close(Live message) {
        message.state = {};
        if (isListed(message.id))
            return;
        if (UnderWay& place = placeOf(message.id); place.id == message.id)
            place.id = StepTable::kNone;
        else
            crowdedOut_.erase(message.id);
    }

    Step stepOf(std::uint32_t member, std::uint32_t step) const {
        if (step < StepTable::kTurning) {
            const StepTable::Step& own = table_->steps[step];
            return {own.ends, own.next,
                    own.firstReceive != StepTable::kNone && entries_[own.firstReceive].nextReceive == StepTable::kNone};
        }
        const std::uint32_t first = step - StepTable::kTurning;
        std::uint32_t end = first + 1;
        while (table_->turnSteps[end] == step)
            ++end;
        return {2 * (end - first),
                end < table_->turns.list.size() ? StepTable::kTurning + end : table_->stepsAfterTurns[member],
                end == first + 1};
    }

    /// Calls `send` with each message that the member sends in the step, and then `receive` with each that it receives
    /// and that may be under way.
    template <typename Send, typename Receive>
    void open(std::uint32_t member, std::uint32_t step, Send&& send, Receive&& receive) {
        if (step < StepTable::kTurning) {
            const StepTable::Step& own = table_->steps[step];
            for (std::uint32_t id = own.firstSend; id != StepTable::kNone; id = entries_[id].nextSend)
                send(Live{id, entries_[id], states_[id]});
            for (std::uint32_t id = own.firstReceive; id != StepTable::kNone; id = entries_[id].nextReceive)
                receive(Live{id, entries_[id], states_[id]});
            return;
        }
        for (std::uint32_t turn = step - StepTable::kTurning; table_->turnSteps[turn] == step; ++turn)
            send(launch(member, turn));
        for (std::uint32_t turn = step - StepTable::kTurning; table_->turnSteps[turn] == step; ++turn) {
            const std::uint32_t from = table_->wrapped(member + table_->members() - table_->turns.list[turn].distance);
            if (UnderWay* own = find(idOf(from, turn)))
                receive(Live{own->id, own->entry, own->state});
        }
    }

    template <typename Visit>
    void forEachState(Visit&& visit) const {
        std::ranges::for_each(states_, visit);
        std::ranges::for_each(places_, visit, &UnderWay::state);
        for (const auto& [id, own] : crowdedOut_)
            visit(own.state);
    }

private:
    struct UnderWay {
        std::uint32_t id = StepTable::kNone;
        State state;
        Entry entry;
    };

    std::uint32_t idOf(std::uint32_t from, std::uint32_t turn) const {
        return listed_ + (from << table_->turnBits | turn);
    }
    UnderWay& placeOf(std::uint32_t id) {
        const std::uint32_t number = id - listed_;
        return places_[(number >> table_->turnBits) << placeBits_ | (number & ((1U << placeBits_) - 1))];
    }

    UnderWay* find(std::uint32_t id) {
        if (UnderWay& place = placeOf(id); place.id == id)
            return &place;
        const auto found = crowdedOut_.find(id);
        return found == crowdedOut_.end() ? nullptr : &found->second;
    }

    Live launch(std::uint32_t from, std::uint32_t turn) {
        const std::uint32_t id = idOf(from, turn);
        UnderWay& own = placeOf(id).id == StepTable::kNone ? placeOf(id) : crowdedOut_[id];
        own.id = id;
        own.entry = table_->entryOf(from, turn);
        return {id, own.entry, own.state};
    }

    std::shared_ptr<const StepTable> table_;
    const Entry* entries_ = nullptr;
    std::uint32_t listed_ = 0;
    LargeVector<State> states_;
    /// A few for each sender, which its turns take in order.
    std::uint32_t placeBits_ = 0;
    LargeVector<UnderWay> places_;
    std::unordered_map<std::uint32_t, UnderWay> crowdedOut_;
};

} // namespace headroom
