"""The command line: the only part of the package that knows Hydra.

Words become settings, settings a plan of jobs, jobs tables in a run folder. Nothing heavy is
imported until the plan has passed the checks that need no data.
"""

from nonparam.app.cli import console, main

__all__ = ["console", "main"]
