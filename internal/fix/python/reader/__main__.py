"""Describes a Pulumi program's uses of some providers, without running it.

The request on standard input has the text of each file. The answer is a source.Program, as JSON.
"""

from __future__ import annotations

import json
import sys
import warnings

from flow import Flow
from relevance import program_files
from report import describe
from statements import settle


def main() -> None:
    warnings.simplefilter("ignore")  # The parser's warnings are about the user's code.
    sys.setrecursionlimit(5000)
    request = json.load(sys.stdin.buffer)
    flow = Flow(request["packages"])
    for name in sorted(program_files(request["files"])):
        flow.load(name, request["files"][name])
    settle(flow)
    json.dump(describe(flow), sys.stdout)


main()
