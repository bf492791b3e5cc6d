"""Files that are refused by name, since reading their lines as reviews would be wrong."""

import re

from cmvfuse.pipeline.ingest.readers.entries import FileFault
from cmvfuse.pipeline.ingest.readers.formats.head import Head
from cmvfuse.pipeline.ingest.readers.records.text_column import is_named_as_text

_SAVE = "save it as xlsx, CSV or plain text."
_UNPACK = "unpack it first; of the packed formats, only gzip is read."
_PARSES = "give the texts themselves. Parses are named by a parser's `path` in params.yaml."
_AS_TEXT = " If each whole line is a text, pass `--format text`."

_SUFFIXES = dict.fromkeys(("xls", "xlsb", "ods", "numbers", "doc", "docx", "pdf"), _SAVE)
_SUFFIXES |= dict.fromkeys(("zip", "bz2", "xz", "zst", "7z", "tar", "tgz"), _UNPACK)
_STARTS = (
    (rb"\xd0\xcf\x11\xe0", "an old or password-protected Office file", _SAVE),
    (rb"%PDF-|\{\\rtf", "a PDF or RTF document", _SAVE),
    (rb"\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd|7z\xbc\xaf", "a packed file", _UNPACK),
)
_TEXTS = (
    (
        r"version https://git-lfs\.",
        "a Git LFS pointer, not the data",
        "run `git lfs pull` in its repository, or download the file itself.",
    ),
    (r"outs:\s+- md5:", "a DVC pointer, not the data", "run `dvc pull`, and name the file itself."),
    (
        r"(?i)<(!doctype html|html\b)",
        "a web page, not the data",
        "download the raw file, or export the reviews as CSV.",
    ),
    (
        r"(\[\s*)?\{\s*[ub]?'[^'\n]*':",
        "Python's print of dictionaries, which is not valid JSON",
        "write each record with `json.dumps`.",
    ),
    (r"(?i)(%.*\n\s*)*+@relation\s", "a Weka ARFF file", _SAVE),
    (r"-- .*\bdump\b|(INSERT INTO|CREATE TABLE|DROP TABLE) ", "a dump of SQL", _SAVE),
    (r"(#.*\n)*+1(-\d+)?(\t\S+){5}\t[\d_]+(\t\S+){3}\r?\n", "a CoNLL-U file of parses", _PARSES),
    (r"(#.*\n\s*)*?# ::(id|snt) |\((ROOT|TOP|S)? \([A-Z]+[ -]", "a file of parses", _PARSES),
)
_LABEL = "(?i:positive|negative|neutral|pos|neg|neu)"
_LINES = (
    (rf".*[@#:|;,\t.!?] ?{_LABEL}$|.* (-1|[0-4]|[0-5]\.0)$", "each line ends with a label"),
    (rf"\W?{_LABEL}\W", "each line starts with a label"),
    (r"(-1|[0-4]) (?!stars?\b)\S", "each line starts with a number, perhaps a label"),
    (r"(\S+[/\\|_](O|[BITES]([-_]\w+)?)( |$)){2,}+$", "each word has a tag, as in `tea/B-POS`"),
    (r"([^#]*\])? ?##[^#\s]", "each line has Hu and Liu's marks before `##`"),
    (r"\w+/\w+: ", "each line is a field of a record, as in `review/text:`"),
    (r"\d+ {2,}\S", "its lines are rows as pandas prints them"),
    (r"\|.*\|$", "it is a table drawn with bars, as in Markdown"),
)
_PRINTED = re.compile(r"""(\w*[(\[]+(\w+=)?([\d.]+, )*[ub]?['"].*[)\]],?|b'.*'|b".*")$""")
_FIELD = re.compile(r"(?:- )?(\w[\w ]{0,30}):(?: |$)")


def check(head: Head) -> None:
    if head.suffix in _SUFFIXES:
        raise FileFault(f".{head.suffix} files are not read", _SUFFIXES[head.suffix])
    for start, kind, fix in _STARTS:
        if re.match(start, head.start):
            raise FileFault(f"it is {kind}", fix)
    for text, kind, fix in _TEXTS:
        if re.match(text, head.text):
            raise FileFault(f"it is {kind}", fix)


def check_is_plain(head: Head) -> None:
    """No format recognised the file. Refuse it if its lines are more than texts all the same."""
    if problem := _structure(head):
        raise FileFault(problem, f"save it as a table with a header and a text column.{_AS_TEXT}")


def _structure(head: Head) -> str | None:
    if head.mostly(_PRINTED.match):
        return "its lines are values as Python prints them"
    names = [found[1] for found in map(_FIELD.match, head.filled_lines) if found]
    has_records = 1 < len(set(names)) <= len(names) / 2
    if has_records and head.mostly(_FIELD.match) and any(map(is_named_as_text, names)):
        return f"each line is a field of a record, as in `{names[0]}:`"
    for line, problem in _LINES:
        if len(head.filled_lines) > 2 and head.mostly(re.compile(line).match):
            return problem
    return None
