"""Playing a game: the referee, which pauses at each choice, and the record that it keeps."""
