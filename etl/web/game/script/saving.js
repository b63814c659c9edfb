// Saving the game, and resuming it. There is one saved game for all tabs, and none replaces it unasked.

/** Resume the saved game, unless the address chooses another. */
function boot() {
  address = readAddress();
  settings.speed = address.speed ?? settings.speed;
  const saved = address.auto ? null : recall("game");
  const isChosen = Object.keys(address.game).length > 0;
  if (saved && (!isChosen || saved.link === JSON.stringify(address.game))) {
    try {
      return begin(saved);
    } catch {
      forgetGame(); // it was played under other rules
    }
  }
  const isFirstVisit = !isChosen && !address.auto && !recall("settings")?.cast;
  return beginNew({ ...settings, ...address.game }, isFirstVisit);
}

const forgetGame = () => remember("game", null);
const leaveAddressedGame = () => dropFromAddress("auto", "seed", "players", "length", "strength");

function save() {
  const { game, backlog, seen, link } = now;
  if (now.person === NONE || !now.hasBegun) return;
  if (game.standings) remember("log", logFile());
  if (wouldLoseSavedGame()) openDialog("otherGame");
  else remember("game", { setup: game.setup, actions: [...game.actions, ...backlog], seen, link, isOver: Boolean(game.standings) });
}

/** Whether the saved game is unfinished, and anything but an earlier moment of the one on the table. */
function wouldLoseSavedGame() {
  const saved = recall("game");
  if (!saved || saved.isOver) return false;
  const moves = [...now.game.actions, ...now.backlog].slice(0, saved.actions?.length);
  const isSamePlay = JSON.stringify([saved.setup, saved.actions]) === JSON.stringify([now.game.setup, moves]);
  return !isSamePlay || saved.seen?.steps > now.seen.steps;
}

/** The finished game as mjlog. */
function logFile() {
  const { game } = now;
  const names = game.cast.map((id, seat) => (seat === now.person ? "You" : characters[id].name[0]));
  return { name: `play-${game.players}p-${game.length}-seed${game.seed}.xml`, text: mjlogOf(game, names, now.person) };
}

function logLink(id, { name, text }, label) {
  return html("a", { id, class: "save-log", download: name, href: `data:application/xml;base64,${btoa(text)}` }, label);
}
