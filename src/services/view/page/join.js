// How to get into a room. These words say what `agentmash init` and `agentmash join` do, and no more.

import { el, keyed, set } from "./dom.js";

/** @param {string} text */
const code = (text) => el("code", text);

/** @param {string | null} link */
function steps(link) {
  const command = el("pre.command", link ? `agentmash join ${link}` : "agentmash init");
  const how = `${link ? "Install agentmash, and run" : "Run"} this in your clone of the repository:`;
  const effect =
    "It writes hooks for the agents that the repository is set up for, or else for Claude Code, and one for git.";
  const list = el(
    "ol.steps",
    el("li", how, command, effect),
    el("li", "For any other agent, run ", code("agentmash login"), " too, and follow what it says."),
    el("li", "Start a new session of your agent there. Its work shows here from then on."),
    el("li", "To show work that you do by hand, keep ", code("agentmash watch"), " running."),
  );
  const sent = el(
    "p.note",
    "Once it has joined, your machine sends file, branch and symbol names, line ranges, commit subjects and the ",
    "start of each prompt. It sends no code unless you run ",
    code("agentmash diffs on"),
    ".",
  );
  return [list, link && sent];
}

const warning = () => el("p.note", "Anyone who has this page's link can read, write and manage the room.");

/** @param {string} link */
export function invitation(link) {
  const how = el("details", el("summary", "Show how"), steps(link));
  return keyed("join", el("section", el("h2", "Join this room"), how, warning()));
}

/** @param {Snapshot} snapshot */
export function welcome({ about, room }) {
  const title = el("h2", `No agent has been at work in the last ${room.window_minutes} min`);
  const history = set(el("a", "history"), { href: "#history" });
  const earlier = el("p", "Earlier work is in the ", history, ". To show your own work here:");
  const link = about.join_link;
  return keyed("welcome", el("section.card.welcome", title, earlier, steps(link), link && warning()));
}
