#include "ingest/profiles/trace_signs.h"

#include "model/mechanism.h"
#include "support/text.h"

#include <algorithm>

/// Each sign is a call, or a nesting of calls, that PyTorch itself records, with or without Python's stacks.
namespace regress::ingest::trace {
namespace {

/// What a stack's frames say of its last one.
struct Site {
    std::string_view name;
    std::string_view caller;
    std::string_view operation; ///< the operator as the program called it
    std::string_view node;      ///< the innermost node of the autograd graph; empty outside a backward pass
    std::size_t regions = 0;    ///< of compiled code, one within the other
    bool is_operation = false;  ///< that operator's own frame
    bool is_in_node = false;    ///< and not in a hook that runs beside it
    bool is_compiling = false;
    bool is_in_optimiser = false;

    [[nodiscard]] bool is_forward() const { return node.empty() && !is_in_optimiser; }
};

bool is_region(std::string_view name) {
    return name.starts_with("Torch-Compiled Region");
}

/// Dynamo's work on one Python frame. Releases differ in the middle of the name.
bool is_compilation(std::string_view name) {
    return name.starts_with("_compile.") && name.ends_with("compile_inner (dynamo_timed)");
}

Site site_of(const Stack& stack) {
    constexpr std::string_view node_prefix = "autograd::engine::evaluate_function: ";
    Site site;
    for (const std::string_view name : stack) {
        site.caller = site.name;
        site.name = name;
        if (name.starts_with(node_prefix)) {
            site.node = name.substr(node_prefix.size());
            site.is_in_node = false;
        }
        site.is_in_node |= name == site.node;
        site.is_operation = site.operation.empty() && name.starts_with("aten::");
        if (site.is_operation) {
            site.operation = name;
        }
        site.regions += is_region(name) ? 1U : 0U;
        site.is_compiling |= is_compilation(name);
        site.is_in_optimiser |= name.starts_with("Optimizer.step");
    }
    return site;
}

/// These only pass their arguments on to other operators, so a cast directly within one is autocast's.
bool is_product_wrapper(std::string_view name) {
    return text::is_one_of(name, {"aten::linear", "aten::matmul", "aten::conv1d", "aten::conv2d", "aten::conv3d"});
}

bool is_attention(std::string_view name) {
    return name.starts_with("aten::") && text::contains(name, "scaled_dot_product");
}

bool is_product(std::string_view name) {
    return is_product_wrapper(name) || is_attention(name) ||
           text::is_one_of(name, {"aten::mm", "aten::addmm", "aten::bmm", "aten::baddbmm", "aten::einsum",
                                  "aten::convolution", "aten::convolution_backward"});
}

/// No derivative that PyTorch has built in calls these.
bool is_layer(std::string_view name) {
    return text::is_one_of(name, {"aten::linear", "aten::conv1d", "aten::conv2d", "aten::conv3d", "aten::layer_norm",
                                  "aten::rms_norm", "aten::batch_norm", "aten::group_norm", "aten::gelu", "aten::relu",
                                  "aten::silu", "aten::scaled_dot_product_attention"});
}

/// Reentrant checkpointing has a node of its own. The other kind recomputes within whichever node first needs a tensor.
/// Built-in nodes end in a digit; a program's own `autograd.Function` may call any layer to compute its gradient.
bool is_recomputed(const Site& site) {
    if (!site.is_in_node) {
        return false;
    }
    return site.node == "CheckpointFunctionBackward" || (text::is_digit(site.node.back()) && is_layer(site.operation));
}

/// An optimiser reads its count of steps from tensors, which is none of the program's doing.
bool reads_value(const Site& site) {
    return site.is_forward() && text::is_one_of(site.operation, {"aten::item", "aten::is_nonzero"});
}

struct Sign {
    std::string_view name;
    bool (*shows)(const Site&);   ///< whether a call is one occurrence
    bool (*affects)(const Site&); ///< whether its time counts
};

constexpr std::array known_signs{
    // The code after a break is called from the code before it. A break undoes fusions, and leaves products alone.
    Sign{name(Mechanism::graph_break), [](const Site& site) { return is_region(site.name) && site.regions > 1; },
         [](const Site& site) {
             return (site.regions > 0 || site.node == "CompiledFunctionBackward") && !is_product(site.operation);
         }},
    Sign{name(Mechanism::recomputation),
         [](const Site& site) { return site.is_operation && is_layer(site.name) && is_recomputed(site); },
         is_recomputed},
    // A fused backend has one node in the backward pass. The math backend has those of its products and its softmax.
    Sign{name(Mechanism::math_attention),
         [](const Site& site) { return site.is_forward() && site.name == "aten::_scaled_dot_product_attention_math"; },
         [](const Site& site) {
             return is_attention(site.operation) || site.node.starts_with("ScaledDotProduct") ||
                    text::is_one_of(site.node, {"BmmBackward0", "SafeSoftmaxBackward0"});
         }},
    Sign{name(Mechanism::autocast),
         [](const Site& site) {
             return site.is_forward() && site.name == "aten::to" && site.caller == site.operation &&
                    is_product_wrapper(site.caller);
         },
         [](const Site& site) { return is_product(site.operation) || site.node == "ToCopyBackward0"; }},
    Sign{name(Mechanism::value_read), [](const Site& site) { return site.is_operation && reads_value(site); },
         reads_value},
    Sign{eager_work,
         [](const Site& site) {
             return site.is_forward() && site.regions == 0 && site.is_operation && is_product(site.name);
         },
         [](const Site&) { return false; }},
    Sign{compiled_work,
         [](const Site& site) {
             return (is_region(site.name) && site.regions == 1) ||
                    (site.is_forward() && site.regions > 0 && site.is_operation && is_product(site.name));
         },
         [](const Site&) { return false; }},
};

void add_time(Cost& sum, const Cost& cost) {
    sum.amount += cost.amount;
    sum.slices.resize(std::max(sum.slices.size(), cost.slices.size()));
    for (std::size_t i = 0; i < cost.slices.size(); ++i) {
        sum.slices[i] += cost.slices[i];
    }
}

/// One step alone could be the first, which always compiles.
bool is_in_every_step(const Cost& cost) {
    return cost.calls >= 1 && cost.slices.size() > 1 && std::ranges::min(cost.slices) > 0;
}

/// On a device a read costs the idle time that it leaves behind, and one that does not wait is of a tensor on the host.
Cost waits_for_values(const Costs& waits) {
    Cost sum;
    for (const auto& [stack, cost] : waits) {
        if (const auto site = site_of(stack); reads_value(site) && !site.is_compiling) {
            sum.calls += cost.calls;
            add_time(sum, cost);
        }
    }
    return sum;
}

} // namespace

Costs signs_of(const Profile& trace) {
    std::array<Cost, known_signs.size()> sums;
    Cost compiling;
    for (const auto* table : {&trace.work, &trace.idle}) {
        for (const auto& [stack, cost] : *table) {
            const auto site = site_of(stack);
            // The compiler calls the model's operators too, on tensors without data.
            if (site.is_compiling) {
                compiling.calls += is_compilation(site.name) ? cost.calls : 0;
                add_time(compiling, cost);
                continue;
            }
            for (std::size_t i = 0; i < known_signs.size(); ++i) {
                sums.at(i).calls += known_signs.at(i).shows(site) ? cost.calls : 0;
                if (known_signs.at(i).affects(site)) {
                    add_time(sums.at(i), cost);
                }
            }
        }
    }
    Costs signs;
    const auto row = [&](std::string_view sign) -> Cost& { return signs[{std::string(sign)}]; };
    for (std::size_t i = 0; i < known_signs.size(); ++i) {
        row(known_signs.at(i).name) = sums.at(i);
    }
    row(name(Mechanism::compilation)) = compiling;
    row(name(Mechanism::recompilation)) = is_in_every_step(compiling) ? compiling : Cost{};
    if (trace.recording == Recording::device_trace) {
        row(name(Mechanism::value_read)) = waits_for_values(trace.waits);
    }
    return signs;
}

} // namespace regress::ingest::trace
