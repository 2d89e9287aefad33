"""Find which system a download is from, and read what its file names say."""

import re
from collections import Counter
from dataclasses import replace

from lrcourse.lms.download import Entry
from lrcourse.lms.matching import Matcher
from lrcourse.lms.system import Labelled, System, all_systems, system
from lrcourse.lms.systems import PLAIN
from lrcourse.store.attempts import Label


def read_labels(entries: list[Entry], matcher: Matcher) -> list[Labelled]:
    systems, plain = all_systems(), system(PLAIN)
    parsed = [_parse(entry, systems) for entry in entries]
    # A student's own file name can look like an LMS's by chance, so go by most of the work.
    work = [each for each, entry in zip(parsed, entries, strict=True) if entry.is_work]
    counts = Counter(label.system for label, _ in work or parsed)
    main = max(counts, key=lambda name: (counts[name], name != PLAIN), default=PLAIN)
    from_lms, others = [], []
    for (label, own), entry in zip(parsed, entries, strict=True):
        if label.system == main != PLAIN:
            from_lms.append((label, own))
        else:
            others.append((label, entry))
    return system(main).fix_keys(from_lms, matcher) + plain.fix_keys(others, matcher)


def _parse(entry: Entry, systems: list[System]) -> Labelled:
    for each in systems:
        for depth, part in enumerate(entry.parts):
            if each.pattern and (found := re.match(each.pattern, part[:300])):
                rest = part[found.end() :]
                folder = found[0].rstrip("_ -") if rest else part
                own = tuple(filter(None, (rest, *entry.parts[depth + 1 :]))) or (part,)
                label = each.label(found, f"{folder}/" if each.has_folders else found[0])
                return label, replace(entry, parts=own)
    return Label(PLAIN, ""), entry
