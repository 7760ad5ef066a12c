// One incident: what, where, for how long, the pictures, and what has been done about it.

import { act, actionButtons } from "./actions.js";
import { api, may, path } from "./api.js";
import { every, h, refill } from "./dom.js";
import { feed } from "./feed.js";
import { card, field, form } from "./forms.js";
import { liveView } from "./live.js";
import { clipPlayer, snapshot } from "./recordings.js";
import { badge, count, gradeOf, kindOf, placeOf, stateOf, timeDown, when, words } from "./words.js";

const DELIVERY_TONES = { sent: "good", waiting: "fault", abandoned: "fault", superseded: "notice" };

export function incidentView(incident, signal) {
  const [head, still, why, done, told] = [
    "div",
    "div.screen",
    "ul.reasons",
    "ol.log",
    "ol.log",
  ].map((tag) => h(tag));
  const fetchLog = async (list, name, draw) => {
    const { items } = await api.get(path`/incidents/${incident.id}/${name}`);
    refill(list, items, () => draw(items));
  };
  const drawLogs = () =>
    Promise.all([fetchLog(done, "timeline", timeline), fetchLog(told, "deliveries", deliveries)]);
  const draw = () => {
    refill(head, incident, () => headline(incident));
    refill(why, [incident.reasons, incident.signs], () => reasons(incident));
    refill(still, [incident.has_snapshot, incident.severity], () => [
      snapshot(incident) || h("p.status", "No snapshot"),
      h("span.caption", "Snapshot"),
    ]);
  };
  const changed = ({ detail }) => {
    if (detail.id !== incident.id || detail.revision <= incident.revision) return;
    incident = detail;
    draw();
    drawLogs().catch(console.warn);
  };
  feed.addEventListener("incident", changed, { signal });
  every(3, signal, async () => {
    await drawLogs();
    changed({ detail: await api.get(path`/incidents/${incident.id}`) }); // A lost feed misses some.
  });
  draw();
  return h(
    "article.incident.stack",
    h("a.back", { href: "#/alarms" }, "‹ All alarms"),
    head,
    h(
      "div.pictures",
      clipPlayer(incident, signal),
      still,
      incident.camera_id && liveView(incident.camera_id, signal),
    ),
    h(
      "div.grid.thirds",
      card("Why", why),
      card("What was done", done, may("operator") && noteForm(incident)),
      card("Who was told", told),
    ),
  );
}

function headline(incident) {
  const [label, time] = timeDown(incident);
  return h(
    `header.headline.card.${incident.severity}.${incident.state}`,
    h(
      "div",
      h("div.row", gradeOf(incident), h("span.state", stateOf(incident))),
      h("h2", kindOf(incident), " · ", placeOf(incident)),
    ),
    h("div.timer", h("span.muted", label), time),
    h("div.row.actions", actionButtons(incident)),
  );
}

function reasons({ reasons, signs, start_s, camera_id }) {
  return [
    signs.length > 0 &&
      h(
        "li.row",
        signs.map((sign) => badge(words(sign), "notice")),
      ),
    reasons.filter(Boolean).map((reason) => h("li", reason[0].toUpperCase() + reason.slice(1))),
    h("li.muted", `Began ${when(start_s)}`, camera_id && `, seen by ${camera_id}`),
  ];
}

const entry = (timeS, ...text) => h("li", h("time.muted", when(timeS)), h("span", text));

function timeline(entries) {
  const deeds = entries.filter(({ action }) => action !== "watched");
  const viewers = new Set(
    entries.filter((each) => !deeds.includes(each)).map(({ actor }) => actor),
  );
  const line = ({ time_s, action, actor, detail }) =>
    entry(
      time_s,
      h("b", words(action)),
      actor !== "floorwatch" && ` by ${actor}`,
      detail && `: ${detail}`,
    );
  return [
    viewers.size > 0 && h("li.muted", `Watched by ${[...viewers].join(", ")}`),
    deeds.toReversed().map(line),
  ];
}

function deliveries(items) {
  const line = ({ recipient, event, state, error, attempts, sent_s, created_s }) =>
    entry(
      sent_s ?? created_s,
      h("b", recipient),
      `, ${event} `,
      badge(words(state), DELIVERY_TONES[state]),
      state !== "sent" && error && ` ${error} (${count(attempts, "try", "tries")})`,
    );
  return items.length ? items.toReversed().map(line) : h("li.muted", "Nobody outside the console.");
}

function noteForm(incident) {
  const note = form(field("Note", "text", { required: true }), "Add note", async (values) => {
    await act(incident, "notes", values);
    note.reset();
  });
  note.className = "inline";
  return note;
}
