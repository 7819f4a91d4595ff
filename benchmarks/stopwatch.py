"""Run a command and print its exit status, CPU seconds and peak bytes: `stopwatch.py OUTPUT COMMAND...`.

A child starts out with its parent's peak memory, so the parent has to be a process as small as this.
"""

import os
import sys

if __name__ == "__main__":
    output, *command = sys.argv[1:]
    redirect = (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=[redirect]), 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, peak)
