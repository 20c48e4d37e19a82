#include "simulated_machine.h"

#include "bisect/decision.h"
#include "bisect/moves.h"
#include "bisect/shared_builds.h"
#include "stats/robust.h"

#include <algorithm>

namespace regress::simulation {
namespace {

using bisect::Revision;
using stats::real;

class Machine : public bisect::Measurer {
public:
    Machine(Random& random, const Noise& noise, const Project& project)
        : random_(random), noise_(noise), project_(project), salt_(std::to_string(random())) {
        config_ = {.start = at(0).at(""),
                   .end = at(project.commits).at(""),
                   .threshold = std::expm1(project.threshold),
                   .recipe = {.keep_builds = project.keep_builds,
                              .runner = project.nodes > 1 ? config::Runner::slurm : config::Runner::local}};
        if (project.keep_builds) {
            static_cast<void>(bisect::runs_follow_last_build(*this, bisect::ends_of(config_)));
        }
    }

    /// Each project has ids of its own, since they seed the order within pairs.
    [[nodiscard]] Revision at(std::size_t position) const { return {{"", std::to_string(position) + "-" + salt_}}; }
    [[nodiscard]] static std::size_t position_of(const Revision& revision) { return std::stoul(revision.at("")); }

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
    [[noreturn]] void fail(const Revision& /*revision*/, std::string_view role) const override {
        throw outside_error(std::string(role) + " is broken");
    }

private:
    void build(const Revision& revision, std::size_t round) {
        if (is_built(revision)) {
            return;
        }
        for (std::size_t tick = 0; tick < build_cost; ++tick) {
            noise_();
        }
        const bool fails = project_.broken.contains(position_of(revision));
        records_.builds.push_back({revision, fails ? "it is broken" : "", real(build_cost), "", round});
        if (!project_.keep_builds) {
            built_.clear();
            luck_ = project_.build_luck * normal(random_);
        }
        if (!fails) {
            built_.insert(revision);
        }
    }

    void run(const Revision& revision, std::size_t round, std::size_t task, std::size_t node) {
        const auto steps = static_cast<double>(std::ranges::count_if(
            project_.culprits, [&](std::size_t culprit) { return culprit <= position_of(revision); }));
        const double value = std::exp(project_.step * steps + noise_() + luck_ + project_.node_gap * real(node));
        records_.runs.push_back(
            {round, task, revision, "", 1, "", project_.nodes > 1 ? std::to_string(node) : "", {{key(0), value}}});
    }

    Random& random_;
    const Noise& noise_;
    const Project& project_;
    std::string salt_;
    config::Bisection config_;
    bisect::Records records_;
    std::set<Revision> built_;
    double luck_ = 0;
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
    const bisect::Range range{"", project.commits, [&](std::size_t position) { return machine.at(position); },
                              Machine::position_of, true};
    const bisect::SearchOptions options{.max_runs = project.max_runs, .jobs = project.jobs};
    const auto state = bisect::search_range(machine, range, options, [](const bisect::Progress&) {});
    Bisected result{
        .outcome = state.outcome, .runs = machine.records().runs.size(), .builds = machine.records().builds.size()};
    if (state.outcome == Outcome::found && state.posterior) {
        for (const auto gap : state.posterior->hypotheses[0].gaps) {
            const auto* proof = bisect::proof_of(state.evidence, result.gaps.emplace_back(state.posterior->gaps[gap]),
                                                 options.confidence);
            result.moves.push_back(bisect::confirmed_moves(state, *proof, {})[0].move);
        }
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

} // namespace regress::simulation
