// History: a lane of work blocks for each person, and the same blocks as a list.

import { along, el, keyed, set } from "./dom.js";
import { agent, branch, clock, count, date, duration, file, hue, person, rest } from "./words.js";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const MAX_LANES = 16;
/** Blocks of one person that overlap are stacked in up to this many rows. */
const MAX_ROWS = 4;
const STEPS = [1 / 6, 0.5, 1, 2, 3, 6, 12, 24, 48, 168].map((hours) => hours * HOUR);
const MAKERS = { agent: "", commit: "", person: "By hand", unknown: "Found on disk" };

/**
 * @param {Past} past
 * @param {Record<string, string>} agents
 */
export function timeline(past, agents) {
  const { blocks, cut_at } = past;
  const cut = cut_at && `Only the newest records were read, back to ${date(cut_at)}, ${clock(cut_at)}.`;
  const isTooLong = past.now - past.since > past.kept_days * DAY;
  const kept = `The room keeps ${count(past.kept_days, "day")}, so this period reaches back further than its records.`;
  const limit = cut || (isTooLong && kept);
  const warning = limit ? keyed("limit", el("p.notice", limit)) : null;
  if (blocks.total === 0) {
    const advice = isTooLong ? "" : " Try a longer period, or clear a filter.";
    return [warning, el("p.card.nothing", `No work matches.${advice}`)];
  }
  const days = [...grouped(blocks.items, (it) => date(it.end))].map(([day, items]) => {
    const rows = items.map((it) => row(it, agents));
    return keyed(day, el("section.day", el("h3", day), el("ul.panel", rows)));
  });
  return [warning, chart(past), ...days, rest(blocks, "block")];
}

/**
 * Puts a period into every link to the history, so that it is kept in a new tab too.
 * @param {string} minutes Empty for the usual one.
 */
export function carryPeriod(minutes) {
  for (const link of document.querySelectorAll('a[href^="#history"]')) {
    const filter = new URLSearchParams(link.getAttribute("href")?.slice("#history?".length));
    if ((filter.get("minutes") ?? "") === minutes) continue;
    if (minutes) filter.set("minutes", minutes);
    else filter.delete("minutes");
    link.setAttribute("href", `#history?${filter}`);
  }
}

/**
 * @param {Block[]} blocks
 * @param {(block: Block) => string} by
 */
function grouped(blocks, by) {
  /** @type {Map<string, Block[]>} */
  const groups = new Map();
  for (const block of blocks) groups.set(by(block), [...(groups.get(by(block)) ?? []), block]);
  return groups;
}

/** @param {Block} it */
function key(it) {
  return `${it.developer} ${it.session_id} ${it.start}`;
}

/**
 * Round times on the reader's clock.
 * @param {number} since
 * @param {number} now
 */
function ticks(since, now) {
  const step = STEPS.find((step) => (now - since) / step <= 6) ?? (now - since) / 4;
  const offset = new Date(now).getTimezoneOffset() * 60_000;
  const found = [];
  for (let ts = Math.ceil((since - offset) / step) * step + offset; ts < now; ts += step) {
    found.push({ ts, label: step < DAY ? clock(ts) : date(ts) });
  }
  return found;
}

/** @param {Past} past */
function chart({ blocks, now }) {
  // The chart starts with the oldest block, so that an hour's work is not a sliver of an empty day.
  const since = Math.min(now - HOUR / 2, ...blocks.items.map((it) => it.start - (now - it.start) / 20));
  /** @param {number} ts */
  const at = (ts) => Math.min(1, (ts - since) / (now - since));
  const marks = ticks(since, now);
  const people = [...grouped(blocks.items, (it) => it.developer)];
  const shown = people.slice(0, MAX_LANES).sort(([a], [b]) => a.localeCompare(b));

  const lanes = shown.map(([developer, items]) => {
    /** @type {{ end: number, bars: HTMLElement[] }[]} */
    const rows = [];
    for (const it of items.toSorted((a, b) => a.start - b.start)) {
      const free = rows.find((row) => row.end < it.start);
      if (!free && rows.length < MAX_ROWS) rows.push({ end: 0, bars: [] });
      const row = free ?? rows[rows.length - 1];
      const isWide = at(it.end) - at(it.start) > 0.06;
      const bar = el(`span.bar.${it.kind}`, isWide && it.task);
      set(bar, { title: `${clock(it.start)}–${clock(it.end)} ${it.task ?? ""}` });
      row.bars.push(keyed(key(it), along(bar, at(it.start), at(it.end))));
      row.end = Math.max(row.end, it.end);
    }
    const grid = marks.map(({ ts }) => along(el("span.rule"), at(ts), at(ts)));
    const bars = rows.map((row) => el("div.bars", row.bars));
    const track = set(el("div.track", grid, bars), { "aria-hidden": "true" });
    return keyed(developer, el(`div.lane.${hue(developer)}`, person(developer), track));
  });
  const labels = marks.filter(({ ts }) => at(ts) > 0.04 && at(ts) < 0.96);
  const axis = labels.map(({ ts, label }) => along(el("span.tick", label), at(ts), at(ts)));
  const scale = set(el("div.lane", el("span"), el("div.axis", axis)), { "aria-hidden": "true" });
  return keyed(
    "chart",
    el("div.card.chart", lanes, scale, rest({ items: shown, total: people.length }, "teammate")),
  );
}

/**
 * @param {Block} it
 * @param {Record<string, string>} agents
 */
function row(it, agents) {
  const isLong = clock(it.start) !== clock(it.end);
  const when = el(
    "div.span",
    isLong ? `${clock(it.start)}–${clock(it.end)}` : clock(it.end),
    isLong && el("span.when", duration(it.end - it.start)),
  );
  const facts = el(
    "div.facts",
    person(it.developer),
    branch(it.branch),
    MAKERS[it.kind] ? el("span", MAKERS[it.kind]) : agent(it.client, agents),
    it.edits > 0 && el("span", count(it.edits, "edit")),
    it.commits > 0 && el("span", count(it.commits, "commit")),
  );
  const task = it.task ? el("p.task", it.task) : el("p.task.none", "No task reported");
  const files = it.files.total > 0 && el("div.facts", it.files.items.map(file), rest(it.files, "file"));
  return keyed(key(it), el("li.block", when, el("div.work", task, facts, files)));
}
