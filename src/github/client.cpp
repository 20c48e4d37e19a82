#include "github/client.h"

#include "github/actions.h"
#include "support/console.h"
#include "support/json.h"
#include "support/text.h"
#include "support/time.h"

#include <fmt/format.h>

#include <cmath>
#include <thread>

namespace regress::github {
namespace {

constexpr int most_attempts = 6;
constexpr int most_redirects = 5;
constexpr int most_pages = 200;
constexpr double secondary_limit_pauses = 60;

void sleep_for(double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

Item item_of(const Json& json, bool is_comment) {
    Item item{json[is_comment ? "id" : "number"].text(), json["body"].text(), json["html_url"].text(),
              json["state"].text() != "closed"};
    item.not_planned = !item.open && json["state_reason"].text() == "not_planned";
    for (const auto& label : json["labels"].items()) {
        item.labels.push_back((label.is_object() ? label["name"] : label).text());
    }
    item.author = json["user"]["type"].text() == "Bot" ? "" : json["user"]["login"].text();
    item.title = json["title"].text();
    item.head = head_of(json["head"]["repo"]["full_name"].text(), json["head"]["sha"].text());
    item.merge_commit = json["merged_at"] ? json["merge_commit_sha"].text() : "";
    return item;
}

/// How long a rate limit asks to wait; nothing if the reply is no rate limit.
std::optional<double> rate_limit_wait(Response& response, double pause) {
    if (const auto after = response.headers["retry-after"]; !after.empty()) {
        const auto seconds = text::whole_number(after);
        return seconds ? static_cast<double>(*seconds) : std::max(0.0, parse_date(after).value_or(0) - now());
    }
    if (response.status != 403 && response.status != 429) {
        return std::nullopt;
    }
    if (response.headers["x-ratelimit-remaining"] == "0") {
        return std::max(0.0,
                        static_cast<double>(text::whole_number(response.headers["x-ratelimit-reset"]).value_or(0)) -
                            now()) +
               pause;
    }
    return response.status == 429 || text::contains(text::lower(response.body), "rate limit")
               ? std::optional(secondary_limit_pauses * pause)
               : std::nullopt;
}

Response follow_redirects(Request& request, const std::string& shown) {
    for (int redirects = 0;; ++redirects) {
        auto response = exchange(request);
        if (response.status / 100 != 3) {
            return response;
        }
        request.url = same_origin_url(request.url, response.headers["location"]);
        if (request.url.empty() || redirects == most_redirects) {
            throw outside_error(shown + ": was redirected to another host, or too often",
                                "The token is never sent elsewhere. Check GITHUB_API_URL.");
        }
    }
}

std::string next_page(const std::string& links) {
    for (const auto link : text::split(links, '<')) {
        if (text::contains(link, "rel=\"next\"")) {
            return std::string(link.substr(0, link.find('>')));
        }
    }
    return {};
}

} // namespace

Request Client::request_to(const std::string& method, const std::string& path, const std::string& body) const {
    return {method,
            fmt::format("{}/repos/{}/{}", options_.api_url, options_.repository, path),
            body,
            {"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28",
             "Authorization: Bearer " + options_.token}};
}

std::optional<Response> Client::call(Request request, const std::string& shown, const std::function<bool()>& arrived) {
    if (request.method != "GET" && options_.dry_run) {
        console::print_text(fmt::format("{}\n{}\n\n", shown, request.body));
        return Response{.body = R"({"number": "NEW", "id": "NEW"})"};
    }
    if (request.method != "GET" && std::exchange(has_written_, true)) {
        sleep_for(options_.pause);
    }
    for (int attempt = 1;; ++attempt) {
        auto response = follow_redirects(request, shown);
        if (response.status / 100 == 2) {
            return response;
        }
        const auto reply =
            options_.token.empty() ? response.body : text::replace_all(response.body, options_.token, "***");
        const auto message = fmt::format(
            "{}: {}", shown,
            response.status == 0 ? response.failure
                                 : fmt::format("{} {}", response.status, text::shorten(text::printable(reply), 300)));
        if (response.is_untrusted) {
            throw outside_error(message, "For a private authority, name its certificate in SSL_CERT_FILE.");
        }
        const auto limited = rate_limit_wait(response, options_.pause);
        const bool unanswered = response.status == 0 || response.status >= 500;
        if (!limited && response.status == 403) {
            throw Forbidden(Exit::outside_failure, message,
                            "Give the job `issues: write`, `pull-requests: write` and `actions: write`.");
        }
        if (response.status == 404 || response.status == 410) {
            throw NotFound(Exit::outside_failure, message,
                           "Check the names, and that the token may see the repository.");
        }
        if ((!limited && !unanswered) || attempt == most_attempts) {
            throw outside_error(message, "Running the command again is safe.");
        }
        const double wait = limited.value_or(options_.pause * std::exp2(attempt - 1));
        if (wait > options_.max_wait) {
            throw outside_error(
                message, fmt::format("GitHub asks to wait {}, which is past --max-wait.", format_duration(wait)));
        }
        console::warn(fmt::format("{}; trying again in {}", message, format_duration(wait)));
        sleep_for(wait);
        if (unanswered && arrived && arrived()) {
            return std::nullopt;
        }
    }
}

std::vector<Item> Client::list(const std::string& path, std::optional<int> pages) {
    std::vector<Item> items;
    auto request = request_to("GET", path + (text::contains(path, "?") ? "&" : "?") + "per_page=100", "");
    for (int page = 0; !options_.dry_run && !request.url.empty() && page != pages; ++page) {
        auto response = *call(request, "GET " + path, {});
        if (!text::trim(response.body).starts_with('[')) {
            throw outside_error(fmt::format("GET {}: the reply is not a list", path), "Check GITHUB_API_URL.");
        }
        for (const auto& json : Json::parse(response.body).items()) {
            if (!json.has("pull_request")) {
                items.push_back(item_of(json, path.ends_with("comments")));
            }
        }
        const auto next = next_page(response.headers["link"]);
        request.url = same_origin_url(request.url, next);
        if (!next.empty() && (request.url.empty() || page == most_pages)) {
            throw outside_error(fmt::format("GET {}: the pages lead to another host, or never end", path));
        }
    }
    return items;
}

std::optional<Item> Client::issue(const std::string& number) {
    const auto path = "issues/" + number;
    try {
        return options_.dry_run
                   ? Item{number}
                   : item_of(Json::parse(call(request_to("GET", path, ""), "GET " + path, {})->body), false);
    } catch (const NotFound&) {
        return std::nullopt;
    }
}

std::vector<WorkflowRun> Client::dispatched_runs(const std::string& workflow) {
    const auto path = fmt::format("actions/workflows/{}/runs?event=workflow_dispatch&per_page=100", workflow);
    const auto reply = options_.dry_run ? "{}" : call(request_to("GET", path, ""), "GET " + path, {})->body;
    std::vector<WorkflowRun> runs;
    for (const auto& run : Json::parse(reply)["workflow_runs"].items()) {
        runs.push_back({run["id"].text(), run["display_title"].text(), run["status"].text() == "completed",
                        run["conclusion"].text() == "success"});
    }
    return runs;
}

std::string Client::login() {
    auto request = request_to("GET", "", "");
    request.url = options_.api_url + "/user";
    try {
        return Json::parse(call(request, "GET user", {})->body)["login"].text();
    } catch (const Forbidden&) {
        return {};
    }
}

void Client::send(const std::string& method, const std::string& path, const std::string& body) {
    call(request_to(method, path, body), method + " " + path, {});
}

Item Client::create(const std::string& path, const std::string& body,
                    const std::function<std::optional<Item>()>& find) {
    std::optional<Item> found;
    const auto response =
        call(request_to("POST", path, body), "POST " + path, [&] { return (found = find()).has_value(); });
    return response ? item_of(Json::parse(response->body), path.ends_with("comments")) : *found;
}

void Client::notify(const std::string& url, const std::string& body) {
    call({"POST", url, body}, "POST to the webhook", {});
}

} // namespace regress::github
