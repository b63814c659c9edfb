// Where the replay stands, and the buttons and keys that move it.

const PLAY_MS = { draw: 350, riichi_accepted: 350, result: 3500, other: 750 };

// `round` counts the rounds that the page holds, which may be only some of the game's.
// `viewer` sits at the bottom. While hands are hidden, `shown` is the one seat whose hand is open.
const at = { round: 0, step: 0, viewer: 0, shown: 0, hidden: false, cardAway: false };
/** What a review or a page of rows adds. Each may have `prepare(scene)`, `readLink(link)` and `linkFields()`. */
const additions = [];
let playTimer = null;

const stepsOf = (round) => game.rounds[round].steps;
const clamp = (value, last) => Math.max(0, Math.min(last, value));
const isResult = (step) => Boolean(step.isResult || step.standings);

/** The table now: the changes of all steps so far, one over the other. */
function currentScene() {
  const round = game.rounds[at.round];
  const past = round.steps.slice(0, at.step + 1);
  const step = past.at(-1);
  const isOver = isResult(step);
  const isOpen = (seat) => !at.hidden || seat === at.shown || isOver;
  const chosen = past.findLast(({ choice }) => choice !== undefined && isOpen(round.choices[choice].seat));
  const lastMove = past.findLast(({ type }) => !["riichi_accepted", "ron", "no_win", "end"].includes(type));
  return {
    round,
    step,
    isOver,
    isOpen,
    viewer: at.viewer,
    names: game.players.map(({ name }) => name),
    cardAway: at.cardAway,
    hidden: at.hidden,
    board: Object.assign({}, ...past.map(({ board }) => board)),
    seats: game.players.map((_, seat) => Object.assign({}, ...past.map(({ seats }) => seats[seat]))),
    choice: chosen && round.choices[chosen.choice],
    offered: lastMove.event,
  };
}

function render() {
  const scene = currentScene();
  for (const addition of additions) addition.prepare?.(scene);
  show("title", game.title);
  show("game-id", game.id);
  drawTable(scene);
  drawResult(scene);
  drawPanel(scene);
  show("round", roundOptions());
  byId("round").value = scene.step.standings ? "end" : at.round;
  byId("slider").max = scene.round.steps.length - 1;
  byId("slider").value = at.step;
  byId("slider").style.setProperty("--share", at.step / byId("slider").max);
  show("toggle-hands", !at.hidden ? "Hide hands" : at.shown === at.viewer ? "Open hands" : "Show hand");
  show("place", `round ${scene.round.index} · event ${scene.step.event}`);
  writeLinkSoon();
}

function goTo(round, step) {
  at.cardAway = false;
  at.round = clamp(round, game.rounds.length - 1);
  at.step = clamp(step, stepsOf(at.round).length - 1);
}

/** `index` is the round's in the whole game. */
function goToEvent(index, event) {
  goTo(game.rounds.findLastIndex((round) => round.index <= index), 0);
  goTo(at.round, event - stepsOf(at.round)[0].event);
}

/** Move to the nearest step in that direction that `wanted` accepts. False if there is none. */
function seek(direction, wanted = () => true) {
  let step = at.step + direction;
  for (let round = at.round; game.rounds[round]; round += direction) {
    const steps = stepsOf(round);
    if (round !== at.round) step = direction > 0 ? 0 : steps.length - 1;
    for (; steps[step]; step += direction) {
      if (wanted(steps[step], game.rounds[round])) {
        goTo(round, step);
        return true;
      }
    }
  }
  return false;
}

const isDeal = (step) => step.type === "deal";
const isOwnTurn = (step) => isResult(step) || (step.type === "discard" && step.seat === at.viewer);

/** With hands hidden, a change of seat only turns the table. It takes this to open that seat's hand. */
function toggleHands() {
  at.hidden = !at.hidden || at.shown !== at.viewer;
  at.shown = at.viewer;
}

const ACTIONS = {
  "previous-event": () => seek(-1),
  "next-event": () => seek(1),
  "previous-turn": () => seek(-1, isOwnTurn),
  "next-turn": () => seek(1, isOwnTurn),
  "previous-round": () => goTo(at.round - 1, 0),
  "next-round": () => seek(1, isDeal) || goTo(at.round, Infinity),
  "round-start": () => goTo(at.round, 0),
  "round-end": () => goTo(at.round, stepsOf(at.round).findLastIndex((step) => step.isResult)),
  "change-seat": () => (at.viewer = (at.viewer + 1) % game.players.length),
  "toggle-hands": toggleHands,
  "toggle-result": () => (at.cardAway = !at.cardAway),
  play: () => setPlaying(playTimer === null),
};
const KEYS = {
  ArrowLeft: "previous-event",
  ArrowRight: "next-event",
  ArrowUp: "previous-turn",
  ArrowDown: "next-turn",
  PageUp: "previous-round",
  PageDown: "next-round",
  Home: "round-start",
  End: "round-end",
  s: "change-seat",
  h: "toggle-hands",
  r: "toggle-result",
  " ": "play",
};

/** The keys that a control keeps for itself while it has the focus. */
const OWN_KEYS = { button: [" "], select: [" ", "ArrowUp", "ArrowDown"] };

/** Do something for the user, and show it. Moving by hand stops the playback. */
function act(action) {
  const { round, step } = at;
  action();
  if (round !== at.round || step !== at.step) setPlaying(false);
  render();
}

function setPlaying(playing) {
  clearTimeout(playTimer);
  const step = stepsOf(at.round)[at.step];
  const delay = isResult(step) ? PLAY_MS.result : (PLAY_MS[step.type] ?? PLAY_MS.other);
  const advance = () => {
    setPlaying(seek(1));
    render();
  };
  playTimer = playing ? setTimeout(advance, delay) : null;
  byId("play").setAttribute("aria-pressed", playing);
}

function onClick({ target }) {
  const button = target.closest("button");
  const { event, watch } = target.closest("[data-event], [data-watch]")?.dataset ?? {};
  if (button) act(() => ACTIONS[button.dataset.action ?? button.id](button));
  else if (event) act(() => goToEvent(game.rounds[at.round].index, Number(event)));
  else if (watch && !at.hidden) act(() => (at.viewer = Number(watch)));
}

function onKey(press) {
  const action = ACTIONS[KEYS[press.key] ?? KEYS[press.key.toLowerCase()]];
  const isTheControls = OWN_KEYS[press.target.localName]?.includes(press.key);
  if (!action || isTheControls || press.ctrlKey || press.metaKey || press.altKey) return;
  press.preventDefault();
  act(action);
}

/** Hidden hands are for guessing what comes, so the list then keeps the results to itself. */
function roundOptions() {
  const option = (value, ...parts) => html("option", { value }, parts.filter(Boolean).join(" · "));
  const { standings } = game.rounds.at(-1).steps.at(-1);
  const places = standings?.map(([placement, seat]) => `${placement}. ${nameOf(seat)}`).join(", ");
  return [
    game.rounds.map((round, index) => option(index, roundName(round), !at.hidden && resultSummary(round))),
    standings && option("end", "Final standings", !at.hidden && places),
  ];
}

async function startReplay() {
  await unpackGames();
  drawLegend();
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  // A button that the mouse left focused would take the space bar for itself.
  document.addEventListener("mousedown", (press) => {
    if (press.target.closest("button")) {
      press.preventDefault();
      window.focus();
    }
  });
  byId("round").addEventListener("change", ({ target: { value } }) =>
    act(() => (value === "end" ? goTo(Infinity, Infinity) : goTo(Number(value), 0))),
  );
  byId("slider").addEventListener("input", ({ target }) => act(() => goTo(at.round, Number(target.value))));
  window.addEventListener("popstate", () => act(readLink));
  window.addEventListener("resize", render); // names are cut to the size of their type
  act(readLink);
}
