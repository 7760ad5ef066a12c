"""The parts of the networks benchmark."""
