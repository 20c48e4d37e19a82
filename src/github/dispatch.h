#pragma once

#include "github/issues.h"
#include "github/publish.h"

namespace regress::github {

/// Starts the workflow that bisects a signal, and sees that it comes to an end. One comment on the issue, if there is
/// one yet, says how it stands.
class Dispatcher {
public:
    Dispatcher(Client& client, Issues& issues, const PublishOptions& options)
        : client_(client), issues_(issues), options_(options) {}

    struct Job {
        std::string issue; ///< empty while it waits for the bisection
        std::string signal;
        std::string config;
    };

    /// TorchBench's way: once, with the config left in a folder whose name is the workflow's input.
    void send_folder(const Job& job, const std::string& folder);

    /// With the config as an input. If every earlier job ended without an answer, another is started.
    void send_config(const Job& job, bool may_begin);

    /// From the job in which a bisection ran out of time.
    void carry_on(const Job& job, std::size_t runs);

    /// Whether a job has failed or was lost.
    [[nodiscard]] bool has_failed(const Job& job);

private:
    [[nodiscard]] std::vector<Item> comments_on(const Job& job);
    [[nodiscard]] bool has_begun(const Job& job, const std::vector<Item>& comments) const;
    /// The workflow runs of this bisection, but for the one that is asking.
    [[nodiscard]] std::vector<WorkflowRun> runs_of(const Job& job);
    void dispatch(const Labels& inputs);
    void start_unless_spent(const Job& job, const std::vector<WorkflowRun>& earlier, const std::string& status);
    void say(const Job& job, const std::string& status);

    Client& client_;
    Issues& issues_;
    const PublishOptions& options_;
};

} // namespace regress::github
