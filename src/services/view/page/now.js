// The room as it is now.

import { along, el, keyed, set } from "./dom.js";
import { invitation, welcome } from "./join.js";
import { picture } from "./sides.js";
import { agent, ago, branch, clock, count, duration, file, hue, namer, person, rest } from "./words.js";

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
  const { overview, shared, sessions, claims } = room;
  const who = namer(sessions.items.map((it) => it.developer));
  const isShort = room.cut_at !== null && room.cut_at > room.now - room.window_minutes * 60_000;
  const period = isShort
    ? `the newest records, since ${clock(room.cut_at ?? 0)}`
    : `the last ${room.window_minutes} min`;
  const main = el(
    "div.column",
    shared.total > 0 &&
      section("In one working tree", shared, "file", "stack", sharedFile, "whose lines lie where"),
    sessions.total > 0
      ? section("Sessions", sessions, "session", "cards", (it) => session(it, snapshot, who), period)
      : welcome(snapshot),
  );
  const side = el(
    "div.column",
    claims.total > 0 && section("Claims", claims, "claim", "panel", (it) => claim(it, room.now)),
    about.diffs && diffs(about.diffs, room.now),
    glimpses(snapshot),
    about.is_on_server && sessions.total > 0 && invitation(),
  );
  const hasWork = overview?.sides.items.some((it) => !it.is_trunk);
  return [
    summary(snapshot),
    overview && hasWork && keyed("picture", el("div.picture", picture(overview, snapshot))),
    keyed("columns", el("div.columns", main, side)),
  ];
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
  const { overview } = room;
  const [working, idle] = ["working", "idle"].map(
    (presence) => room.sessions.items.filter((it) => it.presence === presence).length,
  );
  const isCut =
    room.sessions.total > room.sessions.items.length && working + idle === room.sessions.items.length;
  const sessions = `${isCut ? "At least " : ""}${count(working, "session")} working`;
  return el(
    "p.summary",
    overview ? outcome(overview) : el("span", "The sides have not been read yet"),
    el("span.period", sessions, idle > 0 && `, ${idle} idle`),
  );
}

/** @param {Overview} overview */
function outcome({ sides, counts }) {
  const unmerged = sides.total - sides.items.filter((side) => side.is_trunk).length;
  if (unmerged === 0) return [el("strong", "Nobody has unmerged work")];
  const { conflicts, breaks, duplicates, unknown } = counts;
  const isResolved = sides.items.some((side) => side.has_resolved);
  return [
    el("strong", count(unmerged, "side")),
    conflicts > 0
      ? set(el("button.alarm", `${count(conflicts, "pair")} in conflict`), {
          type: "button",
          "data-pair": "first",
        })
      : el("strong", `No ${isResolved ? "open " : unknown > 0 ? "known " : ""}conflict`),
    breaks > 0 && el("span", `${breaks} with a broken name`),
    duplicates > 0 && el("span", count(duplicates, "duplicate")),
    unknown > 0 && el("span", `${unknown} with no forecast`),
  ];
}

/** @param {Span[]} spans */
function lines(spans) {
  const shown = spans.slice(0, 3).map(([first, last]) => (first === last ? `${first}` : `${first}–${last}`));
  const isOne = spans.length === 1 && spans[0][0] === spans[0][1];
  return `${isOne ? "line" : "lines"} ${shown.join(", ")}${spans.length > 3 ? ", …" : ""}`;
}

/** @param {SharedFile} it */
function sharedFile(it) {
  const writers = it.writers.items;
  const length = 1.15 * Math.max(1, ...writers.flatMap((writer) => writer.lines.map((span) => span[1])));
  const who = namer(writers.map((writer) => writer.developer));
  /** @param {Writer} writer */
  const row = (writer) => {
    const marks = writer.lines.map(([first, last]) =>
      along(el("span.mark"), (first - 1) / length, last / length),
    );
    return el(
      `li.party.${hue(writer.developer)}`,
      el("div.who", who(writer.developer) && person(writer.developer), writer.task ?? "No task reported"),
      set(el("div.strip", marks), { "aria-hidden": "true" }),
      el("span.where", writer.lines.length > 0 ? lines(writer.lines) : "lines not known"),
    );
  };
  const branches = [...new Set(writers.map((writer) => writer.branch))];
  const head = el("div.head", el("h3", file(it.path)), el("div.facts", branches.map(branch)));
  return keyed(it.path, el("li.card.shared", head, el("ul", writers.map(row)), rest(it.writers, "teammate")));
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
 * @param {(developer: string) => string | false} who
 */
function session(it, { agents, room }, who) {
  const sides = room.overview?.sides.items ?? [];
  const onBranch = sides.filter((side) => !side.is_trunk && side.branch === it.branch);
  const own = onBranch.length > 1 ? onBranch.find((side) => side.developer === it.developer) : onBranch[0];
  const pairs = room.overview?.pairs.items.filter((pair) => pair.sides.some((at) => sides[at] === own)) ?? [];
  const conflicts = pairs.flatMap((pair) => pair.files.items).filter((file) => file.trouble === "conflict");
  const files = it.files.items.map(({ path, summary }) => {
    const isConflict = conflicts.some((file) => [file.path, file.other_path].includes(path));
    const note = isConflict ? el("span.flag", "conflict") : summary && change(summary);
    return keyed(path, el("li", file(path), note));
  });
  const title = el("h3", it.branch ? el("span.name", own?.name ?? it.branch) : person(it.developer));
  const by = !!it.branch && who(it.developer) && person(it.developer);
  const card = el(
    `li.card.session.${it.presence}`,
    el("div.head", title, el("span.presence", it.presence)),
    it.task ? el("p.task", it.task) : el("p.task.none", "No task reported"),
    files.length > 0 && el("ul.files", files),
    rest(it.files, "file"),
    el("div.facts", by, agent(it.client, agents), el("span", ago(it.ts, room.now))),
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
  const limit = about.is_on_server
    ? "The server cannot see anyone who has not joined this room."
    : "Work that is neither reported, on this machine nor fetched cannot be seen.";
  shown.append(el("p.note", limit));
  return shown;
}
