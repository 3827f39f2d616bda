// How long the viewer takes to redraw, on runs of 10 million steps and more: `npm run bench`.
// A figure runs from the key or the click until the frame that shows its answer has been painted.
// It needs `cargo build --release` and `npm run playground`.

import { fileURLToPath } from "node:url";

process.env.FOX ??= fileURLToPath(new URL("../../target/release/fox", import.meta.url));
const { HOSTS, launch, linkTo, Viewer } = await import("../tests/harness.js");

const FRAME_MILLISECONDS = 1000 / 60;
const MOST_FRAMES = 3;
const ROUNDS = 40;

const PROGRAMS = {
  "trees.fox": `
def grow(depth): if depth == 0: false else: (grow(depth - 1), grow(depth - 1))
def size(tree): if tree == false: 0 else: 1 + size(tree[0]) + size(tree[1])
def repeat(n, total): if n == 0: total else: repeat(n - 1, total + size(grow(10)))
repeat(110, 0)`,
  "deep.fox": `
def list(n): if n == 0: false else: (n, list(n - 1))
def repeat(n): if n == 0: 0 else: list(10000); repeat(n - 1)
repeat(40)`,
  "sort.c": `
#include <stdlib.h>
void insert(int *row, int count, int value) {
    int at = count;
    for (; at > 0 && row[at - 1] > value; at--)
        row[at] = row[at - 1];
    row[at] = value;
}
int main(void) {
    int *row = malloc(1500 * sizeof(int));
    for (int count = 0; count < 1500; count++)
        insert(row, count, rand());
    free(row);
}`,
};

const ACTIONS = {
  "step forward": (page) => page.keyboard.press("ArrowRight"),
  "step back": (page) => page.keyboard.press("ArrowLeft"),
  // The golden ratio scatters the jumps, and none repeats.
  jump: async (page, round) => {
    const { x, y, width } = await page.locator("#timeline").boundingBox();
    await page.mouse.click(x + width * (((round + 1) * 0.618034) % 1), y + 10);
  },
};

function timeRedraws() {
  let start = 0;
  for (const type of ["keydown", "pointerdown"]) {
    addEventListener(
      type,
      (event) => {
        start = event.timeStamp;
      },
      true,
    );
  }
  new MutationObserver(() => {
    // A task that is queued during a frame runs once that frame has been painted.
    requestAnimationFrame(() => setTimeout(() => window.report?.(performance.now() - start)));
  }).observe(document.querySelector("#pictures"), { childList: true, subtree: true });
}

async function measure(page, act) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    await page.evaluate(() => {
      window.redrawn = new Promise((resolve) => {
        window.report = resolve;
      });
    });
    await act(page, round);
    times.push(await page.evaluate(() => window.redrawn));
  }
  return times.sort((a, b) => a - b).map((time) => time / FRAME_MILLISECONDS);
}

const [browser, rows] = [await launch(), []];
for (const [host, start] of Object.entries(HOSTS)) {
  const { address, stop } = await start();
  for (const [program, text] of Object.entries(PROGRAMS)) {
    const viewer = await Viewer.open(browser, `${address}${linkTo(program, text)}&at=7000000`);
    await viewer.page.locator("[data-state=idle]").waitFor({ timeout: 120_000 });
    const steps = (await viewer.text("#steps")).replace("of ", "");
    await viewer.page.evaluate(timeRedraws);
    for (const [action, act] of Object.entries(ACTIONS)) {
      const frames = await measure(viewer.page, act);
      const at = (share) => Number(frames[Math.ceil(share * ROUNDS) - 1].toFixed(1));
      rows.push({ host, program, steps, action, median: at(0.5), "95%": at(0.95), worst: at(1) });
    }
    await viewer.close();
  }
  stop();
}
await browser.close();
console.log(`Display frames at 60 Hz, of ${ROUNDS} tries each:`);
console.table(rows);
if (rows.some((row) => row["95%"] > MOST_FRAMES)) {
  console.error(`More than one try in twenty took over ${MOST_FRAMES} frames.`);
  process.exitCode = 1;
}
