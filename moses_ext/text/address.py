"""Some pronouns have a capital only where they address the reader, which the source tells."""

from collections.abc import Iterable, Sequence

from moses_ext.languages.record import Language


def pronoun_form(
    pronoun: str, source: Sequence[str], links: Iterable[int], origin: Language, target: Language
) -> str:
    """Return "Sie" or "sie" for a lowercased pronoun that translates the source's `links`."""
    third_person = origin.third_person | origin.impersonal
    evidence = {source[place].lower() for place in links}
    if not evidence & (origin.second_person | third_person):
        evidence = {word.lower() for word in source} - origin.impersonal
    # An order, such as "Take one", has no pronoun in English.
    is_order = pronoun in target.imperative_pronouns and not evidence & third_person
    return pronoun.capitalize() if is_order or evidence & origin.second_person else pronoun


def with_polite_address(
    words: Sequence[str], source: Sequence[str], origin: Language, target: Language
) -> list[str]:
    """Return a translation's words with "Sie" and "sie" told apart, where no links are known.

    Each is taken to translate the source's pronoun that stands at the most similar place.
    """
    found = list(words)
    if not origin.second_person:
        return found
    pronouns = origin.second_person | origin.third_person | origin.impersonal
    places = [place for place, word in enumerate(source) if word.lower() in pronouns]
    for place, word in enumerate(words):
        if word.lower() in target.polite_pronouns:
            expected = place * len(source) / len(words)
            distances = sorted((abs(other - expected), other) for other in places)
            nearest = [other for _, other in distances[:1]]
            found[place] = pronoun_form(word.lower(), source, nearest, origin, target)
    return found
