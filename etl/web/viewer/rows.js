// A page of rows: their list, and the position of each in its game.

const { rows, columns } = pageData;
let current = 0;

function takeRow(index) {
  current = clamp(index, rows.length - 1);
  start = rows[current].start;
  game = games[rows[current].game];
}

function openRow(index) {
  showList(false);
  takeRow(index);
  goToEvent(start.round, start.event);
  at.viewer = at.shown = start.seat;
}

/** The row's own seat decides, which need not be the one at the bottom. */
const decisionOf = (row) => ({ ...row.start, seat: row.seat });
const differs = ({ played, other }) => played.action !== other.action;
const percent = (chance) => `${Math.round(100 * chance)}%`;

/** What happens at a row that has no choices to compare. */
function happening(row, from) {
  const step = stepOf(row.start, from);
  if (step.isResult) return resultName(roundOf(row.start, from));
  const verb = step.type === "riichi_accepted" ? "riichi" : step.type;
  return choiceLabel({ action: verb, tiles: (step.type !== "deal" && step.tile) || "" });
}

function rowItem(row, index) {
  const from = games[row.game];
  const when = [`${index + 1}. ${roundOf(row.start, from).name}`, `turn ${turnOf(decisionOf(row), from)} · ${from.players[row.seat].name}`];
  const what = !row.played ? happening(row, from) : differs(row) ? swapLabel(row.played, row.other) : choiceLabel(row.played);
  return listItem(index, index === current, when, what, html("span", { class: "figure" }, row.probability !== undefined && percent(row.probability)));
}

function rowList() {
  const has = (name) => rows.some((row) => name in row);
  return [listHeads("When", has("played") ? `Played → ${pageData.otherName.toLowerCase()}` : "What", has("probability") ? "Chance" : ""), rows.map(rowItem)];
}

function drawRow(scene) {
  const row = rows[current];
  const decision = decisionOf(row);
  const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  drawList(`${count(rows.length, "row")} of ${count(games.length, "game")}`, rowList);
  byId("judgement").className = classes(!isAt(scene, decision) && "past");
  const chance = row.probability !== undefined && ` · played: ${percent(row.probability)}`;
  show("judged", html("b", {}, `Row ${current + 1} of ${rows.length}`, chance), html("small", {}, `Turn ${turnOf(decision)} · seat ${row.seat}, ${nameOf(row.seat)}`));
  if (!row.played) {
    const values = row.values.map((value, index) => value !== null && html("span", {}, html("span", { class: "faint" }, columns[index]), ` ${value}`));
    show("comparison", html("div", { class: "values" }, values));
  } else if (differs(row)) compare(scene, decision, [["played", "Played", row.played], ["better", pageData.otherName, row.other]]);
  else compare(scene, decision, [["better", "Both", row.played]]);
}

Object.assign(ACTIONS, {
  "open-item": (button) => openRow(Number(button.dataset.index)),
  "previous-item": () => openRow(current - 1),
  "next-item": () => openRow(listIsOpen ? current : current + 1),
});
additions.push({
  prepare: drawRow,
  readLink: (link) => takeRow((numberIn(link, "row") ?? 1) - 1),
  linkFields: () => ({ row: current + 1 }),
});
