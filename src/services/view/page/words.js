// The small pieces that both views are made of.

import { el, set } from "./dom.js";

const MINUTE = 60_000;
const HUES = 8;

/** @type {Record<Trouble, string>} */
export const TROUBLES = {
  conflict: "Conflict",
  break: "Broken name",
  duplicate: "Largely the same change",
  generated: "Conflict in a generated file",
  unknown: "No forecast",
};

/** @type {Map<string, number>} */
const hues = new Map();

/**
 * The class that gives a person or a side its colour. Colours are dealt in turn, so the first few never share one.
 * @param {string} name
 */
export function hue(name) {
  if (!hues.has(name)) hues.set(name, hues.size % HUES);
  return `hue-${hues.get(name)}`;
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number} ms */
export function duration(ms) {
  const minutes = Math.max(1, Math.round(ms / MINUTE));
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60
    ? count(Math.round(minutes / 60), "hour")
    : count(Math.round(minutes / 1440), "day");
}

/**
 * @param {number} ts
 * @param {number} now The server's time, since the reader's clock may be wrong.
 */
export function ago(ts, now) {
  return now - ts < MINUTE ? "just now" : `${duration(now - ts)} ago`;
}

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const DATE = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "short" });

/** A record's time may lie outside what a date can hold. @param {number} ts */
const dated = (ts) => Math.min(Math.max(ts, 0), 8.64e15);

/** @param {number} ts */
export const clock = (ts) => CLOCK.format(dated(ts));

/** @param {number} ts */
export const date = (ts) => DATE.format(dated(ts));

/**
 * @param {Record<string, string>} filter
 * @param {HTMLElement} link
 */
function toHistory(filter, link) {
  return set(link, { href: `#history?${new URLSearchParams(filter)}`, dir: "ltr" });
}

/** @param {string} developer */
export function person(developer) {
  const at = developer.indexOf("@");
  const parts = at > 0 ? [developer.slice(0, at), el("span.domain", developer.slice(at))] : [developer];
  return toHistory({ person: developer }, el(`a.person.${hue(developer)}`, parts));
}

/**
 * What to call each of some developers: the start of the address where that is enough, and nothing if all are one.
 * @param {string[]} developers
 * @returns {(developer: string) => string | false}
 */
export function namer(developers) {
  const all = [...new Set(developers.map((it) => it.toLowerCase()))];
  /** @param {string} developer */
  const short = (developer) => developer.split("@")[0] || developer;
  return (developer) => {
    const namesakes = all.filter((it) => short(it) === short(developer.toLowerCase()));
    return (
      (all.length > 1 || developers.length === 1) && (namesakes.length > 1 ? developer : short(developer))
    );
  };
}

/** @param {string} path */
export function spelt(path) {
  const name = path.lastIndexOf("/") + 1;
  return [name > 0 && el("span.folder", path.slice(0, name)), path.slice(name)];
}

/** @param {string} path */
export function file(path) {
  return toHistory({ path }, el("a.path", spelt(path)));
}

/** @param {Trouble} trouble */
export function sign(trouble) {
  return el(`span.sign.${trouble}`);
}

/** @param {string | null} name */
export function branch(name) {
  return name && el("span.branch", el("span.unseen", "on branch "), name);
}

/**
 * @param {string | null} id
 * @param {Record<string, string>} agents
 */
export function agent(id, agents) {
  return id && el("span", Object.hasOwn(agents, id) ? agents[id] : id);
}

/**
 * Says what a list left out.
 * @param {Few<unknown>} few
 * @param {string} noun
 */
export function rest(few, noun) {
  const left = few.total - few.items.length;
  return left > 0 && el("p.rest", `and ${count(left, `more ${noun}`)}`);
}
