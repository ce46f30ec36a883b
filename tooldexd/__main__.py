"""`python -m tooldexd`, which is what installed services run."""

from tooldexd.cli.tooldexd import main

if __name__ == "__main__":
    main()
