"""The loop's first job: to turn pygame's events into presses, and say what each usually means."""
