#pragma once

#include "support/error.h"

#include <git2.h>

#include <array>
#include <memory>

/// For this folder's own use: libgit2's objects, freed when they go out of scope.
namespace regress::git {

template <typename Object>
using Handle = std::unique_ptr<Object, void (*)(Object*)>;

inline void ensure_started() {
    [[maybe_unused]] static const int started = [] {
        git_libgit2_init();
        // None changes how objects are read. Sparse clones have the first, and early partial clones the second. With
        // the last, `refs.h` asks git for the refs.
        std::array extensions{"worktreeconfig", "partialclone", "relativeworktrees", "refstorage"};
        return git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    }();
}

/// Calls a libgit2 function whose first argument receives a new object. Null on failure.
template <typename Object, typename Make, typename... Arguments>
[[nodiscard]] Handle<Object> acquire(void (*release)(Object*), Make make, Arguments... arguments) {
    ensure_started();
    Object* object = nullptr;
    return {make(&object, arguments...) == 0 ? object : nullptr, release};
}

[[nodiscard]] inline std::string last_cause() {
    const auto* error = git_error_last();
    return error == nullptr ? "no cause given" : error->message;
}

[[nodiscard]] inline git_oid oid_of(const std::string& id) {
    git_oid oid{};
    git_oid_fromstr(&oid, id.c_str());
    return oid;
}

[[nodiscard]] inline std::string id_of(const git_oid* oid) {
    return git_oid_tostr_s(oid);
}

} // namespace regress::git
