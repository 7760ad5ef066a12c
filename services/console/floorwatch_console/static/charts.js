// Bars and columns. Each carries its figure as text.

import { h, percent } from "./dom.js";

const none = () => h("p.empty", "None in this period.");

export const figure = (label, value, detail) =>
  h("div.card.figure", h("span.muted", label), h("strong", value), h("small.muted", detail));

/** Rows are [label, value, text]; the text is the value unless given. `full` fills a bar. */
export function bars(rows, full) {
  if (!rows.length) return none();
  const most = full ?? (Math.max(...rows.map(([, value]) => value)) || 1);
  return h(
    "table.bars",
    rows.map(([label, value, text = value]) =>
      h(
        "tr",
        h("th", { scope: "row" }, label),
        h("td", h("div.bar", { style: { width: percent(value / most) } })),
        h("td", text),
      ),
    ),
  );
}

/** Rows are [label, value], in order. One in every `step` is labelled. */
export function columns(rows, step = Math.ceil(rows.length / 4)) {
  const most = Math.max(...rows.map(([, value]) => value));
  if (most <= 0) return none();
  const column = ([label, value], index) =>
    h(
      "li",
      { title: `${label}: ${value}`, "aria-label": `${label}: ${value}` },
      value > 0 && h("b", value),
      h("div.bar", { style: { height: percent((0.85 * value) / most) } }),
      index % step === 0 && h("small.muted", label),
    );
  return h(step === 1 ? "ol.columns.labelled" : "ol.columns", rows.map(column));
}
