import io
import sys

import numpy as np
import pytest
from PIL import Image

from express_eqa.base.errors import EqaError
from express_eqa.world.meshes.images import decode_image, image_size
from express_eqa.world.meshes.parts import EncodedImage
from tests.support.gltf import png


def sample(outside_data, name):
    pytest.importorskip("opengl_basisu")
    return EncodedImage(name, (outside_data / "textures" / name).read_bytes())


@pytest.mark.parametrize("name", ["magnum-rgb.basis", "magnum-rgb-noflip.basis"])
def test_basis_rows_follow_the_flip_flag(outside_data, name):
    source = np.asarray(Image.open(outside_data / "textures" / "magnum-rgb-63x27.png").convert("RGB"), int)
    assert np.abs(decode_image(sample(outside_data, name))[..., :3] - source).mean() < 12  # 59 upside down


def test_ktx2(outside_data):
    image = sample(outside_data, "kodim23.ktx2")
    assert image_size(image) == (768, 512)
    assert decode_image(image)[..., :3].std() > 30


def test_a_truncated_basis_image_is_named(outside_data):
    with pytest.raises(EqaError, match="Cannot read wall"):
        decode_image(EncodedImage("wall", sample(outside_data, "magnum-rgb.basis").data[:200]))


def test_without_the_transcoder_the_jpeg_edition_is_suggested(monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    with pytest.raises(EqaError, match="JPEG edition"):
        image_size(EncodedImage("wall", b"sB" + bytes(100)))


def test_an_oversized_texture_is_refused_by_its_header():
    with pytest.raises(EqaError, match="16,385 pixels on a side, and the limit is 16,384"):
        image_size(EncodedImage("wall", png(np.zeros((1, 16385)))[:60]))


def test_the_largest_allowed_texture_opens():
    file = io.BytesIO()
    Image.new("1", (16384, 16384)).save(file, "PNG", compress_level=1)
    assert image_size(EncodedImage("wall", file.getvalue())) == (8192, 8192)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_huge_texture_is_halved(kind):
    pixels = np.zeros((601, 8201, 3), np.uint8)
    pixels[300:, :, 0] = pixels[:, 4000:, 2] = 250
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    image = EncodedImage("wall", file.getvalue())
    decoded = decode_image(image)
    assert decoded.shape[1::-1] == image_size(image) == (4101, 301)
    assert np.abs(decoded[..., :3] - pixels[::2, ::2].astype(int)).mean() < 1
