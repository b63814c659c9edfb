"""No command and no function writes over an input, wherever its output is pointed."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import etl
from etl.cli import build_parser, main
from tests.formats.other import as_json, as_mjai, dumped, events_of, lines_of
from tests.logs import FOUR, THREE, convert, made_up_id, write_logs

ID, OTHER_ID = made_up_id(1), made_up_id(2)
FILES = [
    f"logs/{ID}.jsonl",
    "logs/game.html",
    "link.html",
    "logs/../policy.py",
    "data/README.md",
    "data/_manifest.json",
]
FOLDERS = [".", "logs", "linked-logs", "data", "data/games"]
INSIDE_DATASET = ["data/mine", "data/_staging", "data/turns"]

COMMANDS = {
    "view logs/game.html -o {}": FILES,
    "review logs/game.html --seat 0 --policy policy.py:act -o {}": FILES,
    "report data -o {}": FILES,
    "play -o {}": FILES,
    "arena policy.py:act --games 1 --length east --per-game {}": FILES,
    "arena policy.py:act --games 1 --length east --logs {}": [*FILES, "logs"],
    "simulate --games 1 --length east -o {}": [*FILES, "logs"],
    "export mjai logs -o {}": [FILES[0], *FOLDERS],
    "export mjai logs --overwrite -o {}": FOLDERS,
    f"export mjai logs/{ID}.jsonl --overwrite -o {{}}": FOLDERS[1:3],
    "export mjai data linked-logs --overwrite -o {}": FOLDERS[1:3],
    "export tenhou-json logs/*.json --overwrite -o {}": FOLDERS[1:3],
    "export shanten-csv logs --overwrite -o {}": FOLDERS[1:3],
    "convert logs --overwrite -o {}": [*FILES, *FOLDERS[:3]],
    "convert data --overwrite -o {}": [".", "data", "data/games"],
}
FUNCTIONS = {
    "view": lambda out: etl.view("logs/game.html").save(out),
    "review": lambda out: etl.review("logs/game.html", seat=0, policy="policy.py:act", out=out),
    "report": lambda out: etl.analysis.report("data").save(out),
    "simulate": lambda out: etl.simulate(out, 1, length="east", quiet=True),
    "convert": lambda out: etl.convert("logs", out, overwrite=True, quiet=True),
    "Env": lambda out: etl.ml.Env(1, logs=out),
}
NAME_NO_OUTPUT = {"info", "check", "upgrade", "hand", "audit", "bot", "evaluate", "compile"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Logs under the very names that outputs get, in spellings that no export repeats."""
    folder = tmp_path_factory.mktemp("inputs")
    logs = write_logs(folder / "logs", [lines_of(events_of(as_mjai(FOUR)))], f"{ID}.jsonl")
    write_logs(logs, [dumped(as_json(THREE))], f"{OTHER_ID}.json")
    write_logs(logs, [THREE], f"{OTHER_ID}.csv")
    write_logs(logs, [FOUR], "game.html")
    write_logs(logs, [THREE], "selfplay-4p-east-seed0-000000.xml")
    (folder / "policy.py").write_text("def act(batch):\n    return batch['mask'] * 1.0\n")
    convert(logs, folder / "data")
    return folder


@pytest.fixture
def expect_no_change(original, tmp_path, monkeypatch):
    """It enters a copy of the inputs."""
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("link.html").symlink_to(f"logs/{ID}.jsonl")
    Path("linked-logs").symlink_to("logs", target_is_directory=True)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert {Path(name).resolve() for name in FILES} <= before.keys()

    def check(case):
        assert [
            p for p, data in before.items() if not p.exists() or p.read_bytes() != data
        ] == [], case

    return check


@pytest.mark.parametrize("command", COMMANDS)
def test_commands(command, expect_no_change):
    for target in COMMANDS[command]:
        status = main(command.format(target).split())
        expect_no_change(target)
        assert status == 2 or Path(target).is_dir(), target


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name, expect_no_change):
    with pytest.raises(etl.EtlError, match=r"game\.html"):
        FUNCTIONS[name]("logs/game.html")
    expect_no_change(name)


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("place", INSIDE_DATASET)
def test_logs_that_lie_inside_the_dataset(place, overwrite, original, tmp_path):
    shutil.copytree(original / "data", tmp_path / "data")
    log = write_logs(tmp_path / place, [FOUR], "game.xml") / "game.xml"
    with suppress(etl.EtlError):
        convert(log, tmp_path / "data", overwrite=overwrite)
    assert log.read_text(encoding="utf-8") == FOUR


def test_every_command_is_held_to_this():
    [commands] = (action.choices for action in build_parser()._actions if action.choices)
    assert commands.keys() - NAME_NO_OUTPUT == {c.split()[0] for c in COMMANDS}
