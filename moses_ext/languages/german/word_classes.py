"""These are the closed word classes of German, in lower case."""

import re
from functools import lru_cache


def word_set(words: str) -> frozenset[str]:
    """Return the words of a text. An underscore joins those of a phrase."""
    return frozenset(word.replace("_", " ") for word in words.split())


def _declined(stems: str) -> frozenset[str]:
    endings = ("", "e", "em", "en", "er", "es")
    return frozenset(stem + ending for stem in stems.split() for ending in endings)


CLAUSE_ENDS = word_set(", . ; : ! ? und oder - – ( ) &quot; “ ” « »")
QUOTES = word_set("&quot; &apos; „ “ ” « » ‚ ‘")
ARTICLES = word_set("der die das den dem des")
# After these, an adjective has the mixed declension.
EIN_WORDS = "ein kein mein dein sein ihr unser"
DETERMINERS = ARTICLES | _declined(f"{EIN_WORDS} eur dies jen jed welch manch solch all beid")

DATIVE_PREPOSITIONS = word_set("aus außer bei mit nach seit von zu gegenüber gemäß entgegen samt")
ACCUSATIVE_PREPOSITIONS = word_set("durch für gegen ohne um wider")
TWO_WAY_PREPOSITIONS = word_set("an auf hinter in neben über unter vor zwischen")
GENITIVE_PREPOSITIONS = word_set("""
    aufgrund wegen trotz während statt anstatt anstelle innerhalb außerhalb angesichts infolge
    hinsichtlich bezüglich mittels mithilfe anhand einschließlich jenseits seitens zugunsten""")
# A verb often asks for one of these.
GOVERNED_PREPOSITIONS = word_set("an auf aus für gegen mit über um von vom zu zum zur")
GENITIVE_STARTS = word_set("des der eines einer dieses dieser")
CONTRACTIONS = {
    "im": ("in", "dem"),
    "am": ("an", "dem"),
    "vom": ("von", "dem"),
    "zum": ("zu", "dem"),
    "beim": ("bei", "dem"),
    "zur": ("zu", "der"),
    "ins": ("in", "das"),
}
PREPOSITIONS = (
    DATIVE_PREPOSITIONS
    | ACCUSATIVE_PREPOSITIONS
    | TWO_WAY_PREPOSITIONS
    | GENITIVE_PREPOSITIONS
    | frozenset(CONTRACTIONS)
    | word_set("ab bis laut dank pro per je via binnen entlang zufolge ans aufs fürs ums")
)

COORDINATORS = word_set("und oder aber doch denn sondern sowie")
SUBORDINATORS = word_set("""
    dass daß ob wenn weil da als wie obwohl obgleich falls sofern bevor ehe nachdem sobald solange
    indem damit sodass seitdem wohingegen wobei soweit zumal wo wer was wann warum wieso weshalb""")
# A pronoun of these may refer back to a noun, and then shows its gender.
BACK_REFERENCES = word_set("er sie es ihn ihm dessen deren dieser jener") | _declined(
    "sein ihr welch"
)
SUBJECTS = word_set("ich du er sie es wir ihr man")
REFLEXIVES = word_set("sich mich dich uns euch")
OBJECTS = REFLEXIVES | word_set("mir dir ihn ihm ihnen")
_PRONOUNS = (
    SUBJECTS
    | OBJECTS
    | word_set("""
    wen wem denen jemand jemanden jemandem etwas selbst selber einander dessen deren""")
)
COPULAS = word_set("bin bist ist sind war waren sei wäre wird werden wurde wurden bleibt")
AUXILIARIES = word_set("""
    bin bist ist sind seid war warst waren wäre wären sei seien gewesen sein habe hast hat haben
    habt hatte hatten hätte hätten gehabt werde wirst wird werden werdet wurde wurden würde würden
    worden kann kannst können könnt könne konnte konnten könnte könnten muss muß musst müssen müsse
    musste mussten müsste müssten soll sollst sollen solle sollte sollten will willst wollen wolle
    wollte wollten darf darfst dürfen dürfe durfte durften dürfte dürften mag mögen möchte möchten
    lassen lässt ließ ließen gibt gab gebe geben geht ging""")
PARTICLES = word_set("""
    ab an auf aus bei ein fest fort her hin los mit nach statt teil um vor weg weiter zu zurück
    zusammen durch dar heraus hervor hinzu vorbei bekannt nieder wahr voran voraus entgegen über
    hinaus herum bereit frei nahe herunter hinunter herein hinein überein""")
SOMETIMES_INSEPARABLE = ("über", "um", "durch", "unter", "voll", "wieder", "wider", "hinter")
MAY_BE_SEPARABLE = (*sorted(PARTICLES), *SOMETIMES_INSEPARABLE, "sicher", "dazu", "fehl")
_OTHER_SMALL_WORDS = _declined("viel wenig einig ander mehrer meist letzt nächst") | word_set("""
    so auch noch mehr ja nein mal hier dort dann nun zwar desto umso sowohl entweder also eben wohl
    mehrere weniger ganz gar sehr erst immer gleich recht schon nur wieder heute""")
# These may be swapped like any other adverb, though they are never a noun or a verb.
PLAIN_ADVERBS = word_set("schon nur wieder nun bitte")
_PRONOMINAL_ADVERB = re.compile(
    "(dar?|wor?|hier)(an|auf|aus|bei|durch|für|gegen|in|mit|nach|über|um|unter|von|vor|zu)"
)
_FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | COORDINATORS
    | SUBORDINATORS
    | BACK_REFERENCES
    | _PRONOUNS
    | AUXILIARIES
    | PARTICLES
    | _OTHER_SMALL_WORDS
) - PLAIN_ADVERBS

# No learnt entry replaces these, or brings them in.
LOGICAL_WORDS = PARTICLES | word_set("""
    und oder sondern dass daß ob als wie wo wer was wann wen wem denen jemand jemanden etwas selbst
    einander dessen deren ja mehr weniger andere anderen anderer anderes anderem""")
LOGICAL_WORDS |= {
    article + rest for article in ARTICLES for rest in ("jenige", "jenigen", "selbe", "selben")
}
# These mean something else, or nothing, in another place of their clause.
STAY_FIRST = word_set("so da ja ganz sehr je desto umso zwar hinzu dazu")
STAY_INSIDE = word_set("""
    so auch noch mehr ja mal eben wohl ganz gar sehr erst immer gleich recht schon nur wieder etwa
    fast einfach wirklich bereits sogar genau gerade selbst etwas viel wenig weniger als bis
    ebenfalls kurz lange völlig vollkommen ausschließlich lediglich sowohl weder
    insbesondere besonders zumindest mindestens""")
# After a noun, these may still belong to its phrase.
CLOSE_A_PHRASE = word_set("hin her zufolge wie als sowie bzw. beziehungsweise")
# These announce a clause that follows.
CORRELATES = word_set("dann so nur erst immer auch deshalb darum deswegen dazu genug")

# These phrases stand wherever one adverb can.
ADVERBIALS = word_set("""
    zum_beispiel darüber_hinaus vor_allem im_moment im_augenblick zur_zeit in_der_tat auf_jeden_fall
    im_allgemeinen in_der_regel im_grunde im_wesentlichen zum_teil zum_glück vor_kurzem nach_wie_vor
    immer_noch noch_immer noch_einmal immer_wieder des_weiteren aus_diesem_grund in_zukunft
    in_wirklichkeit in_erster_linie ein_wenig ein_bisschen im_übrigen bis_jetzt ab_und_zu
    in_der_zwischenzeit nach_und_nach zum_ersten_mal in_kürze letzten_endes
    zu_beginn am_anfang im_prinzip im_voraus seit_kurzem auf_einmal""")

# No word of these idioms is ever replaced.
IDIOMS = word_set("""
    nicht_nur nur_noch immer_wieder hin_und_wieder wieder_einmal mal_wieder wieder_mal schon_mal
    schon_immer immer_schon schon_gar schon_wieder bis_jetzt ab_jetzt so_sehr zu_sehr wie_sehr
    sehr_wohl sehr_viel auch_wenn wenn_auch auch_immer auch_nur auch_noch auch_nicht auch_schon
    als_auch sondern_auch aber_auch oder_aber nur_weil ja_aber gerade_jetzt alle_anderen wenn_nötig
    in_etwa nicht_sofort aufrecht_zu_erhalten nur_dann für_immer wie_immer
    selbst_wenn nicht_einmal noch_nicht_einmal nicht_mal noch_nicht_mal""")

_NEGATION = re.compile(
    "nicht.*|nie|niemals|niemand(e[mns])?|nirgend.*|weder|ohne|kein.*|kaum|nein|selten|nimmer"
)
_NUMBER_WORD = re.compile(
    "((ein|zwei|drei|vier|fünf|sechs?|sieb(en)?|acht|neun|zehn|elf|zwölf|zwanzig|dreißig|zig|und"
    "|hundert|tausend)+|null|eins|erst|dritt|acht?|halb|hälfte|doppelt|dutzend|anderthalb)"
    "(s?t)?(e[mnrs]?|el|ens|mal|fach(e[mnrs]?)?)?"
    "|(million|milliarde|billion)(en|n)?|mio|mrd"
)
_MEASURES = re.compile(
    "(montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonnabend|sonntag|gestern|morgen|abend"
    "|januar|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember|nacht"
    "|sekunde|minute|stunde|tag|woche|monat|jahr|jahrzehnt|jahrhundert|uhr|prozent|euro|dollar"
    "|pfund|cent|grad|(kilo|zenti|milli)?(meter|gramm|liter)|meile|tonne|km|kg|mg|ml"
    "|nord|süd|ost|west|herr)(e|en|n|es|s)?"
)


def is_measure(word: str) -> bool:
    """Return whether the word is a unit, a day, a month or the like."""
    return _MEASURES.fullmatch(word) is not None


def negates(word: str) -> bool:
    """Return whether the word is `nicht`, `kein` or the like."""
    return _NEGATION.fullmatch(word) is not None


def points_back(word: str) -> bool:
    """Return whether the word is `diese`, `dabei`, `andere` or the like."""
    is_determiner = word.startswith(("dies", "solch", "ander", "weiter", "sonstig", "ähnlich"))
    return is_determiner or word == "das" or _PRONOMINAL_ADVERB.fullmatch(word) is not None


def preposition_in(word: str) -> str | None:
    """Return the preposition of a word such as `dafür`, `hierfür` or `wofür`."""
    found = _PRONOMINAL_ADVERB.fullmatch(word)
    return found and found[2]


def is_function_word(word: str) -> bool:
    """Return whether the word belongs to a closed class."""
    return word in _FUNCTION_WORDS or _PRONOMINAL_ADVERB.fullmatch(word) is not None


def is_number(word: str) -> bool:
    """Return whether the word is a number, in digits or in letters."""
    looks_like_one = word in DETERMINERS or word in ("und", "erst") or word.startswith("einfach")
    return word[:1].isdigit() or (not looks_like_one and _NUMBER_WORD.fullmatch(word) is not None)


@lru_cache(maxsize=1 << 17)
def states_a_fact(word: str) -> bool:
    """Return whether the word negates, counts, dates or measures, or is no plain word at all."""
    return negates(word) or not word.isalpha() or is_number(word) or is_measure(word)


@lru_cache(maxsize=1 << 17)
def is_fixed(word: str) -> bool:
    """Return whether the word belongs to a closed class, or states a fact."""
    return is_function_word(word) or states_a_fact(word)
