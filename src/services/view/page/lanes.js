// The lines beside the list of sides. One runs down from each side that a later one meets, with a mark at each of those.

import { el, set } from "./dom.js";
import { hue } from "./words.js";

/** With more lanes than these, the lines would crowd out the names. The rows say the same in words. */
const MAX_LANES = 20;
const MAX_PHONE_LANES = 6;

/** @typedef {{ from: number, to: number, lane: number, links: Link[] }} Line */

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {number} value
 */
function given(element, name, value) {
  element.style.setProperty(name, String(value));
  return element;
}

/**
 * Short lines lie nearest to the names, so that few cross.
 * @param {Link[]} links
 */
function layOut(links) {
  /** @type {Map<number, Line>} */
  const lines = new Map();
  for (const link of links) {
    const [from, to] = link.pair.sides;
    const line = lines.get(from) ?? { from, to, lane: 0, links: [] };
    line.to = Math.max(line.to, to);
    line.links.push(link);
    lines.set(from, line);
  }
  /** @type {Line[]} */
  const placed = [];
  for (const line of [...lines.values()].sort((a, b) => a.to - a.from - (b.to - b.from))) {
    const beside = placed.filter((other) => other.from <= line.to && line.from <= other.to);
    while (beside.some((other) => other.lane === line.lane)) line.lane++;
    placed.push(line);
  }
  return placed;
}

/** @param {Link[]} links Those between the sides that are shown. */
export function lanes(links) {
  const all = layOut(links);
  const lines = all.some((line) => line.lane >= MAX_LANES) ? [] : all;
  const width = Math.max(0, ...lines.map((line) => line.lane + 1));
  /** @type {(tag: string, line: Line) => HTMLElement} */
  const inLane = (tag, line) => given(el(tag), "--lane", line.lane);

  /** @type {(line: Line, at: number) => HTMLElement[]} */
  const pieces = (line, at) => {
    const isLit = line.links.some((link) => link.isLit && at <= link.pair.sides[1]);
    const part = at === line.from ? "start" : at === line.to ? "end" : "through";
    const rail = inLane(`span.rail.${part}.${hue(line.links[0].sides[0].name)}${isLit ? ".lit" : ""}`, line);
    const link = line.links.find((link) => link.pair.sides[1] === at);
    if (!link) return [rail];
    const mark = set(inLane(`span.sign.${link.pair.troubles[0]}`, line), link.handle);
    return [rail, inLane("span.tie", line), set(mark, { title: link.label })];
  };
  return {
    /** @param {HTMLElement} list */
    fit: (list) => set(given(list, "--lanes", width), { "data-wide": String(width > MAX_PHONE_LANES) }),
    /** @param {number} at */
    starts: (at) => all.some((line) => line.from === at),
    /** @param {number} at A side's place, or a half for what stands between two. */
    beside(at) {
      const passing = lines.filter((line) => line.from <= at && at <= line.to);
      const drawn = passing.flatMap((line) => pieces(line, at));
      return set(el("div.lanes", drawn), { "aria-hidden": "true" });
    },
  };
}
