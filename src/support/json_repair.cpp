#include "support/json_repair.h"

#include "support/bounds.h"
#include "support/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace regress {
namespace {

std::string strict_word(std::string_view word) {
    constexpr std::size_t longest_integer = 18;
    if (text::is_one_of(text::lower(word.substr(word[0] == '-' ? 1 : 0, 9)), {"nan", "inf", "infinity"})) {
        return "\"NaN\"";
    }
    const bool huge = word.size() > longest_integer && word.find_first_not_of("-0123456789") == std::string_view::npos;
    return std::string(word) + (huge ? ".0" : "");
}

/// Follows the path to the value being read, so that an error can name it.
class Locator : public nlohmann::json_sax<nlohmann::json> {
public:
    bool null() override { return value(); }
    bool boolean(bool /*value*/) override { return value(); }
    bool number_integer(number_integer_t /*value*/) override { return value(); }
    bool number_unsigned(number_unsigned_t /*value*/) override { return value(); }
    bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return value(); }
    bool string(string_t& /*value*/) override { return value(); }
    bool binary(binary_t& /*value*/) override { return value(); }
    bool start_object(std::size_t /*size*/) override { return open(false); }
    bool start_array(std::size_t /*size*/) override { return open(true); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }
    bool key(string_t& name) override {
        steps_.back().key = text::shorten(name, 60);
        return true;
    }
    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const nlohmann::json::exception& /*error*/) override {
        position_ = position;
        return false;
    }

    [[nodiscard]] std::size_t position() const { return position_; }

    /// Down to the first list's item, which is the record that a person would look for.
    [[nodiscard]] std::string path() const {
        std::string path;
        for (const auto& step : steps_) {
            if (step.is_list) {
                return fmt::format("{}[{}]", path, step.index);
            }
            path += (path.empty() || step.key.empty() ? "" : ".") + step.key;
        }
        return path.empty() ? "the document" : path;
    }

private:
    struct Step {
        bool is_list = false;
        std::size_t index = 0;
        std::string key;
    };
    bool open(bool is_list) {
        steps_.push_back({is_list, 0, {}});
        return true;
    }
    bool close() {
        steps_.pop_back();
        return value();
    }
    bool value() {
        if (!steps_.empty()) {
            ++steps_.back().index;
        }
        return true;
    }

    std::vector<Step> steps_;
    std::size_t position_ = 0;
};

} // namespace

std::size_t json_string_end(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != '"') {
        at += text[at] == '\\' ? 2U : 1U;
    }
    return at;
}

std::string repair_json(std::string_view text) {
    std::string result;
    std::size_t depth = 0;
    std::size_t documents = 0;
    while (!text.empty()) {
        const char letter = text[0];
        std::size_t length = 1;
        if (letter == '"') {
            length = std::min(json_string_end(text) + 1, text.size());
            result += text.substr(0, length);
        } else if (text.starts_with("//") || text.starts_with("```")) {
            length = std::min(text.find('\n'), text.size());
        } else if (letter == '-' || std::isalnum(static_cast<unsigned char>(letter)) != 0) {
            length = std::min(text.find_first_of(" \t\r\n,:]}[{\""), text.size());
            result += strict_word(text.substr(0, length));
        } else if (letter == '{' || letter == '[') {
            result += depth++ == 0 && documents++ > 0 ? "," : "";
            result += letter;
        } else if (letter == '}' || letter == ']') {
            if (const auto last = result.find_last_not_of(" \t\r\n");
                last != std::string::npos && result[last] == ',') {
                result[last] = ' ';
            }
            depth -= std::min<std::size_t>(depth, 1);
            result += letter;
        } else if (letter != ';' || depth > 0) {
            result += letter;
        }
        if (depth > limits::nesting) {
            throw too_deep();
        }
        text.remove_prefix(length);
    }
    return documents > 1 ? fmt::format("[{}{}", result, depth == 0 ? "]" : "") : result;
}

Error explain_json_error(std::string_view text) {
    Locator locator;
    nlohmann::json::sax_parse(text, &locator);
    if (locator.position() > text.size()) {
        return input_error("ends in the middle of " + locator.path(), "The run may have been cut off.");
    }
    const auto before = text.substr(0, std::max<std::size_t>(1, locator.position()) - 1);
    const auto line_start = before.rfind('\n') + 1;
    return input_error(
        fmt::format("line {}, column {}: is not valid JSON, in {}", std::ranges::count(before, '\n') + 1,
                    before.size() - line_start + 1, locator.path()),
        fmt::format(
            "It reads: {}",
            text::trim(text.substr(std::max(line_start, before.size() - std::min<std::size_t>(30, before.size())), 60)
                           .substr(0, 60))));
}

} // namespace regress
