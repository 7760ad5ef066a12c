"""Everything about one incident, as one ZIP file."""

import json
from collections.abc import Mapping
from hashlib import file_digest, sha256
from io import BufferedIOBase, BytesIO
from typing import Any
from zipfile import ZipFile

from floorwatch_media.library import Library
from floorwatch_media.renders import Renders
from floorwatch_media.shelf import BLOCK_BYTES, Clip


class Export:
    """Writes to a file. `finish` adds the hashes, in the form that `sha256sum -c` checks."""

    def __init__(self, target: BufferedIOBase) -> None:
        self._zip = ZipFile(target, "w")
        self._hashes: dict[str, str] = {}

    def add_clips(self, incident_id: str, library: Library, renders: Renders) -> None:
        clips = library.clips(incident_id, everywhere=True)
        self.add_json({"clips": [self._add_clip(clip, library, renders) for clip in clips]})

    def add_json(self, documents: Mapping[str, Any]) -> None:
        for name, document in documents.items():
            self.add(f"{name}.json", json.dumps(document, indent=2, ensure_ascii=False).encode())

    def add(self, name: str, data: bytes) -> None:
        self._copy(name, BytesIO(data), len(data))

    def finish(self) -> None:
        lines = [f"{digest}  {name}\n" for name, digest in self._hashes.items()]
        self.add("SHA256SUMS", "".join(lines).encode())
        self._zip.close()

    def _add_clip(self, clip: Clip, library: Library, renders: Renders) -> dict[str, Any]:
        name, masked = f"clips/{clip.name}.mp4", renders.masked_anew(clip)
        with library.open(clip) as stored:
            if masked:
                found = file_digest(stored, "sha256").hexdigest()
                with (path := masked.result()).open("rb") as copy:
                    self._copy(name, copy, path.stat().st_size)
            else:
                found = self._copy(name, stored, clip.size_bytes)
        return clip.model_dump(include={"camera_id", "start_s", "duration_s"}) | {
            "file": name,
            "sha256": self._hashes[name],
            "sha256_when_recorded": clip.sha256,
            "intact": clip.sha256 and found == clip.sha256,
            "masked_since": masked is not None,
        }

    def _copy(self, name: str, source: BufferedIOBase, size_bytes: int) -> str:
        digest = sha256()
        with self._zip.open(name, "w", force_zip64=True) as target:
            while block := source.read(min(size_bytes, BLOCK_BYTES)):
                size_bytes -= target.write(block)
                digest.update(block)
        self._hashes[name] = digest.hexdigest()
        return self._hashes[name]
