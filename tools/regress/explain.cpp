#include "app/explain.h"

#include "app/measuring.h"
#include "report/explanation.h"
#include "report/json.h"
#include "report/page.h"
#include "work_flags.h"

namespace regress::cli {
namespace {

struct Options : WorkFlags {
    std::string html;
};

Exit run(Options& options) {
    const auto settings = options.common.settings();
    Explanation explanation;
    if (fs::is_regular_file(options.start) && fs::is_regular_file(options.end)) {
        explanation = app::explain_files(options.start, options.end);
    } else {
        const auto config = options.resolved(settings);
        explanation = app::explain(config, options.place(config, settings, "explain"));
    }
    if (!options.html.empty()) {
        write_file(options.html, report::explanation_page(explanation));
    }
    report::Document document;
    report::add_explanation(document, explanation);
    options.common.print([&] { return document; }, [&] { return report::explanation_json(explanation); });
    return Exit::done;
}

} // namespace

void add_explain(const Command& program) {
    const auto command = program.subcommand(
        "explain", "Say which functions account for a difference. Each side is a revision or a profile.",
        "regress explain v1.2 main --build make --run ./bench\nregress explain before.pstats after.pstats --html "
        "flame.html");
    auto& options = command.runs(run);
    command.option("base", options.start, "The revision or profile before");
    command.option("new", options.end, "The one after; . is the working tree");
    options.add_recipe_to(command);
    options.add_profile_to(command);
    command.option("--html", options.html, "Also write a page with a flame graph to this file");
    options.common.add_to(command);
}

} // namespace regress::cli
