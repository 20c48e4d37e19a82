#include "workspace/journal.h"

#include "model/means.h"
#include "support/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace regress::workspace {
namespace {

using nlohmann::json;

constexpr const char* value_slot = "@value";
constexpr const char* packages_slot = "@packages";
constexpr const char* prebuilt_slot = "@prebuilt";

void append(const fs::path& file, const json& record) {
    append_file(file, record.dump(-1, ' ', false, json::error_handler_t::replace) + "\n");
}

/// Thrown for a line that is JSON, but not what this file writes.
struct Damaged {};

std::size_t whole_from(const json& value) {
    return value.is_number_unsigned() ? value.get<std::size_t>() : throw Damaged{};
}

Revision revision_from(const json& value) {
    if (!value.contains("")) {
        throw Damaged{};
    }
    Revision revision;
    for (const auto& [slot, label] : value.get<Labels>()) {
        if (slot.empty()) {
            revision.commit = label;
        } else if (slot == value_slot) {
            revision.value = label;
        } else if (slot == packages_slot) {
            revision.packages = text::whole_number(label);
        } else if (slot == prebuilt_slot) {
            revision.prebuilt = label;
        } else if (slot.starts_with('/')) {
            revision.submodules[slot.substr(1)] = label;
        } else {
            revision.others[slot] = label;
        }
    }
    return revision;
}

Round round_from(const json& record) {
    Round round;
    for (const auto& task : record.at("tasks")) {
        std::transform(task.begin(), task.end(), std::back_inserter(round.tasks.emplace_back()), revision_from);
    }
    if (record.contains("check")) {
        const auto& check = record.at("check");
        round.check = {revision_from(check.at("before")),
                       revision_from(check.at("after")),
                       check.at("test"),
                       {check.at("expected"), check.at("noise"), check.value("most", 0.0)},
                       check.value("remainder", false)};
    }
    if (record.contains("rebuild")) {
        round.rebuild = revision_from(record.at("rebuild"));
    }
    round.tests = record.value("tests", Selection{});
    return round;
}

/// Gives the error for a journal of another config.
std::optional<Error> check_header(const json& header, const Labels& config) {
    if (whole_from(header.at("journal")) > Journal::version) {
        throw input_error("was written by a newer release of regress", "Upgrade, or choose another --work-dir.");
    }
    const auto stored = header.at("config").get<Labels>();
    // A key that a later release adds is absent from older journals, and does not make them foreign.
    for (const auto& [key, value] : stored) {
        if (const auto now = config.contains(key) ? config.at(key) : ""; now != value) {
            return input_error(fmt::format("was written for another config: '{}' was '{}', and is now '{}'", key,
                                           text::shorten(value, 80), text::shorten(now, 80)),
                               "Pass --restart to discard its measurements, or choose another --work-dir.");
        }
    }
    return std::nullopt;
}

Key key_from(const json& series) {
    return intern({series.at("benchmark"), series.at("metric"), series.at("dimensions").get<Labels>(),
                   series.at("unit"), series.at("better") == "lower" ? Better::lower : Better::higher,
                   series.at("guessed"), meaning_from(series.value("meaning", ""))});
}

json json_of(Key key) {
    return {{"benchmark", key->benchmark},
            {"metric", key->metric},
            {"dimensions", key->dimensions},
            {"unit", key->unit},
            {"better", key->better == Better::lower ? "lower" : "higher"},
            {"guessed", key->better_guessed},
            {"meaning", declared_meaning(*key)}};
}

RunRecord run_from(const json& record) {
    RunRecord run{whole_from(record.at("round")),
                  whole_from(record.at("task")),
                  revision_from(record.at("run")),
                  record.at("failure"),
                  record.at("seconds"),
                  record.at("log"),
                  record.at("node")};
    for (const auto& result : record.at("results")) {
        run.results.emplace_back(key_from(result), result.at("value"));
        if (result.contains("answers")) {
            run.answers[run.results.back().first] =
                std::make_shared<const Answers>(result.at("answers").get<Answers>());
        }
        if (result.contains("mean")) {
            run.means.emplace_back(mean_key(run.results.back().first), result.at("mean"));
        }
    }
    std::ranges::transform(record.value("failed", json::array()), std::back_inserter(run.failed), key_from);
    std::ranges::transform(record.value("pooled", json::array()), std::back_inserter(run.pooled), key_from);
    run.environment = record.value("environment", Labels{});
    return run;
}

json parsed(std::string_view line) {
    return json::parse(line, [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
        return static_cast<std::size_t>(depth) < limits::nesting ? true : throw Damaged{};
    });
}

void replay(Records& records, const json& record) {
    if (record.contains("build")) {
        records.builds.push_back({revision_from(record.at("build")), record.at("failure"), record.at("seconds"),
                                  record.at("log"), std::max<std::size_t>(1, records.rounds.size()) - 1,
                                  record.value("artifacts", "")});
    } else if (record.contains("run")) {
        records.runs.push_back(run_from(record));
    } else {
        records.rounds.push_back(round_from(record));
    }
}

} // namespace

Labels slots_of(const Revision& revision) {
    auto slots = revision.others;
    slots[""] = revision.commit;
    for (const auto& [path, commit] : revision.submodules) {
        slots["/" + path] = commit;
    }
    if (revision.value) {
        slots[value_slot] = *revision.value;
    }
    if (revision.packages) {
        slots[packages_slot] = std::to_string(*revision.packages);
    }
    if (revision.prebuilt) {
        slots[prebuilt_slot] = *revision.prebuilt;
    }
    return slots;
}

Journal::Journal(fs::path file, const Labels& config) : file_(std::move(file)) {
    auto content = fs::exists(file_) ? read_file(file_) : "";
    content.resize(content.rfind('\n') + 1);
    auto lines = text::split(content, '\n');
    lines.pop_back();
    std::optional<Error> mismatch;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const auto damaged = [&] {
            return input_error(fmt::format("{}: line {}: is damaged", file_.string(), i + 1),
                               "Delete that line and those after it, or pass --restart.");
        };
        try {
            const auto record = parsed(lines[i]);
            if (i == 0) {
                mismatch = check_header(record, config);
            } else {
                replay(records_, record);
            }
        } catch (const json::exception&) {
            throw damaged();
        } catch (const Damaged&) {
            throw damaged();
        } catch (const Error& error) {
            throw error.at(file_.string());
        }
    }
    if (mismatch && !records_.in_order().empty()) {
        throw mismatch->at(file_.string());
    }
    // Where nothing has worked yet, the recipe is likely being mended, and there is nothing to lose.
    if (mismatch) {
        records_ = {};
    }
    if (fs::exists(file_)) {
        fs::resize_file(file_, mismatch ? 0 : content.size());
    }
    if (lines.empty() || mismatch) {
        append(file_, {{"journal", version}, {"config", config}});
    }
}

void Journal::add(BuildRecord record) {
    append(file_, {{"build", slots_of(record.revision)},
                   {"failure", record.failure},
                   {"seconds", record.seconds},
                   {"log", record.log},
                   {"artifacts", record.artifacts}});
    records_.builds.push_back(std::move(record));
}

void Journal::add(RunRecord record) {
    auto results = json::array();
    for (const auto& [key, value] : record.results) {
        results.emplace_back(json_of(key))["value"] = value;
        if (const auto answers = record.answers.find(key); answers != record.answers.end()) {
            results.back()["answers"] = *answers->second;
        }
        if (const auto mean = record.means.empty() ? std::nullopt : record.figure(mean_key(key))) {
            results.back()["mean"] = *mean;
        }
    }
    const auto list_of = [](const std::vector<Key>& keys) {
        auto list = json::array();
        std::ranges::transform(keys, std::back_inserter(list), json_of);
        return list;
    };
    append(file_, {{"run", slots_of(record.revision)},
                   {"round", record.round},
                   {"task", record.task},
                   {"failure", record.failure},
                   {"seconds", record.seconds},
                   {"log", record.log},
                   {"node", record.node},
                   {"results", results},
                   {"failed", list_of(record.failed)},
                   {"pooled", list_of(record.pooled)},
                   {"environment", record.environment}});
    records_.runs.push_back(std::move(record));
}

void Journal::begin(Round round) {
    json record{{"tasks", json::array()}};
    for (const auto& task : round.tasks) {
        std::ranges::transform(task, std::back_inserter(record["tasks"].emplace_back(json::array())), slots_of);
    }
    if (const auto& check = round.check) {
        record["check"] = {
            {"before", slots_of(check->before)},  {"after", slots_of(check->after)}, {"test", check->test},
            {"expected", check->bet.expected},    {"noise", check->bet.noise},       {"most", check->bet.most},
            {"remainder", check->is_of_remainder}};
    }
    if (round.rebuild) {
        record["rebuild"] = slots_of(*round.rebuild);
    }
    if (!round.tests.empty()) {
        record["tests"] = round.tests;
    }
    append(file_, record);
    records_.rounds.push_back(std::move(round));
}

} // namespace regress::workspace
