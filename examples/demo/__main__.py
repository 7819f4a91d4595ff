import io
import sys


def main() -> None:
    # Slow to import, and Ctrl-C in that time should give no traceback either.
    from examples.demo.screen import Screen
    from examples.demo.stage import stage
    from examples.demo.tour import Tour

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal has arrows and curly quotes.
    screen = Screen()
    screen.say(
        "[bold]Skipwarden[/] reviews pull requests that switch tests off or on.\n"
        "This is the real server, beside a fake GitHub that holds an invented project.\n"
        "Nothing leaves this machine. The boxes show what the server posts."
    )
    with stage() as (app, repo):
        Tour(app, repo, screen).run()
    screen.say(
        "\nThe server has stopped and its files are gone. Try a repository of your own:\n"
        "  [cyan].venv/bin/skipwarden audit DIR[/]           every skip, and which are due\n"
        "  [cyan].venv/bin/skipwarden review --repo DIR[/]   what your branch switches off or on"
    )


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
