"""The downloaded networks, built as ONNX graphs straight from their makers' weights."""
