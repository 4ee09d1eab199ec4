"""Explanation files, which are written and read a part at a time."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from axkit.archive import Archive, write_archive
from axkit.errors import InputError
from axkit.explanations.records.explanations import PER_TARGET, ExplanationsRecord, outline_of
from axkit.files import PathLike, discard_unfinished
from axkit.problems.domains import as_domain
from axkit.problems.setting import Setting
from axsolve.fixed_sets import FixedSets

FORMAT_VERSION = 2  # 1 had no edges, nodes or whole features, and no undecided targets
_PLAIN = ("scope", "margin", "method", "student_of")
_PER_PART = ("listed_ends", "run_nodes", "run_lengths", "features", "band_ends", "cuts", "node_ends", "nodes")
_READ_WHOLE = 2**27  # bytes; a larger file stays open, and its parts are read as they are needed


def write_parts(path: PathLike, heading: ExplanationsRecord, parts: Iterable[Mapping[str, Any]]) -> None:
    """Write packed parts as they come. The heading gives all that is known beforehand."""
    if heading.setting and heading.setting.knows != Setting.knows:
        raise InputError(
            f"an explanation file holds proofs, and these sets are only {heading.setting.knows}; "
            "a name that ends in .csv saves them as claims",
            path,
        )
    header = {name: getattr(heading, name) for name in (*_PLAIN, "feature_names", "caveat")}
    header["model"], header["graph"] = heading.fingerprints
    header["domain"] = str(heading.domain)

    def arrays() -> Iterator[tuple[str, Any]]:
        yield from ((f"domain.{name}", array) for name, array in heading.domain.arrays().items())
        yield from (("targets", heading.targets), ("predictions", heading.predictions))
        outlines = []
        for number, part in enumerate(parts):
            yield from ((f"{number}.{name}", part[name]) for name in (*_PER_PART, "bits") if name in part)
            outlines.append({name: part[name] for name in PER_TARGET})
        yield from outline_of(outlines).items()

    discard_unfinished(path)
    write_archive(path, "explanations", FORMAT_VERSION, header, arrays())


def read_parts(path: PathLike) -> dict[str, Any]:
    """The fields of an `ExplanationsRecord`."""
    archive = Archive(path, "explanations", FORMAT_VERSION)
    with archive.reading():
        header, ends = archive.header, archive["part_ends"]
        outline = {name: archive[name] for name in ("targets", "predictions", *PER_TARGET)}
        if (
            ends[0] != 0
            or np.any(np.diff(ends) < 0)
            or {array.shape for array in outline.values()} != {(ends[-1],)}
        ):
            raise ValueError("its arrays differ in length")
        bounds = {
            name.removeprefix("domain."): archive[name] for name in archive if name.startswith("domain.")
        }
        domain = as_domain(header["domain"], bounds)
        columns = domain.kind(header["scope"]).columns
        limits = [len(header["feature_names"]) if column == "feature" else np.inf for column in columns]

        @lru_cache(maxsize=1)
        def part(number: int) -> FixedSets:
            with archive.reading():
                stored = {name: archive[f"{number}.{name}"] for name in _PER_PART}
                if f"{number}.bits" in archive:
                    stored["bits"] = archive[f"{number}.bits"]
                own = {name: outline[name][ends[number] : ends[number + 1]] for name in PER_TARGET}
                sets = FixedSets.unpacked(stored | own)
                sets.validate(limits)
                return sets

        small = Path(path).stat().st_size <= _READ_WHOLE
        return dict(
            **outline,
            part_ends=ends,
            part=list(map(part, range(len(ends) - 1))).__getitem__ if small else part,
            domain=domain,
            feature_names=tuple(header["feature_names"]),
            stored_fingerprints=(header["model"], header["graph"]),
            caveat=str(header.get("caveat", "")),
            **{name: header[name] for name in _PLAIN},
        )
