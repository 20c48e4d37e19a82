#include "ingest/packages/lists.h"

#include "support/bounds.h"
#include "support/text.h"

#include <algorithm>

namespace regress::ingest::packages {
namespace {

// A lock file has a version for each Python, system and accelerator at most. Each is compared with the others.
constexpr std::size_t most_versions = 1000;

/// npm's names may be `@scope/name`.
bool is_package_name(std::string_view name) {
    return std::ranges::all_of(name, [](char letter) {
        return text::is_in_identifier(letter) || text::contains(".-+@/", {&letter, 1});
    });
}

bool names_variable(std::string_view marker, std::initializer_list<std::string_view> variables) {
    return std::ranges::any_of(text::identifiers(marker),
                               [&](const std::string& word) { return text::is_one_of(word, variables); });
}

/// The parts of a marker that must all hold.
std::vector<std::string> conditions_of(std::string_view marker) {
    constexpr std::string_view conjunction = " and ";
    std::vector<std::string> conditions;
    std::size_t start = 0;
    std::ptrdiff_t depth = 0;
    for (std::size_t at = 0; at < marker.size(); ++at) {
        const auto rest = marker.substr(at);
        if (rest.starts_with('(')) {
            ++depth;
        } else if (rest.starts_with(')')) {
            --depth;
        } else if (depth == 0 && rest.starts_with(" or ")) {
            return {std::string(marker)};
        } else if (depth == 0 && at >= start && rest.starts_with(conjunction)) {
            conditions.emplace_back(marker.substr(start, at - start));
            start = at + conjunction.size();
        }
    }
    conditions.emplace_back(marker.substr(start));
    return conditions;
}

/// Extras and groups are chosen when a lock file is installed. A requirements file has none, so pip would skip the
/// line.
std::string without_selections(std::string_view marker) {
    auto conditions = conditions_of(marker);
    std::erase_if(conditions, [](const std::string& condition) {
        return names_variable(condition, {"extra", "extras", "dependency_groups"});
    });
    return text::join(conditions, " and ");
}

} // namespace

void Listing::add(Entry entry) {
    if (entry.name.empty() || !is_package_name(entry.name) || !is_requirement(entry.name, entry.version)) {
        return;
    }
    names_any_ = true;
    if (entry.version.empty()) {
        return;
    }
    if (names_variable(entry.marker, {"extra", "extras"})) {
        chosen_by_extras_.insert(entry.name);
    }
    const auto marker = is_marker(entry.marker) ? without_selections(text::trim(entry.marker)) : "";
    auto& pins = list_[entry.name];
    const auto known = std::ranges::find(pins, entry.version, &PinnedVersion::version);
    if (known == pins.end()) {
        pins.push_back({std::move(entry.version), marker});
    } else if (known->marker != marker) {
        known->marker = any_marker({known->marker, marker});
        require_at_most(known->marker.size(), limits::line_bytes / most_versions, "bytes in one package's markers");
    }
    require_at_most(pins.size(), most_versions, "versions of one package");
    require_at_most(list_.size(), limits::nodes, "packages");
}

PackageList Listing::finish() && {
    for (auto& [name, pins] : list_) {
        std::ranges::sort(pins, text::natural_less, &PinnedVersion::version);
        // What is left of such markers no longer tells the versions apart.
        if (pins.size() > 1 && chosen_by_extras_.contains(name)) {
            std::ranges::for_each(pins, &std::string::clear, &PinnedVersion::marker);
        }
    }
    return std::move(list_);
}

std::string any_marker(const std::vector<std::string>& markers) {
    // `and` binds more tightly than `or`, so no brackets are needed.
    return std::ranges::any_of(markers, &std::string::empty) ? "" : text::join(markers, " or ");
}

} // namespace regress::ingest::packages
