#include "store/profiles.h"

#include "store/json.h"
#include "store/log.h"
#include "store/names.h"

#include <fmt/format.h>

namespace regress::store {
namespace {

/// Kernels' names are long, and stand in many stacks, so a record has each once.
class FrameNames {
public:
    std::size_t index_of(const std::string& name) {
        const auto [found, is_new] = indexes_.try_emplace(name, list.size());
        if (is_new) {
            list.push_back(name);
        }
        return found->second;
    }

    json list = json::array();

private:
    std::map<std::string, std::size_t> indexes_;
};

/// Digits past these are noise, and would only take room.
double rounded(double figure) {
    return std::stod(fmt::format("{:.7g}", figure));
}

json json_of_profile(const RunProfile& profile, FrameNames& names) {
    const auto& summary = profile.summary;
    auto tables = json::array();
    for (const auto* table : summary.tables()) {
        auto& rows = tables.emplace_back(json::array());
        for (const auto& [stack, cost] : *table) {
            auto frames = json::array();
            std::ranges::for_each(stack, [&](const std::string& name) { frames.push_back(names.index_of(name)); });
            rows.push_back(json::array({frames, rounded(cost.amount), rounded(cost.calls), cost.activity}));
        }
    }
    auto series = json::array();
    std::ranges::for_each(profile.series, [&](Key key) { series.push_back(json_of(key)); });
    return {{"series", series},         {"unit", summary.unit},   {"recording", summary.recording},
            {"sample", summary.sample}, {"steps", summary.steps}, {"warmup", summary.warmup},
            {"device", summary.device}, {"tables", tables}};
}

Profile summary_from(const json& value, const json& names) {
    Profile summary{.unit = value.at("unit"),
                    .recording = enum_from(value.at("recording"), Recording::kernel_summary),
                    .sample = value.at("sample"),
                    .steps = value.at("steps"),
                    .warmup = value.at("warmup"),
                    .device = value.at("device")};
    // Older releases stored no signs.
    const auto stored = std::max(value.at("tables").size(), summary.tables().size() - 1);
    for (std::size_t table = 0; table < std::min(stored, summary.tables().size()); ++table) {
        for (const auto& row : value.at("tables").at(table)) {
            Stack stack;
            for (const auto& frame : row.at(0)) {
                stack.push_back(names.at(frame.get<std::size_t>()));
            }
            if (stack.empty() || stack.size() > deepest_stack) {
                throw damaged_record();
            }
            (*summary.tables().at(table))[stack] = {row.at(1), row.at(2),
                                                    enum_from(row.at(3), Activity::communicating)};
        }
    }
    return summary;
}

} // namespace

void add_profiles(Database& database, const std::string& identity, std::span<const RunProfile> profiles) {
    if (profiles.empty()) {
        return;
    }
    FrameNames names;
    auto list = json::array();
    std::string series;
    for (const auto& profile : profiles) {
        list.push_back(json_of_profile(profile, names));
        series += dump(list.back().at("series"));
    }
    Record record{kind::profiles, subject_of(identity, digest_of(series)),
                  dump({{"profiles", list}, {"names", names.list}, {"renames", database.names().renames()}})};
    if (const auto known = record_of(database, record.kind, record.subject); !known || known->body != record.body) {
        append(database, std::move(record));
    }
}

std::vector<RunProfile> profiles(Database& database, const std::string& identity) {
    std::vector<RunProfile> all;
    try {
        for (const auto& record : records_of(database, kind::profiles, identity)) {
            if (record.body.empty()) {
                continue;
            }
            const auto body = json::parse(record.body);
            const auto rename = database.names().renamer(body.at("renames").get<Names::Renames>());
            for (const auto& value : body.at("profiles")) {
                auto& profile = all.emplace_back(RunProfile{.summary = summary_from(value, body.at("names"))});
                for (const auto& key : value.at("series")) {
                    profile.series.push_back(rename ? rename(key_from(key)) : key_from(key));
                }
            }
        }
    } catch (const json::exception&) {
        throw damaged_record();
    }
    std::ranges::reverse(all);
    return all;
}

} // namespace regress::store
