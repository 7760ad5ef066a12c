// Who is told of alarms outside the console, and in what order.

import { drillButton } from "./actions.js";
import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { removeButton, scheduleSelect, withItem } from "./editing.js";
import { ask, button, card, choices, field, select, table, toast } from "./forms.js";
import { SEVERITIES, TYPES, options, recipientState, words } from "./words.js";

const CHANNELS = {
  apprise: {
    label: "Phone, chat or mail",
    hint: "An Apprise address, such as ntfys://host/topic or mailtos://user:password@host.",
  },
  webhook: { label: "Webhook", hint: "An https:// address that takes signed POST requests." },
  mqtt: { label: "MQTT", hint: "mqtt://user:password@host, or mqtts:// for TLS." },
};

export async function recipientsTab({ site, save, redraw }) {
  const states = await api.all("/recipients");
  const { recipients, alarms } = site;
  /** `item` replaces `old`; either may be missing. `step` is its place in the chain, or 0. */
  const keep = (old, item, step) => {
    const others = alarms.chain.filter((name) => name !== old?.name);
    const chain = step ? others.toSpliced(step - 1, 0, item.name) : others;
    return save({
      recipients: withItem(recipients, old, item).filter(Boolean),
      alarms: { ...alarms, chain },
    }).then(redraw);
  };
  const test = async ({ name }) => {
    const { sent, error } = await api.post("/recipients/test", { name });
    toast(sent ? `A test was sent to ${name}.` : `Not sent: ${error}`, sent ? "good" : "critical");
    await redraw();
  };
  const columns = {
    Name: (each) => h("b", each.name),
    Channel: (each) => CHANNELS[each.channel].label,
    Told: (each) => turn(alarms.chain.indexOf(each.name) + 1),
    Of: (each) =>
      [
        `${words(each.min_severity)} and above`,
        ...each.types.map(words),
        ...each.areas,
        each.schedule,
      ]
        .filter(Boolean)
        .join(", "),
    State: (each) => recipientState(states.find(({ name }) => name === each.name) ?? {}),
    "": (each) => [
      button("Test", () => test(each), {
        "aria-label": `Test ${each.name}`,
        "data-key": each.name,
      }),
      button("Edit", () => edit(site, each, keep), { "aria-label": `Edit ${each.name}` }),
      removeButton(each.name, "They will be told of no more alarms.", () => keep(each, null, 0)),
    ],
  };
  return card(
    "Recipients",
    h(
      "div.row",
      button("Add a recipient", () => edit(site, null, keep), { class: "primary" }),
      drillButton(),
    ),
    table(recipients, columns, "Nobody yet, so alarms show only on consoles."),
  );
}

const turn = (step) => (step ? `At escalation ${step}` : "At once");

function edit(site, old, keep) {
  const connection = h("div.stack");
  const showFields = (channel) =>
    fill(connection, connectionFields(channel, channel === old?.channel ? old : {}));
  const channels = Object.entries(CHANNELS).map(([name, { label }]) => [name, label]);
  const content = [
    h(
      "div.grid.halves",
      field("Name", "name", { required: true, value: old?.name, readonly: Boolean(old) }),
      select("Channel", "channel", channels, {
        value: old?.channel,
        onchange: ({ target }) => showFields(target.value),
      }),
    ),
    connection,
    routingFields(site, old),
  ];
  const submit = ({ step, ...values }, data) => {
    const recipient = {
      ...old,
      ...values,
      name: values.name.trim(),
      address: values.address.trim(),
      secret: values.secret ?? null,
      schedule: values.schedule || null,
      snapshot: Boolean(values.snapshot),
      types: data.getAll("types"),
      areas: data.getAll("areas"),
    };
    return keep(old, recipient, +step);
  };
  showFields(old?.channel ?? "apprise");
  return ask(old ? "Edit a recipient" : "Add a recipient", content, "Save", submit);
}

function connectionFields(channel, { address, secret }) {
  const fresh = () =>
    `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;
  const hint = "Give it to the receiver now: once saved, it is not shown again.";
  return [
    field("Address", "address", {
      required: true,
      value: address,
      hint: CHANNELS[channel].hint,
      autocapitalize: "none",
    }),
    channel === "webhook" &&
      field("Signing secret", "secret", { required: true, value: secret ?? fresh(), hint }),
  ];
}

function routingFields({ cameras, schedules, alarms: { chain } }, old) {
  const step = chain.indexOf(old?.name) + 1;
  const turns = Array.from({ length: chain.length + (step ? 1 : 2) }, (_, n) => [n, turn(n)]);
  const areas = new Set([
    ...cameras.map(({ area, place, id }) => area || place || id),
    ...(old?.areas ?? []),
  ]);
  return [
    h(
      "div.grid.halves",
      select("Told", "step", turns, { value: step }),
      select("Lowest grade", "min_severity", options(SEVERITIES), {
        value: old?.min_severity ?? "warning",
      }),
      scheduleSelect("On duty", { schedules }, old?.schedule),
      choices(
        "",
        "snapshot",
        [["yes", "Send the snapshot"]],
        old?.snapshot === false ? [] : ["yes"],
      ),
    ),
    choices("Only these types (none ticked means all)", "types", options(TYPES), old?.types),
    areas.size > 0 &&
      choices(
        "Only these areas (none ticked means all)",
        "areas",
        [...areas].map((area) => [area, area]),
        old?.areas,
      ),
  ];
}
