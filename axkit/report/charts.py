"""Charts of a rule set and of a model."""

from axkit.drawing.pictures import BLUE, INK, Figure
from axkit.rules.scores import Score


def fidelity_curve(score: Score) -> Figure:
    """What each budget buys."""
    figure = Figure(figsize=(5.2, 2.5), layout="constrained")
    axes = figure.subplots()
    by_terms = score.kind == "scorecard"
    sizes = [point.size if by_terms else point.rules for point in score.curve]
    shares = [100 * getattr(point, score.measure) for point in score.curve]
    axes.plot(sizes, shares, "o-", color=BLUE)
    for size, share in zip(sizes, shares, strict=True):
        axes.annotate(
            f"{share:.0f}", (size, share), (0, 6), textcoords="offset points", ha="center", fontsize=8
        )
    axes.axhline(100 * score.majority, color=INK, linestyle=":", linewidth=1, label="majority class")
    measure = score.measure + " on AXp predicates" * (score.kind == "axsgc")
    axes.set(xlabel="terms" if by_terms else "rules", ylim=(0, 112), yticks=range(0, 101, 25))
    axes.locator_params("x", integer=True)
    axes.set_title(f"Size and {measure} (%)", fontsize=10)
    axes.legend(loc="lower right", frameon=False, fontsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
