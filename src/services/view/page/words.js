// The small pieces that both views are made of.

import { el, set } from "./dom.js";

const MINUTE = 60_000;
const HUES = 8;

/** @type {Map<string, number>} */
const hues = new Map();

/**
 * The class that gives a person their colour. Colours are dealt in turn, so the first few people never share one.
 * @param {string} developer
 */
export function hue(developer) {
  if (!hues.has(developer)) hues.set(developer, hues.size % HUES);
  return `hue-${hues.get(developer)}`;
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

/** @param {string} path */
export function file(path) {
  const name = path.lastIndexOf("/") + 1;
  return toHistory(
    { path },
    el("a.path", name > 0 && el("span.folder", path.slice(0, name)), path.slice(name)),
  );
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
