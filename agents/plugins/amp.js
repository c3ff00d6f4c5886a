// @i-know-the-amp-plugin-api-is-wip-and-very-experimental-right-now
import { asker } from "./ask.js";

const ask = asker("CLIENT_ID", 5000);
const WRITERS = /^(edit_file|create_file|apply_patch|undo_edit|Bash|shell_command)$/;

/**
 * @typedef {{ thread?: { id: string }, tool?: string, toolUseID?: string, input?: object, status?: string, message?: string }} Event
 * @typedef {{ thread?: { parentThreadID?(): unknown } }} Context
 * @typedef {object} Amp
 * @property {(name: string, handler: (event: Event, context?: Context) => Promise<unknown>) => void} on
 * @property {(handler: () => Promise<unknown>) => void} [onDispose]
 * @property {{ get(): Promise<Record<string, unknown>> }} configuration
 * @property {{ filesModifiedByToolCall(event: Event): unknown[] | null, filePathFromURI(uri: unknown): string }} helpers
 * @property {{ workspaceRoot?: unknown }} system
 * @property {{ notify(text: string): unknown }} ui
 */

/**
 * What Amp does with a handler that throws is not documented, so none does.
 *
 * @template T
 * @param {() => T} action
 */
async function attempt(action) {
  try {
    return await action();
  } catch {
    return undefined;
  }
}

/** @param {Amp} amp */
export default async function agentmash(amp) {
  /** @type {Set<string>} */
  const threads = new Set();

  /** @type {(name: string, hook: string, event: Event) => ReturnType<typeof ask>} */
  const send = async (name, hook, event) => {
    const { thread, tool, toolUseID, status, message } = event;
    if (thread) threads.add(thread.id);
    const pathOf = (/** @type {unknown} */ uri) => amp.helpers.filePathFromURI(uri);
    const files = tool
      ? await attempt(() => amp.helpers.filesModifiedByToolCall(event)?.map(pathOf))
      : undefined;
    const directory = await attempt(() => pathOf(amp.system.workspaceRoot));
    const input = { ...event.input, files };
    const answer = await ask(name, {
      hook,
      directory,
      thread: { id: thread?.id },
      tool,
      toolUseID,
      status,
      message,
      input,
    });
    const told = answer.message;
    if (told) await attempt(() => amp.ui.notify(told));
    return answer;
  };

  amp.on("session.start", async (event) => void (await send("session_start", "session.start", event)));
  amp.on("agent.start", async (event, context) => {
    if (await attempt(() => context?.thread?.parentThreadID?.())) return {};
    const { note } = await send("prompt", "agent.start", event);
    return note ? { message: { content: note, display: false } } : {};
  });
  amp.on("tool.result", async (event) => {
    const tool = event.tool ?? "";
    if (WRITERS.test(tool) || /^[Rr]ead$/.test(tool)) await send("post_edit", "tool.result", event);
  });
  amp.on("agent.end", async (event) => void (await send("stop", "agent.end", event)));
  amp.onDispose?.(() =>
    Promise.all([...threads].map((id) => send("session_end", "dispose", { thread: { id } }))),
  );

  // The answer that lets a call through is "allow", which might overrule the person's own permission rules.
  const settings = await attempt(() => amp.configuration.get());
  const setting = (/** @type {string} */ name) => settings?.[`amp.${name}`] ?? settings?.[name];
  if (
    !settings ||
    setting("permissions") ||
    setting("guardedFiles.allowlist") ||
    setting("dangerouslyAllowAll") === false
  )
    return;
  amp.on("tool.call", async (event) => {
    const refusal = WRITERS.test(event.tool ?? "") && (await send("pre_edit", "tool.call", event)).refusal;
    return refusal ? { action: "reject-and-continue", message: refusal } : { action: "allow" };
  });
}
