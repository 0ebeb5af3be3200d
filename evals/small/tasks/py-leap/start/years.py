def is_leap(year):
    """Report whether February has 29 days."""
    return year % 4 == 0
