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
    r"|(is|are) required|out of sync|not (set|formatted|permitted)|below (the )?(\w+ )?(threshold|minimum)"
    r"|already exists"
    rf"|no( \S+){{1,3}} found){_END}"
)
_FAILED = rf"(?i){_START}fail(ed|ure){_END}"
TEST_MARKS = ("FAIL", "✗", "✘", "✖", "❌")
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
_PASSES_ON = (
    r"(?i)\b(command|process|script|task|child|step|job|build|worker)\b.*\b(failed|exited|finished|terminated|returned)"
    r" with (a )?(non-?zero|(exit|error|return|status)[ _]?(code|status|value)?:? ?-?[1-9]|code:? [1-9]|[1-9]\d*\W*$)"
    r"|\b(returned|gave) (a )?non-?zero|non-?zero exit|\b(exec|java|apply) returned: [1-9]|Error: Command failed(:|$)"
    r"|\b(see|check|review)( the)? (\w+ ){0,2}(logs?|output|errors?|reports?|messages?)( \w+)?"
    r" (above|for (\w+ )?(detail|info))"
    r"|\bsee above\b|\b(one or more|some|there (were|are)) (\w+ )?"
    r"(errors|failures|failing tests|(tests|checks|jobs) failed)"
    r"|\berror compiling objects|\bcompil(e|ation) failed(;|\W*$)|\b[\w-]+-wrapper failed|\.xml:\d+: Tests? \S* ?failed"
    r"|\berror occurred while executing this line|\bbuild failed because of"
    r"|\berror (during|while running) (\w+ ){1,2}execution\W*$"
    r"|\b(lint\w*|issues|errors|problems) found\W*$"
    r"|^\W*+(error\W+)?(too many (retries|attempts|errors)|abort(ed|ing)\W*$|giving up|exiting\b"
    r"|(\w+ ){1,2}failed[.!] +\w+ing\b)"
    r"|\b(buildx|make|docker|ninja|cargo|npm|yarn|pnpm|gradle|mvn) failed with\b|^\W*+(error\W+)?(\w+ ){1,3}failed\W*$"
)
_FEWEST_WORDS = 2  # a complaint of no more does not say what it is about
_HEADING = r"Traceback \(most recent call last\):$|^\W*(?i:error|fatal)\W*$"
_RETRIES = (
    r"(?i)\b(retry(ing)?(?! (limit|count))|trying again|will try again|re-?attempting|attempt \W?\d+(/| of )\d+"
    r"|falling back|fall(s|ing)? ?back to|continuing( anyway| without|\W*$)|ignor(ed|ing)\)?\W*$"
    r"|non-?fatal|\.\.\.ignoring|(please|can( be)?|safely|safe to) ignore)"
)
_RECOVERS = r"(?i)\b(is (now )?(up|ready|healthy)|succeeded)\W*$|^\W*+(successfully |(\w+ ){1,3}successful(ly)?\W*$)"
_TIDIES_UP = (
    r"(?i)^\W*+(clean(ing)?[ -]?up|tear(ing)? ?down|stopping|shutting down|terminat(e|ing)|killing"
    r"|(dumping|collecting|printing|showing) (\w+ )?(logs|diagnostics)"
    r"|exception ignored (in|while)|error in atexit)\b"
)
_LIST_HEADING = r"(?i)^\W*+(\w+ ){0,3}(errors?|fail(ed|ures?|ing)|issues|problems|violations)(\(s\))?( \w+){0,2}:$"
_PASSED_TEST = r"^\s*([✓✔√✅] |ok \d* |--- PASS: |PASS\b|\[ +OK \])|\b(PASSED|\.\.\. ok)\b"
_TIMED_TEST = r"\sFAIL(ED)? +[\d.]+m?s\b"  # a test's own line, which may go on to its exit status
_USAGE = r"^(Usage|usage|USAGE|Synopsis)( of \S+)?:( +[A-Za-z./]|$)"
_BLAMES_WARNINGS = (
    r"(?i)warnings? (\w+ )?treated as errors?|too many warnings|due to (warnings? while|-Werror)"
    r"|warnings found and -Werror|warnings, treating as errors|No warnings can be incurred|Aborted with \d+ warnings"
)
_ALL_CLEAR = (
    r"(?i)\b(0|no|without) (\w+ )?(errors?|fail|issues|problems|offen|warnings|vulnerab)"
    r"|\b0 \w+ (aborted|failed)|\b(errors?|fail(ed|ures?)?|aborted|pass)\W+0\b(?!\.\d)|^[\w\s]+: +0$"
    r"|^\W*(info\] )?(ok|pass(ed)?|[✓✔√])\s|[. ](ok|passed|skipped)$"
    r"|\b(expected(ly)? fail|failed \(todo\)|ignored\)|ignoring\b|retrying\b)"
)
# Advice, timings and shell traces, which close a command's output whatever went wrong.
_ASIDE = (
    r"\W*$|\s*\$ |\++ ?(exit|set|return|local|echo|\w+=)|\s*(at|from) \S+( \S+)?[:(]|(##)?\[command\]"
    r"|\S*make(\[\d+\])?: (Leaving|Entering)|(real|user|sys)\s+\d|exit (status|code) \d"
    r"|\s*(fi|esac|done|else|then|do|EOF)\W*$|\W*(\w+ ){0,3}\W*https?://\S+$|Node\.js v\d|Terminate orphan process"
    r"|\s*(> *)?\d+ +[|│]( |$)|Dockerfile:\d+$|\d+ actionable tasks?: "
    r"|info Visit |Cleaning up |Uploading artifacts|\s*\[end of output\]|Transcript written on "
    r"|(?i:\W*+(info\]\W*+)?((note|hint|help): |(see|try|re-?run|run with|for (more|further)|get more help"
    r"|to (fix|learn|see|get|run|resolve|reproduce)|if (you|your|this)"
    r"|you (can|may)|learn more|read more|more (info|details)\w*:?) "
    r"|(total|elapsed)( \w+)? time|time( elapsed)?:? +\d|(done|finished|completed)( in\b| at\b|\W*$)"
    r"|randomized with|$))"
)


def wording_of(text: str) -> Wording | None:
    if text.startswith("+"):  # a shell's trace, or a line of a diff
        return None
    if is_tally(text):
        return Wording.TALLY
    if _has(_ALL_CLEAR, text):
        return Wording.ALL_CLEAR
    wording = _complaint_in(text)
    return Wording.TALLY if wording and passes_on_a_failure(text) else wording


def _complaint_in(text: str) -> Wording | None:
    if _has(_FAILED_TEST, text):
        return Wording.FAILED_TEST
    if _has(_LABELLED, text):
        return Wording.FINDING
    if _has(_PLACE, text):
        return Wording.COMPLAINT if _has(_NOTE, text) else Wording.FINDING
    if not _has(_COMPLAINT, text):
        return None
    return Wording.COMPLAINT if len(text.split()) > _FEWEST_WORDS else Wording.TALLY


def names_a_place(text: str) -> bool:
    """Whether it starts with a file and a line in it."""
    return _has(_PLACE, text)


def is_tally(text: str) -> bool:
    return _has(_TALLY, text) and not _has(_TIMED_TEST, text)


def passes_on_a_failure(text: str) -> bool:
    """Whether it only says that something else failed, or where to read why."""
    return _has(_PASSES_ON, text)


def is_heading(text: str) -> bool:
    """Whether it only announces a message, from which other output has cut it off."""
    return _has(_HEADING, text)


def retries(text: str) -> bool:
    """Whether it says that the work goes on after an error."""
    return _has(_RETRIES, text)


def recovers(text: str) -> bool:
    """Whether it says that something has worked after all."""
    return _has(_RECOVERS, text)


def tidies_up(text: str) -> bool:
    """Whether it announces work that follows a failure, and whose own errors did not cause it."""
    return _has(_TIDIES_UP, text)


def opens_a_list(text: str) -> bool:
    """Whether it says no more than that failures follow."""
    return _has(_LIST_HEADING, text)


def marks_a_pass(text: str) -> bool:
    return _has(_PASSED_TEST, text)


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
