#pragma once

#include "model/profile.h"

#include <set>
#include <span>

/// What the names in a profile's stacks say.
namespace regress::analysis {

/// `ns::Type::f<int>(int)`, `file.py:f`, `pkg.(*T).f` and `f.part.0` are all written `f` where they are defined.
[[nodiscard]] std::string_view source_name(std::string_view name);

/// Whether a line of source code that starts a function is that of this name.
[[nodiscard]] bool defines(std::string_view line, std::string_view name);

/// For a name that a compiler made, with `*` for its serial number: `triton_poi_fused_add_*`. Any other is itself.
[[nodiscard]] std::string family_of(const std::string& name);

/// For each kernel whose name is long, that name without its namespaces, its parameters, and the template's arguments
/// that neither say what it computes nor tell it from the others.
[[nodiscard]] std::map<std::string, std::string> kernel_labels(const std::set<std::string>& kernels);

/// Whether a frame of a trace is an operator that programs call, such as `aten::conv2d`.
[[nodiscard]] bool is_operator(std::string_view name);

/// The operator as the program called it, and not those that it is made of. Empty if the stack has none.
[[nodiscard]] std::string operator_in(std::span<const std::string> stack);

/// Where in the program that call is: the innermost module, or else annotation or Python function. May be empty.
[[nodiscard]] std::string place_in(std::span<const std::string> stack);

} // namespace regress::analysis
