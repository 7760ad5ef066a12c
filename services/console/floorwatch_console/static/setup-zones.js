// Drawing a camera's zones and privacy masks on its picture.

import { api, path, url } from "./api.js";
import { fill, h } from "./dom.js";
import { button, field, form, select, toast } from "./forms.js";
import { board, handle, outline } from "./outlines.js";

const KINDS = {
  area: "Area: only names the place",
  bed: "Bed: lying is normal",
  sofa: "Sofa: lying is excused",
  bench: "Bench: lying is excused",
  dangerous: "Dangerous: critical at once",
  stairs: "Stairs: being down is critical; no phones",
  crossing: "Crossing: no phones",
  restricted: "Restricted: nobody should stand here",
  barrier: "Barrier: a fence or gate, not to be climbed",
  walkway: "Walkway: no vehicles",
  door: "Door: where people board",
};
const HOW =
  "Click the picture to add a corner. Drag a corner, or move it with the arrow keys; Delete " +
  "removes it.";

export function cameraIn(site, cameraId) {
  const camera = site.cameras.find(({ id }) => id === cameraId);
  if (!camera) throw new Error("There is no camera of that name.");
  return camera;
}

export const stillUrl = (camera) => url(path`/cameras/${camera.id}/still`, { at: Date.now() });

export function zonesTab({ site, redraw }, cameraId) {
  const camera = cameraIn(site, cameraId);
  let shapes = [...camera.zones, ...camera.masks.map((mask) => ({ ...mask, kind: "mask" }))];
  let chosen = null;
  const [outlines, corners, list, tools] = [
    h("div.layer"),
    h("div.layer"),
    h("div.row"),
    h("div.stack"),
  ];

  const drawShapes = () => {
    fill(
      outlines,
      shapes.map((shape) => outline(shape.polygon, shape.kind, labelOf(shape))),
    );
    const entry = (shape) =>
      button(labelOf(shape), () => choose(shape), { "aria-pressed": String(shape === chosen) });
    fill(list, shapes.map(entry));
  };
  const drawCorners = () => {
    const corner = (point, index) =>
      handle({
        label: `Corner ${index + 1}`,
        point,
        moved: (to) => {
          chosen.polygon[index] = to;
          drawShapes();
        },
        removed: () => change(chosen.polygon.toSpliced(index, 1)),
      });
    fill(corners, chosen?.polygon.map(corner));
    drawShapes();
  };
  const change = (polygon) => {
    chosen.polygon = polygon;
    drawCorners();
  };
  const remove = () => {
    shapes = shapes.filter((shape) => shape !== chosen);
    choose(null);
  };
  const choose = (shape) => {
    chosen = shape;
    fill(tools, chosen && shapeTools(chosen, { drawShapes, change, remove }));
    drawCorners();
  };
  const add = (kind) => () => {
    shapes.push({ name: "", kind, polygon: [] });
    choose(shapes.at(-1));
    tools.querySelector("input").focus();
  };
  const submit = async () => {
    await api.patch(path`/site/cameras/${camera.id}`, settingsOf(shapes));
    toast("Saved.");
    await redraw();
  };

  choose(null);
  const picture = board(
    stillUrl(camera),
    `The picture of ${camera.id}`,
    [outlines, corners],
    (point) => chosen && change([...chosen.polygon, point]),
  );
  const adders = h(
    "div.row",
    button("New zone", add("area")),
    button("New privacy mask", add("mask")),
  );
  const panel = form(
    [h("h2", `Zones and masks of ${camera.id}`), adders, list, tools],
    "Save",
    submit,
  );
  return h("div.beside", picture, h("aside.card", panel));
}

const labelOf = ({ name, kind }) => (name ? `${name} (${kind})` : kind);

function shapeTools(shape, { drawShapes, change, remove }) {
  const oninput = ({ target }) => {
    shape[target.name] = target.value;
    drawShapes();
  };
  const isMask = shape.kind === "mask";
  return [
    field("Name", "name", { value: shape.name, required: !isMask, oninput }),
    isMask
      ? h("p.muted", "Nobody is shown what a mask covers. Falls behind it are still found.")
      : select("Kind", "kind", Object.entries(KINDS), { value: shape.kind, oninput }),
    h("small.muted", HOW),
    h(
      "div.row",
      button("Add a corner", () => change([...shape.polygon, nextCorner(shape.polygon)])),
      button("Undo a corner", () => change(shape.polygon.slice(0, -1))),
      button("Remove", remove),
    ),
  ];
}

/** For the keyboard: the corners of a square, then the middle of the closing edge. */
function nextCorner(polygon) {
  const square = [
    [0.4, 0.4],
    [0.6, 0.4],
    [0.6, 0.6],
    [0.4, 0.6],
  ];
  return (
    square[polygon.length] ?? [0, 1].map((axis) => (polygon[0][axis] + polygon.at(-1)[axis]) / 2)
  );
}

function settingsOf(shapes) {
  const unfinished = shapes.find(({ polygon }) => polygon.length < 3);
  if (unfinished)
    throw new Error(`Give ${labelOf(unfinished)} three corners or more, or remove it.`);
  return {
    zones: shapes.filter(({ kind }) => kind !== "mask"),
    masks: shapes
      .filter(({ kind }) => kind === "mask")
      .map(({ name, polygon }) => ({ name, polygon })),
  };
}
