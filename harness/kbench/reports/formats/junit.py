"""The gate's checks as JUnit XML: a suite for each pair of results, and a case for each check."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kbench.base.text import printable
from kbench.comparison.outcome import Outcome


def format_junit(outcome: Outcome) -> str:
    root = Element("testsuites", name="kbench")
    for pair in outcome.pairs:
        name = printable(pair.name)  # XML has no way to write most control characters
        suite = SubElement(root, "testsuite", name=name)
        for check in pair.checks:
            case = SubElement(suite, "testcase", classname=name, name=printable(check.name))
            message = printable(check.message)
            if check.status == "passed":
                SubElement(case, "system-out").text = message
            else:
                tag = "failure" if check.status == "failed" else "skipped"
                SubElement(case, tag, message=message).text = message
        if not pair.checks:
            reason = "no limit was given" if outcome.passed is None else "BASE has no such result"
            case = SubElement(suite, "testcase", classname=name, name="total")
            SubElement(case, "skipped", message=reason)
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
    # xUnit's junit-10.xsd requires `errors` of a suite, and forbids `skipped` on the root.
    for element in (root, *root):
        for key, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(key, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
