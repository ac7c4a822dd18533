#include "app/gui/export_commands.h"

#include "engine/output/goal_export.h"
#include "engine/output/trace_events.h"
#include "engine/project/input_files.h"
#include "engine/project/private_paths.h"
#include "widgets/analyses/registry.h"
#include "widgets/kit/file_prompt.h"
#include "widgets/kit/qt_text.h"
#include "widgets/kit/toast.h"
#include "widgets/report/chart_export.h"
#include "widgets/report/report_content.h"
#include "widgets/report/report_writer.h"
#include "widgets/report/scenario_outcomes.h"
#include "widgets/shell/dialogs/figure_dialog.h"
#include "widgets/shell/dialogs/report_plan_dialog.h"

#include <QClipboard>
#include <QGuiApplication>

namespace headroom {

ExportCommands::ExportCommands(Session& session, Banner& banner, std::function<ExportOptions()> options)
    : session_(session), banner_(banner), options_(std::move(options)), menu_("&Export") {
    for (const Exports& each : allExports()) {
        for (const Chart& chart : each.charts)
            addCommand(menu_, toQt(chart.title) + "…", chart, [this, chart] { previewChart(chart); });
        menu_.addSeparator();
    }
    addCommand(menu_, "&Predicted run as Trace Event JSON…", {}, [this] { saveTraceEvents(); });
    addCommand(menu_, "&Workload as GOAL…", {}, [this] { saveGoal(); });
}

void ExportCommands::addCommand(QMenu& menu, const QString& text, const Chart& chart,
                                const std::function<void()>& act) {
    QAction* action = menu.addAction(text, this, act);
    const auto enable = [this, action, chart] {
        const bool applies =
            !whyNotDrawn(chart, session_.isOpen() ? session_.study().get() : nullptr, session_.project());
        action->setEnabled(applies);
        action->setVisible(applies || chart.name.empty());
    };
    connect(&session_, &Session::changed, action, enable);
    enable();
}

void ExportCommands::previewChart(const Chart& chart) {
    draw(chart, withNamedScenarios(session_.study().get(), session_.project()), [this, chart](const Figure& figure) {
        const std::string key = figureKey(chart.name);
        const auto keep = [this, key](const Settings& style) {
            session_.edit("Style a figure", [&](Project& project) { project.setSettings(key, style); });
        };
        auto* dialog =
            new FigureDialog(toQt(chart.title), figure, session_.project().settingsOf(key), banner_.window());
        connect(dialog, &FigureDialog::exportAsked, this, [this, keep, chart, figure](const Settings& style) {
            keep(style);
            saveChart(chart, figure, FigureStyle::read(style));
        });
        connect(dialog, &FigureDialog::copyAsked, this, [this, keep, dialog](const Settings& style) {
            keep(style);
            QGuiApplication::clipboard()->setImage(dialog->page()->toImage());
            showToast(banner_.window(), "Copied to the clipboard");
        });
        dialog->open();
    });
}

void ExportCommands::saveChart(const Chart& chart, const Figure& figure, const FigureStyle& style) {
    const auto chosen = [this, chart, figure, style](const std::filesystem::path& file) {
        try {
            if (isDataFile(file))
                return draw(chart, session_.project(), [this, chart, file](const Figure& data) {
                    exportData(chart, data, file);
                    showToast(banner_.window(), "Exported " + shortName(file));
                });
            exportPage(Page(figure, style), file);
            showToast(banner_.window(), "Exported " + shortName(file));
        } catch (const Error& fault) {
            banner_.present(Banner::Kind::Problem, toQt(fault.what()));
        }
    };
    askWhereToSave(banner_.window(), "Export: " + toQt(chart.title),
                   (session_.isOpen() ? plainName(session_.location()) + "-" : "") + toQt(chart.name),
                   {{"SVG drawing", "svg"}, {"PDF document", "pdf"}, {"PNG image", "png"}, {"CSV data", "csv"}},
                   kFigureOutput, chosen);
}

void ExportCommands::saveTraceEvents() {
    const auto chosen = [this](const std::filesystem::path& file) {
        auto work = [this, file, study = session_.study(), document = session_.document()](const Job& job) {
            const Run run = study->predict(document.project.active(), {.detail = Detail::Timeline}, job).predicted;
            if (run.deadlock)
                throw InputError("There is no predicted run to export. " + *run.deadlock);
            writeUnsealed(file,
                          [&](std::ostream& out) { writeTraceEvents(out, study->workload(), *run.timeline, job); });
            return [this, file] { showToast(banner_.window(), "Exported " + shortName(file)); };
        };
        start("Exporting the predicted run", work);
    };
    askWhereToSave(banner_.window(), "Export the predicted run", plainName(session_.location()) + "-predicted",
                   {{"Trace Event JSON, for Perfetto", "json"}}, kTimelineOutput, chosen);
}

void ExportCommands::saveGoal() {
    const auto chosen = [this](const std::filesystem::path& file) {
        auto work = [this, file, study = session_.study(), document = session_.document()](const Job& job) {
            std::vector<std::string> losses;
            saveSchedule(file,
                         [&](std::ostream& out) { losses = writeAsGoal(out, *study, document.project.active(), job); });
            return [this, file, losses] {
                showToast(banner_.window(), "Exported " + shortName(file));
                if (!losses.empty())
                    banner_.present(Banner::Kind::Notice, joinToQt(losses, " "));
            };
        };
        start("Exporting the workload", work);
    };
    askWhereToSave(banner_.window(), "Export the workload", plainName(session_.location()) + "-exported",
                   {{"GOAL schedule", "goal"}}, kScheduleOutput, chosen);
}

void ExportCommands::makeReport(const SaveProject& saveProject) {
    auto* dialog =
        new ReportPlanDialog(planReport(allExports(), *session_.study(), session_.project()), banner_.window());
    connect(dialog, &QDialog::accepted, this, [this, dialog, saveProject] {
        const ReportPlan plan = dialog->plan();
        session_.edit("Plan the report", [&](Project& project) { project.setSettings(kReportKey, plan.settings()); });
        if (plan.has(section::kCommand))
            saveProject([this](const Document& saved) { saveReport(saved); });
        else
            saveReport(session_.document());
    });
    dialog->open();
}

void ExportCommands::saveReport(const Document& saved) {
    const auto chosen = [this, saved](const std::filesystem::path& file) {
        auto work = [this, file, saved, study = session_.study()](const Job& job) {
            checkReport(file);
            const std::vector<std::string> command{"report",
                                                   discreetPath(saved.file, resolved(file).parent_path()).string(),
                                                   "-o", file.filename().string()};
            return [this, file, report = gatherReport(allExports(), {study, saved.project, {}, job}, command)] {
                writeReport(report, file);
                showToast(banner_.window(), "Wrote " + shortName(file));
            };
        };
        start("Writing the report", work);
    };
    askWhereToSave(banner_.window(), "Write a report", plainName(session_.location()) + "-report",
                   {{"Web page", "html"}, {"PDF document", "pdf"}}, kFigureOutput, chosen);
}

void ExportCommands::draw(const Chart& chart, const Project& project, const Deliver& deliver) {
    auto work = [chart, deliver, study = session_.study(), project, options = options_()](const Job& job) {
        return [deliver, figure = makeFigure(chart, {study, project, options, job})] { deliver(figure); };
    };
    start("Exporting: " + toQt(chart.title), work);
}

void ExportCommands::start(const QString& title, BackgroundTask::Work work) {
    // One at a time, since starting another would drop the one under way.
    menu_.setEnabled(false);
    connect(
        &task_, &BackgroundTask::ended, &menu_, [this] { menu_.setEnabled(true); }, Qt::SingleShotConnection);
    task_.start(title, std::move(work), [this](const std::exception_ptr& failure) {
        banner_.present(Banner::Kind::Problem, messageOf(failure));
    });
}

} // namespace headroom
