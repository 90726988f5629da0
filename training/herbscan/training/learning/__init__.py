"""What every recipe stands on: the learner's contract, cross-validation, threads and ONNX export."""
