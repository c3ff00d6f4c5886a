// Building and updating the page. Whatever a teammate wrote only ever becomes a text node.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @param {string} tag A tag's name, with any classes after dots.
 * @param {...(Child | Child[])} children
 */
export function el(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length > 0) element.className = classes.join(" ");
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, string>} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/**
 * Names an element among its siblings, so that it stays the same element from update to update.
 * @param {string} key
 * @param {HTMLElement} element
 */
export function keyed(key, element) {
  return set(element, { "data-key": key });
}

/**
 * Puts an element on a track.
 * @param {HTMLElement} element
 * @param {number} from The part of the track that lies before it, from 0 to 1.
 * @param {number} to
 */
export function along(element, from, to) {
  element.style.setProperty("--from", `${(100 * from).toFixed(2)}%`);
  element.style.setProperty("--width", `${(100 * (to - from)).toFixed(2)}%`);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/**
 * Makes a container show these children by changing only what differs, so that the focus, a selection and
 * whatever the reader has opened survive.
 * @param {HTMLElement} container
 * @param {Child[]} children
 */
export function show(container, children) {
  const focused = document.activeElement;
  patchChildren(container, el("div", children));
  // Moving an element takes the focus from it.
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

/**
 * Each child under its key, or else under its place among those of its kind.
 * @param {HTMLElement} parent
 */
function named(parent) {
  /** @type {Map<string, ChildNode>} */
  const nodes = new Map();
  for (const node of parent.childNodes) {
    let name = `${node.nodeName} ${node instanceof HTMLElement ? (node.dataset.key ?? "") : ""}`;
    while (nodes.has(name)) name += "\n";
    nodes.set(name, node);
  }
  return nodes;
}

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function patchChildren(old, fresh) {
  const known = named(old);
  const wanted = named(fresh);
  for (const [name, node] of known) if (!wanted.has(name)) node.remove();
  let next = old.firstChild;
  for (const [name, node] of wanted) {
    const kept = known.get(name);
    if (kept) patch(kept, node);
    if (kept && kept === next) next = kept.nextSibling;
    else old.insertBefore(kept ?? node, next);
  }
}

/**
 * @param {ChildNode} old
 * @param {ChildNode} fresh
 */
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    // The content security policy refuses a style attribute, and allows the same change through the object.
    if (name === "style") old.style.cssText = value;
    else if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}
