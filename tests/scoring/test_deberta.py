import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from express_eqa.models.local.deberta import Deberta, is_deberta_v3


def test_our_deberta_gives_what_transformers_does(tmp_path):
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=8, hidden_size=16, pooler_hidden_size=16, intermediate_size=32, num_hidden_layers=2,
        num_attention_heads=2, num_labels=3, relative_attention=True, position_buckets=256,
        share_att_key=True, initializer_range=0.3,
        position_biased_input=False, norm_rel_ebd="layer_norm", pos_att_type=["p2c", "c2p"],
    )  # fmt: skip
    theirs = transformers.DebertaV2ForSequenceClassification(config).eval()
    theirs.save_pretrained(tmp_path)
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate("_abcdefg")}, "_"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    assert is_deberta_v3(tmp_path)
    ours = Deberta(tmp_path, "cpu", "float32", [2, 1, 0])
    # The second pair is long enough for distances to share buckets.
    for pair in (("a b c", "d e"), ("a b c d e f g " * 30, "g a")):
        with torch.inference_mode():
            expected = theirs(torch.tensor([tokenizer.encode(*pair).ids])).logits[0].softmax(0).numpy()[::-1]
        np.testing.assert_allclose(ours.infer([pair])[0], expected, atol=1e-3)
