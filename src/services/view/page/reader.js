// What the reader has opened, unfolded and searched for. It is kept here, so that it outlasts every update.

import { byId, el, keyed, set } from "./dom.js";

export const reader = {
  /** The keys of the files that are open, and of the lists that are shown whole. @type {Set<string>} */
  open: new Set(),
  search: "",
  /** The key of the pair that the pointer or the keyboard is on. */
  pointed: "",
  /** The key of the pair that was last gone to. */
  chosen: "",
  redraw() {},
};

/**
 * A button that opens and closes whatever has this key.
 * @param {string} key
 * @param {HTMLElement} button
 */
export function toggle(key, button) {
  const state = { type: "button", "data-toggle": key, "aria-expanded": String(reader.open.has(key)) };
  return keyed(key, set(button, state));
}

/**
 * The button under a list that shows only part of itself at first.
 * @param {string} key
 * @param {string} label
 */
export function unfold(key, label) {
  return toggle(key, el("button.unfold", reader.open.has(key) ? "Show fewer" : label));
}

/**
 * The value of a data attribute on an event's target, or on what holds it.
 * @param {Event} event
 * @param {string} name
 */
function datum({ target }, name) {
  return target instanceof Element ? target.closest(`[data-${name}]`)?.getAttribute(`data-${name}`) : null;
}

/** @param {Event} event */
function click(event) {
  const [key, pair, file] = ["toggle", "pair", "file"].map((name) => datum(event, name));
  if (key && !reader.open.delete(key)) reader.open.add(key);
  if (file) reader.open.add(file);
  if (pair) reader.chosen = pair;
  if (key || pair) reader.redraw();
  if (!pair) return;
  const cards = [...byId("now").querySelectorAll("li.pair")];
  // The summary names no pair, and so leads to the first.
  const card = cards.find((it) => it.getAttribute("data-key") === pair) ?? cards.at(0);
  const first = card?.querySelector("button") ?? card;
  if (first instanceof HTMLElement) first.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "center" });
}

/** @param {Event} event */
function point(event) {
  const pair = datum(event, "pair") ?? "";
  if (pair === reader.pointed) return;
  reader.pointed = pair;
  // An update moves the focus back to where it was, and must not be drawn again from within.
  requestAnimationFrame(reader.redraw);
}

/** @param {() => void} redraw */
export function listen(redraw) {
  reader.redraw = redraw;
  const root = byId("now");
  root.addEventListener("click", click);
  root.addEventListener("pointerover", point);
  root.addEventListener("focusin", point);
  root.addEventListener("input", ({ target }) => {
    if (target instanceof HTMLInputElement) reader.search = target.value;
    redraw();
  });
}
