// Written by `agentmash login`, which replaces this file. It only forwards to the agentmash binary.
import { spawn } from "node:child_process";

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
  const run = 'PATH="$PATH:$HOME/.agentmash/bin"; exec agentmash hook "$1" --client "$2" --global';
  return (event, payload) =>
    new Promise((done) => {
      try {
        const input = JSON.stringify(payload);
        const child = spawn("/bin/sh", ["-c", run, "sh", event, client], {
          stdio: ["pipe", "pipe", "ignore"],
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
