// Times a dashboard in Chromium: node bench/page.js index.html. Run `npm ci` in tests/browser first.
import { resolve } from "node:path";
import { launch } from "../tests/browser/browser.js";

const browser = await launch();
const page = await browser.newPage();
const started = performance.now();
await page.goto(`file://${resolve(process.argv[2])}#view=benchmarks`);
await page.waitForSelector("tbody tr");
console.log(`opens in ${((performance.now() - started) / 1000).toFixed(2)} s`);

const frames = await page.evaluate(async () => {
  const times = [];
  for (let last = performance.now(); times.length < 300; last = performance.now()) {
    scrollBy(0, 120);
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - last);
  }
  return times.sort((a, b) => a - b);
});
console.log(`scrolling: median frame ${frames[150].toFixed(1)} ms, 95th percentile ${frames[285].toFixed(1)} ms`);
await browser.close();
