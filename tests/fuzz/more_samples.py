"""Small files for the readers of documents, of richer systems and of harvests."""

SYSTEM = """[input-factors]
0
[mapping]
0 T 0
0 G 0
[distortion-limit]
3
[weight-file]
sparse
[feature]
UnknownWordPenalty
WordPenalty
Distortion
PhraseDictionaryMemory name=TM num-features=4 path=table input-factor=0 output-factor=0
Generation name=G num-features=1 path=generation input-factor=0 output-factor=1
ClassLM name=CLM path=other.arpa classes=classes
WordTranslationFeature name=WT source-path=words target-path=words
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
Distortion0= 0.3
TM= 0.2 0.2 0.2 0.2
G= 0.1
CLM= 0.5
"""

LATTICE_SYSTEM = """[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
3
[feature]
UnknownWordPenalty
Distortion
InputFeature num-features=1 num-input-features=1 real-word-count=0
PhraseDictionaryMemory name=TM num-features=4 path=table input-factor=0 output-factor=0
[weight]
UnknownWordPenalty0= 1
Distortion0= 0.3
InputFeature0= 1
TM= 0.2 0.2 0.2 0.2
"""

OLD_SYSTEM = """[input-factors]
0
[mapping]
0 T 0
[ttable-file]
0 0 0 4 table
[lmodel-file]
8 0 3 lm.arpa
[ttable-limit]
20
[distortion-limit]
6
[weight-d]
0.3
[weight-l]
0.5
[weight-t]
0.2
0.2
0.2
0.2
[weight-w]
-1
"""

TEXTS = {
    "rich.ini": SYSTEM,
    "lattice.ini": LATTICE_SYSTEM,
    "old.ini": OLD_SYSTEM,
    "sparse": "WT_door~tür 0.5\nWT_OTHER~OTHER -1e-2\n",
    "words": "door\ntür\n",
    "classes": "das\t1\ndie\t1\ntür\t2\nist\t3\n",
    "generation": "".join(f"{w} X 0.5\n" for w in ("das", "die", "tür", "ist", "groß", "klein")),
    "lattice": "((('the',1.0,1),),(('door',0.6,1),('car',0.4,2),),(('is',1,1),),)\n" * 2,
    "network": "the 1.0\ndoor 0.6 car 0.3 *EPS* 0.1\n\nis 1\n\n",
    "ppdb": "[NN] ||| haus ||| gebäude ||| p(e|f)=1.2 p(f|e)=0.9 ||| 0-0\n"
    "[JJ] ||| klein ||| winzig ||| p(e|f)=2.5 p(f|e)=1 ||| 0-0\n",
    "openthesaurus": "# OpenThesaurus\nHaus;Gebäude (geh.)\nklein;winzig\n",
    "terms.tsv": "en\tde\ndoor\tPforte\nbig house\tVilla\n",
    "terms.tbx": "<martif>\n<termEntry>"
    '<langSet xml:lang="en"><tig><term>door</term></tig></langSet>\n'
    '<langSet xml:lang="de"><tig><term>Pforte</term><termNote>preferred</termNote></tig></langSet>'
    "</termEntry></martif>\n",
    "doc.txt": 'The door is big. See "www.example.org", 1,200.5 %s.\n\n  The <b>car</b> {0}\n',
    "doc.md": "---\na: 1\n---\n# The door\n\n1. The *house* is [big](a.md) `x`.\n> The car\n\n"
    "| the | door |\n|---|---|\n| is | big |\n\n```\ncode\n```\n",
    "doc.html": "<!DOCTYPE html>\n"
    '<html lang="en"><p title="The car">The <b>door</b> &amp; house<br>\n'
    "is big.</p><script>a<b</script><!-- x --></html>\n",
    "doc.srt": "1\n00:00:01,000 --> 00:00:02,500\n- The <i>door</i>\n- is big.\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nThe car\n",
    "doc.po": 'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n!=1;\\n"\n\n#, c-format\n'
    'msgid "The %d door"\nmsgid_plural "The car"\nmsgstr[0] ""\nmsgstr[1] ""\n',
    "doc.xlf": '<xliff version="1.2">\n<file source-language="en"><body><trans-unit id="1">\n'
    '<source>The <g id="1">door</g> <x id="2"/></source></trans-unit></body></file></xliff>\n',
    "doc.xliff": '<xliff version="2.0" srcLang="en">\n<file><unit id="1"><segment>\n'
    '<source>The <pc id="1">door</pc></source></segment></unit></file></xliff>\n',
    "oai.xml": "<OAI-PMH>\n<ListRecords><record><header><identifier>a</identifier><datestamp>2020"
    "</datestamp></header>\n<metadata><dc><title>Über</title></dc></metadata></record>"
    "<resumptionToken>7</resumptionToken></ListRecords></OAI-PMH>\n",
    "manifest.jsonl": '{"version": 1, "repository": "r", "identifier": "a", "datestamp": "2020", '
    '"status": "skipped", "title": ["Über"]}\n' * 2,
}
