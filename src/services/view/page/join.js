// How to get into a room. These words say what `agentmash init` and `agentmash join` do, and no more.

import { el, keyed, set } from "./dom.js";

/** @param {string} text */
const code = (text) => el("code", text);

/** @param {boolean} isTeam */
function steps(isTeam) {
  const command = el("pre.command", isTeam ? "agentmash join LINK" : "agentmash init");
  const how = `${isTeam ? "Install agentmash, and run" : "Run"} this in your clone of the repository:`;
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
  return [list, isTeam && sent];
}

const whichLink = () =>
  el("p.note", "LINK is the invitation that an admin gave you. This page's own address can only read.");

export function invitation() {
  const how = el("details", el("summary", "Show how"), steps(true));
  return keyed("join", el("section", el("h2", "Join this room"), how, whichLink()));
}

/** @param {Snapshot} snapshot */
export function welcome({ about, room }) {
  const title = el("h2", `No agent has been at work in the last ${room.window_minutes} min`);
  const history = set(el("a", "history"), { href: "#history" });
  const earlier = el("p", "Earlier work is in the ", history, ". To show your own work here:");
  const isTeam = about.is_on_server;
  return keyed("welcome", el("section.card.welcome", title, earlier, steps(isTeam), isTeam && whichLink()));
}
