#include "model/packages.h"

#include "model/environment.h"
#include "support/text.h"

#include <algorithm>

namespace regress {
namespace {

/// Installers take `Typing_Extensions` and `typing-extensions` for one package.
std::string plain_name(std::string_view name) {
    return text::replace_all(text::replace_all(text::lower(name), "_", "-"), ".", "-");
}

/// A nightly wheel's version changes with the commit, which is searched by itself.
bool is_the_project(const RunInfo& run, std::string_view version) {
    constexpr std::size_t short_id = 7;
    const auto release = [](std::string_view whole) { return whole.substr(0, whole.find('+')); };
    return (!run.version.empty() && release(version) == release(run.version)) ||
           (run.commit.size() >= short_id && text::contains(version, run.commit.substr(0, short_id)));
}

std::vector<Difference> listed_changes(const std::string& before, const std::string& after) {
    std::map<std::string, Difference> by_name;
    for (const auto& [list, side] : {std::pair{&before, &Difference::before}, {&after, &Difference::after}}) {
        for (const auto line : text::split(*list, '\n')) {
            if (const auto end = line.find_first_of("= "); end != std::string_view::npos) {
                auto& package = by_name[plain_name(line.substr(0, end))];
                package.name = line.substr(0, end);
                package.*side = line.substr(std::min(line.size(), line.find_first_not_of("= ", end)));
            }
        }
    }
    std::vector<Difference> changes;
    for (auto& entry : by_name) {
        if (entry.second.before != entry.second.after) {
            changes.push_back(std::move(entry.second));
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

std::string requirements_of(const Labels& versions) {
    std::string lines;
    for (const auto& [name, version] : versions) {
        if (!version.empty()) {
            lines.append(name).append(version.starts_with('@') ? " " : "==").append(version).append("\n");
        }
    }
    return lines;
}

bool is_requirement(std::string_view name, std::string_view version) {
    const auto is_word = [](std::string_view word) {
        return std::ranges::all_of(word, [](char letter) { return letter > ' ' && letter <= '~'; });
    };
    return !name.empty() && name[0] != '-' && name[0] != '#' && is_word(name) && !text::contains(name, "=") &&
           is_word(version.substr(version.starts_with("@ ") ? 2 : 0));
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
