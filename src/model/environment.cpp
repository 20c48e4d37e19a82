#include "model/environment.h"

#include "model/conditions.h"
#include "model/packages.h"
#include "support/text.h"

namespace regress {

std::vector<Difference> environment_changes(const RunInfo& before, const RunInfo& after) {
    std::vector<Difference> changes;
    for (const auto& [name, value] : after.environment) {
        if (const auto old = before.environment.find(name);
            name != packages_fact && !is_condition(name) && old != before.environment.end() && old->second != value) {
            changes.push_back({name, old->second, value});
        }
    }
    return changes;
}

std::vector<Difference> repository_changes(const RunInfo& before, const RunInfo& after) {
    std::vector<Difference> changes;
    for (const auto& [name, source] : after.sources) {
        if (const auto old = before.sources.find(name);
            old != before.sources.end() && old->second.commit != source.commit) {
            changes.push_back({name, old->second.commit, source.commit});
        }
    }
    return changes;
}

bool is_hardware_or_toolchain(const std::string& fact) {
    // Intel's GPU driver, and its runtime and compiler.
    if (text::is_one_of(fact, {"agama_version", "level_zero_version", "libigc1_version"})) {
        return true;
    }
    return text::has_any(text::tokens(fact),
                         {"cpu",   "cpus",   "processor", "gpu",      "arch",     "architecture", "machine", "goarch",
                          "goos",  "kernel", "release",   "os",       "platform", "system",       "driver",  "cuda",
                          "cudnn", "rocm",   "oneapi",    "compiler", "gcc",      "clang",        "rustc",   "python",
                          "jdk",   "vm",     "runtime",   "libc",     "device",   "hip"});
}

std::string cpu_of(const RunInfo& run) {
    for (const char* name : {"cpu", "cpu_model", "cpu_model_name", "ProcessorName"}) {
        if (const auto found = run.environment.find(name); found != run.environment.end()) {
            return found->second;
        }
    }
    return {};
}

} // namespace regress
