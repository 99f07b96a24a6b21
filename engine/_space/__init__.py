"""Questions about space: rays, sight, crossings and what lies in a box."""
