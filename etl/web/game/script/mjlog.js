// A finished game as mjlog: the same bytes that `etl.formats.mjlog.write` would give.

function xmlTag(name, attributes, end = "/>") {
  const given = Object.entries(attributes).filter(([, value]) => value !== null);
  return `<${name}${given.map(([key, value]) => ` ${key}="${value}"`).join("")}${end}`;
}

const listOrNull = (values) => (values.length ? values : null);
const inHundreds = (scores) => scores.map((score) => score / 100);
const settlementList = ({ before, deltas }) => inHundreds(before.flatMap((score, seat) => [score, deltas[seat]]));
const forFourSeats = (prefix, value) => Object.fromEntries(range(4).map((seat) => [prefix + seat, value(seat)]));

/** `names` has one for each seat. `person` is the seat that no CPU player had, or NONE. */
function mjlogOf(game, names, person) {
  const { mjlog } = game.engine.build;
  const key = btoa(String.fromCharCode(...new Uint8Array(game.key.buffer)));
  const escaped = (name = "") =>
    [...new TextEncoder().encode(name)].map((byte) => `%${byte.toString(16).padStart(2, "0").toUpperCase()}`).join("");
  const tags = [
    xmlTag("SHUFFLE", { seed: mjlog.seedPrefix + key, ref: "" }),
    xmlTag("GO", { type: game.rules.bits, lobby: 0, site: person === NONE ? null : "selfplay" }),
    xmlTag("UN", {
      ...forFourSeats("n", (seat) => escaped(names[seat])),
      dan: Array(4).fill(0),
      rate: Array(4).fill("1500.00"),
      sx: range(4).map((seat) => (seat === person ? "M" : "C")),
    }),
    xmlTag("TAIKYOKU", { oya: 0 }),
    ...game.rounds.flatMap((round) => [...roundTags(round, mjlog)]),
  ];
  const finals = range(4).map((seat) => {
    const { score, points } = game.standings[seat] ?? { score: 0, points: 0 };
    return [score / 100, points.toFixed(1)];
  });
  return `<mjloggm ver="2.3">${tags.join("").slice(0, -2)}owari="${finals}" /></mjloggm>`;
}

function* roundTags(round, mjlog) {
  const { number, honba, events, dice } = round;
  const dealt = events.filter(({ type }) => type === "deal");
  const scores = [...round.scores];
  const wins = [...round.wins];
  let { sticks } = round;
  yield xmlTag("INIT", {
    seed: [number, honba, sticks, dice, events[dealt.length].tile],
    ten: inHundreds(scores),
    oya: number % 4,
    ...forFourSeats("hai", (seat) => dealt.filter((event) => event.seat === seat).map((event) => event.tile)),
  });
  for (const { type, seat, tile, meld } of events.slice(dealt.length + 1)) {
    if (type === "draw" || type === "discard") yield `<${mjlog.letters[type][seat]}${tile}/>`;
    else if (type === "dora") yield xmlTag("DORA", { hai: tile }, " />");
    else if (type === "riichi") yield xmlTag("REACH", { who: seat, step: 1 });
    else if (type === "riichi_accepted") {
      scores[seat] -= mjlog.stick;
      sticks += 1;
      yield xmlTag("REACH", { who: seat, ten: inHundreds(scores), step: 2 });
    } else if (type === "no_win") {
      const { settlement, hands } = round.noWin;
      const head = { type: mjlog.noWinTypes[round.result], ba: [honba, sticks], sc: settlementList(settlement) };
      yield xmlTag("RYUUKYOKU", { ...head, ...forFourSeats("hai", (other) => listOrNull(hands[other])) }, " />");
    } else if (type === "ron" || type === "tsumo") {
      yield winTag(wins.shift(), [honba, sticks]);
      sticks = 0;
    } else yield xmlTag("N", { who: seat, m: meld }, " />");
  }
}

/** Pairs of a yaku's id and its han, which is NONE for a yakuman. */
const yakuOfWin = (win) => range(win.yaku_count).map((index) => [win.yaku[index], win.han[index]]);

function winTag(win, ba) {
  const { seat, tile, from_seat: from } = win.event;
  const yaku = yakuOfWin(win);
  const isYakuman = win.han[0] === NONE;
  const attributes = {
    ba,
    hai: win.hand,
    m: listOrNull(win.melds.slice(0, win.meld_count)),
    machi: tile,
    ten: [win.fu, win.points, win.limit],
    yaku: isYakuman ? null : yaku,
    yakuman: isYakuman ? yaku.map(([id]) => id) : null,
    doraHai: win.dora,
    doraHaiUra: listOrNull(win.ura),
    who: seat,
    fromWho: from === NONE ? seat : from,
    paoWho: win.pao_seat === NONE ? null : win.pao_seat,
    sc: settlementList(win.settlement),
  };
  return xmlTag("AGARI", attributes, " />");
}
