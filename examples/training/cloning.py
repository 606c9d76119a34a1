"""Clone the expert with a small network on the CPU: `python cloning.py EXPORT WEIGHTS [EPOCHS]`.

EXPORT is the folder that `eqa trajectories --size 64` wrote. docs/training.md has the whole recipe.
"""

import re
import sys
import zlib
from functools import cache

import numpy as np
import torch
from PIL import Image
from pydantic import BaseModel, FilePath
from torch import nn

from express_eqa import Action, Answer

ACTIONS = ["stop", "move_forward", "turn_left", "turn_right"]
MIRRORED = torch.tensor([0, 1, 3, 2])
SIZE, WORDS, HISTORY = 64, 256, 12


def view(rgb, metres):
    """(4, 64, 64): colour and depth, about -1 to 1."""
    colour = np.asarray(Image.fromarray(rgb).resize((SIZE, SIZE), Image.Resampling.BOX)) / 127.5 - 1
    depth = np.asarray(Image.fromarray(metres).resize((SIZE, SIZE), Image.Resampling.NEAREST))
    return torch.tensor(np.dstack([colour, np.log1p(depth) - 1]), dtype=torch.half).permute(2, 0, 1)


def words(question):
    bag = torch.zeros(WORDS)
    bag[[zlib.crc32(word.encode()) % WORDS for word in re.findall(r"\w+", question.lower())]] = 1
    return bag


class Network(nn.Module):
    """From the view, the question's words and the latest actions to the next action's logits.

    The expert turns both at the start and before it stops. A short history would not tell the two apart.
    """

    def __init__(self):
        super().__init__()
        self.eyes = nn.Sequential(
            nn.Conv2d(4, 16, 4, 4), nn.ReLU(), nn.Conv2d(16, 32, 3, 2, 1), nn.ReLU(),
            nn.Conv2d(32, 32, 3, 2, 1), nn.ReLU(), nn.Flatten(),
        )  # fmt: skip
        self.ears = nn.Sequential(nn.Dropout(0.5), nn.Linear(WORDS, 16))
        self.head = nn.Sequential(nn.Linear(512 + 16 + 4 * HISTORY, 128), nn.ReLU(), nn.Linear(128, 4))

    def forward(self, views, bags, histories):
        before = nn.functional.one_hot(histories, 4).flatten(1)
        return self.head(torch.cat([self.eyes(views.float()), self.ears(bags), before], dim=1))


def train(export, weights, epochs=8):
    import datasets

    samples = []
    for row in datasets.load_dataset(export, split="train"):
        if row["step"] == 0:
            history = [0] * HISTORY
        seen = view(np.asarray(row["rgb"]), np.asarray(row["depth"], np.float32) / 1000)
        samples.append((seen, words(row["question"]), torch.tensor(history), ACTIONS.index(row["action"])))
        history = [*history[1:], samples[-1][-1]]
    torch.manual_seed(0)
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), 1e-3)
    for epoch in range(int(epochs)):
        losses = []
        for views, bags, histories, actions in torch.utils.data.DataLoader(samples, 64, shuffle=True):
            if torch.rand(()) < 0.5:
                views, histories, actions = views.flip(3), MIRRORED[histories], MIRRORED[actions]
            loss = nn.functional.cross_entropy(network(views, bags, histories), actions)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        print(f"Epoch {epoch + 1}: loss {np.mean(losses):.3f}")
    torch.save(network.state_dict(), weights)


@cache
def trained(weights):
    network = Network().eval()
    network.load_state_dict(torch.load(weights))
    return network


class Random:
    """Draws each action about as often as the expert takes it. It only walks: its answer is empty."""

    def start(self, task, rng):
        self.task, self.rng, self.history = task, rng, [0] * HISTORY

    def chances(self, observation):
        return [0.02, 0.7, 0.14, 0.14]

    def act(self, observation):
        action = int(self.rng.choice(4, p=self.chances(observation)))
        self.history = [*self.history[1:], action]
        return Action(ACTIONS[action]) if action else self.answer(observation)

    def answer(self, observation):
        return Answer(self.task.choices[0] if self.task.choices else "")


class Cloned(Random):
    class Settings(BaseModel):
        weights: FilePath

    def __init__(self, settings):
        self.network = trained(settings.weights)

    @torch.no_grad()
    def chances(self, observation):
        inputs = (
            view(observation.rgb, observation.depth),
            words(self.task.question),
            torch.tensor(self.history),
        )
        return self.network(*(each[None] for each in inputs))[0].double().softmax(0).numpy()


if __name__ == "__main__":
    train(*sys.argv[1:])
