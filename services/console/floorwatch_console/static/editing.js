// Parts that several of set-up’s tabs share.

import { h } from "./dom.js";
import { ask, button, field, select } from "./forms.js";

/** A button that asks first, since what it removes cannot be brought back. */
export const removeButton = (what, consequence, remove) =>
  button("Remove", () => ask(`Remove ${what}?`, h("p", consequence), "Remove", remove), {
    "aria-label": `Remove ${what}`,
  });

/** The list with `old` replaced, or with `item` added if there is no `old`. */
export const withItem = (list, old, item) =>
  old ? list.map((each) => (each === old ? item : each)) : [...list, item];

export const scheduleSelect = (label, site, value) =>
  select(label, "schedule", [["", "Always"], ...site.schedules.map(({ name }) => [name, name])], {
    value,
  });

export const coordinateFields = (coordinates) =>
  [
    ["Latitude", "latitude", 90],
    ["Longitude", "longitude", 180],
  ].map(([label, name, max]) =>
    field(label, name, { type: "number", step: "any", min: -max, max, value: coordinates?.[name] }),
  );

export function coordinatesOf({ latitude, longitude }) {
  if (!latitude !== !longitude) throw new Error("Give both latitude and longitude, or neither.");
  return latitude ? { latitude: +latitude, longitude: +longitude } : null;
}
