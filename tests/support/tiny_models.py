"""Model folders with the real architectures and small random weights."""

import json

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

TEMPLATE = (
    "<|im_start|>{% for message in messages %}{% for part in message['content'] %}"
    "{{ '<image>' if part['type'] == 'image' else part['text'] }}{% endfor %}<end_of_utterance>{% endfor %}"
    "Reply:"
)
_SPECIAL = [
    "<pad>", "<|im_start|>", "<end_of_utterance>", "<image>", "<fake_token_around_image>", "<global-img>",
    "<|image_pad|>", "<|vision_start|>",
]  # fmt: skip
_VOCABULARY = 256 + len(_SPECIAL)
_SIZES = {"hidden_size": 96, "intermediate_size": 192, "num_hidden_layers": 2, "num_attention_heads": 4}
_SIDE = 64
_VISION = _SIZES | {"image_size": _SIDE, "patch_size": 8}


def _save(model_class, config, folder, ended=False, template=None):
    torch.manual_seed(0)
    model = model_class(config)
    for name, parameter in model.named_parameters():
        # The initial ones and zeros would hide a gain or a bias that is left out.
        noise = torch.randn_like(parameter) * 0.1
        parameter.data = 1 + noise if "norm" in name and "weight" in name else noise
    model.save_pretrained(folder)
    tokens = _SPECIAL + sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({token: index for index, token in enumerate(tokens)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(_SPECIAL)
    if ended:
        end = _SPECIAL[2]
        tokenizer.post_processor = processors.TemplateProcessing(f"$A {end}", f"$A $B {end}", [(end, 2)])
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token="<pad>",
        eos_token=_SPECIAL[2],
        chat_template=template,
        model_input_names=["input_ids", "attention_mask"],
    ).save_pretrained(folder)
    return folder


def _write_preprocessing(folder, kind, **fields):
    fields |= {"image_processor_type": f"{kind}ImageProcessor", "processor_class": f"{kind}Processor"}
    fields |= {"image_mean": [0.4, 0.5, 0.6], "image_std": [0.5, 0.4, 0.3], "resample": 2}
    (folder / "preprocessor_config.json").write_text(json.dumps(fields))


def _llama():
    return transformers.LlamaConfig(
        **_SIZES, vocab_size=_VOCABULARY, num_key_value_heads=2, eos_token_id=2, max_position_embeddings=512
    )


def write_siglip(folder):
    text = _SIZES | {
        "vocab_size": _VOCABULARY,
        "max_position_embeddings": 16,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    config = transformers.SiglipConfig(text_config=text, vision_config=_VISION)
    _save(transformers.SiglipModel, config, folder, ended=True)
    _write_preprocessing(folder, "Siglip", size={"height": _SIDE, "width": _SIDE})
    return folder


def write_smolvlm(folder):
    config = transformers.Idefics3Config(
        text_config=_llama().to_dict(),
        vision_config=_VISION,
        image_token_id=3,
        scale_factor=4,
        pad_token_id=0,
    )
    _save(transformers.Idefics3ForConditionalGeneration, config, folder, template=TEMPLATE)
    edge = {"longest_edge": _SIDE}
    _write_preprocessing(folder, "Idefics3", size=edge, max_image_size=edge)
    (folder / "processor_config.json").write_text(json.dumps({"image_seq_len": 4}))
    return folder


def write_qwen(folder):
    text = _SIZES | {
        "vocab_size": _VOCABULARY,
        "num_key_value_heads": 2,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    config = transformers.Qwen2VLConfig(
        text_config=text | {"rope_parameters": {"rope_type": "default", "mrope_section": [4, 4, 4]}},
        vision_config={"depth": 1, "embed_dim": 32, "num_heads": 2, "hidden_size": _SIZES["hidden_size"]},
        image_token_id=6,
        vision_start_token_id=7,
    )
    template = TEMPLATE.replace("<image>", "<|vision_start|><|image_pad|>")
    _save(transformers.Qwen2VLForConditionalGeneration, config, folder, template=template)
    _write_preprocessing(folder, "Qwen2VL")
    return folder


def write_internvl(folder):
    vision = _SIZES | {"image_size": [_SIDE, _SIDE], "patch_size": [8, 8]}
    config = transformers.InternVLConfig(
        text_config=_llama().to_dict(), vision_config=vision, image_token_id=6
    )
    template = TEMPLATE.replace("<image>", "<|image_pad|>")
    _save(transformers.InternVLForConditionalGeneration, config, folder, template=template)
    size = {"height": _SIDE, "width": _SIDE}
    _write_preprocessing(folder, "GotOcr2", size=size)
    names = ("start_image_token", "end_image_token", "context_image_token", "video_token")
    for file, fields in {
        "preprocessor_config.json": {"processor_class": "InternVLProcessor"},
        "processor_config.json": {"processor_class": "InternVLProcessor", "image_seq_length": 16},
        "video_preprocessor_config.json": {"video_processor_type": "InternVLVideoProcessor"},
        "tokenizer_config.json": {"extra_special_tokens": dict(zip(names, _SPECIAL[4:], strict=True))},
    }.items():
        path = folder / file
        path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | fields))
    return folder


def write_text_model(folder, template="{{ messages[0]['content'] }}\nReply:"):
    return _save(transformers.LlamaForCausalLM, _llama(), folder, template=template)


def write_sentence_model(folder, kind="Bert"):
    config = getattr(transformers, f"{kind}Config")(**_SIZES, vocab_size=_VOCABULARY)
    return _save(getattr(transformers, f"{kind}Model"), config, folder, ended=True)


def write_classifier(folder):
    labels = dict(enumerate(["ENTAILMENT", "CONTRADICTION", "NEUTRAL"]))
    config = transformers.BertConfig(**_SIZES, vocab_size=_VOCABULARY, id2label=labels)
    return _save(transformers.BertForSequenceClassification, config, folder, ended=True)
