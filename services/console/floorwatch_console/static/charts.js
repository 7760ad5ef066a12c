// Bars and columns. Each carries its figure as text.

import { h, percent } from "./dom.js";

export const figure = (label, value, detail) =>
  h("div.card.figure", h("span.muted", label), h("strong", value), h("small.muted", detail));

/** Rows are [label, value, text]; the text is the value unless given. */
export function bars(rows, whenEmpty = "None in this period.") {
  if (!rows.length) return h("p.empty", whenEmpty);
  const most = Math.max(...rows.map(([, value]) => value)) || 1;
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

/** Rows are [label, value], in order of time. */
export function columns(rows) {
  const most = Math.max(...rows.map(([, value]) => value)) || 1;
  const step = Math.ceil(rows.length / 5);
  const column = ([label, value], index) =>
    h(
      "li",
      { title: `${label}: ${value}`, "aria-label": `${label}: ${value}` },
      value > 0 && h("b", value),
      h("div.bar", { style: { height: percent((0.85 * value) / most) } }),
      index % step === 0 && h("small.muted", label),
    );
  return h("ol.columns", rows.map(column));
}
