"""A run through llama.cpp's server, on loopback, with the default vision model.

    python benchmarks/real_server.py --llama-server PATH --converter PATH/convert_hf_to_gguf.py

`llama-server` is in conda-forge's llama.cpp, and the converter in llama.cpp's source. The converted model is
kept in --gguf.
"""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel
from run_tools import eqa

from express_eqa.base.files import cache_folder
from express_eqa.models.hub import ModelHub
from express_eqa.models.local.weights import model_folder, read_json
from express_eqa.models.messages import Message
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.settings import ModelSettings

MODEL = "openai:smolvlm"
CONTEXT = 2048


class Colour(BaseModel):
    colour: Literal["red", "green", "blue"]


def add_server_options(parser, required):
    parser.add_argument("--llama-server", type=Path, required=required)
    parser.add_argument("--converter", type=Path, help="needed until --gguf holds the model")
    parser.add_argument("--gguf", type=Path, default=cache_folder() / "gguf")
    parser.add_argument("--threads", type=int, default=1)


def convert(converter, target, *flags):
    source = model_folder(ModelSettings().endpoint("answer").name)
    with tempfile.TemporaryDirectory() as folder:
        for path in source.iterdir():
            if path.name != "preprocessor_config.json":
                Path(folder, path.name).symlink_to(path)
        # As published, the model would cut each frame into 17 tiles. With 0, llama.cpp shows it whole.
        preprocessing = read_json(source / "preprocessor_config.json") | {"size": {"longest_edge": 0}}
        Path(folder, "preprocessor_config.json").write_text(json.dumps(preprocessing))
        target.parent.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, converter, folder, "--outtype", "q8_0", "--outfile", target, *flags]
        subprocess.run(command, check=True, capture_output=True)


@contextmanager
def llama_server(options):
    """Its base URL and its process."""
    text, vision = options.gguf / "smolvlm.gguf", options.gguf / "mmproj-smolvlm.gguf"
    for target, flags in ((text, ()), (vision, ("--mmproj",))):
        if not target.exists():
            convert(options.converter or sys.exit(f"{target} is missing: give --converter."), target, *flags)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [options.llama_server, "-m", text, "--mmproj", vision, "--host", "127.0.0.1", "--port", port]
    command += ["-c", CONTEXT, "-np", 1, "-t", options.threads, "--alias", "smolvlm", "--offline"]
    command += ["--flash-attn", "off"]  # It is the slower on a CPU.
    with (options.gguf / "server.log").open("w") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
    try:
        while process.poll() is None:
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.5)
        else:
            sys.exit(f"llama-server ended. See {log.name}.")
        yield f"http://127.0.0.1:{port}/v1", process
    finally:
        process.kill()
        process.wait()


def calls(url):
    hub = ModelHub(ModelSettings(chat=MODEL, base_url=url, cache=False, timeout=600))
    hub.check(["answer"])
    print("Identity:", hub.identity(["answer"]))
    chat, red = hub.chat("answer"), np.full((512, 512, 3), (220, 20, 20), np.uint8)
    talk = [Message("system", "Be brief."), Message("user", [red, "What colour is this image?"])]
    with hub.recording() as recorded:
        print("Reply:", chat.reply(talk, max_tokens=24, temperature=0.5, top_p=0.9, seed=1, stop="."))
        print("P(red), P(green):", chat.choose(talk, ["Red", "Green"]))
        print("Parsed:", chat.parse(talk, Colour))
        try:
            chat.generate("word " * CONTEXT)
        except ModelFailure as failure:
            print("Past the context:", failure)
    print("Tokens in and out:", [(call.input_tokens, call.output_tokens) for call in recorded])


def episodes(url, count):
    with tempfile.TemporaryDirectory() as folder:
        houses, out = Path(folder, "houses"), Path(folder, "run")
        eqa("houses", "--count", 1, "--out", houses)
        output, _ = eqa(
            *("run", houses, "--scenes", houses, "--out", out, "--limit", count, "--no-score", "--json"),
            *("--agent", "fine-eqa", "--perception", "vlm", "--max-steps", 2, "--in-flight", 1),
            *(
                "--model",
                MODEL,
                "--base-url",
                url,
                "--set",
                "models.cache=false",
                "--set",
                "models.timeout=600",
            ),
        )
        print("Calls:", {role: usage["calls"] for role, usage in json.loads(output)["usage"].items()})
        print(eqa("export", out)[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_server_options(parser, required=True)
    parser.add_argument("--episodes", type=int, default=2)
    options = parser.parse_args()
    with llama_server(options) as (url, _):
        calls(url)
        if options.episodes:
            episodes(url, options.episodes)


if __name__ == "__main__":
    main()
