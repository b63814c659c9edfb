"""The command line. Each command's module is light, and imports its work only when it runs."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from etl import __version__
from etl.cli import (
    arena,
    audit,
    bot,
    check,
    compile,
    convert,
    evaluate,
    export,
    hand,
    info,
    play,
    report,
    review,
    simulate,
    upgrade,
    view,
)
from etl.errors import EtlError

_log = logging.getLogger("etl")

_COMMANDS = (
    *(convert, info, check, upgrade, compile),
    *(view, review, report, hand, play),
    *(simulate, export, audit, evaluate, arena, bot),
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mjlog-etl",
        description="Turn Tenhou mahjong logs into tables, with shanten and waits for every turn.",
        epilog="Exit status: 0 all done; 1 some logs refused, or a check or an audit failed; "
        "2 nothing done.",
    )
    parser.add_argument("--version", action="version", version=f"mjlog-etl {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        summary = command.__doc__ or ""
        own = commands.add_parser(
            command.__name__.rpartition(".")[2],
            help=summary,
            description=summary,
            allow_abbrev=False,
        )
        command.add_arguments(own)
        own.set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # not every console can show every name
            stream.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    messages = logging.StreamHandler()
    messages.setFormatter(logging.Formatter("mjlog-etl: %(message)s"))
    _log.addHandler(messages)
    status = 0
    try:
        status = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (EtlError, OSError) as error:
        _log.error("%s", error)
        status = 2
    except KeyboardInterrupt:
        _log.error("interrupted.")
        status = 130
    finally:
        _log.removeHandler(messages)
    return status
