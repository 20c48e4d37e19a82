#pragma once

#include "model/culprit.h"
#include "model/gate.h"
#include "model/history.h"
#include "model/levels.h"
#include "model/view.h"

#include <nlohmann/json.hpp>

#include <span>

/// For this folder's own use: the pieces that the JSON documents and the page share.
namespace regress::report {

using Json = nlohmann::ordered_json;

template <typename Value>
[[nodiscard]] Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}
[[nodiscard]] inline Json or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

template <typename Items, typename Convert>
[[nodiscard]] Json list_of(const Items& items, Convert convert) {
    auto list = Json::array();
    for (const auto& item : items) {
        list.push_back(convert(item));
    }
    return list;
}

/// The members of both; those of `second` win.
[[nodiscard]] Json joined(Json first, const Json& second);

/// Text that is not valid UTF-8 is mended, not refused.
[[nodiscard]] std::string dump(const Json& value, int indent);

[[nodiscard]] Json key_value(Key key);
[[nodiscard]] Json run_value(const RunInfo& run);
[[nodiscard]] Json comparison_value(const ComparisonReport& report, const Gate& gate);
[[nodiscard]] Json change_value(const Change& change, const History& history);
[[nodiscard]] Json signal_value(const SignalView& signal);
[[nodiscard]] Json explanation_value(const Explanation& explanation);
[[nodiscard]] Json flame_value(const Explanation& explanation); ///< with the tree of calls
[[nodiscard]] Json bisection_value(const BisectionResult& result);

/// The page around some data, which `page/types.d.ts` describes.
[[nodiscard]] std::string page(const Json& data);

} // namespace regress::report
