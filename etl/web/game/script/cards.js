// The card over the table: a win, a round without one, or the final standings.

/** The cards that a finished round brings, in order. */
function cardsOf(round) {
  const cards = round.noWin ? [() => noWinCard(round)] : round.wins.map((win) => () => winCard(win, round));
  return now.game.standings ? [...cards, finalCard] : cards;
}

function drawCard() {
  const [card] = now.cards;
  byId("result").hidden = !card || now.isCardAway;
  show("result", card && html("div", { class: "card", role: "group", "aria-labelledby": "card-title" }, card()));
}

const cardTitle = (...children) => html("h2", { id: "card-title" }, children);

/** The honba and the sticks explain why a payment differs from the hand's value. Only the first winner gets them. */
function roundNote({ number, honba, wins }, win) {
  const isFirst = win === wins[0];
  const sticks = win && isFirst && now.scene.sticks;
  const notes = [roundName(number), isFirst && honba && say("honba", honba), sticks && say("sticks", sticks)];
  return html("span", {}, notes.filter(Boolean).join(" · "));
}

function cardButtons() {
  const buttons = [button("toggleCard", null, {}, say("seeTable")), button("next", null, { id: "next", class: "primary" }, say("next"))];
  return [now.cards[1] === finalCard && cardNote(whyItEnds()), html("footer", {}, buttons)];
}

const whyItEnds = () => now.game.earlyEnd() && say(now.game.earlyEnd());
const cardNote = (...sentences) => sentences.some(Boolean) && html("p", { class: "note" }, sentences.filter(Boolean).join(" "));

function speech(seat, mood, line) {
  const bubble = html("p", {}, html("b", {}, seatName(seat)), inLanguage(line));
  return html("div", { class: `speech ${mood}` }, seatFace(seat, mood), bubble);
}

function winCard(win, round) {
  const { seat, type, tile: winning, from_seat: from } = win.event;
  const state = now.scene.seats[seat];
  const dora = doraNames(now.scene);
  const lineOf = (speaker, occasion) => {
    const lines = characters[now.game.cast[speaker]][occasion];
    return lines[round.events.length % lines.length];
  };
  const yaku = yakuOfWin(win).filter(([, han]) => han !== 0);
  const indicators = (label, ids) =>
    ids.length > 0 && html("span", {}, say(label), ids.map((id) => piece(faceOfTile(id))));
  const kita = state.kita > 0 && html("span", {}, say("kita"), kitaCount(state.kita));
  const note = (other) => (other === win.pao_seat ? say("liable") : other === from && say("dealtIn"));
  return [
    html("header", {}, cardTitle(say(type)), roundNote(round, win)),
    html("div", { class: "voices" }, speech(seat, "glad", lineOf(seat, "win")), from !== NONE && speech(from, "hurt", lineOf(from, "deal_in"))),
    shownHand(state, dora, piece(faceOfTile(winning), { dora, marks: "latest" })),
    html("p", { class: "extras" }, indicators("indicators", win.dora), indicators("ura", win.ura), kita),
    html(
      "ul",
      { class: "yaku" },
      yaku.map(([id, han], index) =>
        html("li", { style: `--order:${index}` }, inLanguage(YAKU[build.yaku[id]]), html("b", {}, han === NONE ? say("yakuman") : say("han", han))),
      ),
    ),
    winValue(win, yaku),
    payments(win.settlement, note),
    cardButtons(),
  ];
}

function winValue(win, yaku) {
  const han = yaku.reduce((sum, [, each]) => sum + each, 0);
  const limit = win.limit > 0 && say(build.limits[win.limit - 1]) + (han < -1 ? ` ×${-han}` : "");
  return html(
    "p",
    { class: "value" },
    han > 0 && html("span", {}, `${say("han", han)} ${say("fu", win.fu)}`),
    limit && html("strong", {}, limit),
    html("b", {}, points(win.points)),
  );
}

function shownHand(state, dora, last) {
  const tiles = state.held.map((id) => piece(faceOfTile(id), { dora }));
  return html("div", { class: "shown-hand" }, tiles, last && html("span", { class: "last" }, last), meldPicture(state.melds, dora));
}

function noWinCard(round) {
  const { hands, settlement } = round.noWin;
  const dora = doraNames(now.scene);
  const shown = seatsInTurn().filter((seat) => hands[seat].length);
  const note = (seat) => round.result === "exhaustive" && (shown.includes(seat) ? say("shanten", 0) : say("noten"));
  const handOf = (seat) => {
    const state = now.scene.seats[seat];
    return html("div", { class: "tenpai-hand" }, seatFace(seat), shownHand(state, dora, state.has_drawn && piece(faceOfTile(state.drawn), { dora })));
  };
  return [
    html("header", {}, cardTitle(say(round.result)), roundNote(round)),
    shown.map(handOf),
    payments(settlement, note),
    cardButtons(),
  ];
}

function change(value, text) {
  return html("b", { class: classes("change", value > 0 && "gain", value < 0 && "loss") }, signed(value, text));
}

function payments({ before, deltas }, note) {
  const rows = seatsInTurn().map((seat) =>
    html(
      "div",
      { class: seat === now.game.seat && "mine" },
      windMark(now.scene.seats[seat].wind),
      html("b", {}, seatName(seat)),
      html("small", {}, note(seat)),
      change(deltas[seat]),
      html("span", { class: "score" }, points(before[seat] + deltas[seat])),
    ),
  );
  return html("div", { class: "payments" }, rows);
}

function finalCard() {
  const { game } = now;
  const ranked = [...game.standings].sort((a, b) => a.rank - b.rank);
  const wins = game.rounds.flatMap((round) => round.wins.map((win) => win.event));
  const rows = ranked.map(({ seat, rank, score, points: result }) =>
    html(
      "div",
      { class: seat === game.seat && "mine", style: `--ink:var(--ink-${rank})` },
      html("b", { class: "place" }, say("places")[rank - 1]),
      seatFace(seat, rank === 1 ? "glad" : rank === game.players ? "hurt" : "calm"),
      html(
        "span",
        { class: "who" },
        html("b", {}, seatName(seat)),
        html("small", {}, say("tally", ...["seat", "from_seat"].map((role) => wins.filter((win) => win[role] === seat).length))),
      ),
      html("span", { class: "score" }, points(score)),
      change(result, result.toFixed(1).replace("-", "−")),
    ),
  );
  const sticksLeft = engine.get("match.upcoming.sticks");
  return [
    html("header", {}, cardTitle(say("gameOver")), html("span", {}, `${say(`length.${game.length}`)} · ${say(`strength.${game.strength}`)}`)),
    speech(ranked[0].seat, "glad", characters[game.cast[ranked[0].seat]].first_place),
    html("div", { class: "standings" }, html("div", { class: "heads" }, say("standingHeads").map((head) => html("small", {}, head))), rows),
    cardNote(whyItEnds(), sticksLeft > 0 && say("sticksLeft", sticksLeft), say("aboutResult", points(game.rules.par))),
    scoreChart(game),
    html(
      "footer",
      {},
      logLink("save-log", logFile(), say("saveLog")),
      button("dialog", "newGame", {}, say("newGame")),
      button("again", null, { id: "again", class: "primary" }, say("playAgain")),
    ),
  ];
}

function scoreChart({ rounds, standings, rules }) {
  const series = standings.map(({ seat, score }) => [...rounds.map((round) => round.scores[seat]), score]);
  const [low, high] = [Math.min(...series.flat()) - 1000, Math.max(...series.flat()) + 1000];
  const y = (score) => (100 * (high - score)) / (high - low);
  const lines = standings.map(({ seat, rank }) => {
    const path = series[seat].map((score, index) => `${(100 * index) / rounds.length},${y(score)}`);
    return svg("polyline", { points: path.join(" "), style: `--ink:var(--ink-${rank})` });
  });
  const box = { class: "chart", viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": say("scoreChart") };
  return svg("svg", box, svg("path", { d: `M0 ${y(rules.start)}H100` }), lines);
}
