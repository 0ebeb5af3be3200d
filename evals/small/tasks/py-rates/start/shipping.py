# Cents for each kilogram.
RATES = {"city": 120}


def price(zone, kilograms):
    """Return the price of a parcel in cents."""
    return RATES[zone] * kilograms
