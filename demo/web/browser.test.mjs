// Loads target/web in headless Chromium. Run it with scripts/test-web.
// Every page's last picture is left in target/web-screenshots.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

const target = new URL("../../target/", import.meta.url);
const files = {
  "/": ["index.html", "text/html"],
  "/demo.js": ["demo.js", "text/javascript"],
  "/demo_bg.wasm": ["demo_bg.wasm", "application/wasm"],
};
const software = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
const backends = {
  webgpu: [
    ...software,
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    // Unless the compositor is on Vulkan too, the first frame shown loses the device.
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
  ],
  // With no WebGPU on offer, the demo has to fall back by itself.
  gl: software,
};
const viewport = { width: 1280, height: 720 };
const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
const covers = [[204, 51, 51], [51, 153, 102], [51, 102, 204]];
const timeout = 180_000;

const server = createServer(async (request, response) => {
  const [name, type] = files[request.url.split("?")[0]] ?? [];
  if (!name) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": type }).end(await readFile(new URL(`web/${name}`, target)));
});
before(() => new Promise((listening) => server.listen(0, "127.0.0.1", listening)));
after(() => server.close());

for (const [backend, args] of Object.entries(backends)) {
  describe(backend, () => {
    let browser;
    before(async () => (browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args })));
    after(() => browser.close());

    /** Opens the demo. `report()` gives the figures of the finished run, and throws at any error. */
    async function open(context, query, { prepare, ...device } = {}) {
      const page = await browser.newPage({ viewport, ...device });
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
          // Chromium reports a failed WebGL call as a mere warning.
          if (message.type() === "error" || /INVALID_|\[Invalid /.test(text)) fail(text);
          else if (text.startsWith("{")) end(JSON.parse(text));
        });
      });
      await page.goto(`http://127.0.0.1:${server.address().port}/?json&${query}`);
      const path = fileURLToPath(new URL(`web-screenshots/${backend} ${context.name}.png`, target));
      return {
        page,
        picture: async () => PNG.sync.read(await page.screenshot({ path })),
        /** Waits until a frame has been drawn whose title, which winit puts in `alt`, has `words`. */
        shows: (words) => page.waitForSelector(`canvas[alt*="${words}"]`),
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

    for (const [dirty, zoom] of [[0.01, 4], [1, 1]]) {
      test(`the island is right in pooled mode with ${dirty} changing at zoom ${zoom}`, { timeout }, async (context) => {
        const demo = await open(context, `objects=5000&mode=pooled&dirty=${dirty}&zoom=${zoom}&frames=6&verify`);
        const { verified, per_frame } = await demo.report();
        assert.equal(verified, true);
        assert.equal(per_frame.culled_objects > 0, zoom > 1);
        // Five meshes for the sun and six for the camera, unless lists come in windows.
        assert.equal(per_frame.draw_calls <= 11, backend === "webgpu");
        assert.ok(colours(await demo.picture()) > 5000, "the island is missing");
      });
    }

    test("sparse changes to a large island are scattered where there is compute", { timeout }, async (context) => {
      const demo = await open(context, "objects=20000&dirty=0.02&frames=4&verify");
      const { verified, per_frame } = await demo.report();
      assert.equal(verified, true);
      assert.equal("Scatter" in per_frame.routes, backend === "webgpu");
    });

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
          assert.match(demo.page.url(), /webgl/);
        }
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

    test("on a phone all three books are in sight, and a swipe scrolls them", { timeout }, async (context) => {
      const demo = await open(context, "scene=books", phone);
      await demo.shows("three books");
      const row = async () => {
        const picture = await demo.picture();
        return [70, 190, 315].map((x) => pixel(picture, x, 560));
      };
      assert.deepEqual(await row(), covers);
      const input = await demo.page.context().newCDPSession(demo.page);
      for (const [type, y] of [["touchStart", 780], ["touchMove", 700], ["touchMove", 550], ["touchMove", 400]]) {
        await input.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: 200, y }] });
        await demo.page.evaluate(() => new Promise(requestAnimationFrame));
      }
      await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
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

    for (const [cause, query, expected, prepare] of [
      ["a bad flag", "dirty=7", /'7'.*from 0 to 1/],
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
}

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

/** Runs in the page. */
function refuseContexts() {
  HTMLCanvasElement.prototype.getContext = () => null;
}

function pixel({ data, width }, x, y) {
  const start = 4 * (y * width + x);
  return [...data.subarray(start, start + 3)];
}

/** The sky and the panel have a few thousand at most. */
function colours({ data }) {
  return new Set(new Uint32Array(data.buffer, data.byteOffset, data.length / 4)).size;
}
