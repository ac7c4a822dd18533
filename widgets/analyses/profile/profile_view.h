#pragma once

#include "engine/analyses/profile/profile.h"
#include "widgets/session/live.h"
#include "widgets/session/window_page.h"

class QLabel;
class QPushButton;

namespace headroom {

class CallTree;
class FlameView;
class PagedView;
class PlainTable;
class SourcePanel;

/// The efficiencies, the causes of waiting, the call tree and the flame graph, above the source of what is chosen.
class ProfileView : public QWidget, public WindowPage {
    Q_OBJECT

public:
    explicit ProfileView(PageHost& host);

    const LiveState& live() const { return live_; }
    void saveState(ViewState& state) const override;
    void restoreState(const ViewState& state) override;

private:
    struct Asked {
        std::shared_ptr<const Study> study;
        std::vector<Scenario> scenarios;
        std::size_t active = 0;

        bool operator==(const Asked&) const = default;
    };
    /// A row of the causes or the waits, or else a call path.
    struct Choice {
        const PlainTable* table = nullptr;
        PathId path = 0;
        WaitState state = WaitState::LateSender;
    };

    static std::shared_ptr<const Profile> answer(const Asked& asked, const std::shared_ptr<const Profile>& before,
                                                 const Job& job);
    std::optional<Asked> ask() const;
    QWidget* makeCausesPage();
    void showProfile();
    void showEfficiencies(const Profile& profile);
    void showDelays(const Profile& profile);
    void choose(const Choice& choice);
    void showProgress();
    void applyRemedy();
    void resizeEvent(QResizeEvent* event) override;

    PageHost& host_;
    Live<Asked, Profile> live_;
    QLabel* summary_;
    QPushButton* remedy_;
    PlainTable* efficiencies_;
    PlainTable* causes_;
    PlainTable* waits_;
    CallTree* tree_;
    FlameView* flames_;
    SourcePanel* source_;
    PagedView* pages_;
    QWidget* causesPage_ = nullptr;
    QWidget* body_;
    /// Dims the body while it is stale.
    QWidget* veil_ = nullptr;
    /// Absent while it follows the first cause.
    std::optional<Choice> choice_;
};

} // namespace headroom
