"""Builds bundles with the generator that the package carries, and keeps them."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from ._device import Device, devices
from ._error import Error

GENERATOR = Path(__file__).with_name("kiln-generator")
MOST_BYTES = 4 << 30

# A digest of each file that a bundle came from, by path.
Sources = dict[str, str]


def cache_folder() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kiln-python"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"cannot keep bundles in {folder}: {error.strerror}; XDG_CACHE_HOME moves it"
        raise Error(message, "input/output error") from None
    return folder


def stamp(path: str | Path) -> list[int] | None:
    try:
        about = os.stat(path)
    except OSError:
        return None
    return [about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns]


def digest(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def prebuilt_sources(path: str | os.PathLike[str]) -> Sources:
    with open(path, "rb") as file:
        return {os.path.abspath(path): file.read(40).hex()}  # The header's checksums cover it all.


def trim(built: Path) -> None:
    """Deletes the least recently used bundles once the folder has grown past its limit. The one
    that was just built stays, however large it is."""
    total = 0
    with suppress(FileNotFoundError):  # Another process is doing the same.
        for record in sorted(built.parent.glob("*.json"), key=lambda path: -path.stat().st_mtime):
            total += record.with_suffix(".kiln").stat().st_size
            if total > MOST_BYTES and record.stem != built.stem:
                record.unlink()
                record.with_suffix(".kiln").unlink()


def generate(arguments: list[str | Path], what: str) -> None:
    command: list[str | Path] = [GENERATOR, "build", *arguments]
    if sys.stderr and sys.stderr.isatty():
        print(f"kiln: building {what}", file=sys.stderr, flush=True)
        # It draws its own progress. After a failure it runs again, for the message.
        if not subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
            return
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise Error(
            done.stderr.strip() or f"the generator exited with {done.returncode}", "compile error"
        )
    if done.stderr:
        warnings.warn(done.stderr.strip(), stacklevel=4)


def files_read(depfile: Path) -> list[str]:
    words = re.findall(r"(?:\\[ \t#:]|[^ \t\n])+", os.fsdecode(depfile.read_bytes()))
    return [re.sub(r"\\([ \t#:])", r"\1", word).replace("$$", "$") for word in words[1:]]


class Builder:
    def __init__(self, device: Device, tag: str | None) -> None:
        self._device, self._tag = device, tag

    def _bundle_for(self, source: str) -> Path:
        device = self._device._replace(memory_bytes=0, max_tensor_bytes=0)  # Those come and go.
        key = json.dumps([source, device, self._tag, stamp(GENERATOR)])
        return cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.kiln"

    @staticmethod
    def _if_fresh(bundle: Path) -> Sources | None:
        with suppress(OSError, ValueError):
            record = json.loads(bundle.with_suffix(".json").read_bytes())
            if all(stamp(path) == seen for path, seen, _ in record):
                bundle.with_suffix(".json").touch()
                return {path: content for path, _, content in record[:-1]}
        return None

    def _device_option(self) -> str:
        names = [device[:6] for device in devices()]
        return f"--device={names.index(self._device[:6])}"

    def source_only(self, manifest: Path, bundle: Path, what: str) -> None:
        """The source that a build for the device would compile."""
        generate(["--source-only", self._device_option(), "-o", bundle, "--", manifest], what)

    def _build(self, manifest: Path, bundle: Path, what: str, watches: bool) -> Sources:
        options = [self._device_option(), f"--tag={self._tag or ''}"]
        with tempfile.TemporaryDirectory(dir=bundle.parent) as folder:
            depfile, record = Path(folder, "read.d"), Path(folder, "record")
            started = os.stat(folder).st_mtime_ns
            generate([*options, "-o", bundle, "--depfile", depfile, "--", manifest], what)
            read = [os.path.abspath(path) for path in files_read(depfile)] if watches else []
            rows: list[tuple[str, list[int] | None, str]] = []
            for path in read:
                content, seen = digest(path), stamp(path)
                # A file that changed during the build may not be what was built.
                is_sure = seen and seen[3] <= started
                rows.append((path, seen, content) if is_sure else (path, [], f"at {started}"))
            record.write_text(json.dumps([*rows, (str(bundle), stamp(bundle), "")]))
            record.replace(bundle.with_suffix(".json"))
        trim(bundle)
        return {path: content for path, _, content in rows}

    def from_file(self, manifest: Path) -> tuple[Path, Sources]:
        bundle = self._bundle_for(f"file {manifest.absolute()}")
        sources = self._if_fresh(bundle)
        return bundle, sources or self._build(manifest, bundle, str(manifest), watches=True)

    def from_text(
        self,
        text: str,
        what: str,
        name: str = "call.lua",
        files: Mapping[str, Callable[[Path], None]] | None = None,
    ) -> Path:
        """`files` write what the manifest reads. The text must differ whenever they do."""
        bundle = self._bundle_for(f"text {text}")
        if self._if_fresh(bundle) is None:
            # The system's folder for temporary files may lie in memory.
            with tempfile.TemporaryDirectory(dir=bundle.parent) as folder:
                manifest = Path(folder, name)
                manifest.write_text(text, encoding="utf-8")
                for file, write in (files or {}).items():
                    write(Path(folder, file))
                self._build(manifest, bundle, what, watches=False)
        return bundle
