#include "support/json.h"

#include "support/bounds.h"
#include "support/files.h"
#include "support/lenient_json.h"
#include "support/numbers.h"

#include <simdjson.h>

#include <bit>

namespace regress {

using simdjson::dom::element;

struct JsonAccess {
    static Json wrap(element value) {
        Json json;
        json.element_ = std::bit_cast<decltype(json.element_)>(value);
        json.present_ = true;
        return json;
    }
    template <typename Value>
    static bool get(const Json& json, Value& value) {
        return json.present_ && std::bit_cast<element>(json.element_).get(value) == simdjson::SUCCESS;
    }
};

static_assert(read_padding >= simdjson::SIMDJSON_PADDING);

Json Json::parse(const std::string& text) {
    thread_local simdjson::dom::parser parser;
    if (parser.max_depth() != limits::nesting && parser.allocate(0, limits::nesting) != simdjson::SUCCESS) {
        throw std::bad_alloc();
    }
    // A smaller text is parsed about as fast as it would be checked.
    if (text.size() > limits::line_bytes) {
        check_json(text);
    }
    element root;
    auto failure = parser.parse(text).get(root);
    if (failure != simdjson::SUCCESS && failure != simdjson::DEPTH_ERROR && failure != simdjson::MEMALLOC) {
        failure = parser.parse(strict_json(text)).get(root);
    }
    if (failure == simdjson::MEMALLOC) {
        throw std::bad_alloc();
    }
    if (failure != simdjson::SUCCESS) {
        throw failure == simdjson::DEPTH_ERROR
            ? too_deep()
            : input_error(std::string("is not valid JSON: ") + simdjson::error_message(failure));
    }
    return JsonAccess::wrap(root);
}

Json::operator bool() const {
    return present_ && !std::bit_cast<element>(element_).is_null();
}
bool Json::is_object() const {
    return present_ && std::bit_cast<element>(element_).is_object();
}
bool Json::is_array() const {
    return present_ && std::bit_cast<element>(element_).is_array();
}
bool Json::is_string() const {
    return present_ && std::bit_cast<element>(element_).is_string();
}

Json Json::operator[](std::string_view key) const {
    simdjson::dom::object object;
    element value;
    return JsonAccess::get(*this, object) && object.at_key(key).get(value) == simdjson::SUCCESS
               ? JsonAccess::wrap(value)
               : Json();
}

Json Json::at(std::string_view pointer) const {
    element value;
    return present_ && std::bit_cast<element>(element_).at_pointer(pointer).get(value) == simdjson::SUCCESS
               ? JsonAccess::wrap(value)
               : Json();
}

Json Json::first() const {
    simdjson::dom::array array;
    if (!JsonAccess::get(*this, array)) {
        return *this;
    }
    return array.size() == 0 ? Json() : JsonAccess::wrap(*array.begin());
}

std::vector<Json> Json::items() const {
    std::vector<Json> result;
    if (simdjson::dom::array array; JsonAccess::get(*this, array)) {
        result.reserve(array.size());
        for (const element item : array) {
            result.push_back(JsonAccess::wrap(item));
        }
    }
    return result;
}

std::vector<std::pair<std::string, Json>> Json::members() const {
    std::vector<std::pair<std::string, Json>> result;
    if (simdjson::dom::object object; JsonAccess::get(*this, object)) {
        result.reserve(object.size());
        for (const auto member : object) {
            result.emplace_back(member.key, JsonAccess::wrap(member.value));
        }
    }
    return result;
}

std::optional<double> Json::number() const {
    if (double value = 0; JsonAccess::get(*this, value)) {
        return value;
    }
    std::string_view spelled;
    return JsonAccess::get(*this, spelled) ? parse_number(spelled) : std::nullopt;
}

std::vector<double> Json::numbers() const {
    std::vector<double> result;
    if (simdjson::dom::array array; JsonAccess::get(*this, array)) {
        result.reserve(array.size());
        for (const element item : array) {
            if (double value = 0; item.get(value) == simdjson::SUCCESS) {
                result.push_back(value);
            } else if (const auto spelled = JsonAccess::wrap(item).number()) {
                result.push_back(*spelled);
            }
        }
    } else if (const auto lone = number()) {
        result.push_back(*lone);
    }
    return result;
}

std::string Json::text() const {
    if (std::string_view value; JsonAccess::get(*this, value)) {
        return std::string(value);
    }
    return *this && !is_array() && !is_object() ? simdjson::minify(std::bit_cast<element>(element_)) : "";
}

} // namespace regress
