// One game on the engine. Nothing in this file or the ones before it touches the page.

/**
 * Settle all that `choices` leaves to chance. `choices.cast` is the person's character and then the
 * opponents' in turn order, each an id or null. In the result, `cast` goes by seat.
 */
function setUpGame(build, seed, { players, length, strength, cast: wanted }) {
  const [first, cpuSeed, ...picks] = stretch(`table ${seed}`, 16);
  const chosen = wanted.slice(0, players);
  const free = Object.keys(build.styles).filter((id) => !chosen.includes(id));
  const inTurn = chosen.map((id, index) => id ?? free.splice(picks[index] % free.length, 1)[0]);
  const seat = first % players;
  const cast = range(players).map((other) => inTurn[(other - seat + players) % players]);
  return { seed, players, length, strength, seat, cast, cpuSeed };
}

class Game {
  constructor(engine, setup) {
    const { build } = engine;
    Object.assign(this, setup, { engine, setup, actions: [], rounds: [], standings: null });
    this.key = stretch(`walls ${setup.seed}`, KEY_WORDS);
    this.rules = build.rules[setup.players][setup.length];
    const seatPlayer = (index, style) => engine.bytes(`players.${index}.style`).set(fromBase64(style));
    setup.cast.forEach((id, seat) => seatPlayer(seat, build.styles[id][setup.strength]));
    seatPlayer(build.adviser.index, build.adviser.style);
    engine.call("start", this.rules.bits, setup.cpuSeed);
  }

  /**
   * Yields each `event`, each `chooser` (send back that seat's move) and each finished `round`.
   * A move is an action, or an action and the very tile that the seat's next discard is to be.
   */
  *play() {
    const { engine } = this;
    for (const { wall, dice } of walls(this.key, this.rules.tiles)) {
      engine.bytes("wall.tiles").set(wall);
      engine.call("deal");
      for (;;) {
        const status = engine.call("advance");
        for (let index; (index = engine.call("step")) !== NONE; ) {
          yield { event: this.named(engine.get(`match.record.events.${index}`)) };
        }
        if (status !== engine.build.choosing) break;
        const move = yield { chooser: engine.get("match.seat") };
        const [action, tile = NONE] = [move].flat();
        if (tile !== NONE) engine.call("pick", tile);
        engine.call("submit", action);
        this.actions.push(move);
      }
      const round = this.finishedRound(dice);
      this.rounds.push(round);
      if (engine.get("match.upcoming.number") === NONE) this.standings = this.finalStandings();
      yield { round };
      if (this.standings) return;
    }
  }

  named(event) {
    return { ...event, type: this.engine.build.eventTypes[event.type] };
  }

  finishedRound(dice) {
    const { start, events, wins, win_count: count, no_win: noWin } = this.engine.get("match.record");
    const played = events.slice(0, start.end_event).map((event) => this.named(event));
    const winning = played.filter(({ type }) => type === "ron" || type === "tsumo");
    return {
      ...start,
      dice,
      result: this.engine.build.results[start.result],
      events: played,
      wins: wins.slice(0, count).map((win, index) => ({ ...win, event: winning[index] })),
      noWin: count ? null : noWin,
    };
  }

  finalStandings() {
    return range(this.players).map((seat) => ({
      seat,
      rank: this.engine.call("rank", seat),
      score: this.engine.get(`match.final_scores.${seat}`),
      points: this.engine.get(`match.final_tenths.${seat}`) / 10,
    }));
  }

  /** Why a finished game did not go on to another round: "belowZero", "dealerLeads", or null if it ran its course. */
  earlyEnd() {
    const { number, wins, noWin } = this.rounds.at(-1);
    const dealerWouldStay = noWin ? noWin.hands[number % 4].length > 0 : wins.some(({ event }) => event.seat === number % 4);
    if (this.standings.some(({ score }) => score < 0)) return "belowZero";
    return dealerWouldStay ? "dealerLeads" : null;
  }

  /** The action that this seat's CPU player takes now. */
  cpuChoice(seat) {
    return this.engine.call("choose", seat);
  }

  /** The table after the last event, with only the person's hand open, or all. */
  scene(allOpen) {
    this.engine.call("look", allOpen ? 0b1111 : 1 << this.seat);
    return this.engine.get("scene");
  }

  /** What the chooser may do. `type` is the action's name up to its colon; a discard has a `tile`. */
  options() {
    this.engine.call("list_options");
    return this.engine.get("options").map((option) => {
      const [type, detail] = this.engine.build.actions[option.action].split(":");
      return { ...option, type, tile: type === "discard" ? detail : null };
    });
  }

  /**
   * The same, each with the expert's `merit`, and `isBest` for the one that it would choose.
   * A discard that keeps shanten has its `chances` too, unless the hand is too far from a win.
   * `isBestInRiichi` marks the discard with which the expert would declare.
   */
  advisedOptions() {
    const { index } = this.engine.build.adviser;
    const best = this.engine.call("choose", index);
    const merits = this.engine.get(`players.${index}.thoughts.merits`);
    const options = this.options();
    if (options[0].tile) this.engine.call("advise");
    const answers = range(options[0].tile ? this.engine.get("search.count") : 0).map((at) => this.engine.get(`search.answers.${at}`));
    const inRiichi = this.bestInRiichi(options);
    return options.map((option, at) => ({
      ...option,
      merit: merits[at],
      isBest: option.action === best,
      isBestInRiichi: option.action === inRiichi,
      chances: answers.find(({ face }) => face === option.action),
    }));
  }

  /** Asks the expert for its discard after a riichi, and then takes the riichi back. */
  bestInRiichi(options) {
    const { engine } = this;
    const discards = options.filter((option) => option.can_declare);
    if (discards.length < 2) return discards[0]?.action;
    const match = engine.bytes("match");
    const before = match.slice();
    engine.call("submit", options.find(({ type }) => type === "riichi").action);
    engine.call("advance");
    const best = engine.call("choose", engine.build.adviser.index);
    match.set(before);
    return best;
  }
}
