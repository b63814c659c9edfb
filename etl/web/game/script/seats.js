// The round's counters and the seats. The same elements make a stack on a phone and a table on a desktop.

const stacked = matchMedia("(aspect-ratio <= 1/1), (height <= 500px)");

/** `room` is a river's width in tiles. Its last row runs on to fill that. */
const TABLE_RIVER = { columns: 6, rows: 3, room: 10.4 };
let riverShape = TABLE_RIVER;

/** In the stack, the largest tiles of which 24 fit. Returns whether the shape has changed. */
function fitRivers() {
  const before = riverShape;
  const { width, height } = document.querySelector(".pond").getBoundingClientRect();
  const shapes = [1, 2, 3].map((rows) => {
    const room = Math.max(Math.max(24 / rows, 12) + 0.34, (width * rows * TILE_RATIO) / Math.max(height, 1));
    return { columns: Math.floor(room - 0.33), rows, room };
  });
  riverShape = stacked.matches ? shapes.sort((a, b) => a.room - b.room)[0] : TABLE_RIVER;
  return before.room !== riverShape.room;
}

function drawRound(scene) {
  const counter = (id, count) =>
    html(
      "span",
      { class: "counter", role: "img", "aria-label": say(id, count), title: say(id, count) },
      svg("svg", { viewBox: "0 0 12 28" }, symbol(`count-${id}`, 0, 0, 12, 28)),
      `${count}`,
    );
  show(
    "round",
    html("h1", {}, roundName(4 * scene.round_wind + scene.dealer)),
    html("span", { class: "counters" }, counter("honba", scene.honba), counter("sticks", scene.sticks)),
    html(
      "span",
      { class: "indicators", role: "group", "aria-label": say("indicators"), title: say("indicators") },
      range(5).map((index) => piece(faceOfTile(scene.indicators[index] ?? NONE))),
    ),
    html("span", { class: "tiles-left" }, say("tilesLeft", scene.tiles_left)),
    isAllOpen() && html("b", { id: "open-sign" }, say("isOpen")),
  );
}

function drawSeats(scene) {
  const sides = scene.seats.length === 3 ? [1, 3, 0] : [1, 2, 3, 0];
  show("seats", seatsInTurn().map((seat, index) => drawSeat(scene, seat, sides[index])));
}

function drawSeat(scene, seat, side) {
  const state = scene.seats[seat];
  const isOwn = side === 0;
  const acts = scene.actor === seat && !now.cards.length;
  const showsOutlook = isAllOpen() || (isOwn && settings.hints);
  const shout = now.shouts[seat];
  return html(
    "section",
    { class: classes("seat", `side-${side}`, acts && "acts", state.riichi && "in-riichi"), "aria-label": seatName(seat) },
    html(
      "div",
      { class: "plate" },
      html("div", { class: "face" }, seatFace(seat, now.moods[seat]), state.riichi && html("b", {}, say("riichi"))),
      html("span", { class: "who" }, windMark(state.wind), html("b", {}, seatName(seat))),
      html("span", { class: "score" }, points(state.score), html("small", {}, say("places")[state.rank - 1])),
      html("span", { class: "extra" }, kitaCount(state.kita)),
      html("div", { class: "outlook" }, showsOutlook ? drawOutlook(state.outlook) : isOwn && state.outlook.furiten && html("b", { class: "warning" }, say("furiten"))),
    ),
    html(
      "div",
      { class: "zone" },
      html("div", { class: "lamp" }, state.riichi && svg("svg", { viewBox: "0 0 120 12" }, symbol("stick-riichi", 0, 0, 120, 12))),
      !isOwn && drawStrip(state, doraNames(scene)),
      html("div", { class: "pond" }, drawRiver(state.river, doraNames(scene), now.offered === seat)),
    ),
    shout && html("b", { class: `shout ${shout}`, "aria-hidden": "true" }, say(shout)),
  );
}

/** An opponent's hand and melds. */
function drawStrip(state, dora) {
  const held = [...state.held, ...(state.has_drawn ? [state.drawn] : [])];
  const tiles = held.map((id, index) => {
    const name = faceOfTile(id);
    const drawn = tile(name, 120 * index + (index === state.held.length ? 30 : 0), 160, 120, { dora });
    return state.is_open ? fill(drawn, { role: "img", "aria-label": tileLabel(name) }, []) : drawn;
  });
  const width = 120 * (14 - 3 * state.melds.length) + 30;
  const label = state.is_open ? { role: "group" } : { role: "img", "aria-label": say("hiddenHand", held.length) };
  return html(
    "div",
    { class: "strip" },
    svg("svg", { class: "held", viewBox: `0 0 ${width} 160`, style: `--tiles:${width / 120}`, ...label }, tiles),
    meldPicture(state.melds, dora),
  );
}

function drawRiver(river, dora, isOnOffer) {
  const { columns, rows, room } = riverShape;
  // Only a river that outgrows all its room has its last row overlap.
  const inLastRow = river.length - columns * (rows - 1);
  const squeeze = Math.min(1, (room - TILE_RATIO) / Math.max(inLastRow - 1, 1));
  let left = 0;
  const tiles = river.map((item, index) => {
    const row = Math.min(Math.floor(index / columns), rows - 1);
    if (index === row * columns) left = 0;
    const name = faceOfTile(item.tile);
    const isLatest = isOnOffer && index === river.length - 1;
    const marks = classes(item.tsumogiri && "tsumogiri", item.called && "called", isLatest && "latest");
    const bottom = (row + 1) * 160 - (item.riichi ? 20 : 0);
    const drawn = tile(name, left, bottom, 120, { pose: item.riichi ? "side" : "up", marks, dora });
    left += (item.riichi ? 160 : 120) * (row === rows - 1 ? squeeze : 1);
    const notes = ["riichi", "tsumogiri", "called"].filter((mark) => item[mark]).map((mark) => say(mark));
    return fill(drawn, { role: "img", "aria-label": [tileLabel(name), ...notes].join(", ") }, []);
  });
  const box = { viewBox: `0 0 ${120 * room} ${160 * rows}`, preserveAspectRatio: "xMinYMid meet" };
  return svg("svg", { class: "river", ...box, role: "group", "aria-label": say("river") }, tiles);
}

/** Shanten, and for a tenpai hand its waits with the copies left. */
function drawOutlook({ shanten, furiten, left, items }) {
  const isTenpai = shanten === 0 && items.length > 0;
  const warning = furiten ? "furiten" : isTenpai && items.every((item) => item.lacks_yaku) && "noYaku";
  return [
    html("b", { class: classes("shanten", shanten <= 0 && "tenpai", warning && "warning") }, warning ? say(warning) : say("shanten", shanten)),
    isTenpai ? drawWaits(items) : items.length > 0 && html("small", {}, say("useful", left)),
  ];
}

function drawWaits(items) {
  const waits = items.map(({ kind, left, lacks_yaku: lacksYaku }) => {
    const label = [tileLabel(build.kinds[kind]), say("copies", left), lacksYaku && say("noYaku")].filter(Boolean).join(", ");
    const attributes = { class: classes("wait", !left && "dead", lacksYaku && "warning"), role: "img", "aria-label": label, title: label };
    return html("span", attributes, piece(build.kinds[kind]), html("b", {}, `${left}`));
  });
  return html("span", { class: classes("waits", items.length > 3 && "many") }, waits);
}
