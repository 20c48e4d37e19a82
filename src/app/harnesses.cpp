#include "app/harnesses.h"

#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace regress::app {
namespace {

using Files = std::vector<fs::path>;

/// The project's own files, shallowest first, without what it vendors or builds.
Files own_files(const fs::path& root) {
    constexpr int deepest = 4;
    Files files;
    for (auto at = fs::recursive_directory_iterator(root, fs::directory_options::skip_permission_denied);
         at != fs::end(at); ++at) {
        const auto name = at->path().filename().string();
        std::error_code unreadable;
        if (at->is_regular_file(unreadable) && at->file_size() < limits::mebibyte) {
            files.push_back(at->path().lexically_relative(root));
        } else if (at.depth() == deepest || name.starts_with('.') || fs::exists(at->path() / ".git", unreadable) ||
                   text::is_one_of(name, {"build", "target", "vendor", "third_party", "extern", "external",
                                          "node_modules", "venv"})) {
            at.disable_recursion_pending();
        }
    }
    std::ranges::sort(files, {},
                      [](const fs::path& file) { return std::pair(std::distance(file.begin(), file.end()), file); });
    return files;
}

/// What the first group of `pattern` caught, in a piece of text that starts with `start`.
std::optional<std::string> caught(const std::string& content, std::string_view start, const std::regex& pattern) {
    constexpr std::size_t longest = 400; // std::regex recurses for each character
    for (auto at = content.find(start); at != std::string::npos; at = content.find(start, at + 1)) {
        const auto piece = content.substr(at, longest);
        if (std::smatch match; std::regex_search(piece, match, pattern, std::regex_constants::match_continuous)) {
            return match[1];
        }
    }
    return std::nullopt;
}

std::string python_build(const fs::path& root, std::string_view harness) {
    const bool is_package = fs::exists(root / "pyproject.toml") || fs::exists(root / "setup.py");
    return fmt::format("python3 -m venv .venv && .venv/bin/pip install -q {}{}", harness, is_package ? " -e ." : "");
}

// asv wants the branches of its config, which a checkout lacks, and names an environment after its path, which differs
// from one checkout to the next.
constexpr const char* asv_run = R"sh(bin=$PWD/.venv/bin && cd {} &&
"$bin/python" -c 'import os, asv.util as u; u.write_json("regress-asv.json", dict(u.load_json("{}", js_comments=True), branches=["HEAD"], results_dir=os.environ["REGRESS_OUTPUT"]))' &&
"$bin/asv" machine --yes --machine regress &&
"$bin/asv" run --config regress-asv.json --python=same --machine regress --set-commit-hash "$REGRESS_COMMIT" --record-samples
sed -i 's/"env_name": "[^"]*"/"env_name": "checkout"/' "$REGRESS_OUTPUT"/regress/*.json)sh";

std::optional<Harness> harness_in(const fs::path& root, const fs::path& file) {
    static const std::regex linked(R"(target_link_libraries\s*\(\s*([\w.+-]+)\s[^)]*benchmark::benchmark)");
    static const std::regex fixture(R"(def (test\w*)\([^)]*\bbenchmark\s*[,):])");
    const auto name = file.filename().string();
    const auto folder = [&](const char* below) { return text::shell_word((file.parent_path() / below).string()); };
    if (file.extension() == ".rs" && file.parent_path().filename() == "benches" && fs::exists(root / "Cargo.toml")) {
        return Harness{"cargo bench", file, "cargo bench --workspace --no-run",
                       R"(cargo bench --workspace > "$REGRESS_OUTPUT")"};
    }
    if (name == "pom.xml" && text::contains(read_file(root / file), "jmh-core")) {
        return Harness{"JMH", file, "mvn -q -DskipTests package",
                       fmt::format(R"(java -jar {} -rf json -rff "$REGRESS_OUTPUT")", folder("target/benchmarks.jar"))};
    }
    if (const auto target =
            name == "CMakeLists.txt" ? caught(read_file(root / file), "target_link_libraries", linked) : std::nullopt) {
        return Harness{
            "Google Benchmark",
            file,
            "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --target " + *target,
            fmt::format(R"sh("$(find build -type f -name {})" --benchmark_out="$REGRESS_OUTPUT")sh", *target),
            {"libbenchmark-dev"}};
    }
    if (name == "asv.conf.json" || name == "asv.conf.jsonc") {
        return Harness{"asv", file, python_build(root, "asv"), fmt::format(asv_run, folder("."), name)};
    }
    if (file.extension() == ".py" && caught(read_file(root / file), "def test", fixture)) {
        return Harness{
            "pytest-benchmark", file, python_build(root, "pytest-benchmark"),
            fmt::format(R"(.venv/bin/python -m pytest {} --benchmark-only --benchmark-json "$REGRESS_OUTPUT")",
                        name.starts_with("test_") ? folder(".") : text::shell_word(file.string()))};
    }
    return std::nullopt;
}

} // namespace

std::optional<Harness> find_harness(const fs::path& root) {
    for (const auto& file : own_files(root)) {
        if (auto harness = harness_in(root, file)) {
            return harness;
        }
    }
    // Go brings its harness along, and the trial shows whether anything uses it.
    if (fs::exists(root / "go.mod")) {
        return Harness{"go test", "go.mod", "go build ./...",
                       R"(go test -run "^$" -bench . ./... > "$REGRESS_OUTPUT")"};
    }
    return std::nullopt;
}

} // namespace regress::app
