"""The runs that each release records, and that every later one must finish alike."""

import express_eqa
from tests.support.fake_server import FakeServer

_SMALL = {"protocol.camera.width": 64, "protocol.camera.height": 64, "protocol.max_steps": 3}
RUNS = {
    "mine": ("tests.compatibility.agents:Mine", {"agent.frontiers.max_move": 2}),
    "fine-eqa": ("fine-eqa", {"agent.perception": "vlm"}),
}


def reply(request):
    return {"A": 5, "B": 3, "C": 2, "Yes": 1, "No": 4} if request.body.get("logprobs") else "Yes."


def run(name, dataset, scenes, out, overrides=None, **options):
    agent, own = RUNS[name]
    with FakeServer(reply) as server:
        models = {"models.chat": "openai:fake", "models.base_url": server.url, "models.cache": False}
        settings = express_eqa.load_settings(
            overrides=_SMALL | own | models | {"grounding": "evidence"} | (overrides or {})
        )
        return express_eqa.run(
            dataset, scenes=scenes, out=out, agent=agent, settings=settings, in_flight=1, **options
        )
