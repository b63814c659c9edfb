// What the browser remembers: the settings, the game under way, and the last log. Storage may be absent or damaged.

const build = pageData.engine;
const characters = pageData.characters;

/** The values of each setting. The first is the default. */
const CHOICES = {
  players: [3, 4],
  length: ["east", "south"],
  strength: ["strong", "weak", "expert"],
  speed: ["normal", "slow", "fast", "instant"],
  language: navigator.language?.startsWith("ja") ? ["ja", "en"] : ["en", "ja"],
  hints: [true, false],
  sound: [true, false],
  open: [false, true],
  noCalls: [false, true],
  autoWin: [false, true],
};

/** FNV-1a. */
function checksum(text) {
  return [...text].reduce((hash, letter) => Math.imul(hash ^ letter.codePointAt(0), 16777619), 0x811c9dc5);
}

/** What the browser would not store. It lasts as long as the page. */
const unstored = new Map();

function remember(name, value) {
  const text = JSON.stringify(value);
  try {
    localStorage.setItem(`mjlog-etl.${name}`, JSON.stringify({ text, checksum: checksum(text) }));
    unstored.delete(name);
  } catch {
    unstored.set(name, text);
  }
}

/** What `remember` was last given, in any tab, or null. */
function recall(name) {
  if (unstored.has(name)) return JSON.parse(unstored.get(name));
  try {
    const stored = JSON.parse(localStorage.getItem(`mjlog-etl.${name}`));
    return checksum(stored.text) === stored.checksum ? JSON.parse(stored.text) : null;
  } catch {
    return null;
  }
}

/** Only those that the person has set are stored, so that the language follows the browser until then. */
const chosenSettings = recall("settings") ?? {};

const settings = {
  ...Object.fromEntries(
    Object.entries(CHOICES).map(([name, values]) => [
      name,
      values.includes(chosenSettings[name]) ? chosenSettings[name] : values[0],
    ]),
  ),
  cast: range(4).map((chair) => Object.keys(characters).find((id) => id === chosenSettings.cast?.[chair]) ?? null),
};

/** The one way to write a setting. It outranks the address, and leaves alone what another tab has set. */
function changeSettings(changes) {
  Object.assign(settings, changes);
  remember("settings", { ...recall("settings"), ...changes });
  dropFromAddress(...Object.keys(changes));
}

let address = readAddress();

/** The options after the `#`. `game` holds those that choose a game; a bad value is left out. */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const game = {};
  const valueOf = (name) => CHOICES[name].find((each) => `${each}` === given.get(name));
  for (const name of ["players", "length", "strength"].filter(valueOf)) game[name] = valueOf(name);
  if (/^-?\d{1,30}$/.test(given.get("seed"))) game.seed = `${BigInt(given.get("seed"))}`;
  return { game, speed: valueOf("speed"), open: given.has("open"), auto: given.has("auto") };
}

function dropFromAddress(...names) {
  const parts = location.hash.slice(1).split("&");
  const kept = parts.filter((part) => !names.includes(part.split("=")[0]));
  if (kept.length < parts.length) history.replaceState(null, "", `#${kept.join("&")}`);
  address = readAddress();
}
