// Browsers play nothing until someone has pressed a key or clicked, so `blocked` must be shown.

// [pitch in Hz, start in seconds]. Each differs in rhythm as well as pitch.
const TUNES = {
  warning: [
    [660, 0],
    [520, 0.3],
    [660, 0.9],
    [520, 1.2],
  ],
  critical: [0, 0.2, 0.4, 0.8, 1, 1.6, 1.8, 2, 2.4, 2.6].map((atS) => [990, atS]),
  fault: [
    [390, 0],
    [330, 0.5],
    [260, 1],
  ],
};
const [NOTE_S, VOLUME] = [0.18, 0.6];

class Sound extends EventTarget {
  #audio = new AudioContext();
  #playing = { tune: null, untilS: 0 };

  constructor() {
    super();
    this.#audio.onstatechange = () => this.dispatchEvent(new Event("change"));
    for (const gesture of ["click", "keydown"])
      addEventListener(gesture, () => this.#audio.resume());
  }

  get blocked() {
    return this.#audio.state !== "running";
  }

  /** Fifty alarms at once play one tune, unless the later one is more urgent. */
  play(tune) {
    const nowS = this.#audio.currentTime;
    const urgency = (name) => ["fault", "warning", "critical"].indexOf(name);
    const covered = nowS < this.#playing.untilS && urgency(tune) <= urgency(this.#playing.tune);
    if (this.blocked || covered) return;
    for (const [pitchHz, atS] of TUNES[tune]) this.#note(pitchHz, nowS + atS);
    this.#playing = { tune, untilS: nowS + TUNES[tune].at(-1)[1] + NOTE_S };
  }

  #note(frequency, atS) {
    const tone = new OscillatorNode(this.#audio, { type: "triangle", frequency });
    const level = new GainNode(this.#audio, { gain: 0 });
    level.gain.setTargetAtTime(VOLUME, atS, 0.005).setTargetAtTime(0, atS + NOTE_S - 0.05, 0.01);
    tone.connect(level).connect(this.#audio.destination);
    tone.start(atS);
    tone.stop(atS + NOTE_S);
  }
}

export const sound = new Sound();
