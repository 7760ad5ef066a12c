// Boxes and skeletons, drawn on the picture that they were measured in.

import { h } from "./dom.js";
import { words } from "./words.js";

const KEPT = 64;
const OLDEST_S = 1; // An older overlay would show people where they no longer are.
const VISIBLE = 0.5;
const [CALM, TROUBLE] = ["#7db8ff", "#ff7570"];
const LIMBS = [
  [9, 7, 5, 6, 8, 10],
  [15, 13, 11, 12, 14, 16],
  [5, 11],
  [6, 12],
]; // COCO joints.

export class Overlay {
  canvas = h("canvas", { "aria-hidden": "true" });
  #recent = [];

  constructor(video) {
    this.video = video;
  }

  add(overlay) {
    this.#recent = [...this.#recent.slice(1 - KEPT), overlay];
  }

  /** `timeS` is when the picture now shown was captured. */
  draw(timeS) {
    const overlay = this.#recent.findLast(({ time_s }) => time_s <= timeS + 0.005);
    const people = overlay && timeS - overlay.time_s <= OLDEST_S ? overlay.people : null;
    if (people === this.drawn) return;
    this.drawn = people;
    const { canvas, video } = this;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio); // This also clears it.
    canvas.height = Math.round((canvas.width * video.videoHeight) / video.videoWidth);
    for (const person of people ?? []) drawPerson(canvas.getContext("2d"), person);
  }
}

function drawPerson(pen, { xyxy, xyv, behaviours }) {
  const { width, height } = pen.canvas;
  const [left, top, right, bottom] = xyxy.map((at, index) => at * (index % 2 ? height : width));
  const label = behaviours
    .filter((name) => name !== "up")
    .map(words)
    .join(", ");
  const sizePx = Math.max(12 * devicePixelRatio, width / 50);
  pen.strokeStyle = pen.fillStyle = label ? TROUBLE : CALM;
  pen.lineWidth = sizePx / (label ? 5 : 8);
  Object.assign(pen, { shadowColor: "black", shadowBlur: 3 }); // To show on a pale floor.
  pen.strokeRect(left, top, right - left, bottom - top);
  pen.beginPath();
  for (const limb of LIMBS) {
    limb.forEach((joint, index) => {
      const [x, y, visibility] = xyv.slice(3 * joint);
      const joined = index > 0 && Math.min(visibility, xyv[3 * limb[index - 1] + 2]) > VISIBLE;
      if (joined) pen.lineTo(x * width, y * height);
      else pen.moveTo(x * width, y * height);
    });
  }
  pen.stroke();
  pen.shadowBlur = 0;
  if (!label) return;
  pen.font = `600 ${sizePx}px ${getComputedStyle(pen.canvas).fontFamily}`;
  const labelTop = Math.max(0, top - 1.5 * sizePx);
  pen.fillRect(left, labelTop, pen.measureText(label).width + sizePx, 1.5 * sizePx);
  pen.fillStyle = "#0e131a";
  pen.fillText(label, left + sizePx / 2, labelTop + 1.1 * sizePx);
}
