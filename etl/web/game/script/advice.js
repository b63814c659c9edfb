// The advice for each discard: a tag over its tile, a line on a phone, and a list on a desktop.

const percent = (chance) => `${Math.round(100 * chance)}%`;
const roundPoints = (value) => points(Math.round(value / 10) * 10);

function tagText(option, isAdvised) {
  if (isAdvised) return "★";
  return option.chances && percent(option.chances.win_chance);
}

/** How the tile stands against the players in riichi, if there are any. */
function safetyNote({ safety }) {
  const name = build.safeties[safety];
  return name && html("span", { class: `safety ${name}` }, say(name));
}

/** What a discard leaves. Once riichi is chosen, no wait is without a yaku. */
function outlookAfter({ outlook }) {
  if (now.prompt.mode !== "riichi") return outlook;
  return { ...outlook, items: outlook.items.map((item) => ({ ...item, lacks_yaku: false })) };
}

function drawAdvice() {
  const discards = rankedDiscards();
  const advised = advisedDiscard();
  const looked = discards.length > 0 && discardAt(now.prompt.lifted ?? now.prompt.pointed);
  byId("advice").hidden = !settings.hints;
  if (stacked.matches) {
    show("advice-line", discards.length > 0 && adviceLine(looked || discards[0], advised));
    return show("advice");
  }
  show("advice-line");
  if (!discards.length) return show("advice", settings.hints && html("div", { class: "empty" }, otherAdvice()));
  const heads = html("div", { class: "heads" }, ["", ...say("adviceHeads")].map((head) => html("span", {}, head)));
  return show("advice", heads, html("div", { class: "rows" }, discards.map((option) => adviceRow(option, option === advised, option === looked))));
}

/** The advised answer to a discard on offer, or else the tiles that the hand is looking for. */
function otherAdvice() {
  const best = now.prompt?.options.find((option) => option.isBest);
  const { shanten, items } = now.scene.seats[now.game.seat].outlook;
  if (!best) return items.length > 0 && [say(shanten === 0 ? "waits" : "usefulTiles"), drawWaits(items)];
  return [say("expertWould"), html("b", {}, say(callOf(best.type)), meldPicture(best.meld.length ? [best.meld] : []))];
}

function adviceLine(option, advised) {
  const { chances } = option;
  return [
    html("span", { class: "tag best" }, option === advised && "★"),
    piece(option.tile),
    html("span", { class: "outlook" }, drawOutlook(outlookAfter(option))),
    safetyNote(option),
    chances &&
      html("span", { class: "chances" }, html("b", {}, say("winChance", percent(chances.win_chance))), say("expected", roundPoints(chances.expected_points))),
  ];
}

function adviceRow(option, isAdvised, isLookedAt) {
  const { outlook, chances } = option;
  const figures = chances ? [percent(chances.tenpai_chance), percent(chances.win_chance), roundPoints(chances.expected_points)] : [];
  const [standing, waits] = drawOutlook(outlookAfter(option));
  return html(
    "div",
    { class: classes("row", isAdvised && "advised", isLookedAt && "looked") },
    html("span", { class: "first" }, html("span", { class: "tag best" }, isAdvised && "★"), piece(option.tile)),
    html("span", { class: "leaves" }, standing, safetyNote(option)),
    outlook.shanten === 0 ? html("span", { class: "wide" }, waits) : html("span", {}, `${outlook.left}`),
    figures.slice(outlook.shanten === 0 ? 1 : 0).map((figure) => html("span", {}, figure)),
  );
}
