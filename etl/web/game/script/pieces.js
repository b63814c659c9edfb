// The small things that every part of the screen draws: tiles, melds, faces and buttons.

const faceOfTile = (id) => (id === NONE ? "back" : build.faces[id]);

/** The tiles to tint as dora, as `tile` takes them: each kind with its red five. */
function doraNames(scene) {
  return scene.dora.flatMap((id) => range(4).map((copy) => build.faces[id + copy])).join("");
}

/** One upright tile. The style sheet gives it its width. */
function piece(name, { dora = "", marks = "" } = {}) {
  const attributes = { class: "piece", viewBox: "0 0 120 160", role: "img", "aria-label": tileLabel(name) };
  return svg("svg", attributes, tile(name, 0, 160, 120, { dora, marks }));
}

/** Melds in one picture, the first at the right. `--tiles` is its width, in tiles. */
function meldPicture(melds, dora = "") {
  if (!melds.length) return null;
  const named = melds.map((meld) => meld.map((laid) => [faceOfTile(laid.tile), build.poses[laid.pose]]));
  const { drawn, left } = meldRow(named, 0, 160, 120, dora);
  const width = -left - 20;
  const label = named.map((meld) => meld.map(([name]) => tileLabel(name)).join(", ")).join("; ");
  const attributes = { class: "melds", viewBox: `${-width} 0 ${width} 160`, style: `--tiles:${width / 120}` };
  return svg("svg", { ...attributes, role: "img", "aria-label": `${say("melds")}: ${label}` }, drawn);
}

function kitaCount(count) {
  if (!count) return null;
  return html("span", { class: "kita", title: say("kita") }, piece("4z"), html("b", {}, `×${count}`));
}

/** A character's face, or dice for null. The mood is calm, glad or hurt. */
function portrait(id, mood = "calm") {
  const layers = id ? [`head-${id}`, mood === "calm" ? `calm-${id}` : `mood-${mood}`] : ["head-chance"];
  const attributes = { class: "portrait", viewBox: "0 0 100 100", "aria-hidden": "true" };
  return svg("svg", attributes, layers.map((layer) => symbol(layer, 0, 0, 100, 100)));
}

const windMark = (wind) => fill(windBadge(wind), { "aria-label": say("winds")[wind] }, []);

/** A button that runs `HANDLERS[does](value)`. */
function button(does, value, attributes, ...children) {
  return html("button", { type: "button", "data-does": does, "data-value": value, ...attributes }, children);
}

const seatName = (seat) => (seat === now.person ? say("you") : inLanguage(characters[now.game.cast[seat]].name));
const seatFace = (seat, mood) => portrait(now.game.cast[seat], mood);

/** The seats in turn order, from the one after the person's to the person's. */
const seatsInTurn = () => range(now.game.players).map((step) => (now.game.seat + 1 + step) % now.game.players);
