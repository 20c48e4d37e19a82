#include "ingest/packages.h"

#include "ingest/clean_text.h"
#include "model/packages.h"
#include "support/json.h"
#include "support/text.h"

#include <algorithm>

namespace regress::ingest {
namespace {

using Package = std::pair<std::string, std::string>;
constexpr auto npos = std::string_view::npos;

void add(Labels& versions, const Package& package) {
    const std::string name(text::trim(package.first));
    const std::string version(text::trim(package.second));
    if (!version.empty() && is_requirement(name, version)) {
        // Cargo may lock several versions of one name.
        auto& known = versions[name];
        known += known.empty() ? version : (known == version ? "" : "," + version);
    }
}

/// The list goes into issues, so an address loses its password and its signature.
std::string without_secrets(std::string_view address) {
    std::string kept(address.substr(0, address.find_first_of("?#")));
    const auto host = kept.find("://") + 3;
    if (const auto at = kept.rfind('@', kept.find('/', host)); at != npos && at >= host) {
        const bool is_ssh_user = kept.substr(host, at - host) == "git";
        kept.erase(host, is_ssh_user ? 0 : at + 1 - host);
    }
    return kept;
}

/// Conda's files are `name-version-build.conda`, and wheels `name-version-tags.whl`.
Package from_file_name(std::string_view address) {
    address = address.substr(0, address.find_first_of("?#"));
    const auto file = address.substr(address.rfind('/') + 1);
    const auto parts = text::split(file, '-');
    if (parts.size() < 3 || !(file.ends_with(".whl") || file.ends_with(".conda") || file.ends_with(".tar.bz2"))) {
        return {};
    }
    const auto version = parts[file.ends_with(".whl") ? 1 : parts.size() - 2];
    return {std::string(file.data(), version.data() - 1), text::replace_all(version, "%2B", "+")};
}

Package from_line(std::string_view line) {
    const auto words = text::words(line.substr(0, line.find(';')));
    if (words.empty() || words[0].starts_with('#')) {
        return {};
    }
    const auto name_of = [](std::string_view word) { return std::string(word.substr(0, word.find_first_of("[="))); };
    const auto address = [](std::string_view word) {
        // Under conda, pip gives most packages as the file that they were built into.
        return word.starts_with("file:") || !text::contains(word, "://") ? from_file_name(word).second
                                                                         : "@ " + without_secrets(word);
    };
    if (words.size() >= 3 && words[1] == "@") {
        return {name_of(words[0]), address(words[2])};
    }
    if (const auto egg = words.back().find("#egg="); words[0] == "-e" && egg != npos) {
        const auto name = words.back().substr(egg + 5);
        return {name_of(name.substr(0, name.find('&'))), address(words.back())};
    }
    if (text::contains(words.back(), "://") && (words.size() == 1 || words[0] == "conda:")) {
        return from_file_name(words.back());
    }
    if (words.size() >= 3 && words[1] == "==") {
        return {name_of(words[0]), std::string(words[2])};
    }
    // `name==version`, or conda's `name=version=build`. A range says nothing of what is installed.
    if (const auto sign = words[0].find('=');
        sign != npos && words[0].find_first_of("<>~*") == npos && sign > 0 && words[0][sign - 1] != '!') {
        const auto rest = words[0].substr(std::min(words[0].size(), words[0].find_first_not_of('=', sign)));
        return {name_of(words[0]), std::string(rest.substr(0, rest.find('=')))};
    }
    // A table's row. `pip list` gives the folder of a package that is installed from one.
    const bool is_row = words.size() >= 2 && text::is_digit(words[1][0]) && !words[0].ends_with(':') &&
                        !(words.size() > 2 && words[2].starts_with('/'));
    return is_row ? Package{words[0], words[1]} : Package{};
}

/// The text of `key = "text"` or `key: text`.
std::optional<std::string> field(std::string_view line, std::string_view key) {
    const auto words = text::words(line);
    if ((words.size() == 3 && words[0] == key && words[1] == "=") ||
        (words.size() == 2 && words[0] == std::string(key) + ":")) {
        return text::replace_all(text::replace_all(words.back(), "\"", ""), "'", "");
    }
    return std::nullopt;
}

Labels from_text(std::string_view content) {
    Labels entries; // of the lock files that give a name on one line, and its version on a later one
    Labels lines;
    // In pixi's, an address gives each conda package, and the lines below it are only what that depends on.
    const bool is_pixi = text::contains(content, "- conda: ");
    std::string name;
    for (auto line : text::split(content, '\n')) {
        line = text::trim(line);
        line.remove_prefix(line.starts_with("- ") ? 2 : 0);
        if (const auto next = field(line, "name")) {
            name = *next;
        } else if (const auto version = field(line, "version")) {
            add(entries, {std::exchange(name, {}), *version});
        } else if (!is_pixi || line.starts_with("conda: ")) {
            add(lines, from_line(line));
        }
    }
    if (!entries.empty() && !is_pixi) {
        return entries;
    }
    entries.merge(lines);
    return entries;
}

Labels from_json(const Json& document) {
    Labels versions;
    for (const auto& item : document.is_array() ? document.items() : document["packages"].items()) {
        if (!item.has("editable_project_location")) {
            add(versions, {item["name"].text(), item["version"].text()});
        }
    }
    for (const auto& item : document["dependencies"].items()) {
        for (const auto& line : item.is_string() ? std::vector{item} : item["pip"].items()) {
            add(versions, from_line(line.text()));
        }
    }
    // Pipenv's two sections, and npm's.
    constexpr std::string_view installed = "node_modules/";
    for (const char* section : {"default", "develop", "packages"}) {
        for (const auto& [path, entry] : document[section].members()) {
            const auto folder = path.rfind(installed);
            add(versions, {path.substr(folder == npos ? 0 : folder + installed.size()),
                           text::replace_all(entry["version"].text(), "=", "")});
        }
    }
    return versions;
}

} // namespace

Labels read_packages(const fs::path& file) {
    auto content = read_file(file);
    try {
        clean_text(content);
        const auto start = text::trim(content.starts_with('[') ? std::string_view(content).substr(1) : content);
        auto versions = start.starts_with('{') ? from_json(Json::parse(content)) : from_text(content);
        if (versions.empty() && !start.empty() && start != "]") {
            throw input_error("lists no package with its version",
                              "Give what `pip freeze` or `conda list` prints, or a lock file.");
        }
        return versions;
    } catch (const Error& error) {
        throw error.at(file.string());
    }
}

} // namespace regress::ingest
