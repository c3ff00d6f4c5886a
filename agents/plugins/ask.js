// Written by `agentmash login`, which replaces this file. It only forwards to the agentmash binary.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";

/** @typedef {{ refusal?: string, note?: string, message?: string }} Answer */

/**
 * Makes the function that sends one event to the binary. It never rejects, and its answer is empty unless the
 * binary exits with 0 in time, so a missing, crashing or hanging binary refuses nothing.
 *
 * @param {string} client
 * @param {number} patienceMs
 * @returns {(event: string, payload: object) => Promise<Answer>}
 */
export function asker(client, patienceMs) {
  return (event, payload) =>
    new Promise((done) => {
      try {
        const input = JSON.stringify(payload);
        const child = spawn(binary(), ["hook", event, "--client", client, "--global"], {
          stdio: ["pipe", "pipe", "ignore"],
          windowsHide: true,
        });
        const timer = setTimeout(() => {
          child.kill("SIGKILL");
          child.stdout.destroy();
          done({});
        }, patienceMs);
        let said = "";
        child.stdout.on("data", (chunk) => {
          said += chunk;
        });
        child.stdin.on("error", () => {});
        child.on("error", () => done({}));
        child.on("close", (code) => {
          clearTimeout(timer);
          done(code === 0 ? answerIn(said) : {});
        });
        child.stdin.end(input);
      } catch {
        done({});
      }
    });
}

/** The one that `login` keeps, or else the one on PATH. Windows would look for that in the project first. */
function binary() {
  const kept = `${homedir()}/.agentmash/bin/agentmash`;
  if (process.platform === "win32") return `${kept}.exe`;
  return existsSync(kept) ? kept : "agentmash";
}

/**
 * @param {string} text
 * @returns {Answer}
 */
function answerIn(text) {
  try {
    return Object.fromEntries(
      Object.entries(JSON.parse(text)).filter(([, value]) => typeof value === "string"),
    );
  } catch {
    return {};
  }
}
