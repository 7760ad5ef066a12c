// The queue, beside the incident that is chosen or, if none is, the foremost.

import { drillButton } from "./actions.js";
import { api, may, path } from "./api.js";
import { every, fill, h, refill } from "./dom.js";
import { feed } from "./feed.js";
import { heading } from "./forms.js";
import { icon } from "./icons.js";
import { incidentView } from "./incident.js";
import { snapshot } from "./recordings.js";
import { count, gradeOf, kindOf, linkTo, placeOf, stateOf, timeDown, when } from "./words.js";

const AT_WORK_S = 10; // So long after the last input, the pane is not swapped under their hand.

export async function alarmsPage(signal, chosenId) {
  const chosen = chosenId && (await api.get(path`/incidents/${chosenId}`));
  const [list, pane] = [h("div.stack"), h("div.pane")];
  const shownId = chosen ? () => chosenId : followForemost(pane, signal);
  let flood = null;
  const draw = () =>
    refill(list, [feed.queue, shownId(), Boolean(flood), feed.overflows], () =>
      queue(shownId(), flood),
    );
  feed.watch(signal, draw);
  every(5, signal, async () => {
    ({ flood } = await api.get("/queue", { limit: 1 }));
    draw();
  });
  if (chosen) fill(pane, incidentView(chosen, signal));
  const side = h(
    "section.queue.stack",
    { "aria-label": "Alarm queue" },
    heading("Alarms", drillButton()),
    list,
  );
  return h(chosen ? "div.alarms.chosen" : "div.alarms", side, pane);
}

/** Gives a function that tells which incident the pane shows. */
function followForemost(pane, signal) {
  let [shownId, showing, inputS] = [null, null, -Infinity];
  for (const input of ["pointermove", "keydown"]) {
    addEventListener(input, () => (inputS = feed.nowS), { signal });
  }
  signal.addEventListener("abort", () => showing?.abort());
  feed.watch(signal, () => {
    const { foremost, queue } = feed;
    const atWork = feed.nowS - inputS < AT_WORK_S || document.querySelector("dialog");
    if (atWork && queue.some(({ id }) => id === shownId)) return;
    refill(
      pane,
      foremost?.id ?? [feed.lostS, feed.status?.cameras, feed.status?.cameras_up],
      () => {
        showing?.abort();
        [shownId, showing] = [foremost?.id, new AbortController()];
        return foremost ? incidentView(foremost, showing.signal) : quiet();
      },
    );
  });
  return () => shownId;
}

function quiet() {
  const say = (tone, shape, title, ...more) =>
    h(`div.all-quiet.${tone}`, icon(shape), h("h2", title), more);
  if (feed.lostS !== null) return say("fault", "cross", "Alarms cannot be shown");
  if (!feed.status) return say("notice", "history", "Connecting");
  const { cameras, cameras_up } = feed.status;
  const watched = h("p.muted", `Watching ${cameras_up} of ${count(cameras, "camera")}.`);
  if (cameras_up) return say("good", "check", "No alarms", watched);
  const add = may("admin") && h("a.button", { href: "#/setup" }, "Set up cameras");
  return say("fault", "blind", "Nothing is being watched", cameras > 0 && watched, add);
}

/** A flood folds away only the alarms that are over, never someone who is down. */
function queue(shownId, flood) {
  const cards = (incidents) =>
    h(
      "ol.stack",
      incidents.map((each) => h("li", alarmCard(each, shownId))),
    );
  const [apart, folded] = [true, false].map((kept) =>
    feed.queue.filter((incident) => (!flood || incident.open) === kept),
  );
  const group = ([place, incidents]) => {
    const open = incidents.some(({ id }) => id === shownId);
    return h(
      "details.card",
      { open },
      h("summary", `${place}: ${incidents.length} up again`),
      cards(incidents),
    );
  };
  return [
    flood &&
      h(
        "p.card.flood",
        h("strong", "Alarm flood. "),
        "Those who are up again are grouped by place. Everyone still down is listed.",
      ),
    cards(apart),
    [...Map.groupBy(folded, placeOf)].map(group),
    feed.overflows && h("p.muted", "Older alarms that are over wait in History."),
  ];
}

function alarmCard(incident, shownId) {
  const [label, time] = timeDown(incident);
  return h(
    `a.alarm.${incident.severity}.${incident.state}`,
    {
      href: linkTo(incident),
      "data-key": incident.id,
      "aria-current": incident.id === shownId && "true",
    },
    h("div.thumbnail", snapshot(incident) || icon("person")),
    h(
      "div.facts",
      h("div.row", gradeOf(incident), h("small.muted", when(incident.raised_s))),
      h("strong", kindOf(incident), " · ", placeOf(incident)),
      h("span", label, " ", h("b", time)),
      h("small.state", stateOf(incident)),
    ),
  );
}
