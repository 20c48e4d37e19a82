#include "model/names.h"
#include "report/explanation.h"
#include "report/json_values.h"
#include "report/trace_cause.h"
#include "report/trace_changes.h"

namespace regress::report {
namespace {

Json costing_value(const Costing& costing) {
    return {{"base", costing.base}, {"new", costing.next}, {"real", or_null(costing.is_real)}};
}

Json counted_value(const Costing& costing) {
    const bool has_calls = costing.base_calls + costing.next_calls > 0;
    return joined(costing_value(costing), {{"base_calls", has_calls ? Json(costing.base_calls) : Json()},
                                           {"new_calls", has_calls ? Json(costing.next_calls) : Json()}});
}

Json frame_value(const Frame& frame, const Explanation& explanation) {
    return {{"name", explanation.label(frame.name)},
            {"base", frame.base},
            {"new", frame.next},
            {"callees", list_of(frame.callees, [&](const Frame& callee) { return frame_value(callee, explanation); })}};
}

Json attribution_value(const Attribution& part, const Explanation& explanation) {
    const auto function_value = [&](const FunctionChange& function) {
        return joined(
            joined({{"name", function.name}, {"label", explanation.label(function.name)}}, counted_value(function)),
            {{"share", function.share},
             {"callers", function.callers},
             {"stack", function.path},
             {"touched", function.is_touched},
             {"touched_caller", or_null(function.touched_caller)}});
    };
    return joined(costing_value(part), {{"functions", list_of(part.functions, function_value)},
                                        {"telling_shares", part.has_telling_shares()}});
}

Json trace_change_value(const TraceChange& change, const Explanation& explanation) {
    std::string sentence;
    std::ranges::for_each(change_line(change, explanation), [&](const Span& span) { sentence += span.text; });
    return joined(joined({{"kind", name(change.kind)}, {"text", sentence}}, counted_value(change)),
                  {{"base_names", change.base_names},
                   {"new_names", change.next_names},
                   {"operator", or_null(change.operation)},
                   {"place", or_null(change.place)},
                   {"rank", or_null(change.rank)}});
}

Json trace_cause_value(const Explanation& explanation) {
    if (!explanation.cause) {
        return {};
    }
    const auto& cause = *explanation.cause;
    return joined({{"kind", name(cause.mechanism)}, {"text", cause_text(cause, explanation)}}, counted_value(cause));
}

Json coverage_value(const Coverage& coverage) {
    return {{"repeats", coverage.repeats},
            {"ranks", coverage.ranks},
            {"steps", coverage.steps},
            {"warmup", coverage.warmup},
            {"devices", std::vector(coverage.devices.begin(), coverage.devices.end())}};
}

} // namespace

Json explanation_value(const Explanation& explanation) {
    const auto part_value = [](const StepPart& part) { return joined({{"name", part.name}}, costing_value(part)); };
    const auto step = joined(costing_value(explanation.step), {{"parts", list_of(explanation.parts, part_value)}});
    return joined(
        joined({{"unit", explanation.unit}}, attribution_value(explanation.work, explanation)),
        {{"step", explanation.parts.empty() ? Json() : step},
         {"cause", trace_cause_value(explanation)},
         {"changes", list_of(explanation.changes,
                             [&](const TraceChange& change) { return trace_change_value(change, explanation); })},
         {"idle",
          explanation.recording == Recording::device_trace ? attribution_value(explanation.idle, explanation) : Json()},
         {"coverage",
          {{"base", coverage_value(explanation.coverage[0])}, {"new", coverage_value(explanation.coverage[1])}}},
         {"title", explanation_title(explanation)},
         {"basis", or_null(explanation_basis(explanation))},
         {"cautions", explanation_cautions(explanation)},
         {"files", explanation.files}});
}

Json flame_value(const Explanation& explanation) {
    auto value = joined(explanation_value(explanation), {{"flame", frame_value(explanation.work.root, explanation)}});
    value["idle"] = is_worth_a_table(explanation.idle, explanation)
                        ? joined(value["idle"], {{"flame", frame_value(explanation.idle.root, explanation)}})
                        : Json();
    return value;
}

} // namespace regress::report
