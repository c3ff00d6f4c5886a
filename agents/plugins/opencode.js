import { asker } from "./ask.js";

const ask = asker("CLIENT_ID", 5000);
const TOOLS = /^(read|edit|write|apply_patch|notebook_edit|bash)$/;

/** @typedef {{ sessionID: string, tool?: string }} Input */
/** @typedef {{ lineStart?: number, lineEnd?: number, totalLines?: number }} Shown */
/** @typedef {{ id: string, sessionID: string, messageID: string, type: string, text?: string, synthetic?: boolean }} Part */

/**
 * Any exception from a handler refuses the tool or replaces its result, so only a refusal is ever thrown.
 *
 * @param {{ directory: string, client?: { tui?: { showToast(toast: object): Promise<unknown> } } }} host
 */
export const AgentMash = async ({ directory, client }) => {
  /** @type {Map<string, string>} The top session of each subagent's. */
  const roots = new Map();
  /** @type {Set<string>} */
  const sessions = new Set();
  /** @type {Map<string, Promise<import("./ask.js").Answer>>} What a session was told at its start. */
  const greetings = new Map();

  /** @type {(event: string, session: string, payload: object) => ReturnType<typeof ask>} */
  const send = async (event, session, payload) => {
    const root = roots.get(session);
    sessions.add(root ?? session);
    const answer = await ask(event, { directory, root, subagent: root && session, ...payload });
    try {
      if (answer.message)
        await client?.tui?.showToast({ body: { message: answer.message, variant: "warning" } });
    } catch {
      // There is no screen to show it on.
    }
    return answer;
  };

  return {
    /** @type {(input: Input, output: { args?: unknown }) => Promise<void>} */
    "tool.execute.before": async (input, output) => {
      if (input?.tool === "read" || !TOOLS.test(input?.tool ?? "")) return;
      const payload = { hook: "tool.execute.before", input, output: { args: output?.args } };
      const { refusal } = await send("pre_edit", input.sessionID, payload);
      if (refusal) throw new Error(refusal);
    },
    /** @type {(input: Input, output: { output?: unknown, metadata?: { display?: Shown } }) => Promise<void>} */
    "tool.execute.after": async (input, output) => {
      if (!TOOLS.test(input?.tool ?? "")) return;
      const { lineStart, lineEnd, totalLines } = output?.metadata?.display ?? {};
      const shown = totalLines ? { metadata: { display: { lineStart, lineEnd, totalLines } } } : undefined;
      const payload = { hook: "tool.execute.after", input, output: shown };
      const { note } = await send("post_edit", input.sessionID, payload);
      if (note && typeof output?.output === "string") output.output += `\n\n${note}`;
    },
    /** @type {(input: Input, output: { parts?: Part[] }) => Promise<void>} */
    "chat.message": async (input, output) => {
      const typed = output?.parts?.find((part) => part.type === "text" && !part.synthetic);
      if (!typed) return;
      const greeting = await greetings.get(input.sessionID);
      greetings.delete(input.sessionID);
      const { note } = await send("prompt", input.sessionID, {
        hook: "chat.message",
        input,
        output: { parts: [typed] },
      });
      const text = [greeting?.note, note].filter(Boolean).join("\n\n");
      const { id, sessionID, messageID } = typed;
      if (text)
        output.parts?.push({ id: `${id}a`, sessionID, messageID, type: "text", text, synthetic: true });
    },
    /** @type {(input: { event?: { type: string, properties?: { sessionID?: string, info?: { parentID?: string } } } }) => Promise<void>} */
    event: async (input) => {
      const { type, properties } = input?.event ?? {};
      const [session, parent] = [properties?.sessionID, properties?.info?.parentID];
      if (!session) return;
      if (type === "session.created" && parent) roots.set(session, roots.get(parent) ?? parent);
      else if (type === "session.created") greetings.set(session, send("session_start", session, { input }));
      else if (type === "session.idle") await send("stop", session, { input });
    },
    dispose: async () => {
      const end = (/** @type {string} */ sessionID) =>
        ask("session_end", { hook: "dispose", directory, input: { sessionID } });
      await Promise.all([...sessions].map(end));
    },
  };
};
