#include "common.h"

#include "report/json.h"
#include "support/console.h"
#include "support/parallel.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::cli {

void Common::add_to(const Command& command) {
    command.choice("--format", format, {"text", "json", "markdown"}, "How to print the result");
    command.option("--settings", settings_file, "The settings file; regress.yaml by default");
    command.option("--threads", threads, "Threads to use; one for each core by default", 1);
}

void Common::add_judging_to(const Command& command) {
    add_to(command);
    command.option(
        "--min-effect", min_effect,
        "The smallest change worth reporting, in percent, of benchmarks that have none of their own; 1 by default", 0,
        1e6, Suffix::percent);
    add_filter_to(command);
}

void Common::add_filter_to(const Command& command) {
    command.option("--filter", filters, "Only benchmarks whose name holds this text or fits this pattern; repeatable");
}

config::Settings Common::settings() const {
    set_thread_count(std::min<std::size_t>(threads, 1024));
    const fs::path file = settings_file.empty() ? "regress.yaml" : settings_file;
    auto result = settings_file.empty() && !fs::exists(file) ? config::Settings{}
                                                             : config::read_settings(config::Yaml::load(file));
    apply_flags(result);
    return result;
}

void Common::apply_flags(config::Settings& settings) const {
    settings.filters = filters;
    settings.min_effect = min_effect ? *min_effect / 100 : settings.min_effect;
}

void Common::print(const std::function<report::Document()>& document, const std::function<std::string()>& json) const {
    if (format == "json") {
        // Inside a JSON string this escape is the same text, and Actions no longer takes it for a command.
        console::print_data(text::replace_all(json(), "##[", "#\\u0023["));
    } else {
        console::print_text(format == "markdown" ? document().markdown() : document().text(console::use_colour()));
    }
}

void Common::tell(const std::string& sentence, const Labels& members,
                  std::initializer_list<std::string_view> numbers) const {
    report::Document document;
    document.paragraph({sentence});
    print([&] { return document; }, [&] { return report::record_json(members, numbers); });
}

std::string commit_url(const config::Settings& settings) {
    const auto server = environment_variable("GITHUB_SERVER_URL");
    const auto repository =
        settings.github.repository.empty() ? environment_variable("GITHUB_REPOSITORY") : settings.github.repository;
    if (!settings.github.commit_url.empty() || repository.empty()) {
        return settings.github.commit_url;
    }
    return fmt::format("{}/{}/commit/", server.empty() ? "https://github.com" : server, repository);
}

} // namespace regress::cli
