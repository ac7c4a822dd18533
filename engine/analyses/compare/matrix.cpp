#include "engine/analyses/compare/matrix.h"

#include "engine/analyses/compare/fitting.h"
#include "engine/prediction/cautions.h"
#include "engine/project/programs.h"
#include "engine/support/text.h"

#include <algorithm>

namespace headroom {
namespace {

std::string clauseOf(const std::string& sentence) {
    return sentence.substr(0, sentence.find_last_not_of(". \n") + 1);
}

/// The row of `before` that has the same workload and setup.
std::optional<std::size_t> earlierRowOf(const MixProgram& program, const MixMatrix* before) {
    for (std::size_t row = 0; before != nullptr && row < before->rows.size(); ++row)
        if (const MixProgram& earlier = before->question.programs[row];
            before->rows[row].study && earlier.workload.shared == program.workload.shared &&
            earlier.setup == program.setup)
            return row;
    return std::nullopt;
}

void simulateCell(MixCell& cell, const Study& study, const MixQuestion& question, const CandidateMachine& candidate,
                  std::optional<double> memory, const Job& job) try {
    const Machine machine = study.machineFor(cell.scenario);
    if (std::optional<std::string> reason = whyUnfit(study.workload(), machine, candidate.capacity, memory)) {
        cell.problem = std::move(*reason);
        return;
    }
    const Run run = study.predict(cell.scenario, {.detail = Detail::Summary}, job).predicted;
    if (run.deadlock) {
        cell.problem = clauseOf(*run.deadlock);
        return;
    }
    std::vector<MeasuredValue> measured = question.measured;
    std::ranges::copy(candidate.measured, std::back_inserter(measured));
    cell.time = run.time;
    cell.nodes = nodesUsed(study.workload(), machine);
    if (study.workload().hasStreams() && run.time.count() > 0)
        cell.hostShare = (run.criticalPath[Activity::Compute] + run.criticalPath[Activity::Launch]) / run.time;
    cell.range = findRange(study, {.scenario = cell.scenario,
                                   .predicted = run.time,
                                   .run = run.criticalPath.total().count() > 0 ? &run : nullptr,
                                   .measured = measured,
                                   .doubts = &cell.doubts})
                     .time;
    cell.cautions = cautionsFor(study, cell.scenario, &run);
    // A whole machine has parts that one program does not use, and may say that it has a GPU for each rank.
    std::erase_if(cell.cautions, [&](const std::string& caution) {
        return containsAny(caution, {" no effect."}) || (containsAny(caution, {"is given a device"}) &&
                                                         candidate.capacity.gpus >= machine[ParameterId::NodeRanks]);
    });
    if (std::optional<std::string> caution = memoryCaution(study.workload(), machine, study.baseline(), memory))
        cell.cautions.push_back(std::move(*caution));
} catch (const Error& fault) {
    cell.problem = clauseOf(fault.what());
}

const MixCell* earlierCell(const MixMatrix& now, std::size_t row, std::size_t column, const MixMatrix* before) {
    const MixProgram& program = now.question.programs[row];
    const std::optional<std::size_t> same = earlierRowOf(program, before);
    if (!same || before->question.programs[*same].share.memory != program.share.memory ||
        before->question.measured != now.question.measured)
        return nullptr;
    const CandidateMachine& candidate = now.question.candidates[column];
    for (std::size_t index = 0; const MixCell& cell : before->rows[*same].cells)
        if (const CandidateMachine& earlier = before->question.candidates[index++];
            cell.scenario == now.rows[row].cells[column].scenario && earlier.capacity == candidate.capacity &&
            earlier.measured == candidate.measured)
            return &cell;
    return nullptr;
}

} // namespace

MixQuestion mixQuestionOf(const Project& project, std::shared_ptr<const Study> study) {
    MixQuestion question;
    question.programs = programsOf(project, study->whole());
    question.open = project.mix.place;
    question.programs[question.open].setup = study->setup();
    question.candidates = project.mix.candidates;
    question.shared = sharedChanges(project.active(), *study->whole(), project.mix.candidates);
    question.terms = termsOf(project);
    question.measured = project.allMeasured();
    question.openStudy = std::move(study);
    return question;
}

MixMatrix studyPrograms(MixQuestion question, const MixMatrix* before, const Job& job) {
    MixMatrix matrix{std::move(question)};
    for (const MixProgram& program : matrix.question.programs) {
        const bool isOpen = matrix.rows.size() == matrix.question.open;
        MixRow& row = matrix.rows.emplace_back();
        try {
            if (isOpen)
                row.study = matrix.question.openStudy;
            else if (const std::optional<std::size_t> same = earlierRowOf(program, before))
                row.study = before->rows[*same].study;
            else if (program.workload.shared)
                row.study = std::make_shared<const Study>(program.workload.shared, program.setup, Detail::Summary, job);
            else
                row.problem = isAvailable(program) ? "its trace cannot be read" : "its trace has moved";
        } catch (const Error& fault) {
            row.problem = clauseOf(fault.what());
        }
    }
    return matrix;
}

MixMatrix runMatrix(MixQuestion question, const MixMatrix* before, const Job& job) {
    MixMatrix matrix = studyPrograms(std::move(question), before, job);
    const MixQuestion& asked = matrix.question;
    for (std::size_t index = 0; index < matrix.rows.size(); ++index) {
        job.report("Comparing", static_cast<double>(index) / static_cast<double>(matrix.rows.size()));
        MixRow& row = matrix.rows[index];
        const MixProgram& program = asked.programs[index];
        row.cells.assign(asked.candidates.size(), {.problem = row.problem});
        if (!row.study)
            continue;
        const auto fill = [&](std::size_t column) {
            MixCell& cell = row.cells[column];
            cell.scenario = scenarioOn(asked.candidates[column], asked.shared, program);
            if (const MixCell* known = earlierCell(matrix, index, column, before))
                cell = *known;
            else
                simulateCell(cell, *row.study, asked, asked.candidates[column], program.share.memory, job.quiet());
        };
        forEachInParallel(row.cells.size(), fill, runsThatFit(*row.study->planFor({}), Detail::Summary));
    }
    return matrix;
}

} // namespace headroom
