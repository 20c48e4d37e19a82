#include "app/gating.h"

#include "app/history_source.h"
#include "bisect/revision.h"
#include "git/working_tree.h"
#include "github/actions.h"
#include "support/text.h"

#include <fmt/format.h>

namespace regress::app {
namespace {

constexpr const char* settings_file = "regress.yaml";

/// Empty also where the sides differ in more than their commits.
std::vector<std::string> files_changed(const config::Bisection& config) {
    auto ends = bisect::ends_of(config);
    ends[0].commit = ends[1].commit;
    std::vector<std::string> files;
    if (ends[0] == ends[1] && config.recipe.dependencies.empty()) {
        std::ranges::transform(git::Repository(config.recipe.repo).changes(config.start, config.end),
                               std::back_inserter(files), &git::FileChange::path);
    }
    return files;
}

/// Settings that the base cannot read loosen nothing.
config::Settings settings_in(const std::optional<std::string>& content) {
    try {
        return content ? config::read_settings(config::Yaml::parse(*content, settings_file)) : config::Settings{};
    } catch (const Error&) {
        return {};
    }
}

std::string either_command(const std::string& base, const std::string& of_base, const std::string& of_others) {
    return of_base == of_others ? of_base
                                : fmt::format(R"(if [ "$REGRESS_COMMIT" = {} ]; then sh -c {}; else sh -c {}; fi)",
                                              base, text::shell_word(of_base), text::shell_word(of_others));
}

} // namespace

bool has_accepting_label() {
    return std::ranges::count(github::current_event().labels, accepting_label, text::lower) > 0;
}

std::string base_of_pull_request() {
    const auto event = github::current_event();
    const auto& target = event.base_commit;
    const auto repository = target.empty() ? std::nullopt : repository_here("");
    const auto head = repository ? repository->find("HEAD") : std::nullopt;
    if (!head) {
        return "";
    }
    // GitHub's own merge commit is of a later base than the event names, if that has moved on.
    const auto parents = repository->parents(*head);
    if (parents.size() == 2 && *head != event.head_commit) {
        return repository->find(parents[0]).value_or("");
    }
    return repository->find(target) ? repository->merge_base(target, *head).value_or("") : "";
}

bool judge_by_base_settings(const std::string& base, const std::string& next, config::Settings& settings, Gate& gate) {
    const auto repository = fs::exists(settings_file) ? repository_here("") : std::nullopt;
    const auto first = repository ? repository->find(base) : std::nullopt;
    const auto second = first ? repository->find(next) : std::nullopt;
    if (!second) {
        return false;
    }
    const auto path = fs::relative(fs::current_path(), git::working_tree(*repository)) / settings_file;
    const auto content = repository->file_at(*first, path.lexically_normal().string());
    if (content == repository->file_at(*second, path.lexically_normal().string())) {
        return false;
    }
    auto before = settings_in(content);
    // Without a file or a recipe, the base has nothing else to read and measure its results by.
    before.mappings = content ? before.mappings : settings.mappings;
    before.recipe = before.recipe.run.empty() ? settings.recipe : before.recipe;
    const auto own = settings.recipe;
    gate.notices.push_back(fmt::format("This change edits regress.yaml. {}{}",
                                       gate.accepts ? "It was accepted, so it is judged by its own settings."
                                                    : "Until it is accepted, it is judged by the base's settings.",
                                       own.build == before.recipe.build && own.run == before.recipe.run
                                           ? ""
                                           : " Each side has its own `build` and `run`."));
    settings = gate.accepts ? settings : before;
    settings.recipe.build = either_command(*first, before.recipe.build, own.build);
    settings.recipe.run = either_command(*first, before.recipe.run, own.run);
    // No build tool notices that its flags have changed.
    settings.recipe.clean |= own.build != before.recipe.build;
    return true;
}

void carry_nothing_changed(config::Bisection& config, Gate& gate) {
    if (config.recipe.carry.empty()) {
        return;
    }
    const git::Repository repository(config.recipe.repo);
    auto edited = files_changed(config);
    std::erase_if(edited, [&](const std::string& file) { return !repository.file_at(config.start, file); });
    std::vector<std::string> dropped;
    std::erase_if(config.recipe.carry, [&](const std::string& carried) {
        const bool is_edited = std::ranges::any_of(edited, [&](const fs::path& file) {
            return *file.lexically_relative(fs::path(carried).lexically_normal()).begin() != "..";
        });
        if (is_edited) {
            dropped.push_back(carried);
        }
        return is_edited;
    });
    if (!dropped.empty()) {
        gate.notices.push_back(fmt::format("This change edits {}, so that is not carried: each side ran its own.",
                                           text::join(dropped, ", ")));
    }
}

bool narrow_to_change(const config::Bisection& config, config::Settings& settings) {
    auto files = files_changed(config);
    if (files.empty()) {
        return true;
    }
    std::erase_if(files, [&](const std::string& file) { return config::covers(settings.unused_paths, file); });
    // A file that no benchmark claims may be used by all.
    if (std::ranges::all_of(files, [&](const std::string& file) {
            return std::ranges::any_of(settings.rules,
                                       [&](const config::Rule& rule) { return config::covers(rule.paths, file); });
        })) {
        settings.changed_files = files;
    }
    return !files.empty();
}

} // namespace regress::app
