// The alarms that want attention and the server's status, kept current over the WebSocket.

import { api, checkLogin, socketTo } from "./api.js";
import { pause } from "./dom.js";
import { sound } from "./sound.js";
import { isOfHealth } from "./types.js";

const SILENCE_S = 7; // The server sends a heartbeat every 2 s.
const RETRY_S = 1;
const LOGIN_ENDED = 4401;
const MOST_ALARMS = 500;
const GRADES = ["notice", "warning", "critical"];

export const isQueued = (incident) => ["unacknowledged", "acknowledged"].includes(incident.state);

/** Whoever is still down comes first, people before cameras, then by grade and age. */
const byUrgency = (a, b) =>
  b.open - a.open ||
  Boolean(a.fault) - Boolean(b.fault) ||
  GRADES.indexOf(b.severity) - GRADES.indexOf(a.severity) ||
  isOfHealth(b) - isOfHealth(a) ||
  a.raised_s - b.raised_s;

/** Tells "change" of anything, and "incident" with the incident as its detail. */
class Feed extends EventTarget {
  status = null;
  lostS = null;
  overflows = false;
  #incidents = new Map();
  #aheadS = 0;

  /** The server's time, so that a wrong clock on this machine changes no duration. */
  get nowS() {
    return Date.now() / 1000 + this.#aheadS;
  }

  get queue() {
    return [...this.#incidents.values()].filter(isQueued).sort(byUrgency);
  }

  /** The first that nobody has acknowledged, or else the first. */
  get foremost() {
    const { queue } = this;
    return queue.find((incident) => incident.state === "unacknowledged") ?? queue[0];
  }

  /** Calls `draw` now and at each change, until the signal ends it. */
  watch(signal, draw) {
    this.addEventListener("change", draw, { signal });
    draw();
  }

  take(incident) {
    const known = this.#incidents.get(incident.id);
    if (known?.revision > incident.revision) return;
    this.#incidents.set(incident.id, incident);
    const isNews = known
      ? incident.soundings > known.soundings
      : incident.state === "unacknowledged";
    if (isNews && isQueued(incident)) sound.play(incident.severity);
    this.dispatchEvent(new CustomEvent("incident", { detail: incident }));
    this.#changed();
  }

  async follow(signal) {
    this.status = this.lostS = null;
    this.#incidents.clear();
    while (!signal.aborted) {
      const code = await this.#connection(signal);
      if (signal.aborted) return;
      if (code !== LOGIN_ENDED) this.lostS ??= this.nowS;
      this.#changed();
      checkLogin(); // A browser hides why a handshake failed.
      await pause(RETRY_S);
    }
  }

  /** Resolves to its close code. Each starts afresh, since the server may have restarted. */
  #connection(signal) {
    const socket = socketTo("/ws", { heartbeat: true });
    const heard = new Set();
    let watchdog, catchingUp;
    return new Promise((ended) => {
      const end = (event) => {
        clearTimeout(watchdog);
        signal.removeEventListener("abort", end);
        socket.onmessage = null;
        socket.close();
        ended(event?.code);
      };
      const expectMore = () => {
        clearTimeout(watchdog);
        watchdog = setTimeout(end, SILENCE_S * 1000);
      };
      socket.onmessage = ({ data }) => {
        expectMore();
        const frame = JSON.parse(data);
        if (frame.event !== "heartbeat") {
          heard.add(frame.id);
          return this.take(frame);
        }
        this.#aheadS = frame.time_s - Date.now() / 1000;
        this.status = frame;
        catchingUp ??= this.#catchUp(heard).catch(end);
        if (this.#incidents.size > 2 * MOST_ALARMS) this.#forget((each) => !isQueued(each));
        this.#changed();
      };
      socket.onclose = end;
      signal.addEventListener("abort", end);
      expectMore();
    });
  }

  async #catchUp(heard) {
    this.lostS = null;
    const { items, next_cursor } = await api.get("/queue", { limit: MOST_ALARMS });
    for (const incident of items) heard.add(incident.id);
    this.#forget((incident) => !heard.has(incident.id));
    this.overflows = Boolean(next_cursor);
    for (const incident of items) this.take(incident);
    this.#changed();
  }

  #forget(isOver) {
    for (const [id, incident] of this.#incidents) if (isOver(incident)) this.#incidents.delete(id);
  }

  #drawing = null;

  /** A burst of changes is drawn once. */
  #changed() {
    this.#drawing ??= setTimeout(() => {
      this.#drawing = null;
      this.dispatchEvent(new Event("change"));
    });
  }
}

export const feed = new Feed();
