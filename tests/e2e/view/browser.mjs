// Drives one page in headless Chromium. Each line of input is a JSON list of an action and its arguments, and
// each line of output is {"value": …} or {"error": "…"}.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [executablePath, packages] = process.argv.slice(2);
const require = createRequire(`${packages}/`);
const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
const browser = await require("playwright-core").chromium.launch({ executablePath, args });
const context = await browser.newContext({
  viewport: { width: 1280, height: 800 },
  timezoneId: "UTC",
  locale: "en-GB",
});
context.setDefaultTimeout(90_000);
const page = await context.newPage();

/** What a well-behaved page never does. */
const faults = [];
let loads = 0;
page.on("load", () => loads++);
page.on("pageerror", (error) => faults.push(`error: ${error}`));
page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
page.on("console", (message) => {
  const isFault = message.type() === "error" && !/^(Failed to load resource|WebSocket connection)/.test(message.text());
  if (isFault) faults.push(`console: ${message.text()}`);
});

const having = (selector, text) => page.locator(selector).filter({ hasText: text, visible: true });

const actions = {
  async open(link) {
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== new URL(link).origin) faults.push(`request: ${request.url()}`);
    });
    await page.goto(link);
  },
  sees: (selector, text) => having(selector, text).first().waitFor(),
  misses: (selector, text) => having(selector, text).first().waitFor({ state: "detached" }),
  click: (selector, text) => having(selector, text).first().click(),
  fill: (selector, text) => page.fill(selector, text),
  choose: (selector, label) => page.selectOption(selector, { label }),
  async duplicate(times) {
    for (let n = 0; n < times; n++) await (await context.newPage()).goto(page.url());
  },
  async allSee(selector, text) {
    for (const tab of context.pages()) await tab.locator(selector).filter({ hasText: text }).first().waitFor();
  },
  press: (key) => page.keyboard.press(key),
  evaluate: (script) => page.evaluate(script),
  async look(colorScheme, width, height) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
  },
  photograph: (path) => page.screenshot({ path, fullPage: true }).then(() => null),
  async violations() {
    await page.evaluate(readFileSync(require.resolve("axe-core/axe.min.js"), "utf8"));
    const { violations } = await page.evaluate("axe.run({ preload: false })");
    return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  },
  conduct: () => ({ loads, faults }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [action, ...given] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ value: await actions[action](...given) }));
  } catch (error) {
    console.log(JSON.stringify({ error: `${error}\n${faults.join("\n")}\n${await page.innerText("body")}` }));
  }
}
await browser.close();
