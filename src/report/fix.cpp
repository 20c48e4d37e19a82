#include "report/fix.h"

#include "model/names.h"
#include "report/figures.h"
#include "support/text.h"

#include <algorithm>

namespace regress::report {

void add_fix(Document& document, const Fix& fix, const std::string& revision) {
    constexpr std::array sentences{" does not fix signal ", " fixes a part of signal ", " may or may not fix signal ",
                                   " fixes signal "};
    constexpr std::array styles{Style::bad, Style::bad, Style::plain, Style::good};
    document.heading(
        {{revision, Style::name}, sentences.at(static_cast<std::size_t>(fix.mending)), {fix.signal, Style::name}});
    std::vector<Line> rows;
    for (const auto& row : fix.rows) {
        rows.push_back(
            {name_span(row.key),
             row.remaining ? change_span(*row.remaining, row.key->unit, row.mending < Mending::unclear)
                           : Span("no result"),
             interval_text(row.remaining.value_or(Move{})),
             row.mended ? change_span(*row.mended, row.key->unit, false) : Span(""),
             row.mended ? interval_text(*row.mended) : "",
             {text::replace_all(name(row.mending), "_", " "), styles.at(static_cast<std::size_t>(row.mending))}});
    }
    document.table({"benchmark", ">remains", "95% interval", ">since the signal", "95% interval", "outcome"},
                   std::move(rows));
    if (std::ranges::count(fix.rows, Mending::unclear, &Fix::Row::mending) > 0) {
        document.paragraph(
            {"Where it is unclear, the runs were too few, or the signal's own end does not show the change here."});
    }
}

} // namespace regress::report
