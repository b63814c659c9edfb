// What the tests ask of a page's engine. `build` and `engine` are the page's.

function newGame(seed, choices) {
  const defaults = { players: 3, length: "east", strength: "strong", cast: Array(4).fill(null) };
  return new Game(engine, setUpGame(build, `${seed}`, { ...defaults, ...choices }));
}

/** Every kind of table in turn. */
function variedGame(index) {
  const strength = ["weak", "strong", "expert"][index % 3];
  return newGame(index, { players: 3 + (index % 2), length: index % 5 === 4 ? "south" : "east", strength });
}

function playOut(game, decide = (seat) => game.cpuChoice(seat)) {
  const steps = game.play();
  for (let step = steps.next(); !step.done; ) {
    step = steps.next(step.value.chooser === undefined ? null : decide(step.value.chooser));
  }
  return game;
}

function playGames(count) {
  return range(count).map((index) => {
    const game = playOut(variedGame(index));
    return { ...game.setup, bits: game.rules.bits, log: mjlogOf(game, game.cast, NONE) };
  });
}

const setUps = (count, choices) => range(count).map((seed) => newGame(seed, choices).setup);
const digests = (texts) => texts.map((text) => Buffer.from(sha512(Buffer.from(text))).toString("hex"));

/** The moves of a person who plays as their character would, but takes every kan, and the log that they make. */
function personsGame(seed, players) {
  const game = newGame(seed, { players });
  const moves = [];
  playOut(game, (seat) => {
    if (seat !== game.seat) return game.cpuChoice(seat);
    const options = game.options();
    const wanted = game.cpuChoice(seat);
    const usual = options.find(({ action }) => action === wanted);
    const option = (!["ron", "tsumo"].includes(usual.type) && options.find(({ type }) => type.endsWith("kan"))) || usual;
    const forms = options.filter(({ type }) => type.slice(-3) === option.type.slice(-3));
    const riichiTiles = options.filter((each) => each.can_declare).map((each) => each.tile);
    moves.push({ type: option.type, tile: option.tile, form: forms.indexOf(option), forms: forms.length, riichiTiles, round: game.rounds.length });
    return option.action;
  });
  const names = game.cast.map((id, seat) => (seat === game.seat ? "You" : id[0].toUpperCase() + id.slice(1)));
  return { moves, rounds: game.rounds.map((round) => round.wins.length || 1), log: mjlogOf(game, names, game.seat) };
}

/** The seeds whose `personsGame` has all these moves, the shortest first. */
function findSeeds(count, players, types) {
  const found = range(count).map((seed) => [seed, personsGame(seed, players).moves]);
  const isIn = (moves, type) => moves.some((move) => move.type.endsWith(type) || (type === "forms" && !move.tile && move.forms > 1));
  const fitting = found.filter(([, moves]) => types.every((type) => isIn(moves, type)));
  return fitting.map(([seed, moves]) => [seed, moves.length]).sort((a, b) => a[1] - b[1]);
}

/** How games go for a person who follows the hints. Tests pick their seeds from this. */
function advisedGames(from, to, players) {
  return range(to - from).map((index) => {
    const game = newGame(from + index, { players });
    const [offered, notes] = [{}, { seed: from + index, moves: 0 }];
    playOut(game, (seat) => {
      if (seat !== game.seat) return game.cpuChoice(seat);
      for (const { type } of game.options()) offered[type] ??= notes.moves;
      notes.moves += 1;
      return game.cpuChoice(build.adviser.index);
    });
    const doubleRon = game.rounds.findIndex(({ wins, events }) => wins.length > 1 && events.some(({ type }) => type === "riichi_accepted"));
    return { ...notes, offered, doubleRon, rounds: game.rounds.length, end: game.earlyEnd() };
  });
}

// Dealing anew

const FACE_UP = 1;
const IN_HAND = 2;
const twister = mersenneTwister(stretch("redeal", KEY_WORDS));
const below = (limit) => twister.next().value % limit;

function put(path, value) {
  const [type, at] = engine.locate(path);
  engine.view[`set${SCALARS[type]}`](at, type === "i8" ? BigInt(value) : value, true);
}

/** Shuffle all the tiles that this seat cannot see, wherever the engine holds them or what follows from them. */
function redeal(game, seat) {
  const place = engine.get("match.state.place");
  const hidden = game.rules.tiles.filter((tile) => place[tile] !== FACE_UP && place[tile] !== IN_HAND + seat);
  const pool = [...hidden];
  const swapped = range(136);
  for (const tile of hidden) [swapped[tile]] = pool.splice(below(pool.length), 1);
  const others = range(game.players).filter((other) => other !== seat);
  for (const state of ["match.state", "shown"]) {
    for (const tile of hidden) engine.bytes(`${state}.place`)[swapped[tile]] = place[tile];
    for (const other of others) {
      const hand = `${state}.hands.${other}`;
      const held = hidden.filter((tile) => place[tile] === IN_HAND + other).map((tile) => swapped[tile]);
      const counts = engine.bytes(`${hand}.counts`).fill(0);
      for (const tile of held) counts[tile >> 2] += 1;
      put(`${hand}.reds`, held.reduce((mask, tile) => mask | (build.faces[tile][0] === "0") << (tile >> 2), 0));
      put(`${hand}.drawn`, swapped[engine.get(`${hand}.drawn`)] ?? NONE);
      for (const field of ["shanten", "resting_shanten"]) put(`${hand}.${field}`, below(4));
      put(`${hand}.ukeire_mask`, below(2 ** 32));
      put(`${hand}.missed_win`, below(2));
    }
    engine.bytes(`${state}.score`).fill(0);
  }
  for (const wall of ["wall", `match.walls.${engine.get("match.round_index") % 16}`]) {
    engine.bytes(`${wall}.tiles`).forEach((tile, at, tiles) => (tiles[at] = swapped[tile]));
  }
  const [, firstEvent] = engine.locate("match.record.events.0.tile");
  for (const index of range(engine.get("match.record.start.end_event"))) {
    const at = firstEvent + index * engine.locate("match.record.events.0")[0].bytes;
    engine.view.setInt16(at, swapped[engine.view.getInt16(at, true)] ?? NONE, true);
  }
  // What the others have claimed so far, and what they thought.
  put("match.ron_seats", below(16));
  put("match.best_claim", below(build.actions.length));
  for (const other of others) engine.bytes(`players.${other}.thoughts`).fill(0);
}

/** Ask for each choice again after a redeal. A player that does peek shows that the redeal would tell. */
function askAgain(rounds) {
  const tally = { rounds: 0, choices: 0, changed: 0, peekerChanged: 0, views: 0, viewsChanged: 0 };
  for (let index = 0; tally.rounds < rounds; index++) {
    const game = variedGame(index);
    playOut(game, (seat) => {
      const checksView = seat === game.seat && tally.choices % 16 === 0;
      const ask = () => ({
        choice: game.cpuChoice(seat),
        peek: `${engine.bytes(`match.state.hands.${(seat + 1) % game.players}.counts`)}`,
        view: checksView && JSON.stringify([game.scene(false), game.advisedOptions()]),
      });
      const before = ask();
      const kept = ["match", "shown", "wall"].map((path) => [path, engine.bytes(path).slice()]);
      redeal(game, seat);
      const after = ask();
      for (const [path, bytes] of kept) engine.bytes(path).set(bytes);
      tally.choices += 1;
      tally.changed += before.choice !== after.choice;
      tally.peekerChanged += before.peek !== after.peek;
      tally.views += checksView;
      tally.viewsChanged += before.view !== after.view;
      return before.choice;
    });
    tally.rounds += game.rounds.length;
  }
  return tally;
}

/** What the hints say of each discard that is then played, and the game's log to check them against. */
function hintsOfGame(index) {
  const game = variedGame(index);
  const hints = [];
  playOut(game, (seat) => {
    const action = game.cpuChoice(seat);
    const { tile, outlook } = game.options().find((option) => option.action === action);
    const turn = game.scene(false).seats[seat].river.length + 1;
    if (tile) hints.push({ round: game.rounds.length, seat, turn, ...outlook });
    return action;
  });
  return { hints, log: mjlogOf(game, game.cast, NONE) };
}
