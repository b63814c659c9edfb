"""Object storage: `s3://` and `gs://` addresses, reached through `pyarrow.fs`."""

import os
import random
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar

from etl.errors import UsageError
from etl.fs.remote import NoAnswerError as NoAnswerError
from etl.fs.remote import StoreError as StoreError

T = TypeVar("T")

FIRST_PATIENCE = 5.0
"""Seconds to keep trying a store that has never answered. Its address is probably wrong."""

PATIENCE = 60.0
"""Seconds to keep trying a store that has answered before. It may be restarting."""

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")  # one letter would be a Windows drive
_SCHEMES = ("s3", "gs")
_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")
_REGION_VARIABLES = ("AWS_REGION", "AWS_DEFAULT_REGION")
_KEY_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_PROFILE")

# pyarrow raises a plain OSError for everything, and gives the store's code only in the text.
_PASSING = re.compile(
    r"AWS Error (NETWORK_CONNECTION|SLOW_DOWN|THROTTLING|SERVICE_UNAVAILABLE|INTERNAL_FAILURE"
    r"|REQUEST_TIMEOUT|UNKNOWN \(HTTP status (408|429|5\d\d)\))"
    r"|Status\((UNAVAILABLE|RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED|INTERNAL)"
)
_DENIED = re.compile(
    r"AWS Error (ACCESS_DENIED|INVALID_ACCESS_KEY_ID|SIGNATURE_DOES_NOT_MATCH)"
    r"|ExceptionName: (Expired|Invalid)Token|Status\((PERMISSION_DENIED|UNAUTHENTICATED)"
)
_NO_BUCKET = re.compile(r"AWS Error NO_SUCH_BUCKET|Bucket '[^']*' not found")
_KEY_ADVICE = {
    "s3": "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE",
    "gs": "Check GOOGLE_APPLICATION_CREDENTIALS",
}


class Stored(NamedTuple):
    """An object, as a store describes it."""

    address: "Address"
    size: int
    mtime_ns: int  # a listing may give it more finely than `info` does


def address_of(given: object) -> "Address | None":
    """The address that `given` spells, or None if it is no URL.

    Raises UsageError for any scheme but `s3` and `gs`, and for an address with no bucket.
    """
    if isinstance(given, Address):
        return given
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
    return Address(scheme, path)


@dataclass(frozen=True, order=True, slots=True)
class Address:
    """An object or a prefix in a bucket. It holds no connection, so it can be sent to a worker.

    Every method that asks the store raises StoreError if the store fails or refuses.
    """

    scheme: str
    path: str  # "bucket/key", as pyarrow takes it

    def __str__(self) -> str:
        return f"{self.scheme}://{self.path}"

    def __truediv__(self, name: str) -> "Address":
        return Address(self.scheme, f"{self.path}/{name}")

    @property
    def bucket(self) -> str:
        return self.path.partition("/")[0]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def info(self) -> Stored | None:
        """The object at this address, or None if there is none or this is only a prefix."""
        found = self.call(lambda store: store.get_file_info(self.path))
        if found.is_file:
            return Stored(self, found.size, found.mtime_ns or 0)
        self._require_bucket()
        return None

    def objects(self) -> list[Stored]:
        """Every object under this prefix, at any depth, by name. pyarrow follows the pages."""
        return self._list(recursive=True)[0]

    def children(self) -> tuple[list[Stored], list["Address"]]:
        """The objects and the prefixes directly under this prefix, by name."""
        return self._list(recursive=False)

    def read(self, limit: int | None = None, abandoned: threading.Event | None = None) -> bytes:
        """The object, or its first `limit` bytes. Raises FileNotFoundError if there is none."""

        def get(store: Any) -> bytes:
            with store.open_input_file(self.path) as file:
                return bytes(file.read(file.size() if limit is None else min(limit, file.size())))

        return self.call(get, abandoned)

    def write(self, data: Any) -> None:
        """Store bytes or a buffer. The object appears whole or not at all."""

        def put(store: Any) -> None:
            with store.open_output_stream(self.path, compression=None) as file:
                file.write(data)

        def put_aside(store: Any) -> None:
            # Closing a stream publishes it, so Ctrl-C between opening and writing would leave an
            # empty object. Only the main thread is interrupted.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(put, store).result()

        self.call(put_aside)

    def delete(self) -> None:
        """Remove the object, if there is one."""
        with suppress(FileNotFoundError):
            self.call(lambda store: store.delete_file(self.path))

    def call(self, request: Callable[[Any], T], abandoned: threading.Event | None = None) -> T:
        """Run `request(filesystem)`, and run it again while the store fails in a passing way.

        Setting `abandoned` ends the retries, for a thread whose result is no longer wanted.
        FileNotFoundError and errors about the content of a file are passed on as they are.
        """
        pause, deadline = 0.1, None
        while True:
            connection = _connection_to(self)
            try:
                result = request(connection.filesystem())
            except FileNotFoundError:
                connection.has_answered = True
                self._require_bucket()
                raise FileNotFoundError(2, "No such object", str(self)) from None
            except OSError as error:
                patience = PATIENCE if connection.has_answered else FIRST_PATIENCE
                deadline = deadline or time.monotonic() + patience
                is_over = time.monotonic() >= deadline or (abandoned and abandoned.is_set())
                if is_over or not _PASSING.search(str(error)):
                    raise self._explained(error) from None
                time.sleep(pause * _jitter.uniform(0.5, 1))
                pause = min(2 * pause, 3)
            else:
                connection.has_answered = True
                return result

    def _list(self, recursive: bool) -> tuple[list[Stored], list["Address"]]:
        from pyarrow.fs import FileSelector

        selector = FileSelector(self.path, allow_not_found=True, recursive=recursive)
        objects, prefixes = [], []
        for found in self.call(lambda store: store.get_file_info(selector)):
            address = Address(self.scheme, found.path)
            if found.is_file:
                objects.append(Stored(address, found.size, found.mtime_ns or 0))
            else:
                prefixes.append(address)
        if not objects and not prefixes:
            self._require_bucket()
        objects.sort(key=lambda stored: stored.address.path)
        return objects, sorted(prefixes)

    def _require_bucket(self) -> None:
        """pyarrow reports a missing bucket as a missing object."""
        connection = _connection_to(self)
        if connection.has_bucket:
            return
        with suppress(OSError):  # keys that are limited to a prefix may not ask about the bucket
            if connection.filesystem().get_file_info(self.bucket).type.name == "NotFound":
                raise self._no_bucket()
        connection.has_bucket = True

    def _no_bucket(self) -> StoreError:
        return StoreError(f"{self}: there is no bucket {self.bucket!r}{self._where()}.")

    def _where(self) -> str:
        endpoint = _setting(_ENDPOINT_VARIABLES) if self.scheme == "s3" else None
        return f" at {endpoint}" if endpoint else ""

    def _explained(self, error: OSError) -> Exception:
        text = str(error)
        said = text.partition(" operation: ")[2] or text
        said = "" if said.startswith("No response body") else f" ({said.rstrip('.')})"
        if _NO_BUCKET.search(text):
            return self._no_bucket()
        if _DENIED.search(text):
            advice = f"{_KEY_ADVICE[self.scheme]}, and that those keys may use this bucket"
            return StoreError(f"{self}: the store{self._where()} denies access{said}. {advice}.")
        if _PASSING.search(text):
            return NoAnswerError(f"{self}: the store{self._where()} is not answering{said}.")
        if "AWS Error" in text or "google::cloud" in text:
            return StoreError(f"{self}: the store{self._where()} refused a request. {text}")
        return error


class _Connection:
    """One bucket's filesystem, shared by the threads of a process."""

    def __init__(self, scheme: str, bucket: str) -> None:
        self._scheme, self._bucket = scheme, bucket
        self._filesystem: Any = None
        self._lock = threading.Lock()
        self.has_answered = self.has_bucket = False

    def filesystem(self) -> Any:
        with self._lock:
            if self._filesystem is None:
                try:
                    self._filesystem = _s3(self._bucket) if self._scheme == "s3" else _gcs()
                except ImportError:
                    message = f"This build of pyarrow cannot open {self._scheme}:// addresses."
                    raise StoreError(message) from None
            return self._filesystem


_connections: dict[tuple[object, ...], _Connection] = {}
_jitter = random.SystemRandom()  # leaves the program's own random numbers alone


def _connection_to(address: Address) -> _Connection:
    # A forked process must not share its parent's sockets, and a notebook may correct its keys.
    settings = map(os.environ.get, _ENDPOINT_VARIABLES + _REGION_VARIABLES + _KEY_VARIABLES)
    key = (os.getpid(), address.scheme, address.bucket, *settings)
    return _connections.get(key) or _connections.setdefault(
        key, _Connection(address.scheme, address.bucket)
    )


def _setting(names: tuple[str, ...]) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)


def _s3(bucket: str) -> Any:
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
        retry_strategy=AwsDefaultS3RetryStrategy(max_attempts=2),  # `call` does the long waits
        **place,
    )


def _gcs() -> Any:
    from pyarrow.fs import GcsFileSystem

    return GcsFileSystem(retry_time_limit=timedelta(seconds=FIRST_PATIENCE))
