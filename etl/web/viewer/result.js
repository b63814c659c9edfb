// The card over the table: a round's wins, its end without one, or the final standings.

function drawResult(scene) {
  const { step, round, isOver, cardAway } = scene;
  byId("result").hidden = !isOver || cardAway;
  byId("result").className = `wins-${step.isResult ? round.ending.wins.length : 0}`;
  byId("round-end").hidden = isOver;
  byId("toggle-result").hidden = !isOver;
  show("toggle-result", cardAway ? "Show result" : "See table");
  if (step.standings) show("result", html("h2", {}, "Final standings"), standings(scene));
  else if (isOver) show("result", heading(scene), round.ending.wins.map((win) => winPart(scene, win)), payments(scene));
  else show("result");
}

function heading({ round, board }) {
  const { wins, ura, declaredBy, from } = round.ending;
  const discarder = from ?? wins[0]?.from ?? null;
  return [
    html(
      "div",
      { class: "heading" },
      html("h2", {}, resultName(round), discarder !== null && html("small", {}, "from ", playerName(discarder))),
      wins.length > 0 && [labelledTiles("indicators", "Indicators", board.indicators), labelledTiles("ura", "Ura", ura)],
    ),
    declaredBy && html("p", { class: "declared" }, `Declared by ${listed(declaredBy.map(nameOf))}. Nobody pays.`),
  ];
}

function labelledTiles(name, label, sequence) {
  return sequence !== "" && html("span", { class: `extra ${name}` }, label, tilesOf(sequence).map(inlineTile));
}

function winPart(scene, win) {
  const yaku = win.yaku.map(([name, han]) =>
    html("li", {}, html("span", {}, capital(words(name))), html("b", {}, han ?? "yakuman")),
  );
  const kita = tilesOf(scene.seats[win.seat].kita).length;
  return html(
    "div",
    { class: "win", "data-seat": win.seat },
    html(
      "p",
      { class: "value" },
      playerName(win.seat),
      html("span", { class: "count" }, win.han !== null && `${win.han} han ${win.fu} fu`),
      html("span", { class: "faint" }, kita > 0 && `${kita} kita`),
      html("span", { class: "limit" }, limitName(win)),
      html("b", {}, points(win.points)),
    ),
    winningHand(scene, win),
    html("ul", { class: "yaku" }, yaku),
    bonuses(scene.round, win),
  );
}

function limitName({ yakuman, limit }) {
  return yakuman > 1 ? `Yakuman ×${yakuman}` : limit && capital(limit);
}

/** What the winner gets on top of the hand. */
function bonuses(round, { honba, sticks }) {
  const line = (name, label, value) =>
    value !== 0 && html("p", { class: `bonus ${name}` }, html("span", {}, label), html("b", {}, signed(value)));
  return [
    line("honba", round.honba ? `${round.honba} honba` : "Other payments", honba),
    line("sticks", "Riichi sticks", sticks),
  ];
}

function winningHand({ seats, board }, win) {
  const width = 60;
  const state = seats[win.seat];
  const held = tilesOf(state.hand);
  const melds = meldRow(state.melds, 0, 0, width, board.dora);
  const winning = melds.left - width * (state.melds.length ? 1.4 : 1);
  const left = winning - width * (held.length + 0.3);
  const height = width * (state.melds.flat().some(([, pose]) => pose === "stacked") ? 2 : TILE_RATIO);
  return svg(
    "svg",
    {
      class: "winning-hand",
      viewBox: `${left - 5} ${-height - 5} ${10 - left} ${height + 10}`,
      preserveAspectRatio: "xMinYMid",
    },
    held.map((name, index) => tile(name, left + index * width, 0, width, { dora: board.dora })),
    tile(win.tile, winning, 0, width, { dora: board.dora, marks: "latest" }),
    melds.drawn,
  );
}

function payments({ round: { ending }, seats }) {
  const rows = ending.payments.map((payment, seat) =>
    scoreRow(seat, windBadge(seats[seat].wind), ending.notes[seat], payment, signed(payment), seats[seat].score),
  );
  return html("div", { class: "payments" }, rows);
}

function standings({ step, seats }) {
  const rows = step.standings.map(([placement, seat, result]) => {
    const text = result !== null && signed(result, result.toFixed(1).replace("-", "−"));
    return scoreRow(seat, html("b", { class: "placement" }, placement), null, result, text, seats[seat].score);
  });
  return html("div", { class: "payments" }, rows);
}

function scoreRow(seat, badge, note, change, changeText, score) {
  return html(
    "div",
    { "data-seat": seat },
    badge,
    playerName(seat),
    html("span", { class: "note" }, note),
    html("b", { class: classes("change", change > 0 && "gain", change < 0 && "loss") }, changeText),
    html("span", { class: "score" }, points(score)),
  );
}
