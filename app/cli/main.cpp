#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/launch.h"
#include "app/cli/mpi_group.h"
#include "engine/analyses/registry.h"
#include "engine/analyses/runner.h"
#include "engine/analyses/study_options.h"
#include "engine/output/writers.h"
#include "engine/project/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <iostream>

namespace headroom::cli {
namespace {

constexpr int kInputFault = 1;
constexpr int kWrongCall = 2;

Command commandOf(const Analysis& analysis) {
    Command command{analysis.id, analysis.help, {{"", optionsOf(analysis)}}};
    std::vector<Option>& own = command.groups.front().options;
    if (analysis.isShared)
        own.insert(own.end(), {{"alone", "", "Under mpirun or srun, do not share the work with the other ranks"},
                               {"library", "FILE", "The module app/ranks, built for another MPI"}});
    if (analysis.id == "parameters")
        own.push_back({"markdown", "", "Print the manual's table"});
    if (!analysis.input.name.empty() && analysis.choosesMachine)
        command.groups.push_back({"Choosing the machine", machineOptions()});
    return command;
}

std::vector<Command> allCommands() {
    const Option json{"json", "", "Print one JSON object"};
    std::vector commands{recordCommand(), probeCommand()};
    std::ranges::transform(analyses(), std::back_inserter(commands), commandOf);
    commands.front().groups.front().options.push_back(json);
    for (Command& command : std::span(commands).subspan(1))
        command.groups.push_back(
            {"Output",
             {json, Option{"csv", "", "Print its main table as CSV, in seconds, bytes and bytes per second"}.excluding(
                        "json")}});
    return commands;
}

Findings runAnalysis(const Analysis& analysis, const Settings& given) {
    const MpiGroup processes(!analysis.isShared || given.has("alone"), given.text("library"));
    Question question = ask(analysis, given, processes.group().leads() ? progressJob() : Job());
    question.group = processes.group();
    try {
        Findings findings = answer(analysis, question);
        processes.finish();
        if (!question.group.leads())
            throw CommandEnded{0};
        return findings;
    } catch (const Error&) {
        std::ranges::for_each(inputWarnings(question), warn);
        throw;
    }
}

void printMarkdown(const Table& parameters) {
    print("| Parameter | Default | Meaning |\n|---|---|---|\n");
    for (std::size_t row = 0; row < parameters.rows().size(); ++row) {
        const auto text = [&](const char* key) { return parameters.cell(row, *parameters.findColumn(key))->text(); };
        print(fmt::format("| `{}` | {} | {} |\n", text("name"), text("baseline"), text("help")));
    }
}

void printFindings(const Findings& findings, const Settings& given) {
    std::ranges::for_each(findings.warnings, warn);
    if (given.has("json"))
        print(jsonOf(findings));
    else if (given.has("csv"))
        writeCsv(std::cout, findings);
    else if (given.has("markdown"))
        printMarkdown(findings.tables.front());
    else
        print(textOf(findings));
}

void run(const std::vector<std::string>& words) {
    const std::vector<Command> commands = allCommands();
    const auto invocation = parseCommandLine(
        {"headroom-cli", "Headroom: what another machine would do to a parallel program's run time."}, commands, words);
    if (invocation) {
        const auto& [command, given] = *invocation;
        if (command->name == "record")
            runRecord(given);
        else
            printFindings(command->name == "probe" ? runProbe(given) : runAnalysis(analysisNamed(command->name), given),
                          given);
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw InputError("The results could not be written to standard output.");
}

} // namespace
} // namespace headroom::cli

int main(int count, char** words) {
    using namespace headroom;
    try {
        cli::run({words + 1, words + count});
        return 0;
    } catch (const cli::CommandEnded& end) {
        return end.status;
    } catch (const UsageError& error) {
        cli::printError(error.what());
        return cli::kWrongCall;
    } catch (const ProtectedFile& refusal) {
        cli::printError(refusal.withAdvice());
    } catch (const std::bad_alloc&) {
        cli::printError("There is not enough memory for this. Study a part of a recording with --window FROM:TO, or a "
                        "pattern with fewer ranks or steps, or use more memory.");
    } catch (const std::exception& error) {
        cli::printError(error.what());
    }
    return cli::kInputFault;
}
