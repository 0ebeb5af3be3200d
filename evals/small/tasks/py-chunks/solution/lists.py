def flatten(lists):
    """Join lists into one."""
    return [item for inner in lists for item in inner]


def chunks(items, size):
    """Split a list into lists of at most size items."""
    if size < 1:
        raise ValueError("size must be at least 1")
    return [items[i : i + size] for i in range(0, len(items), size)]
