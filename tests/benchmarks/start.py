"""Commands that only start and print, beside a Python that only imports NumPy."""

from functools import partial

from tests.benchmarks.timing import run, side_by_side

HELP = ("herbscan --help", "herbscan-train --help")
COMMANDS = (*HELP, "herbscan-train recipes", "herbscan-train preset gastrodia")
PEER = "python -c 'import numpy'"


def measure(large):
    peer, *ours = side_by_side(*(partial(run, line) for line in (PEER, *COMMANDS)), rounds=7)
    for line, done in zip(COMMANDS, ours, strict=True):
        yield done.figure(
            line, "", peer=PEER, peer_value=peer.seconds, at_most=2 * peer.seconds if line in HELP else None
        )
