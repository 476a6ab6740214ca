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
    async function open(context, query) {
      const page = await browser.newPage({ viewport });
      page.setDefaultTimeout(timeout);
      context.after(() => page.close());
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

    for (const mode of ["dynamic", "batched", "per-object"]) {
      test(`the books have their colours in ${mode} mode`, { timeout }, async (context) => {
        const demo = await open(context, `scene=books&mode=${mode}&frames=3&verify`);
        assert.equal((await demo.report()).verified, true);
        const picture = await demo.picture();
        assert.deepEqual(
          [416, 544, 672].map((x) => pixel(picture, x, 288)),
          [[204, 51, 51], [51, 153, 102], [51, 102, 204]],
        );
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

    test("?webgl asks for WebGL2", { timeout }, async (context) => {
      const demo = await open(context, "scene=books&webgl&frames=1&verify");
      assert.equal((await demo.report("gl")).verified, true);
    });

    test("a bad flag is explained in the page", { timeout }, async (context) => {
      const demo = await open(context, "dirty=7");
      await assert.rejects(demo.report());
      assert.match(await demo.page.textContent("#message"), /'7'.*from 0 to 1/);
    });
  });
}

function pixel({ data, width }, x, y) {
  const start = 4 * (y * width + x);
  return [...data.subarray(start, start + 3)];
}

/** The sky and the panel have a few thousand at most. */
function colours({ data }) {
  return new Set(new Uint32Array(data.buffer, data.byteOffset, data.length / 4)).size;
}
