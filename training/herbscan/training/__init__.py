"""Makes methods: data sets, recipes, validation, ONNX export and the `herbscan-train` command."""
