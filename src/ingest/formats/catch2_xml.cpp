#include "ingest/reader.h"

#include <pugixml.hpp>

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return text::trim(input.text).starts_with('<') && text::contains(input.text, "<Catch");
}

class Collector : public pugi::xml_tree_walker {
public:
    bool for_each(pugi::xml_node& node) override {
        if (std::string_view(node.name()) == "BenchmarkResults") {
            results.push_back(node);
        }
        return static_cast<std::size_t>(depth()) < limits::nesting;
    }
    std::vector<pugi::xml_node> results;
};

Labels scope_at(pugi::xml_node node) {
    std::string path;
    for (node = node.parent(); std::string_view(node.name()) == "Section"; node = node.parent()) {
        path.insert(0, std::string(node.attribute("name").value()) + (path.empty() ? "" : " / "));
    }
    return {{"test_case", node.attribute("name").value()}, {"section", path}};
}

std::vector<Run> read(const Input& input) {
    require_at_most(static_cast<std::size_t>(std::ranges::count(input.text, '<')), limits::nodes, "tags");
    pugi::xml_document document;
    if (const auto parsed =
            document.load_buffer(input.text.data(), input.text.size(), pugi::parse_default, pugi::encoding_utf8);
        !parsed) {
        const auto line = std::ranges::count(input.text.substr(0, static_cast<std::size_t>(parsed.offset)), '\n') + 1;
        throw input_error("line " + std::to_string(line) + ": is not valid XML: " + parsed.description(),
                          "The run may have been cut off.");
    }
    Collector collector;
    if (!document.traverse(collector)) {
        throw too_deep();
    }
    Occurrences occurrences;
    Run run;
    for (const auto& node : collector.results) {
        const std::string name = node.attribute("name").value();
        const auto figure = [&](const char* child) {
            return parse_number(node.child(child).attribute("value").value());
        };
        run.measurements.push_back(measured(
            occurrences.next({.benchmark = name,
                              .metric = "time",
                              .unit = parse_unit("ns"),
                              .scope = scope_at(node),
                              .details = {{"program", document.document_element().attribute("name").value()}},
                              .meaning = meanings::duration}),
            figure("mean"),
            one_summary(figure("mean"), figure("standardDeviation"), parse_number(node.attribute("samples").value()))));
    }
    // An assertion may fail after its benchmark has been timed.
    const auto totals = document.document_element().child("OverallResults");
    if (totals.attribute("failures").as_int() > 0 && !run.measurements.empty() &&
        std::ranges::none_of(run.measurements, has_failed)) {
        run.measurements.push_back(unmeasured({"Catch2's assertions", "job"}, Status::failed));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader catch2_xml_reader{"catch2-xml", recognises, read};

} // namespace regress::ingest
