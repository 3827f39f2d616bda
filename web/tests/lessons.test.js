// Each lesson of the gallery, from its start to its end and back, on both hosts.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { assertAccessible, HOSTS, launch, Viewer } from "./harness.js";

const FAILED = /^error /;

/** By title: the moment that the lesson is about, what its text picture then says, and how it ends. */
const LESSONS = {
  "Mark, forward, redirect, compact": {
    at: /^redirect /,
    picture: [/corner += 0x01 .*was 0x09/, /garbage pair +\[0x00: 3 /, /forward 0x00 +\[0x08: 7 /],
    output: /^\(8, 15\)/,
  },
  "A root in the caller's frame": {
    at: /^redirect /,
    picture: [/larger, at line 4[\s\S]*main, at line 9[\s\S]*best += 0x01 .*was 0x09/],
    output: /^540/,
  },
  "Pointers inside the heap": {
    at: /^compact .*moved 3 objects/,
    picture: [/\[0x08: 2.*0x0c: 0x01/, /\[0x10: 3.*0x14: 0x09/],
    output: /^\(true, \(3, \(2, \(1, false\)\)\)\)/,
  },
  "A cycle can be garbage": {
    at: /^mark .*1 of 3/,
    picture: [/garbage pair[\s\S]*garbage pair/],
    output: /^\(3, \(4, /,
  },
  "Compacting without redirecting": {
    at: /^compact .*stale/,
    picture: [/best += 0x09 .*STALE/],
    output: /^3600/,
    report: /stale/,
  },
  "Recursion and tail calls": {
    at: /power was called with base = 2, n = 0/,
    picture: [/5 frames/],
    output: /^8\n8/,
  },
  "The call chain": {
    at: /pyramid was called with layers = 0/,
    picture: [/4 frames/],
    output: /^14/,
  },
  "Who builds which part of a frame": {
    at: /callee epilogue/,
    picture: [/front += 24/, /width += 12/, /r5 = /],
  },
  "Control links, push by push": {
    at: /^pop .*callee epilogue/,
    picture: [/globals: .*number 11/, /control link/],
    output: /^2 digits/,
  },
  "Frames without a stack": { at: /fence is about to return 37/, picture: [/front += 24/] },
  "Why recursion needs a stack": {
    at: /pyramid was called with layers = 1/,
    picture: [/return address += pyramid/],
    report: /cannot get back to `main`/,
  },
  "A dangling pointer": {
    at: FAILED,
    picture: [/found.*STALE/],
    report: /dangling-pointer[\s\S]*`age`[\s\S]*`born`/,
  },
  "A leak": {
    at: /main reaches line 13/,
    picture: [/leaked/],
    report: /warning\[leak\][\s\S]*`prices`/,
  },
  "A value left behind": {
    at: FAILED,
    picture: [/guess/],
    report: /uninitialised[\s\S]*2718[\s\S]*`pin`/,
  },
  "Which variables get registers": {
    at: /halve is about to return/,
    picture: [/size += 5/, /whole += 11/],
  },
  "Two conventions side by side": {
    at: /halve was called/,
    picture: [/halve, at[\s\S]*halve, at/],
  },
  "Static links": {
    at: /scale was called/,
    picture: [/static link[\s\S]*static link/, /heap: 0 of/],
    output: /^31/,
  },
  "A variable that outlives its call": { at: /return 125/, picture: [/box.*125/], output: /^125/ },
};

for (const [name, start] of Object.entries(HOSTS)) {
  describe(`the lessons on the ${name}`, () => {
    let browser;
    let host;
    before(async () => {
      [browser, host] = await Promise.all([launch(), start()]);
    });
    after(() => Promise.all([browser.close(), host.stop()]));

    it("are all in this table", async () => {
      const viewer = await Viewer.open(browser, host.address);
      await viewer.press("l");
      assert.deepEqual(
        await viewer.page.locator(".card b").allTextContents(),
        Object.keys(LESSONS),
      );
      await assertAccessible(viewer.page);
      await viewer.photograph(`${name} gallery`);
      await viewer.close();
    });

    for (const [position, [title, lesson]] of Object.entries(LESSONS).entries()) {
      it(title, async () => {
        const colorScheme = (position % 2 === 0) === (name === "server") ? "light" : "dark";
        const viewer = await Viewer.open(browser, host.address, { colorScheme });
        await viewer.press("l");
        await viewer.page.locator(".card").nth(position).click();
        await viewer.page.locator("#forward:focus").waitFor();
        await viewer.settle();

        const there = await viewer.until(lesson.at);
        assert.ok((await viewer.page.locator("#pictures svg [data-word]").count()) > 1);
        await viewer.photograph(`${name} ${title}`);
        await assertAccessible(viewer.page);
        await viewer.press("t");
        for (const pattern of lesson.picture) await viewer.shows("#pictures", pattern);
        await viewer.press("t");
        for (const sentence of there.slice(1, -1).reverse().slice(0, 8)) {
          await viewer.press("ArrowLeft");
          assert.equal(await viewer.text("#sentence"), sentence);
        }

        await viewer.press("End");
        await viewer.shows("#event", /^(end|error)$/);
        await viewer.shows("#output", lesson.output ?? /^$/);
        await viewer.shows("#report", lesson.report ?? /^$/);
        await viewer.close();
      });
    }
  });
}
