"""Any number of made-up products: the simulated demo method, each behind an offset of its own."""

import io
import zipfile

import numpy as np

from herbscan.models.derivation import Correction, Transfer
from herbscan.models.method_file import load_method, pack_method, unpack_method


def offset_of(number, points):
    """A broad band, placed and sized by the number. Product 0 has none."""
    place, depth = np.random.default_rng(number).uniform((0.05, 0.1), (0.95, 0.3))
    return bool(number) * depth * np.exp(-(((np.linspace(0, 1, points) - place) / 0.03) ** 2))


def made_up_product(number, name=None, like="demo"):
    demo = load_method(like)
    method, archive = demo.method, zipfile.ZipFile(io.BytesIO(demo.content))
    offset = offset_of(number, points := len(method.grid.axis))
    undo = Correction(name="offset", offset=(-offset).tolist(), taps=[[1.0] * points])
    columns = len(method.product.measured) + len(method.product.origins)
    normal = method.domain.normal.model_copy(update={"mean": tuple((method.domain.normal.mean + offset).tolist())})
    changed = {
        "product": method.product.model_copy(update={"name": name or f"product {number}", "label": "", "label_zh": ""}),
        "transfer": Transfer(corrections=(undo,), weights=[[1.0] * columns], for_domain=undo),
        "domain": method.domain.model_copy(update={"normal": normal}),
    }
    graphs = {graph.file: archive.read(graph.file) for graph in method.graphs}
    known = np.array([one.spectrum for one in method.known_answers]) + offset
    return unpack_method(pack_method(method.model_copy(update=changed), graphs, "{}", known), "made up")
