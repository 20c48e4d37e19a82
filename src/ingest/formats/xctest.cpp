#include "ingest/formats/phone_records.h"
#include "ingest/formats/shared_meanings.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return !input.json && text::contains(input.text, "Test Case '-[");
}

std::string_view between(std::string_view line, std::string_view open, std::string_view close) {
    const auto start = line.find(open);
    if (start == std::string_view::npos) {
        return {};
    }
    line.remove_prefix(start + open.size());
    return line.substr(0, line.find(close));
}

/// Takes apart `test_<method>_<model>_<backend>_<dtype>_pte_iOS_17_2_1_iPhone15_4`. Any other name stays whole.
Subject subject_named(std::string_view test) {
    const auto marker = test.find("_pte_");
    const auto parts = text::split(test.substr(0, marker), '_');
    if (marker == std::string_view::npos || parts.size() < 3) {
        return {std::string(test)};
    }
    // A model's name may hold underscores, so it runs up to a known backend.
    auto backend = std::find_if(parts.begin() + 3, parts.end(), [](std::string_view part) {
        return text::is_one_of(part, {"xnnpack", "coreml", "mps", "qnn", "vulkan", "portable"});
    });
    backend = backend == parts.end() && parts.size() >= 5 ? parts.end() - 2 : backend;
    const auto dtype = parts.end() - (parts.end() - backend >= 2 ? 1 : 0);
    const auto joined = [](auto first, auto last, std::string_view glue) {
        return text::join(std::vector<std::string>(first, last), glue);
    };
    // The names of further files, such as a tokenizer's, may stand between the model's and the phone's.
    const auto system = std::min(test.find("_iOS_", marker), test.find("_iPadOS_", marker));
    const auto phone = text::split(test.substr(system == std::string_view::npos ? marker + 5 : system + 1), '_');
    const auto device =
        std::find_if(phone.begin() + 1, phone.end(), [](std::string_view part) { return !text::whole_number(part); });
    return {joined(parts.begin() + 2, backend, "_"),
            {},
            {},
            {{"method", std::string(parts[1])},
             {"backend", joined(backend, dtype, "_")},
             {"dtype", joined(dtype, parts.end(), "_")},
             {"os", std::string(phone[0]) + " " + joined(phone.begin() + 1, device, ".")},
             {"device", joined(device, phone.end(), ",")}}};
}

Subject subject_of(std::string_view line, std::string_view test) {
    auto subject = subject_named(test);
    subject.details["class"] = between(line, "Test Case '-[", " ");
    return subject;
}

/// Of XCTest's own metrics, by their titles less the process or signpost in brackets. A test may define any other.
Meaning meaning_of(std::string_view title) {
    static const std::map<std::string_view, Meaning> own{{"Time", meanings::duration},
                                                         {"Clock Monotonic Time", meanings::duration},
                                                         {"CPU Time", meanings::side_duration},
                                                         {"Duration", meanings::side_duration},
                                                         {"CPU Cycles", declared::processor_work},
                                                         {"CPU Instructions Retired", declared::processor_work},
                                                         {"Memory Peak Physical", meanings::footprint},
                                                         {"Memory Physical", declared::bytes},
                                                         {"Disk Logical Writes", declared::bytes},
                                                         {"Hitches Total Duration", meanings::lost_time},
                                                         {"Hitch Time Ratio", meanings::lost_time},
                                                         {"Number of Hitches", meanings::cost},
                                                         {"Frame Rate", meanings::side_rate},
                                                         {"Frame Count", meanings::work}};
    const auto found = own.find(title.substr(0, title.find(" (")));
    return found == own.end() ? Meaning{} : found->second;
}

Measurement read_measure(std::string_view line, Subject subject) {
    const auto measure = between(line, "measured [", "]");
    const auto comma = std::min(measure.rfind(','), measure.size());
    subject.unit = parse_unit(measure.substr(std::min(comma + 1, measure.size())), measure);
    const auto title = text::join(text::tokens(measure.substr(0, comma)), "_");
    subject.metric = title == "clock_monotonic_time" ? "time" : title;
    subject.meaning = meaning_of(measure.substr(0, comma));
    std::vector<double> values;
    for (const auto piece : text::split(between(line, "values: [", "]"), ',')) {
        if (const auto value = parse_number(piece)) {
            values.push_back(*value);
        }
    }
    return measured(std::move(subject), parse_number(between(line, "average: ", ",")), one_trial(std::move(values)));
}

std::vector<Run> read(const Input& input) {
    Run run;
    std::size_t case_start = 0;
    for (const auto line : text::split(input.text, '\n')) {
        const auto test = between(between(line, "Test Case '-[", "]'"), " ", " ");
        if (test.empty()) {
            continue;
        }
        if (text::contains(line, "]' started")) {
            case_start = run.measurements.size();
        } else if (text::contains(line, " measured [")) {
            run.measurements.push_back(read_measure(line, subject_of(line, test)));
            input.claim(line);
        } else if (text::contains(line, "]' failed")) {
            auto subject = subject_of(line, test);
            subject.metric = "time";
            subject.unit = {"s"};
            subject.meaning = meanings::duration;
            run.measurements.push_back(unmeasured(std::move(subject), Status::failed));
            for (auto& measurement : std::span(run.measurements).subspan(case_start)) {
                const auto& failed = *run.measurements.back().key;
                if (measurement.key->benchmark == failed.benchmark &&
                    measurement.key->dimensions == failed.dimensions) {
                    measurement.status = Status::failed;
                }
            }
        }
    }
    if (text::contains(input.text, "Status: timeout")) {
        for (auto& measurement : run.measurements) {
            measurement.status = Status::timeout;
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader xctest_reader{"xctest", recognises, read, true};

} // namespace regress::ingest
