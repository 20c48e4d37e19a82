#include "model/guess.h"

#include "support/text.h"

#include <algorithm>

namespace regress {
namespace {

using text::has_any;
using text::is_one_of;
using Words = std::vector<std::string>;
using Choices = std::initializer_list<std::string_view>;

struct Title {
    std::string_view text;
    Words words;
    const Unit& unit;
    Titled titled;
};

bool has_only(const Words& words, Choices choices) {
    return std::ranges::all_of(words, [&](const std::string& word) { return is_one_of(word, choices); });
}

bool is_percentile(std::string_view word) {
    return text::whole_number(word.substr(word.starts_with('p') ? 1 : 0)) || word == "p" || word == "percentile";
}

/// Whether a title is about one of some topics, by its last word but for units and statistics. In `Queue time p50`,
/// that is `queue`.
bool is_about(const Title& title, Choices topics) {
    auto words = title.words;
    std::erase_if(words, [](const std::string& word) {
        return is_percentile(word) ||
               is_one_of(word,
                         {"time", "duration", "latency", "throughput", "rate",    "per", "value", "size", "ns", "us",
                          "ms",   "s",        "sec",     "second",     "seconds", "b",   "kb",    "mb",   "gb", "bytes",
                          "avg",  "mean",     "med",     "median",     "min",     "max", "total", "norm"});
    });
    if (words.empty()) {
        return false;
    }
    return title.titled == Titled::metric ? is_one_of(words.back(), topics) : has_only(words, topics);
}

/// As in `instructions per second (MIPS)`, whose unit looks like a count's.
bool is_count_per_second(const Title& title) {
    const auto per = std::ranges::find(title.words, "per");
    return title.unit.name == "count" && title.words.end() - per > 1 &&
           is_one_of(per[1], {"s", "sec", "second", "seconds"});
}

bool is_rate(const Title& title) {
    return title.unit.name.ends_with("/s");
}

/// The whole title must say so: `word_error_rate` is a result, and a lone `error` is a margin.
bool counts_failures(const Words& words) {
    return (has_any(words, {"failed", "failures", "fails", "errors"}) ||
            (has_any(words, {"error", "failure", "fail"}) && words.size() > 1)) &&
           has_only(words, {"failed", "failures", "fails", "errors", "error",   "failure",  "fail",
                            "ts",     "http",     "req",   "reqs",   "request", "requests", "num",
                            "n",      "total",    "count", "rate",   "pct",     "percent"});
}

bool counts_work(const Title& title) {
    if (is_one_of(title.text, {"calls_captured", "autograd_captures"})) {
        return true;
    }
    if (!is_one_of(title.unit.name, {"", "count"}) || title.unit.better == Better::higher) {
        return false;
    }
    const Choices work_done{"frame",   "frames",    "iterations", "iters", "rounds",   "loops",
                            "samples", "completed", "requests",   "reqs",  "generated"};
    return has_any(title.words, work_done) && std::ranges::all_of(title.words, [&](const std::string& word) {
               return is_one_of(word, work_done) ||
                      is_one_of(word, {"count", "total", "num", "n", "gfx", "choreographer", "do", "drawn", "rendered",
                                       "tokens"});
           });
}

bool is_load(const Title& title) {
    return has_any(title.words, {"cpu", "gpu", "mem", "memory"}) && !has_any(title.words, {"speedup", "hit"}) &&
           (title.unit.name == "%" || has_any(title.words, {"percent", "percentage", "util", "utilization"}));
}

Sort sort_of_speed(const Title& title) {
    const bool is_tail = std::ranges::any_of(title.words, [](const std::string& word) {
        return is_one_of(word, {"max", "std", "stddev", "stdev"}) ||
               (is_percentile(word) && (word.starts_with("p9") || word.starts_with('9')));
    });
    return is_tail && title.titled == Titled::metric ? Sort::tail : Sort::speed;
}

Sort sort_of(const Title& title) {
    const auto& words = title.words;
    const auto& unit = title.unit.name;
    if (unit == "s" || is_rate(title)) {
        return sort_of_speed(title);
    }
    if (counts_failures(words)) {
        return Sort::failures;
    }
    if (counts_work(title)) {
        return Sort::work;
    }
    if (unit == "count" && !is_count_per_second(title)) {
        return title.text == "accuracy" ? Sort::check : Sort::count;
    }
    if (unit != "B" && is_load(title)) {
        return Sort::load;
    }
    if (unit == "B" ||
        (unit != "%" && has_any(words, {"mem", "memory", "cmem", "gmem", "peakmem", "rss", "vram", "compression"}))) {
        return Sort::size;
    }
    if (unit == "x" || has_any(words, {"speedup"})) {
        return Sort::ratio;
    }
    // Tables and custom records often give no unit.
    const bool is_timed =
        has_any(words, {"time", "latency", "duration", "elapsed", "runtime", "throughput", "qps", "rps", "tps", "fps"});
    return is_timed && unit != "%" ? sort_of_speed(title) : Sort::other;
}

Range range_of_failures(const Title& title) {
    if (title.unit.name == "%" || is_one_of(title.words.back(), {"pct", "percent"})) {
        return Range::percent;
    }
    return title.words.back() == "rate" ? Range::share : Range::not_negative;
}

Range range_of(const Title& title, Sort sort) {
    const auto& words = title.words;
    if (is_about(title, {"overrun", "delta", "diff", "difference", "offset", "slack", "skew", "drift", "change",
                         "margin", "growth", "overhead", "saved"})) {
        return Range::any;
    }
    // As a percentage, a ratio is a change.
    if (sort == Sort::ratio && title.unit.name == "%") {
        return Range::any;
    }
    if (is_of_speed(sort)) {
        const bool need_not_happen =
            (is_rate(title) && title.unit.better == Better::lower) ||
            is_about(title,
                     {"gc",       "pause",  "pauses", "wait",      "waiting",    "queue",       "blocked", "idle",
                      "stall",    "stalls", "steal",  "throttled", "connecting", "handshaking", "sending", "receiving",
                      "sys",      "system", "user",   "jitter",    "std",        "stddev",      "stdev",   "errors",
                      "failures", "misses", "drops",  "retries",   "faults"});
        return need_not_happen ? Range::not_negative : Range::positive;
    }
    if (sort == Sort::failures) {
        return range_of_failures(title);
    }
    const bool is_footprint = sort == Sort::size &&
                              !has_any(words, {"alloc", "allocs", "allocated", "allocation", "allocations"}) &&
                              (has_only(words, {"mem", "memory", "gpu", "cpu", "kb", "mb", "gb", "bytes"}) ||
                               has_any(words, {"peak", "peakmem", "cmem", "gmem", "rss", "vram", "resident", "used",
                                               "usage", "footprint", "compression", "binary", "file", "bundle"}));
    const bool is_effort =
        has_only(words, {"instructions", "cycles", "energy", "power", "cpu", "gpu", "estimated", "u", "j", "w"}) &&
        has_any(words, {"instructions", "cycles", "energy", "power"});
    if (is_footprint || sort == Sort::load || is_effort) {
        return Range::sampled;
    }
    return sort == Sort::count || sort == Sort::work ? Range::not_negative : Range::unknown;
}

/// The words of a unit and a title, less cut-offs, splits and averages: of `val_recall@10_mean`, only `recall`.
Words telling_words(const Title& title) {
    auto words = text::tokens(title.unit.name + " " + std::string(title.text));
    for (auto& word : words) {
        word.erase(word == "f1" ? word.size() : word.find_last_not_of("0123456789") + 1);
    }
    std::erase_if(words, [](const std::string& word) {
        return is_one_of(word, {"", "m", "mean", "avg", "macro", "micro", "top", "at", "k", "val", "eval", "train",
                                "pct", "percent", "count", "total", "num"});
    });
    return words;
}

/// As tables in papers say it: `WER ↓`, `Score (higher is better)`.
std::optional<Better> spelled_direction(const Title& title) {
    const auto phrase = text::join(title.words, " ");
    if (text::contains(title.text, "\u2191") || text::contains(phrase, "higher is better")) {
        return Better::higher;
    }
    if (text::contains(title.text, "\u2193") || text::contains(phrase, "lower is better")) {
        return Better::lower;
    }
    return std::nullopt;
}

/// Whether all that makes a title sound like a gain may be a benchmark's name, as in `score_documents`. Only the end of
/// a title says what is measured.
bool only_sounds_higher(const Title& title) {
    if (title.titled == Titled::metric || !title.unit.name.empty() || title.unit.better != Better::higher ||
        has_any(title.words, {"throughput", "accuracy", "speedup", "rate"})) {
        return false;
    }
    auto words = telling_words(title);
    std::erase_if(words, [](const std::string& word) { return is_one_of(word, {"p", "median", "min", "max"}); });
    return !words.empty() && title.words.back() != "s" && parse_unit("", words.back()).better != Better::higher;
}

/// Such as `ms`, `s/it` or `MB`. `min` and single letters are more often something else.
bool is_unit_of_cost(std::string_view title) {
    return (title.size() > 1 || title == "s") && text::lower(title) != "min" &&
           is_one_of(parse_unit(title).name, {"s", "B"});
}

std::optional<Better> direction_of(const Title& title) {
    if (const auto spelled = spelled_direction(title)) {
        return spelled;
    }
    if (only_sounds_higher(title) || is_count_per_second(title)) {
        return std::nullopt;
    }
    const auto& unit = title.unit;
    // A count is read as a cost, whatever it counts.
    if (!unit.better_guessed && (unit.name != "count" || unit.better == Better::higher)) {
        return unit.better;
    }
    if (unit.name.empty() && is_unit_of_cost(title.text)) {
        return Better::lower;
    }
    const auto words = telling_words(title);
    const auto last = words.empty() ? std::string() : words.back();
    const Choices costs{"time",     "latency", "duration",   "elapsed", "runtime", "memory", "loss",
                        "error",    "errors",  "perplexity", "ppl",     "wer",     "cer",    "mse",
                        "rmse",     "mae",     "fid",        "energy",  "cost",    "alloc",  "faults",
                        "failures", "retries", "janky",      "dropped"};
    const bool lower = unit.name.ends_with("/op") || has_any(words, costs);
    if (!unit.better_guessed) {
        return !lower && is_one_of(last, {"solved", "correct"}) ? Better::higher : Better::lower;
    }
    // Only the last word says what is measured: `recall_query` is a benchmark. So may `f1` and `map` be.
    const bool is_metric = title.titled == Titled::metric;
    const bool higher =
        is_one_of(last, {"recall",     "ap",  "acc", "accuracy", "auc",     "auroc",  "auprc",  "bleu",   "rouge",
                         "ndcg",       "mrr", "iou", "miou",     "psnr",    "ssim",   "mfu",    "hfu",    "goodput",
                         "throughput", "qps", "rps", "fps",      "speedup", "reward", "solved", "correct"}) ||
        (words.size() == 1 && (last == "precision" || (last == "map" && is_metric))) ||
        (last == "f1" && (is_metric || title.words.size() > 1));
    // `memory` does not make a cost of `memory bandwidth`, nor of `hit rate (global memory)`.
    const bool ends_in_cost = is_one_of(last, costs) && !title.text.ends_with(')');
    const bool is_contested =
        lower && !ends_in_cost &&
        has_any(words, {"hit", "hits", "bandwidth", "throughput", "efficiency", "accuracy", "speedup", "score"});
    if (higher == lower || is_contested) {
        return std::nullopt;
    }
    return higher ? Better::higher : Better::lower;
}

Standing standing_of(const Title& title, Sort sort) {
    if (!is_of_speed(sort)) {
        return Standing::side;
    }
    if (title.titled == Titled::metric && title.text == "speedup") {
        return Standing::vital;
    }
    if (title.unit.better == Better::lower) {
        const bool is_the_time = title.titled == Titled::metric ? title.text == "time" : title.unit.name == "s";
        return is_the_time ? Standing::headline : Standing::side;
    }
    if (title.titled == Titled::benchmark &&
        has_only(title.words, {"throughput", "qps", "rps", "tps", "fps", "tokens", "requests", "req", "samples",
                               "images", "ops", "per", "s", "sec", "second"})) {
        return Standing::row_rate;
    }
    const bool is_of_work = is_one_of(title.unit.name, {"", "ops/s", "req/s", "requests/s", "tokens/s", "samples/s"});
    return is_of_work ? Standing::headline : Standing::side;
}

} // namespace

Meaning guess_meaning(std::string_view title, const Unit& unit, Titled titled) {
    const Title whole{title, text::tokens(title), unit, titled};
    const auto sort = sort_of(whole);
    return {sort, direction_of(whole), range_of(whole, sort), standing_of(whole, sort)};
}

} // namespace regress
