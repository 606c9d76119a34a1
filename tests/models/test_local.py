"""The local models, with tiny random weights, against transformers' own implementations."""

import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field

from express_eqa.base.errors import EqaError
from express_eqa.models.hardware import has_onednn
from express_eqa.models.hub import ModelHub
from express_eqa.models.local.batching import Batching
from express_eqa.models.local.loading import LocalModel
from express_eqa.models.messages import ChatRequest, Message
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.settings import ModelSettings

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from express_eqa.models.local.decoding import TokenPicker  # noqa: E402
from express_eqa.models.local.generic import TransformersDecoder  # noqa: E402
from express_eqa.models.local.linear import make_linear  # noqa: E402
from express_eqa.models.local.siglip import Siglip  # noqa: E402
from express_eqa.models.local.smolvlm import SmolVlm  # noqa: E402
from tests.support import tiny_models  # noqa: E402

IMAGES = list(np.random.default_rng(0).integers(0, 256, (3, 64, 64, 3), dtype=np.uint8))
LONG_PROMPT = "Read this with care, for it is long. " * 4
FAST_PRECISIONS = ["bfloat16", *["int8"] * has_onednn("cpu")]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    writers = {
        "chat": tiny_models.write_smolvlm,
        "embedding": tiny_models.write_siglip,
        "entailment": tiny_models.write_classifier,
    }
    return {role: write(tmp_path_factory.mktemp(role)) for role, write in writers.items()}


def hub_for(folders, **settings):
    names = {role: f"hf:{folder}" for role, folder in folders.items()}
    return ModelHub(
        ModelSettings(**names | {"device": "cpu", "precision": "float32", "cache": False} | settings)
    )


@pytest.mark.parametrize("images", [0, 1, 3])
def test_smolvlm_matches_transformers(folders, images):
    ours = SmolVlm(folders["chat"], "cpu", "float32")
    theirs = TransformersDecoder("tiny", folders["chat"], "cpu", "float32")
    messages = [
        Message("system", "Be brief."),
        Message("user", [*IMAGES[: images - 1], "Look."] if images else "Hello."),
        Message("assistant", "Yes."),
        Message("user", ["Now this: ", *IMAGES[2:] * (images > 0), LONG_PROMPT]),
    ]
    with torch.inference_mode():
        replies = [each.complete(messages, 8, lambda logits: int(logits.argmax())) for each in (ours, theirs)]
        assert replies[0] == replies[1]
        for begun in ([], [70, 71]):
            logits = [decoder.next_logits(messages, begun)[0] for decoder in (ours, theirs)]
            np.testing.assert_allclose(*logits, atol=1e-4)


def test_siglip_matches_transformers_and_a_window_pools_only_its_patches(folders):
    model = transformers.SiglipModel.from_pretrained(folders["embedding"])
    processor = transformers.AutoProcessor.from_pretrained(folders["embedding"])
    texts, image = ["A Sofa", "a text that is too long to fit"], IMAGES[0][:40]
    lowered = [text.lower() for text in texts]
    inputs = processor(
        text=lowered, images=image, padding="max_length", max_length=16, truncation=True, return_tensors="pt"
    )
    with torch.inference_mode():
        output = model(input_ids=inputs.input_ids, pixel_values=inputs.pixel_values)
        grid = output.vision_model_output.last_hidden_state.view(1, 8, 8, -1)
        pooled = [model.vision_model.head(part.flatten(1, 2)) for part in (grid[:, :2, 4:], grid[:, 7:, :1])]
    expected = torch.nn.functional.normalize(torch.cat([output.image_embeds, *pooled]))
    ours = hub_for(folders).embedding()
    np.testing.assert_allclose(ours.embed_texts(texts), output.text_embeds, atol=1e-5)
    np.testing.assert_allclose(
        ours.embed_image(image, [(0.5, 0, 1, 0.25), (0, 1, 0, 1)]), expected, atol=1e-5
    )


def test_entailment_puts_the_labels_in_order(folders):
    pair = "It is red.", "It is blue."
    classify = transformers.pipeline(
        "text-classification", str(folders["entailment"]), top_k=None, device="cpu"
    )
    scores = {each["label"]: each["score"] for each in classify([{"text": pair[0], "text_pair": pair[1]}])[0]}
    found = hub_for(folders).entailment().infer([pair, ("long " * 500, "")])
    assert found[0] == pytest.approx(
        [scores[name] for name in ("CONTRADICTION", "NEUTRAL", "ENTAILMENT")], abs=1e-5
    )


@pytest.mark.parametrize("precision", FAST_PRECISIONS)
def test_a_fast_precision_stays_close_to_float32(folders, precision):
    exact, fast = hub_for(folders), hub_for(folders, precision=precision)
    assert np.vdot(*(hub.embedding().embed_image(IMAGES[0]) for hub in (exact, fast))) > 0.999
    np.testing.assert_allclose(
        *(hub.chat("stop").choose("Which?", "ABC", IMAGES[:1]) for hub in (exact, fast)), atol=0.03
    )


@pytest.mark.parametrize("precision", FAST_PRECISIONS)
def test_a_huge_channel_does_not_drown_the_others(precision):
    torch.manual_seed(0)
    rows, weight, bias = torch.randn(8, 768), torch.randn(64, 768) / 28, torch.randn(64)
    rows[:, 5], weight[:, 5] = 100, 0
    expected = torch.nn.functional.gelu(rows @ weight.T + bias, approximate="tanh")
    error = make_linear(weight, bias, precision, gelu=True)(rows) - expected
    # Rounding to 127 levels with no rotation gives 0.15.
    assert error.norm() / expected.norm() < 0.05


@pytest.mark.parametrize("precision", ["float32", *FAST_PRECISIONS])
def test_a_result_depends_on_no_earlier_call_and_no_company(folders, precision):
    window = (0.1, 0.2, 0.6, 0.9)
    fresh, used = hub_for(folders, precision=precision), hub_for(folders, precision=precision)
    for prompt, images in [("Other", IMAGES[:1]), (LONG_PROMPT + "x", IMAGES[:2]), (LONG_PROMPT, IMAGES[1:])]:
        used.chat("answer").choose(prompt, "AB", images)
    call = LONG_PROMPT, "AB", IMAGES[:2]
    assert used.chat("answer").choose(*call) == fresh.chat("answer").choose(*call)
    np.testing.assert_array_equal(
        used.embedding().embed_image(IMAGES[0], [(0, 0, 0.5, 0.5)] * 40 + [window])[[0, -1]],
        fresh.embedding().embed_image(IMAGES[0], [window]),
    )
    np.testing.assert_array_equal(
        used.embedding().embed_texts(["a", "b"])[1:], fresh.embedding().embed_texts(["b"])
    )


def test_rounded_embeddings_are_those_of_half_precision(folders):
    embedding = hub_for(folders).embedding()
    exact, rounded = (embedding.embed_image(IMAGES[0], rounded=each) for each in (False, True))
    np.testing.assert_array_equal(rounded, exact.astype(np.float16))


def test_a_cached_run_loads_no_weights(folders, monkeypatch):
    def results(hub):
        with hub.recording() as calls:
            return calls, [
                hub.chat("answer").generate("What?", IMAGES[:1], max_tokens=8),
                hub.chat("stop").choose("Yes?", ["Yes", "No"], IMAGES[:1]),
                hub.embedding().embed_image(IMAGES[0], [(0, 0, 1, 0.5)]).tolist(),
                hub.embedding().embed_image(IMAGES[0], [(0, 0, 1, 0.5)], rounded=True).tolist(),
                hub.embedding().embed_texts(["a", "b", "a"]).tolist(),
                hub.entailment().infer([("a", "b")]).tolist(),
            ]

    first_calls, first = results(hub_for(folders, cache=True))
    monkeypatch.setattr(LocalModel, "_loading", None)
    second_calls, second = results(hub_for(folders, cache=True))
    assert second == first
    assert [call.cached for call in first_calls + second_calls] == [False] * 6 + [True] * 6


def test_a_changed_model_or_precision_misses_the_cache(tmp_path):
    def is_cached(**settings):
        hub = hub_for({"embedding": tmp_path}, cache=True, **settings)
        with hub.recording() as calls:
            hub.embedding().embed_texts(["a"])
        return calls[0].cached

    tiny_models.write_siglip(tmp_path)
    assert [is_cached(), is_cached(), is_cached(precision="bfloat16")] == [False, True, False]
    tiny_models.write_siglip(tmp_path)
    assert not is_cached()


def test_a_text_model_chooses_by_whole_spellings_and_refuses_images(tmp_path):
    model = hub_for({"chat": tiny_models.write_text_model(tmp_path)}).chat("ranking")
    reference = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)

    def chance(reply):
        tokens = tokenizer.encode(f"Which?\nReply:{reply}", return_tensors="pt")
        with torch.inference_mode():
            chances = reference(tokens).logits[0, :-1].softmax(-1).gather(1, tokens[0, 1:, None])
        return float(chances[-len(reply) :].prod())

    options = ["12", "13", "45"]
    expected = np.array([chance(option) + chance(f" {option}") for option in options])
    assert model.choose("Which?", options) == pytest.approx(expected / expected.sum(), abs=5e-3)
    with pytest.raises(EqaError, match="reads only text"):
        model.generate("Which?", IMAGES)


@pytest.mark.parametrize("write", [tiny_models.write_qwen, tiny_models.write_internvl])
def test_a_model_that_also_takes_video_needs_no_torchvision(tmp_path, write):
    model = hub_for({"chat": write(tmp_path)}).chat("perception")
    first, second = (model.choose("Which?", ["12", "13"], [image]) for image in IMAGES[:2])
    assert first != second and sum(first) == pytest.approx(1)


def test_a_bad_prompt_or_reply_costs_only_its_call(folders):
    model = hub_for(folders).chat("answer")
    with pytest.raises(ModelFailure, match="the model holds 512"):
        model.generate("x" * 600)
    with pytest.raises(ModelFailure, match="unusable"):
        model.generate("A number?", max_tokens=8, check=int)
    assert model.generate("What is <image> for?", IMAGES[:1], max_tokens=8)


def test_mistakes_in_the_settings_are_named(folders, tmp_path):
    for settings, role, cause in [
        ({"chat": f"hf:{tmp_path}/absent"}, "answer", "does not exist"),
        ({"chat": f"hf:{tmp_path}"}, "answer", "lacks config.json"),
        ({"embedding": f"hf:{folders['chat']}"}, "embedding", "need a fixed-resolution SigLIP"),
        ({"entailment": f"hf:{folders['chat']}"}, "entailment", "not an entailment model"),
        ({"device": "cuda:99"}, "answer", "Choose from: cpu"),
    ]:
        with pytest.raises(EqaError, match=cause):
            hub_for(folders, **settings).check([role])


def test_truncated_weights_are_named(folders, tmp_path):
    weights = shutil.copytree(folders["chat"], tmp_path / "copy") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(EqaError, match=r"Cannot load hf:.*copy"):
        hub_for({"chat": weights.parent}).check(["answer"])


def test_a_missing_extra_gives_the_install_command(folders, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(
        EqaError, match=r"(?s)role 'answer'.*pip install 'express-eqa\[local\]'.*answer=openai:"
    ):
        hub_for(folders).check(["answer"])


class Sighting(BaseModel):
    room: Literal["hall", "den"]
    lit: bool
    chairs: int = Field(ge=1, le=9)


@pytest.fixture(params=["ours", "transformers"])
def either_chat(request, folders, tmp_path):
    folder = folders["chat"] if request.param == "ours" else tiny_models.write_text_model(tmp_path)
    return hub_for({"chat": folder}).chat("planner")


def test_even_random_weights_are_held_to_the_schema(either_chat):
    found = [either_chat.parse("?", Sighting, max_tokens=60, temperature=1, seed=seed) for seed in range(3)]
    assert len({each.model_dump_json() for each in found}) > 1


def test_a_seed_repeats_a_draw_and_a_stop_ends_it(either_chat):
    def draw(seed, **options):
        return either_chat.reply("Say.", max_tokens=12, temperature=1, seed=seed, **options)

    assert draw(1) == draw(1) != draw(2)
    assert draw(1, top_p=1e-9) == either_chat.reply("Say.", max_tokens=12)
    stop = next(letter for letter in draw(1)[2:] if letter.isascii() and letter not in draw(1)[:2])
    assert draw(1, stop=stop) == draw(1).partition(stop)[0].strip()


def test_draws_follow_the_tempered_and_truncated_distribution():
    logits = torch.tensor([0.1, 0.6, 0.3]).log() * 2
    request = ChatRequest((Message("user", "?"),), temperature=2, top_p=0.8)
    pick = TokenPicker(SimpleNamespace(ends=[]), request)
    shares = np.bincount([pick(logits) for _ in range(1500)]) / 1500
    assert shares == pytest.approx([0, 2 / 3, 1 / 3], abs=0.04)


@pytest.mark.parametrize(
    ("ending", "as_plain"),
    [
        ("{% if enable_thinking is not false %}<think>{% endif %}", ""),
        ("<think>", "<think>\n</think>\n\n"),
    ],
)
def test_a_choice_is_read_where_the_answer_begins_not_the_thought(tmp_path, ending, as_plain):
    def odds(name, ending):
        folder = tiny_models.write_text_model(tmp_path / name, "{{ messages[0]['content'] }} Reply:" + ending)
        return hub_for({"chat": folder}).chat("stop").choose("Is it?", "YN")

    assert odds("thinking", ending) == odds("plain", "{{ " + repr(as_plain) + " }}")


def test_a_template_with_no_system_role_gets_its_text_from_the_user(tmp_path):
    refusing = (
        "{{ raise_exception('No system role') if messages[0].role == 'system' else messages[0].content }}"
    )
    model = hub_for({"chat": tiny_models.write_text_model(tmp_path, refusing)}).chat("stop")
    assert model.choose([Message("system", "Rule."), Message("user", "?")], "YN") == model.choose(
        "Rule.\n\n?", "YN"
    )


@pytest.mark.parametrize("kind", ["Bert", "MPNet"])
def test_a_sentence_is_the_mean_of_its_tokens(tmp_path, kind):
    tiny_models.write_sentence_model(tmp_path, kind)
    tokens = transformers.AutoTokenizer.from_pretrained(tmp_path)("A sofa", return_tensors="pt")
    with torch.inference_mode():
        mean = transformers.AutoModel.from_pretrained(tmp_path)(**tokens).last_hidden_state[0].mean(0)
    found = hub_for({"sentence": tmp_path}).sentences().embed_texts(["A sofa", "long " * 200])
    np.testing.assert_allclose(found[0], mean / mean.norm(), atol=1e-5)


def test_fixed_texts_alone_outlast_a_process_with_the_cache_off(folders, cache):
    for _ in range(2):
        hub = hub_for(folders)
        with hub.recording() as calls:
            hub.embedding().embed_texts(["a wall"], fixed=True)
            hub.embedding().embed_texts(["my keys"])
    assert [call.cached for call in calls] == [True, False]


def test_the_identity_follows_the_weights_not_their_dates(folders, tmp_path):
    def identity():
        return hub_for({"chat": tmp_path}).identity(["answer"])

    shutil.copytree(folders["chat"], tmp_path, dirs_exist_ok=True)
    first, weights = identity(), tmp_path / "model.safetensors"
    weights.write_bytes(content := weights.read_bytes())
    assert identity() == first
    weights.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    assert identity() != first


def test_an_untried_torch_runs_on_public_operators_alone(folders, monkeypatch):
    expected = hub_for(folders).embedding().embed_image(IMAGES[0])
    monkeypatch.setattr(torch, "__version__", "2.99.0")
    for private in ("mkldnn", "onednn"):
        monkeypatch.setattr(torch.ops, private, None, raising=False)
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported")
    hub = hub_for(folders, precision="auto")
    assert hub.identity(["embedding"])["precision"] == "float32"
    np.testing.assert_allclose(hub.embedding().embed_image(IMAGES[0]), expected, atol=1e-5)


@pytest.mark.parametrize("precision", ["float32", *["int8"] * has_onednn("cpu")])
def test_frames_in_flight_share_a_pass_and_each_gets_what_it_gets_alone(folders, precision, monkeypatch):
    if precision == "float32":
        as_on_a_gpu = Batching.of("cuda", precision)
        monkeypatch.setattr(Batching, "of", lambda *_: as_on_a_gpu)
    alone, together = (Siglip(folders["embedding"], "cpu", precision) for _ in range(2))
    windows, passes, vision = [(0, 0, 0.5, 1)], [], together._vision._tower
    together._vision._tower = lambda tokens: passes.append(len(tokens)) or vision(tokens)
    with ThreadPoolExecutor(3) as pool:
        with together._lock:
            found = pool.map(together.embed_image, IMAGES, [windows] * 3)
            while len(together._in_flight._waiting) < 3:
                time.sleep(0.001)
        np.testing.assert_array_equal(list(found), [alone.embed_image(image, windows) for image in IMAGES])
    assert passes == [8 if precision == "float32" else 3]
