"""Lists of packages: what each writer's file gives, what changed between two, and that the lines of a change install."""

import json
import platform
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from conftest import MEASURE, Repo, ask, night, run, write
from test_bisect import configure
from test_causes import installed

COMMIT = "12ab" * 10
MONO = "https://example.invalid/mono.git"
OLD, NEW, WINDOWS = "python_full_version < '3.8'", "python_full_version >= '3.8'", "sys_platform == 'win32'"
HERE = "linux-aarch64" if platform.machine() == "aarch64" else "linux-64"
KERNELS = f"kernels @ git+{MONO}@{COMMIT}#subdirectory=python\n"


def tables(header, *entries):
    return "".join(f"\n[[{header}]]\n" + entry.replace(" / ", "\n") + "\n" for entry in entries)


def from_index(name, version, *more):
    return " / ".join([f'name = "{name}"', f'version = "{version}"', 'source = { registry = "https://example.invalid" }', *more])


def uv_lock(*entries):
    return "version = 1\n" + tables("package", *entries)


LOCKS = {
    "uv": uv_lock(
        f'name = "own" / version = "0.4" / source = {{ editable = "." }} / dependencies = [{{ name = "a", marker = "{WINDOWS}" }}]',
        from_index("a", "1.0"), from_index("numpy", "2.3", f'resolution-markers = ["{NEW}"]'),
        from_index("numpy", "2.2", f'resolution-markers = ["{OLD}"]'),
        f'name = "kernels" / version = "0.1" / source = {{ git = "{MONO}?subdirectory=python&rev=v1#{COMMIT}" }}'),
    "poetry": tables(
        "package",
        'name = "own" / version = "0.4" / [package.source] / type = "directory" / url = "../own"',
        f'name = "a" / version = "1.0" / groups = ["main"] / markers = {{main = "{WINDOWS} and extra == \\"x\\""}}',
        f'name = "numpy" / version = "2.2" / markers = "{OLD}"',
        f'name = "numpy" / version = "2.3" / markers = "{NEW}" / [package.source] / type = "legacy" / url = "https://example.invalid"',
        f'name = "kernels" / version = "0.1" / [package.source] / type = "git" / url = "{MONO}" / reference = "v1" / '
        f'resolved_reference = "{COMMIT}" / subdirectory = "python"'),
    "pdm": '[metadata]\nlock_version = "4.5.0"\n' + tables(
        "package",
        'name = "own" / version = "0.4" / path = "../own"', f'name = "a" / version = "1.0" / marker = "{WINDOWS}"',
        f'name = "a" / version = "1.0" / extras = ["x"] / marker = "{WINDOWS}"',
        f'name = "numpy" / version = "2.3" / marker = "{NEW}"', f'name = "numpy" / version = "2.2" / marker = "{OLD}"',
        f'name = "kernels" / version = "0.1" / subdirectory = "python" / git = "{MONO}" / ref = "v1" / revision = "{COMMIT}"'),
    "pylock": 'lock-version = "1.0"\n' + tables(
        "packages",
        'name = "own" / directory = { path = "." }', f'name = "a" / version = "1.0" / marker = "{WINDOWS}"',
        f'name = "numpy" / version = "2.2" / marker = "{OLD} and \'default\' in dependency_groups"',
        f'name = "numpy" / version = "2.3" / marker = "{NEW}" / [[packages.wheels]] / name = "numpy-2.3-py3-none-any.whl"',
        f'name = "kernels" / vcs = {{ type = "git", url = "{MONO}", commit-id = "{COMMIT}", subdirectory = "python" }}'),
    "requirements": f"-e .\n--index-url https://example.invalid/a-1-0.whl\na==1.0 ; {WINDOWS} \\\n  --hash=sha256:00\n{KERNELS}"
                    f"numpy==2.2;{OLD}\nnumpy[x] == 2.3 ; {NEW}  # via own\n",
}


@pytest.mark.parametrize("writer", LOCKS)
def test_pythons_lock_files_read_alike(writer):
    assert installed(LOCKS[writer]) == f"a==1.0 ; {WINDOWS}\n{KERNELS}numpy==2.2 ; {OLD}\nnumpy==2.3 ; {NEW}\n"


def test_uv_marks_a_package_by_the_ways_that_lead_to_it():
    def needs(**markers):
        return "dependencies = [" + ", ".join(f'{{ name = "{name}", marker = "{marker}" }}' for name, marker in markers.items()) + "]"
    lock = uv_lock('name = "own" / source = { virtual = "." } / ' + needs(a=WINDOWS, d=""),
                   from_index("a", "1", needs(b=OLD, c="", d="")), from_index("b", "1", needs(a="")), from_index("c", "1"),
                   from_index("d", "1", needs(c=NEW)))
    assert installed(lock) == f"a==1 ; {WINDOWS}\nb==1 ; {OLD} and {WINDOWS}\nc==1 ; {WINDOWS} or {NEW}\nd==1\n"


def test_pipenv_npm_and_cargo_give_commits_and_leave_out_the_project():
    pipenv = {"_meta": {"hash": {"version": "1"}}, "gpu": {"a": {"version": "==1.0", "markers": WINDOWS}},
              "default": {"own": {"path": "."}, "kernels": {"git": MONO, "ref": COMMIT, "subdirectory": "python"}}}
    assert installed(pipenv) == f"a==1.0 ; {WINDOWS}\n{KERNELS}"
    expected = f"a==1.0\na==2.0\nb @ git+{MONO}@{COMMIT}\n"
    npm = {"": {"version": "0.4"}, "tools/own": {"version": "0.4"}, "node_modules/b/node_modules/a": {"version": "2.0"},
           "node_modules/a": {"version": "1.0"}, "node_modules/b": {"version": "0.1", "resolved": f"git+{MONO}#{COMMIT}"}}
    assert installed({"packages": npm}) == expected
    crates = [f'name = "a" / version = "{version}" / source = "registry+https://example.invalid"' for version in ("1.0", "2.0")]
    assert installed("version = 4\n" + tables("package", 'name = "own" / version = "0.4"', *crates,
                                              f'name = "b" / version = "0.1" / source = "git+{MONO}?branch=x#{COMMIT}"')) == expected


def test_condas_lock_files_give_this_platform():
    expected = f"{KERNELS}numpy==2.3\n"
    packages = [{"name": "numpy", "version": "2.2", "platform": "osx-arm64"},
                {"name": "numpy", "version": "2.3", "platform": HERE, "dependencies": {"version": "1.0"}},
                {"name": "kernels", "version": "0.1", "platform": HERE, "source": {"type": "url", "url": KERNELS.split()[2]}}]
    assert installed(yaml.safe_dump({"version": 1, "package": packages})) == expected
    assert installed(yaml.safe_dump({"version": 1, "package": packages[:1]})) == "numpy==2.2\n"
    there, here = ({"conda": f"https://example.invalid/numpy-{version}-py_0.conda"} for version in ("2.2", "2.3"))
    kernels, own = {"pypi": f"git+{MONO}?subdirectory=python&rev=v1#{COMMIT}"}, {"pypi": "./"}
    pixi = {"version": 7, "platforms": [{"name": "gpu", "subdir": HERE}, {"name": "osx-arm64"}],
            "environments": {"default": {"packages": {"osx-arm64": [there], "gpu": [here, kernels, own]}}},
            "packages": [there, here, kernels | {"name": "kernels", "version": "0.1"}, own | {"name": "own", "version": "0.4"}]}
    assert installed(yaml.safe_dump(pixi)) == expected
    built = {"conda_source": "x[00] @ recipes/x", "version": "0.1", "source": {"git": MONO, "tag": "v1", "rev": COMMIT}}
    assert installed(yaml.safe_dump({"packages": [built]})) == f"x @ git+{MONO}@{COMMIT}\n"
    assert installed(f"dependencies: [conda-forge::numpy=2.3=py_0, 'loose>=2', {{pip: ['{KERNELS.strip()}']}}]\n") == expected


@pytest.mark.parametrize("line, address", [
    (f"-e git+{MONO}@12ab#egg=x&subdirectory=python", f"git+{MONO}@12ab#subdirectory=python"),
    ("-e git+git@example.invalid:org/x.git@12ab#egg=x", "git+ssh://git@example.invalid/org/x.git@12ab"),
    ("x@git+https://secret@example.invalid:8443/x@12ab", "git+https://example.invalid:8443/x@12ab"),
    ("x @ git+https://me:se/cret@example.invalid/x@12ab", "git+https://example.invalid/x@12ab"),
    ("x @ git+ssh://me:secret@example.invalid/x@12ab", "git+ssh://me@example.invalid/x@12ab"),
    ("x @ git+https://${TOKEN}@example.invalid/x@12ab", "git+https://${TOKEN}@example.invalid/x@12ab"),
    ("x @ https://example.invalid/x-1-py3-none-any.whl?sig=secret#sha256=00", "https://example.invalid/x-1-py3-none-any.whl"),
    ("x @ https://example.invalid/main.zip?sig=secret#sha256=00&key=secret", "https://example.invalid/main.zip#sha256=00"),
])
def test_an_address_keeps_what_installs_it_and_no_secret(line, address):
    assert installed(line) == f"x @ {address}\n"


@pytest.mark.parametrize("content, cause", [
    ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1234\n", "Git LFS"),
    ('[[package]]\nname = "a"\n<<<<<<< HEAD\n', "line 3: is not valid TOML"),
    ("package:\n- name: a\n version: [\n", "line 3: is not valid YAML"),
    ("packages: " + "[" * 5000, "nested"),
    ("[[package" + ".a" * 100_000 + "]]", "limit"),
    ('[project]\nversion = "1.0"\ndependencies = [\n  "numpy==2.3",\n]\n', "lists no package"),
], ids=range(6))
def test_a_damaged_list_is_refused_with_its_cause(content, cause):
    message = run("show", write("r.csv", "benchmark,value\na,1\n"), "--packages", write("bad.lock", content), code=2).stderr
    assert "bad.lock: " in message and cause in message


def signal_across(before, after):
    """The packages of a signal whose nights have one commit, and these two lists. Its config is `b.yaml`."""
    [commit] = Repo().line(1, 99)
    for number in range(16):
        folder = night(number, lambda b, n: 1.3 if b == 1 and n >= 13 else 1, commit=commit)
        flags = ["--db", "h.db", "--packages", write("list", after if number >= 13 else before)]
        if number < 15:
            run("history", "add", folder, *flags)
    [signal] = ask("nightly", "--benchmark-dir", folder, *flags, "--out", "b.yaml")["signals"]
    return {one["name"]: [one["before"], one["after"]] for one in signal["packages"]}


BACKEND = '''import shutil
def build_wheel(folder, config_settings=None, metadata_directory=None):
    shutil.copy("kernels-0.1-py3-none-any.whl", folder)
    return "kernels-0.1-py3-none-any.whl"
'''


def wheel(folder, name, version):
    Path(folder).mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(f"{folder}/{name}-{version}-py3-none-any.whl", "w") as archive:
        for file, content in {"METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n", "RECORD": "",
                              "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"}.items():
            archive.writestr(f"{name}-{version}.dist-info/{file}", content)


@pytest.mark.unsanitized
def test_pip_installs_what_changed_in_a_lock_file_and_the_culprit_is_found():
    mono = Repo("mono")
    wheel("mono/python", "kernels", "0.1")
    write("mono/python/backend.py", BACKEND)
    write("mono/python/pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n')
    commits = [mono.commit(id=number) for number in range(2)]
    source = Path("mono").absolute().as_uri()
    locks = []
    for side, commit in enumerate(commits):
        wheel("wheels", "numpy", f"2.3.{side}"), wheel("wheels", "torch", f"2.{side}+gpu")
        locks.append(uv_lock(
            f'name = "own" / version = "0.{side}" / source = {{ editable = "." }} / '
            f'dependencies = [{{ name = "a", marker = "{WINDOWS}" }}]',
            from_index("a", side), from_index("torch", f"2.{side}+cpu"), from_index("torch", f"2.{side}+gpu"),
            from_index("numpy", f"2.2.{side}", f'resolution-markers = ["{OLD}"]'),
            from_index("numpy", f"2.3.{side}", f'resolution-markers = ["{NEW}"]'),
            f'name = "kernels" / version = "0.1" / source = {{ git = "{source}?subdirectory=python#{commit}" }}'))
    changed = signal_across(*locks)
    assert list(changed) == ["a", "kernels", "numpy", "torch"]
    assert changed["kernels"] == [f"@ git+{source}@{commit}#subdirectory=python" for commit in commits]
    build = (f'{sys.executable} -m pip --isolated install --no-cache-dir --disable-pip-version-check --no-index --no-deps '
             f'--no-build-isolation --find-links {Path("wheels").absolute()} --target site -r "$REGRESS_PACKAGES"')
    measure = ("ls -d site/kernels-0.1* site/torch*gpu* && "
               "if test -d site/numpy-2.3.1.dist-info; then echo 130; else echo 100; fi >level && "
               + MEASURE.replace("work", "b1"))
    [culprit] = ask("bisect", "b.yaml", "--repo", "repo", "--build", build, "--run", measure, "--keep-builds")["culprits"]
    assert culprit["package"] == "numpy"


def test_only_the_versions_that_differ_are_a_change():
    before = f"a==1 ; {OLD}\na==2 ; {NEW}\nb==1\nc==1\nd==1 ; {OLD}\nd==2 ; {NEW}\n"
    after = f"a==1 ; {OLD}\na==3 ; {NEW}\nb==1 ; {NEW}\nc==1 ; {OLD}\nc==2 ; {NEW}\nd==2 ; {NEW}\nd==1 ; {OLD}\n"
    assert signal_across(before, after) == {"a": [f"2 ; {NEW}", f"3 ; {NEW}"], "c": ["1", f"1 ; {OLD} | 2 ; {NEW}"]}


@pytest.mark.parametrize("after", ["a==1,2\nnumpy==2.2.6,2.3.5\n", f"a==1 ; {OLD}\na==2 ; {NEW}\nnumpy==2.2.6 ; {OLD}\nnumpy==2.3.5\n"])
def test_an_earlier_releases_list_goes_on(after):
    for name, packages in {"base": "a==1,2\nnumpy==2.2.6,2.3.4\n", "new": after}.items():
        run("history", "add", write("r.csv", "benchmark,value\na,1\n"), "--db", f"{name}.db", "--packages", write("list", "stand-in==1"))
        run("history", "export", "--db", f"{name}.db", "--format", "json", "--out", f"{name}.json")
        write(f"{name}.json", Path(f"{name}.json").read_text().replace(json.dumps("stand-in==1\n"), json.dumps(packages)))
    assert "1 package changed too: numpy 2.3.4 → 2.3.5." in run("compare", "base.json", "new.json").stdout


def test_an_earlier_releases_config_gives_one_version_a_line():
    commits = Repo().line(1, 99)
    measure = 'grep -xE "numpy==2.(9|10)" "$REGRESS_PACKAGES" >line && tr -dc 0-9 <line >level && ' + MEASURE
    [culprit] = ask(*configure(commits * 2, packages={"numpy": ["2.2,2.9", "2.10,2.2"]}, run=measure))["culprits"]
    assert culprit["package"] == "numpy"


def test_a_package_that_conda_built_is_seen_to_change_though_pip_gives_no_version():
    before, after = (f"own @ file:///work\ntransformers @ file:///croot/transformers_{time}/work\n" for time in (1760000000, 1770000000))
    assert signal_across(before, after) == {"transformers": ["build-1760000000", "build-1770000000"]}
    assert "pip list --format=freeze" in run("show", write("r.csv", "benchmark,value\na,1\n"), "--packages", "list").stderr
    assert "no version is known to install for transformers" in run("bisect", "b.yaml", "--repo", "repo", "--run", "true", code=2).stderr
