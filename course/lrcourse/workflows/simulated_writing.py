"""Make up written answers, from a question's model answer and what its rubric gives no mark for."""

import io
import random
import re
import textwrap
from base64 import b64encode

from lrcourse.notebook.rubric import Rubric

_OTHER_WORDS = {
    "about": ["roughly", "around"],
    "because": ["since", "as"],
    "larger": ["bigger", "higher"],
    "much": ["far", "a lot"],
    "only": ["just"],
    "should": ["ought to", "would"],
    "so": ["and therefore", "which means that"],
    "usually": ["often", "typically"],
}
_OPENINGS = ["", "", "", "I think this is how it works.", "This surprised me at first."]
_ENDINGS = ["", "", "", "The figure shows this too.", "I am not sure about the last part."]
_VAGUE = [
    "It is probably down to noise, as the sample is small.",
    "The numbers come out that way when you run the code.",
    "With more data the difference would go away.",
    "One of the two is simply more accurate.",
]
_LABEL = "(Simulated answer.)"


def simulated_answer(rubric: Rubric, rng: random.Random, skill: float) -> str:
    if rng.random() < 0.08:
        return f"I ran out of time. {_LABEL}"
    sentences = re.split(r"(?<=\.) (?=[A-Z])", rubric.model_answer)
    kept = [_reworded(each, rng) for each in sentences if each and rng.random() < skill]
    if len(kept) < len(sentences):
        quoted = re.findall(r'"([^"]+ [^"]+ [^"]+)"', rubric.notes)
        kept.append(rng.choice([*_VAGUE, *(f"I would say that {each}." for each in quoted)]))
    kept = [*filter(None, [rng.choice(_OPENINGS), *kept, rng.choice(_ENDINGS)])]
    [style] = rng.choices(["prose", "maths", "list", "table", "picture"], [12, 3, 3, 1, 1])
    text = " ".join(kept)
    if style in {"maths", "list"}:
        text = text if style == "maths" else "\n".join(f"- {each}" for each in kept)
        text = re.sub(r"(?:about |roughly |around )?(\d+\.\d+)", r"$\\approx \1$", text)
    elif style == "table":
        rows = [f"| {step} | {each} |" for step, each in enumerate(kept, start=1)]
        text = "\n".join(["| Step | Reason |", "| --- | --- |", *rows])
    elif style == "picture":
        text = f"I worked it out on paper:\n\n![My notes](data:image/png;base64,{_picture(text)})"
    return f"{text}\n\n{_LABEL}"


def _reworded(sentence: str, rng: random.Random) -> str:
    return " ".join(rng.choice([word, *_OTHER_WORDS.get(word, [])]) for word in sentence.split())


def _picture(text: str) -> str:
    from PIL import Image, ImageDraw

    lines = textwrap.wrap(text.replace("−", "-"), 56)
    image = Image.new("RGB", (560, 32 * len(lines) + 24), "#fdfaf0")
    pen = ImageDraw.Draw(image)
    for row, line in enumerate(lines):
        pen.line([(0, 32 * row + 38), (560, 32 * row + 38)], "#c5d3e6")
        pen.text((16, 32 * row + 14), line, "#1d3c8f", font_size=19)
    image.save(file := io.BytesIO(), "png")
    return b64encode(file.getvalue()).decode()
