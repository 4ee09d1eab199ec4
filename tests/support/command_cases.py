from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"


KNOWN = MODEL, DATA = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"
