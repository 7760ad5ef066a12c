// Past incidents. The filters are in the address, so Back and bookmarks keep them.

import { api, path, url } from "./api.js";
import { h } from "./dom.js";
import { field, form, heading, pagedTable, select } from "./forms.js";
import { INCIDENT_COLUMNS, OUTCOMES, SEVERITIES, TYPES, options, placeOf } from "./words.js";

const PHONE_PX = 760;
const STATES = ["unacknowledged", "acknowledged", "shelved", "resolved", "logged"];

export async function historyPage(signal, filters = "") {
  const chosen = Object.fromEntries(new URLSearchParams(filters));
  const query = { ...chosen, since: midnight(chosen.since), until: midnight(chosen.until, 1) };
  const [cameras, found] = await Promise.all([
    api.all("/cameras"),
    pagedTable(
      (cursor) => api.get("/incidents", { ...query, cursor }),
      INCIDENT_COLUMNS,
      "No incident matches.",
    ),
  ]);
  const csv = h("a.button", { href: url("/incidents.csv", query), download: true }, "Export CSV");
  return [heading("History", csv), filterForm(chosen, cameras), found];
}

/** When a day, or a later one, starts where the operator is. */
function midnight(date, daysLater = 0) {
  if (!date) return null;
  const start = new Date(`${date}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return start.toISOString();
}

function filterForm(chosen, cameras) {
  const among = (label, name, values) =>
    select(label, name, [["", "Any"], ...values], { value: chosen[name] });
  const date = (label, name) =>
    field(label, name, { type: "date", value: chosen[name], max: "9999-12-30" });
  const fields = [
    date("From", "since"),
    date("To", "until"),
    among(
      "Camera",
      "camera_id",
      cameras.map((camera) => [camera.id, placeOf(camera)]),
    ),
    among("Type", "type", options(TYPES)),
    among("Grade", "severity", options(SEVERITIES)),
    among("State", "state", options(STATES)),
    among("Outcome", "outcome", Object.entries(OUTCOMES)),
    among("Drills", "drill", [
      ["false", "Without"],
      ["true", "Only"],
    ]),
  ];
  const apply = (values) => {
    const given = Object.entries(values).filter(([, value]) => value);
    location.hash = path`#/history/${new URLSearchParams(given)}`;
  };
  return h(
    "details.card.filters",
    { open: innerWidth > PHONE_PX || Object.keys(chosen).length > 0 },
    h("summary", "Filters"),
    form(
      h("div.grid.tight", fields),
      "Filter",
      apply,
      h("a.button", { href: "#/history" }, "Clear"),
    ),
  );
}
