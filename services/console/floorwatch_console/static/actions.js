// What an operator can do about an incident.

import { api, may, path, session } from "./api.js";
import { h } from "./dom.js";
import { feed, isQueued } from "./feed.js";
import { ask, button, choices, field, select, toast } from "./forms.js";
import { icon } from "./icons.js";
import { isOfHealth } from "./types.js";
import { OUTCOMES, duration, linkTo, options, placeOf, titleOf } from "./words.js";

const STILL_DOWN = "urn:floorwatch:still-down";
const SHELF_S = [300, 900, 3600, 4 * 3600, 8 * 3600, 24 * 3600];

const keyed = (label, key, work, attributes) =>
  button([label, h("kbd", { "aria-hidden": "true" }, key)], work, {
    "aria-keyshortcuts": key,
    ...attributes,
  });

export async function act(incident, action, body) {
  feed.take(await api.post(path`/incidents/${incident.id}/${action}`, body));
}

export const acknowledgeButton = (incident) =>
  may("operator") &&
  incident.state === "unacknowledged" &&
  keyed("Acknowledge", "A", () => act(incident, "acknowledge"), { class: "urgent" });

export function actionButtons(incident) {
  if (!may("operator") || incident.state === "resolved") return [];
  const mayBeAnObject = incident.open && incident.type === "person_down" && !incident.drill;
  return [
    acknowledgeButton(incident),
    keyed("Resolve", "R", () => resolve(incident), {
      class: incident.state === "acknowledged" && "primary",
    }),
    button("Assign", () => assign(incident)),
    isQueued(incident) && button("Shelve", () => shelve(incident)),
    incident.state === "shelved" && button("Unshelve", () => act(incident, "unshelve")),
    mayBeAnObject && button("Not a person", () => silence(incident)),
  ];
}

/** Closes it, asking again if the server says that the person is still down. */
async function close(incident, action, title, fields, toBody) {
  const tick = choices("", "confirm", [
    ["yes", "I have checked that they are safe or being helped"],
  ]);
  const warning = h(
    "div.still-down.critical.stack",
    { hidden: true },
    h("strong.row", icon("critical"), "This person has not been seen to get up."),
    tick,
  );
  const insist = () => {
    warning.hidden = false;
    tick.querySelector("input").required = true;
  };
  if (incident.open && !incident.drill && isOfHealth(incident) && isQueued(incident)) insist();
  const submit = async ({ confirm, ...values }) => {
    await act(incident, action, { ...toBody(values), confirm: Boolean(confirm) }).catch((error) => {
      if (error.type === STILL_DOWN) insist();
      throw error;
    });
  };
  const content = [h("p.muted", titleOf(incident)), fields, field("Note", "note"), warning];
  if ((await ask(title, content, title, submit)) && isQueued(incident)) location.hash = "#/alarms";
}

function resolve(incident) {
  const chosen = incident.drill ? ["drill"] : [];
  const outcome = choices("What was it?", "outcome", Object.entries(OUTCOMES), chosen, "radio");
  outcome.querySelector("input").required = true;
  return close(incident, "resolve", "Resolve", outcome, (values) => values);
}

function shelve(incident) {
  const lengths = SHELF_S.map((seconds) => [seconds, duration(seconds)]);
  const length = select("For how long", "for_s", lengths, {
    hint: "Then it comes back and sounds.",
  });
  return close(incident, "shelve", "Shelve", length, (values) => ({
    ...values,
    for_s: +values.for_s,
  }));
}

async function assign(incident) {
  const names = (await api.all("/operators")).map(({ name }) => h("option", { value: name }));
  const who = field("Who is going", "assignee", {
    list: "operators",
    value: incident.assignee,
    placeholder: session.user.name,
    hint: "Anybody’s name. Leave it empty to take the assignment back.",
  });
  const content = [h("p.muted", titleOf(incident)), who, h("datalist", { id: "operators" }, names)];
  const submit = ({ assignee }) => act(incident, "assign", { assignee: assignee.trim() || null });
  await ask("Assign", content, "Assign", submit);
}

function silence(incident) {
  const effect =
    "Only for a poster, a mannequin or the like. It raises no more alarms " +
    "while it looks the same. Someone who falls on that spot still does. " +
    "You can undo this on the handover page.";
  const submit = async ({ note }) => {
    await api.post(path`/incidents/${incident.id}/silence`, { note, confirm: true });
    toast("The object is silenced.");
    location.hash = "#/alarms";
  };
  const content = [h("p", effect), field("What is it?", "note", { required: true })];
  return ask("Silence this object", content, "Silence", submit);
}

export function drillButton() {
  const drill = async () => {
    const cameras = (await api.all("/cameras")).map((camera) => [camera.id, placeOf(camera)]);
    const content = [
      h("p", "It sounds on every console and goes to the recipients, marked as a drill."),
      cameras.length > 0 && select("Where", "camera_id", cameras),
      select("Grade", "severity", options(["warning", "critical"])),
    ];
    const send = async (values) => (location.hash = linkTo(await api.post("/drills", values)));
    await ask("Send a drill", content, "Send", send);
  };
  return may("operator") && button("Send a drill", drill);
}
