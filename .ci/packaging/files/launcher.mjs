#!/usr/bin/env node
// Starts this platform's binary for a person at a terminal. Hooks never come through here, since starting Node takes
// longer than a whole hook: `login` and `init` keep the binary itself for them.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const require = createRequire(import.meta.url);
const platform = `agentmash-cli-${process.platform}-${process.arch}`;

/** @param {string} name */
function binaryIn(name) {
  try {
    const { oldestGlibc } = require(`${name}/package.json`);
    if (oldestGlibc && !hasGlibc(oldestGlibc)) return undefined;
    return require.resolve(`${name}/bin/agentmash${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return undefined;
  }
}

/** @param {string} oldest */
function hasGlibc(oldest) {
  const report = /** @type {{header: {glibcVersionRuntime?: string}}} */ (process.report.getReport());
  return (report.header.glibcVersionRuntime ?? "0").localeCompare(oldest, "en", { numeric: true }) >= 0;
}

/** @param {string} cause @returns {never} */
function fail(cause) {
  console.error(`agentmash: ${cause}`);
  process.exit(127);
}

const binary =
  binaryIn(platform) ??
  binaryIn(`${platform}-static`) ??
  fail(
    platform in require("./package.json").optionalDependencies
      ? `the package ${platform} is missing, or needs a newer glibc. Install again, without --omit=optional.`
      : `there is no binary for ${process.platform} on ${process.arch}. Build one with cargo.`,
  );

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`));
// A terminal sends Ctrl-C to both processes. On Windows, passing it on would end the binary by force.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
