// A review on top of the replay: the list of costly decisions, and the judgement of each decision.

const { review } = pageData;

const bestOf = (decision) => decision.options[0];
const playedOf = (decision) => decision.options.find(({ action }) => action === decision.chosen);
const agrees = (decision) => playedOf(decision) === bestOf(decision);
const decisionAt = (round, step) => review.decisions.find((each) => each.round === round.index && each.event === step.event);

function costText({ loss }) {
  if (loss === null) return "∞";
  if (review.unit === "points") return points(Math.round(loss));
  return review.unit === "score" ? `${Number(loss.toPrecision(3))}` : "";
}

function summary(current) {
  const { decisions, costliest, judge, about } = review;
  const item = (index) => {
    const decision = decisions[index];
    const { name, honba } = roundOf(decision);
    const when = [name, `turn ${turnOf(decision)}${honba ? `, ${honba} honba` : ""}`];
    const cost = html("b", { class: "cost" }, costText(playedOf(decision)));
    return listItem(index, decision === current, when, swapLabel(playedOf(decision), bestOf(decision)), cost);
  };
  return [
    html(
      "p",
      { class: "faint" },
      html("b", {}, `Judged by ${judge}, which agrees with ${decisions.filter(agrees).length} of ${decisions.length} decisions. `),
      about,
    ),
    costliest.length > 0 && listHeads("When", "Played → better", review.unit === "disagreement" ? "" : "Cost"),
    costliest.map(item),
    !costliest.length && html("p", {}, "It finds no decision that it could better."),
  ];
}

function verdict(decision) {
  const played = playedOf(decision);
  if (agrees(decision)) return html("b", { class: "agreed" }, "Agrees");
  if (decision.isRepeat) return html("b", {}, "Dama, charged once");
  if (!decision.isCostly) return html("b", {}, "A toss-up");
  const cost = { points: `Costs ${costText(played)} points`, score: `Scores ${costText(played)} less` };
  return html("b", { class: "cost" }, cost[review.unit] ?? "Differs");
}

function sidesOf(decision) {
  const [played, best] = [playedOf(decision), bestOf(decision)];
  if (agrees(decision)) return [["better", "Played", played]];
  return [[decision.isCostly ? "played" : "even", "Played", played], ["better", decision.isCostly ? "Better" : "Or", best]];
}

function optionTable(decision) {
  const rows = decision.options.map((option) =>
    html(
      "div",
      { class: classes("option", option === playedOf(decision) && "chosen") },
      choiceLabel(option),
      html("small", {}, factsOf(decision, option)),
      option === bestOf(decision) ? html("b", { class: "agreed" }, "best") : html("span", {}, costText(option)),
    ),
  );
  const cost = review.unit !== "disagreement" && html("span", { class: "verdict" }, `cost in ${review.unit}`);
  return [html("h2", {}, "Every legal action", cost), html("div", { class: "candidates" }, rows)];
}

function drawReview(scene) {
  const decision = review.decisions.findLast(({ round, event }) => round === scene.round.index && event <= scene.step.event);
  const isNow = decision && isAt(scene, decision);
  if (isNow && scene.isOpen(review.seat)) scene.choiceTable = optionTable(decision);
  drawList(["Review of ", playerName(review.seat)], () => summary(isNow && decision));
  byId("judgement").className = classes(!isNow && "past");
  show(
    "judged",
    decision ? verdict(decision) : html("b", {}, "No decision yet"),
    html("small", {}, decision && `Turn ${turnOf(decision)} · `, `seat ${review.seat}, ${nameOf(review.seat)}`),
  );
  if (decision) compare(scene, decision, sidesOf(decision));
  else show("comparison");
}

function openDecision({ round, event }) {
  showList(false);
  goToEvent(round, event);
  at.viewer = at.shown = review.seat;
}

function seekCostly(direction) {
  if (listIsOpen) showList(false);
  seek(direction, (step, round) => decisionAt(round, step)?.isCostly);
}

const isDecision = (step, round) => isResult(step) || decisionAt(round, step);

Object.assign(ACTIONS, {
  "open-item": (button) => openDecision(review.decisions[button.dataset.index]),
  "previous-item": () => seekCostly(-1),
  "next-item": () => seekCostly(1),
  "previous-turn": () => seek(-1, isDecision),
  "next-turn": () => seek(1, isDecision),
});
for (const [id, label, key] of [
  ["previous-item", "Previous costly decision", "P"],
  ["next-item", "Next costly decision", "N"],
  ["previous-turn", "Previous decision", "Up"],
  ["next-turn", "Next decision", "Down"],
]) {
  fill(byId(id), { "aria-label": label, title: `${label} (${key})` }, []);
}
additions.push({ prepare: drawReview });
