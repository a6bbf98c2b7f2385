"""The same two pairs in every format, with the features that each specification allows."""
# ruff: noqa: E501

PAIRS = [
    "Save the file & close it.\tDatei speichern & schließen.",
    'Say "yes" now.\tSag „ja“ dazu.',
]

TMX = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4">
<header srclang="en-US" segtype="sentence"><note>No text.</note></header>
<body>
<tu><prop type="x">No text.</prop>
<tuv xml:lang="en-US"><seg>Save the <bpt i="1">&lt;a title="<sub>No text.</sub>"&gt;</bpt>file<ept
i="1">&lt;/a&gt;</ept> &amp; <hi>close</hi> it.</seg></tuv>
<tuv xml:lang="DE"><note>No text.</note><seg>Datei speichern &amp;<ph>&lt;br/&gt;</ph>schließen.</seg>
</tuv></tu>
<tu><tuv xml:lang="en-US"><seg>Not translated.</seg></tuv></tu>
<tu><tuv lang="de_DE"><seg>Sag&#x1E;„ja“
dazu.</seg></tuv><tuv lang="en"><seg><![CDATA[Say "yes"]]><!-- No text. --> now.</seg></tuv></tu>
</body>
</tmx>
"""

XLIFF_1 = """<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" target-language="de-DE" datatype="html" original="a"><body>
<trans-unit id="1"><source>Save the file &amp; close it. Say "yes" now.</source>
<seg-source><mrk mtype="seg" mid="1">Save the <g id="1">file</g> &amp; close it.</mrk>
<mrk mtype="seg" mid="2">Say "yes"<x id="2" ctype="lb"/>now.</mrk></seg-source>
<target><mrk mtype="seg" mid="2">Sag „ja“ dazu.</mrk>
<mrk mtype="seg" mid="1">Datei <ph id="3">{b}</ph>speichern &amp; schließen.</mrk></target>
</trans-unit>
<trans-unit id="2"><source>Open.</source><alt-trans><target>Offen.</target></alt-trans></trans-unit>
<trans-unit id="3"><source>New.</source><target state="needs-translation">New.</target></trans-unit>
<group translate="no"><trans-unit id="4"><source>x</source><target>x</target></trans-unit></group>
</body></file>
</xliff>
"""

XLIFF_2 = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en"
trgLang="de"><file id="f"><unit id="1">
<originalData><data id="d">No text.</data></originalData>
<segment><source>Save the <pc id="1">file</pc> &amp; close it.</source>
<target>Datei <sc id="1"/>speichern<ec startRef="1"/> &amp; schließen.</target></segment>
<ignorable><source> </source></ignorable>
<segment><source>Say<cp hex="000B"/>"yes" now.</source><target>Sag „ja“ dazu.</target></segment>
</unit></file></xliff>
"""

PO = r"""# A comment.
msgid ""
msgstr ""
"Content-Type: text/plain; charset=UTF-8\n"
"Language: de_DE\n"

#, fuzzy
msgid "Open."
msgstr "Offen."

#: main.c:1
msgid "Not translated."
msgstr ""

#, fuzzy
#~ msgid "Old."
#~ msgstr "Alt."

#, c-format
msgctxt "menu"
msgid ""
"Save the file "
"& close it.\n"
msgid_plural "Say \"yes\"\tnow."
msgstr[0] "Datei speichern & schlie\303\237en."
msgstr[1] "Sag „ja“ dazu."
"""

WMT_XML = """<?xml version="1.0" encoding="utf-8"?>
<dataset id="newstest"><collection id="general">
<doc id="a" origlang="en">
<src lang="en"><p><seg id="1">Save the file &amp; close it.</seg><seg id="2">Say "yes" now.</seg></p>
</src>
<ref lang="de" translator="A"><p><seg id="1">Datei speichern &amp; schließen.</seg>
<seg id="2">Sag „ja“ dazu.</seg></p></ref>
<ref lang="de" translator="B"><p><seg id="1">Zweite Referenz.</seg></p></ref>
<hyp lang="de" system="x"><p><seg id="1">Ausgabe.</seg></p></hyp>
</doc>
<doc id="b" testsuite="x"><src lang="en"><p><seg id="1">No text.</seg></p></src></doc>
</collection></dataset>
"""

SGML = """<mteval>
<srcset setid="t" srclang="English">
<DOC docid="a"><p><seg id=1>Save the file & close it.</seg></p></DOC>
<doc docid="b"><title>No text.</title><seg id="1">
Say &quot;yes&quot; now. </seg><!-- <seg id="2">No text.</seg> --></doc>
</srcset>
<refset setid="t" srclang="any" trglang="de">
<doc sysid="ref" docid="b"><seg id="1">Sag „ja“ dazu.</seg></doc>
<doc sysid="ref" docid="a"><seg id="1">Datei speichern &amp; schlie&#223;en.</seg></doc>
<doc sysid="ref2" docid="a"><seg id="1">Zweite Referenz.</seg></doc>
</refset>
</mteval>
"""

JSON_LINES = r"""{"translation": {"en": "Save the file &\nclose it.", "de": "Datei speichern & schlie\u00dfen."}}

{"id": 2, "en": "Say \"yes\" now.", "de-DE": "Sag „ja“ dazu."}
{"en": "Not translated.", "de": null}
"""

CSV = """id;English;German
1;"Save the file &
close it.";Datei speichern & schließen.
;;
2;"Say ""yes"" now.";Sag „ja“ dazu.
"""

SAMPLES = {
    "a.tmx": TMX,
    "a.xlf": XLIFF_1,
    "a.xliff": XLIFF_2,
    "a.po": PO,
    "a.xml": WMT_XML,
    "a.sgm": SGML,
    "a.jsonl": JSON_LINES,
    "a.csv": CSV,
    "a.tsv": "\n".join([*PAIRS, ""]),
}
