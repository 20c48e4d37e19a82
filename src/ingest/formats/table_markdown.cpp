#include "ingest/formats/table.h"
#include "ingest/identity.h"

#include <algorithm>

/// Tables as GitHub's Markdown writes them: a row of titles, a rule, and rows up to a line without a pipe.
namespace regress::ingest {
namespace {

using Cells = std::vector<std::string>;
constexpr auto npos = std::string_view::npos;

struct Table {
    std::size_t line = 0; ///< of its titles; its rows start two lines on
    Cells titles;
    std::vector<Cells> rows;
    Labels place; ///< the headings above it, and its number under them
};

bool is_rule(std::string_view line) {
    return line.find_first_not_of(" \t|:-") == npos && text::contains(line, "-") && text::contains(line, "|");
}

/// Links and images give their text.
std::string without_links(std::string_view text) {
    std::string plain;
    for (auto middle = text.find("]("); middle != npos; middle = text.find("](")) {
        const auto open = text.rfind('[', middle);
        const auto close = text.find(')', middle);
        if (open == npos || close == npos) {
            break;
        }
        plain.append(text.substr(0, open > 0 && text[open - 1] == '!' ? open - 1 : open));
        plain.append(text.substr(open + 1, middle - open - 1));
        text.remove_prefix(close + 1);
    }
    return plain.append(text);
}

/// Only tags that style text, since `<float>` may be a part of a name.
std::string without_tags(std::string_view text) {
    std::string plain;
    for (auto open = text.find('<'); open != npos; open = text.find('<')) {
        const auto close = text.find_first_of("<>", open + 1);
        if (close == npos) {
            break;
        }
        const auto words = text::tokens(text.substr(open, close - open));
        const auto tag = words.empty() || text[close] != '>' ? "" : words[0];
        if (text::is_one_of(
                tag, {"a", "b", "br", "code", "em", "i", "img", "ins", "small", "span", "strong", "sub", "sup", "u"})) {
            plain.append(text.substr(0, open)).append(tag == "br" ? " " : "");
            text.remove_prefix(close + 1);
        } else {
            plain.append(text.substr(0, close));
            text.remove_prefix(close);
        }
    }
    return plain.append(text);
}

std::string plain_text(std::string_view marked) {
    auto plain = without_tags(without_links(marked));
    for (const auto& [from, to] : {std::pair{"**", ""},
                                   {"`", ""},
                                   {"\\_", "_"},
                                   {"\\*", "*"},
                                   {"&nbsp;", " "},
                                   {"&plusmn;", "\u00b1"},
                                   {"$\\pm$", "\u00b1"},
                                   {"&lt;", "<"},
                                   {"&gt;", ">"},
                                   {"&amp;", "&"}}) {
        plain = text::replace_all(plain, from, to);
    }
    auto inner = text::trim(plain);
    while (inner.size() > 2 && inner.front() == inner.back() && (inner.front() == '*' || inner.front() == '_')) {
        inner = text::trim(inner.substr(1, inner.size() - 2));
    }
    return std::string(inner);
}

/// People write around a figure: `~12`, `76.1 (+0.3)`, `41.5*`, `1.8x`. Other text stays as it is.
std::string bare_figure(const std::string& cell) {
    std::string_view figure = cell;
    for (const std::string_view about : {"~", "\u2248"}) {
        figure.remove_prefix(figure.starts_with(about) ? about.size() : 0);
    }
    if (figure.ends_with(')')) {
        figure = text::trim(figure.substr(0, figure.find('(')));
    }
    for (const std::string_view mark : {"*", "\u2020", "\u2021", "\u2191", "\u2193"}) {
        figure = text::trim(figure.substr(0, figure.size() - (figure.ends_with(mark) ? mark.size() : 0)));
    }
    // A program that prints a percentage does so for `nan` too.
    if (figure.ends_with('%') && figure.size() > 1 && Grid::is_blank(figure.substr(0, figure.size() - 1))) {
        return std::string(figure.substr(0, figure.size() - 1));
    }
    // `4x` may name a model.
    for (const std::string_view times : {"x", "\u00d7"}) {
        figure.remove_suffix(figure.ends_with(times) && text::contains(figure, ".") ? times.size() : 0);
    }
    return Grid::is_figure(figure) ? std::string(text::trim(figure)) : cell;
}

Cells cells_of(std::string_view line) {
    line = text::trim(line);
    line.remove_prefix(line.starts_with('|') ? 1 : 0);
    line.remove_suffix(line.ends_with('|') && !line.ends_with("\\|") ? 1 : 0);
    Cells cells(1);
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line.substr(at).starts_with("\\|")) {
            cells.back().push_back(line[++at]);
        } else if (line[at] == '|') {
            cells.emplace_back();
            require_at_most(cells.size(), limits::series_per_file, "columns");
        } else {
            cells.back().push_back(line[at]);
        }
    }
    std::ranges::transform(cells, cells.begin(), plain_text);
    return cells;
}

/// A row that leaves its first cells empty is of the same model as the one above.
void fill_from_above(Cells& row, const Cells& above) {
    for (std::size_t i = 0; i < std::min(row.size(), above.size()) && row[i].empty() && !Grid::is_figure(above[i]);
         ++i) {
        row[i] = above[i];
    }
}

/// An untitled column of arrows says which way is better.
void read_signs(Table& table) {
    for (auto& row : table.rows) {
        for (std::size_t i = 0; i < std::min(row.size(), table.titles.size()); ++i) {
            if (text::is_one_of(table.titles[i], {"", "better"}) && text::is_one_of(row[i], {"\u2191", "\u2193"})) {
                table.titles[i] = "better";
                row[i] = row[i] == "\u2191" ? "higher" : "lower";
            }
        }
    }
}

/// The headings that stand over a line, by their levels.
class Outline {
public:
    void see(std::string_view line) {
        is_code_ = line.starts_with("```") ? !is_code_ : is_code_;
        const auto level = line.find_first_not_of('#');
        if (!is_code_ && level != 0 && level != npos && line[level] == ' ') {
            headings_.erase(headings_.lower_bound(level), headings_.end());
            headings_[level] = plain_text(line.substr(level));
        }
    }

    [[nodiscard]] Labels place_of_next_table() {
        Labels place;
        auto heading = headings_.rbegin();
        for (const char* name : {"section", "chapter"}) {
            if (heading != headings_.rend()) {
                place[name] = (heading++)->second;
            }
        }
        const auto number = ++tables_[place];
        place["table"] = std::to_string(number);
        return place;
    }

private:
    std::map<std::size_t, std::string> headings_;
    std::map<Labels, std::size_t> tables_;
    bool is_code_ = false;
};

std::vector<Table> tables_in(std::string_view text) {
    const auto lines = text::split(text, '\n');
    std::vector<Table> tables;
    Outline outline;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        outline.see(lines[i]);
        if (i + 1 == lines.size() || !is_rule(lines[i + 1]) || !text::contains(lines[i], "|")) {
            continue;
        }
        Table table{i + 1, cells_of(lines[i]), {}, outline.place_of_next_table()};
        const auto starts_table = [&](std::size_t line) {
            return line + 1 < lines.size() && is_rule(lines[line + 1]) && cells_of(lines[line]) == table.titles;
        };
        for (++i; i + 1 < lines.size() && text::contains(lines[i + 1], "|") && !starts_table(i + 1); ++i) {
            auto row = cells_of(is_rule(lines[i + 1]) ? "" : lines[i + 1]);
            std::ranges::transform(row, row.begin(), bare_figure);
            if (!table.rows.empty() && std::ranges::any_of(row, Grid::is_figure)) {
                fill_from_above(row, table.rows.back());
            }
            table.rows.push_back(std::move(row));
        }
        read_signs(table);
        tables.push_back(std::move(table));
    }
    return tables;
}

/// A report on changes, such as those that this program writes, holds figures that are no results.
bool is_report(const Table& table) {
    return std::ranges::any_of(table.titles, [](const std::string& title) {
        return text::is_one_of(title, {"change", "verdict", "95% interval", "chance of a change", "spikes"});
    });
}

std::string as_csv(const Cells& cells) {
    std::string row;
    for (const auto& cell : cells) {
        row.append(row.empty() ? "\"" : ",\"").append(text::replace_all(cell, "\"", "\"\"")).push_back('"');
    }
    return row;
}

std::vector<Run> runs_in(const Table& table, const Input& input) {
    const auto titles = as_csv(table.titles);
    std::vector<std::string> texts(table.rows.size());
    std::ranges::transform(table.rows, texts.begin(), as_csv);
    std::vector<Grid::Row> rows;
    for (std::size_t i = 0; i < texts.size(); ++i) {
        // A row with only its first cell is a heading within the table.
        if (table.titles.size() == 1 ||
            std::any_of(table.rows[i].begin() + 1, table.rows[i].end(), std::not_fn(&std::string::empty))) {
            rows.push_back({table.line + 2 + i, texts[i]});
        }
    }
    auto runs = read_table(Grid(input, {table.line, titles}, std::move(rows)), input).value_or(std::vector<Run>{});
    std::erase_if(runs, [](const Run& run) { return run.measurements.empty(); });
    return runs;
}

bool recognises(const Input& input) {
    if (input.json || text::is_one_of(text::lower(input.path.extension().string()), {".csv", ".tsv"})) {
        return false;
    }
    // A log that was only found in a folder may print any table, so it must start with its own.
    constexpr std::size_t longest_start = 1 << 20;
    const auto lines = text::split(text::trim(input.text.substr(0, longest_start)), '\n');
    return is_markdown(input.path) ||
           (input.named ? std::ranges::any_of(lines, is_rule) : lines.size() > 1 && is_rule(lines[1]));
}

std::vector<Run> read(const Input& input) {
    const auto tables = tables_in(input.text);
    if (!input.named && std::ranges::any_of(tables, is_report)) {
        return {};
    }
    std::vector<std::pair<const Table*, std::vector<Run>>> parts;
    for (const auto& table : tables) {
        if (auto runs = runs_in(table, input); !runs.empty()) {
            parts.emplace_back(&table, std::move(runs));
        }
    }
    if (parts.size() == 1) {
        return std::move(parts[0].second);
    }
    // The tables are parts of the same runs. Their headings tell apart the benchmarks that several of them have.
    std::vector<Run> all;
    std::map<std::tuple<std::optional<double>, std::string, std::string, std::size_t>, std::size_t> places;
    for (auto& [table, runs] : parts) {
        const auto details = number_of(table->place);
        std::ranges::move(runs[0].fields,
                          std::back_inserter(all.empty() ? all.emplace_back(Run{runs[0].info}).fields : all[0].fields));
        for (std::size_t i = 0; i < runs.size(); ++i) {
            const auto& info = runs[i].info;
            const auto number = info.time || !info.commit.empty() ? 0 : i;
            const auto place =
                places.try_emplace({info.time, info.commit, info.branch, number}, places.size()).first->second;
            if (place == all.size()) {
                all.push_back({info});
            }
            for (auto& one : runs[i].measurements) {
                one.details = details;
                all[place].measurements.push_back(std::move(one));
            }
        }
    }
    return all;
}

} // namespace

bool is_markdown(const fs::path& name) {
    return text::lower(name.extension().string()) == ".md";
}

extern const Reader markdown_reader{"markdown", recognises, read};

} // namespace regress::ingest
