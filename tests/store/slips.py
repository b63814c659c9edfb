"""Things that go wrong with datasets, and the commands that mend them."""

import argparse
import os
import shutil
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from unittest import mock

import etl
from etl.pipeline.options import make_options
from etl.store.ledger.index import Ledger


class Killed(BaseException):
    pass


@contextmanager
def killed_after(steps):
    """After so many changes to the disk, none takes effect any more, as after `kill -9`.

    Yields a list that is not empty if the kill came.
    """
    remaining, kills = iter(range(steps)), []

    def mortal(function):
        def call(*arguments, **keywords):
            if next(remaining, None) is None:
                kills.append(function)
                raise Killed
            return function(*arguments, **keywords)

        return call

    changes = [(os, "replace"), (os, "unlink"), (os, "fsync"), (shutil, "rmtree")]
    with suppress(Killed), ExitStack() as patches:
        for owner, name in [*changes, (Ledger, "commit")]:
            patches.enter_context(mock.patch.object(owner, name, mortal(getattr(owner, name))))
        yield kills


def flip_a_bit(path, rng):
    data = bytearray(path.read_bytes())
    data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    path.write_bytes(data)


def cut(path, rng):
    data = path.read_bytes()
    ends_of_rows = [data.find(b"\n", rng.randrange(len(data) - 1), -1) + 1]
    path.write_bytes(data[: rng.choice([-1, -2, rng.randrange(len(data)), *ends_of_rows])])


def command(name, *arguments):
    """The exit status of a command, whose errors are raised."""
    module, parser = import_module(f"etl.cli.{name}"), argparse.ArgumentParser()
    module.add_arguments(parser)
    return module.run(parser.parse_args(list(map(str, arguments))))


def fingerprints(out):
    return sorted(etl.load(out, "games", ["fingerprint"])["fingerprint"])


def parts_of(out):
    return {str(path.relative_to(out)): path.read_bytes() for path in out.glob("[a-z]*/part-*")}


def usual_options(stored):
    return make_options({}).of_dataset()
