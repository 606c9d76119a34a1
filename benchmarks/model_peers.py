"""Our SigLIP and SmolVLM beside the libraries that could run them, in seconds a call.

    python benchmarks/model_peers.py [--llama-server PATH --converter PATH] [--threads N] [--cpu-time]

ONNX Runtime takes part if it and onnx are installed, and llama.cpp as in real_server.py. The peers give no
embeddings of windows, so none are asked for.
"""

import argparse
import importlib.util
import os
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from unittest import mock

import numpy as np
import torch
import transformers
from real_server import MODEL, add_server_options, llama_server
from scipy.ndimage import zoom

from express_eqa.models.hub import ModelHub
from express_eqa.models.local.chat import LocalChat
from express_eqa.models.local.generic import TransformersDecoder, load_pretrained
from express_eqa.models.local.weights import model_folder
from express_eqa.models.messages import ChatRequest, conversation
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.providers import Meter
from express_eqa.models.settings import ModelSettings

FRAMES = zoom(np.random.default_rng(0).integers(0, 256, (10, 8, 8, 3), np.uint8), (1, 64, 64, 1), order=1)
FRAME, COSINE = "SigLIP, a frame", "… its least cosine to float32"
NEW, AGAIN, WORDS = "SmolVLM2, yes or no on a new frame", "… another prompt on it", "… 20 tokens about it"


def hosted(url):
    """A server's cut-off reply would be asked for again, hence no retries."""
    hub = ModelHub(ModelSettings(chat=MODEL, base_url=url, cache=False, timeout=600, retries=0))
    hub.check(["answer"])
    return hub.chat("answer")


class ThroughTransformers:
    def __init__(self, precision):
        name = ModelSettings().endpoint("answer").name
        # SmolVLM's own processor cannot load without its video parts. For images, Idefics3's does the same.
        processor = transformers.Idefics3Processor.from_pretrained(model_folder(name))
        with mock.patch.object(transformers.AutoProcessor, "from_pretrained", return_value=processor):
            self._chat = LocalChat(name, TransformersDecoder(name, model_folder(name), "cpu", precision))

    def choose(self, prompt, options, images):
        # One pass, as a caller of transformers would make, and not one for each token of an option.
        return self.generate(prompt, images, max_tokens=1)

    def generate(self, prompt, images, max_tokens):
        return self._chat.reply(ChatRequest(conversation(prompt, images), max_tokens), Meter())


def siglip(precision):
    """Its vision model, and a function from a frame to that model's input."""
    folder = model_folder(ModelSettings().endpoint("embedding").name)
    processor = transformers.AutoProcessor.from_pretrained(folder)
    model = load_pretrained(transformers.SiglipVisionModel, folder, "cpu", precision)
    return model, lambda frame: processor(images=frame, return_tensors="pt").pixel_values.to(model.dtype)


def with_transformers(precision):
    model, pixels = siglip(precision)
    return lambda frame: model(pixels(frame)).pooler_output.float().numpy(), ThroughTransformers(precision)


def with_onnx(quantised, threads):
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    model, pixels = siglip("float32")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/vision.onnx"
        torch.onnx.export(model, (pixels(FRAMES[0]),), path, input_names=["pixels"], dynamo=False)
        if quantised:
            quantize_dynamic(path, path, op_types_to_quantize=["MatMul"], per_channel=True)
        session = onnxruntime.InferenceSession(path, options)
    return lambda frame: session.run(None, {"pixels": pixels(frame).numpy()})[1], None


def ours(precision):
    hub = ModelHub(ModelSettings(precision=precision, device="cpu", cache=False))
    return hub.embedding().embed_image, hub.chat("answer")


def measure(embed, chat, clock, repeats):
    """The median seconds of each row, after a first round that loads and warms up, and the embeddings."""
    vectors, calls = [], {}
    if embed:
        calls[FRAME] = lambda frame: vectors.append(embed(frame)[0])
    if chat:
        calls[NEW] = lambda frame: chat.choose("Is it dark? Answer yes or no.", ["Yes", "No"], [frame])
        calls[AGAIN] = lambda frame: chat.choose("Is this a hall? Answer yes or no.", ["Yes", "No"], [frame])
        calls[WORDS] = lambda frame: chat.generate("Describe this picture in detail.", [frame], max_tokens=20)
    seconds = {row: [] for row in calls}
    for frame in FRAMES[: 1 + repeats]:
        for row, call in calls.items():
            began = clock()
            try:
                with torch.inference_mode():
                    call(frame)
            except ModelFailure as failure:
                if "cut off" not in str(failure):
                    raise
            seconds[row].append(clock() - began)
    return {row: median(times[1:]) for row, times in seconds.items()}, np.array(vectors)


def cpu_seconds(servers):
    ticks = (Path(f"/proc/{server.pid}/stat").read_text().split()[13:15] for server in servers)
    return time.process_time() + sum(int(user) + int(system) for user, system in ticks) / os.sysconf(
        "SC_CLK_TCK"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_server_options(parser, required=False)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy Linux machine, with one thread")
    parser.add_argument("--repeats", type=int, choices=range(1, len(FRAMES)), default=5)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    exact, servers = None, []
    with ExitStack() as stack:

        def with_llama():
            url, process = stack.enter_context(llama_server(options))
            servers.append(process)
            return None, hosted(url)

        peers = {f"Ours, {each}": partial(ours, each) for each in ("float32", "int8")}
        peers |= {
            f"transformers, {each}": partial(with_transformers, each) for each in ("float32", "bfloat16")
        }
        if importlib.util.find_spec("onnxruntime"):
            peers["ONNX Runtime, float32"] = partial(with_onnx, False, options.threads)
            peers["ONNX Runtime, int8"] = partial(with_onnx, True, options.threads)
        if options.llama_server:
            peers["llama.cpp, Q8_0"] = with_llama
        clock = partial(cpu_seconds, servers) if options.cpu_time else time.perf_counter
        rows = FRAME, COSINE, NEW, AGAIN, WORDS
        print("| | " + " | ".join(rows) + " |\n" + "|---" * (len(rows) + 1) + "|")
        for name, start in peers.items():
            found, vectors = measure(*start(), clock, options.repeats)
            if len(vectors):
                exact = vectors if exact is None else exact
                found[COSINE] = ((vectors * exact).sum(1) / np.linalg.norm(vectors, axis=1)).min()
            cells = (f"{found[row]:.{4 if row == COSINE else 2}f}" if row in found else "" for row in rows)
            print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
