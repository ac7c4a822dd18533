#pragma once

#include "widgets/shell/start/samples.h"

#include <QScrollArea>

class QVBoxLayout;

namespace headroom {

/// What the window shows while nothing is open: the tour, ways to get a trace, samples by question and recent files.
class StartPage : public QScrollArea {
    Q_OBJECT

public:
    explicit StartPage(const std::vector<SampleStudy>& samples);

    void showRecent(const std::vector<std::filesystem::path>& files);

signals:
    void tourRequested();
    void recordRequested();
    void browseRequested();
    void folderRequested();
    void benchRequested();
    void fileChosen(const std::filesystem::path& file);
    /// In place of that, for a sample that has a machine of its own.
    void sampleChosen(const headroom::SampleStudy& sample);

private:
    QLayout* makeWaysIn();
    QWidget* makeDropPlace();
    QLayout* makeLists(const std::vector<SampleStudy>& samples);
    QLayout* makePatterns();
    void addCard(QVBoxLayout& list, QWidget* detail, const SampleStudy& opened);

    QVBoxLayout* recent_;
};

} // namespace headroom
