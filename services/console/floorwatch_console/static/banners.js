// What must be seen on every page: that alarms cannot get through, and the foremost alarm.

import { acknowledgeButton } from "./actions.js";
import { every, h, refill } from "./dom.js";
import { feed } from "./feed.js";
import { icon } from "./icons.js";
import { sound } from "./sound.js";
import { clock, count, linkTo, stateOf, timeDown, titleOf, words } from "./words.js";

export const FAULT_REPEAT_S = 15;

/** A fault has a colour of its own, so that an alarm beside it still stands out. */
export const banner = (headline, detail, control, shape = "cross") =>
  h(
    "div.banner.fault",
    { role: "alert" },
    icon(shape),
    h("p", h("strong", headline), " ", detail),
    control,
  );

export function banners(signal) {
  const [faults, alarm] = [h("div"), h("div.foremost")];
  const draw = () => {
    const { lostS, status, foremost, queue } = feed;
    const facts = [lostS, sound.blocked, (lostS === null && status?.faults) || []];
    refill(faults, facts, () => faultBanners(...facts));
    const isElsewhere = foremost && location.hash !== linkTo(foremost);
    refill(
      alarm,
      [isElsewhere, foremost, queue.length],
      () => isElsewhere && strip(foremost, queue.length - 1),
    );
    document.body.classList.toggle("lost", lostS !== null);
    document.title = tabTitle();
  };
  const soundChanged = () => {
    if (feed.foremost?.state === "unacknowledged") sound.play(feed.foremost.severity);
    draw();
  };
  feed.watch(signal, draw);
  addEventListener("hashchange", draw, { signal });
  sound.addEventListener("change", soundChanged, { signal });
  soundWhileLost(signal);
  return [alarm, faults];
}

function soundWhileLost(signal) {
  let soundedS = -Infinity;
  every(2, signal, () => {
    if (feed.lostS === null || feed.nowS - soundedS < FAULT_REPEAT_S) return;
    soundedS = feed.nowS;
    sound.play("fault");
  });
}

function faultBanners(lostS, blocked, faults) {
  const details = () => h("a.button", { href: "#/handover" }, "Details");
  const lost = `Nothing here is newer than ${clock(lostS)}, and no alarm can arrive. Trying again.`;
  const unblock = h("button", "Turn sound on"); // Any click does it.
  const unreached = faults.some(({ kind }) => kind === "no_recipient");
  const more = faults.length > 1 && ` And ${count(faults.length - 1, "more fault")}.`;
  return [
    lostS !== null && banner("The server is lost.", lost),
    blocked && banner("Sound is blocked.", "Alarms will be silent.", unblock, "mute"),
    unreached && banner("No recipient can be reached.", "Alarms show only on consoles.", details()),
    !unreached &&
      faults.length > 0 &&
      h(
        "div.banner.quiet.fault",
        { role: "status" },
        icon("cross"),
        h("p", faults[0].message, more),
        details(),
      ),
  ];
}

function strip(incident, others) {
  const [label, time] = timeDown(incident);
  const isNew = incident.state === "unacknowledged";
  return h(
    `div.banner.${incident.severity}${isNew ? "" : ".quiet"}`,
    { role: "region", "aria-label": "Foremost alarm" },
    icon(incident.severity),
    h(
      "p",
      h("strong", { role: isNew && "alert" }, `${words(incident.severity)} · ${titleOf(incident)}`),
      h("span", label, " ", time),
      h("span", stateOf(incident)),
      others > 0 && h("span", `and ${count(others, "more alarm")}`),
    ),
    acknowledgeButton(incident),
    h(
      "a.button",
      { href: linkTo(incident), "aria-keyshortcuts": "O" },
      "Open",
      h("kbd", { "aria-hidden": "true" }, "O"),
    ),
  );
}

function tabTitle() {
  const { lostS, foremost } = feed;
  if (lostS !== null) return "SERVER LOST · floorwatch";
  if (foremost?.state !== "unacknowledged") return "floorwatch";
  return `${foremost.severity.toUpperCase()} · ${titleOf(foremost)}`;
}
