"""The file format that saves and replays share."""
