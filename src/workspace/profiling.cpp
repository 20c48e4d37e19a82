#include "workspace/profiling.h"

#include "runner/meter.h"
#include "support/text.h"

#include <fmt/core.h>

namespace regress::workspace {

std::string profile_script(const config::Recipe& recipe) {
    if (!text::is_one_of(recipe.profile, {"", "callgrind", "perf"})) {
        return "export REGRESS_OUTPUT=\"$REGRESS_PROFILE\"\n" + recipe.profile;
    }
    const bool uses_perf = recipe.profile == "perf" || (recipe.profile.empty() && !runner::is_installed("valgrind") &&
                                                        runner::is_installed("perf"));
    if (!runner::is_installed(uses_perf ? "perf" : "valgrind")) {
        throw outside_error(
            fmt::format("{} is not installed, so the runs cannot be profiled", uses_perf ? "perf" : "Valgrind"),
            fmt::format("Install the package `{}`, or give a command as `profile`.",
                        uses_perf ? "linux-perf" : "valgrind"));
    }
    if (uses_perf) {
        return fmt::format(
            R"(perf record -q -F 2000 -e cpu-clock:u -g -o "$REGRESS_PROFILE.data" -- sh -c {} && )"
            R"(perf script -i "$REGRESS_PROFILE.data" >"$REGRESS_PROFILE" && rm "$REGRESS_PROFILE.data")",
            text::shell_word(recipe.run));
    }
    // Callgrind keeps stacks only as deep as it is asked to.
    return fmt::format(
        R"(mkdir "$REGRESS_PROFILE" && valgrind -q --tool=callgrind --trace-children=yes --separate-callers=24 )"
        R"(--callgrind-out-file=%q{{REGRESS_PROFILE}}/%p sh -c {})",
        text::shell_word(recipe.run));
}

} // namespace regress::workspace
