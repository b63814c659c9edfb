// The log of play, newest first. It lists only what every seat has seen.

const LOG_LENGTH = 80;

/** The entries that have their element already. */
let entriesDrawn = 0;

function drawLog(anew) {
  const list = byId("log");
  if (anew) {
    list.replaceChildren();
    entriesDrawn = 0;
  }
  for (const entry of now.log.slice(Math.max(entriesDrawn, now.log.length - LOG_LENGTH))) list.prepend(logLine(entry));
  while (list.children.length > LOG_LENGTH) list.lastChild.remove();
  entriesDrawn = now.log.length;
}

function logLine(entry) {
  const { type, seat } = entry;
  if (type === "round") return html("p", { class: "heading" }, roundName(entry.number), entry.honba > 0 && ` · ${say("honba", entry.honba)}`);
  if (type === "result") return html("p", { class: "heading" }, say(entry.result));
  if (type === "dora") return html("p", { class: "notable" }, html("span", {}, say("newDora")), piece(faceOfTile(entry.tile)));
  const id = type === "ankan" ? entry.meld >> 8 : entry.tile;
  return html(
    "p",
    { class: type !== "discard" && "notable" },
    seatFace(seat),
    html("b", {}, seatName(seat)),
    html("span", {}, say(callOf(type))),
    id !== NONE && piece(faceOfTile(id), { marks: entry.tsumogiri ? "tsumogiri" : "" }),
  );
}
