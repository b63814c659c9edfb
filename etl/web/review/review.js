// A review on top of the replay: the list of costly decisions, and the judgement of each decision.

const { review } = game;
const ACTION_NAMES = { daiminkan: "Kan", ankan: "Closed kan", kakan: "Added kan" };

let listIsOpen = !new URLSearchParams(location.hash.slice(1)).has("round");

const verbOf = ({ action }) => action.split(":")[0];
const bestOf = (decision) => decision.options[0];
const playedOf = (decision) => decision.options.find(({ action }) => action === decision.chosen);
const agrees = (decision) => playedOf(decision) === bestOf(decision);
const decisionAt = (round, event) => review.decisions.find((each) => each.round === round && each.event === event);

function turnOf({ round, event }) {
  return 1 + game.rounds[round].rivers[review.seat].filter((discard) => discard.event <= event).length;
}

function costText({ loss }) {
  if (loss === null) return "∞";
  if (review.unit === "points") return points(Math.round(loss));
  return review.unit === "score" ? `${Number(loss.toPrecision(3))}` : "";
}

function actionLabel(option, { brief = false } = {}) {
  const verb = verbOf(option);
  const name = brief && verb.endsWith("kan") ? "Kan" : (ACTION_NAMES[verb] ?? capital(words(verb)));
  return html(
    "span",
    { class: "action", "data-choice": option.action },
    !(brief && verb === "discard") && name,
    option.tiles !== "" && html("span", { class: "tiles" }, tilesOf(option.tiles).map(inlineTile)),
  );
}

/** What a discard leaves, from the replay's own ranking; for a claim, the tile on offer. */
function factsOf(decision, option) {
  const round = game.rounds[decision.round];
  const step = round.steps.find(({ event }) => event === decision.event);
  if (step.seat !== review.seat) return ["on ", inlineTile(step.tile), ` from ${nameOf(step.seat)}`];
  const choice = round.choices[step.choice];
  if (option.action === "riichi" && decision.chosen === "riichi") return ["and discard ", inlineTile(choice.chosen)];
  const row = verbOf(option) === "discard" && choice?.candidates.find(([, name]) => name === option.tiles);
  if (!row) return null;
  const [, , shanten, ukeire, , safety] = row;
  return [`${shantenText(shanten)}, ${ukeire} ukeire`, safety && [", ", html("span", { class: safety }, words(safety))]];
}

function summary(current) {
  const { decisions, costliest, judge, about } = review;
  const row = (index) => {
    const decision = decisions[index];
    const [played, best] = [playedOf(decision), bestOf(decision)].map((option) => actionLabel(option, { brief: true }));
    return html(
      "button",
      { class: classes("costly", decision === current && "current"), "data-action": "open-decision", "data-index": index },
      html("span", { class: "when" }, game.rounds[decision.round].name, html("small", {}, whenText(decision))),
      html("span", { class: "swap" }, played, html("span", { class: "faint", "aria-label": "better:" }, "→"), best),
      html("b", { class: "cost" }, costText(playedOf(decision))),
    );
  };
  return [
    html("div", { class: "row" }, html("h2", {}, "Review of ", playerName(review.seat)), html("button", { id: "hide-summary" }, "Replay")),
    html(
      "p",
      { class: "faint" },
      html("b", {}, `Judged by ${judge}, which agrees with ${decisions.filter(agrees).length} of ${decisions.length} decisions. `),
      about,
    ),
    costliest.length > 0 && html("div", { class: "columns faint" }, ["When", "Played → better", review.unit === "disagreement" ? "" : "Cost"].map((head) => html("span", {}, head))),
    costliest.map(row),
    !costliest.length && html("p", {}, "It finds no decision that it could better."),
  ];
}

function whenText(decision) {
  const { honba } = game.rounds[decision.round];
  return `${honba ? `${honba} honba, ` : ""}turn ${turnOf(decision)}`;
}

function verdict(decision) {
  const played = playedOf(decision);
  if (agrees(decision)) return html("b", { class: "agreed" }, "Agrees");
  if (played.loss === 0) return html("b", { class: "agreed" }, "As good");
  const cost = { points: `Costs ${costText(played)} points`, score: `Scores ${costText(played)} less` };
  return html("b", { class: "cost" }, cost[review.unit] ?? "Differs");
}

function comparison(decision) {
  const box = (mark, label, option) =>
    html(
      "div",
      { class: mark },
      html("p", {}, html("span", { class: "faint" }, label), actionLabel(option)),
      html("small", {}, factsOf(decision, option)),
    );
  const played = playedOf(decision);
  if (agrees(decision)) return box("better", "Played", played);
  return [box("played", "Played", played), box("better", played.loss === 0 ? "Or" : "Better", bestOf(decision))];
}

function optionTable(decision) {
  const rows = decision.options.map((option) =>
    html(
      "div",
      { class: classes("option", option === playedOf(decision) && "chosen") },
      actionLabel(option),
      html("small", {}, factsOf(decision, option)),
      option === bestOf(decision) ? html("b", { class: "agreed" }, "best") : html("span", {}, costText(option)),
    ),
  );
  const cost = review.unit !== "disagreement" && html("span", { class: "verdict" }, `cost in ${review.unit}`);
  return [html("h2", {}, "Every legal action", cost), html("div", { class: "candidates" }, rows)];
}

/** A class for each tile of the hand that the two actions would use. */
function handMarks({ hand, drawn }, decision) {
  const [names, marks] = [tilesOf(hand + drawn), []];
  const mark = (name, option) => {
    for (const used of tilesOf(option.tiles)) {
      const index = names.findLastIndex((held, place) => held === used && !marks[place]);
      if (index >= 0) marks[index] = name;
    }
  };
  if (!agrees(decision)) mark("played", playedOf(decision));
  mark("better", bestOf(decision));
  return marks;
}

function drawReview(scene) {
  const decision = review.decisions.findLast(({ round, event }) => round === at.round && event <= scene.step.event);
  const isNow = decision?.event === scene.step.event;
  if (isNow) {
    scene.seats[review.seat].marks = handMarks(scene.seats[review.seat], decision);
    if (scene.isOpen(review.seat)) scene.choiceTable = optionTable(decision);
  }
  byId("summary").hidden = !listIsOpen;
  if (listIsOpen) show("summary", summary(isNow && decision));
  byId("judgement").className = classes(!isNow && "past");
  show(
    "judged",
    decision ? verdict(decision) : html("b", {}, "No decision yet"),
    html("small", {}, decision && `Turn ${turnOf(decision)} · `, `judged by ${review.judge}`),
  );
  show("comparison", decision && comparison(decision));
}

function showList(isOpen) {
  listIsOpen = isOpen;
  setPlaying(false);
  scrollTo(0, 0);
  document.querySelector("aside").scrollTop = 0;
}

function openDecision({ round, event }) {
  goToEvent(round, event);
  at.viewer = at.shown = review.seat;
  showList(false);
}

function seekDifference(direction) {
  const differs = (step, round) => {
    const decision = decisionAt(round, step.event);
    return decision && playedOf(decision).loss !== 0;
  };
  listIsOpen = false;
  seek(direction, differs);
}

const isDecision = (step, round) => isResult(step) || decisionAt(round, step.event);

Object.assign(ACTIONS, {
  "open-decision": (button) => openDecision(review.decisions[button.dataset.index]),
  "show-summary": () => showList(!listIsOpen),
  "hide-summary": () => showList(false),
  "previous-difference": () => seekDifference(-1),
  "next-difference": () => seekDifference(1),
  "previous-turn": () => seek(-1, isDecision),
  "next-turn": () => seek(1, isDecision),
});
Object.assign(KEYS, { l: "show-summary", p: "previous-difference", n: "next-difference" });
for (const [id, label, key] of [["previous-turn", "Previous decision", "Up"], ["next-turn", "Next decision", "Down"]]) {
  fill(byId(id), { "aria-label": label, title: `${label} (${key})` }, []);
}
beforeDrawing.push(drawReview);
