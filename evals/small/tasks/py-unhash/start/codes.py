def checksum(text):
    """Return a number from 0 to 255 that detects most typing mistakes."""
    return sum(text.encode()) % 256
