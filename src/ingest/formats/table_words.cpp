#include "ingest/formats/table_words.h"

#include "ingest/grid.h"

#include <algorithm>

namespace regress::ingest {

bool describes_row(const std::string& title) {
    return title.empty() ||
           (title.size() < 16 &&
            text::is_one_of(letters(title),
                            {"id",          "index",  "unnamed0", "row",      "note",     "notes",  "comment",
                             "comments",    "remark", "remarks",  "message",  "subject",  "author", "url",
                             "link",        "trial",  "log",      "artifact", "runid",    "build",  "buildid",
                             "buildnumber", "job",    "jobid",    "host",     "hostname", "date"}));
}

bool is_frame_index(const std::string& title) {
    return title.empty() || title == "Unnamed: 0";
}

bool is_statistic(const std::string& title) {
    const auto name = letters(unit_in_name(title).name);
    return text::is_one_of(name, {"stddev", "std", "stdev", "stderr", "variance", "min", "max", "mean", "median",
                                  "error", "iterations", "samples", "rounds"}) ||
           (name.size() > 2 && name[0] == 'p' && text::whole_number(name.substr(1)));
}

bool is_parameter(const std::string& title) {
    return text::is_one_of(letters(title), {"n", "threads", "numthreads", "nthreads", "batchsize", "workers",
                                            "concurrency", "seqlen", "seqlength", "sequencelength", "inputlen",
                                            "outputlen", "inputsize", "problemsize", "python", "questions"});
}

bool may_be_parameter(const std::string& title) {
    const auto words = text::tokens(title);
    return letters(title).size() == 1 ||
           text::has_any(words, {"tile", "block", "grid", "threads", "batch", "bsz", "seq", "dim", "img", "hidden",
                                 "width", "height", "workers", "users", "clients", "target", "repeats", "warmup"});
}

bool is_question(const std::string& title) {
    return text::is_one_of(letters(title), {"correct", "correctness", "success", "passed", "ok", "valid"});
}

bool may_be_status(const std::string& title) {
    const auto words = text::tokens(title);
    return is_question(title) || text::is_one_of(letters(title), {"result", "outcome", "state", "accuracy"}) ||
           (!words.empty() && words.back() == "status");
}

bool numbers_trials(const std::string& title) {
    return text::is_one_of(letters(title),
                           {"trial",     "trialid", "rep",   "repeat",  "repetition", "attempt",    "try",
                            "fork",      "seed",    "pid",   "process", "launch",     "run",        "runid",
                            "runnumber", "job",     "jobid", "build",   "buildid",    "buildnumber"});
}

bool numbers_iterations(const std::string& title) {
    return text::is_one_of(letters(title), {"iter", "iteration", "sample"});
}

bool counts_repeats(const std::string& title) {
    return numbers_trials(title) || numbers_iterations(title) ||
           text::is_one_of(letters(title), {"", "no", "nr", "number"});
}

bool is_of_system(const std::string& title, std::string_view cell) {
    const auto words = text::tokens(title);
    return !words.empty() &&
           (text::is_one_of(words[0], {"driver", "cuda", "rocm"}) || (words.size() > 1 && words.back() == "version") ||
            text::is_one_of(letters(title), {"release", "tag", "compiler"}) ||
            (words[0] == "kernel" && !cell.empty() && text::is_digit(cell[0])));
}

bool is_own_version(const std::string& title) {
    return text::is_one_of(letters(title),
                           {"version", "release", "tag", "appversion", "projectversion", "packageversion"});
}

bool is_outcome(std::string_view cell) {
    const auto word = text::lower(cell);
    return outcome_of(word) != Status::failed || is_plain_outcome(word) || text::contains(word, "fail") ||
           text::contains(word, "err") || text::is_one_of(word, {"false", "no", "invalid", "killed", "aborted"});
}

bool is_plain_outcome(std::string_view cell) {
    const auto words = text::tokens(cell);
    return is_bare_status(cell) ||
           text::is_one_of(text::lower(cell), {"ok", "pass", "passed", "success", "succeeded"}) ||
           (!words.empty() && text::is_one_of(words[0], {"fail", "failed"}));
}

bool is_bare_status(std::string_view cell) {
    return text::is_one_of(letters(cell), {"failed", "fail", "failure", "error", "timeout", "timedout", "skipped",
                                           "crash", "crashed", "oom"});
}

bool is_date(std::string_view text) {
    return !parse_plain_number(text) &&
           (parse_date(text, DateOrder::day_first) || parse_date(text, DateOrder::month_first));
}

bool is_commit(std::string_view text) {
    constexpr std::size_t shortest = 7; // as git abbreviates
    return text.size() >= shortest && text.find_first_not_of("0123456789abcdef") == std::string_view::npos &&
           std::ranges::any_of(text, text::is_digit);
}

} // namespace regress::ingest
