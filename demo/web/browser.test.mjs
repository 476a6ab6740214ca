// Loads target/web in headless Chromium. Run it with scripts/test-web.
// Every page's last picture is left in target/web-screenshots.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { PNG } from "pngjs";
import { address, isFault, onEachBackend, target } from "./site.mjs";

const viewport = { width: 1280, height: 720 };
// Taller than the panel, whose last scissor then leaves out the top and the bottom.
const desktop = { viewport: { width: 1440, height: 900 } };
const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
const covers = [[204, 51, 51], [51, 153, 102], [51, 102, 204]];
const button = [46, 50, 72];
const timeout = 180_000;

onEachBackend((backend, newPage) => {
  /** Opens the demo. `report()` gives the figures of the finished run, and throws at any error. */
  async function open(context, query, { prepare, ...device } = {}) {
    const page = await newPage({ viewport, ...device });
    page.setDefaultTimeout(timeout);
    context.after(() => page.close());
    await prepare?.(page);
    const problems = [];
    const ended = new Promise((end) => {
      const fail = (problem) => end(void problems.push(problem));
      page.on("pageerror", (error) => fail(error.message));
      page.on("crash", () => fail("the page crashed"));
      page.on("console", (message) => {
        const text = message.text();
        if (isFault(message)) fail(text);
        else if (text.startsWith("{")) end(JSON.parse(text));
      });
    });
    await page.goto(address(`/?json&${query}`));
    const path = fileURLToPath(new URL(`web-screenshots/${backend} ${context.name}.png`, target));
    return {
      page,
      picture: async () => PNG.sync.read(await page.screenshot({ path })),
      /** Waits until a frame has been drawn whose title, which winit puts in `alt`, has `words`. */
      shows: (words) => page.waitForSelector(`canvas[alt*="${words}"]`),
      /** The query of each link in sight, by its text. */
      links: () =>
        page.$$eval("a", (links) =>
          Object.fromEntries(links.filter((link) => link.checkVisibility()).map((link) => [link.text, link.search])),
        ),
      /** Drags a finger through `points`, a frame apart. */
      async swipe(...points) {
        const input = await page.context().newCDPSession(page);
        for (const [index, [x, y]] of points.entries()) {
          await input.send("Input.dispatchTouchEvent", { type: index ? "touchMove" : "touchStart", touchPoints: [{ x, y }] });
          await page.evaluate(() => new Promise(requestAnimationFrame));
        }
        await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
      },
      notice: async (state) => (await page.waitForSelector(`#message.${state}`)).textContent(),
      async report(expected = backend) {
        const report = await ended;
        // An error can follow the figures.
        await page.evaluate(() => new Promise(requestAnimationFrame));
        assert.deepEqual(problems, []);
        assert.equal(report.backend, expected);
        return report;
      },
    };
  }

  for (const mode of ["dynamic", "batched", "per-object", "pooled"]) {
    test(`the books have their colours in ${mode} mode`, { timeout }, async (context) => {
      const demo = await open(context, `scene=books&mode=${mode}&frames=3&verify`);
      assert.equal((await demo.report()).verified, true);
      const picture = await demo.picture();
      assert.deepEqual([416, 544, 672].map((x) => pixel(picture, x, 288)), covers);
    });
  }

  // Few, some and all of the objects change, so that the flush takes both routes that copy.
  for (const [mode, dirty] of [["dynamic", 0.001], ["dynamic", 0.1], ["dynamic", 1], ["batched", 0.1]]) {
    test(`the island is right in ${mode} mode with ${dirty} changing`, { timeout }, async (context) => {
      const demo = await open(context, `objects=5000&mode=${mode}&dirty=${dirty}&frames=6&verify`);
      const { verified, per_frame } = await demo.report();
      assert.equal(verified, true);
      assert.equal(per_frame.changed_objects, 5000 * dirty);
      if (backend === "gl") assert.equal(per_frame.routes.Scatter, undefined);
      context.diagnostic(`routes: ${JSON.stringify(per_frame.routes)}`);
      assert.ok(colours(await demo.picture()) > 5000, "the island is missing");
    });
  }

  const cullers = backend === "webgpu" ? ["cpu", "gpu"] : ["cpu"];
  for (const [dirty, zoom, cull] of cullers.flatMap((cull) => [[0.01, 4, cull], [1, 1, cull]])) {
    test(`the island is right in pooled mode with ${dirty} changing at zoom ${zoom}, on the ${cull}`, { timeout }, async (context) => {
      const demo = await open(context, `objects=5000&mode=pooled&dirty=${dirty}&zoom=${zoom}&cull=${cull}&frames=6&verify`);
      const { verified, culled_on, per_frame } = await demo.report();
      assert.deepEqual([verified, culled_on], [true, cull]);
      assert.equal(per_frame.culled_objects > 0, zoom > 1);
      assert.ok(colours(await demo.picture()) > 5000, "the island is missing");
    });
  }

  test("sparse changes to a large island are scattered where there is compute", { timeout }, async (context) => {
    const demo = await open(context, "objects=20000&dirty=0.02&frames=4&verify");
    const { verified, per_frame } = await demo.report();
    assert.equal(verified, true);
    assert.equal("Scatter" in per_frame.routes, backend === "webgpu");
  });

  for (const msaa of [false, true]) {
    test(`the picture reaches every edge of a large window with msaa=${msaa}`, { timeout }, async (context) => {
      const demo = await open(context, `objects=0&msaa=${msaa}&frames=3`, desktop);
      await demo.report();
      await demo.page.addStyleTag({ content: "nav, #notice { display: none }" });
      const picture = await demo.picture();
      const { width, height } = picture;
      const edges = [
        ...Array.from({ length: width }, (_, x) => [[x, 0], [x, height - 1]]),
        ...Array.from({ length: height }, (_, y) => [[0, y], [width - 1, y]]),
      ].flat();
      for (const [x, y] of edges) {
        const [actual, expected] = [pixel(picture, x, y), sky(1 - (2 * y + 1) / height)];
        assert.ok(actual.every((value, i) => Math.abs(value - expected[i]) <= 2), `${actual} at ${x}, ${y}`);
      }
      assert.deepEqual([197, 258].map((x) => pixel(picture, x, 32)), [button, button], "Pause and Hide");
    });
  }

  test("the island changes between frames and follows the keys", { timeout }, async (context) => {
    const demo = await open(context, "objects=3000&no-panel&verify");
    let first;
    do first = await demo.picture();
    while (colours(first) < 5000);
    assert.ok(!first.data.equals((await demo.picture()).data), "the picture stands still");

    await demo.page.setViewportSize({ width: 900, height: 500 });
    for (const key of ["ArrowDown", "m", "h"]) await demo.page.keyboard.press(key);
    await demo.picture();
    await demo.page.keyboard.press("q");
    const { objects, mode, size, verified } = await demo.report();
    assert.deepEqual([objects, mode, size, verified], [1000, "batched", [900, 500], true]);
  });

  test("a lost device is explained, and the demo starts again", { timeout }, async (context) => {
    const demo = await open(context, "objects=100", { ...phone, prepare: (page) => page.addInitScript(offerLoss) });
    await demo.shows("100 objects");
    await demo.page.evaluate(() => loseDevice());
    assert.match(await demo.notice("failed"), /graphics device was lost/);
    assert.deepEqual(pixel(await demo.picture(), 200, 500), [19, 22, 36], "pale text needs a dark page");
    await demo.page.click("text=Start again");
    await demo.page.waitForSelector("#message", { state: "hidden" });
    await demo.shows("100 objects");
  });

  if (backend === "webgpu") {
    test("?webgl asks for WebGL2, however it is spelt, and the links keep it", { timeout }, async (context) => {
      for (const [query, expected] of [["webgl", "gl"], ["webgl=1&utm_source=x", "gl"], ["webgl=0", "webgpu"]]) {
        const demo = await open(context, `objects=0&frames=1&${query}`, phone);
        await demo.report(expected);
        await demo.page.click("text=books");
        await demo.shows("three books");
        assert.equal(demo.page.url().includes("webgl"), expected === "gl");
      }
    });

    test("the link to the other backend keeps the panel's settings", { timeout }, async (context) => {
      const demo = await open(context, "objects=0", phone);
      await demo.shows("dynamic");
      for (const key of ["ArrowUp", "ArrowRight", "+", "m"]) await demo.page.keyboard.press(key);
      await demo.shows("batched");
      await demo.page.click("text=on WebGL2");
      await demo.page.waitForSelector("text=on WebGPU");
      await demo.shows("100 objects, 30% changing, batched");
      await demo.page.keyboard.press("q");
      assert.equal((await demo.report("gl")).zoom, 1.5);
    });

    test("without WebGL2, no link leads to it, and ?webgl offers WebGPU", { timeout }, async (context) => {
      const prepare = (page) => page.addInitScript(refuseContexts, "webgl2");
      const demo = await open(context, "objects=0&webgl", { ...phone, prepare });
      assert.match(await demo.notice("failed"), /asks for WebGL2/);
      await demo.page.click("text=on WebGPU");
      await demo.shows("0 objects");
      assert.deepEqual(Object.keys(await demo.links()), ["island", "books", "help"]);
    });
    // The rest is the same on either backend.
    return;
  }

  test("the panel follows the mouse", { timeout }, async (context) => {
    const demo = await open(context, "objects=100");
    await demo.shows("dynamic");
    const { mouse, keyboard } = demo.page;
    await mouse.click(100, 140);
    await demo.shows("batched");
    await mouse.move(190, 262);
    await mouse.down();
    await mouse.move(260, 262, { steps: 3 });
    await mouse.up();
    await demo.shows("100% changing");
    await mouse.click(218, 40);
    await demo.shows("paused");
    await keyboard.press("q");
    assert.equal((await demo.report()).dirty, 1);
  });

  test("on a phone the panel follows taps", { timeout }, async (context) => {
    const demo = await open(context, "objects=100", phone);
    await demo.shows("dynamic");
    const { touchscreen } = demo.page;
    await touchscreen.tap(100, 126);
    await demo.shows("batched");
    await touchscreen.tap(305, 248);
    await demo.shows("100% changing");
    await touchscreen.tap(295, 26);
    await demo.shows("paused");
    await demo.picture();
  });

  test("on a phone a swipe up from a slider scrolls, and one along it slides", { timeout }, async (context) => {
    const demo = await open(context, "objects=0", phone);
    await demo.shows("dynamic");
    await demo.swipe([200, 248], [250, 246], [330, 240]);
    await demo.shows("100% changing");
    const chosenMode = async () => pixel(await demo.picture(), 80, 88);
    assert.deepEqual(await chosenMode(), [52, 104, 190]);
    await demo.swipe([200, 248], [202, 220], [205, 120]);
    assert.notDeepEqual(await chosenMode(), [52, 104, 190]);
    await demo.page.keyboard.press("q");
    assert.equal((await demo.report()).dirty, 1);
  });

  test("on a phone all three books are in sight, and a swipe scrolls them", { timeout }, async (context) => {
    const demo = await open(context, "scene=books", phone);
    await demo.shows("three books");
    const row = async () => {
      const picture = await demo.picture();
      return [70, 190, 315].map((x) => pixel(picture, x, 560));
    };
    assert.deepEqual(await row(), covers);
    await demo.swipe([200, 780], [200, 700], [200, 550], [200, 400]);
    assert.notDeepEqual(await row(), covers);
  });

  test("the browser keeps its own keys", { timeout }, async (context) => {
    const demo = await open(context, "objects=100", phone);
    await demo.shows("dynamic");
    const { page } = demo;
    await page.evaluate(() => {
      window.cancelled = [];
      addEventListener("keydown", (event) => event.defaultPrevented && cancelled.push(event.key));
    });
    for (const key of ["Escape", "Control+m", "Alt+ArrowLeft", "F5", "Control+r", "Space"]) {
      await page.keyboard.press(key);
    }
    await demo.shows("10% changing, dynamic, paused");
    await page.keyboard.press("Shift+Tab");
    assert.deepEqual(await page.evaluate(() => [cancelled, document.activeElement.id]), [[], "help"]);
    await page.keyboard.press("Tab");
    await page.keyboard.press("q");
    assert.match(await demo.notice("ended"), /has stopped/);
  });

  test("?help can be read to its end", { timeout }, async (context) => {
    const demo = await open(context, "help", phone);
    assert.match(await demo.notice("help"), /--objects[^]*next mode/);
    await demo.page.mouse.move(200, 400);
    await demo.page.mouse.wheel(0, 10_000);
    await demo.page.waitForFunction(() => restart.getBoundingClientRect().bottom < innerHeight);
    assert.ok(await demo.page.evaluate(() => notice.scrollTop > 0 && notice.scrollWidth <= innerWidth));
  });

  test("keys that have no effect are named in the page, and no link keeps them", { timeout }, async (context) => {
    const query = "objects=0&mdoe=pooled&webgl2&--zoom=2&Scene=books&objects=5&utm_source=x";
    const demo = await open(context, query, phone);
    await demo.shows("0 objects");
    const lines = (await demo.page.innerText("#warning")).split("\n");
    const expected = [/"mdoe".*"mode"/, /"webgl2".*"webgl"/, /"--zoom".*"zoom"/, /"Scene".*"scene"/, /"objects".*twice/, /"utm_source".*help/];
    assert.equal(lines.length, expected.length);
    expected.forEach((words, index) => assert.match(lines[index], words));
    await demo.picture();
    const links = await demo.links();
    assert.equal(links.island, "?json=&objects=0&mode=dynamic&dirty=0.1&zoom=1");
    assert.deepEqual(Object.keys(links), ["island", "books", "help"], "this browser has no WebGPU to link to");
    await demo.page.click("text=Close");
    assert.ok(await demo.page.isHidden("aside"));
  });

  test("a bad value gets its own reason, and the links keep only the good ones", { timeout }, async (context) => {
    const demo = await open(context, "help", phone);
    for (const [bad, reason] of [
      ["mode=poled&dirty=7", /'poled'.*pooled.*\n.*'7'.*from 0 to 1/],
      ["mode", /value is required/],
      ["webgl=2", /switch.*'2'.*webgl=0/],
      ["objects=99999999999", /99999999999.*too many/],
      ["objects=9999999", /9999999 is too many.*room for \d+/],
    ]) {
      await demo.page.goto(new URL(`?zoom=2&${bad}`, demo.page.url()).href);
      assert.match(await demo.notice("failed"), reason);
      assert.deepEqual(await demo.links(), {
        "Start again": "?zoom=2",
        island: "?zoom=2",
        books: "?zoom=2&scene=books",
        help: "?zoom=2&help=",
      });
    }
  });

  for (const [cause, query, expected, prepare] of [
    ["a missing script", "", /could not be loaded/, (page) => page.route("**/demo.js", (route) => route.abort())],
    ["a missing module", "", /could not be loaded/, (page) => page.route("**/*.wasm", (route) => route.abort())],
    ["a missing adapter", "", /^The demo needs WebGPU or WebGL2[^{]*$/, (page) => page.addInitScript(refuseContexts)],
  ]) {
    test(`${cause} is explained in the page`, { timeout }, async (context) => {
      const demo = await open(context, query, { prepare });
      assert.match(await demo.notice("failed"), expected);
    });
  }
});

/** Runs in the page, and gives it `loseDevice()`. */
function offerLoss() {
  window.loseDevice = () =>
    document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext();
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    window.loseDevice = () => device.destroy();
    return device;
  };
}

/** Runs in the page. Refuses contexts of one kind, or else all. */
function refuseContexts(refused) {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, ...options) {
    return kind === (refused ?? kind) ? null : getContext.call(this, kind, ...options);
  };
}

/** What `island.wgsl` paints at `height`, from -1 to 1. */
function sky(height) {
  const blend = (from, to, start, end) => {
    const along = Math.min(Math.max((height - start) / (end - start), 0), 1);
    return from.map((value, i) => value + (to[i] - value) * along * along * (3 - 2 * along));
  };
  const dusk = blend([0.06, 0.07, 0.15], [0.27, 0.22, 0.42], -1, 0.5);
  return blend(dusk, [0.93, 0.58, 0.48], 0, 1.5).map((value) => 255 * value);
}

function pixel({ data, width }, x, y) {
  const start = 4 * (y * width + x);
  return [...data.subarray(start, start + 3)];
}

/** The sky and the panel have a few thousand at most. */
function colours({ data }) {
  return new Set(new Uint32Array(data.buffer, data.byteOffset, data.length / 4)).size;
}
