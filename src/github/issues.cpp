#include "github/issues.h"

#include "support/console.h"
#include "support/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace regress::github {
namespace {

// Every issue asks for this label, which keeps the search for them short in a repository with many.
constexpr const char* own_label = "regress";
constexpr std::size_t longest_title = 250;

// A thousand issues and pull requests reach back past the week in which a signal may still open one, in all but the
// busiest repositories.
constexpr int pages_of_newest = 10;

/// GitHub makes mentions of a title's words too.
std::string plain_title(const std::string& title) {
    return text::shorten(text::replace_all(text::shorten(title, longest_title - 50), "@", "@\u2060"), longest_title);
}

/// It notes the title that goes with it, which tells later whether a person has changed that.
std::string body_of(const std::string& id, const std::string& title, const std::string& words) {
    return marker("signal", id) + marker("title", plain_title(title)) + words;
}

} // namespace

std::string marker(std::string_view kind, const std::string& key) {
    return fmt::format("<!-- regress-{}: {} -->\n", kind, text::join(text::tokens(text::lower(key)), "-"));
}

std::optional<Item> marked(const std::vector<Item>& items, const std::string& mark) {
    const auto found =
        std::ranges::find_if(items, [&](const Item& item) { return item.body.starts_with(text::trim(mark)); });
    return found == items.end() ? std::nullopt : std::optional(*found);
}

bool has_marker(const std::vector<Item>& items, std::string_view kind) {
    return marked(items, fmt::format("<!-- regress-{}:", kind)).has_value();
}

std::string dump(const nlohmann::json& value) {
    return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

const std::vector<Item>& Issues::load() {
    if (!labelled_) {
        labelled_ = client_.list(fmt::format("issues?state=all&labels={}", own_label));
    }
    return *labelled_;
}

std::optional<Item> Issues::find(const std::vector<std::string>& ids) {
    const auto& labelled = load();
    std::optional<Item> issue;
    const auto number = recall(ids[0], "issue");
    for (const auto& id : ids) {
        issue = issue ? issue : marked(labelled, marker("signal", id));
    }
    if (text::whole_number(number) && (!issue || issue->id != number)) {
        // One that was deleted stays deleted.
        return client_.issue(number).value_or(Item{.id = number, .open = false});
    }
    for (const auto& id : ids) {
        issue = issue ? issue : find_unlabelled(marker("signal", id));
    }
    if (issue) {
        remember_issue(ids[0], *issue);
    }
    return issue;
}

/// GitHub drops the labels of a token without push access.
std::optional<Item> Issues::find_unlabelled(const std::string& mark) {
    if (!newest_) {
        newest_ = client_.list("issues?state=all", pages_of_newest);
    }
    for (const auto& issue : *newest_) {
        if (marked({issue}, mark) && is_own(issue)) {
            return issue;
        }
    }
    return std::nullopt;
}

Item Issues::open(const std::string& id, const std::string& title, const std::string& words,
                  std::vector<std::string> labels) {
    labels.emplace_back(own_label);
    auto issue = client_.create(
        "issues", dump({{"title", plain_title(title)}, {"body", body_of(id, title, words)}, {"labels", labels}}), [&] {
            labelled_ = newest_ = std::nullopt;
            return find({id});
        });
    remember_issue(id, issue);
    report("Opened issue " + issue.id);
    return issue;
}

void Issues::rewrite(const Item& issue, const std::string& id, const std::string& title, const std::string& words) {
    if (const auto body = body_of(id, title, words); text::trim(issue.body) != text::trim(body)) {
        nlohmann::json changes{{"body", body}};
        if (text::contains(issue.body, text::trim(marker("title", issue.title)))) {
            changes["title"] = plain_title(title);
        }
        client_.send("PATCH", "issues/" + issue.id, dump(changes));
        report("Updated issue " + issue.id);
    }
}

void Issues::close(const Item& issue) {
    client_.send("PATCH", "issues/" + issue.id, dump({{"state", "closed"}, {"state_reason", "completed"}}));
    report("Closed issue " + issue.id);
}

void Issues::reopen(const Item& issue) {
    client_.send("PATCH", "issues/" + issue.id, dump({{"state", "open"}}));
    report("Reopened issue " + issue.id);
}

void Issues::close_duplicates(const Item& issue, std::span<const std::string> former_ids) {
    for (const auto& id : former_ids) {
        if (const auto other = marked(load(), marker("signal", id)); other && other->open && other->id != issue.id) {
            keep_comment(other->id, marker("duplicate", id), fmt::format("This is the same change as #{}.", issue.id));
            close(*other);
        }
    }
}

std::vector<Item> Issues::comments(const std::string& number) {
    return client_.list(fmt::format("issues/{}/comments", number));
}

bool Issues::keep_comment(const std::string& number, const std::string& mark, const std::string& words) {
    const auto find = [&] { return marked(comments(number), mark); };
    const auto old = find();
    if (old && text::trim(old->body) == text::trim(mark + words)) {
        return false;
    }
    if (old) {
        client_.send("PATCH", "issues/comments/" + old->id, dump({{"body", mark + words}}));
    } else {
        client_.create(fmt::format("issues/{}/comments", number), dump({{"body", mark + words}}), find);
    }
    report(fmt::format("{} a comment on {}", old ? "Updated" : "Added", number));
    return true;
}

std::string Issues::recall(const std::string& id, const std::string& name) const {
    return ledger_ == nullptr ? "" : ledger_->recall(id, name + " in " + text::lower(client_.options().repository));
}

void Issues::remember(const std::string& id, const std::string& name, const std::string& value) {
    if (ledger_ != nullptr) {
        ledger_->remember(id, name + " in " + text::lower(client_.options().repository), value);
    }
}

void Issues::remember_issue(const std::string& id, const Item& issue) {
    remember(id, "issue", issue.id);
    if (ledger_ != nullptr) {
        ledger_->remember_issue(id, issue.url);
    }
}

void Issues::report(const std::string& action) const {
    if (!client_.options().dry_run) {
        console::print_text(text::printable(action) + ".\n");
    }
}

} // namespace regress::github
