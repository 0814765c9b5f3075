"""The command line in a checkout; `nonparam` is the same program once installed."""

from nonparam.app import console

if __name__ == "__main__":
    console()
