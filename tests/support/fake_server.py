"""An OpenAI-compatible server on loopback, with deterministic replies, latency and seeded faults.

with FakeServer(fault_rate=0.2) as server:
    settings = ModelSettings(chat="openai:fake", base_url=server.url, timeout=1, backoff=0.01)
"""

import contextlib
import json
import math
import random
import re
import threading
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from express_eqa.models.hub import ModelHub
from express_eqa.models.settings import ModelSettings

FAULTS = ("429", "500", "hang", "cut", "garbage")
REPLY_FAULTS = ("empty", "refusal", "truncated")
_CHOICES = ("A", "B", "C", "D", "Yes", "No", "kitchen", "bedroom", "living room", "hallway")
_ANSWERS = ("Yes, it is.", "No.", "It is in the kitchen.", "There are two.", "It is red.", "In the bedroom.")


@dataclass
class Request:
    body: dict
    key: str
    headers: object = None

    @property
    def _parts(self):
        content = self.body["messages"][-1]["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def prompt(self):
        return "".join(part["text"] for part in self._parts if part["type"] == "text")

    @property
    def images(self):
        return [part["image_url"]["url"] for part in self._parts if part["type"] == "image_url"]

    def rng(self):
        """A generator that depends only on the prompt and the images."""
        return random.Random(json.dumps(self.body["messages"]))


@dataclass
class Raw:
    """A response that is sent as it stands."""

    status: int
    body: object
    headers: tuple = ()
    drip: float = 0.0
    """Seconds between the body's bytes."""


def error(status, message, code=None, headers=()):
    return Raw(status, {"error": {"message": message, "type": code or "error", "code": code}}, headers)


def completion(text, finish_reason="stop", tokens=None, refusal=None, usage=None, **message):
    """`tokens` holds, for each place in the reply, a dict of probabilities whose first key was sampled."""
    places = [
        [{"token": token, "logprob": math.log(probability)} for token, probability in place.items()]
        for place in tokens or ()
    ]
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text, "refusal": refusal, **message},
        "finish_reason": finish_reason,
        "logprobs": {"content": [{**top[0], "top_logprobs": top} for top in places]} if places else None,
    }
    usage = usage or {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return Raw(200, {"id": "fake", "object": "chat.completion", "choices": [choice], "usage": usage})


def default_reply(request):
    """For a choice, probabilities over letters, yes and no, and rooms. Otherwise a short answer."""
    rng = request.rng()
    if request.body.get("logprobs"):
        return {token: rng.uniform(0.2, 1) for token in _CHOICES}
    rooms = re.search(r"\bkitchen\b.*\blaundry room\b", request.prompt, re.DOTALL)
    return "kitchen, bedroom, living room" if rooms else rng.choice(_ANSWERS)


def in_turn(*replies):
    """A server that gives `replies` in order, and then the last one again."""
    remaining = list(replies)
    return FakeServer(lambda _: remaining.pop(0) if len(remaining) > 1 else remaining[0])


def hub_for(server, ledger=None, **settings):
    usual = {"chat": "openai:fake", "base_url": server.url, "cache": False}
    return ModelHub(ModelSettings(**usual | settings), ledger)


class FakeServer:
    """`reply(request)` gives text, a dict of first-token weights, a `Raw`, or None for the default.

    Whether a request meets a fault depends on the seed, the request and how often it has been seen, not on
    the order of requests. A hang lasts `hang` seconds, so set the client's timeout below that.
    """

    def __init__(
        self, reply=default_reply, *, latency=0.0, fault_rate=0.0, faults=FAULTS, seed=0, hang=30.0, key=None
    ):
        self.reply, self.latency, self.fault_rate, self.faults = reply, latency, fault_rate, faults
        self.seed, self.hang, self.key = seed, hang, key
        self.requests = []
        self.listed = []
        self.faults_sent = Counter()
        self.most_in_flight = 0
        self._in_flight = 0
        self._seen = Counter()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.fake = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def respond(self, request):
        """A `Raw`, or None to cut the connection."""
        fault = self._admit(request)
        self._closing.wait(self.hang if fault == "hang" else self.latency)
        with self._lock:
            self._in_flight -= 1
        if self.key and request.key != self.key:
            return error(401, f"Incorrect API key provided: {request.key}.", "invalid_api_key")
        if request.body["model"] == "missing":
            return error(404, "The model `missing` does not exist.", "model_not_found")
        if fault:
            return _FAULTY.get(fault)
        reply = self.reply(request)
        reply = default_reply(request) if reply is None else reply
        if isinstance(reply, dict):
            ranked = sorted(reply, key=reply.get, reverse=True)
            return completion(
                ranked[0], tokens=[{token: reply[token] / sum(reply.values()) for token in ranked}]
            )
        return reply if isinstance(reply, Raw) else completion(reply)

    def _admit(self, request):
        name = request.rng().random()
        with self._lock:
            self.requests.append(request)
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
            self._seen[name] += 1
            rng = random.Random(f"{self.seed} {name} {self._seen[name]}")
            if rng.random() >= self.fault_rate:
                return None
            fault = rng.choice(self.faults)
            self.faults_sent[fault] += 1
            return fault


_FAULTY = {
    "429": error(429, "Rate limit reached.", "rate_limit_exceeded", (("Retry-After", "0.02"),)),
    "500": error(500, "The server had an error."),
    "garbage": Raw(200, b"<html>\xff not JSON"),
    "empty": completion(""),
    "refusal": completion(None, refusal="I cannot help with that."),
    "truncated": completion("It is in th", "length"),
}


class _Http(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with contextlib.suppress(OSError):
            self._send(Raw(200, {"object": "list", "data": self.server.fake.listed}), missing=0)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, self.headers.get("Authorization", "").removeprefix("Bearer "), self.headers)
        known = self.path == "/v1/chat/completions"
        raw = self.server.fake.respond(request) if known else error(404, "No such route.")
        with contextlib.suppress(OSError):
            self._send(raw or Raw(200, b'{"choices": ['), missing=0 if raw else 100)

    def _send(self, raw, missing):
        content = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content) + missing))
        for name, value in raw.headers:
            self.send_header(name, value)
        self.end_headers()
        for piece in [content[at : at + 1] for at in range(len(content))] if raw.drip else [content]:
            self.wfile.write(piece)
            if raw.drip and self.server.fake._closing.wait(raw.drip):
                return

    def log_message(self, *_):
        pass
