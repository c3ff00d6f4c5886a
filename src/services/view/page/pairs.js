// The pairs of sides that need attention, each with the files that it meets in.

import { comparison } from "./comparison.js";
import { el, keyed, set } from "./dom.js";
import { reader, toggle, unfold } from "./reader.js";
import { count, rest, sign, spelt, TROUBLES } from "./words.js";

const MAX_PAIRS = 20;
const MAX_FILES = 3;

/** @param {Meeting} file */
const isOpen = (file) => reader.open.has(file.id);

/**
 * @param {Link[]} links
 * @param {Overview} overview
 */
export function pairs(links, overview) {
  const shown = links.filter(
    (link, at) =>
      at < MAX_PAIRS ||
      reader.open.has("pairs") ||
      link.key === reader.chosen ||
      link.pair.files.items.some(isOpen),
  );
  const section = el(
    "section",
    el("h2", "Pairs that need attention ", el("span.tally", String(links.length))),
    el("ul.panel.pairs", shown.map(pair)),
    links.length > MAX_PAIRS && unfold("pairs", `Show all ${count(links.length, "pair")}`),
    rest(overview.pairs, "pair"),
  );
  return keyed("pairs", section);
}

/** @param {Link} link */
function pair(link) {
  const { files, troubles } = link.pair;
  const [a, b] = link.sides.map((side) => el("span.name", side.name));
  const key = `files of ${link.key}`;
  const shown = files.items.filter((file, at) => at < MAX_FILES || reader.open.has(key) || isOpen(file));
  const item = el(
    "li.pair",
    el(
      "div.head",
      el("h3", a, " and ", b),
      troubles.map((trouble) => el(`span.verdict.${trouble}`, sign(trouble), TROUBLES[trouble])),
    ),
    shown.map((file) => meeting(file, link)),
    files.items.length > MAX_FILES &&
      unfold(key, `Show ${count(files.items.length - MAX_FILES, "more file")}`),
    reader.open.has(key) && rest(files, "file"),
  );
  return keyed(link.key, set(item, { tabindex: "-1" }));
}

/**
 * @param {Meeting} file
 * @param {Link} link
 */
function meeting(file, link) {
  const why = file.why.split("`").map((part, at) => (at % 2 === 1 ? el("code", part) : part));
  const button = el(
    "button.opener",
    el("span.path", spelt(file.path), file.other_path ? [" or ", ...spelt(file.other_path)] : []),
    " ",
    el("span.why", file.place && `${file.place} · `, why),
  );
  const item = el(
    `div.meeting.${file.trouble}`,
    toggle(file.id, button),
    isOpen(file) && comparison(file, link),
  );
  return keyed(file.id, item);
}
