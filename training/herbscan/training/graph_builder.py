"""Writing ONNX graphs in the shape that a method file expects."""

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from herbscan.models.steps import Chain

OPSET = 18
IR_VERSION = 9


class GraphBuilder:
    """Each call adds to the graph and returns the name of its result."""

    def __init__(self) -> None:
        self._inputs: dict[Chain, ValueInfoProto] = {}
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    @property
    def chains(self) -> tuple[Chain, ...]:
        return tuple(self._inputs)

    def view(self, chain: Chain) -> str:
        """The float64 input that receives the spectra after `chain`."""
        port = helper.make_tensor_value_info(f"view{len(self._inputs)}", TensorProto.DOUBLE, ["n", None])
        return self._inputs.setdefault(chain, port).name

    def constant(self, values: ArrayLike) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(values), f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def compact(self, values: ArrayLike) -> str:
        """A float64 constant that the file keeps as float32."""
        return self.to_float64(self.constant(np.ascontiguousarray(values, dtype=np.float32)))

    def node(self, operator: str, *operands: str | ArrayLike, **attributes: object) -> str:
        """Operands that are not names become constants."""
        names = [operand if isinstance(operand, str) else self.constant(operand) for operand in operands]
        node = helper.make_node(operator, names, [f"{operator}{len(self._nodes)}"])
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self._nodes.append(node)
        return str(node.output[0])

    def to_float32(self, name: str) -> str:
        return self.node("Cast", name, to=TensorProto.FLOAT)

    def to_float64(self, name: str) -> str:
        return self.node("Cast", name, to=TensorProto.DOUBLE)

    def serialise(self, output: str) -> bytes:
        port = helper.make_tensor_value_info(output, TensorProto.DOUBLE, ["n", None])
        graph = helper.make_graph(self._nodes, "herbscan", list(self._inputs.values()), [port], self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
        return bytes(model.SerializeToString())
