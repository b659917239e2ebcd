// Uses the replay page in headless Chromium. SWARM names the command, and CHROMIUM the browser if it is not on the PATH.
// Screenshots go to target/page-test.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const target = (path) => fileURLToPath(new URL(`../../../../target/${path}`, import.meta.url));
const SWARM = process.env.SWARM ?? target("debug/swarm");
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
});
after(() => browser?.close());

/** A test that uses a run's page. It fails on any console error, and on any request but for the page itself. */
function pageTest(name, [scenario, ...options], use) {
  test(name, async () => {
    const folder = target(`page-test/${scenario}`);
    execFileSync(SWARM, ["sim", scenario, ...options, "--out", folder]);
    const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
    const [address, complaints] = [pathToFileURL(`${folder}/report.html`).href, []];
    const isLocal = (url) => url === address || /^(data|blob):/.test(url);
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("request", (request) => isLocal(request.url()) || complaints.push(request.url()));
    try {
      await page.goto(address);
      await page.getByText("0.0 s", { exact: true }).waitFor();
      await use(page, folder);
    } finally {
      await page.screenshot({ path: `${folder}/screenshot.png` });
      await page.close();
      assert.deepEqual(complaints, []);
    }
  });
}

const drawn = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** Asserts that `action` changes what the canvas `id` shows, and that it is still without. */
async function assertChanges(page, id, action) {
  const look = () => drawn(page).then(() => page.locator(id).screenshot());
  const earlier = await look();
  assert(earlier.equals(await look()), `${id} changes by itself`);
  await action();
  assert(!earlier.equals(await look()), `${id} has not changed`);
}

/** How many pixels of the canvas `id` have much red, and little of the `other` channel. */
function redPixels(page, id, other) {
  return page.locator(id).evaluate((canvas, other) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, index) => index % 4 === 0 && red > 205 && data[index + other] < 100).length;
  }, other);
}

async function drag(page, id, right, down) {
  const { x, y, width, height } = await page.locator(id).boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 3 });
  await page.mouse.up();
}

pageTest("scrubbing shows what trajectories.csv has, and playing goes on from there", ["office"], async (page, folder) => {
  await assertChanges(page, "#map", () => page.locator("#scrubber").fill("20"));
  await page.selectOption("#robot", "r3");
  await drawn(page);
  const speed = readFileSync(`${folder}/trajectories.csv`, "utf8").match(/^20,r3,.*$/m)[0].split(",")[5];
  assert(Math.abs((await page.textContent("#speed-now")) - speed) < 0.006);
  assert.equal(await page.textContent("#clock"), "20.0 s");
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("scrubber").valueAsNumber > 21);
  await page.click("#play");
  await assertChanges(page, "#speed", () => page.click("#speed"));
  for (const layer of ["#trails", "#plans", "#roadmap"]) await assertChanges(page, "#map", () => page.click(layer));
});

pageTest("a click picks a robot, and shows its status and its velocity obstacles", ["circle"], async (page) => {
  // The circle fills the map's shorter side, and r3 starts at its top.
  const { width, height } = await page.locator("#map").boundingBox();
  await page.click("#map", { position: { x: width / 2, y: height / 2 - 0.42 * Math.min(width, height) } });
  assert.equal(await page.textContent("#robot option:checked"), "r3");
  await assertChanges(page, "#velocities", () => page.locator("#scrubber").fill("8"));
  assert.equal(await page.textContent("#status"), "drives");
  assert((await redPixels(page, "#velocities", 1)) > 1000);
  await assertChanges(page, "#map", () => drag(page, "#map", 30, 10));
  await assertChanges(page, "#map", () => page.mouse.wheel(0, -100));
});

pageTest("the 3D view follows the scan, turns and zooms", ["door"], async (page) => {
  await assertChanges(page, "#operator", () => page.locator("#scrubber").fill("5"));
  await assertChanges(page, "#operator", () => drag(page, "#operator", 30, 5));
  await assertChanges(page, "#operator", () => page.mouse.wheel(0, 600));
});

const title = `</script></title><img src="x" onerror="document.body.remove()"><!-- é & $& {TEMPLATE}`;
pageTest("a title that holds HTML stays text", ["paper-street", "--set", `title=${title}`], async (page) => {
  await page.locator("#scrubber").fill("9");
  assert.equal(await page.textContent("h1"), title);
  assert.equal(await page.title(), title);
  assert.equal(await page.locator("img").count(), 0);
});

pageTest("lights are drawn", ["braitenberg"], async (page) => {
  assert((await redPixels(page, "#map", 2)) > 20);
});
