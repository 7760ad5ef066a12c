// What is watched for: the profile, and a switch for each type, of the site or of one camera.

import { api, path } from "./api.js";
import { h } from "./dom.js";
import { scheduleSelect } from "./editing.js";
import { ask, button, card, choices, field, form, select, table, toast } from "./forms.js";
import { cameraIn } from "./setup-zones.js";
import { CONDUCT_TYPES, HEALTH_TYPES } from "./types.js";
import { SEVERITIES, badge, options, words } from "./words.js";

const NUMBERS = {
  after_s: "A notice for the first, seconds",
  max_per_m2: "Most people on a square metre",
  max_people: "Most people in all",
};

export async function behavioursTab({ site, save, redraw }, cameraId) {
  const camera = cameraId && cameraIn(site, cameraId);
  const [owner, cameras] = camera ? [camera, [camera]] : [site, site.cameras];
  const [{ $defs }, watched] = await Promise.all([
    api.get("/site/schema"),
    api.get("/site/watching"),
  ]);
  const saveCamera = (changes) =>
    api.patch(path`/site/cameras/${camera.id}`, changes).then(() => toast("Saved."));
  const keep = (changes) => (camera ? saveCamera : save)(changes).then(redraw);
  const otherwise = camera ? "As the site" : "As the profile";
  const types = $defs.Behaviours.properties;
  const editing = (type) => () => {
    const { properties } = $defs[types[type].anyOf[0].$ref.split("/").at(-1)];
    const content = switchFields(owner.behaviours[type], properties, { site, cameras, otherwise });
    const submit = (values, data) =>
      keep({ behaviours: { ...owner.behaviours, [type]: switchOf(values, data) } });
    return ask(words(type), content, "Save", submit);
  };
  const columns = {
    Type: (type) => h("b", words(type)),
    What: (type) => h("span.muted", types[type].description),
    Switch: (type) => inWords(owner.behaviours[type]) ?? otherwise,
    Now: (type) => coverage(cameras.map(({ id }) => watched[id]?.includes(type))),
    "": (type) => button("Edit", editing(type), { "aria-label": `Edit ${words(type)}` }),
  };
  const profiles = $defs.Camera.properties.profile.anyOf[0].enum;
  const profile = select(
    "Profile",
    "profile",
    [["", camera ? "As the site" : "None: health incidents and fights"], ...options(profiles)],
    { value: owner.profile, hint: "It switches on the usual types for that kind of place." },
  );
  return card(
    camera ? `Behaviours of ${camera.id}` : "Behaviours",
    form(profile, "Save", (values) => keep({ profile: values.profile || null })),
    table([...HEALTH_TYPES, ...CONDUCT_TYPES], columns),
    h("small.muted", "Climbing and restricted zones need a zone to be drawn on the camera."),
  );
}

function inWords(given) {
  if (!given) return null;
  const { enabled, zones, schedule, grade } = given;
  const limits = [zones.length && `in ${zones.join(", ")}`, schedule && `during ${schedule}`, grade];
  return enabled ? ["On", ...limits.filter(Boolean)].join(", ") : "Off";
}

function coverage(areOn) {
  const on = areOn.filter(Boolean).length;
  if (!on) return badge("Not watched", "notice", "cross");
  const text = on === areOn.length ? "Watched" : `On ${on} of ${areOn.length} cameras`;
  return badge(text, "good", "check");
}

function switchFields(given, properties, { site, cameras, otherwise }) {
  const state = given ? (given.enabled ? "on" : "off") : "usual";
  const states = Object.entries({ usual: otherwise, on: "On", off: "Off" });
  const zones = new Set(cameras.flatMap((camera) => camera.zones.map(({ name }) => name)));
  for (const name of given?.zones ?? []) zones.add(name);
  const hint = (name) => properties[name].description;
  const number = ([name, label]) =>
    properties[name] &&
    field(label, name, { type: "number", step: "any", value: given?.[name], hint: hint(name) });
  const details = h(
    "div.stack",
    { hidden: state !== "on" },
    zones.size > 0 &&
      choices(
        "Only in these zones",
        "zones",
        [...zones].map((name) => [name, name]),
        given?.zones,
      ),
    scheduleSelect("When", site, given?.schedule),
    properties.grade &&
      select("Grade", "grade", [["", "The usual"], ...options(SEVERITIES)], {
        value: given?.grade,
      }),
    Object.entries(NUMBERS).map(number),
    properties.pushed &&
      choices("", "pushed", [["yes", hint("pushed")]], given?.pushed ? ["yes"] : []),
    properties.classes &&
      field("Classes, with commas between", "classes", {
        value: given?.classes.join(", "),
        hint: hint("classes"),
      }),
  );
  const onchange = ({ target }) => (details.hidden = target.value !== "on");
  return [select("Watch for it", "state", states, { value: state, onchange }), details];
}

function switchOf({ state, schedule, grade, pushed, classes, ...numbers }, data) {
  if (state === "usual") return null;
  const typed = Object.keys(NUMBERS).filter((name) => numbers[name]);
  return {
    enabled: state === "on",
    zones: data.getAll("zones"),
    schedule: schedule || null,
    ...(grade && { grade }),
    ...(pushed && { pushed: true }),
    ...(classes && { classes: classes.split(",").flatMap((name) => name.trim() || []) }),
    ...Object.fromEntries(typed.map((name) => [name, +numbers[name]])),
  };
}
