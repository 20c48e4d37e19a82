#include "ingest/packages/origin.h"

#include "support/text.h"

#include <algorithm>

namespace regress::ingest::packages {
namespace {

constexpr std::string_view after_scheme = "://";

std::string_view without_parameters(std::string_view address) {
    return address.substr(0, address.find_first_of("?#"));
}

/// Where the user and password end, in an address without its scheme; `npos` if it has none.
std::size_t end_of_login(std::string_view rest) {
    const auto host = rest.substr(0, rest.find_first_of("/?#"));
    if (text::contains(host, "@")) {
        return host.rfind('@');
    }
    // What follows a colon and is no port is a password with a slash or the like, which should have been escaped.
    const auto colon = host.rfind(':');
    const bool has_password =
        colon != std::string_view::npos && !host.ends_with(']') && !text::whole_number(host.substr(colon + 1));
    return has_password ? rest.find('@') : std::string_view::npos;
}

std::string without_login(std::string_view address) {
    const auto start = address.find(after_scheme) + after_scheme.size();
    const auto scheme = address.substr(0, start);
    const auto rest = address.substr(start);
    const auto end = end_of_login(rest);
    if (end == std::string_view::npos) {
        return std::string(address);
    }
    const auto user = rest.substr(0, std::min(end, rest.find(':')));
    const auto password = rest.substr(user.size(), end - user.size());
    // pip fills in `${TOKEN}` from the environment.
    if (text::matches("${*}", password.empty() ? user : password.substr(1))) {
        return std::string(address);
    }
    // Over HTTP, the user is often a token.
    if (scheme.ends_with("ssh://")) {
        return std::string(scheme).append(user).append(rest.substr(end));
    }
    return std::string(scheme).append(rest.substr(end + 1));
}

/// git also takes `user@host:path` and a bare path, and pip does not.
std::string with_scheme(std::string address) {
    if (text::contains(address, after_scheme)) {
        return address;
    }
    if (address.starts_with('/')) {
        return "file://" + address;
    }
    const auto colon = address.find(':');
    return colon == std::string::npos ? "" : "ssh://" + address.replace(colon, 1, "/");
}

std::string repository_address(const Origin& origin) {
    const auto whole = with_scheme(origin.address);
    if (whole.empty()) {
        return {};
    }
    const auto address = without_login(whole);
    std::string repository(without_parameters(address));
    auto commit = origin.commit;
    // uv, Cargo and npm have the commit as the fragment, and pip after an `@`.
    if (const auto hash = address.find('#'); commit.empty() && hash != std::string::npos) {
        const auto fragment = address.substr(hash + 1);
        commit = text::contains(fragment, "=") ? "" : fragment;
    }
    if (!commit.empty()) {
        const auto path = repository.find('/', repository.find(after_scheme) + after_scheme.size());
        repository = repository.substr(0, repository.find('@', path)) + "@" + commit;
    }
    return origin.system + "+" + repository;
}

/// Under conda, pip gives the folder that a package was built in: `<recipe>_<time of the build>/work`.
std::string build_stamp_in(std::string_view path) {
    constexpr std::size_t digits_of_a_time = 10;
    const auto folders = text::split(path, '/');
    for (std::size_t i = 1; i < folders.size(); ++i) {
        const auto time = folders[i - 1].substr(folders[i - 1].rfind('_') + 1);
        if (folders[i] == "work" && time.size() >= digits_of_a_time && text::whole_number(time)) {
            return std::string(build_stamp).append(time);
        }
    }
    return {};
}

} // namespace

std::string parameter_of(std::string_view address, std::string_view name) {
    for (const char sign : {'#', '?', '&'}) {
        const auto start = sign + std::string(name) + "=";
        if (const auto found = address.find(start); found != std::string_view::npos) {
            const auto rest = address.substr(found + start.size());
            return text::replace_all(rest.substr(0, rest.find_first_of("&#")), "%2F", "/");
        }
    }
    return {};
}

Entry entry_of_file(std::string_view address) {
    address = without_parameters(address);
    auto file = address.substr(address.find_last_of("/\\") + 1);
    // `name-version-tags.whl`, `name-version-build.conda` and `name-version.tar.gz`.
    auto dash = std::string_view::npos;
    if (file.ends_with(".whl")) {
        dash = file.find('-');
        file = file.substr(0, file.find('-', dash + 1));
    } else if (file.ends_with(".conda") || file.ends_with(".tar.bz2")) {
        file = file.substr(0, file.rfind('-'));
        dash = file.rfind('-');
    } else if (file.ends_with(".tar.gz")) {
        file = file.substr(0, file.rfind(".tar.gz"));
        dash = text::matches("?*-?*.?*", file) && text::is_digit(file[file.rfind('-') + 1]) ? file.rfind('-') : dash;
    }
    if (dash == std::string_view::npos) {
        return {};
    }
    const auto version = text::replace_all(text::replace_all(file.substr(dash + 1), "%2B", "+"), "%21", "!");
    return {std::string(file.substr(0, dash)), version};
}

std::string version_from(Origin origin) {
    for (const std::string prefix : {"git+", "hg+", "svn+", "bzr+"}) {
        if (origin.address.starts_with(prefix)) {
            origin.system = prefix.substr(0, prefix.size() - 1);
            origin.address.erase(0, prefix.size());
        }
    }
    const auto& address = origin.address;
    const auto file_version = entry_of_file(address).version;
    if (origin.system.empty() && (address.starts_with("file:") || !text::contains(address, after_scheme))) {
        return file_version.empty() ? build_stamp_in(address) : file_version;
    }
    std::vector<std::string> parameters;
    const auto keep = [&](const std::string& name, const std::string& given) {
        if (const auto value = given.empty() ? parameter_of(address, name) : given; !value.empty()) {
            parameters.push_back(name + "=" + value);
        }
    };
    // Only its digest tells that a file such as `main.zip` has changed.
    if (origin.system.empty() && file_version.empty()) {
        keep("sha256", origin.sha256);
    }
    keep("subdirectory", origin.subdirectory);
    const auto place =
        origin.system.empty() ? std::string(without_parameters(without_login(address))) : repository_address(origin);
    if (place.empty()) {
        return {};
    }
    return "@ " + text::replace_all(place + (parameters.empty() ? "" : "#") + text::join(parameters, "&"), " ", "%20");
}

} // namespace regress::ingest::packages
