#include "ingest/formats/declared.h"

#include "ingest/grid.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::ingest {

Subject figure_of(Subject benchmark, std::string metric, Unit unit, const Meaning& meaning) {
    unit.better = meaning.better.value_or(Better::lower);
    unit.better_guessed = !meaning.better;
    benchmark.metric = std::move(metric);
    benchmark.unit = std::move(unit);
    benchmark.meaning = meaning;
    return benchmark;
}

Meaning at_percentile(Meaning duration, double percentile) {
    // From here on a percentile rests on a tenth of the samples or fewer.
    constexpr double first_tail = 90;
    duration.standing = Standing::side;
    if (percentile >= first_tail && duration.sort == Sort::speed) {
        duration.sort = Sort::tail;
    }
    return duration;
}

Subject statistic_of(Subject benchmark, const std::string& metric, Unit unit, Meaning meaning,
                     std::string_view percentile) {
    if (percentile.empty()) {
        return figure_of(std::move(benchmark), metric, std::move(unit), meaning);
    }
    return figure_of(std::move(benchmark), fmt::format("{}_p{}", metric, percentile), std::move(unit),
                     at_percentile(meaning, parse_plain_number(percentile).value_or(0)));
}

void Declarations::add(std::string_view title, Role role, std::string_view why) {
    titles_[{role, std::string(why)}].emplace(title);
}

std::vector<Field> Declarations::fields() const {
    constexpr std::size_t widest_list = 60; // leaves a terminal room for the reason
    std::vector<Field> fields;
    for (const auto& [decision, titles] : titles_) {
        std::string list;
        std::size_t left = titles.size();
        for (const auto& title : titles) {
            if (!list.empty() && list.size() + title.size() > widest_list) {
                list += fmt::format(" and {} more", left);
                break;
            }
            list += (list.empty() ? "" : ", ") + title;
            --left;
        }
        fields.push_back({std::move(list), decision.first, decision.second});
    }
    return fields;
}

bool is_titled(std::string_view title, std::initializer_list<std::string_view> titles) {
    return text::is_one_of(letters(title), titles);
}

std::string with_plain_spaces(std::string_view log) {
    return text::replace_all(log, "\u00a0", " ");
}

WrittenPath split_path(std::string_view path) {
    const fs::path whole = text::replace_all(path, "\\", "/");
    return {whole.parent_path().string(), whole.filename().string(), whole.stem().string()};
}

} // namespace regress::ingest
