#include "store/json.h"

namespace regress::store {
namespace {

std::map<std::string, Source> sources_in(const json& value) {
    std::map<std::string, Source> sources;
    for (const auto& entry : value.items()) {
        sources[entry.key()] = {entry.value().at(0), entry.value().at(1)};
    }
    return sources;
}

} // namespace

std::string dump(const json& value) {
    return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

json json_of(Key key) {
    json fields{key->benchmark,     key->metric, key->dimensions, key->unit, key->better == Better::higher,
                key->better_guessed};
    if (const auto meaning = declared_meaning(*key); !meaning.empty()) {
        fields.push_back(meaning);
    }
    return fields;
}

Key key_from(const json& value) {
    return intern({value.at(0), value.at(1), value.at(2).get<Labels>(), value.at(3),
                   value.at(4).get<bool>() ? Better::higher : Better::lower, value.at(5),
                   value.size() > 6 ? meaning_from(value[6].get<std::string>()) : Meaning{}});
}

json json_of(const RunInfo& run) {
    auto repositories = json::object();
    for (const auto& [name, source] : run.sources) {
        repositories[name] = json::array({source.repository, source.commit});
    }
    return {{"source", run.source},      {"format", run.format},         {"id", run.id},
            {"commit", run.commit},      {"branch", run.branch},         {"version", run.version},
            {"time", json_of(run.time)}, {"repositories", repositories}, {"environment", run.environment}};
}

RunInfo run_from(const json& value) {
    return {.source = value.at("source"),
            .format = value.value("format", ""),
            .id = value.at("id"),
            .commit = value.at("commit"),
            .branch = value.value("branch", ""),
            .version = value.at("version"),
            .time = optional_from<double>(value.at("time")),
            .sources = sources_in(value.at("repositories")),
            .environment = value.at("environment").get<Labels>()};
}

std::map<std::string, Source> sources_from(std::string_view text) {
    return sources_in(text == "{}" ? json() : json::parse(text));
}

Labels labels_from(std::string_view text) {
    // Most are empty, and a fleet has a hundred thousand.
    return text == "{}" ? Labels{} : json::parse(text).get<Labels>();
}

} // namespace regress::store
