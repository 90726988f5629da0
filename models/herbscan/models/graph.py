"""An ONNX graph of a method, and running it."""

from herbscan.models.common.frozen import Frozen
from herbscan.models.pairwise_ensemble import PairwiseEnsemble, PlayOffSolver
from herbscan.models.spectra import Floats
from herbscan.models.steps import Chain, Views


class Graph(Frozen):
    """An ONNX graph with one float64 input for each chain, in order, and one float64 output of (n, columns).

    With a `tournament` that output is the tournament's input, and a second one holds the training rows.
    """

    file: str
    inputs: tuple[Chain, ...]
    tournament: PairwiseEnsemble | None = None


class GraphRunner:
    """Runs one ONNX graph on preprocessed spectra."""

    def __init__(self, graph: Graph, onnx: bytes) -> None:
        import onnxruntime  # slow to load, and reading a lab's records runs no model

        onnxruntime.disable_telemetry_events()  # earlier Windows builds heed only this
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # callers spread blocks of samples over the cores instead
        # The later levels find nothing to fuse in these graphs, and take a fifth of the time to load one.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
        self._inputs = list(zip([port.name for port in self._session.get_inputs()], graph.inputs, strict=True))
        self._outputs = [port.name for port in self._session.get_outputs()]
        self._tournament = graph.tournament
        self._play_off_solver: PlayOffSolver | None = None

    def run(self, views: Views) -> Floats:
        inputs = {name: views[chain] for name, chain in self._inputs}
        output: Floats = self._session.run(self._outputs[:1], inputs)[0]
        if self._tournament is None:
            return output
        self._play_off_solver = self._play_off_solver or PlayOffSolver(
            self._tournament, *self._session.run(self._outputs[1:], inputs)
        )
        return self._play_off_solver.scores(output)
