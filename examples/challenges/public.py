"""What others have found for the open problems."""

from typing import NamedTuple


class Public(NamedTuple):
    source: str
    value: float
    uncertainty: float = 0.0


# From the Quantum Advantage Tracker, https://github.com/Qedma/quantum-advantage-tracker.github.io (Apache-2.0 licence).
# The SU(2) problem is that of arXiv:2602.18080.
SU2 = [Public("perturbation theory", 0.11686, 0.0001)]
# The Floquet problem is from Qedma, IBM, RIKEN and BlueQubit. These values were read from their plot.
FLOQUET = [
    Public("quantum computer", 0.39, 0.02),
    Public("Pauli paths on Fugaku", 0.365),
    Public("tensor networks", 0.46),
]
# The echoes are from Algorithmiq, IBM and the Flatiron Institute.
SHORT_ECHO = [Public("exact", 0.822488318196)]
LONG_ECHO = [Public("lowest public result", 0.62), Public("highest public result", 0.94)]

# Z62 after 20 steps at the angles k pi / 32, as in figure 4b of Kim et al., Nature 618, 500 (2023). These are the
# values of the method MIX in arXiv:2308.05077, rounded, from https://github.com/tbegusic/arxiv-2308.05077-data (MIT
# licence). They are not exact: published methods differ by up to 0.045.
KICKED_SOURCE = "MIX, arXiv:2308.05077"
KICKED = [1.0, 0.9956, 0.9788, 0.9258, 0.8494, 0.7970, 0.6809, 0.5110, 0.2686, 0.0944, 0.0163, 0.0007, 0, 0, 0, 0, 0]
