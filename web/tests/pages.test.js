// The offline pages that `fox draw` and `fox quiz` write.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertAccessible, fox, launch, root, watchedPage } from "./harness.js";

const browser = await launch();
const folder = mkdtempSync(join(tmpdir(), "fox-pages-"));
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

function open(line, fragment = "") {
  const path = join(folder, "page.html");
  const options = { cwd: join(root, "examples/lessons"), stdio: "ignore" };
  execFileSync(fox, [...line.split(" "), "-o", path], options);
  return watchedPage(browser, pathToFileURL(path).href + fragment);
}

test("a deck steps by key, slides its cells, and has each slide as text", async () => {
  const { page, close } = await open("draw slide.fox --heap 4 --at gc", "#4");
  const shown = page.locator("section:visible");
  assert.match(await shown.textContent(), /after the redirect phase/);
  await page.evaluate(() => {
    Element.prototype.animate = function () {
      document.body.dataset.slid = this.dataset.object;
    };
  });
  await page.keyboard.press("ArrowRight");
  assert.match(await shown.textContent(), /after the compact phase/);
  assert.ok(await page.getAttribute("body", "data-slid"));
  await page.waitForURL(/#5$/);
  await page.keyboard.press("Home");
  await assertAccessible(page);

  const paper = () =>
    shown
      .locator("rect")
      .first()
      .evaluate((it) => getComputedStyle(it).fill);
  assert.equal(await paper(), "rgb(255, 255, 255)");
  await page.keyboard.press("d");
  assert.equal(await paper(), "rgb(21, 24, 29)");
  await page.keyboard.press("t");
  assert.match(await page.locator("pre:visible").textContent(), /^== gc-start/);
  await assertAccessible(page);
  await close();
});

test("a quiz marks the first answer to each question", async () => {
  const { page, close } = await open("quiz chain.fox --heap 10 --count 3");
  const answer = async (number, isRight) => {
    const form = page.locator("form").nth(number);
    await form.locator(`[data-right=${isRight}] input`).first().check();
    await form.locator("button").click();
    return form.locator("output").textContent();
  };
  assert.equal(await answer(0, true), "Right.");
  assert.match(await answer(1, false), /^Wrong: the answer is [A-D]\.$/);
  assert.match(await answer(1, true), /^Wrong/);
  assert.equal(await page.textContent("#score"), "1 of 3 right, 1 to go");
  await assertAccessible(page);
  await close();
});
