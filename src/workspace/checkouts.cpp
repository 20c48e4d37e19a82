#include "workspace/checkouts.h"

#include "git/checkout.h"
#include "git/working_tree.h"
#include "support/text.h"

#include <algorithm>
#include <fstream>
#include <thread>

namespace regress::workspace {
namespace {

bool holds(const fs::path& marker, const Revision& revision) {
    return fs::exists(marker) && read_file(marker) == name_of(revision);
}

/// Waits until the file system's clock, which may tick only every second or two, has moved on.
void wait_for_next_tick(const fs::path& probe) {
    const auto stamp = [&] {
        std::ofstream(probe) << '.';
        return fs::last_write_time(probe);
    };
    for (const auto first = stamp(); stamp() == first;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

double size_of(const fs::path& folder) {
    double bytes = 0;
    std::error_code ignored;
    for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
        bytes += !entry.is_symlink(ignored) && entry.is_regular_file(ignored)
                     ? static_cast<double>(entry.file_size(ignored))
                     : 0;
    }
    return bytes;
}

bool is_within(const fs::path& path, const fs::path& folder) {
    return *fs::canonical(path).lexically_relative(fs::canonical(folder)).begin() != "..";
}

/// The marks go first, so that half a checkout is never taken for a whole one.
void remove_slot(const fs::path& slot) {
    fs::remove(slot / ".built");
    fs::remove(slot / ".checked-out");
    fs::remove_all(slot);
}

/// The files at or under some paths, relative to `root` and in order.
std::set<fs::path> files_in(const fs::path& root, const std::vector<std::string>& paths, const std::string& role) {
    std::set<fs::path> files;
    for (const auto& path : paths) {
        const auto relative = fs::path(path).lexically_normal();
        if (relative.is_absolute() || relative.string().starts_with("..") || !fs::exists(root / relative)) {
            throw input_error("the " + role + " '" + path + "' is not in " + root.string(),
                              "Its path starts at the repository's root.");
        }
        if (!fs::is_directory(root / relative)) {
            files.insert(relative);
            continue;
        }
        for (const auto& entry : fs::recursive_directory_iterator(root / relative)) {
            if (entry.is_regular_file() && entry.path().parent_path().filename() != "__pycache__") {
                files.insert(entry.path().lexically_relative(root));
            }
        }
    }
    return files;
}

std::string digest_of(const fs::path& root, const std::set<fs::path>& files) {
    std::string digest;
    std::string piece(limits::mebibyte, '\0');
    for (const auto& file : files) {
        digest += file.string();
        std::ifstream stream(root / file, std::ios::binary);
        while (stream.read(piece.data(), static_cast<std::streamsize>(piece.size())).gcount() > 0) {
            digest = text::digest(digest + text::digest({piece.data(), static_cast<std::size_t>(stream.gcount())}));
        }
    }
    return text::digest(digest);
}

/// Removes a symbolic link on the way to a file, unless it leads to a folder of the checkout.
void remove_link_out(const fs::path& checkout, const fs::path& file) {
    auto path = checkout;
    for (const auto& part : file.parent_path()) {
        path /= part;
        if (fs::is_symlink(path) && !(fs::is_directory(path) && is_within(path, checkout))) {
            fs::remove(path);
        }
    }
}

/// A file that is there already keeps its time, so that builds stay incremental.
void carry_over(const fs::path& from, const fs::path& to, const std::vector<std::string>& paths) {
    for (const auto& file : files_in(from, paths, "path to carry")) {
        remove_link_out(to, file);
        if (!fs::is_regular_file(fs::symlink_status(to / file)) || digest_of(from, {file}) != digest_of(to, {file})) {
            fs::create_directories((to / file).parent_path());
            fs::remove(to / file);
            fs::copy_file(from / file, to / file);
        }
    }
}

std::string variable_suffix(std::string name) {
    std::ranges::transform(name, name.begin(),
                           [](char letter) { return letter == '-' ? '_' : static_cast<char>(std::toupper(letter)); });
    return name;
}

} // namespace

std::string carried_digest(const config::Recipe& recipe) {
    if (recipe.carry.empty()) {
        return "";
    }
    const auto root = git::working_tree(git::Repository(recipe.repo));
    return digest_of(root, files_in(root, recipe.carry, "path to carry"));
}

std::string Checkouts::artifacts_of(const Revision& revision) const {
    const auto root = source_of(revision);
    return recipe_.artifacts.empty() ? "" : digest_of(root, files_in(root, recipe_.artifacts, "artifact"));
}

std::string name_of(const Revision& revision) {
    std::string all;
    for (const auto& [name, commit] : revision) {
        all.append(name).append("=").append(commit);
    }
    return revision.at("").substr(0, 12) + (revision.size() > 1 ? "-" + text::digest(all).substr(0, 8) : "");
}

Checkouts::Checkouts(config::Recipe recipe, fs::path folder)
    : recipe_(std::move(recipe)), folder_(std::move(folder)), repository_(recipe_.repo) {}

fs::path Checkouts::slot_of(const Revision& revision) const {
    return folder_ / (recipe_.keep_builds ? name_of(revision) : "current");
}

bool Checkouts::is_built(const Revision& revision) const {
    return holds(slot_of(revision) / ".built", revision);
}

void Checkouts::prepare(const Revision& revision) {
    const auto slot = slot_of(revision);
    // A cluster's job may still be building it.
    if (recipe_.use_slurm && holds(slot / ".checked-out", revision)) {
        return;
    }
    if (fs::exists(slot)) {
        wait_for_next_tick(slot / ".clock");
    }
    fs::remove(slot / ".built");
    fs::remove(slot / ".checked-out");
    const auto leftovers = recipe_.clean ? git::Leftovers::remove : git::Leftovers::keep;
    Labels submodules;
    for (const auto& [name, commit] : revision) {
        if (name.starts_with('/')) {
            submodules[name.substr(1)] = commit;
        } else if (!name.empty()) {
            git::check_out(git::Repository(recipe_.repositories.at(name).path), commit, slot / name, {}, leftovers);
        }
    }
    git::check_out(repository_, revision.at(""), slot / "src", submodules, leftovers);
    if (!recipe_.carry.empty()) {
        carry_over(git::working_tree(repository_), slot / "src", recipe_.carry);
    }
    for (const auto& [name, path] : recipe_.dependencies) {
        const git::Repository dependency(path);
        git::check_out(dependency, dependency.as_of(repository_.describe(revision.at("")).time), slot / name, {},
                       leftovers);
    }
    if (recipe_.use_slurm) {
        write_file(slot / ".checked-out", name_of(revision));
    }
}

void Checkouts::mark_built(const Revision& revision) {
    write_file(slot_of(revision) / ".built", name_of(revision));
}

void Checkouts::remove(const Revision& revision) {
    remove_slot(slot_of(revision));
}

void Checkouts::trim(const std::set<Revision>& in_use) {
    if (recipe_.disk_budget <= 0 || !recipe_.keep_builds) {
        return;
    }
    std::set<fs::path> spared;
    for (const auto& revision : in_use) {
        std::error_code ignored;
        fs::last_write_time(*spared.insert(slot_of(revision)).first, fs::file_time_type::clock::now(), ignored);
    }
    fs::create_directories(folder_);
    std::vector<fs::path> slots(fs::directory_iterator(folder_), fs::directory_iterator{});
    std::ranges::sort(slots, std::greater{}, [](const fs::path& slot) { return fs::last_write_time(slot); });
    double used = 0;
    for (const auto& slot : slots) {
        used += sizes_.contains(slot) ? sizes_[slot] : sizes_[slot] = size_of(slot);
        if (used > recipe_.disk_budget && !spared.contains(slot)) {
            remove_slot(slot);
        }
    }
}

Labels Checkouts::variables(const Revision& revision) const {
    Labels variables{{"REGRESS_COMMIT", revision.at("")}};
    for (const auto& [name, commit] : revision) {
        if (!name.empty() && !name.starts_with('/')) {
            variables["REGRESS_COMMIT_" + variable_suffix(name)] = commit;
            variables["REGRESS_DIR_" + variable_suffix(name)] = (slot_of(revision) / name).string();
        }
    }
    for (const auto& dependency : recipe_.dependencies) {
        variables["REGRESS_DIR_" + variable_suffix(dependency.first)] = (slot_of(revision) / dependency.first).string();
    }
    return variables;
}

} // namespace regress::workspace
