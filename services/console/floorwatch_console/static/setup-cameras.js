// Adding, testing and changing cameras, one at a time or from a CSV file.

import { api, path } from "./api.js";
import { every, fill, h, refill } from "./dom.js";
import { coordinateFields, coordinatesOf, removeButton, scheduleSelect } from "./editing.js";
import { ask, button, card, choices, field, fileButton, select, table, toast } from "./forms.js";
import { teachingState } from "./teaching.js";
import { badge, cameraState, count } from "./words.js";

const CSV_HINT =
  "A CSV file has the columns id, source, username, password, place and area. Only source " +
  "is required.";

export async function camerasTab(tab) {
  const { site, redraw, signal } = tab;
  const states = new Map(site.cameras.map(({ id }) => [id, h("div.row")]));
  const lessons = new Map(site.cameras.map(({ id }) => [id, h("div.row")]));
  every(2, signal, async () => {
    for (const { id, state, cause, teaching } of await api.all("/cameras")) {
      if (lessons.has(id)) refill(lessons.get(id), teaching, () => teachingState(teaching));
      if (states.has(id))
        refill(states.get(id), [state, cause], () => [cameraState({ state }), cause]);
    }
  });
  const remove = (camera) => () => api.delete(path`/site/cameras/${camera.id}`).then(redraw);
  const columns = {
    Name: (camera) => h("b", camera.id),
    Place: (camera) => camera.place,
    Address: (camera) => h("span.muted", camera.source),
    State: (camera) => states.get(camera.id),
    Teaching: (camera) => lessons.get(camera.id),
    "": (camera) => [
      button("Edit", () => edit(tab, camera), {
        "aria-label": `Edit ${camera.id}`,
        "data-key": camera.id,
      }),
      h("a.button", { href: path`#/setup/zones/${camera.id}` }, "Zones and masks"),
      h("a.button", { href: path`#/setup/behaviours/${camera.id}` }, "Behaviours"),
      site.floors && h("a.button", { href: path`#/setup/calibration/${camera.id}` }, "Calibrate"),
      removeButton(
        camera.id,
        "It will no longer be watched. Its incidents are kept.",
        remove(camera),
      ),
    ],
  };
  return card(
    "Cameras",
    h(
      "div.row",
      button("Add a camera", () => edit(tab), { class: "primary" }),
      fileButton("Add many from CSV", ".csv,.txt,text/csv", (file) => importCsv(file, redraw)),
      h("small.muted", CSV_HINT),
    ),
    table(site.cameras, columns, "No camera yet."),
  );
}

const verdict = ({ ok, cause, codec, width, height }) =>
  ok
    ? [badge("Works", "good", "check"), `${codec}, ${width} × ${height}`]
    : [badge("Fails", "fault", "cross"), cause];

function edit({ site, redraw }, camera) {
  const result = h("div.row", { role: "status" });
  const test = async ({ target }) => {
    const values = Object.fromEntries(new FormData(target.closest("form")));
    fill(result, "Testing. It can take ten seconds.");
    const tested = await api
      .post("/site/camera-test", { ...connection(values), id: camera?.id })
      .catch((error) => ({ cause: error.message }));
    fill(result, verdict(tested));
  };
  const submit = async (values) => {
    const settings = {
      ...connection(values),
      place: values.place.trim(),
      area: values.area.trim(),
      schedule: values.schedule || null,
      enabled: Boolean(values.enabled),
      coordinates: coordinatesOf(values),
    };
    if (camera) await api.patch(path`/site/cameras/${camera.id}`, settings);
    else await api.post("/site/cameras", { id: values.id.trim(), ...settings });
    await redraw();
  };
  const title = camera ? `Camera ${camera.id}` : "Add a camera";
  return ask(title, [cameraFields(site, camera), result], "Save", submit, button("Test", test));
}

const connection = ({ source, username, password, transport }) => ({
  source: source.trim(),
  username: username.trim() || null,
  password: password || null,
  transport,
});

function cameraFields(site, camera) {
  const given = (label, name, more) => field(label, name, { value: camera?.[name], ...more });
  return [
    !camera &&
      field("Name", "id", {
        required: true,
        maxlength: 100,
        hint: "Short, and unlike any other camera’s.",
      }),
    given("Address", "source", {
      required: true,
      placeholder: "rtsp://192.0.2.10/stream1",
      autocapitalize: "none",
    }),
    h(
      "div.grid.tight",
      given("User name", "username", { autocapitalize: "none" }),
      given("Password", "password", { type: "password", autocomplete: "new-password" }),
    ),
    given("Place", "place", { hint: "Where to send help, in the words that staff use." }),
    h(
      "details",
      h("summary", "Area, schedule and more"),
      h(
        "div.grid.halves",
        given("Area", "area", { placeholder: "Ward, floor or building" }),
        scheduleSelect("Watched", site, camera?.schedule),
        coordinateFields(camera?.coordinates),
        select(
          "Transport",
          "transport",
          [
            ["tcp", "TCP"],
            ["udp", "UDP"],
          ],
          { value: camera?.transport },
        ),
        choices("", "enabled", [["yes", "Switched on"]], camera?.enabled === false ? [] : ["yes"]),
      ),
    ),
  ];
}

async function importCsv(file, redraw) {
  toast("Testing the cameras in the file.");
  const { items } = await api.post("/site/camera-import", file, { test: true });
  const results = table(
    items,
    { Name: (each) => each.id, Test: verdict },
    "The file lists no camera.",
  );
  const submit = () => api.post("/site/camera-import", file).then(redraw);
  await ask(`Cameras in ${file.name}`, results, `Add ${count(items.length, "camera")}`, submit);
}
