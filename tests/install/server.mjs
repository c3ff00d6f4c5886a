// The outside world of .ci/check-install, on loopback: a release's download page, an npm registry and a scripted model.
//
//   node server.mjs FOLDER
//
// It prints its address, and ends when its standard input does. The files come from FOLDER/dist. The model makes the
// tool calls in FOLDER/calls.json one by one, and adds each request to FOLDER/requests.jsonl.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";

const folder = process.argv[2];
const dist = join(folder, "dist");

/** @param {string} name @param {string} address */
function npmPackage(name, address) {
  const file = readdirSync(dist).find((file) => file.replace(/-\d.*\.tgz$/, "") === name);
  if (!file) return undefined;
  const manifest = JSON.parse(
    execFileSync("tar", ["-xzOf", join(dist, file), "package/package.json"]).toString(),
  );
  const digest = createHash("sha512")
    .update(readFileSync(join(dist, file)))
    .digest("base64");
  const version = { ...manifest, dist: { tarball: `${address}/${file}`, integrity: `sha512-${digest}` } };
  return JSON.stringify({
    name,
    "dist-tags": { latest: manifest.version },
    versions: { [manifest.version]: version },
  });
}

/** The streamed answer of the Anthropic Messages API. @param {string} request */
function modelAnswer(request) {
  appendFileSync(join(folder, "requests.jsonl"), `${request}\n`);
  /** @type {{name: string, input: object}[]} */
  const calls = JSON.parse(readFileSync(join(folder, "calls.json"), "utf8"));
  const step = calls.findIndex((_, step) => !request.includes(`call_${step}_scripted`));
  const call = calls[step];
  const block = call
    ? { type: "tool_use", id: `call_${step}_scripted`, name: call.name, input: {} }
    : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "Done." };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const { model } = JSON.parse(request);
  return [
    {
      type: "message_start",
      message: { id: `msg_${step}`, type: "message", role: "assistant", model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join("");
}

const server = createServer(async (request, response) => {
  const url = new URL(request.url ?? "/", `http://${request.headers.host}`);
  const name = basename(url.pathname);
  let body;
  if (url.pathname === "/v1/messages") {
    response.setHeader("content-type", "text/event-stream");
    body = modelAnswer(await text(request));
  } else if (url.pathname.startsWith("/npm/")) {
    body = npmPackage(name, url.origin);
  } else if (name && existsSync(join(dist, name))) {
    body = readFileSync(join(dist, name));
  }
  response.writeHead(body ? 200 : 404).end(body);
});
server.listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`);
});
process.stdin.on("end", () => process.exit()).resume();
