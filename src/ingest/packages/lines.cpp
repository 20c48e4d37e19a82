#include "ingest/packages/origin.h"
#include "support/text.h"

#include <algorithm>

namespace regress::ingest::packages {
namespace {

/// Without its comment, options such as `--hash`, and the backslash that continues it.
std::string_view bare_requirement(std::string_view line) {
    for (const char* start : {" #", "\t#", " --", "\\"}) {
        line = line.substr(0, line.find(start));
    }
    return text::trim(line);
}

/// Without its extras, and conda's `channel::`.
std::string plain_package_name(std::string_view word) {
    word = text::trim(word.substr(0, word.find('[')));
    return std::string(word.substr(word.rfind(':') + 1));
}

/// An address on its own, which names its package after `#egg=` or in its file's name.
Entry entry_at(std::string_view address) {
    if (const auto name = parameter_of(address, "egg"); !name.empty()) {
        return {plain_package_name(name), version_from({std::string(address)})};
    }
    return entry_of_file(address);
}

/// `name==version`, or conda's `name=version=build`. A range says nothing of what is installed.
Entry exact_entry(std::string_view requirement) {
    const auto sign = requirement.find('=');
    const auto rest =
        text::words(requirement.substr(std::min(requirement.size(), requirement.find_first_not_of('=', sign))));
    if (rest.empty()) {
        return {};
    }
    const auto version = rest[0].substr(0, rest[0].find('='));
    if (version.empty() || version.find_first_of("<>~*,|\"'") != std::string_view::npos) {
        return {};
    }
    return {plain_package_name(requirement.substr(0, sign)), std::string(version)};
}

/// A row of `pip list` or `conda list`. The first gives the folder of a package that is installed from one.
Entry entry_in_row(const std::vector<std::string_view>& words) {
    if (words.size() < 2 || !text::is_digit(words[1][0])) {
        return {};
    }
    const bool is_from_folder = words.size() > 2 && (words[2].starts_with('/') || words[2].substr(1).starts_with(":"));
    if (is_from_folder || words.back() == "<develop>") {
        return {};
    }
    return {std::string(words[0]), std::string(words[1])};
}

Entry entry_for(std::string_view requirement) {
    const auto words = text::words(requirement);
    if (words.empty()) {
        return {};
    }
    if (words[0].starts_with('-')) {
        return text::is_one_of(words[0], {"-e", "--editable"}) ? entry_at(words.back()) : Entry{};
    }
    // No name has a slash before an address's `@`, and every address has a colon.
    const auto sign = requirement.find_first_of("@:/=", 1);
    if (sign != std::string_view::npos && requirement[sign] == '@') {
        return {plain_package_name(requirement.substr(0, sign)),
                version_from({std::string(text::trim(requirement.substr(sign + 1)))})};
    }
    if (words.size() == 1 && (text::contains(requirement, "://") || requirement.ends_with(".whl"))) {
        return entry_at(requirement);
    }
    const bool has_sign = text::contains(words[0], "=") || (words.size() > 1 && words[1].starts_with("=="));
    return has_sign ? exact_entry(requirement) : entry_in_row(words);
}

} // namespace

Entry entry_on(std::string_view line) {
    line = text::trim(line);
    // conda-lock's explicit files have pip's packages in comments.
    if (constexpr std::string_view start = "# pip "; line.starts_with(start) && text::contains(line, " @ ")) {
        line.remove_prefix(start.size());
    }
    if (line.starts_with('#')) {
        return {};
    }
    line = bare_requirement(line);
    // An address may have semicolons, so a space must follow or precede the one that ends it.
    const auto end = text::contains(line, "://") ? std::min(line.find(" ;"), line.find("; ")) : line.find(';');
    auto entry = entry_for(text::trim(line.substr(0, end)));
    if (end != std::string_view::npos) {
        entry.marker = text::trim(line.substr(line.find(';', end) + 1));
    }
    return entry;
}

Listing read_lines(std::string_view content) {
    Listing listing;
    for (const auto line : text::split(content, '\n')) {
        listing.add(entry_on(line));
    }
    return listing;
}

} // namespace regress::ingest::packages
