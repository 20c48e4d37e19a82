#pragma once

#include "support/error.h"
#include "support/limits.h"

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace regress {

namespace fs = std::filesystem;

/// An open file that closes itself.
class FileDescriptor {
public:
    explicit FileDescriptor(int number = -1) : number_(number) {}
    FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    FileDescriptor& operator=(FileDescriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    FileDescriptor(const FileDescriptor&) = delete;
    FileDescriptor& operator=(const FileDescriptor&) = delete;
    ~FileDescriptor();

    [[nodiscard]] int get() const { return number_; }

private:
    int number_;
};

/// A new folder of the system's, which is removed with all that it holds.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    [[nodiscard]] const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

/// Spare capacity that `read_file` leaves, so that a vectorised parser can read past the end without a copy.
constexpr std::size_t read_padding = 64;

[[nodiscard]] Error cannot_write(const fs::path& path, const std::string& cause);

/// A whole file; `-` is standard input. A file over `limit` is refused before it is read.
[[nodiscard]] std::string read_file(const fs::path& path, std::size_t limit = limits::file_bytes);

/// The last few lines of a log, or nothing if there is no log.
[[nodiscard]] std::string read_tail(const fs::path& path, std::size_t lines);

/// Replaces a file in one step, making its folder if need be: a reader sees the old content or the new.
void write_file(const fs::path& path, std::string_view content);

/// The same for content that `produce` hands on piece by piece.
using Sink = std::function<void(std::string_view)>;
void stream_file(const fs::path& path, const std::function<void(const Sink&)>& produce);

/// Adds to the end of a file and syncs it. On failure the file is as it was.
void append_file(const fs::path& path, std::string_view content);

/// Writes everything, or throws an error that names `path`.
void write_all(int descriptor, std::string_view content, const fs::path& path);

/// Opens a file for writing, making it and its folder if need be.
[[nodiscard]] FileDescriptor open_for_writing(const fs::path& path, int flags);

/// Takes an exclusive lock that ends with the process. The descriptor is -1 if another process holds it.
[[nodiscard]] FileDescriptor try_lock(const fs::path& path);

/// The value of an environment variable, or nothing.
[[nodiscard]] std::string environment_variable(const char* name);

} // namespace regress
