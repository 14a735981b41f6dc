"""Checks kbdb's default model against onnxruntime, and searches with it.

Usage: check.py KBDB [--speed TEXTS]

It runs in a project with a new database, and the default model installed. With --speed, it only
times both engines on the lines of the file TEXTS, on one thread each.
"""

import argparse
import json
import os
import resource
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer, Truncation

REFERENCE = "Xenova/all-MiniLM-L6-v2"
LENGTH = 256
TEXTS = [
    "How do I roll back a deploy?",
    "x",
    "Crème brûlée, Straße, ＡＢＣ, 数据备份, привет and 🙂",  # noqa: RUF001
    "fn main() { std::mem::swap(&mut a, &mut b); } // --no-verify",
    " ".join(f"Step {step} drains the queue before the worker restarts." for step in range(60)),
]
NOTES = {
    "Credentials": "Passwords are hashed with argon2, and a session expires after an hour.",
    "Rollback": "If a release misbehaves, redeploy the previous image from the registry.",
    "Lunch": "The canteen serves soup and sandwiches between noon and two.",
}
SKILLS = {
    "thumbnails": "Resize and crop images for the web",
    "invoices": "Create bills for customers and chase late payments",
}

Vectors = NDArray[np.float32]


class Reference:
    """The model in onnxruntime, with the tokenizer that it was published with."""

    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        weights = hf_hub_download(REFERENCE, "onnx/model.onnx")
        self.session = onnxruntime.InferenceSession(weights, options)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(REFERENCE, "tokenizer.json")).compile()

    def embed(self, texts: list[str]) -> Vectors:
        batch = self.tokenizer.encode_batch(texts, padding=Padding(), truncation=Truncation(LENGTH))
        ids = np.array([text.ids for text in batch])
        mask = np.array([text.attention_mask for text in batch])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        sums = (self.session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), dtype=np.float32)

    def length(self, text: str) -> int:
        return len(self.tokenizer.encode(text, padding=None, truncation=None))


class Kbdb:
    def __init__(self, program: str) -> None:
        self.program = program

    def run(self, *arguments: str, text: str = "") -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(self.output(arguments, text))
        return answer

    def embed(self, texts: list[str]) -> Vectors:
        """The first window of each text."""
        windows = json.loads(self.output(("model", "embed", "-"), "\n".join(texts)))
        return np.array([own[0] for own in windows], dtype=np.float32)

    def output(self, arguments: tuple[str, ...], text: str) -> bytes:
        return subprocess.check_output([self.program, *arguments], input=text.encode())


def compare(ours: Vectors, theirs: Vectors) -> None:
    difference = np.abs(ours - theirs).max()
    print(f"{len(ours)} vectors differ from onnxruntime's by at most {difference:.1e}")
    assert difference < 1e-4


def search(kbdb: Kbdb) -> None:
    for title, text in NOTES.items():
        kbdb.run("learn", "-", "--title", title, text=text)
    for name, description in SKILLS.items():
        card = ("--name", name, "--description", description)
        kbdb.run("skill", "learn", *card, "--body", "-", text=f"{description}, step by step.")
    kbdb.run("db", "rebuild", "--wait")
    paraphrases = {
        "login security": "Credentials",
        "undo bad deployment": "Rollback",
        "where can employees eat food": "Lunch",
    }
    for query, title in paraphrases.items():
        assert kbdb.run("search", query, "--type", "text", "--mode", "lexical")["total"] == 0
        found = kbdb.run("search", query, "--type", "text")
        assert found["results"][0]["title"] == title, found
    found = kbdb.run("search", "orbital period of the moons of Jupiter")
    assert found["total"] == 0 or found["weak"], found

    task = "scale down this photo"
    assert not kbdb.run("skill", "route", task, "--mode", "lexical")["accepted"]
    routed = kbdb.run("skill", "route", task)
    assert routed["results"][0]["name"] == "thumbnails", routed
    assert not kbdb.run("skill", "route", "bake sourdough bread at home")["accepted"]
    print("search and routing find paraphrases, and decline what is unrelated")


def race(kbdb: Kbdb, reference: Reference, texts: list[str]) -> None:
    """In processor time, without loading. Sorting by length spares onnxruntime most padding."""
    texts = sorted((it for it in texts if reference.length(it) <= LENGTH), key=reference.length)
    os.environ["RAYON_NUM_THREADS"] = "1"

    def seconds_of_kbdb(texts: list[str]) -> tuple[float, Vectors]:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        vectors = kbdb.embed(texts)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, vectors

    seconds, ours = seconds_of_kbdb(texts)
    print(f"kbdb: {len(texts) / (seconds - seconds_of_kbdb(['x'])[0]):.1f} texts/s")
    for size in (1, 8, 32):
        start = time.process_time()
        theirs = [reference.embed(texts[at : at + size]) for at in range(0, len(texts), size)]
        rate = len(texts) / (time.process_time() - start)
        print(f"onnxruntime, in batches of {size}: {rate:.1f} texts/s")
    compare(ours, np.concatenate(theirs))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("kbdb")
    parser.add_argument("--speed", type=Path)
    arguments = parser.parse_args()
    kbdb, reference = Kbdb(arguments.kbdb), Reference()
    if arguments.speed:
        race(kbdb, reference, arguments.speed.read_text().splitlines())
    else:
        compare(kbdb.embed(TEXTS), reference.embed(TEXTS))
        search(kbdb)


if __name__ == "__main__":
    main()
