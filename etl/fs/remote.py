"""Object storage: `s3://` and `gs://` addresses, reached through `pyarrow.fs`."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import Any

from etl.errors import DatasetError, UsageError

FIRST_ATTEMPTS = 7
"""For a store that has never answered, whose address is probably wrong: about three seconds."""

ATTEMPTS = 12
"""For one that has, and may be restarting. The pauses double, and come to 50 seconds."""

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")  # one letter would be a Windows drive
_SCHEMES = ("s3", "gs")
_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
_REGION_VARIABLES = ("AWS_REGION", "AWS_DEFAULT_REGION")
_KEY_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_PROFILE")

# pyarrow retries by itself. Of what then fails, only the text tells which advice to give.
_TRANSIENT = re.compile(
    r"AWS Error (NETWORK_CONNECTION|SLOW_DOWN|THROTTLING|SERVICE_UNAVAILABLE|INTERNAL_FAILURE"
    r"|REQUEST_TIMEOUT|UNKNOWN \(HTTP status (408|429|5\d\d)\))"
    r"|Status\((UNAVAILABLE|RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED|INTERNAL)"
)
_DENIED = re.compile(
    r"AWS Error (ACCESS_DENIED|INVALID_ACCESS_KEY_ID|SIGNATURE_DOES_NOT_MATCH)"
    r"|ExceptionName: (Expired|Invalid)Token|Status\((PERMISSION_DENIED|UNAUTHENTICATED)"
)
_KEY_ADVICE = {
    "s3": "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE",
    "gs": "Check GOOGLE_APPLICATION_CREDENTIALS",
}


class StoreError(DatasetError):
    """A store cannot be reached, or refuses a request.

    It is no OSError, so that it is never mistaken for damage to one file.
    """


class NoAnswerError(StoreError):
    """A store is down, unreachable or too busy, and has stayed so through every retry."""


def address_of(given: object) -> str | None:
    """The address that `given` spells, or None if it is no URL.

    Raises UsageError for any scheme but `s3` and `gs`, and for an address with no bucket.
    """
    if isinstance(given, os.PathLike) and re.match(r"(s3|gs):[/\\]", str(given)):
        raise UsageError(f"{given}: a Path cannot hold a bucket's address. Give it as a str.")
    if not isinstance(given, str) or not (match := _SCHEME.match(given)):
        return None
    scheme, path = match[1].lower(), given[match.end() :].rstrip("/")
    if scheme not in _SCHEMES:
        raise UsageError(
            f"{scheme}:// addresses are not supported. Give a local path, or an s3:// or gs:// one."
        )
    bucket = path.partition("/")[0]
    if "@" in bucket:  # the message must not repeat a secret
        raise UsageError(f"Keys do not go in the address. {_KEY_ADVICE[scheme]}.")
    if not re.fullmatch(r"[\w.-]+", bucket, re.ASCII) or "//" in path or not path.isprintable():
        raise UsageError(f"{given[:300]!r} is not of the form {scheme}://bucket/folder/name.")
    return f"{scheme}://{path}"


def file_system(scheme: str, path: str) -> Any:
    """The `pyarrow.fs` file system that holds this path. An empty scheme is the disk."""
    from pyarrow.fs import LocalFileSystem

    if not scheme:
        return LocalFileSystem()
    # A forked process must not share its parent's sockets, and a notebook may correct its keys.
    settings = map(os.environ.get, _ENDPOINT_VARIABLES + _REGION_VARIABLES + _KEY_VARIABLES)
    return _connect(scheme, path.partition("/")[0], (os.getpid(), *settings))


@contextmanager
def explained(address: str) -> Iterator[None]:
    """Turns a store's failures into StoreError. Those about one file's content pass."""
    try:
        yield
    except OSError as error:
        text, scheme = str(error), address.partition(":")[0]
        said = text.partition(" operation: ")[2] or text
        said = "" if said.startswith("No response body") else f" ({said.rstrip('.')})"
        store = f"{address}: the store{_at_endpoint(scheme)}"
        if isinstance(error, FileNotFoundError):
            raise
        if _DENIED.search(text):
            advice = f"{_KEY_ADVICE[scheme]}, and that those keys may use this bucket"
            raise StoreError(f"{store} denies access{said}. {advice}.") from None
        if _TRANSIENT.search(text):
            raise NoAnswerError(f"{store} is not answering{said}.") from None
        if "AWS Error" in text or "google::cloud" in text:
            raise StoreError(f"{store} refused a request. {text}") from None
        raise


@cache
def _connect(scheme: str, bucket: str, settings: tuple[object, ...]) -> Any:
    """It asks for the bucket first, since pyarrow reports a missing one as a missing object."""
    connect = _s3 if scheme == "s3" else _gcs
    try:
        if connect(bucket, FIRST_ATTEMPTS).get_file_info(bucket).type.name == "NotFound":
            raise StoreError(
                f"{scheme}://{bucket}: there is no bucket {bucket!r}{_at_endpoint(scheme)}."
            )
    except ImportError:
        raise StoreError(f"This build of pyarrow cannot open {scheme}:// addresses.") from None
    except OSError as error:
        if not _DENIED.search(str(error)):  # keys for one prefix may not ask about the bucket
            raise
    return connect(bucket, ATTEMPTS)


def _at_endpoint(scheme: str) -> str:
    endpoint = _setting(_ENDPOINT_VARIABLES) if scheme == "s3" else None
    return f" at {endpoint}" if endpoint else ""


def _setting(names: tuple[str, ...]) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)


def _s3(bucket: str, attempts: int) -> Any:
    """The AWS library finds the keys. The endpoint and the region have to be handed to it."""
    from pyarrow.fs import AwsDefaultS3RetryStrategy, S3FileSystem, resolve_s3_region

    endpoint, region = _setting(_ENDPOINT_VARIABLES), _setting(_REGION_VARIABLES)
    place: dict[str, str] = {}
    if endpoint:
        scheme, _, host = endpoint.rstrip("/").rpartition("://")
        if scheme.lower() not in ("", "http", "https"):
            raise UsageError(f"AWS_ENDPOINT_URL must start with http:// or https://: {endpoint}")
        place = {"scheme": scheme.lower() or "https", "endpoint_override": host}
    else:  # Amazon serves a bucket only in its own region, which need not be the user's
        try:
            region = resolve_s3_region(bucket)
        except OSError:
            if region is None:
                raise
    # `allow_delayed_open` would save two requests a write, but a refused write then raises nothing.
    return S3FileSystem(
        region=region or "us-east-1",
        connect_timeout=5,
        request_timeout=30,
        retry_strategy=AwsDefaultS3RetryStrategy(max_attempts=attempts),
        **place,
    )


def _gcs(bucket: str, attempts: int) -> Any:
    from pyarrow.fs import GcsFileSystem

    return GcsFileSystem(retry_time_limit=timedelta(seconds=1 + 2**attempts / 80))
