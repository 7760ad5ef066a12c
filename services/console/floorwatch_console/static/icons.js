// Each grade has a shape of its own, so that colour is never the only sign.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const SPEAKER = "M3 9v6h4l5 4V5L7 9z";

const PATHS = {
  critical: "M8 2h8l6 6v8l-6 6H8l-6-6V8zM12 7v6M12 17v.01",
  warning: "M12 3l10 18H2zM12 10v4M12 17.5v.01",
  notice: `${ring(12, 12, 9.5)}M12 11v6M12 7.5v.01`,
  alarms: "M4 18h16l-2-3v-5a6 6 0 0 0-12 0v5zM10 21h4",
  cameras: "M2 6h14v12H2zM16 10l6-3v10l-6-3",
  blind: "M2 6h14v12H2zM16 10l6-3v10l-6-3M2 22L18 2",
  map: "M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zM9 4v14M15 6v14",
  handover: "M4 8h15l-4-4M20 16H5l4 4",
  dashboard: "M3 21h18M6 17v-6M12 17V4M18 17V8",
  history: `${ring(12, 12, 9.5)}M12 7v5l4 2`,
  setup: `M3 7h9M18 7h3M3 17h3M12 17h9${ring(15, 7, 3)}${ring(9, 17, 3)}`,
  person: `${ring(12, 7, 4)}M4 21a8 7 0 0 1 16 0`,
  check: "M4 13l5 5L20 6",
  cross: "M5 5l14 14M19 5L5 19",
  sound: `${SPEAKER}M16 9a4 4 0 0 1 0 6M18.5 6a8 8 0 0 1 0 12`,
  mute: `${SPEAKER}M16 9l6 6M22 9l-6 6`,
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
