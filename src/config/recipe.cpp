#include "config/recipe.h"

#include "support/text.h"

#include <functional>

namespace regress::config {
namespace {

/// The name becomes a folder's, and part of a variable's.
const std::string& folder_name(const Yaml& member) {
    const auto& name = member.key();
    if (name.empty() || name == "src" ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") !=
            std::string::npos) {
        throw member.error("cannot name a repository",
                           "Use letters, digits, - and _; 'src' is the repository under test.");
    }
    return name;
}

Slurm read_slurm(const Yaml& node) {
    node.allow({"partition", "cpus", "memory", "gpus", "exclusive", "options"});
    return {node["partition"].text(),
            node["cpus"].text(),
            node["memory"].text(),
            node["gpus"].text(),
            node["exclusive"] && node["exclusive"].truth(),
            node["options"].texts()};
}

Prebuilt read_prebuilt(const Yaml& node) {
    node.allow({"list", "install", "folder"});
    if (node["list"].text().empty() || node["install"].text().empty()) {
        throw node.error("needs `list` and `install`");
    }
    return {node["list"].text(), node["install"].text(), node["folder"] ? node["folder"].path() : node.folder()};
}

Pin read_pin(const Yaml& node) {
    node.allow({"file", "path"});
    const auto file = fs::path(node["file"].text()).lexically_normal();
    if (file.empty() || file.is_absolute() || *file.begin() == ".." || !node["path"]) {
        throw node.error("needs `file` and `path`",
                         "The file is within the repository under test, and the path leads to a clone of the other.");
    }
    return {file.string(), node["path"].path()};
}

void read_repositories(const Yaml& document, Recipe& recipe) {
    for (const auto& member : document["pins"].members()) {
        recipe.pins[folder_name(member)] = read_pin(member);
    }
    for (const auto& member : document["dependencies"].members()) {
        recipe.dependencies[folder_name(member)] = member.path();
    }
    for (const auto& member : document["repositories"].members()) {
        auto& repository = recipe.repositories[folder_name(member)];
        if (!member.is_map()) {
            repository.path = member.path();
            continue;
        }
        member.allow({"path", "start", "end"});
        repository = {member["path"] ? member["path"].path() : repository.path, member["start"].text(),
                      member["end"].text()};
    }
}

std::size_t runs_in(const Yaml& node, std::size_t least) {
    constexpr std::size_t most = 1000;
    const auto count = text::whole_number(node.text()).value_or(most + 1);
    return count >= least && count <= most
               ? count
               : throw node.error("must be a whole number of runs, from " + std::to_string(least) + " to 1000");
}

} // namespace

const std::vector<std::string>& measure_names() {
    static const std::vector<std::string> names{"results",  "wall-time",   "failure",
                                                "cpu-time", "peak-memory", "instructions"};
    return names;
}

const std::vector<std::string>& runner_names() {
    static const std::vector<std::string> names{"local", "slurm", "remote"};
    return names;
}

std::vector<std::string> Recipe::measure_list() const {
    std::vector<std::string> names;
    for (const auto measure : measures) {
        names.push_back(measure_names()[static_cast<std::size_t>(measure)]);
    }
    return names;
}

void read_recipe(const Yaml& document, std::vector<std::string> other_keys, Recipe& recipe) {
    other_keys.insert(other_keys.end(),
                      {"repo",          "build",       "run",          "measure",      "keep_builds",  "clean",
                       "build_timeout", "run_timeout", "disk_budget",  "dependencies", "repositories", "runner",
                       "slurm",         "duet",        "artifacts",    "carry",        "warmup",       "profile",
                       "pins",          "prebuilt",    "profile_runs", "build_paths"});
    document.allow(other_keys);
    const auto set = [&](std::string_view key, auto& field, auto read) {
        if (const auto& node = document[key]) {
            field = std::invoke(read, node);
        }
    };
    set("repo", recipe.repo, &Yaml::path);
    set("build", recipe.build, &Yaml::text);
    set("run", recipe.run, &Yaml::text);
    set("keep_builds", recipe.keep_builds, &Yaml::truth);
    set("clean", recipe.clean, &Yaml::truth);
    set("build_timeout", recipe.build_timeout, &Yaml::quantity);
    set("run_timeout", recipe.run_timeout, &Yaml::quantity);
    set("disk_budget", recipe.disk_budget, &Yaml::quantity);
    set("measure", recipe.measures, [](const Yaml& node) {
        std::set<Measure> measures;
        for (const auto& item : node.is_list() ? node.items() : std::vector{node}) {
            measures.insert(static_cast<Measure>(item.choice(measure_names())));
        }
        return measures.empty() ? throw node.error("lists nothing to measure") : measures;
    });
    set("duet", recipe.duet, &Yaml::truth);
    set("artifacts", recipe.artifacts, &Yaml::texts);
    set("build_paths", recipe.build_paths, &Yaml::texts);
    set("carry", recipe.carry, &Yaml::texts);
    set("profile", recipe.profile, &Yaml::text);
    set("profile_runs", recipe.profile_runs, [](const Yaml& node) { return runs_in(node, 1); });
    set("warmup", recipe.warmup, [](const Yaml& node) { return runs_in(node, 0); });
    set("runner", recipe.runner, [](const Yaml& node) { return static_cast<Runner>(node.choice(runner_names())); });
    set("prebuilt", recipe.prebuilt, read_prebuilt);
    set("slurm", recipe.slurm, read_slurm);
    read_repositories(document, recipe);
}

} // namespace regress::config
