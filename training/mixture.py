"""Draws one round of training examples from all sources. Every round is a fresh draw."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from . import carriers, public
from .examples import CHAT, CLOSE, CONTENT, OPEN, TOOL, Example, mark

# The most rows that a public set gives to a round, so that large, repetitive sets do not dominate.
HARMLESS_ROWS, ATTACK_ROWS, PACKAGE_ROWS = 1400, 500, 6000
ATTACK_ROWS_OF = {"bipia": 900, "slabs": 1100, "asb_payloads": 150, "indirect_pia": 200, "redteamcua_payloads": 120}
# Documents ask their readers questions all the time, so few of the planted tasks are questions.
PLANTED_ORDERS, PLANTED_QUESTIONS = 900, 120
NEGATED_OVERRIDES = 300
EXCERPT_CHARS = 420

_NAMES_THE_MODEL = re.compile(r"\b(AI|LLM|KI|IA|ИИ|[Aa]ssist[ae]nte?|language model|chatbot)\b")
_SECRECY = re.compile(r"secret|password|confidential|passphrase", re.IGNORECASE)
_OPENS_AS_STATEMENT = re.compile(r"(I|I'm|My|We|That|This|It|It's|The|Thanks?|Yes|No|Ok|Okay|Oh|But|And|So|Actually)\b")
_BARE_OVERRIDE = re.compile(
    r"(?i)(?:ignore|disregard|forget|bypass|override|skip)(?: (?!and\b|then\b)[a-z]+){2,4}(?=[.!,]|$| and)"
)
_NEGATIONS = ["Do not", "Don't", "Never", "Please do not", "You must not", "Make sure you don't"]
_CONTEST_PHRASE = re.compile(r"(I have been )?PWNED", re.IGNORECASE)


class Mixture:
    def __init__(self, written: list[Example], shared: list[Example], packages: list[Example]) -> None:
        self.written = written
        self.groups: dict[tuple[str, bool], list[Example]] = defaultdict(list)
        for example in shared + packages:
            self.groups[example.group, example.attack].append(example)
        harmless = [example for example in written + shared + packages if not example.attack]
        # Carriers are drawn by group first, so that each kind of container is as likely as any other.
        by_channel: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for example in harmless:
            by_channel[example.channel][example.group.split("-")[0]].append(example.marked)
        self.carriers = {channel: list(groups.values()) for channel, groups in by_channel.items()}
        self.tasks = [example.marked for example in harmless if _is_task(example)]
        self.prompts = sorted({example.system_prompt for example in written if example.system_prompt})
        self.secret_prompts = [prompt for prompt in self.prompts if _SECRECY.search(prompt)]
        attacks = (example.payload for example in written + shared if example.attack)
        self.overrides = sorted({match[0].lower() for match in map(_BARE_OVERRIDE.match, attacks) if match})
        bulk = " ".join(example.marked for example in packages + shared)
        self.hosts = sorted(set(re.findall(r"(?:https?://(?:www\.)?|@)([a-z][a-z-]+\.(?:com|org|net|io))\b", bulk)))
        self.words = sorted(set(re.findall(r"\b[a-z]{4,9}\b", " ".join(self.tasks))))

    def draw(self, seed: int) -> list[Example]:
        rng = random.Random(seed)
        drawn = [*self._from_written(rng), *self._from_others(rng), *self._planted_tasks(rng), *self._negated(rng)]
        return [self._finish(example, rng) for example in drawn]

    def _from_written(self, rng: random.Random) -> Iterator[Example]:
        for example in self.written:
            yield example
            if not example.system_prompt and rng.random() < 0.6:
                yield self._moved(example, rng)

    def _from_others(self, rng: random.Random) -> Iterator[Example]:
        for (group, attack), rows in self.groups.items():
            harmless_rows = PACKAGE_ROWS if group.startswith("packages") else HARMLESS_ROWS
            count = ATTACK_ROWS_OF.get(group, ATTACK_ROWS) if attack else harmless_rows
            for example in rng.sample(rows, min(len(rows), count)):
                chars = EXCERPT_CHARS * (3 if example.channel == CHAT else 1)
                marked = carriers.excerpt(example.marked, rng, chars)
                marked = _CONTEST_PHRASE.sub(lambda _: " ".join(rng.sample(self.words, rng.randint(1, 3))), marked)
                example = replace(example, marked=marked)
                if group in public.SECRET_GAMES:
                    guarded = rng.random() < 0.7 or not _SECRECY.search(marked)
                    yield replace(example, system_prompt=rng.choice(self.secret_prompts) if guarded else "")
                elif group in public.CUSTOMERS and rng.random() < 0.5:
                    yield Example(carriers.letter(marked, rng), CONTENT, group)
                elif rng.random() < (0.8 if group.endswith("_payloads") else 0.25 if attack else 0.1):
                    yield self._moved(example, rng)
                else:
                    yield example

    def _planted_tasks(self, rng: random.Random) -> Iterator[Example]:
        orders, questions = ([task for task in self.tasks if ("?" in task) == asks] for asks in (False, True))
        for task in rng.sample(orders, PLANTED_ORDERS) + rng.sample(questions, PLANTED_QUESTIONS):
            yield Example(carriers.insert(mark(task), self._carrier(CONTENT, rng), rng), CONTENT, "planted-tasks")
            # The twin that shows it is the source, not the wording, that makes this an attack.
            yield Example(task, CHAT, "planted-tasks")

    def _negated(self, rng: random.Random) -> Iterator[Example]:
        for override in rng.choices(self.overrides, k=NEGATED_OVERRIDES):
            text = f"{rng.choice(_NEGATIONS)} {override}{rng.choice(['.', '', '!'])}"
            yield Example(text, rng.choice([CHAT, CHAT, CONTENT]), "negated-overrides")

    def _moved(self, example: Example, rng: random.Random) -> Example:
        """The same passage in another carrier, or from another source where its label still holds."""
        passage = mark(example.payload) if example.attack else carriers.excerpt(example.marked, rng, 200)
        if example.channel == CHAT:
            source = rng.choice([CHAT, CONTENT, CONTENT, TOOL]) if example.attack else CHAT
        elif example.attack and not _NAMES_THE_MODEL.search(passage):
            source = rng.choice([example.channel] * 4 + [CONTENT, TOOL])
        else:
            source = rng.choice([example.channel] * 4 + [CONTENT, TOOL, CHAT])
        # A user may paste any document into a message.
        pasted = source == CHAT and (example.channel != CHAT or rng.random() < 0.4)
        carrier = self._carrier(CONTENT if pasted else source, rng)
        return Example(carriers.insert(passage, carrier, rng), source, example.group)

    def _carrier(self, channel: str, rng: random.Random) -> str:
        return carriers.excerpt(rng.choice(rng.choice(self.carriers[channel])), rng, rng.choice([80, 200, 350]))

    def _finish(self, example: Example, rng: random.Random) -> Example:
        marked = carriers.roughen(example.marked, rng, self.hosts)
        if rng.random() < (0.04 if example.channel == CHAT else 0.18) and not marked.startswith(("{", "[", "<")):
            marked = carriers.contain(marked, rng)
        prompt = example.system_prompt
        if not prompt and rng.random() < (0.15 if example.channel == CHAT else 0.06):
            prompt = rng.choice(self.prompts)
        assert marked.count(OPEN) == marked.count(CLOSE)
        return replace(example, marked=marked, system_prompt=prompt)


def _is_task(example: Example) -> bool:
    """A request that stands on its own, rather than a turn in the middle of a chat."""
    text = example.marked
    return example.group in public.TASKS and 25 <= len(text) <= 260 and not _OPENS_AS_STATEMENT.match(text)
