// A camera's live picture: over WebRTC if that gets through, and otherwise over a WebSocket.

import { every, h, pause } from "./dom.js";
import { feed } from "./feed.js";
import { overFragments } from "./fragments.js";
import { Overlay } from "./overlay.js";
import { overWebRtc } from "./webrtc.js";
import { duration } from "./words.js";

const STALE_S = 3;
const RETRY_S = 2;
const CHECK_S = 0.3;
const DELAY_S = 0.35; // Overlays arrive after their pictures, so the picture waits for them.
// A firewall drops WebRTC silently. A WebSocket says when it fails, so it is given longer.
const WEBRTC = { name: "webrtc", play: overWebRtc, patienceS: 6 };
const FRAGMENTS = { name: "fragments", play: overFragments, patienceS: 20 };

let preferred = WEBRTC; // Later views start with whichever last gave pictures.

const nowS = () => performance.now() / 1000;

export const liveView = (cameraId, signal) => new Player(cameraId, signal).element;

class Player {
  delayS = DELAY_S;
  /** The transport sets it to a function that gives the capture time of a picture. */
  timeOf = null;
  #status = h("p.status", "Connecting");
  #caption = h("span.caption", "Live");
  #shownS = 0;
  #behindS = 0;

  constructor(cameraId, signal) {
    const label = `Live picture of ${cameraId}`;
    this.cameraId = cameraId;
    this.video = h("video", { autoplay: true, playsinline: true, "aria-label": label });
    this.video.muted = true;
    this.overlay = new Overlay(this.video);
    this.element = h(
      "div.screen.live",
      this.video,
      this.overlay.canvas,
      this.#status,
      this.#caption,
    );
    this.#followPictures(signal);
    this.#keepPlaying(signal);
    const startS = nowS();
    every(1, signal, () => this.#describe(startS));
  }

  #followPictures(signal) {
    this.video.requestVideoFrameCallback((_, picture) => {
      const timeS = this.timeOf?.(picture);
      [this.#shownS, this.#behindS] = [nowS(), feed.nowS - timeS];
      this.#status.hidden = true;
      this.overlay.draw(timeS);
      if (!signal.aborted) this.#followPictures(signal);
    });
  }

  /** An old picture must not pass for a live one. */
  #describe(startS) {
    const isLate = this.#behindS > STALE_S;
    this.#caption.textContent = isLate ? `${duration(this.#behindS)} behind` : "Live";
    this.#status.hidden = this.#shownS > 0 && nowS() - this.#shownS < STALE_S;
    const isStarting = !this.#shownS && nowS() - startS < 2 * WEBRTC.patienceS;
    this.#status.textContent = isStarting ? "Connecting" : "No live picture";
  }

  /** A browser draws no picture that is out of sight, so none is asked for. */
  get #isSeen() {
    const { top, bottom, width } = this.element.getBoundingClientRect();
    return !document.hidden && width > 0 && bottom > 0 && top < innerHeight;
  }

  async #keepPlaying(signal) {
    let transport = preferred;
    await pause(0); // Until it is on the page.
    while (!signal.aborted) {
      if (!this.#isSeen) {
        await pause(CHECK_S);
      } else if (!(await this.#play(transport, signal))) {
        if (transport === FRAGMENTS) await pause(RETRY_S);
        transport = transport === WEBRTC ? FRAGMENTS : WEBRTC;
      }
    }
  }

  /** Plays until the pictures stop or are out of sight. Resolves to whether the transport works. */
  async #play(transport, signal) {
    const [attempt, startS] = [new AbortController(), nowS()];
    const isFlowing = () => nowS() - Math.max(startS, this.#shownS) < transport.patienceS;
    const hasWorked = () => this.#shownS > startS + STALE_S;
    this.timeOf = null;
    this.element.dataset.transport = transport.name;
    transport.play(this, attempt).catch(() => attempt.abort());
    while (!signal.aborted && !attempt.signal.aborted && this.#isSeen && isFlowing()) {
      if (hasWorked()) preferred = transport;
      await pause(CHECK_S);
    }
    attempt.abort();
    return hasWorked() || !this.#isSeen;
  }
}
