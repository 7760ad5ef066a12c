// The first login, from the one-time link, and every later one.

import { api } from "./api.js";
import { FAULT_REPEAT_S, banner } from "./banners.js";
import { every, fill, h } from "./dom.js";
import { field, form } from "./forms.js";
import { sound } from "./sound.js";

const nameField = () =>
  field("Name", "name", { required: true, autocomplete: "username", autocapitalize: "none" });

export const oldPassword = (label, name) =>
  field(label, name, { type: "password", required: true, autocomplete: "current-password" });

export const newPassword = (label, required = true) =>
  field(label, "password", {
    type: "password",
    required,
    minlength: 10,
    autocomplete: "new-password",
    hint: "Ten characters or more.",
  });

function show(warning, title, ...content) {
  document.title = warning ? "LOGIN LAPSED · floorwatch" : "floorwatch";
  const brand = h("div.brand", h("img", { src: "console/icon.svg", alt: "" }), "floorwatch");
  fill(document.body, warning, h("main.login.card.stack", brand, h("h1", title), content));
  document.querySelector("input").focus();
}

/** Resolves to the user. A lapsed login keeps sounding, since alarms no longer can. */
export async function logIn({ lapsed } = {}) {
  const waiting = new AbortController();
  const warning =
    lapsed && banner("Your login has lapsed.", "No alarm is shown here until you log in.");
  const hint = h(
    "p.muted",
    { hidden: true },
    "Nobody has an account yet. Open the one-time link that floorwatch printed when it started.",
  );
  api.get("/setup").then(({ needed }) => (hint.hidden = !needed), console.warn);
  if (lapsed) every(FAULT_REPEAT_S, waiting.signal, () => sound.play("fault"));
  const user = await new Promise((done) => {
    const submit = async (values) => done(await api.post("/session", values));
    show(
      warning,
      "Log in",
      hint,
      form([nameField(), oldPassword("Password", "password")], "Log in", submit),
    );
  });
  waiting.abort();
  return user;
}

/** Resolves to the user, or to null if the link has been used. */
export async function firstLogin(token) {
  const createAccount = (done) => {
    const submit = async (values) => done(await api.post("/setup", { token, ...values }));
    const welcome = h(
      "p.muted",
      "Choose the administrator’s name and password. This link works once.",
    );
    show(
      null,
      "Welcome",
      welcome,
      form([nameField(), newPassword("Password")], "Create account", submit),
    );
  };
  const user = (await api.get("/setup")).needed ? await new Promise(createAccount) : null;
  history.replaceState(null, "", "#/alarms");
  return user;
}
