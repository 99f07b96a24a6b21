"""What a game tells the view. Nothing here needs pygame to be imported."""
