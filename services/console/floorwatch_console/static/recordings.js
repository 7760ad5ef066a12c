// An incident's snapshot and clips.

import { api, may, path, url } from "./api.js";
import { every, h, percent, refill } from "./dom.js";
import { button, toast } from "./forms.js";
import { titleOf } from "./words.js";

// A clip runs for minutes. Until the operator takes its controls, only the fall itself loops.
const [BEFORE_S, AFTER_S] = [2, 10];

export const snapshotUrl = (incidentId) => url(path`/incidents/${incidentId}/snapshot`);

/** Cropped, it keeps the person in view. A higher grade brings a newer picture. */
export function snapshot(incident) {
  const [left, top, right, bottom] = incident.xyxy ?? [];
  const objectPosition = `${percent((left + right) / 2)} ${percent((top + bottom) / 2)}`;
  const src = `${snapshotUrl(incident.id)}?grade=${incident.severity}`;
  return (
    incident.has_snapshot &&
    h("img", { src, alt: `Snapshot: ${titleOf(incident)}`, style: { objectPosition } })
  );
}

export function clipPlayer(incident, signal) {
  const route = path`/incidents/${incident.id}`;
  const video = h("video", {
    controls: true,
    autoplay: true,
    playsinline: true,
    hidden: true,
    "aria-label": "Clip",
  });
  const [status, tools] = [h("p.status", "Looking for the clip"), h("div.row.tools")];
  let [listing, playing, isTaken] = [null, null, false];

  const play = ({ name }, kind = "clip") => {
    const clip = listing.items.find((each) => each.name === name) ?? playing;
    playing = { ...clip, kind };
    status.textContent = kind === "clip" ? "" : "Drawing the summary. It can take a minute.";
    [video.hidden, video.poster] = [false, video.poster || snapshotUrl(incident.id)];
    video.src = url(`${route}/${kind}`, { name, size: clip.size_bytes }); // Or it is cached.
    drawTools();
  };
  const fallS = () => Math.max(0, incident.start_s - playing.start_s);
  const rewind = () => (video.currentTime = Math.max(0, fallS() - BEFORE_S));
  const refresh = async () => {
    listing = await api.get(`${route}/clips`);
    if (signal.aborted) return;
    if (!listing.items.length) status.textContent = "No clip";
    else if (!playing || video.error) play(listing.items[0]);
    drawTools();
  };
  const hold = async () => {
    await api[listing.held ? "delete" : "put"](`${route}/hold`);
    await refresh();
  };
  const drawTools = () => {
    const { items, held } = listing;
    const toggle = (label, pressed, work) =>
      button(label, work, { "aria-pressed": String(pressed) });
    const isPlaying = (clip) => playing.kind === "clip" && playing.name === clip.name;
    refill(tools, [items.map(({ name }) => name), held, playing?.name, playing?.kind], () => [
      items.map((clip, n) =>
        toggle(n ? `Clip ${n + 1}: ${clip.camera_id}` : "Clip", isPlaying(clip), () => play(clip)),
      ),
      playing && toggle("Summary", playing.kind === "summary", () => play(playing, "summary")),
      h("span.grow"),
      may("operator") && playing && toggle(held ? "Held for good" : "Hold for good", held, hold),
      may("operator") && h("a.button", { href: url(`${route}/export`), download: true }, "Export"),
    ]);
  };

  video.muted = true;
  video.onloadedmetadata = () => {
    status.textContent = "";
    rewind();
  };
  video.onpointerdown = video.onfocus = () => (isTaken = true);
  video.ontimeupdate = () => {
    if (!isTaken && playing.kind === "clip" && video.currentTime > fallS() + AFTER_S) rewind();
  };
  video.onerror = () => {
    status.textContent = "The clip cannot be played";
    if (playing.kind === "summary") toast("The summary could not be drawn.", "critical");
  };
  video.onended = () => {
    if (playing.growing && playing.kind === "clip") return play(playing);
    rewind();
    video.play().catch(console.warn);
  };
  signal.addEventListener("abort", () => {
    video.removeAttribute("src");
    video.load();
  });
  every(1.5, signal, refresh);
  return h("div.clip", h("div.screen", video, status), tools);
}
