#include "ingest/formats/table_words.h"

#include "ingest/grid.h"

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

bool is_statistic(const std::string& title) {
    const auto name = letters(unit_in_name(title).name);
    return text::is_one_of(name, {"stddev", "std", "stdev", "stderr", "variance", "min", "max", "mean", "median",
                                  "error", "iterations", "samples", "rounds"}) ||
           (name.size() > 2 && name[0] == 'p' && text::whole_number(name.substr(1)));
}

bool is_parameter(const std::string& title) {
    return text::is_one_of(letters(title), {"n", "threads", "numthreads", "nthreads", "batchsize", "workers",
                                            "concurrency", "seqlen", "inputsize", "problemsize", "python"});
}

bool may_be_parameter(const std::string& title) {
    const auto words = text::tokens(title);
    return letters(title).size() == 1 ||
           text::has_any(words, {"tile", "block", "grid", "threads", "batch", "seq", "dim", "width", "height",
                                 "workers", "users", "clients", "target", "repeats", "warmup"});
}

bool is_question(const std::string& title) {
    return text::is_one_of(letters(title), {"correct", "correctness", "success", "passed", "ok", "valid"});
}

bool counts_repeats(const std::string& title) {
    return text::is_one_of(letters(title), {"", "no", "nr", "number", "rep", "repeat", "repetition", "attempt", "try",
                                            "iter", "iteration", "sample", "fork", "seed", "pid"});
}

bool is_of_system(const std::string& title, std::string_view cell) {
    const auto words = text::tokens(title);
    return !words.empty() &&
           (text::is_one_of(words[0], {"driver", "cuda", "rocm"}) || (words.size() > 1 && words.back() == "version") ||
            text::is_one_of(letters(title), {"release", "tag", "compiler"}) ||
            (words[0] == "kernel" && !cell.empty() && text::is_digit(cell[0])));
}

bool is_outcome(std::string_view cell) {
    const auto word = text::lower(cell);
    return outcome_of(word) != Status::failed || Grid::is_blank(word) || word.starts_with("pass") ||
           text::contains(word, "fail") || word.starts_with("err") || word.starts_with("crash") ||
           text::is_one_of(word, {"false", "no", "oom", "invalid", "killed", "aborted"});
}

bool is_bare_status(std::string_view cell) {
    return text::is_one_of(letters(cell), {"failed", "fail", "failure", "error", "timeout", "timedout", "skipped",
                                           "crash", "crashed", "oom"});
}

} // namespace regress::ingest
