"""Games as the user names them, and what to say when that finds none or several."""

from typing import NamedTuple

from etl.errors import UsageError
from etl.formats.ids import find_log_id
from etl.store.copies import may_be_same_file


class SeveralGamesError(UsageError):
    """More than one game answers to what was asked."""


def is_game_id(text: str) -> bool:
    """Whether this is a Tenhou id, or the fingerprint that stands in for one."""
    return bool(find_log_id(text)) or (text.startswith("fp-") and text[3:].isalnum())


class Sought(NamedTuple):
    """Games by their ids or fingerprints, or one by its file, or else the only one there is."""

    ids: tuple[str, ...] = ()
    file: str | None = None

    @classmethod
    def named(cls, game: str | None) -> "Sought":
        if not isinstance(game, str | None):
            raise UsageError(f"game is a game_id, a fingerprint or a file name, not {game!r}.")
        if game is None or not is_game_id(game):
            return cls(file=game)
        log_id = find_log_id(game)  # which may be inside a file name or a link to Tenhou
        return cls((log_id.text if log_id else game,))

    def may_be_in(self, source: str) -> bool:
        return self.file is None or may_be_same_file(source, self.file.replace("\\", "/"))


def no_game(place: str, name: str | None) -> UsageError:
    if name is None:
        return UsageError(f"No game was found in {place}.")
    return UsageError(
        f"There is no game {name!r} in {place}. "
        "Name one by its game_id, its fingerprint or its file name."
    )


def several_games(place: str, name: str | None, examples: list[str]) -> UsageError:
    named = f" named {name!r}" if name else ""
    return SeveralGamesError(
        f"There is more than one game{named} in {place}. Choose one with --game "
        f"(game= in Python), such as {' or '.join(examples)}."
    )
