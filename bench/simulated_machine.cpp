#include "simulated_machine.h"

#include "bisect/bisection.h"
#include "bisect/shared_builds.h"
#include "stats/robust.h"

#include <algorithm>

namespace regress::simulation {
namespace {

using stats::real;

class Machine : public bisect::Measurer {
public:
    Machine(Random& random, const Noise& noise, const Project& project)
        : random_(random), noise_(noise), project_(project), salt_(std::to_string(random())) {
        config_ = {.start = at(0).commit,
                   .end = at(project.commits).commit,
                   .threshold = project.threshold > 0 ? std::optional(std::expm1(project.threshold)) : std::nullopt,
                   .recipe = {.build = project.build_cost > 0 ? "make" : "",
                              .keep_builds = project.keep_builds,
                              .runner = project.nodes > 1 ? config::Runner::slurm : config::Runner::local}};
        if (project.fails) {
            config_.recipe.measures = {config::Measure::failure};
        }
        if (project.past_noise) {
            config_.noise[key(0)->benchmark] = *project.past_noise;
        }
        if (project.has_details) {
            config_.details[key(0)->benchmark] = std::expm1(project.step == 0 ? 2 * project.threshold : project.step);
        }
        if (project.suspect > 0) {
            constexpr double score_of_profile = 50;
            config_.suspects[at(project.suspect).commit] = score_of_profile;
        }
        if (project.keep_builds) {
            static_cast<void>(bisect::runs_follow_last_build(*this, bisect::ends_of(config_)));
        }
    }

    /// Each project has ids of its own, since they seed the order within pairs.
    [[nodiscard]] Revision at(std::size_t position) const { return {std::to_string(position) + "-" + salt_}; }
    [[nodiscard]] static std::size_t position_of(const Revision& revision) { return std::stoul(revision.commit); }

    void measure(bisect::Round round) override {
        const auto number = records_.rounds.size();
        if (round.rebuild) {
            built_.erase(*round.rebuild);
            build(*round.rebuild, number);
        }
        for (const auto& task : round.tasks) {
            std::ranges::for_each(task, [&](const Revision& revision) { build(revision, number); });
        }
        for (std::size_t task = 0; task < round.tasks.size(); ++task) {
            const auto node = random_() % project_.nodes;
            if (std::ranges::all_of(round.tasks[task], [&](const Revision& one) { return is_built(one); })) {
                std::ranges::for_each(round.tasks[task], [&](const Revision& one) { run(one, number, task, node); });
            }
        }
        records_.rounds.push_back(std::move(round));
    }

    [[nodiscard]] const bisect::Records& records() const override { return records_; }
    [[nodiscard]] const config::Bisection& config() const override { return config_; }
    [[nodiscard]] bool is_built(const Revision& revision) const override { return built_.contains(revision); }
    [[nodiscard]] bool share_build(const Sides& /*sides*/) const override { return false; }
    [[nodiscard]] bool is_ready(const Revision& revision) const override { return is_built(revision); }
    void discard_build(const Revision& revision) override { built_.erase(revision); }
    [[noreturn]] void fail(const Revision& /*revision*/, std::string_view role) const override {
        throw outside_error(std::string(role) + " is broken");
    }

private:
    void build(const Revision& revision, std::size_t round) {
        if (is_built(revision)) {
            return;
        }
        for (std::size_t tick = 0; tick < project_.build_cost; ++tick) {
            noise_();
        }
        const bool fails = project_.broken.contains(position_of(revision));
        records_.builds.push_back({revision, fails ? "it is broken" : "", real(project_.build_cost), "", round});
        if (!project_.keep_builds) {
            built_.clear();
        }
        if (!fails) {
            built_[revision] = project_.build_luck * normal(random_);
        }
    }

    void run(const Revision& revision, std::size_t round, std::size_t task, std::size_t node) {
        const auto steps = static_cast<double>(std::ranges::count_if(
            project_.culprits, [&](std::size_t culprit) { return culprit <= position_of(revision); }));
        const double struck = project_.share == 1 || chance(random_, project_.share) ? steps : 0;
        const double value =
            std::exp(project_.step * struck + noise_() + built_.at(revision) + project_.node_gap * real(node));
        records_.runs.push_back(
            {round,
             task,
             revision,
             "",
             1,
             "",
             project_.nodes > 1 ? std::to_string(node) : "",
             {project_.fails ? std::pair(bisect::failures_key(), struck) : std::pair(key(0), value)}});
    }

    Random& random_;
    const Noise& noise_;
    const Project& project_;
    std::string salt_;
    config::Bisection config_;
    bisect::Records records_;
    std::map<Revision, double> built_; ///< with their luck
};

/// One branch of commits that change code, with no merges, submodules or prebuilt ones.
class StraightHistory : public bisect::Repositories {
public:
    using Line = bisect::Line;
    using Lines = std::vector<Line>;

    [[nodiscard]] Commit describe(const Line& line, std::size_t position) const override { return {line.at(position)}; }
    [[nodiscard]] std::vector<std::string> commits_in(const Line& line, const bisect::Gap& gap) const override {
        std::vector<std::string> commits;
        for (auto position = gap.after + 1; position <= gap.last; ++position) {
            commits.push_back(line.at(position));
        }
        return commits;
    }
    [[nodiscard]] std::vector<std::vector<std::string>> files_changed(const Line& line) const override {
        return {line.last(), {"main.c"}};
    }
    [[nodiscard]] Lines merged_lines(const Line& /*line*/, std::size_t /*position*/) const override { return {}; }
    [[nodiscard]] Lines inner_lines(const Line& /*line*/, std::size_t /*position*/) const override { return {}; }
    [[nodiscard]] Lines unenclosed(const Line& /*prebuilt*/) const override { return {}; }
    [[nodiscard]] Lines pieces_of_range(const Line& prebuilt) const override { return {prebuilt}; }
    [[nodiscard]] Line source_line(const Line& prebuilt, const bisect::Gap& /*gap*/) const override { return prebuilt; }
};

bool holds_culprit(const bisect::Gap& gap, const Project& project) {
    return std::ranges::any_of(project.culprits,
                               [&](std::size_t culprit) { return gap.after < culprit && culprit <= gap.last; });
}

} // namespace

Noise steady_noise(Random& random, double deviation, double spike_share, double drift) {
    return [=, &random, level = 0.0]() mutable {
        const double spike = chance(random, spike_share) ? uniform(random, 4, 20) : 0;
        return (level += drift) + deviation * (normal(random) + spike);
    };
}

Noise spells(Random& random, double deviation) {
    return [=, &random, load = 0.0, wander = 0.0]() mutable {
        if (chance(random, 0.04)) {
            load = chance(random, 0.4) ? 0 : uniform(random, 2, 10);
        }
        wander = 0.9 * wander + 0.5 * normal(random);
        const double spike = chance(random, 0.03) ? uniform(random, 3, 10) : 0;
        return deviation * (load + wander + spike + (0.6 + load / 8) * normal(random));
    };
}

bool Bisected::is_right(const Project& project) const {
    return project.culprits.empty() ? outcome == Outcome::not_reproduced
                                    : gaps.size() == project.culprits.size() && !blames_innocent(project);
}

bool Bisected::blames_innocent(const Project& project) const {
    return !std::ranges::all_of(gaps, [&](const bisect::Gap& gap) { return holds_culprit(gap, project); });
}

Bisected run_bisection(Random& random, const Noise& noise, const Project& project) {
    Machine machine(random, noise, project);
    bisect::Line line;
    for (std::size_t position = 0; position <= project.commits; ++position) {
        line.points.push_back(machine.at(position));
    }
    const bisect::SearchOptions options{
        .max_runs = project.max_runs, .build_cost = real(project.build_cost), .jobs = project.jobs};
    const auto found =
        bisect::find_culprits(machine, StraightHistory(), {{line}, {line.points.front(), line.points.back()}}, options,
                              [](const bisect::Progress&) {});
    Bisected result{.outcome = found.outcome,
                    .runs = found.runs,
                    .builds = found.builds,
                    .cost = real(found.runs + project.build_cost * found.builds)};
    for (const auto& culprit : found.culprits) {
        result.gaps.push_back({Machine::position_of(culprit.sides[0]), Machine::position_of(culprit.sides[1])});
        result.moves.push_back(culprit.moves[0].move);
    }
    for (const auto& run : machine.records().runs) {
        result.runs_at_ends += Machine::position_of(run.revision) % project.commits == 0 ? 1U : 0U;
    }
    std::set<std::size_t> rounds;
    for (const auto& build : machine.records().builds) {
        if (Machine::position_of(build.revision) % project.commits != 0) {
            rounds.insert(build.round);
        }
    }
    result.build_rounds = rounds.size();
    return result;
}

Comparison run_ab(Random& random, const Noise& noise, const Project& project) {
    Machine machine(random, noise, project);
    return bisect::compare_revisions(machine, bisect::ends_of(machine.config()), {.min_effect = 0},
                                     {.max_runs = project.max_runs}, [](std::size_t) {})
        .rows.at(0);
}

Gated run_gate(Random& random, const Noise& noise, const Project& project, std::size_t nights,
               std::optional<double> precision) {
    constexpr int ticks_a_day = 200;
    const config::Settings settings{.min_effect = 0.03};
    std::vector<Run> runs;
    for (std::size_t night = 0; night < nights; ++night) {
        for (int tick = 0; tick < ticks_a_day; ++tick) {
            noise();
        }
        runs.push_back(
            {{.commit = std::to_string(night)}, {{key(0), std::exp(noise() + project.build_luck * normal(random))}}});
    }
    bisect::AbOptions options{
        .max_runs = project.max_runs, .gate = precision ? Gate{} : Gate{{Verdict::regressed}}, .precision = precision};
    if (nights > 0) {
        options.past = analysis::baseline_for_pairs(analysis::build_history(std::move(runs)), settings);
        options.is_past_alike = options.past->is_telling();
    }
    for (int tick = 0; tick < ticks_a_day; ++tick) {
        noise();
    }
    Machine machine(random, noise, project);
    const auto ends = bisect::ends_of(machine.config());
    const auto report = bisect::is_cleared_by_history(machine, ends, settings, options)
                            ? bisect::comparison_so_far(machine, ends, settings, options)
                            : bisect::compare_revisions(machine, ends, settings, options, [](std::size_t) {});
    return {options.gate.answer(report), report.rows.at(0), machine.records().builds.size()};
}

} // namespace regress::simulation
