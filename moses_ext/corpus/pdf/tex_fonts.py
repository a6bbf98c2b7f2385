"""These functions spell out TeX's bitmap fonts, which give a glyph's code but not its character.

pdfLaTeX embeds such fonts when it has no outline for them. The codes are those of its encodings
T1 and OT1 for text, and TS1 for symbols ("LaTeX font encodings", Mittelbach et al.).
"""

from collections.abc import Sequence


def _from(first_code: int, characters: Sequence[str]) -> dict[int, str]:
    return dict(enumerate(characters, first_code))


_LIGATURES = ["ff", "fi", "fl", "ffi", "ffl"]
_BOTH = {0x27: "’", 0x60: "‘"}
_T1 = (
    _BOTH
    | _from(0x00, "`´ˆ˜¨˝˚ˇ˘¯˙¸˛‚‹›“”„«»–—")
    | _from(0x17, ["", "0", "ı", "j", *_LIGATURES])
    | _from(0x7F, "-ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£")
    | {0xD7: "Œ", 0xDF: "SS", 0xF7: "œ", 0xFF: "ß"}
)
_OT1 = (
    _BOTH
    | _from(0x00, "ΓΔΘΛΞΠΣΥΦΨΩ")
    | _from(0x0B, [*_LIGATURES, *"ıj`´ˇ˘¯˚¸ßæœøÆŒØ"])
    | _from(0x7B, "–—˝˜¨")
    | {0x22: "”", 0x5C: "“", 0x5E: "ˆ", 0x5F: "˙"}
)
_TS1 = {0x84: "†", 0x85: "‡", 0x87: "‰", 0x88: "•", 0x97: "™", 0xBF: "€", 0xD6: "×", 0xF6: "÷"} | {
    code: chr(code) for code in (0xA3, 0xA5, 0xA7, 0xA9, 0xAE, 0xB0, 0xB1, 0xB5, 0xB6, 0xB7)
}
# Ligatures and umlauts are frequent in one encoding at codes that are rare in the other.
_SIGNS_OF_OT1 = frozenset([0x0B, 0x0C, 0x19, 0x5C])
_SIGNS_OF_T1 = frozenset([0x1B, 0x1C, 0x1D, *range(0xC0, 0x100)])


def spell_out(codes: Sequence[int], is_raw: Sequence[bool]) -> list[str]:
    """Return the text for each code of a page. `is_raw` marks the codes of bitmap fonts."""
    raw = [code for code, flag in zip(codes, is_raw, strict=True) if flag]
    is_ot1 = sum(c in _SIGNS_OF_OT1 for c in raw) > sum(c in _SIGNS_OF_T1 for c in raw)
    table = _OT1 if is_ot1 else _T1
    # With outlines for the text, the only bitmaps are symbols.
    has_raw_text = any(chr(code).isascii() and chr(code).isalpha() for code in raw)
    texts = [
        table.get(code, chr(code)) if flag else chr(code)
        for code, flag in zip(codes, is_raw, strict=True)
    ]
    for at, code in enumerate(codes):
        if is_raw[at] and code in _TS1:
            before, after = "".join(texts[max(0, at - 1) : at]), "".join(texts[at + 1 : at + 2])
            is_umlaut = code in (0xD6, 0xF6) and (before.isalpha() or after.isalpha())
            is_in_a_word = before.isalpha() and after.islower()
            if is_ot1 or not has_raw_text or not (is_umlaut or is_in_a_word):
                texts[at] = _TS1[code]
    return texts
