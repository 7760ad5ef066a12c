// Where a camera stands in teaching itself.

import { h } from "./dom.js";

const percent = (share) => `${Math.round(100 * share)}%`;

const WORDS = {
  off: () => "Off",
  idle: () => "Not taught",
  collecting: ({ progress }) => `Collecting pictures, ${percent(progress)}`,
  waiting: () => "Waiting for its turn",
  learning: ({ progress }) => `Learning, ${percent(progress)}`,
  taught: ({ agreement }) => `Taught, ${percent(agreement)} agreement`,
};

export const teachingState = (teaching) =>
  teaching ? [WORDS[teaching.state](teaching), h("small.muted", teaching.cause)] : [];
