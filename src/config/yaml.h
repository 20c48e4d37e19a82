#pragma once

#include "support/files.h"

#include <memory>
#include <vector>

namespace regress::config {

/// A YAML value that knows its place, so that every complaint can name it.
class Yaml {
public:
    /// Aliases are expanded, up to a limit on the nodes that result.
    [[nodiscard]] static Yaml parse(std::string text, const fs::path& file);
    [[nodiscard]] static Yaml load(const fs::path& file) { return parse(read_file(file, limits::yaml_bytes), file); }

    /// Present and not null.
    explicit operator bool() const { return kind_ != Kind::absent; }
    [[nodiscard]] bool is_map() const { return kind_ == Kind::map; }
    [[nodiscard]] bool is_list() const { return kind_ == Kind::list; }
    [[nodiscard]] const std::string& key() const { return key_; }
    [[nodiscard]] const Yaml& operator[](std::string_view key) const;

    /// These throw for a value of another kind. An absent value has no members and no items.
    [[nodiscard]] const std::vector<Yaml>& members() const;
    [[nodiscard]] const std::vector<Yaml>& items() const;
    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] std::vector<std::string> texts() const; ///< a list, or one text
    [[nodiscard]] double number() const;
    [[nodiscard]] double positive() const;
    [[nodiscard]] double percent() const; ///< `3` or `3%`, as 0.03
    [[nodiscard]] bool truth() const;
    [[nodiscard]] std::size_t choice(const std::vector<std::string>& choices) const;

    /// A number with a unit, in seconds or bytes; a bare number is taken as it is.
    [[nodiscard]] double quantity() const;

    /// Relative to the file's folder.
    [[nodiscard]] fs::path path() const;
    [[nodiscard]] fs::path folder() const { return fs::absolute(*file_).parent_path(); }

    /// Throws for any other key, and suggests the nearest.
    void allow(const std::vector<std::string>& keys) const;

    [[nodiscard]] Error error(const std::string& cause, std::string hint = {}) const;

private:
    friend class YamlConverter;
    enum class Kind { absent, scalar, list, map };
    Kind kind_ = Kind::absent;
    int line_ = 0;
    std::shared_ptr<const fs::path> file_;
    std::string key_;
    std::string scalar_;
    std::vector<Yaml> children_;
};

} // namespace regress::config
