#include "common.h"

#include "git/repository.h"
#include "github/actions.h"
#include "ingest/read_bytes.h"
#include "ingest/runs.h"
#include "model/names.h"
#include "report/figures.h"
#include "report/json.h"
#include "report/page.h"
#include "report/results.h"
#include "support/console.h"
#include "support/parallel.h"

#include <fmt/core.h>

#include <algorithm>

namespace regress::cli {
namespace {

// GitHub shows no more annotations of one kind for a step, and more warnings than this are not read.
constexpr std::size_t most_shown = 10;

/// A run whose commit the repository does not know stays behind the run before it.
template <typename Item>
void order_by_ancestry(std::vector<Item>& runs, const std::string& repo) {
    if (repo.empty()) {
        return;
    }
    std::vector<std::string> commits(runs.size());
    std::ranges::transform(runs, commits.begin(), [](const Item& run) { return run.info.commit; });
    std::map<std::pair<std::size_t, std::size_t>, Item> ordered;
    std::size_t rank = 0;
    for (const auto& own : git::Repository(repo).ancestry_ranks(commits)) {
        rank = own.value_or(rank);
        ordered.emplace(std::pair(rank, ordered.size()), std::move(runs[ordered.size()]));
    }
    std::ranges::transform(ordered, runs.begin(), [](auto& entry) { return std::move(entry.second); });
}

} // namespace

void Common::add_to(const Command& command) {
    command.choice("--format", format, {"text", "json", "markdown"}, "How to print the result");
    command.option("--settings", settings_file, "The settings file; regress.yaml by default");
    command.option("--threads", threads, "Threads to use; one for each core by default", 1);
}

void Common::add_judging_to(const Command& command) {
    add_to(command);
    command.option("--min-effect", min_effect, "The smallest change worth reporting, in percent; 1 by default", 0, 1e6);
    command.option("--filter", filters, "Only benchmarks whose name holds this text or fits this pattern; repeatable");
}

config::Settings Common::settings() const {
    set_thread_count(std::min<std::size_t>(threads, 1024));
    const fs::path file = settings_file.empty() ? "regress.yaml" : settings_file;
    auto result = settings_file.empty() && !fs::exists(file) ? config::Settings{}
                                                             : config::read_settings(config::Yaml::load(file));
    result.filters = filters;
    if (min_effect) {
        result.min_effect = result.forced_min_effect.emplace(*min_effect / 100);
    }
    return result;
}

void Common::print(const std::function<report::Document()>& document, const std::function<std::string()>& json) const {
    if (format == "json") {
        // Inside a JSON string this escape is the same text, and Actions no longer takes it for a command.
        console::print(text::replace_all(json(), "##[", "#\\u0023["));
    } else {
        console::print_text(format == "markdown" ? document().markdown() : document().text(console::use_colour()));
    }
}

void Reading::add_to(const Command& command) {
    command.choice("--input-format", format, ingest::format_names(),
                   "The results' format; recognised from the content by default");
    command.option("--commit", commit, "The commit of results that name none");
    command.option("--branch", branch, "The branch of results that name none; with --db, the branch to look at");
    command.option("--time", time, "The time of results that name none");
    command.option("--machine", machine, "The machine of results that name none; each has its own series");
    command.choice("--decimal", decimal, {"point", "comma"}, "A table's decimal mark, where it is ambiguous");
    command.choice("--dates", dates, {"day-first", "month-first"},
                   "A table's order of day and month, where it is ambiguous");
}

ingest::Options Reading::options() const {
    ingest::Options result{.format = format,
                           .commit = commit,
                           .branch = branch,
                           .machine = machine.empty() ? environment_variable("REGRESS_MACHINE") : machine};
    if (!decimal.empty()) {
        result.decimal = decimal == "point" ? ingest::DecimalMark::point : ingest::DecimalMark::comma;
    }
    if (!dates.empty()) {
        result.dates = dates == "day-first" ? DateOrder::day_first : DateOrder::month_first;
    }
    if (!time.empty()) {
        result.time = date_of(time, "--time");
    }
    return result;
}

ingest::Options Reading::options_for_tonight() const {
    auto result = options();
    const auto head = environment_variable("GITHUB_HEAD_REF");
    result.commit = commit.empty() ? environment_variable("GITHUB_SHA") : commit;
    result.branch = branch.empty() ? (head.empty() ? environment_variable("GITHUB_REF_NAME") : head) : branch;
    return result;
}

void Reading::name_tonight(std::vector<Run>& runs) const {
    const auto number = environment_variable("GITHUB_RUN_ID");
    auto& info = runs.back().info;
    if (!run.empty()) {
        info.id = run;
    } else if (runs.size() == 1 && !number.empty() && !ingest::run_number(info.id)) {
        info.id = "gh" + number;
        info.time = info.time.value_or(now());
    }
}

std::vector<Run> accept(ingest::Results results) {
    const auto count = results.warnings.size();
    std::ranges::for_each(std::span(results.warnings).first(std::min(count, most_shown)),
                          [](const std::string& warning) { console::warn(text::printable(warning)); });
    if (count > most_shown) {
        console::warn(fmt::format("and {} more", count - most_shown));
    }
    return std::move(results.runs);
}

void HistorySource::add_to(const Command& command) {
    command.option("paths", paths, "Result files, folders or archives; - is standard input");
    command.option("--db", db, "A history database, in place of paths");
    command.option("--repo", repo, "A repository, to order the runs by ancestry");
    command.option("--shard", shard_text, "I/N: only the machines of job I of N, counted from 1");
    reading.add_to(command);
}

analysis::Shard HistorySource::shard() const {
    const auto parts = text::split(shard_text.empty() ? "1/1" : std::string_view(shard_text), '/');
    const auto index = text::whole_number(parts.front()).value_or(0);
    const auto count = text::whole_number(parts.back()).value_or(0);
    if (parts.size() != 2 || index < 1 || index > count) {
        throw input_error("--shard cannot be '" + shard_text + "'", "Write I/N, with I from 1 to N.");
    }
    return {index - 1, count};
}

std::vector<store::StoredRun> HistorySource::stored_runs(const store::Database& database) const {
    auto runs = database.runs();
    // Without --branch, the history is that of the branch with the most runs.
    std::map<std::string, std::size_t> counts;
    for (const auto& run : runs) {
        ++counts[run.info.branch];
    }
    const auto branch =
        reading.branch.empty() && !runs.empty()
            ? std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first
            : reading.branch;
    std::erase_if(runs, [&](const store::StoredRun& run) {
        return run.bad || (!run.info.branch.empty() && run.info.branch != branch);
    });
    order_by_ancestry(runs, repo);
    return runs;
}

std::vector<Run> HistorySource::runs(bool keep_iterations) const {
    if (paths.empty() == db.empty()) {
        throw input_error("give either result files or --db");
    }
    std::vector<Run> result;
    if (db.empty()) {
        auto options = reading.options();
        options.keep_iterations = keep_iterations;
        result = accept(ingest::load_history(std::vector<fs::path>(paths.begin(), paths.end()), options));
        order_by_ancestry(result, repo);
    } else {
        store::Database database(db, store::IfMissing::fail);
        for (const auto& run : stored_runs(database)) {
            result.push_back(database.load(run));
        }
    }
    return result;
}

History HistorySource::history() const {
    if (db.empty() || !paths.empty()) {
        return history_of(runs(false));
    }
    store::Database database(db, store::IfMissing::fail);
    return database.history(stored_runs(database), shard());
}

History HistorySource::history_of(std::vector<Run> runs) const {
    auto history = analysis::build_history(std::move(runs));
    std::erase_if(history.series, [part = shard()](const Series& series) { return !part.holds(*series.key); });
    return history;
}

std::vector<store::StoredRun> find_runs(const store::Database& database, const std::string& name) {
    const auto all = database.runs();
    std::vector<store::StoredRun> found;
    std::ranges::copy_if(all, std::back_inserter(found), [&](const store::StoredRun& run) {
        return std::to_string(run.number) == name || (!name.empty() && run.info.id == name);
    });
    if (found.empty() && name.size() >= 4) {
        std::ranges::copy_if(all, std::back_inserter(found),
                             [&](const store::StoredRun& run) { return run.info.commit.starts_with(name); });
    }
    if (found.empty()) {
        throw input_error(fmt::format("the history has no run '{}'", name),
                          "`regress history list` shows their numbers, ids and commits.");
    }
    return found;
}

double date_of(const std::string& text, const std::string& flag) {
    const auto count = ingest::parse_plain_number(text);
    const auto date = parse_date(text);
    if (!date && !count) {
        throw input_error(fmt::format("{} cannot be '{}'", flag, text),
                          "Write a date as 2024-03-12, with a time if you like.");
    }
    return date ? *date : epoch_seconds(*count);
}

std::string commit_url(const config::Settings& settings) {
    const auto server = environment_variable("GITHUB_SERVER_URL");
    const auto repository =
        settings.github.repository.empty() ? environment_variable("GITHUB_REPOSITORY") : settings.github.repository;
    if (!settings.github.commit_url.empty() || repository.empty()) {
        return settings.github.commit_url;
    }
    return fmt::format("{}/{}/commit/", server.empty() ? "https://github.com" : server, repository);
}

void Verdicts::add_to(const Command& command) {
    command.option("--fail-on", fail_on, "Exit 1 on these verdicts, such as regressed or regressed,failed");
    command.flag("--all", all, "List unchanged benchmarks too, however many");
    command.option("--html", html, "Also write a page to this file");
    command.option("--save", save, "Also write a file for `regress publish`");
}

Exit Verdicts::deliver(const ComparisonReport& findings, const Common& common) const {
    const auto listed = text::join(fail_on, ",");
    const std::vector<std::string> known{"regressed", "failed", "improved", "inconclusive", "removed", "added"};
    bool fails = false;
    for (const auto word : fail_on.empty() ? std::vector<std::string_view>{} : text::split(listed, ',')) {
        if (std::ranges::find(known, text::trim(word)) == known.end()) {
            throw input_error(fmt::format("--fail-on cannot be '{}'", word), text::suggestion(word, known));
        }
        fails |= std::ranges::any_of(findings.rows,
                                     [&](const Comparison& row) { return name(row.verdict) == text::trim(word); });
    }
    auto document = report::comparison_document(findings, all ? report::Rows::all : report::Rows::notable);
    if (!html.empty()) {
        write_file(html, report::comparison_page(findings));
    }
    if (!save.empty()) {
        write_file(save, report::comparison_json(findings, report::Purpose::publish));
    }
    common.print([&] { return document; }, [&] { return report::comparison_json(findings, report::Purpose::print); });
    std::size_t regressed = 0;
    for (const auto& row : findings.rows) {
        if (row.verdict == Verdict::regressed && ++regressed <= most_shown) {
            github::annotate(fails ? github::Severity::error : github::Severity::warning, "Regression",
                             label(*row.key) + ": " + report::change_span(row.move, row.key->unit).text);
        }
    }
    github::add_summary(document.markdown(github::summary_limit));
    github::set_outputs({{"regressed", std::to_string(regressed)}, {"summary", report::verdict_counts(findings)}});
    if (!fail_on.empty() && !fails &&
        std::ranges::none_of(findings.rows, [](const Comparison& row) { return row.base && row.next; })) {
        throw input_error("the two sides have no benchmark in common, so the gate has nothing to judge",
                          "Check the names, and any --filter or `ignore`.");
    }
    return fails ? Exit::gate_failed : Exit::done;
}

} // namespace regress::cli
