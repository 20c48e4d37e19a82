#include "config/bisection.h"

#include "config/quoting.h"
#include "model/packages.h"
#include "support/text.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

namespace regress::config {
namespace {

/// Writes a map in which all text is quoted, so that no reader takes an id such as `1234e56` for a number.
class Writer {
public:
    Writer() { out_ << YAML::BeginMap; }
    void text(const std::string& key, const std::string& value) {
        name(key);
        write_quoted(out_, value);
    }
    void text_if_any(const std::string& key, const std::string& value) {
        if (!value.empty()) {
            text(key, value);
        }
    }
    /// Never with an exponent, which YAML 1.1 reads as text.
    void number(const std::string& key, double value, int decimals) {
        name(key) << fmt::format("{:.{}f}", value, decimals);
    }
    void numbers(const std::string& key, const std::map<std::string, double>& values, int decimals) {
        if (!values.empty()) {
            map(key, [&] {
                std::ranges::for_each(values, [&](const auto& one) { number(one.first, one.second, decimals); });
            });
        }
    }
    void flag(const std::string& key, bool value) {
        if (value) {
            name(key) << true;
        }
    }
    void switch_off(const std::string& key) { name(key) << false; }
    void null(const std::string& key) { name(key) << YAML::Null; }
    void list(const std::string& key, const std::vector<std::string>& values) {
        name(key) << YAML::BeginSeq;
        for (const auto& value : values) {
            write_quoted(out_, value);
        }
        out_ << YAML::EndSeq;
    }
    void versions(const Difference& package) {
        name(package.name) << YAML::Flow << YAML::BeginSeq;
        for (const auto& version : {package.before, package.after}) {
            version.empty() ? out_ << YAML::Null : write_quoted(out_, version);
        }
        out_ << YAML::EndSeq;
    }
    template <typename Fill>
    void map(const std::string& key, Fill fill) {
        name(key) << YAML::BeginMap;
        ++depth_;
        fill();
        --depth_;
        out_ << YAML::EndMap;
    }
    std::string finish() {
        out_ << YAML::EndMap;
        return std::string(out_.c_str()) + "\n";
    }

private:
    YAML::Emitter& name(const std::string& key) {
        out_ << YAML::Key;
        return (depth_ > 0 ? write_quoted(out_, key) : out_ << key) << YAML::Value;
    }

    YAML::Emitter out_;
    int depth_ = 0;
};

void write_slurm(Writer& out, const Slurm& slurm) {
    out.map("slurm", [&] {
        out.text_if_any("partition", slurm.partition);
        out.text_if_any("cpus", slurm.cpus);
        out.text_if_any("memory", slurm.memory);
        out.text_if_any("gpus", slurm.gpus);
        out.flag("exclusive", slurm.exclusive);
        out.list("options", slurm.options);
    });
}

void write_recipe(Writer& out, const Recipe& recipe) {
    out.text_if_any("repo", recipe.repo.string());
    out.text_if_any("build", recipe.build);
    out.text_if_any("run", recipe.run);
    if (recipe.measures.size() > 1) {
        out.list("measure", recipe.measure_list());
    } else if (!recipe.measures.contains(Measure::results)) {
        out.text("measure", recipe.measure_list()[0]);
    }
    out.flag("duet", recipe.duet);
    out.text_if_any("profile", recipe.profile);
    for (const auto& [key, paths] :
         {std::pair{"artifacts", recipe.artifacts}, {"carry", recipe.carry}, {"build_paths", recipe.build_paths}}) {
        if (!paths.empty()) {
            out.list(key, paths);
        }
    }
    if (recipe.profile_runs != Recipe::default_profile_runs) {
        out.number("profile_runs", static_cast<double>(recipe.profile_runs), 0);
    }
    if (recipe.warmup > 0) {
        out.number("warmup", static_cast<double>(recipe.warmup), 0);
    }
    out.flag("keep_builds", recipe.keep_builds);
    out.flag("clean", recipe.clean);
    for (const auto& [key, value] : {std::pair{"build_timeout", recipe.build_timeout},
                                     {"run_timeout", recipe.run_timeout},
                                     {"disk_budget", recipe.disk_budget}}) {
        if (value > 0) {
            out.number(key, value, 1);
        }
    }
    if (!recipe.dependencies.empty()) {
        out.map("dependencies", [&] {
            for (const auto& [name, path] : recipe.dependencies) {
                out.text(name, path.string());
            }
        });
    }
    if (!recipe.pins.empty()) {
        out.map("pins", [&] {
            for (const auto& entry : recipe.pins) {
                out.map(entry.first, [&] {
                    out.text("file", entry.second.file);
                    out.text("path", entry.second.path.string());
                });
            }
        });
    }
    if (!recipe.prebuilt.list.empty()) {
        out.map("prebuilt", [&] {
            out.text("list", recipe.prebuilt.list);
            out.text("install", recipe.prebuilt.install);
            out.text("folder", recipe.prebuilt.folder.string());
        });
    }
    out.text_if_any("runner",
                    recipe.runner == Runner::local ? "" : runner_names()[static_cast<std::size_t>(recipe.runner)]);
    if (recipe.runner == Runner::slurm) {
        write_slurm(out, recipe.slurm);
    }
}

void write_repositories(Writer& out, const Recipe& recipe) {
    out.map("repositories", [&] {
        for (const auto& entry : recipe.repositories) {
            out.map(entry.first, [&] {
                out.text_if_any("path", entry.second.path.string());
                out.text_if_any("start", entry.second.start);
                out.text_if_any("end", entry.second.end);
            });
        }
    });
}

} // namespace

std::string bisection_yaml(const SignalView& signal, const Recipe& recipe) {
    const auto config = bisection_for(signal, recipe);
    Writer out;
    out.text("start", config.start);
    out.text("end", config.end);
    out.text("start_version", signal.start.version);
    out.text("start_git_version", signal.start.commit);
    out.text("end_version", signal.end.version);
    out.text("end_git_version", signal.end.commit);
    out.number("threshold", 100 * config.threshold.value_or(0), 2);
    out.text("direction", "both");
    out.number("timeout", config.timeout / 3600, 0);
    if (!config.tests.empty()) {
        out.list("tests", config.tests);
        out.numbers("details", config.details, 6);
        out.numbers("noise", config.noise, 6);
        out.numbers("suspects", config.suspects, 1);
        out.text_if_any("kind", config.is_of_noise ? "variance" : "");
        out.text("signal", config.signal);
        out.text_if_any("machine", signal.machines.empty() ? "" : signal.machines[0].name);
    }
    if (!config.packages.empty()) {
        out.map("packages", [&] {
            for (const auto& package : config.packages) {
                out.versions(package);
            }
        });
    }
    write_recipe(out, config.recipe);
    if (config.recipe.measures == Recipe{}.measures && recipe.measures != config.recipe.measures) {
        out.text("measure", "results"); // whatever regress.yaml says
    }
    if (has_stopped(signal.kind) || config.is_of_noise) {
        out.switch_off("duet"); // whatever regress.yaml says
    }
    if (!recipe.repositories.empty()) {
        write_repositories(out, config.recipe);
    }
    return out.finish();
}

std::string portable_bisection_yaml(SignalView signal, const Recipe& recipe) {
    // The benchmarks that moved most find the commit as well as all do, and GitHub takes 65,535 characters of inputs.
    constexpr std::size_t most_episodes = 50;
    constexpr std::size_t most_bytes = 30'000;
    std::erase_if(signal.episodes, [&](const Episode& episode) {
        return !signal.machines.empty() && machine_of(*episode.key) != signal.machines[0].name;
    });
    Recipe bare{.measures = recipe.measures};
    for (const auto& entry : recipe.repositories) {
        bare.repositories[entry.first] = {};
    }
    for (auto kept = std::min(most_episodes, signal.episodes.size());; kept /= 2) {
        signal.episodes.resize(kept);
        if (auto yaml = bisection_yaml(signal, bare); yaml.size() <= most_bytes || kept <= 1) {
            return yaml;
        }
    }
}

std::string recipe_yaml(const Recipe& recipe) {
    Writer out;
    write_recipe(out, recipe);
    return out.finish();
}

std::string regression_yaml(const SignalView& signal) {
    Writer out;
    const auto& environment = signal.end.environment;
    out.text("name", environment.contains("userbenchmark") ? environment.at("userbenchmark") : "regress");
    for (const auto* run : {&signal.start, &signal.end}) {
        out.map(run == &signal.start ? "control_env" : "treatment_env", [&] {
            out.text("pytorch_git_version", run == &signal.start ? signal.start_commit : signal.end_commit);
            out.text("pytorch_version", run->version);
            for (const auto& [name, value] : run->environment) {
                out.text_if_any(name, name == "userbenchmark" || name == packages_fact ? "" : value);
            }
        });
    }
    // Its metrics are in milliseconds and gigabytes.
    const auto native = [](const Episode& episode, double value) {
        return episode.key->unit == "s" ? value * 1e3 : value / (episode.key->unit == "B" ? 1e9 : 1);
    };
    for (const bool measured : {true, false}) {
        out.map(measured ? "details" : "control_only_metrics", [&] {
            for (const auto& episode : signal.episodes) {
                if (measured && episode.status == Status::ok) {
                    out.map(episode.key->benchmark, [&] {
                        out.number("control", native(episode, episode.move.before), 9);
                        out.number("treatment", native(episode, episode.move.after), 9);
                        out.number("delta", episode.move.change.value_or(1), 6);
                    });
                } else if (!measured && episode.status != Status::ok) {
                    out.number(episode.key->benchmark, native(episode, episode.move.before), 9);
                }
            }
        });
    }
    out.map("treatment_only_metrics", [] {});
    out.text("bisection", "pytorch");
    out.text("bisection_mode", "bisect");
    out.null("bisection_config_file_path");
    return out.finish();
}

} // namespace regress::config
