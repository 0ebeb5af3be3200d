def is_leap(year):
    """Report whether February has 29 days."""
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
