def flatten(lists):
    """Join lists into one."""
    return [item for inner in lists for item in inner]
