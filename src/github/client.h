#pragma once

#include "github/http.h"
#include "support/error.h"

#include <functional>
#include <optional>

namespace regress::github {

struct ClientOptions {
    std::string api_url;
    std::string repository; ///< `owner/name`
    std::string token;
    bool dry_run = false;
    double pause = 1;      ///< seconds between writes, and before the first retry
    double max_wait = 300; ///< the longest wait for a rate limit
};

/// An issue, a comment or a pull request.
struct Item {
    std::string id; ///< an issue's number, or a comment's id
    std::string body;
    std::string url;
    bool open = true;
    bool not_planned = false; ///< why it was closed
    std::vector<std::string> labels;
    std::string author; ///< empty for an app, such as GitHub Actions
    std::string title;
    std::string head;         ///< of a pull request, as `head_of` has it
    std::string merge_commit; ///< of one that was merged
};

struct WorkflowRun {
    std::string id;
    std::string title;
    bool is_over = false;
    bool succeeded = false;
};

/// The token may read but not write, as on a pull request from a fork.
class Forbidden : public Error {
public:
    using Error::Error;
};

class NotFound : public Error {
public:
    using Error::Error;
};

/// GitHub's REST API for one repository. Paths are relative to `/repos/<owner>/<name>/`.
///
/// Retries are bounded, and wait as GitHub's documentation asks: `Retry-After`, else the rate limit's reset, else a
/// minute for a secondary limit. The token goes to the API's own origin only, whatever redirects and links say.
class Client {
public:
    explicit Client(ClientOptions options) : options_(std::move(options)) {}

    /// Every page, or the first few. A list of issues has no pull requests.
    [[nodiscard]] std::vector<Item> list(const std::string& path, std::optional<int> pages = {});

    /// Nothing for one that was deleted.
    [[nodiscard]] std::optional<Item> issue(const std::string& number);

    /// The newest hundred that were dispatched.
    [[nodiscard]] std::vector<WorkflowRun> dispatched_runs(const std::string& workflow);

    /// The person whose token this is; empty for an app's.
    [[nodiscard]] std::string login();

    /// For a request that does no harm if it arrives twice.
    void send(const std::string& method, const std::string& path, const std::string& body);

    /// Posts once. When a reply is lost the request may have arrived all the same, so `find` is asked before each
    /// retry.
    Item create(const std::string& path, const std::string& body, const std::function<std::optional<Item>()>& find);

    /// Posts to a webhook, without the token. Its address is a secret, and is never shown.
    void notify(const std::string& url, const std::string& body);

    [[nodiscard]] const ClientOptions& options() const { return options_; }

private:
    /// Nothing if `arrived` says that an unanswered attempt took effect.
    std::optional<Response> call(Request request, const std::string& shown, const std::function<bool()>& arrived);
    [[nodiscard]] Request request_to(const std::string& method, const std::string& path, const std::string& body) const;

    ClientOptions options_;
    bool has_written_ = false;
};

} // namespace regress::github
