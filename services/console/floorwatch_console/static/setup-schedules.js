// Named times of the week, for cameras and recipients.

import { h } from "./dom.js";
import { removeButton, withItem } from "./editing.js";
import { ask, button, card, choices, field, table } from "./forms.js";
import { options, words } from "./words.js";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const NEW_PERIOD = { days: DAYS, start: "08:00", end: "18:00" };

export function schedulesTab({ site, save, redraw }) {
  const keep = (schedules) => save({ schedules }).then(redraw);
  const editing = (old) => () =>
    edit(old, (schedule) => keep(withItem(site.schedules, old, schedule)));
  const columns = {
    Name: (schedule) => h("b", schedule.name),
    When: (schedule) => schedule.periods.map(inWords).join("; "),
    "": (schedule) => [
      button("Edit", editing(schedule), { "aria-label": `Edit ${schedule.name}` }),
      removeButton(schedule.name, "No camera or recipient may be using it.", () =>
        keep(site.schedules.filter((each) => each !== schedule)),
      ),
    ],
  };
  const zone = h(
    "small.muted",
    `Times are in ${site.timezone}. `,
    h("a", { href: "#/setup/site" }, "Change the time zone"),
  );
  return card(
    "Schedules",
    h("div.row", button("Add a schedule", editing(), { class: "primary" }), zone),
    table(
      site.schedules,
      columns,
      "None: cameras are always watched, and recipients always on duty.",
    ),
  );
}

const inWords = ({ days, start, end }) =>
  `${days.length === DAYS.length ? "Every day" : days.map(words).join(", ")}, ${start} to ${end}`;

function edit(old, keep) {
  const periods = h("div.stack", (old?.periods ?? [NEW_PERIOD]).map(periodFields));
  const content = [
    field("Name", "name", { required: true, value: old?.name, readonly: Boolean(old) }),
    periods,
    h("small.muted", "A period that ends no later than it starts runs into the next day."),
  ];
  const submit = ({ name }) =>
    keep({ name: name.trim(), periods: [...periods.children].map(periodOf) });
  const add = button("Add a period", () => periods.append(periodFields(NEW_PERIOD)));
  return ask(old ? "Edit a schedule" : "Add a schedule", content, "Save", submit, add);
}

function periodFields({ days, start, end }) {
  const time = (label, name, value) =>
    field(label, name, { type: "time", required: true, value: value.replace("24:", "00:") });
  const period = h(
    "div.card.stack",
    choices("Starts on", "days", options(DAYS), days),
    h(
      "div.row.fields",
      time("From", "start", start),
      time("To", "end", end),
      button("Remove period", () => period.remove()),
    ),
  );
  return period;
}

const periodOf = (fields) => ({
  days: [...fields.querySelectorAll(":checked")].map((day) => day.value),
  start: fields.querySelector("[name=start]").value,
  end: fields.querySelector("[name=end]").value,
});
