"""Finding secrets in text: Kingfisher's formats behind a cheap screen, and our own for what it lacks."""
