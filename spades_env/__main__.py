"""`python -m spades_env` is the `spades` command, in the form that torchrun can start."""

from spades_env.cli import main

raise SystemExit(main())
