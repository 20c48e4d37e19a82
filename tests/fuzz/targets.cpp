#include "targets.h"

#include "config/bisection.h"
#include "github/matrix.h"
#include "ingest/read_bytes.h"
#include "report/results.h"
#include "store/blobs.h"

namespace regress::fuzz {
namespace {

template <typename Work>
void allowing_errors(Work work) {
    try {
        static_cast<void>(work());
    } catch (const Error&) {
        return;
    }
}

} // namespace

void feed(std::string_view target, std::string_view bytes) {
    const std::string text(bytes);
    if (target == "yaml") {
        allowing_errors([&] { return config::read_bisection(config::Yaml::parse(text, "a.yaml"), {}); });
        allowing_errors(
            [&] { return github::expand(config::read_settings(config::Yaml::parse(text, "a.yaml")).matrix, {}); });
    } else if (target == "text") {
        allowing_errors([&] {
            return std::tuple(parse_date(text), ingest::decimal_mark_of(text), ingest::unit_in_name(text),
                              text::shorten(text::printable(text), 9));
        });
    } else if (target == "blobs") {
        allowing_errors([&] { return store::decode_points(bytes); });
        allowing_errors([&] { return store::decode_details(bytes, [](store::SeriesId) { return Key{}; }); });
    } else {
        const auto loaded = ingest::read_bytes(
            "/nowhere/input", text, {.format = target == "any" ? "" : std::string(target)}, ingest::Origin::named);
        allowing_errors([&] { return report::runs_document(loaded.runs).markdown(); });
    }
}

} // namespace regress::fuzz
