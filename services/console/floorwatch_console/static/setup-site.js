// The site's name, map and durations, and the site file.

import { api, url } from "./api.js";
import { h } from "./dom.js";
import { coordinateFields, coordinatesOf } from "./editing.js";
import { ask, card, field, fileButton, form, toast } from "./forms.js";
import { words } from "./words.js";

const NUMBERS = { grades: "Grades", alarms: "Sounding and escalation", storage: "Keeping clips" };
const UNITS = { s: "seconds", hours: "hours", days: "days", gb: "GB" };

export async function siteTab({ site, save, redraw }) {
  const { properties, $defs } = await api.get("/site/schema");
  const numbers = ([name, title]) => {
    const schema = $defs[properties[name].$ref.split("/").at(-1)];
    return card(
      title,
      numbersForm(schema, site[name], (values) => save({ [name]: values })),
    );
  };
  return h(
    "div.grid.thirds",
    card("Site", nameForm(site, save)),
    card("Geographic map", mapForm(site.map, save)),
    siteFile(redraw),
    Object.entries(NUMBERS).map(numbers),
  );
}

function nameForm({ name, timezone }, save) {
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = Intl.supportedValuesOf("timeZone").map((value) => h("option", { value }));
  const fields = [
    field("Name of the site", "name", { value: name }),
    field("Time zone", "timezone", {
      value: timezone,
      required: true,
      list: "zones",
      hint: `Schedules use it. This browser is in ${here}.`,
    }),
    h("datalist", { id: "zones" }, zones),
  ];
  return form(fields, "Save", save);
}

function mapForm({ coordinates, tile_url, attribution }, save) {
  const fields = [
    h("div.grid.halves", coordinateFields(coordinates)),
    field("Tile server", "tile_url", {
      value: tile_url,
      placeholder: "https://tiles.example.org/{z}/{x}/{y}.png",
      hint: "Operators’ browsers fetch from it. Leave it empty and they fetch nothing.",
    }),
    field("Its credit", "attribution", { value: attribution }),
  ];
  const submit = (values) =>
    save({
      map: {
        coordinates: coordinatesOf(values),
        tile_url: values.tile_url.trim() || null,
        attribution: values.attribution,
      },
    });
  return form(fields, "Save", submit);
}

/** A field for each number, explained by the server's own description of it. */
function numbersForm({ properties }, current, save) {
  const numeric = Object.entries(properties).filter(([name]) => typeof current[name] === "number");
  const number = ([name, { description, minimum = 0, maximum }]) => {
    const label = words(name).replace(/ (s|hours|days|gb)$/, (_, unit) => `, ${UNITS[unit]}`);
    return field(label, name, {
      type: "number",
      step: "any",
      required: true,
      min: minimum,
      max: maximum,
      value: current[name],
      hint: description,
    });
  };
  const submit = (values) =>
    save({ ...current, ...Object.fromEntries(numeric.map(([name]) => [name, +values[name]])) });
  return form(numeric.map(number), "Save", submit);
}

function siteFile(redraw) {
  const replace = (file) =>
    ask(
      `Import ${file.name}?`,
      h("p", "It replaces every setting of the site, cameras included."),
      "Import",
      async () => {
        await api.post("/site/import", file);
        toast("The site is imported.");
        await redraw();
      },
    );
  return card(
    "Site file",
    h("p.muted", "All of these settings as one YAML file, without passwords."),
    h(
      "div.row",
      h("a.button", { href: url("/site/export"), download: true }, "Export"),
      fileButton("Import", ".yaml,.yml", replace),
    ),
  );
}
