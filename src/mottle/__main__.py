"""`python -m mottle`."""

import sys

from mottle.cli.app import main

sys.exit(main())
