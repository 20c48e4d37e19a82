#include "config/rule_text.h"

#include "config/quoting.h"
#include "support/text.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace regress::config {
namespace {

std::string in_quotes(const std::string& name) {
    YAML::Emitter out;
    return write_quoted(out, name).c_str();
}

} // namespace

std::string rules_text(std::span<const Key> chosen, std::span<const Key> others, std::string_view setting) {
    constexpr std::size_t most_named = 8;
    std::map<std::string, std::set<std::string>> by_metric;
    std::set<std::pair<std::string_view, std::string_view>> shared_names;
    std::ranges::for_each(others, [&](Key key) { shared_names.emplace(key->benchmark, key->metric); });
    for (const auto* key : chosen) {
        const bool is_shared = shared_names.contains({key->benchmark, key->metric});
        by_metric[key->metric].insert(in_quotes(is_shared ? label(*key) : key->benchmark));
    }
    std::string lines = "benchmarks:";
    for (const auto& entry : by_metric) {
        const auto& names = entry.second;
        const bool is_shared = std::ranges::any_of(others, [&](Key key) { return key->metric == entry.first; });
        const auto match =
            names.size() > most_named && !is_shared ? in_quotes("*") : text::join({names.begin(), names.end()}, ", ");
        lines += fmt::format("\n  - match: [{}]\n    metric: {}\n    {}", match, in_quotes(entry.first), setting);
    }
    return lines;
}

} // namespace regress::config
