#include "github/waits.h"

#include "support/text.h"
#include "support/time.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace regress::github {
namespace {

using nlohmann::json;

constexpr const char* waiting_note = "waiting";

json parse_note(const std::string& note) {
    return note.empty() ? json() : json::parse(note);
}

} // namespace

void Waits::begin(const json& signal) {
    json kept{{"since", now()}};
    for (const char* part : {"id", "title", "markdown", "findings", "packages"}) {
        kept[part] = signal.at(part);
    }
    issues_.remember(signal.at("id"), waiting_note, dump(kept));
}

void Waits::end(const std::string& id) {
    if (!issues_.recall(id, waiting_note).empty()) {
        issues_.remember(id, waiting_note, "");
    }
}

json Waits::signal_of(const std::string& id) const {
    const auto decision = ledger_ == nullptr ? std::nullopt : ledger_->decision_on(id);
    const bool is_taken = decision && (decision->verdict != "linked" || !decision->issue.empty());
    return parse_note(is_taken ? "" : issues_.recall(id, waiting_note));
}

bool Waits::is_overdue(const json& kept) const {
    return now() - kept.at("since").get<double>() >= longest_;
}

json Waits::result_of(const std::string& id) const {
    return parse_note(ledger_ == nullptr ? "" : ledger_->recall_bisection(id));
}

bool is_cleared(const json& signal, const json& result) {
    return result.at("outcome") == "not_reproduced" && signal.at("packages").empty();
}

std::array<std::string, 2> words_of(const json& signal, const json& result) {
    // This leaves room in a title for the culprit.
    constexpr std::size_t longest_change = 110;
    const auto title = signal.at("title").get<std::string>();
    if (!result.contains("opening") || !signal.contains("findings")) {
        return {title, signal.at("markdown")};
    }
    const auto opening = result.at("opening").get<std::string>() + "\n";
    if (result.at("cause").is_null()) {
        return {title, opening + signal.at("markdown").get<std::string>()};
    }
    return {
        fmt::format("{}, caused by {}", text::shorten(title, longest_change), result.at("cause").get<std::string>()),
        opening + signal.at("findings").get<std::string>()};
}

} // namespace regress::github
