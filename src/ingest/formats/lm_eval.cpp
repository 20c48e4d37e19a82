#include "ingest/formats/declared.h"
#include "stats/robust.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

// lm-evaluation-harness writes `results_<date>.json`, with each task's scores under `metric,filter`, and on request a
// `samples_<task>_<date>.jsonl` with a line for each question and filter.
namespace regress::ingest {
namespace {

struct Score {
    std::string task;
    std::string metric;
    std::string filter;
    Subject subject;
    std::optional<double> value;
    std::optional<double> spread; ///< the standard deviation of one question's result
    std::optional<double> count;  ///< of questions
    std::shared_ptr<const Answers> answers;
};

/// By filter and metric.
using LoggedAnswers = std::map<std::pair<std::string, std::string>, Answers>;

bool is_samples(const Json& file) {
    const auto first = file.first();
    return first.has("doc_id") && first.has("filtered_resps");
}

bool recognises(const Input& input) {
    const auto& file = input.json;
    const bool is_results =
        file["results"].is_object() && (file.has("n-shot") || file.has("higher_is_better") || file.has("n-samples") ||
                                        (file["versions"].is_object() && file["config"].is_object()));
    return is_results || is_samples(file);
}

/// The harness's own metrics in which each question is right or wrong.
bool is_right_or_wrong(std::string_view metric) {
    return text::is_one_of(metric, {"acc", "acc_norm", "acc_mutual_info", "acc_bytes", "exact_match"});
}

/// For files from before `higher_is_better`, and for samples.
std::optional<Better> registered_direction(std::string_view metric) {
    if (is_right_or_wrong(metric) ||
        text::is_one_of(metric, {"acc_all", "em", "f1", "mcc", "mc1", "mc2", "bleu", "chrf"})) {
        return Better::higher;
    }
    if (text::is_one_of(metric, {"ppl", "perplexity", "word_perplexity", "byte_perplexity", "bits_per_byte",
                                 "brier_score", "likelihood_difference", "pct_stereotype"})) {
        return Better::lower;
    }
    return std::nullopt;
}

std::optional<Better> direction_of(const Json& file, const std::string& task, const std::string& metric) {
    auto said = file["higher_is_better"][task][metric].text();
    const auto entries = file["configs"][task]["metric_list"].items();
    for (const auto& entry : entries) {
        // A task's only metric may be a function, which names its scores itself, as `pass_at_k` does.
        if (said.empty() && (entry["metric"].text() == metric || entries.size() == 1)) {
            said = entry["higher_is_better"].text();
        }
    }
    if (said.empty()) {
        return registered_direction(metric);
    }
    return said == "true" ? Better::higher : Better::lower;
}

/// They are an object, or in older releases `name=value,name=value`.
Labels arguments_in(const Json& arguments) {
    auto found = labels_of(arguments);
    const auto written = arguments.text();
    for (const auto argument : text::split(written, ',')) {
        if (const auto equals = argument.find('='); equals != std::string_view::npos) {
            found[std::string(text::trim(argument.substr(0, equals)))] = argument.substr(equals + 1);
        }
    }
    return found;
}

/// What is the same for every task of a file.
Subject model_of(const Json& file) {
    auto arguments = arguments_in(file["config"]["model_args"]);
    Subject subject;
    for (const auto& name : {file["model_name"].text(), arguments["pretrained"], arguments["model"]}) {
        if (!name.empty()) {
            subject.scope.emplace("model", name);
        }
    }
    subject.scope["chat_template"] = file["chat_template"].text().empty() ? "" : "true";
    // Only these are kept, since the others may hold a key to a service.
    for (const auto* name : {"dtype", "revision", "quantization", "kv_cache_dtype", "load_in_4bit", "load_in_8bit",
                             "peft", "gguf_file", "tensor_parallel_size", "max_length", "max_model_len"}) {
        if (arguments.contains(name)) {
            subject.details[name] = arguments[name];
        }
    }
    subject.details["backend"] = file["config"]["model"].text();
    return subject;
}

Subject subject_of(Subject subject, const Score& score, std::optional<Better> better) {
    Meaning meaning{Sort::check, better, Range::any};
    if (is_right_or_wrong(score.metric)) {
        meaning.range = Range::share;
        meaning.resolution = score.count > 0 ? 1 / *score.count : 0;
    }
    subject.benchmark = score.task;
    subject.dimensions["filter"] = score.filter == "none" ? "" : score.filter;
    subject.scope["questions"] = score.count ? fmt::format("{}", *score.count) : "";
    return figure_of(std::move(subject), score.metric, {}, meaning);
}

/// Empty unless the task's answers are drawn at random.
std::string temperature_of(const Json& file, const std::string& task) {
    auto arguments = arguments_in(file["config"]["gen_kwargs"]);
    const auto own = file["configs"][task]["generation_kwargs"];
    arguments.merge(labels_of(own));
    const auto temperature = parse_plain_number(arguments["temperature"]);
    const bool draws = own && text::lower(arguments["do_sample"]) != "false" && temperature > 0;
    return draws ? fmt::format("{}", *temperature) : "";
}

void take_error(Score& score, std::optional<double> error) {
    if (!error || *error <= 0 || !score.value) {
        return;
    }
    // Groups and older releases give no count, but the error of a share implies it.
    if (!score.count && is_right_or_wrong(score.metric)) {
        score.count = std::round(*score.value * (1 - *score.value) / (*error * *error)) + 1;
    }
    if (score.count > 0) {
        score.spread = *error * std::sqrt(*score.count);
    }
}

/// `bypass` stands in for the scores of a run that only logs its answers. A score that could not be computed is NaN.
bool is_scored(std::string_view metric, const Json& figure) {
    if (text::is_one_of(metric, {"alias", "name", "samples", "sample_len", "bypass"})) {
        return false;
    }
    return figure.number() || figure.is_not_a_number() || !figure;
}

std::vector<Score> scores_in(const Json& file, Declarations& declared) {
    const auto model = model_of(file);
    std::vector<Score> scores;
    for (const auto& [task, figures] : file["results"].members()) {
        auto subject = model;
        subject.scope["shots"] = (file.has("n-shot") ? file["n-shot"][task] : file["config"]["num_fewshot"]).text();
        subject.scope["temperature"] = temperature_of(file, task);
        subject.scope["task_version"] = file["versions"][task].text();
        for (const auto& [title, figure] : figures.members()) {
            const auto comma = std::min(title.find(','), title.size());
            Score score{task, title.substr(0, comma), comma < title.size() ? title.substr(comma + 1) : "none"};
            if (score.metric.ends_with("_stderr")) {
                declared.add(score.metric, Role::remark, "weighs its score");
                continue;
            }
            if (!is_scored(score.metric, figure)) {
                continue;
            }
            score.value = figure.number();
            score.count = file["n-samples"][task]["effective"].number();
            score.subject = subject_of(subject, score, direction_of(file, task, score.metric));
            declared.add(score.metric, Role::result,
                         score.subject.meaning.better ? "a score" : "a score, of which the file gives no direction");
            take_error(score, figures[score.metric + "_stderr" + title.substr(comma)].number());
            scores.push_back(std::move(score));
        }
    }
    return scores;
}

/// Metrics that are computed over the whole corpus have a list for each question, and are left out.
LoggedAnswers answers_in(const Json& samples) {
    LoggedAnswers answers;
    for (const auto& line : samples.records()) {
        for (const auto& [metric, result] : line.members()) {
            if (metric == "doc_id" || result.is_string()) {
                continue;
            }
            auto value = result.number();
            if (const auto word = value ? "" : result.text(); word == "true" || word == "false") {
                value = word == "true" ? 1 : 0;
            }
            if (value) {
                auto& own = answers[{line.has("filter") ? line["filter"].text() : "none", metric}];
                own[static_cast<std::uint32_t>(text::whole_number(line["doc_id"].text()).value_or(own.size()))] =
                    *value;
            }
        }
    }
    return answers;
}

std::vector<double> results_of(const Answers& answers) {
    std::vector<double> results;
    std::ranges::transform(answers, std::back_inserter(results), &Answers::value_type::second);
    return results;
}

void take_answers(Score& score, const Answers& answers) {
    score.count = static_cast<double>(answers.size());
    score.spread = std::sqrt(stats::variance(results_of(answers)));
    score.answers = std::make_shared<const Answers>(answers);
}

/// The date that ends the names of one run's files.
std::string date_in_name(const fs::path& file) {
    const auto stem = file.stem().string();
    return stem.substr(stem.rfind('_') + 1);
}

/// Nothing if they were not logged. This parses another file, after which `input.json` is void.
LoggedAnswers answers_beside(const Input& input, const std::string& task) {
    const fs::path name = fmt::format("samples_{}_{}.jsonl", task, date_in_name(input.path));
    try {
        const auto samples = name.has_parent_path() ? std::nullopt : input.neighbour(input.path.parent_path() / name);
        return samples ? answers_in(Json::parse(*samples)) : LoggedAnswers{};
    } catch (const Error& error) {
        input.warn(fmt::format("going on without {}: {}", name.string(), error.what()));
        return {};
    }
}

void add_logged_answers(std::span<Score> scores, const Input& input) {
    constexpr double rounding = 1e-6;
    std::string task;
    LoggedAnswers answers;
    for (auto& score : scores) {
        if (std::exchange(task, score.task) != score.task) {
            answers = answers_beside(input, task);
        }
        // Not every score is the mean of its questions' results: a perplexity is not.
        const auto own = answers.find({score.filter, score.metric});
        if (own != answers.end() && score.value &&
            std::abs(stats::mean(results_of(own->second)) - *score.value) < rounding) {
            take_answers(score, own->second);
        } else if (own != answers.end() && score.value && is_right_or_wrong(score.metric)) {
            input.warn(fmt::format("the samples of {} do not add up to its {}, and are left out; they may be cut off",
                                   task, score.metric));
        }
    }
}

/// Samples without their results, which alone say what other metrics are the mean of their questions.
std::vector<Score> scores_of_samples(const Input& input, Declarations& declared) {
    constexpr std::string_view prefix = "samples_";
    const auto stem = input.path.stem().string();
    const auto task =
        stem.starts_with(prefix) ? stem.substr(prefix.size(), stem.rfind('_') - prefix.size()) : "samples";
    std::vector<Score> scores;
    for (const auto& [name, results] : answers_in(input.json)) {
        Score score{
            .task = task, .metric = name.second, .filter = name.first, .value = stats::mean(results_of(results))};
        if (!is_right_or_wrong(score.metric)) {
            declared.add(score.metric, Role::remark, "only the results file has its score");
            continue;
        }
        take_answers(score, results);
        score.subject = subject_of({}, score, Better::higher);
        declared.add(score.metric, Role::result, "the share of questions that were answered rightly");
        scores.push_back(std::move(score));
    }
    return scores;
}

std::vector<Run> read(const Input& input) {
    Run run;
    Declarations declared;
    std::vector<Score> scores;
    if (is_samples(input.json)) {
        // In a folder, the results file speaks for them.
        if (!input.named) {
            return {};
        }
        scores = scores_of_samples(input, declared);
    } else {
        run.info.time = time_of(input.json["date"]);
        copy_labels(run.info.environment, input.json, {"lm_eval_version", "transformers_version"});
        declared.add("model_name, n-shot, n-samples, versions, chat_template, temperature", Role::parameter,
                     "what was asked of whom");
        declared.add("lm_eval_version, transformers_version", Role::fact, "a version");
        declared.add("git_hash", Role::remark, "of whichever folder the harness ran in");
        scores = scores_in(input.json, declared);
        add_logged_answers(scores, input);
    }
    for (auto& score : scores) {
        auto trials = score.spread ? one_summary(score.value, score.spread, score.count) : std::vector<Trial>{};
        std::ranges::for_each(trials, [&](Trial& trial) { trial.answers = score.answers; });
        run.measurements.push_back(measured(std::move(score.subject), score.value, std::move(trials)));
    }
    run.fields = declared.fields();
    return only(std::move(run));
}

} // namespace

extern const Reader lm_eval_reader{"lm-eval", recognises, read};

} // namespace regress::ingest
