// Has the program in orders/ try wrong and right orders of the arena's calls. Run it with scripts/test-web.
// With SHOW_ERRORS=1 it lists the error that each one gave.

import assert from "node:assert/strict";
import { test } from "node:test";
import { address, isFault, onEachBackend } from "./site.mjs";

const suites = {
  wrong: "a wrong order gives a right picture or an error, and spoils no later frame",
  stale: "a stale bundle or bind group gives a right picture or an error",
  right: "a right order gives a right picture and no error",
  groups: "a layout or a group that the device refuses is a BadGroup",
};

onEachBackend((backend, newPage) => {
  async function tryAll() {
    const page = await newPage();
    const verdicts = [];
    const ended = new Promise((end, stop) => {
      const fail = (problem) => stop(new Error(`after "${verdicts.at(-1)?.name}": ${problem}`));
      page.on("pageerror", (error) => fail(error.message));
      page.on("crash", () => fail("the page crashed"));
      page.on("console", (message) => {
        if (!message.text().startsWith("{")) return isFault(message) && fail(message.text());
        const line = JSON.parse(message.text());
        line.backend ? end(line.backend) : verdicts.push(line);
      });
    });
    const [used] = await Promise.all([ended, page.goto(address("/orders/"))]);
    assert.equal(used, backend);
    return verdicts;
  }

  let all;
  for (const [suite, promise] of Object.entries(suites)) {
    test(`calls: ${promise}`, { timeout: 180_000 }, async (context) => {
      const verdicts = (await (all ??= tryAll())).filter((verdict) => verdict.suite === suite);
      const refused = verdicts.filter(({ error }) => error);
      context.diagnostic(`${verdicts.length} tried, ${refused.length} with an error`);
      if (process.env.SHOW_ERRORS) refused.forEach(({ name, error }) => context.diagnostic(`${name}: ${error}`));
      const faults = verdicts.filter(({ fault }) => fault).map(({ name, fault }) => `${name}: ${fault}`);
      assert.ok(verdicts.length > 0 && faults.length === 0, faults.join("\n"));
    });
  }
});
