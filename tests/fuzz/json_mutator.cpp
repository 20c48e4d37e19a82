#include "json_mutator.h"

#include <nlohmann/json.hpp>

#include <random>

namespace regress::fuzz {
namespace {

using json = nlohmann::ordered_json;

void collect(json& value, std::vector<json*>& all) {
    all.push_back(&value);
    if (value.is_structured()) {
        for (auto& child : value) {
            collect(child, all);
        }
    }
}

} // namespace

std::optional<std::string> mutate_json(std::string_view text, unsigned seed) {
    static const auto odd_values = json::parse(
        R"([null, true, 0, -1, 0.5, 1e308, -1e308, 5e-324, 4294967296, 18446744073709551615, "", " ", "1e999", "nan", "a/b[", [], [[]], [null], {}])");
    auto document = json::parse(text, nullptr, false);
    if (document.is_discarded()) {
        return std::nullopt;
    }
    std::vector<json*> all;
    collect(document, all);
    std::minstd_rand random(seed);
    auto& value = *all[random() % all.size()];
    const auto choice = random() % 4;
    if (choice == 0 && value.is_structured() && !value.empty()) {
        value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(random() % value.size())));
    } else if (choice == 1) {
        const json other = *all[random() % all.size()];
        value.is_array() ? value.push_back(other) : void(value = other);
    } else {
        value = odd_values[random() % odd_values.size()];
    }
    return document.dump();
}

} // namespace regress::fuzz
