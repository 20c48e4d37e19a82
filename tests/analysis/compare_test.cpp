#include "analysis/verdicts/compare.h"

#include "analysis/levels/noise.h"
#include "ingest/read_bytes.h"
#include "ingest/runs.h"
#include "report/export.h"
#include "simulation.h"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <algorithm>

using namespace regress;
using namespace regress::simulation;

namespace {

std::array<Run, 2> sides(std::uint64_t seed) {
    Random random(seed);
    std::vector<double> factors(1 + seed % 30, 1);
    const auto trials = 1 + seed % 4;
    const auto base = side(random, factors, trials);
    factors.front() = 1.5;
    factors.back() *= 0.9;
    return {base, side(random, factors, trials)};
}

std::map<Key, Verdict> verdicts(const Run& base, const Run& next) {
    std::map<Key, Verdict> result;
    for (const auto& row : analysis::compare(base, next, {}).rows) {
        result[row.key] = row.verdict();
    }
    return result;
}

Run one(double value, const std::string& unit) {
    return {{}, {{key(0, unit), value}}};
}

} // namespace

TEST_CASE("one benchmark that doubled gets a plain answer, and a large doubtful move is never unchanged") {
    CHECK(analysis::compare(one(0.01234, "s"), one(0.02468, "s"), {}).rows[0].verdict() == Verdict::regressed);
    const auto row = analysis::compare(one(0.01234, "s"), one(0.01321, "s"), {}).rows[0];
    CHECK(row.verdict() == Verdict::inconclusive);
    CHECK(row.runs_needed > 1U);
}

TEST_CASE("a change that moves most of a suite does not pass for its noise") {
    simulation::Random random(3);
    std::vector<double> factors(20, 1);
    const auto base = simulation::side(random, factors, 1);
    for (std::size_t b = 4; b < factors.size(); ++b) {
        factors[b] = 2 + 0.5 * static_cast<double>(b - 4);
    }
    const auto report = analysis::compare(base, simulation::side(random, factors, 1), {});
    CHECK(std::ranges::count(report.rows, Verdict::regressed, &Comparison::verdict) == 16);
}

TEST_CASE("a plain change that spares the fastest iterations is still a regression") {
    const auto side = [](double slow_path) {
        Run run{{}, {{simulation::key(0), 1}}};
        for (const double luck : {0.995, 1.0, 1.005}) {
            auto& trial = run.measurements[0].trials.emplace_back();
            for (std::size_t i = 0; i < 45; ++i) {
                trial.iterations.push_back(luck * (i % 9 % 2 == 1 ? 1 : slow_path));
            }
        }
        ingest::complete(run, true);
        return run;
    };
    CHECK(analysis::compare(side(1), side(1.1), {}).rows.at(0).verdict() == Verdict::regressed);
}

TEST_CASE("round figures and enormous ratios keep their meaning") {
    CHECK(analysis::compare(one(1, ""), one(2, ""), {}).rows[0].verdict() == Verdict::regressed);
    CHECK(analysis::compare(one(1e-3, "s"), one(2e-3, "s"), {}).rows[0].verdict() == Verdict::inconclusive);
    CHECK(analysis::compare(one(1, "s"), one(1e-9, "s"), {}).rows[0].next > 0);
}

TEST_CASE("0 to 0 is unchanged, and 0 to 3 is a change without a ratio") {
    CHECK(analysis::compare(one(0, "count"), one(0, "count"), {}).rows[0].verdict() == Verdict::unchanged);
    const auto row = analysis::compare(one(0, "count"), one(3, "count"), {}).rows[0];
    CHECK(row.verdict() == Verdict::regressed);
    CHECK_FALSE(row.move.change);
}

TEST_CASE("a history of a quiet benchmark settles what one run a side cannot") {
    Random random(1);
    const auto noises = analysis::past_noises_in(fleet(random, 1, 40), {});
    const auto row = analysis::compare(one(0.01001, "s"), one(0.01081, "s"), {}, noises).rows[0];
    CHECK(row.basis == Basis::history);
    CHECK(row.verdict() == Verdict::regressed);
}

TEST_CASE("noise ranks the flakiest first, and recovers the variance between trials") {
    Random random(1);
    std::vector<Run> runs(60);
    std::ranges::generate(runs, [&] { return side(random, std::vector<double>(11, 1), 4); });
    const auto budgets = analysis::noise_budgets(runs, {}, {});
    CHECK(budgets[0].key->benchmark >= key(9)->benchmark);
    CHECK(budgets.back().trial.value_or(0) == doctest::Approx(noise_of(0)).scale(0).epsilon(0.25));
}

TEST_CASE("swapping the sides mirrors the verdicts") {
    CHECK(rc::check([](std::uint64_t seed) {
        const auto [base, next] = sides(seed);
        auto mirrored = verdicts(next, base);
        for (auto& entry : mirrored) {
            auto& verdict = entry.second;
            if (verdict == Verdict::regressed || verdict == Verdict::improved) {
                verdict = verdict == Verdict::regressed ? Verdict::improved : Verdict::regressed;
            }
        }
        return mirrored == verdicts(base, next);
    }));
}

TEST_CASE("scaling, renaming, reordering and splitting across files change no verdict") {
    CHECK(rc::check([](std::uint64_t seed) {
        auto both = sides(seed);
        const auto expected = verdicts(both[0], both[1]);
        const auto renamed = [](Key old) { return intern({text::digest(old->benchmark), "time", {}, "s"}); };
        for (auto& run : both) {
            std::vector<Run> files(2);
            std::ranges::reverse(run.measurements);
            for (auto measurement : run.measurements) {
                measurement.key = renamed(measurement.key);
                measurement.value *= 37;
                for (auto& trial : measurement.trials) {
                    trial.centre *= 37;
                }
                files[measurement.key->serial % 2].measurements.push_back(measurement);
            }
            run = merge(files);
        }
        auto found = verdicts(both[0], both[1]);
        return std::ranges::all_of(expected,
                                   [&](const auto& entry) { return found[renamed(entry.first)] == entry.second; });
    }));
}

TEST_CASE("every export reads back with the same series and trials") {
    CHECK(rc::check([](std::uint64_t seed) {
        auto run = sides(seed)[0];
        run.measurements.push_back(
            {intern({"=1+1, \"x\"", "rate", {{"device", "-a|b"}}, "ops/s", Better::higher}), 2.5});
        const auto figures = [](const Run& of) {
            std::map<Key, std::vector<double>> result;
            for (const auto& measurement : of.measurements) {
                result[measurement.key] = trial_centres(measurement);
            }
            return result;
        };
        using enum report::ExportFormat;
        return std::ranges::all_of(std::array{csv, json, v3}, [&](report::ExportFormat format) {
            const report::Export form{format, {"device"}};
            const auto text = form.start() + form.text_of(run, 1) + form.end();
            return figures(ingest::read_bytes("out", text, {}, ingest::Origin::named).runs.at(0)) == figures(run);
        });
    }));
}
