#include "github/actions.h"

#include "support/console.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"

#include <fmt/format.h>

#include <array>

namespace regress::github {
namespace {

void append_to(const char* variable, const std::string& content) {
    if (const auto file = environment_variable(variable); !file.empty()) {
        append_file(file, content);
    }
}

std::string command_data(std::string_view words) {
    return text::replace_all(text::replace_all(text::printable(words), "%", "%25"), "##[", "## [");
}

} // namespace

Event current_event() {
    const auto file = environment_variable("GITHUB_EVENT_PATH");
    const auto content = file.empty() ? "{}" : read_file(file);
    const auto json = Json::parse(content);
    const auto pull_request = json["pull_request"];
    Event event{.pull_request = pull_request["number"].text(),
                .base_commit = pull_request["base"]["sha"].text(),
                .head_commit = pull_request["head"]["sha"].text()};
    for (const auto& label : pull_request["labels"].items()) {
        event.labels.push_back(label["name"].text());
    }
    if (const auto run = json["workflow_run"]; run["event"].text() == "pull_request") {
        event.followed_head = head_of(run["head_repository"]["full_name"].text(), run["head_sha"].text());
    }
    return event;
}

void set_outputs(const Labels& outputs) {
    std::string lines;
    for (const auto& [name, value] : outputs) {
        lines += fmt::format("{}={}\n", name, text::printable(value));
    }
    append_to("GITHUB_OUTPUT", lines);
}

void set_quoted_variable(std::string_view name, std::string_view value) {
    // Workflows paste this value into shell commands, so it keeps only what a version can hold.
    std::string plain(value);
    std::erase_if(plain, [](char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) == 0 && !text::contains(".+-_", {&letter, 1});
    });
    append_to("GITHUB_ENV", fmt::format("{}='{}'\n", name, plain));
}

void add_summary(std::string_view markdown) {
    append_to("GITHUB_STEP_SUMMARY", fmt::format("{}\n", markdown));
}

void annotate(Severity severity, std::string_view title, std::string_view message) {
    constexpr std::array names{"notice", "warning", "error"};
    if (environment_variable("GITHUB_ACTIONS") == "true") {
        const auto property = text::replace_all(text::replace_all(command_data(title), ":", "%3A"), ",", "%2C");
        console::workflow_command(fmt::format("::{} title={}::{}", names.at(static_cast<std::size_t>(severity)),
                                              property, command_data(message)));
    }
}

} // namespace regress::github
