def median(values):
    """Return the middle value."""
    values.sort()
    return values[len(values) // 2]
