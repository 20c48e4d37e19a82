#include "ingest/identity.h"

#include <algorithm>

namespace regress::ingest {
namespace {

/// Tinybench's figures are in milliseconds. From its version 3 on, they lie under `latency`.
Measurement read_task(std::string name, const Json& task, Labels scope) {
    const auto result = task["result"].is_object() ? task["result"] : task;
    const auto figures = result["latency"].is_object() ? result["latency"] : result;
    const auto either = [&](const char* one, const char* other) {
        return figures[one] ? figures[one].number() : figures[other].number();
    };
    auto trials = one_trial(figures["samples"].numbers());
    const auto middle = either("median", "p50");
    return measured({.benchmark = std::move(name),
                     .metric = "time",
                     .unit = parse_unit("ms"),
                     .scope = std::move(scope),
                     .meaning = meanings::duration},
                    result["error"] ? std::nullopt : figures["mean"].number(),
                    trials.empty() ? one_summary(middle ? middle : figures["mean"].number(), figures["sd"].number(),
                                                 either("sampleCount", "samplesCount"))
                                   : trials);
}

bool recognises(const Input& input) {
    return std::ranges::any_of(input.json.items(), [](const Json& task) {
        return task.has("totalTime") ? task.has("period") : task["result"].has("period");
    });
}

std::vector<Run> read(const Input& input) {
    Run run;
    for (const auto& task : input.json.items()) {
        if (!task["name"]) {
            throw input_error("has tinybench's results without their names",
                              "Write bench.tasks.map(({ name, result }) => ({ name, ...result })).");
        }
        add_environment(run.info, labels_of(task["result"].is_object() ? task["result"] : task));
        run.measurements.push_back(read_task(task["name"].text(), task, {}));
    }
    return only(std::move(run));
}

bool recognises_vitest(const Input& input) {
    return input.json["files"].first()["groups"].is_array();
}

/// A group's full name is `file > suite > inner suite`.
std::vector<Run> read_vitest(const Input& input) {
    Run run;
    std::map<std::pair<std::string, std::string>, int> uses;
    for (const auto& file : input.json["files"].items()) {
        for (const auto& group : file["groups"].items()) {
            const auto path = group["fullName"].text();
            const auto end = std::min(path.find(" > "), path.size());
            for (const auto& task : group["benchmarks"].items()) {
                const auto name = (path + " > " + task["name"].text()).substr(end + 3);
                const int use = ++uses[{path, name}];
                run.measurements.push_back(read_task(
                    name, task, {{"module", path.substr(0, end)}, {"occurrence", use > 1 ? std::to_string(use) : ""}}));
            }
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader tinybench_reader{"tinybench", recognises, read};
extern const Reader vitest_reader{"vitest", recognises_vitest, read_vitest};

} // namespace regress::ingest
