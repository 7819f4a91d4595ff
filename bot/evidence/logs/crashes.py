"""What Python, a shell or a CI runner prints when a process dies.

"Killed" and "Terminated" are left out, because a cancelled job shows them too.
"""

import re

STARTS = (
    r"Fatal Python |Windows fatal |Segmentation |Abort|Bus error|Illegal ins|Floating point |\+{3}"
    r"|Process completed |zsh: |\S++ line \d"
)
CRASH = re.compile(
    r"(?:Fatal Python error|Windows fatal exception): .+|(?<=\+\+\+ )Timeout(?= \+\+\+)"
    r"|(?<!\S)(?:Segmentation fault|(?<![a-z] )Aborted|Abort trap|Bus error"
    r"|Illegal instruction|Floating point exception)(?=$| \(core dumped|: \d|  )"
    r"|(?<=^zsh: )(?:segmentation fault|abort|bus error)|(?<=^Process completed with )exit code 13[24569]\b"
)
