// The room as it is now.

import { along, el, keyed, set } from "./dom.js";
import { invitation, welcome } from "./join.js";
import { agent, ago, branch, clock, count, duration, file, hue, person, rest } from "./words.js";

/** @type {Record<Outlook, string>} */
const OUTLOOKS = {
  conflict: "Conflict",
  unknown: "No forecast",
  shared: "Same working tree",
  clean: "Merges cleanly",
};

/** @type {Record<Sight, string>} */
const SIGHTS = {
  saves: "Editing by hand",
  disk: "Seen only in files on disk",
  commits: "Seen only through commits",
  branch: "Seen only through a branch",
  quiet: "No session lately",
  unseen: "Not seen at all, but commits to trunk",
};

/** @param {Snapshot} snapshot */
export function now(snapshot) {
  const { about, room } = snapshot;
  const { contests, sessions, claims } = room;
  const main = el(
    "div.column",
    contests.total > 0 &&
      section("Contested files", contests, "file", "stack", contest, "whose lines lie where"),
    sessions.total > 0
      ? section("Sessions", sessions, "session", "cards", (it) => session(it, snapshot))
      : welcome(snapshot),
  );
  const side = el(
    "div.column",
    claims.total > 0 && section("Claims", claims, "claim", "panel", (it) => claim(it, room.now)),
    about.diffs && diffs(about.diffs, room.now),
    glimpses(snapshot),
    about.join_link && sessions.total > 0 && invitation(about.join_link),
  );
  return [summary(snapshot), el("div.columns", main, side)];
}

/**
 * @template T
 * @param {string} title
 * @param {Few<T>} few
 * @param {string} noun
 * @param {string} look The list's class.
 * @param {(item: T) => HTMLElement} draw
 * @param {string} [aside]
 */
function section(title, few, noun, look, draw, aside) {
  const heading = el("h2", title, " ", el("span.tally", String(few.total)), aside && el("span.aside", aside));
  const list = few.total > 0 && el(`ul.${look}`, few.items.map(draw));
  return keyed(title, el("section", heading, list, rest(few, noun)));
}

/** @param {Snapshot} snapshot */
function summary({ room }) {
  const [working, idle] = ["working", "idle"].map(
    (presence) => room.sessions.items.filter((it) => it.presence === presence).length,
  );
  const isCut =
    room.sessions.total > room.sessions.items.length && working + idle === room.sessions.items.length;
  const conflicts = room.conflict_count;
  const isShort = room.cut_at !== null && room.cut_at > room.now - room.window_minutes * 60_000;
  const period = isShort
    ? `The newest records, since ${clock(room.cut_at ?? 0)}`
    : `The last ${room.window_minutes} min`;
  return el(
    "p.summary",
    conflicts > 0 && el("strong.alarm", `${count(conflicts, "conflict")} forecast`),
    el("strong", `${isCut ? "At least " : ""}${count(working, "session")} working`),
    idle > 0 && el("span", `${idle} idle`),
    el("span.period", period),
  );
}

/** @param {Span[]} spans */
function lines(spans) {
  const shown = spans.slice(0, 3).map(([first, last]) => (first === last ? `${first}` : `${first}–${last}`));
  const isOne = spans.length === 1 && spans[0][0] === spans[0][1];
  return `${isOne ? "line" : "lines"} ${shown.join(", ")}${spans.length > 3 ? ", …" : ""}`;
}

/** @param {Contest} it */
function contest(it) {
  const last = Math.max(1, ...it.parties.items.flatMap((party) => party.lines.map((span) => span[1])));
  const length = Math.max(last, it.line_count ?? Math.ceil(last * 1.15));
  /** @type {(kind: string, spans: Span[]) => HTMLElement[]} */
  const marks = (kind, spans) =>
    spans.map(([first, last]) => along(el(`span.${kind}`), (first - 1) / length, Math.min(1, last / length)));

  /** @param {Party} party */
  const row = (party) => {
    const isClashing = party.outlook === "conflict";
    const strip = el(
      "div.strip",
      isClashing && marks("clash", it.conflicts),
      party.deleted ? marks("mark.deleted", [[1, length]]) : marks("mark", party.lines),
    );
    const where = party.deleted
      ? "deleted it"
      : party.lines.length > 0
        ? lines(party.lines)
        : "lines not known";
    return el(
      `li.party.${hue(party.developer)}`,
      el("div.who", person(party.developer), branch(party.branch)),
      set(strip, { "aria-hidden": "true", title: party.task ?? "" }),
      el("span.where", where, isClashing && el("span.unseen", ", in conflict")),
    );
  };
  const place = it.conflicts.length > 0 && ` at ${lines(it.conflicts)}`;
  const head = el("div.head", el("h3", file(it.path)), el("span.badge", OUTLOOKS[it.outlook], place));
  const parties = el("ul", it.parties.items.map(row));
  return keyed(it.path, el(`li.card.contest.${it.outlook}`, head, parties, rest(it.parties, "teammate")));
}

/**
 * The size of an edit, with the rest of its summary left to a tooltip.
 * @param {string} summary
 */
function change(summary) {
  const size = summary.match(/\+\d+\/-\d+|\d+ lines?/)?.[0] ?? summary;
  return set(el("span.change", size), { title: summary });
}

/**
 * @param {Session} it
 * @param {Snapshot} snapshot
 */
function session(it, { agents, room }) {
  const files = it.files.items.map(({ path, summary }) => {
    const isConflict = room.contests.items.some(
      (other) =>
        other.path === path &&
        other.parties.items.some(
          (party) =>
            party.outlook === "conflict" && party.developer === it.developer && party.branch === it.branch,
        ),
    );
    const note = isConflict ? el("span.flag", "conflict") : summary && change(summary);
    return keyed(path, el("li", file(path), note));
  });
  const card = el(
    `li.card.session.${it.presence}`,
    el("div.head", el("h3", person(it.developer)), el("span.presence", it.presence)),
    it.task ? el("p.task", it.task) : el("p.task.none", "No task reported"),
    files.length > 0 && el("ul.files", files),
    rest(it.files, "file"),
    el("div.facts", branch(it.branch), agent(it.client, agents), el("span", ago(it.ts, room.now))),
  );
  return keyed(`${it.developer} ${it.id}`, card);
}

/**
 * @param {Claim} it
 * @param {number} now
 */
function claim(it, now) {
  const until = it.expires === null ? "until merged" : `${duration(it.expires - now)} left`;
  const paths = it.paths.items.map((path) => el("li", path === "." ? "The whole repository" : file(path)));
  const head = el("div.head", person(it.developer), el("span.when", until));
  return keyed(
    it.id,
    el("li.claim", head, el("p.task", it.task), el("ul.files", paths), rest(it.paths, "path")),
  );
}

/**
 * Code is shown as it was written, but for characters that could hide or reorder it.
 * @param {string} text
 */
function visible(text) {
  return text.replace(/(?![\n\t\r])[\p{Cc}\p{Cf}]/gu, "\ufffd");
}

/**
 * @param {Diff[]} items
 * @param {number} now
 */
function diffs(items, now) {
  /** @type {(tag: string, label: string, text: string | null) => HTMLElement | false} */
  const side = (tag, label, text) => !!text && el(`pre.${tag}`, el("span.unseen", label), visible(text));
  /** @param {Diff} it */
  const diff = (it) => {
    const by = el("span.when", `${visible(it.developer)}, ${ago(it.ts, now)}`);
    const details = el(
      "details",
      el("summary", el("span.path", visible(it.file_path ?? "")), by),
      side("removed", "Before: ", it.before),
      side("added", "After: ", it.after),
      it.truncated && el("p.rest", "Only part of this edit is shown."),
    );
    return keyed(String(it.event_id), el("li.diff", details));
  };
  const shown = section("Latest diffs", { items, total: items.length }, "diff", "panel", diff);
  if (items.length === 0)
    shown.append(el("p.note", "This room streams diffs, from the machines that allow it too."));
  return shown;
}

/** @param {Snapshot} snapshot */
function glimpses({ about, room }) {
  /** @param {Glimpse} it */
  const glimpse = (it) =>
    el(
      "li.glimpse",
      el("div.head", person(it.name), it.ts !== null && el("span.when", ago(it.ts, room.now))),
      el("div.facts", el("span", SIGHTS[it.sight]), branch(it.branch)),
    );
  const shown = section("Out of sight", room.glimpses, "teammate", "panel", (it) =>
    keyed(it.name, glimpse(it)),
  );
  const limit = about.join_link
    ? "The server cannot see anyone who has not joined this room."
    : "Work that is neither reported, on this machine nor fetched cannot be seen.";
  shown.append(el("p.note", limit));
  return shown;
}
