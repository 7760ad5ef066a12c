// The public API, and who is logged in to it.

const PATIENCE_S = 60; // Not for files: testing a long list of cameras takes minutes.
const ROLES = ["viewer", "operator", "admin"];

/** Tells "lapsed" when the server no longer knows this login. */
export const session = Object.assign(new EventTarget(), { user: null });

export const may = (role) => ROLES.indexOf(session.user?.role) >= ROLES.indexOf(role);

/** path`/cameras/${id}` escapes the id. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export function url(route, query = {}) {
  const address = new URL(`api/v1${route}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if ((value ?? "") !== "") address.searchParams.set(name, value);
  }
  return address.href;
}

export const socketTo = (route, query) => new WebSocket(url(route, query).replace("http", "ws"));

/** A file is sent as it is, and any other body as JSON. A failure has `status` and `type`. */
async function call(method, route, body, query) {
  const isFile = body instanceof Blob;
  const response = await fetch(url(route, query), {
    method,
    body: isFile ? body : JSON.stringify(body),
    headers: {
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
      "X-CSRF-Token": session.user?.csrf_token ?? "",
    },
    signal: isFile ? null : AbortSignal.timeout(PATIENCE_S * 1000),
  }).catch(() => {
    throw new Error("The server does not answer.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  if (response.status === 401 && route !== "/session") checkLogin();
  const cause = answer?.detail ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(cause), { status: response.status, type: answer?.type });
}

/** A change of password, or a login in another tab, replaces the login without ending it. */
export async function checkLogin() {
  try {
    const user = await api.get("/session");
    session.user &&= user;
  } catch (error) {
    if (error.status === 401) session.dispatchEvent(new Event("lapsed"));
  }
}

export const api = {
  get: (route, query) => call("GET", route, undefined, query),
  post: (route, body = {}, query) => call("POST", route, body, query),
  put: (route, body) => call("PUT", route, body),
  patch: (route, body, query) => call("PATCH", route, body, query),
  delete: (route) => call("DELETE", route),
  async all(route) {
    const items = [];
    let cursor = null;
    do {
      const page = await api.get(route, { cursor });
      items.push(...page.items);
      cursor = page.next_cursor;
    } while (cursor);
    return items;
  },
};
