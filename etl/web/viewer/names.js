// The game, and what its players and results are called.

let games;
/** The one on the table, and where it opens. A page of rows changes both. */
let game, start;

async function unpackGames() {
  const packed = new Blob([Uint8Array.from(atob(pageData.packedGames), (letter) => letter.charCodeAt(0))]);
  games = await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).json();
  [game, start] = [games[0], pageData.start];
}

const nameOf = (seat) => game.players[seat].name;
const playerName = (seat) => html("bdi", { class: "name", title: nameOf(seat) }, nameOf(seat));

const listed = (names) => new Intl.ListFormat("en-GB").format(names);
const roundName = (round) => round.name + (round.honba ? `, ${round.honba} honba` : "");

const RESULT_NAMES = { exhaustive: "Exhaustive draw", nagashi: "Nagashi mangan" };

function resultName({ result, ending }) {
  return { 2: "Double ron", 3: "Triple ron" }[ending.wins.length] ?? RESULT_NAMES[result] ?? capital(words(result));
}

/** One line for the list of rounds: who won, from whom, and how much. */
function resultSummary(round) {
  const { wins, declaredBy } = round.ending;
  if (!wins.length) return resultName(round) + (declaredBy ? ` by ${listed(declaredBy.map(nameOf))}` : "");
  const winners = listed(wins.map((win) => `${nameOf(win.seat)} ${points(win.points)}`));
  return wins[0].from === null ? `${winners} by tsumo` : `${winners} from ${nameOf(wins[0].from)}`;
}
