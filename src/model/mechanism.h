#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace regress {

/// Something that PyTorch does, which its users know by name and which a trace shows as many small events.
enum class Mechanism { recompilation, compilation, graph_break, recomputation, math_attention, autocast, value_read };

/// In the enum's order. They name rows of `Profile::signs`, and so are stored in history databases.
constexpr std::array mechanism_names{"recompilation",  "compilation", "graph_break", "recomputation",
                                     "math_attention", "autocast",    "value_read"};

[[nodiscard]] constexpr std::string_view name(Mechanism value) {
    return mechanism_names.at(static_cast<std::size_t>(value));
}

/// The rows of `Profile::signs` that count a forward pass's matrix products and calls of compiled code. Where those
/// differ, so does the model or the way in which it is called.
constexpr const char* eager_work = "eager_work";
constexpr const char* compiled_work = "compiled_work";

} // namespace regress
