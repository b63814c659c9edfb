// All that the page says, but for the yaku and the rules. Each entry is English, then Japanese.

const LANGUAGES = ["en", "ja"];

const WORDS = {
  title: ["Riichi mahjong", "リーチ麻雀"],
  you: ["You", "あなた"],
  winds: [["East", "South", "West", "North"], ["東", "南", "西", "北"]],
  round: [(wind, number) => `${wind} ${number}`, (wind, number) => `${wind}${number}局`],
  honba: [(count) => `${count} honba`, (count) => `${count}本場`],
  sticks: [(count) => `${count} riichi stick${count === 1 ? "" : "s"}`, (count) => `供託${count}本`],
  tilesLeft: [(count) => `${count} left`, (count) => `残り${count}枚`],
  indicators: ["Dora indicators", "ドラ表示牌"],
  ura: ["Ura", "裏ドラ表示牌"],
  places: [["1st", "2nd", "3rd", "4th"], ["1位", "2位", "3位", "4位"]],

  suited: [
    (rank, suit) => `${rank} ${{ m: "characters", p: "circles", s: "bamboo" }[suit]}`,
    (rank, suit) => "一二三四五六七八九"[rank - 1] + { m: "萬", p: "筒", s: "索" }[suit],
  ],
  honors: [
    ["East", "South", "West", "North", "White dragon", "Green dragon", "Red dragon"],
    ["東", "南", "西", "北", "白", "發", "中"],
  ],
  red: [(name) => `Red ${name}`, (name) => `赤${name}`],
  back: ["Face-down tile", "伏せ牌"],
  hiddenHand: [(count) => `${count} hidden tiles`, (count) => `手牌${count}枚`],
  yourHand: ["Your hand", "あなたの手牌"],
  river: ["Discards", "捨て牌"],
  melds: ["Melds", "副露"],
  drawn: ["just drawn", "ツモ牌"],
  tsumogiri: ["discarded as drawn", "ツモ切り"],
  called: ["called", "鳴かれた牌"],
  dora: ["dora", "ドラ"],

  chi: ["Chi", "チー"],
  pon: ["Pon", "ポン"],
  kan: ["Kan", "カン"],
  kita: ["Kita", "北抜き"],
  riichi: ["Riichi", "リーチ"],
  ron: ["Ron", "ロン"],
  tsumo: ["Tsumo", "ツモ"],
  nine_terminals: ["Nine terminals", "九種九牌"],
  pass: ["Pass", "スルー"],
  cancel: ["Back", "戻る"],
  discard: ["Discard", "打牌"],
  newDora: ["New indicator", "新ドラ表示牌"],
  tapTile: ["Tap a tile to lift it", "捨てる牌をタップ"],
  tapAgain: ["Tap it again to discard", "もう一度タップで打牌"],
  clickTile: ["Choose a discard", "捨てる牌を選んでください"],
  riichiTile: ["Choose the riichi tile", "リーチ宣言牌を選んでください"],

  shanten: [
    (count) => ({ "-1": "Complete", 0: "Tenpai" })[count] ?? `${count}-shanten`,
    (count) => ({ "-1": "和了形", 0: "聴牌" })[count] ?? `${count}向聴`,
  ],
  furiten: ["Furiten", "フリテン"],
  noYaku: ["No yaku", "役なし"],
  useful: [(count) => `${count} useful`, (count) => `受入${count}枚`],
  copies: [(count) => `${count} left`, (count) => `残り${count}枚`],
  advised: ["advised", "おすすめ"],
  advice: ["Advice", "アドバイス"],
  adviceHeads: [["Leaves", "Useful", "Tenpai", "Win", "Points"], ["向聴", "受入", "聴牌率", "和了率", "期待値"]],
  winChance: [(chance) => `win ${chance}`, (chance) => `和了率${chance}`],
  expected: [(value) => `${value} pts`, (value) => `期待値${value}`],
  waits: ["Your waits, and the copies left", "待ち牌と残り枚数"],
  usefulTiles: ["Useful tiles, and the copies left", "有効牌と残り枚数"],
  expertWould: ["The expert would choose", "上級CPUのおすすめ"],
  non_suji: ["risky", "無筋"],
  half_suji: ["half suji", "片筋"],
  suji: ["suji", "筋"],
  honor: ["honor", "字牌"],
  genbutsu: ["safe", "現物"],

  exhaustive: ["Exhaustive draw", "流局"],
  nagashi: ["Nagashi mangan", "流し満貫"],
  four_winds: ["Four winds", "四風連打"],
  four_riichi: ["Four riichi", "四家立直"],
  four_kans: ["Four kans", "四槓散了"],
  triple_ron: ["Triple ron", "三家和了"],
  noten: ["Noten", "ノーテン"],
  liable: ["Liable", "責任払い"],
  dealtIn: ["Dealt in", "放銃"],
  han: [(count) => `${count} han`, (count) => `${count}飜`],
  fu: [(count) => `${count} fu`, (count) => `${count}符`],
  mangan: ["Mangan", "満貫"],
  haneman: ["Haneman", "跳満"],
  baiman: ["Baiman", "倍満"],
  sanbaiman: ["Sanbaiman", "三倍満"],
  yakuman: ["Yakuman", "役満"],
  next: ["Next", "次へ"],
  seeTable: ["See the table", "卓を見る"],
  seeResult: ["See the result", "結果を見る"],
  gameOver: ["Final standings", "最終結果"],
  tally: [
    (wins, dealIns) => `Won ${wins} · dealt in ${dealIns}`,
    (wins, dealIns) => `和了${wins}回・放銃${dealIns}回`,
  ],
  standingHeads: [["Score", "Result"], ["点数", "ポイント"]],
  aboutResult: [
    (par) => `The result is in thousands over ${par}, with uma and oka: see the rules.`,
    (par) => `ポイントは${par}点返しで、ウマとオカを含みます。`,
  ],
  sticksLeft: [
    (count) => `First place takes the ${count === 1 ? "riichi stick" : `${count} riichi sticks`} left on the table.`,
    (count) => `残った供託${count}本はトップが受け取ります。`,
  ],
  belowZero: ["The game ends, as a player is below zero.", "飛びで終了です。"],
  dealerLeads: ["The game ends, as the last dealer is in first place.", "ラス親がトップのため終了です（和了止め・聴牌止め）。"],
  scoreChart: ["The scores after each round", "各局終了時の点数"],
  saveLog: ["Save the log", "牌譜を保存"],
  saveLastLog: ["Save the last finished game's log", "前回の牌譜を保存"],
  playAgain: ["Play again", "もう一戦"],

  menu: ["Menu", "メニュー"],
  newGame: ["New game", "新しい対局"],
  rules: ["Rules", "ルール"],
  log: ["Log of play", "対局ログ"],
  close: ["Close", "閉じる"],
  start: ["Start", "対局開始"],
  endsGame: ["This ends the game under way.", "進行中の対局は終了します。"],
  otherGame: ["A game is saved", "対局が保存されています"],
  aboutOtherGame: [
    "This browser holds an unfinished game that differs from the one on this table, perhaps from another tab. Only one can be kept.",
    "この卓とは別の、途中の対局がこのブラウザに保存されています（別のタブの対局かもしれません）。残せるのはどちらか一方です。",
  ],
  resumeSaved: ["Resume it", "再開する"],
  replaceSaved: ["Replace it", "この卓で上書き"],
  players: ["Players", "人数"],
  "players.3": ["Three", "三人"],
  "players.4": ["Four", "四人"],
  length: ["Length", "長さ"],
  "length.east": ["East", "東風戦"],
  "length.south": ["East-south", "半荘戦"],
  strength: ["Strength", "強さ"],
  "strength.weak": ["Beginner", "初級"],
  "strength.strong": ["Regular", "中級"],
  "strength.expert": ["Expert", "上級"],
  speed: ["Speed", "速さ"],
  "speed.slow": ["Slow", "遅い"],
  "speed.normal": ["Normal", "普通"],
  "speed.fast": ["Fast", "速い"],
  "speed.instant": ["Instant", "即時"],
  language: ["Language", "言語"],
  "language.en": ["English", "English"],
  "language.ja": ["日本語", "日本語"],
  chairs: [{ 3: ["You", "Right", "Left"], 4: ["You", "Right", "Across", "Left"] },
    { 3: ["あなた", "下家", "上家"], 4: ["あなた", "下家", "対面", "上家"] }],
  chance: ["Anyone", "おまかせ"],
  aboutChance: ["Leave it to chance.", "ランダムに決めます。"],
  hints: ["Hints", "ヒント"],
  sound: ["Sound", "効果音"],
  open: ["Show all hands", "全員の手牌を見る"],
  isOpen: ["Open hands", "手牌公開中"],
  noCalls: ["No calls", "鳴きなし"],
  autoWin: ["Auto win", "自動和了"],
  keys: [
    "← → choose a tile · Enter discards · R riichi · C chi · P pon · K kan · N kita · W win · Esc pass or back",
    "← → 牌を選ぶ・Enter 打牌・R リーチ・C チー・P ポン・K カン・N 北抜き・W 和了・Esc スルー／戻る",
  ],
  cannotRun: [
    "This browser cannot run the game. It needs WebAssembly, and a version from 2023 or later.",
    "このブラウザでは動きません。WebAssemblyが使える、2023年以降のブラウザが必要です。",
  ],
};

/** The one of an English and a Japanese text that is in the chosen language. */
const inLanguage = (pair) => pair[LANGUAGES.indexOf(settings.language)];

function say(key, ...values) {
  const entry = inLanguage(WORDS[key]);
  return typeof entry === "function" ? entry(...values) : entry;
}

/** A tile's name for a screen reader. */
function tileLabel(name) {
  if (name === "back") return say("back");
  const [rank, suit] = name;
  if (suit === "z") return say("honors")[rank - 1];
  return rank === "0" ? say("red", say("suited", 5, suit)) : say("suited", rank, suit);
}

const roundName = (number) => say("round", say("winds")[number >> 2], (number % 4) + 1);

/** The one word for an action or an event: all three kans are "kan". */
const callOf = (type) => (type.endsWith("kan") ? "kan" : type);
