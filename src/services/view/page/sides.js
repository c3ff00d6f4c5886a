// The sides, in the order to merge them, and who meets whom.

import { el, keyed, set } from "./dom.js";
import { lanes } from "./lanes.js";
import { pairs } from "./pairs.js";
import { reader, unfold } from "./reader.js";
import { ago, count, hue, namer, rest, sign, TROUBLES } from "./words.js";

const MAX_ROWS = 30;
/** With more, the rows lie closer and can be searched. */
const MAX_ROOMY_ROWS = 12;
const MAX_CHIPS = 4;

/**
 * @param {Overview} overview
 * @returns {Link[]}
 */
function linksOf({ sides, pairs }) {
  return pairs.items.map((pair) => {
    const [a, b] = pair.sides.map((at) => sides.items[at]);
    const key = [a.name, b.name].sort().join(" ");
    return {
      pair,
      key,
      sides: [a, b],
      label: `${TROUBLES[pair.troubles[0]]}: ${a.name} and ${b.name}`,
      handle: { "data-pair": key, "data-file": pair.files.items[0]?.id ?? "" },
      isLit: key === reader.pointed,
    };
  });
}

/** @param {Side} side */
function isSought(side) {
  const search = reader.search.trim().toLowerCase();
  return [side.name, side.task, side.developer].some((text) => text?.toLowerCase().includes(search));
}

/**
 * The sides that were searched for and those that they meet, the ones that matter most first.
 * @param {Side[]} sides
 * @param {Link[]} links
 */
function ranked(sides, links) {
  const sought = sides.filter(isSought);
  const first = sought.filter((side) => side.is_trunk || side.is_ours);
  const active = sought.filter((side) => side.presence !== "resting").slice(0, MAX_ROWS / 2);
  return [...new Set([...first, ...active, ...links.flatMap((link) => link.sides), ...sought])];
}

/**
 * @param {Overview} overview
 * @param {Snapshot} snapshot
 */
export function picture(overview, snapshot) {
  const all = overview.sides.items;
  const links = linksOf(overview).filter((link) => link.sides.some(isSought));
  const wanted = ranked(all, links);
  const shown = new Set(reader.open.has("sides") ? wanted : wanted.slice(0, MAX_ROWS));
  const drawn = lanes(links.filter((link) => link.sides.every((side) => shown.has(side))));
  const who = namer(all.filter((side) => !side.is_trunk).map((side) => side.developer));
  // With some sides left out, a row without a line may yet meet one of them.
  const isCut = shown.size < overview.sides.total;
  const hasTrunk = all[0].is_trunk;

  /** @param {Side} side */
  const row = (side) => {
    const at = all.indexOf(side);
    const behind = links.filter((link) => link.sides[1] === side);
    const isLit = links.some((link) => link.isLit && link.sides.includes(side));
    const turn = drawn.starts(at) ? `span.turn.${hue(side.name)}.met` : "span.turn";
    const item = el(
      `li.side${side.is_trunk ? ".trunk" : ""}${isLit ? ".lit" : ""}`,
      drawn.beside(at),
      el(turn, !side.is_trunk && String(hasTrunk ? at : at + 1)),
      el("span.name", side.name),
      el("span.task", side.is_trunk ? "Trunk" : side.task),
      facts(
        side,
        [who(side.developer), isCut && side.pairs > 0 && `in ${count(side.pairs, "pair")}`],
        snapshot,
      ),
      (behind.length > 0 || side.rebase.total > 0) && meets(side, behind),
    );
    return keyed(side.name, item);
  };
  /** @type {(title: string, fits: (side: Side) => boolean) => (HTMLElement | false)[]} */
  const stage = (title, fits) => {
    const members = all.filter(fits);
    const visible = members.filter((side) => shown.has(side));
    if (visible.length === 0) return [];
    const tally = visible.length < members.length ? `${visible.length} of ${members.length}` : members.length;
    const heading = el("h3", title, " ", el("span.tally", String(tally)));
    return [
      !!title && keyed(title, el("div.stage", drawn.beside(all.indexOf(visible[0]) - 0.5), heading)),
      keyed(title, el("ul", visible.map(row))),
    ];
  };
  const order = el(
    shown.size > MAX_ROOMY_ROWS ? "div.order.panel.dense" : "div.order.panel",
    stage("", (side) => side.is_trunk),
    stage("Merge first, with no conflict", (side) => !side.is_trunk && side.rebase.total === 0),
    stage("Then rebase, and merge", (side) => side.rebase.total > 0),
    shown.size === 0 && el("p.nothing", "No side has that in its name, task or developer."),
  );
  const section = el(
    "section",
    el("div.title", el("h2", "Sides, in the order to merge them"), legend(links), search(all)),
    drawn.fit(order),
    wanted.length > MAX_ROWS && unfold("sides", `Show ${count(wanted.length - MAX_ROWS, "more side")}`),
    rest(overview.sides, "side"),
  );
  return [keyed("sides", section), links.length > 0 && pairs(links, overview)];
}

/** @param {Link[]} links */
function legend(links) {
  const used = new Set(links.map((link) => link.pair.troubles[0]));
  const entries = /** @type {Trouble[]} */ (Object.keys(TROUBLES)).filter((trouble) => used.has(trouble));
  return el(
    "p.legend",
    entries.map((trouble) => el("span", sign(trouble), TROUBLES[trouble])),
  );
}

/** @param {Side[]} sides */
function search(sides) {
  const about = {
    type: "search",
    placeholder: "Find a side",
    "aria-label": "Find a side",
    autocomplete: "off",
  };
  return (sides.length > MAX_ROOMY_ROWS || reader.search !== "") && set(el("input.find"), about);
}

/**
 * @param {Side} side
 * @param {(string | false)[]} notes
 * @param {Snapshot} snapshot
 */
function facts(side, notes, { about, room }) {
  const when = side.presence === "resting" ? el("span", ago(side.ts, room.now)) : presence(side);
  if (side.is_trunk) return el("span.facts", side.ts > 0 && when);
  const place = side.is_ours
    ? "this checkout"
    : side.is_elsewhere && !about.is_on_server && "another machine";
  const size = side.files > 0 && `${count(side.files, "file")}${side.has_uncommitted ? ", uncommitted" : ""}`;
  return el(
    "span.facts",
    [place, ...notes, size].map((text) => text && el("span", text)),
    side.ts > 0 && when,
  );
}

/** @param {Side} side */
function presence(side) {
  const word = side.presence === "idle" ? "idle" : "working";
  return el(`span.${word}`, el("span.presence", word));
}

/**
 * The earlier sides that one meets, and what it will have to resolve.
 * @param {Side} side
 * @param {Link[]} links
 */
function meets(side, links) {
  /** @param {Link} link */
  const chip = (link) => {
    const [trouble] = link.pair.troubles;
    const unseen = el("span.unseen", `${TROUBLES[trouble]}: ${side.name} and `);
    const button = el("button.chip", sign(trouble), unseen, link.sides[0].name);
    return keyed(link.key, set(button, { type: "button", ...link.handle }));
  };
  const chips = links.slice(0, MAX_CHIPS).map(chip);
  const left = side.rebase.total - side.rebase.items.length;
  const files = `${side.rebase.items.join(", ")}${left > 0 ? ` and ${count(left, "more file")}` : ""}`;
  return el(
    "div.meets",
    chips,
    side.meets > chips.length && el("span", `+${count(side.meets - chips.length, "side")}`),
    side.rebase.total > 0 && el("span", `Resolve ${files}`),
    side.has_resolved && el("span", "(a conflict is marked as resolved, and git will still stop at it)"),
  );
}
