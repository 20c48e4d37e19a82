#include "config/matrix.h"

#include "support/text.h"

#include <algorithm>

namespace regress::config {
namespace {

void require_values(const Yaml& node, const Axis& axis) {
    for (const auto& value : node.texts()) {
        if (value != "all" && std::ranges::find(axis.values, value) == axis.values.end()) {
            throw node.error("has '" + value + "', which is not a value of " + axis.name,
                             text::suggestion(value, axis.values));
        }
    }
}

Axis read_axis(const Yaml& node) {
    if (!node.is_map()) {
        return {node.key(), node.texts()};
    }
    node.allow({"values", "default", "aliases", "dimension"});
    Axis axis{node.key(), node["values"].texts(), node["default"].texts(), {}, node["dimension"].text()};
    for (const auto& alias : node["aliases"].members()) {
        axis.aliases[alias.key()] = alias.text();
        if (!node["values"]) {
            axis.values.push_back(alias.key());
        }
    }
    require_values(node["default"], axis);
    return axis;
}

Choices read_choices(const Yaml& node, const Matrix& matrix) {
    std::vector<std::string> names;
    Choices choices;
    for (const auto& axis : matrix.axes) {
        names.push_back(axis.name);
        require_values(node[axis.name], axis);
        if (node[axis.name]) {
            choices[axis.name] = node[axis.name].texts();
        }
    }
    node.allow(names);
    return choices;
}

} // namespace

Matrix read_matrix(const Yaml& node) {
    node.allow({"axes", "exclude", "triggers"});
    Matrix matrix;
    for (const auto& axis : node["axes"].members()) {
        matrix.axes.push_back(read_axis(axis));
        const bool plain =
            text::lower(axis.key()).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
        if (!plain || text::is_one_of(axis.key(), {"", "include", "exclude", "matrix"})) {
            throw axis.error("cannot name an axis");
        }
        if (matrix.axes.back().values.empty()) {
            throw axis.error("has no values");
        }
    }
    for (const auto& item : node["exclude"].items()) {
        matrix.exclude.push_back(read_choices(item, matrix));
    }
    for (const auto& trigger : node["triggers"].members()) {
        matrix.triggers[trigger.key()] = read_choices(trigger, matrix);
    }
    return matrix;
}

} // namespace regress::config
