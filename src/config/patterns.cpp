#include "config/patterns.h"

#include "support/text.h"

#include <algorithm>

namespace regress::config {

bool fits(std::string_view pattern, const SeriesKey& key) {
    const auto fits_with = [&](const Labels& scope) { return text::matches(pattern, label_with(key, scope)); };
    if (text::matches(pattern, key.benchmark) || fits_with({})) {
        return true;
    }
    const auto scope = scope_of(key);
    if (scope.empty()) {
        return false;
    }
    // The entries that the pattern spells out, and any one more that a wildcard may stand for.
    const auto bracket = pattern.find('(');
    const auto whole = text::replace_all(pattern.substr(bracket + 1), ", ", ",");
    Labels spelled;
    for (const auto& entry : scope) {
        const auto shown = text::replace_all(scope_entry_text(entry.first, entry.second), ", ", ",");
        if (text::contains("," + whole, "," + shown + ",") || text::contains("," + whole, "," + shown + ")")) {
            spelled.insert(entry);
        }
    }
    return fits_with(spelled) || text::matches(pattern, label(key)) ||
           (bracket != std::string_view::npos && std::ranges::any_of(scope, [&](const auto& entry) {
                auto more = spelled;
                more.insert(entry);
                return fits_with(more);
            }));
}

bool covers(std::span<const std::string> paths, const std::string& file) {
    return std::ranges::any_of(
        paths, [&](const std::string& path) { return file.starts_with(path) || text::matches(path, file); });
}

} // namespace regress::config
