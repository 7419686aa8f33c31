"""SmolLM2 against llama.cpp, and MiniLM at several lengths against ONNX Runtime."""
