"""Find the jobs of a run: in a folder, in an archive, or in one file that holds them all."""
