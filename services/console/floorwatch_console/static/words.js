// How incidents, cameras and times are put into words, the same on every page.

import { path } from "./api.js";
import { h } from "./dom.js";
import { feed } from "./feed.js";
import { icon } from "./icons.js";
import { CONDUCT_TYPES, HEALTH_TYPES } from "./types.js";

export const OUTCOMES = { real: "Real", false: "False alarm", drill: "Drill" };
export const TYPES = [...HEALTH_TYPES, ...CONDUCT_TYPES, "camera_fault"];
export const SEVERITIES = ["critical", "warning", "notice"];
const CAMERA_STATES = {
  up: ["Watching", "good", "check"],
  connecting: ["Connecting", "notice", "history"],
  down: ["No picture", "fault", "blind"],
  disabled: ["Switched off", "notice", "cross"],
  off_schedule: ["Off schedule", "notice", "history"],
};

/** "person_down" becomes "Person down". */
export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const options = (names) => names.map((name) => [name, words(name)]);
export const count = (n, one, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;

export const badge = (text, tone, shape) => h(`span.badge.${tone}`, shape && icon(shape), text);
export const placeOf = (thing) => thing.place || thing.camera_id || thing.id;
export const kindOf = ({ type, fault }) => words(fault ? `camera_${fault}` : type);
export const titleOf = (incident) =>
  `${incident.drill ? "Drill: " : ""}${kindOf(incident)}, ${placeOf(incident)}`;
export const linkTo = (incident) => path`#/alarms/${incident.id}`;
export const gradeOf = ({ severity, drill }) => [
  badge(words(severity), severity, severity),
  drill && badge("Drill", "drill"),
];
export const cameraState = (camera) => badge(...CAMERA_STATES[camera.state]);

export function stateOf(incident) {
  const state = {
    logged: () => "Logged",
    unacknowledged: () => `Not acknowledged${incident.escalation ? ", escalated" : ""}`,
    acknowledged: () => `Acknowledged by ${incident.acknowledged_by}`,
    shelved: () => `Shelved until ${when(incident.shelved_until_s)} by ${incident.shelved_by}`,
    resolved: () => `${OUTCOMES[incident.outcome]}, resolved by ${incident.resolved_by}`,
  }[incident.state]();
  return incident.assignee ? `${state}, assigned to ${incident.assignee}` : state;
}

/** [what is timed, the time]. It runs for as long as the incident is open. */
export function timeDown({ open, down_s, start_s, end_s }) {
  const wasDown = down_s !== null;
  if (open) return [wasDown ? "Down for" : "Going on for", stopwatch(down_s ?? start_s)];
  return [wasDown ? "Was down" : "Lasted", h("time", elapsed(end_s - (down_s ?? start_s)))];
}

function elapsed(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (n) => String(n).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

export const stopwatch = (sinceS) =>
  h("time", { "data-since": sinceS }, elapsed(feed.nowS - sinceS));

export function runStopwatches() {
  for (const watch of document.querySelectorAll("time[data-since]")) {
    watch.textContent = elapsed(feed.nowS - watch.dataset.since);
  }
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export const clock = (timeS) => new Date(timeS * 1000).toLocaleTimeString([], { hourCycle: "h23" });
export const day = (timeS) =>
  new Date(timeS * 1000).toLocaleDateString([], { day: "numeric", month: "short" });

/** The day is left out if it is today. */
export function when(timeS) {
  const date = (atS) => new Date(atS * 1000).toLocaleDateString([], { dateStyle: "medium" });
  return date(timeS) === date(feed.nowS) ? clock(timeS) : `${date(timeS)}, ${clock(timeS)}`;
}

export const recipientState = ({ state, error }) =>
  ({
    ok: badge("Reached", "good", "check"),
    untried: badge("Not tried yet", "notice"),
    failing: [badge("Failing", "fault", "cross"), error],
  })[state];

export const INCIDENT_COLUMNS = {
  Began: (incident) => h("time", when(incident.start_s)),
  Grade: gradeOf,
  Incident: (incident) =>
    h("a", { href: linkTo(incident), "data-key": incident.id }, titleOf(incident)),
  Time: timeDown,
  State: stateOf,
};
