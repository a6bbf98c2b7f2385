"""These are the rules of German."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from moses_ext.languages.german.latin_spelling import latin_spelling
from moses_ext.languages.german.nouns import find_nouns
from moses_ext.languages.german.terms import (
    ADJECTIVE_ENDINGS,
    DETERMINERS,
    agreeing_forms,
    noun_like,
    term_forms,
)
from moses_ext.languages.german.verb_places import subject_verb_order
from moses_ext.languages.german.word_classes import PREPOSITIONS, is_function_word, negates
from moses_ext.languages.record import Language, words

if TYPE_CHECKING:
    from moses_ext.languages.grammar import Grammar, Ngrams


def _grammar(lm: "Ngrams") -> "Grammar":
    from moses_ext.languages.german.grammar import GermanGrammar  # It loads NumPy.

    return GermanGrammar(lm)


_NUMBERS = "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf"

LANGUAGE = Language(
    "de",
    common_words=words("der die das und ist nicht mit von"),
    abbreviations=words(
        """Abb Abk Abs Abschn Abt allg Anh Anl Anm Aufl Ausg Bd Bde bes Bl Bsp bspw Bspw bzgl Def
        Dipl Diss dt ebd Ebd ehem eigtl einschl engl entspr Evtl exkl Fa Fn Fr franz frz geb gem
        Gem gegr ggfs Ggf ggü Gl griech Hg Hr Hrsg Ing inkl insb insbes Jg Kap lat lt max med
        Mill min mind nat Pkt Pos rd rer Rn Sog Sp Tab Tel Tsd urspr Verf Vgl Vol Ziff zit zzgl
        z.B Z.B d.h D.h u.a v.a z.T i.d.R s.a phil jur habil Dr Prof Nr Art St ca bzw vgl sog"""
    ),
    final_abbreviations=words("usw etc usf ff al Jh Jhd Chr Str Mio Mrd Std Min Sek Co"),
    abbreviated_endings=("str",),
    openers=words(
        """Aber Alle Allerdings Alles Als Also Am An Andere Anschließend Auch Auf Aus Außerdem
        Bei Beide Beim Bereits Bis Bisher Da Dabei Dadurch Dafür Dagegen Daher Damals Damit
        Danach Dann Daran Darauf Daraus Darin Darüber Darum Das Dass Davon Dazu Dem Den Denn
        Dennoch Der Des Deshalb Die Dies Diese Diesem Diesen Dieser Dieses Doch Dort Du Durch Ein
        Eine Einem Einen Einer Eines Einige Er Erst Es Etwa Für Gleichzeitig Heute Hier Hierbei
        Hinzu Ich Ihr Ihre Im In Insgesamt Inzwischen Jede Jeder Jedes Jedoch Jetzt Kein Keine
        Laut Man Mehr Mein Meine Mit Nach Nachdem Neben Nicht Noch Nun Nur Ob Obwohl Oder Ohne
        Schließlich Schon Sein Seine Seit Seitdem Sie So Somit Später Trotz Trotzdem Um Und Unser
        Unsere Unter Viele Vom Von Vor Während Wann Warum Was Weil Welche Wenn Wer Wie Wir Wo Zu
        Zudem Zuerst Zum Zunächst Zur Zuvor Zwar Über"""
    ),
    before_ordinals=words(
        """der die das des dem den am im vom zum zur beim ins ans ein eine einem einen einer
        eines jede jedem jeden jeder jedes sein seine seinem seinen seiner seines ihr ihre ihrem
        ihren ihrer ihres mein meine meinem meinen meiner meines unser unsere unserem unseren
        unserer unseres diese diesem diesen dieser dieses dessen deren"""
    ),
    after_ordinals=words(
        """Januar Jänner Februar März April Mai Juni Juli August September Oktober November
        Dezember"""
    ),
    quotes="„“‚‘",
    spaces_signs=True,
    spaces_ellipsis=True,
    joins_compounds=True,
    # German papers quote English titles.
    conjunctions=words("und oder bzw sowie bis als noch u and or"),
    find_nouns=find_nouns,
    polite_pronouns=words("sie ihnen ihr ihre ihrem ihren ihrer ihres"),
    imperative_pronouns=words("sie"),
    endings=("e", "em", "en", "er", "es", "n", "s", "t", "te", "ten"),
    term_forms=term_forms,
    noun_like=noun_like,
    is_function_word=is_function_word,
    phrase_starts=DETERMINERS | PREPOSITIONS,
    determiners=DETERMINERS,
    agreeing_endings=ADJECTIVE_ENDINGS,
    agreeing_forms=agreeing_forms,
    subject_verb_order=subject_verb_order,
    latin_spelling=latin_spelling,
    negates=negates,
    grammar=_grammar,
    synonyms=Path(__file__).with_name("synonyms.tsv"),
    number_words={word: str(n) for n, word in enumerate(_NUMBERS.split())},
    labels=re.compile(
        r"abschnitte?n?|kapitel|absatz|artikel|anhang|tabelle|abbildung|abb\.|punkt|nr\.|version",
        re.IGNORECASE,
    ),
    links_numbers=words("und oder bis"),
    before_times=words("um"),
    after_times=words("uhr"),
)
