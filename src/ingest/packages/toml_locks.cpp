#include "ingest/packages/needs.h"
#include "ingest/packages/origin.h"
#include "support/bounds.h"
#include "support/text.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

namespace regress::ingest::packages {
namespace {

using TomlView = toml::node_view<const toml::node>;

std::string string_of(TomlView value) {
    return value.value_or(std::string());
}

/// The items of an array, or the values of a table.
std::vector<TomlView> children_of(TomlView parent) {
    std::vector<TomlView> children;
    if (const auto* array = parent.as_array()) {
        for (const auto& item : *array) {
            children.emplace_back(item);
        }
    } else if (const auto* table = parent.as_table()) {
        for (const auto& member : *table) {
            children.emplace_back(member.second);
        }
    }
    return children;
}

std::vector<std::string> strings_of(TomlView parent) {
    std::vector<std::string> strings;
    std::ranges::transform(children_of(parent), std::back_inserter(strings), string_of);
    return strings;
}

std::string address_in(TomlView table) {
    return string_of(table["url"] ? table["url"] : table["path"]);
}

/// What a file has as `hash = "sha256:…"`.
std::string digest_in(TomlView file) {
    constexpr std::string_view start = "sha256:";
    const auto hash = string_of(file["hash"]);
    return hash.starts_with(start) ? hash.substr(start.size()) : "";
}

Entry pylock_entry(TomlView package) {
    Entry entry{string_of(package["name"]), string_of(package["version"]), string_of(package["marker"])};
    if (const auto vcs = package["vcs"]) {
        entry.version = version_from({.address = address_in(vcs),
                                      .system = string_of(vcs["type"]),
                                      .commit = string_of(vcs["commit-id"]),
                                      .subdirectory = string_of(vcs["subdirectory"])});
    } else if (const auto archive = package["archive"]) {
        entry.version = version_from({.address = address_in(archive),
                                      .subdirectory = string_of(archive["subdirectory"]),
                                      .sha256 = string_of(archive["hashes"]["sha256"])});
    } else if (package["directory"]) {
        entry.version.clear();
    } else if (entry.version.empty()) {
        entry.version = entry_of_file(address_in(package["sdist"] ? package["sdist"] : package["wheels"][0])).version;
    }
    return entry;
}

/// A crate without a source is one of the workspace, or is in a folder.
Entry cargo_entry(TomlView package) {
    const auto source = string_of(package["source"]);
    Entry entry{string_of(package["name"])};
    if (source.starts_with("git+")) {
        entry.version = version_from({source});
    } else if (!source.empty()) {
        entry.version = string_of(package["version"]);
    }
    return entry;
}

Entry poetry_entry(TomlView package) {
    // The markers may be given for each group, and a group that needs the package everywhere is then not among them.
    const auto markers = package["markers"];
    Entry entry{string_of(package["name"]), string_of(package["version"]), string_of(markers)};
    if (markers.is_table() && children_of(markers).size() >= children_of(package["groups"]).size()) {
        entry.marker = any_marker(strings_of(markers));
    }
    const auto source = package["source"];
    const auto type = string_of(source["type"]);
    if (type == "directory") {
        entry.version.clear();
    } else if (text::is_one_of(type, {"git", "url", "file"})) {
        entry.version = version_from(
            {.address = string_of(source["url"]),
             .system = type == "git" ? type : "",
             .commit = string_of(source[source["resolved_reference"] ? "resolved_reference" : "reference"]),
             .subdirectory = string_of(source["subdirectory"]),
             .sha256 = digest_in(package["files"][0])});
    }
    return entry;
}

Entry pdm_entry(TomlView package) {
    Entry entry{string_of(package["name"]), string_of(package["version"]), string_of(package["marker"])};
    Origin origin{.address = address_in(package),
                  .commit = string_of(package["revision"]),
                  .subdirectory = string_of(package["subdirectory"]),
                  .sha256 = digest_in(package["files"][0])};
    for (const char* system : {"git", "hg", "svn", "bzr"}) {
        if (package[system]) {
            origin.address = string_of(package[system]);
            origin.system = system;
        }
    }
    if (!origin.address.empty()) {
        entry.version = version_from(origin);
    }
    return entry;
}

bool is_uv_folder(TomlView source) {
    return source["editable"] || source["virtual"] || source["directory"];
}

std::string uv_version(TomlView package) {
    const auto source = package["source"];
    if (source["git"]) {
        return version_from({.address = string_of(source["git"]), .system = "git"});
    }
    if (const auto address = address_in(source); !address.empty()) {
        return version_from({.address = address,
                             .subdirectory = string_of(source["subdirectory"]),
                             .sha256 = digest_in(package["sdist"])});
    }
    return is_uv_folder(source) ? "" : string_of(package["version"]);
}

/// Every extra and group counts, since the file does not say which were installed.
std::map<std::string, std::string> uv_markers(const std::vector<TomlView>& packages) {
    std::set<std::string> roots;
    std::map<std::string, std::vector<Need>> needs;
    for (const auto package : packages) {
        const auto name = string_of(package["name"]);
        if (is_uv_folder(package["source"])) {
            roots.insert(name);
        }
        auto lists = children_of(package["optional-dependencies"]);
        std::ranges::copy(children_of(package["dev-dependencies"]), std::back_inserter(lists));
        lists.push_back(package["dependencies"]);
        for (const auto list : lists) {
            for (const auto need : children_of(list)) {
                needs[name].push_back({string_of(need["name"]), string_of(need["marker"])});
            }
        }
    }
    return markers_from(roots, needs);
}

/// The names with two versions for one environment, as when extras choose between builds for CPUs and GPUs.
std::set<std::string> uv_rivals(const std::vector<TomlView>& packages) {
    std::set<std::string> rivals;
    std::set<std::pair<std::string, std::string>> seen;
    for (const auto package : packages) {
        const auto name = string_of(package["name"]);
        auto environments = strings_of(package["resolution-markers"]);
        environments.resize(std::max<std::size_t>(environments.size(), 1));
        for (const auto& environment : environments) {
            if (!seen.emplace(name, environment).second) {
                rivals.insert(name);
            }
        }
    }
    return rivals;
}

Listing read_uv_lock(const std::vector<TomlView>& packages) {
    auto markers = uv_markers(packages);
    const auto rivals = uv_rivals(packages);
    Listing listing;
    for (const auto package : packages) {
        Entry entry{string_of(package["name"]), uv_version(package)};
        if (!rivals.contains(entry.name)) {
            const auto environments = strings_of(package["resolution-markers"]);
            entry.marker = environments.empty() ? markers[entry.name] : any_marker(environments);
        }
        listing.add(std::move(entry));
    }
    return listing;
}

toml::table parse_toml(std::string_view content) {
    // The library bounds the nesting of values, but recurses for each part of a dotted key.
    constexpr std::size_t most_dots = 4096;
    require_at_most(content.size() / limits::mebibyte, limits::yaml_bytes / limits::mebibyte, "MiB");
    for (const auto line : text::split(content, '\n')) {
        require_at_most(static_cast<std::size_t>(std::ranges::count(line, '.')), most_dots, "dots in one line");
    }
    try {
        return toml::parse(content);
    } catch (const toml::parse_error& error) {
        throw input_error(fmt::format("line {}: is not valid TOML: {}", error.source().begin.line, error.description()),
                          "The file may have been cut off, or may hold a merge's conflict.");
    }
}

} // namespace

Listing read_toml_lock(std::string_view content) {
    const auto document = parse_toml(content);
    const auto packages = children_of(document[document.contains("package") ? "package" : "packages"]);
    const auto any_source = [&](bool (*test)(TomlView)) {
        return std::ranges::any_of(packages, [&](TomlView package) { return test(package["source"]); });
    };
    if (any_source([](TomlView source) { return source.is_table() && !source["type"]; })) {
        return read_uv_lock(packages);
    }
    auto* entry_of = poetry_entry;
    if (document.contains("lock-version")) {
        entry_of = pylock_entry;
    } else if (document["metadata"]["lock_version"]) {
        entry_of = pdm_entry;
    } else if (any_source([](TomlView source) { return source.is_string(); })) {
        entry_of = cargo_entry;
    }
    Listing listing;
    for (const auto package : packages) {
        listing.add(entry_of(package));
    }
    return listing;
}

} // namespace regress::ingest::packages
