// The address, which keeps the position across a reload, in a bookmark, and for the Back button.

const LINK_DELAY_MS = 120; // browsers refuse to rewrite the address as fast as a key repeats
const hasAddress = location.protocol !== "about:"; // a notebook's frame has none
let linkTimer = null;

function writeLinkSoon() {
  clearTimeout(linkTimer);
  linkTimer = setTimeout(writeLink, LINK_DELAY_MS);
}

function writeLink() {
  const round = game.rounds[at.round];
  const fields = {
    ...Object.assign({}, ...additions.map((addition) => addition.linkFields?.())),
    round: round.index,
    event: round.steps[at.step].event,
    seat: at.viewer,
    hands: at.hidden ? "hidden" : start.hidden && "open",
    shown: at.hidden && at.shown !== at.viewer && at.shown,
    page: pageData.tag,
  };
  const given = Object.entries(fields).filter(([, value]) => value !== false && value !== undefined);
  if (hasAddress) history.replaceState(history.state, "", `#${new URLSearchParams(given)}`);
}

/** Let Back return to what is shown now. It adds one entry to the history, however often it is called. */
function keepForBack() {
  if (!hasAddress || history.state) return;
  writeLink();
  history.pushState("has a way back", "");
}

/** An address that another page wrote is ignored: this page has since been saved over that one. */
function readLink() {
  const written = new URLSearchParams(location.hash.slice(1));
  const link = (written.get("page") ?? pageData.tag) === pageData.tag ? written : new URLSearchParams();
  for (const addition of additions) addition.readLink?.(link);
  const seatIn = (name, otherwise) => clamp(numberIn(link, name) ?? otherwise, game.players.length - 1);
  goToEvent(numberIn(link, "round") ?? start.round, numberIn(link, "event") ?? (link.has("round") ? 0 : start.event));
  at.viewer = seatIn("seat", start.seat);
  at.shown = seatIn("shown", at.viewer);
  at.hidden = link.has("hands") ? link.get("hands") === "hidden" : Boolean(start.hidden);
}

const numberIn = (link, name) => (/^\d+$/.test(link.get(name)) ? Number(link.get(name)) : null);
