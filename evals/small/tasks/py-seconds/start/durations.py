UNITS = {"h": 3600, "m": 60, "s": 1}


def seconds(text):
    """Return the length of a duration in seconds."""
    return int(text[:-1]) * UNITS[text[-1]]
