#include "model/packages.h"

#include "model/environment.h"
#include "support/text.h"

#include <algorithm>

namespace regress {
namespace {

constexpr std::string_view before_marker = " ; ";
constexpr std::string_view between_versions = " | ";

bool is_address(std::string_view version) {
    return version.starts_with("@ ");
}

/// Lists and configs of earlier releases have several versions with commas between them, and no markers.
void add_versions(PinnedVersions& pins, std::string_view spelling) {
    const auto end = std::min(spelling.find(before_marker), spelling.size());
    const std::string marker(spelling.substr(std::min(end + before_marker.size(), spelling.size())));
    auto rest = spelling.substr(0, end);
    while (!rest.empty()) {
        // An address may have commas of its own.
        const auto version = rest.substr(0, rest.find(is_address(rest) ? ",@ " : ","));
        PinnedVersion pin{std::string(version), marker};
        if (!version.empty() && std::ranges::find(pins, pin) == pins.end()) {
            pins.push_back(std::move(pin));
        }
        rest.remove_prefix(std::min(version.size() + 1, rest.size()));
    }
}

PinnedVersions versions_in(std::string_view side) {
    PinnedVersions pins;
    while (!side.empty()) {
        const auto spelling = side.substr(0, side.find(between_versions));
        add_versions(pins, spelling);
        side.remove_prefix(std::min(spelling.size() + between_versions.size(), side.size()));
    }
    return pins;
}

std::string spelling_of(const PinnedVersion& pin) {
    return pin.marker.empty() ? pin.version : pin.version + std::string(before_marker) + pin.marker;
}

std::string side_with(const PinnedVersions& pins) {
    std::vector<std::string> spellings;
    std::ranges::transform(pins, std::back_inserter(spellings), spelling_of);
    return text::join(spellings, between_versions);
}

/// An installer takes one version of a name. One without a marker may apply wherever any other does.
PinnedVersions installable_together(PinnedVersions pins) {
    std::erase_if(pins, [](const PinnedVersion& pin) { return pin.version.starts_with(build_stamp); });
    std::ranges::stable_sort(pins, [](const PinnedVersion& left, const PinnedVersion& right) {
        return text::natural_less(right.version, left.version);
    });
    PinnedVersions chosen;
    for (const auto& pin : pins) {
        const auto is_rival = [&](const PinnedVersion& newer) {
            return newer.marker.empty() || pin.marker.empty() || newer.marker == pin.marker;
        };
        if (std::ranges::none_of(chosen, is_rival)) {
            chosen.insert(chosen.begin(), pin);
        }
    }
    return chosen;
}

/// Installers take `Typing_Extensions` and `typing-extensions` for one package.
std::string plain_name(std::string_view name) {
    return text::replace_all(text::replace_all(text::lower(name), "_", "-"), ".", "-");
}

/// A nightly wheel's version changes with the commit, which is searched by itself.
bool is_the_project(const RunInfo& run, std::string_view version) {
    constexpr std::size_t short_id = 7;
    const auto release = [](std::string_view whole) { return whole.substr(0, whole.find_first_of("+ ")); };
    return (!run.version.empty() && release(version) == release(run.version)) ||
           (run.commit.size() >= short_id && text::contains(version, run.commit.substr(0, short_id)));
}

struct ListedPackage {
    std::string name;
    PinnedVersions before;
    PinnedVersions after;
};

std::set<std::string> distinct_versions(const PinnedVersions& pins) {
    std::set<std::string> versions;
    for (const auto& pin : pins) {
        versions.insert(pin.version);
    }
    return versions;
}

/// Those of `pins` that `others` lack. An unknown marker may be any.
PinnedVersions lacking_from(const PinnedVersions& others, PinnedVersions pins) {
    std::erase_if(pins, [&](const PinnedVersion& pin) {
        return std::ranges::any_of(others, [&](const PinnedVersion& other) {
            return other.version == pin.version &&
                   (other.marker == pin.marker || other.marker.empty() || pin.marker.empty());
        });
    });
    return pins;
}

std::optional<Difference> change_of(const ListedPackage& package) {
    // Lock files often word a marker anew. That matters only where it chooses between versions.
    const auto versions = distinct_versions(package.before);
    if (versions.size() == 1 && versions == distinct_versions(package.after)) {
        return std::nullopt;
    }
    const auto gone = lacking_from(package.after, package.before);
    const auto come = lacking_from(package.before, package.after);
    if (gone.empty() && come.empty()) {
        return std::nullopt;
    }
    // A version that is only added takes the place of one that stays, which a bisection must be able to put back.
    if (gone.empty() || come.empty()) {
        return Difference{package.name, side_with(package.before), side_with(package.after)};
    }
    return Difference{package.name, side_with(gone), side_with(come)};
}

std::vector<Difference> listed_changes(const std::string& before, const std::string& after) {
    std::map<std::string, ListedPackage> by_name;
    for (const auto& [list, side] : {std::pair{&before, &ListedPackage::before}, {&after, &ListedPackage::after}}) {
        for (const auto line : text::split(*list, '\n')) {
            if (const auto end = line.find_first_of("= "); end != std::string_view::npos) {
                auto& package = by_name[plain_name(line.substr(0, end))];
                package.name = line.substr(0, end);
                add_versions(package.*side, line.substr(std::min(line.size(), line.find_first_not_of("= ", end))));
            }
        }
    }
    std::vector<Difference> changes;
    for (const auto& entry : by_name) {
        if (auto change = change_of(entry.second)) {
            changes.push_back(std::move(*change));
        }
    }
    return changes;
}

std::vector<Difference> recorded_changes(const RunInfo& before, const RunInfo& after) {
    const auto is_version = [](const std::string& value) {
        return text::matches("?*.?*", value) && text::is_digit(value[0]);
    };
    auto changes = environment_changes(before, after);
    std::erase_if(changes, [&](const Difference& fact) {
        return is_hardware_or_toolchain(fact.name) || !is_version(fact.before) || !is_version(fact.after);
    });
    constexpr std::string_view suffix = "_version";
    for (auto& fact : changes) {
        fact.name.resize(fact.name.size() - (fact.name.ends_with(suffix) ? suffix.size() : 0));
    }
    // What is left with the word is a harness's own, such as `jmhVersion`.
    std::erase_if(changes, [](const Difference& fact) { return text::contains(text::lower(fact.name), "version"); });
    return changes;
}

} // namespace

std::string requirements_of(const PackageList& packages) {
    std::string lines;
    for (const auto& [name, pins] : packages) {
        for (const auto& pin : pins) {
            lines.append(name).append(is_address(pin.version) ? " " : "==").append(spelling_of(pin)).append("\n");
        }
    }
    return lines;
}

std::string requirements_of(const Labels& sides) {
    PackageList packages;
    for (const auto& [name, side] : sides) {
        packages[name] = installable_together(versions_in(side));
        for (auto& pin : packages[name]) {
            // Older releases of pip refuse a repository's address that names no host.
            pin.version = text::replace_all(pin.version, "+file:///", "+file://localhost/");
        }
    }
    return requirements_of(packages);
}

bool is_installable(std::string_view side) {
    return side.empty() || !installable_together(versions_in(side)).empty();
}

bool is_marker(std::string_view marker) {
    const auto is_allowed = [](char letter) {
        return text::is_in_identifier(letter) || text::contains(" .,'\"<>=!~()*+-", {&letter, 1});
    };
    return std::ranges::all_of(marker, is_allowed) && !marker.starts_with('-') && !text::contains(marker, " -");
}

bool is_requirement(std::string_view name, std::string_view side) {
    const auto is_word = [](std::string_view word) {
        return std::ranges::all_of(word, [](char letter) { return letter > ' ' && letter <= '~'; });
    };
    const auto is_whole = [&](const PinnedVersion& pin) {
        return is_word(std::string_view(pin.version).substr(is_address(pin.version) ? 2 : 0)) && is_marker(pin.marker);
    };
    return !name.empty() && name[0] != '-' && name[0] != '#' && is_word(name) && !text::contains(name, "=") &&
           std::ranges::all_of(versions_in(side), is_whole);
}

std::vector<Difference> package_changes(const RunInfo& before, const RunInfo& after) {
    // An empty list is more likely that of a command that failed, than of a job that lost every package.
    const auto has_list = [](const RunInfo& run) {
        return run.environment.contains(packages_fact) && !run.environment.at(packages_fact).empty();
    };
    auto changes = has_list(before) && has_list(after)
                       ? listed_changes(before.environment.at(packages_fact), after.environment.at(packages_fact))
                       : recorded_changes(before, after);
    std::erase_if(changes, [&](const Difference& package) {
        return (is_the_project(before, package.before) && is_the_project(after, package.after)) ||
               !is_requirement(package.name, package.before) || !is_requirement(package.name, package.after);
    });
    return changes;
}

} // namespace regress
