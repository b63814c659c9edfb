// Clicks, taps and keys, and the start of it all.

/** A setting and its value, from a button's "speed.fast". */
function settingOf(text) {
  const [name, value] = text.split(".");
  return { [name]: CHOICES[name].find((each) => `${each}` === value) };
}

/** What each button does, given its value and the click. */
const HANDLERS = {
  tile(value, click) {
    const place = Number(value);
    if (!now.prompt || !discardAt(place)) return;
    // A finger, a mouse among small tiles, or the end of a double click on a button must first
    // lift the tile. A key has detail 0.
    const needsLifting = click.detail > 0 && (now.isTouching || stacked.matches || (isSecondTap(click) && lastTap.what !== "tile"));
    if (needsLifting && now.prompt.lifted !== place) changePrompt({ lifted: place });
    else if (needsLifting || click.detail < 2) discard(place);
  },
  call(call) {
    const forms = formsOf(call);
    if (call === "riichi" || forms.length > 1) changePrompt({ mode: call, lifted: null });
    else choose(forms[0].action);
  },
  act: (action) => choose(Number(action)),
  back: () => changePrompt({ mode: null, lifted: null }),
  next: nextCard,
  toggleCard() {
    now.isCardAway = !now.isCardAway;
    draw();
    focusOnPlay();
  },
  toggle(name, click) {
    changeSettings({ [name]: !isOn(name) });
    if (now.prompt && settings.hints) now.prompt.options = now.game.advisedOptions();
    const settled = now.prompt && settledBySwitches(now.prompt.options);
    if (settled) choose(settled.action);
    else draw();
    if (click.detail > 0 && !menus.name) focusOnPlay();
  },
  set(text) {
    changeSettings(settingOf(text));
    draw();
    drawLog(true);
  },
  dialog: openDialog,
  close: dismissDialog,
  chair(index) {
    Object.assign(menus, { chair: Number(index), described: menus.draft.cast[index] });
  },
  pick: (id) => pickCharacter(id || null),
  draft(text) {
    Object.assign(menus.draft, settingOf(text));
    menus.chair = Math.min(menus.chair, menus.draft.players - 1);
  },
  start() {
    changeSettings(menus.draft);
    if (!wouldLoseSavedGame()) forgetGame(); // it is this table's, and the dialog has said that it ends
    startAfresh(settings);
  },
  again() {
    const { players, length, strength } = now.game;
    startAfresh({ ...settings, players, length, strength });
  },
  resumeSaved() {
    leaveAddressedGame();
    boot();
  },
  replaceSaved() {
    forgetGame();
    save();
    backToTable();
  },
};

function startAfresh(choices) {
  leaveAddressedGame();
  beginNew(choices);
}

function changePrompt(changes) {
  Object.assign(now.prompt, changes);
  drawChoice();
}

function onClick(click) {
  wakeSpeaker();
  const { does, value } = click.target.closest("[data-does]")?.dataset ?? {};
  // A tile takes two taps, and a switch is still the same switch.
  const mayRepeat = does === "tile" || (does === "toggle" && lastTap?.what === does);
  if (isSecondTap(click) && !mayRepeat) return click.preventDefault();
  if (does) HANDLERS[does](value, click);
  else if (click.target === byId("dialog") && ["menu", "rules"].includes(menus.name)) dismissDialog();
  else if (now.prompt?.lifted != null) changePrompt({ lifted: null });
  noteTap(click, does);
  drawDialog();
}

function onKey(press) {
  if (menus.name || !now.prompt || press.ctrlKey || press.metaKey || press.altKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[press.key];
  const shortcut = [...byId("actions").querySelectorAll("[aria-keyshortcuts]")].find(
    (each) => each.getAttribute("aria-keyshortcuts").toLowerCase() === press.key.toLowerCase(),
  );
  if (!step && !shortcut) return;
  press.preventDefault();
  if (step) moveAlongHand(step);
  else if (!press.repeat) shortcut.click();
}

/** The first press picks the drawn tile going left, and the first tile going right. */
function moveAlongHand(step) {
  const places = range(ownTiles().length).filter(discardAt);
  const at = places.indexOf(now.prompt.lifted);
  const place = places.at(at < 0 ? Math.min(step, 0) : (at + step) % places.length);
  if (place === undefined) return;
  changePrompt({ lifted: place });
  byId("hand").querySelectorAll("button")[place].focus();
}

/** Enter or Space discards only a lifted tile, so that a key held or hit twice costs nothing. */
function guardEnter(press) {
  const place = placeOf(press.target);
  if (press.key !== "Enter" && press.key !== " ") return;
  if (press.repeat) press.preventDefault();
  else if (place !== null && now.prompt && now.prompt.lifted !== place) {
    press.preventDefault();
    changePrompt({ lifted: place });
  }
}

function placeOf(element) {
  const own = element.closest?.(".own");
  return own ? Number(own.dataset.value) : null;
}

function listen() {
  addEventListener("click", onClick);
  addEventListener("keydown", guardEnter);
  addEventListener("keydown", onKey);
  addEventListener("pointerdown", (press) => (now.isTouching = press.pointerType !== "mouse"));
  addEventListener("resize", draw);
  addEventListener("hashchange", boot);
  // The browser closes the dialog by itself on Esc, or on a phone's Back.
  byId("dialog").addEventListener("close", ({ target }) => menus.name && !target.open && dismissDialog());
  byId("hand").addEventListener("focusin", ({ target }) => {
    if (now.prompt && target.matches(":focus-visible")) changePrompt({ lifted: placeOf(target) });
  });
  byId("stage").addEventListener("pointerover", ({ target, pointerType }) => {
    if (now.prompt && pointerType === "mouse" && now.prompt.pointed !== placeOf(target)) {
      now.prompt.pointed = placeOf(target);
      drawAdvice();
    }
  });
}

(async () => {
  try {
    engine = await Engine.load(build);
  } catch (error) {
    show("trouble", say("cannotRun"), html("small", {}, `${error}`));
    byId("trouble").hidden = false;
    return;
  }
  boot();
  listen();
})();
