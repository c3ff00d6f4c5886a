// Two sides' changes to one file, next to each other.

import { el, keyed } from "./dom.js";
import { ask, Refused } from "./link.js";
import { reader, unfold } from "./reader.js";
import { count, file as fileLink, rest } from "./words.js";

/** The rows around a marked one that are shown at first. */
const CONTEXT = 3;
const MAX_ROWS = 40;
const RETRY_MS = 3000;

/** @type {Map<string, { stamp: string, isAsking: boolean, halves?: Half[], failure?: string }>} */
const known = new Map();

/**
 * What was last fetched for a file, which stays in sight while a newer answer is on its way.
 * @param {string} id
 * @param {string} stamp Changes whenever either side's work does.
 */
function fetched(id, stamp) {
  const entry = known.get(id) ?? { stamp: "", isAsking: false };
  known.set(id, entry);
  if (entry.isAsking || entry.stamp === stamp) return entry;
  /** @param {Partial<typeof entry>} news */
  const settle = (news) => {
    Object.assign(entry, { isAsking: false }, news);
    reader.redraw();
  };
  entry.isAsking = true;
  ask({ part: "comparison", id }).then(
    (halves) => settle({ stamp, halves, failure: "" }),
    (error) => {
      entry.failure = `The changes could not be read. ${error instanceof Refused ? error.message : ""}`;
      reader.redraw();
      setTimeout(settle, RETRY_MS, {});
    },
  );
  return entry;
}

/**
 * @param {Meeting} file
 * @param {Link} link
 */
export function comparison(file, { sides }) {
  const work = sides.map((side) => [side.ts, side.files, side.has_uncommitted, side.is_elsewhere]);
  const { halves, failure } = fetched(file.id, JSON.stringify([file, work]));
  const columns = sides.map((side) => {
    const found = halves?.find((it) => it.side === side.name);
    return found && half(found, side, file);
  });
  const limits = new Set(halves?.map((it) => it.limit));
  return el(
    "div.comparison",
    failure ? el("p.note", failure) : !halves && el("p.note", "Reading both sides' changes…"),
    halves && el("div.halves", columns),
    [...limits].map((limit) => limit && el("p.note.limit", limit)),
  );
}

/**
 * @param {Half} it
 * @param {Side} side
 * @param {Meeting} file
 */
function half(it, side, file) {
  const nothing = it.limit ? "Its lines are not known here." : "It has no change to show in this file.";
  const column = el(
    "div.half",
    el("h4", el("span.name", side.name), " ", el("span.task", side.is_trunk ? "Trunk" : side.task)),
    it.changes.map((one) => change(one, `${file.id} ${side.name} ${one.path}`, file)),
    it.changes.length === 0 && el("p.about", nothing),
  );
  return keyed(side.name, column);
}

/**
 * @param {Change} it
 * @param {string} key
 * @param {Meeting} file
 */
function change(it, key, file) {
  const rows = it.rows.items;
  const hasMarks = rows.some((row) => row.is_marked);
  /** @type {(row: Row, at: number) => boolean} */
  const isNear = (_, at) =>
    rows.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some((it) => it.is_marked);
  const first = (hasMarks ? rows.filter(isNear) : rows).slice(0, MAX_ROWS);
  // A fold that would hide only unchanged lines is not worth its button.
  const isFolded = rows.some((row) => row.sign !== "same" && !first.includes(row));
  const shown = reader.open.has(key) ? rows : first;
  const mark = file.trouble === "break" ? "the name" : "conflict";
  const drawn = shown.flatMap((row, at) => {
    const before = shown[at - 1];
    const next = before && before.line + (before.sign === "removed" ? 0 : 1);
    const isAfterGap = before && row.sign !== "range" && row.line > next;
    return [isAfterGap && el("div.gap", "⋯"), line(row, row.is_marked && !before?.is_marked && mark)];
  });
  const block = el(
    "div.patch",
    el("p.about", fileLink(it.path), it.notes.length > 0 && ` ${it.notes.join(", ")}`),
    el("div.rows", drawn),
    isFolded && unfold(key, `Show the rest of this change, ${count(rows.length - first.length, "line")}`),
    (!isFolded || reader.open.has(key)) && rest(it.rows, "line"),
  );
  return keyed(it.path, block);
}

/**
 * @param {Row} row
 * @param {string | false} label For the first of a run of marked rows.
 */
function line(row, label) {
  const isNumbered = row.sign === "same" || row.sign === "added";
  return el(
    `div.row.is-${row.sign}${row.is_marked ? ".marked" : ""}`,
    row.sign !== "range" && el("span.number", isNumbered && String(row.line)),
    el("code", row.text),
    label && el("span.label", label),
  );
}
