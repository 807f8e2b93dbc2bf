"""Write arff/tickets.csv and arff/tickets-new.csv: made-up support tickets for the tutorial."""

import csv
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parents[1] / "arff"
SENTENCES = {
    "billing": [
        "I was charged twice",
        "the invoice has the wrong total",
        "please send a receipt",
        "my card was declined",
    ],
    "login": ["I cannot sign in", "the password reset never arrives", "my account is locked", "the code has expired"],
    "delivery": ["the parcel is late", "tracking shows no update", "it went to my old address", "the box was damaged"],
    "bug": ["the page is blank", "the app crashes on start", "saving gives an error", "the export is broken"],
    "refund": ["I want my money back", "please undo the payment", "how do I return it"],
}
SHARES = np.array([0.3, 0.25, 0.2, 0.17, 0.08])
FILLERS = ["hello", "this began yesterday", "can you help", "thanks in advance", "it is urgent", "I wrote before"]
HEADER = ["ticket_id", "created", "customer", "region", "amount", "failed_logins", "message", "tags"]
OLD_ROWS = 500
NEW_ROWS = 100


def tickets(rng: np.random.Generator) -> Iterator[list[object]]:
    for number in range(OLD_ROWS + NEW_ROWS):
        tags = sorted(rng.choice(list(SENTENCES), rng.choice([1, 2], p=[0.7, 0.3]), replace=False, p=SHARES))
        # Some tickets do not say what they are about, and some mention something else.
        topics = [tag for tag in tags if rng.random() < 0.85]
        topics += list(rng.choice(list(SENTENCES), rng.binomial(1, 0.15)))
        sentences = [rng.choice(SENTENCES[topic]) for topic in topics]
        sentences += list(rng.choice(FILLERS, 2, replace=False))
        amount = rng.lognormal(4.5 if {"billing", "refund"} & set(tags) else 2.5, 1)
        yield [
            f"T{number + 1:04}",
            date(2025, 1, 1) + timedelta(days=number // 2),
            f"C{rng.integers(60):02}",
            rng.choice(["EU", "NA", "APAC"]),
            f"${amount:,.2f}" if rng.random() < 0.9 else "",
            rng.poisson(3 if "login" in tags else 0.3),
            " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in rng.permutation(sentences)),
            ";".join(tags),
        ]


def main() -> None:
    rows = list(tickets(np.random.default_rng(0)))
    for name, part in (("tickets.csv", rows[:OLD_ROWS]), ("tickets-new.csv", rows[OLD_ROWS:])):
        with open(FOLDER / name, "w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, lineterminator="\n").writerows([HEADER, *part])


if __name__ == "__main__":
    main()
