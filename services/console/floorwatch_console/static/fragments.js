// Live video as fragmented MP4 over a WebSocket, which passes any proxy that the API does.

import { path, socketTo } from "./api.js";

const MOST_BEHIND_S = 1.5;
const KEPT_S = 30;
const MOST_WAITING = 2000;

/** Plays until the attempt is aborted, and aborts it if the connection ends. */
export async function overFragments(player, attempt) {
  const socket = socketTo(path`/cameras/${player.cameraId}/live`);
  let append;
  attempt.signal.addEventListener("abort", () => socket.close());
  socket.binaryType = "arraybuffer";
  socket.onclose = () => attempt.abort();
  socket.onmessage = ({ data }) => {
    if (data instanceof ArrayBuffer) return append(data);
    const { type, ...message } = JSON.parse(data);
    if (type === "overlay") player.overlay.add(message);
    if (type !== "start") return;
    player.timeOf = ({ mediaTime }) => message.origin_s + mediaTime;
    append = openStream(player, message.mime, attempt);
  };
}

/** Gives the function that takes each fragment. */
function openStream({ video, delayS }, mime, attempt) {
  const source = new (window.MediaSource ?? window.ManagedMediaSource)(); // The second on iPhones.
  const waiting = [];
  let buffer;
  const feed = () => {
    if (waiting.length > MOST_WAITING) attempt.abort();
    if (!buffer || buffer.updating || source.readyState !== "open") return;
    keepUp(video, buffer, delayS);
    if (waiting.length && !buffer.updating) buffer.appendBuffer(joined(waiting.splice(0)));
  };
  source.addEventListener("sourceopen", () => {
    URL.revokeObjectURL(video.src);
    buffer = source.addSourceBuffer(mime);
    buffer.onupdateend = feed;
    buffer.onerror = () => attempt.abort();
    feed();
  });
  video.disableRemotePlayback = true;
  video.srcObject = null;
  video.src = URL.createObjectURL(source);
  return (fragment) => {
    waiting.push(fragment);
    feed();
  };
}

/** A busy browser catches up in one step. */
function joined(fragments) {
  const bytes = new Uint8Array(fragments.reduce((sum, each) => sum + each.byteLength, 0));
  let filled = 0;
  for (const fragment of fragments) {
    bytes.set(new Uint8Array(fragment), filled);
    filled += fragment.byteLength;
  }
  return bytes;
}

function keepUp(video, buffer, delayS) {
  const { buffered } = buffer;
  if (!buffered.length) return;
  const [startS, endS] = [buffered.start(buffered.length - 1), buffered.end(buffered.length - 1)];
  if (!video.seeking && (video.currentTime < startS || endS - video.currentTime > MOST_BEHIND_S)) {
    video.currentTime = Math.max(startS, endS - delayS);
  }
  if (endS - buffered.start(0) > 2 * KEPT_S) buffer.remove(0, endS - KEPT_S);
}
