// What the next shift must know: what is open, shelved, silenced or unwatched.

import { act } from "./actions.js";
import { api, may, path } from "./api.js";
import { every, h, refill } from "./dom.js";
import { button, card, heading, table } from "./forms.js";
import { snapshotUrl } from "./recordings.js";
import { INCIDENT_COLUMNS, cameraState, placeOf, recipientState, when } from "./words.js";

export async function handoverPage(signal) {
  const sections = h("div.stack");
  const draw = async () => {
    const [{ time_s, ...state }, recipients] = await Promise.all([
      api.get("/handover"),
      api.all("/recipients"),
    ]);
    refill(sections, [state, recipients], () => report(state, recipients, draw));
  };
  await draw();
  every(3, signal, draw);
  return [
    heading(
      "Shift handover",
      button("Print", () => print()),
    ),
    sections,
  ];
}

function report({ open, more_open, shelved, silenced, unwatched, faults }, recipients, redraw) {
  const undo = (label, work) => (item) =>
    may("operator") && button(label, () => work(item).then(redraw), { "data-key": item.id });
  const section = (title, items, columns, whenEmpty, more) =>
    card(`${title} (${items.length})`, table(items, columns, whenEmpty), more);
  const incident = { ...INCIDENT_COLUMNS, "Last note": ({ notes }) => notes.at(-1)?.text };
  const unshelve = undo("Unshelve", (each) => act(each, "unshelve"));
  const silence = {
    Object: (each) =>
      h("img.small", {
        src: snapshotUrl(each.incident_id),
        alt: "",
        onerror: (event) => event.target.remove(),
      }),
    What: (each) => each.note,
    Camera: (each) => each.camera_id,
    Silenced: (each) => `${when(each.time_s)} by ${each.by}`,
    "": undo("Stop silencing", (each) => api.delete(path`/silences/${each.id}`)),
  };
  const camera = { Camera: placeOf, State: cameraState, Cause: (each) => each.cause };
  return [
    faults.length > 0 && section("Faults", faults, { Fault: (each) => each.message }),
    section(
      "Open",
      open,
      incident,
      "No alarm is open.",
      more_open && h("p.muted", "There are more in History."),
    ),
    section("Shelved", shelved, { ...incident, "": unshelve }, "Nothing is shelved."),
    h(
      "div.grid",
      section("Silenced", silenced, silence, "No object is silenced."),
      section("Unwatched", unwatched, camera, "No camera is unwatched."),
    ),
    section(
      "Recipients",
      recipients,
      { Name: (each) => each.name, Duty: duty, State: recipientState },
      "None is named, so alarms show only on consoles.",
    ),
  ];
}

const duty = ({ on_duty, step }) =>
  (on_duty ? "On duty" : "Off duty") + (step ? `, at escalation ${step}` : "");
