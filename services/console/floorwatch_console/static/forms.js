// Fields, forms, dialogs and tables. A failure is shown beside what caused it, and loses no input.

import { fill, h } from "./dom.js";

const TOAST_S = 6;
let fields = 0;

export const toasts = h("div.toasts", { role: "status" });

export function toast(text, tone = "good") {
  const note = h(`p.toast.${tone}`, text);
  toasts.append(note);
  setTimeout(() => note.remove(), TOAST_S * 1000);
}

export function labelled(label, control, hint) {
  control.id = `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div.field",
    h("label", { for: control.id }, label),
    control,
    hint && h("small.muted", { id: `${control.id}-hint` }, hint),
  );
}

export const field = (label, name, { hint, ...attributes } = {}) =>
  labelled(label, h("input", { name, autocomplete: "off", ...attributes }), hint);

/** `options` is [value, label] pairs. */
export function select(label, name, options, { value, hint, ...attributes } = {}) {
  const option = ([each, text]) => h("option", { value: each, selected: each === value }, text);
  return labelled(label, h("select", { name, ...attributes }, options.map(option)), hint);
}

export function choices(legend, name, options, chosen = [], type = "checkbox") {
  const choice = ([value, text]) =>
    h("label.choice", h("input", { type, name, value, checked: chosen.includes(value) }), text);
  return h("fieldset", h("legend", legend), options.map(choice));
}

async function busy(control, work, onFailure) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    onFailure(error.message);
  } finally {
    control.ariaBusy = null;
  }
}

/** A button whose work may take time, or fail. */
export function button(label, work, attributes = {}) {
  const onclick = (event) =>
    busy(
      event.currentTarget,
      () => work(event),
      (cause) => toast(cause, "critical"),
    );
  const key = [label].flat().find((part) => typeof part === "string");
  return h("button", { type: "button", "data-key": key, onclick, ...attributes }, label);
}

export function fileButton(label, accept, work, attributes = {}) {
  const picker = h("input", { type: "file", accept, hidden: true, ...attributes });
  const opener = button(label, () => picker.click());
  picker.onchange = async () => {
    await busy(
      opener,
      () => work(...picker.files),
      (cause) => tell("Not imported", cause),
    );
    picker.value = "";
  };
  return [opener, picker];
}

/** `submit` is given the values by name, and the FormData for names that repeat. */
export function form(content, label, submit, ...otherButtons) {
  const problem = h("p.problem", { role: "alert" });
  const sender = h("button.primary", label);
  const onsubmit = (event) => {
    event.preventDefault();
    const data = new FormData(event.target);
    problem.textContent = "";
    busy(
      sender,
      () => submit(Object.fromEntries(data), data),
      (cause) => fill(problem, cause),
    );
  };
  return h("form.stack", { onsubmit }, content, problem, h("div.row", sender, otherButtons));
}

function open(title, draw) {
  return new Promise((resolve) => {
    const box = h("dialog.stack", { "aria-label": title });
    box.onclose = () => {
      box.remove();
      resolve(box.returnValue === "done");
    };
    document.body.append(
      fill(
        box,
        h("h1", title),
        draw((how) => box.close(how)),
      ),
    );
    box.showModal();
  });
}

/** Resolves to whether it was submitted. */
export const ask = (title, content, label, submit = () => {}, ...otherButtons) =>
  open(title, (close) => {
    const submitAndClose = async (...values) => {
      await submit(...values);
      close("done");
    };
    return form(
      content,
      label,
      submitAndClose,
      otherButtons,
      button("Cancel", () => close()),
    );
  });

export const tell = (title, content) =>
  open(title, (close) => [
    h("div.stack", content),
    h(
      "div.row",
      button("Close", () => close()),
    ),
  ]);

/** `columns` maps each heading to the function that draws its cell. */
export function table(items, columns, whenEmpty) {
  if (!items.length) return h("p.empty", whenEmpty);
  const cells = (item) =>
    Object.entries(columns).map(([heading, cell]) => {
      const content = cell(item);
      return h("td", { "data-label": heading }, content && h("div.row", content));
    });
  return h(
    "table.list",
    h(
      "thead",
      h(
        "tr",
        Object.keys(columns).map((heading) => h("th", { scope: "col" }, heading)),
      ),
    ),
    h(
      "tbody",
      items.map((item) => h("tr", cells(item))),
    ),
  );
}

/** A table of a paged list, with a button for the next page. */
export async function pagedTable(fetchPage, columns, whenEmpty) {
  const [box, items] = [h("div.card.stack"), []];
  const load = async (cursor) => {
    const page = await fetchPage(cursor);
    items.push(...page.items);
    const more = page.next_cursor && button("Show more", () => load(page.next_cursor));
    fill(box, table(items, columns, whenEmpty), more);
  };
  await load();
  return box;
}

export const card = (title, ...content) => h("section.card.stack", h("h2", title), content);

export const heading = (title, ...controls) => h("div.row", h("h1.grow", title), controls);
