// Beside the table: what just happened, how each hand stands, and the ranked discards.

const MOST_WAITS_WITH_TOTAL = 5; // more need the whole row
const VERBS = {
  draw: "draws",
  discard: "discards",
  chi: "calls chi on",
  pon: "calls pon on",
  daiminkan: "calls kan on",
  ankan: "declares a closed kan",
  kakan: "makes a kan by adding",
  kita: "sets aside",
  riichi: "declares riichi",
  riichi_accepted: "pays the riichi stick",
  tsumo: "wins by tsumo on",
  ron: "wins by ron on",
};

function drawPanel(scene) {
  show("caption", caption(scene));
  show("seats", scene.seats.map((_, seat) => seatRow(scene, seat)));
  show("choice", scene.choiceTable ?? choiceTable(scene));
  scrollToChosen();
}

/** scrollIntoView would move the whole page too. */
function scrollToChosen() {
  const chosen = byId("choice").querySelector(".chosen");
  const list = byId("choice").querySelector(".candidates");
  if (list) list.scrollTop = chosen ? chosen.offsetTop + chosen.offsetHeight - list.clientHeight : 0;
}

function caption({ step, round, isOpen, hidden }) {
  if (step.type === "deal") return "The hands are dealt";
  if (step.withheld) return hidden ? "An indicator is to come" : ["Indicator to come:", inlineTile(step.tile)];
  if (step.type === "dora") return ["New indicator:", inlineTile(step.tile)];
  if (step.type === "no_win") return resultName(round);
  if (step.type === "end") return "The game is over";
  const isSeen = step.tile && (step.type !== "draw" || isOpen(step.seat));
  return [
    playerName(step.seat),
    html("span", {}, VERBS[step.type]),
    isSeen && inlineTile(step.tile),
    step.tsumogiri && html("span", { class: "faint" }, "tsumogiri"),
  ];
}

function seatRow(scene, seat) {
  const state = scene.seats[seat];
  const isOpen = scene.isOpen(seat);
  const tags = [state.riichi && "riichi", isOpen && state.furiten && "furiten", state.offline && "offline"]
    .filter(Boolean)
    .map((tag) => html("span", { class: `tag ${tag}` }, capital(tag)));
  return html(
    "div",
    {
      class: classes("seat", seat === scene.viewer && "watched"),
      title: !scene.hidden && `Watch from seat ${seat}`,
      "data-seat": seat,
      "data-watch": seat,
    },
    windBadge(state.wind),
    html("span", { class: "who" }, playerName(seat), html("small", {}, tags.length ? tags : game.players[seat].rank)),
    html("span", { class: "standing" }, isOpen ? standing(state) : html("span", { class: "faint" }, "Hidden")),
    html("span", { class: "outlook" }, isOpen && outlook(state)),
  );
}

function standing({ shanten, shape }) {
  return [
    html("b", { class: classes("shanten", shanten <= 0 && "tenpai") }, shantenText(shanten)),
    html("small", { class: "shape" }, shape),
  ];
}

function outlook({ waits, ukeire }) {
  if (ukeire === null) return null;
  const total = (mark, unit) => html("span", { class: classes("faint", mark) }, html("b", { class: "ukeire" }, ukeire), unit);
  if (!waits.length) return total(null, " ukeire");
  const tiles = waits.map(([name, left]) =>
    html(
      "span",
      { class: classes("wait", !left && "dead"), title: `${name}: ${left} not seen by this seat` },
      inlineTile(name),
      html("b", {}, left),
    ),
  );
  return [tiles, waits.length <= MOST_WAITS_WITH_TOTAL && total("total", " left")];
}

function choiceTable({ choice, step, hidden }) {
  if (!choice) return html("p", { class: "empty faint" }, "Each discard is ranked here beside the others that were possible.");
  const isMade = step.event >= choice.event;
  const chosen = (isMade || !hidden) && choice.chosen;
  const most = Math.max(1, ...choice.candidates.map(([, , , ukeire]) => ukeire));
  const least = choice.candidates[0][2];
  const rows = choice.candidates.map(([rank, name, shanten, ukeire, accepts, safety]) =>
    html(
      "div",
      { class: classes("candidate", name === chosen && "chosen", shanten > least && "slower") },
      html("span", { class: "rank" }, rank),
      html("span", { class: "discard" }, inlineTile(name)),
      html(
        "span",
        { class: "standing" },
        html("span", { class: "shanten" }, shantenText(shanten)),
        html("small", { class: classes("safety", safety) }, safety && words(safety)),
      ),
      html("span", { class: "ukeire", style: `--share:${ukeire / most}` }, ukeire),
      html("span", { class: "accepts" }, kindsIn(accepts).map(inlineTile)),
    ),
  );
  const [rank] = choice.candidates.find(([, name]) => name === choice.chosen);
  const verdict = rows.length > 1 ? `rank ${rank} of ${rows.length}` : "the only one";
  return [
    html(
      "h2",
      {},
      playerName(choice.seat),
      html("span", { class: "turn faint" }, `turn ${choice.turn}`),
      chosen && html("span", { class: "verdict" }, "chose", inlineTile(chosen), verdict),
    ),
    isMade && choice.ukeireAfterIndicator !== undefined && html(
      "p",
      { class: "recount faint" },
      `Counted before the kan's indicator was turned. With it, the ukeire is ${choice.ukeireAfterIndicator}.`,
    ),
    html("div", { class: "heads" }, ["#", "Tile", "Leaves", "Ukeire", "Useful tiles"].map((head) => html("span", {}, head))),
    html("div", { class: "candidates" }, rows),
  ];
}

/** A mask has 34 bits, which is more than the bitwise operators take. */
const kindsIn = (mask) => pageData.kinds.filter((_, kind) => Math.floor(mask / 2 ** kind) % 2);

function drawLegend() {
  const entry = (label, options) =>
    html("span", {}, svg("svg", { viewBox: "0 0 48 48" }, tile("2p", options.pose ? 0 : 12, 48, 36, options)), label);
  show(
    "legend",
    entry("tsumogiri", { marks: "tsumogiri" }),
    entry("called", { marks: "called" }),
    entry("riichi", { pose: "side" }),
    entry("dora", { dora: "2p" }),
  );
}
