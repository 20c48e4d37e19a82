"""The program that the demo slows down."""

from collections import Counter


def normalise(word: str) -> str:
    return "".join(letter.casefold() for letter in word if letter.isalnum())


def count_words(text: str) -> dict[str, int]:
    return dict(Counter(text.split()))
