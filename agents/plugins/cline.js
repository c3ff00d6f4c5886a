import { asker } from "./ask.js";

// Cline gives a handler three seconds, and switches off a plugin that keeps taking longer.
const ask = asker("CLIENT_ID", 2700);
const WRITERS = /^(editor|apply_patch|run_commands)$/;

/**
 * @typedef {object} Call
 * @property {{ conversationId?: string, messages?: { role: string }[] }} [snapshot]
 * @property {{ toolName: string, toolCallId: string }} [toolCall]
 * @property {unknown} [input]
 * @property {{ isError?: boolean, output?: { success?: boolean } }} [result]
 */

/** @type {string | undefined} One process can serve several projects, each with a copy of this module. */
let cwd;

/** @type {(event: string, hook: string, call: Call, messages?: object[]) => ReturnType<typeof ask>} */
const send = (event, hook, { snapshot, toolCall, input, result }, messages) =>
  ask(event, {
    hook,
    cwd,
    snapshot: { conversationId: snapshot?.conversationId, messages },
    toolCall: { toolName: toolCall?.toolName, toolCallId: toolCall?.toolCallId },
    input,
    result: { isError: result?.isError, output: { success: result?.output?.success } },
  });

export default {
  name: "agentmash",
  manifest: { capabilities: ["hooks"] },
  /** @type {(api: unknown, context?: { workspaceInfo?: { rootPath?: string } }) => void} */
  setup(_api, context) {
    cwd = context?.workspaceInfo?.rootPath;
  },
  hooks: {
    /** @param {Call} call */
    async beforeRun(call) {
      const prompts = call.snapshot?.messages?.filter((message) => message.role === "user");
      await send("prompt", "beforeRun", call, prompts?.slice(-1));
    },
    /** @param {Call} call */
    async beforeTool(call) {
      if (!WRITERS.test(call.toolCall?.toolName ?? "")) return undefined;
      const { refusal, note } = await send("pre_edit", "beforeTool", call);
      if (refusal) return { skip: true, reason: refusal };
      return note ? { appendContext: note } : undefined;
    },
    /** @param {Call} call */
    async afterTool(call) {
      const tool = call.toolCall?.toolName ?? "";
      if (tool !== "read_files" && !WRITERS.test(tool)) return undefined;
      const { note } = await send("post_edit", "afterTool", call);
      return note ? { appendContext: note } : undefined;
    },
  },
};
