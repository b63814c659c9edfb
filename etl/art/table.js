// The table: a square of 1000 around the origin. Each seat is drawn as if it sat at the bottom,
// and then turned to its side, so every part has a fixed place however the rivers grow.
//
// `drawTable(scene)` fills <svg id="table" viewBox="-500 -500 1000 1000">, inside <div id="stage">.
//
//   scene.viewer      the seat at the bottom
//   scene.names       each seat's name
//   scene.isOpen      (seat) => whether its tiles and its shanten show
//   scene.isOver      whether the round has ended
//   scene.step        { event, type, seat }: what just happened. A call or a riichi is shouted
//   scene.offered     the event of the discard to outline
//   scene.round       { name, honba, rivers }. A river is a list of { event, tile, tsumogiri,
//                     riichi, calledAt }, drawn as far as step.event
//   scene.board       { actor, tilesLeft, sticks, indicators, dora }
//   scene.seats       for each { wind, score, stick, hand, drawn, melds, kita, shanten, furiten },
//                     and optionally `marks`: classes for each tile of the hand, the drawn one last
//
// Several tiles are one sequence, such as "1m2m0p".

const CONSOLE = 140;
const RIVER = { tile: 46, top: 147, columns: 6, rows: 3, right: 410 };
const PLATE = { top: 343, width: 440, height: 48, name: 205 };
const KITA = { tile: 38, right: 400, bottom: 391 };
const HAND = { own: 56, other: 47, meld: 44, gap: 12, left: -392, right: 488, bottom: 488 };
const SHOUTS = {
  chi: "Chi", pon: "Pon", daiminkan: "Kan", ankan: "Kan", kakan: "Kan", kita: "Kita", riichi: "Riichi",
};

function drawTable(scene) {
  const box = { x: -CONSOLE, y: -CONSOLE, width: 2 * CONSOLE, height: 2 * CONSOLE, rx: 20 };
  show(
    "table",
    svg("path", { class: "seam", d: "M-500-500L500 500M500-500L-500 500" }),
    svg("rect", { class: "console", ...box }),
    scene.seats.map((_, seat) => drawSide(scene, seat)),
    drawCentre(scene),
  );
  for (const name of byId("table").querySelectorAll(".name")) shorten(name, PLATE.name);
}

/** Quarter turns from the bottom. With three players the fourth chair stays empty, as on Tenhou. */
const sideOf = (scene, seat) => (seat - scene.viewer + 4) % 4;

function drawSide(scene, seat) {
  const side = sideOf(scene, seat);
  const acts = scene.board.actor === seat && !scene.isOver;
  // Words across the table are turned back, so that nothing is upside down.
  const label = (y, attributes, ...children) =>
    svg("g", { ...attributes, transform: `translate(0 ${y}) rotate(${side === 2 ? 180 : 0})` }, children);
  const state = scene.seats[seat];
  return svg(
    "g",
    { class: classes("side", acts && "acts"), "data-seat": seat, transform: `rotate(${-90 * side})` },
    svg("rect", { class: "lamp", x: -100, y: CONSOLE - 5, width: 200, height: 5, rx: 2.5 }),
    state.stick && svg("g", { class: "stick" }, symbol("stick-riichi", -55, 120, 110, 11)),
    label(102, {}, svg("text", { class: "score" }, points(state.score))),
    label(PLATE.top + PLATE.height / 2, { class: "plate", "data-watch": seat }, drawPlate(scene, seat)),
    scene.step.seat === seat && scene.step.type in SHOUTS && label(PLATE.top + PLATE.height / 2, { class: "shout" }, drawShout(scene)),
    drawRiver(scene, seat),
    drawKita(scene, state),
    drawHand(scene, seat),
  );
}

function drawPlate(scene, seat) {
  const { width, height } = PLATE;
  const state = scene.seats[seat];
  const left = -width / 2;
  const badge = fill(windBadge(state.wind), { x: left + 6, y: -18, width: 36, height: 36 }, []);
  const status = state.furiten ? "Furiten" : shantenText(state.shanten);
  const tone = state.furiten ? "furiten" : state.shanten <= 0 && "tenpai";
  return [
    svg("rect", { class: "board", x: left, y: -height / 2, width, height, rx: 12 }),
    badge,
    svg("text", { class: "name", x: left + 52 }, scene.names[seat]),
    scene.isOpen(seat) && svg("text", { class: classes("status", tone), x: -left - 12 }, status),
  ];
}

/** SVG text has no ellipsis of its own. */
function shorten(text, width) {
  const letters = [...text.textContent].slice(0, 40);
  while (letters.length > 1 && text.getComputedTextLength() > width) {
    letters.pop();
    text.textContent = `${letters.join("")}…`;
  }
}

function drawRiver(scene, seat) {
  const { tile: width, top, columns, rows, right } = RIVER;
  const whole = scene.round.rivers[seat];
  const start = (-columns * width) / 2;
  // The last row runs on to the right. Its tiles overlap if the finished river would not fit.
  const inLastRow = whole.length - columns * (rows - 1);
  const room = right - start - width * TILE_RATIO;
  const squeeze = Math.min(1, room / (Math.max(inLastRow - 1, 1) * width));
  let left = start;
  const tiles = whole.filter(({ event }) => event <= scene.step.event).map((discard, index) => {
    const row = Math.min(Math.floor(index / columns), rows - 1);
    if (index === row * columns) left = start;
    const marks = classes(
      discard.tsumogiri && "tsumogiri",
      discard.calledAt <= scene.step.event && "called",
      discard.event === scene.offered && "latest",
    );
    const pose = discard.riichi ? "side" : "up";
    const bottom = top + (row + 1) * width * TILE_RATIO - (discard.riichi ? width / 6 : 0);
    const drawn = tile(discard.tile, left, bottom, width, {
      pose, marks, dora: scene.board.dora, event: discard.event,
    });
    left += width * (discard.riichi ? TILE_RATIO : 1) * (row === rows - 1 ? squeeze : 1);
    return drawn;
  });
  return svg("g", { class: "river" }, tiles);
}

function drawKita(scene, state) {
  const tiles = tilesOf(state.kita).map((name, index) =>
    tile(name, KITA.right - (index + 1) * KITA.tile, KITA.bottom, KITA.tile, { dora: scene.board.dora }),
  );
  return svg("g", { class: "kita" }, tiles);
}

function drawHand(scene, seat) {
  const state = scene.seats[seat];
  const dora = scene.board.dora;
  const melds = meldRow(state.melds, HAND.right, HAND.bottom, HAND.meld, dora);
  // There is always room for a drawn tile, so that a hand moves only when it calls.
  const places = 14 - 3 * state.melds.length;
  const width = seat === scene.viewer ? HAND.own : HAND.other;
  const length = places * width + HAND.gap;
  const left = Math.max(HAND.left, Math.min(-7 * width, melds.left - HAND.gap - length));
  const overflow = left + length + HAND.gap - melds.left;
  const place = (name, x, index, mark) => {
    if (!scene.isOpen(seat)) return tile("back", x, HAND.bottom, width, { marks: mark });
    const added = state.marks?.[index];
    // The ring lets a tile bear two outlines at once.
    return fill(tile(name, x, HAND.bottom, width, { dora, marks: classes(mark, added) }), {}, [added && tileEdge("ring")]);
  };
  const held = tilesOf(state.hand).map((name, index) => place(name, left + index * width, index));
  const drawn = state.drawn && place(state.drawn, left + held.length * width + HAND.gap, held.length, "drawn");
  const shift = Math.max(0, overflow);
  const scale = (HAND.right - HAND.left) / (HAND.right - HAND.left + shift);
  const corner = `${HAND.right} ${HAND.bottom}`;
  return svg(
    "g",
    { transform: `translate(${corner}) scale(${scale}) translate(${-HAND.right} ${-HAND.bottom})` },
    svg("g", { class: "hand", transform: `translate(${-shift})` }, held, drawn || null),
    svg("g", { class: "melds" }, melds.drawn),
  );
}

function drawCentre({ round, board }) {
  const indicators = tilesOf(board.indicators);
  const counter = (id, x, count) =>
    svg("g", { id }, symbol(`count-${id}`, x, -25, 12, 26), svg("text", { x: x + 16, y: -11 }, `${count}`));
  return svg(
    "g",
    { class: "centre" },
    svg("rect", { class: "well", x: -83, y: -81, width: 166, height: 162, rx: 12 }),
    svg("text", { id: "round-name", y: -57 }, round.name),
    svg("g", { transform: "translate(0 2)" }, counter("honba", -52, round.honba), counter("sticks", 14, board.sticks)),
    svg(
      "g",
      { id: "indicators" },
      [0, 1, 2, 3, 4].map((index) => tile(indicators[index] ?? "back", index * 31 - 77.5, 51, 31)),
    ),
    svg("text", { id: "tiles-left", y: 66 }, `${board.tilesLeft} left`),
  );
}

/** It lies on the right of the name plate, where no tile ever is. */
function drawShout({ step }) {
  const [width, height] = [176, PLATE.height + 8];
  const left = PLATE.width / 2 - width;
  return [
    svg("rect", { x: left, y: -height / 2, width, height, rx: height / 2 }),
    svg("text", { x: left + width / 2 }, SHOUTS[step.type]),
  ];
}
