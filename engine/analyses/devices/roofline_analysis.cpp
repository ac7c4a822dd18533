#include "engine/analyses/analysis.h"
#include "engine/analyses/devices/roofline.h"

namespace headroom {
namespace {

constexpr std::size_t kRooflineRowsShown = 12;

Findings runRoofline(Question& question) {
    const Study& study = question.study();
    if (const auto reason = whyNoRoofline(study))
        throw InputError(*reason);
    const Roofline roofline = rooflineOf(study, question.job);
    Table roofs("roofs");
    for (const Roof& roof : roofline.roofs)
        roofs.add({{"name", "Roof", roof.name}, {"flops_per_s", "Arithmetic", Value::of(roof.rate, Unit::FlopRate)}});
    Findings findings{
        .summary = roofline.summary(),
        .facts = {{"known_share", "", roofline.share},
                  {"bytes_per_s", "Memory bandwidth", Value::of(roofline.bandwidth, Unit::ByteRate)}},
        .tables = {roofs, rooflineTable("operators", roofline.operators), rooflineTable("kernels", roofline.kernels)},
        .mainTable = "kernels"};
    if (!question.settings.has(kAllOption.name))
        for (Table& table : findings.tables)
            table.showFirst(kRooflineRowsShown);
    return findings;
}

} // namespace

Analysis rooflineAnalysis() {
    return {.id = "roofline",
            .help = "List what each operator's kernels achieved, against the GPU's roofline",
            .options = {kAllOption},
            .predicts = false,
            .whyNot = [](const Study& study, const Scenario& /*scenario*/) { return whyNoRoofline(study); },
            .run = runRoofline};
}

} // namespace headroom
