"""``python -m cistrix``."""

from cistrix.cli.app import main

if __name__ == "__main__":
    raise SystemExit(main())
