// The floor plan, and where each camera is on it.

import { api, path } from "./api.js";
import { fill, h, inside } from "./dom.js";
import { removeButton } from "./editing.js";
import { button, card, field, fileButton, form, toast } from "./forms.js";
import { icon } from "./icons.js";
import { farPoint, fieldOfView, handle, planBoard } from "./outlines.js";
import { placeOf } from "./words.js";

const NEW_PIN = { x: 0.5, y: 0.6, heading_deg: 0, field_deg: 80, reach: 0.2 };
const HOW =
  "Drag a camera to where it hangs, and its dot to the far side of what it sees. The arrow " +
  "keys move them too.";

export async function planTab({ site, redraw }) {
  const { plan, cameras } = await api.get("/map");
  const here = site.cameras.filter(({ id }) => cameras.some((camera) => camera.id === id));
  const upload = fileButton(
    plan ? "Replace the plan" : "Upload a plan",
    "image/png,image/jpeg,image/webp",
    (file) => api.put("/plan", file).then(redraw),
  );
  if (!plan)
    return card(
      "Floor plan",
      h("p.muted", "A picture of the floor from above, as PNG, JPEG or WebP."),
      h("div.row", upload),
    );

  const [views, handles, list] = [h("div.layer"), h("div.layer"), h("ul.stack")];
  const changed = new Set();
  const pinned = () => here.filter(({ pin }) => pin);
  const drawViews = () =>
    fill(
      views,
      pinned().map(({ pin }) => fieldOfView(pin, plan, "view")),
    );
  const move = (camera, changes) => {
    camera.pin = changes && { ...camera.pin, ...changes };
    changed.add(camera);
    drawViews();
  };
  const draw = () => {
    drawViews();
    fill(
      handles,
      pinned().map((camera) => pinHandles(camera, plan, move)),
    );
    fill(
      list,
      here.map((camera) => entry(camera, move, draw)),
    );
  };
  const submit = async () => {
    for (const { id, pin } of changed) await api.patch(path`/site/cameras/${id}`, { pin });
    toast("Saved.");
  };
  draw();
  const remove = removeButton("the plan", "Cameras keep their positions for the next plan.", () =>
    api.delete("/plan").then(redraw),
  );
  const panel = form([h("h2", "Cameras on the plan"), h("small.muted", HOW), list], "Save", submit);
  return h(
    "div.beside",
    planBoard(plan, [views, handles]),
    h("aside.card.stack", panel, h("div.row", upload, remove)),
  );
}

function entry(camera, move, draw) {
  const toggle = () => {
    move(camera, camera.pin ? null : NEW_PIN);
    draw();
  };
  const label = camera.pin ? "Take off" : "Place";
  const oninput = ({ target }) => move(camera, { field_deg: +target.value });
  return h(
    "li",
    h(
      "div.row",
      h("b.grow", placeOf(camera)),
      button(label, toggle, { "aria-label": `${label} ${camera.id}`, "data-key": camera.id }),
    ),
    camera.pin &&
      field("Width of view", "field_deg", {
        type: "range",
        min: 10,
        max: 360,
        value: camera.pin.field_deg,
        oninput,
      }),
  );
}

function pinHandles(camera, plan, move) {
  const aimed = ([x, y]) => {
    const [right, up] = [x - camera.pin.x, ((camera.pin.y - y) * plan.height) / plan.width];
    const reach = Math.min(2, Math.max(0.01, Math.hypot(right, up)));
    move(camera, {
      heading_deg: Math.round((Math.atan2(right, up) * 180) / Math.PI),
      reach: +reach.toFixed(3),
    });
  };
  const aimHandle = () =>
    handle({
      label: `Aim of ${camera.id}`,
      point: inside(farPoint(camera.pin, plan)),
      moved: aimed,
    });
  const aim = h("span", aimHandle());
  const moved = ([x, y]) => {
    move(camera, { x, y });
    fill(aim, aimHandle());
  };
  const text = [icon("cameras"), h("span", placeOf(camera))];
  return [
    handle({ label: `Position of ${camera.id}`, text, point: [camera.pin.x, camera.pin.y], moved }),
    aim,
  ];
}
