#include "config/settings.h"

#include "model/questions.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::config {
namespace {

/// A long time. A bare number is of `unit`, since nobody means seconds.
double seconds_in(const Yaml& node, double unit) {
    return node.text().find_first_not_of("0123456789.") == std::string::npos ? unit * node.positive() : node.quantity();
}

Rule read_rule(const Yaml& node) {
    node.allow(
        {"match", "metric", "min_effect", "better", "direction", "ignore", "repeats", "budget", "owners", "paths"});
    Rule rule{.match = node["match"] ? node["match"].texts() : std::vector<std::string>{"*"},
              .owners = node["owners"].texts(),
              .paths = node["paths"].texts()};
    if (node["metric"]) {
        rule.metric = node["metric"].text();
    }
    if (node["min_effect"]) {
        rule.min_effect = node["min_effect"].percent();
    }
    if (node["better"]) {
        rule.better = static_cast<Better>(node["better"].choice({"lower", "higher"}));
    }
    if (node["direction"]) {
        rule.direction = static_cast<Direction>(node["direction"].choice({"both", "increase", "decrease"}));
    }
    if (node["ignore"]) {
        rule.ignore = node["ignore"].truth();
    }
    if (node["repeats"]) {
        rule.repeats = node["repeats"].truth();
    }
    if (node["budget"]) {
        rule.budget = node["budget"].quantity();
    }
    for (auto& owner : rule.owners) {
        owner.erase(0, owner.find_first_not_of('@'));
        if (owner.empty() ||
            text::lower(owner).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_/.") != std::string::npos) {
            throw node["owners"].error("must be GitHub user or team names");
        }
    }
    return rule;
}

Mapping read_mapping(const Yaml& node) {
    node.allow({"files", "results", "benchmark", "metric", "value", "iterations", "unit", "better", "status",
                "dimensions", "commit", "time", "runs"});
    const auto pointer = [](const Yaml& text) {
        return text.text().empty() || text.text().starts_with('/')
                   ? text.text()
                   : throw text.error("must be a JSON Pointer", "It starts with a slash, as /stats/median does.");
    };
    if (!node["value"] && !node["iterations"]) {
        throw node.error("needs `value` or `iterations`");
    }
    Mapping mapping{node["files"] ? node["files"].text() : "*",
                    pointer(node["results"]) == "/" ? "" : pointer(node["results"]),
                    node["benchmark"].text(),
                    node["metric"].text(),
                    pointer(node["value"]),
                    pointer(node["iterations"]),
                    node["unit"].text(),
                    pointer(node["status"]),
                    pointer(node["commit"]),
                    pointer(node["time"])};
    if (node["better"]) {
        mapping.better = static_cast<Better>(node["better"].choice({"lower", "higher"}));
    }
    mapping.runs = pointer(node["runs"]);
    for (const auto& dimension : node["dimensions"].members()) {
        mapping.dimensions[dimension.key()] = dimension.text();
    }
    return mapping;
}

/// A pattern for all benchmarks, or one for each pattern of their names.
std::vector<ProfilePlace> read_profile_places(const Yaml& node) {
    std::vector<ProfilePlace> places;
    for (const auto& entry : node.is_map() || !node ? std::span(node.members()) : std::span(&node, 1)) {
        const auto path = fs::path(entry.text()).lexically_normal();
        if (path.empty() || path.is_absolute() || *path.begin() == ".." || path == ".") {
            throw entry.error("must be a path within a run's folder", "Such as traces/{benchmark}.json.gz, in quotes.");
        }
        places.push_back({node.is_map() ? entry.key() : "*", path.string()});
    }
    return places;
}

/// A pattern must fit the whole name, and other text any part.
bool picks(std::string_view filter, const SeriesKey& key) {
    return text::contains(label(key), filter) || fits(filter, key);
}

bool is_named(const Rule& rule, const SeriesKey& key) {
    return std::ranges::any_of(rule.match, [&](const std::string& pattern) { return fits(pattern, key); });
}

} // namespace

std::vector<std::string> idle_rules(const Settings& settings, std::span<const Key> keys) {
    std::vector<std::string> warnings;
    for (std::size_t i = 0; i < settings.rules.size() && !keys.empty(); ++i) {
        const auto& rule = settings.rules[i];
        if (std::ranges::any_of(
                keys, [&](Key key) { return text::matches(rule.metric, key->metric) && is_named(rule, *key); })) {
            continue;
        }
        std::set<std::string> metrics;
        std::set<std::string> names;
        for (const auto* key : keys) {
            is_named(rule, *key) ? metrics.insert(key->metric) : names.insert(key->benchmark);
        }
        const auto& choices = metrics.empty() ? names : metrics;
        const auto wrong = metrics.empty() ? text::join(rule.match, ", ") : rule.metric;
        warnings.push_back(fmt::format("rule {} under `benchmarks` in the settings does nothing: no {} fits '{}'. {}",
                                       i + 1, metrics.empty() ? "benchmark" : "metric", wrong,
                                       text::suggestion(wrong, {choices.begin(), choices.end()})));
    }
    return warnings;
}

Policy Settings::policy(const SeriesKey& key) const {
    Policy result{min_effect, better_of(key), !key.meaning.better,
                  key.meaning.sort == Sort::work ? Direction::neither : Direction::both};
    // A score on other questions would differ by about this much, so less is no news, however well it repeats.
    if (const auto questions = questions_of(key)) {
        result.min_effect = largest_sampling_error(*questions);
    }
    for (const auto& rule : rules) {
        if (!text::matches(rule.metric, key.metric) || !is_named(rule, key)) {
            continue;
        }
        result.min_effect = rule.min_effect.value_or(result.min_effect);
        result.better = rule.better.value_or(result.better);
        result.better_guessed &= !rule.better;
        result.direction = rule.direction.value_or(result.direction);
        result.ignore = rule.ignore.value_or(result.ignore);
        result.repeats = rule.repeats.value_or(result.repeats);
        result.budget = rule.budget ? rule.budget : result.budget;
        result.owners.insert(result.owners.end(), rule.owners.begin(), rule.owners.end());
        result.paths.insert(result.paths.end(), rule.paths.begin(), rule.paths.end());
    }
    result.ignore |= !shard.holds(key);
    result.ignore |=
        changed_files && !result.paths.empty() &&
        std::ranges::none_of(*changed_files, [&](const std::string& file) { return covers(result.paths, file); });
    result.ignore |= !filters.empty() &&
                     std::ranges::none_of(filters, [&](const std::string& filter) { return picks(filter, key); });
    return result;
}

Settings read_settings(const Yaml& document) {
    Settings settings;
    read_recipe(document,
                {"min_effect", "settle_after", "benchmarks", "score", "matrix", "github", "readers", "columns",
                 "history", "profile_files", "unused_paths"},
                settings.recipe);
    if (document["min_effect"]) {
        settings.min_effect = document["min_effect"].percent();
    }
    if (const auto& node = document["settle_after"]) {
        settings.settle_after = seconds_in(node, 86400);
    }
    for (const auto& rule : document["benchmarks"].items()) {
        settings.rules.push_back(read_rule(rule));
    }
    settings.unused_paths = document["unused_paths"].texts();
    std::ranges::transform(document["readers"].items(), std::back_inserter(settings.mappings.json), read_mapping);
    for (const auto& column : document["columns"].members()) {
        constexpr std::array roles{Role::parameter, Role::result, Role::remark, Role::trial,
                                   Role::iteration, Role::status, Role::fact};
        settings.mappings.columns[text::lower(column.key())] =
            roles.at(column.choice({"identity", "result", "remark", "trial", "iteration", "status", "environment"}));
    }
    settings.mappings.profiles = read_profile_places(document["profile_files"]);
    document["score"].allow({"domains"});
    document["score"]["domains"].allow({"nlp", "classification", "segmentation", "speech", "recommendation"});
    for (const auto& domain : document["score"]["domains"].members()) {
        settings.domains[domain.key()] = domain.texts();
    }
    document["history"].allow({"keep_iterations"});
    if (const auto& node = document["history"]["keep_iterations"]; node && node.text() != "all") {
        const auto count = text::whole_number(node.text());
        settings.keep_iterations = count ? *count : throw node.error("must be a whole number, or all");
    }
    settings.matrix = read_matrix(document["matrix"]);
    const auto& github = document["github"];
    github.allow({"repository", "commit_url", "labels", "bisection_workflow", "ref", "issues", "send_config",
                  "wait_for_bisection"});
    settings.github = {github["repository"].text(),
                       github["commit_url"].text(),
                       github["labels"].texts(),
                       github["bisection_workflow"].text(),
                       github["ref"].text(),
                       github["issues"] && github["issues"].choice({"all", "regressions"}) == 1,
                       github["send_config"] && github["send_config"].truth(),
                       github["wait_for_bisection"] ? seconds_in(github["wait_for_bisection"], 3600) : 0};
    if (const auto& url = settings.github.commit_url;
        !url.empty() && (!url.starts_with("http") || url.find_first_of(" ()<>\"\n") != std::string::npos)) {
        throw github["commit_url"].error("must be a web address");
    }
    return settings;
}

} // namespace regress::config
