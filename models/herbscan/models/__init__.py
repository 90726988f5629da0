"""Spectra, preprocessing, the method file and prediction."""

import os

# onnxruntime reports its use to Microsoft unless this is set before it loads. Nothing leaves a lab unasked.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
