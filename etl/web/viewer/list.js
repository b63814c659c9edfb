// What a review and a page of rows share: a list in the panel, and two choices side by side.
//
// A decision is { round, event, seat }, in the game on the table. A choice is { action, tiles }:
// the action's name, and the tiles of the hand that it uses.

const ACTION_NAMES = { daiminkan: "Kan", ankan: "Closed kan", kakan: "Added kan" };

let listIsOpen = false;

function showList(isOpen) {
  if (listIsOpen && !isOpen) keepForBack();
  listIsOpen = isOpen;
  setPlaying(false);
  scrollTo(0, 0);
  document.querySelector("aside").scrollTop = 0;
  if (isOpen) requestAnimationFrame(() => document.querySelector(".item.current")?.scrollIntoView({ block: "nearest" }));
}

function drawList(heading, contents) {
  byId("summary").hidden = !listIsOpen;
  if (!listIsOpen) return;
  show("summary", html("div", { class: "row" }, html("h2", {}, heading), html("button", { id: "hide-summary" }, "Replay")), contents());
}

const listHeads = (...heads) => html("div", { class: "columns faint" }, heads.map((head) => html("span", {}, head)));

function listItem(index, isCurrent, [when, detail], what, figure) {
  return html(
    "button",
    { class: classes("item", isCurrent && "current"), "data-action": "open-item", "data-index": index },
    html("span", { class: "when" }, when, html("small", {}, detail)),
    html("span", { class: "swap" }, what),
    figure,
  );
}

const roundOf = ({ round }, from = game) => from.rounds.find(({ index }) => index === round);
const stepOf = (decision, from = game) => roundOf(decision, from).steps.find(({ event }) => event >= decision.event);
const verbOf = ({ action }) => action.split(":")[0];

/** The turn that the seat is at, or is about to take. A discard belongs to the turn that it ends. */
function turnOf(decision, from = game) {
  return 1 + roundOf(decision, from).rivers[decision.seat].filter(({ event }) => event < decision.event).length;
}

const isDama = (choice, other) => verbOf(choice) === "discard" && other?.action === "riichi";

function choiceLabel(choice, { brief = false } = {}) {
  const verb = verbOf(choice);
  const name = brief && verb.endsWith("kan") ? "Kan" : (ACTION_NAMES[verb] ?? capital(words(verb)));
  return html(
    "span",
    { class: "action", "data-choice": choice.action },
    !(brief && verb === "discard") && name,
    choice.tiles !== "" && html("span", { class: "tiles" }, tilesOf(choice.tiles).map(inlineTile)),
  );
}

/** For a list: what was played, and what was preferred. */
function swapLabel(played, other) {
  const label = (choice) => choiceLabel(choice, { brief: true });
  const arrow = html("span", { class: "faint", "aria-label": "against" }, "→");
  return [label(played), arrow, label(other), isDama(other, played) && html("small", {}, "no riichi")];
}

/** What a discard leaves, from the replay's own ranking; for a claim, the tile on offer. */
function factsOf(decision, choice, other) {
  const step = stepOf(decision);
  if (step.seat !== decision.seat) return step.tile && ["on ", inlineTile(step.tile), ` from ${nameOf(step.seat)}`];
  const candidates = step.candidates ?? roundOf(decision).choices[step.choice]?.candidates;
  const row = ["discard", "riichi"].includes(verbOf(choice)) && candidates?.find(([, name]) => name === choice.tiles);
  if (!row) return null;
  const [, , shanten, ukeire, , safety] = row;
  return [
    `${shantenText(shanten)}${isDama(choice, other) ? " without riichi" : ""}, ${ukeire} ukeire`,
    safety && [", ", html("span", { class: safety }, words(safety))],
  ];
}

/** Draw one or two `sides`, each [class, label, choice], and mark their tiles if the table is at the decision. */
function compare(scene, decision, sides) {
  const boxes = sides.map(([mark, label, choice], index) =>
    html(
      "div",
      { class: mark },
      html("p", {}, html("span", { class: "faint" }, label), choiceLabel(choice)),
      html("small", {}, factsOf(decision, choice, sides[1 - index]?.[2])),
    ),
  );
  show("comparison", boxes);
  const seat = scene.seats[decision.seat];
  if (isAt(scene, decision)) seat.marks = handMarks(tilesOf(seat.hand + seat.drawn), sides);
}

const isAt = (scene, decision) => scene.round.index === decision.round && scene.step === stepOf(decision);

/** The classes of each tile of the hand. One that both choices use gets both. */
function handMarks(held, sides) {
  const marks = [];
  for (const [mark, , choice] of sides) {
    const left = verbOf(choice).endsWith("kan") ? held.map((name) => name.replace("0", "5")) : [...held];
    for (const used of tilesOf(choice.tiles).filter((name) => left.includes(name))) {
      const place = left.lastIndexOf(used);
      [left[place], marks[place]] = [null, classes(marks[place], mark)];
    }
  }
  return marks;
}

/** The list and the controls take each other's place. */
function guardTaps(click) {
  if (isSecondTap(click)) click.stopPropagation();
  else if (click.target.closest("#summary button, #show-summary")) noteTap(click);
}

addEventListener("click", guardTaps, { capture: true });
Object.assign(ACTIONS, { "show-summary": () => showList(!listIsOpen), "hide-summary": () => showList(false) });
Object.assign(KEYS, { l: "show-summary", p: "previous-item", n: "next-item" });
additions.push({
  readLink: (link) => (listIsOpen = link.has("list") || (pageData.opensOnList && !link.has("round") && !link.has("row"))),
  linkFields: () => ({ list: listIsOpen && "open" }),
});
