// The person's hand, and the buttons for all that is not a discard.

/** From right to left, so that a button has its place whatever else is on offer. */
const BUTTON_KEYS = { ron: "W", tsumo: "W", riichi: "R", kita: "N", kan: "K", pon: "P", chi: "C", nine_terminals: "9" };

/** The names of the person's tiles as they lie, the drawn one last. */
function ownTiles(scene = now.scene) {
  const { held, drawn, has_drawn: hasDrawn } = scene.seats[now.game.seat];
  return [...held, ...(hasDrawn ? [drawn] : [])].map(faceOfTile);
}

/** The discards that a tile would play now. */
function openDiscards() {
  const { options = [], mode } = now.prompt ?? {};
  return options.filter((option) => option.tile && (!mode || (mode === "riichi" && option.can_declare)));
}

/** The option that the tile at this place in the hand stands for, if it may be discarded. */
function discardAt(place) {
  const tiles = ownTiles();
  const isLocked = now.scene.seats[now.game.seat].riichi && place !== tiles.length - 1;
  return isLocked ? undefined : openDiscards().find((option) => option.tile === tiles[place]);
}

/** The open discards, the expert's favourite first; none if hints are off. */
function rankedDiscards() {
  const advised = advisedDiscard();
  return settings.hints ? openDiscards().sort((a, b) => (b === advised) - (a === advised) || b.merit - a.merit) : [];
}

/** The discard that gets the star. None does while a win, a kan or a kita is advised. */
function advisedDiscard() {
  if (!settings.hints || !now.prompt) return undefined;
  const declares = now.prompt.mode === "riichi" || formsOf("riichi")[0]?.isBest;
  return openDiscards().find((option) => (declares ? option.isBestInRiichi : option.isBest));
}

function drawHand(scene) {
  const state = scene.seats[now.game.seat];
  const dora = doraNames(scene);
  const advised = advisedDiscard();
  const tiles = ownTiles(scene);
  const isChoosing = openDiscards().length > 0;
  const buttons = tiles.map((name, place) => {
    const option = discardAt(place);
    const isDrawn = place === state.held.length;
    const isAdvised = option && option === advised && tiles.lastIndexOf(name) === place;
    const notes = [isDrawn && say("drawn"), tilesOf(dora).includes(name) && say("dora"), isAdvised && say("advised")];
    const attributes = {
      class: classes("own", isDrawn && "drawn", isChoosing && !option && "barred", option && now.prompt.lifted === place && "lifted"),
      "aria-label": [tileLabel(name), ...notes].filter(Boolean).join(", "),
      "aria-disabled": `${!option}`,
    };
    const tag = html("span", { class: classes("tag", isAdvised && "best") }, option && settings.hints && tagText(option, isAdvised));
    return button("tile", place, attributes, tag, piece(name, { dora }));
  });
  const size = `--tiles:${14.3 - 3 * state.melds.length}`;
  show("hand", html("div", { class: "tiles", style: size, role: "group", "aria-label": say("yourHand") }, buttons), meldPicture(state.melds, dora));
}

function drawActions() {
  const { prompt } = now;
  if (now.cards.length) return show("actions", now.isCardAway && button("toggleCard", null, { class: "action primary" }, say("seeResult")));
  if (!prompt) return show("actions");
  const back = button("back", null, { class: "action pass", "aria-keyshortcuts": "Escape" }, say("cancel"));
  if (prompt.mode === "riichi") return show("actions", instruction(say("riichiTile")), back);
  if (prompt.mode) return show("actions", instruction(say(prompt.mode)), formsOf(prompt.mode).map(formButton), back);
  const calls = Object.keys(BUTTON_KEYS).filter((call) => formsOf(call).length).reverse();
  const pass = passOption();
  return show(
    "actions",
    instruction(situation(calls.length + (pass ? 1 : 0))),
    calls.map((call) => actionButton("call", call, call, BUTTON_KEYS[call], formsOf(call))),
    pass && actionButton("act", pass.action, "pass", "Escape", [pass]),
  );
}

const formsOf = (call) => now.prompt.options.filter((option) => callOf(option.type) === call);
const instruction = (...children) => html("p", { class: "instruction" }, children);

/** In riichi, to pass is to discard the drawn tile. */
function passOption() {
  const isInRiichi = now.scene.seats[now.game.seat].riichi;
  return now.prompt.options.find((option) => option.type === "pass" || (isInRiichi && option.tile));
}

/** The tile on offer, or how to discard if there is room to say it. */
function situation(buttons) {
  const { type, seat, tile: id } = now.lastMove;
  if (formsOf("pass").length) return [buttons < 4 && seatFace(seat), piece(faceOfTile(id), { marks: type === "discard" ? "latest" : "" })];
  if (buttons > 1) return null;
  return say(!stacked.matches && !now.isTouching ? "clickTile" : now.prompt.lifted === null ? "tapTile" : "tapAgain");
}

function actionButton(does, value, call, key, options) {
  const isAdvised = settings.hints && options.some((option) => option.isBest);
  const attributes = { class: classes("action", call, isAdvised && "best"), "aria-keyshortcuts": key, "aria-description": isAdvised && say("advised") };
  return button(does, value, attributes, say(call), html("kbd", { "aria-hidden": "true" }, key.slice(0, 3)));
}

function formButton(option, index) {
  const attributes = { class: classes("action form", settings.hints && option.isBest && "best"), "aria-keyshortcuts": `${index + 1}` };
  return button("act", option.action, attributes, meldPicture([option.meld]), html("kbd", { "aria-hidden": "true" }, `${index + 1}`));
}
