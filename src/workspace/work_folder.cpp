#include "workspace/work_folder.h"

#include "support/text.h"
#include "workspace/journal.h"
#include "workspace/ownership.h"

namespace regress::workspace {

WorkFolder::WorkFolder(const WorkOptions& options) : path_(options.folder), lock_(claim_folder(path_)) {
    if (options.restart || is_spent(path_)) {
        clear_folder(path_);
    }
}

fs::path WorkFolder::log(const Revision& revision, const std::string& name) const {
    return path_ / "logs" / name_of(revision) / (name + ".log");
}

std::string WorkFolder::why_builds_are_shared() const {
    return fs::exists(path_ / shared_builds_file) ? read_file(path_ / shared_builds_file) : "";
}

void WorkFolder::discard_measurements() const {
    fs::rename(journal(), path_ / "discarded-journal.jsonl");
    fs::remove_all(checkouts());
}

void WorkFolder::give_up_kept_builds(const std::string& cause) const {
    write_file(path_ / shared_builds_file, cause);
}

std::string name_of(const Revision& revision) {
    const auto slots = slots_of(revision);
    std::string all;
    for (const auto& [name, label] : slots) {
        all.append(name).append("=").append(label);
    }
    return revision.commit.substr(0, 12) + (slots.size() > 1 ? "-" + text::digest(all).substr(0, 8) : "");
}

} // namespace regress::workspace
