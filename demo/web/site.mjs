// Serves what scripts/web has built, and starts a browser for each backend.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after, before, describe } from "node:test";
import { chromium } from "playwright-core";

export const target = new URL("../../target/", import.meta.url);
const files = {
  "/": ["web/index.html", "text/html"],
  "/demo.js": ["web/demo.js", "text/javascript"],
  "/demo_bg.wasm": ["web/demo_bg.wasm", "application/wasm"],
  "/orders/": ["../demo/web/orders/index.html", "text/html"],
  "/orders/demo.js": ["web-orders/demo.js", "text/javascript"],
  "/orders/demo_bg.wasm": ["web-orders/demo_bg.wasm", "application/wasm"],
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

const server = createServer(async (request, response) => {
  const [name, type] = files[request.url.split("?")[0]] ?? [];
  if (!name) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": type }).end(await readFile(new URL(name, target)));
});
before(() => new Promise((listening) => server.listen(0, "127.0.0.1", listening)));
after(() => server.close());

export const address = (path) => `http://127.0.0.1:${server.address().port}${path}`;

/** Whether a message of the console tells of a fault. Chromium reports a failed WebGL call as a mere warning. */
export const isFault = (message) => message.type() === "error" || /INVALID_|\[Invalid /.test(message.text());

/** Calls `declare(backend, newPage)` in a suite for each backend. */
export function onEachBackend(declare) {
  for (const [backend, args] of Object.entries(backends)) {
    describe(backend, () => {
      let browser;
      before(async () => (browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args })));
      after(() => browser.close());
      declare(backend, (options) => browser.newPage(options));
    });
  }
}
