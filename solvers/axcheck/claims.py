"""The three claims about a set of fixed variables: it suffices, it is minimal, and no small set suffices."""

from fractions import Fraction
from operator import ge, mul
from typing import Any, NamedTuple

from axcheck.margins import Name, System, system_of
from axcheck.shapes import MAX_PROOF_CELLS, ZEROS_STAY, require


class Rejected(Exception):
    """A claim is false, or its proof does not prove it."""


class Region(NamedTuple):
    """The sets that hold everything `taken`, at most `left` of the `open` variables and no other."""

    taken: frozenset[Name]
    open: list[Name]
    left: int
    needs: list[Fraction]  # what the taken ones do not meet

    def narrowed(self, system: System, take: list[Name], drop: list[Name]) -> "Region | None":
        """None if no set is left."""
        decided, left = {*take, *drop}, self.left - len(take)
        needs = [need - sum(system.losses[name][r] for name in take) for r, need in enumerate(self.needs)]
        still_open = [name for name in self.open if left and name not in decided]
        return Region(self.taken.union(take), still_open, left, needs) if left >= 0 else None


def check_claim(file: Any, claim: Any) -> None:
    """Raise Rejected unless all that the claim states is proved."""
    fixed = list(map(tuple, claim["fixed"]))
    require(len(set(fixed)) == len(fixed), "a fixed variable is listed twice")
    system = system_of(file, claim["target"], claim["class"])
    nothing = [0] * len(system.rivals)
    saved = [system.losses.get(name, nothing) for name in fixed]
    rooms = [sum(losses[r] for losses in saved) - need for r, need in enumerate(system.needs)]
    for rival, room in zip(system.rivals, rooms, strict=True):
        if room <= 0:
            raise Rejected(f"not sufficient: the lead over {rival!r} can fall to the margin or below")
    if unknown := [name for name in fixed if name not in system.losses]:
        raise Rejected(f"{list(unknown[0])} is fixed, but is no variable of this prediction")
    if file["version"] > 1 and file["scope"] == "input" and file["domain"]["name"] not in ZEROS_STAY:
        listed, count = len(file["weights"]), file["n_features"]
        if listed != count:
            raise Rejected(f"absent features may change, but only {listed:,} of {count:,} have weights")
    if claim["minimal"]:
        for name, losses in zip(fixed, saved, strict=True):
            if not any(map(ge, losses, rooms)):
                raise Rejected(f"not minimal: {list(name)} can be freed")
    if claim["lower_bound"] > 0:
        _check_bound(system, claim["lower_bound"], claim["proof"])


def _check_bound(system: System, bound: int, proof: list[Any]) -> None:
    """The steps, in depth-first order, must leave no sufficient set of fewer than `bound` variables."""
    everything = Region(frozenset(), list(system.losses), bound - 1, system.needs)
    regions, work = [everything.narrowed(system, [], [])], 0
    for number, step in enumerate(proof, 1):
        require(regions, "the proof goes on after its last branch")
        region = regions.pop()
        size = len(region.open) + len(region.taken) if region else 0
        work += size * len(system.rivals) * (len(step["multipliers"]) + 1)
        require(work <= MAX_PROOF_CELLS, "the proof is too large")
        for multipliers in step["multipliers"]:
            require(len(multipliers) == len(system.rivals), "a step needs one multiplier per rival class")
            if min(multipliers) < 0 or max(multipliers) == 0:
                raise Rejected(f"bound not proved: multipliers in step {number} are negative or all zero")
            region = region and _weigh(system, region, multipliers)
        if step["branch"]:
            regions += _branch(system, region, tuple(step["branch"])) if region else (None, None)
        elif region:
            raise Rejected(f"bound not proved: step {number} does not rule out sets of {bound - 1:,}")
    if regions:
        raise Rejected("bound not proved: a branch is missing")


def _weigh(system: System, region: Region, multipliers: list[float]) -> Region | None:
    """Narrow a region by the weighted sum of the inequalities, which every sufficient set meets.

    The variables with the top scores pass its need by some `gap`. A set that gives up that much fails.
    """
    scale = max(Fraction(multiplier).denominator for multiplier in multipliers)
    weights = [int(Fraction(multiplier) * scale) for multiplier in multipliers]
    score = {name: sum(map(mul, weights, system.losses[name])) for name in region.open}
    ranked = sorted(score, key=score.__getitem__, reverse=True)
    top, rest = ranked[: region.left], ranked[region.left :]
    gap = -((sum(map(mul, weights, region.needs)) - sum(score[name] for name in top)) // 1)  # rounded up
    if gap <= 0:
        return None
    replacement = score[rest[0]] if rest else 0
    take = [name for name in top if score[name] - replacement >= gap]
    return region.narrowed(system, take, [name for name in rest if score[top[-1]] - score[name] >= gap])


def _branch(system: System, region: Region, variable: Name) -> tuple[Region | None, Region | None]:
    """The region without a variable, and with it.

    Swapping a member for one that saves as much from every rival keeps a set sufficient. So if the region
    has a sufficient set, it has one that lacks the variable and all that are no better, or one that holds
    the variable and all that are strictly better.
    """
    if variable not in region.open:
        return (None, region) if variable in region.taken else (region, None)
    own, losses = system.losses[variable], system.losses
    no_better = [name for name in region.open if all(map(ge, own, losses[name]))]
    better = [name for name in region.open if all(map(ge, losses[name], own)) and losses[name] != own]
    return region.narrowed(system, [], no_better), region.narrowed(system, [variable, *better], [])
