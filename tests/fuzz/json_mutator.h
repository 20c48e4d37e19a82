#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace regress::fuzz {

/// Changes one value of a JSON text, or nothing if it is no JSON. Changing bytes seldom leaves a text well formed,
/// so by itself it would try the JSON library and hardly the readers behind it.
[[nodiscard]] std::optional<std::string> mutate_json(std::string_view text, unsigned seed);

} // namespace regress::fuzz
