"""The parts of the multiview benchmark."""
