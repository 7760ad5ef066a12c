import av
import numpy as np
import pytest

from floorwatch_common.decoder import Decoder
from floorwatch_ingest.encoder import Encoder


@pytest.mark.parametrize("device", ["cuda:99", "abacus"])
def test_with_a_decoder_that_is_not_there_the_processor_decodes_and_says_so_once(
    monkeypatch, caplog, device
):
    monkeypatch.setenv("FLOORWATCH_DECODER", device)
    picture = np.full((48, 64, 3), 200, np.uint8)
    frame = Encoder().encode(av.VideoFrame.from_ndarray(picture, "bgr24"))
    for _ in range(2):
        [decoded] = Decoder().decode(frame)
        assert np.allclose(decoded.bgr(), picture, atol=5)
    assert caplog.text.count(f"cannot decode on {device}") == 1
