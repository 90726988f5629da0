"""A method whose answers can be worked out by eye, and tables to replay against it.

A spectrum's first value is every measured content, its second and third are the two origins' scores, and its last
is the distance from the domain, whose limit is 1. With another `distance_at`, a method accepts other spectra.
"""

import csv

import numpy as np

from herbscan.models.by_scans import ByScans
from herbscan.models.fusion import FusedGrid, FusedTable
from herbscan.models.graph import Graph
from herbscan.models.grid import Grid
from herbscan.models.method import ContentCalibration, Domain, DomainLimits, Method, NormalSpectra, OriginCalibration
from herbscan.models.method_file import pack_method
from herbscan.models.product import Content, Limit, Named, Product
from herbscan.models.training_records.findings import Finding
from herbscan.models.training_records.validation import ValidationRecord
from herbscan.training.learning.graph_builder import GraphBuilder

AXIS = (1000.0, 1100.0, 1200.0, 1300.0)
GRID = Grid(axis=AXIS, unit="nm")
FUSED_GRID = FusedGrid.joining(
    [
        FusedTable(name=name, grid=Grid(axis=axis, unit="nm"), usual_scans=3, repack_limit=0.03)
        for name, axis in (("vis.csv", (500, 600)), ("nir.csv", (1200, 1300)))
    ]
)
TEA = Product(
    name="tea",
    label_zh="茶",
    origins=(Named(name="N", label="North", label_zh="北"), Named(name="S", label="South", label_zh="南")),
    contents=(Content(name="caffeine", label_zh="咖啡因", unit="mg/g", floor=0),),
    limits=(Limit(content="caffeine", low=2.5),),
)
MINT = Product(
    name="mint",
    label="Mint",
    label_zh="薄荷",
    contents=(Content(name="pulegone", label_zh="胡薄荷酮", unit="mg/g", floor=0),),
    limits=(Limit(content="pulegone", high=1),),
)
SAMPLES = {
    "good": (4.0, 9, 0, 0.2),
    "near": (2.7, 9, 0, 0.2),
    "weak": (1.0, 0, 9, 0.2),
    "foreign": (4.0, 9, 0, 5),
    "flat": (1, 1, 1, 1),
}


def _picker(file, columns):
    builder = GraphBuilder()
    output = builder.node("MatMul", builder.view(()), np.eye(len(AXIS))[:, columns])
    return Graph(file=file, inputs=builder.chains), builder.serialise(output)


def write_method(path, product=TEA, grid=GRID, repack_limit=None, distance_at=3):
    columns = [0] * len(product.measured) + [1, 2][: len(product.origins)]
    domain, domain_onnx = _picker("domain.onnx", [distance_at] * 2)
    model, model_onnx = _picker("model.onnx", columns or [0])
    one, ones = ByScans(single=1, usual=1), (1.0,) * len(AXIS)
    calibration = ContentCalibration(usable=True, lowest=0, highest=10, half_width=ByScans(single=0.5, usual=0.5))
    normal = NormalSpectra(mean=ones, low=(0,) * 4, high=(9, 9, 9, 1), loadings=(), residual_sd=ones)
    method = Method(
        product=product,
        simulated=False,
        grid=grid,
        usual_scans=3,
        models=(model,) if columns else (),
        contents={content.name: calibration for content in product.contents},
        origin=OriginCalibration(usable=True, inverse_temperature=1) if product.origins else None,
        domain=Domain(graph=domain, normal=normal, repack_limit=repack_limit),
        domain_limits=DomainLimits(typical_distance=one, distance=one),
    )
    graphs = {"domain.onnx": domain_onnx, "model.onnx": model_onnx}
    path.write_bytes(pack_method(method, graphs, "{}", np.array([SAMPLES["good"]], dtype=float)))
    return path


def write_table(path, samples=SAMPLES, header=AXIS):
    with path.open("w", newline="", encoding="utf-8") as stream:
        table = csv.writer(stream)
        table.writerow(["sample_id", *header])
        for sample_id, values in samples.items():
            table.writerows([sample_id, *(value + shift for value in values)] for shift in (-0.01, 0, 0.01))
    return path


def validation(method_file, samples, *findings):
    """Of the tea method on this many new samples, with findings of these kinds about its caffeine."""
    statistics = dict.fromkeys(
        ("rmsep", "r2", "bias", "bias_limit", "sep", "slope_t_limit", "rmsep_without_outliers"), 1
    )
    statistics |= dict.fromkeys(("rpd", "slope", "intercept", "slope_t")) | {
        "samples": samples,
        "too_few_samples": samples < 20,
        "outliers": 0,
    }
    content = {
        "usable": True,
        "rmse_cv": 1,
        "r2_cv": 1,
        "samples_cv": 99,
        "statistics": statistics,
        "coverage": 1,
        "median_width": 1,
    }
    content["points"] = dict.fromkeys(("ids", "reference", "predicted", "flagged"), ())
    return ValidationRecord(
        kind="new samples", simulated=False, samples=samples, scans=samples, data_sha256="",
        method_sha256=method_file.sha256, flagged_share=0, contents={"caffeine": content}, origin=None, notes=(),
        findings=[Finding(kind=kind, message="", contents=("caffeine",)) for kind in findings],
    )  # fmt: skip
