import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { folder, hostile, regress, shell, visit } from "./visit.js";

for (let night = 0; night < 30; night++) {
  const names = ["test_eval[net-cpu-eager]", "test_eval[net-cuda-eager]", hostile, "=1+1"];
  const benchmarks = names.map((name, b) => {
    const level = (b % 2 === 0 && night >= 20 ? 1.3 : 1) * (1 + 0.004 * Math.sin(night * night * (b + 2)));
    return { name, stats: { mean: level, data: Array.from({ length: 12 }, (_, i) => level * (i === 0 ? 2 : 1 + (i % 3) / 1e3)) } };
  });
  mkdirSync(`${folder}/results/gh${night}`, { recursive: true });
  writeFileSync(`${folder}/results/gh${night}/a.json`, JSON.stringify({ commit_info: { id: `abc${night}` }, benchmarks }));
}

test("a history with no dates shows names as text, iterations, and a column for each device", () => {
  regress("report", "results", "--out", "index.html");
  return visit("index.html#view=grid&from=abc0&to=abc19", async (page) => {
    assert.deepEqual(await page.locator("th").allInnerTexts(), ["Benchmark", "change", "cpu", "cuda"]);
    assert.equal(await page.locator(".calm").count(), 4);
    await page.getByRole("link", { name: "Benchmarks" }).click();
    await page.getByRole("link", { name: hostile }).click();
    await page.getByText("warm-up (1)").waitFor();
    assert.equal(await page.locator("h2").first().innerText(), hostile);
  });
});

test("a comparison and a bisection are pages too", async () => {
  regress("compare", "results/gh1", "results/gh29", "--html", "compare.html");
  await visit("compare.html", async (page) => assert.ok((await page.locator("main").innerText()).includes(hostile)));
  const commit = "git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm '<img src=x>'";
  shell(`git init -q repo && cd repo && for n in 10 10.1 20 20.1; do echo $n >level && ${commit}; done`);
  regress("bisect", "HEAD~3", "HEAD", "--repo", "repo", "--html", "bisect.html", "--run", 'printf "name,value\\nw,$(cat level)" >$REGRESS_OUTPUT');
  regress("bisect", "--values", "10,10.0,20,20.0", "--repo", "repo", "--html", "values.html", "--run", "echo $REGRESS_VALUE >$REGRESS_OUTPUT");
  await visit("values.html", async (page) => assert.match(await page.locator("main").innerText(), /The value went from 10\.0 to 20 /));
  await visit("bisect.html", async (page) => assert.match(await page.locator("main").innerText(), /The culprit is[^]*10\.1\s+20\.0\s+▲ \+98\.0%/));
});

test("the flame graph zooms, and names stay text", async () => {
  writeFileSync(`${folder}/a.folded`, `main;steady 50\nmain;${hostile};leaf 10\n`);
  writeFileSync(`${folder}/b.folded`, `main;steady 50\nmain;${hostile};leaf 50\n`);
  regress("explain", "a.folded", "b.folded", "--html", "flame.html");
  await visit("flame.html", async (page) => {
    const width = async (name) => (await page.getByRole("button", { name, exact: true }).boundingBox()).width;
    assert.ok(Math.abs((await width("leaf")) / (await width("main")) - 0.5) < 0.02);
    await page.getByRole("button", { name: hostile }).click();
    assert.equal(await page.getByRole("button", { name: "steady" }).count(), 0);
  });
});

test("a trace's page says where the step went, what changed, and under which operator", async () => {
  for (const [name, length] of [["a", 1000], ["b", 3000]]) {
    const event = (cat, name, ts, dur) => ({ ph: "X", cat, name, pid: 1, tid: 1, ts, dur, args: { correlation: 1 } });
    writeFileSync(`${folder}/${name}.json`, JSON.stringify({ traceEvents: [
      event("cpu_op", "aten::mm", 0, 500), event("cuda_runtime", "cudaLaunchKernel", 10, 5), event("kernel", "void ns::gemm<float, 4>(float*)", 500, length)] }));
  }
  regress("explain", "a.json", "b.json", "--html", "trace.html");
  await visit("trace.html", async (page) => {
    assert.match(await page.locator("main").innerText(), /kernels\s+1\.00 ms\s+3\.00 ms\s+idle, waiting for the host\s+500 µs\s+500 µs/);
    assert.deepEqual(await page.locator(".changes li").allInnerTexts(), ["gemm<float> (in aten::mm) is slower: 1.00 ms to 3.00 ms, in 1 launch."]);
    assert.deepEqual(await page.locator(".flame button").allInnerTexts(), ["all", "aten::mm", "gemm<float>"]);
  });
});

test("a signal leads with its evidence and names its host, and a chart says which host had each run", async () => {
  const rows = Array.from({ length: 34 }, (_, run) => Array.from({ length: 6 }, (_, b) =>
    `c${run},${run < 30 ? "gpu1" : "gpu7"},b${b},s,${(b + 1) * (run < 30 ? 1 : 1.2) * (1 + 0.004 * Math.sin(7 * run * (b + 1)))}\n`));
  writeFileSync(`${folder}/hosts.csv`, "commit,host,benchmark,unit,value\n" + rows.flat().join(""));
  regress("report", "hosts.csv", "--out", "hosts.html");
  const [signal] = JSON.parse(regress("nightly", "hosts.csv", "--format", "json")).signals;
  await visit("hosts.html", async (page) => {
    await page.locator("tbody tr a").first().click();
    assert.equal(await page.locator("h2.status").innerText(), signal.title);
    assert.match(await page.locator("p.evidence").innerText(), /4 results at the new level[^]*times the noise/);
    assert.match(await page.locator("main").innerText(), /from host gpu1 to gpu7/);
  });
  await visit("hosts.html#view=benchmark&b=b0", async (page) => assert.match(await page.locator("main").innerText(), /gpu1[^]*gpu7/));
});
