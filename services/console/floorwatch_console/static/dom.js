// Builds elements. Strings become text nodes, so nothing that a user typed can become markup.

/** h("button.primary", {onclick}, "Save"). Null, false and undefined are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return dress(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

function dress(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...shown(rest));
  return element;
}

const isShown = (value) => value !== null && value !== undefined && value !== false;
const shown = (children) => children.flat(Infinity).filter(isShown);

/** Replaces the children. The keyboard's focus passes to the element of the same `data-key`. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...shown(children));
  if (focused) parent.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
  return parent;
}

const drawn = new WeakMap();

/** Fills only if `facts` changed, so that pictures do not blink and a click is not lost halfway. */
export function refill(parent, facts, draw) {
  const now = JSON.stringify(facts);
  if (drawn.get(parent) === now) return;
  drawn.set(parent, now);
  fill(parent, draw());
}

export const percent = (fraction) => `${fraction * 100}%`;

export const pause = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

/** Runs `work` now, and again `seconds` after each run, until the signal ends it. */
export async function every(seconds, signal, work) {
  while (!signal.aborted) {
    try {
      await work();
    } catch (error) {
      console.warn(error); // The banners tell of a lost server; the next run may find it again.
    }
    await pause(seconds);
  }
}

/** Where a pointer is in an element, as [x, y] in fractions of it. */
export function pointIn(element, event) {
  const box = element.getBoundingClientRect();
  return inside([(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height]);
}

export const inside = (point) => point.map((at) => +Math.min(1, Math.max(0, at)).toFixed(4));

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
