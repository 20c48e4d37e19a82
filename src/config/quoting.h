#pragma once

#include "support/text.h"

#include <yaml-cpp/yaml.h>

namespace regress::config {

/// yaml-cpp would write DEL and line separators as they are, which YAML forbids or folds, and a terminal may obey.
inline YAML::Emitter& write_quoted(YAML::Emitter& out, const std::string& value) {
    const bool is_plain = text::printable(value) == value;
    return out << (is_plain ? YAML::EmitNonAscii : YAML::EscapeNonAscii) << YAML::DoubleQuoted << value;
}

} // namespace regress::config
