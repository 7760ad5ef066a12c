// The frame round every page, and which page the address names.

import { alarmsPage } from "./alarms.js";
import { api, may, session } from "./api.js";
import { banners } from "./banners.js";
import { dashboardPage } from "./dashboard.js";
import { every, fill, h, refill } from "./dom.js";
import { feed } from "./feed.js";
import { ask, button, toast, toasts } from "./forms.js";
import { handoverPage } from "./handover.js";
import { historyPage } from "./history.js";
import { icon } from "./icons.js";
import { newPassword, oldPassword } from "./login.js";
import { mapPage } from "./map.js";
import { setupPage } from "./setup.js";
import { sound } from "./sound.js";
import { wallPage } from "./wall.js";
import { clock } from "./words.js";

// A page is given a signal that ends with it, then the rest of the address. It returns its content.
const PAGES = {
  alarms: { title: "Alarms", draw: alarmsPage },
  cameras: { title: "Cameras", draw: wallPage },
  map: { title: "Map", draw: mapPage },
  handover: { title: "Handover", draw: handoverPage },
  dashboard: { title: "Dashboard", draw: dashboardPage },
  history: { title: "History", draw: historyPage },
  setup: { title: "Set-up", draw: setupPage, role: "admin" },
};

export function shell(signal) {
  const pages = Object.entries(PAGES).filter(([, page]) => may(page.role ?? "viewer"));
  const [main, waiting] = [h("main", { tabindex: -1 }), h("b.waiting")];
  const link = ([name, { title }], index) =>
    h(
      "a",
      { href: `#/${name}`, "aria-keyshortcuts": index + 1 },
      icon(name),
      title,
      name === "alarms" && waiting,
    );
  const nav = h("nav.pages", { "aria-label": "Pages" }, pages.map(link));
  feed.watch(signal, () => (waiting.textContent = feed.queue.length || ""));
  route(new Map(pages), nav, main, signal);
  return [topBar(nav, signal), banners(signal), main, toasts];
}

function route(pages, nav, main, shift) {
  let visit;
  const show = async () => {
    visit?.abort();
    const { signal } = (visit = new AbortController());
    const [, asked, ...rest] = location.hash.split("/");
    const name = pages.has(asked) ? asked : "alarms";
    for (const link of nav.children) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
    let content;
    main.ariaBusy = "true";
    try {
      content = await pages.get(name).draw(signal, ...rest.map(decodeURIComponent));
    } catch (error) {
      content = [
        h("p.problem", { role: "alert" }, error.message),
        h("div.row", button("Try again", show)),
      ];
    }
    if (signal.aborted) return;
    main.ariaBusy = null;
    if (document.body.dataset.page !== name) main.scrollTop = 0;
    document.body.dataset.page = name;
    fill(main, content);
    if (!main.contains(document.activeElement)) main.focus();
  };
  addEventListener("hashchange", show, { signal: shift });
  shift.addEventListener("abort", () => visit.abort());
  show();
}

function topBar(nav, signal) {
  const [name, watching, time] = [
    h("span"),
    h("a.watching", { href: "#/handover" }),
    h("time.clock"),
  ];
  feed.watch(signal, () => {
    const { site_name, cameras, cameras_up } = feed.status ?? {};
    name.textContent = site_name || "floorwatch";
    const facts = [feed.lostS === null && cameras, cameras_up];
    refill(watching, facts, () => cameraCount(...facts));
  });
  every(0.5, signal, () => (time.textContent = clock(feed.nowS)));
  return h(
    "header.top",
    h("div.brand", h("img", { src: "console/icon.svg", alt: "" }), name),
    nav,
    watching,
    time,
    button(icon("sound"), () => sound.play("warning"), {
      "aria-label": "Test the sound",
      title: "Test the sound",
    }),
    button([icon("person"), h("span", session.user.name)], account, { "aria-label": "Account" }),
  );
}

function cameraCount(cameras, up) {
  if (!cameras) return null;
  const tone = up === cameras ? "good" : "fault";
  return h(
    `span.badge.${tone}`,
    icon(up === cameras ? "cameras" : "blind"),
    `${up} of ${cameras} watching`,
  );
}

function account() {
  const { name, role } = session.user;
  const change = async (values) => {
    session.user = await api.put("/session/password", values);
    toast("The password is changed.");
  };
  const leave = async () => {
    await api.delete("/session");
    session.dispatchEvent(new Event("left"));
  };
  const fields = [oldPassword("Current password", "current"), newPassword("New password")];
  return ask(`${name}, ${role}`, fields, "Change password", change, button("Log out", leave));
}
