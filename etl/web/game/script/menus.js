// The buttons beside the table, and the dialogs: the menu, a new game, and the question which game to keep.

const ORDER_SHOWN = { strength: ["weak", "strong", "expert"], speed: ["slow", "normal", "fast", "instant"], language: LANGUAGES };

/** The dialog that is open, the one that the rules were opened from, and the new game as it has been chosen so far. */
const menus = { name: null, before: null, draft: null, chair: 0, described: null };

const isOn = (name) => (name === "open" ? isAllOpen() : settings[name]);

function toggle(name) {
  return button("toggle", name, { class: "toggle", role: "switch", "aria-checked": `${isOn(name)}` }, say(name), html("i", {}));
}

function segments(does, name, current) {
  const buttons = (ORDER_SHOWN[name] ?? CHOICES[name]).map((value) =>
    button(does, `${name}.${value}`, { "aria-pressed": `${value === current}` }, say(`${name}.${value}`)),
  );
  return html("div", { class: "field", role: "group", "aria-label": say(name) }, html("span", {}, say(name)), html("div", { class: "segments" }, buttons));
}

function drawTools() {
  const bars = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: "M5 7h14M5 12h14M5 17h14" }));
  show(
    "tools",
    button("dialog", "newGame", {}, say("newGame")),
    button("dialog", "rules", {}, say("rules")),
    button("dialog", "menu", { id: "menu", "aria-label": say("menu"), title: say("menu") }, bars),
  );
  show("switches", toggle("noCalls"), toggle("autoWin"));
  for (const id of ["log", "advice"]) byId(id).setAttribute("aria-label", say(id));
}

function openDialog(name) {
  if (name === "newGame" && menus.name !== "rules") {
    const { players, length, strength, cast } = { ...settings, ...address.game };
    Object.assign(menus, { draft: { players, length, strength, cast: [...cast] }, chair: 0, described: cast[0] });
  }
  Object.assign(menus, { name, before: name === "rules" ? menus.name : null });
  byId("dialog").replaceChildren();
  drawDialog();
  if (!byId("dialog").open) byId("dialog").showModal();
  byId("dialog").querySelector(".body").focus();
}

function closeDialog() {
  menus.name = null;
  byId("dialog").close();
}

/** What ×, Esc and a tap beside the dialog do. None of them loses anything. */
function dismissDialog() {
  if (menus.before) openDialog(menus.before);
  else if (menus.name === "otherGame") HANDLERS.resumeSaved();
  else if (!now.hasBegun) HANDLERS.start();
  else backToTable();
}

function backToTable() {
  const { held } = now;
  now.held = null;
  closeDialog();
  focusOnPlay();
  held?.();
}

function drawDialog() {
  if (!menus.name) return;
  const [body, footer] = { menu: menuDialog, newGame: newGameDialog, rules: rulesDialog, otherGame: otherGameDialog }[menus.name]();
  byId("dialog").className = menus.name;
  show(
    "dialog",
    html(
      "header",
      {},
      html("h2", { id: "dialog-title" }, say(menus.name === "newGame" && !now.hasBegun ? "title" : menus.name)),
      ["newGame", "rules"].includes(menus.name) && otherLanguage(),
      button("close", null, { class: "close", "aria-label": say("close") }, "×"),
    ),
    html("div", { class: "body", tabindex: "-1" }, body),
    footer && html("footer", {}, footer),
  );
}

function otherLanguage() {
  const other = LANGUAGES.find((language) => language !== settings.language);
  return button("set", `language.${other}`, { class: "language", lang: other }, say(`language.${other}`));
}

function menuDialog() {
  const lastLog = recall("log");
  return [
    [
      segments("set", "speed", settings.speed),
      segments("set", "language", settings.language),
      html("div", { class: "toggles" }, ["hints", "sound", "noCalls", "autoWin", "open"].map(toggle)),
      lastLog && logLink("save-last-log", lastLog, say("saveLastLog")),
      html("p", { class: "keys" }, say("keys")),
    ],
    [button("dialog", "rules", {}, say("rules")), button("dialog", "newGame", { class: "primary" }, say("newGame"))],
  ];
}

function otherGameDialog() {
  const buttons = [button("replaceSaved", null, {}, say("replaceSaved")), button("resumeSaved", null, { class: "primary" }, say("resumeSaved"))];
  return [html("p", {}, say("aboutOtherGame")), buttons];
}

function newGameDialog() {
  const { draft, chair, described } = menus;
  const nameOf = (id) => (id ? inLanguage(characters[id].name) : say("chance"));
  const picked = draft.cast[chair];
  const chairs = range(draft.players).map((index) =>
    button(
      "chair",
      index,
      { "aria-pressed": `${index === chair}` },
      html("small", {}, say("chairs")[draft.players][index]),
      portrait(draft.cast[index]),
      html("b", {}, nameOf(draft.cast[index])),
    ),
  );
  const faces = [...Object.keys(characters), null].map((id) => {
    const isTaken = id && id !== picked && draft.cast.slice(0, draft.players).includes(id);
    const attributes = { class: isTaken && "taken", "aria-pressed": `${id === picked}`, "aria-label": nameOf(id), title: id && inLanguage(characters[id].about) };
    return button("pick", id ?? "", attributes, portrait(id, id === picked ? "glad" : "calm"), html("small", {}, nameOf(id)));
  });
  const isUnderWay = now.hasBegun && !now.game.standings;
  return [
    [
      html("div", { class: "chairs" }, chairs),
      html("div", { class: "roster" }, faces, html("p", { "aria-live": "polite" }, described ? inLanguage(characters[described].about) : say("aboutChance"))),
      ["players", "length", "strength"].map((name) => segments("draft", name, draft[name])),
      isUnderWay && html("p", { class: "caution" }, say("endsGame")),
    ],
    [button("dialog", "rules", {}, say("rules")), button("start", null, { id: "start", class: "primary" }, say("start"))],
  ];
}

/** A character that has a chair already changes places with the one in this chair. The next chair's turn comes. */
function pickCharacter(id) {
  const { draft, chair } = menus;
  if (id && draft.cast.includes(id)) draft.cast[draft.cast.indexOf(id)] = draft.cast[chair];
  draft.cast[chair] = id;
  Object.assign(menus, { described: id, chair: Math.min(chair + 1, draft.players - 1) });
}
