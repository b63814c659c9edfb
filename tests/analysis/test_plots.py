"""What a plot draws is what its table holds."""

import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

import etl
from etl import analysis
from etl.analysis.canvas import COLOURS, PALETTE
from tests.varied import SCRIPT

TENHOU = {"site": "tenhou"}
FOUR = TENHOU | {"num_players": 4}

pytestmark = pytest.mark.filterwarnings("error", "ignore:Glyph .* missing")


def row_labels(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


@pytest.mark.parametrize(
    ("statistic", "options"),
    [
        (analysis.player_stats, {}),
        (analysis.player_stats, {"by": None}),
        (analysis.shanten_by_turn, {"by": "room"}),
        (analysis.riichi_outcomes, {}),
        (analysis.deal_ins, {}),
        (analysis.deal_ins, {"player": SCRIPT}),
        (analysis.yaku_frequency, {"by": "name"}),
        (analysis.round_endings, {"by": "round_index"}),
        (analysis.placement_odds, {"by": ["start_rank", "is_dealer"]}),
        (analysis.placement_odds, {"by": "gap_below_band", "at": "any"}),
        (analysis.deal_ins, {"against": "dama"}),
        (analysis.push_fold, {}),
        (analysis.riichi_or_dama, {}),
    ],
)
def test_each_statistic_has_a_picture_with_the_player_counts_apart(ds, statistic, options):
    figure = analysis.plot(statistic(ds, where=TENHOU, **options))
    titles = [axes.get_title("left") for axes in figure.axes]
    half = len(titles) // 2
    assert titles[0].startswith("Four players") and titles[half].startswith("Three players")
    assert all(axes.has_data() for axes in figure.axes)
    assert figure._repr_png_()[0].startswith(b"\x89PNG")


def test_lines_follow_the_table(ds):
    table = analysis.shanten_by_turn(ds, by="is_dealer", where=FOUR)
    figure = analysis.plot(table, "tenpai_rate", min_count=0)
    assert [text.get_text() for text in figure.legends[0].texts] == ["not dealer", "dealer"]
    lines = reversed(figure.axes[0].lines)  # the first series is drawn last, on top
    for line, (_, rows) in zip(lines, table.groupby("is_dealer"), strict=True):
        np.testing.assert_allclose(line.get_xydata(), rows[["turn", "tenpai_rate"]])


def test_bars_and_whiskers_follow_the_table(ds):
    table = analysis.yaku_frequency(ds, where=FOUR).head(15)
    (axes,) = analysis.plot(analysis.yaku_frequency(ds, where=FOUR)).axes
    assert row_labels(axes) == [name.replace("_", " ") for name in table.yaku]
    np.testing.assert_allclose([bar.get_width() for bar in axes.patches], table.share)
    whiskers = np.array(axes.collections[0].get_segments())[:, :, 0]
    np.testing.assert_allclose(whiskers, table[["share_low", "share_high"]])


def test_stacks_follow_the_table(ds):
    table = analysis.placement_odds(ds, where=FOUR)
    (axes,) = analysis.plot(table).axes
    shares = table.pivot(index="placement", columns="start_rank", values="share")
    drawn = np.reshape([(bar.get_x(), bar.get_width()) for bar in axes.patches], (4, 4, 2))
    np.testing.assert_allclose(drawn[..., 1], shares, atol=1e-12)
    np.testing.assert_allclose(drawn.sum(axis=2), shares.cumsum(), atol=1e-12)


def test_more_series_than_colours_make_a_heatmap_of_every_row(ds):
    table = analysis.deal_ins(ds, by=["tile_class", "safety", "kabe"], where=FOUR)
    (axes,) = analysis.plot(table, min_count=0).axes
    cells = table.pivot(index=["safety", "kabe"], columns="tile_class", values="deal_in_rate")
    cells = cells.sort_index()
    assert len(row_labels(axes)) == len(cells) > 8
    np.testing.assert_allclose(axes.collections[0].get_array().filled(np.nan), cells)


def test_small_groups_are_left_out_with_a_note(ds):
    table = analysis.riichi_outcomes(ds, by="wait_shape", where=FOUR)
    figure = analysis.plot(table, min_count=10)
    assert row_labels(figure.axes[0]) == list(table.wait_shape[table.riichis >= 10])
    assert "left out" in figure.get_supxlabel()
    assert "left out" not in analysis.plot(table, min_count=0).get_supxlabel()


def test_a_rate_from_few_cases_says_how_many_of_how_many_and_a_zero_has_a_mark(ds):
    table = analysis.deal_ins(ds, by="safety", where=FOUR, player=SCRIPT)
    (axes,) = analysis.plot(table, min_count=0).axes
    texts = [text.get_text().replace("▲", "").replace("▼", "") for text in axes.texts]
    few = table[table.discards < 100]
    cases = zip(few.deal_in_rate, few.discards, strict=True)
    assert {f"{rate:.1%} ({rate * n:.0f} of {n})" for rate, n in cases} <= set(texts) and len(few)
    assert len(axes.collections[1].get_offsets()) == (table.deal_in_rate == 0).sum() > 0


def test_the_two_choices_share_a_scale_and_a_title_names_the_opponent(ds):
    _, push, fold = analysis.plot(analysis.push_fold(ds, where=FOUR)).axes
    assert push.get_ylim() == fold.get_ylim()
    table = analysis.deal_ins(ds, by="safety", against="open")
    assert analysis.plot(table[:3]).get_suptitle() == "Deal-ins against open hands, by safety"


def test_a_table_may_lack_the_counts_that_came_after_its_first(ds):
    table = analysis.player_stats(ds, where=FOUR).drop(columns=["rounds", "wins"])
    assert analysis.plot(table, "win_rate").axes[0].has_data()


def test_an_empty_table_says_so(ds):
    (axes, *_) = analysis.plot(analysis.deal_ins(ds, where={"room": "ippan"})).axes
    assert [text.get_text() for text in axes.texts] == ["Too few cases to draw"]
    assert axes.figure.get_supxlabel() == ""


def test_a_mistake_is_named(ds, monkeypatch):
    table = analysis.round_endings(ds)
    with pytest.raises(etl.UsageError, match="Did you mean 'share'"):
        analysis.plot(table, "shares")
    with pytest.raises(etl.UsageError, match="min_count is a whole number"):
        analysis.plot(table, min_count="3")
    for other in (ds, ds.load("games"), pd.DataFrame()):
        with pytest.raises(etl.UsageError, match="the table of a statistic"):
            analysis.plot(other)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(etl.EtlError, match=r"pip install .*\[plot\]"):
        analysis.plot(table)


def test_groups_in_the_index_are_drawn_and_lost_groups_are_an_error(ds):
    table = analysis.shanten_by_turn(ds, by="is_dealer", where=FOUR)
    figure = analysis.plot(table.set_index(["turn", "is_dealer"]), "tenpai_rate", min_count=0)
    lines = reversed(figure.axes[0].lines)  # the first series is drawn last, on top
    for line, (_, rows) in zip(lines, table.groupby("is_dealer"), strict=True):
        np.testing.assert_allclose(line.get_xydata(), rows[["turn", "tenpai_rate"]])
    with pytest.raises(etl.UsageError, match="same num_players, site, turn"):
        analysis.plot(table.drop(columns="is_dealer"))


def test_a_table_cut_to_some_figures_draws_those(ds):
    table = analysis.shanten_by_turn(ds, where=FOUR)
    (axes,) = analysis.plot(table.filter(regex="num_players|turn|ukeire"), min_count=0).axes
    np.testing.assert_allclose(axes.lines[0].get_xydata(), table[["turn", "mean_ukeire"]])
    with pytest.raises(etl.UsageError, match="keep x, x_low and x_high"):
        analysis.plot(table[["num_players", "turn", "turns", "tenpai_rate"]])


def test_a_line_of_one_point_still_shows_its_interval(ds):
    table = analysis.shanten_by_turn(ds, by="is_dealer", where=FOUR).query("~is_dealer | turn == 9")
    (axes,) = analysis.plot(table, "tenpai_rate", min_count=0).axes
    (whisker,) = axes.collections[1].get_segments()
    lone = table[table.is_dealer].iloc[0]
    np.testing.assert_allclose(whisker, [[9, lone.tenpai_rate_low], [9, lone.tenpai_rate_high]])


def test_a_chart_of_one_point_has_whole_turns(ds):
    (axes,) = analysis.plot(
        analysis.shanten_by_turn(ds, where=FOUR | {"turn": 8}), "tenpai_rate"
    ).axes
    low, high = axes.get_xlim()
    assert [tick for tick in axes.get_xticks() if low <= tick <= high] == [7, 8, 9]


def test_sites_have_their_own_panels(ds):
    figure = analysis.plot(analysis.round_endings(ds))
    assert [axes.get_title("left") for axes in figure.axes] == [
        f"{players} players, {site}"
        for players in ("Four", "Three")
        for site in ("Tenhou", "self-play")
    ]


def test_any_estimate_has_a_plot(ds):
    columns = ["game_id", "turn", "tsumogiri", "ukeire", "name", "date", "is_dealer"]
    rows = ds.load("turns", columns, where=FOUR)
    table = analysis.estimate(rows, ["tsumogiri", "ukeire"], by="turn")
    figure = analysis.plot(table, min_count=0)
    assert figure.get_suptitle() == "Tsumogiri and ukeire, by turn"
    for axes, name in zip(figure.axes, ["tsumogiri", "ukeire"], strict=True):
        np.testing.assert_allclose(axes.lines[0].get_xydata(), table[["turn", name]])
    assert [axes.yaxis.get_major_formatter()(0.5) for axes in figure.axes] == ["50%", "0.5"]

    (axes,) = analysis.plot(analysis.estimate(rows, "tsumogiri", by="name")).axes
    assert row_labels(axes) == list(rows.name.value_counts().index)
    (axes,) = analysis.plot(analysis.estimate(rows, "tsumogiri")).axes
    assert [bar.get_width() for bar in axes.patches] == [pytest.approx(rows.tsumogiri.mean())]
    rows = rows.assign(band=pd.cut(rows.turn, [0, 6, 12]), share=rows.turn / 20)
    for by in ("date", ["band", "is_dealer"], "share"):
        figure = analysis.plot(analysis.estimate(rows, "ukeire", by))
        assert figure.axes[0].has_data() and figure._repr_png_()


def differing(ds, statistic, figure, **changes):
    """A player's table, with the player's rows far from the rest's where `changes` say."""
    table = statistic(ds, where=FOUR, player=SCRIPT)
    for key, values in changes.items():
        for value, new in values.items():
            rows = table.is_player & (table[key] == value)
            table.loc[rows, [figure, f"{figure}_low", f"{figure}_high"]] = (
                new,
                new - 0.001,
                new + 0.001,
            )
    return table


def test_a_mark_lies_on_the_players_side_of_a_line_and_has_a_key(ds):
    table = differing(ds, analysis.shanten_by_turn, "tenpai_rate", turn={3: 0.9, 10: 0.001})
    figure = analysis.plot(table, "tenpai_rate")
    rest, player = figure.axes[0].lines
    assert player.get_ydata()[2] == 0.9 != rest.get_ydata()[2]
    marks = {text.xy: (text.get_text(), text.xyann[1] > 0) for text in figure.axes[0].texts}
    assert (marks[3, 0.9], marks[10, 0.001]) == (("▲", True), ("▼", False))
    assert "▲ ▼ The player" in figure.get_supxlabel()


def test_a_players_yaku_include_the_rare_ones_in_which_they_differ(ds):
    table = differing(ds, analysis.yaku_frequency, "share", yaku={"chinroutou": 0.9})
    labels = row_labels(analysis.plot(table.assign(count=table["count"] + 1)).axes[0])
    assert len(labels) == 16 and labels[-1] == "chinroutou"


def luminance(colour):
    rgb = np.array(to_rgb(colour))
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("colours", [*(each.values() for each in COLOURS.values()), PALETTE[:4]])
def test_the_colours_of_one_chart_differ_in_black_and_white(colours):
    greys = np.sort([luminance(colour) + 0.05 for colour in colours])
    assert (greys[1:] / greys[:-1]).min() > 1.4
