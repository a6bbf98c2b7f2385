"""What every other package stands on: reading, writing, errors, threads and progress."""
