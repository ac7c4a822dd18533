#include "engine/prediction/scaling/law.h"

#include "engine/machine/units.h"
#include "engine/support/error.h"
#include "engine/support/text.h"

#include <fmt/format.h>

#include <map>

namespace headroom::scaling {
namespace {

using Observations = std::span<const Observation>;
using Fitter = std::function<LawFit(Observations)>;

constexpr double kHopeless = std::numeric_limits<double>::infinity();

Formula termFormula(const std::string& term) {
    return parseFormula("1" + term);
}

double errorOn(const LawFit& fit, const Observation& observation) {
    const double error = std::abs(fit.at(observation.at) / observation.value - 1);
    return std::isfinite(error) ? error : kHopeless;
}

LawFit tested(const Fitter& fitter, Observations observations, std::size_t unknowns) {
    LawFit fit = fitter(observations);
    for (std::size_t index = 0; index < observations.size(); ++index) {
        fit.residual = std::max(fit.residual, errorOn(fit, observations[index]));
        std::vector<Observation> others(observations.begin(), observations.end());
        others.erase(others.begin() + static_cast<std::ptrdiff_t>(index));
        if (others.size() >= unknowns)
            fit.leftOut = std::max(fit.leftOut.value_or(0), errorOn(fitter(others), observations[index]));
    }
    return fit;
}

LawFit fitTerm(Observations observations, const std::string& term) {
    const auto fitter = [&term, formula = termFormula(term)](Observations some) {
        double logarithms = 0;
        for (const auto& [at, value] : some)
            logarithms += std::log(value / formula(at));
        return LawFit{0, std::exp(logarithms / static_cast<double>(some.size())), term};
    };
    return tested(fitter, observations, 1);
}

LawFit anchored(LawFit fit, const Observation& largest) {
    const double scale = largest.value / fit.at(largest.at);
    if (!std::isfinite(scale))
        return {.coefficient = largest.value};
    fit.constant *= scale;
    fit.coefficient *= scale;
    return fit;
}

/// The intercept and slope of least squares, from rows of x, y and weight.
std::array<double, 2> lineThrough(const std::vector<std::array<double, 3>>& rows) {
    double weights = 0;
    std::array<double, 2> means{};
    for (const auto& [x, y, weight] : rows) {
        weights += weight;
        means = {means[0] + weight * x, means[1] + weight * y};
    }
    means = {means[0] / weights, means[1] / weights};
    double spread = 0;
    double together = 0;
    for (const auto& [x, y, weight] : rows) {
        spread += weight * (x - means[0]) * (x - means[0]);
        together += weight * (x - means[0]) * (y - means[1]);
    }
    const double slope = spread > 1e-18 * weights * means[0] * means[0] ? together / spread : 0;
    return {means[1] - slope * means[0], slope};
}

LawFit fitSum(Observations observations, const std::string& term) {
    const auto fitter = [&term, formula = termFormula(term)](Observations some) {
        std::vector<std::array<double, 3>> rows;
        for (const auto& [at, value] : some)
            rows.push_back({formula(at), value, 1 / (value * value)});
        const auto [constant, coefficient] = lineThrough(rows);
        return LawFit{constant, coefficient, term};
    };
    return tested(fitter, observations, 2);
}

LawFit fitPower(Observations observations) {
    const auto fitter = [](Observations some) {
        std::vector<std::array<double, 3>> rows;
        for (const auto& [at, value] : some)
            rows.push_back({std::log(at.ranks), std::log(value), 1});
        const std::string term = fmt::format(" * P^{:.2f}", std::clamp(lineThrough(rows)[1], -2.0, 1.0));
        return LawFit{0, fitTerm(some, term).coefficient, term};
    };
    return tested(fitter, observations, 2);
}

std::string quantityText(double amount, Dimension dimension) {
    constexpr double kWhole = 1024;
    if (dimension == Dimension::Time)
        return formatDuration(Duration(amount));
    if (dimension == Dimension::Size && amount >= kWhole)
        return formatValue(std::round(amount), Unit::Size);
    const bool isWhole = std::abs(amount - std::round(amount)) < 1e-6 * amount;
    return (isWhole ? fmt::format("{:.0f}", amount) : formatNumber(amount)) +
           (dimension == Dimension::Size ? " B" : "");
}

/// The innermost call on its path that is not on the other's.
std::string callerOf(const Law& law, const Law& other) {
    const auto own = splitAt(law.place, '/');
    const auto others = splitAt(other.place, '/');
    const auto call = std::mismatch(own.rbegin(), own.rend(), others.rbegin(), others.rend()).first;
    if (call == own.rend() || call->empty())
        return "";
    const std::size_t colon = call->rfind(':');
    const std::string_view line = colon == std::string_view::npos ? "0" : call->substr(colon + 1);
    return line == "0" ? fmt::format(", under {}", call->substr(0, colon)) : fmt::format(", called from line {}", line);
}

Formula formulaOf(const LawFit& fit) {
    return [constant = fit.constant, coefficient = fit.coefficient, term = termFormula(fit.term)](const Variables& at) {
        return constant + coefficient * term(at);
    };
}

Variables variablesOf(const Law& law, const Grid& grid) {
    return Variables::of(grid, law.group ? grid.sizeOf(*law.group) : std::max(law.groupShare * grid.ranks(), 1.0));
}

} // namespace

double LawFit::at(const Variables& variables) const {
    return constant + coefficient * termFormula(term)(variables);
}

std::string LawFit::text(Dimension dimension) const {
    return (constant > 0 ? quantityText(constant, dimension) + " + " : "") + quantityText(coefficient, dimension) +
           term;
}

LawFit fitOnly(Observations observations, const std::string& term) {
    return anchored(fitTerm(observations, term), observations.back());
}

LawFit fitLaw(Observations observations, std::span<const std::string> terms, double noise) {
    LawFit best = fitTerm(observations, terms[0]);
    double least = best.leftOut.value_or(0);
    const auto offer = [&](const LawFit& fit, double handicap, double lead) {
        // With two traces, two unknowns fit anything.
        const double score = handicap * fit.leftOut.value_or(fit.residual + noise) + lead * noise;
        // A small part that grows as the ranks do would rule far from the traces, and may be only noise.
        const bool isRash =
            fit.term == " * P" && fit.constant > 0.75 * observations.back().value && fit.leftOut.value_or(1) > 1e-6;
        if (fit.constant >= 0 && fit.coefficient > 0 && !isRash && score < least - 1e-9)
            std::tie(best, least) = std::tie(fit, score);
    };
    for (const std::string& term : observations.size() > 1 ? terms.subspan(1) : terms.first(0))
        offer(fitTerm(observations, term), 1, 1);
    for (const std::string& term : observations.size() > 1 ? terms : terms.first(0))
        if (!term.empty())
            offer(fitSum(observations, term), 1.5, term == terms[0] ? 1 : 2);
    if (observations.size() > 1)
        offer(fitPower(observations), 3, 2);
    best = anchored(best, observations.back());
    if (observations.size() == 2 && !best.leftOut)
        best.rivals = {fitOnly(observations, terms[0])};
    return best;
}

LawFit hedged(const LawFit& fit, Observations observations) {
    // What caches and a shared memory do to compute from one count to the next.
    constexpr double kUsualBend = 0.05;
    if (fit.rivals.empty() || fit.constant == 0 || fit.rivals[0].term != fit.term)
        return fit;
    const LawFit& plain = fit.rivals[0];
    const double weight = 1 / (1 + std::pow(kUsualBend / errorOn(plain, observations.front()), 2));
    return {.constant = weight * fit.constant,
            .coefficient = std::lerp(plain.coefficient, fit.coefficient, weight),
            .term = fit.term,
            .rivals = {plain, fit}};
}

double Law::factorAt(const Grid& grid) const {
    const double value = formula(variablesOf(*this, grid));
    if (value >= 0 && std::isfinite(value))
        return value / measured;
    if (shown.origin == ScalingLaw::Origin::Corrected)
        throw UsageError(fmt::format(R"(The law {} is "{}", which gives {} on {}. It must be 0 or more.)", shown.name,
                                     excerpt(shown.formula), std::isfinite(value) ? "less than 0" : "no number",
                                     counted(grid.ranks(), "rank")));
    // One rank has no peers to divide among.
    return 1;
}

std::array<double, 2> Law::factorsAt(const Grid& grid) const {
    std::array<double, 2> ends{};
    ends.fill(factorAt(grid));
    for (const Formula& rival : rivals)
        if (const double factor = rival(variablesOf(*this, grid)) / measured; std::isfinite(factor))
            ends = {std::min(ends[0], factor), std::max(ends[1], factor)};
    return ends;
}

void tellApart(std::span<Law* const> laws) {
    for (const bool byCaller : {true, false}) {
        std::map<std::pair<ScalingLaw::Subject, std::string>, std::vector<Law*>> byTitle;
        for (Law* law : laws)
            byTitle[{law->shown.subject, law->shown.title}].push_back(law);
        for (const auto& [title, alike] : byTitle)
            for (std::size_t index = 0; alike.size() > 1 && index < alike.size(); ++index)
                alike[index]->shown.title += byCaller ? callerOf(*alike[index], *alike[index == 0 ? 1 : 0])
                                                      : fmt::format(", {} of {}", index + 1, alike.size());
    }
}

Dimension dimensionOf(ScalingLaw::Subject subject) {
    using enum ScalingLaw::Subject;
    return subject == Compute ? Dimension::Time : subject == Size ? Dimension::Size : Dimension::Count;
}

Law lawOf(const LawFit& fit, Observations observations, ScalingLaw::Subject subject, std::string title, double share) {
    constexpr double kAssumedDoubt = 0.07;
    constexpr double kLeastDoubt = 0.015;
    constexpr double kUntestedDoubt = 0.04;
    constexpr double kMostDoubt = 0.4;
    const bool isFitted = observations.size() > 1;
    const double doubt = !isFitted ? kAssumedDoubt : std::hypot(kLeastDoubt, fit.leftOut.value_or(kUntestedDoubt) / 2);
    std::vector<Formula> rivals;
    std::ranges::transform(fit.rivals, std::back_inserter(rivals), formulaOf);
    return {.shown = {.subject = subject,
                      .title = std::move(title),
                      .formula = fit.text(dimensionOf(subject)),
                      .origin = isFitted ? ScalingLaw::Origin::Fitted : ScalingLaw::Origin::Assumed,
                      .leftOutError = fit.leftOut,
                      .share = share},
            .formula = formulaOf(fit),
            .rivals = std::move(rivals),
            .measured = observations.back().value,
            .doubt = std::min(doubt, kMostDoubt)};
}

} // namespace headroom::scaling
