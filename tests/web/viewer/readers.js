// What a person would see on the page, as plain values.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const text = (selector, root = document) => root.querySelector(selector)?.textContent ?? null;
const number = (words) => (words ? Number(words.replace("−", "-").replace(/[^\d.-]/g, "")) : null);
const faces = (selector, root = document) =>
  all(`${selector} use`, root).map((use) => use.getAttribute("href").replace("#tile-", ""));
const marked = (tile) => ({ tile: faces("", tile)[0], marks: [...tile.classList] });

function readPlace() {
  return text("#place").match(/\d+/g).map(Number);
}

function readSeat(row) {
  const side = document.querySelector(`.side[data-seat="${row.dataset.seat}"]`);
  return {
    name: text(".name", row),
    wind: row.querySelector(".wind").getAttribute("aria-label"),
    turned: side.getAttribute("transform"),
    hand: faces(".hand .tile:not(.drawn)", side),
    drawn: faces(".hand .drawn", side),
    dora: faces(".hand .dora", side),
    melds: all(".meld", side).map((meld) => all(".tile", meld).map(marked)),
    kita: faces(".kita", side).length,
    river: all(".river .tile", side).map(marked),
    score: number(text(".score", side)),
    stick: all(".stick", side).length === 1,
    status: text(".status", side),
    shanten: text(".shanten", row),
    shape: text(".shape", row),
    ukeire: number(text(".ukeire", row)),
    waits: all(".wait", row).map((wait) => [faces("", wait)[0], number(text("b", wait))]),
    tags: all(".tag", row).map((tag) => tag.textContent),
  };
}

function readResult() {
  const card = document.querySelector("#result");
  if (card.hidden) return null;
  return {
    title: card.querySelector("h2").firstChild.textContent,
    from: text("h2 .name", card),
    declared: text(".declared", card),
    ura: faces(".ura", card),
    wins: all(".win", card).map((win) => ({
      seat: Number(win.dataset.seat),
      hand: faces(".winning-hand > .tile", win),
      yaku: all(".yaku li", win).map((yaku) => [text("span", yaku), text("b", yaku)]),
      count: text(".count", win),
      limit: text(".limit", win),
      points: number(text(".value b", win)),
      honba: number(text(".honba b", win)),
      sticks: number(text(".sticks b", win)),
    })),
    rows: all(".payments > div", card).map((row) => ({
      seat: Number(row.dataset.seat),
      note: text(".note", row),
      change: number(text(".change", row)),
      score: number(text(".score", row)),
    })),
  };
}

function readPage() {
  return {
    place: readPlace(),
    round: text("#round-name"),
    honba: number(text("#honba")),
    sticks: number(text("#sticks")),
    tilesLeft: number(text("#tiles-left")),
    indicators: faces("#indicators").filter((name) => name !== "back"),
    caption: faces("#caption"),
    seats: all(".seat").map(readSeat),
    candidates: all(".candidate").map((row) => ({
      rank: number(text(".rank", row)),
      tile: faces(".discard", row)[0],
      shanten: text(".shanten", row),
      ukeire: number(text(".ukeire", row)),
      accepts: faces(".accepts", row),
      safety: text(".safety", row),
      chosen: row.matches(".chosen"),
    })),
    verdict: text(".verdict"),
    recount: number(text(".recount")?.match(/\d+/)[0]),
    result: readResult(),
  };
}

function readLayout() {
  const box = (element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return [left, top, right, bottom];
  };
  const parts = all(".side :is(.hand, .melds, .kita, .river, .plate), .console");
  const page = document.documentElement;
  return {
    page: [page.scrollWidth, page.scrollHeight],
    fixed: all("#table, nav, #slider, .transport button, .seat, #choice, #legend").map(box),
    parts: parts.map((part) => (part.matches(".plate, .console") ? [part] : all(".glaze", part)).map(box)),
    rivers: all(".river").map((river) => all(".glaze", river).map(box)),
    cut: all(".outlook, #result, .candidates")
      .filter((each) => each.scrollWidth > each.clientWidth + 1 || (each.id === "result" && each.scrollHeight > each.clientHeight + 1))
      .map((each) => each.id || each.className),
  };
}

/** The smallest type, and the smallest side of anything to tap, in pixels of the screen. */
function readSmallest() {
  const shown = (selector) => all(selector).filter((each) => each.getClientRects().length);
  const hasWords = (element) => [...element.childNodes].some((node) => node.nodeValue?.trim());
  const scale = (element) => (element.getScreenCTM ? Math.hypot(element.getScreenCTM().a, element.getScreenCTM().b) : 1);
  const sizes = shown("main *").filter(hasWords).map((each) => parseFloat(getComputedStyle(each).fontSize) * scale(each));
  const sides = shown("button, select, input").flatMap((each) => [each.offsetWidth, each.offsetHeight]);
  return { type: Math.min(...sizes), tap: Math.min(...sides) };
}

/** How many of the `others` the one element covers. */
function overlapping(selector, others) {
  const one = document.querySelector(selector).getBoundingClientRect();
  const boxes = all(others).map((each) => each.getBoundingClientRect());
  return boxes.filter((box) => box.left < one.right && one.left < box.right && box.top < one.bottom && one.top < box.bottom).length;
}

/** The two choices of a review or of a row, in the panel and on the table. */
function readComparison() {
  return {
    place: readPlace(),
    judged: text("#judged b"),
    owner: text("#judged small"),
    actions: all("#comparison [data-choice]").map((each) => each.dataset.choice),
    tiles: all("#comparison [data-choice]").map((each) => faces("", each)),
    facts: all("#comparison small").map((each) => each.textContent),
    marked: [faces(".hand :is(.played, .even)"), faces(".hand .better")],
    options: all(".option [data-choice]").map((each) => each.dataset.choice),
    onScreen: all("#table, #judgement")
      .map((each) => each.getBoundingClientRect())
      .every(({ top, bottom }) => top >= 0 && bottom > top && bottom <= innerHeight),
  };
}

function press(key) {
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

/** From a result: the fullest table from every side, then the result. Ends at the deal. */
function readCrowdedLayouts() {
  const layouts = ["ArrowLeft", "s", "s", "s", "End"].map((key) => (press(key), readLayout()));
  press("Home");
  return layouts;
}

function walk(reader, wholeGame) {
  const seen = [];
  for (let last = null; ; ) {
    const place = readPlace();
    if (last && (`${place}` === `${last}` || (!wholeGame && place[0] !== last[0]))) return seen;
    seen.push(reader());
    last = place;
    press("ArrowRight");
  }
}
