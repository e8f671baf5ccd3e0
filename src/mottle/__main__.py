"""`python -m mottle`."""

from mottle.cli.app import process

if __name__ == "__main__":
    process()
