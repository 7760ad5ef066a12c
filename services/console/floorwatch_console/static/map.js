// Where the cameras, people and incidents are: on the floor plan, and on a geographic map.

import { api, may, path } from "./api.js";
import { every, h, refill, svg } from "./dom.js";
import { button, heading } from "./forms.js";
import { icon } from "./icons.js";
import { at, fieldOfView, line, outline, planBoard, wedge } from "./outlines.js";
import { TileMap } from "./tiles.js";
import { cameraState, count, gradeOf, linkTo, placeOf, timeDown, titleOf, words } from "./words.js";

export async function mapPage(signal, view, floor) {
  let map = await api.get("/map", { floor });
  const hasEarth = Boolean(map.tile_url && map.coordinates);
  const onEarth = hasEarth && (view === "earth" || !map.plan);
  const { element, draw } = onEarth ? earth(map, signal) : map.plan ? floorPlan(map) : noPlan();
  const list = h("aside.card.stack");
  every(1, signal, async () => {
    draw?.(map);
    refill(list, [map.cameras, map.incidents], () => [sidebar(map), map.plan && !onEarth && key()]);
    map = await api.get("/map", { floor });
  });
  const tab = (label, href, current) => h("a", { href, "aria-current": current && "page" }, label);
  const floors = map.floors?.length > 1 ? map.floors : [];
  const views = [
    floors.map((id) => tab(id, path`#/map/plan/${id}`, !onEarth && id === map.floor)),
    !floors.length && map.plan && hasEarth && tab("Floor plan", "#/map", !onEarth),
    map.plan && hasEarth && tab("Geographic", "#/map/earth", onEarth),
  ];
  return [
    heading("Map", h("nav.tabs", { "aria-label": "Maps" }, views)),
    h("div.beside", element, list),
  ];
}

function noPlan() {
  const add = may("admin") && h("a", { href: "#/setup/plan" }, "Add one");
  return { element: h("p.card.empty", "This site has no floor plan. ", add) };
}

function floorPlan({ plan }) {
  const [fixed, people, alarms] = [h("div.layer"), h("div.layer"), h("div.layer")];
  const draw = (map) => {
    const cameras = map.cameras.filter(({ pin }) => pin);
    const placed = (items) => items.filter(({ plan_xy, fault }) => plan_xy && !fault);
    refill(fixed, [map.cameras, map.footprints, map.zones], () => [
      unwatched(map, plan),
      cameras.map(({ pin, state }) => fieldOfView(pin, plan, state === "up" ? "view" : "blind")),
      map.zones.map(
        (zone) => zone.plan_polygon && outline(zone.plan_polygon, zone.kind, zone.name),
      ),
      cameras.map((camera) => cameraMark(camera, at([camera.pin.x, camera.pin.y]))),
    ]);
    refill(people, map.people, () => placed(map.people).map(personMark));
    refill(alarms, map.incidents, () =>
      placed(map.incidents).map((incident) => [
        incident.path &&
          line(
            incident.path.map(({ plan_xy }) => plan_xy),
            "trail",
          ),
        incidentMark(incident, at(incident.plan_xy)),
      ]),
    );
  };
  return { element: planBoard(plan, [fixed, people, alarms]), draw };
}

/** Shades the floor that a camera should see and that no working camera does. */
function unwatched({ cameras, footprints = {} }, plan) {
  const views = (state, fill) =>
    cameras
      .filter((camera) => camera.state === state)
      .map(({ id, pin }) => footprints[id] ?? (pin && wedge(pin, plan)))
      .filter(Boolean)
      .map((corners) => svg("polygon", { points: corners.join(" "), fill }));
  const lost = views("down", "white");
  if (!lost.length) return null;
  const whole = { x: 0, y: 0, width: 1, height: 1 };
  const mask = { id: "unwatched", maskUnits: "userSpaceOnUse", ...whole };
  return svg(
    "svg.outline.unwatched",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", role: "img", "aria-label": "Unwatched area" },
    svg("mask", mask, ...lost, ...views("up", "black")),
    svg("rect", { ...whole, mask: "url(#unwatched)" }),
  );
}

function earth({ tile_url, attribution, coordinates }, signal) {
  const [tiles, notice] = [new TileMap(tile_url, attribution), h("div.row")];
  const offerReload = () =>
    refill(notice, true, () => [
      "The tile server is new to this page.",
      button("Reload", () => location.reload()),
    ]);
  addEventListener("securitypolicyviolation", offerReload, { signal });
  let drawn;
  const draw = ({ cameras, incidents }) => {
    if (drawn === (drawn = JSON.stringify([cameras, incidents]))) return;
    const whereIs = ({ position, camera_id }) =>
      position?.latitude
        ? position
        : (cameras.find(({ id }) => id === camera_id)?.coordinates ?? coordinates);
    const placed = cameras.filter((camera) => camera.coordinates);
    const ofPeople = incidents.filter(({ fault }) => !fault); // A camera's mark shows its fault.
    const site = {
      ...coordinates,
      element: h("span.mark.good", icon("map"), h("span", "The site")),
    };
    tiles.show([
      ...(placed.length ? [] : [site]),
      ...placed.map((camera) => ({ ...camera.coordinates, element: cameraMark(camera) })),
      ...[...Map.groupBy(ofPeople, whereIs)].flatMap(([point, here]) =>
        here.map((each, n) => ({
          ...point,
          element: incidentMark(each, { marginTop: `${-4.5 * n}rem` }),
        })),
      ),
    ]);
  };
  return { element: h("div.stack", notice, tiles.element), draw };
}

function cameraMark(camera, style = {}) {
  const isUp = camera.state === "up";
  return h(
    `a.mark.${isUp ? "notice" : "fault"}`,
    {
      href: path`#/cameras/${camera.id}`,
      style,
      "aria-label": placeOf(camera),
      "data-key": camera.id,
    },
    icon(isUp ? "cameras" : "blind"),
    h("span", placeOf(camera), !isUp && ": unwatched"),
  );
}

const personMark = ({ plan_xy, down }) =>
  h(down ? "span.person.down" : "span.person", {
    style: at(plan_xy),
    role: "img",
    "aria-label": down ? "Person down" : "Person",
  });

const incidentMark = (incident, style = {}) =>
  h(
    `a.mark.alarming.${incident.severity}`,
    { href: linkTo(incident), style, title: titleOf(incident), "data-key": incident.id },
    icon(incident.severity),
    h("span", incident.drill ? "Drill" : words(incident.type), " ", timeDown(incident)[1]),
  );

function sidebar({ cameras, incidents, plan }) {
  const alarm = (incident) =>
    h("li.row", gradeOf(incident), h("a", { href: linkTo(incident) }, titleOf(incident)));
  const camera = (each) =>
    h(
      "li.row",
      h("span.grow", placeOf(each), plan && !each.pin && h("small.muted", " (not on the plan)")),
      each.state === "up"
        ? h("span.muted", count(each.people, "person", "people"))
        : cameraState(each),
    );
  return [
    h("h2", "Incidents"),
    incidents.length ? h("ul.stack", incidents.map(alarm)) : h("p.muted", "None."),
    h("h2", "Cameras"),
    h("ul.stack", cameras.map(camera)),
  ];
}

const key = () =>
  h(
    "p.row.muted.key",
    [h("span.person"), "Person"],
    [h("span.person.down"), "Down"],
    [h("span.unwatched"), "Unwatched"],
  );
