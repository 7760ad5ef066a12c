// The floors: each one's plan, its size, and the two anchors that put it on the Earth.

import { api } from "./api.js";
import { h } from "./dom.js";
import { removeButton, withItem } from "./editing.js";
import { ask, button, card, field, fileButton, table } from "./forms.js";
import { board, handle } from "./outlines.js";

const CORNERS = [
  [0.1, 0.1],
  [0.9, 0.9],
];
const HOW = "Drag each mark to a spot whose latitude and longitude you know. Keep them far apart.";

export async function floorsTab({ site, save, redraw }) {
  const maps = await Promise.all(site.floors.map(({ id }) => api.get("/map", { floor: id })));
  const planOf = (floor) => maps[site.floors.indexOf(floor)].plan;
  const keep = (old, floor) => save({ floors: withItem(site.floors, old, floor) }).then(redraw);
  const upload = (floor) => async (file) => {
    const plan = await api.put(`/plan?${new URLSearchParams({ floor: floor.id })}`, file);
    await keep(floor, sized(floor, floor.width_m, plan));
  };
  const remove = (floor) => save({ floors: site.floors.filter((each) => each !== floor) }).then(redraw);
  const isRemovable = (floor) => floor !== site.floors[0] || site.floors.length === 1;
  const actions = (floor) => [
    fileButton("Upload its plan", "image/png,image/jpeg,image/webp", upload(floor)),
    button("Width", () => askWidth(floor, planOf(floor), keep)),
    planOf(floor) && button("Anchors", () => askAnchors(floor, planOf(floor), keep)),
    isRemovable(floor) &&
      removeButton(floor.id, "No camera may still be calibrated on it.", () => remove(floor)),
  ];
  const columns = {
    Floor: ({ id }) => id,
    Size: ({ width_m, height_m }) => `${width_m.toFixed(1)} by ${height_m.toFixed(1)} m`,
    "On the Earth": ({ anchors }) => (anchors.length ? "Anchored" : "Not anchored"),
    Actions: actions,
  };
  const { plan } = site.floors.length ? {} : await api.get("/map");
  return card(
    "Floors",
    table(site.floors, columns, "Add a floor to calibrate cameras on it."),
    h(
      "div.row",
      button("Add a floor", () => askWidth(null, plan, keep)),
    ),
  );
}

const sized = (floor, width_m, plan) => ({
  ...floor,
  width_m,
  height_m: plan ? (width_m * plan.height) / plan.width : width_m,
});

function askWidth(floor, plan, keep) {
  const width = { type: "number", step: "any", min: 0.5, required: true, value: floor?.width_m };
  const content = [
    !floor && field("Name", "id", { required: true }),
    field("How wide is its plan, in metres?", "width_m", width),
  ];
  return ask(floor?.id ?? "A new floor", content, "Save", ({ id, width_m }) =>
    keep(floor, sized(floor ?? { id }, +width_m, plan)),
  );
}

function askAnchors(floor, plan, keep) {
  const points = CORNERS.map((corner, index) => floor.anchors[index]?.plan ?? corner);
  const marks = points.map((point, index) =>
    handle({
      label: `Anchor ${index + 1}`,
      text: index + 1,
      point,
      moved: (to) => (points[index] = to),
    }),
  );
  const degrees = (label, name, index) =>
    field(`${label} of ${index + 1}`, name, {
      type: "number",
      step: "any",
      value: floor.anchors[index]?.[name],
    });
  const fields = points.map((_, index) => [
    degrees("Latitude", "latitude", index),
    degrees("Longitude", "longitude", index),
  ]);
  const content = [
    h("p.muted", HOW),
    board(plan.url, "Floor plan", h("div.layer", marks)),
    h("div.grid.halves", fields),
  ];
  return ask(`Anchors of ${floor.id}`, content, "Save", (_, data) => {
    const [latitudes, longitudes] = [data.getAll("latitude"), data.getAll("longitude")];
    const given = [...latitudes, ...longitudes].filter(Boolean).length;
    if (given % 4) throw new Error("Give both latitudes and both longitudes, or none.");
    const anchor = (plan, n) => ({ plan, latitude: +latitudes[n], longitude: +longitudes[n] });
    return keep(floor, { ...floor, anchors: given ? points.map(anchor) : [] });
  });
}
