// The page of the rules. The han and the starting scores come from the engine.

function ruleSections() {
  const [three, four] = [build.rules[3].east, build.rules[4].east];
  const both = (field) => [points(three[field]), points(four[field])];
  const [[start3, start4], [target3, target4], [pool3, pool4]] = ["start", "target", "notenPool"].map(both);
  const [par3, par4] = both("par");
  const [uma3, uma4] = [three, four].map(({ uma }) => [-uma.reduce((sum, each) => sum + each), ...uma].map((each) => signed(each)).join(" / "));
  const [oka3, oka4] = [three, four].map(({ par, start, uma }) => ((par - start) * (uma.length + 1)) / 1000);
  return [
    [
      ["The aim", "You hold 13 tiles. On your turn you draw one and discard one. To win, make four sets and a pair, with at least one yaku from the list below. A set is three alike, or a run of three in one suit. Win on your own draw (tsumo) and everyone pays; win on a discard (ron) and its player pays."],
      ["目的", "手牌は13枚。自分の番に1枚引いて1枚捨て、4面子1雀頭を作ります。和了には下の役が1つ以上必要です。ツモ和了は全員が、ロン和了は捨てた人が支払います。"],
      "2p3p4p 6s7s8s 9m9m9m 7z7z7z 1p1p",
    ],
    [
      ["Calls", "Pon takes any player's discard to make three alike, and kan to make four. Chi takes the discard of the player before you to make a run. A call opens your hand, which rules out riichi and some other yaku. You may not then discard a tile that would have made the same set. Four alike in your own hand can be a closed kan, and a fourth tile can be added to a pon. Each kan gives you another tile and turns another dora indicator."],
      ["鳴き", "ポンとカンは誰からでも、チーは上家からだけできます。鳴くとリーチや門前限定の役はなくなります。喰い替えはできません。暗槓と加槓もでき、カンのたびに嶺上牌を引いてドラが増えます。喰いタン・後付けありです。"],
    ],
    [
      ["Riichi and furiten", "With a closed hand that is one tile from winning (tenpai), you may stake 1,000 points on riichi. Your hand is then fixed. You are furiten, and cannot ron, while a tile that you wait on is among your own discards. Letting a winning tile pass also makes you furiten: until your next discard, or in riichi for the rest of the round."],
      ["リーチとフリテン", "門前で聴牌したら、1,000点を供託してリーチできます。以後、手は変えられません。待ち牌を自分で捨てているとフリテンで、ロンできません。和了牌を見逃したときも、次の自分の打牌まで（リーチ後はその局の間ずっと）フリテンです。"],
    ],
    [
      ["Dora and scoring", "The tile that follows an indicator is dora, and is tinted yellow. Each dora and each red five adds one han, but is no yaku. A win in riichi also counts the ura dora under the indicators. Han and fu set the payment: 5 han is a mangan of 8,000 points, 6 a haneman of 12,000, 8 a baiman of 16,000, 11 a sanbaiman of 24,000, and 13 a yakuman of 32,000. The dealer wins half as much again."],
      ["ドラと点数", "表示牌の次の牌がドラで、黄色く表示されます。ドラと赤五は1枚1飜ですが、役にはなりません。リーチして和了すると裏ドラも数えます。子の点数は5飜で満貫8,000点、6飜で跳満12,000点、8飜で倍満16,000点、11飜で三倍満24,000点、13飜で役満32,000点。親は1.5倍です。"],
    ],
    [
      ["Three players", "There is no chi, and no 2 to 8 of characters. You may set a North aside (kita): it counts as a dora, and you draw another tile. On a tsumo the missing player's share is lost, so a tsumo pays less than a ron."],
      ["三人麻雀", "チーはなく、二萬〜八萬は使いません。北は抜きドラで、抜くと嶺上牌を引きます。ツモ損ありで、ツモ和了はいない人の分だけ安くなります。"],
    ],
    [
      ["A round without a win", `When the tiles run out, those who are not tenpai pay ${pool3} points in all to those who are (${pool4} with four players). One who has discarded only 1s, 9s and honors, none of them called, is paid a mangan. A round is dealt again if a player shows nine different 1s, 9s and honors on the first turn, or after four kans by several players, four riichi, the same wind as the first four discards, or three rons on one tile.`],
      ["流局", `ノーテン罰符は場に${pool3}点（四人は${pool4}点）。流し満貫ありです。九種九牌・四槓散了・四家立直・四風連打・三家和了は途中流局で、連荘になります。ダブロンありです。`],
    ],
    [
      ["The game", `Players start with ${start3} points (${start4} with four). Each is dealer once in an east game, and twice in an east-south game. The dealer stays on after a win, or if tenpai at a draw. The game ends early when someone falls below zero, and goes on for up to one more wind while nobody has ${target3} (${target4} with four). If the last dealer wins or is tenpai, and is then in first place with that much, the game ends there. These are Tenhou's rules.`],
      ["対局の流れ", `${start3}点持ち（四人は${start4}点）。親は和了か聴牌で連荘します。0点未満で飛び終了。誰も${target3}点（四人は${target4}点）に届かなければ、次の場まで延長します。ラス親が和了か聴牌でこの点数以上のトップなら、そこで終了します（和了止め・聴牌止め）。ルールは天鳳に準じます。`],
    ],
    [
      ["The final result", `Riichi sticks left on the table go to first place. A player's result is their score less ${par3} (${par4} with four), in thousands, plus the uma of their place: ${uma3} (${uma4} with four). First place also gets the oka of ${oka3} (${oka4} with four), so the results add up to zero.`],
      ["精算", `残った供託はトップが受け取ります。ポイントは${par3}点返し（四人は${par4}点）で、1,000点が1ポイント。ウマは ${uma3}（四人は ${uma4}）で、トップにはオカ${oka3}（四人は${oka4}）が付きます。`],
    ],
    [
      ["Hints", "Shanten is how many tiles you are from tenpai, and useful tiles are those that bring you closer. ★ marks what the expert CPU player would do in your seat. A percentage is the chance of a win after that discard if you drew alone to the end of the round, so the real chance is lower. Hints and CPU players use only what their own seat can see."],
      ["ヒント", "★は上級CPUがあなたの席で選ぶ手です。％はその牌を捨てて最後まで一人でツモり続けた場合の和了率で、実戦ではもっと低くなります。ヒントもCPUも、自分の席から見える情報しか使いません。"],
    ],
  ];
}

function rulesDialog() {
  const sections = ruleSections().map((section) => {
    const [heading, text] = inLanguage(section);
    const groups = section[2]?.split(" ").map((group) => tilesOf(group).map((name) => piece(name)));
    return [html("h3", {}, heading), html("p", {}, text), groups && html("div", { class: "example" }, groups.map((group) => html("span", {}, group)))];
  });
  return [[sections, riverLegend(), html("h3", {}, inLanguage(["Yaku", "役"])), yakuList()]];
}

function riverLegend() {
  const marks = [["tsumogiri", "up"], ["called", "up"], ["riichi", "side"], ["dora", "up"]].map(([mark, pose]) =>
    html("span", {}, svg("svg", { viewBox: "0 0 160 160" }, tile("3p", pose === "up" ? 20 : 0, pose === "up" ? 160 : 140, 120, { pose, marks: mark })), capital(say(mark))),
  );
  return [html("h3", {}, say("river")), html("div", { class: "legend" }, marks)];
}

function yakuList() {
  const rows = Object.entries(YAKU).filter(([, texts]) => texts.length > 2).map(([name, texts]) => {
    const [closed, open] = build.han[build.yaku.indexOf(name)] ?? [];
    const whenOpen = open === 0 ? ["closed only", "門前のみ"] : open < closed && [`${open} if open`, `鳴いて${open}飜`];
    return html(
      "li",
      {},
      html("span", {}, html("b", {}, inLanguage(texts)), inLanguage(texts.slice(2))),
      html("span", {}, html("b", {}, closed ? say("han", closed) : say("yakuman")), whenOpen && inLanguage(whenOpen)),
    );
  });
  return html("ul", { class: "yaku-list" }, rows);
}
