"""Stored things are a zip of plain arrays and one JSON document: no pickle, nothing to execute."""

import io
import json
import zipfile
from typing import Any

import numpy as np

FORMAT = 1


def pack(kind: str, document: dict[str, Any], **arrays: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        text = json.dumps({"kind": kind, "format": FORMAT, **document})
        # A bare ZipInfo carries no clock time, so equal contents give equal bytes.
        archive.writestr(zipfile.ZipInfo("document.json"), text, zipfile.ZIP_DEFLATED, compresslevel=1)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def unpack(kind: str, data: bytes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            document = json.loads(bytes(archive["document.json"]))
            arrays = {name: archive[name] for name in archive.files if name != "document.json"}
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise ValueError(f"This is not a Labelwright {kind} file: {error}") from error
    if document.pop("kind", None) != kind:
        raise ValueError(f"This is not a Labelwright {kind} file.")
    if document.pop("format") > FORMAT:
        raise ValueError(f"This {kind} was saved by a newer Labelwright. Upgrade to open it.")
    return document, arrays
