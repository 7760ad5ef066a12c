// A camera's live picture: over WebRTC if that gets through, and otherwise over a WebSocket.

import { every, h, pause } from "./dom.js";
import { overFragments } from "./fragments.js";
import { Overlay } from "./overlay.js";
import { overWebRtc } from "./webrtc.js";

const FIRST_PICTURE_S = 6;
const STALE_S = 3;
const RETRY_S = 2;
const DELAY_S = 0.35; // Overlays arrive after their pictures, so the picture waits for them.

let preferred = overWebRtc; // Once the other has done better, later views start with that.

export function liveView(cameraId, caption, signal) {
  const video = h("video", {
    autoplay: true,
    playsinline: true,
    "aria-label": `Live picture of ${cameraId}`,
  });
  const status = h("p.status", "Connecting");
  const overlay = new Overlay(video);
  const element = h("div.screen.live", video, overlay.canvas, status, h("span.caption", caption));
  // A transport sets `timeOf`, which gives the capture time of a picture.
  const player = { cameraId, video, overlay, delayS: DELAY_S, timeOf: null, shownS: null };
  const onPicture = (_, picture) => {
    player.shownS = nowS();
    if (status.textContent) status.textContent = "";
    overlay.draw(player.timeOf?.(picture));
    if (!signal.aborted) video.requestVideoFrameCallback(onPicture);
  };
  video.muted = true;
  video.requestVideoFrameCallback(onPicture);
  every(1, signal, () => {
    if (player.shownS && nowS() - player.shownS > STALE_S) status.textContent = "No live picture";
  });
  keepPlaying(player, element, status, signal);
  return element;
}

const nowS = () => performance.now() / 1000;

async function keepPlaying(player, element, status, signal) {
  let transport = preferred;
  await pause(0); // Until it is on the page.
  while (!signal.aborted) {
    if (!isSeen(element)) {
      await pause(0.3);
    } else if (await play(transport, player, element, signal)) {
      await pause(0.2);
    } else {
      if (transport === overFragments) {
        status.textContent = "No live picture";
        await pause(RETRY_S);
      }
      transport = transport === overWebRtc ? overFragments : overWebRtc;
    }
  }
}

/** A browser draws no picture that is out of sight, so none is asked for. */
function isSeen(element) {
  const { top, bottom, width } = element.getBoundingClientRect();
  return !document.hidden && width > 0 && bottom > 0 && top < innerHeight;
}

/** Plays until the pictures stop or are out of sight. Resolves to whether the transport works. */
async function play(transport, player, element, signal) {
  const attempt = new AbortController();
  const startS = nowS();
  player.timeOf = null;
  element.dataset.transport = transport.name;
  transport(player, attempt).catch(() => attempt.abort());
  const isFlowing = () => nowS() - Math.max(startS, player.shownS) < FIRST_PICTURE_S;
  while (!signal.aborted && !attempt.signal.aborted && isSeen(element) && isFlowing()) {
    if (player.shownS > startS) preferred = transport;
    await pause(0.3);
  }
  attempt.abort();
  return player.shownS > startS + STALE_S || !isSeen(element);
}
