#include "support/files.h"

#include "support/interrupt.h"
#include "support/text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace regress {
namespace {

std::string last_failure() {
    return std::generic_category().message(errno);
}

void sync_folder_of(const fs::path& path) {
    const FileDescriptor folder(::open(fs::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    ::fsync(folder.get()); // Some file systems cannot sync a folder; the file itself is already safe.
}

FileDescriptor create(const fs::path& path, int flags, const fs::path& shown) {
    std::error_code failure;
    fs::create_directories(fs::absolute(path).parent_path(), failure);
    FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666));
    if (file.get() < 0) {
        throw cannot_write(shown, failure ? failure.message() : last_failure());
    }
    return file;
}

} // namespace

TemporaryFolder::TemporaryFolder() {
    auto name = (fs::temp_directory_path() / "regress-XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr) {
        throw cannot_write(name, std::generic_category().message(errno));
    }
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

Error cannot_write(const fs::path& path, const std::string& cause) {
    return outside_error(fmt::format("{}: cannot be written: {}", path.string(), cause));
}

FileDescriptor::~FileDescriptor() {
    if (number_ >= 0) {
        ::close(number_);
    }
}

std::string read_file(const fs::path& path, std::size_t limit) {
    const FileDescriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const auto name = path == "-" ? "standard input" : path.string();
    const auto unreadable = [&] { return input_error(fmt::format("{}: cannot be read: {}", name, last_failure())); };
    struct stat status {};
    if (file.get() < 0 || ::fstat(file.get(), &status) != 0) {
        throw unreadable();
    }
    std::string content;
    std::size_t filled = 0;
    for (auto expected = static_cast<std::size_t>(status.st_size); expected <= limit; expected = filled) {
        if (content.size() <= filled + read_padding) {
            content.resize(std::min(limit, std::max({expected, 2 * filled, std::size_t{4096}})) + 1 + read_padding);
        }
        const auto got = ::read(file.get(), content.data() + filled, content.size() - filled - read_padding);
        if (got == 0) {
            content.resize(filled);
            return content;
        }
        if (got < 0 && errno != EINTR) {
            throw unreadable();
        }
        filled += got < 0 ? 0 : static_cast<std::size_t>(got);
    }
    throw input_error(fmt::format("{}: is larger than the limit of {} MiB", name, limit / limits::mebibyte),
                      "Split it into several files.");
}

std::string read_tail(const fs::path& path, std::size_t lines) {
    constexpr std::streamoff most_bytes = 4096;
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    file.seekg(std::max<std::streamoff>(0, file.tellg() - most_bytes));
    std::vector<std::string> kept;
    for (std::string line; std::getline(file, line);) {
        kept.push_back(text::printable(line));
        if (kept.size() > lines) {
            kept.erase(kept.begin());
        }
    }
    return text::join(kept, "\n");
}

void write_all(int descriptor, std::string_view content, const fs::path& path) {
    while (!content.empty()) {
        const auto written = ::write(descriptor, content.data(), content.size());
        if (written < 0 && errno == EPIPE && descriptor == STDOUT_FILENO) {
            return; // The reader, such as `head`, has all that it wants. The job goes on, and a gate still fails.
        }
        if (written < 0 && errno != EINTR) {
            throw cannot_write(path, last_failure());
        }
        content.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
}

FileDescriptor open_for_writing(const fs::path& path, int flags) {
    return create(path, flags, path);
}

void write_file(const fs::path& path, std::string_view content) {
    stream_file(path, [&](const Sink& sink) { sink(content); });
}

void stream_file(const fs::path& path, const std::function<void(const Sink&)>& produce) {
    const auto fill = [&](const FileDescriptor& file) {
        produce([&](std::string_view piece) { write_all(file.get(), piece, path); });
    };
    std::error_code ignored;
    if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
        fill(open_for_writing(path, 0)); // A device or pipe must not be replaced.
        return;
    }
    const InterruptGuard finish_first;
    const auto target = fs::is_symlink(path, ignored) ? fs::weakly_canonical(path) : path;
    const auto draft = target.parent_path() / fmt::format(".{}.{}.tmp", target.filename().string(), ::getpid());
    try {
        const auto file = create(draft, O_TRUNC, path);
        fill(file);
        if (::fsync(file.get()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0) {
            throw cannot_write(path, last_failure());
        }
    } catch (...) {
        ::unlink(draft.c_str());
        throw;
    }
    sync_folder_of(target);
}

void append_file(const fs::path& path, std::string_view content) {
    const InterruptGuard finish_first;
    const auto file = open_for_writing(path, O_APPEND);
    const auto size = ::lseek(file.get(), 0, SEEK_END);
    try {
        write_all(file.get(), content, path);
        if (::fdatasync(file.get()) != 0 && errno != EINVAL) {
            throw cannot_write(path, last_failure());
        }
    } catch (...) {
        [[maybe_unused]] const int best_effort = ::ftruncate(file.get(), size);
        throw;
    }
    if (size == 0) {
        sync_folder_of(path);
    }
}

FileDescriptor try_lock(const fs::path& path) {
    auto file = open_for_writing(path, 0);
    return ::flock(file.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(file) : FileDescriptor();
}

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

} // namespace regress
