import random

from conftest import MEASURE, Repo, ask, run, write, write_nights


def test_output_does_not_depend_on_the_number_of_threads():
    rng = random.Random(1)
    rows = [[night] + [rng.gauss(1 + 0.2 * (b % 50 == 0 and night > 12), 0.01) for b in range(1100)] for night in range(18)]
    write("t.csv", "\n".join(",".join(map(str, row)) for row in [["time"] + [f"b{b}" for b in range(1100)], *rows]))
    write_nights(10, ["work"], 5)
    for command in (["detect", "t.csv"], ["nightly", "--benchmark-dir", "t.csv"], ["detect", "results"]):
        one, many = (run(*command, "--format", "json", "--threads", threads).stdout for threads in (1, 4))
        assert one == many and '"step"' in one


def test_shards_cover_every_machine_once():
    write("t.csv", "time,machine,value\n" + "".join(f"{t},m{m},1.5\n" for t in range(3) for m in range(9)))
    parts = [[s["dimensions"]["machine"] for s in ask("detect", "t.csv", "--shard", f"{i}/2")["series"]] for i in (1, 2)]
    assert all(parts) and sorted(parts[0] + parts[1]) == [f"m{m}" for m in range(9)]


def test_builds_overlap_but_runs_never_do(tmp_path):
    commits = Repo().line(24, 17)
    alone = f"mkdir {tmp_path}/busy || touch {tmp_path}/clash; {MEASURE}; rmdir {tmp_path}/busy"
    result = ask("bisect", commits[0], commits[-1], "--repo", "repo", "--keep-builds", "--jobs", 4, "--build", "sleep 0.1", "--run", alone)
    assert result["culprits"][0]["commit"] == commits[17] and not (tmp_path / "clash").exists()
