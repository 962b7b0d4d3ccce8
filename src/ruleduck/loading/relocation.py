"""Recognises the files that were loaded before the store's folder was copied or moved."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ruleduck.loading.parts import Part
from ruleduck.loading.records import Record


def former_names(
    parts: Sequence[Part], records: Mapping[str, Record], store: Path
) -> dict[str, str]:
    """Return the old name of each part that was loaded while the store's folder was elsewhere."""
    names = {part.name for part in parts}
    unclaimed = {name: record for name, record in records.items() if name not in names}
    by_relative_name = {record.relative_name: name for name, record in unclaimed.items()}
    only_absolute = [name for name, record in unclaimed.items() if record.relative_name is None]

    found = {}
    for part in parts:
        relative_name = part.relative_name(store)
        if part.name in records or relative_name is None:
            continue
        if relative_name in by_relative_name:
            found[part.name] = by_relative_name[relative_name]
            continue
        for old_name in only_absolute:
            if _had_relative_name(old_name, relative_name, store):
                found[part.name] = old_name
                only_absolute.remove(old_name)
                break
    return found


def _had_relative_name(old_name: str, relative_name: str, store: Path) -> bool:
    """Whether a file of which version 0.1.0 kept only the absolute name lay so beside the store.

    The two names must end alike. The folder above that ending must be gone, or still have a store
    in the same place as this one.
    """
    ending, n_folders_up = relative_name, 0
    while ending.startswith("../"):
        ending = ending.removeprefix("../")
        n_folders_up += 1
    with_slashes = old_name.replace(os.sep, "/")
    if not with_slashes.endswith(f"/{ending}"):
        return False

    old_root, root = Path(with_slashes.removesuffix(ending)), store.parents[n_folders_up]
    if (old_root / store.relative_to(root)).exists():
        return True
    # A folder inside the present one may just have been deleted, so its absence shows nothing.
    return not old_root.exists() and not old_root.is_relative_to(root)
