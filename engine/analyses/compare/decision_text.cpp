#include "engine/analyses/compare/decision.h"

#include "engine/project/programs.h"
#include "engine/support/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace headroom {
namespace {

std::string factorWords(double factor) {
    return Value::speedup(factor).text();
}

/// "a budget of 500,000 and a power cap of 40.0 kW"
std::string limitsOf(const PurchaseTerms& terms) {
    return (terms.budget ? "a budget of " + formatPrice(*terms.budget) : "") +
           (terms.budget && terms.powerCap ? " and " : "") +
           (terms.powerCap ? "a power cap of " + formatPower(*terms.powerCap) : "");
}

/// "a, b and c"
std::string listInWords(std::span<const std::string> names) {
    return names.size() == 1 ? names.front()
                             : fmt::format("{} and {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

/// "the mix", or the name of its only program.
std::string mixName(const Decision& decision) {
    const std::vector<double>& weights = decision.purchase.weights;
    const auto counts = [](double weight) { return weight > 0; };
    const auto first = std::ranges::find_if(weights, counts);
    return std::ranges::count_if(weights, counts) == 1 && *first == 1
               ? programName(decision.matrix.question.programs[first - weights.begin()])
               : "the mix";
}

bool isTie(const Decision& decision) {
    const std::vector<std::size_t>& ranking = decision.ranking;
    return ranking.size() > 1 &&
           decision.standings[ranking[0]].merit() < (1 + 1e-6) * decision.standings[ranking[1]].merit();
}

std::string winnerSentence(const Decision& decision, std::size_t winner) {
    const Standing& standing = decision.standings[winner];
    const PurchaseTerms& terms = decision.purchase.terms;
    const std::string& name = decision.nameOf(winner);
    const std::string own =
        terms.isLimited()
            ? fmt::format("For {}, {} runs {} {} times a day, on {}", limitsOf(terms), name, mixName(decision),
                          formatPrice(*standing.throughput),
                          counted(static_cast<std::uint64_t>(std::min(*standing.nodesBought, 1e18)), "node"))
            : fmt::format("{} runs {} in {}", name, mixName(decision), formatDuration(*standing.time));
    if (decision.ranking.size() == 1)
        return own + '.';
    const std::size_t second = decision.ranking[1];
    if (isTie(decision))
        return fmt::format("{}, and so does {}.", own, decision.nameOf(second));
    return fmt::format("{}. That is {} as {} as the next best, {} (90% range {}).", own,
                       factorWords(standing.merit() / decision.standings[second].merit()),
                       terms.isLimited() ? "often" : "fast", decision.nameOf(second),
                       factorsText(decision.draws.lead(winner, second)));
}

std::string certaintyOf(const Decision& decision, std::size_t winner, std::size_t rival) {
    std::string text = "The lead is clear within the ranges.";
    if (!decision.isClear()) {
        const std::string doubt = decision.draws.mainDoubt(winner, rival);
        text = fmt::format("The lead is not clear within the ranges: {} comes out ahead in {:.0f}% of cases.{}",
                           decision.nameOf(rival), 100 * decision.draws.chanceOver(rival, winner),
                           doubt.empty() ? "" : " The largest doubt is " + doubt + '.');
    }
    if (decision.turningPoints.empty())
        return text;
    const TurningPoint& nearest = decision.turningPoints.front();
    return fmt::format("{} {} would win if {}.", text, decision.nameOf(nearest.winner), nearest.condition);
}

/// Where the quickest or the cheapest is another.
std::vector<std::string> otherMerits(const Decision& decision) {
    std::vector<std::string> sentences;
    const std::vector<Standing>& standings = decision.standings;
    const auto quickest =
        std::ranges::min_element(decision.ranking, {}, [&](std::size_t index) { return *standings[index].time; });
    if (quickest != decision.ranking.end()) {
        const Duration least = *standings[*quickest].time;
        const auto leftOut =
            std::ranges::min_element(standings, {}, [&](const Standing& each) { return each.time.value_or(least); });
        if (leftOut->time.value_or(least) < least)
            sentences.push_back(
                fmt::format("{} would finish a single round soonest, in {}, but is left out of the ranking.",
                            decision.nameOf(leftOut - standings.begin()), formatDuration(*leftOut->time)));
        else if (least < *standings[decision.ranking[0]].time)
            sentences.push_back(fmt::format("{} finishes a single round soonest, in {}.", decision.nameOf(*quickest),
                                            formatDuration(least)));
    }
    const auto cost = costBasisOf(standings);
    const auto priced =
        std::ranges::count_if(standings, [&](const Standing& each) { return (each.*cost).has_value(); });
    if (priced > 1 && !decision.front.empty()) {
        const double least = *(standings[*decision.cheapest()].*cost);
        std::vector<std::string> names;
        for (std::size_t index = 0; index < standings.size(); ++index)
            if (standings[index].*cost == least && standings[index].state != Standing::TooFewNodes)
                names.push_back(decision.nameOf(index));
        const char* words = cost == &Standing::price
                                ? (names.size() > 1 ? "The nodes that the runs need cost the same with {}: {}."
                                                    : "The nodes that the runs need cost least with {}, at {}.")
                            : names.size() > 1 ? "By the hour, {} share the lowest cost, {} a round."
                                               : "By the hour, {} is the cheapest, at {} a round.";
        sentences.push_back(fmt::format(fmt::runtime(words), listInWords(names), formatPrice(least)));
    }
    for (std::size_t index = 0; priced > 0 && index < standings.size(); ++index)
        if (standings[index].state == Standing::Ranked && !(standings[index].*cost))
            sentences.push_back(
                fmt::format("{} has no {}price.", decision.nameOf(index), cost == &Standing::price ? "" : "hourly "));
    return sentences;
}

/// A node is paid for whole, which counts against a large one that a small run leaves mostly idle.
void addIdleNodes(const Decision& decision, std::vector<std::string>& sentences) {
    std::map<std::string, std::vector<std::string>> programsByNode;
    for (std::size_t program = 0; program < decision.matrix.rows.size(); ++program) {
        const MixRow& row = decision.matrix.rows[program];
        std::vector<std::string> names;
        for (std::size_t index = 0; index < row.cells.size() && decision.purchase.weights[program] > 0; ++index)
            if (row.cells[index].hasTime() && decision.purchase.offers[index].cost != NodeCost() &&
                row.study->machineFor(row.cells[index].scenario)[ParameterId::NodeRanks] >
                    2.0 * row.study->workload().allRanks())
                names.push_back(decision.nameOf(index));
        if (!names.empty())
            programsByNode[names.size() == row.cells.size() ? "its node"
                                                            : fmt::format("a node of {}", fmt::join(names, " or "))]
                .push_back(programName(decision.matrix.question.programs[program]));
    }
    std::vector<std::string> clauses;
    for (const auto& [node, programs] : programsByNode)
        clauses.push_back(
            fmt::format(fmt::runtime(clauses.empty() ? "A run of {} leaves most of {} idle" : "one of {} most of {}"),
                        fmt::join(programs, " or "), node));
    if (!clauses.empty())
        sentences.push_back(fmt::format("{}{} charged for all of it.", fmt::join(clauses, ", and "),
                                        clauses.size() == 1 ? ", and is" : ". Each is"));
}

/// Small traces fit into one large node, and then tell nothing of the networks that the candidates have.
bool leavesNetworksIdle(const Decision& decision) {
    const auto hasNetwork = [](const CandidateMachine& each) {
        return each.changes.find(ParameterId::NetworkBandwidth).has_value();
    };
    bool hasRanks = false;
    for (std::size_t program = 0; program < decision.matrix.rows.size(); ++program) {
        const MixRow& row = decision.matrix.rows[program];
        if (decision.purchase.weights[program] == 0)
            continue;
        if (std::ranges::any_of(row.cells, [](const MixCell& cell) { return cell.nodes > 1; }))
            return false;
        hasRanks |= row.study->workload().allRanks() > 1;
    }
    return hasRanks && decision.winner() && std::ranges::any_of(decision.matrix.question.candidates, hasNetwork);
}

/// The candidates on which a program waits for its host, and takes about as long as on one with a clearly other GPU.
std::vector<std::size_t> tiedByHost(const MixRow& row) {
    constexpr double kHostBound = 0.5;
    constexpr double kAboutAsLong = 1.05;
    constexpr double kClearlyOther = 1.2;
    const auto ratioOf = [](auto one, auto other) { return std::max(one / other, other / one); };
    const auto ties = [&](const MixCell& one, const MixCell& other) {
        if (std::min(one.hostShare, other.hostShare) < kHostBound || ratioOf(one.time, other.time) > kAboutAsLong)
            return false;
        const Machine own = row.study->machineFor(one.scenario);
        const Machine others = row.study->machineFor(other.scenario);
        return std::ranges::any_of(
            std::array{ParameterId::GpuSpeed, ParameterId::GpuBandwidth, ParameterId::GpuMatrixRate},
            [&](ParameterId rate) { return ratioOf(own[rate], others[rate]) > kClearlyOther; });
    };
    std::vector<std::size_t> tied;
    for (std::size_t index = 0; index < row.cells.size(); ++index)
        if (std::ranges::any_of(row.cells, [&](const MixCell& other) { return ties(row.cells[index], other); }))
            tied.push_back(index);
    return tied;
}

void addHostBoundTies(const Decision& decision, std::vector<std::string>& paragraphs) {
    for (std::size_t program = 0; program < decision.matrix.rows.size(); ++program) {
        const MixRow& row = decision.matrix.rows[program];
        std::vector<std::string> names;
        double share = 1;
        for (const std::size_t index : tiedByHost(row)) {
            names.push_back(decision.nameOf(index));
            share = std::min(share, row.cells[index].hostShare);
        }
        if (!names.empty() && decision.purchase.weights[program] > 0)
            paragraphs.push_back(fmt::format(
                "{} is host-bound, so the GPUs of {} tie on it: the host's work and launches are at least {:.0f}% of "
                "its critical path. A faster GPU shows only with a faster CPU, with graphs or with larger batches.",
                programName(decision.matrix.question.programs[program]), listInWords(names), std::floor(100 * share)));
    }
}

void addCellCautions(const Decision& decision, std::size_t program, std::vector<std::string>& cautions) {
    const std::vector<MixCell>& cells = decision.matrix.rows[program].cells;
    std::vector<std::string> seen;
    for (const MixCell& cell : cells) {
        for (const std::string& caution : cell.cautions) {
            if (std::ranges::count(seen, caution) > 0)
                continue;
            seen.push_back(caution);
            std::vector<std::string> names;
            for (std::size_t index = 0; index < cells.size(); ++index)
                if (std::ranges::count(cells[index].cautions, caution) > 0)
                    names.push_back(decision.nameOf(index));
            cautions.push_back(fmt::format(
                "{}{}: {}", programName(decision.matrix.question.programs[program]),
                names.size() == cells.size() ? "" : fmt::format(" on {}", fmt::join(names, ", ")), caution));
        }
    }
}

} // namespace

std::string factorsText(RangeEnds range) {
    return factorWords(range[0]) + " to " + factorWords(range[1]);
}

std::string shortfallOf(const Decision& decision, std::size_t candidate) {
    const Standing& standing = decision.standings[candidate];
    switch (standing.state) {
    case Standing::Ranked:
        return "";
    case Standing::NoPrice:
        return "has no price";
    case Standing::NoPower:
        return "has no figure for its power";
    case Standing::TooFewNodes:
        return fmt::format("needs {} for its largest run, and gets {:.0f} within {}",
                           counted(standing.nodesNeeded, "node"), *standing.nodesBought,
                           limitsOf(decision.purchase.terms));
    case Standing::Unfit:
        break;
    }
    for (std::size_t program = 0; program < decision.matrix.rows.size(); ++program)
        if (const MixCell& cell = decision.matrix.rows[program].cells[candidate];
            decision.purchase.weights[program] > 0 && !cell.hasTime())
            return fmt::format("cannot hold {}: {}", programName(decision.matrix.question.programs[program]),
                               cell.problem);
    return "has nothing to run: no program has both a weight and a time";
}

std::string verdictOf(const Decision& decision) {
    const std::optional<std::size_t> winner = decision.winner();
    if (!winner)
        return "No candidate can be ranked";
    const std::string& name = decision.nameOf(*winner);
    if (decision.ranking.size() == 1)
        return name + (decision.standings.size() == 1 ? " is the only candidate"
                                                      : " is the only candidate that can be ranked");
    if (isTie(decision))
        return fmt::format("{} and {} are level", name, decision.nameOf(decision.ranking[1]));
    if (!decision.isClear())
        return fmt::format("{} leads, but {} is within the range", name, decision.nameOf(*decision.rival()));
    const PurchaseTerms& terms = decision.purchase.terms;
    return name + (terms.budget     ? " does the most work for the budget"
                   : terms.powerCap ? " does the most work within the power cap"
                                    : " is the fastest");
}

std::vector<std::string> paragraphsOf(const Decision& decision) {
    std::vector<std::string> paragraphs;
    if (const std::optional<std::size_t> winner = decision.winner()) {
        paragraphs.push_back(winnerSentence(decision, *winner));
        if (decision.rival() && !isTie(decision))
            paragraphs.push_back(certaintyOf(decision, *winner, *decision.rival()));
    }
    addHostBoundTies(decision, paragraphs);
    if (leavesNetworksIdle(decision))
        paragraphs.emplace_back("No run uses the network, since each fits on one node. To compare networks, scale the "
                                "programs to the ranks that you will run, with --ranks or the slider Ranks.");
    std::vector<std::string> rest = otherMerits(decision);
    for (std::size_t index = 0; index < decision.standings.size(); ++index)
        if (const std::string shortfall = shortfallOf(decision, index); !shortfall.empty())
            rest.push_back(fmt::format("{} {}.", decision.nameOf(index), shortfall));
    addIdleNodes(decision, rest);
    const MixQuestion& question = decision.matrix.question;
    for (std::size_t program = 0; program < question.programs.size(); ++program)
        if (const MixRow& row = decision.matrix.rows[program]; !row.study)
            rest.push_back(
                fmt::format("The mix is without {}: {}.", programName(question.programs[program]), row.problem));
    if (const std::vector<std::string> shared = describeShared(question.shared); !shared.empty())
        rest.push_back(fmt::format("The what-if gives every candidate {}.", fmt::join(shared, ", ")));
    if (!rest.empty())
        paragraphs.push_back(fmt::format("{}", fmt::join(rest, " ")));
    return paragraphs;
}

std::vector<std::string> describeShared(const MachineChanges& shared) {
    if (!shared.preset.empty() && !shared.settings.empty())
        return {"the values of " + shared.preset};
    std::vector<std::string> values;
    for (const auto& [id, amount] : shared.settings)
        values.push_back(fmt::format("{} {}{}", describe(id).name,
                                     formatValue(amount.value, amount.relative ? Unit::Factor : describe(id).unit),
                                     amount.relative ? " the baseline's" : ""));
    return values;
}

std::vector<std::string> sourcesOf(const Decision& decision) {
    const std::vector<CandidateMachine>& candidates = decision.matrix.question.candidates;
    std::vector<std::string> sources;
    for (const CandidateMachine& candidate : candidates) {
        if (candidate.source.empty())
            continue;
        if (std::ranges::count(candidates, candidate.source, &CandidateMachine::source) == std::ssize(candidates))
            return {candidate.source};
        sources.push_back(candidate.name + ": " + candidate.source);
    }
    return sources;
}

std::vector<std::string> cautionsOf(const Decision& decision) {
    const MixQuestion& question = decision.matrix.question;
    std::vector<std::string> cautions;
    std::vector<std::string_view> replaced;
    for (const Setting& setting : question.shared.settings)
        if (std::ranges::any_of(question.candidates, [&](const CandidateMachine& each) {
                return each.changes.find(setting.parameter).value_or(setting.amount) != setting.amount;
            }))
            replaced.push_back(describe(setting.parameter).name);
    if (!replaced.empty())
        cautions.push_back(
            fmt::format("The what-if takes the place of the candidates' own {}. Reset it to compare them as they are.",
                        fmt::join(replaced, ", ")));
    for (std::size_t program = 0; program < question.programs.size(); ++program) {
        const std::shared_ptr<const Study>& study = decision.matrix.rows[program].study;
        const std::string name = programName(question.programs[program]);
        if (study && program != question.open) {
            for (const Note& note : study->report().notes)
                if (note.severity == Severity::Warning)
                    cautions.push_back(name + ": " + note.describe());
            if (study->report().partial)
                cautions.push_back(name + ": The input is partial, so its times cover only what was read.");
        }
        addCellCautions(decision, program, cautions);
    }
    return cautions;
}

} // namespace headroom
