"""Say whether a build failed, and why: the verdict, its causes and the report."""

from viewer.diagnosis.causes import Cause
from viewer.diagnosis.diagnosis import Diagnosis, diagnose
from viewer.diagnosis.verdict import has_job_ended
from viewer.formats.rules import Verdict

__all__ = ["Cause", "Diagnosis", "Verdict", "diagnose", "has_job_ended"]
