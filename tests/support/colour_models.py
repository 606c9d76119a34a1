"""Fake models for the box world, in which green floor is a kitchen and a red box is a refrigerator."""

import zlib

import numpy as np

from tests.support.box_world import GREEN, RED


def share(image, colour):
    return float((image == colour).all(axis=2).mean())


class ColourModels:
    """One object in every role."""

    def __init__(self, reply="kitchen"):
        self.reply = reply
        self.prompts = []

    def chat(self, role):
        return self

    def embedding(self):
        return self

    def generate(self, prompt, images=(), *, max_tokens=48, check=None):
        self.prompts.append((prompt, len(images)))
        if not images:
            return self.reply
        return "Red." if share(images[-1], RED) else "Grey."

    def choose(self, prompt, options, images=()):
        self.prompts.append((prompt, len(images)))
        odds = np.ones(len(options))
        if list(options) == ["Yes", "No"] and images:
            odds[0 if share(images[-1], RED) > 0.02 else 1] = 99
        elif "kitchen" in prompt and len(options) == 20:
            odds[4 if share(images[-1], GREEN) > 0.03 else 19] = 99
        return list(odds / odds.sum())

    def embed_texts(self, texts):
        vectors = np.zeros((len(texts), 64), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            known = [word in text for word in ("refrigerator", "a kitchen in", "blank wall")]
            vector[known.index(True) if any(known) else 3 + zlib.crc32(text.encode()) % 61] = 1
        return vectors

    def embed_image(self, image, windows=(), *, rounded=False):
        height, width, _ = image.shape
        vectors = np.zeros((1 + len(windows), 64), np.float32)
        for vector, (left, top, right, bottom) in zip(vectors, [(0, 0, 1, 1), *windows], strict=True):
            part = image[int(top * height) : int(bottom * height), int(left * width) : int(right * width)]
            vector[:3] = 5 * share(part, RED), 30 * share(part, GREEN) if bottom - top > 0.5 else 0, 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
