"""The six characters. Each text is a pair: English, then Japanese. Their faces are in faces.svg."""

from typing import NamedTuple

Text = tuple[str, str]


class Character(NamedTuple):
    style: str
    name: Text
    about: Text
    win: tuple[Text, ...]
    deal_in: tuple[Text, ...]
    first_place: Text


CHARACTERS = {
    "maru": Character(
        "balanced",
        ("Maru", "まる"),
        (
            "An easy-going tanuki. A bit of everything.",
            "のんびり屋のたぬき。攻めも守りもほどほどに。",
        ),
        (
            ("Just right, I'd say.", "ちょうどいい塩梅だね。"),
            ("Oh, is that mine? Lovely.", "おや、いただいていいのかい。"),
        ),
        (
            ("Well, these things happen.", "まあ、こんな日もあるさ。"),
            ("Fooled, and me a tanuki.", "たぬきが化かされちゃった。"),
        ),
        ("Good game. Tea, anyone?", "いい勝負だったね。お茶にしようか。"),
    ),
    "hayate": Character(
        "fast",
        ("Hayate", "はやて"),
        (
            "A hare in a hurry. Calls more than anyone.",
            "せっかちなうさぎ。誰よりもよく鳴いて先を急ぐ。",
        ),
        (
            ("Done! Next, next!", "はい終わり！次いこ、次！"),
            ("Were you still sorting your tiles?", "まだ理牌してたの？"),
        ),
        (
            ("Too fast to stop!", "急には止まれないって！"),
            ("I should have looked first.", "前見てなかった…。"),
        ),
        ("And I didn't even take a nap!", "今日は昼寝しなかったもんね！"),
    ),
    "kohaku": Character(
        "value",
        ("Kohaku", "こはく"),
        (
            "A fox with costly tastes. Builds big hands.",
            "ぜいたく好きのきつね。じっくり大物手を狙う。",
        ),
        (
            ("Worth the wait, wasn't it?", "待った甲斐があったでしょう？"),
            ("I'll take that in gold, please.", "お代は小判でいただくわ。"),
        ),
        (
            ("You should have seen my hand.", "わたしの手、見せたかったわ。"),
            ("Keep the change.", "お釣りはいらないわ。"),
        ),
        ("First place suits me.", "やっぱり一番が似合うわね。"),
    ),
    "iwao": Character(
        "defensive",
        ("Iwao", "いわお"),
        ("An old turtle. Folds at the first danger.", "用心深いかめ。危ないと見ればすぐオリる。"),
        (
            ("All in good time.", "急がば回れ、じゃよ。"),
            ("Even a turtle arrives.", "かめでも、いつかは着くものじゃ。"),
        ),
        (
            ("A crack in my shell!", "甲羅にひびが入ったわい。"),
            ("A hundred years, and still learning.", "百年打っても、まだ読めんのう。"),
        ),
        ("What you don't lose, you keep.", "振らぬ者が、最後に残るのじゃ。"),
    ),
    "gonta": Character(
        "aggressive",
        ("Gonta", "ごんた"),
        ("A boar with no brakes. Pushes any hand.", "猪突猛進のいのしし。どんな手でも押す。"),
        (
            ("Straight through!", "正面突破だあ！"),
            ("Out of my way!", "どいた、どいたあ！"),
        ),
        (
            ("Didn't hurt a bit!", "こ、こんなの痛くねえ！"),
            ("Who put that wall there?", "誰だ、こんな所に壁を置いたのは！"),
        ),
        ("Forward is the only way!", "前進あるのみ、だ！"),
    ),
    "shizuku": Character(
        "closed",
        ("Shizuku", "しずく"),
        (
            "A quiet cat. Never calls, and lies in wait.",
            "物静かなねこ。鳴かずに、そっと待ち伏せる。",
        ),
        (
            ("I was here all along.", "…ずっと、待ってた。"),
            ("You didn't hear me coming.", "…足音、しなかったでしょ。"),
        ),
        (
            ("I meant to do that.", "…わざとだから。"),
            ("You stepped on my tail.", "…しっぽ、踏まれた。"),
        ),
        ("The high seat is mine.", "…高いところ、好き。"),
    ),
}

STRENGTHS = ("weak", "strong", "expert")
