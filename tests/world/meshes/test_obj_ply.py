import numpy as np
import pytest
import trimesh

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Camera, Pose
from express_eqa.world.simulator import Simulator
from tests.support.gltf import png

VERTICES = "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\n"
TEXTURED = f"mtllib wall.mtl\n{VERTICES}vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl paper\nf 1/1 2/2 3/3 4/4\n"
RED_OVER_BLUE = png([[(255, 0, 0)]] * 8 + [[(0, 0, 255)]] * 8)
PLY = """ply
format ascii 1.0
{comment}element vertex 4
property float x
property float y
property float z
{properties}element face 1
property list uchar int vertex_indices
end_header
-1 -1 -1 {0}
1 -1 -1 {1}
1 1 -1 {2}
-1 1 -1 {3}
4 0 1 2 3
"""
COLOURED_PLY = PLY.format(
    *["0 0 255"] * 2,
    *["255 0 0"] * 2,
    comment="",
    properties="property uchar red\nproperty uchar green\nproperty uchar blue\n",
)


def look(folder, files):
    """Write the files, and face the square in the first."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    simulator = Simulator.open(folder / next(iter(files)), up="y", units="m")
    frame = simulator.render(Pose((0, 0, 0)), Camera(width=16, height=16, mount_height=0))
    np.testing.assert_allclose(frame.depth, 1)
    return frame.rgb


def hues(rgb):
    """The strongest channel near the top, and near the bottom."""
    return "rgb"[rgb[2, 8].argmax()] + "rgb"[rgb[-3, 8].argmax()]


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace("\n", " # noted\n  "),
        lambda text: text.replace("1/1 2/2 3/3 4/4\n", "-4/-4 -3/-3 -2/-2 -1/-1\nv 9 9 9\nvt 0 0\n"),
        lambda text: text.replace("1/1 2/2 3/3 4/4", "4/4 3/3 2/2 1/1"),
    ],
)
def test_a_textured_obj_however_it_is_written(tmp_path, respell):
    material = respell("newmtl paper\nKd 0 0 0\nmap_Kd paper.png\n")
    files = {"wall.obj": respell(TEXTURED), "wall.mtl": material, "paper.png": RED_OVER_BLUE}
    assert hues(look(tmp_path, files)) == "rb"


@pytest.mark.parametrize(
    ("written", "actual"),
    [
        ("maps\\old paper.png", "maps/old paper.png"),
        ("C:\\Users\\me\\paper.png", "paper.png"),
        ("-bm 1 paper.png", "paper.png"),
    ],
)
def test_texture_names_as_exporters_write_them(tmp_path, written, actual):
    files = {"wall.obj": TEXTURED, "wall.mtl": f"newmtl paper\nmap_Kd {written}\n", actual: RED_OVER_BLUE}
    assert hues(look(tmp_path, files)) == "rb"


def test_a_texture_outside_the_folder_is_not_read_and_the_user_is_told(tmp_path, caplog):
    material = "newmtl paper\nKd 0 1 0\nmap_Kd ../paper.png\n"
    files = {"inner/wall.obj": TEXTURED, "inner/wall.mtl": material, "paper.png": RED_OVER_BLUE}
    assert hues(look(tmp_path, files)) == "gg"
    assert "drawn without '../paper.png'" in caplog.text


@pytest.mark.parametrize(
    ("line", "hue"), [("d 0.5", "bb"), ("Tr 0.6", "bb"), ("d 0.95", "rr"), ("Tr 1", "rr")]
)
def test_glass_in_an_mtl_file_is_seen_through(tmp_path, line, hue):
    pane = VERTICES.replace("-1\n", "-0.5\n") + "usemtl glass\nf 5 6 7 8\n"
    (tmp_path / "a.mtl").write_text(f"newmtl wall\nKd 0 0 1\nnewmtl glass\nKd 1 0 0\n{line}\n")
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{VERTICES}usemtl wall\nf 1 2 3 4\n{pane}")
    simulator = Simulator.open(tmp_path / "a.obj", up="y", units="m")
    assert hues(simulator.render(Pose((0, 0, 0)), Camera(width=16, height=16, mount_height=0)).rgb) == hue


def test_obj_vertex_colours_and_polygons(tmp_path):
    text = "v -1 -1 -1 0 0 1\nv 1 -1 -1 0 0 1\nv 1 1 -1 1 0 0\nv 0 2 -1 1 0 0\nv -1 1 -1 1 0 0\nf 1 2 3 4 5\n"
    assert hues(look(tmp_path, {"wall.obj": text})) == "rb"


def test_ply_with_vertex_colours_keeps_them_as_they_are(tmp_path):
    rgb = look(tmp_path, {"wall.ply": COLOURED_PLY})
    assert rgb[0, 8].tolist() == [247, 0, 8]


def test_ply_with_a_texture(tmp_path):
    fields = {
        "comment": "comment TextureFile paper.png\n",
        "properties": "property float s\nproperty float t\n",
    }
    text = PLY.format("0 0", "1 0", "1 1", "0 1", **fields)
    assert hues(look(tmp_path, {"wall.ply": text, "paper.png": RED_OVER_BLUE})) == "rb"


def binary_ply():
    corners = [(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1)]
    mesh = trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], face_colors=[(0, 0, 255), (255, 0, 0)])
    return mesh.export(file_type="ply")


def test_binary_ply_with_face_colours(tmp_path):
    assert hues(look(tmp_path, {"wall.ply": binary_ply()})) == "rb"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"bad.obj": VERTICES}, "no triangles"),
        ({"bad.obj": VERTICES + "f 1 2 9\n"}, "damaged"),
        ({"bad.obj": VERTICES.replace("v 1 1", "v nan 1") + "f 1 2 3\n"}, "finite"),
        ({"bad.obj": VERTICES.replace("1", "1,5") + "f 1 2 3\n"}, "damaged"),
        ({"bad.obj": VERTICES + "f 0 1 2\n"}, "from 1"),
        ({"bad.obj": bytes(range(256))}, "no triangles"),
        ({"bad.obj": TEXTURED, "wall.mtl": "newmtl paper\nmap_Kd a.png", "a.png": "?"}, "texture 'a.png'"),
        ({"bad.ply": binary_ply()[:-9]}, "truncated"),
        ({"bad.ply": COLOURED_PLY[:-10]}, "truncated"),
        ({"bad.ply": COLOURED_PLY.replace("4 0 1 2 3", "4 0 1 2 7")}, "vertex outside"),
        ({"bad.ply": COLOURED_PLY.replace("face 1", "face 0")}, "cloud of points"),
        ({"bad.ply": COLOURED_PLY.replace("face 1", "face 30000000")}, "limit is 20,000,000"),
    ],
)
def test_a_fault_is_named(tmp_path, files, message):
    with pytest.raises(EqaError, match=message) as caught:
        look(tmp_path, files)
    assert next(iter(files)) in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.obj", TEXTURED.encode()), ("a.ply", COLOURED_PLY.encode()), ("a.ply", binary_ply())],
    ids=["obj", "text ply", "binary ply"],
)
def test_corrupt_bytes_never_crash(tmp_path, name, content):
    (tmp_path / "wall.mtl").write_text("newmtl paper\nmap_Kd paper.png\n")
    (tmp_path / "paper.png").write_bytes(RED_OVER_BLUE)
    rng, refusals = np.random.default_rng(0), []
    for _ in range(150):
        data = np.frombuffer(content, np.uint8).copy()
        data[rng.integers(len(data), size=2)] = rng.choice(list(b"0179 -/\nfx\xff"), 2)
        (tmp_path / name).write_bytes(data.tobytes())
        try:
            Simulator.open(tmp_path / name).render(Pose((0, 0, 0)), Camera(width=16, height=16))
        except EqaError as error:
            refusals.append(str(error))
    assert refusals
    assert all(name in message for message in refusals)
