// Users, tokens for programs, and the log of what they did.

import { api, path } from "./api.js";
import { h } from "./dom.js";
import { removeButton } from "./editing.js";
import { ask, button, card, field, pagedTable, select, table, tell } from "./forms.js";
import { newPassword } from "./login.js";
import { linkTo, when, words } from "./words.js";

const ROLES = [
  ["viewer", "Viewer: sees alarms and pictures"],
  ["operator", "Operator: also handles alarms"],
  ["admin", "Admin: also sets up the site"],
];

const roleSelect = (value) => select("Role", "role", ROLES, { value });
const nameField = () => field("Name", "name", { required: true });

export async function usersTab({ redraw }) {
  const [users, tokens] = await Promise.all([api.all("/users"), api.all("/tokens")]);
  return h("div.grid", usersCard(users, redraw), tokensCard(tokens, redraw));
}

function usersCard(users, redraw) {
  const add = () =>
    ask(
      "Add a user",
      [nameField(), roleSelect("operator"), newPassword("Password")],
      "Save",
      (values) => api.post("/users", values).then(redraw),
    );
  const edit = ({ name, role }) =>
    ask(
      name,
      [roleSelect(role), newPassword("New password, if it is to change", false)],
      "Save",
      (values) =>
        api
          .patch(path`/users/${name}`, {
            role: values.role,
            password: values.password || undefined,
          })
          .then(redraw),
    );
  const columns = {
    Name: (user) => h("b", user.name),
    Role: (user) => words(user.role),
    "": (user) => [
      button("Edit", () => edit(user), { "aria-label": `Edit ${user.name}` }),
      removeButton(user.name, "They are logged out at once.", () =>
        api.delete(path`/users/${user.name}`).then(redraw),
      ),
    ],
  };
  return card(
    "Users",
    h("div.row", button("Add a user", add, { class: "primary" })),
    table(users, columns, "None."),
  );
}

function tokensCard(tokens, redraw) {
  const create = async (values) => {
    const { token } = await api.post("/tokens", values);
    await redraw();
    tell(
      "The new token",
      field("Token", "token", {
        value: token,
        readonly: true,
        hint: "Copy it now: it is not shown again.",
      }),
    );
  };
  const add = () => ask("Add a token", [nameField(), roleSelect("viewer")], "Create", create);
  const columns = {
    Name: (token) => h("b", token.name),
    Role: (token) => words(token.role),
    Created: (token) => when(token.created_s),
    "": (token) =>
      removeButton(token.name, "Programs that use it are refused at once.", () =>
        api.delete(path`/tokens/${token.id}`).then(redraw),
      ),
  };
  return card(
    "Tokens for programs",
    h("div.row", button("Add a token", add)),
    table(tokens, columns, "None."),
  );
}

export function auditTab() {
  const columns = {
    Time: (entry) => h("time", when(entry.time_s)),
    Who: (entry) => entry.actor,
    Did: (entry) => words(entry.action),
    To: ({ incident_id, camera_id }) =>
      incident_id ? h("a", { href: linkTo({ id: incident_id }) }, "Incident") : camera_id,
    Detail: (entry) => entry.detail,
  };
  return pagedTable((cursor) => api.get("/audit", { cursor }), columns, "Nothing yet.");
}
