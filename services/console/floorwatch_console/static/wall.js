// Live pictures, a screenful at a time. Cameras with someone down come first.

import { api, path } from "./api.js";
import { every, h, refill } from "./dom.js";
import { feed } from "./feed.js";
import { button, heading } from "./forms.js";
import { liveView } from "./live.js";
import { badge, cameraState, count, gradeOf, linkTo, placeOf, words } from "./words.js";

const SCREENFUL = 9;

export async function wallPage(signal, onlyId) {
  const [wall, pager] = [h("div.wall"), h("div.row")];
  const tiles = new Map();
  let [cameras, page] = [await api.all("/cameras"), 0];
  const turn = (by) => () => {
    page += by;
    draw();
  };
  const draw = () => {
    const listed = cameras.filter(({ id }) => !onlyId || id === onlyId);
    const pages = Math.ceil(listed.length / SCREENFUL) || 1;
    page = (page + pages) % pages;
    const byNeed = pages > 1 ? listed.toSorted((a, b) => !alarmAt(a) - !alarmAt(b)) : listed;
    const shown = byNeed.slice(page * SCREENFUL, (page + 1) * SCREENFUL);
    refill(
      wall,
      shown.map(({ id }) => id),
      () => arrange(wall, tiles, shown),
    );
    for (const camera of shown) tiles.get(camera.id).describe(camera);
    refill(
      pager,
      [page, pages],
      () =>
        pages > 1 && [
          button("Previous", turn(-1)),
          `${page + 1} of ${pages}`,
          button("Next", turn(1)),
        ],
    );
  };
  feed.watch(signal, draw);
  every(2, signal, async () => {
    cameras = await api.all("/cameras");
    if (!signal.aborted) draw();
  });
  signal.addEventListener("abort", () => arrange(wall, tiles, []));
  return [
    heading("Cameras", onlyId && h("a.button", { href: "#/cameras" }, "All cameras"), pager),
    wall,
  ];
}

const alarmAt = (camera) => feed.queue.find((each) => each.open && each.camera_id === camera.id);

/** A camera that stays on the screen keeps its connection. */
function arrange(wall, tiles, cameras) {
  for (const [id, { viewing }] of tiles) {
    if (cameras.some((camera) => camera.id === id)) continue;
    viewing.abort();
    tiles.delete(id);
  }
  for (const { id } of cameras) if (!tiles.has(id)) tiles.set(id, tile(id));
  wall.style.setProperty("--columns", Math.ceil(Math.sqrt(cameras.length)) || 1);
  if (!cameras.length) return h("p.empty", "There is no camera to show.");
  return cameras.map(({ id }) => tiles.get(id).element);
}

function tile(cameraId) {
  const [viewing, caption] = [new AbortController(), h("figcaption.row")];
  const element = h("figure.tile", liveView(cameraId, viewing.signal), caption);
  const describe = (camera) => {
    const alarm = alarmAt(camera);
    element.className = `tile ${alarm?.severity ?? ""}`;
    refill(caption, [camera, alarm?.id, alarm?.severity, alarm?.type], () => [
      h("a.grow", { href: path`#/cameras/${camera.id}`, "data-key": camera.id }, placeOf(camera)),
      alarm && h("a.row", { href: linkTo(alarm) }, gradeOf(alarm), words(alarm.type)),
      camera.masked && badge("Masked", "notice"),
      camera.state === "up"
        ? h("span.muted", count(camera.people, "person", "people"))
        : cameraState(camera),
    ]);
  };
  return { element, viewing, describe };
}
