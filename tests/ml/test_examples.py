"""The training examples run, and learn something."""

import re
from itertools import count

import pytest

import etl
from examples import guess_tenpai, improve_policy
from tests.logs import FOUR, convert, write_logs
from tests.paths import ROOT


@pytest.fixture
def train_discards():
    return pytest.importorskip("examples.train_discards", reason="PyTorch is not installed")


def test_the_discard_model_beats_the_rule(train_discards, real_dataset, monkeypatch, capsys):
    steps = count()  # as the clock, so that the result does not depend on the machine
    monkeypatch.setattr(train_discards, "monotonic", lambda: next(steps))
    train_discards.torch.set_num_threads(1)
    train_discards.main(real_dataset, minutes=2)
    rule, model = map(float, re.findall(r"([\d.]+)%", capsys.readouterr().out))
    assert 45 < rule < model


def test_the_rule_takes_the_lowest_shanten_then_the_widest_ukeire(train_discards, sample_dataset):
    batch = next(iter(etl.ml.TorchDataset(sample_dataset, kinds="discard")))
    shanten, ukeire, can = (
        batch["obs"][:, etl.ml.PLANES.index(name)].long()
        for name in ("discard_shanten", "discard_ukeire", "can_discard")
    )
    worth = can * (10_000 - 1000 * shanten + ukeire)
    for row, action in enumerate(train_discards.rule(batch).argmax(1)):
        assert batch["mask"][row, action]
        assert worth[row, [*range(34), 4, 13, 22][action]] == worth[row].max()


def test_the_river_tells_more_than_the_turn(real_dataset, capsys):
    guess_tenpai.main(real_dataset)
    by_turn, by_river = map(float, re.findall(r"log loss (\S+)", capsys.readouterr().out))
    assert by_river < by_turn


def test_too_few_games_get_a_message(train_discards, tmp_path):
    convert(write_logs(tmp_path / "logs", [FOUR]), tmp_path / "data")
    with pytest.raises(SystemExit, match="convert more"):
        guess_tenpai.main(tmp_path / "data")
    with pytest.raises(SystemExit, match="convert more"):
        train_discards.main(tmp_path / "data")


def test_the_code_of_the_training_page_runs(train_discards, sample_dataset):
    page = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    code, names = "".join(blocks), {}
    exec(code.replace('"data/"', repr(str(sample_dataset))), names)
    assert f"uint8, {names['obs'].shape[1]} × 34" in page
    for key in ("scalars", "mask"):
        assert re.search(rf"`{key}` \| \w+, {names['batch'][key].shape[1]} ", page)
    assert all(f"`{key}`" in page for key in names["batch"] | names["episode"])


def test_the_code_of_the_policies_page_runs(sample_dataset, tmp_path, monkeypatch):
    pytest.importorskip("pettingzoo", reason="PettingZoo is not installed")
    page, names = (ROOT / "docs" / "policies.md").read_text(encoding="utf-8"), {}
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    exec(code.replace('"data/"', repr(str(sample_dataset))), names)
    assert all(f"`{key}`" in page for key in [*names["step"], *names["rows"]])


def test_a_cloned_model_is_saved_and_plays(sample_dataset, tmp_path, monkeypatch, capsys):
    example = pytest.importorskip("examples.train_and_play", reason="PyTorch is not installed")
    monkeypatch.chdir(tmp_path)
    example.torch.set_num_threads(1)
    example.main([str(sample_dataset), "--epochs", "0.3", "--games", "4"])
    saved = etl.ml.arena("examples.train_and_play:policy", games=4, quiet=True)
    table, out = etl.ml.evaluate(example.policy, sample_dataset), capsys.readouterr().out
    assert saved.iloc[0].round(3).to_string() in out
    assert table["decisions"].any() and table.round(3).to_string(index=False) in out
    assert "policy_action" in (tmp_path / "disagreements.html").read_text(encoding="utf-8")
    batch = next(etl.ml.batches(sample_dataset))
    assert (example.policy(batch).argmax(1).numpy() == batch["action"]).mean() > 0.3
    assert len(set(example.Model().cells.tolist())) == len(etl.ml.ACTIONS)


def test_reinforcement_improves_the_linear_policy(capsys):
    improve_policy.main(["--updates", "40", "--games", "120"])
    before, after = map(float, re.findall(r"wins (\S+)%", capsys.readouterr().out))
    assert after > before + 3
