#pragma once

#include "git/repository.h"

#include <map>

namespace regress::git {

/// Contents by name.
using Files = std::map<std::string, std::string>;

/// A remote's ref that holds data and no code: folders of files, all at one depth. The local repository gains objects
/// and one ref under `refs/regress/fetched`; its branches, index and files are not touched.
class FileRef {
public:
    FileRef(Repository repository, std::string remote, std::string ref);

    /// Brings the ref's commits, and gives its tip; empty if the remote has no such ref.
    const std::string& fetch();

    /// The tip's folders whose paths have `depth` parts, each with its object's id.
    [[nodiscard]] Labels folders(int depth) const;

    /// The folders that the tip's ancestors deleted, by path, each as it last was.
    struct Deleted {
        std::string object;
        double time = 0;
    };
    [[nodiscard]] std::map<std::string, Deleted> deleted_folders(int depth) const;

    /// A file of a folder's object, or with no object of the tip's root. Empty if there is none.
    [[nodiscard]] std::string read(const std::string& object, const std::string& name) const;

    /// Stores a folder, and gives its object.
    [[nodiscard]] std::string store(const Files& files);

    /// A child of the tip, with these files at its root, and these folders replaced or, by an empty object, removed.
    [[nodiscard]] std::string commit(const Files& root_files, const Labels& folders, const std::string& message);

    /// False if another push came first. Throws within seconds if trying again would not help.
    [[nodiscard]] bool push(const std::string& commit);

    /// For messages. An address may hold a token, so it is not shown.
    [[nodiscard]] std::string name() const;

private:
    [[nodiscard]] std::string remote_tip() const;
    [[nodiscard]] Error failure(const std::string& action, const std::string& cause) const;

    Repository repository_;
    std::string remote_;
    std::string ref_;
    std::string tip_;
};

} // namespace regress::git
