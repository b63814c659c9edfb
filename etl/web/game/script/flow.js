// Running a game: pacing its events, asking the person, and resuming it after a reload.

/** The milliseconds for which an event stays, at normal speed. */
const PAUSES = { draw: 380, discard: 330, dora: 450, call: 800, win: 1300, no_win: 700 };
const SPEED_FACTORS = { slow: 1.8, normal: 1, fast: 0.45, instant: 0 };
const DECLINABLE = ["chi", "pon", "daiminkan", "pass"];

let engine;
let address;

/** The game under way, and all that the screen shows besides the engine's scene. */
let now = null;

const isAllOpen = () => address.open || settings.open;

/** Resume the saved game, unless the address chooses another. */
function boot() {
  address = readAddress();
  settings.speed = address.speed ?? settings.speed;
  const saved = address.auto ? null : recall("game");
  const isChosen = Object.keys(address.game).length > 0;
  if (saved && (!isChosen || saved.link === JSON.stringify(address.game))) {
    try {
      return begin(saved.setup, saved);
    } catch {
      // It was saved by a version with other rules.
    }
  }
  const isFirstVisit = !isChosen && !address.auto && !chosenSettings.cast;
  return beginNew({ ...settings, ...address.game }, isFirstVisit);
}

function beginNew(choices, isFirstVisit = false) {
  const [high, low] = crypto.getRandomValues(new Uint32Array(2));
  const setup = setUpGame(build, choices.seed ?? `${(high >>> 12) * 2 ** 32 + low}`, choices);
  begin(setup, { actions: [], roundsSeen: 0, link: JSON.stringify(address.game) }, isFirstVisit);
}

/** On a first visit the game is only dealt, and waits behind the dialog. */
function begin(setup, { actions, roundsSeen, link }, isFirstVisit = false) {
  clearTimeout(now?.timer);
  const game = new Game(engine, setup);
  now = {
    game,
    steps: game.play(),
    person: address.auto ? NONE : game.seat,
    backlog: [...actions], // actions to play again, unseen
    roundsSeen,
    link,
    hasBegun: !isFirstVisit,
    timer: null,
    held: null, // what goes on once the dialog closes
    scene: null,
    prompt: null, // the person's choice, while it is being made
    riichiTile: null,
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

function save() {
  const { game, roundsSeen, link } = now;
  if (now.person !== NONE && now.hasBegun) remember("game", { setup: game.setup, actions: game.actions, roundsSeen, link });
}

/** Play on until there is something to wait for: a pause, the person's choice, or a card. */
function proceed(answer) {
  for (;;) {
    const { event, chooser, round } = now.steps.next(answer).value;
    const isUnseen = now.person === NONE || now.backlog.length > 0 || now.game.rounds.length < now.roundsSeen;
    if (event) {
      const pause = follow(event, isUnseen) * SPEED_FACTORS[settings.speed];
      if (!isUnseen && (pause > 0 || (menus.name && event.type === "dora" && !now.lastMove))) return wait(pause);
    } else if (round) {
      if (finishRound(round)) return showAndSave();
    } else if (now.backlog.length) answer = now.backlog.shift();
    else if (chooser !== now.person) answer = now.game.cpuChoice(chooser);
    else if ((answer = ask()) === null) return showAndSave();
  }
}

function wait(pause) {
  draw();
  now.timer = setTimeout(() => (menus.name ? (now.held = proceed) : proceed()), pause);
}

function showAndSave() {
  save();
  draw();
  if (now.cards.length) (byId("next") ?? byId("save-log")).focus({ preventScroll: true });
}

/** Note an event for the screen and the log. Returns how long it should stay. */
function follow(event, isUnseen) {
  const { type, seat } = event;
  const previous = now.lastMove;
  const sound = (name) => isUnseen || (settings.speed === "instant" && seat !== now.person) || playSound(name);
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
  const isSeen = now.person === NONE || now.game.rounds.length <= now.roundsSeen;
  now.cards = cardsOf(round).filter((card) => !isSeen || card === finalCard);
  now.shouts = {};
  return now.cards.length > 0;
}

function nextCard() {
  now.cards.shift();
  now.isCardAway = false;
  if (!now.cards.length || now.cards[0] === finalCard) now.roundsSeen = now.game.rounds.length;
  if (now.cards.length) showAndSave();
  else proceed();
}

/** The person's action if it is settled already, or else null, with the prompt put up. */
function ask() {
  const options = now.game.options();
  const declaring = options.find((option) => option.tile && option.tile === now.riichiTile);
  now.riichiTile = null;
  const settled = declaring ?? settledBySwitches(options);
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

function choose(action) {
  now.prompt = null;
  proceed(action);
  save();
}

/** Riichi is said only once its tile is chosen, so that the person can go back until then. */
function discard(option) {
  if (now.prompt.mode !== "riichi") return choose(option.action);
  // With only one tile to declare with, the referee discards it unasked.
  now.riichiTile = openDiscards().length > 1 ? option.tile : null;
  return choose(formsOf("riichi")[0].action);
}

function draw() {
  now.scene = now.game.scene(isAllOpen());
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

/** The parts that change while the person makes up their mind. */
function drawChoice() {
  drawHand(now.scene);
  drawActions();
  drawAdvice();
}
