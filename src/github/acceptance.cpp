#include "github/acceptance.h"

#include "model/gate.h"
#include "support/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace regress::github {
namespace {

using nlohmann::json;

constexpr std::string_view kind_of_marker = "accepts";

// In thousandths, for a removal or a move from 0.
constexpr std::uint64_t any_loss = 99'999;

/// A night's machine has other dimensions than a gate's.
std::string id_of(const json& series) {
    return text::digest(series.at("benchmark").get<std::string>() + "\n" + series.at("metric").get<std::string>())
        .substr(0, 8);
}

std::uint64_t thousandths_lost(const json& series) {
    const auto& change = series.at("change");
    const double size = change.is_number() ? 1000 * std::abs(std::log1p(change.get<double>())) : INFINITY;
    return size < any_loss ? static_cast<std::uint64_t>(size) : any_loss;
}

/// Each series' id, and the loss that was accepted.
std::map<std::string, std::uint64_t> accepted_in(const std::string& comment) {
    const auto start = fmt::format("<!-- regress-{}:", kind_of_marker);
    const auto lines = text::split(comment, '\n');
    const auto words = lines.size() > 1 && lines[1].starts_with(start) ? text::tokens(lines[1].substr(start.size()))
                                                                       : std::vector<std::string>{};
    std::map<std::string, std::uint64_t> losses;
    for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
        losses[words[i]] = std::max(losses[words[i]], text::whole_number(words[i + 1]).value_or(0));
    }
    return losses;
}

/// A night measures the change anew, and on another machine it may be larger. Much more than that is another change.
bool is_covered(const json& series, const std::map<std::string, std::uint64_t>& losses) {
    constexpr std::uint64_t noise = 30;
    const auto accepted = losses.find(id_of(series));
    const bool is_missing = series.at("status") == "missing";
    return accepted != losses.end() && (is_missing || series.at("status") == "ok") &&
           (is_missing ? any_loss : thousandths_lost(series)) <= accepted->second * 3 / 2 + noise;
}

} // namespace

std::string acceptance_marker(const json& accepted) {
    std::string words;
    for (const auto& series : accepted) {
        words += fmt::format("{} {} ", id_of(series), thousandths_lost(series));
    }
    return words.empty() ? "" : marker(kind_of_marker, words);
}

const std::vector<Item>& Acceptances::merged() {
    // Five hundred reach back past the nights in which a signal is told, in all but the busiest repositories.
    constexpr int pages = 5;
    if (!merged_) {
        merged_.emplace();
        try {
            merged_ = client_.list("pulls?state=closed&sort=updated&direction=desc", pages);
        } catch (const Forbidden&) {
            return *merged_; // a job that may not read pull requests has no gate's comments either
        }
        std::erase_if(*merged_, [](const Item& one) {
            return std::ranges::count(one.labels, accepting_label, text::lower) == 0;
        });
    }
    return *merged_;
}

std::vector<std::string> Acceptances::of(const json& signal) {
    std::set<std::string> commits{signal.at("end").is_string() ? signal.at("end").get<std::string>() : ""};
    for (const auto& suspect : signal.value("suspects", json::array())) {
        commits.insert(suspect.at("commit").get<std::string>());
    }
    commits.erase("");
    std::vector<std::string> numbers;
    std::map<std::string, std::uint64_t> losses;
    for (const auto& pull_request : commits.empty() ? std::vector<Item>{} : merged()) {
        if (!commits.contains(pull_request.merge_commit)) {
            continue;
        }
        numbers.push_back(pull_request.id);
        for (const auto& comment : issues_.comments(pull_request.id)) {
            for (const auto& [id, loss] : issues_.is_own(comment) ? accepted_in(comment.body) : decltype(losses){}) {
                losses[id] += loss;
            }
        }
    }
    const auto& all = signal.at("benchmarks");
    const bool is_accepted =
        !losses.empty() && signal.at("kind") != "variance" && std::ranges::all_of(all, [&](const json& series) {
            return (series.at("status") == "ok" && series.at("worse") == false) || is_covered(series, losses);
        });
    return is_accepted ? numbers : std::vector<std::string>{};
}

} // namespace regress::github
