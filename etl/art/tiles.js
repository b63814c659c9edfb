// Tiles, melds and winds as SVG, and figures as words. A tile is a name such as "5p", "0s" or "back".

const TILE_RATIO = 4 / 3;
const WIND_NAMES = ["East", "South", "West", "North"];

const symbol = (id, x, y, width, height) => svg("use", { href: `#${id}`, x, y, width, height });

/** The names in a sequence such as "1z9m0p". */
const tilesOf = (sequence) => sequence.match(/../g) ?? [];

/** A tile that stands on the line `bottom`. Its pose is up, down, side or stacked. */
function tile(name, left, bottom, width, { pose = "up", marks = "", dora = "", event } = {}) {
  const height = width * TILE_RATIO;
  const place = isTurned(pose)
    ? `translate(${left} ${bottom - (pose === "stacked" ? width : 0)}) rotate(-90)`
    : `translate(${left} ${bottom - height})`;
  const isDora = pose !== "down" && tilesOf(dora).includes(name);
  return svg(
    "g",
    {
      class: classes("tile", pose, isDora && "dora", marks),
      transform: `${place} scale(${width / 120})`,
      "data-tile": name,
      "data-event": event,
    },
    symbol(`tile-${pose === "down" ? "back" : name}`, 0, 0, 120, 160),
    tileEdge("glaze"),
  );
}

const tileEdge = (name) => svg("rect", { class: name, x: 1.5, y: 1.5, width: 117, height: 157, rx: 13 });

const isTurned = (pose) => pose === "side" || pose === "stacked";

/** Melds from right to left, with the left edge that they reach. A meld is a list of [name, pose]. */
function meldRow(melds, right, bottom, width, dora) {
  let left = right;
  const drawn = melds.map((meld) => {
    const tiles = [...meld].reverse().map(([name, pose]) => {
      const from = left - (isTurned(pose) ? width * TILE_RATIO : width);
      if (pose !== "stacked") left = from;
      return tile(name, from, bottom, width, { pose, dora });
    });
    left -= width / 6;
    return svg("g", { class: "meld" }, tiles.reverse());
  });
  return { drawn, left };
}

/** A tile that flows with text. */
function inlineTile(name) {
  return svg(
    "svg",
    { class: "inline-tile", viewBox: "0 0 120 160", role: "img", "aria-label": name, "data-tile": name },
    symbol(`tile-${name}`, 0, 0, 120, 160),
  );
}

function windBadge(wind) {
  return svg(
    "svg",
    { class: `wind wind-${wind}`, viewBox: "0 0 140 140", role: "img", "aria-label": WIND_NAMES[wind] },
    svg("rect", { width: 140, height: 140, rx: 28 }),
    symbol(`wind-${wind}`, 20, 20, 100, 100),
  );
}

const words = (label) => label.replaceAll("_", " ");
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const points = (value) => value.toLocaleString("en-US").replace("-", "−");
const signed = (value, text = points(value)) => (value > 0 ? `+${text}` : text);
const shantenText = (shanten) => ({ "-1": "Complete", 0: "Tenpai" })[shanten] ?? `${shanten}-shanten`;
