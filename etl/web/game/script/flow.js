// Running a game: pacing its events, and asking the person.

/** The milliseconds for which an event stays, at normal speed. */
const PAUSES = { draw: 380, discard: 330, dora: 450, call: 800, win: 1300, no_win: 700 };
const SPEED_FACTORS = { slow: 1.8, normal: 1, fast: 0.45, instant: 0 };
const DECLINABLE = ["chi", "pon", "daiminkan", "pass"];

let engine;

/** The game under way, and all that the screen shows besides the engine's scene. */
let now = null;

const isAllOpen = () => address.open || settings.open;

function beginNew(choices, isFirstVisit = false) {
  const [high, low] = crypto.getRandomValues(new Uint32Array(2));
  const setup = setUpGame(build, choices.seed ?? `${(high >>> 12) * 2 ** 32 + low}`, choices);
  begin({ setup, actions: [], seen: { steps: 0, cards: 0 }, link: JSON.stringify(address.game) }, isFirstVisit);
}

/** Start or resume a game, from what `save` stores. On a first visit it is only dealt, and waits behind the dialog. */
function begin({ setup, actions, seen, link }, isFirstVisit = false) {
  clearTimeout(now?.timer);
  closeDialog();
  const game = new Game(engine, setup);
  now = {
    game,
    steps: game.play(),
    person: address.auto ? NONE : game.seat,
    backlog: [...actions], // moves that are made, but that the game has yet to reach
    seen: { steps: 0, cards: 0 }, // the steps taken, and the cards put away since the last
    seenBefore: seen, // the same, when the game was saved
    link,
    hasBegun: !isFirstVisit,
    timer: null,
    held: null, // what goes on once the dialog closes
    scene: null,
    prompt: null, // the person's choice, while it is being made
    cards: [],
    isCardAway: false,
    isTouching: now?.isTouching ?? matchMedia("(pointer: coarse)").matches,
    log: [],
    lastMove: null,
    lastDrawn: NONE,
    offered: NONE, // the seat whose last discard is outlined
    shouts: {},
    moods: {},
  };
  byId("game").style.setProperty("--players", game.players);
  drawLog(true);
  if (isFirstVisit) openDialog("newGame");
  proceed();
}

/** Play on until there is something to wait for: a pause, the person's choice, or a card. */
function proceed(move) {
  for (;;) {
    const { event, chooser, round } = now.steps.next(move).value;
    now.seen = { steps: now.seen.steps + 1, cards: 0 };
    if (event) {
      const pause = follow(event) * SPEED_FACTORS[settings.speed];
      if (!isSkipping() && (pause > 0 || (menus.name && event.type === "dora" && !now.lastMove))) return wait(pause);
    } else if (round) {
      if (finishRound(round)) return present();
    } else if (now.backlog.length) move = now.backlog.shift();
    else if (chooser !== now.person) move = now.game.cpuChoice(chooser);
    else if ((move = ask()) === null) return present();
  }
}

/** Whether this step goes by unseen: nobody is playing, or the person saw it before a reload. */
const isSkipping = () => now.person === NONE || (now.seenBefore ? now.seen.steps < now.seenBefore.steps : now.backlog.length > 0);

function wait(pause) {
  present();
  now.timer = setTimeout(() => (menus.name ? (now.held = proceed) : proceed()), pause);
}

/** The one rule of saving: whatever the person has been shown is saved. */
function present() {
  draw();
  if (now.cards.length) focusOnPlay();
  save();
}

/** Note an event for the screen and the log. Returns how long it should stay. */
function follow(event) {
  const { type, seat } = event;
  const previous = now.lastMove;
  const sound = (name) => isSkipping() || (settings.speed === "instant" && seat !== now.person) || playSound(name);
  if (type === "deal") Object.assign(now, { lastMove: null, offered: NONE, shouts: {}, moods: {} });
  if (type === "deal" || type === "riichi_accepted") return 0;
  if (type === "dora") {
    now.log.push(previous ? event : { type: "round", ...engine.get("match.record.start") });
    return previous ? 0 : PAUSES.dora; // a kan's may be face down until the discard that follows
  }
  if (type === "no_win") return PAUSES.no_win;
  now.lastMove = event;
  if (type !== "ron") Object.assign(now, { shouts: {}, offered: type === "discard" ? seat : NONE });
  if (type === "draw") {
    now.lastDrawn = event.tile;
    return seat === now.person && !engine.get(`shown.board.seats.${seat}.riichi_turn`) ? 0 : PAUSES.draw;
  }
  now.log.push({ ...event, tsumogiri: type === "discard" && event.tile === now.lastDrawn });
  if (type === "discard") {
    sound("discard");
    return PAUSES.discard;
  }
  now.shouts[seat] = callOf(type);
  if (type === "ron" || type === "tsumo") {
    Object.assign(now.moods, { [seat]: "glad", [event.from_seat]: "hurt" });
    sound("win");
    return PAUSES.win;
  }
  sound(type === "riichi" ? "riichi" : "call");
  return seat === now.person || type === "kita" ? PAUSES.call / 2 : PAUSES.call;
}

/** Returns whether there is a card to show. The last one of a game is never put away. */
function finishRound(round) {
  if (round.noWin) now.log.push({ type: "result", result: round.result });
  if (now.seen.steps === now.seenBefore?.steps) now.seen.cards = now.seenBefore.cards;
  now.cards = cardsOf(round).filter((card, index) => card === finalCard || (!isSkipping() && index >= now.seen.cards));
  now.shouts = {};
  return now.cards.length > 0;
}

function nextCard() {
  now.cards.shift();
  now.seen.cards += 1;
  now.isCardAway = false;
  if (now.cards.length) present();
  else proceed();
}

/** The person's action if the switches settle it, or else null, with the prompt put up. */
function ask() {
  const options = now.game.options();
  const settled = settledBySwitches(options);
  if (settled) return settled.action;
  now.prompt = { options: settings.hints ? now.game.advisedOptions() : options, mode: null, lifted: null, pointed: null };
  now.shouts = {};
  if (options.some((option) => !option.tile)) playSound("ask");
  return null;
}

function settledBySwitches(options) {
  const find = (...types) => options.find((option) => types.includes(option.type));
  if (settings.autoWin && find("ron", "tsumo")) return find("ron", "tsumo");
  return settings.noCalls && options.every((option) => DECLINABLE.includes(option.type)) ? find("pass") : null;
}

function choose(move) {
  now.prompt = null;
  proceed(move);
}

/** Riichi is said only once its tile is chosen, so that the person can go back until then. */
function discard(place) {
  const { held, drawn, has_drawn: hasDrawn } = now.scene.seats[now.game.seat];
  const { action, tile } = discardAt(place);
  // Of tiles alike, the referee would take the drawn one.
  const isTwinOfDrawn = hasDrawn && place < held.length && faceOfTile(drawn) === tile;
  const withTile = (chosen) => (isTwinOfDrawn ? [chosen, held[place]] : chosen);
  if (now.prompt.mode !== "riichi") return choose(withTile(action));
  // With only one tile to declare with, the referee discards it unasked.
  if (openDiscards().length > 1) now.backlog.push(action);
  return choose(withTile(formsOf("riichi")[0].action));
}

/** Put the focus where Enter plays on: on the card's button, or on the lifted tile. */
function focusOnPlay() {
  const onCard = now.isCardAway ? byId("actions").firstChild : (byId("next") ?? byId("save-log"));
  const target = now.cards.length ? onCard : byId("hand").querySelector(".lifted");
  if (target) target.focus({ preventScroll: true });
  else if (!menus.name) document.activeElement.blur();
}

function draw() {
  now.scene = now.game.scene(isAllOpen());
  if (now.cards[0] === finalCard) settleScene(now.scene);
  document.documentElement.lang = settings.language;
  document.title = say("title");
  document.body.className = classes(isAllOpen() && "all-open", `speed-${settings.speed}`, now.isTouching && "touching");
  drawRound(now.scene);
  drawTools();
  drawChoice();
  drawSeats(now.scene);
  if (fitRivers()) drawSeats(now.scene);
  drawLog(false);
  drawCard();
}

/** The engine's table is that of the last round, before its payments. */
function settleScene(scene) {
  scene.sticks = 0;
  for (const { seat, score, rank } of now.game.standings) Object.assign(scene.seats[seat], { score, rank });
}

/** The parts that change while the person makes up their mind. */
function drawChoice() {
  drawHand(now.scene);
  drawActions();
  drawAdvice();
}
