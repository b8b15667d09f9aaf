"""A Pygments lexer for the body of one log line. It picks out a few things and leaves prose alone."""

from typing import ClassVar

from pygments.lexer import RegexLexer
from pygments.token import Comment, Generic, Name, Number, String, Text

from viewer.text.references import URL_PATTERN

Path = Name.Path
Url = Name.Url
Key = Name.Attribute
Caution = Generic.Caution
Success = Generic.Success
Info = Generic.Info

_PART = r"[\w\u0300-\u036f.~@+%-]"  # macOS writes a file name's accents as characters of their own
_END = r"(?![\w/-]|\.\w)"  # so that `error_codes.h` and `error-prone` stay plain
_PLACE = r"(?::\d++(?::\d++)?|\(\d++(?:,\d++)?\))"


class LogLexer(RegexLexer):
    name = "Log"
    # Each rule starts at the start of a word, and the last ones take a whole word, which keeps the time linear.
    tokens: ClassVar = {
        "root": [
            (r"[a-z]++ ++(?<!fatal )(?<!error )(?<!warning )|[\s,;:=(){}\[\]<>|*]++", Text),
            (URL_PATTERN, Url),
            (rf"(?:ERROR|ERR!?|FATAL|CRITICAL|SEVERE|PANIC|FAIL(?:ED|URE)?){_END}", Generic.Error),
            (r"(?:fatal error|[Ee]rror|[Ff]atal|panic)(?=:|\[\w+\]:| [A-Z]+\d+:)", Generic.Error),
            (r"[A-Z]\w*(?:Error|Exception)(?=:)", Generic.Error),
            (rf"WARN(?:ING)?{_END}|(?:warning|(?:[A-Z]\w*)?Warning)(?=:| [A-Z]+\d+:)", Caution),
            (rf"(?:PASS(?:ED)?|SUCCESS(?:FUL)?|OK){_END}", Success),
            (rf"(?:INFO|NOTICE){_END}|(?:note|help)(?=:)", Info),
            (rf"(?:DEBUG|TRACE|SKIP(?:PED)?){_END}", Comment),
            (r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d++)?(?:Z|[+-]\d\d:?\d\d)?", Comment),
            (r"\"[^\"]{0,300}+\"|'[^']{0,300}+'(?!\w)|‘[^’]{0,300}+’|`[^`']{0,300}+[`']", String),
            (rf"v?\d++(?>(?:[.,/]\d++)*)(?:%|[nµm]?s|[kKMGT]i?B)?{_END}|0x[0-9a-fA-F]++\b", Number),
            (r"-[\w-]++", Text),
            (rf"(?:[A-Za-z]:(?=\\)|{_PART}*+)(?>(?:[/\\]{_PART}++)+)[/\\]?{_PLACE}?", Path),
            (
                rf"{_PART}++(?<=[A-Za-z])(?=:\d|\(\d)(?:(?<=\.\w)|(?<=\.\w\w)|(?<=\.\w{{3}})|(?<=\.\w{{4}})){_PLACE}",
                Path,
            ),
            (r"[A-Za-z_][\w\u0300-\u036f.]*+(?==[^=\s])", Key),
            (rf"{_PART}++(?:'\w++)?|.", Text),
        ]
    }
