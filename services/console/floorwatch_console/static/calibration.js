// Calibrating a camera, by clicking the same spots of the floor in its picture and on the plan.

import { api, path } from "./api.js";
import { fill, h } from "./dom.js";
import { ask, button, card, field, fileButton, form, select, toast } from "./forms.js";
import { board, handle, line, planBoard } from "./outlines.js";
import { cameraIn, stillUrl } from "./setup-zones.js";
import { badge } from "./words.js";

const SIDES = ["picture", "plan"];
const HOW =
  "Click a spot on the floor in the picture, then the same spot on the plan. Mark four or " +
  "more, spread wide. Drag a point to correct it; Delete removes it.";

export async function calibrationTab(tab, cameraId) {
  const camera = cameraIn(tab.site, cameraId);
  const content = h("div.stack");
  const show = async (floor) => {
    const { plan } = await api.get("/map", { floor });
    if (!plan)
      return fill(
        content,
        h(
          "p.card.empty",
          "Calibrating needs a floor plan. ",
          h("a", { href: "#/setup/plan" }, "Add one"),
        ),
      );
    if (!floor) return fill(content, sizeOfPlan(tab, plan));
    const floors = tab.site.floors.map(({ id }) => [id, id]);
    const chooser =
      floors.length > 1 &&
      select("Floor", "floor", floors, {
        value: floor,
        onchange: ({ target }) => show(target.value),
      });
    return fill(content, chooser, editor(tab, camera, floor, plan));
  };
  return show(camera.calibration?.floor ?? tab.site.floors[0]?.id);
}

function sizeOfPlan({ save, redraw }, plan) {
  const width = field("How wide is the plan, in metres?", "width_m", {
    type: "number",
    step: "any",
    min: 0.1,
    required: true,
    hint: "From the picture’s left edge to its right.",
  });
  const submit = ({ width_m }) =>
    save({
      floors: [{ id: "ground", width_m: +width_m, height_m: (width_m * plan.height) / plan.width }],
    }).then(redraw);
  return card("The size of the floor", form(width, "Continue", submit));
}

function editor({ redraw }, camera, floor, plan) {
  const saved = camera.calibration?.floor === floor ? camera.calibration : null;
  let pairs = structuredClone(saved?.points ?? []);
  let imported = saved && !pairs.length ? saved : null;
  let asked = 0;
  const [layers, grid, result] = [
    { picture: h("div.layer"), plan: h("div.layer") },
    h("div.layer"),
    h("div.row", { role: "status" }),
  ];
  const add = (side, point) => {
    const pair = pairs.find((each) => !each[side]) ?? pairs[pairs.push({}) - 1];
    [pair[side], imported] = [point, null];
    draw();
  };
  const picture = board(
    stillUrl(camera),
    `The picture of ${camera.id}`,
    [grid, layers.picture],
    (point) => add("picture", point),
  );
  const still = picture.querySelector("img");
  const calibration = () => ({
    floor,
    picture_px: [still.naturalWidth, still.naturalHeight],
    ...(imported ?? { points: pairs.filter((pair) => pair.picture && pair.plan) }),
  });
  const fit = async () => {
    const mine = ++asked;
    const answer = await api
      .post("/calibration/fit", calibration())
      .catch((error) => ({ problem: error.message }));
    if (mine !== asked) return answer;
    fill(
      grid,
      answer.grid?.map((points) => line(points, "grid-line")),
    );
    fill(result, verdict(answer));
    return answer;
  };
  let settling;
  const mark = (side) => (pair, index) => {
    const moved = (to) => {
      pair[side] = to;
      clearTimeout(settling);
      settling = setTimeout(fit, 200);
    };
    const removed = () => draw(pairs.toSpliced(index, 1));
    return (
      pair[side] &&
      handle({
        label: `Point ${index + 1} on the ${side}`,
        text: index + 1,
        point: pair[side],
        moved,
        removed,
      })
    );
  };
  const draw = (kept = pairs) => {
    pairs = kept;
    for (const side of SIDES) fill(layers[side], pairs.map(mark(side)));
    fit();
  };
  const keep = (changes) =>
    api
      .patch(path`/site/cameras/${camera.id}`, changes)
      .then(() => toast("Saved."))
      .then(redraw);
  const submit = async () => {
    const { ok, problem, pin } = await fit();
    if (!ok) throw new Error(problem);
    await keep({ calibration: calibration(), ...(pin && { pin }) });
  };
  const importNumbers = (...files) =>
    askForNumbers(files, calibration().picture_px, (numbers) => {
      imported = numbers;
      draw([]);
    });
  still.addEventListener("load", () => draw());
  const tools = [
    button("Add a pair", () => SIDES.forEach((side) => add(side, [0.5, 0.5]))),
    button("Undo a pair", () => draw(pairs.slice(0, -1))),
    fileButton("Import a calibration", "", importNumbers, { multiple: true }),
    saved && button("Remove the calibration", () => keep({ calibration: null })),
  ];
  return [
    card(`Calibration of ${camera.id}`, form([h("p.muted", HOW), result], "Save", submit, tools)),
    h(
      "div.grid",
      picture,
      planBoard(plan, layers.plan, (point) => add("plan", point)),
    ),
  ];
}

function verdict({ ok, problem, advice, error_m, errors_m, grid_m }) {
  if (!ok) return [badge("Not yet", "notice"), problem];
  const worst =
    errors_m?.length > 4 && `Point ${errors_m.indexOf(Math.max(...errors_m)) + 1} fits least.`;
  const error = error_m !== null && `The error is ${error_m.toFixed(2)} m.`;
  const said = [error, worst, `The lines should lie on the floor, ${grid_m} m apart.`, advice];
  return [badge("Fits", "good", "check"), said.filter(Boolean).join(" ")];
}

async function askForNumbers(files, [widthPx, heightPx], use) {
  const texts = await Promise.all(files.map((file) => file.text()));
  const numbers = await api.post("/calibration/import", { texts });
  const pixels = (label, name, value) =>
    field(label, name, { type: "number", min: 1, required: true, value });
  const content = [
    h(
      "div.grid.halves",
      pixels("Width of its picture", "width", widthPx),
      pixels("Height of its picture", "height", heightPx),
    ),
    select("Its floor is measured in", "unit_m", [
      [1, "Metres"],
      [0.01, "Centimetres"],
      [0.001, "Millimetres"],
    ]),
  ];
  await ask("How it was calibrated", content, "Use", ({ width, height, unit_m }) =>
    use({ ...numbers, picture_px: [+width, +height], unit_m: +unit_m }),
  );
}
