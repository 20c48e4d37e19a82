#include "analysis/profiles/frame_names.h"

#include "support/text.h"

#include <algorithm>

namespace regress::analysis {
namespace {

using text::is_in_identifier;

/// Without the brackets that it ends with, and what they hold.
std::string_view without_brackets(std::string_view name, char open, char close) {
    std::size_t depth = 0;
    for (auto at = name.ends_with(close) ? name.size() : 0; at-- > 0;) {
        depth += name[at] == close && (at == 0 || name[at - 1] != '-') ? 1U : 0U; // not the arrow of Rust's `fn() -> T`
        if (name[at] == open && --depth == 0) {
            return name.substr(0, at);
        }
    }
    return name;
}

/// The words of C++ text that are not a namespace.
std::vector<std::string_view> own_words(std::string_view code) {
    std::vector<std::string_view> words;
    for (const auto* at = code.begin(); (at = std::find_if(at, code.end(), is_in_identifier)) != code.end();) {
        const auto* end = std::find_if_not(at, code.end(), is_in_identifier);
        if (!std::string_view(end, code.end()).starts_with("::")) {
            words.emplace_back(at, end);
        }
        at = end;
    }
    return words;
}

bool is_number_type(std::string_view word) {
    return text::is_one_of(word, {"float", "double", "Half", "BFloat16", "__half", "__nv_bfloat16", "half", "long"});
}

/// PyTorch's kernels are a few loops, each around some wrappers, around the function that says what is computed.
bool is_telling(std::string_view word) {
    constexpr std::size_t shortest = 6; // longer than `false`, `const` and the like
    return word.size() >= shortest && !text::is_digit(word[0]) && !is_number_type(word) &&
           !word.starts_with("gpu_kernel") && !word.starts_with("gpu_index_kernel") && !word.starts_with("Tensor") &&
           !word.ends_with("OffsetCalculator") &&
           !text::is_one_of(word, {"anonymous", "namespace", "unnamed", "unsigned", "lambda", "operator", "instance",
                                   "BinaryFunctor", "AUnaryFunctor", "BUnaryFunctor", "ReduceOp", "func_wrapper_t",
                                   "Scalar", "OpaqueType"});
}

struct Label {
    std::string_view whole;
    std::string_view function;
    std::vector<std::string_view> arguments; ///< of the template, and then the parameters
    std::vector<std::string> kept;

    [[nodiscard]] std::string text() const {
        return std::string(function) + (kept.empty() ? "" : "<" + text::join(kept, ", ") + ">");
    }
};

Label label_of(std::string_view name) {
    const auto function = text::trim(without_brackets(text::trim(name), '(', ')'));
    const auto head = without_brackets(function, '<', '>');
    const auto own = own_words(head);
    Label label{name, own.empty() ? name : own.back(), own_words(text::trim(name).substr(head.size()))};
    const auto arguments = own_words(function.substr(head.size()));
    for (const auto found :
         {std::ranges::find_if(arguments, is_telling), std::ranges::find_if(arguments, is_number_type)}) {
        if (found != arguments.end()) {
            label.kept.emplace_back(*found);
        }
    }
    return label;
}

/// Adds to each the first argument in which they differ.
void tell_apart(const std::vector<Label*>& namesakes) {
    const auto& first = namesakes[0]->arguments;
    auto place = SIZE_MAX;
    for (const auto* label : namesakes) {
        if (label->arguments != first) {
            place = std::min(
                place, static_cast<std::size_t>(std::ranges::mismatch(first, label->arguments).in1 - first.begin()));
        }
    }
    for (auto* label : namesakes) {
        if (place < label->arguments.size()) {
            label->kept.emplace_back(label->arguments[place]);
        }
    }
}

} // namespace

std::string_view source_name(std::string_view name) {
    for (const auto* clone : {".part.", ".isra.", ".constprop.", ".cold"}) {
        name = name.substr(0, name.find(clone));
    }
    name.remove_suffix(name.ends_with(") const") ? std::string_view(" const").size() : 0);
    name = without_brackets(without_brackets(name, '(', ')'), '<', '>');
    name.remove_suffix(name.ends_with("::") ? 2 : 0);
    return {std::find_if_not(name.rbegin(), name.rend(), is_in_identifier).base(), name.end()};
}

bool defines(std::string_view line, std::string_view name) {
    for (auto at = line.find(name); !name.empty() && at != std::string_view::npos; at = line.find(name, at + 1)) {
        const auto after = line.find_first_not_of(' ', at + name.size());
        if ((at == 0 || !is_in_identifier(line[at - 1])) && after != std::string_view::npos &&
            (line[after] == '(' || line[after] == '<')) {
            return true;
        }
    }
    return false;
}

std::string family_of(const std::string& name) {
    if (name.starts_with("## Call CompiledFxGraph ")) {
        return "## Call CompiledFxGraph *"; // a digest of the graph follows
    }
    if (name.starts_with("Torch-Compiled Region: ")) {
        return "Torch-Compiled Region: *";
    }
    std::string_view stem = name;
    if (const auto at = stem.find("cpp_fused"); stem.starts_with("graph_") && at != std::string_view::npos) {
        stem.remove_prefix(at);
    }
    if (!(stem.starts_with("triton_") || stem.starts_with("cpp_fused")) ||
        !std::ranges::all_of(stem, is_in_identifier)) {
        return name;
    }
    // Older releases of Triton add the arguments' numbers, as in `triton_poi_fused_add_3_0d1d2de`.
    for (auto at = stem.rfind('_');
         at != std::string_view::npos && at + 1 < stem.size() && text::is_digit(stem[at + 1]) &&
         stem.find_first_not_of("0123456789cde", at + 1) == std::string_view::npos;
         at = stem.rfind('_')) {
        stem = stem.substr(0, at);
    }
    return stem.size() == name.size() ? name : std::string(stem) + "_*";
}

std::map<std::string, std::string> kernel_labels(const std::set<std::string>& kernels) {
    std::vector<Label> labels;
    for (const auto& name : kernels) {
        if (!name.starts_with("Mem") && !name.starts_with('(') && name.find_first_of("<(") != std::string::npos) {
            labels.push_back(label_of(name));
        }
    }
    constexpr int most_added = 3;
    for (int round = 0; round < most_added; ++round) {
        std::map<std::string, std::vector<Label*>> namesakes;
        std::ranges::for_each(labels, [&](Label& label) { namesakes[label.text()].push_back(&label); });
        std::ranges::for_each(namesakes, [](const auto& entry) { tell_apart(entry.second); });
    }
    std::map<std::string, std::size_t> uses;
    std::map<std::string, std::string> texts;
    for (const auto& label : labels) {
        const auto turn = ++uses[label.text()];
        texts[std::string(label.whole)] = label.text() + (turn > 1 ? " #" + std::to_string(turn) : "");
    }
    return texts;
}

bool is_operator(std::string_view name) {
    const auto space = name.substr(0, name.find("::"));
    return space.size() < name.size() && std::ranges::all_of(space, is_in_identifier) && !space.empty() &&
           std::isupper(static_cast<unsigned char>(space[0])) == 0 && !text::is_one_of(space, {"autograd", "torch"}) &&
           std::ranges::all_of(name.substr(space.size() + 2), is_in_identifier);
}

std::string operator_in(std::span<const std::string> stack) {
    const auto found = std::ranges::find_if(stack, is_operator);
    return found == stack.end() ? "" : *found;
}

std::string place_in(std::span<const std::string> stack) {
    const std::span outer(stack.begin(), std::ranges::find_if(stack, is_operator));
    const auto module = std::find_if(outer.rbegin(), outer.rend(),
                                     [](const std::string& name) { return name.starts_with(module_prefix); });
    if (module != outer.rend()) {
        return module->substr(module_prefix.size());
    }
    const auto other = std::find_if(outer.rbegin(), outer.rend(), [](const std::string& name) {
        return !name.starts_with("autograd::") && !name.starts_with("triton_");
    });
    return other == outer.rend() ? "" : *other;
}

} // namespace regress::analysis
