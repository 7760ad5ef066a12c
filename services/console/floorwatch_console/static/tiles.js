// A geographic map of {z}/{x}/{y} tiles in the Web Mercator projection.

import { ARROWS, fill, h } from "./dom.js";

const TILE_PX = 256;
const [MIN_ZOOM, MAX_ZOOM, FIT_ZOOM] = [2, 19, 17];
const KEY_PX = 64;

/** [x, y] in fractions of the world, from its north-west corner. */
function project({ latitude, longitude }) {
  const north = Math.asinh(Math.tan((latitude * Math.PI) / 180));
  return [longitude / 360 + 0.5, 0.5 - north / (2 * Math.PI)];
}

export class TileMap {
  #tiles = h("div.tiles");
  #marks = h("div.tiles");
  #loaded = new Map();
  #pins = [];
  #view = null;

  constructor(template, credit) {
    this.template = template;
    const zoom = (label, sign, steps) =>
      h("button", { "aria-label": label, onclick: () => this.#zoom(steps) }, sign);
    this.element = h(
      "div.geographic",
      {
        tabindex: 0,
        role: "group",
        "aria-label": "Geographic map. The arrow keys move it.",
        onpointermove: (event) => event.buttons && this.#pan(-event.movementX, -event.movementY),
        onkeydown: (event) => {
          if (!(event.key in ARROWS)) return;
          event.preventDefault();
          this.#pan(...ARROWS[event.key].map((way) => way * KEY_PX));
        },
      },
      this.#tiles,
      this.#marks,
      h("div.zoom", zoom("Zoom in", "+", 1), zoom("Zoom out", "−", -1)),
      credit && h("small.credit", credit),
    );
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** Pins are {latitude, longitude, element}. */
  show(pins) {
    this.#pins = pins.map((pin) => ({ at: project(pin), element: pin.element }));
    fill(
      this.#marks,
      pins.map((pin) => pin.element),
    );
    this.#draw();
  }

  #zoom(steps) {
    this.#view.zoom = Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, this.#view.zoom + steps));
    this.#draw();
  }

  #pan(...byPx) {
    const worldPx = TILE_PX * 2 ** this.#view.zoom;
    this.#view.middle = this.#view.middle.map((at, axis) => at + byPx[axis] / worldPx);
    this.#draw();
  }

  #fit(sizePx) {
    const axes = [0, 1].map((axis) => this.#pins.map((pin) => pin.at[axis]));
    const ends = axes.map((values) => [Math.min(...values), Math.max(...values)]);
    const zooms = ends.map(([low, high], axis) =>
      Math.floor(Math.log2((0.7 * sizePx[axis]) / TILE_PX / (high - low))),
    );
    const zoom = Math.max(MIN_ZOOM, Math.min(FIT_ZOOM, ...zooms));
    return { zoom, middle: ends.map(([low, high]) => (low + high) / 2) };
  }

  #draw() {
    const sizePx = [this.element.clientWidth, this.element.clientHeight];
    if (!sizePx[0] || !this.#pins.length) return;
    const { zoom, middle } = (this.#view ??= this.#fit(sizePx));
    const worldPx = TILE_PX * 2 ** zoom;
    const [left, top] = middle.map((at, axis) => Math.round(at * worldPx - sizePx[axis] / 2));
    const put = (element, x, y) =>
      Object.assign(element.style, { left: `${x - left}px`, top: `${y - top}px` });
    const wanted = new Map();
    for (const x of span(left, sizePx[0], zoom)) {
      for (const y of span(top, sizePx[1], zoom)) {
        const src = this.template.replace("{z}", zoom).replace("{x}", x).replace("{y}", y);
        wanted.set(src, this.#loaded.get(src) ?? h("img", { src, alt: "", draggable: "false" }));
        put(wanted.get(src), x * TILE_PX, y * TILE_PX);
      }
    }
    this.#loaded = wanted;
    fill(this.#tiles, [...wanted.values()]);
    for (const { at, element } of this.#pins) put(element, at[0] * worldPx, at[1] * worldPx);
  }
}

function* span(startPx, lengthPx, zoom) {
  const last = Math.min(2 ** zoom - 1, Math.floor((startPx + lengthPx) / TILE_PX));
  for (let tile = Math.max(0, Math.floor(startPx / TILE_PX)); tile <= last; tile++) yield tile;
}
