#include "report/gate.h"

#include "analysis/verdicts/verdict.h"
#include "config/rule_text.h"
#include "model/names.h"
#include "report/caveats.h"
#include "report/figures.h"
#include "support/numbers.h"
#include "support/text.h"

#include <fmt/format.h>

#include <cmath>
#include <functional>

namespace regress::report {
namespace {

using RowTest = std::function<bool(const Comparison&)>;

/// The first few rows that pass a test, each with its change or its verdict.
std::string names_of(const ComparisonReport& report, const RowTest& test) {
    constexpr std::size_t most_named = 3;
    constexpr std::size_t longest_name = 70;
    std::vector<std::string> names;
    std::size_t count = 0;
    for (const auto& row : report.rows) {
        if (!test(row) || ++count > most_named) {
            continue;
        }
        if (row.key->metric == "job" && !row.has_both()) {
            names.push_back(text::is_one_of(row.key->benchmark, {"run", "build"}) ? "the " + row.key->benchmark
                                                                                  : row.key->benchmark);
        } else {
            names.push_back(fmt::format("{} ({})", text::shorten(label(*row.key), longest_name),
                                        row.has_both() && row.verdict() != Verdict::failed
                                            ? change_text(row.move, row.key->unit)
                                            : name(row.verdict())));
        }
    }
    return text::join(names, ", ") + (count > most_named ? fmt::format(" and {} more", count - most_named) : "");
}

std::string_view how_to_tell_apart(std::string_view format) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> ways{
        {{"csv", "Add a column that differs between them. If the table has one, call it an `identity` under `columns` "
                 "in regress.yaml; `regress show` lists them"},
         {"mapped", "Name the key that differs between them in `dimensions`, under `readers` in regress.yaml"},
         {"vllm", "Pass `--metadata KEY=VALUE` to vLLM, or name the files latency_<test> and throughput_<test>"},
         {"pytorch-v3", "Put what differs between them in `benchmark.extra_info`"},
         {"pytest-benchmark", "Put what differs between them in `benchmark.extra_info`"},
         {"google-benchmark", "Pass `--benchmark_context=KEY=VALUE` to the benchmarks"},
         {"go", "Print a line such as `config: small` above each one's results"}}};
    const auto* found = std::ranges::find(ways, format == "markdown" ? "csv" : format,
                                          &std::pair<std::string_view, std::string_view>::first);
    return found == ways.end() ? "Give them different names, or compare each one's files on their own" : found->second;
}

/// Series that differ only in numbers are one sweep. A word, or another table, may stand for another quantity.
Labels quantity_of(const SeriesKey& key) {
    auto words = key.dimensions;
    std::erase_if(words, [](const auto& entry) {
        return parse_plain_number(entry.second) &&
               !entry.first.starts_with(std::string(scope_prefix).append(detail_prefix));
    });
    return words;
}

/// The lines of a `regress.yaml` that give a setting to the rows that pass a test.
std::string rules_for(const ComparisonReport& report, const RowTest& test, std::string_view setting) {
    std::vector<Key> chosen;
    std::vector<Key> others;
    std::set<Labels> quantities;
    for (const auto& row : report.rows) {
        (test(row) ? chosen : others).push_back(row.key);
        if (test(row)) {
            quantities.insert(quantity_of(*row.key));
        }
    }
    if (setting.starts_with("better")) {
        std::erase_if(others, [&](Key key) { return !key->meaning.better && quantities.contains(quantity_of(*key)); });
    }
    return config::rules_text(chosen, others, setting);
}

std::string how_to_accept() {
    return fmt::format("accept it with --accept, or on a pull request with the label {}", accepting_label);
}

/// For rows that no caveat holds up: they are gone, or look much worse.
Impasse impasse_of_figures(const ComparisonReport& report, const Comparison& first, const RowTest& is_alike) {
    const auto names = names_of(report, is_alike);
    if (!first.has_both()) {
        return {
            "the new side has no figure for " + names,
            fmt::format("If only a part of the suite was run, pass --filter or --partial. If it is meant to go, {}.",
                        how_to_accept())};
    }
    const auto cause = fmt::format("the gate cannot judge {}: the loss is large, and not proven", names);
    if (first.basis == Basis::questions) {
        return {cause, first.has(Concern::paired_questions)
                           ? "Ask more questions."
                           : "Log each question's result on both sides, or ask more questions."};
    }
    if (first.basis == Basis::paired_runs || first.has(Concern::against_history)) {
        return {cause, "Run it again with a larger --max-runs, or on a quieter machine."};
    }
    return {cause, "Run that again, three times on each side, or compare the two with `regress ab`."};
}

Impasse impasse_of_row(const ComparisonReport& report, const Comparison& first, const RowTest& is_alike) {
    const auto rules = [&](std::string_view setting) { return rules_for(report, is_alike, setting); };
    const auto concern = first.ruling.cause.value_or(Concern{});
    const auto why = sentence_of(*std::ranges::find(first.ruling.caveats, concern, &Caveat::concern), first);
    const auto cause = fmt::format("the gate cannot judge {}: {}", label(*first.key), why);
    const auto cause_of_all = fmt::format("the gate cannot judge {}: {}", names_of(report, is_alike), why);
    switch (concern) {
    case Concern::guessed_direction:
        return {fmt::format("the gate cannot judge {}: it {}, and nothing says which way is better", label(*first.key),
                            first.move.worse ? "rose" : "fell"),
                "Say which in regress.yaml:", rules("better: lower  # or higher")};
    case Concern::other_work:
    case Concern::maybe_other_work:
    case Concern::other_length:
        return {cause,
                "Run both sides alike. If the work is the same, say so in regress.yaml:", rules("repeats: true")};
    case Concern::pooled:
    case Concern::one_row_worse:
        return {cause,
                fmt::format(
                    "The rows may be different benchmarks. {}.\nIf they are repeats after all, say so in regress.yaml:",
                    how_to_tell_apart(report.format)),
                rules("repeats: true")};
    case Concern::namesake:
        return {cause,
                "Measure the base as the new side was measured, or leave it out with `ignore` under `benchmarks`."};
    case Concern::several_commits:
        return {"the new side holds several commits, so the gate cannot judge the newest",
                "Give it the results of one commit."};
    case Concern::base_strayed:
    case Concern::too_early:
        return {cause_of_all, "Add more runs of that commit to the history, or compare the two with `regress ab`."};
    case Concern::stale_base:
        return {cause_of_all, "Measure the merge base with `regress run`, or compare the two with `regress ab`."};
    case Concern::own_spikes:
        return {cause_of_all, "Run that again, and give the folder of both runs."};
    case Concern::some_runs_worse:
    case Concern::mean_much_worse:
        return {cause_of_all,
                fmt::format("Look at what makes only some of the work slower. If that is meant, {}.", how_to_accept())};
    default:
        return {cause_of_all, "Run both sides again in turn on one machine, as `regress ab` does."};
    }
}

/// What the intervals and the smallest effects leave possible, in the typical benchmark and in the least certain.
std::string what_could_hide(const ComparisonReport& report, const Gate& gate) {
    std::vector<double> losses;
    const Comparison* widest = nullptr;
    double most = 0;
    for (const auto& row : report.rows) {
        if (!row.has_both() || !row.ruling.is_judged || gate.excuses(row) || row.verdict() == Verdict::regressed) {
            continue;
        }
        const auto [low, high] = row.move.interval.value_or(std::array{0.0, 0.0});
        const bool is_rise_worse = row.move.after == row.move.before
                                       ? better_of(*row.key) == Better::lower
                                       : (row.move.after > row.move.before) == row.move.worse;
        losses.push_back(std::max(row.ruling.min_effect, is_rise_worse ? high : -low));
        if (losses.back() >= most) {
            most = losses.back();
            widest = &row;
        }
    }
    if (widest == nullptr) {
        return "";
    }
    std::ranges::sort(losses);
    const double typical = losses[(losses.size() - 1) / 2];
    if (percent(typical) == percent(most)) {
        return fmt::format("A loss of over {} would have shown.", percent(most));
    }
    return fmt::format("A loss of over {} would have shown in half of the figures, and one of over {} in all; the "
                       "least certain is {}.",
                       percent(typical), percent(most), text::shorten(label(*widest->key), 70));
}

void add_failure(Document& document, const ComparisonReport& report, const Gate& gate) {
    const auto failing = [&](bool is_broken) {
        return names_of(report, [&](const Comparison& row) {
            return gate.fails(row) && (row.verdict() == Verdict::failed) == is_broken;
        });
    };
    if (const auto broken = failing(true); !broken.empty()) {
        document.paragraph({"Mend what no longer works: ", broken, "."});
    }
    if (const auto others = failing(false); !others.empty()) {
        const bool can_accept = std::ranges::any_of(report.rows, [&](const Comparison& row) {
            return gate.fails(row) && (row.verdict() == Verdict::regressed || row.verdict() == Verdict::removed);
        });
        document.paragraph(
            {"Look at ", others, ".", can_accept ? fmt::format(" If that is meant, {}.", how_to_accept()) : ""});
    }
    if (!report.log.empty()) {
        document.paragraph({"The end of the log:"});
        document.listing(report.log);
    }
}

void add_pass(Document& document, const ComparisonReport& report, const Gate& gate) {
    if (report.is_untouched) {
        document.paragraph({"Nothing to do. The change touches nothing that the benchmarks use, so none was run."});
        return;
    }
    const auto accepted = names_of(report, [&](const Comparison& row) { return gate.excuses(row); });
    document.paragraph({accepted.empty() ? "Nothing to do. " : fmt::format("A maintainer has accepted {}. ", accepted),
                        what_could_hide(report, gate)});
}

} // namespace

Impasse impasse_of(const ComparisonReport& report, const Gate& gate) {
    if (gate.has_nothing_to_judge(report)) {
        return report.is_paused ? Impasse{"the time passed before both sides had run, so the gate has nothing to judge",
                                          "Run it again."}
                                : Impasse{"the two sides have no benchmark in common, so the gate has nothing to judge",
                                          "Check the names, and any --filter, --shard or `ignore`."};
    }
    const auto first = std::ranges::find_if(report.rows, [&](const Comparison& row) { return gate.waits_for(row); });
    // What is only doubted is open for its size.
    const auto reason_of = [](const Comparison& row) {
        return std::pair(row.has_both(), row.ruling.is_judged ? std::nullopt : row.ruling.cause);
    };
    const auto is_alike = [&](const Comparison& row) {
        return gate.waits_for(row) && reason_of(row) == reason_of(*first);
    };
    return first->ruling.is_judged ? impasse_of_figures(report, *first, is_alike)
                                   : impasse_of_row(report, *first, is_alike);
}

std::string trade_of(const ComparisonReport& report) {
    const auto less_accurate = names_of(report, [](const Comparison& row) {
        return row.verdict() == Verdict::regressed &&
               (row.basis == Basis::questions || (is_score(*row.key) && row.base <= 1));
    });
    // A gate spends no runs on proving a gain.
    const auto is_faster = [](const Comparison& row) {
        return is_of_speed(row.key->meaning.sort) && row.has_both() && row.ruling.is_judged &&
               (row.verdict() == Verdict::improved || -row.loss() > std::max(analysis::large_loss, 2 * row.error));
    };
    const auto faster = names_of(report, is_faster);
    if (less_accurate.empty() || faster.empty()) {
        return "";
    }
    const bool is_proven = std::ranges::any_of(
        report.rows, [&](const Comparison& row) { return is_faster(row) && row.verdict() == Verdict::improved; });
    return fmt::format("This change {} speed with accuracy. Faster: {}. Less accurate: {}.",
                       is_proven ? "buys" : "seems to buy", faster, less_accurate);
}

void add_answer(Document& document, const ComparisonReport& report, const Gate& gate) {
    const auto answer = gate.answer(report);
    constexpr std::array titles{"Passed", "Failed", "Cannot judge"};
    document.heading({titles.at(static_cast<std::size_t>(answer))});
    if (answer == Answer::failed) {
        add_failure(document, report, gate);
    } else if (answer == Answer::passed) {
        add_pass(document, report, gate);
    } else {
        auto [cause, remedy, rules] = impasse_of(report, gate);
        cause[0] = static_cast<char>(std::toupper(cause[0]));
        document.paragraph({cause + ". ", text::replace_all(remedy, "\n", " ")});
        if (!rules.empty()) {
            document.listing(rules);
        }
    }
    for (const auto& notice : gate.notices) {
        document.paragraph({{notice, Style::strong}});
    }
}

} // namespace regress::report
