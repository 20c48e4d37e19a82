#include "ingest/packages/origin.h"
#include "support/bounds.h"
#include "support/text.h"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace regress::ingest::packages {
namespace {

#ifdef __aarch64__
constexpr std::string_view own_platform = "linux-aarch64";
#else
constexpr std::string_view own_platform = "linux-64";
#endif

/// Null, where the library would throw, for what a value does not have.
YAML::Node member_of(const YAML::Node& map, const char* key) {
    return map.IsMap() && map[key] ? map[key] : YAML::Node();
}

std::string scalar_of(const YAML::Node& map, const char* key) {
    return member_of(map, key).Scalar();
}

/// The walk through one document. It counts what it visits, since aliases make a small file stand for a vast one.
class YamlWalk {
public:
    std::vector<YAML::Node> items(const YAML::Node& list) {
        visit(list);
        return list.IsSequence() ? std::vector<YAML::Node>(list.begin(), list.end()) : std::vector<YAML::Node>();
    }

    std::vector<std::pair<std::string, YAML::Node>> members(const YAML::Node& map) {
        visit(map);
        std::vector<std::pair<std::string, YAML::Node>> all;
        for (const auto& member : map.IsMap() ? map : YAML::Node()) {
            all.emplace_back(member.first.Scalar(), member.second);
        }
        return all;
    }

private:
    void visit(const YAML::Node& node) { require_at_most(visited_ += node.size(), limits::nodes, "values"); }

    std::size_t visited_ = 0;
};

/// A lock file is for several platforms, and `bisect` installs on this one. Without that, the list is of results that
/// were measured elsewhere, and all count.
bool counts_here(const std::string& platform, const std::set<std::string>& platforms) {
    return platform == own_platform || !platforms.contains(std::string(own_platform));
}

void add_environment_file(Listing& listing, const YAML::Node& document, YamlWalk& walk) {
    for (const auto& item : walk.items(member_of(document, "dependencies"))) {
        for (const auto& line : item.IsScalar() ? std::vector{item} : walk.items(member_of(item, "pip"))) {
            listing.add(entry_on(line.Scalar()));
        }
    }
}

void add_conda_lock(Listing& listing, const YAML::Node& document, YamlWalk& walk) {
    const auto packages = walk.items(member_of(document, "package"));
    std::set<std::string> platforms;
    for (const auto& package : packages) {
        platforms.insert(scalar_of(package, "platform"));
    }
    for (const auto& package : packages) {
        if (counts_here(scalar_of(package, "platform"), platforms)) {
            // Only a package that pip does not take from an index has a source.
            const auto address = scalar_of(member_of(package, "source"), "url");
            listing.add({scalar_of(package, "name"),
                         address.empty() ? scalar_of(package, "version") : version_from({address})});
        }
    }
}

/// What pixi's environments call a package by: its address, or `name[digest] @ address` if it is built from source.
std::string pixi_reference(const YAML::Node& package) {
    for (const char* key : {"conda", "pypi", "conda_source", "url", "path"}) {
        if (auto reference = scalar_of(package, key); !reference.empty()) {
            return reference;
        }
    }
    return {};
}

/// A recipe in a folder may be built from a repository's commit. Version 7 renamed the key for that.
std::string pixi_build_source(const YAML::Node& package) {
    for (const char* key : {"source", "package_build_source"}) {
        if (const auto source = member_of(package, key); !scalar_of(source, "git").empty()) {
            return version_from(
                {.address = scalar_of(source, "git"), .system = "git", .commit = scalar_of(source, "rev")});
        }
    }
    return {};
}

Entry pixi_entry(const YAML::Node& package) {
    auto address = pixi_reference(package);
    auto entry = member_of(package, "conda_source").IsScalar() ? entry_on(address) : entry_of_file(address);
    if (const auto name = scalar_of(package, "name"); !name.empty()) {
        entry.name = name;
    }
    const bool is_from_index = text::contains(address, "://") && !member_of(package, "conda_source").IsScalar();
    if (constexpr std::string_view direct = "direct+"; address.starts_with(direct)) {
        entry.version =
            version_from({.address = address.substr(direct.size()), .sha256 = scalar_of(package, "sha256")});
    } else if (address.starts_with("git+")) {
        entry.version = version_from({address});
    } else if (const auto source = pixi_build_source(package); !source.empty()) {
        entry.version = source;
    } else if (const auto version = scalar_of(package, "version"); is_from_index && !version.empty()) {
        entry.version = version;
    }
    return entry;
}

/// What any of the environments has on the platforms that count.
std::set<std::string> pixi_references(const YAML::Node& document, YamlWalk& walk) {
    // From version 7 on, a platform may have a name of its own.
    Labels subdirs;
    for (const auto& platform : walk.items(member_of(document, "platforms"))) {
        subdirs[scalar_of(platform, "name")] = scalar_of(platform, "subdir");
    }
    std::set<std::string> platforms;
    std::vector<std::pair<std::string, YAML::Node>> lists;
    for (const auto& environment : walk.members(member_of(document, "environments"))) {
        for (const auto& [name, list] : walk.members(member_of(environment.second, "packages"))) {
            lists.emplace_back(subdirs[name].empty() ? name : subdirs[name], list);
            platforms.insert(lists.back().first);
        }
    }
    std::set<std::string> references;
    for (const auto& [platform, list] : lists) {
        if (counts_here(platform, platforms)) {
            std::ranges::transform(walk.items(list), std::inserter(references, references.end()), pixi_reference);
        }
    }
    return references;
}

void add_pixi_lock(Listing& listing, const YAML::Node& document, YamlWalk& walk) {
    const auto references = pixi_references(document, walk);
    for (const auto& package : walk.items(member_of(document, "packages"))) {
        if (references.empty() || references.contains(pixi_reference(package))) {
            listing.add(pixi_entry(package));
        }
    }
}

YAML::Node parse_yaml(const std::string& content) {
    require_at_most(content.size() / limits::mebibyte, limits::yaml_bytes / limits::mebibyte, "MiB");
    // The library holds every value before any can be counted, and each begins after one of these.
    const auto starts = std::ranges::count_if(content, [](char letter) {
        return text::contains(",\n[{", {&letter, 1});
    });
    require_at_most(static_cast<std::size_t>(starts), limits::nodes, "values");
    try {
        return YAML::Load(content);
    } catch (const YAML::DeepRecursion&) {
        throw too_deep();
    } catch (const YAML::Exception& error) {
        throw input_error(fmt::format("line {}: is not valid YAML: {}", error.mark.line + 1, error.msg),
                          "The file may have been cut off, or may hold a merge's conflict.");
    }
}

} // namespace

Listing read_yaml_list(const std::string& content) {
    const auto document = parse_yaml(content);
    Listing listing;
    YamlWalk walk;
    add_environment_file(listing, document, walk);
    add_conda_lock(listing, document, walk);
    add_pixi_lock(listing, document, walk);
    return listing;
}

} // namespace regress::ingest::packages
