#include "store/decisions.h"

#include "store/json.h"
#include "store/log.h"
#include "store/signals.h"

namespace regress::store {
namespace {

constexpr std::array<std::string_view, 3> topics{"verdict", "issue", "culprit"};

} // namespace

void state_fact(Database& database, const Fact& fact, Stamp stamp) {
    append(database, {kind::fact, subject_of(fact.signal, std::string(topics.at(static_cast<std::size_t>(fact.topic)))),
                      fact.value.empty() ? "" : dump({{"value", fact.value}, {"reason", fact.reason}}), stamp});
}

std::vector<Fact> facts(Database& database) {
    std::vector<Fact> all;
    for (const auto& record : records_of(database, kind::fact)) {
        const auto [signal, topic] = parts_of(record.subject);
        const auto body = json::parse(record.body.empty() ? "{}" : record.body);
        if (const auto* known = std::ranges::find(topics, topic); known != topics.end()) {
            all.push_back({signal, static_cast<Topic>(known - topics.begin()), body.value("value", ""),
                           body.value("reason", "")});
        }
    }
    return all;
}

void mute(Database& database, const Mute& mute, Stamp stamp) {
    append(database, {kind::mute, mute.pattern, dump({{"until", mute.until}, {"reason", mute.reason}}), stamp});
}

std::vector<Mute> mutes(Database& database, double time) {
    std::vector<Mute> holding;
    for (const auto& record : records_of(database, kind::mute)) {
        if (const auto body = json::parse(record.body); body.at("until").get<double>() > time) {
            holding.push_back({record.subject, body.at("until"), body.at("reason")});
        }
    }
    std::ranges::sort(holding, {}, &Mute::pattern);
    return holding;
}

void note(Database& database, const std::string& signal, const std::string& name, const std::string& value,
          Stamp stamp) {
    if (stamp != 0 || notes(database, signal)[name] != value) {
        append(database, {kind::note, subject_of(signal, name), dump(value), stamp});
    }
}

Labels notes(Database& database, const std::string& signal) {
    auto ids = ids_merged_into(database, signal);
    ids.insert(ids.begin(), signal);
    Labels found;
    for (const auto& id : ids) {
        for (const auto& record : records_of(database, kind::note, id)) {
            found.emplace(parts_of(record.subject)[1], json::parse(record.body).get<std::string>());
        }
    }
    return found;
}

} // namespace regress::store
