"""Order texts so that each is followed by the one most like it."""

import re
from collections import Counter

import numpy as np

_MOST_WORDS = 600  # The commonest ones. More would cost time, and barely change the order.


def order_alike(texts: list[str]) -> list[int]:
    """Return the texts' positions. Likeness is the share of words in common, rare ones first."""
    words = [sorted(set(re.findall(r"\w+", text.casefold()))) for text in texts]
    counts = Counter(word for each in words for word in each).most_common(_MOST_WORDS)
    columns = {word: column for column, (word, _) in enumerate(counts)}
    vectors = np.zeros((len(texts), len(counts)), np.float32)
    for row, each in enumerate(words):
        vectors[row, [columns[word] for word in each if word in columns]] = 1
    vectors *= np.log([(len(texts) + 1) / count for _, count in counts])
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    likeness = vectors @ vectors.T

    order, used = [], np.zeros(len(texts), bool)
    nearness = likeness.sum(axis=0)  # So the first is the most typical one.
    for _ in texts:
        order.append(best := int(np.where(used, -1, nearness).argmax()))
        used[best], nearness = True, likeness[best]
    return order
