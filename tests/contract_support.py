"""The documents and the stand-in encoder of the back-end contract."""

import zlib

import numpy as np

SHOP = [
    {"id": "aero", "text": "Aero 14 laptop, 16GB RAM, 1.3 kg, $949", "brand": "Aero", "added": "2024-03-01"},
    {"id": "bolt", "text": "Bolt 15 laptop, 8GB RAM, 512GB SSD, 4.4 lbs, $1,000", "brand": "Bolt", "stock": 0},
    {"id": "crest", "text": "Crest laptop, 32GB RAM, 2100 g, $1,020", "brand": "Crest", "stock": 7},
    {"id": "dune", "text": "Dune gaming laptop, 64GB RAM, 3.1 kg, $2,400", "brand": "Bolt", "stock": 0.3},
    {"id": "echo", "text": "Echo laptop, priced $900-1,200 by model", "brand": "Echo", "added": "2025-01-15"},
    {"id": "fern", "text": "Fern laptop with a bright screen", "tags": ["new", "sale"]},
    {"id": "grove", "text": "Grove laptop, price at least $1,500"},
    {"id": "lunch", "text": "Cheese and pickle sandwich, $5"},
]
NOUNS = ["kettle", "tent", "bicycle", "lamp", "drill", "sofa", "printer"]


class WordEncoder:
    """For tests of size, where the real encoder would take minutes. Its 20 dimensions are not a round number."""

    name = "words"

    def __init__(self):
        self.encoded = 0

    def encode(self, texts):
        self.encoded += len(texts)
        vectors = np.full((len(texts), 20), 0.01, np.float32)
        for row, text in enumerate(texts):
            for word in filter(str.isalpha, text.lower().split()):
                code = zlib.crc32(word.encode())
                vectors[row, code % 20] += 1 if code & 1024 else -1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
