// How the site is doing: what happens, where, how soon it is answered, and how often it is false.

import { api } from "./api.js";
import { bars, columns, figure } from "./charts.js";
import { every, h, refill } from "./dom.js";
import { feed } from "./feed.js";
import { card, heading } from "./forms.js";
import { count, day, duration, placeOf, words } from "./words.js";

const DAY_S = 86400;
const PERIODS = { 1: "24 hours", 7: "7 days", 30: "30 days", 365: "A year" };
const MOST_ROWS = 10;

export async function dashboardPage(signal, days = "7") {
  const content = h("div.stack");
  const draw = async () => {
    const since = Math.round(feed.nowS - days * DAY_S);
    const [figures, cameras] = await Promise.all([
      api.get("/dashboard", { since }),
      api.all("/cameras"),
    ]);
    const nameOf = ({ camera_id }) =>
      placeOf(cameras.find(({ id }) => id === camera_id) ?? { camera_id });
    refill(content, figures, () => [totals(figures), charts(figures, nameOf)]);
  };
  await draw();
  every(15, signal, draw);
  const tab = ([each, label]) =>
    h(
      "a",
      { href: `#/dashboard/${each}`, "aria-current": each === days && "page", "data-key": each },
      label,
    );
  return [
    heading(
      "Dashboard",
      h("nav.tabs", { "aria-label": "Period" }, Object.entries(PERIODS).map(tab)),
    ),
    content,
  ];
}

function totals({ incidents, alarms, by_severity, false_alarms, acknowledgement, density }) {
  const mistaken = false_alarms.reduce((sum, camera) => sum + camera.false, 0);
  const people = density.reduce((sum, camera) => sum + camera.people_now, 0);
  return h(
    "div.grid.tight",
    figure(
      "Alarms",
      alarms.toLocaleString(),
      `and ${count(incidents - alarms, "notice")}; drills left out`,
    ),
    figure(
      "Critical",
      (by_severity.critical ?? 0).toLocaleString(),
      `of ${count(alarms, "alarm")}`,
    ),
    figure(
      "Time to acknowledge",
      acknowledgement.count ? duration(acknowledgement.mean_s) : "–",
      `mean of ${acknowledgement.count}`,
    ),
    figure("False alarms", mistaken.toLocaleString(), `of ${count(alarms, "alarm")}`),
    figure("People in view", people, `now, on ${count(density.length, "camera")}`),
  );
}

function charts(
  { trend, step_s, by_type, hot_spots, false_alarms, acknowledgement, density, uptime },
  nameOf,
) {
  const hour = (timeS) =>
    new Date(timeS * 1000).toLocaleTimeString([], { timeStyle: "short", hourCycle: "h23" });
  const label = (timeS) => (step_s < DAY_S ? `${day(timeS)} ${hour(timeS)}` : day(timeS));
  const overTime = (value) => columns(trend.map((step) => [label(step.start_s), value(step)]));
  const largest = (rows) =>
    rows
      .filter(([, n]) => n > 0)
      .sort((a, b) => b[1] - a[1])
      .slice(0, MOST_ROWS);
  const crowd = (each) => [
    nameOf(each),
    each.mean_people ?? each.people_now,
    `${each.mean_people?.toFixed(1) ?? "–"}, now ${each.people_now}`,
  ];
  const share = ({ up_s, down_s }) => up_s / (up_s + down_s);
  const seeing = (each) => [
    nameOf(each),
    share(each),
    `${(Math.floor(1000 * share(each)) / 10).toFixed(1)}%, blind for ${duration(each.down_s)}`,
  ];
  const worstFirst = uptime
    .filter(({ up_s, down_s }) => up_s + down_s > 0)
    .sort((a, b) => share(a) - share(b));
  return [
    h(
      "div.grid",
      card(
        "Alarms over time",
        overTime((step) => step.warning + step.critical),
      ),
      card(
        "People in view over time, mean",
        overTime((step) => +(step.mean_people ?? 0).toFixed(1)),
      ),
    ),
    h(
      "div.grid.thirds",
      card("Types", bars(largest(Object.entries(by_type).map(([type, n]) => [words(type), n])))),
      card("Hot spots", bars(largest(hot_spots.map((each) => [placeOf(each), each.alarms])))),
      card(
        "False alarms by camera",
        bars(
          largest(
            false_alarms.map((each) => [
              nameOf(each),
              each.false,
              `${each.false} of ${each.alarms}`,
            ]),
          ),
        ),
      ),
    ),
    h(
      "div.grid",
      card("Time to acknowledge", columns(acknowledgement.histogram.map(waited), 1)),
      card("Density: mean people in view", bars(largest(density.map(crowd)))),
    ),
    card("Uptime by camera, worst first", bars(worstFirst.map(seeing), 1)),
  ];
}

const waited = ({ up_to_s, count }) => [up_to_s === null ? "More" : `≤${duration(up_to_s)}`, count];
