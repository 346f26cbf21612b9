"""Where a conversation's state and paused scripts are kept, if its framework has no place for them."""

from __future__ import annotations

import asyncio
import hashlib
import json
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from platformdirs import user_state_path

from .._values import read, write_settings
from ._scripts import Outcome, Turn, apply_writes

MAX_AGE_SECONDS = 30 * 24 * 3600
PRUNE_EVERY_SECONDS = 3600


class Store(Protocol):
    """The part of a `dict` of strings that is used. Its methods are called from threads, and may block."""

    def get(self, key: str, /) -> str | None: ...
    def pop(self, key: str, default: None, /) -> str | None: ...
    def __setitem__(self, key: str, value: str, /) -> None: ...


class Folder:
    """A file for each key, which only this user can read. One that is unused for 30 days is removed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._pruned_at = 0.0

    def get(self, key: str) -> str | None:
        with suppress(FileNotFoundError):
            text = (self._path / key).read_text("utf-8")
            (self._path / key).touch(0o600)
            return text
        return None

    def pop(self, key: str, default: None) -> str | None:
        # Of two processes, only one can rename the file.
        with suppress(FileNotFoundError):
            taken = (self._path / key).rename(self._path / uuid.uuid4().hex)
            text = taken.read_text("utf-8")
            taken.unlink()
            return text
        return default

    def __setitem__(self, key: str, value: str) -> None:
        self._path.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self._path, delete=False) as draft:
            draft.write(value)
        Path(draft.name).replace(self._path / key)
        if time.time() - self._pruned_at > PRUNE_EVERY_SECONDS:
            self._prune()

    def _prune(self) -> None:
        self._pruned_at = time.time()
        for file in self._path.iterdir():
            with suppress(FileNotFoundError):
                if self._pruned_at - file.stat().st_mtime > MAX_AGE_SECONDS:
                    file.unlink()


class JsonStore:
    """JSON values in a store, off the event loop. A name is any JSON, and only its hash reaches the store."""

    def __init__(self, store: Store | None) -> None:
        self._store: Store = (
            Folder(user_state_path("fuelcell", appauthor=False) / "code-mode") if store is None else store
        )
        self._lock = threading.Lock()

    async def get(self, name: object) -> Any:
        return _read(await asyncio.to_thread(self._store.get, _key(name)))

    async def take(self, name: object) -> Any:
        return _read(await asyncio.to_thread(self._store.pop, _key(name), None))

    async def put(self, name: object, value: object) -> None:
        await asyncio.to_thread(self._store.__setitem__, _key(name), write_settings(value))

    async def state(self, conversation: str | None) -> dict[str, str]:
        return await self.get(["state", conversation]) or {}

    async def commit(self, conversation: str | None, turn: Turn, outcome: Outcome) -> Outcome:
        """Keeps what a script stored. Its outcome may change, if another script has stored something meanwhile."""
        key = _key(["state", conversation])

        def swap() -> dict[str, str] | None:
            with self._lock:
                state: dict[str, str] = _read(self._store.get(key)) or {}
                if state != turn.state:
                    return state
                self._store[key] = write_settings(apply_writes(state, outcome["writes"]))
                return None

        while outcome["writes"] and (newer := await asyncio.to_thread(swap)) is not None:
            outcome = await turn.rebase(newer)
        return outcome


def _read(text: str | None) -> Any:
    return None if text is None else read(text)


def _key(name: object) -> str:
    return hashlib.sha256(json.dumps(name, sort_keys=True).encode()).hexdigest()
