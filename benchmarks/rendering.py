"""Rendering speed: beside Mesa's llvmpipe on the small house and on a scene of HM3D's size.

    python benchmarks/rendering.py [--cpu-time]

It needs the outside test data. The comparison also needs `pip install moderngl` and Mesa's EGL
(Debian: libegl1 and libgl1-mesa-dri). It exits 1 if a target is missed. `--cpu-time` is for a busy machine.
"""

import io
import itertools
import json
import multiprocessing
import os
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from express_eqa.base.geometry import Camera, Frame, Pose
from express_eqa.world.locate import scene_files
from express_eqa.world.meshes.images import decode_image
from express_eqa.world.meshes.loading import load_scene
from express_eqa.world.raster.threads import thread_count
from express_eqa.world.simulator import Simulator

REPOSITORY = Path(__file__).parents[1]
HOUSE = Path(os.environ.get("EQA_TEST_DATA", REPOSITORY.parent / "shared" / "data")) / "small-house"
SCENE = HOUSE / "hm3d" / "val" / "00900-SmallHouse"
CAMERA = Camera()
CLOCK, ROUNDS = (time.process_time, 1) if "--cpu-time" in sys.argv else (time.perf_counter, 5)
NEAR, FAR = 0.01, 1000.0
TILES = [(20.0 * x, 3.2 * storey, 12.0 * z) for storey in range(3) for x in (0, 1) for z in (0, 1)][:11]
TEXTURES, TEXTURE_SIDE = 40, 2048

VERTEX_SHADER = """#version 330
uniform mat4 to_clip;
in vec3 position; in vec2 uv; in vec3 colour;
out vec2 at; out vec3 paint;
void main() { gl_Position = to_clip * vec4(position, 1); at = uv; paint = colour; }"""
FRAGMENT_SHADER = """#version 330
uniform sampler2D image;
in vec2 at; in vec3 paint;
out vec4 pixel;
void main() { pixel = vec4(texture(image, at).rgb * paint, 1); }"""


class Mesa:
    """The same frames through OpenGL: unlit, trilinear, and read back as arrays.

    Back faces are culled and so, as in Habitat, are the parts whose boxes lie outside the view.
    """

    def __init__(self, parts):
        import moderngl

        self.gl = moderngl.create_standalone_context(backend="egl")
        self.gl.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        size = CAMERA.width, CAMERA.height
        self.target = self.gl.framebuffer(self.gl.renderbuffer(size), self.gl.depth_renderbuffer(size))
        self.program = self.gl.program(vertex_shader=VERTEX_SHADER, fragment_shader=FRAGMENT_SHADER)
        self.textures = {}
        self.draws = [(self._texture(part.material.texture), self._vertex_array(part)) for part in parts]
        ranges = (zip(part.vertices.min(axis=0), part.vertices.max(axis=0), strict=True) for part in parts)
        self.corners = np.array([list(itertools.product(*each, [1])) for each in ranges], "f4")

    def _texture(self, texture):
        image = texture and texture.image
        if image not in self.textures:
            pixels = decode_image(image) if image else np.full((1, 1, 4), 255, np.uint8)
            self.textures[image] = self.gl.texture(pixels.shape[1::-1], 4, pixels.tobytes())
            self.textures[image].build_mipmaps()
        return self.textures[image]

    def _vertex_array(self, part):
        uvs = np.zeros((len(part.vertices), 2)) if part.uvs is None else part.uvs
        rows = np.hstack([part.vertices, uvs, part.colours * part.material.colour]).astype("f4")
        layout = (self.gl.buffer(rows), "3f 2f 3f", "position", "uv", "colour")
        return self.gl.vertex_array(self.program, [layout], self.gl.buffer(part.triangles.tobytes()))

    def render(self, pose):
        rotation, eye = CAMERA.placement(pose)
        right, up, back = (np.append(axis, -axis @ eye) for axis in rotation.T)
        depth_row = (-(FAR + NEAR) * back - [0, 0, 0, 2 * FAR * NEAR]) / (FAR - NEAR)
        zoom = 2 * CAMERA.focal_length / np.array([CAMERA.width, CAMERA.height])
        to_clip = np.array([zoom[0] * right, zoom[1] * up, depth_row, -back], "f4")
        self.program["to_clip"].write(to_clip.T.tobytes())
        self.target.use()
        self.target.clear()
        clipped = self.corners @ to_clip.T
        points, limit = clipped[..., :3], clipped[..., 3:]
        outside = ((points > limit).all(axis=1) | (points < -limit).all(axis=1)).any(axis=1)
        for texture, vertex_array in itertools.compress(self.draws, ~outside):
            texture.use()
            vertex_array.render()
        shape = CAMERA.height, CAMERA.width
        rgba = np.frombuffer(self.target.read(components=4), np.uint8).reshape(*shape, 4)
        stored = np.frombuffer(self.target.read(attachment=-1, components=1, dtype="f4"), "f4").reshape(shape)
        return Frame(rgba[::-1, :, :3], FAR * NEAR / (FAR - stored[::-1] * (FAR - NEAR)))


def poses():
    """The six reference positions, each at four headings."""
    views = json.loads((HOUSE / "views" / "poses.json").read_text())
    references = [Pose(view["position"], view["rotation_wxyz"]) for view in views]
    return [
        Pose.facing(pose.position, pose.yaw + turn * np.pi / 2) for pose in references for turn in range(4)
    ]


def time_views(renderers):
    """For each renderer, every view's median milliseconds. They take turns, so that noise hits all alike."""
    times = [[[] for _ in poses()] for _ in renderers]
    for _ in range(ROUNDS):
        for renderer, by_view in zip(renderers, times, strict=True):
            for pose, samples in zip(poses(), by_view, strict=True):
                start = CLOCK()
                renderer.render(pose)
                samples.append(1000 * (CLOCK() - start))
    return [[statistics.median(samples) for samples in by_view] for by_view in times]


def report(name, value, unit, limit):
    print(f"  {name:<34}{value:8.1f} {unit:<3} (target {limit:.1f}){'' if value <= limit else '  MISSED'}")
    return value <= limit


def print_accuracy(simulator):
    for view, pose in enumerate(poses()[::4]):
        frame = simulator.render(pose)
        rgb = np.asarray(Image.open(HOUSE / "views" / f"{view}.png").convert("RGB"), int)
        depth = np.asarray(Image.open(HOUSE / "views" / f"{view}.depth-mm.png")) / 1000
        error, near = np.abs(frame.rgb - rgb).mean(), (np.abs(frame.depth - depth) < 0.01).mean()
        print(f"  reference view {view}: colour error {error:.2f} of 255, depth within 1 cm on {near:.3%}")


def compare_with_mesa(ours, target):
    try:
        mesa = Mesa(load_scene(ours.files).drawn)
    except Exception as error:
        print(f"  No comparison, since OpenGL did not start: {error}")
        return False
    gap = max(np.abs(ours.render(pose).rgb.astype(int) - mesa.render(pose).rgb).mean() for pose in poses())
    print(f"  OpenGL is {mesa.gl.info['GL_RENDERER']}; mean colour differs from ours by at most {gap:.2f}")
    our_times, mesa_times = time_views([ours, mesa])
    ratio = np.mean(mesa_times) / np.mean(our_times)
    print(f"  mean frame {np.mean(our_times):.1f} ms, slowest view {max(our_times):.1f} ms")
    print(f"  Mesa's mean frame {np.mean(mesa_times):.1f} ms")
    print(f"  {ratio:.2f} times as fast as Mesa (target {target}){'' if ratio >= target else '  MISSED'}")
    return ratio >= target


def write_large_scene(path):
    """Eleven copies of the house on three storeys, with its textures enlarged and given grain."""
    sys.path.insert(0, str(REPOSITORY))
    from tests.support.gltf import Gltf
    from tests.support.scenes import z_up

    parts, gltf = load_scene(scene_files(SCENE)).drawn, Gltf()
    images = list(dict.fromkeys(part.material.texture.image for part in parts if part.material.texture))
    grain = np.random.default_rng(0).integers(-8, 9, (TEXTURE_SIDE, TEXTURE_SIDE, 1), np.int16)
    for image in images[:TEXTURES]:
        enlarged = Image.fromarray(decode_image(image)).convert("RGB").resize((TEXTURE_SIDE,) * 2)
        file = io.BytesIO()
        Image.fromarray(np.clip(np.asarray(enlarged) + grain, 0, 255).astype(np.uint8)).save(file, "JPEG")
        gltf.material(image=file.getvalue())
    for offset in TILES:
        for number, part in enumerate(parts):
            uvs = part.vertices[:, ::2] / 4 if part.uvs is None else part.uvs
            gltf.mesh(z_up(part.vertices + offset), part.triangles, number % TEXTURES, uvs, part.colours)
    gltf.save(path)
    triangles = len(TILES) * sum(len(part.triangles) for part in parts)
    print(f"{triangles:,} triangles and {TEXTURES} JPEG textures of {TEXTURE_SIDE} px:", flush=True)


def measure_large_scene(path):
    """Run in a process of its own, so that the peak memory is the scene's."""
    start = CLOCK()
    Simulator.open(path).render(poses()[0])
    seconds = CLOCK() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, peak / 1e9


def main():
    if not SCENE.is_dir():
        sys.exit(f"{SCENE} is absent: point EQA_TEST_DATA at the outside test data.")
    print(f"Small house, {CAMERA.width} x {CAMERA.height} colour and depth, {thread_count()} threads:")
    small = Simulator.open(SCENE)
    print_accuracy(small)
    met = [compare_with_mesa(small, 3)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "00001-Large" / "Large.glb"
        write_large_scene(path)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds, gigabytes = pool.apply(measure_large_scene, [path])
        met.append(report("load and first frame", seconds, "s", 10))
        met.append(report("peak memory", gigabytes, "GB", 3))
        met.append(compare_with_mesa(Simulator.open(path), 4))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
