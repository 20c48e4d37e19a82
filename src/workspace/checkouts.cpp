#include "workspace/checkouts.h"

#include "config/patterns.h"
#include "git/working_tree.h"
#include "model/packages.h"
#include "support/text.h"
#include "workspace/file_times.h"
#include "workspace/pins.h"
#include "workspace/work_folder.h"

#include <algorithm>
#include <fstream>

namespace regress::workspace {
namespace {

// No repository's folder can have these names.
constexpr const char* packages_file = "packages.txt";
constexpr const char* caches_folder = ".caches";

bool holds(const fs::path& marker, const std::string& content) {
    return fs::exists(marker) && read_file(marker) == content;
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
    if (recipe_.artifacts.empty() || revision.prebuilt.has_value()) {
        return "";
    }
    const auto root = source_of(revision);
    const auto files = digest_of(root, files_in(root, recipe_.artifacts, "artifact"));
    // A value or a package may take effect only in the run.
    return revision.value || revision.packages ? files + variant_of(revision) : files;
}

Checkouts::Checkouts(const config::Bisection& config, fs::path folder)
    : recipe_(config.recipe), packages_(config.packages),
      recipe_digest_(text::digest(
          text::join({recipe_.build, recipe_.prebuilt.install, recipe_.run, text::join(recipe_.carry, "\n")}, "\n\n"))),
      folder_(std::move(folder)), repository_(recipe_.repo) {}

std::string Checkouts::requirements_for(const Revision& revision) const {
    const auto changed = revision.packages.value_or(0);
    Labels versions;
    for (std::size_t i = 0; i < packages_.size(); ++i) {
        versions[packages_[i].name] = i < changed ? packages_[i].after : packages_[i].before;
    }
    return requirements_of(versions);
}

/// A digest of all that goes into a build beside the files that are checked out.
std::string Checkouts::variant_of(const Revision& revision) const {
    return text::digest(recipe_digest_ + requirements_for(revision) +
                        (revision.value ? "value " + *revision.value : "") +
                        (revision.prebuilt ? "prebuilt " + *revision.prebuilt : ""));
}

fs::path Checkouts::slot_of(const Revision& revision) const {
    return folder_ / (recipe_.keep_builds ? name_of(revision) : "current");
}

bool Checkouts::is_built(const Revision& revision) const {
    const auto slot = slot_of(revision);
    return holds(slot / ".built", name_of(revision)) && holds(slot / ".variant", variant_of(revision));
}

bool Checkouts::share_build(const Sides& sides) const {
    auto moved = sides[0];
    moved.commit = sides[1].commit;
    if (recipe_.build_paths.empty() || recipe_.keep_builds || moved != sides[1] || !recipe_.dependencies.empty()) {
        return false;
    }
    return std::ranges::none_of(
        repository_.changes(sides[0].commit, sides[1].commit), [&](const git::FileChange& change) {
            const auto is_pin = [&](const auto& pin) { return pin.second.file == change.path; };
            return std::ranges::any_of(recipe_.pins, is_pin) || config::covers(recipe_.build_paths, change.path);
        });
}

bool Checkouts::has_build_for(const Revision& revision) const {
    return last_built_ && is_built(*last_built_) && share_build({*last_built_, revision});
}

void Checkouts::tidy(const Revision& revision, const fs::path& output, const ingest::Options& reading) {
    if (is_built(revision)) {
        leftovers_.take_back(
            {source_of(revision), fs::last_write_time(slot_of(revision) / ".built"), repository_, revision.commit},
            output, reading);
    }
}

void Checkouts::prepare(const Revision& revision) {
    const auto slot = slot_of(revision);
    // A cluster's job may still be building it.
    const bool is_on_cluster = recipe_.runner == config::Runner::slurm;
    const bool is_alike = holds(slot / ".variant", variant_of(revision));
    if (is_on_cluster && is_alike && holds(slot / ".checked-out", name_of(revision))) {
        return;
    }
    const bool has_build = has_build_for(revision);
    fs::remove(slot / ".built");
    fs::remove(slot / ".checked-out");
    fs::remove_all(slot / caches_folder);
    if (!is_alike) {
        fs::remove(slot / ".variant");
    }
    // One prebuilt commit's files are no start for another's.
    const bool keeps = has_build || (is_alike && !recipe_.clean && !revision.prebuilt);
    change_files(slot, [&] { check_out(revision, keeps ? git::Leftovers::keep : git::Leftovers::remove); });
    if (!is_alike) {
        write_file(slot / packages_file, requirements_for(revision));
        write_file(slot / ".variant", variant_of(revision));
    }
    if (is_on_cluster) {
        write_file(slot / ".checked-out", name_of(revision));
    }
}

void Checkouts::check_out(const Revision& revision, git::Leftovers leftovers) const {
    const auto slot = slot_of(revision);
    const auto& commit = revision.commit;
    for (const auto& [name, other] : recipe_.repositories) {
        git::check_out(git::Repository(other.path), revision.others.at(name), slot / name, {}, leftovers);
    }
    git::check_out(repository_, commit, slot / "src", revision.submodules, leftovers);
    if (!recipe_.carry.empty()) {
        carry_over(git::working_tree(repository_), slot / "src", recipe_.carry);
    }
    for (const auto& [name, path] : recipe_.dependencies) {
        const git::Repository dependency(path);
        git::check_out(dependency, dependency.as_of(repository_.describe(commit).time), slot / name, {}, leftovers);
    }
    for (const auto& [name, pin] : recipe_.pins) {
        const auto pinned = pinned_at(repository_, commit, pin);
        if (!pinned) {
            fs::remove_all(slot / name);
            continue;
        }
        git::check_out(git::Repository(pin.path),
                       revision.others.contains(name) ? revision.others.at(name) : pinned->commit, slot / name, {},
                       leftovers);
        // A build may fetch what the file names by itself.
        if (const auto file = slot / "src" / pin.file; revision.others.contains(name)) {
            const auto content = text::replace_all(read_file(file), pinned->word, revision.others.at(name));
            remove_link_out(slot / "src", pin.file);
            fs::remove(file);
            write_file(file, content);
        }
    }
}

void Checkouts::mark_built(const Revision& revision) {
    write_time_mark(slot_of(revision) / ".built", name_of(revision));
    last_built_ = revision;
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
    Labels variables{{"REGRESS_COMMIT", revision.commit},
                     {"REGRESS_PACKAGES", (slot_of(revision) / packages_file).string()}};
    // By default all commits share these, and then one pays for compiling what the next finds ready.
    variables["TORCHINDUCTOR_CACHE_DIR"] = (slot_of(revision) / caches_folder / "inductor").string();
    variables["TRITON_CACHE_DIR"] = (slot_of(revision) / caches_folder / "triton").string();
    if (revision.value) {
        variables["REGRESS_VALUE"] = *revision.value;
    }
    if (revision.prebuilt) {
        variables["REGRESS_PREBUILT"] = *revision.prebuilt;
    }
    auto commits = revision.others;
    for (const auto& [name, pin] : recipe_.pins) {
        if (const auto pinned = pinned_at(repository_, revision.commit, pin)) {
            commits.emplace(name, pinned->commit);
        }
    }
    for (const auto& [name, commit] : commits) {
        variables["REGRESS_COMMIT_" + variable_suffix(name)] = commit;
        variables["REGRESS_DIR_" + variable_suffix(name)] = (slot_of(revision) / name).string();
    }
    for (const auto& dependency : recipe_.dependencies) {
        variables["REGRESS_DIR_" + variable_suffix(dependency.first)] = (slot_of(revision) / dependency.first).string();
    }
    return variables;
}

} // namespace regress::workspace
