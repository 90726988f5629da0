import os

from tests.support import run


def test_running_a_model_starts_no_telemetry(tmp_path):
    """With it on, onnxruntime keeps a device ID and a queue of events in the home folder."""
    (home := tmp_path / "home").mkdir()
    run("herbscan", "simulate", "--samples", 8, "-o", tmp_path / "scans.csv")
    bare = {"HOME": str(home), "XDG_STATE_HOME": os.environ["XDG_STATE_HOME"]}
    assert ",ok," in run("herbscan", "predict", "demo", tmp_path / "scans.csv", env=bare).stdout
    assert not list(home.iterdir())
