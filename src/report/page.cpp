#include "report/page.h"

#include "page_assets.h"
#include "report/json_values.h"
#include "support/text.h"

#include <fmt/format.h>

namespace regress::report {

std::string page(const Json& data) {
    // With every `<` escaped, no text can end the script element or open a comment in it.
    return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,"><title>regress</title><style>{}</style></head>
<body><noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="data">{}</script>
<script>{}</script></body></html>
)",
                       page_style, text::replace_all(dump(data, -1), "<", "\\u003c"),
                       text::replace_all(page_script, "sourceMappingURL", "source map"));
}

std::string comparison_page(const ComparisonReport& report, const Gate& gate) {
    auto value = comparison_value(report, gate);
    for (std::size_t i = 0; i < report.rows.size(); ++i) {
        value["comparisons"][i]["label"] = label(*report.rows[i].key);
    }
    return page({{"title", "Comparison"},
                 {"commitUrl", ""},
                 {"comparison", value},
                 {"profiles", report.explanation ? Json::array({flame_value(*report.explanation)}) : Json::array()}});
}

std::string bisection_page(const BisectionResult& result, const std::string& commit_url) {
    return page({{"title", "Bisection"}, {"commitUrl", commit_url}, {"bisection", bisection_value(result)}});
}

std::string explanation_page(const Explanation& explanation) {
    return page({{"title", "Profiles"}, {"commitUrl", ""}, {"profiles", Json::array({flame_value(explanation)})}});
}

} // namespace regress::report
