// Starts the console: a login, then the shell, until that login ends.

import { api, session } from "./api.js";
import { every, fill } from "./dom.js";
import { feed } from "./feed.js";
import { firstLogin, logIn } from "./login.js";
import { shell } from "./shell.js";
import { runStopwatches } from "./words.js";

const linkToken = () => location.hash.match(/^#\/welcome\/(.+)/)?.[1];

/** A key presses whichever visible control names it. */
function pressShortcut(event) {
  const typing = event.target.closest("input, select, textarea, dialog");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const named = `[aria-keyshortcuts="${CSS.escape(event.key.toUpperCase())}"]`;
  const control = [...document.querySelectorAll(named)].findLast((each) => each.offsetParent);
  if (!control) return;
  event.preventDefault();
  control.click();
}

/** Resolves to how the login ended: "lapsed" or "left". */
async function work(user) {
  const shift = new AbortController();
  const { signal } = shift;
  session.user = user;
  feed.follow(signal);
  fill(document.body, shell(signal));
  every(0.5, signal, runStopwatches);
  const { type } = await new Promise((ended) => {
    for (const how of ["lapsed", "left"]) session.addEventListener(how, ended, { signal });
  });
  session.user = null;
  shift.abort();
  return type;
}

addEventListener("keydown", pressShortcut);
addEventListener("hashchange", () => linkToken() && location.reload());
let user = linkToken() && (await firstLogin(linkToken()));
user ||= await api.get("/session").catch(() => logIn());
while (true) user = await logIn({ lapsed: (await work(user)) === "lapsed" });
