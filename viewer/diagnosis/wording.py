"""Tell by its words what a line of no known shape says.

Words find no problems. They only choose among the last lines of a command that failed or a log that broke off.
"""

from enum import Enum, auto

from viewer.text.patterns import compiled


class Wording(Enum):
    FAILED_TEST = auto()  # it holds a test runner's mark of failure
    FINDING = auto()  # it names a place in a file, or is labelled as an error
    COMPLAINT = auto()  # it is worded like a failure
    TALLY = auto()  # it says that something failed, or how many did, but not why
    ALL_CLEAR = auto()  # it says that something went well


_START, _END = r"(?<![\w/.=-])", r"(?![\w/=-]|\.\w)"  # of a word that is no part of a path or an option
_COMPLAINT = (
    rf"(?i){_START}(errors?|fail(s|ed|ures?|ing)?|fatal|cannot|can't|couldn't|could not|unable to|not found|no such"
    r"|no module|invalid|illegal|missing|denied|unexpected|undefined|unknown|unrecogni[sz]ed|unsupported|exceeded"
    r"|timed out|(does|did|is|was|are|has|have|do|will) ?n[o']t|(not|never) (defined|allowed|supported|met|match)"
    r"|not available|aborted|exception|mismatch|expected|refused|rejected|forbidden|unauthori[sz]ed|broken|violations?"
    r"|incorrect|must be|should be|wrong|bad|crashed|unresolved|out of date|too (many|long|large)"
    rf"|no( \S+){{1,3}} found){_END}"
)
_FAILED = rf"(?i){_START}fail(ed|ure){_END}"
_TEST_MARKS = r"FAIL|[✗✘✖❌]"
_FAILED_TEST = rf"{_START}FAIL(ED|URE)?(?![\w/=,'\"-]|\.\w)|(^|\s)[✗✘✖❌]\s"
_LABELLED = rf"{_START}(ERROR|FATAL|Fail(ed|ure)(?=:)|[Ee]rror(?=: )){_END}|[a-z](Error|Exception)[:)]"
_PLACE = (
    r"^\W*+(\S+: )?[\w./\\:-]*\w\.[A-Za-z]\w*+(:\d+(:\d+(-\d+)?)?:? +\S|\(\d[,\d]*\):)"
    r"|^[A-Za-z][\w./-]*:\d+: |^\S+: line \d+: | at \S+ line \d+\.$"
)
_NOTE = r"(?i)\b(warn(ing)?|note|notice|info|debug|deprecat\w+)\b"
_COUNTED = r"(fail(ed|ures?|ing|s)?|errors?|errored|problems?(?! \(0 errors)|offen[cs]es?)"
_TALLY = (
    # 3 of 9 tests failed
    r"(?i)(?<![\w.:#/-])[1-9]\d*(/\d+)? ((of|out of) \d+ )?((sub)?(tests?|specs?|checks?|examples?|suites?) )?"
    rf"{_COUNTED}(?=$|[,.;:!)]| +(in |occurred|out of |of |found|generated|\W))"
    # Failures: 3
    rf"|(^\W*+|[,;] +)({_COUNTED}|timeout(?=:  )|cancelled) ?[:=]? +[1-9]\d*(/\d+)?( \w*tests?)?(\W*$|[,;])"
    # The build has failed
    r"|^\W*+(\w+ ){0,3}(build|tests?|checks?|suite|run|job|compilation|lint(ing)?|result:) (has |have )?fail(ed)?"
    r"(\W*$| in \d|\. | with | due to warnings)|^\W*+fail(ed|ure)?\W*$|\bfinished with (problems|status 'error')"
    r"|^[1-9]\d* files? would be reformatted"
    r"|\b(exited|failed) with (exit |error )?(code|status|exit):? [1-9]\d*\W*$|\bexit status [1-9]\d*$"
)
_TIMED_TEST = r"\sFAIL(ED)? +[\d.]+m?s\b"  # a test's own line, which may go on to its exit status
_USAGE = r"^(Usage|usage|USAGE|Synopsis)( of \S+)?:( +[A-Za-z./]|$)"
_BLAMES_WARNINGS = (
    r"(?i)warnings? (\w+ )?treated as errors?|too many warnings|due to (warnings? while|-Werror)"
    r"|warnings found and -Werror|warnings, treating as errors|No warnings can be incurred|Aborted with \d+ warnings"
)
_ALL_CLEAR = (
    r"(?i)\b(0|no|without) (\w+ )?(errors?|fail|issues|problems|offen|warnings|vulnerab)"
    r"|\b(errors?|fail(ed|ures?)?|aborted|pass)\W+0\b(?!\.\d)|^[\w\s]+: +0$"
    r"|^\W*(info\] )?(ok|pass(ed)?|[✓✔√])\s|[. ](ok|passed|skipped)$"
    r"|\b(expected(ly)? fail|failed \(todo\)|ignored\)|ignoring\b|retrying\b)"
)
# Advice, timings and shell traces, which close a command's output whatever went wrong.
_ASIDE = (
    r"\W*$|\s*\$ |\++ ?(exit|set|return|local|echo|\w+=)|\s*(at|from) \S+( \S+)?[:(]|(##)?\[command\]"
    r"|\S*make(\[\d+\])?: (Leaving|Entering)|(real|user|sys)\s+\d|exit (status|code) \d"
    r"|info Visit |Cleaning up |Uploading artifacts|\s*\[end of output\]|Transcript written on "
    r"|(?i:\W*+(info\]\W*+)?((note|hint|help): |(see|try|re-?run|run with|for (more|further)|get more help) "
    r"|(total|elapsed)( \w+)? time|time( elapsed)?:? +\d|(done|finished|completed) (in|at)\b|randomized with|$))"
)


def wording_of(text: str) -> Wording | None:
    if text.startswith("+"):  # a shell's trace, or a line of a diff
        return None
    if is_tally(text):
        return Wording.TALLY
    if _has(_ALL_CLEAR, text):
        return Wording.ALL_CLEAR
    if _has(_FAILED_TEST, text):
        return Wording.FAILED_TEST
    if _has(_LABELLED, text):
        return Wording.FINDING
    if _has(_PLACE, text):
        return Wording.COMPLAINT if _has(_NOTE, text) else Wording.FINDING
    return Wording.COMPLAINT if _has(_COMPLAINT, text) else None


def may_mark_a_test(text: str) -> bool:
    """Much cheaper than `wording_of`."""
    return _has(_TEST_MARKS, text) and _has(_FAILED_TEST, text)


def is_tally(text: str) -> bool:
    return _has(_TALLY, text) and not _has(_TIMED_TEST, text)


def opens_usage(text: str) -> bool:
    return _has(_USAGE, text)


def blames_warnings(text: str) -> bool:
    return _has(_BLAMES_WARNINGS, text)


def is_aside(text: str) -> bool:
    return bool(compiled(_ASIDE).match(text))


def says_failed(text: str) -> bool:
    return is_tally(text) or (_has(_FAILED, text) and not _has(_ALL_CLEAR, text))


def _has(pattern: str, text: str) -> bool:
    return bool(compiled(pattern).search(text.rstrip()))
