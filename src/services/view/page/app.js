// Starts the page: which view shows, the theme, and whether what is shown is up to date.

import { byId, el, show } from "./dom.js";
import { ask, follow, Refused } from "./link.js";
import { now } from "./now.js";
import { listen } from "./reader.js";
import { carryPeriod, timeline } from "./timeline.js";
import { clock, count } from "./words.js";

const THEMES = ["auto", "light", "dark"];
const FILTERS = { person: "", path: "", minutes: "1440" };

/** @type {Snapshot | null} */
let snapshot = null;
/** When the page last knew that it was up to date, by the reader's clock. */
let heard = 0;
let state = "connecting";
let reason = "";

const isHistory = () => location.hash.startsWith("#history");

/** The filters are kept in the address, so that Back works and a link can be passed on. */
function filters() {
  const given = new URLSearchParams(location.hash.slice("#history?".length));
  return Object.fromEntries(Object.entries(FILTERS).map(([name, unset]) => [name, given.get(name) ?? unset]));
}

/** The form holds the period, also while the history is not shown. */
function keepPeriod() {
  const minutes = String(new FormData(form).get("minutes") ?? "");
  carryPeriod(minutes === FILTERS.minutes ? "" : minutes);
}

async function load() {
  /** @type {[Snapshot, Past | false]} */
  const [fresh, past] = await Promise.all([
    ask({ part: "snapshot" }),
    isHistory() && ask({ part: "history", ...filters() }),
  ]);
  snapshot = fresh;
  heard = Date.now();
  show(byId("label"), [fresh.about.label]);
  show(byId("now"), now(fresh));
  if (past) show(byId("timeline"), timeline(past, fresh.agents));
  keepPeriod();
  announce();
}

/**
 * @param {boolean} isLive
 * @param {unknown} [cause]
 */
function report(isLive, cause) {
  const refusal = cause instanceof Refused ? cause : null;
  if (isLive || cause) {
    state = isLive ? "live" : refusal?.status === 404 ? "gone" : "stale";
    reason = refusal?.message ?? "";
  } else if (state !== "gone") {
    state = "stale";
  }
  announce();
}

function announce() {
  const age = heard > 0 ? `This is the room as it was at ${clock(heard)}. ` : "";
  const renewal = snapshot?.about.is_on_server
    ? "Ask an admin of the room for a current one."
    : "Run agentmash view for a new one.";
  const restart =
    snapshot?.about.is_on_server === false ? "If agentmash view has stopped, run it again." : "";
  const [word, trouble] = {
    live: ["Live"],
    stale: ["Out of date", `${age}Trying to reconnect. ${reason || restart}`],
    gone: ["Out of date", `${age}This link no longer opens it. ${renewal}`],
  }[state] ?? ["Connecting"];
  byId("link").dataset.state = state;
  show(byId("link"), [word]);
  const notices = [trouble, ...(snapshot?.about.warnings ?? [])];
  show(
    byId("notices"),
    notices.map((text) => text && el("p.notice", text)),
  );
  const conflicts = snapshot?.room.conflict_count;
  const alarm = trouble ? word : conflicts && count(conflicts, "conflict");
  document.title = [alarm, snapshot?.about.label, "agentmash"].filter(Boolean).join(" · ");
}

function route() {
  for (const view of ["now", "history"]) {
    const isShown = (view === "history") === isHistory();
    byId(view).hidden = !isShown;
    byId(`to-${view}`).ariaCurrent = isShown ? "page" : null;
  }
  for (const [name, value] of Object.entries(isHistory() ? filters() : {})) {
    const field = form.elements.namedItem(name);
    if (field instanceof HTMLInputElement || field instanceof HTMLSelectElement) field.value = value;
  }
  keepPeriod();
}

/** @param {string} theme */
function wear(theme) {
  document.documentElement.dataset.theme = theme;
  show(byId("theme"), [`Theme: ${theme}`]);
}

/** A browser may refuse a page its storage. The theme then lasts as long as the page. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

const form = document.forms[0];
const refresh = follow(load, report);

listen(() => {
  if (snapshot) show(byId("now"), now(snapshot));
  keepPeriod();
});
route();
wear(THEMES.find((theme) => theme === storage()?.getItem("theme")) ?? "auto");

addEventListener("hashchange", () => {
  const wasInNow = byId("now").contains(document.activeElement);
  route();
  // The link that was followed is hidden now, and the keyboard needs a place to go on from.
  if (wasInNow) byId("history-title").focus({ preventScroll: true });
  scrollTo(0, 0);
  refresh();
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  const given = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  history.replaceState(null, "", `#history?${new URLSearchParams(given.filter(([, value]) => value))}`);
  keepPeriod();
  refresh();
});
byId("theme").addEventListener("click", () => {
  const theme = THEMES[(THEMES.indexOf(document.documentElement.dataset.theme ?? "") + 1) % THEMES.length];
  wear(theme);
  storage()?.setItem("theme", theme);
});
