"""Fake models for the box world: green floor is a kitchen, a red box a refrigerator, and blue is stairs."""

import re
import zlib

import numpy as np

from tests.support.box_world import GREEN, RED

BLUE, LOOKALIKE = (0, 0, 255), (255, 0, 255)
"""The embedding takes the second, which is purple, for a refrigerator too."""


def share(image, colour):
    return float((image == colour).all(axis=2).mean())


class Words:
    """A sentence embedding in which texts are alike if they share words."""

    def embed_texts(self, texts, *, fixed=False):
        vectors = np.zeros((len(texts), 1024), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in set(re.findall(r"\w+", text.lower())) - {"what", "can", "i", "use", "to", "the", "a"}:
                vector[zlib.crc32(word.encode()) % 1024] = 1
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)


class ColourModels:
    """One object in every role."""

    def __init__(self, reply="kitchen"):
        self.text_reply = reply
        self.prompts = []

    def chat(self, role):
        return self

    def embedding(self):
        return self

    def sentences(self):
        return Words()

    def generate(self, prompt, images=(), *, max_tokens=48, check=None):
        self.prompts.append((prompt, len(images)))
        if not images:
            return self.text_reply
        red, purple = share(images[-1], RED), share(images[-1], LOOKALIKE)
        return "Purple." if purple > red else "Red." if red else "Grey."

    def choose(self, prompt, options, images=()):
        self.prompts.append((prompt, len(images)))
        odds = np.ones(len(options))
        if list(options) in (["Yes", "No"], ["On", "Off"]) and images:
            odds[0 if share(images[-1], RED) > 0.02 else 1] = 99
        elif "kitchen" in prompt and len(options) == 20:
            odds[4 if share(images[-1], GREEN) > 0.03 else 19] = 99
        return list(odds / odds.sum())

    def embed_texts(self, texts, *, fixed=False):
        vectors = np.zeros((len(texts), 64), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            known = [word in text for word in ("refrigerator", "a kitchen in", "blank wall", "of stairs")]
            vector[known.index(True) if any(known) else 4 + zlib.crc32(text.encode()) % 60] = 1
        return vectors

    def embed_image(self, image, windows=(), *, rounded=False):
        height, width, _ = image.shape
        masks = np.dstack([(image == colour).all(axis=2) for colour in (RED, LOOKALIKE, GREEN, BLUE)])
        sums = np.pad(masks.cumsum(0).cumsum(1), ((1, 0), (1, 0), (0, 0)))
        edges = np.array([(0, 0, 1, 1), *windows])
        left, top, right, bottom = (edges * (width, height, width, height)).astype(int).T
        inside = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        red, purple, green, blue = inside.T / ((bottom - top) * (right - left))
        vectors = np.zeros((len(edges), 64), np.float32)
        tall = edges[:, 3] - edges[:, 1] > 0.5
        vectors[:, :4] = np.column_stack(
            [5 * (red + purple), 30 * green * tall, np.ones(len(edges)), 5 * blue]
        )
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
