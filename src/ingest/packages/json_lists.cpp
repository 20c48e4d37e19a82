#include "ingest/packages/origin.h"
#include "support/bounds.h"
#include "support/json.h"
#include "support/text.h"

namespace regress::ingest::packages {
namespace {

std::string pipenv_version(const Json& entry) {
    Origin origin{.commit = entry["ref"].text(), .subdirectory = entry["subdirectory"].text()};
    for (const char* system : {"git", "hg", "svn", "bzr"}) {
        if (entry[system]) {
            origin.address = entry[system].text();
            origin.system = system;
            return version_from(origin);
        }
    }
    if (entry["file"] || entry["path"]) {
        origin.address = entry[entry["file"] ? "file" : "path"].text();
        return version_from(origin);
    }
    return text::replace_all(entry["version"].text(), "=", "");
}

/// Its other entries are the project's own folders.
void add_npm_packages(Listing& listing, const Json& packages) {
    constexpr std::string_view installed = "node_modules/";
    for (const auto& [path, entry] : packages.members()) {
        if (const auto folder = path.rfind(installed); folder != std::string::npos) {
            const auto source = entry["resolved"].text();
            listing.add({path.substr(folder + installed.size()),
                         source.starts_with("git+") ? version_from({source}) : entry["version"].text()});
        }
    }
}

} // namespace

Listing read_json_list(const std::string& content) {
    check_json(content);
    const auto document = Json::parse(content);
    Listing listing;
    for (const auto& item : document.is_array() ? document.items() : document["packages"].items()) {
        if (item["version"]) {
            listing.add({item["name"].text(), item.has("editable_project_location") ? "" : item["version"].text()});
        }
    }
    for (const auto& item : document["dependencies"].items()) {
        for (const auto& line : item.is_string() ? std::vector{item} : item["pip"].items()) {
            listing.add(entry_on(line.text()));
        }
    }
    // Pipenv has a section for each category, of which these two are always there.
    const bool is_pipenv = document.has("default") || document.has("develop");
    for (const auto& [category, entries] : document.members()) {
        if (is_pipenv && category != "_meta") {
            for (const auto& [name, entry] : entries.members()) {
                listing.add({name, pipenv_version(entry), entry["markers"].text()});
            }
        }
    }
    add_npm_packages(listing, document["packages"]);
    return listing;
}

} // namespace regress::ingest::packages
