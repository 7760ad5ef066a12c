// Set-up's tabs. Each is given the site, and ways to change it and to draw itself again.

import { api } from "./api.js";
import { calibrationTab } from "./calibration.js";
import { fill, h } from "./dom.js";
import { heading, toast } from "./forms.js";
import { auditTab, usersTab } from "./setup-access.js";
import { behavioursTab } from "./setup-behaviours.js";
import { camerasTab } from "./setup-cameras.js";
import { floorsTab } from "./setup-floors.js";
import { planTab } from "./setup-plan.js";
import { recipientsTab } from "./setup-recipients.js";
import { schedulesTab } from "./setup-schedules.js";
import { siteTab } from "./setup-site.js";
import { zonesTab } from "./setup-zones.js";

const TABS = {
  cameras: { title: "Cameras", draw: camerasTab },
  zones: { under: "cameras", draw: zonesTab },
  calibration: { under: "cameras", draw: calibrationTab },
  behaviours: { title: "Behaviours", draw: behavioursTab },
  plan: { title: "Floor plan", draw: planTab },
  floors: { title: "Floors", draw: floorsTab },
  schedules: { title: "Schedules", draw: schedulesTab },
  recipients: { title: "Recipients", draw: recipientsTab },
  users: { title: "Users", draw: usersTab },
  site: { title: "Site", draw: siteTab },
  audit: { title: "Audit log", draw: auditTab },
};

export async function setupPage(signal, asked, subject) {
  const name = Object.hasOwn(TABS, asked) ? asked : "cameras";
  const content = h("div.stack");
  let drawing;
  signal.addEventListener("abort", () => drawing?.abort());
  const redraw = async () => {
    let { version, site } = await api.get("/site");
    if (signal.aborted) return;
    drawing?.abort();
    drawing = new AbortController();
    // The version makes the server refuse a change that would undo another administrator's.
    const save = async (changes) => {
      ({ version } = await api.patch("/site", changes, { version }));
      toast("Saved.");
    };
    fill(content, await TABS[name].draw({ site, save, redraw, signal: drawing.signal }, subject));
  };
  await redraw();
  const current = TABS[name].under ?? name;
  const tab = ([each, { title }]) =>
    title &&
    h(
      "a",
      { href: `#/setup/${each}`, "aria-current": each === current && "page", "data-key": each },
      title,
    );
  return [
    heading("Set-up", h("nav.tabs", { "aria-label": "Set-up" }, Object.entries(TABS).map(tab))),
    content,
  ];
}
