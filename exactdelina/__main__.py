import sys

from exactdelina.cli.main import main

sys.exit(main())
