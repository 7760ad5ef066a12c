// Polygons and handles over a picture. Points are [x, y] in fractions of it.

import { ARROWS, fill, h, inside, percent, pointIn, svg } from "./dom.js";

const [STEP, FINE_STEP] = [0.01, 0.002];

export const at = ([x, y]) => ({ left: percent(x), top: percent(y) });

const drawing = (kind, shape) =>
  svg(
    `svg.outline.${kind}`,
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    shape,
  );

export const line = (points, kind) => drawing(kind, svg("polyline", { points: points.join(" ") }));

export function outline(polygon, kind, name) {
  const middle = [0, 1].map(
    (axis) => polygon.reduce((sum, p) => sum + p[axis], 0) / polygon.length,
  );
  return [
    drawing(kind, svg("polygon", { points: polygon.join(" ") })),
    name && polygon.length > 0 && h("span.tag", { style: at(middle) }, name),
  ];
}

/** The point at the end of a camera's reach, so many degrees right of where it looks. */
export function farPoint({ x, y, heading_deg, reach }, plan, rightDeg = 0) {
  const angle = ((heading_deg + rightDeg) * Math.PI) / 180;
  return [x + reach * Math.sin(angle), y - (reach * Math.cos(angle) * plan.width) / plan.height];
}

export function wedge(pin, plan) {
  const arc = Array.from({ length: 25 }, (_, n) =>
    farPoint(pin, plan, (n / 24 - 0.5) * pin.field_deg),
  );
  return [[pin.x, pin.y], ...arc];
}

export const fieldOfView = (pin, plan, kind) => outline(wedge(pin, plan), kind);

/** A point that is dragged, or moved by the arrow keys. `moved` hears of each step. */
export function handle({ label, text, point, moved, removed }) {
  const element = h(
    "button.handle",
    { type: "button", "aria-label": label, "data-key": label },
    text,
  );
  const move = (to) => {
    Object.assign(element.style, at((point = to)));
    moved(point);
  };
  Object.assign(element.style, at(point));
  element.onclick = (event) => event.stopPropagation();
  element.onpointerdown = (event) => element.setPointerCapture(event.pointerId);
  element.onpointermove = (event) => {
    if (element.hasPointerCapture(event.pointerId)) move(pointIn(element.closest(".board"), event));
  };
  element.onkeydown = (event) => {
    if (["Delete", "Backspace"].includes(event.key)) removed?.();
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const step = event.shiftKey ? FINE_STEP : STEP;
    move(inside(point.map((value, axis) => value + step * ARROWS[event.key][axis])));
  };
  return element;
}

/** A picture with layers on it. `clicked` is given the point. */
export function board(src, alt, layers, clicked) {
  const onclick = (event) => clicked?.(pointIn(event.currentTarget, event));
  const picture = h("img", { src, alt, draggable: "false" });
  const element = h(clicked ? "div.board.drawable" : "div.board", { onclick }, picture, layers);
  picture.onload = () =>
    element.style.setProperty("--shape", picture.naturalWidth / picture.naturalHeight);
  picture.onerror = () => fill(element, h("p.card.empty", `${alt} cannot be shown now.`));
  return element;
}

/** A plan on white paper would glare, so it is shown inverted. */
export function planBoard(plan, layers, clicked) {
  const element = board(plan.url, "Floor plan", layers, clicked);
  element.querySelector("img").addEventListener("load", ({ target }) => {
    const pen = new OffscreenCanvas(16, 16).getContext("2d");
    pen.drawImage(target, 0, 0, 16, 16);
    const greens = pen.getImageData(0, 0, 16, 16).data.filter((_, index) => index % 4 === 1);
    target.classList.toggle("paper", greens.toSorted()[greens.length / 2] > 127);
  });
  return element;
}
